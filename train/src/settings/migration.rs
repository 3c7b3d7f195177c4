//! Migrating settings of earlier format versions. Each spells out the defaults that were others then.

use super::Overrides;
use ludo_agents::{AgentName, Source};
use ludo_env::Players;
use ludo_jobs::Result;
use toml::{Table, Value, toml};

impl Overrides {
    /// The same changes in the present format.
    pub(crate) fn migrated(&self) -> Result<Self> {
        match self.0.get("format_version") {
            Some(Value::Integer(1)) => self.version_1_to_2()?.version_2_to_3(),
            Some(Value::Integer(2)) => self.version_2_to_3(),
            _ => Ok(self.clone()),
        }
    }

    /// The settings of a run of version 2 that began from a general network of `net` spell out that network's design.
    /// Those networks have grown since, so a new run with these settings takes today's design.
    pub(crate) fn without_design_of_earlier_net(&self) -> Self {
        let list = |key| self.0.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let init = self.0.get("init").and_then(Value::as_str).and_then(|name| name.parse::<AgentName>().ok());
        let had_that_design = self.0.get("format_version") == Some(&Value::Integer(2))
            && init.is_some_and(|name| matches!(name.source(), Source::Net))
            && list("inputs").last().and_then(Value::as_str) == Some("later_rules")
            && [64, 96].into_iter().any(|width| list("widths") == [width, 32, 32].map(Value::Integer));
        let mut table = self.0.clone();
        table.retain(|key, _| !had_that_design || !["inputs", "widths"].contains(&key));
        Self(table)
    }

    fn version_1_to_2(&self) -> Result<Self> {
        let mut table = defaults_of_version_1();
        // A run takes the design of the network that it starts from.
        if !self.0.contains_key("init") || self.0.contains_key("width") {
            table.extend(design_of_version_1());
        }
        for (key, value) in &self.0 {
            let value = value.as_str().and_then(|name| agent(key, name)).map_or(value.clone(), Value::String);
            table.insert(key.clone(), value);
        }
        let lambda = table["lambda"].clone();
        table.entry("first_lambda").or_insert(lambda);
        Self(table).or_games([150_000, 70_000, 40_000])
    }

    fn version_2_to_3(&self) -> Result<Self> {
        let mut table = defaults_of_version_2();
        // A run takes the design of the network that it starts from, and has a rate of its own.
        if self.gives("init") {
            table.retain(|key, _| !["widths", "learning_rate"].contains(&key));
        }
        if self.start_from_nothing() {
            table.extend(start_of_version_2());
        }
        table.extend(self.0.clone());
        let spelt_out = Self(table).with("format_version", 3);
        // A data set gives the length.
        if self.gives("data") { Ok(spelt_out) } else { spelt_out.or_games([50_000, 28_000, 15_000]) }
    }

    /// With so many `games` for two, three and four players, unless they give a length.
    fn or_games(self, games: [i64; 3]) -> Result<Self> {
        let players: Players = self.game()?.decide()?.1;
        Ok(match games.get(players.count() - 2) {
            Some(&games) => self.or("games", games),
            None => self,
        })
    }
}

fn defaults_of_version_2() -> Table {
    toml! {
        widths = [64, 32, 32]
        difference_weight = 1.0
        learning_rate = 0.005
        layer_rates = [1.0, 0.5, 0.25]
        beta_2 = 0.999
        monitor_games = 2000
    }
}

/// They were the same for any number of players.
fn start_of_version_2() -> Table {
    toml! {
        first_lambda = 0.96
        lambda = 0.7
        explore = 0.0
        warm_up_steps = 1000
        weight_decay = 0.01
        batch_size = 512
        round_games = 512
        round_rolls = 64
    }
}

fn defaults_of_version_1() -> Table {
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

fn design_of_version_1() -> Table {
    toml! {
        inputs = ["v1"]
        views = "mover"
        widths = [128, 32]
        activation = "relu"
    }
}

/// What `name` meant in version 1 as the value of `key`. `net` was `net-v1`, only an opponent could search, and `kept` was a folder.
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
