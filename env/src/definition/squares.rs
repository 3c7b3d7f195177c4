//! What a square is, and who stands on it.

use super::{Games, KnownRules, Lanes, NOWHERE, PARTNER, pieces_at};
use crate::board::{FEWEST_ARMS, RING, YARD};
use crate::{Blocks, Board};

const QUARTER: u8 = RING as u8 / 4;
/// The entry of a [`Quarter`]'s table for every step that is off the track.
const OFF_TRACK: u8 = 15;

/// What each step of a quarter of the ring is. The other quarters are alike.
struct Quarter {
    /// How far a move that lands there jumps.
    jumps: [u8; 16],
    /// 1 for a shelter of every side.
    shelters: [u8; 16],
}

/// Only this board has stars and shelters.
const DANISH: Quarter = {
    let squares = Board::Danish.squares();
    let mut quarter = Quarter { jumps: [0; 16], shelters: [0; 16] };
    let mut step = 0;
    while step < QUARTER as usize {
        // In the second quarter, which does not have the side's own start.
        let alike = step as i8 + QUARTER as i8;
        quarter.jumps[step] = (squares.after_jump(alike) - alike) as u8;
        quarter.shelters[step] = squares.is_shelter(alike) as u8;
        step += 1;
    }
    quarter
};

/// The enemies on one of the first side's steps.
pub(super) struct Meeting<L: Lanes, const CORNERS: usize> {
    /// For each side, the step at which it is captured there, or nowhere.
    pub victims: [L; CORNERS],
    pub meets_protected: L::Mask,
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// The squares from one corner's start to the next one's.
    #[inline(always)]
    pub(super) fn corner_gap(&self) -> u8 {
        self.squares().arm as u8 * if CORNERS == 2 { 2 } else { 1 }
    }

    /// A square of the ring, counted from the start square before it. A difference that wraps round is never the least.
    #[inline(always)]
    fn within_arm(&self, mut square: L) -> L {
        let arm = self.squares().arm as u8;
        if CORNERS > FEWEST_ARMS {
            square = square.least(square - self.splat(4 * arm));
        }
        square = square.least(square - self.splat(2 * arm));
        square.least(square - self.splat(arm))
    }

    #[inline(always)]
    pub(super) fn on_track(&self, step: L) -> L::Mask {
        let before_column = step.at_most(self.splat(self.squares().last_track_step as u8));
        if self.squares().has_steps_behind_start() { before_column | !step.exceeds(YARD - 1) } else { before_column }
    }

    /// The squares from the side's start to `step`, which are negative behind the start.
    #[inline(always)]
    pub(super) fn past_start(&self, step: L) -> L {
        if self.squares().has_steps_behind_start() { step.counting(!step.exceeds(YARD - 1)) } else { step }
    }

    #[inline(always)]
    fn entry_of(&self, table: [u8; 16], step: L) -> L {
        self.splat(OFF_TRACK).replaced(self.on_track(step), self.within_arm(step)).look_up(table)
    }

    /// How far a move that lands on `step` jumps on.
    #[inline(always)]
    pub(super) fn jump_from(&self, step: L) -> L {
        if self.squares().stars == 0 { self.splat(0) } else { self.entry_of(DANISH.jumps, step) }
    }

    /// Those of `games` in which the track `step` is not a safe square.
    #[inline(always)]
    pub(super) fn unless_safe(&self, step: L, games: L::Mask) -> L::Mask {
        let mut safe_steps = self.squares().safe;
        if safe_steps == 0 {
            return games;
        }
        let mut square = step;
        if self.squares().has_steps_behind_start() {
            square = step.replaced(!step.exceeds(YARD), step.plus(self.squares().ring as u8 + 1));
        }
        let square = self.within_arm(square);
        let mut is_safe = self.nowhere();
        while safe_steps != 0 {
            is_safe = is_safe | square.is(safe_steps.trailing_zeros() as u8);
            safe_steps &= safe_steps - 1;
        }
        games & !is_safe
    }

    /// Where `step` is a square of the ring that is not safe.
    #[inline(always)]
    pub(super) fn is_unsafe(&self, step: L) -> L::Mask {
        self.unless_safe(step, self.on_track(step))
    }

    /// Where a piece of the first side is as safe on `step` as a pair.
    #[inline(always)]
    pub(super) fn is_sheltered(&self, step: L) -> L::Mask {
        if self.squares().shelters == 0 {
            self.nowhere()
        } else {
            step.is(0) | self.entry_of(DANISH.shelters, step).is(1)
        }
    }

    /// The step at which the side `corners_back` behind meets a piece at `step`.
    /// Nowhere, unless it `is_there` and that square is on both sides' tracks.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn seen_from(&self, corners_back: usize, step: L, is_there: L::Mask) -> L {
        let ring = self.squares().ring as u8;
        let moved = self.past_start(step).plus(corners_back as u8 * self.corner_gap());
        let mut wrapped = moved.least(moved - self.splat(ring));
        if self.squares().has_steps_behind_start() {
            wrapped = wrapped.replaced(!self.on_track(wrapped), wrapped - self.splat(ring + 1));
        }
        self.splat(NOWHERE).replaced(is_there & self.on_track(step) & self.on_track(wrapped), wrapped)
    }

    /// Who stands on the first side's `step`, in the games where it `lands` there.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn meet(&self, step: L, lands: L::Mask) -> Meeting<L, CORNERS> {
        let lands = self.unless_safe(step, lands);
        let mut meeting = Meeting { victims: [self.splat(NOWHERE); CORNERS], meets_protected: self.nowhere() };
        for ahead in 1..CORNERS {
            if self.is_enemy(ahead) {
                meeting.victims[ahead] = self.seen_from(CORNERS - ahead, step, lands);
            }
        }
        // Under the other settings there are no blocks, or no legal move lands on one.
        if matches!(self.rules.get().pairs(), Blocks::Rebound | Blocks::Shared) {
            self.spare_protected(step, &mut meeting);
        }
        meeting
    }

    #[inline(always)]
    fn spare_protected(&self, step: L, meeting: &mut Meeting<L, CORNERS>) {
        let mut counts = [self.splat(0); CORNERS];
        for ahead in 1..CORNERS {
            counts[ahead] = pieces_at(self.sides[ahead], meeting.victims[ahead]);
        }
        let has_shelters = self.squares().shelters != 0;
        let shelter = if has_shelters { self.entry_of(DANISH.shelters, step) } else { self.splat(0) };
        for ahead in 1..CORNERS {
            // A shelter, the side's own start square where there are shelters, or a partner's piece is as good as a second piece.
            let mut company = counts[ahead] + shelter;
            if has_shelters {
                company = company.counting(meeting.victims[ahead].is(0));
            }
            if self.has_teams() {
                company = company + counts[(ahead + PARTNER) % CORNERS];
            }
            let is_protected = !counts[ahead].is(0) & company.at_least(2);
            meeting.victims[ahead] = meeting.victims[ahead].replaced(is_protected, self.splat(NOWHERE));
            meeting.meets_protected = meeting.meets_protected | is_protected;
        }
    }
}
