//! What the vector environment asks of the allocator.

use ludo_env::{Players, Rules, VectorEnv};

#[test]
fn a_step_allocates_nothing_and_a_game_takes_under_128_bytes() {
    const GAMES: usize = 20_000;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (rules, mut actions) = (Rules::CLASSIC.with_pieces(2).unwrap(), vec![0; GAMES]);
    let built =
        allocation_counter::measure(|| drop(VectorEnv::without_observations(GAMES, rules, Players::FOUR, 1.into())));
    assert!((32 * GAMES as u64..128 * GAMES as u64).contains(&built.bytes_max), "{built:?}");
    let mut env = VectorEnv::new(GAMES, rules, Players::FOUR, 1.into()).unwrap();
    let play = || {
        for _ in 0..300 {
            (0..GAMES).for_each(|game| actions[game] = env.movable(game).first().unwrap_or(0) as u8);
            env.step(&actions).unwrap();
        }
    };
    assert_eq!(pool.install(|| allocation_counter::measure(play)).count_total, 0);
    assert_ne!(env.seed(0), 1.into());
}
