//! Matrices held as small integers. Each row has a *step*, and its weights are multiples of that.

use crate::error::require;
use crate::weights::INPUT_SCALE;
use crate::{Weights, WeightsError};

/// The most steps that a weight is from zero.
const MOST_STEPS: f32 = i8::MAX as f32;

/// For each layer, the step of each row of its matrix.
pub(crate) type Steps = Vec<Vec<f32>>;

/// The nearest number of steps to each of `weights`, whose rows have these `steps`.
#[inline]
pub(crate) fn to_integers(weights: &[f32], steps: &[f32]) -> Vec<i8> {
    let rows = weights.chunks(weights.len() / steps.len()).zip(steps);
    rows.flat_map(|(row, step)| row.iter().map(move |weight| (weight / step).round_ties_even() as i8)).collect()
}

/// The reverse.
#[inline]
pub(crate) fn from_integers(integers: &[i8], steps: &[f32]) -> Result<Vec<f32>, WeightsError> {
    // Within these bounds, dividing by the step gives the integers back.
    require(steps.iter().all(|step| (1e-30..=1e30).contains(step)), || "a step is not a positive number".to_owned())?;
    let rows = integers.chunks(integers.len() / steps.len()).zip(steps);
    Ok(rows.flat_map(|(row, step)| row.iter().map(move |&integer| f32::from(integer) * step)).collect())
}

impl Weights {
    /// The nearest weights that integers hold, and their steps. `wanted` gives the step for a row of the first matrix, which
    /// is nearly all of a file. The other matrices get the finest steps that fit.
    pub(crate) fn in_steps(&self, wanted: &dyn Fn(usize) -> f32) -> Result<(Self, Steps), WeightsError> {
        let mut layers = Vec::new();
        let mut all_steps = Steps::new();
        for (index, layer) in self.layers().enumerate() {
            let step_of = |(row, weights): (usize, &[f32])| {
                let finest = weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest)) / MOST_STEPS;
                if index == 0 { on_grid(finest.max(wanted(row))) } else { round_step(finest) }
            };
            let steps = Vec::from_iter(layer.weight.chunks(layer.matrix.columns).enumerate().map(step_of));
            layers.push((from_integers(&to_integers(layer.weight, &steps), &steps)?, layer.bias.to_vec()));
            all_steps.push(steps);
        }
        let mut weights = Self::from_layers(*self.description(), layers)?;
        weights.round()?;
        Ok((weights, all_steps))
    }
}

/// The least number of three binary digits that is `step` or more. With so few to choose from, steps compress well.
fn round_step(step: f32) -> f32 {
    const DROPPED_BITS: u32 = (1 << (f32::MANTISSA_DIGITS - 3)) - 1;
    f32::from_bits((step.max(1e-9).to_bits() + DROPPED_BITS) & !DROPPED_BITS)
}

/// The same among the steps whose multiples 16-bit inference holds exactly.
fn on_grid(step: f32) -> f32 {
    round_step((step * INPUT_SCALE).ceil().max(1.0)) / INPUT_SCALE
}
