//! The score of a vector of positions at once, one to a byte lane. Tested against [`crate::plain::Score`].
//!
//! Sides are taken from the mover on, so "moves sooner" is "has a lower index". Sets of faces are bits.

use super::weights::{self, DENIED_FACE, IN_BLOCK, LOST_FACE, OFF_TRACK_STEPS, STEP, YARD_STEPS};
use crate::Values;
use fearless_simd::prelude::*;
use ludo_env::board::{HOME, LAST_TRACK_STEP, RING, YARD};
use ludo_env::{Blocks, Position, Rules, SafeSquares};

const MOST_LANES: usize = 64;
const ALL_FACES: u8 = 0b11_1111;
const SIX: u8 = 0b10_0000;
/// Out of reach of every step.
const NOWHERE: u8 = 100;
const FACE_FOR_DISTANCE: [u8; 16] = [0, 1, 2, 4, 8, 16, 32, 0, 0, 0, 0, 0, 0, 0, 0, 0];
const FACES_UP_TO: [u8; 16] = [0, 1, 3, 7, 15, 31, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63];

#[derive(Clone, Copy)]
struct Lanes<S: Simd> {
    simd: S,
    rules: Rules,
}

/// Where a side's pieces stand, and how.
#[derive(Clone, Copy)]
struct Standing<S: Simd> {
    steps: [S::u8s; 4],
    in_block: [S::mask8s; 4],
    exposed: [S::mask8s; 4],
}

/// What a side can do with its next roll, and with the one after a six.
#[derive(Clone, Copy)]
struct Reach<S: Simd> {
    faces: [S::u8s; 4],
    /// Where each piece stands after playing a six, and its faces from there.
    after_six: [(S::u8s, S::u8s); 4],
    /// Its faces from where it stands, if the side can spend a six without moving it.
    after_spare_six: [S::u8s; 4],
    entering: S::u8s,
    entering_after_spare_six: S::u8s,
    lost_faces: S::u8s,
    denied_faces: S::u8s,
}

