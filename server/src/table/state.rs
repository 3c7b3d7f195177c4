//! What is stored of a table beside its moves: its settings, its seats and its members.

use super::agents;
use super::dice::Dice;
use super::messages::NewTable;
use crate::player::{Player, PlayerKind};
use crate::refusal::Refusal;
use crate::secrets;
use ludo_env::{Game, Players, Rules};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Long enough to see what was rolled.
const USUAL_PACE_MS: u32 = 700;
const MAX_PACE_MS: u32 = 10_000;
const MOVE_SECONDS: RangeInclusive<u32> = 1..=600;

/// The database holds it as JSON, so a change here needs a migration.
#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub(super) rules: Rules,
    pub(super) seats: Vec<Seat>,
    pub(super) members: Vec<Member>,
    /// Whoever opened the table. They are its host while they are there.
    pub(super) host_key_hash: String,
    pub password_hash: Option<String>,
    pub(super) counted: bool,
    /// The least time that the server takes over a roll that it plays itself.
    pub(super) pace_ms: u32,
    /// The time for a choice, if it is not the server's usual one.
    pub(super) move_seconds: Option<u32>,
    pub(super) dice: Dice,
    /// Who sat where when the game began. Empty until then.
    pub(super) starters: Vec<Player>,
    /// The seats that the stand-in holds, in the order in which their players went.
    pub(super) absences: Vec<Absence>,
    /// The members whose seats are kept for them from the game before, and who have not come yet.
    pub(super) awaited: Vec<String>,
    /// The id of the table at which its players play again.
    pub(super) next_table: Option<String>,
}

/// A member is named here by its name, which no other at the table has.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Seat {
    Person(Option<String>),
    Bot(Option<String>),
    Agent(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    pub key_hash: String,
    pub is_bot: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Absence {
    pub seat: usize,
    /// If not, the player is only out of time, and can take the seat back.
    pub has_resigned: bool,
}

impl Seat {
    /// An open seat, or a built-in agent's.
    pub fn named(typed: &str, rules: Rules, players: Players) -> Result<Self, Refusal> {
        match typed.trim().to_ascii_lowercase().as_str() {
            "person" | "human" => Ok(Self::Person(None)),
            "bot" => Ok(Self::Bot(None)),
            name => agents::check(name, rules, players).map(Self::Agent),
        }
    }

    pub fn kind(&self) -> PlayerKind {
        match self {
            Self::Person(_) => PlayerKind::Person,
            Self::Bot(_) => PlayerKind::Bot,
            Self::Agent(_) => PlayerKind::Agent,
        }
    }

    pub fn member(&self) -> Option<&str> {
        match self {
            Self::Person(name) | Self::Bot(name) => name.as_deref(),
            Self::Agent(_) => None,
        }
    }
}

impl Table {
    pub async fn new(wanted: NewTable) -> Result<Self, Refusal> {
        let NewTable { key, rules, seats, password, counted, pace_ms, move_seconds } = wanted;
        let players = Players::try_from(seats.len() as i64).map_err(Refusal::bad_request)?;
        let rules = rules.unwrap_or(Rules::CLASSIC);
        rules.check(players).map_err(Refusal::bad_request)?;
        let seats = seats.iter().map(|name| Seat::named(name, rules, players)).collect::<Result<Vec<_>, _>>()?;
        let has_people = seats.iter().any(|seat| seat.kind() == PlayerKind::Person);
        let pace_ms = pace_ms.unwrap_or(if has_people { USUAL_PACE_MS } else { 0 });
        if pace_ms > MAX_PACE_MS {
            return Err(Refusal::BadRequest(format!("pace_ms is at most {MAX_PACE_MS}")));
        }
        if move_seconds.is_some_and(|seconds| !MOVE_SECONDS.contains(&seconds)) {
            let (least, most) = MOVE_SECONDS.into_inner();
            return Err(Refusal::BadRequest(format!("move_seconds is {least} to {most}")));
        }
        Ok(Self {
            host_key_hash: secrets::key_hash(&key)?,
            password_hash: match password.filter(|password| !password.is_empty()) {
                Some(password) => Some(secrets::password_hash(password).await?),
                None => None,
            },
            rules,
            seats,
            members: Vec::new(),
            counted: counted.unwrap_or(true),
            pace_ms,
            move_seconds,
            dice: Dice::new(),
            starters: Vec::new(),
            absences: Vec::new(),
            awaited: Vec::new(),
            next_table: None,
        })
    }

    /// A table with the same settings and seats and a die of its own, which the member `host` opens.
    pub(super) fn again(&self, host: &Member) -> Self {
        Self {
            host_key_hash: host.key_hash.clone(),
            dice: Dice::new(),
            starters: Vec::new(),
            absences: Vec::new(),
            awaited: self.seats.iter().filter_map(Seat::member).map(str::to_owned).collect(),
            next_table: None,
            ..self.clone()
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a table is plain data")
    }

    /// Its game after `moves`.
    pub fn game(&self, moves: &[Option<usize>]) -> anyhow::Result<Game> {
        let players = Players::try_from(self.seats.len() as i64)?;
        self.rules.check(players)?;
        Ok(self.dice.game(self.rules, players, moves)?)
    }

    pub(super) fn players(&self) -> Players {
        Players::try_from(self.seats.len() as i64).expect("it was checked when the table's game was made")
    }

    pub(super) fn has_started(&self) -> bool {
        !self.starters.is_empty()
    }

    pub(super) fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub(super) fn member_with(&self, key_hash: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.key_hash == key_hash)
    }

    pub(super) fn seat_of(&self, name: &str) -> Option<usize> {
        self.seats.iter().position(|seat| seat.member() == Some(name))
    }

    /// `None` for an open seat.
    pub(super) fn player_in(&self, seat: &Seat) -> Option<Player> {
        let kind = seat.kind();
        if let Seat::Agent(name) = seat {
            let version = agents::version(name, self.rules, self.players());
            return Some(Player { kind, name: name.clone(), version, key_hash: None });
        }
        let name = seat.member()?;
        let key_hash = self.member(name).map(|member| member.key_hash.clone());
        Some(Player { kind, name: name.to_owned(), version: None, key_hash })
    }

    /// An upgrade in the middle of a game may change an agent, whose result would then belong to neither version.
    pub(super) fn has_its_first_agents(&self) -> bool {
        let is_unchanged = |(seat, starter): (&Seat, &Player)| self.player_in(seat).as_ref() == Some(starter);
        self.seats.iter().zip(&self.starters).filter(|(seat, _)| seat.kind() == PlayerKind::Agent).all(is_unchanged)
    }

    /// Whether its game will be in the results.
    pub(super) fn counts(&self) -> bool {
        self.counted && self.has_its_first_agents()
    }
}
