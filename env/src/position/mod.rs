//! A position: where the pieces stand and who rolls next.

mod setup;
mod state;
mod validation;

pub use setup::Setup;
pub use state::{Holds, StateField};
pub use validation::SetupError;

use crate::board::{FEWEST_ARMS, MAX_PIECES, MAX_SEATS, YARD, wrap};
use crate::{Layout, Players, Roll, RollError, Rules, Squares};

/// A legal position under its own rules, before the side to move rolls.
///
/// It holds no generator, so whoever has one learns nothing about later rolls.
/// Build one from outside data with [`Setup::validate`](crate::Setup::validate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Position {
    pub(crate) steps: [[i8; MAX_PIECES]; MAX_SEATS],
    pub(crate) rules: Rules,
    /// The [`StateField`]s that each seat has, and those of the mover's turn.
    pub(crate) marks: u32,
    pub(crate) counts: u16,
    pub(crate) seats: Seats,
    pub(crate) turn: u8,
}

/// The player count in the low half, and in the high half one more than the own seat, or 0. They share a byte because a
/// position then fills just five words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seats(u8);

impl Seats {
    const COUNT_BITS: u8 = 0x0f;

    #[inline(always)]
    pub(crate) const fn of(players: Players) -> Self {
        Self(players.0)
    }
}

impl Position {
    /// The start of a game, with `turn` to roll.
    ///
    /// # Panics
    /// If `turn` is not a seat, or `players` [cannot play](Rules::check) these rules.
    #[inline]
    pub fn start(rules: Rules, players: Players, turn: usize) -> Self {
        assert!(turn < players.count(), "seat {turn} is not among {players} players");
        rules.check(players).unwrap_or_else(|clash| panic!("{clash}"));
        Self::start_of_checked(rules, players, turn)
    }

    #[inline]
    pub(crate) fn start_of_checked(rules: Rules, players: Players, turn: usize) -> Self {
        let home = rules.squares(players).home;
        let side = std::array::from_fn(|piece| match piece {
            _ if piece < rules.pieces_out() => 0,
            _ if piece < rules.pieces() => YARD,
            _ => home,
        });
        let steps = std::array::from_fn(|seat| if seat < players.count() { side } else { [home; MAX_PIECES] });
        Self { steps, rules, seats: Seats::of(players), turn: turn as u8, marks: 0, counts: 0 }
    }

    /// The rules in force.
    #[inline]
    pub const fn rules(&self) -> Rules {
        self.rules
    }

    /// The number of sides.
    #[inline]
    pub const fn players(&self) -> Players {
        Players(self.seats.0 & Seats::COUNT_BITS)
    }

    /// The same position, marked with the seat of the one who is judging it. The rules ignore the mark, moves keep it,
    /// and files do not hold it. An evaluator that plays against a particular opponent needs it.
    ///
    /// # Panics
    /// If `seat` is not a seat.
    #[inline]
    #[must_use]
    pub const fn with_own_seat(&self, seat: usize) -> Self {
        assert!(seat < self.players().count(), "the own seat is not among the players");
        Self { seats: Seats(self.players().0 | (seat as u8 + 1) << 4), ..*self }
    }

    /// The seat that it is [marked](Self::with_own_seat) with.
    #[inline]
    pub const fn own_seat(&self) -> Option<usize> {
        (self.seats.0 as usize >> 4).checked_sub(1)
    }

    /// The board, and where the sides sit.
    #[inline]
    pub const fn layout(&self) -> Layout {
        self.rules.layout(self.players())
    }

    /// The board's description.
    #[inline]
    pub const fn squares(&self) -> Squares {
        self.rules.squares(self.players())
    }

    /// Whether it has [standard rules](Rules::is_standard) and up to four players, and so is on the standard board.
    #[inline(always)]
    pub const fn is_standard(&self) -> bool {
        self.rules.is_standard() & (self.players().count() <= FEWEST_ARMS)
    }

