//! The task that runs one table. It alone changes the table, a command at a time, and tells nobody of a change until
//! that is saved. It never waits for a client or an agent.

use super::events::{self, Presence};
use super::messages::Role;
use super::{Action, Seat, Table, agents};
use crate::limits::{Limits, MAX_TABLE_CONNECTIONS};
use crate::refusal::Refusal;
use crate::results::{Scorer, Standing};
use crate::store::{Change, KeptGame, Writer};
use axum::extract::ws::Utf8Bytes;
use ludo_env::Game;
use serde_json::Value;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

/// Its game is kept, so a finished table need only outlast a reload.
const KEPT_WHEN_FINISHED: Duration = Duration::from_secs(600);
const RETRY_SAVING: Duration = Duration::from_secs(1);

/// The events on their way to one connection.
pub type Outbox = mpsc::Sender<Utf8Bytes>;
type Verdict<T> = oneshot::Sender<Result<T, Refusal>>;

#[derive(Clone)]
pub struct Arrival {
    pub key_hash: String,
    pub name: Option<String>,
    pub role: Role,
    pub knows_password: bool,
}

pub enum Command {
    /// Answered with the member's name.
    Join(Arrival, Outbox, Verdict<String>),
    Act(String, Action, Verdict<()>),
    /// Some connection has closed its outbox.
    Left,
}

/// What the table does next, unless something comes before.
enum Due {
    Play(Option<usize>),
    MarkIdle,
}

/// What all tables share.
#[derive(Clone)]
pub struct Services {
    pub writer: Writer,
    pub scorer: Scorer,
    pub limits: Limits,
}

pub struct TableTask {
    id: String,
    table: Table,
    game: Game,
    services: Services,
    connections: Vec<(String, Outbox)>,
    /// Whether the member to move has taken too long.
    is_idle: bool,
    /// At most one, for the roll on the board. Dropping the set cancels it.
    due: JoinSet<Due>,
    empty_since: Instant,
}

impl TableTask {
    pub fn new(id: String, table: Table, game: Game, services: Services) -> Self {
        let empty_since = Instant::now();
        Self { id, table, game, services, connections: Vec::new(), is_idle: false, due: JoinSet::new(), empty_since }
    }

    /// Returns when the table has been removed.
    pub async fn run(mut self, mut commands: mpsc::Receiver<Command>) {
        self.begin_roll();
        loop {
            let removal_time = self.removal_time();
            tokio::select! {
                Some(command) = commands.recv() => self.obey(command).await,
                Some(Ok(due)) = self.due.join_next() => self.carry_out(due).await,
                () = sleep_until(removal_time), if self.connections.is_empty() => match self.remove().await {
                    Ok(()) => return,
                    Err(_) => self.empty_since = Instant::now(),
                },
            }
        }
    }

    async fn obey(&mut self, command: Command) {
        match command {
            Command::Join(arrival, outbox, verdict) => _ = verdict.send(self.join(&arrival, outbox).await),
            Command::Act(name, action, verdict) => _ = verdict.send(self.act(&name, action).await),
            Command::Left => self.tell_company(),
        }
    }

    async fn carry_out(&mut self, due: Due) {
        match due {
            Due::MarkIdle => {
                self.is_idle = true;
                self.tell_company();
            }
            Due::Play(piece) => {
                if self.play(piece).await.is_err() {
                    self.after(RETRY_SAVING, due);
                }
            }
        }
    }

    async fn join(&mut self, arrival: &Arrival, outbox: Outbox) -> Result<String, Refusal> {
        let name = match self.table.member_with(&arrival.key_hash) {
            Some(member) => member.name.clone(),
            None => {
                let mut table = self.table.clone();
                let name = table.admit(arrival, |name| self.presence().connected.contains(&name))?;
                self.check_room(&table, &name)?;
                self.save(table).await?;
                name
            }
        };
        self.check_room(&self.table, &name)?;
        self.connections.push((name.clone(), outbox.clone()));
        let asked = (self.member_to_choose() == Some(&name)).then(|| events::choose(&self.game));
        for event in [self.snapshot(&name)].into_iter().chain(asked) {
            let _ = outbox.try_send(event.to_string().into());
        }
        self.tell_company();
        Ok(name)
    }

    /// Watchers share half of the connections and each seat has its part of the rest, so a player can always return.
    fn check_room(&self, table: &Table, name: &str) -> Result<(), Refusal> {
        let seat = table.seat_of(name);
        let alike = self.connections.iter().filter(|(other, _)| table.seat_of(other) == seat);
        let room = MAX_TABLE_CONNECTIONS / if seat.is_some() { 8 } else { 2 };
        if alike.count() < room { Ok(()) } else { Err(Refusal::TableFull) }
    }

    async fn act(&mut self, name: &str, action: Action) -> Result<(), Refusal> {
        let mut table = self.table.clone();
        match action {
            Action::Move { id, .. } if id < self.game.rolls() => Err(Refusal::AlreadyPlayed),
            Action::Move { id, piece } if id == self.game.rolls() && self.member_to_choose() == Some(name) => {
                self.play(Some(piece)).await
            }
            Action::Move { .. } => Err(Refusal::NotNow("that roll is not yours to play")),
            Action::Sit { seat } => {
                table.sit(name, seat)?;
                self.save(table).await?;
                self.tell_company();
                Ok(())
            }
            _ if table.host() != Some(name) => Err(Refusal::NotHost),
            _ if self.game.is_over() => Err(Refusal::NotNow("the game is over")),
            Action::Start {} => {
                table.start()?;
                self.save(table).await?;
                self.tell(|task, name| Some(task.snapshot(name).to_string().into()));
                self.begin_roll();
                Ok(())
            }
            Action::HandOver { seat, agent } => {
                table.hand_over(seat, &agent, |name| self.presence().is_away(name))?;
                self.save(table).await?;
                if seat == self.game.position().turn() {
                    self.begin_roll();
                }
                self.tell_company();
                Ok(())
            }
        }
    }

