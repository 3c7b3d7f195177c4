//! A position: where the pieces stand and who rolls next.

use crate::board::{HOME, MAX_PIECES, MAX_SEATS, TRACK_STEPS, YARD};
use crate::{Players, Roll, Rules, Turn};

/// A legal position under its own rules, before the side to move rolls.
///
/// It holds no generator, so whoever has one learns nothing about later rolls.
/// Build one from outside data with [`Setup::validate`](crate::Setup::validate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Position {
    pub(crate) steps: [[i8; MAX_PIECES]; MAX_SEATS],
    pub(crate) rules: Rules,
    pub(crate) players: Players,
    pub(crate) turn: u8,
    pub(crate) sixes: u8,
}

impl Position {
    /// Every piece in its yard, with `turn` to roll.
    ///
    /// # Panics
    /// If `turn` is not a seat.
    #[inline]
    pub fn start(rules: Rules, players: Players, turn: usize) -> Self {
        assert!(turn < players.count(), "seat {turn} is not among {players} players");
        let side = std::array::from_fn(|piece| if piece < rules.pieces() { YARD } else { HOME });
        let steps = std::array::from_fn(|seat| if seat < players.count() { side } else { [HOME; MAX_PIECES] });
        Self { steps, rules, players, turn: turn as u8, sixes: 0 }
    }

    /// The rules in force.
    #[inline]
    pub const fn rules(&self) -> Rules {
        self.rules
    }

    /// The number of sides.
    #[inline]
    pub const fn players(&self) -> Players {
        self.players
    }

    /// The seat to roll; once the game is over, the seat that moved last.
    #[inline]
    pub const fn turn(&self) -> usize {
        self.turn as usize % MAX_SEATS
    }

    /// The mover's sixes in a row. Always 0 without `third_six_lost`.
    #[inline]
    pub const fn sixes(&self) -> u8 {
        self.sixes
    }

    /// The steps of `seat`'s pieces.
    #[inline]
    pub fn pieces(&self, seat: usize) -> &[i8] {
        &self.steps[seat][..self.rules.pieces()]
    }

    /// The steps of four pieces for four seats. Pieces and seats that the game lacks count as home.
    #[inline]
    pub const fn steps(&self) -> &[[i8; MAX_PIECES]; MAX_SEATS] {
        &self.steps
    }

    /// Whether `seat` has every piece home.
    #[inline]
    pub fn has_finished(&self, seat: usize) -> bool {
        self.steps[seat] == [HOME; MAX_PIECES]
    }

    /// Whether the game has ended. [`turn`](Self::turn) is then the side that finished last.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.has_finished(self.turn())
    }

    /// What the side to move can do with each roll.
    #[inline(always)]
    pub fn options(&self) -> Turn<'_> {
        Turn::new(self)
    }

    /// The row that [`VectorEnv::observations`](crate::VectorEnv::observations) gives, with `roll` on the board.
    pub fn observation(&self, roll: Roll) -> impl Iterator<Item = i8> {
        self.observation_of(self.turn(), roll)
    }

    /// The same row as `seat` sees it, with its own pieces first. The roll and the sixes are 0 unless it is to move.
    pub fn observation_of(&self, seat: usize, roll: Roll) -> impl Iterator<Item = i8> {
        let corners = self.players.corners();
        let sides = (0..corners).flat_map(move |ahead| self.steps[(seat + ahead) % corners]);
        let is_to_move = seat == self.turn() && !self.is_over();
        sides.chain(if is_to_move { [roll.get() as i8, self.sixes as i8] } else { [0, 0] })
    }

    /// Bit sets of the track steps that `seat` holds: with any piece, and with two or more.
    #[inline]
    pub fn occupancy(&self, seat: usize) -> (u64, u64) {
        let (mut held, mut stacked) = (0, 0);
        for step in self.steps[seat] {
            let bit = 1 << (step & 63);
            stacked |= held & bit;
            held |= bit;
        }
        (held & TRACK_STEPS, stacked & TRACK_STEPS)
    }

    /// The first seat after the mover's that is still playing.
    #[inline]
    pub(crate) fn next_seat(&self) -> u8 {
        let seats = (1..MAX_SEATS).map(|ahead| (self.turn() + ahead) % MAX_SEATS);
        seats.into_iter().find(|&seat| !self.has_finished(seat)).map_or(self.turn, |seat| seat as u8)
    }

    pub(crate) fn sides_playing(&self) -> usize {
        (0..MAX_SEATS).filter(|&seat| !self.has_finished(seat)).count()
    }

    /// Hands on the turn of a side that has just finished, unless that ends the game.
    pub(crate) fn settle_finish(&mut self) {
        self.sixes = 0;
        if self.rules.play_on() && self.sides_playing() > 1 {
            self.turn = self.next_seat();
        }
    }
}
