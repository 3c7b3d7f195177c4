//! The [basic](Rules::is_basic) rules once more, without branches, for one vector of games. Tested against [`crate::Turn`].
//!
//! Sides are stored from the mover on, so every game in a vector runs the same instructions.
//! Rule options are the same in every lane, which makes branching on them nearly free.

use super::block::{Block, Bytes, LANES, Side};
use crate::board::{HOME, LAST_TRACK_STEP, RING, YARD};
use crate::{Blocks, Players, Rules, SafeSquares};
use fearless_simd::prelude::*;

pub(super) const YARD_BYTE: u8 = YARD as u8;
pub(super) const HOME_BYTE: u8 = HOME as u8;
/// Equal to no step, and further than a roll ahead of every step.
pub(super) const NOWHERE: u8 = 100;

/// The games `first..first + width` of a block.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd> {
    pub simd: S,
    pub first: usize,
    pub rules: Rules,
    pub players: Players,
}

impl<S: Simd> Lanes<S> {
    pub(super) const WIDTH: usize = S::u8s::LEN;

    #[inline(always)]
    pub(super) fn splat(self, byte: u8) -> S::u8s {
        S::u8s::splat(self.simd, byte)
    }

    #[inline(always)]
    pub(super) fn load(self, bytes: &[u8; LANES]) -> S::u8s {
        S::u8s::from_slice(self.simd, &bytes[self.first..][..Self::WIDTH])
    }

    #[inline(always)]
    pub(super) fn store(self, vector: S::u8s, bytes: &mut Bytes) {
        vector.store_slice(&mut bytes.0[self.first..][..Self::WIDTH]);
    }

    #[inline(always)]
    pub(super) fn load_side(self, side: &Side) -> [S::u8s; 4] {
        [self.load(&side[0].0), self.load(&side[1].0), self.load(&side[2].0), self.load(&side[3].0)]
    }

    #[inline(always)]
    fn is_finished(self, [a, b, c, d]: [S::u8s; 4]) -> S::mask8s {
        // Only home itself and the yard have all of home's bits, and the yard has the sign bit too.
        ((a & b & c & d) & HOME_BYTE | (a | b | c | d) & 0x80).simd_eq(HOME_BYTE)
    }

    /// The step at which a side `offset` squares back meets a piece at `step`.
    /// Nowhere, unless `present` and that square is on both sides' tracks.
    #[inline(always)]
    fn meeting_step(self, step: S::u8s, present: S::mask8s, offset: u8) -> S::u8s {
        let moved = step + offset;
        let wrapped = moved.min(moved - RING as u8);
        (present & step.max(wrapped).simd_le(LAST_TRACK_STEP as u8)).select(wrapped, self.splat(NOWHERE))
    }

    #[inline(always)]
    pub(super) fn unless_safe(self, step: S::u8s, lanes: S::mask8s) -> S::mask8s {
        if self.rules.safe_squares() == SafeSquares::None {
            return lanes;
        }
        let in_half = step.min(step - 26);
        let in_quarter = in_half.min(in_half - 13);
        let star = if self.rules.safe_squares() == SafeSquares::Stars { 8 } else { 0 };
        lanes & !(in_quarter.simd_eq(0) | in_quarter.simd_eq(star))
    }

