//! The loss, and what it asks of the logits.

use crate::samples::{LOG_CHANCE_FLOOR, Sample};
use ludo_agents::Values;
use ludo_agents::network::kernel::seats_from_mover;
use ludo_agents::network::outputs;

/// Samples that lie together in groups of related positions, and how much more their differences count than their mean.
///
/// A choice depends only on how related positions differ, so an error that they all share does little harm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Groups {
    pub size: usize,
    pub difference_weight: f32,
}

impl Groups {
    /// For samples that have nothing to do with their neighbours.
    pub(crate) const NONE: Self = Self { size: 1, difference_weight: 1.0 };
    pub(super) const MAX_SIZE: usize = 4;

    /// Rolls in a row.
    pub(crate) fn of_rolls(difference_weight: f64) -> Self {
        let in_a_row = Self { size: Self::MAX_SIZE, difference_weight: difference_weight as f32 };
        if difference_weight == 1.0 { Self::NONE } else { in_a_row }
    }

    /// Turns each gradient of one group into their mean plus its own departure from that, weighed.
    #[inline(always)]
    pub(super) fn weigh(self, group: &[Sample], gradients: &mut [Values]) {
        if group.len() < 2 {
            return;
        }
        // The outputs count from the mover, so the mean is taken by side: by seat, or by team.
        let mut mean = Values::default();
        for (sample, gradient) in group.iter().zip(&*gradients) {
            sides_of_outputs(sample).for_each(|(output, side)| mean[side] += gradient[output] / group.len() as f32);
        }
        for (sample, gradient) in group.iter().zip(gradients) {
            for (output, side) in sides_of_outputs(sample) {
                gradient[output] = mean[side] + self.difference_weight * (gradient[output] - mean[side]);
            }
        }
    }
}

/// Each output that is in use, with the side that it speaks for.
#[inline(always)]
fn sides_of_outputs(Sample { position, .. }: &Sample) -> impl Iterator<Item = (usize, usize)> {
    let in_use = seats_from_mover(position).enumerate().filter(|&(_, seat)| outputs::is_in_use(position, seat));
    in_use.map(|(output, seat)| (output, if position.rules().teams() { seat % 2 } else { seat }))
}

/// Adds the sample's loss to `loss`, and returns its gradient at the logits, which count from the mover.
#[inline(always)]
pub(super) fn cross_entropy(Sample { position, target }: &Sample, logits: Values, loss: &mut f32) -> Values {
    let playing = || seats_from_mover(position).enumerate().filter(|&(_, seat)| outputs::is_in_use(position, seat));
    let highest = playing().map(|(output, _)| logits[output]).fold(f32::MIN, f32::max);
    let mut gradient = Values::default();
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
