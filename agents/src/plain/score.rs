//! The hand-written score on bit masks.

use crate::score::variants;
use crate::score::weights::{self, DENIED_FACE, IN_BLOCK, LOST_FACE, OFF_TRACK_STEPS, STEP, YARD_STEPS};
use crate::{Evaluator, Values};
use ludo_env::board::{HOME, LAST_TRACK_STEP, YARD};
use ludo_env::{Blocks, Position, Rules};

const ALL_FACES: u64 = 0b11_1111;
const SIX: u64 = 0b10_0000;

/// The same values as [`crate::Score`].
#[derive(Clone, Copy, Debug)]
pub struct Score;

/// What a side can do next. Each `u64` has a bit for each of its own steps.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// For each piece on the board, where one roll takes it: now, after a spare six, and after its own six.
    pieces: [[u64; 3]; 4],
    /// The faces that enter a piece: now, and after a spare six.
    entering: [u64; 2],
    anywhere: u64,
    lost_faces: u32,
    denied_faces: u32,
}

fn reach(position: &Position, seat: usize, enemy_blocks: u64) -> Reach {
    let (rules, steps) = (position.rules(), position.steps()[seat]);
    let unblocked = |step: i8| {
        let ahead = enemy_blocks >> (step + 1);
        ALL_FACES & if rules.blocks() == Blocks::Wall { ahead.wrapping_sub(1) & !ahead } else { !ahead }
    };
    let (playable, playable_after_six) = match if seat == position.turn() { position.sixes() } else { 0 } {
        0 => (ALL_FACES, ALL_FACES),
        1 => (ALL_FACES, ALL_FACES & !SIX),
        _ => (ALL_FACES & !SIX, 0),
    };
    let enters_freely = rules.free_entry() && steps.iter().all(|&step| step == YARD || step == HOME);
    let entry_faces = if enters_freely { ALL_FACES } else { SIX | u64::from(rules.enter_on_one()) };
    let mut reach = Reach::default();
    let faces = steps.map(|step| {
        let open = playable & if step == YARD { entry_faces } else { (1 << (HOME - step)) - 1 };
        let faces = if step == YARD { open * (!enemy_blocks & 1) } else { open & unblocked(step) };
        reach.denied_faces += if open == faces { 0 } else { (open & !faces).count_ones() };
        faces
    });
    if !position.has_finished(seat) {
        reach.lost_faces = 6 - faces.iter().fold(0, |all, faces| all | faces).count_ones();
    }
    let sixes_usable = faces.iter().filter(|&faces| faces & SIX != 0).count();
    for ((step, faces), reached) in steps.into_iter().zip(faces).zip(&mut reach.pieces) {
        let spare = if faces & SIX != 0 && sixes_usable == 1 { 0 } else { faces & playable_after_six };
        let landing = if step == YARD { 0 } else { step + 6 };
        if faces & SIX != 0 {
            reached[2] = (unblocked(landing) & playable_after_six) << (landing + 1);
        }
        if step == YARD {
            reach.entering = [reach.entering[0] | faces, reach.entering[1] | spare];
        } else {
            (reached[0], reached[1]) = (faces << (step + 1), spare << (step + 1));
        }
        reach.anywhere |= reached[0] | reached[2] | u64::from(step == YARD);
    }
    reach
}

/// The ways in 36 to hit a piece at the attacker's step `target`.
fn ways_to_hit(steps: [i8; 4], reach: &Reach, target: i8) -> i32 {
    let [mut at_once, mut after_six] = if target == 0 { reach.entering } else { [0; 2] };
    for (step, [now, after_spare_six, after_own_six]) in steps.into_iter().zip(reach.pieces) {
        let landing = if step == YARD { 0 } else { step + 6 };
        at_once |= (now & 1 << target) >> (step + 1);
        after_six |= (after_spare_six & 1 << target) >> (step + 1) | (after_own_six & 1 << target) >> (landing + 1);
    }
    (6 * at_once.count_ones() + if at_once & SIX == 0 { after_six.count_ones() } else { 0 }) as i32
}

fn score(position: &Position) -> Values {
    let (rules, players, seats) = (position.rules(), position.players(), position.players().count());
    let layout = Rules::CLASSIC.layout_on_four_arms(players);
    let (mut exposed, mut blocks) = ([0; 4], [0; 4]);
    for seat in 0..seats {
        let (held, stacked) = position.occupancy(seat, LAST_TRACK_STEP);
        blocks[seat] = if rules.blocks() == Blocks::None { 0 } else { stacked & !rules.standard_safe_steps() };
        exposed[seat] = held & !rules.standard_safe_steps() & !blocks[seat];
    }
    let others = |seat: usize| (seat + 1..seats).chain(0..seat);
    let (mut reaches, mut threatened) = ([Reach::default(); 4], [0; 4]);
    for seat in 0..seats {
        let enemy_blocks = others(seat).fold(0, |all, enemy| all | layout.steps_seen_by(seat, enemy, blocks[enemy]));
        reaches[seat] = reach(position, seat, enemy_blocks);
        reaches[seat].anywhere &= ludo_env::board::TRACK_STEPS;
        for victim in others(seat).filter(|&victim| weights::hit(victim != position.turn(), seats) != 0) {
            threatened[victim] |= exposed[victim] & layout.steps_seen_by(victim, seat, reaches[seat].anywhere);
        }
    }
    let wait = |seat: usize| seat.wrapping_sub(position.turn()) % 4;
    let mut worth = [0; 4];
    for seat in 0..seats {
        let mut in_block = 0;
        for step in position.steps()[seat] {
            worth[seat] += STEP * if step == YARD { -i32::from(YARD_STEPS) } else { step.into() };
            worth[seat] += if step > LAST_TRACK_STEP { STEP * OFF_TRACK_STEPS } else { 0 };
            in_block += (blocks[seat] >> (step & 63) & 1) as i32;
            if threatened[seat] >> (step & 63) & 1 == 0 {
                continue;
            }
            let mut hit = 0;
            for enemy in others(seat) {
                let target = layout.step_seen_by(enemy, seat, step);
                if reaches[enemy].anywhere >> target & 1 != 0 {
                    let weight = weights::hit(wait(enemy) < wait(seat), seats);
                    let chance = ways_to_hit(position.steps()[enemy], &reaches[enemy], target) * i32::from(weight);
                    hit += chance - ((((hit * chance) >> 4) * 28) >> 8);
                }
            }
            worth[seat] -= hit * (i32::from(step) + i32::from(YARD_STEPS));
        }
        worth[seat] += (seats as i32 - 2) * (in_block * IN_BLOCK - reaches[seat].denied_faces as i32 * DENIED_FACE)
            - reaches[seat].lost_faces as i32 * LOST_FACE;
    }
    let total: i32 = worth.iter().sum();
    std::array::from_fn(|seat| if seat < seats { (worth[seat] * seats as i32 - total) as f32 } else { 0.0 })
}

impl Evaluator for Score {
    #[inline]
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            *values = if position.is_standard() { score(position) } else { variants::score(position) };
        }
    }
}
