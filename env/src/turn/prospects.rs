//! What every side could do with every face, from one pass of the rules' [definition](crate::definition).
//! Each seat has eight lanes, of which six are its faces.

use crate::board::{MAX_PIECES, MAX_SEATS};
use crate::definition::{Games, Lanes, Vector};
use crate::{InstructionSet, Position, StateField};
use fearless_simd::{dispatch, prelude::*};

const LANES_A_SEAT: usize = 8;
/// The six faces of each seat.
const IN_USE: u64 = 0x3f3f_3f3f;

/// Sets of faces, with a byte for each seat.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Prospects {
    /// By the seat's own piece: the faces that it can play.
    pub playable: [u32; MAX_PIECES],
    /// By the corners from the seat on to another, and that one's piece: the faces that capture it.
    pub capturing: [[u32; MAX_PIECES]; MAX_SEATS],
}

impl Prospects {
    /// The counts of the turn hold only for the seat `roller`.
    #[inline(never)]
    pub(crate) fn of(position: &Position, roller: usize) -> Self {
        match position.layout().corners() {
            2 => dispatch!(InstructionSet::best().level(), simd => Self::among::<_, 2>(simd, position, roller)),
            _ => dispatch!(InstructionSet::best().level(), simd => Self::among::<_, 4>(simd, position, roller)),
        }
    }

    #[inline(always)]
    fn among<S: Simd, const CORNERS: usize>(simd: S, position: &Position, roller: usize) -> Self {
        let mut all = Self::default();
        for first in (0..CORNERS * LANES_A_SEAT).step_by(Vector::<S>::WIDTH) {
            let lanes = |bytes| Vector { simd, bytes };
            let roll = lanes(S::u8s::from_fn(simd, |lane| (lane % LANES_A_SEAT % 6 + 1) as u8));
            let mut games = Games::<_, CORNERS> {
                rules: position.rules,
                sides: [[roll; MAX_PIECES]; CORNERS],
                state: [roll; StateField::CELLS],
            };
            for ahead in 0..CORNERS {
                let seat =
                    lanes(S::u8s::from_fn(simd, |lane| (((first + lane) / LANES_A_SEAT + ahead) % CORNERS) as u8));
                let first_piece = seat + seat + seat + seat;
                for piece in 0..MAX_PIECES {
                    games.sides[ahead][piece] = first_piece.plus(piece as u8).look_up(bytemuck::cast(position.steps));
                }
                for field in StateField::ALL {
                    if ahead < field.width(CORNERS) {
                        games.state[field.cell + ahead] = seat.look_up(by_seat(field, position, roller));
                    }
                }
            }
            let is_playing = !games.has_finished(0);
            let can_move = games.own_movable(roll, |_, _, _| {});
            let capturable = games.capturable(roll, can_move);
            for piece in 0..MAX_PIECES {
                all.playable[piece] |= ((can_move[piece] & is_playing).to_bitmask() << first & IN_USE) as u32;
                for ahead in 1..CORNERS {
                    all.capturing[ahead][piece] |= (capturable[ahead][piece].to_bitmask() << first & IN_USE) as u32;
                }
            }
        }
        all
    }

    /// The faces that each of `seat`'s pieces can play.
    #[inline(always)]
    pub(crate) fn faces(&self, seat: usize) -> [u8; MAX_PIECES] {
        self.playable.map(|faces| (faces >> (LANES_A_SEAT * seat)) as u8)
    }
}

/// A table of each seat's value of `field`.
#[inline(always)]
fn by_seat(field: &StateField, position: &Position, roller: usize) -> [u8; 16] {
    let mut table = 0u128;
    for seat in 0..MAX_SEATS {
        table |=
            u128::from(if field.is_per_seat || seat == roller { field.of(position, seat) } else { 0 }) << (8 * seat);
    }
    table.to_le_bytes()
}