    /// Plays each game's action and hands on the turn.
    /// Returns a bit for each game whose mover has finished; those keep their turn.
    #[inline(always)]
    pub(super) fn play<const CORNERS: usize>(
        self,
        block: &mut Block,
        sides: &mut [Side; CORNERS],
        legal: &Bytes,
        actions: &[u8; LANES],
    ) -> u64 {
        let rules = self.rules;
        let mut steps = [[self.splat(0); 4]; CORNERS];
        for (steps, side) in steps.iter_mut().zip(sides.iter()) {
            *steps = self.load_side(side);
        }
        let roll = self.load(&block.roll.0);
        let passes = self.load(&legal.0).simd_eq(0);
        let action = passes.select(self.splat(NOWHERE), self.load(actions));
        let chosen = [action.simd_eq(0), action.simd_eq(1), action.simd_eq(2), action.simd_eq(3)];
        let mut from = steps[0][0];
        for piece in 1..4 {
            from = chosen[piece].select(steps[0][piece], from);
        }
        let mut to = from.simd_eq(YARD_BYTE).select(self.splat(0), from + roll);

        let mut captured = S::mask8s::splat(self.simd, false);
        let mut rebounded = captured;
        let may_capture = self.unless_safe(to, !passes);
        for (ahead, side) in steps.iter_mut().enumerate().skip(1) {
            let mut target = self.meeting_step(to, may_capture, offset::<CORNERS>(CORNERS - ahead));
            if rules.blocks() == Blocks::Rebound {
                let [a, b, c, d] = [
                    side[0].simd_eq(target),
                    side[1].simd_eq(target),
                    side[2].simd_eq(target),
                    side[3].simd_eq(target),
                ];
                let on_block = (a | b) & (c | d) | a & b | c & d;
                rebounded |= on_block;
                target = on_block.select(self.splat(NOWHERE), target);
            }
            for step in side {
                let hit = step.simd_eq(target);
                *step |= hit.to_vector().cast_unsigned();
                captured |= hit;
            }
        }
        to |= rebounded.to_vector().cast_unsigned();
        for piece in 0..4 {
            steps[0][piece] = chosen[piece].select(to, steps[0][piece]);
        }

        let mut stays = roll.simd_eq(6);
        if rules.third_six_lost() {
            let sixes = self.load(&block.sixes.0);
            stays &= !sixes.simd_eq(2);
            self.store(stays.select(sixes + 1, self.splat(0)), &mut block.sixes);
        }
        if rules.capture_bonus() {
            stays |= captured;
        }
        if rules.home_bonus() {
            stays |= to.simd_eq(HOME_BYTE) & !passes;
        }
        let finished = self.is_finished(steps[0]);
        let skips = CORNERS == 4 && (rules.play_on() || self.players == Players::THREE);
        let next_are_out =
            if skips { Some([self.is_finished(steps[1]), self.is_finished(steps[2 % CORNERS])]) } else { None };
        self.hand_on(stays | finished, next_are_out, steps, block, sides);
        finished.to_bitmask() << self.first
    }

    /// Stores `steps` turned so that the next side still playing comes first, except where the turn `stays`.
    /// Where sides can be skipped, `next_are_out` says whether each of the next two is.
    #[inline(always)]
    pub(super) fn hand_on<const CORNERS: usize>(
        self,
        stays: S::mask8s,
        next_are_out: Option<[S::mask8s; 2]>,
        steps: [[S::u8s; 4]; CORNERS],
        block: &mut Block,
        sides: &mut [Side; CORNERS],
    ) {
        let mut turn = self.load(&block.turn.0);
        let (mut skip_odd, mut skip_two) = (!stays, None);
        if let Some([next_is_out, second_is_out]) = next_are_out {
            let one_out = next_is_out & !stays;
            skip_odd &= !one_out | second_is_out;
            skip_two = Some(one_out);
            turn = one_out.select(turn + 2, turn);
        }
        self.store(skip_odd.select(turn + 1, turn) & (CORNERS as u8 - 1), &mut block.turn);
        for piece in 0..4 {
            let mut turned = [self.splat(0); CORNERS];
            for (ahead, turned) in turned.iter_mut().enumerate() {
                *turned = skip_odd.select(steps[(ahead + 1) % CORNERS][piece], steps[ahead][piece]);
            }
            for (ahead, side) in sides.iter_mut().enumerate() {
                let step = match skip_two {
                    Some(skip) => skip.select(turned[(ahead + 2) % CORNERS], turned[ahead]),
                    None => turned[ahead],
                };
                self.store(step, &mut side[piece]);
            }
        }
    }

