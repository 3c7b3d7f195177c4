//! What several tests need.

use ludo_env::{Game, Players, Position, Record, Rules};
use ludo_eval::{Match, MatchReport, Silent, Solution};
use std::sync::{Arc, LazyLock};

pub static TWO_PIECES: LazyLock<Arc<Solution>> =
    LazyLock::new(|| Arc::new(Solution::solve(pieces(2), Players::TWO, &Silent).unwrap()));

pub fn pieces(count: i64) -> Rules {
    Rules::CLASSIC.with_pieces(count).unwrap()
}

pub fn positions(rules: Rules, games: u32) -> Vec<Position> {
    let mut all = Vec::new();
    for seed in 0..games {
        let mut game = Game::new(rules, Players::TWO, seed.into());
        while !game.is_over() {
            all.push(*game.position());
            game.play(game.movable().iter().last()).unwrap();
        }
    }
    all
}

pub fn recorded(plan: &Match) -> (MatchReport, Vec<Record>) {
    let mut lines = Vec::new();
    let mut keep = |line: &str| {
        lines.push(Record::from_line(line).unwrap());
        Ok(())
    };
    (plan.attempt(&Silent, Some(&mut keep)).whole().unwrap(), lines)
}

pub fn covers([low, high]: [f64; 2], truth: f64) -> bool {
    (low..=high).contains(&truth)
}

/// The share of `trials` that hold. It is printed, for the figures in the manual.
pub fn share(what: &str, trials: impl IntoIterator<Item = bool>) -> f64 {
    let trials = Vec::from_iter(trials);
    let share = trials.iter().filter(|&&holds| holds).count() as f64 / trials.len() as f64;
    println!("{what}: {:.1}% of {}", 100.0 * share, trials.len());
    share
}

/// Checks that 95% intervals cover about as often as they say.
#[track_caller]
pub fn assert_coverage(what: &str, trials: impl IntoIterator<Item = bool>) {
    let share = share(what, trials);
    assert!((0.91..=0.99).contains(&share), "{what}: {share}");
}
