//! An accelerator for standard rules: the codes of all a position's facts at once, a piece to a lane.

use crate::codes::{ATTACKER_IS_BLOCK, Codes, IS_BLOCK, IS_CUT_OFF};
use crate::facts::REACH;
use fearless_simd::{mask8x16, prelude::*, u8x16, u8x64};
use ludo_env::board::{HOME, LAST_TRACK_STEP, RING, YARD};
use ludo_env::{Blocks, Position, Roll, SafeSquares};

/// Stands for the step of an absent attacker, and twice this for an absent victim's: no gap is then within reach.
const FAR: u8 = 100;
/// For a gap of up to 15 squares, the face that covers it.
const FACE_FOR_GAP: [u8; 16] = [1, 2, 4, 8, 16, 32, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/// For up to 15 free squares, the faces that stay within them.
const FACES_WITHIN: [u8; 16] = [0, 1, 3, 7, 15, 31, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63];
const ALL_FACES: u8 = 63;

/// A shuffle that gives each lane of block `b` the piece `b × piece_shift` on, of the side `corner_shift` on.
const fn shuffle(corners: usize, corner_shift: usize, piece_shift: usize) -> [u8; 64] {
    let mut sources = [0; 64];
    let mut slot = 0;
    while slot < 64 {
        let lane = slot % 16;
        let corner = if lane / 4 < corners { (lane / 4 + corner_shift) % corners } else { lane / 4 };
        sources[slot] = (4 * corner + (lane + slot / 16 * piece_shift) % 4) as u8;
        slot += 1;
    }
    sources
}

/// For the victims each number of corners on: the shuffle that brings them to their attackers' lanes, or its inverse.
const fn shuffles<const CORNERS: usize>(inverse: bool) -> [[u8; 64]; CORNERS] {
    let mut table = [[0; 64]; CORNERS];
    let mut ahead = 1;
    while ahead < CORNERS {
        table[ahead] = if inverse { shuffle(CORNERS, CORNERS - ahead, 3) } else { shuffle(CORNERS, ahead, 1) };
        ahead += 1;
    }
    table
}

/// The steps of the first four seats.
#[inline(always)]
pub(super) fn first_steps(position: &Position) -> [u8; 16] {
    let [a, b, c, d, ..] = *position.steps();
    bytemuck::cast([a, b, c, d])
}

/// Each lane gets the piece `SHIFT` on in its own side.
#[inline(always)]
fn next<S: Simd, const SHIFT: usize>(lanes: u8x16<S>) -> u8x16<S> {
    lanes.swizzle_dyn_within_blocks(const { shuffle(4, 0, 1) }.as_chunks::<16>().0[SHIFT])
}

#[inline(always)]
fn blocks_of<S: Simd>(slots: u8x64<S>) -> [u8x16<S>; 4] {
    let (low, high) = slots.split();
    let (a, b) = low.split();
    let (c, d) = high.split();
    [a, b, c, d]
}

#[inline(always)]
fn joined<S: Simd>([a, b, c, d]: [u8x16<S>; 4]) -> u8x64<S> {
    a.combine(b).combine(c.combine(d))
}

#[inline(always)]
fn any_block<S: Simd>(slots: u8x64<S>) -> u8x16<S> {
    let [a, b, c, d] = blocks_of(slots);
    (a | c) | (b | d)
}

/// All ones where the mask is set.
#[inline(always)]
fn ones<S: Simd>(mask: mask8x16<S>) -> u8x16<S> {
    mask.to_vector().cast_unsigned()
}

/// A stack speaks through its lowest piece. Masks are all ones or zero.
#[derive(Clone, Copy)]
struct Stacks<S: Simd> {
    steps: u8x16<S>,
    /// The other pieces in the same place.
    company: u8x16<S>,
    is_lowest: mask8x16<S>,
    is_unsafe: mask8x16<S>,
    is_block: u8x16<S>,
}

impl<S: Simd> Stacks<S> {
    #[inline(always)]
    fn new<const CORNERS: usize>(simd: S, position: &Position) -> Self {
        let rules = position.rules().standard_part();
        let steps = u8x16::load_array(simd, first_steps(position));
        let piece = u8x16::from_fn(simd, |lane| lane as u8 % 4);
        let others = [next::<S, 1>(steps), next::<S, 2>(steps), next::<S, 3>(steps)];
        let mut is_lowest = u8x16::from_fn(simd, |lane| lane as u8).simd_lt(4 * CORNERS as u8);
        let mut company = u8x16::splat(simd, 0);
        for shift in 1..4 {
            let together = others[shift - 1].simd_eq(steps);
            // The piece `shift` on is a lower one where the count wraps round.
            is_lowest &= !(together & piece.simd_ge(4 - shift as u8));
            company -= ones(together);
        }
        let mut is_unsafe = is_lowest & steps.simd_le(LAST_TRACK_STEP as u8);
        if rules.safe_steps() != 0 {
            // Subtracting wraps below zero, so the minimum is the step within its half, then its quarter.
            let in_half = steps.min(steps - 26);
            let in_quarter = in_half.min(in_half - 13);
            let star = if rules.safe_steps() == SafeSquares::Stars.steps() { SafeSquares::STAR_STEP } else { 0 };
            is_unsafe &= !(in_quarter.simd_eq(0) | in_quarter.simd_eq(star));
        }
        let has_blocks = if rules.blocks() == Blocks::None { 0 } else { u8::MAX };
        Self { steps, company, is_lowest, is_unsafe, is_block: ones(is_unsafe & company.simd_gt(0)) & has_blocks }
    }

    /// The low byte of a pair or a threat with each stack in front.
    #[inline(always)]
    fn in_front(&self) -> u8x16<S> {
        (self.steps + 1) | (self.is_block & IS_BLOCK)
    }

    /// The faces that each stack can play, given the blocks in its way.
    #[inline(always)]
    fn faces(&self, simd: S, position: &Position, block_faces: u8x16<S>, block_gap: u8x16<S>) -> u8x16<S> {
        let rules = position.rules().standard_part();
        let faces_within = u8x16::load_array(simd, FACES_WITHIN);
        let unblocked = match rules.blocks() {
            Blocks::Wall => faces_within.swizzle_dyn_within_blocks(block_gap.min(15)),
            Blocks::Passable => !block_faces,
            _ => u8x16::splat(simd, ALL_FACES),
        };
        let to_go = u8x16::splat(simd, HOME as u8) - self.steps;
        let moving = faces_within.swizzle_dyn_within_blocks(to_go.min(15)) & unblocked;

        let mut entering = u8x16::splat(simd, Roll::SIX.bit() | u8::from(rules.enter_on_one()));
        if rules.free_entry() {
            let on_board = ones(self.steps.simd_lt(HOME as u8));
            let either = on_board | next::<S, 2>(on_board);
            entering |= !(either | next::<S, 1>(either)) & ALL_FACES;
        }
        entering &= ones(block_gap.simd_gt(0));

        let mut faces = self.steps.simd_eq(YARD as u8).select(entering, moving) & ones(self.is_lowest);
        if position.sixes() == 2 {
            faces &= !(ones(is_movers(simd, position)) & Roll::SIX.bit());
        }
        faces
    }

    /// The two blocks of pairs: with the next piece, whichever is in front, and with the one after if that is behind.
    #[inline(always)]
    fn pairs(&self, simd: S) -> [(u8x16<S>, u8x16<S>); 2] {
        let on_board = self.is_lowest & self.steps.simd_lt(HOME as u8);
        let front = on_board.select(self.steps, u8x16::splat(simd, 2 * FAR));
        let behind = on_board.select(self.steps + 1, u8x16::splat(simd, FAR));
        let low = self.in_front();
        let own_gap = front - next::<S, 1>(behind);
        let other_gap = next::<S, 1>(front) - behind;
        let far_gap = front - next::<S, 2>(behind);
        [
            (
                if_near(low, own_gap) | if_near(next::<S, 1>(low), other_gap),
                if_near(own_gap, own_gap) | if_near(other_gap, other_gap),
            ),
            (if_near(low, far_gap), if_near(far_gap, far_gap)),
        ]
    }
}

/// `byte` where the gap is within reach, and zero elsewhere.
#[inline(always)]
fn if_near<S: Simd>(byte: u8x16<S>, gap: u8x16<S>) -> u8x16<S> {
    byte & ones(gap.simd_lt(REACH as u8))
}

#[inline(always)]
fn is_movers<S: Simd>(simd: S, position: &Position) -> mask8x16<S> {
    u8x16::from_fn(simd, |lane| lane as u8 / 4).simd_eq(position.turn() as u8)
}

/// The codes of the sides, each in its first lane.
#[inline(always)]
fn sides<S: Simd>(simd: S, position: &Position, stacks: &Stacks<S>, faces: u8x16<S>) -> (u8x16<S>, u8x16<S>) {
    let either = faces | next::<S, 2>(faces);
    let both = faces & next::<S, 2>(faces);
    let playable = either | next::<S, 1>(either);
    let with_choice = both | next::<S, 1>(both) | (either & next::<S, 1>(either));
    let loose = faces & !stacks.is_block;
    let either_loose = loose | next::<S, 2>(loose);
    let opening = playable & !(either_loose | next::<S, 1>(either_loose));

    let low = playable.count_ones() + ((playable & !with_choice).count_ones() << 3) + 1;
    let high = opening.count_ones() + (ones(is_movers(simd, position)) & (8 * (1 + position.sixes())));
    let is_first = ones(stacks.is_lowest & u8x16::from_fn(simd, |lane| lane as u8 % 4).simd_eq(0));
    (low & is_first, high & is_first)
}

/// Writes the codes of `position`.
#[inline(always)]
pub(super) fn encode<S: Simd, const CORNERS: usize>(simd: S, position: &Position, codes: &mut Codes) {
    let from_victims = &const { shuffles::<CORNERS>(false) };
    let to_victims = &const { shuffles::<CORNERS>(true) };
    let stacks = Stacks::new::<CORNERS>(simd, position);
    let next_step = u8x64::block_splat(stacks.is_lowest.select(stacks.steps + 1, u8x16::splat(simd, FAR)));
    let face_for_gap = u8x64::block_splat(u8x16::load_array(simd, FACE_FOR_GAP));
    let in_front = u8x64::block_splat(stacks.in_front());

    // The squares between each attacker and each victim, and what the blocks among the victims do to the attacker.
    let mut gaps = [u8x64::splat(simd, 0); CORNERS];
    let mut victims = gaps;
    let mut block_faces = u8x64::splat(simd, 0);
    let mut block_gaps = u8x64::splat(simd, u8::MAX);
    for ahead in 1..CORNERS {
        let moved = stacks.steps + (ahead * RING as usize / CORNERS) as u8;
        let met_at = moved.min(moved - RING as u8);
        let is_met = stacks.is_unsafe & met_at.simd_le(LAST_TRACK_STEP as u8);
        let met_at = u8x64::block_splat(is_met.select(met_at, u8x16::splat(simd, 2 * FAR)));
        gaps[ahead] = met_at.swizzle_dyn_within_blocks(from_victims[ahead]) - next_step;
        victims[ahead] = in_front.swizzle_dyn_within_blocks(from_victims[ahead]);
        let block_gap = gaps[ahead] | victims[ahead].simd_lt(IS_BLOCK).to_vector().cast_unsigned();
        block_gaps = block_gaps.min(block_gap);
        if position.rules().standard_part().blocks() == Blocks::Passable {
            block_faces |= face_for_gap.swizzle_dyn_within_blocks(block_gap.min(15));
        }
    }
    let [a, b, c, d] = blocks_of(block_gaps);
    let block_gap = a.min(c).min(b.min(d));
    let faces = stacks.faces(simd, position, any_block(block_faces), block_gap);

    let wall_gap = block_gap | if position.rules().standard_part().blocks() == Blocks::Wall { 0 } else { u8::MAX };
    let wall_gap = u8x64::block_splat(wall_gap);
    let in_yard = ones(stacks.steps.simd_eq(YARD as u8));
    let moving = u8x64::block_splat(faces & !in_yard);
    let entering = u8x64::block_splat(faces & in_yard);
    let attacker_flag = u8x64::block_splat(stacks.is_block & ATTACKER_IS_BLOCK);
    let mut hits = u8x64::splat(simd, 0);
    for ahead in 1..CORNERS {
        let gap = gaps[ahead];
        let is_near = gap.simd_lt(REACH as u8).to_vector().cast_unsigned();
        let cut_off = gap.simd_gt(wall_gap).to_vector().cast_unsigned() & IS_CUT_OFF;
        (victims[ahead] & is_near).store_array(&mut codes[ahead].low);
        ((gap | cut_off | attacker_flag) & is_near).store_array(&mut codes[ahead].high);
        let by_moving = face_for_gap.swizzle_dyn_within_blocks(gap.min(15)) & moving;
        let by_entering = gap.simd_eq(0).to_vector().cast_unsigned() & entering;
        hits |= (by_moving | by_entering).swizzle_dyn_within_blocks(to_victims[ahead]);
    }

    let hitting_faces = (any_block(hits) & !stacks.is_block).count_ones();
    let stack_low = (stacks.steps + 2) & ones(stacks.is_lowest);
    let stack_high = (stacks.company + (hitting_faces << 2)) & ones(stacks.is_lowest);
    let (side_low, side_high) = sides(simd, position, &stacks, faces);
    let [near_pairs, far_pairs] = stacks.pairs(simd);
    joined([stack_low, side_low, near_pairs.0, far_pairs.0]).store_array(&mut codes[0].low);
    joined([stack_high, side_high, near_pairs.1, far_pairs.1]).store_array(&mut codes[0].high);
}
