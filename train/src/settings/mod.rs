//! A run's settings: the defaults, then a file, then flags.

mod budget;
mod differences;
mod keys;
mod length;
mod migration;
mod network;
mod overrides;
pub(crate) mod paths;

pub(crate) use keys::MAX_TARGET_DEPTH;
pub use keys::{Key, Settings};
pub use length::Extension;
pub use overrides::Overrides;

use keys::Trait;
use ludo_agents::AgentName;
use ludo_env::names::UnknownName;
use ludo_env::{Players, RuleOption};
use ludo_jobs::{Error, Refusal, Result, files};
use toml::{Table, Value};

const FORMAT_VERSION: i64 = 3;
/// The games of a run whose settings give no length, for two, three and four players.
const USUAL_GAMES: [u64; 3] = [96_000, 35_000, 18_000];
/// A higher rate undoes more of what a well-trained network knows than a default run can teach it.
const LEARNING_RATE_FROM_INIT: f64 = 0.0002;
/// Against a fixed opponent every value is far from those of self-play. Only long traces and larger steps take a trained
/// network there in time.
const AGAINST_OPPONENT_FROM_INIT: [(&str, f64); 3] =
    [("first_lambda", 0.95), ("lambda", 0.8), ("learning_rate", 0.0005)];
/// A new network has the whole game to learn, and needs many cheap games more than the opponent's finer points.
const SHALLOW_SHARE: f64 = 0.9;
/// With more players it gains nothing, and a short run loses by it.
const DIFFERENCE_WEIGHT_FOR_TWO: f64 = 4.0;
/// With more than two players a run of the usual length has few games, and is short of steps and of variety.
const BRISK_START: [(&str, f64); 9] = [
    ("first_lambda", 0.9),
    ("lambda", 0.6),
    ("explore", 0.03),
    ("learning_rate", 0.0025),
    ("warm_up_steps", 300.0),
    ("weight_decay", 0.03),
    ("batch_size", 256.0),
    ("round_games", 256.0),
    ("round_rolls", 128.0),
];

impl Overrides {
    /// Whether they are for a network that starts from random weights and learns from its own games.
    fn start_from_nothing(&self) -> bool {
        !["init", "teacher", "data"].into_iter().any(|key| self.gives(key))
    }

    fn start_briskly(&self) -> Result<bool> {
        Ok(self.start_from_nothing() && self.game()?.decide()?.1 != Players::TWO)
    }
}

impl Settings {
    /// A commented TOML file of the defaults.
    pub const DEFAULT_FILE: &str = include_str!("../../default.toml");

    /// The settings of a new run: the defaults with `overrides` on top. A `time` is taken to be on one core.
    pub fn new(overrides: &Overrides) -> Result<Self> {
        let mut overrides = overrides.for_cores(1)?.migrated()?.without("run_id");
        if overrides.start_briskly()? {
            overrides = BRISK_START.into_iter().fold(overrides, |all, (key, value)| all.or(key, value));
        }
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
        if settings.players == Players::TWO && !["difference_weight", "init", "data"].into_iter().any(is_given) {
            settings.difference_weight = DIFFERENCE_WEIGHT_FOR_TWO;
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
            settings.games = Some(USUAL_GAMES[settings.players.count() - 2]);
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
    if let [one, other, ..] =
        Vec::from_iter(Overrides::LENGTHS.into_iter().filter(|key| changes.contains_key(*key)))[..]
    {
        return Err(wrong(format!("give {one} or {other}, not both")));
    }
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
