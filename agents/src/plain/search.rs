//! Recursive expectimax that tries stacked pieces once and skips forced moves.

use crate::evaluator::won_under;
use crate::{Evaluator, Values};
use ludo_env::{Position, Roll, Turn};

/// The best piece for `roll` with `depth` rolls searched, the one on the board included.
pub fn best_piece(evaluator: &(impl Evaluator + ?Sized), position: &Position, roll: Roll, depth: u32) -> Option<usize> {
    let options = position.options();
    match options.choices(roll) {
        choices if choices.len() < 2 => choices.first(),
        _ => best(evaluator, position, &options, roll, depth - 1).map(|(piece, _)| piece),
    }
}

/// The values of a game in progress, with `rolls` rolls looked ahead.
pub fn evaluate(evaluator: &(impl Evaluator + ?Sized), position: &Position, rolls: u32) -> Values {
    sum_over_rolls(evaluator, position, rolls).map(|sum| sum / 6u32.pow(rolls) as f32)
}

fn sum_over_rolls(evaluator: &(impl Evaluator + ?Sized), position: &Position, rolls: u32) -> Values {
    let mut sum = Values::default();
    if rolls == 0 {
        evaluator.evaluate(std::slice::from_ref(position), std::slice::from_mut(&mut sum));
        return sum;
    }
    let options = position.options();
    for roll in position.rolls() {
        let values = match best(evaluator, position, &options, roll, rolls - 1) {
            Some((_, values)) => values,
            None => sum_over_rolls(evaluator, &options.pass(roll).expect("no piece can move"), rolls - 1),
        };
        sum = std::array::from_fn(|seat| sum[seat] + values[seat]);
    }
    sum
}

fn best(
    evaluator: &(impl Evaluator + ?Sized),
    position: &Position,
    options: &Turn,
    roll: Roll,
    rolls: u32,
) -> Option<(usize, Values)> {
    let (mover, mut after) = (position.turn(), *position);
    let mut best: Option<(usize, Values)> = None;
    for piece in options.choices(roll).iter() {
        options.play_into(piece, roll, &mut after).expect("a legal move");
        let values = match after.has_won(mover) {
            true => won_under(position.rules(), evaluator, mover).map(|value| value * 6u32.pow(rolls) as f32),
            false => sum_over_rolls(evaluator, &after, rolls),
        };
        if best.is_none_or(|(_, best)| values[mover] > best[mover]) {
            best = Some((piece, values));
        }
    }
    best
}
