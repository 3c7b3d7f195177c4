//! Judging positions by playing them on.

use crate::statistics::{Sample, around};
use crate::{Error, Monitor, Result};
use ludo_agents::{Evaluator, Reply, Search, Values};
use ludo_env::board::MAX_SEATS;
use ludo_env::{Die, Position, Seed};
use rayon::prelude::*;
use std::sync::Arc;

/// The trials that are played between two reports of progress.
const TRIALS_AT_ONCE: u32 = 64;
/// About the most that a good guide misjudges a turn of events by. So rare a turn that no trial met it can shift the mean
/// by this much over the number of trials, however little the trials vary, and every margin allows for that.
const UNSEEN_ERROR: f64 = 0.05;

/// Many games from a position, in which every side plays `guide`'s best move. Each counts with its luck taken out.
///
/// Every position gets the same dice, so the difference between two moves is sharper than either value.
#[derive(Clone)]
pub struct Rollout {
    guide: Arc<dyn Evaluator>,
    trials: u32,
    rolls: u32,
    seed: Seed,
}

/// What the trials from some positions came to.
#[derive(Clone, Debug)]
pub struct RolledOut {
    /// The seat whose chances are compared between the positions.
    seat: usize,
    /// For each position, each seat's results.
    results: Vec<[Sample; MAX_SEATS]>,
    /// For each position, how far it was ahead of each other one.
    leads: Vec<Vec<Sample>>,
    /// For each position, whether `seat`'s move has just won, so that there was nothing to play.
    are_won: Vec<bool>,
}

impl Rollout {
    /// The most trials.
    pub const MAX_TRIALS: u32 = 1_000_000;

    /// So many `trials`, each to the next win. With `rolls`, a trial is cut short after that many, and judged by `guide`.
    pub fn new(guide: Arc<dyn Evaluator>, trials: u32, rolls: Option<u32>, seed: Seed) -> Result<Self> {
        if !(1..=Self::MAX_TRIALS).contains(&trials) {
            return Err(Error::WrongCall(format!("a rollout has 1 to {} trials, not {trials}", Self::MAX_TRIALS)));
        }
        Ok(Self { guide, trials, rolls: rolls.unwrap_or(u32::MAX), seed })
    }

    /// The trials that it plays from each position.
    pub fn trials(&self) -> u32 {
        self.trials
    }

    /// Plays on from `positions`, to compare them for `seat`. Advances `monitor` by trials, and if that stops it, gives those
    /// so far.
    pub fn play(&self, positions: &[Position], seat: usize, monitor: &dyn Monitor) -> RolledOut {
        let mut rolled_out = RolledOut {
            seat,
            results: vec![Default::default(); positions.len()],
            leads: vec![vec![Sample::default(); positions.len()]; positions.len()],
            are_won: positions.iter().map(|position| position.has_won(seat)).collect(),
        };
        let play_each = |search: &mut Search, trial: u32| {
            Vec::from_iter(positions.iter().map(|&position| self.trial(search, position, seat, trial, monitor)))
        };
        for first in (0..self.trials).step_by(TRIALS_AT_ONCE as usize) {
            let trials = first..self.trials.min(first + TRIALS_AT_ONCE);
            let played: Vec<Vec<Values>> = trials.into_par_iter().map_init(Search::new, play_each).collect();
            if monitor.should_stop() {
                break;
            }
            played.iter().for_each(|results| rolled_out.add(results));
            monitor.advance(rolled_out.trials().into());
        }
        rolled_out
    }

    /// `mover` is the side whose move led to `position`, or any that had not won before.
    fn trial(
        &self,
        search: &mut Search,
        mut position: Position,
        mut mover: usize,
        trial: u32,
        monitor: &dyn Monitor,
    ) -> Values {
        let mut die = Die::new(self.seed.derive(trial.into()));
        let mut luck = Values::default();
        for _ in (0..self.rolls).take_while(|_| !monitor.should_stop()) {
            if position.has_won(mover) {
                break;
            }
            mover = position.turn();
            let roll = position.bonus().unwrap_or_else(|| die.roll());
            let replies = search.replies(&*self.guide, &position, 0);
            luck.iter_mut().zip(Reply::luck(&replies, roll)).for_each(|(total, luck)| *total += luck);
            position = position.options().after(replies[roll.index()].piece, roll).expect("a reply is legal");
        }
        let value = match position.has_won(mover) {
            true => std::array::from_fn(|seat| f32::from(position.rules().are_allies(seat, mover))),
            false => search.evaluate(&*self.guide, &position, 0),
        };
        std::array::from_fn(|seat| value[seat] - luck[seat])
    }
}

impl RolledOut {
    /// One trial's result for each position.
    fn add(&mut self, results: &[Values]) {
        for (index, own) in results.iter().enumerate() {
            for (sample, &result) in self.results[index].iter_mut().zip(own) {
                *sample = sample.with(result.into(), 1.0);
            }
            for (lead, other) in self.leads[index].iter_mut().zip(results) {
                *lead = lead.with((own[self.seat] - other[self.seat]).into(), 1.0);
            }
        }
    }

    /// The trials that were played from each position.
    pub fn trials(&self) -> u32 {
        self.results.first().map_or(0, |by_seat| by_seat[0].count() as u32)
    }

    /// Each seat's win chance in the position of this `index`.
    pub fn values(&self, index: usize) -> Values {
        self.results[index].map(|results| results.mean().clamp(0.0, 1.0) as f32)
    }

    /// The 95% interval of one of those.
    pub fn interval(&self, index: usize, seat: usize) -> [f64; 2] {
        interval(self.results[index][seat], self.are_won[index]).map(|chance| chance.clamp(0.0, 1.0))
    }

    /// The 95% interval of how much better the position of this `index` is than the `other`, for the compared seat.
    pub fn lead_interval(&self, index: usize, other: usize) -> [f64; 2] {
        let is_certain = index == other || self.are_won[index] && self.are_won[other];
        interval(self.leads[index][other], is_certain).map(|lead| lead.clamp(-1.0, 1.0))
    }
}

fn interval(results: Sample, is_certain: bool) -> [f64; 2] {
    let with_unseen = |margin: f64| margin.hypot(UNSEEN_ERROR / results.count());
    let margin = if is_certain { 0.0 } else { results.margin().map_or(f64::INFINITY, with_unseen) };
    around(results.mean(), margin)
}
