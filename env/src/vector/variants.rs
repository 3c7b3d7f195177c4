//! Any rules without branches on the games, for one vector of them. Tested against [`crate::Turn`].
//!
//! It follows the layout of [`kernel`](super::kernel), which serves the basic rules faster. No closures are used here:
//! they would not inherit the instruction set.

use super::block::{Block, Bytes, LANES, Side};
use super::kernel::{HOME_BYTE, Lanes, NOWHERE, YARD_BYTE};
use crate::board::{MAX_PIECES, RING};
use crate::{Blocks, Board, Players, Squares};
use fearless_simd::prelude::*;

type Steps<S> = [<S as Simd>::u8s; MAX_PIECES];

/// What a step of the first quarter is on a board with a ring of 52. The other quarters are alike.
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
    while step < RING / 4 {
        // In the second quarter, which does not have the side's own start.
        let later = step + RING / 4;
        quarter.jumps[step as usize] = (squares.after_jump(later) - later) as u8;
        quarter.shelters[step as usize] = squares.is_shelter(later) as u8;
        step += 1;
    }
    quarter
};

#[derive(Clone, Copy)]
pub(super) struct Variant<S: Simd>(pub Lanes<S>);

/// The enemies on one of the mover's steps.
struct Meeting<S: Simd, const CORNERS: usize> {
    /// For each side, the step at which it is captured there, or nowhere.
    victims: [S::u8s; CORNERS],
    meets_protected: S::mask8s,
}

