//! The loop of a run: its logs, its checkpoints and its evaluators.

use crate::checkpoint::{Checkpoint, Places};
use crate::folder::RunFolder;
use crate::metrics::{self, Metrics, Row};
use crate::self_play::Lengths;
use crate::trainer::{RoundReport, Trainer};
use crate::{Settings, stream};
use cpu_time::ProcessTime;
use ludo_agents::{AgentSpec, Lookahead};
use ludo_eval::{Match, statistics};
use ludo_jobs::run_files::{self, CHECKPOINT, EVALUATOR};
use ludo_jobs::{Error, Monitor, Part, Result, files};
use std::time::Instant;

/// The rows logged in a run.
const ROWS: f64 = 100.0;
/// The win rates measured in a run, if it has at least as many games between them as each takes.
const WIN_RATES: f64 = 20.0;

pub(crate) struct Run<'a> {
    settings: &'a Settings,
    folder: &'a RunFolder,
    trainer: Trainer<'a>,
    metrics: Metrics,
    places: Places,
    level: AgentSpec,
    monitor: &'a dyn Monitor,
    pub seconds: f64,
    /// The processor time before this call, if that is known, and the process's clock since.
    earlier_cpu_seconds: Option<f64>,
    cpu_clock: Option<ProcessTime>,
    win_rate: String,
}

impl<'a> Run<'a> {
    /// `level` is the opponent for the logged win rates.
    pub(crate) fn new(
        settings: &'a Settings,
        folder: &'a RunFolder,
        trainer: Trainer<'a>,
        checkpoint: Option<&Checkpoint>,
        (metrics, places): (Metrics, Places),
        level: AgentSpec,
        monitor: &'a dyn Monitor,
    ) -> Self {
        Self {
            settings,
            folder,
            trainer,
            metrics,
            places,
            level,
            monitor,
            seconds: checkpoint.map_or(0.0, |checkpoint| checkpoint.seconds),
            earlier_cpu_seconds: checkpoint.map_or(Some(0.0), |checkpoint| checkpoint.cpu_seconds),
            cpu_clock: ProcessTime::try_now().ok(),
            win_rate: String::new(),
        }
    }

    pub(crate) fn games(&self) -> u64 {
        self.trainer.games()
    }

    fn cpu_seconds(&self) -> Option<f64> {
        Some(self.earlier_cpu_seconds? + self.cpu_clock?.try_elapsed().ok()?.as_secs_f64())
    }

    pub(crate) fn progress(&self) -> f64 {
        self.settings.progress(self.trainer.games(), self.seconds)
    }

    /// Trains to the end and writes the evaluator, or until the monitor stops it.
    pub(crate) fn go(&mut self) -> Result<()> {
        let (settings, label) = (self.settings, format!("training {}", self.folder.path().display()));
        let (total, units) =
            settings.games.map_or((settings.seconds.unwrap_or(0.0).ceil() as u64, "seconds"), |games| (games, "games"));
        self.monitor.begin(&label, total, units);
        let (started, earlier_seconds) = (Instant::now(), self.seconds);
        if self.trainer.games() == 0 {
            self.log(&Stretch::starting(self), true)?;
        }
        let mut stretch = Stretch::starting(self);
        let (mut saved_at, mut measured_at) = (self.seconds, (self.progress(), self.trainer.games()));
        while self.progress() < 1.0 && !self.monitor.should_stop() {
            let round_began = self.seconds;
            let games_before = self.games();
            match self.trainer.advance(self.progress(), self.monitor) {
                Err(Error::Interrupted) => break,
                // Stopping ends an outside program, which its game may notice first.
                Err(Error::Agent(_)) if self.monitor.should_stop() => break,
                // All that was learnt before an opponent failed is sound.
                Err(failure @ Error::Agent(_)) => return self.save().and(Err(failure)),
                report => stretch.add(report?),
            }
            self.seconds = earlier_seconds + started.elapsed().as_secs_f64();
            let (progress, games) = (self.progress(), self.trainer.games());
            let has_passed = |mark: f64, parts: f64| (progress * parts).floor() > (mark * parts).floor();
            let marks = settings.kept_between(games_before, games);
            for &mark in &marks {
                files::write_atomically(
                    &run_files::kept_file(self.folder.path(), mark),
                    &self.trainer.network().to_bytes(),
                )?;
            }
            // A kept evaluator has a row of its own, which tells what it cost.
            if has_passed(stretch.progress, ROWS) || !marks.is_empty() {
                let measures = progress >= 1.0
                    || has_passed(measured_at.0, WIN_RATES) && games - measured_at.1 >= settings.monitor_games;
                self.log(&stretch, measures)?;
                measured_at = if measures { (progress, games) } else { measured_at };
                stretch = Stretch::starting(self);
            }
            self.monitor.advance((progress * total as f64).round() as u64);
            // Counting the next round too keeps slow rounds within the interval.
            if self.seconds - saved_at + (self.seconds - round_began) >= settings.checkpoint_seconds {
                self.save()?;
                saved_at = self.seconds;
            }
        }
        self.save()?;
        if self.progress() >= 1.0 {
            files::write_atomically(&self.folder.file(EVALUATOR), &self.trainer.network().to_bytes())?;
        }
        Ok(())
    }

