//! What every side could do with every face, from one pass of the rules' [definition](crate::definition).
//! Each seat has eight lanes, of which six are its faces.

use crate::board::{MAX_PIECES, MAX_SEATS};
use crate::definition::{Games, Lanes, Vector};
use crate::rules::known::{KnownRules, specialised};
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
    /// By the corners from the seat on to another, and that one's piece: the faces that reach its square.
    pub reaching: [[u32; MAX_PIECES]; MAX_SEATS],
}

impl Prospects {
    /// The counts of the turn hold only for the seat `roller`.
    #[inline(never)]
    pub(crate) fn of(position: &Position, roller: usize) -> Self {
        let level = InstructionSet::best().level();
        // A wider vector would be half empty, and slower.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let level = level.as_avx2().map_or(level, fearless_simd::Level::Avx2);
        dispatch!(level, simd => Self::with(simd, position, roller))
    }

    fn with<S: Simd>(simd: S, position: &Position, roller: usize) -> Self {
        specialised!(position.rules, if Vector::<S>::IS_CURRENT && Vector::<S>::WIDTH < 64, rules => match position.layout().corners() {
            2 => Self::among::<S, 2>(simd, rules, position, roller),
            _ => Self::among::<S, 4>(simd, rules, position, roller),
        })
    }

    #[inline(never)]
    fn among<S: Simd, const CORNERS: usize>(
        simd: S,
        rules: impl KnownRules,
        position: &Position,
        roller: usize,
    ) -> Self {
        simd.vectorize(
            #[inline(always)]
            || Self::in_lanes::<S, CORNERS>(simd, rules, position, roller),
        )
    }

    #[inline(always)]
    fn in_lanes<S: Simd, const CORNERS: usize>(
        simd: S,
        rules: impl KnownRules,
        position: &Position,
        roller: usize,
    ) -> Self {
        let mut all = Self::default();
        for first in (0..CORNERS * LANES_A_SEAT).step_by(Vector::<S>::WIDTH) {
            let lanes = |bytes| Vector { simd, bytes };
            let roll = lanes(S::u8s::from_fn(simd, |lane| (lane % LANES_A_SEAT % 6 + 1) as u8));
            let mut games = Games::<_, CORNERS, _> {
                rules,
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
                    if ahead < field.width(CORNERS) && field.is_kept(rules.get()) {
                        games.state[field.cell + ahead] = seat.look_up(by_seat(field, position, roller));
                    }
                }
            }
            let is_playing = !games.has_finished(0);
            let can_move = games.own_movable(roll, |_, _, _| {});
            let reachable = games.reachable(roll, can_move);
            for piece in 0..MAX_PIECES {
                all.playable[piece] |= ((can_move[piece] & is_playing).to_bitmask() << first & IN_USE) as u32;
                for ahead in 1..CORNERS {
                    all.reaching[ahead][piece] |= (reachable[ahead][piece].to_bitmask() << first & IN_USE) as u32;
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
