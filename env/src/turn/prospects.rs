//! What every side could do with every roll, from one pass of the rules' [definition](crate::definition).
//! Each seat has eight lanes: the six faces, and the two bonuses.

use crate::board::{FEWEST_ARMS, MAX_PIECES, MAX_SEATS};
use crate::definition::{Games, Lanes, Vector};
use crate::rules::known::{KnownRules, specialised};
use crate::{InstructionSet, Position, Roll, StateField, with_corners};
use fearless_simd::{dispatch, prelude::*};

const LANES_A_SEAT: usize = 8;
/// What a table of [`Lanes::look_up`] holds.
const TABLE: usize = 16;

/// A set of [`Roll::bit`] for each seat, in a byte of its own. What does not depend on the roll has all eight or none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BySeat(u64);

impl BySeat {
    #[inline(always)]
    pub(crate) fn of(self, seat: usize) -> u8 {
        (self.0 >> (LANES_A_SEAT * seat)) as u8
    }
}

/// Each is by the seat's own piece.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Prospects {
    /// The rolls that it can play.
    pub playable: [BySeat; MAX_PIECES],
    pub is_unsafe: [BySeat; MAX_PIECES],
    pub is_block: [BySeat; MAX_PIECES],
    pub gaps_to_walls: [[u8; MAX_SEATS]; MAX_PIECES],
    /// By the corners from the seat on to another, and that one's piece: the rolls that reach its square.
    pub reaching: [[BySeat; MAX_PIECES]; MAX_SEATS],
}

/// How much of [`Prospects`] to work out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// Just what this side, whose pieces the roll moves, can play.
    MovesOf(usize),
    All,
}

impl Prospects {
    #[inline(never)]
    pub(crate) fn of(position: &Position, wanted: Wanted) -> Self {
        let level = InstructionSet::best().level();
        // A wider vector would mostly be half empty, and slower.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let level = level.as_avx2().map_or(level, fearless_simd::Level::Avx2);
        dispatch!(level, simd => Self::with(simd, position, wanted))
    }

    fn with<S: Simd>(simd: S, position: &Position, wanted: Wanted) -> Self {
        if const { Vector::<S>::WIDTH > 4 * LANES_A_SEAT } {
            unreachable!("a narrower vector is taken");
        }
        with_corners!(position.layout().corners(), CORNERS => {
            specialised!(position.rules, CORNERS, if Vector::<S>::IS_CURRENT, rules => {
                Self::among::<S, CORNERS>(simd, rules, position, wanted)
            })
        })
    }

    #[inline(never)]
    fn among<S: Simd, const CORNERS: usize>(
        simd: S,
        rules: impl KnownRules,
        position: &Position,
        wanted: Wanted,
    ) -> Self {
        simd.vectorize(
            #[inline(always)]
            || Self::in_lanes::<S, CORNERS>(simd, rules, position, wanted),
        )
    }

    #[inline(always)]
    fn in_lanes<S: Simd, const CORNERS: usize>(
        simd: S,
        rules: impl KnownRules,
        position: &Position,
        wanted: Wanted,
    ) -> Self {
        let mut all = Self::default();
        let seats_at_once = Vector::<S>::WIDTH / LANES_A_SEAT;
        let (roller, seats) = match wanted {
            Wanted::MovesOf(side) => (side, side..side + 1),
            Wanted::All => (position.turn(), 0..CORNERS),
        };
        for first_seat in seats.step_by(seats_at_once) {
            let games = games_in_lanes::<S, CORNERS, _>(simd, rules, position, first_seat, roller);
            let rolls =
                Vector { simd, bytes: S::u8s::from_fn(simd, |lane| Roll((lane % LANES_A_SEAT) as u8 + 1).get()) };
            let add = |set: &mut BySeat, bits: u64| set.0 |= bits << (LANES_A_SEAT * first_seat);
            let is_playing = !games.has_finished(0);
            let can_move = games.own_movable(rolls, |_, _, _| {});
            for piece in 0..MAX_PIECES {
                add(&mut all.playable[piece], (can_move[piece] & is_playing).to_bitmask());
            }
            if wanted != Wanted::All {
                break;
            }
            let reachable = games.reachable(rolls, can_move);
            let standings = games.standings();
            for piece in 0..MAX_PIECES {
                add(&mut all.is_unsafe[piece], standings[piece].is_unsafe.to_bitmask());
                add(&mut all.is_block[piece], standings[piece].is_block.to_bitmask());
                for seat in first_seat..CORNERS.min(first_seat + seats_at_once) {
                    all.gaps_to_walls[piece][seat] =
                        standings[piece].gap_to_wall.bytes[LANES_A_SEAT * (seat - first_seat)];
                }
                for ahead in 1..CORNERS {
                    add(&mut all.reaching[ahead][piece], reachable[ahead][piece].to_bitmask());
                }
            }
        }
        all
    }

    /// The rolls that each of `seat`'s pieces can play, among a set of `rolls`.
    #[inline(always)]
    pub(crate) fn playable(&self, seat: usize, rolls: u8) -> [u8; MAX_PIECES] {
        self.playable.map(|playable| playable.of(seat) & rolls)
    }
}

/// `position` as each seat from `first_seat` on sees it. The counts of the turn hold only for the seat `roller`.
#[inline(always)]
fn games_in_lanes<S: Simd, const CORNERS: usize, R: KnownRules>(
    simd: S,
    rules: R,
    position: &Position,
    first_seat: usize,
    roller: usize,
) -> Games<Vector<S>, CORNERS, R> {
    let steps: &[u8] = bytemuck::cast_slice(&position.steps);
    let first_steps: [u8; TABLE] = *steps.first_chunk().expect("there are more");
    let last_steps: [u8; TABLE] = *steps.last_chunk().expect("there are more");
    let skipped = (steps.len() - TABLE) as u8;

    let mut seat = Vector { simd, bytes: S::u8s::from_fn(simd, |lane| (lane / LANES_A_SEAT % CORNERS) as u8) };
    seat = seat.plus(first_seat as u8);
    let mut games = Games::new(rules, seat);
    for ahead in 0..CORNERS {
        seat = seat.least(seat - seat.splat(CORNERS as u8));
        let first_piece = seat + seat + seat + seat;
        for piece in 0..MAX_PIECES {
            let index = first_piece.plus(piece as u8);
            let mut step = index.least(index.splat(TABLE as u8 - 1)).look_up(first_steps);
            if CORNERS > FEWEST_ARMS {
                let later = (index - index.splat(skipped)).least(index.splat(TABLE as u8 - 1)).look_up(last_steps);
                step = step.replaced(index.at_least(TABLE as u8), later);
            }
            games.sides[ahead][piece] = step;
        }
        for field in StateField::ALL {
            if ahead < field.width(CORNERS) && field.is_kept(rules.get()) {
                games.state[field.cell + ahead] = seat.look_up(by_seat(field, position, roller));
            }
        }
        seat = seat.plus(1);
    }
    games
}

/// A table of each seat's value of `field`.
#[inline(always)]
fn by_seat(field: &StateField, position: &Position, roller: usize) -> [u8; TABLE] {
    let mut table = 0u128;
    for seat in 0..MAX_SEATS {
        table |=
            u128::from(if field.is_per_seat || seat == roller { field.of(position, seat) } else { 0 }) << (8 * seat);
    }
    table.to_le_bytes()
}
