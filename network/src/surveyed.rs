//! The codes of a position's facts under any rules, from a [`Survey`].

use crate::codes::{self, ATTACKER_IS_BLOCK, Codes, IS_BLOCK, IS_CUT_OFF, IS_SECOND_ADJACENT, NO_FACTS, first_slot};
use crate::facts::REACH;
use ludo_env::bits::set_bits;
use ludo_env::board::{MAX_PIECES, MAX_SEATS, YARD, progress, wrap};
use ludo_env::{Layout, Position, Survey};

/// No gap from it is within reach.
const NOWHERE: u8 = 160;

/// One side's stacks. Each speaks through its lowest piece.
#[derive(Clone, Copy, Default)]
struct Side {
    steps: [i8; MAX_PIECES],
    /// The size of the stack that each piece speaks for, or 0.
    sizes: [u8; MAX_PIECES],
    is_block: [bool; MAX_PIECES],
    /// The step ahead of each stack that can attack.
    next_steps: [u8; MAX_PIECES],
}

impl Side {
    #[inline(always)]
    fn new(steps: [i8; MAX_PIECES], survey: &Survey, corner: usize) -> Self {
        let mut side = Self { steps, ..Self::default() };
        for (piece, step) in steps.into_iter().enumerate() {
            let is_lowest = steps[..piece].iter().fold(true, |is_lowest, &other| is_lowest & (other != step));
            side.sizes[piece] = u8::from(is_lowest) * steps.iter().map(|&other| u8::from(other == step)).sum::<u8>();
            side.is_block[piece] = survey.is_block(corner, piece);
            side.next_steps[piece] = if is_lowest & (step >= YARD) { (step + 1) as u8 } else { NOWHERE };
        }
        side
    }

    fn stacks(&self) -> impl Iterator<Item = (usize, i8)> {
        self.steps.into_iter().enumerate().filter(|&(piece, _)| self.sizes[piece] > 0)
    }

    /// The low byte of a pair or a threat with the stack of `piece` in front.
    fn in_front(&self, piece: usize) -> u8 {
        (self.steps[piece] + 1) as u8 + u8::from(self.is_block[piece]) * IS_BLOCK
    }
}

struct Writer<'a> {
    position: &'a Position,
    layout: Layout,
    survey: Survey<'a>,
    corners: usize,
    codes: &'a mut Codes,
}

/// Facts show home as the step `shown_home`.
#[inline(never)]
pub(crate) fn encode(position: &Position, shown_home: i8, codes: &mut Codes) {
    let corners = position.players().corners();
    codes[..codes::words(corners)].fill(NO_FACTS[0]);
    let mut writer = Writer { position, layout: position.layout(), survey: Survey::of(position), corners, codes };
    let mut sides = [Side::default(); MAX_SEATS];
    for corner in 0..corners {
        sides[corner] = Side::new(position.steps()[corner], &writer.survey, corner);
        writer.put_stacks(corner, &sides[corner], shown_home);
        writer.put_side(corner, &sides[corner]);
        writer.put_pairs(corner, &sides[corner]);
    }
    for victim in 0..position.players().count() {
        writer.put_threats_to(victim, &sides);
    }
}

impl Writer<'_> {
    #[inline(always)]
    fn put(&mut self, slot: usize, low: u8, high: u8) {
        let word = &mut self.codes[slot / 64];
        word.low[slot % 64] = low;
        word.high[slot % 64] = high;
    }

    #[inline(always)]
    fn put_stacks(&mut self, corner: usize, side: &Side, shown_home: i8) {
        for (piece, step) in side.stacks() {
            let shown = if step == self.layout.squares().home { shown_home } else { progress(step) };
            let hitting_faces = self.survey.hitting_faces(corner, piece).count_ones() as u8;
            let slot = first_slot(self.corners, 0, 0, corner) + piece;
            self.put(slot, (shown + 2) as u8, side.sizes[piece] - 1 + 4 * hitting_faces);
        }
    }

    #[inline(always)]
    fn put_side(&mut self, corner: usize, side: &Side) {
        let faces = self.survey.faces(corner);
        let mut playable = 0;
        let mut with_choice = 0;
        let mut loose = 0;
        for (piece, _) in side.stacks() {
            with_choice |= playable & faces[piece];
            playable |= faces[piece];
            loose |= if side.is_block[piece] { 0 } else { faces[piece] };
        }
        let count = |faces: u8| faces.count_ones() as u8;
        let position = self.position;
        let is_second_adjacent = corner == 1 && self.layout.corners() > self.corners;
        let roller = if corner == position.turn() { codes::roller(position.sixes(), position.tries()) } else { 0 };
        let low = 1 + count(playable) + 8 * count(playable & !with_choice);
        let low = low + u8::from(is_second_adjacent) * IS_SECOND_ADJACENT;
        self.put(first_slot(self.corners, 0, 1, corner), low, count(playable & !loose) + 8 * roller);
    }

    /// Each two pieces have a slot of their own, so that a pair that has not changed stays where it was.
    #[inline(always)]
    fn put_pairs(&mut self, corner: usize, side: &Side) {
        const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        for (index, (one, other)) in PAIRS.into_iter().enumerate() {
            let (front, back) = if side.steps[one] > side.steps[other] { (one, other) } else { (other, one) };
            let gap = (side.steps[front] - side.steps[back] - 1) as u8;
            let are_on_board = (side.steps[back] >= 0) & (side.steps[front] != self.layout.squares().home);
            if (usize::from(gap) < REACH) & are_on_board & (side.sizes[one].min(side.sizes[other]) > 0) {
                let slot = first_slot(self.corners, 0, 2 + index / MAX_PIECES, corner) + index % MAX_PIECES;
                self.put(slot, side.in_front(front), gap);
            }
        }
    }

    #[inline(always)]
    fn put_threats_to(&mut self, victim: usize, sides: &[Side; MAX_SEATS]) {
        for (victim_piece, step) in sides[victim].stacks() {
            if step < 0 || !self.survey.is_unsafe(victim, victim_piece) {
                continue;
            }
            for attacker in self.survey.enemies(victim) {
                let met_at = self.layout.step_seen_by(attacker, victim, step) as u8;
                let is_met = met_at <= self.layout.squares().last_track_step as u8;
                let gaps = sides[attacker].next_steps.map(|next| met_at.wrapping_sub(next));
                let is_near = |piece: usize| u64::from(is_met & (usize::from(gaps[piece]) < REACH)) << piece;
                for piece in set_bits((0..MAX_PIECES).map(is_near).sum()) {
                    let is_cut_off = self.survey.gap_to_wall(attacker, piece) < gaps[piece];
                    let flags = u8::from(is_cut_off) * IS_CUT_OFF
                        + u8::from(sides[attacker].is_block[piece]) * ATTACKER_IS_BLOCK;
                    let ahead = wrap(self.corners + victim - attacker, self.corners);
                    let slot = first_slot(self.corners, ahead, victim_piece, attacker) + piece;
                    self.put(slot, sides[victim].in_front(victim_piece), gaps[piece] | flags);
                }
            }
        }
    }
}
