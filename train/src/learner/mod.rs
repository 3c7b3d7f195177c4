//! The optimiser's side of training: shuffled batches, gradients and Adam.

mod backward;
mod errors;
mod in_burn;
mod inputs;
mod sparse;

pub(crate) use errors::Groups;

use crate::samples::{self, Sample};
use crate::stream;
use crate::{Settings, device, first_weights};
use burn::tensor::Device;
use ludo_agents::Network;
use ludo_agents::network::Weights;
use ludo_env::Seed;
use ludo_jobs::{Error, Result};
use rayon::prelude::*;

/// Adam's decay of its mean gradient.
const BETA_1: f32 = 0.9;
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
    batch: Vec<Sample>,
    groups: Groups,
    /// Counted from 1.
    number: usize,
    /// For each layer.
    rates: Vec<f64>,
    weight_decay: f64,
    beta_2: f32,
}

/// The weights and their moments, in the form in which one kind of hardware learns.
trait Optimiser: Send {
    /// Takes one step after another, and returns each batch's summed loss from before.
    fn take(&mut self, steps: &[Step]) -> Vec<f32>;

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
        Ok(self.learn_checked(&samples, Groups::NONE, learning_rate, seed))
    }

    /// The shuffling keeps each of the `groups` together.
    pub(crate) fn learn_checked(&mut self, samples: &[Sample], groups: Groups, learning_rate: f64, seed: Seed) -> Pass {
        let settings = &self.settings;
        let whole_groups = samples.len() / groups.size;
        let mut order = samples::shuffled(whole_groups, seed);
        // A short group comes last, where it puts no other out of step.
        order.extend((whole_groups * groups.size < samples.len()).then_some(whole_groups as u32));
        // Equal batches, so that no small remainder takes a full step.
        let batches = ((samples.len() + settings.batch_size / 2) / settings.batch_size).max(1);
        let groups_a_batch = order.len().div_ceil(batches).max(1);
        let rate_at = |number: usize| learning_rate * (number as f64 / settings.warm_up_steps as f64).min(1.0);
        let members = |&group: &u32| samples[group as usize * groups.size..].iter().take(groups.size).copied();
        let step = |number: usize, order: &[u32]| Step {
            batch: order.iter().flat_map(members).collect(),
            groups,
            number,
            rates: settings.rate_shares().map(|share| rate_at(number) * share).collect(),
            weight_decay: settings.weight_decay,
            beta_2: settings.beta_2 as f32,
        };

        let mut total_loss = 0.0;
        let mut total_rate = 0.0;
        // A batch for each thread to make ready.
        for order in order.chunks(groups_a_batch * rayon::current_num_threads()) {
            let batches = order.par_chunks(groups_a_batch).enumerate();
            let steps: Vec<Step> = batches.map(|(index, order)| step(self.steps + 1 + index, order)).collect();
            for (step, loss) in steps.iter().zip(self.optimiser.take(&steps)) {
                total_loss += f64::from(loss);
                total_rate += rate_at(step.number) * step.batch.len() as f64;
            }
            self.steps += steps.len();
        }
        let count = samples.len().max(1) as f64;
        Pass { mean_loss: total_loss / count, mean_rate: total_rate / count }
    }
}

#[cfg(test)]
mod tests;
