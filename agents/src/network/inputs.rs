//! The network's inputs, seen from the side to roll. `docs/network.md` lists them.
//!
//! Every input is a count, nearly always 0 or 1, so a position is the list of those that are on.

use fearless_simd::{dispatch, prelude::*, u8x16};
use ludo_env::board::{HOME, LAST_TRACK_STEP, RING, YARD};
use ludo_env::{Blocks, InstructionSet, Players, Position, SafeSquares};

/// Changes whenever the meaning of an input does.
pub const VERSION: u32 = 1;

/// For each corner: the nth piece in the yard, the nth at home, the first on each step, and a further one there.
#[doc(hidden)]
pub const PLACES: usize = 4 + 4 + 2 * HOME as usize;
/// How far behind a piece an enemy is noticed.
#[doc(hidden)]
pub const REACH: u8 = 12;
/// For each piece on the ring: seven stages of progress or a block, by an enemy out or in its yard, by distance.
#[doc(hidden)]
pub const PAIRS: usize = 8 * 2 * REACH as usize;
const MOST_ACTIVE: usize = 16 + 16 * 12 + 1;

/// The number of inputs for `players`.
pub const fn count(players: Players) -> usize {
    first_sixes_input(players.corners()) + 2
}

#[doc(hidden)]
pub const fn first_sixes_input(corners: usize) -> usize {
    corners * PLACES + (2 * corners - 2) * PAIRS
}

/// The first pair input of a victim and an attacker, both as corners from the mover on.
/// Attackers that move before the victim share their inputs, and so do those that move after.
#[doc(hidden)]
pub const fn first_pair_input(corners: usize, victim: usize, attacker: usize) -> usize {
    corners * PLACES + (2 * victim - (attacker < victim) as usize) * PAIRS
}

/// A piece's input within its corner's, given how many lower pieces of its side share its place.
#[doc(hidden)]
#[inline]
pub const fn place_input(step: i8, earlier_here: usize) -> usize {
    match step {
        YARD => earlier_here,
        HOME => 4 + earlier_here,
        _ => 8 + step as usize + if earlier_here == 0 { 0 } else { HOME as usize },
    }
}

/// A pair's input after [`first_pair_input`]. The gap counts the squares between the two, or from the start square.
#[doc(hidden)]
#[inline]
pub const fn pair_input(victim_step: i8, in_block: bool, from_yard: bool, gap: usize) -> usize {
    let stage = if in_block { 7 } else { victim_step as usize / 8 };
    (2 * stage + from_yard as usize) * REACH as usize + gap
}

/// The inputs that are on in one position.
#[derive(Clone, Debug)]
pub(crate) struct Active {
    inputs: [u16; MOST_ACTIVE.next_power_of_two()],
    len: usize,
}

impl Active {
    pub(crate) const EMPTY: Self = Self { inputs: [0; _], len: 0 };

    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[u16] {
        &self.inputs[..self.len]
    }
}

/// Calls `each` with the inputs that are on in each position, in order. An input may come twice.
pub fn encode(instruction_set: InstructionSet, positions: &[Position], each: &mut dyn FnMut(&[u16])) {
    let mut active = Active::EMPTY;
    dispatch!(instruction_set.level(), simd => for position in positions {
        match position.players().corners() {
            2 => encode_one::<_, 2>(simd, position, &mut active),
            _ => encode_one::<_, 4>(simd, position, &mut active),
        }
        each(active.as_slice());
    });
}

/// Calls `take` with the inputs that are on when `seat` looks at `position` as if it were to roll.
/// Sixes count only for the side that is.
pub fn seen_by(position: &Position, seat: usize, take: impl FnOnce(&[u16])) {
    let mut active = Active::EMPTY;
    let sixes = if seat == position.turn() { position.sixes() } else { 0 };
    dispatch!(InstructionSet::best().level(), simd => match position.players().corners() {
        2 => encode_view::<_, 2>(simd, position, seat, sixes, &mut active),
        _ => encode_view::<_, 4>(simd, position, seat, sixes, &mut active),
    });
    take(active.as_slice());
}

/// Shuffles that put, in each piece's lane, the piece `piece_shift` on of the side `corner_shift` on.
const fn shuffles<const CORNERS: usize>() -> [[[u8; 16]; 4]; CORNERS] {
    let mut table = [[[0; 16]; 4]; CORNERS];
    let mut index = 0;
    while index < CORNERS * 64 {
        let (corner_shift, piece_shift, lane) = (index / 64, index / 16 % 4, index % 16);
        let source =
            if lane < 4 * CORNERS { (lane / 4 + corner_shift) % CORNERS * 4 + (lane + piece_shift) % 4 } else { lane };
        table[corner_shift][piece_shift][lane] = source as u8;
        index += 1;
    }
    table
}

