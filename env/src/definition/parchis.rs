//! What Parchís adds to a board of barriers: full squares, duties, bonuses and the third six.

use super::legal::Verdict;
use super::{Effects, Games, KnownRules, Lanes, Obstacle, SIXES, Side, YARD, pieces_at};
use crate::StateField;
use crate::board::MAX_PIECES;
use crate::roll::BONUS_UNIT;

const BONUS: usize = StateField::BONUS.cell;
const LAST_MOVED: usize = StateField::LAST_MOVED.cell;
const CAME_SECOND: usize = StateField::CAME_SECOND.cell;
/// In tens of steps.
const FOR_HOME: u8 = 1;
const FOR_CAPTURE: u8 = 2;

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// Where `roll` is a six of a side that has no piece in its yard.
    #[inline(always)]
    pub(super) fn moves_seven(&self, roll: L) -> L::Mask {
        roll.is(6) & pieces_at(self.sides[0], self.splat(YARD)).is(0)
    }

    /// No square holds more than two. Home holds all, and a piece that enters makes room.
    #[inline(always)]
    pub(super) fn keep_off_full_squares(
        &self,
        landings: Side<L>,
        verdict: &mut Verdict<L, impl FnMut(usize, Obstacle, L::Mask)>,
    ) {
        for piece in 0..MAX_PIECES {
            let landing = landings[piece];
            let mut standing = pieces_at(self.sides[0], landing);
            for ahead in 1..CORNERS {
                let their_step = self.seen_from(CORNERS - ahead, landing, !self.nowhere());
                standing = standing + pieces_at(self.sides[ahead], their_step);
            }
            verdict.forbid(piece, Obstacle::Full, standing.at_least(2) & !landing.is(0) & !landing.is(self.home()));
        }
    }

    /// A five enters a piece if it can, and a six opens a barrier if it can.
    #[inline(always)]
    pub(super) fn do_duties(&self, roll: L, verdict: &mut Verdict<L, impl FnMut(usize, Obstacle, L::Mask)>) {
        let own = self.sides[0];
        let mut is_in_barrier = [self.nowhere(); MAX_PIECES];
        let mut must_enter = self.nowhere();
        let mut must_open = self.nowhere();
        for piece in 0..MAX_PIECES {
            is_in_barrier[piece] = self.is_in_block(piece);
            must_enter = must_enter | own[piece].is(YARD) & verdict.can_move[piece];
            must_open = must_open | is_in_barrier[piece] & verdict.can_move[piece];
        }
        for piece in 0..MAX_PIECES {
            verdict.forbid(piece, Obstacle::AnotherMustEnter, must_enter & !own[piece].is(YARD));
            verdict.forbid(piece, Obstacle::BarrierMustOpen, must_open & roll.is(6) & !is_in_barrier[piece]);
        }
    }

    /// The step at which the side so far `ahead` meets the start square of the side `owner` corners ahead.
    #[inline(always)]
    fn start_of(&self, owner: usize, ahead: usize) -> L {
        self.splat(((CORNERS + owner - ahead) % CORNERS) as u8 * self.corner_gap())
    }

    /// Where a piece `enters` onto two others, captures the enemy among them, or of two enemies the one that came second.
    /// Returns those games.
    #[inline(always)]
    pub(super) fn make_room(&mut self, enters: L::Mask) -> L::Mask {
        let mut standing = self.splat(0);
        for ahead in 0..CORNERS {
            standing = standing + pieces_at(self.sides[ahead], self.start_of(0, ahead));
        }
        let captures = enters & standing.is(2);
        let second = self.state[CAME_SECOND];
        for ahead in 1..CORNERS {
            let is_victim = captures & (second.is(0) | second.is(ahead as u8));
            let start = self.start_of(0, ahead);
            for step in &mut self.sides[ahead] {
                *step = step.filled(is_victim & step.equals(start));
            }
        }
        self.state[CAME_SECOND] = second.replaced(captures, self.splat(0));
        captures
    }

    /// Keeps `came_second` true where a piece of the first side `moves` between these steps.
    #[inline(always)]
    pub(super) fn note_guests(&mut self, from: L, to: L, moves: L::Mask) {
        for owner in 1..CORNERS {
            let mut has_other_guest = self.nowhere();
            for ahead in 1..CORNERS {
                if ahead != owner {
                    has_other_guest =
                        has_other_guest | !pieces_at(self.sides[ahead], self.start_of(owner, ahead)).is(0);
                }
            }
            let leaves = moves & from.equals(self.start_of(owner, 0));
            let comes_second = moves & to.equals(self.start_of(owner, 0)) & has_other_guest;
            let second = self.state[CAME_SECOND + owner].replaced(leaves, self.splat(0));
            self.state[CAME_SECOND + owner] = second.replaced(comes_second, self.splat((CORNERS - owner) as u8));
        }
    }

    /// What follows `roll`, which `piece` has played where it `moves`: a bonus, another roll, or the third six's penalty.
    #[inline(always)]
    pub(super) fn settle_parchis(&mut self, roll: L, piece: L, moves: L::Mask, effects: &mut Effects<L>) {
        let zero = self.splat(0);
        let is_third_six = self.is_third_six(roll);
        effects.sent_back = self.send_back(zero.replaced(is_third_six, self.state[LAST_MOVED]));

        // A bonus leaves the sixes as they are, and the roll that a six has earned comes after it.
        let is_bonus = roll.at_least(BONUS_UNIT);
        let again = roll.is(6) & !is_third_six | is_bonus & !self.state[SIXES].is(0);
        effects.again_for_six = again;
        self.state[SIXES] = zero.replaced(again, self.state[SIXES].counting(!is_bonus));
        self.state[LAST_MOVED] = zero.replaced(again, self.state[LAST_MOVED].replaced(moves, piece.plus(1)));

        let bonus = zero.replaced(effects.again_for_home & !self.has_finished(0), self.splat(FOR_HOME));
        self.state[BONUS] = bonus.replaced(effects.again_for_capture, self.splat(FOR_CAPTURE));
    }

    /// Sends a piece to its yard, unless it has left the ring. `wanted` is one more than its index, or 0 for none.
    /// Returns the same for the piece that went.
    #[inline(always)]
    fn send_back(&mut self, wanted: L) -> L {
        let mut from = self.splat(YARD);
        for piece in 0..MAX_PIECES {
            from = from.replaced(wanted.is(piece as u8 + 1), self.sides[0][piece]);
        }
        let goes = self.on_track(from);
        for piece in 0..MAX_PIECES {
            self.sides[0][piece] = self.sides[0][piece].filled(goes & wanted.is(piece as u8 + 1));
        }
        self.note_guests(from, self.splat(YARD), goes);
        self.splat(0).replaced(goes, wanted)
    }
}
