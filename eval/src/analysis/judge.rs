//! Who values the moves of an analysis, and how hard.

use crate::{Endings, Library, Monitor, Result, RolledOut, Rollout};
use ludo_agents::{GameChoice, Searcher, Values};
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Position, Roll, Rules, Seed};
use serde::Deserialize;

/// How positions are to be judged, in the one form that every front end fills in.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Judging {
    /// The evaluator. `None` is `net@3`, and a stored table wherever one covers a position.
    pub judge: Option<String>,
    /// Moves are also played on so many times.
    pub rollouts: Option<u32>,
    /// The rolls after which such a game is cut short. `None` plays it out.
    pub rollout_rolls: Option<u32>,
    /// Feeds the dice of those games.
    pub seed: Seed,
}

/// All that values the moves of one kind of game.
#[non_exhaustive]
pub struct Judge {
    /// It gives win chances.
    pub searcher: Searcher,
    /// A second opinion on hard choices.
    pub rollout: Option<Rollout>,
    /// The last word on the positions that it covers.
    pub endings: Option<Endings>,
}

/// Every seat's chances after each piece's move.
pub(crate) type MoveValues = [Option<Values>; MAX_PIECES];

impl Judging {
    /// The judge for a game.
    pub fn judge(&self, rules: Rules, players: Players, library: &Library) -> Result<Judge> {
        let searcher = library.judge(self.judge.as_deref(), rules, players)?;
        let rollout = |trials| Rollout::new(searcher.evaluator().clone(), trials, self.rollout_rolls, self.seed);
        Ok(Judge {
            rollout: self.rollouts.map(rollout).transpose()?,
            endings: self.judge.is_none().then(|| Endings::stored(rules, players, library.monitor())).flatten(),
            searcher,
        })
    }

    /// The judge for the game of `position`, refused unless it knows that game. `source` is where that comes from, such as
    /// "the record".
    pub fn judge_of(&self, source: &str, position: &Position, library: &Library) -> Result<Judge> {
        library.game(GameChoice::default().holding(source, position.rules(), position.players()), &self.judge)?;
        self.judge(position.rules(), position.players(), library)
    }
}

impl Judge {
    /// One that only searches.
    pub fn new(searcher: Searcher) -> Self {
        Self { searcher, rollout: None, endings: None }
    }

    pub(crate) fn exact_move_values(&self, position: &Position, roll: Roll) -> Option<MoveValues> {
        self.endings.as_ref()?.move_values(position, roll)
    }
}

/// The rollout of each move with one roll.
pub(crate) struct RolledOutMoves {
    rolled_out: RolledOut,
    mover: usize,
    /// For each piece that can move, its position among those. Pieces on one square share theirs.
    indices: [Option<usize>; MAX_PIECES],
}

impl RolledOutMoves {
    pub(crate) fn play(rollout: &Rollout, position: &Position, roll: Roll, monitor: &dyn Monitor) -> Self {
        let mut steps = Vec::new();
        let mut after = Vec::new();
        let mut indices = [None; MAX_PIECES];
        for played in position.options().moves(roll) {
            if !steps.contains(&played.from) {
                steps.push(played.from);
                after.push(played.position);
            }
            indices[played.piece] = steps.iter().position(|&step| step == played.from);
        }
        Self { rolled_out: rollout.play(&after, position.turn(), monitor), mover: position.turn(), indices }
    }

    pub(crate) fn trials(&self) -> u32 {
        self.rolled_out.trials()
    }

    pub(crate) fn values(&self) -> MoveValues {
        self.indices.map(|index| Some(self.rolled_out.values(index?)))
    }

    /// Of the mover's chance after this `piece`'s move.
    pub(crate) fn interval(&self, piece: usize) -> Option<[f64; 2]> {
        Some(self.rolled_out.interval(self.indices[piece]?, self.mover))
    }

    /// Of what that move gives up beside the `best` piece's.
    pub(crate) fn lost_interval(&self, piece: usize, best: usize) -> Option<[f64; 2]> {
        Some(self.rolled_out.lead_interval(self.indices[best]?, self.indices[piece]?))
    }
}
