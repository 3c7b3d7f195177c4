//! How strong the network is as its run goes on.

use crate::{Settings, stream};
use ludo_agents::{AgentSpec, Lookahead, Network, impartial};
use ludo_eval::{Library, Match, MatchReport};
use ludo_jobs::{Monitor, Part, Result};
use std::sync::Arc;
use std::time::Instant;

/// The shares of a run at which it is measured. Strength grows with the logarithm of the time, so they are mostly doublings.
const MEASURED_AT: [f64; 6] = [0.0625, 0.125, 0.25, 0.5, 0.75, 1.0];

pub(crate) struct Gauge {
    opponent: AgentSpec,
    /// The run's progress and games at the latest measurement, or where this process took the run up.
    progress: f64,
    games: u64,
    /// The time that the latest one took.
    pub seconds: f64,
}

impl Gauge {
    pub(crate) fn new(opponent: AgentSpec, progress: f64, games: u64) -> Self {
        Self { opponent, progress, games, seconds: 0.0 }
    }

    /// A short run leaves out the measurements that would take more games than it has trained on since the last.
    pub(crate) fn is_due(&self, settings: &Settings, progress: f64, games: u64) -> bool {
        let has_passed_one = MEASURED_AT.iter().any(|&share| self.progress < share && share <= progress);
        let is_worth_it = progress >= 1.0 || games - self.games >= settings.monitor_games;
        settings.monitor_games > 0 && has_passed_one && is_worth_it
    }

    /// Plays `network` at `@1`, on the same dice each time. `None` if it is interrupted.
    pub(crate) fn measure(
        &mut self,
        settings: &Settings,
        network: &Arc<Network>,
        (progress, games): (f64, u64),
        monitor: &dyn Monitor,
    ) -> Result<Option<MatchReport>> {
        let began = Instant::now();
        // Any judge gives a fair rate, and a better one a narrower interval.
        let net = Library::shipped(settings.rules, settings.players).ok();
        let judge = impartial(net.filter(|net| net.as_stored().suits(settings.rules)).unwrap_or(network.clone()));
        let learner = AgentSpec::searching("learner", network.clone(), Lookahead::GREEDY);
        let report = Match::new(learner, self.opponent.clone(), settings.rules, settings.players)
            .games(settings.monitor_games)?
            .seed(settings.seed.derive(stream::MONITOR))
            .luck_adjusted(judge)?
            .play(&Part { whole: monitor, done_before: None })?;
        self.progress = progress;
        self.games = games;
        self.seconds = began.elapsed().as_secs_f64();
        Ok(Some(report).filter(|report| !report.interrupted))
    }
}
