//! What comes of a move, or of a pass.

use super::{Games, HAS_CAPTURED, KnownRules, Lanes, PARTNER, SIXES, Side, TRIES, YARD, pieces_at};
use crate::Blocks;
use crate::board::MAX_PIECES;

/// What happened in each game. The steps and their masks mean nothing where the roll passed.
#[derive(Clone, Copy)]
pub struct Effects<L: Lanes> {
    /// Where the piece landed, after any bounce and before any jump.
    pub landing: L,
    /// It went past home, and came back by the excess.
    pub bounces: L::Mask,
    /// How far it jumped on from a star.
    pub jump: L,
    /// It met a protected enemy, and went back to its yard.
    pub rebounds: L::Mask,
    /// It made its side's first capture, under `must_capture`.
    pub opens_column: L::Mask,
    /// It made enough pieces home, which took the side's others home too.
    pub takes_rest_home: L::Mask,
    /// One more than the index of the piece that a third six sent to its yard, or 0.
    pub sent_back: L,
    /// The mover rolls again for its six.
    pub again_for_six: L::Mask,
    /// The mover has another try at entering.
    pub again_to_enter: L::Mask,
    /// The mover rolls again for a capture, or has a bonus for it.
    pub again_for_capture: L::Mask,
    /// The mover rolls again for reaching home, or has a bonus for it.
    pub again_for_home: L::Mask,
    /// The mover has finished, and in a team game its partner too.
    pub has_won: L::Mask,
}

impl<L: Lanes> Effects<L> {
    /// Where the turn stays with the mover. That of a winner does, until the game's end is settled.
    #[inline(always)]
    pub fn keeps_turn(&self) -> L::Mask {
        self.again_for_six | self.again_to_enter | self.again_for_capture | self.again_for_home | self.has_won
    }
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// Plays `roll` with `piece`, which must be [movable](Self::movable), or else `passes` it. The mover's side stays first.
    #[inline(always)]
    pub fn play(&mut self, roll: L, piece: L, passes: L::Mask) -> Effects<L> {
        let rules = self.rules.get();
        let moves_for_partner = self.moves_for_partner();
        self.turn_to_partner(moves_for_partner);
        let mut effects = self.move_piece(self.pips(roll), piece.filled(passes), !passes);

        effects.again_for_six = roll.is(6);
        if rules.is_parchis() {
            self.settle_parchis(roll, piece, !passes, &mut effects);
        } else if rules.third_six_lost() {
            effects.again_for_six = effects.again_for_six & !self.state[SIXES].is(2);
            self.state[SIXES] = self.splat(0).replaced(effects.again_for_six, self.state[SIXES].plus(1));
        }
        if rules.three_tries() {
            effects.again_to_enter = passes & !roll.is(6) & !self.state[TRIES].is(2) & self.is_idle();
            self.state[TRIES] = self.splat(0).replaced(effects.again_to_enter, self.state[TRIES].plus(1));
        }
        effects.has_won = self.has_finished(0);
        if self.has_teams() {
            effects.has_won = effects.has_won & self.has_finished(PARTNER);
        }
        self.turn_to_partner(moves_for_partner);
        effects
    }

    /// For each enemy's pieces, where `roll` can take a piece of the first side onto its square, given which `can_move`.
    /// That captures it unless it is safe or protected there.
    #[inline(always)]
    pub fn reachable(&self, roll: L, can_move: [L::Mask; MAX_PIECES]) -> [[L::Mask; MAX_PIECES]; CORNERS] {
        let pips = self.pips(roll);
        let mut landings = self.sides[0];
        let mut after_jumps = landings;
        for piece in 0..MAX_PIECES {
            // No piece is met in a yard.
            landings[piece] = self.landing(landings[piece], pips).filled(!can_move[piece]);
            after_jumps[piece] = landings[piece] + self.jump_from(landings[piece]);
        }
        let mut reachable = [[self.nowhere(); MAX_PIECES]; CORNERS];
        for ahead in 1..CORNERS {
            for piece in 0..MAX_PIECES {
                let met_at = self.seen_from(ahead, self.sides[ahead][piece], roll.everywhere(self.is_enemy(ahead)));
                reachable[ahead][piece] = is_among(met_at, landings) | is_among(met_at, after_jumps);
            }
        }
        reachable
    }

