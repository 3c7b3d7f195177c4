//! The die's rolls for a seed never change. The vectors come from a separate implementation of `docs/die.md`.

use ludo_env::{Die, Players, Seed};

/// A seed, its first twenty rolls, its roll number 1,000,000, and who starts with 2, 3 and 4 players.
const VECTORS: [(u64, &str, u8, [usize; 3]); 4] = [
    (0, "53363435222125452561", 3, [0, 2, 2]),
    (1, "43356314446544231252", 3, [1, 1, 0]),
    (42, "53356551242124512433", 3, [1, 0, 1]),
    ((1 << 53) - 1, "36125425445442162356", 1, [1, 2, 3]),
];

#[test]
fn the_test_vectors_hold() {
    for (seed, first_rolls, millionth, starters) in VECTORS {
        let seed = Seed::try_from(seed).unwrap();
        let mut die = Die::new(seed);
        assert_eq!(String::from_iter((0..20).map(|_| die.roll().to_string())), first_rolls);
        assert_eq!(String::from_iter((0..20).map(|number| Die::at(seed, number).roll().to_string())), first_rolls);
        assert_eq!(Die::at(seed, 1_000_000).roll().get(), millionth);
        assert_eq!(Players::UP_TO_FOUR.map(|players| Die::starter(seed, players)), starters);
    }
}

#[test]
fn neighbouring_seeds_and_the_roll_off_are_unrelated() {
    const SEEDS: u32 = 144_000;
    let mut counts = [0.0f64; 144];
    for seed in (0..SEEDS).map(Seed::from) {
        counts[Die::starter(seed, Players::FOUR) * 36
            + Die::new(seed).roll().index() * 6
            + Die::new(seed.plus(1)).roll().index()] += 1.0;
    }
    let chi_squared: f64 = counts.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
    // 143 degrees of freedom: 99.9% of fair dice stay below 201.
    assert!(chi_squared < 201.0, "{chi_squared}");
}
