//! The task that runs one table. It alone changes the table, a command at a time, and tells nobody of a change until
//! that is saved. It never waits for a client or an agent.

use super::agents;
use super::events::{Listing, Scene};
use super::messages::Action;
use super::room::{Outbox, Room};
use super::seating::Arrival;
use super::state::{Seat, Table};
use crate::limits::Limits;
use crate::outcome::STAND_IN;
use crate::player::Tags;
use crate::refusal::Refusal;
use crate::results::Scorer;
use crate::store::{Change, Writer};
use ludo_env::Game;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

/// Its game is kept, so a finished table need only outlast a reload.
const KEPT_WHEN_FINISHED: Duration = Duration::from_secs(600);
const RETRY_SAVING: Duration = Duration::from_secs(1);

type Verdict<T> = oneshot::Sender<Result<T, Refusal>>;

pub enum Command {
    /// Answered with the member's name.
    Join(Arrival, Outbox, Verdict<String>),
    Act(String, Action, Verdict<()>),
    /// A member wants to play again.
    Again(String, Verdict<NextTable>),
    /// The table at which they do so has this id.
    Announce(String, Verdict<()>),
    /// Some connection has closed its outbox.
    Left,
}

pub struct NextTable {
    /// The one that was announced before. It may have been removed since.
    pub announced: Option<String>,
    pub fresh: Box<Table>,
}

/// What all tables share.
#[derive(Clone)]
pub struct Services {
    pub writer: Writer,
    pub scorer: Scorer,
    pub tags: Tags,
    pub limits: Limits,
}

/// The move that the server makes, unless a player's comes before.
#[derive(Clone, Copy)]
struct Due {
    piece: Option<usize>,
    chooser: Chooser,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Chooser {
    /// The seat's own player or agent, or nobody where there is no choice.
    Seat,
    StandIn,
}

pub struct TableTask {
    id: String,
    table: Table,
    game: Game,
    stand_in_rolls: Vec<usize>,
    services: Services,
    room: Room,
    /// When the time of the member who is to choose runs out.
    deadline: Option<Instant>,
    /// At most one, for the roll on the board. Dropping the set cancels it.
    due: JoinSet<Due>,
    company_told_at: Instant,
    listing: watch::Sender<Listing>,
}

impl TableTask {
    pub fn new(id: String, table: Table, game: Game, stand_in_rolls: Vec<usize>, services: Services) -> Self {
        let move_seconds = table.move_seconds.unwrap_or(services.limits.idle_seconds);
        let task = Self {
            id,
            table,
            game,
            stand_in_rolls,
            services,
            room: Room::new(Duration::from_secs(move_seconds.into())),
            deadline: None,
            due: JoinSet::new(),
            company_told_at: Instant::now(),
            listing: watch::Sender::default(),
        };
        task.update_listing();
        task
    }

    pub fn move_time(&self) -> Duration {
        self.room.move_time
    }

    pub fn listing(&self) -> watch::Receiver<Listing> {
        self.listing.subscribe()
    }

    /// Returns when the table has been removed.
    pub async fn run(mut self, mut commands: mpsc::Receiver<Command>) {
        self.schedule();
        loop {
            let next_change = self.room.next_change(self.company_told_at);
            let removal_time = self.removal_time();
            tokio::select! {
                Some(command) = commands.recv() => self.obey(command).await,
                Some(Ok(due)) = self.due.join_next() => self.carry_out(due).await,
                () = until(next_change) => self.tell_company(),
                () = until(removal_time) => match self.services.writer.save(&self.id, vec![Change::RemoveTable]).await {
                    Ok(()) => return,
                    Err(_) => sleep(RETRY_SAVING).await,
                },
            }
        }
    }

    async fn obey(&mut self, command: Command) {
        match command {
            Command::Join(arrival, outbox, verdict) => _ = verdict.send(self.join(&arrival, outbox).await),
            Command::Act(name, action, verdict) => _ = verdict.send(self.act(&name, action).await),
            Command::Again(name, verdict) => _ = verdict.send(self.next_table(&name)),
            Command::Announce(id, verdict) => {
                _ = verdict.send(self.change(Table { next_table: Some(id), ..self.table.clone() }).await);
            }
            Command::Left => self.tell_company(),
        }
    }

    async fn carry_out(&mut self, due: Due) {
        if self.play(due).await.is_err() {
            self.due.spawn(async move {
                sleep(RETRY_SAVING).await;
                due
            });
        }
    }

