//! A run's settings: the defaults, then a file, then flags.

use ludo_agents::network::Shape;
use ludo_env::names::UnknownName;
use ludo_env::{Players, Rules, Seed};
use ludo_eval::{Error, Result, files};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;
use toml::{Table, Value};

const FORMAT_VERSION: i64 = 1;
/// The keys that have no default.
const OPTIONAL_KEYS: [&str; 5] = ["games", "seconds", "init", "teacher", "opponent"];
/// The keys that do not change what is learnt, and so may change on resuming.
const FREE_KEYS: [&str; 4] = ["checkpoint_seconds", "monitor_opponent", "monitor_games", "device"];

/// Settings that differ from the defaults, by the keys of [`Settings::DEFAULT_FILE`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(Table);

impl Overrides {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The changes in a TOML file. A rules file that it names is looked for beside it.
    pub fn from_file(path: &Path) -> Result<Self> {
        let mut table = files::read_toml(path)?;
        if let Some(Value::String(name)) = table.get_mut("rules")
            && let Some(beside) = path.parent().map(|folder| folder.join(&name)).filter(|file| file.is_file())
            && name.parse::<Rules>().is_err()
        {
            *name = beside.to_string_lossy().into_owned();
        }
        Ok(Self(table))
    }

    /// These changes and one more. Giving `games` drops `seconds`, and the other way round.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        drop_other_length(&mut self.0, key);
        self.0.insert(key.to_owned(), value.into());
        self
    }
}

fn drop_other_length(table: &mut Table, key: &str) {
    match key {
        "games" => table.remove("seconds"),
        "seconds" => table.remove("games"),
        _ => None,
    };
}

/// Everything that a run depends on, checked. [`DEFAULT_FILE`](Self::DEFAULT_FILE) explains each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the default file explains each")]
pub struct Settings {
    pub(crate) format_version: i64,
    pub players: Players,
    pub seed: Seed,
    pub games: Option<u64>,
    pub seconds: Option<f64>,
    pub width: usize,
    pub second_width: usize,
    pub lambda: f64,
    pub learning_rate: f64,
    pub final_learning_rate: f64,
    pub warm_up_steps: usize,
    pub weight_decay: f64,
    pub batch_size: usize,
    pub round_games: u64,
    pub target_depth: usize,
    pub init: Option<String>,
    pub teacher: Option<String>,
    pub opponent: Option<String>,
    pub monitor_opponent: String,
    pub monitor_games: u64,
    pub checkpoint_seconds: f64,
    pub device: String,
    pub rules: Rules,
}

impl Settings {
    /// A commented TOML file of the defaults.
    pub const DEFAULT_FILE: &str = include_str!("../default.toml");

    /// The defaults with `overrides` on top.
    pub fn new(overrides: &Overrides) -> Result<Self> {
        Self::layered(defaults(), overrides)
    }

    /// The settings of a stored run with `overrides` on top, unless they would change what it learns.
    pub(crate) fn resumed(&self, overrides: &Overrides) -> Result<Self> {
        let wanted = Self::layered(self.table(), overrides)?;
        let (stored, asked) = (self.table(), wanted.table());
        let show = |settings: &Self, table: &Table, key: &str| match key {
            "rules" => settings.rules.to_string(),
            _ => table.get(key).map_or("unset".to_owned(), Value::to_string),
        };
        let clashes: Vec<String> = (asked.keys())
            .filter(|key| !FREE_KEYS.contains(&key.as_str()) && stored.get(*key) != asked.get(*key))
            .map(|key| {
                format!("{key} is {} in the run and {} now", show(self, &stored, key), show(&wanted, &asked, key))
            })
            .collect();
        if clashes.is_empty() {
            return Ok(wanted);
        }
        let fix = "resume without them, or start a new run from this one with --init";
        Err(Error::WrongCall(format!("cannot resume with other settings: {}; {fix}", clashes.join(", "))))
    }