    /// The seat to roll; once the game is over, the seat that moved last.
    #[inline]
    pub const fn turn(&self) -> usize {
        self.turn as usize
    }

    /// The mover's sixes in a row. Always 0 under rules that play a third six.
    #[inline]
    pub const fn sixes(&self) -> u8 {
        StateField::SIXES.of(self, 0)
    }

    /// The rolls that the mover has already failed to enter with. Always 0 without `three_tries`.
    #[inline]
    pub const fn tries(&self) -> u8 {
        StateField::TRIES.of(self, 0)
    }

    /// The bonus that the mover must play before the die is rolled again.
    #[inline]
    pub const fn bonus(&self) -> Option<Roll> {
        match StateField::BONUS.of(self, 0) {
            0 => None,
            tens => Some(Roll(Roll::SIX.0 + tens)),
        }
    }

    /// Six equally likely things that can come next: the faces of the die, or else the bonus six times.
    #[inline]
    pub const fn rolls(&self) -> [Roll; 6] {
        match self.bonus() {
            Some(bonus) => [bonus; 6],
            None => Roll::ALL,
        }
    }

    /// The same as a set of [`Roll::bit`].
    #[inline]
    pub const fn roll_set(&self) -> u8 {
        match self.bonus() {
            Some(bonus) => bonus.bit(),
            None => Roll::FACES,
        }
    }

    /// The roll of this `number`, if that can come next.
    #[inline]
    pub fn roll(&self, number: i64) -> Result<Roll, RollError> {
        match self.bonus() {
            Some(bonus) if number == i64::from(bonus.get()) => Ok(bonus),
            Some(bonus) => Err(RollError::BonusFirst { bonus, given: number }),
            None => number.try_into(),
        }
    }

    /// The value of every [`StateField`], each at its own bits.
    #[inline]
    pub const fn packed_state(&self) -> u64 {
        (self.counts as u64) << u32::BITS | self.marks as u64
    }

    /// The seat whose pieces the roll moves: that of the [turn](Self::turn), or its partner's once it has finished.
    #[inline(always)]
    pub fn moving_side(&self) -> usize {
        self.moving_side_under(self.rules, &self.squares())
    }

    #[inline(always)]
    pub(crate) fn moving_side_under(&self, rules: Rules, squares: &Squares) -> usize {
        if rules.teams() && self.has_finished_on(squares, self.turn()) { self.turn() ^ 2 } else { self.turn() }
    }

    /// The steps of `seat`'s pieces.
    #[inline]
    pub fn pieces(&self, seat: usize) -> &[i8] {
        &self.steps[seat][..self.rules.pieces()]
    }

    /// The steps of four pieces for six seats. Pieces and seats that the game lacks count as [home](Squares::home).
    #[inline]
    pub const fn steps(&self) -> &[[i8; MAX_PIECES]; MAX_SEATS] {
        &self.steps
    }

    /// Whether `seat` has every piece home, or on the German board in its goal.
    #[inline]
    pub fn has_finished(&self, seat: usize) -> bool {
        self.has_finished_on(&self.squares(), seat)
    }

    /// Methods named like this one take the position's own rules or board, of which the compiler may know more.
    #[inline(always)]
    pub(crate) fn has_finished_on(&self, squares: &Squares, seat: usize) -> bool {
        let steps = self.steps[seat];
        match squares.one_piece_a_square {
            true => steps.iter().all(|&step| step >= squares.goal),
            false => steps == [squares.home; MAX_PIECES],
        }
    }

    /// Whether `seat` has finished, and in a team game its partner too.
    #[inline]
    pub fn has_won(&self, seat: usize) -> bool {
        self.has_finished(seat) && (!self.rules.teams() || self.has_finished(seat ^ 2))
    }

