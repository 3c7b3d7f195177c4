//! How the vector environment stores games: 64 to a block, one array for each piece.

use crate::board::{MAX_PIECES, MAX_SEATS};
use crate::die::lane;
use crate::finishing_order::FinishingOrder;
use crate::position::Seats;
use crate::roll::BONUS_UNIT;
use crate::{Die, Players, Position, Roll, Rules, Seed, StateField};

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
    pub roll: Bytes,
    /// As in [`Games::state`](crate::definition::Games::state).
    pub state: [Bytes; StateField::CELLS],
}

/// What only the end of a game touches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ledger {
    pub seed: Seed,
    pub order: FinishingOrder,
    /// The seat that ended the slot's game before this one, and that game's last marks.
    pub last_ender: u8,
    pub last_marks: u32,
}

impl Bytes {
    pub(super) const ZERO: Self = Self([0; LANES]);
}

impl Block {
    pub(super) const EMPTY: Self =
        Self { dice: [0; LANES], turn: Bytes::ZERO, roll: Bytes::ZERO, state: [Bytes::ZERO; StateField::CELLS] };

    /// `sides` has one entry a corner, the mover's first.
    #[inline(always)]
    pub(super) fn read(&self, sides: &[Side], game: usize, rules: Rules, players: Players) -> Position {
        let turn = self.turn.0[game];
        let mut steps = [[rules.squares(players).home; MAX_PIECES]; MAX_SEATS];
        for (ahead, side) in sides.iter().enumerate() {
            steps[(usize::from(turn) + ahead) % sides.len()] = std::array::from_fn(|piece| side[piece].0[game] as i8);
        }
        let mut position = Position { steps, rules, seats: Seats::of(players), turn, marks: 0, counts: 0 };
        for field in StateField::ALL.iter().filter(|field| field.is_kept(rules)) {
            for ahead in 0..field.width(sides.len()) {
                field.put(
                    &mut position,
                    (usize::from(turn) + ahead) % sides.len(),
                    self.state[field.cell + ahead].0[game],
                );
            }
        }
        position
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
        for field in StateField::ALL.iter().filter(|field| field.is_kept(position.rules)) {
            for ahead in 0..field.width(corners) {
                self.state[field.cell + ahead].0[game] = field.of(position, (position.turn() + ahead) % corners);
            }
        }
    }

    /// The roll on the board in one game.
    #[inline(always)]
    pub(super) fn roll(&self, game: usize) -> Roll {
        Roll::of_number(self.roll.0[game])
    }

    /// Puts the next roll on the board in every game. A bonus takes none from the die.
    #[inline(always)]
    pub(super) fn roll_dice(&mut self, rules: Rules) {
        let rolls_and_dice = self.roll.0.iter_mut().zip(&mut self.dice);
        if StateField::BONUS.is_kept(rules) {
            for ((roll, state), &tens) in rolls_and_dice.zip(&self.state[StateField::BONUS.cell].0) {
                *roll = if tens == 0 { lane::pips(*state) } else { tens.wrapping_mul(BONUS_UNIT) };
                *state = if tens == 0 { lane::next_state(*state) } else { *state };
            }
        } else {
            for (roll, state) in rolls_and_dice {
                *roll = lane::pips(*state);
                *state = lane::next_state(*state);
            }
        }
    }

    /// Sets up the game `seed`, ready for its first roll.
    #[inline(always)]
    pub(super) fn start(&mut self, sides: &mut [Side], game: usize, rules: Rules, players: Players, seed: Seed) {
        self.write(sides, game, &Position::start_of_checked(rules, players, Die::starter(seed, players)));
        self.dice[game] = lane::first_state(seed);
    }
}