    /// A TOML file that gives these settings again.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are plain data")
    }

    pub(crate) fn shape(&self) -> Result<Shape> {
        Shape::new(self.players, self.width, self.second_width)
            .map_err(|cause| wrong(format!("width and second_width: {cause}")))
    }

    /// The share of the run that is done.
    pub(crate) fn progress(&self, games: u64, seconds: f64) -> f64 {
        let share =
            self.games.map_or_else(|| seconds / self.seconds.unwrap_or(seconds), |total| games as f64 / total as f64);
        share.min(1.0)
    }

    fn table(&self) -> Table {
        Table::try_from(self).expect("settings are plain data")
    }

    fn layered(mut table: Table, Overrides(changes): &Overrides) -> Result<Self> {
        if let Some(version) =
            changes.get("format_version").filter(|version| version.as_integer() != Some(FORMAT_VERSION))
        {
            return Err(wrong(format!(
                "they have format version {version} and this release reads {FORMAT_VERSION}; upgrade ludo"
            )));
        } else if changes.contains_key("games") && changes.contains_key("seconds") {
            return Err(wrong("give games or seconds, not both".to_owned()));
        }
        let defaults = defaults();
        let known: Vec<&str> = defaults.keys().map(String::as_str).chain(OPTIONAL_KEYS).collect();
        for (key, value) in changes {
            if !known.contains(&key.as_str())
                && Table::try_from(Rules::CLASSIC).is_ok_and(|rules| rules.contains_key(key))
            {
                return Err(wrong(format!(
                    "{key} is a rule option; put it under [rules], or pass its file with --rules"
                )));
            } else if !known.contains(&key.as_str()) {
                return Err(wrong(UnknownName::new("setting", key, &known).to_string()));
            }
            let value = match (key.as_str(), value) {
                ("rules", Value::String(name)) => {
                    Value::try_from(files::read_rules(name)?).expect("rules are plain data")
                }
                // People write a million games as 1e6.
                (_, &Value::Float(number)) if number.fract() == 0.0 && number.abs() < 1e15 => {
                    Value::Integer(number as i64)
                }
                _ => value.clone(),
            };
            drop_other_length(&mut table, key);
            table.insert(key.clone(), value);
        }
        let mut settings: Self = table.try_into().map_err(|error| wrong(files::one_line(&error)))?;
        if settings.games.is_none() && settings.seconds.is_none() {
            settings.games = Some([150_000, 70_000, 40_000][settings.players.count() - 2]);
        }
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let ranges: [(&str, f64, RangeInclusive<f64>); 11] = [
            ("games", self.games.unwrap_or(1) as f64, 1.0..=1e12),
            ("seconds", self.seconds.unwrap_or(1.0), 0.001..=1e9),
            ("lambda", self.lambda, 0.0..=1.0),
            ("learning_rate", self.learning_rate, 0.0..=1e30),
            ("final_learning_rate", self.final_learning_rate, 0.0..=1e30),
            ("weight_decay", self.weight_decay, 0.0..=1.0),
            ("batch_size", self.batch_size as f64, 1.0..=65_536.0),
            ("round_games", self.round_games as f64, 1.0..=4096.0),
            ("target_depth", self.target_depth as f64, 1.0..=3.0),
            ("monitor_games", self.monitor_games as f64, 0.0..=1e6),
            ("checkpoint_seconds", self.checkpoint_seconds, 0.0..=1e9),
        ];
        match ranges.iter().find(|(_, value, range)| !range.contains(value)) {
            Some((key, value, range)) => {
                Err(wrong(format!("{key} is {value}; it runs from {} to {}", range.start(), range.end())))
            }
            None => self.shape().map(drop),
        }
    }
}

fn defaults() -> Table {
    Settings::DEFAULT_FILE.parse().expect("the default file is tested")
}

fn wrong(cause: String) -> Error {
    Error::WrongCall(format!("bad settings: {cause}"))
}