    async fn join(&mut self, arrival: &Arrival, outbox: Outbox) -> Result<String, Refusal> {
        let mut table = self.table.clone();
        let known = table.member_with(&arrival.key_hash).map(|member| member.name.clone());
        let name = match &known {
            Some(name) => name.clone(),
            None => table.admit(arrival, |name| self.room.is_connected(name))?,
        };
        self.room.check_space(&name, |name| table.seat_of(name))?;

        let comes_back = arrival.takes_back && self.can_take_back(&name);
        if comes_back {
            table.take_back(&name, &self.game)?;
        }
        let was_awaited = table.is_awaited(&name);
        table.awaited.retain(|awaited| *awaited != name);
        if known.is_none() || comes_back || was_awaited {
            self.change(table).await?;
        }

        self.room.enter(&name, outbox.clone());
        let asked = (self.member_to_choose() == Some(&name)).then(|| self.scene().choose());
        for event in [self.scene().snapshot(&name)].into_iter().chain(asked) {
            let _ = outbox.try_send(event.to_string().into());
        }
        self.tell_company();

        // Coming is agreeing to play again, so the last to come starts the game. If that fails, the host can.
        let mut table = self.table.clone();
        if was_awaited && table.start(|other| !self.room.is_connected(other)).is_ok() {
            let _ = self.change(table).await;
        }
        Ok(name)
    }

    async fn act(&mut self, name: &str, action: Action) -> Result<(), Refusal> {
        if let Action::Move { id, piece } = action {
            return self.take_move(name, id, piece).await;
        }
        let is_away = |name: &str| self.room.is_out_of_time(name);
        let is_host = self.scene().host() == Some(name);
        let mut table = self.table.clone();
        match action {
            Action::Sit { seat } => table.sit(name, seat)?,
            Action::TakeBack {} => table.take_back(name, &self.game)?,
            Action::Resign {} => table.resign(name, &self.game)?,
            Action::Claim {} => table.claim(name, &self.game)?,
            Action::Start {} | Action::HandOver { .. } if !is_host => return Err(Refusal::NotHost),
            Action::Start {} => table.start(is_away)?,
            Action::HandOver { seat, agent } => table.hand_over(seat, &agent, is_away)?,
            Action::Move { .. } | Action::Again {} | Action::Ping {} => unreachable!("these are answered before"),
        }
        self.change(table).await
    }

    async fn take_move(&mut self, name: &str, id: usize, piece: usize) -> Result<(), Refusal> {
        if id < self.game.rolls() && self.can_take_back(name) {
            // An answer that comes too late shows that the player is there.
            let mut table = self.table.clone();
            table.take_back(name, &self.game)?;
            return self.change(table).await;
        } else if id < self.game.rolls() {
            return Err(Refusal::AlreadyPlayed);
        } else if id > self.game.rolls() || self.member_to_choose() != Some(name) {
            return Err(Refusal::NotNow("that roll is not yours to play"));
        }
        let played = self.play(Due { piece: Some(piece), chooser: Chooser::Seat }).await;
        if played == Err(Refusal::NotSaved) {
            // A full disk must not cost anyone their time.
            self.schedule();
        }
        played
    }

    fn next_table(&self, name: &str) -> Result<NextTable, Refusal> {
        if !self.table.is_over(&self.game) {
            return Err(Refusal::NotNow("this game is not over yet"));
        }
        let has_played = self.table.seat_of(name).is_some() || self.scene().host() == Some(name);
        let member = self.table.member(name).filter(|_| has_played);
        let member = member.ok_or(Refusal::NoSeat("only those who played, and the host, can ask to play again"))?;
        Ok(NextTable { announced: self.table.next_table.clone(), fresh: self.table.again(member).into() })
    }

    /// Saves a change of anything but the moves, and tells of it and of what follows from it.
    async fn change(&mut self, table: Table) -> Result<(), Refusal> {
        let begins = table.has_started() && !self.table.has_started();
        let ends = table.is_over(&self.game) && !self.table.is_over(&self.game);
        let turn = self.game.position().turn();
        let changes_hands = table.absence_of(turn).is_some() != self.table.absence_of(turn).is_some();

        let mut changes = vec![Change::SaveTable(table.to_json())];
        changes.extend(ends.then(|| Change::KeepGame(table.kept(&self.game, &self.stand_in_rolls))));
        self.services.writer.save(&self.id, changes).await?;
        self.table = table;
        self.update_listing();

        let is_new_question = begins || ends || changes_hands;
        if is_new_question {
            self.schedule();
        }
        if begins {
            self.tell_snapshots();
        }
        self.tell_company();
        if ends {
            self.tell_ending();
        } else if is_new_question {
            self.ask();
        }
        Ok(())
    }

