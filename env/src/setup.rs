//! A position as outside data, and its validation.

use crate::board::{HOME, YARD};
use crate::{Players, PlayersError, Position, Rules};
use serde::{Deserialize, Serialize, Serializer};

/// An unchecked position, as files and the engine protocol write it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The steps of each piece, one list a seat.
    pub pieces: Vec<Vec<i64>>,
    /// The seat to roll.
    pub turn: i64,
    /// The mover's sixes in a row.
    #[serde(default)]
    pub sixes: i64,
}

/// Why a position cannot arise.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SetupError {
    #[error("a position has one list of pieces a seat: {0}")]
    Players(#[from] PlayersError),
    #[error("seat {seat} has {found} pieces, and these rules give a side {expected}")]
    PieceCount { seat: usize, found: usize, expected: usize },
    #[error("seat {seat} has a piece at step {step}; steps run from -1 (yard) to 56 (home)")]
    Step { seat: usize, step: i64 },
    #[error("turn is {turn}; with {players} players the seats run from 0 to {}", players.count() - 1)]
    Turn { turn: i64, players: Players },
    #[error("sixes is {0}; it is 0, or up to 2 under third_six_lost while the game goes on")]
    Sixes(i64),
    #[error("seats {first} and {second} both stand on square {square}, which is not safe")]
    SharedSquare { first: usize, second: usize, square: i8 },
    #[error("{0} sides have finished, and the game would have ended before that")]
    TooManyFinished(usize),
    #[error("the game is over, so the turn must stay on the side that finished it, not on seat {0}")]
    TurnAfterEnd(usize),
    #[error("seat {0} has finished and is skipped, so it cannot have the turn")]
    TurnOnFinished(usize),
}

impl Setup {
    /// The position, if it can arise under `rules`.
    pub fn validate(&self, rules: Rules) -> Result<Position, SetupError> {
        Position::from_steps(rules, &self.pieces, self.turn, self.sixes)
    }
}

impl Position {
    /// The position with these steps (one list a seat), if it can arise under `rules`.
    ///
    /// ```
    /// use ludo_env::{Position, Rules};
    ///
    /// let position = Position::from_steps(Rules::CLASSIC, &[[-1, 0, 17, 56], [-1, -1, 3, 3]], 0, 0)?;
    /// assert_eq!(position.pieces(1), [-1, -1, 3, 3]);
    /// # Ok::<(), ludo_env::SetupError>(())
    /// ```
    pub fn from_steps(rules: Rules, sides: &[impl AsRef<[i64]>], turn: i64, sixes: i64) -> Result<Self, SetupError> {
        let players = Players::try_from(sides.len() as i64)?;
        if !(0..players.count() as i64).contains(&turn) {
            return Err(SetupError::Turn { turn, players });
        }
        let mut position = Self::start(rules, players, turn as usize);
        for (seat, side) in sides.iter().map(AsRef::as_ref).enumerate() {
            if side.len() != rules.pieces() {
                return Err(SetupError::PieceCount { seat, found: side.len(), expected: rules.pieces() });
            }
            for (piece, &step) in side.iter().enumerate() {
                if !(YARD.into()..=HOME.into()).contains(&step) {
                    return Err(SetupError::Step { seat, step });
                }
                position.steps[seat][piece] = step as i8;
            }
        }
        check_squares(&position)?;
        check_finished(&position)?;
        position.with_sixes(sixes)
    }

    /// The same pieces with another side to roll and another count of sixes, if that can arise.
    #[inline]
    pub fn with_turn(&self, turn: usize, sixes: u8) -> Result<Self, SetupError> {
        if turn >= self.players.count() {
            return Err(SetupError::Turn { turn: turn as i64, players: self.players });
        }
        let position = Self { turn: turn as u8, ..*self };
        check_finished(&position)?;
        position.with_sixes(sixes.into())
    }

    #[inline]
    fn with_sixes(self, sixes: i64) -> Result<Self, SetupError> {
        let most = if self.rules.third_six_lost() && !self.is_over() { 2 } else { 0 };
        if (0..=most).contains(&sixes) {
            Ok(Self { sixes: sixes as u8, ..self })
        } else {
            Err(SetupError::Sixes(sixes))
        }
    }
}

#[inline]
fn check_squares(position: &Position) -> Result<(), SetupError> {
    let (players, safe) = (position.players, position.rules.safe_squares().steps());
    for (first, second) in (0..players.count()).flat_map(|second| (0..second).map(move |first| (first, second))) {
        let shared =
            position.occupancy(first).0 & players.steps_seen_by(first, second, position.occupancy(second).0) & !safe;
        if let Some(square) = players.square(first, shared.trailing_zeros() as i8) {
            return Err(SetupError::SharedSquare { first, second, square });
        }
    }
    Ok(())
}

#[inline]
fn check_finished(position: &Position) -> Result<(), SetupError> {
    let finished = position.players.count() - position.sides_playing();
    let at_end = if position.rules.play_on() { position.players.count() - 1 } else { 1 };
    match (finished.cmp(&at_end), position.has_finished(position.turn())) {
        (std::cmp::Ordering::Greater, _) => Err(SetupError::TooManyFinished(finished)),
        (std::cmp::Ordering::Equal, false) => Err(SetupError::TurnAfterEnd(position.turn())),
        (std::cmp::Ordering::Less, true) => Err(SetupError::TurnOnFinished(position.turn())),
        _ => Ok(()),
    }
}

impl From<&Position> for Setup {
    fn from(position: &Position) -> Self {
        let side = |seat| position.pieces(seat).iter().map(|&step| step.into()).collect();
        Self {
            pieces: (0..position.players.count()).map(side).collect(),
            turn: position.turn.into(),
            sixes: position.sixes.into(),
        }
    }
}

/// Writes the position's [`Setup`].
impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Setup::from(self).serialize(serializer)
    }
}
