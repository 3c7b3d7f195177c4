//! An agent's answers for a caller that keeps its own game, and gives the rules and a position each time.

use crate::status::{guarded, present};
use crate::{LudoAgent, LudoChances, LudoPosition, LudoRules, LudoSearch, LudoStatus};
use std::mem::MaybeUninit;

impl LudoSearch {
    fn at_depth(depth: i32) -> Self {
        Self { depth, ..Self::default() }
    }
}

/// The piece to move, or -1 if none can. `depth` is an evaluator's rolls searched, 1 to 6, or 0 for the usual 3;
/// a baseline takes 0. `seed` feeds only the agent's own randomness: any number will do, but give another for each move.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_choose(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    depth: i32,
    seed: u64,
    piece: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(piece, || {
        let position = LudoPosition::read(rules, position)?;
        let roll = position.roll(roll.into())?;
        present(agent, "the agent")?.choose(&position, roll, &LudoSearch { seed, ..LudoSearch::at_depth(depth) })
    })
}

/// Each seat's chance to win, before the side to move rolls. Depth 1 is the evaluator's own word.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_evaluate(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    depth: i32,
    by_seat: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_seat, || {
        let position = LudoPosition::read(rules, position)?;
        present(agent, "the agent")?.evaluate(&position, &LudoSearch::at_depth(depth))
    })
}

/// The mover's chance to win after each piece plays `roll`, for a hint.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_move_values(
    agent: Option<&mut LudoAgent>,
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    depth: i32,
    by_piece: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_piece, || {
        let position = LudoPosition::read(rules, position)?;
        let roll = position.roll(roll.into())?;
        let judge = present(agent, "the agent")?.judge(&position, &LudoSearch::at_depth(depth))?;
        let values = judge.move_values(&position, roll);
        let chance = |piece: usize| Some((*values.get(piece)?)?[position.turn()]);
        Ok(LudoChances { win: std::array::from_fn(|piece| chance(piece).unwrap_or(-1.0)) })
    })
}
