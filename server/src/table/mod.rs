//! A table: its settings, its seats and its members. The game itself is the seed and the moves.

mod agents;
mod events;
mod messages;
mod task;

pub use messages::{Action, Joining, NewTable, read};
pub use task::{Arrival, Command, Outbox, Services, TableTask};

use crate::refusal::Refusal;
use crate::results::{Player, PlayerKind};
use crate::{limits, names, secrets};
use ludo_env::{Game, Players, Record, Rules, Seed};
use messages::Role;
use serde::{Deserialize, Serialize};

/// Long enough to see what was rolled.
const USUAL_PACE_MS: u32 = 700;
const MAX_PACE_MS: u32 = 10_000;

/// The database holds it as JSON, so a change here needs a migration.
#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    rules: Rules,
    seats: Vec<Seat>,
    members: Vec<Member>,
    host_key_hash: String,
    password_hash: Option<String>,
    counted: bool,
    /// The least time that the server takes over a roll that it plays itself.
    pace_ms: u32,
    seed: Seed,
    /// Keeps the seed from being found by trying all against its hash.
    salt: String,
    /// Who sat where when the game began. Empty until then.
    starters: Vec<Player>,
}

/// Members are known by their names.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Seat {
    Person(Option<String>),
    Bot(Option<String>),
    Agent(String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Member {
    name: String,
    key_hash: String,
    is_bot: bool,
}

impl Seat {
    fn member(&self) -> Option<&str> {
        match self {
            Self::Person(name) | Self::Bot(name) => name.as_deref(),
            Self::Agent(_) => None,
        }
    }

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
    pub async fn new(wanted: NewTable) -> Result<Self, Refusal> {
        let NewTable { key, rules, seats, password, counted, pace_ms } = wanted;
        let players = Players::try_from(seats.len() as i64).map_err(Refusal::bad_request)?;
        let rules = rules.unwrap_or(Rules::CLASSIC);
        rules.check(players).map_err(Refusal::bad_request)?;
        let seat = |name: &String| match name.trim().to_ascii_lowercase().as_str() {
            "person" | "human" => Ok(Seat::Person(None)),
            "bot" => Ok(Seat::Bot(None)),
            name => agents::check(name, rules, players).map(Seat::Agent),
        };
        let seats = seats.iter().map(seat).collect::<Result<Vec<_>, _>>()?;
        let has_people = seats.iter().any(|seat| matches!(seat, Seat::Person(_)));
        let pace_ms = pace_ms.unwrap_or(if has_people { USUAL_PACE_MS } else { 0 });
        if pace_ms > MAX_PACE_MS {
            return Err(Refusal::BadRequest(format!("pace_ms is at most {MAX_PACE_MS}")));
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
            seed: secrets::seed(),
            salt: secrets::token(),
            starters: Vec::new(),
        })
    }

    pub fn password_hash(&self) -> Option<String> {
        self.password_hash.clone()
    }

    /// Its game after `moves`.
    pub fn game(&self, moves: &[Option<u8>]) -> anyhow::Result<Game> {
        let players = Players::try_from(self.seats.len() as i64)?;
        self.rules.check(players)?;
        let mut game = Game::new(self.rules, players, self.seed);
        moves.iter().try_for_each(|piece| game.play(piece.map(usize::from)).map(drop))?;
        Ok(game)
    }

    fn has_started(&self) -> bool {
        !self.starters.is_empty()
    }

    fn member_with(&self, key_hash: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.key_hash == key_hash)
    }

    fn host(&self) -> Option<&str> {
        self.member_with(&self.host_key_hash).map(|host| host.name.as_str())
    }

    fn seat_of(&self, name: &str) -> Option<usize> {
        self.seats.iter().position(|seat| seat.member() == Some(name))
    }

    fn players(&self) -> Players {
        Players::ALL[self.seats.len() - 2]
    }

    /// Adds a newcomer, in the first open seat of its kind if it wants one. Returns its name.
    fn admit(&mut self, arrival: &Arrival, is_connected: impl Fn(&str) -> bool) -> Result<String, Refusal> {
        let Arrival { key_hash, name, role, knows_password } = arrival;
        if self.password_hash.is_some() && !knows_password && *key_hash != self.host_key_hash {
            return Err(Refusal::PasswordNeeded);
        }
        let name = names::tidy(name.as_deref().ok_or(Refusal::NameNeeded)?)?;
        if self.members.iter().any(|member| names::folded(&member.name) == names::folded(&name)) {
            return Err(Refusal::BadName(format!("someone at this table is called {name}; choose another name")));
        }
        let member = Member { name: name.clone(), key_hash: key_hash.clone(), is_bot: *role == Role::Bot };
        match self.seats.iter_mut().find(|seat| *role != Role::Watcher && seat.is_open_to(&member)) {
            Some(seat) => seat.set_member(Some(&name)),
            None if member.is_bot => return Err(Refusal::NoSeat("this table has no open seat for a bot")),
            None => {}
        }
        if self.members.len() >= limits::MAX_MEMBERS {
            let has_left =
                |name: &str| self.seat_of(name).is_none() && !is_connected(name) && self.host() != Some(name);
            let gone = self.members.iter().position(|member| has_left(&member.name));
            self.members.remove(gone.ok_or(Refusal::TableFull)?);
        }
        self.members.push(member);
        Ok(name)
    }

    /// Moves a member to an open seat, or with `None` out of its own.
    fn sit(&mut self, name: &str, seat: Option<usize>) -> Result<(), Refusal> {
        if self.has_started() {
            return Err(Refusal::NotNow("seats cannot be changed once the game has begun"));
        }
        if let Some(own) = self.seat_of(name) {
            self.seats[own].set_member(None);
        }
        let Some(seat) = seat else { return Ok(()) };
        let member = self.members.iter().find(|member| member.name == name);
        let open = self.seats.get_mut(seat).filter(|seat| member.is_some_and(|member| seat.is_open_to(member)));
        open.ok_or(Refusal::NoSeat("that seat is not open to you"))?.set_member(Some(name));
        Ok(())
    }

    fn start(&mut self) -> Result<(), Refusal> {
        if self.has_started() {
            return Err(Refusal::NotNow("the game has begun already"));
        }
        let starters = self.seats.iter().map(|seat| self.player_in(seat)).collect::<Option<_>>();
        self.starters =
            starters.ok_or(Refusal::NotNow("a seat is open; wait for its player, or hand it to an agent"))?;
        Ok(())
    }

    fn hand_over(&mut self, seat: usize, agent: &str, is_away: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        let agent = agents::check(agent, self.rules, self.players())?;
        let seat = self.seats.get_mut(seat).filter(|seat| !matches!(seat, Seat::Agent(_)));
        let seat = seat.ok_or(Refusal::NoSeat("that is no person's or bot's seat"))?;
        if seat.member().is_some_and(|name| !is_away(name)) {
            return Err(Refusal::NotNow("its player is here; a seat can be handed over once they are away"));
        }
        *seat = Seat::Agent(agent);
        Ok(())
    }

    fn player_in(&self, seat: &Seat) -> Option<Player> {
        let (kind, name) = match seat {
            Seat::Person(name) => (PlayerKind::Person, name.clone()?),
            Seat::Bot(name) => (PlayerKind::Bot, name.clone()?),
            Seat::Agent(name) => (PlayerKind::Agent, name.clone()),
        };
        let version = (kind == PlayerKind::Agent).then(|| agents::version(&name, self.rules, self.players()));
        Some(Player { kind, name, version: version.flatten() })
    }

    /// Whether the same players are still in their seats, agents in the same version.
    fn is_as_it_began(&self) -> bool {
        self.seats.iter().zip(&self.starters).all(|(seat, starter)| self.player_in(seat).as_ref() == Some(starter))
    }

    /// A seat that was handed over is named for both its players.
    fn record(&self, game: &Game) -> Record {
        let label = |(seat, starter): (&Seat, &Player)| match seat {
            Seat::Agent(agent) if starter.kind != PlayerKind::Agent => format!("{starter}, then {agent}"),
            _ => starter.to_string(),
        };
        Record::new(self.seats.iter().zip(&self.starters).map(label).collect(), game.clone())
    }
}
