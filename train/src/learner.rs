//! The optimiser's side of training: shuffled batches, gradients and Adam.

use crate::model::{self, Batch, Model};
use crate::self_play::Sample;
use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use ludo_agents::Chance;
use ludo_agents::network::Weights;
use ludo_env::{Position, Seed};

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
    adam: Adam,
    states: Vec<AdamState<2>>,
}

impl Learner {
    pub(crate) fn new(state: &LearnerState, gpu: Option<Device>) -> Self {
        let device = gpu.unwrap_or_else(Device::flex);
        let [first, second] = state.moments.each_ref().map(|moments| Model::new(moments, &device).tensors);
        let states = first
            .into_iter()
            .zip(second)
            .map(|(first, second)| AdamState::new(AdaptiveMomentumState::new(state.steps, first, second)));
        Self {
            model: Model::new(&state.weights, &device),
            adam: AdamConfig::new().with_epsilon(1e-8).build(),
            states: states.collect(),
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
    pub(crate) fn learn(&mut self, mut samples: Vec<Sample>, batch_size: usize, learning_rate: f64, seed: Seed) -> f64 {
        if samples.is_empty() {
            return 0.0;
        }
        let mut chance = Chance::new(seed);
        for last in (1..samples.len()).rev() {
            samples.swap(last, chance.below(last as u32 + 1) as usize);
        }
        // Equal batches, so that no small remainder takes a full step.
        let batches = ((samples.len() + batch_size / 2) / batch_size).max(1);
        let mut total = 0.0;
        for batch in samples.chunks(samples.len().div_ceil(batches)) {
            let (loss, gradients) = gradients(&self.model, batch);
            self.step(gradients, learning_rate);
            total += f64::from(loss);
        }
        total / samples.len() as f64
    }

    fn step(&mut self, gradients: [Tensor<2>; 6], learning_rate: f64) {
        for ((tensor, gradient), state) in
            self.model.tensors.iter_mut().zip(gradients).zip(std::mem::take(&mut self.states))
        {
            tensor.inplace(|tensor| {
                let (tensor, state) = self.adam.step(learning_rate, tensor, gradient, Some(state));
                self.states.extend(state);
                tensor
            });
        }
    }
}

/// The summed loss of `samples`, and the gradients of their mean loss.
fn gradients(model: &Model, samples: &[Sample]) -> (f32, [Tensor<2>; 6]) {
    let positions: Vec<Position> = samples.iter().map(|sample| sample.position).collect();
    let targets =
        samples.iter().flat_map(|sample| model::from_mover(&sample.position).map(|seat| sample.target[seat])).collect();
    let tracked =
        Model { shape: model.shape, tensors: model.tensors.clone().map(|tensor| tensor.autodiff().require_grad()) };
    let batch = Batch::new(&positions);
    let loss = Model::loss(tracked.logits(tracked.embed(&batch), &batch), targets);
    let mut gradients = loss.clone().div_scalar(samples.len() as f32).backward();
    (
        model::numbers(loss)[0],
        tracked.tensors.map(|tensor| tensor.grad_remove(&mut gradients).expect("every tensor takes part")),
    )
}
