//! Settings as people give them: in a file, as flags, or from a program.

use super::keys::{Key, Trait};
use super::wrong;
use ludo_agents::GameChoice;
use ludo_env::{Players, Rules};
use ludo_jobs::{Result, files};
use std::path::Path;
use toml::{Table, Value};

/// Settings that differ from the defaults, by the keys of [`Settings::DEFAULT_FILE`](crate::Settings::DEFAULT_FILE).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(pub(super) Table);

impl Overrides {
    /// The keys that say how long a run is. One of them is given at most.
    pub const LENGTHS: [&str; 3] = ["games", "seconds", "time"];

    /// Refuses keys among which more than one of the [lengths](Self::LENGTHS) `is_given`.
    pub fn check_one_length(is_given: impl Fn(&str) -> bool) -> Result<()> {
        match Vec::from_iter(Self::LENGTHS.into_iter().filter(|key| is_given(key)))[..] {
            [one, other, ..] => Err(wrong(format!("give {one} or {other}, not both"))),
            _ => Ok(()),
        }
    }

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

    /// Settings as JSON has them, where a key that is not set is null.
    pub(crate) fn from_json(mut stored: serde_json::Map<String, serde_json::Value>) -> Result<Self> {
        stored.retain(|_, value| !value.is_null());
        Table::try_from(stored).map(Self).map_err(wrong)
    }

    /// These changes and one more. Giving one of `games`, `seconds` and `time` drops the others, and any `pace`.
    /// Giving `widths` drops `width` and `second_width`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        if Overrides::LENGTHS.contains(&key) {
            self.0.remove("pace");
        }
        set(&mut self.0, key, value.into());
        self
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// These changes, with the rules and the players settled.
    #[must_use]
    pub fn with_game(self, rules: Rules, players: Players) -> Self {
        self.with("rules", Value::try_from(rules).expect("rules are plain data")).with("players", u8::from(players))
    }

    /// These changes, but for one key.
    pub(crate) fn without(mut self, key: &str) -> Self {
        self.0.remove(key);
        self
    }

    /// The rules and the players that they ask for.
    pub(crate) fn game(&self) -> Result<GameChoice<'static>> {
        Ok(GameChoice::asked(self.get("rules")?, self.get("players")?))
    }

    /// The value that they give `key`, if any.
    pub(crate) fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let read =
            |value| tidy(key, value)?.try_into().map_err(|cause| wrong(format!("{key}: {}", files::one_line(&cause))));
        self.0.get(key).map(read).transpose()
    }

    /// The agents that they name.
    pub(crate) fn agents(&self) -> impl Iterator<Item = &str> {
        Key::with(Trait::Agent).filter_map(|key| self.0.get(key)).flat_map(items).filter_map(Value::as_str)
    }

    /// These changes, and each of `defaults` on which they have no word of their own.
    pub(super) fn or_each(self, defaults: &[(&str, f64)]) -> Self {
        defaults.iter().fold(self, |all, &(key, value)| all.or(key, value))
    }

    /// These changes, and one more unless they have their own word on it.
    pub(crate) fn or(self, key: &str, value: impl Into<Value>) -> Self {
        if self.gives(key) { self } else { self.with(key, value) }
    }

    /// Whether they have their own word on `key`.
    pub(super) fn gives(&self, key: &str) -> bool {
        let has = |key: &str| self.0.contains_key(key);
        has(key) || Overrides::LENGTHS.contains(&key) && Overrides::LENGTHS.into_iter().any(has)
    }
}

/// Sets `key`, in place of any other way of saying the same.
pub(super) fn set(table: &mut Table, key: &str, value: Value) {
    let (key, value) = match (key, value) {
        ("opponent" | "opponents", Value::Array(mut names)) if names.len() == 1 => ("opponent", names.remove(0)),
        ("opponent" | "opponents", Value::Array(names)) => ("opponents", names.into()),
        ("opponents", name) => ("opponent", name),
        other => other,
    };
    let replaced: &[&str] = match key {
        "opponent" => &["opponents"],
        "opponents" => &["opponent"],
        _ if Overrides::LENGTHS.contains(&key) => &Overrides::LENGTHS,
        "widths" => &["width", "second_width"],
        _ => &[],
    };
    table.retain(|key, _| !replaced.contains(&key));
    table.insert(key.to_owned(), value);
}

/// `value` in the one form that the settings hold it in.
pub(super) fn tidy(key: &str, value: &Value) -> Result<Value> {
    Ok(match (key, value) {
        ("rules", Value::String(name)) => Value::try_from(files::read_rules(name)?).expect("rules are plain data"),
        _ if Key::has(key, Trait::List) => list(value),
        (_, Value::String(text)) if Key::has(key, Trait::Time) => {
            ludo_jobs::parse_seconds(text).map_err(|cause| wrong(format!("{key}: {cause}")))?.into()
        }
        (_, Value::String(text)) if !Key::has(key, Trait::Agent) && !Key::has(key, Trait::Text) => unquoted(text),
        _ => whole_if_possible(value),
    })
}

/// People put numbers and booleans in quotation marks too.
fn unquoted(text: &str) -> Value {
    let plain = text.trim().to_lowercase();
    // TOML has no numbers like `.5`.
    let value = plain.parse().ok().or_else(|| plain.parse().ok().map(Value::Float));
    value.map_or_else(|| text.into(), |value| whole_if_possible(&value))
}

/// Those of a list, or else the one value.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// People write a million games as 1e6.
fn whole_if_possible(value: &Value) -> Value {
    match *value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => Value::Integer(number as i64),
        _ => value.clone(),
    }
}

/// A list may also be one value, or text with commas.
fn list(value: &Value) -> Value {
    let item = |text: &str| text.trim().parse().map_or_else(|_| text.into(), Value::Float);
    let items = match value {
        Value::Array(items) => items.clone(),
        Value::String(text) => text.split(',').map(item).collect(),
        single => vec![single.clone()],
    };
    let tidy = |item: &Value| {
        item.as_str().map_or_else(|| whole_if_possible(item), |name| ludo_env::names::normalise(name).into())
    };
    Value::Array(items.iter().map(tidy).collect())
}
