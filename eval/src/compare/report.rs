//! The result of a comparison, and its forms as a table and a picture.

use super::group_mean::{self, GroupMean};
use crate::plot::{Cost, Curve, Plot, Point};
use crate::statistics::around;
use crate::tables;
use ludo_env::{Players, Rules, Seed};
use serde::Serialize;

/// One run's result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct RunReport {
    pub run: String,
    pub version: String,
    #[serde(flatten)]
    pub last: Point,
    /// Its kept evaluators, where they were asked for.
    pub curve: Vec<Point>,
}

/// One group's result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The one given, or else what the names of its runs have in common.
    pub name: String,
    /// The mean of its runs' win rates.
    pub mean: f64,
    /// Student's, across its runs. For a single run it is that of its match.
    pub interval: [f64; 2],
    /// Its runs.
    pub runs: Vec<RunReport>,
    /// How far the first group is ahead of this one. The first itself has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_of_first: Option<Difference>,
    /// Its runs' mean curve, where curves were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_games: Vec<Point>,
    /// The same at equal CPU time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_cpu_seconds: Vec<Point>,
}

/// One group's mean win rate less another's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// As a fraction.
    pub difference: f64,
    /// Welch's.
    pub interval: [f64; 2],
    /// False if a group has one run, so that the interval covers only the dice's noise for it.
    pub across_seeds: bool,
}

/// A comparison of just two groups, in the keys that its JSON has beside `groups`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Pair {
    #[serde(flatten)]
    pub lead_of_first: Difference,
    pub means: [f64; 2],
    pub runs: Vec<RunReport>,
    pub vs: Vec<RunReport>,
}

/// Each group's mean, and the first against each of the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Comparison {
    #[serde(flatten)]
    pub pair: Option<Pair>,
    pub groups: Vec<Group>,
    pub opponent: String,
    /// That of the groups' curves. It is the runs' own monitor's where they kept no evaluators.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve_opponent: Option<String>,
    /// In each match.
    pub games: u64,
    pub players: Players,
    pub rules: Rules,
    pub seed: Seed,
}

impl Group {
    /// `first` is the group that the others are held against, unless this is it.
    pub(super) fn new(name: String, runs: Vec<RunReport>, first: Option<&Self>) -> Self {
        let mean_of = |runs: &[RunReport]| GroupMean::of(&Vec::from_iter(runs.iter().map(|run| run.last.clone())));
        let own = mean_of(&runs);
        let lead = |first: &Self| Difference {
            difference: first.mean - own.mean,
            interval: around(first.mean - own.mean, mean_of(&first.runs).margin_of_difference(&own))
                .map(|lead| lead.clamp(-1.0, 1.0)),
            across_seeds: first.runs.len() > 1 && runs.len() > 1,
        };
        Self {
            name,
            mean: own.mean,
            interval: own.interval,
            lead_of_first: first.map(lead),
            runs,
            by_games: Vec::new(),
            by_cpu_seconds: Vec::new(),
        }
    }

    /// With the mean of these `curves`, one for each run.
    pub(super) fn with_curves(self, curves: &[Vec<Point>]) -> Self {
        let [by_games, by_cpu_seconds] = Cost::BOTH.map(|cost| group_mean::curve(curves, cost));
        Self { by_games, by_cpu_seconds, ..self }
    }
}

impl Comparison {
    /// An SVG picture with each group's mean curve and its band.
    pub fn to_svg(&self) -> String {
        let curves = self.groups.iter().map(|group| Curve {
            name: if group.runs.len() > 1 {
                format!("{} ({} runs)", group.name, group.runs.len())
            } else {
                group.name.clone()
            },
            points: [&group.by_games, &group.by_cpu_seconds],
        });
        let bands = match self.groups.iter().filter(|group| group.runs.len() > 1).count() {
            0 => "over the dice",
            several if several == self.groups.len() => "across runs",
            _ => "across runs, or for a single run over the dice",
        };
        let note = format!("Luck-adjusted, with {} players. Bands are 95% intervals {bands}.", self.players);
        let opponent = self.curve_opponent.as_deref().unwrap_or(&self.opponent);
        Plot { opponent, note, curves: curves.collect() }.to_svg()
    }

    /// A row for each group, each run, each lead of the first group, and each point of a group's curves.
    pub fn to_csv(&self) -> String {
        const HEADER: &str = "kind,group,run,opponent,trained_games,cpu_seconds,value,low,high";
        let row = |kind: &str, group: &Group, run: &str, opponent: &str, point: &Point| {
            let mut cells = Vec::from([kind, &group.name, run, opponent].map(tables::text));
            cells.extend(Cost::BOTH.map(|cost| tables::number(cost.of(point))));
            cells.extend(tables::estimate(point.win_rate, Some(point.interval)));
            cells
        };
        let bare = |win_rate, interval| Point { trained_games: None, cpu_seconds: None, win_rate, interval };
        let curve_opponent = self.curve_opponent.as_deref().unwrap_or_default();
        let mut rows = Vec::new();
        for group in &self.groups {
            rows.push(row("group", group, "", &self.opponent, &bare(group.mean, group.interval)));
            let lead = group.lead_of_first.map(|lead| bare(lead.difference, lead.interval));
            rows.extend(lead.map(|lead| row("lead_of_first", group, "", &self.opponent, &lead)));
            rows.extend(group.runs.iter().map(|run| row("run", group, &run.run, &self.opponent, &run.last)));
            let curves = group.by_games.iter().chain(&group.by_cpu_seconds);
            rows.extend(curves.map(|point| row("curve", group, "", curve_opponent, point)));
        }
        tables::csv(HEADER.split(',').map(str::to_owned).collect(), rows.into_iter())
    }
}
