//! Starting, resuming and extending a run.

use crate::folder::RunFolder;
use crate::metrics::{History, Metrics};
use crate::resume::{self, StoredRun};
use crate::run::Run;
use crate::settings::paths::is_kept;
use crate::trainer::{self, Trainer};
use crate::{DataSet, Extension, Overrides, SampleSource, Settings, sources};
use ludo_agents::{AgentName, AgentSpec, Baseline, Source};
use ludo_eval::{Library, Match};
use ludo_jobs::run_files::{CHECKPOINT, EVALUATOR, SETTINGS, VERSION};
use ludo_jobs::{Error, Monitor, Part, Result, files};
use std::path::{Path, PathBuf};

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The run's folder.
    pub folder: PathBuf,
    /// The evaluator file. An interrupted run has not written it; its folder then stands for its latest weights.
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

/// Trains an evaluator in the folder `out`, on the current rayon pool. [`Training`] has more choices.
///
/// Without `out`, a new run takes the next `runs/run-NNN` and `resume` takes the latest. With `resume`, the run
/// goes on from its last checkpoint, or starts over if it has none; without, an existing run is refused.
pub fn train(out: Option<&Path>, overrides: &Overrides, resume: bool, monitor: &dyn Monitor) -> Result<Outcome> {
    Training { out, resume, ..Training::new(overrides) }.run(&Library::new(monitor))
}

/// A run that is about to start or go on.
///
/// ```
/// use ludo_eval::{Library, Silent};
/// use ludo_train::{Overrides, Training};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let overrides = Overrides::new().with("games", 20).with("monitor_games", 0);
/// let mut training = Training::new(&overrides);
/// training.out = Some(folder.path());
/// training.run(&Library::new(&Silent))?;
///
/// let no_changes = Overrides::new();
/// training.overrides = &no_changes;
/// training.resume = true;
/// training.extend = Some(10);
/// assert_eq!(training.run(&Library::new(&Silent))?.games, 30);
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Training<'a> {
    /// The settings that differ from the defaults, or from the stored run's.
    pub overrides: &'a Overrides,
    /// The run's folder, as for [`train`].
    pub out: Option<&'a Path>,
    /// Whether to go on with the run that is there.
    pub resume: bool,
    /// Adds this many games to a finished run that is resumed.
    pub extend: Option<u64>,
    /// Or this much time.
    pub extend_seconds: Option<f64>,
    /// Samples in place of self-play's.
    pub source: Option<&'a dyn SampleSource>,
}

impl<'a> Training<'a> {
    /// A new run of self-play in the next `runs/run-NNN`.
    pub fn new(overrides: &'a Overrides) -> Self {
        Self { overrides, out: None, resume: false, extend: None, extend_seconds: None, source: None }
    }

    /// Adds games or time to a finished run that is resumed.
    pub fn extend_by(&mut self, more: Extension) {
        (self.extend, self.extend_seconds) = match more {
            Extension::Games(games) => (Some(games), None),
            Extension::Seconds(seconds) => (None, Some(seconds)),
        };
    }

