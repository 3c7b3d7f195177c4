//! The optimiser's side of training: shuffled batches, gradients and Adam.

mod backward;
mod format_1;
mod in_burn;
mod sparse;

use crate::Settings;
use crate::samples::{self, Sample};
use burn::tensor::Device;
use ludo_agents::Values;
use ludo_agents::network::Weights;
use ludo_agents::network::kernel::seats_from_mover;
use ludo_env::Seed;

/// Adam's decay of its mean gradient, and of its mean squared gradient.
const BETAS: [f32; 2] = [0.9, 0.999];
/// With burn's usual 1e-5, rare inputs learn too slowly.
const EPSILON: f32 = 1e-8;

/// The weights and all that Adam remembers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LearnerState {
    pub weights: Weights,
    pub moments: [Weights; 2],
    pub steps: usize,
}

impl LearnerState {
    pub(crate) fn new(weights: Weights) -> Self {
        let zeros = Weights::zeros(*weights.description());
        Self { weights, moments: [zeros.clone(), zeros], steps: 0 }
    }
}

/// One step of Adam.
struct Step {
    /// Counted from 1.
    number: usize,
    /// For each layer.
    rates: Vec<f64>,
    weight_decay: f64,
}

/// The weights and their moments, in the form in which one kind of hardware learns.
trait Optimiser: Send {
    /// Learns from `batch`, and returns its summed loss from before.
    fn step(&mut self, batch: &[Sample], step: &Step) -> f32;

    fn weights(&self) -> Weights;

    fn moments(&self) -> [Weights; 2];
}

/// What came of one pass over some samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pass {
    pub mean_loss: f64,
    /// Warm-up included.
    pub mean_rate: f64,
}

pub(crate) struct Learner {
    optimiser: Box<dyn Optimiser>,
    steps: usize,
    settings: Settings,
}

impl Learner {
    /// With a device, the backward pass is burn's on it; without, the sparse one on the processor.
    pub(crate) fn new(state: &LearnerState, settings: &Settings, device: Option<Device>) -> Self {
        let optimiser: Box<dyn Optimiser> = match device {
            _ if settings.is_version_1() => Box::new(format_1::Format1::new(state, device)),
            Some(device) => Box::new(in_burn::InBurn::new(state, &device, in_burn::Touched::Rows)),
            None => Box::new(sparse::Sparse::new(state)),
        };
        Self { optimiser, steps: state.steps, settings: settings.clone() }
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    pub(crate) fn weights(&self) -> Weights {
        self.optimiser.weights()
    }

    pub(crate) fn state(&self) -> LearnerState {
        LearnerState { weights: self.weights(), moments: self.optimiser.moments(), steps: self.steps }
    }

    /// One pass over `samples` in a shuffled order.
    pub(crate) fn learn(&mut self, mut samples: Vec<Sample>, learning_rate: f64, seed: Seed) -> Pass {
        samples::shuffle(&mut samples, seed);
        let settings = &self.settings;
        // Equal batches, so that no small remainder takes a full step.
        let batches = ((samples.len() + settings.batch_size / 2) / settings.batch_size).max(1);
        let mut total_loss = 0.0;
        let mut total_rate = 0.0;
        for batch in samples.chunks(samples.len().div_ceil(batches).max(1)) {
            self.steps += 1;
            let rate = learning_rate * (self.steps as f64 / settings.warm_up_steps as f64).min(1.0);
            let rates = settings.rate_shares().map(|share| rate * share).collect();
            let step = Step { number: self.steps, rates, weight_decay: settings.weight_decay };
            total_loss += f64::from(self.optimiser.step(batch, &step));
            total_rate += rate * batch.len() as f64;
        }
        let count = samples.len().max(1) as f64;
        Pass { mean_loss: total_loss / count, mean_rate: total_rate / count }
    }
}

/// Adds the sample's loss to `loss`, and returns its gradient at the logits, which count from the mover.
#[inline(always)]
fn cross_entropy(Sample { position, target }: &Sample, logits: Values, loss: &mut f32) -> Values {
    let playing = || seats_from_mover(position).enumerate().filter(|&(_, seat)| !position.has_finished(seat));
    let highest = playing().map(|(output, _)| logits[output]).fold(f32::MIN, f32::max);
    let mut gradient = [0.0; 4];
    playing().for_each(|(output, _)| gradient[output] = (logits[output] - highest).exp());
    let total: f32 = gradient.iter().sum();
    let log_total = total.ln() + highest;
    for (output, seat) in playing() {
        *loss += target[seat] * (log_total - logits[output]);
        gradient[output] = gradient[output] / total - target[seat];
    }
    gradient
}

#[cfg(test)]
mod tests;
