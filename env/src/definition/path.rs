//! Where a number takes one of the first side's pieces.

use super::{Games, HOME, KnownRules, Lanes, YARD};

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// Where a piece at `step` comes to with `roll`, before any bounce or jump.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn straight_on(&self, step: L, roll: L) -> L {
        (step + roll).replaced(step.is(YARD), step.splat(0))
    }

    /// Where it lands, after any bounce and before any jump.
    #[inline(always)]
    pub(super) fn landing(&self, step: L, roll: L) -> L {
        let straight_on = self.straight_on(step, roll);
        if self.rules.get().bounce() { straight_on.lowest(self.splat(2 * HOME) - straight_on) } else { straight_on }
    }

    /// How far the step `to` lies ahead of `from`. One behind it wraps round, and so is far.
    #[inline(always)]
    pub(super) fn distance(&self, from: L, to: L) -> L {
        to - from
    }
}
