//! What it takes to be an agent.

use crate::Chance;
use ludo_env::board::MAX_PIECES;
use ludo_env::{PieceSet, Position, Roll};

/// The chance of choosing each piece.
pub type Policy = [f64; MAX_PIECES];

/// Why an agent could not be made, or could not answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// What was asked for does not exist: the caller's mistake.
    #[error("{0}")]
    Unavailable(String),
    /// It exists, and broke.
    #[error("{0}")]
    Failed(String),
    /// It took longer than it was given.
    #[error("{0}")]
    TimedOut(String),
    /// Its answers did not pair up with the questions, so its earlier moves cannot be trusted either.
    #[error("{0}")]
    OutOfStep(String),
}

/// A player. It is given the position and the roll on the board, and has no way to reach the die.
pub trait Agent: Send {
    /// The piece to move. Called only when at least two can.
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError>;

    /// How likely [`choose`](Self::choose) is to pick each piece, if the agent can say. Exact grading needs it.
    fn policy(&mut self, _position: &Position, _roll: Roll) -> Option<Policy> {
        None
    }

    /// [`policy`](Self::policy) for each of several games.
    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<Policy>> {
        decisions.iter().map(|(position, roll)| self.policy(position, *roll)).collect()
    }

    /// Above 1, a match plays about this many games side by side and calls [`choose_many`](Self::choose_many).
    fn batch_size(&self) -> usize {
        1
    }

    /// The piece to move in each of several games, for an agent that is faster on batches.
    fn choose_many(&mut self, decisions: &[(Position, Roll)], chance: &mut Chance) -> Result<Vec<usize>, AgentError> {
        decisions.iter().map(|(position, roll)| self.choose(position, *roll, chance)).collect()
    }

    /// Called when a match has no more questions. An error voids the match.
    fn finish(&mut self) -> Result<(), AgentError> {
        Ok(())
    }

    /// The action for any roll: `None` if no piece can move, and a forced move without asking.
    #[inline]
    fn act(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<Option<usize>, AgentError> {
        let movable = position.options().movable(roll);
        if movable.len() < 2 { Ok(movable.first()) } else { self.choose(position, roll, chance).map(Some) }
    }
}

pub(crate) fn certain(piece: usize) -> Policy {
    std::array::from_fn(|other| f64::from(u8::from(other == piece)))
}

/// The lowest among equals.
pub(crate) fn best_of(pieces: PieceSet, worth: [Option<f32>; MAX_PIECES]) -> Option<usize> {
    pieces.iter().reduce(|best, piece| if worth[piece] > worth[best] { piece } else { best })
}
