//! Making a position from outside data, and refusing one that cannot arise.

use super::{Position, StateField};
use crate::board::{HOME, YARD};
use crate::{Blocks, Players, PlayersError, Rules, RulesError};

/// Why a position cannot arise.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SetupError {
    #[error("a position has one list of pieces a seat: {0}")]
    Players(#[from] PlayersError),
    #[error("seat {seat} has {found} pieces, and these rules give a side {expected}")]
    PieceCount { seat: usize, found: usize, expected: usize },
    #[error("seat {seat} has a piece at step {step}; steps run from {first} to {last}, and -1 is the yard")]
    Step { seat: usize, step: i64, first: i8, last: i8 },
    #[error("turn is {turn}; with {players} players the seats run from 0 to {}", players.count() - 1)]
    Turn { turn: i64, players: Players },
    #[error("{name} is {}; {limits}", state_in_words(*value, *marked_seat))]
    State { name: &'static str, value: i64, marked_seat: Option<usize>, limits: &'static str },
    #[error(
        "the steps do not show {0}, which these rules need; give it for each of the seats, or pass the position whole"
    )]
    MarksUnknown(&'static str),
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
    #[error("seat {seat} has two pieces at step {step}, and this board has one piece a square")]
    Stacked { seat: usize, step: i8 },
    #[error("seat {0} has pieces_to_win pieces home, which sends its other pieces home too")]
    PartlyHome(usize),
}

impl Position {
    /// The position with these steps (one list a seat), if it can arise under `rules` and they keep no marks.
    ///
    /// ```
    /// use ludo_env::{Position, Rules};
    ///
    /// let position = Position::from_steps(Rules::CLASSIC, &[[-1, 0, 17, 56], [-1, -1, 3, 3]], 0, 0)?;
    /// assert_eq!(position.pieces(1), [-1, -1, 3, 3]);
    /// # Ok::<(), ludo_env::SetupError>(())
    /// ```
    pub fn from_steps(rules: Rules, sides: &[impl AsRef<[i64]>], turn: i64, sixes: i64) -> Result<Self, SetupError> {
        Self::from_parts(rules, sides, turn, |field, _| (field.cell == StateField::SIXES.cell).then_some(sixes))
    }

    /// The same under any rules, where `state` gives each field's value for a seat. A count that it leaves out is 0.
    /// Marks may be left out only while the pieces stand as a game begins.
    #[inline]
    pub fn from_parts(
        rules: Rules,
        sides: &[impl AsRef<[i64]>],
        turn: i64,
        state: impl Fn(&StateField, usize) -> Option<i64>,
    ) -> Result<Self, SetupError> {
        let players = Players::try_from(sides.len() as i64)?;
        if !(0..players.count() as i64).contains(&turn) {
            return Err(SetupError::Turn { turn, players });
        }
        rules.check(players)?;
        let opening = Self::start_of_checked(rules, players, turn as usize);
        let mut position = opening;
        for (seat, side) in sides.iter().enumerate() {
            position.put_side(seat, side.as_ref())?;
        }
        check_squares(&position)?;
        check_finished(&position)?;
        let mut whole = position;
        for field in StateField::ALL {
            let is_kept_mark = field.is_per_seat && field.is_kept(rules);
            for seat in 0..field.width(players.count()) {
                match state(field, seat) {
                    None | Some(0) if !is_kept_mark => {}
                    None if position.steps != opening.steps => return Err(SetupError::MarksUnknown(field.name)),
                    value => whole = whole.with_state(field, seat, value.unwrap_or(0))?,
                }
            }
        }
        Ok(whole)
    }

    /// The same pieces and marks with another side to roll, which has had so many `sixes` and nothing else, if that can arise.
    #[inline]
    pub fn with_turn(&self, turn: usize, sixes: u8) -> Result<Self, SetupError> {
        if turn >= self.players().count() {
            return Err(SetupError::Turn { turn: turn as i64, players: self.players() });
        }
        let mut position = Self { turn: turn as u8, ..*self };
        position.clear_counts();
        check_finished(&position)?;
        if sixes == 0 { Ok(position) } else { position.with_state(&StateField::SIXES, turn, sixes.into()) }
    }

    /// The same position with another `value` of a field, for `seat` if it is a mark, if that can arise.
    #[inline(always)]
    pub fn with_state(mut self, field: &StateField, seat: usize, value: i64) -> Result<Self, SetupError> {
        if (0..=field.most.into()).contains(&value) && seat < self.players().count() {
            field.put(&mut self, seat, value as u8);
            let mut counts = StateField::ALL.iter().filter(|other| !other.is_per_seat && other.cell != field.cell);
            if field.can_arise(&self, seat) && counts.all(|count| count.can_arise(&self, seat)) {
                return Ok(self);
            }
        }
        let marked_seat = field.is_per_seat.then_some(seat);
        Err(SetupError::State { name: field.name, value, marked_seat, limits: field.limits })
    }

    #[inline]
    fn put_side(&mut self, seat: usize, side: &[i64]) -> Result<(), SetupError> {
        let squares = self.rules.squares();
        if side.len() != self.rules.pieces() {
            return Err(SetupError::PieceCount { seat, found: side.len(), expected: self.rules.pieces() });
        }
        for (piece, &step) in side.iter().enumerate() {
            if !(squares.first_step.into()..=squares.last_step.into()).contains(&step) {
                return Err(SetupError::Step { seat, step, first: squares.first_step, last: squares.last_step });
            }
            self.steps[seat][piece] = step as i8;
        }
        if self.rules.is_standard() { Ok(()) } else { check_side(self, seat) }
    }
}

fn state_in_words(value: i64, marked_seat: Option<usize>) -> String {
    match (value, marked_seat) {
        (0 | 1, Some(seat)) => format!("{} for seat {seat}", value == 1),
        _ => value.to_string(),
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
        Some(&step) if rules.squares().one_piece_a_square => Err(SetupError::Stacked { seat, step }),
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
        if shared != 0 {
            let steps = position.steps[first].into_iter().filter(|step| shared >> (step & 63) & 1 != 0);
            let square = steps.filter_map(|step| layout.square(first, step)).min().unwrap_or_default();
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
