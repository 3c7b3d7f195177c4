//! Judging a position by playing it on.

use crate::{Monitor, Silent};
use ludo_agents::{Evaluator, Reply, Search, Values};
use ludo_env::{Die, Position, Seed};
use rayon::prelude::*;
use std::sync::Arc;

/// The mean of many short greedy continuations, each judged by `guide` where it stops, less its luck.
///
/// Every position gets the same dice, so the difference between two moves is sharper than either value.
#[derive(Clone)]
pub struct Rollout {
    guide: Arc<dyn Evaluator>,
    trials: u32,
    rolls: u32,
    seed: Seed,
}

impl Rollout {
    /// Rolls after which a continuation is cut short unless another number is asked for.
    pub const USUAL_ROLLS: u32 = 24;

    /// `trials` continuations (at least one) of up to `rolls` rolls each.
    pub fn new(guide: Arc<dyn Evaluator>, trials: u32, rolls: u32, seed: Seed) -> Self {
        Self { guide, trials: trials.max(1), rolls, seed }
    }

    fn trial(&self, search: &mut Search, mut position: Position, trial: u32, monitor: &dyn Monitor) -> Values {
        let mut die = Die::new(self.seed.derive(trial.into()));
        let (mut value, mut luck) = (search.evaluate(&*self.guide, &position, 0), Values::default());
        for _ in (0..self.rolls).take_while(|_| !monitor.should_stop()) {
            let mover = position.turn();
            let roll = position.bonus().unwrap_or_else(|| die.roll());
            let replies = search.replies(&*self.guide, &position, 0);
            let reply = replies[roll.index()];
            let roll_luck = Reply::luck(&replies, roll);
            (value, luck) = (reply.values, std::array::from_fn(|seat| luck[seat] + roll_luck[seat]));
            position = position.options().after(reply.piece, roll).expect("a reply is legal");
            if position.has_won(mover) {
                break;
            }
        }
        std::array::from_fn(|seat| value[seat] - luck[seat])
    }
}

/// A rollout that a monitor can cut short, after which its values mean nothing.
pub(crate) struct Watched<'a>(pub &'a Rollout, pub &'a dyn Monitor);

impl Evaluator for Watched<'_> {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let Self(rollout, monitor) = self;
        for (&position, values) in positions.iter().zip(values) {
            let play = |search: &mut Search, trial| rollout.trial(search, position, trial, *monitor);
            let trials: Vec<Values> = (0..rollout.trials).into_par_iter().map_init(Search::new, play).collect();
            let total = |seat: usize| trials.iter().map(|trial| f64::from(trial[seat])).sum::<f64>();
            let means: Values = std::array::from_fn(|seat| (total(seat) / f64::from(rollout.trials)) as f32);
            *values = if self.gives_win_chances() { means.map(|mean| mean.clamp(0.0, 1.0)) } else { means };
        }
    }

    fn gives_win_chances(&self) -> bool {
        self.0.gives_win_chances()
    }
}

impl Evaluator for Rollout {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        Watched(self, &Silent).evaluate(positions, values);
    }

    fn gives_win_chances(&self) -> bool {
        self.guide.gives_win_chances()
    }

    fn version(&self) -> String {
        format!("{} rollouts of {} rolls by {}", self.trials, self.rolls, self.guide.version())
    }
}
