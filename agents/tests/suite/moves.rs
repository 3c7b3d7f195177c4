//! What a move does, against the plain rules.

use crate::common::{any_game, random_game};
use crate::literal_facts;
use ludo_agents::moves::{self, FEATURE_NAMES};
use ludo_agents::{Baseline, Chance};
use ludo_env::board::progress;
use ludo_env::{Position, Roll, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn feature(features: &moves::Features, name: &str) -> f32 {
    features[FEATURE_NAMES.iter().position(|&other| other == name).unwrap()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_faces_that_hit_are_the_networks_plain_facts((rules, players, seed) in any_game()) {
        for (position, _) in random_game(rules, players, seed) {
            for seat in 0..players.count() {
                for stack in literal_facts::stacks(&position, seat).filter(|stack| stack.step != stack.extent.home) {
                    let shown_there = position.steps()[seat].into_iter().filter(|&step| progress(step) == stack.step);
                    let mut found = shown_there.map(|step| moves::hitting_faces(&position, seat, step) as usize);
                    prop_assert!(found.any(|faces| faces == stack.hitting_faces), "{:?} {:?}", position, stack);
                }
            }
        }
    }

    #[test]
    fn features_are_scaled_and_describe_the_move_as_played((rules, players, seed) in any_game()) {
        for (position, roll) in random_game(rules, players, seed) {
            for (piece, features) in moves::features(&position, roll).iter().enumerate() {
                prop_assert!(features.iter().all(|number| (0.0..=1.0).contains(number)));
                let Ok(played) = position.options().play(piece, roll) else {
                    prop_assert_eq!(features, &moves::Features::default());
                    continue;
                };
                let danger = moves::hitting_faces(&played.position, played.seat, played.to);
                prop_assert_eq!(feature(features, "danger_after"), danger as f32 / 6.0);
                prop_assert_eq!(feature(features, "to"), f32::from(progress(played.to) + 1) / f32::from(position.squares().last_step + 1));
                prop_assert_eq!(feature(features, "captures") == 1.0, played.captures().count() > 0);
            }
        }
    }

    /// Its policy comes from the list of preferences, and its choice from the short cut.
    #[test]
    fn medium_chooses_as_its_preferences_say((rules, players, seed) in any_game()) {
        let mut medium = Baseline::Medium.spec().instantiate();
        for (position, roll) in random_game(rules, players, seed) {
            if position.options().movable(roll).len() > 1 {
                let piece = medium.choose(&position, roll, &mut Chance::new(0.into())).unwrap();
                prop_assert_eq!(medium.policy(&position, roll).unwrap()[piece], 1.0, "{:?} {}", position, roll);
            }
        }
    }
}

#[test]
fn a_worked_position_has_these_features() {
    // The enemy stands on the mover's steps 8, 23 and 0.
    let position = Position::from_steps(Rules::CLASSIC, &[[10, 10, 13, 20], [34, 49, 26, -1]], 0, 0).unwrap();
    let all = moves::features(&position, Roll::try_from(3).unwrap());
    let of = |name| all.map(|features| feature(&features, name));
    let sixths = |name| of(name).map(|share| (6.0 * share).round() as u8);
    assert_eq!(of("breaks_block"), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(of("makes_block"), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(of("captures"), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(of("captured_progress")[3], 50.0 / 57.0);
    assert_eq!(sixths("chasers_before"), [1, 1, 0, 1]);
    assert_eq!(sixths("chasers_after"), [0, 0, 1, 0]);
    assert_eq!(sixths("targets_before"), [0, 0, 0, 1]);
    // The piece left on step 10 is two ahead of an enemy.
    assert_eq!(of("progress_at_risk")[0], 11.0 / 6.0 / 57.0);
}
