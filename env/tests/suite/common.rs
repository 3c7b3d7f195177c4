//! Drawing games from all the rule options, and the cases of property tests.

use ludo_env::{Board, Players, RuleOption, Rules, Seed, Vocabulary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The game of a number: some have standard rules, and the others any, on each board and with any number of players.
pub fn numbered_game(number: u32) -> (Rules, Players) {
    let seed = Seed::from(number).derive(0);
    let few = [Players::TWO, Players::THREE, Players::FOUR, Players::FOUR][number as usize % 4];
    let any = Players::ALL[seed.derive(99).get() as usize % Players::ALL.len()];
    let on_standard_board = Vocabulary::ALL.without(Vocabulary::BOARDS);
    match number / 4 % 12 {
        0 => (Vocabulary::STANDARD.draw(Rules::CLASSIC, any, seed), any),
        1 | 2 => (Rules::drawn(Board::Danish, few, seed), few),
        3 => (Rules::drawn(Board::German, few, seed), few),
        4 | 5 => (Rules::drawn(Board::Parchis, any, seed), any),
        6 => (Vocabulary::COMMON.without(Vocabulary::BOARDS).draw(Rules::CLASSIC, few, seed), few),
        7 => (on_standard_board.draw(Rules::CLASSIC, few, seed), few),
        8 => (Rules::drawn(Board::Ludo, few, seed), few),
        _ => (Rules::drawn(Board::Ludo, any, seed), any),
    }
}

pub fn any_game() -> impl Strategy<Value = (Rules, Players)> {
    any::<u32>().prop_map(numbered_game)
}

/// Every combination of the options that standard rules have, with all pieces starting in the yard.
pub fn standard_rules() -> Vec<Rules> {
    let options = RuleOption::ALL.iter().take_while(|&&option| option != RuleOption::BOARD);
    let all = options.fold(vec![Rules::CLASSIC], |all, option| {
        let settings = option.range().0..=option.range().1;
        let each =
            settings.flat_map(|setting| all.iter().map(move |&rules| option.set(rules, setting.into()).unwrap()));
        each.filter(|rules| rules.is_standard()).collect()
    });
    assert_eq!(all.len(), 3072);
    all
}

/// The same cases in every run.
pub fn seeded_cases(seed: u64) -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
