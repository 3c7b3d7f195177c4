//! A run's settings: the defaults, then a file, then flags.

mod budget;
mod differences;
mod keys;
mod length;
mod migration;
mod network;
mod overrides;
pub(crate) mod paths;
mod usual;

pub(crate) use keys::MAX_TARGET_DEPTH;
pub use keys::{Key, Settings};
pub use length::Extension;
pub use overrides::Overrides;

use keys::Trait;
use ludo_agents::AgentName;
use ludo_env::RuleOption;
use ludo_env::names::UnknownName;
use ludo_jobs::{Error, Refusal, Result, files};
use toml::{Table, Value};

const FORMAT_VERSION: i64 = 3;

impl Settings {
    /// A commented TOML file of the defaults.
    pub const DEFAULT_FILE: &str = include_str!("../../default.toml");

    /// The settings of a new run: the defaults with `overrides` on top. A `time` is taken to be on one core.
    pub fn new(overrides: &Overrides) -> Result<Self> {
        let overrides = overrides.for_cores(1)?.migrated()?.without("run_id").with_usual()?;
        let mut settings = Self::stored(&overrides)?;
        let (rates, layers) = (settings.layer_rates.len(), settings.widths.len() + 1);
        // The default's three numbers fit every network.
        if rates > layers.max(3) {
            return Err(wrong(format!("layer_rates has {rates} numbers for {layers} layers, the output included")));
        }
        if !overrides.gives("first_lambda") && (overrides.gives("init") || overrides.gives("teacher")) {
            settings.first_lambda = settings.lambda;
        }
        if let Some(depth) = settings.teachers_depth()? {
            if overrides.gives("target_depth") && settings.target_depth != depth {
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
        let overrides = overrides.time_as_seconds()?.migrated()?.or("difference_weight", 1);
        Self::layered(parsed(Self::DEFAULT_FILE), &overrides.with_game(rules, players))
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
        let is_changed = |key: &str| {
            overrides.0.get(key).is_some_and(|value| overrides::tidy(key, value).ok().as_ref() != defaults.get(key))
        };
        let unused = reasons.into_iter().filter(|&(key, is_idle, _)| is_idle && is_changed(key));
        unused.map(|(key, _, reason)| (key, reason)).collect()
    }

    /// λ, when `progress` of the run is done.
    pub(crate) fn lambda_at(&self, progress: f64) -> f64 {
        self.first_lambda + (self.lambda - self.first_lambda) * progress
    }

    /// The learning rate then.
    pub(crate) fn learning_rate_at(&self, progress: f64) -> f64 {
        self.learning_rate + (self.final_learning_rate - self.learning_rate) * progress
    }

    fn table(&self) -> Table {
        Table::try_from(self).expect("settings are plain data")
    }

    fn layered(mut table: Table, Overrides(changes): &Overrides) -> Result<Self> {
        check_keys(changes)?;
        // Later keys go on top, and `width` changes one of `widths`.
        let layer_of = |key: &str| Key::WIDTHS.iter().position(|width| width.name == key);
        let (widths, others): (Vec<_>, Vec<_>) = changes.iter().partition(|(key, _)| layer_of(key).is_some());
        for (key, value) in others.into_iter().chain(widths) {
            let value = overrides::tidy(key, value)?;
            match layer_of(key) {
                Some(index) => set_width(&mut table, index, value),
                None => overrides::set(&mut table, key, value),
            }
        }
        let mut settings: Self = table.try_into().map_err(|error| wrong(files::one_line(&error)))?;
        if settings.games.is_none() && settings.seconds.is_none() {
            settings.games = Some(usual::GAMES[settings.players.count() - 2]);
        }
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let own = self.table();
        for Key { name, range, .. } in Key::STORED {
            let Some((range, value)) = range.as_ref().zip(own.get(*name)) else { continue };
            let mut numbers = overrides::items(value).iter().filter_map(|number| number.clone().try_into::<f64>().ok());
            if let Some(number) = numbers.find(|number| !range.contains(number)) {
                return Err(wrong(format!("{name} is {number}; it runs from {} to {}", range.start(), range.end())));
            }
        }
        if self.reuse > 1.0 && self.replay_size == 0 {
            return Err(wrong("replay_size is 0, and reuse draws from that buffer; make it 1 or more"));
        }
        self.rules.check(self.players)?;
        self.description()?;
        self.check_length()?;
        if self.data.is_some() && (self.teacher.is_some() || self.opponent_names().next().is_some()) {
            return Err(wrong("with data no games are played; give it without a teacher or an opponent"));
        }
        if self.data.is_some() {
            let defaults = Self::stored(&Overrides::new())?.table();
            let has_a_schedule = self.first_lambda != self.lambda;
            let mut keys = Key::with(Trait::Playing).chain(has_a_schedule.then_some("first_lambda"));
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
    Overrides::check_one_length(|key| changes.contains_key(key))?;
    if changes.contains_key("opponent") && changes.contains_key("opponents") {
        return Err(wrong("give opponent or opponents, not both"));
    }
    let known = Vec::from_iter(Key::all().map(|key| key.name));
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
