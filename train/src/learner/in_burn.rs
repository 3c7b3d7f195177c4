//! Learning with burn's autodiff and Adam, on any device.

use super::errors::cross_entropy;
use super::{BETA_1, EPSILON, LearnerState, Optimiser, Step};
use crate::model::{self, LayerTensors, Model};
use burn::optim::{AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use ludo_agents::Values;
use ludo_agents::network::kernel::encoder::Encoder;
use ludo_agents::network::{Description, Weights};
use ludo_env::Position;
use std::sync::Arc;

/// A tensor and its two moments.
#[derive(Clone)]
struct Parameter {
    value: Tensor<2>,
    moments: [Tensor<2>; 2],
}

pub(super) struct InBurn {
    description: Description,
    encoder: Arc<Encoder>,
    /// Each layer's matrix and bias.
    layers: Vec<[Parameter; 2]>,
}

impl InBurn {
    pub(super) fn new(state: &LearnerState, device: &Device) -> Self {
        let description = *state.weights.description();
        let [first, second] = state.moments.each_ref().map(|moments| model::layer_tensors(moments, device));
        let layers = model::layer_tensors(&state.weights, device).into_iter().zip(first).zip(second);
        let layers = layers.map(|((values, first), second)| {
            [0, 1].map(|part| Parameter {
                value: values[part].clone(),
                moments: [first[part].clone(), second[part].clone()],
            })
        });
        Self {
            description,
            encoder: Encoder::new(&description).expect("the network was made before its learner").into(),
            layers: layers.collect(),
        }
    }

    /// Each layer's matrix and bias.
    fn values(&self) -> impl Iterator<Item = LayerTensors> {
        self.each(|parameter| &parameter.value)
    }

    fn each(&self, pick: impl Fn(&Parameter) -> &Tensor<2>) -> impl Iterator<Item = LayerTensors> {
        self.layers.iter().map(move |layer| layer.each_ref().map(|parameter| pick(parameter).clone()))
    }

    fn model(&self) -> Model {
        let tracked = self.values().map(|layer| layer.map(Tensor::autodiff));
        Model::of_tensors(self.description, self.encoder.clone(), tracked.collect())
    }

    /// Steps every number down `gradients`.
    fn descend(&mut self, gradients: Vec<LayerTensors>, step: &Step) {
        let adam = AdamConfig::new().with_beta_1(BETA_1).with_beta_2(step.beta_2).with_epsilon(EPSILON).build();
        let layers = std::mem::take(&mut self.layers).into_iter().zip(gradients).zip(&step.rates);
        for (([weight, bias], [weight_gradient, bias_gradient]), &rate) in layers {
            let stepped = [(weight, weight_gradient), (bias, bias_gradient)].map(|(parameter, gradient)| {
                let Parameter { value, moments: [first, second] } = parameter;
                let state = AdamState::new(AdaptiveMomentumState::new(step.number - 1, first, second));
                // Decaying here and not in burn's AdamW saves a copy of every tensor at every step.
                let decayed = value.mul_scalar(1.0 - rate * step.weight_decay);
                let (value, state) = adam.step(rate, decayed, gradient, Some(state));
                let momentum = state.expect("Adam keeps a state").momentum;
                Parameter { value, moments: [momentum.moment_1, momentum.moment_2] }
            });
            self.layers.push(stepped);
        }
    }

    /// Puts back the rows of the first matrix whose inputs were on in none of `positions`.
    fn restore_untouched(&mut self, before: Parameter, model: &Model, positions: &[Position]) {
        let corners = self.description.corners();
        let size = before.value.dims();
        let mut untouched = vec![1.0; size[0]];
        for row in model.rows(positions).all {
            untouched[usize::from(row) / corners * corners..][..corners].fill(0.0);
        }
        let untouched = model::tensor(untouched, [size[0], 1], &before.value.device()).greater_elem(0.5).expand(size);
        let after = &mut self.layers[0][0];
        let [first, second] = &mut after.moments;
        let [first_before, second_before] = before.moments;
        for (after, before) in [(&mut after.value, before.value), (first, first_before), (second, second_before)] {
            after.inplace(|after| after.mask_where(untouched.clone(), before));
        }
    }

    fn step(&mut self, step: &Step) -> f32 {
        let (positions, targets): (Vec<_>, Vec<_>) =
            step.batch.iter().map(|sample| (sample.position, sample.target)).unzip();
        let model = self.model();
        let logits = model.forward(&positions);
        let loss = model::loss_of(logits.clone(), &positions, &targets);
        let weighed = if step.groups.size == 1 { loss.clone() } else { loss.clone() + further_pull(logits, step) };
        let gradients = model.gradients(weighed.div_scalar(positions.len() as f32));
        let before = self.layers[0][0].clone();
        self.descend(gradients, step);
        self.restore_untouched(before, &model, &positions);
        model::numbers(loss)[0]
    }
}

/// A term whose gradient is what weighing the differences within groups adds to that of the loss.
fn further_pull(logits: Tensor<2>, step: &Step) -> Tensor<1> {
    let [_, seats] = logits.dims();
    let numbers = model::numbers(logits.clone());
    let gradient_of = |(sample, logits): (_, &[f32])| {
        cross_entropy(sample, std::array::from_fn(|output| logits.get(output).copied().unwrap_or(0.0)), &mut 0.0)
    };
    let plain: Vec<Values> = step.batch.iter().zip(numbers.chunks(seats)).map(gradient_of).collect();
    let mut weighed = plain.clone();
    for (group, gradients) in step.batch.chunks(step.groups.size).zip(weighed.chunks_mut(step.groups.size)) {
        step.groups.weigh(group, gradients);
    }
    let added =
        weighed.iter().zip(&plain).flat_map(|(weighed, plain)| (0..seats).map(|seat| weighed[seat] - plain[seat]));
    (model::tensor(added.collect(), logits.dims(), &logits.device()) * logits).sum()
}

impl Optimiser for InBurn {
    fn take(&mut self, steps: &[Step]) -> Vec<f32> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn weights(&self) -> Weights {
        model::weights_of(self.description, self.values())
    }

    fn moments(&self) -> [Weights; 2] {
        [0, 1].map(|moment| model::weights_of(self.description, self.each(|parameter| &parameter.moments[moment])))
    }
}
