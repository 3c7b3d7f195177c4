//! Which pieces can play a roll, and what stops the others.

use super::{Games, KnownRules, Lanes, NOWHERE, PARTNER, SIXES, Side, YARD};
use crate::Blocks;
use crate::board::MAX_PIECES;

/// Why a piece cannot play a roll. Where several hold, the first of them is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// The third six in a row is not played.
    ThirdSix,
    /// It is in its yard, and this roll enters no piece.
    NoEntry,
    /// It would go past the end of its path.
    PastEnd,
    /// It would land on a piece of its own side or its partner's.
    Taken,
    /// A block is in its way, or stands where it would enter.
    Blocked,
    /// It would land on a square that holds two pieces already.
    Full,
    /// Another piece stands on the start square, and must leave it first.
    StartMustBeCleared,
    /// Another piece can enter, and so it must.
    AnotherMustEnter,
    /// A piece of a barrier can play the six, and so it must.
    BarrierMustOpen,
}

impl Obstacle {
    /// Whether the piece could move, but the rules put another's move first.
    pub const fn is_a_duty(self) -> bool {
        matches!(self, Self::StartMustBeCleared | Self::AnotherMustEnter | Self::BarrierMustOpen)
    }
}

/// The pieces that can still move, as one rule after another has its say.
pub(super) struct Verdict<L: Lanes, Note> {
    pub can_move: [L::Mask; MAX_PIECES],
    note: Note,
}

impl<L: Lanes, Note: FnMut(usize, Obstacle, L::Mask)> Verdict<L, Note> {
    #[inline(always)]
    pub(super) fn forbid(&mut self, piece: usize, obstacle: Obstacle, games: L::Mask) {
        (self.note)(piece, obstacle, games);
        self.can_move[piece] = self.can_move[piece] & !games;
    }
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// Where each piece can play `roll`, in games that are not over. A side that has finished plays its partner's.
    /// `note` is told each piece's obstacles, with the games in which they hold.
    #[inline(always)]
    pub fn movable(mut self, roll: L, note: impl FnMut(usize, Obstacle, L::Mask)) -> [L::Mask; MAX_PIECES] {
        self.turn_to_partner(self.moves_for_partner());
        self.own_movable(roll, note)
    }

    /// The same for the first side's own pieces.
    #[inline(always)]
    pub fn own_movable(&self, roll: L, note: impl FnMut(usize, Obstacle, L::Mask)) -> [L::Mask; MAX_PIECES] {
        let rules = self.rules.get();
        let own = self.sides[0];
        let mut verdict = Verdict::<L, _> { can_move: [!self.nowhere(); MAX_PIECES], note };
        let enters = self.enters(roll);
        let pips = self.pips(roll);
        let mut landings = own;
        for piece in 0..MAX_PIECES {
            landings[piece] = self.straight_on(own[piece], pips);
            let is_past_end = match rules.bounce() {
                true => own[piece].is(self.home()),
                false => landings[piece].exceeds(self.squares().last_step),
            };
            verdict.forbid(piece, Obstacle::NoEntry, own[piece].is(YARD) & !enters);
            verdict.forbid(piece, Obstacle::PastEnd, is_past_end);
        }
        if self.squares().one_piece_a_square || rules.pairs() == Blocks::Forbidden {
            self.keep_off_allies(landings, &mut verdict);
        }
        if matches!(rules.pairs(), Blocks::Wall | Blocks::Passable | Blocks::Barrier) {
            let blocked = self.meets_block(landings);
            for piece in 0..MAX_PIECES {
                verdict.forbid(piece, Obstacle::Blocked, blocked[piece]);
            }
        } else if rules.pairs() == Blocks::Rebound {
            // It would rebound to where it is.
            let start_is_blocked = self.meet(self.splat(0), enters).meets_protected;
            for piece in 0..MAX_PIECES {
                verdict.forbid(piece, Obstacle::Blocked, own[piece].is(YARD) & start_is_blocked);
            }
        }
        if rules.must_enter() {
            self.enter_first(&mut verdict);
        }
        if rules.is_parchis() {
            self.keep_off_full_squares(landings, &mut verdict);
            self.do_duties(roll, &mut verdict);
        }
        if rules.third_six_lost() || rules.is_parchis() {
            let is_third_six = self.is_third_six(roll);
            for piece in 0..MAX_PIECES {
                verdict.forbid(piece, Obstacle::ThirdSix, is_third_six);
            }
        }
        verdict.can_move
    }

    #[inline(always)]
    pub(super) fn is_third_six(&self, roll: L) -> L::Mask {
        roll.is(6) & self.state[SIXES].is(2)
    }

    /// Where `roll` is one that enters a piece.
    #[inline(always)]
    fn enters(&self, roll: L) -> L::Mask {
        let mut enters = roll.is(if self.rules.get().is_parchis() { 5 } else { 6 });
        if self.rules.get().enter_on_one() {
            enters = enters | roll.is(1);
        }
        if self.rules.get().free_entry() {
            enters = enters | self.is_idle();
        }
        enters
    }

    #[inline(always)]
    fn keep_off_allies(&self, mut landings: Side<L>, verdict: &mut Verdict<L, impl FnMut(usize, Obstacle, L::Mask)>) {
        if !self.squares().one_piece_a_square {
            // Equal to no step, nor to the nowhere of a partner's piece that is not met.
            for landing in &mut landings {
                *landing = self.splat(NOWHERE + 1).replaced(self.is_unsafe(*landing), *landing);
            }
        }
        for ally in 0..MAX_PIECES {
            for piece in 0..MAX_PIECES {
                if piece != ally {
                    verdict.forbid(piece, Obstacle::Taken, landings[piece].equals(self.sides[0][ally]));
                }
            }
            if self.has_teams() {
                let partner = self.seen_from(PARTNER, self.sides[PARTNER % CORNERS][ally], !self.nowhere());
                for piece in 0..MAX_PIECES {
                    verdict.forbid(piece, Obstacle::Taken, landings[piece].equals(partner));
                }
            }
        }
    }

    /// While the yard has a piece, one on the start square moves if it can, and otherwise one enters if it can.
    #[inline(always)]
    fn enter_first(&self, verdict: &mut Verdict<L, impl FnMut(usize, Obstacle, L::Mask)>) {
        let own = self.sides[0];
        let mut has_waiting = self.nowhere();
        let mut can_clear = self.nowhere();
        let mut can_enter = self.nowhere();
        for piece in 0..MAX_PIECES {
            has_waiting = has_waiting | own[piece].is(YARD);
            can_clear = can_clear | own[piece].is(0) & verdict.can_move[piece];
            can_enter = can_enter | own[piece].is(YARD) & verdict.can_move[piece];
        }
        let must_clear = has_waiting & can_clear;
        let is_bound = must_clear | can_enter;
        let bound_to = self.splat(0).filled(!must_clear);
        for piece in 0..MAX_PIECES {
            let must_wait = is_bound & !own[piece].equals(bound_to);
            verdict.forbid(piece, Obstacle::StartMustBeCleared, must_wait & must_clear);
            verdict.forbid(piece, Obstacle::AnotherMustEnter, must_wait & !must_clear);
        }
    }
}