    /// Whether the game has ended. [`turn`](Self::turn) is then the side that moved last.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.has_won(self.turn())
    }

    /// Whether `seat` has no piece out: each is in its yard, or can never move again.
    #[inline(always)]
    pub fn is_idle(&self, seat: usize) -> bool {
        self.is_idle_on(&self.squares(), seat)
    }

    #[inline(always)]
    pub(crate) fn is_idle_on(&self, squares: &Squares, seat: usize) -> bool {
        let steps = self.steps[seat];
        let is_settled = |step: i8| match squares.one_piece_a_square {
            true => step >= squares.goal && (step..=squares.last_step).all(|ahead| steps.contains(&ahead)),
            false => step == squares.home,
        };
        steps.iter().all(|&step| step == YARD || is_settled(step))
    }

    /// The row that [`VectorEnv::observations`](crate::VectorEnv::observations) gives, with `roll` on the board.
    pub fn observation(&self, roll: Roll) -> Vec<i8> {
        let mut row = vec![0; self.rules.observation_len(self.players())];
        self.write_observation(self.turn(), roll, &mut row);
        row
    }

    /// The same row as `seat` sees it, with its own pieces and marks first. The roll and the counts of the turn are 0
    /// unless `seat` is to move.
    #[inline]
    pub fn write_observation(&self, seat: usize, roll: Roll, row: &mut [i8]) {
        let corners = self.layout().corners();
        let seat_at = |ahead: usize| wrap(seat + ahead, corners);
        let (sides, rest) = row.split_at_mut(corners * MAX_PIECES);
        for (ahead, side) in sides.as_chunks_mut().0.iter_mut().enumerate() {
            *side = self.steps[seat_at(ahead)];
        }
        let is_to_move = seat == self.turn() && !self.is_over();
        rest[0] = if is_to_move { roll.get() as i8 } else { 0 };
        let mut column = 1;
        for field in StateField::listed(self.rules) {
            for ahead in 0..field.width(corners) {
                rest[column] = if is_to_move || field.is_per_seat { field.of(self, seat_at(ahead)) as i8 } else { 0 };
                column += 1;
            }
        }
    }

    /// Bit sets of the steps from 0 to `last_step` that `seat` holds: with any piece, and with two or more.
    /// It is for accelerators: the board must have under 63 steps, and none behind the start.
    #[doc(hidden)]
    #[inline(always)]
    pub fn occupancy(&self, seat: usize, last_step: i8) -> (u64, u64) {
        let (mut held, mut stacked) = (0, 0);
        for step in self.steps[seat] {
            let bit = 1 << (step & 63);
            stacked |= held & bit;
            held |= bit;
        }
        let wanted = (2 << last_step) - 1;
        (held & wanted, stacked & wanted)
    }

    /// The first seat after the mover's that still rolls.
    #[inline(always)]
    pub(crate) fn next_seat_under(&self, rules: Rules, squares: &Squares) -> u8 {
        let mut seats = (1..squares.arms).map(|ahead| wrap(self.turn() + ahead, squares.arms));
        seats.find(|&seat| rules.teams() || !self.has_finished_on(squares, seat)).map_or(self.turn, |seat| seat as u8)
    }

    pub(crate) fn sides_playing(&self) -> usize {
        let squares = self.squares();
        (0..self.players().count()).filter(|&seat| !self.has_finished_on(&squares, seat)).count()
    }

    /// Hands on the turn of a side that has just finished, unless that ends the game.
    #[inline(always)]
    pub(crate) fn settle_finish(&mut self) {
        self.counts = 0;
        if self.rules.play_on() && self.sides_playing() > 1 {
            self.turn = self.next_seat_under(self.rules, &self.squares());
        }
    }
}

impl Rules {
    /// The numbers in an [observation](Position::observation): the steps, the roll, and each [listed](StateField::listed) field.
    #[inline(always)]
    pub fn observation_len(self, players: Players) -> usize {
        let corners = self.layout(players).corners();
        corners * MAX_PIECES + 1 + StateField::listed(self).map(|field| field.width(corners)).sum::<usize>()
    }
}
