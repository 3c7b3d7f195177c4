//! How long a run is, how it is extended, and where it keeps evaluators.

use super::{Settings, wrong};
use ludo_jobs::Result;
use std::collections::BTreeSet;

/// The most evaluators that a run counted in games may keep.
const MAX_KEPT: u64 = 10_000;

impl Settings {
    /// The share of the run that is done.
    pub(crate) fn progress(&self, games: u64, seconds: f64) -> f64 {
        let share =
            self.games.map_or_else(|| seconds / self.seconds.unwrap_or(seconds), |total| games as f64 / total as f64);
        share.min(1.0)
    }

    /// The length that the run had in view when `games` had ended, if it is counted in games. Rates and λ follow that,
    /// so an extension goes on as a run of the new length would from there, and a settings file repeats every stage.
    pub(crate) fn length_at(&self, games: u64) -> Option<u64> {
        self.extended_from.iter().copied().find(|&end| end > games).or(self.games)
    }

    /// Whether opponents search as deep as their names say when `games` have ended, `progress` of the way through the run.
    /// An extension does not go back to the shallow search.
    pub(crate) fn is_search_full(&self, games: u64, progress: f64) -> bool {
        progress >= self.shallow_share.unwrap_or(0.0) || self.extended_from.first().is_some_and(|&end| games >= end)
    }

    /// These settings for a run that ended after `games`, with `more` to come.
    pub(crate) fn extended(&self, games: u64, more: u64) -> Result<Self> {
        if more == 0 {
            return Err(wrong("an extension is one game or more"));
        }
        let extended_from = [&self.extended_from[..], &[games]].concat();
        let extended = Self { games: Some(games.saturating_add(more)), seconds: None, extended_from, ..self.clone() };
        extended.check().map(|()| extended)
    }

    /// The games that the latest extension added.
    pub(crate) fn last_extension(&self) -> Option<u64> {
        Some(self.games? - self.extended_from.last()?)
    }

    /// The counts under which an evaluator is kept when a round takes the run from `before` to `after` games.
    pub(crate) fn kept_between(&self, before: u64, after: u64) -> Vec<u64> {
        let multiples = |every: u64| (before / every + 1..=after / every).map(move |count| count * every);
        let ends = self.extended_from.iter().copied().filter(|&end| before < end && end <= after);
        BTreeSet::from_iter(self.keep_every.into_iter().flat_map(multiples).chain(ends)).into_iter().collect()
    }

    pub(super) fn check_length(&self) -> Result<()> {
        let ends =
            Vec::from_iter([0].into_iter().chain(self.extended_from.iter().copied()).chain([self.games.unwrap_or(0)]));
        if !self.extended_from.is_empty() && !ends.is_sorted_by(|before, after| before < after) {
            return Err(wrong("extended_from lists rising game counts, all below games"));
        }
        let least = self.games.unwrap_or(0).div_ceil(MAX_KEPT).max(1);
        match self.keep_every {
            Some(every) if every < least => {
                Err(wrong(format!("keep_every is {every}; for a run this long it is {least} or more")))
            }
            _ => Ok(()),
        }
    }
}