    fn save(&self) -> Result<()> {
        let checkpoint = self.trainer.checkpoint(self.seconds, self.cpu_seconds(), self.metrics.rows());
        Checkpoint { places: self.places.clone(), ..checkpoint }.write(&self.folder.file(CHECKPOINT), self.settings)
    }

    fn log(&mut self, stretch: &Stretch, measures: bool) -> Result<()> {
        let per_game = |total: f64| (stretch.games > 0).then(|| total / stretch.games as f64);
        let per_roll = |total: f64| (stretch.rolls > 0).then(|| total / stretch.rolls as f64);
        let mut row = Row {
            games: self.trainer.games(),
            seconds: self.seconds,
            loss: per_roll(stretch.loss),
            learning_rate: per_roll(stretch.learning_rate),
            mean_rolls: stretch.lengths.mean(),
            games_per_second: per_game(stretch.began.elapsed().as_secs_f64()).map(f64::recip),
            unix_time: metrics::unix_time(),
            cpu_seconds: self.cpu_seconds(),
            run_id: self.settings.run_id.clone(),
            ..Row::default()
        };
        if measures && self.settings.monitor_games > 0 {
            let learner = AgentSpec::searching("learner", self.trainer.network().clone(), Lookahead::GREEDY);
            let plan = Match::new(learner, self.level.clone(), self.settings.rules, self.settings.players);
            let report = plan
                .games(self.settings.monitor_games)?
                .seed(self.settings.seed.derive(stream::MONITOR))
                .play(&Part { whole: self.monitor, done_before: None })?;
            if !report.interrupted {
                let ([low, high], rate) = (report.interval, report.win_rate);
                (row.win_rate, row.win_rate_low, row.win_rate_high, row.win_rate_games) =
                    (Some(rate), Some(low), Some(high), Some(report.games));
                row.win_rate_opponent = Some(metrics::opponent_cell(&self.settings.monitor_opponent));
                self.win_rate = format!(
                    ", v {} {:.1}% ±{:.1} of {}",
                    report.opponent,
                    100.0 * rate,
                    100.0 * statistics::margin(rate, report.interval),
                    report.games
                );
            }
        }
        if let Some(loss) = row.loss {
            self.monitor.note(&format!("loss {loss:.4}{}", self.win_rate));
        }
        self.metrics.log(&row, self.monitor)
    }
}

/// Totals over the games since the last row.
struct Stretch {
    progress: f64,
    began: Instant,
    games: u64,
    lengths: Lengths,
    rolls: u64,
    loss: f64,
    learning_rate: f64,
}

impl Stretch {
    fn starting(run: &Run) -> Self {
        Self {
            progress: run.progress(),
            began: Instant::now(),
            games: 0,
            lengths: Lengths::default(),
            rolls: 0,
            loss: 0.0,
            learning_rate: 0.0,
        }
    }

    fn add(&mut self, report: RoundReport) {
        self.games += report.games;
        self.lengths.add(report.lengths);
        self.rolls += report.rolls;
        self.loss += report.loss * report.rolls as f64;
        self.learning_rate += report.learning_rate * report.rolls as f64;
    }
}
