//! How long a run is, how it is extended, and where it keeps evaluators.

use super::{Settings, wrong};
use ludo_jobs::Result;
use ludo_jobs::run_files::ENDED;
use std::collections::BTreeSet;
use std::str::FromStr;

/// The most evaluators that a run counted in games may keep.
const MAX_KEPT: u64 = 10_000;

/// How much to add to a finished run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extension {
    /// So many games.
    Games(u64),
    /// So much time.
    Seconds(f64),
}

/// A plain number is of games, and a time has its unit, such as `2h`.
impl FromStr for Extension {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let wrong = || format!("{text:?} is neither a whole number of games nor a time, such as 30m or 2h");
        match text.trim().parse::<f64>() {
            Ok(games) if games >= 0.0 && games.fract() == 0.0 => Ok(Self::Games(games as u64)),
            Ok(_) => Err(wrong()),
            Err(_) => ludo_jobs::parse_seconds(text).map(Self::Seconds).map_err(|_| wrong()),
        }
    }
}

impl Settings {
    /// The games at which the run ends. A timed run knows that only at its end, and when it is repeated.
    pub(crate) fn last_game(&self) -> Option<u64> {
        let is_the_end = |&&[games, percent]: &&[u64; 2]| percent == ENDED && self.extended_from.last() < Some(&games);
        self.games.or(self.pace.last().filter(is_the_end).map(|&[games, _]| games))
    }

    /// The share of the run that is done. It is 1 only at the end.
    pub(crate) fn progress(&self, games: u64, seconds: f64) -> f64 {
        match self.last_game() {
            Some(last) if games >= last => 1.0,
            Some(last) => games as f64 / last as f64,
            None => (seconds / self.seconds.unwrap_or(seconds)).min(0.999),
        }
    }

    /// The length that the run had in view when `games` had ended, if that is known.
    pub(crate) fn length_at(&self, games: u64) -> Option<u64> {
        self.extended_from.iter().copied().find(|&end| end > games).or(self.last_game())
    }

    /// The share of that length that was done, which rates and λ follow. So an extension goes on as a run of the new length
    /// would from there. The clock comes in only through the pace, so a settings file repeats every stage.
    pub(crate) fn share_at(&self, games: u64) -> f64 {
        match self.pace_at(games) {
            Some(percent) => (percent as f64 + 0.5) / ENDED as f64,
            None => self.length_at(games).map_or(0.0, |length| games as f64 / length as f64),
        }
    }

    /// The percent at which the run stood, if the stage that `games` are in is timed.
    fn pace_at(&self, games: u64) -> Option<u64> {
        let stage_start = self.extended_from.iter().copied().rfind(|&end| end <= games).unwrap_or(0);
        let is_in_force = |&&[from, percent]: &&[u64; 2]| (stage_start..=games).contains(&from) && percent < ENDED;
        self.pace.iter().rfind(is_in_force).map(|&[_, percent]| percent)
    }

    /// Notes where a timed run stands, if that has changed. The round in which the count has come to `games` must be the
    /// latest, or a run that repeats this one would change its rate a round sooner.
    pub(crate) fn keep_pace(&mut self, games: u64, seconds: f64) {
        let is_known = self.length_at(games).is_some() || self.pace.last().is_some_and(|&[last, _]| last > games);
        let Some(allowed) = self.seconds.filter(|_| !is_known) else { return };
        let percent = ((seconds / allowed * ENDED as f64) as u64).min(ENDED);
        match self.pace_at(games) {
            None => self.pace.push([games, percent.min(ENDED - 1)]),
            Some(before) if percent > before => self.pace.push([games, percent]),
            Some(_) => {}
        }
    }

    /// Whether a timed stage has yet to note where it begins.
    pub(crate) fn lacks_pace_at(&self, games: u64) -> bool {
        self.pace_at(games).is_none()
    }

    /// Takes the `pace` of a checkpoint after so many `games` and `seconds`. One that has none ended by the clock alone.
    pub(crate) fn adopt_pace(&mut self, pace: Option<&[[u64; 2]]>, games: u64, seconds: f64) {
        match pace {
            Some(pace) => self.pace = pace.to_vec(),
            None if self.extended_from.is_empty() && self.seconds.is_some_and(|allowed| seconds >= allowed) => {
                self.pace = vec![[games, ENDED]];
            }
            None => {}
        }
    }

    /// Whether opponents search as deep as their names say when `games` have ended.
    /// An extension does not go back to the shallow search.
    pub(crate) fn is_search_full(&self, games: u64) -> bool {
        self.share_at(games) >= self.shallow_share.unwrap_or(0.0)
            || self.extended_from.first().is_some_and(|&end| games >= end)
    }

    /// These settings for a run that ended after so many `games` and `seconds`, with `more` to come.
    pub(crate) fn extended(&self, games: u64, seconds: f64, more: Extension) -> Result<Self> {
        let (new_games, new_seconds) = match more {
            Extension::Games(more @ 1..) => (Some(games.saturating_add(more)), None),
            Extension::Seconds(more) if more > 0.0 => (None, Some(seconds + more)),
            _ => return Err(wrong("an extension is one game or more, or some time")),
        };
        let extended_from = [&self.extended_from[..], &[games]].concat();
        let extended = Self { games: new_games, seconds: new_seconds, extended_from, ..self.clone() };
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
        let ends = Vec::from_iter([0].into_iter().chain(self.extended_from.iter().copied()).chain(self.games));
        if !self.pace.is_sorted_by_key(|&[games, _]| games) || self.pace.iter().any(|&[_, percent]| percent > ENDED) {
            return Err(wrong(
                "pace lists pairs of a rising game count and a percent; leave it out to go by the clock",
            ));
        } else if !ends.is_sorted_by(|before, after| before < after) {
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
