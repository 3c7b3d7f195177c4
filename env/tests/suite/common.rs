//! Drawing games from all the rule options.

use ludo_env::{Board, Players, Rules, Seed};
use proptest::prelude::*;

/// The game of a number: a quarter have standard rules, and the others any, on each board.
pub fn numbered_game(number: u32) -> (Rules, Players) {
    let seed = Seed::from(number).derive(0);
    let players = [Players::TWO, Players::THREE, Players::FOUR, Players::FOUR][number as usize % 4];
    let rules = match number / 4 % 8 {
        0 | 1 => Rules::drawn(Board::Ludo, players, seed).standard_part(),
        2 | 3 => Rules::drawn(Board::Danish, players, seed),
        4 => Rules::drawn(Board::German, players, seed),
        _ => Rules::drawn(Board::Ludo, players, seed),
    };
    (rules, players)
}

pub fn any_game() -> impl Strategy<Value = (Rules, Players)> {
    any::<u32>().prop_map(numbered_game)
}
