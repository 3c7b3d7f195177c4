//! The optimiser's side of training: shuffled batches, gradients and Adam.

mod backward;
mod in_burn;
mod sparse;

use crate::samples::{self, LOG_CHANCE_FLOOR, Sample};
use crate::stream;
use crate::{Settings, device, first_weights};
use burn::tensor::Device;
use ludo_agents::network::kernel::seats_from_mover;
use ludo_agents::network::{Weights, outputs};
use ludo_agents::{Network, Values};
use ludo_env::Seed;
use ludo_jobs::{Error, Result};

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
#[non_exhaustive]
pub struct Pass {
    /// The cross-entropy, each batch's from before its step.
    pub mean_loss: f64,
    /// Warm-up included.
    pub mean_rate: f64,
}

/// Adam on a network's weights, for a training loop of your own.
///
/// ```
/// use ludo_eval::Silent;
/// use ludo_train::{DataSet, Learner, Overrides, Settings};
///
/// let data = DataSet::play("net", &Overrides::new().with("games", 40), &Silent)?;
/// let mut learner = Learner::new(&Settings::new(&Overrides::new().with("warm_up_steps", 0))?)?;
/// let first = learner.learn(data.samples().to_vec(), 0.002, 1.into())?;
/// let second = learner.learn(data.samples().to_vec(), 0.002, 2.into())?;
/// assert!(second.mean_loss < first.mean_loss);
/// let evaluator_file = learner.network()?.to_bytes();
/// # Ok::<(), ludo_eval::Error>(())
/// ```
pub struct Learner {
    optimiser: Box<dyn Optimiser>,
    steps: usize,
    settings: Settings,
}

impl Learner {
    /// On random weights of the design in `settings`, which also give its batch size, warm-up, decay and device.
    pub fn new(settings: &Settings) -> Result<Self> {
        Self::from_weights(
            first_weights::draw(settings.description()?, settings.seed.derive(stream::WEIGHTS)),
            settings,
        )
    }

    /// The same on `weights`, whatever their design.
    pub fn from_weights(weights: Weights, settings: &Settings) -> Result<Self> {
        let mut settings = settings.describing(weights.description());
        settings.players = weights.description().players();
        Ok(Self::resuming(&LearnerState::new(weights), &settings, device::open(&settings.device)?))
    }

    /// With a device, the backward pass is burn's on it; without, the sparse one on the processor.
    pub(crate) fn resuming(state: &LearnerState, settings: &Settings, device: Option<Device>) -> Self {
        let optimiser: Box<dyn Optimiser> = match device {
            Some(device) => Box::new(in_burn::InBurn::new(state, &device)),
            None => Box::new(sparse::Sparse::new(state)),
        };
        Self { optimiser, steps: state.steps, settings: settings.clone() }
    }

    /// The steps of Adam so far.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The weights now, unrounded.
    pub fn weights(&self) -> Weights {
        self.optimiser.weights()
    }

    /// The weights now, ready to play and to be saved.
    pub fn network(&self) -> Result<Network> {
        let diverged = |cause| Error::Stopped(format!("training diverged ({cause}); lower the learning rate"));
        Network::new(self.weights(), self.settings.rules).map_err(diverged)
    }

    pub(crate) fn state(&self) -> LearnerState {
        LearnerState { weights: self.weights(), moments: self.optimiser.moments(), steps: self.steps }
    }

    /// One pass over `samples`, in an order that `seed` shuffles. A wrong sample is refused, and nothing is learnt.
    pub fn learn(&mut self, samples: Vec<Sample>, learning_rate: f64, seed: Seed) -> Result<Pass> {
        samples::check(&samples, self.settings.players)?;
        Ok(self.learn_checked(samples, learning_rate, seed))
    }

    pub(crate) fn learn_checked(&mut self, mut samples: Vec<Sample>, learning_rate: f64, seed: Seed) -> Pass {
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
    let playing = || seats_from_mover(position).enumerate().filter(|&(_, seat)| outputs::is_in_use(position, seat));
    let highest = playing().map(|(output, _)| logits[output]).fold(f32::MIN, f32::max);
    let mut gradient = [0.0; 4];
    playing().for_each(|(output, _)| gradient[output] = (logits[output] - highest).exp());
    let total: f32 = gradient.iter().sum();
    let log_total = total.ln() + highest;
    let mut pulls = *target;
    let mut total_pull = 1.0;
    for (output, seat) in playing() {
        let mut log_chance = logits[output] - log_total;
        if target[seat] < 0.0 && log_chance < LOG_CHANCE_FLOOR {
            log_chance = LOG_CHANCE_FLOOR;
            pulls[seat] = 0.0;
            total_pull -= target[seat];
        }
        *loss -= target[seat] * log_chance;
    }
    for (output, seat) in playing() {
        gradient[output] = gradient[output] / total * total_pull - pulls[seat];
    }
    gradient
}

#[cfg(test)]
mod tests;
