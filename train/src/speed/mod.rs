//! The benchmarks behind `ludo speed`. Each checks its own work, and times its baseline in the same run.

mod environment;
mod evaluation;
mod training;

pub use environment::{EnvSpeed, environment};
pub use evaluation::{InferenceSpeed, SearchSpeed, inference, search};
pub use training::{TrainingSpeed, training};

use ludo_env::{Players, Rules, Seed};
use ludo_jobs::{Error, Monitor, Result};
use serde::Serialize;
use std::time::{Duration, Instant};

/// Turns that rivals take, so that a slow spell of the machine hits them alike.
const TURNS: u32 = 5;

/// What to measure on.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    /// The rules.
    pub rules: Rules,
    /// The player count.
    pub players: Players,
    /// The dice.
    pub seed: Seed,
    /// About how long each figure is measured for.
    pub time: Duration,
    /// Can stop it.
    pub monitor: &'a dyn Monitor,
}

/// Items a second, beside a baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Ours.
    pub per_second: f64,
    /// The baseline's.
    pub baseline_per_second: f64,
    /// Ours over the baseline's.
    pub ratio: f64,
}

impl Comparison {
    fn new(per_second: f64, baseline_per_second: f64) -> Self {
        Self { per_second, baseline_per_second, ratio: per_second / baseline_per_second }
    }
}

impl Bench<'_> {
    /// The rate of each job, which returns how many items it did: the median of its turns.
    fn race<const JOBS: usize>(&self, mut jobs: [&mut dyn FnMut() -> usize; JOBS]) -> Result<[f64; JOBS]> {
        let mut rates = [const { Vec::new() }; JOBS];
        for _ in 0..TURNS {
            for (job, rates) in jobs.iter_mut().zip(&mut rates) {
                let (began, mut items) = (Instant::now(), 0);
                while items == 0 || began.elapsed() < self.time / TURNS {
                    self.check_stop()?;
                    items += job();
                }
                rates.push(items as f64 / began.elapsed().as_secs_f64());
            }
        }
        Ok(rates.map(median))
    }

    fn check_stop(&self) -> Result<()> {
        if self.monitor.should_stop() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

fn median(mut rates: Vec<f64>) -> f64 {
    rates.sort_by(f64::total_cmp);
    rates[rates.len() / 2]
}

fn check(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Stopped(format!("the benchmark failed its own check: {what}"))) }
}
