//! The learner of version 1 settings, which must train what they always did, to the bit.

mod gradients;

use super::in_burn::{InBurn, Touched};
use super::{LearnerState, Optimiser, Step};
use crate::samples::Sample;
use burn::tensor::Device;
use ludo_agents::network::{Shape, Weights};

pub(super) struct Format1 {
    shape: Shape,
    adam: InBurn,
    gradients_in_burn: bool,
}

impl Format1 {
    pub(super) fn new(state: &LearnerState, device: Option<Device>) -> Self {
        let gradients_in_burn = device.is_some();
        let adam = InBurn::new(state, &device.unwrap_or_else(Device::flex), Touched::All);
        Self { shape: state.weights.shape(), adam, gradients_in_burn }
    }
}

impl Optimiser for Format1 {
    fn step(&mut self, batch: &[Sample], step: &Step) -> f32 {
        if self.gradients_in_burn {
            return self.adam.step(batch, step);
        }
        let (loss, gradients) = gradients::sparsely(self.shape, self.adam.values().flatten().collect(), batch);
        self.adam.descend(gradients, step);
        loss
    }

    fn weights(&self) -> Weights {
        self.adam.weights()
    }

    fn moments(&self) -> [Weights; 2] {
        self.adam.moments()
    }
}
