//! Where a number takes one of the first side's pieces.

use super::{Games, HAS_CAPTURED, KnownRules, Lanes, YARD};

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// How many steps `roll` moves a piece.
    #[inline(always)]
    pub(super) fn pips(&self, roll: L) -> L {
        if self.rules.get().is_parchis() { roll.counting(self.moves_seven(roll)) } else { roll }
    }

    /// Where a piece at `step` comes to with so many `pips`, before any bounce or jump.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn straight_on(&self, step: L, pips: L) -> L {
        let mut to = self.past_start(step) + pips;
        if self.rules.get().must_capture() {
            let squares = self.squares();
            let goes_round = self.column_is_closed() & self.on_track(step) & to.exceeds(squares.last_track_step);
            to = to.replaced(goes_round, to - self.splat(squares.ring as u8));
            // The steps behind the start are numbered below the yard's.
            to = to.replaced(!to.exceeds(-1), to - self.splat(1));
        }
        to.replaced(step.is(YARD), step.splat(0))
    }

    /// Where the first side goes on round the ring, under `must_capture`.
    #[inline(always)]
    fn column_is_closed(&self) -> L::Mask {
        self.state[HAS_CAPTURED].is(0)
    }

    /// Where it lands, after any bounce and before any jump.
    #[inline(always)]
    pub(super) fn landing(&self, step: L, pips: L) -> L {
        let straight_on = self.straight_on(step, pips);
        if !self.rules.get().bounce() {
            return straight_on;
        }
        straight_on.replaced(straight_on.exceeds(self.squares().home), self.splat(2 * self.home()) - straight_on)
    }

    /// How far the step `to` lies ahead of `from`. One behind it wraps round, and so is far.
    #[inline(always)]
    pub(super) fn distance(&self, from: L, to: L) -> L {
        let distance = self.past_start(to) - self.past_start(from);
        if !self.rules.get().must_capture() {
            return distance;
        }
        distance.replaced(self.column_is_closed(), distance.least(distance.plus(self.squares().ring as u8)))
    }
}