    /// Moves the first side's `piece`, in the games where it `moves`.
    #[inline(always)]
    fn move_piece(&mut self, pips: L, piece: L, moves: L::Mask) -> Effects<L> {
        let rules = self.rules.get();
        let nowhere = self.nowhere();
        let chosen = [piece.is(0), piece.is(1), piece.is(2), piece.is(3)];
        let mut from = self.sides[0][0];
        for piece in 1..MAX_PIECES {
            from = from.replaced(chosen[piece], self.sides[0][piece]);
        }
        let landing = self.landing(from, pips);

        let mut captures = nowhere;
        let mut meets_protected = self.land(landing, moves, &mut captures);
        let jump = self.jump_from(landing);
        if self.squares().stars != 0 {
            meets_protected = meets_protected | self.land(landing + jump, moves & !jump.is(0), &mut captures);
        }
        if rules.is_parchis() {
            captures = captures | self.make_room(moves & from.is(YARD));
            self.note_guests(from, landing, moves);
        }
        let rebounds = if rules.pairs() == Blocks::Rebound { meets_protected } else { nowhere };
        let to = (landing + jump).filled(rebounds);
        for piece in 0..MAX_PIECES {
            self.sides[0][piece] = self.sides[0][piece].replaced(chosen[piece], to);
        }
        let mut opens_column = nowhere;
        if rules.must_capture() {
            opens_column = captures & self.state[HAS_CAPTURED].is(0);
            self.state[HAS_CAPTURED] = self.state[HAS_CAPTURED].counting(opens_column);
        }

        Effects {
            landing,
            bounces: !landing.equals(self.straight_on(from, pips)),
            jump,
            rebounds,
            opens_column,
            takes_rest_home: if rules.pieces_to_win() > 0 { self.take_rest_home() } else { nowhere },
            sent_back: self.splat(0),
            again_for_six: nowhere,
            again_to_enter: nowhere,
            again_for_capture: if rules.capture_bonus() || rules.is_parchis() { captures } else { nowhere },
            again_for_home: if rules.home_bonus() || rules.is_parchis() { moves & to.is(self.home()) } else { nowhere },
            has_won: nowhere,
        }
    }

    /// Sends the enemies on `step` to their yards where a piece `lands` there, and adds those games to `captures`.
    /// Returns where it meets one that is protected.
    #[inline(always)]
    fn land(&mut self, step: L, lands: L::Mask, captures: &mut L::Mask) -> L::Mask {
        let meeting = self.meet(step, lands);
        for ahead in 1..CORNERS {
            for step in &mut self.sides[ahead] {
                let is_hit = step.equals(meeting.victims[ahead]);
                *step = step.filled(is_hit);
                *captures = *captures | is_hit;
            }
        }
        meeting.meets_protected
    }

    /// Where the first side has enough pieces home to win, its others go home too.
    #[inline(always)]
    fn take_rest_home(&mut self) -> L::Mask {
        let home = self.splat(self.home());
        // The pieces that the game lacks are home already.
        let enough = (self.rules.get().pieces_to_win() + MAX_PIECES - self.rules.get().pieces()) as u8;
        let has_enough = pieces_at(self.sides[0], home).at_least(enough);
        for step in &mut self.sides[0] {
            *step = step.replaced(has_enough, home);
        }
        has_enough
    }
}

#[inline(always)]
fn is_among<L: Lanes>(step: L, [a, b, c, d]: Side<L>) -> L::Mask {
    step.equals(a) | step.equals(b) | step.equals(c) | step.equals(d)
}
