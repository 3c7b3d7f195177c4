//! The learners on the processor against burn's autodiff and Adam.

use super::*;
use crate::samples::LOG_CHANCE_FLOOR;
use crate::self_play::SelfPlay;
use crate::{Overrides, first_weights};
use ludo_agents::Network;
use ludo_env::Rules;
use ludo_eval::Silent;

fn states_after_three_steps(overrides: &Overrides) -> [LearnerState; 3] {
    let settings = Settings::new(&overrides.clone().with("batch_size", 300).with("warm_up_steps", 2)).unwrap();
    let start = LearnerState::new(first_weights::draw(settings.description().unwrap(), 1.into()));
    let network = Network::new(start.weights.clone(), settings.rules).unwrap();
    let mut samples = SelfPlay::new(&settings, None).play_whole(&network, 0..12, &Silent).unwrap().samples;
    samples.truncate(900);
    assert_eq!(samples.len(), 900);
    let [(ours, our_loss), (burns, burns_loss)] = [None, Some(Device::flex())].map(|device| {
        let mut learner = Learner::resuming(&start, &settings, device);
        let pass = learner.learn_checked(&samples, Groups::of_rolls(settings.difference_weight), 1e-4, 2.into());
        (learner.state(), pass.mean_loss)
    });
    let positions = Vec::from_iter(samples.iter().step_by(9).map(|sample| sample.position));
    for (position, found) in
        positions.iter().zip(crate::Model::new(&ours.weights, &burn::tensor::Device::flex()).win_chances(&positions))
    {
        assert!(
            found
                .iter()
                .zip(ours.weights.win_chances(position))
                .all(|(found, expected)| (found - expected).abs() < 1e-5)
        );
    }
    assert!((our_loss / burns_loss - 1.0).abs() < 1e-4, "{our_loss} is not {burns_loss}");
    [start, ours, burns]
}

/// The length of the difference between two lists, less a common start, beside the length of the second.
fn relative_gap(start: &[f32], found: &[f32], expected: &[f32]) -> f32 {
    let distance = |from: &[f32]| from.iter().zip(expected).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt();
    distance(found) / distance(start)
}

#[test]
fn the_sparse_learners_take_burns_steps() {
    let list = |numbers: &[i64]| toml::Value::from(numbers.to_vec());
    let play_on = toml::Value::try_from(Rules::STARS.with_play_on(true)).unwrap();
    let usual = Overrides::new();
    let three = usual.clone().with("players", 3).with("rules", play_on);
    for overrides in [
        usual.clone(),
        usual.clone().with("players", 4).with("widths", list(&[40])).with("activation", "clipped_relu"),
        three.clone().with("widths", list(&[70, 20, 20, 50])).with("activation", "silu,tanh,squared_relu,relu"),
        three.clone().with("views", "mover").with("inputs", "places,rules,threats").with("layer_rates", "2,1,3"),
        three.clone().with("difference_weight", 3).with("beta_2", 0.9),
        usual.clone().with("players", 5).with("rules", "parchis").with("widths", list(&[24, 16])),
        usual.clone().with("players", 6).with("widths", list(&[24, 16])),
        usual.clone().with("inputs", "v1").with("views", "mover"),
        usual.clone().with("format_version", 1),
        three.with("format_version", 1).with("width", 70).with("second_width", 20),
    ] {
        let [start, ours, burns] = states_after_three_steps(&overrides).map(|state| {
            let [first, second] = state.moments;
            [state.weights, first, second]
        });
        for part in 0..3 {
            for ((start, found), expected) in start[part].layers().zip(ours[part].layers()).zip(burns[part].layers()) {
                let gaps = [
                    relative_gap(start.weight, found.weight, expected.weight),
                    relative_gap(start.bias, found.bias, expected.bias),
                ];
                assert!(gaps.iter().all(|&gap| gap < 0.02), "{overrides:?} {} {part}: {gaps:?}", start.matrix.name);
            }
        }
    }
}

#[test]
fn the_rows_of_inputs_that_were_never_on_stay_as_they_were() {
    let [start, ours, _] = states_after_three_steps(&Overrides::new().with("inputs", "places,rules"));
    let [before, after] = [&start, &ours].map(|state| state.weights.layers().next().unwrap());
    let places = 64 * 2 * before.matrix.columns;
    assert!(before.weight[..places] != after.weight[..places] && before.weight[places..] == after.weight[places..]);
}

#[test]
fn a_target_below_zero_does_not_drive_a_chance_down_for_ever() {
    let settings = Settings::new(&Overrides::new().with("warm_up_steps", 1).with("batch_size", 1)).unwrap();
    let start = LearnerState::new(first_weights::draw(settings.description().unwrap(), 1.into()));
    let position = ludo_env::Position::start(settings.rules, settings.players, 0);
    let sample = Sample { position, target: [-0.1, 1.1, 0.0, 0.0, 0.0, 0.0] };
    for device in [None, Some(Device::flex())] {
        let mut learner = Learner::resuming(&start, &settings, device);
        learner.learn_checked(&[sample; 150], Groups::NONE, 1e-3, 2.into());
        let loss = learner.learn_checked(&[sample], Groups::NONE, 1e-3, 2.into()).mean_loss;
        assert!((loss - 0.1 * f64::from(LOG_CHANCE_FLOOR)).abs() < 1e-3, "{loss}");
    }
}

#[test]
fn a_group_keeps_its_mean_error_and_has_its_differences_weighed() {
    let sample = |turn| Sample {
        position: ludo_env::Position::start(Rules::CLASSIC, ludo_env::Players::TWO, turn),
        target: Default::default(),
    };
    // Seat 0 is overrated by 0.3 and by 0.1. The second position shows that from seat 1.
    let mut gradients = [[0.3, -0.3, 0.0, 0.0, 0.0, 0.0], [-0.1, 0.1, 0.0, 0.0, 0.0, 0.0]];
    Groups::of_rolls(4.0).weigh(&[sample(0), sample(1)], &mut gradients);
    let expected = [0.6, -0.6, 0.0, 0.0, 0.0, 0.0, 0.2, -0.2];
    assert!(gradients.as_flattened().iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6));
}
