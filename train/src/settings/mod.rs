//! A run's settings: the defaults, then a file, then flags.

mod differences;
mod length;
mod network;
mod overrides;
mod version_1;

pub use overrides::Overrides;

use ludo_agents::AgentName;
use ludo_env::names::UnknownName;
use ludo_env::{Players, RuleOption, Rules, Seed};
use ludo_eval::{Error, Refusal, Result, files};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use toml::{Table, Value};

const FORMAT_VERSION: i64 = 2;
/// The games of a run whose settings give no length, for two, three and four players.
const USUAL_GAMES: [u64; 3] = [50_000, 28_000, 15_000];
/// The keys that have no default.
const OPTIONAL_KEYS: [&str; 15] = [
    "players",
    "rules",
    "run_id",
    "shallow_share",
    "random_rules",
    "drawn_share",
    "games",
    "seconds",
    "init",
    "teacher",
    "opponent",
    "opponents",
    "data",
    "keep_every",
    "extended_from",
];
/// They change the first two of `widths`, and are not stored.
const WIDTH_KEYS: [&str; 2] = ["width", "second_width"];
/// The keys about games being played, which a run on stored data has no use for.
const PLAYING_KEYS: [&str; 6] = ["lambda", "explore", "target_depth", "round_games", "round_rolls", "drawn_share"];
/// A higher rate undoes more of what a well-trained network knows than a default run can teach it.
const LEARNING_RATE_FROM_INIT: f64 = 0.0002;
/// Against a fixed opponent every value is far from those of self-play. Only long traces and larger steps take a trained
/// network there in time.
const AGAINST_OPPONENT_FROM_INIT: [(&str, f64); 3] =
    [("first_lambda", 0.95), ("lambda", 0.8), ("learning_rate", 0.0005)];
/// A new network has the whole game to learn, and needs many cheap games more than the opponent's finer points.
const SHALLOW_SHARE: f64 = 0.9;
pub(crate) const MAX_TARGET_DEPTH: usize = 3;
/// Keeps a checkpoint of the largest network within its limit.
const MAX_REPLAY_SIZE: f64 = 3e6;

/// Everything that a run depends on, checked. [`DEFAULT_FILE`](Self::DEFAULT_FILE) explains each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the default file explains each")]
pub struct Settings {
    pub(crate) format_version: i64,
    /// A checksum of all that a run began with, which its checkpoint and its metrics repeat. The run sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) run_id: Option<String>,
    pub players: Players,
    pub seed: Seed,
    pub games: Option<u64>,
    pub seconds: Option<f64>,
    /// The game counts at which the run had finished, and was extended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extended_from: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_every: Option<u64>,
    pub inputs: Vec<String>,
    pub views: String,
    pub widths: Vec<usize>,
    pub activation: Vec<String>,
    pub residual: bool,
    pub lambda: f64,
    pub first_lambda: f64,
    pub explore: f64,
    pub reuse: f64,
    pub replay_size: usize,
    pub learning_rate: f64,
    pub final_learning_rate: f64,
    pub layer_rates: Vec<f64>,
    pub warm_up_steps: usize,
    pub weight_decay: f64,
    pub batch_size: usize,
    pub round_games: u64,
    pub round_rolls: u64,
    pub target_depth: usize,
    pub init: Option<String>,
    pub teacher: Option<String>,
    pub opponent: Option<String>,
    /// In place of `opponent`, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opponents: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shallow_share: Option<f64>,
    pub data: Option<String>,
    pub monitor_opponent: String,
    pub monitor_games: u64,
    pub checkpoint_seconds: f64,
    pub device: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub random_rules: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_share: Option<f64>,
    pub rules: Rules,
}

impl Settings {
    /// A commented TOML file of the defaults.
    pub const DEFAULT_FILE: &str = include_str!("../../default.toml");