    async fn play(&mut self, piece: Option<usize>) -> Result<(), Refusal> {
        let mut after = self.game.clone();
        after.play(piece).map_err(|cause| Refusal::IllegalMove(cause.to_string()))?;
        let mut changes =
            vec![Change::AddMove { number: self.game.rolls() as u32, piece: piece.map(|piece| piece as u8) }];
        changes.extend(after.is_over().then(|| self.kept(&after)));
        self.services.writer.save(&self.id, changes).await?;
        let before = std::mem::replace(&mut self.game, after);
        self.tell_all(&events::moved(&before, piece, &self.game));
        if self.game.is_over() {
            self.tell_all(&events::ending(&self.table, &self.game));
            self.services.scorer.wake();
        }
        self.begin_roll();
        Ok(())
    }

    /// Asks whoever has to choose. A roll that leaves no choice is played for them.
    fn begin_roll(&mut self) {
        self.due = JoinSet::new();
        if std::mem::take(&mut self.is_idle) {
            self.tell_company();
        }
        if !self.table.has_started() || self.game.is_over() {
            return;
        }
        let pace = Duration::from_millis(self.table.pace_ms.into());
        let position = *self.game.position();
        let roll = self.game.roll();
        match &self.table.seats[position.turn()] {
            _ if !self.is_choice() => self.after(pace, Due::Play(self.game.movable().first())),
            Seat::Agent(name) => {
                let name = name.clone();
                self.due.spawn(async move {
                    let thinking = tokio::task::spawn_blocking(move || agents::choose(&name, &position, roll));
                    sleep(pace).await;
                    Due::Play(thinking.await.ok().and_then(Result::ok).expect("it was checked when it took its seat"))
                });
            }
            _ => {
                let question = Utf8Bytes::from(events::choose(&self.game).to_string());
                self.tell(|task, name| (task.member_to_choose() == Some(name)).then(|| question.clone()));
                self.after(Duration::from_secs(self.services.limits.idle_seconds.into()), Due::MarkIdle);
            }
        }
    }

    fn after(&mut self, wait: Duration, due: Due) {
        self.due.spawn(async move {
            // Even a sleep of no length lasts until the timer's next tick.
            if !wait.is_zero() {
                sleep(wait).await;
            }
            due
        });
    }

    fn is_choice(&self) -> bool {
        self.game.position().options().choices(self.game.roll()).len() > 1
    }

    fn member_to_choose(&self) -> Option<&str> {
        let is_waiting = self.table.has_started() && !self.game.is_over() && self.is_choice();
        self.table.seats[self.game.position().turn()].member().filter(|_| is_waiting)
    }

    async fn save(&mut self, table: Table) -> Result<(), Refusal> {
        self.services.writer.save(&self.id, vec![Change::SaveTable(table.clone().into())]).await?;
        self.table = table;
        Ok(())
    }

    fn kept(&self, game: &Game) -> Change {
        let standing = match self.table.counted {
            false => Standing::Casual,
            true if game.is_over() && self.table.is_as_it_began() => Standing::Counted,
            true => Standing::BrokenOff,
        };
        let record = self.table.record(game).to_line();
        Change::KeepGame(KeptGame { record, players: self.table.starters.clone(), standing })
    }

    fn removal_time(&self) -> Instant {
        let usual = Duration::from_secs(self.services.limits.empty_seconds.into());
        self.empty_since + if self.game.is_over() { usual.min(KEPT_WHEN_FINISHED) } else { usual }
    }

    /// A game that was left is kept too. Results that ignored such games would flatter those who leave when losing.
    async fn remove(&self) -> Result<(), Refusal> {
        let left = (self.table.has_started() && !self.game.is_over()).then(|| self.kept(&self.game));
        self.services.writer.save(&self.id, left.into_iter().chain([Change::RemoveTable]).collect()).await?;
        self.services.scorer.wake();
        Ok(())
    }

    fn presence(&self) -> Presence<'_> {
        let open = self.connections.iter().filter(|(_, outbox)| !outbox.is_closed());
        Presence {
            connected: open.map(|(name, _)| name.as_str()).collect(),
            idle: self.member_to_choose().filter(|_| self.is_idle),
        }
    }

    fn snapshot(&self, name: &str) -> Value {
        events::snapshot(&self.table, &self.game, &self.presence(), name)
    }

    fn tell_company(&mut self) {
        self.tell_all(&events::company(&self.table, &self.presence()));
    }

    fn tell_all(&mut self, event: &Value) {
        let text = Utf8Bytes::from(event.to_string());
        self.tell(|_, _| Some(text.clone()));
    }

    /// Drops each connection that has closed or fallen too far behind.
    fn tell(&mut self, event_for: impl Fn(&Self, &str) -> Option<Utf8Bytes>) {
        let events = Vec::from_iter(self.connections.iter().map(|(name, _)| event_for(self, name)));
        if !events.is_empty() {
            self.empty_since = Instant::now();
        }
        let mut events = events.into_iter();
        self.connections
            .retain(|(_, outbox)| events.next().flatten().is_none_or(|event| outbox.try_send(event).is_ok()));
    }
}
