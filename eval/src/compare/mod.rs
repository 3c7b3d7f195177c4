//! Groups of training runs, measured on the same dice.

mod group_mean;

pub use crate::plot::Point;

use crate::plot::{Lines, Plot};
use crate::{Curves, Error, Library, Part, Plan, Refusal, Result, files, run_files};
use group_mean::GroupMean;
use ludo_agents::{AgentName, AgentSpec, Lookahead, Network, Source};
use ludo_env::{Players, Rules, Seed};
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

/// Far from the seeds that people train and try models on, so that the dice are fresh.
pub const USUAL_SEED: u32 = 1_000_003;
/// The most points of one run's curve that are measured.
const MAX_POINTS: usize = 20;

/// A run, or any network, read in and ready to be measured.
pub struct Run {
    name: AgentName,
    network: Arc<Network>,
    /// The rows of its `metrics.csv` as games and CPU-seconds, up to this network.
    history: Vec<(u64, Option<f64>)>,
    /// The evaluators that it kept before this one, by their games.
    kept: Vec<(u64, std::path::PathBuf)>,
}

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
    /// The mean of its runs' win rates.
    pub mean: f64,
    /// Student's, across its runs. For a single run it is that of its match.
    pub interval: [f64; 2],
    /// Its runs.
    pub runs: Vec<RunReport>,
    /// How far the first group is ahead of this one. The first itself has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_of_first: Option<Difference>,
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
    /// In each match.
    pub games: u64,
    pub players: Players,
    pub rules: Rules,
    pub seed: Seed,
}

impl Comparison {
    /// An SVG picture with a line for each run. A point whose games or CPU time is unknown is left out of that panel.
    pub fn to_svg(&self) -> String {
        let Self { opponent, players, games, .. } = self;
        let lines_of = |group: &Group| {
            let names = Vec::from_iter(group.runs.iter().map(|run| run.run.as_str())).join(", ");
            let points = |run: &RunReport| run.curve.iter().chain([&run.last]).cloned().collect();
            Lines {
                label: format!("{:.2}%: {names}", 100.0 * group.mean),
                lines: group.runs.iter().map(points).collect(),
            }
        };
        let title = format!("Against {opponent}, {players} players, {games} games a point, with 95% intervals");
        Plot { title, groups: self.groups.iter().map(lines_of).collect() }.to_svg()
    }
}

impl Run {
    /// Reads a run's folder, `RUN#GAMES` or an evaluator's file. It plays at `@1` unless its name says otherwise.
    pub fn open(name: &str, library: &Library) -> Result<Self> {
        let name = library.parse(name)?;
        let Source::Path(path) = name.source() else {
            return Err(Error::WrongCall(format!("{name} is no run; name a run's folder or an evaluator's file")));
        };
        let path = Path::new(path);
        let (network, unfinished) = Library::load_with_progress(path)?;
        if unfinished.is_some() {
            let cause = "has not reached its end, and would count as a whole run";
            return Err(Refusal::RunUnfinished { folder: path.to_owned(), cause }.into());
        }
        let network = Arc::new(network);
        let (folder, last) = run_files::split_kept_name(path).filter(|_| !path.exists()).unwrap_or((path, u64::MAX));
        let mut history = Vec::new();
        if folder.join(run_files::METRICS).exists() {
            let curves = own_curves(folder, folder == path)?;
            let cpu_seconds = curves.column("cpu_seconds").chain(std::iter::repeat(None));
            history
                .extend(curves.column("games").zip(cpu_seconds).filter_map(|(games, cpu)| Some((games? as u64, cpu))));
            history.sort_by_key(|&(games, _)| games);
            history.truncate(history.partition_point(|&(games, _)| games < last) + 1);
        }
        let end = history.last().map_or(0, |&(games, _)| games.min(last));
        let earlier = run_files::kept(folder).into_iter().filter(|games| (1..end).contains(games));
        let kept = earlier.map(|games| (games, run_files::kept_file(folder, games))).collect();
        Ok(Self { name, network, history, kept })
    }

    fn curve(&self) -> impl Iterator<Item = &(u64, std::path::PathBuf)> {
        self.kept.iter().step_by(self.kept.len().div_ceil(MAX_POINTS).max(1))
    }
}

/// The curves in `folder`, refused if its settings show them to be another run's.
fn own_curves(folder: &Path, is_whole_run: bool) -> Result<Curves> {
    let file = folder.join(run_files::SETTINGS);
    if !file.exists() {
        return Curves::read(folder);
    }
    let settings = files::read_toml(&file)?;
    let curves = Curves::read_of_run(folder, settings.get(Curves::RUN_ID).and_then(toml::Value::as_str))?;
    // A run without a `run_id` is known only by its length.
    let length = settings.get("games").and_then(toml::Value::as_integer);
    let logged = curves.column("games").flatten().fold(0.0, f64::max);
    match length.filter(|_| is_whole_run) {
        Some(length) if logged != length as f64 => {
            let cause =
                format!("it ends at {logged} games and the run at {length}; put the run's own back, or move it away");
            Err(Error::bad_file(&folder.join(run_files::METRICS), cause))
        }
        _ => Ok(curves),
    }
}