    /// The settings of a new run: the defaults with `overrides` on top.
    pub fn new(overrides: &Overrides) -> Result<Self> {
        let mut overrides = overrides.migrated()?.without("run_id");
        let is_given = |key: &str| overrides.0.contains_key(key);
        let has_opponent = is_given("opponent") || is_given("opponents");
        if has_opponent && is_given("init") && !is_given("teacher") {
            overrides = AGAINST_OPPONENT_FROM_INIT.into_iter().fold(overrides, |all, (key, value)| all.or(key, value));
        } else if has_opponent && !is_given("teacher") {
            overrides = overrides.or("shallow_share", SHALLOW_SHARE);
        }
        let is_given = |key: &str| overrides.0.contains_key(key);
        let mut settings = Self::stored(&overrides)?;
        let (rates, layers) = (settings.layer_rates.len(), settings.widths.len() + 1);
        // The default's three numbers fit every network.
        if rates > layers.max(3) {
            return Err(wrong(format!("layer_rates has {rates} numbers for {layers} layers, the output included")));
        }
        if !is_given("first_lambda") && ["init", "teacher"].into_iter().any(is_given) {
            settings.first_lambda = settings.lambda;
        }
        if !is_given("learning_rate") && is_given("init") {
            settings.learning_rate = LEARNING_RATE_FROM_INIT;
        }
        if let Some(depth) = settings.teachers_depth()? {
            if is_given("target_depth") && settings.target_depth != depth {
                let given = settings.target_depth;
                return Err(wrong(format!("the teacher searches @{depth} and target_depth is {given}; give only one")));
            }
            settings.target_depth = depth;
        }
        settings.with_needed_inputs()
    }

    /// The settings that a run has stored, just as they are.
    pub(crate) fn stored(overrides: &Overrides) -> Result<Self> {
        let (rules, players) = overrides.game()?.decide()?;
        Self::layered(parsed(Self::DEFAULT_FILE), &overrides.migrated()?.with_game(rules, players))
    }

    /// A TOML file that gives these settings again.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are plain data")
    }

    /// The depth in the teacher's name.
    fn teachers_depth(&self) -> Result<Option<usize>> {
        let Some(teacher) = &self.teacher else { return Ok(None) };
        match teacher.parse::<AgentName>()?.full_depth("a teacher")? {
            Some(depth) if depth > MAX_TARGET_DEPTH => {
                Err(wrong(format!("a teacher searches @1 to @{MAX_TARGET_DEPTH}, not @{depth}")))
            }
            depth => Ok(depth),
        }
    }

    /// Each opponent's name, as often as it was given.
    pub fn opponent_names(&self) -> impl Iterator<Item = &str> {
        self.opponent.iter().chain(&self.opponents).map(String::as_str)
    }

    /// The keys of `overrides` that nothing here acts on, each with the reason.
    pub(crate) fn unused(&self, overrides: &Overrides) -> Vec<(&'static str, &'static str)> {
        let can_add = self.widths.windows(2).skip(1).any(|pair| pair[0] == pair[1]);
        let reasons = [
            ("replay_size", self.reuse == 1.0, "reuse is 1"),
            ("residual", !can_add, "no third or later layer is as wide as the one before"),
            ("drawn_share", !self.random_rules, "random_rules is not set"),
            ("shallow_share", self.opponent_names().next().is_none(), "there is no opponent"),
            ("monitor_opponent", self.monitor_games == 0, "monitor_games is 0"),
        ];
        // A whole settings file names every key, most at their defaults.
        let defaults = parsed(Self::DEFAULT_FILE);
        let is_changed = |key: &str| overrides.0.get(key).is_some_and(|value| Some(value) != defaults.get(key));
        let unused = reasons.into_iter().filter(|&(key, is_idle, _)| is_idle && is_changed(key));
        unused.map(|(key, _, reason)| (key, reason)).collect()
    }

    /// λ, when `progress` of the run is done.
    pub(crate) fn lambda_at(&self, progress: f64) -> f64 {
        self.first_lambda + (self.lambda - self.first_lambda) * progress
    }

    fn table(&self) -> Table {
        Table::try_from(self).expect("settings are plain data")
    }

    fn layered(mut table: Table, Overrides(changes): &Overrides) -> Result<Self> {
        check_keys(changes)?;
        // Later keys go on top, and `width` changes one of `widths`.
        let (widths, others): (Vec<_>, Vec<_>) =
            changes.iter().partition(|(key, _)| WIDTH_KEYS.contains(&key.as_str()));
        for (key, value) in others.into_iter().chain(widths) {
            let value = overrides::tidy(key, value)?;
            match WIDTH_KEYS.iter().position(|width| width == key) {
                Some(index) => set_width(&mut table, index, value),
                None => overrides::set(&mut table, key, value),
            }
        }
        let mut settings: Self = table.try_into().map_err(|error| wrong(files::one_line(&error)))?;
        if settings.games.is_none() && settings.seconds.is_none() {
            settings.games = Some(USUAL_GAMES[settings.players.count() - 2]);
        }
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let mut ranges: Vec<(&str, f64, RangeInclusive<f64>)> = vec![
            ("games", self.games.unwrap_or(1) as f64, 1.0..=1e12),
            ("seconds", self.seconds.unwrap_or(1.0), 0.001..=1e9),
            ("lambda", self.lambda, 0.0..=1.0),
            ("first_lambda", self.first_lambda, 0.0..=1.0),
            ("explore", self.explore, 0.0..=1.0),
            ("drawn_share", self.drawn_share.unwrap_or(0.0), 0.0..=1.0),
            ("shallow_share", self.shallow_share.unwrap_or(0.0), 0.0..=1.0),
            ("reuse", self.reuse, 1.0..=16.0),
            ("replay_size", self.replay_size as f64, f64::from(self.reuse > 1.0)..=MAX_REPLAY_SIZE),
            ("learning_rate", self.learning_rate, 0.0..=1e30),
            ("final_learning_rate", self.final_learning_rate, 0.0..=1e30),
            ("weight_decay", self.weight_decay, 0.0..=1.0),
            ("batch_size", self.batch_size as f64, 1.0..=65_536.0),
            ("round_games", self.round_games as f64, 1.0..=4096.0),
            ("round_rolls", self.round_rolls as f64, 0.0..=1024.0),
            ("target_depth", self.target_depth as f64, 1.0..=MAX_TARGET_DEPTH as f64),
            ("monitor_games", self.monitor_games as f64, 0.0..=1e6),
            ("checkpoint_seconds", self.checkpoint_seconds, 0.0..=1e9),
        ];
        ranges.extend(self.layer_rates.iter().map(|&rate| ("one of layer_rates", rate, 0.0..=1000.0)));
        if let Some((key, value, range)) = ranges.iter().find(|(_, value, range)| !range.contains(value)) {
            return Err(wrong(format!("{key} is {value}; it runs from {} to {}", range.start(), range.end())));
        }
        self.rules.check(self.players)?;
        self.description()?;
        self.check_length()?;
        if self.data.is_some() && (self.teacher.is_some() || self.opponent_names().next().is_some()) {
            return Err(wrong("with data no games are played; give it without a teacher or an opponent"));
        }
        if self.data.is_some() {
            let (own, defaults) = (self.table(), Self::new(&Overrides::new())?.table());
            let has_a_schedule = self.first_lambda != self.lambda;
            let mut keys = PLAYING_KEYS.into_iter().chain(has_a_schedule.then_some("first_lambda"));
            if let Some(key) = keys.find(|key| own.get(*key) != defaults.get(*key)) {
                return Err(wrong(format!(
                    "with data no games are played and the targets are stored; leave out {key}"
                )));
            }
        }
        Ok(())
    }
}

