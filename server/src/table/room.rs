//! Who is connected to a table, and since when the others have been gone.

use crate::limits::MAX_TABLE_CONNECTIONS;
use crate::refusal::Refusal;
use axum::extract::ws::Utf8Bytes;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::Instant;

/// The host's part stays with a member for this long, so that a reload does not pass it on.
const HOSTS_GRACE: Duration = Duration::from_secs(10);

/// The events on their way to one connection.
pub type Outbox = mpsc::Sender<Utf8Bytes>;

pub struct Room {
    /// The time for a choice, and for coming back to a seat before the game.
    pub move_time: Duration,
    connections: Vec<(String, Outbox)>,
    /// Whoever is not in it has been gone since the room opened, which a restart of the server does anew.
    last_seen: HashMap<String, Instant>,
    opened_at: Instant,
}

impl Room {
    pub fn new(move_time: Duration) -> Self {
        Self { move_time, connections: Vec::new(), last_seen: HashMap::new(), opened_at: Instant::now() }
    }

    /// Watchers share half of the connections and each seat has its part of the rest, so a player can always return.
    pub fn check_space(&self, name: &str, seat_of: impl Fn(&str) -> Option<usize>) -> Result<(), Refusal> {
        let seat = seat_of(name);
        let alike = self.connections.iter().filter(|(other, _)| seat_of(other) == seat);
        let space = MAX_TABLE_CONNECTIONS / if seat.is_some() { 8 } else { 2 };
        if alike.count() < space { Ok(()) } else { Err(Refusal::TableFull) }
    }

    pub fn enter(&mut self, name: &str, outbox: Outbox) {
        self.connections.push((name.to_owned(), outbox));
    }

    /// Drops the connections that have closed, and forgets those who are no longer members.
    pub fn tidy(&mut self, is_member: impl Fn(&str) -> bool) {
        self.keep(|_, outbox| !outbox.is_closed());
        self.last_seen.retain(|name, _| is_member(name));
    }

    pub fn is_connected(&self, name: &str) -> bool {
        self.connections.iter().any(|(other, _)| other == name)
    }

    pub fn names(&self) -> HashSet<String> {
        self.connections.iter().map(|(name, _)| name.clone()).collect()
    }

    /// `None` while anyone is connected.
    pub fn empty_since(&self) -> Option<Instant> {
        self.connections.is_empty().then(|| self.last_seen.values().copied().max().unwrap_or(self.opened_at))
    }

    /// When a member who is not connected will have been gone for the time of a move.
    pub fn deadline_of(&self, name: &str) -> Option<Instant> {
        self.gone_since(name).map(|since| since + self.move_time)
    }

    pub fn is_out_of_time(&self, name: &str) -> bool {
        self.deadline_of(name).is_some_and(|deadline| deadline <= Instant::now())
    }

    /// Whether a member is connected, or was a moment ago.
    pub fn is_present(&self, name: &str) -> bool {
        self.gone_since(name).is_none_or(|since| since.elapsed() < self.grace())
    }

    /// Whether it is too early to tell who will come.
    pub fn has_just_opened(&self) -> bool {
        self.opened_at.elapsed() < self.grace()
    }

    /// The first moment after `told_at` at which time alone changes who is present or out of time.
    pub fn next_change(&self, told_at: Instant) -> Option<Instant> {
        let departures = self.last_seen.values().chain([&self.opened_at]);
        let changes = departures.flat_map(|&since| [since + self.grace(), since + self.move_time]);
        changes.filter(|&moment| moment > told_at).min()
    }

    pub fn tell_all(&mut self, event: &Value) {
        let text = Utf8Bytes::from(event.to_string());
        self.keep(|_, outbox| outbox.try_send(text.clone()).is_ok());
    }

    /// Tells each of a member's connections.
    pub fn tell(&mut self, member: &str, event: &Value) {
        let text = Utf8Bytes::from(event.to_string());
        self.keep(|name, outbox| name != member || outbox.try_send(text.clone()).is_ok());
    }

    fn keep(&mut self, stays: impl Fn(&str, &Outbox) -> bool) {
        let dropped = self.connections.extract_if(.., |(name, outbox)| !stays(name, outbox));
        self.last_seen.extend(dropped.map(|(name, _)| (name, Instant::now())));
    }

    fn gone_since(&self, name: &str) -> Option<Instant> {
        (!self.is_connected(name)).then(|| self.last_seen.get(name).copied().unwrap_or(self.opened_at))
    }

    fn grace(&self) -> Duration {
        HOSTS_GRACE.min(self.move_time)
    }
}
