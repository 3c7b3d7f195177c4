//! A game as one line of JSON. `docs/formats.md` describes the format.

use crate::{FullSetup, Game, IllegalMove, Players, PlayersError, Roll, Rules, RulesError, Seed};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "ludo-rl record";
const FORMAT_VERSION: u32 = 1;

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
    #[error(transparent)]
    Rules(#[from] RulesError),
}

#[derive(Deserialize)]
struct Header {
    format: String,
    format_version: u32,
}

#[derive(Serialize, Deserialize)]
struct Line {
    format: String,
    format_version: u32,
    rules: Rules,
    agents: Vec<String>,
    /// Without one, `starter` and `rolls` are taken as given, and the two checks may be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<Seed>,
    starter: usize,
    rolls: Vec<Roll>,
    moves: Vec<Option<usize>>,
    #[serde(rename = "final")]
    last: Option<FullSetup>,
    finishing_order: Option<Vec<usize>>,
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
        let line = Line {
            format: FORMAT.to_owned(),
            format_version: FORMAT_VERSION,
            rules: game.position().rules(),
            agents: self.agents.clone(),
            seed: game.has_seed().then(|| game.seed()),
            starter: game.after_rolls(0).position().turn(),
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
        } else if header.format_version != FORMAT_VERSION {
            return Err(RecordError::Version(header.format_version));
        }
        let line: Line = serde_json::from_str(text).map_err(malformed)?;
        let players = Players::try_from(line.agents.len() as i64)?;
        line.rules.check(players)?;
        let mut game = match line.seed {
            Some(seed) => Game::new(line.rules, players, seed),
            None if line.starter < players.count() => {
                Game::with_rolls(line.rules, players, line.starter, line.rolls.clone())
            }
            None => return Err(RecordError::Starter { starter: line.starter, players }),
        };
        let check = |agrees: bool, key| if agrees { Ok(()) } else { Err(RecordError::Check(key)) };
        check(game.position().turn() == line.starter, "starter")?;
        for (number, (&recorded, &piece)) in line.rolls.iter().zip(&line.moves).enumerate() {
            if recorded != game.roll() {
                return Err(RecordError::Roll { number, recorded, rolled: game.roll() });
            }
            game.play(piece).map_err(|cause| RecordError::Move { number, cause })?;
        }
        check(line.rolls.len() == line.moves.len(), "rolls")?;
        let may_lack_checks = line.seed.is_none();
        let ends_there = |last: FullSetup| last.validate(line.rules).as_ref() == Ok(game.position());
        check(line.last.map_or(may_lack_checks, ends_there), "final")?;
        check(
            line.finishing_order.map_or(may_lack_checks, |order| order == game.finishing_order()),
            "finishing_order",
        )?;
        Ok(Self { agents: line.agents, game })
    }
}
