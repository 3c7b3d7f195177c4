//! TD(λ) targets with the die's noise taken out.

use crate::samples::Sample;
use ludo_agents::Values;
use ludo_env::{Position, Roll};

/// One roll of a game.
pub(crate) struct Step {
    pub position: Position,
    pub roll: Roll,
    pub piece: Option<usize>,
    /// The value of the best reply to the roll that came, less the mean over all six. It averages zero.
    pub luck: Values,
    /// The value of the move that the side should be expected to make: the best one, also when it explored.
    pub intended: Values,
    /// The value of the position reached.
    pub reached: Values,
    pub finishes: bool,
    pub learnt: bool,
}

/// `G(t) = E(t) + λ·(G(t+1) − V(t+1))`, from the last roll back. `E(t)` is the intended value less the luck.
/// `V(t+1)` is of the position really reached, so an exploring move passes on only its surprise.
pub(crate) fn samples(steps: &[Step], lambda: f32) -> Vec<Sample> {
    let mut samples = Vec::with_capacity(steps.len());
    let mut target = steps.last().map_or_else(Values::default, |last| last.reached);
    let mut next_is_learnt = true;
    for step in steps.iter().rev() {
        // A finish is a fact, and the value of a position that is never learnt is not to be leant on.
        let lambda = match (step.finishes, next_is_learnt) {
            (true, _) => 0.0,
            (_, true) => lambda,
            (_, false) => 1.0,
        };
        target = std::array::from_fn(|seat| {
            step.intended[seat] + lambda * (target[seat] - step.reached[seat]) - step.luck[seat]
        });
        next_is_learnt = step.learnt;
        if step.learnt {
            samples.push(Sample { position: step.position, target });
        }
    }
    samples
}
