//! Making a position from outside data, and refusing one that cannot arise.

use super::{Holds, Position, StateField};
use crate::bits::set_bits;
use crate::board::{MAX_SEATS, YARD};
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
    #[error("{name} is {value}; {limits}")]
    State { name: &'static str, value: String, limits: &'static str },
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
    #[error("the square of seat {seat}'s step {step} has {found} pieces, and under these rules it holds {most}")]
    Crowded { seat: usize, step: i8, found: usize, most: usize },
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

    /// The same under any rules, where `state` gives each field's [number](Holds) for a seat. One that it leaves out is
    /// as a game begins. Marks may be left out only while the pieces stand as a game begins.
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
        for field in StateField::ALL {
            for seat in 0..field.width(players.count()) {
                match state(field, seat) {
                    Some(number) if number != i64::from(field.first_number()) => {
                        position.put_state(field, seat, number)?
                    }
                    None if field.holds == Holds::Mark && field.is_kept(rules) && position.steps != opening.steps => {
                        return Err(SetupError::MarksUnknown(field.name));
                    }
                    _ => {}
                }
            }
        }
        position.check_state()
    }

    /// The same pieces and marks with another side to roll, which has had so many `sixes` and nothing else, if that can arise.
    #[inline]
    pub fn with_turn(&self, turn: usize, sixes: u8) -> Result<Self, SetupError> {
        if turn >= self.players().count() {
            return Err(SetupError::Turn { turn: turn as i64, players: self.players() });
        }
        let position = Self { turn: turn as u8, counts: 0, ..*self };
        check_finished(&position)?;
        if sixes == 0 { Ok(position) } else { position.with_state(&StateField::SIXES, turn, sixes.into()) }
    }

    /// The same position with another [`number`](Holds) for a field, that of `seat` if each has one, if that can arise.
    #[inline]
    pub fn with_state(mut self, field: &StateField, seat: usize, number: i64) -> Result<Self, SetupError> {
        self.put_state(field, seat, number)?;
        self.check_state()
    }

    #[inline]
    fn put_state(&mut self, field: &StateField, seat: usize, number: i64) -> Result<(), SetupError> {
        let value = field.value(number, seat, self.players().corners());
        let value = value.filter(|&value| seat < self.players().count() && (value == 0 || field.is_kept(self.rules)));
        field.put(self, seat, value.ok_or_else(|| wrong_state(field, seat, number))?);
        Ok(())
    }

    #[inline]
    fn check_state(self) -> Result<Self, SetupError> {
        for field in StateField::ALL.iter().filter(|field| field.is_kept(self.rules)) {
            if let Some(seat) = (0..field.width(self.players().count())).find(|&seat| !field.can_arise(&self, seat)) {
                return Err(wrong_state(field, seat, field.number_in(&self, seat).into()));
            }
        }
        Ok(self)
    }

    #[inline]
    fn put_side(&mut self, seat: usize, side: &[i64]) -> Result<(), SetupError> {
        let squares = self.squares();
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

fn wrong_state(field: &StateField, seat: usize, number: i64) -> SetupError {
    let mut value = match (field.holds, number) {
        (Holds::Mark, 0 | 1) => (number == 1).to_string(),
        (Holds::Piece | Holds::Seat, -1) => "null".to_owned(),
        _ => number.to_string(),
    };
    if field.is_per_seat {
        value += &format!(" for seat {seat}");
    }
    SetupError::State { name: field.name, value, limits: field.limits }
}

fn check_side(position: &Position, seat: usize) -> Result<(), SetupError> {
    let rules = position.rules;
    let squares = position.squares();
    let steps = position.pieces(seat);
    let pieces_at = |place: i8| steps.iter().filter(|&&step| step == place).count();
    if rules.pieces_to_win() > 0 && (rules.pieces_to_win()..rules.pieces()).contains(&pieces_at(squares.home)) {
        return Err(SetupError::PartlyHome(seat));
    }
    for &step in steps.iter().filter(|&&step| step != YARD && step != squares.home) {
        match pieces_at(step) {
            2.. if squares.one_piece_a_square => return Err(SetupError::Stacked { seat, step }),
            found @ 3.. if rules.is_parchis() => return Err(SetupError::Crowded { seat, step, found, most: 2 }),
            _ => {}
        }
    }
    Ok(())
}

/// Who stands on a square of the ring.
#[derive(Clone, Copy, Default)]
struct Occupants {
    /// A bit for each.
    seats: u8,
    pieces: u8,
}

#[inline]
fn check_squares(position: &Position) -> Result<(), SetupError> {
    let layout = position.layout();
    let mut ring = [Occupants::default(); MAX_SEATS * Rules::LONGEST_ARM];
    for seat in 0..position.players().count() {
        for &step in position.pieces(seat) {
            let Some(square) = layout.square(seat, step) else { continue };
            let here = &mut ring[square as usize];
            here.seats |= 1 << seat;
            here.pieces += 1;
            if here.pieces > 1 {
                check_joining(position, seat, step, square, *here)?;
            }
        }
    }
    Ok(())
}

/// Refuses `seat`'s piece at `step`, which is the latest of those `here` on `square`, if it cannot be there too.
fn check_joining(position: &Position, seat: usize, step: i8, square: i8, here: Occupants) -> Result<(), SetupError> {
    let rules = position.rules;
    let squares = position.squares();
    let is_safe = squares.is_safe_square(square);
    let can_share = |other: usize| {
        is_safe || rules.pairs() == Blocks::Shared || rules.are_allies(other, seat) && !squares.one_piece_a_square
    };
    if let Some(first) = set_bits(here.seats.into()).find(|&other| other != seat && !can_share(other)) {
        return Err(SetupError::SharedSquare { first, second: seat, square });
    }
    let most = match rules.pairs() {
        Blocks::Barrier if !is_safe || rules.is_parchis() => 2,
        Blocks::Forbidden if !is_safe => 1,
        _ => return Ok(()),
    };
    let found = here.pieces.into();
    if found > most { Err(SetupError::Crowded { seat, step, found, most }) } else { Ok(()) }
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