    /// Finds the pieces that can play the roll on the board, a bit for each.
    #[inline(always)]
    pub(super) fn find_legal<const CORNERS: usize>(self, block: &Block, sides: &[Side; CORNERS], legal: &mut Bytes) {
        let rules = self.rules;
        let own = self.load_side(&sides[0]);
        let roll = self.load(&block.roll.0);
        let six = roll.simd_eq(6);
        let mut enters = six;
        if rules.enter_on_one() {
            enters |= roll.simd_eq(1);
        }
        if rules.free_entry() {
            enters |= own[0].min(own[1]).min(own[2].min(own[3])).simd_ge(HOME_BYTE);
        }

        // A block at `first_step..=first_step + span` stops the piece.
        let mut can_move = [six; 4];
        let (mut first_step, mut span) = (own, own);
        for (piece, step) in own.into_iter().enumerate() {
            let in_yard = step.simd_eq(YARD_BYTE);
            let to = in_yard.select(self.splat(0), step + roll);
            can_move[piece] = to.simd_le(HOME_BYTE) & (enters | !in_yard);
            (first_step[piece], span[piece]) = match rules.blocks() {
                Blocks::Wall => (step + 1, to - step - 1),
                Blocks::Passable => (to, self.splat(0)),
                _ => (in_yard.select(to, self.splat(NOWHERE + 1)), self.splat(0)),
            };
        }
        if rules.blocks() != Blocks::None {
            let mut nearest = [self.splat(u8::MAX); 4];
            for (ahead, side) in sides.iter().enumerate().skip(1) {
                // Four pieces make at most two blocks: one with piece 0 in it, and one without.
                let [a, b, c, d] = self.load_side(side);
                let b_paired = b.simd_eq(c) | b.simd_eq(d);
                let with_first = (a, a.simd_eq(b) | a.simd_eq(c) | a.simd_eq(d));
                let without = (b_paired.select(b, c), b_paired | c.simd_eq(d));
                for (step, paired) in [with_first, without] {
                    let at = self.meeting_step(step, self.unless_safe(step, paired), offset::<CORNERS>(ahead));
                    for (nearest, first_step) in nearest.iter_mut().zip(first_step) {
                        *nearest = (*nearest).min(at - first_step);
                    }
                }
            }
            for piece in 0..4 {
                can_move[piece] &= !nearest[piece].simd_le(span[piece]);
            }
        }
        let mut bits = self.splat(0);
        for (piece, can_move) in can_move.into_iter().enumerate() {
            bits |= can_move.to_vector().cast_unsigned() & (1u8 << piece);
        }
        if rules.third_six_lost() {
            bits = (six & self.load(&block.sixes.0).simd_eq(2)).select(self.splat(0), bits);
        }
        self.store(bits, legal);
    }
}

/// A bit for each game whose action is not among its `legal` pieces, though it has some.
#[inline(always)]
pub(super) fn illegal<S: Simd>(simd: S, legal: &Bytes, actions: &[u8; LANES]) -> u64 {
    let bits = S::u8s::block_splat([1, 2, 4, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0].simd_into(simd));
    let mut illegal = 0;
    for first in (0..LANES).step_by(S::u8s::LEN) {
        let lanes = first..first + S::u8s::LEN;
        let legal = S::u8s::from_slice(simd, &legal.0[lanes.clone()]);
        let chosen = bits.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &actions[lanes]).min(4));
        illegal |= ((legal & chosen).simd_eq(0) & !legal.simd_eq(0)).to_bitmask() << first;
    }
    illegal
}

/// The squares between two starts that are `corners_ahead` apart.
const fn offset<const CORNERS: usize>(corners_ahead: usize) -> u8 {
    (corners_ahead * RING as usize / CORNERS) as u8
}

/// Spreads each game's legal bits into four booleans.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn write_masks(legal: &Bytes, masks: &mut [[bool; 4]; LANES]) {
    for (mask, bits) in masks.iter_mut().zip(legal.0) {
        let bytes = (u32::from(bits & 0xF).wrapping_mul(0x0020_4081) & 0x0101_0101).to_le_bytes();
        // SAFETY: the mask leaves each byte 0 or 1, the two valid patterns of a bool.
        *mask = unsafe { std::mem::transmute::<[u8; 4], [bool; 4]>(bytes) };
    }
}
