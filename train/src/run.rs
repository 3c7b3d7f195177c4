//! The loop of a run: its logs, its checkpoints and its evaluators.

use crate::Settings;
use crate::checkpoint::{Checkpoint, Places};
use crate::folder::RunFolder;
use crate::metrics::{self, Metrics, Row};
use crate::self_play::Lengths;
use crate::strength::Gauge;
use crate::trainer::{RoundReport, Trainer};
use cpu_time::ProcessTime;
use ludo_agents::AgentSpec;
use ludo_eval::{Curves, StrengthCurve, statistics};
use ludo_jobs::run_files::{self, CHECKPOINT, EVALUATOR, SETTINGS, STRENGTH};
use ludo_jobs::{Error, Monitor, Result, files};
use std::path::Path;
use std::time::Instant;

/// The rows logged in a run.
const ROWS: f64 = 100.0;

pub(crate) struct Run<'a> {
    settings: &'a Settings,
    /// As its folder has them, without the changes that are for this call only.
    stored_settings: &'a Settings,
    folder: &'a RunFolder,
    trainer: Trainer<'a>,
    metrics: Metrics,
    places: Places,
    gauge: Gauge,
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
        [settings, stored_settings]: [&'a Settings; 2],
        folder: &'a RunFolder,
        trainer: Trainer<'a>,
        checkpoint: Option<&Checkpoint>,
        (metrics, places): (Metrics, Places),
        level: AgentSpec,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let seconds = checkpoint.map_or(0.0, |checkpoint| checkpoint.seconds);
        Self {
            gauge: Gauge::new(level, settings.progress(trainer.games(), seconds), trainer.games()),
            settings,
            stored_settings,
            folder,
            trainer,
            metrics,
            places,
            monitor,
            seconds,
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
        self.trainer.settings().progress(self.trainer.games(), self.seconds)
    }

    /// `settings` with the pace that this run has kept.
    pub(crate) fn paced(&self, settings: &Settings) -> Settings {
        Settings { pace: self.trainer.settings().pace.clone(), ..settings.clone() }
    }

    /// Trains to the end and writes the evaluator, or until the monitor stops it.
    pub(crate) fn go(&mut self) -> Result<()> {
        let settings = self.settings;
        let in_seconds = (settings.seconds.unwrap_or(0.0).ceil() as u64, "seconds");
        let (total, units) = settings.last_game().map_or(in_seconds, |games| (games, "games"));
        self.monitor.begin(&format!("training {}", self.folder.path().display()), total, units);
        let started = Instant::now();
        let earlier_seconds = self.seconds;
        if self.games() == 0 {
            self.log(&Stretch::starting(self))?;
        }
        let mut stretch = Stretch::starting(self);
        let mut saved_at = self.seconds;
        let mut round_seconds = 0.0;
        while self.progress() < 1.0 && !self.monitor.should_stop() {
            let round_began = earlier_seconds + started.elapsed().as_secs_f64();
            let games_before = self.games();
            // To end on time, a run leaves room for its last round and its last win rate.
            match self.trainer.advance(round_began + round_seconds + self.gauge.seconds, self.monitor) {
                Err(Error::Interrupted) => break,
                // Stopping ends an outside program, which its game may notice first.
                Err(Error::Agent(_)) if self.monitor.should_stop() => break,
                // All that was learnt before an opponent failed is sound.
                Err(failure @ Error::Agent(_)) => return self.save().and(Err(failure)),
                report => stretch.add(report?),
            }
            self.seconds = earlier_seconds + started.elapsed().as_secs_f64();
            round_seconds = self.seconds - round_began;

            let marks = settings.kept_between(games_before, self.games());
            for &mark in &marks {
                self.write_network(&run_files::kept_file(self.folder.path(), mark))?;
            }
            // A kept evaluator has a row of its own, which tells what it cost.
            if (self.progress() * ROWS).floor() > (stretch.progress * ROWS).floor() || !marks.is_empty() {
                self.log(&stretch)?;
                stretch = Stretch::starting(self);
            }
            self.monitor.advance((self.progress() * total as f64).round() as u64);
            // Counting the next round too keeps slow rounds within the interval.
            if self.seconds - saved_at + round_seconds >= settings.checkpoint_seconds {
                self.save()?;
                saved_at = self.seconds;
            }
        }
        self.seconds = earlier_seconds + started.elapsed().as_secs_f64();
        self.save()?;
        if self.progress() < 1.0 {
            return Ok(());
        } else if settings.seconds.is_some() {
            files::write_atomically(
                &self.folder.file(SETTINGS),
                self.paced(self.stored_settings).to_toml().as_bytes(),
            )?;
        }
        self.write_network(&self.folder.file(EVALUATOR))
    }

    fn write_network(&self, path: &Path) -> Result<()> {
        files::write_atomically(path, &self.trainer.network().to_bytes())
    }

    fn save(&self) -> Result<()> {
        let checkpoint = self.trainer.checkpoint(self.seconds, self.cpu_seconds(), self.metrics.rows());
        Checkpoint { places: self.places.clone(), ..checkpoint }.write(&self.folder.file(CHECKPOINT), self.settings)
    }

    fn log(&mut self, stretch: &Stretch) -> Result<()> {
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
        let progress = self.progress();
        if self.gauge.is_due(self.settings, progress, row.games)
            && let Some(report) =
                self.gauge.measure(self.settings, self.trainer.network(), (progress, row.games), self.monitor)?
        {
            let (rate, interval) = report.best_estimate();
            row.win_rate = Some(rate);
            [row.win_rate_low, row.win_rate_high] = interval.map(Some);
            row.win_rate_games = Some(report.games);
            row.win_rate_opponent = Some(metrics::opponent_cell(&self.settings.monitor_opponent));
            let margin = 100.0 * statistics::margin(rate, interval);
            self.win_rate = format!(", v {} {:.1}% ±{margin:.1} of {}", report.opponent, 100.0 * rate, report.games);
        }
        if let Some(loss) = row.loss {
            self.monitor.note(&format!("loss {loss:.4}{}", self.win_rate));
        }
        self.metrics.log(&row, self.monitor)?;
        if row.win_rate.is_some() { self.draw_strength() } else { Ok(()) }
    }

    fn draw_strength(&self) -> Result<()> {
        // The log warns where a spreadsheet holds it, and the picture then waits for the next win rate.
        let Some(curve) = Curves::read(self.folder.path()).ok().and_then(|curves| StrengthCurve::of(&curves)) else {
            return Ok(());
        };
        files::write_atomically(&self.folder.file(STRENGTH), curve.to_svg().as_bytes())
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
