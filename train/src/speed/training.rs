//! Self-play games a second, learning included.

use super::{Bench, Comparison, check};
use crate::learner::LearnerState;
use crate::self_play::SelfPlay;
use crate::trainer::Trainer;
use crate::{Overrides, Settings};
use ludo_agents::Network;
use ludo_eval::Library;
use ludo_jobs::{Result, Silent};
use serde::Serialize;

/// The games that tell how many rolls make a game.
const GAMES_FOR_LENGTH: u64 = 128;
/// The length of the run that the rounds are taken from.
const SECONDS: f64 = 1e6;

/// Training's throughput, on all threads of the current pool.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrainingSpeed {
    /// Games a second. The baseline does the whole backward pass in burn.
    pub training: Comparison,
    /// The loss of the last round.
    pub training_loss: f64,
}

/// Measures training on default settings from `network`'s weights, so that games have their usual length.
pub fn training(bench: &Bench, network: &Network) -> Result<TrainingSpeed> {
    let mut settings = Settings::new(&Overrides::new().with("seconds", SECONDS))?.describing(network.description());
    (settings.rules, settings.players, settings.seed) = (bench.rules, bench.players, bench.seed);
    let library = Library::new(&Silent);
    let start = Trainer::new(&settings, None, None, &library)?.checkpoint(0.0, None, 0);
    let start = crate::checkpoint::Checkpoint {
        learner: LearnerState::new(network.weights().clone()),
        actor: network.weights().clone(),
        // As late in a run, when the full number of games goes on side by side.
        games: 1_000_000,
        ..start
    };
    let mut trainers = [
        Trainer::new(&settings, Some(&start), None, &library)?,
        Trainer::new(&settings, Some(&start), None, &library)?.all_in_burn(),
    ];
    let mut losses = [f64::NAN; 2];
    // Few games end in a round, so the race is in rolls.
    let [ours, baseline] = rayon::scope(|_| {
        let ([ours, baseline], [our_loss, baseline_loss]) = (&mut trainers, &mut losses);
        let round = |trainer: &mut Trainer, loss: &mut f64| {
            let report = trainer.advance(0.9 * SECONDS, &Silent);
            *loss = report.as_ref().map_or(f64::NAN, |report| report.loss);
            report.map_or(1, |report| report.rolls as usize)
        };
        bench.race([&mut || round(ours, our_loss), &mut || round(baseline, baseline_loss)])
    })?;
    let guessing = (bench.players.count() as f64).ln();
    check(
        losses.iter().all(|&loss| loss > 0.0 && loss < 1.5 * guessing),
        "the loss is not that of a network that learns",
    )?;
    let games = SelfPlay::new(&settings, None).play_whole(network, 0..GAMES_FOR_LENGTH, bench.monitor)?;
    let mean_rolls = games.rolls as f64 / games.games as f64;
    Ok(TrainingSpeed { training: Comparison::new(ours / mean_rolls, baseline / mean_rolls), training_loss: losses[0] })
}