/// Refuses changes that settings cannot take.
fn check_keys(changes: &Table) -> Result<()> {
    match changes.get("format_version") {
        Some(Value::Integer(FORMAT_VERSION)) => {}
        Some(given) if !given.is_integer() => {
            return Err(wrong(format!("format_version is {given}; write a whole number without quotation marks")));
        }
        Some(given) => {
            return Err(wrong(format!(
                "they have format version {given} and this release reads up to {FORMAT_VERSION}; upgrade ludo"
            )));
        }
        None => {}
    }
    if changes.contains_key("games") && changes.contains_key("seconds") {
        return Err(wrong("give games or seconds, not both"));
    }
    if changes.contains_key("opponent") && changes.contains_key("opponents") {
        return Err(wrong("give opponent or opponents, not both"));
    }
    let defaults = parsed(Settings::DEFAULT_FILE);
    let known: Vec<&str> =
        WIDTH_KEYS.into_iter().chain(defaults.keys().map(String::as_str)).chain(OPTIONAL_KEYS).collect();
    for key in changes.keys() {
        if known.contains(&key.as_str()) {
            continue;
        } else if RuleOption::named(key).is_ok() {
            return Err(Refusal::RuleAsSetting(key.clone()).into());
        }
        return Err(wrong(UnknownName::new("setting", key, &known)));
    }
    Ok(())
}

fn set_width(table: &mut Table, index: usize, width: Value) {
    let Some(Value::Array(widths)) = table.get_mut("widths") else { return };
    match widths.get_mut(index) {
        Some(old) => *old = width,
        None => widths.push(width),
    }
}

fn parsed(defaults: &str) -> Table {
    let table: Table = defaults.parse().expect("the default file is tested");
    table.iter().map(|(key, value)| (key.clone(), overrides::tidy(key, value).expect("they name no file"))).collect()
}

fn wrong(cause: impl std::fmt::Display) -> Error {
    Error::WrongCall(format!("bad settings: {cause}"))
}
