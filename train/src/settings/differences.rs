//! Whether two settings are those of the same run.

use super::keys::{Key, Trait};
use super::{Overrides, Settings, paths};
use ludo_jobs::{Refusal, Result};
use std::collections::BTreeSet;
use toml::{Table, Value};

impl Settings {
    /// The settings of a stored run with `overrides` on top, unless they would change what it learns.
    pub(crate) fn resumed(&self, overrides: &Overrides) -> Result<Self> {
        let mut wanted = Self::layered(self.table(), &overrides.time_as_seconds()?.without("run_id").without("pace"))?;
        // The command that began the run may not have named the inputs that the run added.
        wanted.add_inputs(self.needed_inputs().into_iter().filter(|group| self.inputs.iter().any(|own| own == group)));
        let is_only_length =
            self.differing_keys(&wanted).iter().all(|key| ["games", "seconds"].contains(&key.as_str()));
        match self.clashes(&wanted, "the run", "now") {
            Some(clashes) if is_only_length => Err(Refusal::OtherLength(clashes).into()),
            Some(clashes) => Err(Refusal::OtherSettings(clashes).into()),
            None => Ok(wanted),
        }
    }

    /// These settings as a resumed run stores them: a change that does not touch what is learnt is for that call only.
    pub(crate) fn with_free_keys_of(&self, stored: &Self) -> Self {
        Self {
            checkpoint_seconds: stored.checkpoint_seconds,
            monitor_opponent: stored.monitor_opponent.clone(),
            monitor_games: stored.monitor_games,
            device: stored.device.clone(),
            ..self.clone()
        }
    }

    /// How `other` differs from these settings of `owner`, in what changes the weights. `whose` follows its values.
    pub(crate) fn clashes(&self, other: &Self, owner: &str, whose: &str) -> Option<String> {
        let show = |settings: &Self, key: &str| match key {
            "rules" => settings.rules.to_string(),
            _ => settings.table().get(key).map_or("unset".to_owned(), Value::to_string),
        };
        let describe =
            |key: &String| format!("{key} is {} in {owner} and {} {whose}", show(self, key), show(other, key));
        let clashes = Vec::from_iter(self.differing_keys(other).iter().map(describe));
        (!clashes.is_empty()).then(|| clashes.join(", "))
    }

    fn differing_keys(&self, other: &Self) -> BTreeSet<String> {
        let (ours, theirs) = (self.essence(), other.essence());
        ours.keys().chain(theirs.keys()).filter(|key| ours.get(*key) != theirs.get(*key)).cloned().collect()
    }

    /// All that changes what is learnt. A file counts by its contents, which the checkpoint knows, and not by its path.
    pub(crate) fn essence(&self) -> Table {
        let mut table = paths::without_paths(self).table();
        table.retain(|key, _| !Key::has(key, Trait::Free));
        table
    }
}
