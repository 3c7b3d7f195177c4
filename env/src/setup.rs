//! A position as outside data, and its validation.

use crate::board::{HOME, YARD};
use crate::{Blocks, Players, PlayersError, Position, Rules, RulesError};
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
    /// The mover's tries so far. It is written only under `three_tries`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tries: Option<i64>,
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
    #[error("seat {seat} has a piece at step {step}; steps run from -1 (yard) to {last}")]
    Step { seat: usize, step: i64, last: i8 },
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
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("tries is {0}; it is 0, or up to 2 under three_tries for a side with no piece out and no six counted")]
    Tries(i64),
    #[error("seat {seat} has two pieces at step {step}, and this board has one piece a square")]
    Stacked { seat: usize, step: i8 },
    #[error("seat {0} has pieces_to_win pieces home, which sends its other pieces home too")]
    PartlyHome(usize),
}

impl Setup {
    /// The position, if it can arise under `rules`.
    pub fn validate(&self, rules: Rules) -> Result<Position, SetupError> {
        Position::from_steps(rules, &self.pieces, self.turn, self.sixes)?.with_tries(self.tries.unwrap_or(0))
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
        rules.check(players)?;
        let last = rules.board().squares().last_step;
        let mut position = Self::start_of_checked(rules, players, turn as usize);
        for (seat, side) in sides.iter().map(AsRef::as_ref).enumerate() {
            if side.len() != rules.pieces() {
                return Err(SetupError::PieceCount { seat, found: side.len(), expected: rules.pieces() });
            }
            for (piece, &step) in side.iter().enumerate() {
                if !(YARD.into()..=last.into()).contains(&step) {
                    return Err(SetupError::Step { seat, step, last });
                }
                position.steps[seat][piece] = step as i8;
            }
        }
        if !rules.is_standard() {
            (0..players.count()).try_for_each(|seat| check_side(&position, seat))?;
        }
        check_squares(&position)?;
        check_finished(&position)?;
        position.with_sixes(sixes)
    }

    /// The same pieces with another side to roll and another count of sixes, and no tries, if that can arise.
    #[inline]
    pub fn with_turn(&self, turn: usize, sixes: u8) -> Result<Self, SetupError> {
        if turn >= self.players().count() {
            return Err(SetupError::Turn { turn: turn as i64, players: self.players() });
        }
        let position = Self { turn: turn as u8, tries: 0, ..*self };
        check_finished(&position)?;
        position.with_sixes(sixes.into())
    }

    /// The same position after `tries` failed tries, if that can arise.
    #[inline]
    pub fn with_tries(self, tries: i64) -> Result<Self, SetupError> {
        let can_try =
            || self.rules.three_tries() && self.sixes == 0 && !self.is_over() && self.is_idle(self.moving_side());
        if tries == 0 || (1..=2).contains(&tries) && can_try() {
            Ok(Self { tries: tries as u8, ..self })
        } else {
            Err(SetupError::Tries(tries))
        }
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

fn check_side(position: &Position, seat: usize) -> Result<(), SetupError> {
    let rules = position.rules;
    let steps = position.pieces(seat);
    let pieces_at = |place: i8| steps.iter().filter(|&&step| step == place).count();
    if rules.pieces_to_win() > 0 && (rules.pieces_to_win()..rules.pieces()).contains(&pieces_at(HOME)) {
        return Err(SetupError::PartlyHome(seat));
    }
    match steps.iter().find(|&&step| step != YARD && pieces_at(step) > 1) {
        Some(&step) if rules.board().squares().one_piece_a_square => Err(SetupError::Stacked { seat, step }),
        _ => Ok(()),
    }
}

#[inline]
fn check_squares(position: &Position) -> Result<(), SetupError> {
    let rules = position.rules;
    let layout = position.layout();
    let can_share = |first, second| {
        rules.pairs() == Blocks::Shared || rules.are_allies(first, second) && !layout.squares().one_piece_a_square
    };
    let pairs_of_seats =
        (0..position.players().count()).flat_map(|second| (0..second).map(move |first| (first, second)));
    for (first, second) in pairs_of_seats.filter(|&(first, second)| !can_share(first, second)) {
        let theirs = layout.steps_seen_by(first, second, position.occupancy(second).0);
        let shared = position.occupancy(first).0 & theirs & !rules.safe_squares().steps();
        if let Some(square) = layout.square(first, shared.trailing_zeros() as i8) {
            return Err(SetupError::SharedSquare { first, second, square });
        }
    }
    Ok(())
}

#[inline]
fn check_finished(position: &Position) -> Result<(), SetupError> {
    let finished = position.players().count() - position.sides_playing();
    if position.rules.teams() {
        return match (position.is_over(), position.has_won(position.turn() ^ 1)) {
            (true, true) => Err(SetupError::TooManyFinished(finished)),
            (false, true) => Err(SetupError::TurnAfterEnd(position.turn())),
            (_, false) => Ok(()),
        };
    }
    let at_end = if position.rules.play_on() { position.players().count() - 1 } else { 1 };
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
            pieces: (0..position.players().count()).map(side).collect(),
            turn: position.turn.into(),
            sixes: position.sixes.into(),
            tries: position.rules.three_tries().then_some(position.tries.into()),
        }
    }
}

/// Writes the position's [`Setup`].
impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Setup::from(self).serialize(serializer)
    }
}
