//! How the vector environment stores games: 64 to a block, one array for each piece.

use crate::board::{HOME, MAX_PIECES, MAX_SEATS};
use crate::die::lane;
use crate::finishing_order::FinishingOrder;
use crate::position::Seats;
use crate::{Die, Players, Position, Rules, Seed};

pub(super) const LANES: usize = 64;

/// A byte for each game of a block, on a cache line of its own.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Bytes(pub [u8; LANES]);

/// One side's pieces in each game of a block.
pub(super) type Side = [Bytes; MAX_PIECES];

/// What every step touches, other than the pieces.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub dice: [u64; LANES],
    pub turn: Bytes,
    pub sixes: Bytes,
    pub roll: Bytes,
    pub tries: Bytes,
}

/// What only the end of a game touches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ledger {
    pub seed: Seed,
    pub order: FinishingOrder,
    /// The seat that ended the slot's game before this one.
    pub last_ender: u8,
}

impl Bytes {
    pub(super) const ZERO: Self = Self([0; LANES]);
}

impl Block {
    pub(super) const EMPTY: Self =
        Self { dice: [0; LANES], turn: Bytes::ZERO, sixes: Bytes::ZERO, roll: Bytes::ZERO, tries: Bytes::ZERO };

    /// `sides` has one entry a corner, the mover's first.
    #[inline(always)]
    pub(super) fn read(&self, sides: &[Side], game: usize, rules: Rules, players: Players) -> Position {
        let turn = self.turn.0[game];
        let mut steps = [[HOME; MAX_PIECES]; MAX_SEATS];
        for (ahead, side) in sides.iter().enumerate() {
            steps[(usize::from(turn) + ahead) % sides.len()] = std::array::from_fn(|piece| side[piece].0[game] as i8);
        }
        Position { steps, rules, seats: Seats::of(players), turn, sixes: self.sixes.0[game], tries: self.tries.0[game] }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, sides: &mut [Side], game: usize, position: &Position) {
        let corners = sides.len();
        for (ahead, side) in sides.iter_mut().enumerate() {
            for (piece, step) in side.iter_mut().zip(position.steps[(position.turn() + ahead) % corners]) {
                piece.0[game] = step as u8;
            }
        }
        self.turn.0[game] = position.turn;
        self.sixes.0[game] = position.sixes;
        self.tries.0[game] = position.tries;
    }

    #[inline(always)]
    pub(super) fn roll_dice(&mut self) {
        for (roll, state) in self.roll.0.iter_mut().zip(&mut self.dice) {
            *roll = lane::pips(*state);
            *state = lane::next_state(*state);
        }
    }

    /// Sets up the game `seed`, ready for its first roll.
    #[inline(always)]
    pub(super) fn start(&mut self, sides: &mut [Side], game: usize, rules: Rules, players: Players, seed: Seed) {
        self.write(sides, game, &Position::start_of_checked(rules, players, Die::starter(seed, players)));
        self.dice[game] = lane::first_state(seed);
    }
}