/// For each corner shift, the first pair input of each lane.
const fn first_pair_inputs<const CORNERS: usize>() -> [[u16; 16]; CORNERS] {
    let mut table = [[0; 16]; CORNERS];
    let mut index = 16;
    while index < CORNERS * 16 {
        let victim = index % 16 / 4 % CORNERS;
        table[index / 16][index % 16] = first_pair_input(CORNERS, victim, (victim + index / 16) % CORNERS) as u16;
        index += 1;
    }
    table
}

/// One position in one vector, a piece to a lane. Tested against [`crate::plain::inputs`].
#[inline(always)]
pub(crate) fn encode_one<S: Simd, const CORNERS: usize>(simd: S, position: &Position, active: &mut Active) {
    encode_view::<S, CORNERS>(simd, position, position.turn(), position.sixes(), active);
}

#[inline(always)]
fn encode_view<S: Simd, const CORNERS: usize>(
    simd: S,
    position: &Position,
    seat: usize,
    sixes: u8,
    active: &mut Active,
) {
    let (shuffles, first_pair_inputs) = (&const { shuffles::<CORNERS>() }, &const { first_pair_inputs::<CORNERS>() });
    let (rules, zero) = (position.rules(), u8x16::splat(simd, 0));
    let by_seat = u8x16::load_array(simd, bytemuck::cast(*position.steps()));
    let steps = by_seat.swizzle_dyn_within_blocks(shuffles[seat % CORNERS][0]);

    let piece_index = u8x16::load_array(simd, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
    let (mut earlier_here, mut stacked) = (zero, zero.simd_eq(1));
    for shift in 1..4 {
        let together = steps.simd_eq(steps.swizzle_dyn_within_blocks(shuffles[0][shift]));
        earlier_here -= (together & piece_index.simd_ge(4 - shift as u8)).to_vector().cast_unsigned();
        stacked |= together;
    }
    let (first_here, in_yard) = (earlier_here.simd_eq(0), steps.simd_eq(YARD as u8));
    let on_board = first_here.select(steps + 8, steps + (8 + HOME as u8));
    let places = in_yard.select(earlier_here, steps.simd_eq(HOME as u8).select(earlier_here + 4, on_board));
    for lane in 0..4 * CORNERS {
        active.inputs[lane] = (lane / 4 * PLACES) as u16 + u16::from(places[lane]);
    }

    let mut is_victim = steps.simd_le(LAST_TRACK_STEP as u8);
    if rules.safe_squares() != SafeSquares::None {
        let in_half = steps.min(steps - 26);
        let in_quarter = in_half.min(in_half - 13);
        is_victim &= !(in_quarter.simd_eq(0)
            | in_quarter.simd_eq(if rules.safe_squares() == SafeSquares::Stars { 8 } else { 0 }));
    }
    // Eight steps make a stage, and a stage has 24 inputs.
    let mut stage = (steps & 0b11_1000) * 3;
    if rules.blocks() != Blocks::None {
        is_victim &= first_here;
        stage = stacked.select(u8x16::splat(simd, 7 * 2 * REACH), stage);
    }
    // An absent attacker or victim is put so far away that no distance is within reach.
    let next_steps = first_here.select(steps + 1, u8x16::splat(simd, 100));
    let yard_codes = in_yard.to_vector().cast_unsigned() & REACH;
    let mut len = 4 * CORNERS;
    for ahead in 1..CORNERS {
        let moved = steps + ((CORNERS - ahead) * RING as usize / CORNERS) as u8;
        let met_at = moved.min(moved - RING as u8);
        let met_at = (is_victim & met_at.simd_le(LAST_TRACK_STEP as u8)).select(met_at, u8x16::splat(simd, 200));
        let (mut codes, mut near) = ([[0; 16]; 4], 0);
        for (shift, codes) in codes.iter_mut().enumerate() {
            let gap = met_at - next_steps.swizzle_dyn_within_blocks(shuffles[ahead][shift]);
            *codes = (stage + yard_codes.swizzle_dyn_within_blocks(shuffles[ahead][shift]) + gap).to_array();
            near |= gap.simd_lt(REACH).to_bitmask() << (16 * shift);
        }
        while near != 0 {
            let pair = near.trailing_zeros() as usize;
            active.inputs[len % active.inputs.len()] =
                first_pair_inputs[ahead][pair % 16] + u16::from(codes[pair / 16][pair % 16]);
            (len, near) = (len + 1, near & (near - 1));
        }
    }
    active.inputs[len] = (first_sixes_input(CORNERS) - 1) as u16 + u16::from(sixes);
    active.len = len + usize::from(sixes != 0);
}
