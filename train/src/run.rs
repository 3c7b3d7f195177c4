//! A whole run: its folder, its logs, its checkpoints and its evaluator.

use crate::folder::RunFolder;
use crate::metrics::{self, Metrics, Row};
use crate::resume::{self, StoredRun};
use crate::trainer::{self, Lesson, Trainer, stream};
use crate::{DataSet, Overrides, Settings};
use ludo_agents::{AgentSpec, Lookahead};
use ludo_eval::run_files::{CHECKPOINT, EVALUATOR, SETTINGS, VERSION};
use ludo_eval::{Error, Library, Match, Monitor, Part, Result, files};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The rows logged in a run.
const ROWS: f64 = 100.0;
/// The win rates measured in a run, if it has at least as many games between them as each takes.
const WIN_RATES: f64 = 20.0;

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The run's folder.
    pub folder: PathBuf,
    /// The evaluator file. It exists unless the run was interrupted.
    pub evaluator: PathBuf,
    /// The games learnt from, in all.
    pub games: u64,
    /// The games in the checkpoint that this call started from.
    pub resumed_from_games: u64,
    /// The time trained, in all.
    pub seconds: f64,
    /// Whether the monitor stopped it early, with a checkpoint to resume from.
    pub interrupted: bool,
    /// The settings used.
    pub settings: Settings,
}

/// Trains an evaluator in the folder `out`, on the current rayon pool.
///
/// Without `out`, a new run takes the next `runs/run-NNN` and `resume` takes the latest. With `resume`, the run
/// goes on from its last checkpoint, or starts over if it has none; without, an existing run is refused.
pub fn train(out: Option<&Path>, overrides: &Overrides, resume: bool, monitor: &dyn Monitor) -> Result<Outcome> {
    let out = out.map(Path::to_owned).or_else(|| RunFolder::latest().filter(|_| resume));
    // Only a folder that exists is opened before the settings are known to work: a wrong call leaves nothing behind.
    let existing = out.as_deref().filter(|out| out.exists()).map(RunFolder::open).transpose()?;
    let stored = existing.as_ref().map(|folder| StoredRun::find(folder, resume, monitor)).transpose()?.flatten();
    let (settings, checkpoint) = match &stored {
        Some(stored) => (stored.settings.resumed(overrides)?, stored.checkpoint.as_ref()),
        None => (new_settings(overrides)?, None),
    };
    let trainer = Trainer::new(&settings, checkpoint, monitor)?;
    let level = Library::new(monitor).agent(&settings.monitor_opponent, settings.rules, settings.players)?;
    let folder = match (existing, out) {
        (Some(folder), _) => folder,
        (None, Some(out)) => RunFolder::open(&out)?,
        (None, None) => RunFolder::create_next()?,
    };
    if stored.is_none() {
        StoredRun::find(&folder, false, monitor)?;
        if resume {
            monitor.warn(&format!("{} holds no run to resume; starting a new one", folder.path().display()));
        }
        files::write_atomically(&folder.file(SETTINGS), settings.to_toml().as_bytes())?;
    }
    let (games, seconds) = checkpoint.map_or((0, 0.0), |checkpoint| (checkpoint.games, checkpoint.seconds));
    let as_found = Outcome {
        folder: folder.path().to_owned(),
        evaluator: folder.file(EVALUATOR),
        games,
        resumed_from_games: games,
        seconds,
        interrupted: false,
        settings: settings.clone(),
    };
    if resume::is_finished(&folder, trainer.network(), settings.progress(games, seconds) >= 1.0)? {
        return Ok(as_found);
    }
    let metrics = Metrics::open(&folder, checkpoint, monitor)?;
    drop(stored);
    if !folder.file(VERSION).exists() {
        files::write_atomically(&folder.file(VERSION), format!("ludo-rl {}\n", ludo_agents::VERSION).as_bytes())?;
    }

    let mut run = Run {
        settings: &settings,
        folder: &folder,
        trainer,
        metrics,
        level,
        monitor,
        seconds,
        win_rate: String::new(),
    };
    // Inside the pool, a turn of the loop needs no thread woken.
    rayon::scope(|_| run.go()).map_err(|error| match folder.file(CHECKPOINT).exists() {
        true => Error::Stopped(format!("{error}. The last good checkpoint is kept in {}", folder.path().display())),
        false => error,
    })?;
    let interrupted = run.progress() < 1.0;
    if !interrupted {
        files::write_atomically(&as_found.evaluator, &run.trainer.network().to_bytes())?;
    }
    Ok(Outcome { games: run.trainer.games(), seconds: run.seconds, interrupted, ..as_found })
}

fn new_settings(overrides: &Overrides) -> Result<Settings> {
    let mut settings = Settings::new(overrides)?;
    if let Some(path) = &settings.data {
        settings = Settings::new(&DataSet::defaults_for(path.as_ref(), overrides)?)?;
    }
    let Some(name) = &settings.init else { return Ok(settings) };
    let network = trainer::initial_network(name, &settings)?;
    settings.inheriting(name, network.description(), overrides)
}

struct Run<'a> {
    settings: &'a Settings,
    folder: &'a RunFolder,
    trainer: Trainer,
    metrics: Metrics,
    level: AgentSpec,
    monitor: &'a dyn Monitor,
    seconds: f64,
    win_rate: String,
}

impl Run<'_> {
    fn progress(&self) -> f64 {
        self.settings.progress(self.trainer.games(), self.seconds)
    }

    fn go(&mut self) -> Result<()> {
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
            match self.trainer.advance(self.progress(), self.monitor) {
                Err(Error::Interrupted) => break,
                lesson => stretch.add(lesson?),
            }
            self.seconds = earlier_seconds + started.elapsed().as_secs_f64();
            let (progress, games) = (self.progress(), self.trainer.games());
            let has_passed = |mark: f64, parts: f64| (progress * parts).floor() > (mark * parts).floor();
            if has_passed(stretch.progress, ROWS) {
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
        self.save()
    }

    fn save(&self) -> Result<()> {
        self.trainer.checkpoint(self.seconds, self.metrics.rows()).write(&self.folder.file(CHECKPOINT), self.settings)
    }

    fn log(&mut self, stretch: &Stretch, measures: bool) -> Result<()> {
        let per_game = |total: f64| (stretch.games > 0).then(|| total / stretch.games as f64);
        let per_roll = |total: f64| (stretch.rolls > 0).then(|| total / stretch.rolls as f64);
        let mut row = Row {
            games: self.trainer.games(),
            seconds: self.seconds,
            loss: per_roll(stretch.loss),
            learning_rate: per_roll(stretch.learning_rate),
            mean_rolls: per_game(stretch.rolls as f64),
            games_per_second: per_game(stretch.began.elapsed().as_secs_f64()).map(f64::recip),
            unix_time: metrics::unix_time(),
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
                self.win_rate = format!(
                    ", v {} {:.1}% ±{:.1} of {}",
                    report.opponent,
                    100.0 * rate,
                    50.0 * (high - low),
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
    rolls: u64,
    loss: f64,
    learning_rate: f64,
}

impl Stretch {
    fn starting(run: &Run) -> Self {
        Self { progress: run.progress(), began: Instant::now(), games: 0, rolls: 0, loss: 0.0, learning_rate: 0.0 }
    }

    fn add(&mut self, lesson: Lesson) {
        self.games += lesson.games;
        self.rolls += lesson.rolls;
        self.loss += lesson.loss * lesson.rolls as f64;
        self.learning_rate += lesson.learning_rate * lesson.rolls as f64;
    }
}
