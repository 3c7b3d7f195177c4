//! The settings that suit a run's time and its cores. `docs/training.md` gives the measurements behind them.

use super::keys::{Key, Trait};
use super::usual::BRISK_START;
use super::{Overrides, Settings};
use ludo_jobs::Result;
use toml::Value;

/// About the processor time of the default run, whose settings the others are scaled from.
const USUAL_CPU_SECONDS: f64 = 100.0;
/// The first layer's width, from so many CPU-minutes on. A wider one ends stronger, but learns from fewer games.
const WIDTHS: [(f64, i64); 5] = [(0.0, 32), (0.3, 64), (1.2, 96), (4.0, 128), (90.0, 160)];
/// Fewer samples than this in a step leave a thread with less to do than it costs to wake it.
const SAMPLES_A_THREAD: usize = 64;
const GAMES_A_THREAD: usize = 32;
/// From so many times the default's length on, a run can afford rounds of more games, and some moves at random.
const LONG: f64 = 2.0;
const LONG_ROUND_GAMES: usize = 1024;
const LONG_EXPLORE: f64 = 0.03;
/// The luck-adjusted games of one win rate for each CPU-second of the run, with two to six players. All the win
/// rates together then take about a twentieth of the time.
const MONITOR_GAMES_A_SECOND: [f64; 5] = [4.0, 2.0, 1.3, 0.5, 0.25];

/// The settings that a budget has picked, as flags would give them.
pub(crate) type Picked = Vec<(&'static str, Value)>;

impl Overrides {
    /// These changes with `seconds` in place of any `time`, and with the settings that suit that time on so many `cores`.
    /// What they give themselves stays.
    pub fn for_cores(&self, cores: usize) -> Result<Self> {
        Ok(self.picking(cores)?.0)
    }

    /// The same, and what was picked.
    pub(crate) fn picking(&self, cores: usize) -> Result<(Self, Picked)> {
        if !self.0.contains_key(Key::TIME.name) {
            return Ok((self.clone(), Picked::new()));
        }
        let mut timed = self.time_as_seconds()?.migrated()?;
        let mut usual = Settings::new(&timed)?;
        let mut picked = Picked::new();
        if length(&usual, cores) >= LONG && timed.starts_briskly()? {
            // A long run is in no hurry, and takes the same values as one for two players.
            let defaults = super::parsed(Settings::DEFAULT_FILE);
            picked.extend(BRISK_START.iter().map(|&(key, _)| (key, defaults[key].clone())));
            usual = Settings::new(&picked.iter().fold(timed.clone(), |all, (key, value)| all.or(key, value.clone())))?;
        }
        let suiting = suiting(&usual, cores);
        picked.retain(|(key, _)| suiting.iter().all(|(other, _)| other != key));
        picked.extend(suiting);
        picked.retain(|(key, _)| !timed.gives(key));
        picked.retain(|(key, _)| usual.data.is_none() || !Key::has(key, Trait::Playing));
        // A run takes the design of the network that it starts from.
        picked.retain(|(key, _)| *key != "width" || usual.init.is_none() && !timed.gives("widths"));
        timed.0.extend(picked.iter().map(|(key, value)| (key.to_string(), value.clone())));
        Ok((timed, picked))
    }

    /// These changes with `seconds` in place of any `time`, and nothing picked.
    pub(crate) fn time_as_seconds(&self) -> Result<Self> {
        super::check_keys(&self.migrated()?.0)?;
        let mut table = self.0.clone();
        if let Some(time) = table.remove(Key::TIME.name) {
            table.insert("seconds".to_owned(), super::overrides::tidy(Key::TIME.name, &time)?);
        }
        Ok(Self(table))
    }
}

/// How many times the default run's processor time a timed run has, and at least 1.
fn length(timed: &Settings, cores: usize) -> f64 {
    (timed.seconds.expect("the run is timed") * cores as f64 / USUAL_CPU_SECONDS).max(1.0)
}

/// What to change in the `usual` settings of a timed run.
fn suiting(usual: &Settings, cores: usize) -> Picked {
    let seconds = usual.seconds.expect("the run is timed");
    let cpu_seconds = seconds * cores as f64;
    let length = length(usual, cores);
    let (_, width) = WIDTHS.into_iter().rfind(|&(minutes, _)| cpu_seconds >= 60.0 * minutes).unwrap_or(WIDTHS[0]);

    // A long run has steps to spare, and gains more from quiet ones.
    let quiet_batch = (usual.batch_size as f64 * length.powf(0.25)) as usize;
    let batch_size = (1 << quiet_batch.max(SAMPLES_A_THREAD * cores).ilog2()).min(8192);
    // A trained network can bear larger steps if it has the time to settle again.
    let learning_rate = match usual.init {
        Some(_) => (usual.learning_rate * length.powf(0.35)).min(0.0015),
        None => usual.learning_rate * length.powf(-0.15),
    };
    let (round_games, explore) =
        if length >= LONG { (LONG_ROUND_GAMES, LONG_EXPLORE) } else { (usual.round_games as usize, usual.explore) };
    let monitor_games = cpu_seconds * MONITOR_GAMES_A_SECOND[usual.players.count() - 2];
    vec![
        ("width", width.into()),
        ("batch_size", batch_size.into()),
        ("learning_rate", to_two_digits(learning_rate).into()),
        ("round_games", (round_games.max(GAMES_A_THREAD * cores).min(4096) as i64).into()),
        ("explore", explore.into()),
        ("monitor_games", (to_two_digits(monitor_games.clamp(24.0, 1e6)) as i64).into()),
        ("checkpoint_seconds", to_two_digits((seconds / 300.0).min(300.0).max(usual.checkpoint_seconds)).into()),
    ]
}

fn to_two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().expect("it was just written as a number")
}
