//! The codes of a position's facts under any rules, from a [`Survey`].

use crate::codes::{self, ATTACKER_IS_BLOCK, Codes, IS_BLOCK, IS_CUT_OFF, IS_SECOND_ADJACENT, NO_FACTS, Slots};
use crate::facts::REACH;
use ludo_env::bits::set_bits;
use ludo_env::board::{HOME, MAX_PIECES, MAX_SEATS, progress};
use ludo_env::{Blocks, Position, Survey};

/// The slots of a block, one for each piece of each corner.
const BLOCK: usize = MAX_SEATS * MAX_PIECES;

/// One side's stacks. Each speaks through its lowest piece.
#[derive(Clone, Copy, Default)]
struct Side {
    steps: [i8; MAX_PIECES],
    /// The size of the stack that each piece speaks for, or 0.
    sizes: [u8; MAX_PIECES],
    protected: u64,
    /// Bit 0 is the yard, and bit n + 1 is step n.
    places: u64,
}

impl Side {
    fn new(steps: [i8; MAX_PIECES], protected: u64) -> Self {
        let mut side = Self { steps, protected, ..Self::default() };
        for (size, step) in side.sizes.iter_mut().zip(steps) {
            let place = 1 << ((step + 1) & 63);
            let is_lowest = side.places & place == 0;
            *size = u8::from(is_lowest) * steps.iter().map(|&other| u8::from(other == step)).sum::<u8>();
            side.places |= place;
        }
        side
    }

    fn stacks(&self) -> impl Iterator<Item = (usize, i8)> {
        self.steps.into_iter().enumerate().filter(|&(piece, _)| self.sizes[piece] > 0)
    }

    fn is_block(&self, step: i8) -> bool {
        self.protected >> (step & 63) & 1 != 0
    }

    /// The low byte of a pair or a threat with the stack at `step` in front.
    fn in_front(&self, step: i8) -> u8 {
        (step + 1) as u8 + u8::from(self.is_block(step)) * IS_BLOCK
    }

    /// The steps of its stacks within reach behind `step`, the yard included.
    fn behind(&self, step: i8) -> impl Iterator<Item = i8> + use<> {
        // Bit 63 is the step just behind.
        let near = self.places << (63 - step) & u64::MAX << (64 - REACH);
        set_bits(near).map(move |bit| step + bit as i8 - 64)
    }
}

impl Slots {
    fn put(&mut self, slot: usize, low: u8, high: u8) {
        self.low[slot % 64] = low;
        self.high[slot % 64] = high;
    }
}

#[inline(never)]
pub(crate) fn encode(position: &Position, codes: &mut Codes) {
    let corners = position.players().corners();
    let survey = Survey::of(position);
    let mut sides = [Side::default(); MAX_SEATS];
    for corner in 0..corners {
        sides[corner] = Side::new(position.steps()[corner], survey.protected(corner));
        codes[corner] = NO_FACTS[0];
    }
    for (corner, side) in sides[..corners].iter().enumerate() {
        let first = MAX_PIECES * corner;
        for (piece, step) in side.stacks() {
            let hitting_faces = survey.hitting_faces(corner, piece).count_ones() as u8;
            codes[0].put(first + piece, (progress(step) + 2) as u8, side.sizes[piece] - 1 + 4 * hitting_faces);
        }
        let (low, high) = side_code(position, corner, side, survey.faces(corner));
        codes[0].put(BLOCK + first, low, high);
        put_pairs(side, 2 * BLOCK + first, &mut codes[0]);
        if corner < position.players().count() {
            put_threats_by(corner, position, &survey, &sides, codes);
        }
    }
}

fn side_code(position: &Position, corner: usize, side: &Side, faces: [u8; MAX_PIECES]) -> (u8, u8) {
    let mut playable = 0;
    let mut with_choice = 0;
    let mut loose = 0;
    for (piece, step) in side.stacks() {
        with_choice |= playable & faces[piece];
        playable |= faces[piece];
        loose |= if side.is_block(step) { 0 } else { faces[piece] };
    }
    let count = |faces: u8| faces.count_ones() as u8;
    let is_second_adjacent = corner == 1 && position.layout().corners() > position.players().corners();
    let roller = if corner == position.turn() { codes::roller(position.sixes(), position.tries()) } else { 0 };
    (
        1 + count(playable) + 8 * count(playable & !with_choice) + u8::from(is_second_adjacent) * IS_SECOND_ADJACENT,
        count(playable & !loose) + 8 * roller,
    )
}

/// Each two pieces have a slot of their own, so that a pair that has not changed stays where it was.
fn put_pairs(side: &Side, first: usize, slots: &mut Slots) {
    const PAIRS: [(usize, usize, usize); 6] =
        [(0, 1, 0), (0, 2, 1), (0, 3, 2), (1, 2, 3), (1, 3, BLOCK), (2, 3, BLOCK + 1)];
    for (one, other, slot) in PAIRS {
        let front = side.steps[one].max(side.steps[other]);
        let back = side.steps[one].min(side.steps[other]);
        let gap = (front - back - 1) as u8;
        if (usize::from(gap) < REACH) & (back >= 0) & (front != HOME) & (side.sizes[one].min(side.sizes[other]) > 0) {
            slots.put(first + slot, side.in_front(front), gap);
        }
    }
}

fn put_threats_by(attacker: usize, position: &Position, survey: &Survey, sides: &[Side; MAX_SEATS], codes: &mut Codes) {
    let layout = position.layout();
    let own = &sides[attacker];
    let mut walls = 0;
    if position.rules().pairs() == Blocks::Wall {
        for enemy in survey.enemies(attacker) {
            walls |= layout.steps_seen_by(attacker, enemy, survey.protected(enemy));
        }
    }
    for victim in survey.enemies(attacker) {
        let slots = &mut codes[victim.wrapping_sub(attacker) & (position.players().corners() - 1)];
        for (victim_piece, step) in sides[victim].stacks() {
            let met_at = layout.step_seen_by(attacker, victim, step);
            let is_unsafe = step >= 0 && survey.unsafe_steps(victim) >> step & 1 != 0;
            if !is_unsafe || !(0..=layout.squares().last_track_step).contains(&met_at) {
                continue;
            }
            for from in own.behind(met_at) {
                let gap = met_at - from - 1;
                let is_cut_off = walls >> (from + 1) & ((1 << gap) - 1) != 0;
                let flags = u8::from(is_cut_off) * IS_CUT_OFF + u8::from(own.is_block(from)) * ATTACKER_IS_BLOCK;
                let piece = own.steps.iter().position(|&step| step == from).unwrap_or(0);
                let slot = BLOCK * victim_piece + MAX_PIECES * attacker + piece;
                slots.put(slot, sides[victim].in_front(step), gap as u8 | flags);
            }
        }
    }
}
