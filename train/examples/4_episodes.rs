//! A learner's loop in Rust: episodes against a pool, with a policy that prefers captures, then entering, then progress.

use ludo_agents::moves::FEATURE_NAMES;
use ludo_agents::{Baseline, Pool};
use ludo_env::{Players, Rules, Seed};
use ludo_eval::Silent;
use ludo_eval::episodes::{Episodes, Options, View};

const GAMES: usize = 256;

fn policy(view: View) -> i64 {
    let column = |name| FEATURE_NAMES.iter().position(|&other| other == name).expect("it is a feature");
    let scores = view
        .move_features()
        .map(|of| of[column("legal")] + 2.0 * of[column("captures")] + of[column("enters")] + of[column("to")]);
    (0..4).max_by(|&one, &other| scores[one].total_cmp(&scores[other])).unwrap_or(0) as i64
}

fn main() -> Result<(), ludo_eval::Error> {
    let pool = Pool::new(vec![(Baseline::Beginner.spec(), 3.0), (Baseline::Random.spec(), 1.0)])?;
    let mut episodes = Episodes::new(GAMES, (Rules::CLASSIC, Players::TWO), Some(pool), Options::default())?;
    episodes.reset((0..GAMES).map(|game| (game, Some(Seed::from(game as u32)))), &Silent)?;

    let mut wins = 0;
    let mut ended = 0;
    while ended < 2000 {
        let actions = Vec::from_iter((0..GAMES).map(|game| policy(episodes.view(game))));
        let outcome = episodes.step(&actions, &Silent)?;
        wins += outcome.own_rewards.iter().filter(|&&reward| reward > 0.0).count();
        ended += outcome.terminated.iter().filter(|&&is_over| is_over).count();
    }
    println!("won {wins} of {ended} episodes");
    assert!(wins > ended * 6 / 10);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
