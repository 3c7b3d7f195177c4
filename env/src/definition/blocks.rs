//! Pairs, and whom they stop.

use super::{Games, KnownRules, Lanes, NOWHERE, PARTNER, Side, pieces_at};
use crate::Blocks;
use crate::board::MAX_PIECES;

/// How one of the first side's pieces stands.
#[derive(Clone, Copy)]
pub struct Standing<L: Lanes> {
    /// It is on a square of the ring that is not safe.
    pub is_unsafe: L::Mask,
    /// It is in a pair that counts as one where it stands, or on a shelter. So it cannot be captured.
    pub is_block: L::Mask,
    /// The free squares between it and the first block that it cannot pass. With none, it is more than any roll.
    pub gap_to_wall: L,
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// How each of the first side's pieces stands.
    #[inline(always)]
    pub fn standings(&self) -> [Standing<L>; MAX_PIECES] {
        let own = self.sides[0];
        let gaps = if self.has_walls() { self.gaps_to_blocks(self.first_steps()) } else { [self.splat(u8::MAX); 4] };
        let mut standings = [Standing { is_unsafe: self.nowhere(), is_block: self.nowhere(), gap_to_wall: gaps[0] }; 4];
        for piece in 0..MAX_PIECES {
            let is_unsafe = self.is_unsafe(own[piece]);
            let is_block = self.is_in_block(piece) | is_unsafe & self.is_sheltered(own[piece]);
            standings[piece] = Standing { is_unsafe, is_block, gap_to_wall: gaps[piece] };
        }
        standings
    }

    /// Where one of the first side's pieces is in a pair that counts as one there.
    #[inline(always)]
    pub(super) fn is_in_block(&self, piece: usize) -> L::Mask {
        if self.rules.get().pairs() == Blocks::None {
            return self.nowhere();
        }
        let step = self.sides[0][piece];
        let mut is_paired = pieces_at(self.sides[0], step).at_least(2);
        if self.has_teams() {
            is_paired = is_paired | self.has_partner_on(0, step);
        }
        self.where_pairs_count(step, is_paired & (self.on_track(step) | self.is_in_barrier_column(step)))
    }

    /// Where each piece would land on a block that stops it, or if that is a wall, pass it.
    #[inline(always)]
    pub(super) fn meets_block(&self, landings: Side<L>) -> [L::Mask; MAX_PIECES] {
        let first_steps = if self.has_walls() { self.first_steps() } else { landings };
        let gaps = self.gaps_to_blocks(first_steps);
        let mut blocked = [self.nowhere(); MAX_PIECES];
        for piece in 0..MAX_PIECES {
            blocked[piece] = gaps[piece].at_most(self.distance(first_steps[piece], landings[piece]));
        }
        blocked
    }

    /// Whether blocks cannot be passed.
    #[inline(always)]
    fn has_walls(&self) -> bool {
        matches!(self.rules.get().pairs(), Blocks::Wall | Blocks::Barrier)
    }

    #[inline(always)]
    fn first_steps(&self) -> Side<L> {
        let mut steps = self.sides[0];
        for step in &mut steps {
            *step = self.straight_on(*step, self.splat(1));
        }
        steps
    }

    /// From each of `steps` to the nearest block that stops the first side.
    #[inline(always)]
    fn gaps_to_blocks(&self, steps: Side<L>) -> Side<L> {
        let stops_allies = self.rules.get().pairs() == Blocks::Barrier;
        let mut gaps = [self.splat(u8::MAX); MAX_PIECES];
        for ahead in 0..CORNERS {
            if !self.is_enemy(ahead) && !stops_allies {
                continue;
            }
            for (step, is_pair) in pairs_of(self.sides[ahead]) {
                self.close_in(&mut gaps, steps, self.block_at(ahead, step, is_pair));
            }
            // Partners make a pair too. It is the same from either partner's side.
            if self.has_teams() && ahead < PARTNER {
                for step in self.sides[ahead] {
                    self.close_in(&mut gaps, steps, self.block_at(ahead, step, self.has_partner_on(ahead, step)));
                }
            }
        }
        gaps
    }

    /// The first side's step for a pair on the `step` of the side so far `ahead`, where that is a block in its way.
    #[inline(always)]
    fn block_at(&self, ahead: usize, step: L, is_pair: L::Mask) -> L {
        let is_block = self.where_pairs_count(step, is_pair);
        if ahead != 0 {
            return self.seen_from(ahead, step, is_block);
        }
        self.splat(NOWHERE).replaced(is_block & (self.on_track(step) | self.is_in_barrier_column(step)), step)
    }

    /// Under Parchís a pair counts on a safe square too.
    #[inline(always)]
    fn where_pairs_count(&self, step: L, games: L::Mask) -> L::Mask {
        if self.rules.get().is_parchis() { games } else { self.unless_safe(step, games) }
    }

    /// And so it does in the column.
    #[inline(always)]
    fn is_in_barrier_column(&self, step: L) -> L::Mask {
        if self.rules.get().is_parchis() { !step.at_least(self.home()) } else { self.nowhere() }
    }

    /// Where the partner of the side so far `ahead` stands on that side's `step`.
    #[inline(always)]
    fn has_partner_on(&self, ahead: usize, step: L) -> L::Mask {
        let partners_step = self.seen_from(PARTNER, step, !self.nowhere());
        !pieces_at(self.sides[(ahead + PARTNER) % CORNERS], partners_step).is(0)
    }

    #[inline(always)]
    fn close_in(&self, gaps: &mut Side<L>, steps: Side<L>, block: L) {
        for piece in 0..MAX_PIECES {
            gaps[piece] = gaps[piece].least(self.distance(steps[piece], block));
        }
    }
}

/// Two steps, each with whether the side has a pair there. Four pieces make at most two: one with piece 0, and one without.
#[inline(always)]
fn pairs_of<L: Lanes>([a, b, c, d]: Side<L>) -> [(L, L::Mask); 2] {
    let b_is_paired = b.equals(c) | b.equals(d);
    [(a, a.equals(b) | a.equals(c) | a.equals(d)), (c.replaced(b_is_paired, b), b_is_paired | c.equals(d))]
}