#[inline(always)]
pub(super) fn score<S: Simd, const CORNERS: usize>(simd: S, positions: &[Position], values: &mut [Values]) {
    let (players, width) = (positions[0].players().count(), S::u8s::LEN);
    let lanes = Lanes { simd, rules: positions[0].rules().standard_part() };
    let (mut by_side, mut sixes) = ([[[HOME; 4]; MOST_LANES]; CORNERS], [0; MOST_LANES]);
    for (positions, values) in positions.chunks(width).zip(values.chunks_mut(width)) {
        for (lane, position) in (0..width).zip(positions) {
            for (ahead, side) in by_side.iter_mut().enumerate() {
                side[lane] = position.steps()[(position.turn() + ahead) % CORNERS];
            }
            sixes[lane] = position.sixes();
        }
        let mut sides = [lanes.standing(&by_side[0]); CORNERS];
        for ahead in 1..CORNERS {
            sides[ahead] = lanes.standing(&by_side[ahead]);
        }
        let mut reaches = [lanes.reach(&sides, 0, S::u8s::from_slice(simd, &sixes[..width])); CORNERS];
        for (ahead, reach) in reaches.iter_mut().enumerate().skip(1) {
            *reach = lanes.reach(&sides, ahead, lanes.splat(0));
        }
        let (mut worth, mut total) = ([[0; MOST_LANES]; CORNERS], [0; MOST_LANES]);
        for (ahead, worth) in worth.iter_mut().enumerate() {
            lanes.worth(&sides, &reaches, ahead, players, &mut worth[..width]);
            for lane in 0..width {
                total[lane] += worth[lane];
            }
        }
        let empty_corner = (CORNERS - players) as i32 * 4 * (i32::from(HOME) + OFF_TRACK_STEPS) * STEP;
        let mut scores = [[0.0; MOST_LANES]; CORNERS];
        for (scores, worth) in scores.iter_mut().zip(&worth) {
            for lane in 0..width {
                scores[lane] = (worth[lane] * players as i32 - total[lane] + empty_corner) as f32;
            }
        }
        for (lane, (position, values)) in (0..width).zip(positions.iter().zip(values)) {
            *values = Values::default();
            for (ahead, scores) in scores.iter().enumerate() {
                values[(position.turn() + ahead) % CORNERS] = scores[lane];
            }
            values[3] = if players == 3 { 0.0 } else { values[3] };
        }
    }
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn splat(self, byte: u8) -> S::u8s {
        S::u8s::splat(self.simd, byte)
    }

    /// `table[index]`, with every index past the end reading the last entry.
    #[inline(always)]
    fn look_up(self, table: [u8; 16], index: S::u8s) -> S::u8s {
        S::u8s::block_splat(table.simd_into(self.simd)).swizzle_dyn_within_blocks(index.min(15))
    }

    #[inline(always)]
    fn only(self, lanes: S::mask8s, bytes: S::u8s) -> S::u8s {
        lanes.to_vector().cast_unsigned() & bytes
    }

    /// The step at which the side `corners_back` behind meets a piece, if `present` and on its track.
    #[inline(always)]
    fn meeting_step<const CORNERS: usize>(self, step: S::u8s, present: S::mask8s, corners_back: usize) -> S::u8s {
        let moved = step + (corners_back % CORNERS * RING as usize / CORNERS) as u8;
        let wrapped = moved.min(moved - RING as u8);
        (present & wrapped.simd_le(LAST_TRACK_STEP as u8)).select(wrapped, self.splat(NOWHERE))
    }

    #[inline(always)]
    fn standing(self, by_lane: &[[i8; 4]; MOST_LANES]) -> Standing<S> {
        let (bytes, width): (&[u8], _) = (bytemuck::cast_slice(by_lane), S::u8s::LEN);
        let mut quarters = [self.splat(0); 4];
        for (quarter, bytes) in quarters.iter_mut().zip(bytes.chunks_exact(width)) {
            *quarter = S::u8s::from_slice(self.simd, bytes);
        }
        let (low, high) = (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
        let ((a, c), (b, d)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
        let steps = [a, b, c, d];
        let none = S::mask8s::splat(self.simd, false);
        let (mut in_block, mut exposed) = ([none; 4], [none; 4]);
        for (piece, step) in steps.into_iter().enumerate() {
            let mut unsafe_square = step.simd_le(LAST_TRACK_STEP as u8);
            if self.rules.safe_steps() != 0 {
                let in_half = step.min(step - 26);
                let in_quarter = in_half.min(in_half - 13);
                let star =
                    if self.rules.safe_steps() == SafeSquares::Stars.steps() { SafeSquares::STAR_STEP } else { 0 };
                unsafe_square &= !(in_quarter.simd_eq(0) | in_quarter.simd_eq(star));
            }
            if self.rules.blocks() != Blocks::None {
                let stacked =
                    step.simd_eq(steps[piece ^ 1]) | step.simd_eq(steps[piece ^ 2]) | step.simd_eq(steps[piece ^ 3]);
                in_block[piece] = unsafe_square & stacked;
            }
            exposed[piece] = unsafe_square & !in_block[piece];
        }
        Standing { steps, in_block, exposed }
    }

    /// The faces left to a piece with blocks at the distances `ahead`.
    #[inline(always)]
    fn unblocked(self, ahead: S::u8s) -> S::u8s {
        if self.rules.blocks() == Blocks::Wall { (ahead - 1) & !ahead } else { !ahead }
    }

    #[inline(always)]
    fn reach<const CORNERS: usize>(self, sides: &[Standing<S>; CORNERS], side: usize, sixes: S::u8s) -> Reach<S> {
        let (steps, zero) = (sides[side].steps, self.splat(0));
        let mut landings = steps;
        for landing in &mut landings {
            *landing = self.only(!landing.simd_eq(YARD as u8), *landing + 6);
        }
        let (mut blocks_ahead, mut blocks_after_six) = ([zero; 4], [zero; 4]);
        for ahead in 1..CORNERS {
            // Every block has one of the first three pieces in it. Nearby leaves mostly share their blocks.
            let enemy = &sides[(side + ahead) % CORNERS];
            for blocker in 0..3 {
                if enemy.in_block[blocker].any_true() {
                    let at = self.meeting_step::<CORNERS>(enemy.steps[blocker], enemy.in_block[blocker], ahead);
                    for piece in 0..4 {
                        blocks_ahead[piece] |= self.look_up(FACE_FOR_DISTANCE, at - steps[piece]);
                        blocks_after_six[piece] |= self.look_up(FACE_FOR_DISTANCE, at - landings[piece]);
                    }
                }
            }
        }

        let mut entry_faces = self.splat(SIX | u8::from(self.rules.enter_on_one()));
        if self.rules.free_entry() {
            let none_out = steps[0].min(steps[1]).min(steps[2].min(steps[3])).simd_ge(HOME as u8);
            entry_faces |= self.only(none_out, self.splat(ALL_FACES));
        }
        let playable = !self.only(sixes.simd_eq(2), self.splat(SIX));
        let playable_after_six = self.only(!sixes.simd_eq(2), !self.only(sixes.simd_eq(1), self.splat(SIX)));
        let (mut faces, mut after_six) = ([zero; 4], [(zero, zero); 4]);
        let (mut denied_faces, mut sixes_usable) = (zero, zero);
        for (piece, step) in steps.into_iter().enumerate() {
            let in_yard = step.simd_eq(YARD as u8);
            let open = in_yard.select(entry_faces, self.look_up(FACES_UP_TO, self.splat(HOME as u8) - step)) & playable;
            let start_is_free = self.only((blocks_ahead[piece] & 1).simd_eq(0), open);
            faces[piece] = in_yard.select(start_is_free, open & self.unblocked(blocks_ahead[piece]));
            if CORNERS > 2 {
                denied_faces += (open & !faces[piece]).count_ones();
            }
            let plays_six = (faces[piece] & SIX).simd_eq(SIX);
            sixes_usable -= plays_six.to_vector().cast_unsigned();
            after_six[piece] =
                (landings[piece], self.only(plays_six, self.unblocked(blocks_after_six[piece]) & playable_after_six));
        }
        let usable = faces[0] | faces[1] | faces[2] | faces[3];
        let finished = steps[0].simd_eq(HOME as u8)
            & steps[1].simd_eq(steps[0])
            & steps[2].simd_eq(steps[0])
            & steps[3].simd_eq(steps[0]);
        let lost_faces = self.only(!finished, (usable ^ ALL_FACES).count_ones());

        let (mut after_spare_six, mut entering, mut entering_after_spare_six) = ([zero; 4], zero, zero);
        for (piece, step) in steps.into_iter().enumerate() {
            let must_play_six = (faces[piece] & SIX).simd_eq(SIX) & sixes_usable.simd_eq(1);
            let spare = self.only(!must_play_six, faces[piece] & playable_after_six);
            let in_yard = step.simd_eq(YARD as u8);
            entering |= self.only(in_yard, faces[piece]);
            entering_after_spare_six |= self.only(in_yard, spare);
            (faces[piece], after_spare_six[piece]) = (self.only(!in_yard, faces[piece]), self.only(!in_yard, spare));
        }
        Reach { faces, after_six, after_spare_six, entering, entering_after_spare_six, lost_faces, denied_faces }
    }

    /// The ways in 36 that a side hits a piece at its step `target`.
    #[inline(always)]
    fn ways_to_hit(self, steps: &[S::u8s; 4], reach: &Reach<S>, target: S::u8s) -> S::u8s {
        let on_start = target.simd_eq(0);
        let (mut at_once, mut after_six) =
            (self.only(on_start, reach.entering), self.only(on_start, reach.entering_after_spare_six));
        for (piece, &step) in steps.iter().enumerate() {
            let (face, (landing, faces_there)) =
                (self.look_up(FACE_FOR_DISTANCE, target - step), reach.after_six[piece]);
            at_once |= face & reach.faces[piece];
            after_six |=
                face & reach.after_spare_six[piece] | self.look_up(FACE_FOR_DISTANCE, target - landing) & faces_there;
        }
        let faces = at_once.count_ones();
        let twice = faces + faces;
        twice + twice + twice + self.only((at_once & SIX).simd_eq(0), after_six).count_ones()
    }

    #[inline(always)]
    fn worth<const CORNERS: usize>(
        self,
        sides: &[Standing<S>; CORNERS],
        reaches: &[Reach<S>; CORNERS],
        side: usize,
        players: usize,
        worth: &mut [i32],
    ) {
        let (own, zero, width) = (&sides[side], self.splat(0), S::u8s::LEN);
        let (mut steps, mut in_yard, mut in_block, mut off_track) = (zero, zero, zero, zero);
        let mut danger = [0i32; MOST_LANES];
        for (piece, step) in own.steps.into_iter().enumerate() {
            let yard = step.simd_eq(YARD as u8);
            steps += self.only(!yard, step);
            off_track -= (step + 1).simd_gt(LAST_TRACK_STEP as u8 + 1).to_vector().cast_unsigned();
            in_yard -= yard.to_vector().cast_unsigned();
            in_block -= own.in_block[piece].to_vector().cast_unsigned();
            if weights::hit(side > 0, players) == 0 || !own.exposed[piece].any_true() {
                continue;
            }
            let mut hit = zero;
            for ahead in 1..CORNERS {
                let enemy = (side + ahead) % CORNERS;
                let target = self.meeting_step::<CORNERS>(step, own.exposed[piece], CORNERS - ahead);
                let weight = weights::hit(enemy < side, players);
                let chance = self.ways_to_hit(&sides[enemy].steps, &reaches[enemy], target) * weight;
                hit = if ahead == 1 { chance } else { self.either(hit, chance) };
            }
            let (low, high) = hit.widening_mul(step + YARD_STEPS);
            for lane in 0..width / 2 {
                danger[lane] += i32::from(low[lane]);
                danger[width / 2 + lane] += i32::from(high[lane]);
            }
        }
        let reach = &reaches[side];
        for lane in 0..width {
            let blocks = i32::from(in_block[lane]) * IN_BLOCK - i32::from(reach.denied_faces[lane]) * DENIED_FACE;
            worth[lane] = (i32::from(steps[lane]) + i32::from(off_track[lane]) * OFF_TRACK_STEPS
                - i32::from(in_yard[lane]) * i32::from(YARD_STEPS))
                * STEP
                - danger[lane]
                - i32::from(reach.lost_faces[lane]) * LOST_FACE
                + if CORNERS > 2 { blocks * (players as i32 - 2) } else { 0 };
        }
    }

    /// The chance of either of two independent hits, in 144ths.
    #[inline(always)]
    fn either(self, a: S::u8s, b: S::u8s) -> S::u8s {
        let (low, high) = a.widening_mul(b);
        a + b - (((low >> 4) * 28) >> 8).narrow(((high >> 4) * 28) >> 8)
    }
}
