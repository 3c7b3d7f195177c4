//! What a square is, and who stands on it.

use super::{Games, KnownRules, Lanes, NOWHERE, PARTNER, pieces_at};
use crate::board::{RING, YARD};
use crate::{Blocks, Board, SafeSquares, Squares};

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

/// A track step, counted from the start of its quarter. A difference that wraps round is never the least.
#[inline(always)]
fn within_quarter<L: Lanes>(step: L) -> L {
    let within_half = step.least(step - step.splat(2 * QUARTER));
    within_half.least(within_half - step.splat(QUARTER))
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    #[inline(always)]
    pub(super) fn squares(&self) -> &'static Squares {
        self.rules.get().squares()
    }

    #[inline(always)]
    pub(super) fn on_track(&self, step: L) -> L::Mask {
        let before_column = step.at_most(self.splat(self.squares().last_track_step as u8));
        if self.squares().has_whole_ring() { before_column | !step.exceeds(YARD - 1) } else { before_column }
    }

    /// The squares from the side's start to `step`, which are negative behind the start.
    #[inline(always)]
    pub(super) fn past_start(&self, step: L) -> L {
        if self.squares().has_whole_ring() { step.counting(!step.exceeds(YARD - 1)) } else { step }
    }

    #[inline(always)]
    fn entry_of(&self, table: [u8; 16], step: L) -> L {
        self.splat(OFF_TRACK).replaced(self.on_track(step), within_quarter(step)).look_up(table)
    }

    /// How far a move that lands on `step` jumps on.
    #[inline(always)]
    pub(super) fn jump_from(&self, step: L) -> L {
        if self.squares().stars == 0 { self.splat(0) } else { self.entry_of(DANISH.jumps, step) }
    }

    /// Those of `games` in which the track `step` is not a safe square.
    #[inline(always)]
    pub(super) fn unless_safe(&self, step: L, games: L::Mask) -> L::Mask {
        let star = match self.rules.get().safe_squares() {
            SafeSquares::None => return games,
            SafeSquares::Starts => 0,
            SafeSquares::Stars => SafeSquares::STAR_STEP,
        };
        let step = within_quarter(step);
        games & !(step.is(0) | step.is(star))
    }

    /// The step at which the side `corners_back` behind meets a piece at `step`.
    /// Nowhere, unless it `is_there` and that square is on both sides' tracks.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn seen_from(&self, corners_back: usize, step: L, is_there: L::Mask) -> L {
        let ring = self.squares().ring as u8;
        let moved = self.past_start(step).plus(corners_back as u8 * (ring / CORNERS as u8));
        let mut wrapped = moved.least(moved - self.splat(ring));
        if self.squares().has_whole_ring() {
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