    /// Trains on the current rayon pool. `library` finds the agents that the settings name, and has the monitor.
    pub fn run(&self, library: &Library) -> Result<Outcome> {
        let monitor = library.monitor();
        let out = self.folder();
        // Only a folder that exists is opened before the settings are known to work: a wrong call leaves nothing behind.
        let existing = out.as_deref().filter(|out| out.exists()).map(RunFolder::open).transpose()?;
        let stored =
            existing.as_ref().map(|folder| StoredRun::find(folder, self.resume, monitor)).transpose()?.flatten();
        let mut settings = self.settings(stored.as_ref(), library)?;
        let checkpoint = stored.as_ref().and_then(|stored| stored.checkpoint.as_ref());
        let (located, places) = sources::locate(&settings, stored.as_ref().and(out.as_deref()), checkpoint)?;
        let mut trainer = Trainer::new(&located, checkpoint, self.source, library)?;
        let level = library.agent(&located.monitor_opponent, settings.rules, settings.players)?;
        let monitored = (settings.monitor_games > 0).then_some(&level);
        for agent in trainer.opponents().iter().chain(monitored) {
            try_program(agent, &settings, monitor)?;
        }
        if checkpoint.is_none() {
            settings.run_id = Some(trainer.run_id());
        }
        let folder = match (existing, out) {
            (Some(folder), _) => folder,
            (None, Some(out)) => RunFolder::open(&out)?,
            (None, None) => RunFolder::create_next()?,
        };
        if stored.is_none() {
            StoredRun::find(&folder, false, monitor)?;
            if self.resume {
                monitor.warn(&format!("{} holds no run to resume; starting a new one", folder.path().display()));
            }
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
        if resume::is_finished(&folder, &settings, trainer.network(), games, settings.progress(games, seconds) >= 1.0)?
        {
            return Ok(as_found);
        }
        trainer.recall_kept(folder.path())?;
        let history = match stored.as_ref().zip(checkpoint) {
            Some((stored, checkpoint)) => History::read(&folder, &stored.settings, checkpoint, monitor)?,
            None => History::default(),
        };

        // Nothing is written before this point, and nothing is refused after it.
        folder.remove_leftovers(games)?;
        resume::keep_before_extension(&folder, &settings, trainer.network(), games)?;
        let to_store = stored.as_ref().map_or(settings.clone(), |stored| settings.with_free_keys_of(&stored.settings));
        if stored.as_ref().is_none_or(|stored| stored.settings != to_store) {
            files::write_atomically(&folder.file(SETTINGS), to_store.to_toml().as_bytes())?;
        }
        if !folder.file(VERSION).exists() {
            files::write_atomically(&folder.file(VERSION), format!("ludo-rl {}\n", ludo_agents::VERSION).as_bytes())?;
        }
        let metrics = Metrics::open(&folder, &settings, history, monitor)?;
        let mut run = Run::new([&settings, &to_store], &folder, trainer, checkpoint, (metrics, places), level, monitor);
        drop(stored);
        // Inside the pool, a turn of the loop needs no thread woken.
        rayon::scope(|_| run.go()).map_err(|error| match folder.file(CHECKPOINT).exists() {
            true => Error::Stopped(format!("{error}. The last good checkpoint is kept in {}", folder.path().display())),
            false => error,
        })?;
        let interrupted = run.progress() < 1.0;
        Ok(Outcome {
            games: run.games(),
            seconds: run.seconds,
            interrupted,
            settings: run.paced(&settings),
            ..as_found
        })
    }

    /// The settings of the run that it would resume, if there is one.
    pub fn stored_settings(&self) -> Result<Option<Settings>> {
        let file = self.folder().map(|folder| folder.join(SETTINGS)).filter(|file| self.resume && file.exists());
        file.map(|file| Settings::stored(&Overrides::from_file(&file)?)).transpose()
    }

    fn folder(&self) -> Option<PathBuf> {
        self.out.map(Path::to_owned).or_else(|| RunFolder::latest().filter(|_| self.resume))
    }

    fn settings(&self, stored: Option<&StoredRun>, library: &Library) -> Result<Settings> {
        let settings = match stored {
            Some(stored) => stored.settings_with(&self.overrides.migrated()?, library)?,
            None => new_settings(self.overrides, library)?,
        };
        for (key, reason) in settings.unused(self.overrides) {
            library.monitor().warn(&format!("{key} has no effect: {reason}"));
        }
        let more = match (self.extend, self.extend_seconds) {
            (None, None) => return Ok(settings),
            (Some(games), None) => Extension::Games(games),
            (None, Some(seconds)) => Extension::Seconds(seconds),
            (Some(_), Some(_)) => {
                return Err(Error::WrongCall("extend a run by games or by time, not both".to_owned()));
            }
        };
        resume::extension(stored, settings, more, library.monitor())
    }
}

/// Has an outside program play a series of games, so that one that cannot is refused before a folder is tied to it.
fn try_program(agent: &AgentSpec, settings: &Settings, monitor: &dyn Monitor) -> Result<()> {
    if agent.name().parse().is_ok_and(|name: AgentName| matches!(name.source(), Source::Command(_))) {
        let trial = Match::new(agent.clone(), Baseline::Beginner.spec(), settings.rules, settings.players).games(1)?;
        trial.play(&Part { whole: monitor, done_before: None })?;
    }
    Ok(())
}

fn new_settings(overrides: &Overrides, library: &Library) -> Result<Settings> {
    let mut overrides = overrides.without_design_of_earlier_net();
    let mut game = overrides.game()?;
    let data = overrides.get::<String>("data")?;
    if let Some(path) = &data {
        let (kind, games) = DataSet::about(path.as_ref())?;
        game = game.holding(path, kind.rules, kind.players);
        overrides = overrides.or("games", games as i64);
        if kind.random_rules {
            overrides = overrides.or("random_rules", true);
        }
    }
    let is_from_outside = |name: &&str| !name.parse().is_ok_and(|name| is_kept(&name));
    let (rules, players) = library.game(game, overrides.migrated()?.agents().filter(is_from_outside))?;
    let cores = ludo_jobs::cores_in_use();
    let (overrides, picked) = &overrides.with_game(rules, players).migrated()?.picking(cores)?;
    if !picked.is_empty() {
        let flags =
            String::from_iter(picked.iter().map(|(key, value)| format!(" --{} {value}", key.replace('_', "-"))));
        library
            .monitor()
            .tell(&format!("picked for that time on {cores} {}:{flags}", if cores == 1 { "core" } else { "cores" }));
    }
    let settings = Settings::new(overrides)?;
    let Some(name) = &settings.init else { return Ok(settings) };
    let network = trainer::initial_network(name, &settings, library)?;
    settings.inheriting(name, network.description(), overrides)
}