    async fn play(&mut self, Due { piece, chooser }: Due) -> Result<(), Refusal> {
        let after =
            self.table.dice.after(&self.game, piece).map_err(|cause| Refusal::IllegalMove(cause.to_string()))?;
        let number = self.game.rolls();
        let seat = self.game.position().turn();
        let by_stand_in = chooser == Chooser::StandIn;
        let mut changes = vec![Change::AddMove { number, piece, by_stand_in }];

        let timed_out = (by_stand_in && self.table.absence_of(seat).is_none()).then(|| self.table.out_of_time(seat));
        changes.extend(timed_out.iter().map(|table| Change::SaveTable(table.to_json())));
        let table = timed_out.as_ref().unwrap_or(&self.table);
        let ends = table.is_over(&after);
        if ends {
            let stand_in_rolls = [&self.stand_in_rolls[..], by_stand_in.then_some(number).as_slice()].concat();
            changes.push(Change::KeepGame(table.kept(&after, &stand_in_rolls)));
        }
        self.services.writer.save(&self.id, changes).await?;

        // A side that finishes may leave another alone with the stand-in.
        let company_changes = timed_out.is_some() || (after.position().has_won(seat) && !table.absences.is_empty());
        let before = std::mem::replace(&mut self.game, after);
        self.stand_in_rolls.extend(by_stand_in.then_some(number));
        if let Some(table) = timed_out {
            self.table = table;
        }
        self.schedule();
        self.room.tell_all(&self.scene().moved(&before, piece));
        if company_changes {
            self.tell_company();
        }
        if ends {
            self.tell_ending();
        }
        self.ask();
        Ok(())
    }

    /// Plans the server's move for the roll on the board: after the pace, or when the time of whoever must choose is up.
    fn schedule(&mut self) {
        self.due = JoinSet::new();
        self.deadline = self.member_to_choose().map(|_| Instant::now() + self.room.move_time);
        if !self.table.has_started() || self.table.is_over(&self.game) {
            return;
        }
        let pace_ms = if self.table.is_deserted() { 0 } else { self.table.pace_ms };
        let moment = self.deadline.unwrap_or(Instant::now() + Duration::from_millis(pace_ms.into()));
        let position = *self.game.position();
        let roll = self.game.roll();
        let forced = self.game.movable().first();
        let (agent, chooser) = match &self.table.seats[position.turn()] {
            _ if !self.is_choice() => (None, Chooser::Seat),
            Seat::Agent(name) => (Some(name.clone()), Chooser::Seat),
            _ => (Some(STAND_IN.to_owned()), Chooser::StandIn),
        };
        self.due.spawn(async move {
            // Most choices are made in time, so the stand-in does not think before it has to.
            if chooser == Chooser::StandIn {
                until(Some(moment)).await;
            }
            let piece = match agent {
                Some(name) => agents::choose(name, position, roll).await,
                None => forced,
            };
            until(Some(moment)).await;
            Due { piece, chooser }
        });
    }

    fn ask(&mut self) {
        if let Some(name) = self.member_to_choose().map(str::to_owned) {
            self.room.tell(&name, &self.scene().choose());
        }
    }

    fn is_choice(&self) -> bool {
        self.game.position().options().choices(self.game.roll()).len() > 1
    }

    fn member_to_choose(&self) -> Option<&str> {
        let seat = self.game.position().turn();
        let is_on = self.table.has_started() && !self.table.is_over(&self.game);
        self.table.seats[seat].member().filter(|_| is_on && self.is_choice() && self.table.absence_of(seat).is_none())
    }

    fn can_take_back(&self, name: &str) -> bool {
        self.table.seat_of(name).is_some_and(|seat| self.table.can_take_back(seat, &self.game))
    }

    /// A game in progress is never removed: it plays itself out.
    fn removal_time(&self) -> Option<Instant> {
        let usual = Duration::from_secs(self.services.limits.empty_seconds.into());
        let empty_since = self.room.empty_since()?;
        if self.table.is_over(&self.game) {
            return Some(empty_since + usual.min(KEPT_WHEN_FINISHED));
        }
        (!self.table.has_started()).then(|| empty_since + usual)
    }

    fn scene(&self) -> Scene<'_> {
        let Self { table, game, stand_in_rolls, room, deadline, services, .. } = self;
        Scene { table, game, stand_in_rolls, room, deadline: *deadline, tags: &services.tags }
    }

    fn update_listing(&self) {
        self.listing.send_replace(self.scene().listing());
    }

    fn tell_snapshots(&mut self) {
        for name in self.room.names() {
            self.room.tell(&name, &self.scene().snapshot(&name));
        }
    }

    fn tell_company(&mut self) {
        self.room.tidy(|name| self.table.member(name).is_some());
        self.company_told_at = Instant::now();
        self.room.tell_all(&self.scene().company());
    }

    fn tell_ending(&mut self) {
        self.update_listing();
        self.room.tell_all(&self.scene().ending());
        self.services.scorer.wake();
    }
}

/// Without a moment it waits for ever.
async fn until(moment: Option<Instant>) {
    match moment {
        None => std::future::pending().await,
        // Even a sleep of no length lasts until the timer's next tick.
        Some(moment) if moment <= Instant::now() => {}
        Some(moment) => sleep_until(moment).await,
    }
}
