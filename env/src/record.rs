//! A game as one line of JSON. `docs/formats.md` describes the format.

use crate::{Game, IllegalMove, Players, PlayersError, Position, Roll, Rules, RulesError, Seed, Setup, SetupError};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "ludo-rl record";
/// Version 2 has `start`. A game from the opening needs only version 1.
const FORMAT_VERSION: u32 = 2;

/// A game, finished or not, and who played it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The name of whoever sat in each seat.
    pub agents: Vec<String>,
    /// The game. [`Game::after_rolls`] rebuilds any moment of it.
    pub game: Game,
}

/// Why a line is no record.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RecordError {
    #[error("the line is cut off")]
    CutOff,
    #[error("this is not a game record: {0}")]
    Malformed(String),
    #[error("the record has format version {0} and this release reads up to {FORMAT_VERSION}; upgrade ludo")]
    Version(u32),
    #[error("a record names one agent a seat: {0}")]
    Players(#[from] PlayersError),
    #[error("roll {number} is recorded as {recorded}, but the seed's die gives {rolled}")]
    Roll { number: usize, recorded: Roll, rolled: Roll },
    #[error("the move at roll {number} is impossible: {cause}")]
    Move { number: usize, cause: IllegalMove },
    #[error("its \"{0}\" is not what its dice and moves lead to")]
    Check(&'static str),
    #[error("its \"starter\" is {starter}, and the seats are 0 to {}", players.count() - 1)]
    Starter { starter: usize, players: Players },
    #[error("its \"start\" cannot arise: {0}")]
    Start(#[from] SetupError),
    #[error("it names {agents} agents, and its \"start\" has {seats} seats")]
    Seats { agents: Players, seats: Players },
    #[error(transparent)]
    Rules(#[from] RulesError),
}

#[derive(Deserialize)]
struct Header {
    format: String,
    format_version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    format: String,
    format_version: u32,
    rules: Rules,
    agents: Vec<String>,
    /// Without one, `starter` and `rolls` are taken as given, and the two checks may be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<Seed>,
    /// Where the game begins, if not at the opening. It makes `starter` a mere check.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<Setup>,
    starter: Option<usize>,
    rolls: Vec<Roll>,
    moves: Vec<Option<usize>>,
    #[serde(rename = "final")]
    last: Option<Setup>,
    finishing_order: Option<Vec<usize>>,
}

impl Line {
    /// The game before its first roll.
    fn game(&self) -> Result<Game, RecordError> {
        let players = Players::try_from(self.agents.len() as i64)?;
        self.rules.check(players)?;
        let start = match (&self.start, self.seed, self.starter) {
            (Some(start), ..) => start.validate(self.rules)?,
            (None, Some(seed), _) => return Ok(Game::new(self.rules, players, seed)),
            (None, None, Some(starter)) if starter < players.count() => Position::start(self.rules, players, starter),
            (None, None, Some(starter)) => return Err(RecordError::Starter { starter, players }),
            (None, None, None) => return Err(RecordError::Malformed("it has no seed, start or starter".to_owned())),
        };
        if start.players() != players {
            return Err(RecordError::Seats { agents: players, seats: start.players() });
        }
        Ok(match self.seed {
            Some(seed) => Game::at(start, seed),
            None => Game::at_with_rolls(start, self.rolls.clone()),
        })
    }
}

impl Record {
    /// The longest line read, enough for half a million rolls.
    pub const MAX_LINE_BYTES: usize = 4 << 20;

    /// A record of `game`.
    ///
    /// # Panics
    /// Unless there is one name a seat.
    pub fn new(agents: Vec<String>, game: Game) -> Self {
        assert_eq!(agents.len(), game.position().players().count(), "a record names one agent a seat");
        Self { agents, game }
    }

    /// One line of JSON, without a line break.
    pub fn to_line(&self) -> String {
        let game = &self.game;
        let start = (!game.began_at_the_opening()).then(|| game.start().into());
        let line = Line {
            format: FORMAT.to_owned(),
            format_version: if start.is_some() { FORMAT_VERSION } else { 1 },
            rules: game.position().rules(),
            agents: self.agents.clone(),
            seed: game.has_seed().then(|| game.seed()),
            start,
            starter: Some(game.start().turn()),
            rolls: game.all_rolls(),
            moves: game.history().collect(),
            last: Some(game.position().into()),
            finishing_order: Some(game.finishing_order()),
        };
        serde_json::to_string(&line).expect("a record is plain data")
    }

    /// Reads a line and replays it, checking every move, the final position, and if it has a seed every roll.
    pub fn from_line(text: &str) -> Result<Self, RecordError> {
        let malformed = |error: serde_json::Error| {
            if error.is_eof() { RecordError::CutOff } else { RecordError::Malformed(error.to_string()) }
        };
        if text.len() > Self::MAX_LINE_BYTES {
            return Err(RecordError::Malformed(format!("the line is longer than {} MB", Self::MAX_LINE_BYTES >> 20)));
        }
        let header: Header = serde_json::from_str(text).map_err(malformed)?;
        if header.format != FORMAT {
            return Err(RecordError::Malformed(format!("its format is {:?}", header.format)));
        } else if !(1..=FORMAT_VERSION).contains(&header.format_version) {
            return Err(RecordError::Version(header.format_version));
        }
        let line: Line = serde_json::from_str(text).map_err(malformed)?;
        let mut game = line.game()?;
        let check = |agrees: bool, key| if agrees { Ok(()) } else { Err(RecordError::Check(key)) };
        check(line.starter.is_none_or(|starter| starter == game.position().turn()), "starter")?;
        for (number, (&recorded, &piece)) in line.rolls.iter().zip(&line.moves).enumerate() {
            let impossible = |cause| RecordError::Move { number, cause };
            game.position().roll(recorded.get().into()).map_err(|cause| impossible(cause.into()))?;
            if recorded != game.roll() {
                return Err(RecordError::Roll { number, recorded, rolled: game.roll() });
            }
            game.play(piece).map_err(impossible)?;
        }
        check(line.rolls.len() == line.moves.len(), "rolls")?;
        let may_lack_checks = line.seed.is_none();
        let ends_there = |last: Setup| last.validate(line.rules).as_ref() == Ok(game.position());
        check(line.last.map_or(may_lack_checks, ends_there), "final")?;
        check(
            line.finishing_order.map_or(may_lack_checks, |order| order == game.finishing_order()),
            "finishing_order",
        )?;
        Ok(Self { agents: line.agents, game })
    }
}
