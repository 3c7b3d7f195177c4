//! Migrating settings of format version 1.

use super::Overrides;
use ludo_agents::{AgentName, Source};
use ludo_env::Players;
use ludo_jobs::Result;
use toml::{Table, Value, toml};

/// The games of a run whose settings give no length, for two, three and four players.
const USUAL_GAMES: [i64; 3] = [150_000, 70_000, 40_000];

impl Overrides {
    /// The same changes in the present format. Those of version 1 spell out every default that was another then.
    pub(crate) fn migrated(&self) -> Result<Self> {
        if self.0.get("format_version") != Some(&Value::Integer(1)) {
            return Ok(self.clone());
        }
        let mut table = defaults();
        // A run takes the design of the network that it starts from.
        if !self.0.contains_key("init") || self.0.contains_key("width") {
            table.extend(design());
        }
        let players = self.get("players")?.unwrap_or(Players::TWO);
        if !self.0.contains_key("seconds") {
            table.insert("games".to_owned(), USUAL_GAMES[players.count() - 2].into());
        }
        for (key, value) in &self.0 {
            let value = value.as_str().and_then(|name| agent(key, name)).map_or(value.clone(), Value::String);
            table.insert(key.clone(), value);
        }
        let lambda = table["lambda"].clone();
        table.entry("first_lambda").or_insert(lambda);
        table.insert("format_version".to_owned(), super::FORMAT_VERSION.into());
        Ok(Self(table))
    }
}

fn defaults() -> Table {
    toml! {
        lambda = 0.8
        learning_rate = 0.004
        layer_rates = [1.0]
        weight_decay = 0.03
        batch_size = 1024
        round_games = 64
        round_rolls = 0
    }
}

fn design() -> Table {
    toml! {
        inputs = ["v1"]
        views = "mover"
        widths = [128, 32]
        activation = "relu"
    }
}

/// What `name` meant as the value of `key`. `net` was `net-v1`, only an opponent could search, and `kept` was a folder.
fn agent(key: &str, name: &str) -> Option<String> {
    let name: AgentName = name.parse().ok()?;
    let base = match name.source() {
        Source::Net => "net-v1".to_owned(),
        _ if super::paths::is_kept(&name) => format!("./{}", name.base()),
        _ => name.base().to_owned(),
    };
    match key {
        "init" | "teacher" => Some(base),
        "opponent" => Some(base + name.suffix()),
        _ => None,
    }
}
