//! The optimiser's side of training: shuffled batches, gradients and Adam.

use crate::Settings;
use crate::gradients::{self, Gradient};
use crate::model::Model;
use crate::self_play::Sample;
use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use ludo_agents::Chance;
use ludo_agents::network::Weights;
use ludo_env::Seed;

/// The weights and all that Adam remembers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LearnerState {
    pub weights: Weights,
    pub moments: [Weights; 2],
    pub steps: usize,
}

impl LearnerState {
    pub(crate) fn new(weights: Weights) -> Self {
        let zeros = weights.tensors().each_ref().map(|tensor| vec![0.0; tensor.len()]);
        let zeros = Weights::new(weights.shape(), zeros).expect("the same sizes");
        Self { weights, moments: [zeros.clone(), zeros], steps: 0 }
    }
}

pub(crate) struct Learner {
    model: Model,
    gradient: Gradient,
    adam: Adam,
    states: Vec<AdamState<2>>,
    batch_size: usize,
    weight_decay: f64,
    warm_up_steps: usize,
}

impl Learner {
    /// With a device, the backward pass is burn's on it; without, the sparse one on the processor.
    pub(crate) fn new(state: &LearnerState, settings: &Settings, burn_only: Option<Device>) -> Self {
        let gradient = if burn_only.is_some() { gradients::in_burn } else { gradients::sparsely };
        let device = burn_only.unwrap_or_else(Device::flex);
        let [first, second] = state.moments.each_ref().map(|moments| Model::new(moments, &device).tensors);
        let states = first
            .into_iter()
            .zip(second)
            .map(|(first, second)| AdamState::new(AdaptiveMomentumState::new(state.steps, first, second)));
        Self {
            model: Model::new(&state.weights, &device),
            gradient,
            // With burn's usual epsilon of 1e-5, rare inputs learn too slowly.
            adam: AdamConfig::new().with_epsilon(1e-8).build(),
            states: states.collect(),
            batch_size: settings.batch_size,
            weight_decay: settings.weight_decay,
            warm_up_steps: settings.warm_up_steps,
        }
    }

    pub(crate) fn weights(&self) -> Weights {
        self.model.weights()
    }

    pub(crate) fn state(&self) -> LearnerState {
        let moments = |pick: fn(&AdaptiveMomentumState<2>) -> &Tensor<2>| {
            Model {
                shape: self.model.shape,
                tensors: std::array::from_fn(|index| pick(&self.states[index].momentum).clone()),
            }
            .weights()
        };
        let moments = [moments(|state| &state.moment_1), moments(|state| &state.moment_2)];
        LearnerState { weights: self.weights(), moments, steps: self.states[0].momentum.time }
    }

    /// One pass over `samples` in a shuffled order. Returns the mean loss.
    pub(crate) fn learn(&mut self, mut samples: Vec<Sample>, learning_rate: f64, seed: Seed) -> f64 {
        if samples.is_empty() {
            return 0.0;
        }
        let mut chance = Chance::new(seed);
        for last in (1..samples.len()).rev() {
            samples.swap(last, chance.below(last as u32 + 1) as usize);
        }
        // Equal batches, so that no small remainder takes a full step.
        let batches = ((samples.len() + self.batch_size / 2) / self.batch_size).max(1);
        let mut total = 0.0;
        for batch in samples.chunks(samples.len().div_ceil(batches)) {
            let (loss, gradients) = (self.gradient)(&self.model, batch);
            self.step(gradients, learning_rate);
            total += f64::from(loss);
        }
        total / samples.len() as f64
    }

    fn step(&mut self, gradients: [Tensor<2>; 6], learning_rate: f64) {
        let rate = learning_rate * ((self.states[0].momentum.time + 1) as f64 / self.warm_up_steps as f64).min(1.0);
        for ((tensor, gradient), state) in
            self.model.tensors.iter_mut().zip(gradients).zip(std::mem::take(&mut self.states))
        {
            tensor.inplace(|tensor| {
                // Decaying here and not in burn's AdamW saves a copy of every tensor at every step.
                let decayed = tensor.mul_scalar(1.0 - rate * self.weight_decay);
                let (tensor, state) = self.adam.step(rate, decayed, gradient, Some(state));
                self.states.extend(state);
                tensor
            });
        }
    }
}