/// Plays every run against `opponent` as `plan` says, and with `curves` the evaluators that they kept too.
pub fn compare(
    groups: &[Vec<Run>],
    opponent: &AgentSpec,
    plan: &Plan,
    curves: bool,
    library: &Library,
) -> Result<Comparison> {
    check(groups, plan, library)?;
    let monitor = library.monitor();
    let games = plan.games().next_multiple_of(plan.contenders().count() as u64);
    let all = || groups.iter().flatten();
    let matches: usize = all().map(|run| 1 + if curves { run.curve().count() } else { 0 }).sum();
    monitor.begin("comparing", games.saturating_mul(matches as u64), "games");
    let mut played = 0;
    let mut measure = |run: &Run, network: Arc<Network>, at: Option<&(u64, Option<f64>)>| {
        let agent = AgentSpec::searching(run.name.base(), network, run.name.lookahead().unwrap_or(Lookahead::GREEDY));
        let pairing = plan.match_of(agent, std::slice::from_ref(opponent), library)?;
        let report = pairing.play(&Part { whole: monitor, done_before: Some(played) })?;
        played += games;
        let (win_rate, interval) = report.best_estimate();
        let point = Point { trained_games: at.map(|at| at.0), cpu_seconds: at.and_then(|at| at.1), win_rate, interval };
        if report.interrupted { Err(Error::Interrupted) } else { Ok(point) }
    };
    let mut reports = Vec::new();
    for run in all() {
        monitor.note(&run.name.to_string());
        let mut curve = Vec::new();
        for (games, file) in run.curve().filter(|_| curves) {
            let logged = run.history.iter().find(|(logged, _)| logged >= games);
            curve.push(measure(run, Library::load(file)?.into(), logged)?);
        }
        let last = measure(run, run.network.clone(), run.history.last())?;
        reports.push(RunReport { run: run.name.to_string(), version: run.network.checksum(), last, curve });
    }
    let mut reports = reports.into_iter();
    let groups = summarise(groups.iter().map(|group| reports.by_ref().take(group.len()).collect()).collect());
    let pair = match &groups[..] {
        [first, second] => second.lead_of_first.map(|lead_of_first| Pair {
            lead_of_first,
            means: [first.mean, second.mean],
            runs: first.runs.clone(),
            vs: second.runs.clone(),
        }),
        _ => None,
    };
    Ok(Comparison {
        pair,
        groups,
        opponent: opponent.name().to_owned(),
        games,
        players: plan.players,
        rules: plan.rules,
        seed: plan.seed,
    })
}

fn summarise(groups: Vec<Vec<RunReport>>) -> Vec<Group> {
    let mean_of = |runs: &[RunReport]| GroupMean::of(&Vec::from_iter(runs.iter().map(|run| run.last.clone())));
    let first = mean_of(&groups[0]);
    let first_has_seeds = groups[0].len() > 1;
    let summary = |(index, runs): (usize, Vec<RunReport>)| {
        let own = mean_of(&runs);
        let difference = first.mean - own.mean;
        let margin = first.margin_of_difference(&own);
        let lead_of_first = (index > 0).then_some(Difference {
            difference,
            interval: [difference - margin, difference + margin],
            across_seeds: first_has_seeds && runs.len() > 1,
        });
        let interval = [own.mean - own.margin(), own.mean + own.margin()].map(|rate| rate.clamp(0.0, 1.0));
        Group { mean: own.mean, interval, runs, lead_of_first }
    };
    groups.into_iter().enumerate().map(summary).collect()
}

/// The run that an evaluator comes from, or else its own file.
fn folder_of(run: &Run) -> std::path::PathBuf {
    let path = std::path::Path::new(run.name.base());
    let folder = crate::run_files::split_kept_name(path).map_or(path, |(folder, _)| folder);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

fn check(groups: &[Vec<Run>], plan: &Plan, library: &Library) -> Result<()> {
    if groups.len() < 2 {
        return Err(Error::WrongCall("a comparison needs two or more groups of runs".to_owned()));
    }
    for group in groups {
        match &group[..] {
            [] => return Err(Error::WrongCall("each group needs a run".to_owned())),
            [only] => library.monitor().warn(&format!(
                "{} is alone in its group, so the interval leaves out how much it owes to its training seed; \
                 give three or more seeds a group",
                only.name
            )),
            _ => {}
        }
        for (index, run) in group.iter().enumerate() {
            library.playing(run.name.base(), run.network.clone(), plan.rules, plan.players)?;
            if let Some(twin) = group[..index].iter().find(|other| other.network.checksum() == run.network.checksum()) {
                return Err(Error::WrongCall(format!(
                    "{} and {} are the same network, and would count as two seeds; drop one",
                    twin.name, run.name
                )));
            } else if let Some(twin) = group[..index].iter().find(|other| folder_of(other) == folder_of(run)) {
                return Err(Error::WrongCall(format!(
                    "{} and {} come from one run, and would count as two seeds; drop one",
                    twin.name, run.name
                )));
            }
        }
    }
    Ok(())
}