impl<S: Simd> Variant<S> {
    #[inline(always)]
    fn squares(self) -> &'static Squares {
        self.0.rules.board().squares()
    }

    #[inline(always)]
    fn none(self) -> S::mask8s {
        S::mask8s::splat(self.0.simd, false)
    }

    #[inline(always)]
    fn on_track(self, step: S::u8s) -> S::mask8s {
        step.simd_le(self.squares().last_track_step as u8)
    }

    /// `table`'s entry for a track step, and 0 for any other.
    #[inline(always)]
    fn by_quarter(self, table: [u8; 16], step: S::u8s) -> S::u8s {
        let in_half = step.min(step - 26);
        let in_quarter = self.on_track(step).select(in_half.min(in_half - 13), self.0.splat(15));
        S::u8s::block_splat(table.simd_into(self.0.simd)).swizzle_dyn_within_blocks(in_quarter)
    }

    #[inline(always)]
    fn is_finished(self, [a, b, c, d]: Steps<S>) -> S::mask8s {
        // One more makes the yard the lowest step.
        (a + 1).min(b + 1).min((c + 1).min(d + 1)).simd_gt(self.squares().goal as u8)
    }

    /// The step at which the side `corners_back` behind meets a piece at `step`.
    /// Nowhere, unless `present` and that square is on both sides' tracks.
    #[inline(always)]
    fn seen_from<const CORNERS: usize>(self, corners_back: usize, step: S::u8s, present: S::mask8s) -> S::u8s {
        let ring = self.squares().ring as u8;
        let moved = step + corners_back as u8 * (ring / CORNERS as u8);
        let wrapped = moved.min(moved - ring);
        (present & self.on_track(step.max(wrapped))).select(wrapped, self.0.splat(NOWHERE))
    }

    #[inline(always)]
    fn is_enemy<const CORNERS: usize>(self, ahead: usize) -> bool {
        ahead < CORNERS && !(self.0.rules.teams() && ahead == 2)
    }

    #[inline(always)]
    fn load<const CORNERS: usize>(self, sides: &[Side; CORNERS]) -> [Steps<S>; CORNERS] {
        let mut steps = [[self.0.splat(0); MAX_PIECES]; CORNERS];
        for (steps, side) in steps.iter_mut().zip(sides) {
            *steps = self.0.load_side(side);
        }
        steps
    }

    /// The board as the partner sees it, in the `chosen` games. Doing it twice turns it back.
    #[inline(always)]
    fn half_turned<const CORNERS: usize>(self, steps: [Steps<S>; CORNERS], chosen: S::mask8s) -> [Steps<S>; CORNERS] {
        let mut turned = steps;
        for (ahead, side) in turned.iter_mut().enumerate() {
            for (piece, step) in side.iter_mut().enumerate() {
                *step = chosen.select(steps[(ahead + 2) % CORNERS][piece], *step);
            }
        }
        turned
    }

    #[inline(always)]
    fn pieces_at(self, side: Steps<S>, step: S::u8s) -> S::u8s {
        let mut count = self.0.splat(0);
        for piece in side {
            count -= piece.simd_eq(step).to_vector().cast_unsigned();
        }
        count
    }

    #[inline(always)]
    fn is_idle(self, own: Steps<S>) -> S::mask8s {
        let squares = self.squares();
        // The yard is the highest byte.
        let hindmost = own[0].min(own[1]).min(own[2].min(own[3]));
        if !squares.one_piece_a_square {
            return hindmost.simd_ge(HOME_BYTE);
        }
        // The pieces that are out must fill the last squares.
        let mut packed_from = self.0.splat(squares.last_step as u8 + 1);
        for step in own {
            packed_from += step.simd_le(squares.last_step as u8).to_vector().cast_unsigned();
        }
        hindmost.simd_ge(packed_from)
    }

    /// Who stands on the mover's `step`, in the games where it `lands` there.
    #[inline(always)]
    fn meet<const CORNERS: usize>(
        self,
        steps: &[Steps<S>; CORNERS],
        step: S::u8s,
        lands: S::mask8s,
    ) -> Meeting<S, CORNERS> {
        let rules = self.0.rules;
        let lands = self.0.unless_safe(step, lands);
        let mut victims = [self.0.splat(NOWHERE); CORNERS];
        for ahead in 1..CORNERS {
            if self.is_enemy::<CORNERS>(ahead) {
                victims[ahead] = self.seen_from::<CORNERS>(CORNERS - ahead, step, lands);
            }
        }
        let mut meets_protected = self.none();
        if rules.pairs() == Blocks::None {
            return Meeting { victims, meets_protected };
        }
        let mut counts = [self.0.splat(0); CORNERS];
        for ahead in 1..CORNERS {
            counts[ahead] = self.pieces_at(steps[ahead], victims[ahead]);
        }
        let has_shelters = self.squares().shelters != 0;
        let shelter = if has_shelters { self.by_quarter(DANISH.shelters, step) } else { self.0.splat(0) };
        for ahead in 1..CORNERS {
            // A partner's piece, or a shelter, is as good as a second piece.
            let mut company = shelter;
            if has_shelters {
                company -= victims[ahead].simd_eq(0).to_vector().cast_unsigned();
            }
            if CORNERS == 4 && rules.teams() {
                company += counts[(ahead + 2) % CORNERS];
            }
            let is_protected = counts[ahead].simd_gt(0) & (counts[ahead] + company).simd_gt(1);
            victims[ahead] = is_protected.select(self.0.splat(NOWHERE), victims[ahead]);
            meets_protected |= is_protected;
        }
        Meeting { victims, meets_protected }
    }

    /// Lands on `step`. Returns where that captures, and where it meets a protected enemy.
    #[inline(always)]
    fn land<const CORNERS: usize>(
        self,
        steps: &mut [Steps<S>; CORNERS],
        step: S::u8s,
        lands: S::mask8s,
    ) -> (S::mask8s, S::mask8s) {
        let meeting = self.meet(steps, step, lands);
        let mut captured = self.none();
        for ahead in 1..CORNERS {
            for step in &mut steps[ahead] {
                let hit = step.simd_eq(meeting.victims[ahead]);
                *step |= hit.to_vector().cast_unsigned();
                captured |= hit;
            }
        }
        (captured, meeting.meets_protected)
    }

    /// Plays each game's action and hands on the turn.
    /// Returns a bit for each game whose mover has won; those keep their turn.
    #[inline(always)]
    pub(super) fn play<const CORNERS: usize>(
        self,
        block: &mut Block,
        sides: &mut [Side; CORNERS],
        legal: &Bytes,
        actions: &[u8; LANES],
    ) -> u64 {
        let Self(lanes) = self;
        let rules = lanes.rules;
        let has_teams = CORNERS == 4 && rules.teams();
        let mut steps = self.load(sides);
        let moves_partner = if has_teams { self.is_finished(steps[0]) } else { self.none() };
        if has_teams {
            steps = self.half_turned(steps, moves_partner);
        }

        let roll = lanes.load(&block.roll.0);
        let passes = lanes.load(&legal.0).simd_eq(0);
        let action = passes.select(lanes.splat(NOWHERE), lanes.load(actions));
        let (captured, reached_home) = self.move_piece(&mut steps, action, roll, !passes);

        let mut stays = roll.simd_eq(6);
        if rules.third_six_lost() {
            let sixes = lanes.load(&block.sixes.0);
            stays &= !sixes.simd_eq(2);
            lanes.store(stays.select(sixes + 1, lanes.splat(0)), &mut block.sixes);
        }
        if rules.three_tries() {
            let tries = lanes.load(&block.tries.0);
            let tries_again = passes & !roll.simd_eq(6) & tries.simd_lt(2) & self.is_idle(steps[0]);
            lanes.store(tries_again.select(tries + 1, lanes.splat(0)), &mut block.tries);
            stays |= tries_again;
        }
        if rules.capture_bonus() {
            stays |= captured;
        }
        if rules.home_bonus() {
            stays |= reached_home;
        }

        let mut has_won = self.is_finished(steps[0]);
        let mut next_are_out = None;
        if has_teams {
            has_won &= self.is_finished(steps[2 % CORNERS]);
            steps = self.half_turned(steps, moves_partner);
        } else if CORNERS == 4 && (rules.play_on() || lanes.players != Players::FOUR) {
            next_are_out = Some([self.is_finished(steps[1]), self.is_finished(steps[2 % CORNERS])]);
        }
        lanes.hand_on(stays | has_won, next_are_out, steps, block, sides);
        has_won.to_bitmask() << lanes.first
    }

    /// Moves the first side's piece `action`. Returns where that captures, and where it reaches home.
    #[inline(always)]
    fn move_piece<const CORNERS: usize>(
        self,
        steps: &mut [Steps<S>; CORNERS],
        action: S::u8s,
        roll: S::u8s,
        moves: S::mask8s,
    ) -> (S::mask8s, S::mask8s) {
        let Self(lanes) = self;
        let rules = lanes.rules;
        let chosen = [action.simd_eq(0), action.simd_eq(1), action.simd_eq(2), action.simd_eq(3)];
        let mut from = steps[0][0];
        for piece in 1..MAX_PIECES {
            from = chosen[piece].select(steps[0][piece], from);
        }
        let mut to = from.simd_eq(YARD_BYTE).select(lanes.splat(0), from + roll);
        if rules.bounce() {
            to = to.min(lanes.splat(2 * HOME_BYTE) - to);
        }

        let (mut captured, mut met_protected) = self.land(steps, to, moves);
        if self.squares().stars != 0 {
            let jump = self.by_quarter(DANISH.jumps, to);
            to += jump;
            let (captured_there, met_there) = self.land(steps, to, moves & jump.simd_gt(0));
            captured |= captured_there;
            met_protected |= met_there;
        }
        if rules.pairs() == Blocks::Rebound {
            to |= met_protected.to_vector().cast_unsigned();
        }
        for piece in 0..MAX_PIECES {
            steps[0][piece] = chosen[piece].select(to, steps[0][piece]);
        }

        if rules.pieces_to_win() > 0 {
            let home = lanes.splat(HOME_BYTE);
            // The pieces that the game lacks are home already.
            let enough = (rules.pieces_to_win() + MAX_PIECES - rules.pieces()) as u8;
            let finishes = self.pieces_at(steps[0], home).simd_ge(enough);
            for step in &mut steps[0] {
                *step = finishes.select(home, *step);
            }
        }
        (captured, moves & to.simd_eq(HOME_BYTE))
    }

    /// Finds the pieces that can play the roll on the board, a bit for each.
    #[inline(always)]
    pub(super) fn find_legal<const CORNERS: usize>(self, block: &Block, sides: &[Side; CORNERS], legal: &mut Bytes) {
        let Self(lanes) = self;
        let rules = lanes.rules;
        let mut steps = self.load(sides);
        if CORNERS == 4 && rules.teams() {
            steps = self.half_turned(steps, self.is_finished(steps[0]));
        }
        let own = steps[0];
        let roll = lanes.load(&block.roll.0);
        let enters = self.enters(&steps, roll);

        let mut landings = own;
        let mut can_move = [enters; MAX_PIECES];
        for (piece, step) in own.into_iter().enumerate() {
            let in_yard = step.simd_eq(YARD_BYTE);
            landings[piece] = in_yard.select(lanes.splat(0), step + roll);
            let stays_on_board = match rules.bounce() {
                true => !step.simd_eq(HOME_BYTE),
                false => landings[piece].simd_le(self.squares().last_step as u8),
            };
            can_move[piece] = stays_on_board & (enters | !in_yard);
        }
        if self.squares().one_piece_a_square {
            self.forbid_landing_on_allies(&steps, landings, &mut can_move);
        }
        if matches!(rules.pairs(), Blocks::Wall | Blocks::Passable) {
            self.forbid_blocked(&steps, landings, &mut can_move);
        }
        if rules.must_enter() {
            self.enter_first(own, &mut can_move);
        }

        let mut bits = lanes.splat(0);
        for (piece, can_move) in can_move.into_iter().enumerate() {
            bits |= can_move.to_vector().cast_unsigned() & (1u8 << piece);
        }
        if rules.third_six_lost() {
            bits = (roll.simd_eq(6) & lanes.load(&block.sixes.0).simd_eq(2)).select(lanes.splat(0), bits);
        }
        lanes.store(bits, legal);
    }

    /// Where the roll would enter a piece.
    #[inline(always)]
    fn enters<const CORNERS: usize>(self, steps: &[Steps<S>; CORNERS], roll: S::u8s) -> S::mask8s {
        let rules = self.0.rules;
        let mut enters = roll.simd_eq(6);
        if rules.enter_on_one() {
            enters |= roll.simd_eq(1);
        }
        if rules.free_entry() {
            enters |= self.is_idle(steps[0]);
        }
        if rules.pairs() == Blocks::Rebound {
            enters &= !self.meet(steps, self.0.splat(0), enters).meets_protected;
        }
        enters
    }

    #[inline(always)]
    fn forbid_landing_on_allies<const CORNERS: usize>(
        self,
        steps: &[Steps<S>; CORNERS],
        landings: Steps<S>,
        can_move: &mut [S::mask8s; MAX_PIECES],
    ) {
        for ally in 0..MAX_PIECES {
            for piece in 0..MAX_PIECES {
                if piece != ally {
                    can_move[piece] &= !landings[piece].simd_eq(steps[0][ally]);
                }
            }
            if CORNERS == 4 && self.0.rules.teams() {
                let partner = self.seen_from::<CORNERS>(2, steps[2 % CORNERS][ally], !self.none());
                for piece in 0..MAX_PIECES {
                    can_move[piece] &= !landings[piece].simd_eq(partner);
                }
            }
        }
    }

    /// Forbids landing on an enemy pair, and if that is a wall, passing it.
    #[inline(always)]
    fn forbid_blocked<const CORNERS: usize>(
        self,
        steps: &[Steps<S>; CORNERS],
        landings: Steps<S>,
        can_move: &mut [S::mask8s; MAX_PIECES],
    ) {
        let rules = self.0.rules;
        let mut first_steps = landings;
        if rules.pairs() == Blocks::Wall {
            for piece in 0..MAX_PIECES {
                first_steps[piece] = steps[0][piece] + 1;
            }
        }
        let mut nearest = [self.0.splat(u8::MAX); MAX_PIECES];
        for ahead in 1..CORNERS {
            if !self.is_enemy::<CORNERS>(ahead) {
                continue;
            }
            for step in steps[ahead] {
                let mut company = self.pieces_at(steps[ahead], step);
                if CORNERS == 4 && rules.teams() {
                    let partners_step = self.seen_from::<CORNERS>(2, step, !self.none());
                    company += self.pieces_at(steps[(ahead + 2) % CORNERS], partners_step);
                }
                let block = self.seen_from::<CORNERS>(ahead, step, self.0.unless_safe(step, company.simd_gt(1)));
                for piece in 0..MAX_PIECES {
                    nearest[piece] = nearest[piece].min(block - first_steps[piece]);
                }
            }
        }
        for piece in 0..MAX_PIECES {
            can_move[piece] &= !nearest[piece].simd_le(landings[piece] - first_steps[piece]);
        }
    }

    /// While the yard has a piece, one on the start square moves if it can, and otherwise one enters if it can.
    #[inline(always)]
    fn enter_first(self, own: Steps<S>, can_move: &mut [S::mask8s; MAX_PIECES]) {
        let mut has_waiting = self.none();
        let mut can_clear = self.none();
        let mut can_enter = self.none();
        for (step, &can_move) in own.into_iter().zip(&*can_move) {
            has_waiting |= step.simd_eq(YARD_BYTE);
            can_clear |= step.simd_eq(0) & can_move;
            can_enter |= step.simd_eq(YARD_BYTE) & can_move;
        }
        let is_bound = has_waiting & can_clear | can_enter;
        let bound_to = can_clear.select(self.0.splat(0), self.0.splat(YARD_BYTE));
        for (step, can_move) in own.into_iter().zip(can_move) {
            *can_move &= !is_bound | step.simd_eq(bound_to);
        }
    }
}
