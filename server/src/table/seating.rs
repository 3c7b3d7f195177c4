//! Joining a table, and taking its seats before the game.

use super::messages::Role;
use super::state::{Member, Seat, Table};
use crate::refusal::Refusal;
use crate::{limits, names};

#[derive(Clone)]
pub struct Arrival {
    pub key_hash: String,
    pub name: Option<String>,
    pub role: Role,
    pub knows_password: bool,
    /// Whether a player who is out of time is back by this.
    pub takes_back: bool,
}

impl Seat {
    fn is_open_to(&self, member: &Member) -> bool {
        matches!((self, member.is_bot), (Self::Person(None), false) | (Self::Bot(None), true))
    }

    fn set_member(&mut self, member: Option<&str>) {
        if let Self::Person(name) | Self::Bot(name) = self {
            *name = member.map(str::to_owned);
        }
    }
}

impl Table {
    /// Adds a newcomer, in the first open seat of its kind if it wants one. Returns its name.
    pub(super) fn admit(&mut self, arrival: &Arrival, is_connected: impl Fn(&str) -> bool) -> Result<String, Refusal> {
        let Arrival { key_hash, name, role, knows_password, .. } = arrival;
        if self.password_hash.is_some() && !knows_password && *key_hash != self.host_key_hash {
            return Err(Refusal::PasswordNeeded);
        }
        let name = names::tidy(name.as_deref().ok_or(Refusal::NameNeeded)?)?;
        if let Some(other) = self.members.iter().find(|member| names::look_alike(&member.name, &name)) {
            return Err(Refusal::BadName(format!(
                "someone at this table is called {}; choose another name",
                other.name
            )));
        }
        let member = Member { name: name.clone(), key_hash: key_hash.clone(), is_bot: *role == Role::Bot };
        match self.seats.iter_mut().find(|seat| *role != Role::Watcher && seat.is_open_to(&member)) {
            Some(seat) => seat.set_member(Some(&name)),
            None if member.is_bot => return Err(Refusal::NoSeat("this table has no open seat for a bot")),
            None => {}
        }
        if self.members.len() >= limits::MAX_MEMBERS {
            let has_left = |Member { name, key_hash, .. }: &Member| {
                self.seat_of(name).is_none() && !is_connected(name) && *key_hash != self.host_key_hash
            };
            let gone = self.members.iter().position(has_left);
            self.members.remove(gone.ok_or(Refusal::TableFull)?);
        }
        self.members.push(member);
        Ok(name)
    }

    /// Moves a member to an open seat, or with `None` out of its own.
    pub(super) fn sit(&mut self, name: &str, seat: Option<usize>) -> Result<(), Refusal> {
        if self.has_started() {
            return Err(Refusal::NotNow("seats cannot be changed once the game has begun"));
        }
        if let Some(own) = self.seat_of(name) {
            self.seats[own].set_member(None);
        }
        let Some(seat) = seat else { return Ok(()) };
        let member = self.member(name).cloned();
        let open = self.seats.get_mut(seat).filter(|seat| member.is_some_and(|member| seat.is_open_to(&member)));
        open.ok_or(Refusal::NoSeat("that seat is not open to you"))?.set_member(Some(name));
        Ok(())
    }

    /// Gives a seat to an agent, or opens it to a `person` or a `bot`.
    pub(super) fn hand_over(&mut self, seat: usize, to: &str, is_away: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        if self.has_started() {
            return Err(Refusal::NotNow(
                "seats stay once the game has begun; the server moves for whoever is out of time",
            ));
        }
        let successor = Seat::named(to, self.rules, self.players())?;
        let seat = self.seats.get_mut(seat).ok_or(Refusal::NoSeat("this table has no such seat"))?;
        if let Some(name) = seat.member() {
            if !is_away(name) {
                return Err(Refusal::NotNow("that seat is its player's until their time has run out"));
            }
            self.awaited.retain(|awaited| awaited != name);
        }
        *seat = successor;
        Ok(())
    }

    /// Nobody is put into a game that they have not come to, or have long left: they would lose it.
    pub(super) fn start(&mut self, is_away: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        if self.has_started() {
            return Err(Refusal::NotNow("the game has begun already"));
        }
        if !self.awaited.is_empty() || self.seats.iter().filter_map(Seat::member).any(is_away) {
            return Err(Refusal::NotNow(
                "a player is not here; wait, or hand the seat over once their time has run out",
            ));
        }
        let starters = self.seats.iter().map(|seat| self.player_in(seat)).collect::<Option<_>>();
        self.starters =
            starters.ok_or(Refusal::NotNow("a seat is open; wait for its player, or hand it to an agent"))?;
        Ok(())
    }

    /// Whoever opened the table, or else the seated member who came first, or else such a watcher, if they are present.
    pub(super) fn host(&self, is_present: impl Fn(&str) -> bool) -> Option<&str> {
        let opener = self.member_with(&self.host_key_hash).map(|member| member.name.as_str());
        let names = self.members.iter().map(|member| member.name.as_str()).filter(|name| !self.is_awaited(name));
        let (seated, watchers): (Vec<_>, Vec<_>) = names.partition(|name| self.seat_of(name).is_some());
        opener.into_iter().chain(seated).chain(watchers).find(|name| is_present(name))
    }

    pub(super) fn is_awaited(&self, name: &str) -> bool {
        self.awaited.iter().any(|awaited| awaited == name)
    }
}
