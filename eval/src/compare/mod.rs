//! Two groups of training runs, measured on the same dice.

mod plot;

use crate::statistics::{Z_95, student_95};
use crate::{Curves, Error, Library, Part, Plan, Result, run_files};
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

/// One evaluator's result. The rate is luck-adjusted, and the interval is its match's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Point {
    pub trained_games: Option<u64>,
    pub cpu_seconds: Option<f64>,
    pub win_rate: f64,
    pub interval: [f64; 2],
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

/// The first group against the second.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Comparison {
    /// The first group's mean win rate less the second's.
    pub difference: f64,
    pub interval: [f64; 2],
    /// False if a group has one run, so that the interval covers only the dice's noise for it.
    pub across_seeds: bool,
    pub means: [f64; 2],
    pub runs: Vec<RunReport>,
    pub vs: Vec<RunReport>,
    pub opponent: String,
    /// In each match.
    pub games: u64,
    pub players: Players,
    pub rules: Rules,
    pub seed: Seed,
}

impl Run {
    /// Reads a run's folder, `RUN#GAMES` or an evaluator's file. It plays at `@1` unless its name says otherwise.
    pub fn open(name: &str, library: &Library) -> Result<Self> {
        let name = library.parse(name)?;
        let Source::Path(path) = name.source() else {
            return Err(Error::WrongCall(format!("{name} is no run; name a run's folder or an evaluator's file")));
        };
        let path = Path::new(path);
        let network = Arc::new(Library::load(path)?);
        let (folder, last) = run_files::split_kept_name(path).filter(|_| !path.exists()).unwrap_or((path, u64::MAX));
        let mut history = Vec::new();
        if folder.join(run_files::METRICS).exists() {
            let curves = Curves::read(folder)?;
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

    /// The game that it was trained for.
    pub fn game(&self) -> (Rules, Players) {
        (self.network.rules(), self.network.players())
    }

    fn curve(&self) -> impl Iterator<Item = &(u64, std::path::PathBuf)> {
        self.kept.iter().step_by(self.kept.len().div_ceil(MAX_POINTS).max(1))
    }
}

/// Plays every run against `opponent` as `plan` says, and with `curves` the evaluators that they kept too.
pub fn compare(
    groups: [&[Run]; 2],
    opponent: &AgentSpec,
    plan: &Plan,
    curves: bool,
    library: &Library,
) -> Result<Comparison> {
    check(groups, plan, library)?;
    let monitor = library.monitor();
    let games = plan.games().next_multiple_of(plan.contenders().count() as u64);
    let all = || groups.into_iter().flatten();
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
    let vs = reports.split_off(groups[0].len());
    let [first, second] =
        [&reports, &vs].map(|group| GroupMean::of(&Vec::from_iter(group.iter().map(|run| run.last.clone()))));
    let difference = first.mean - second.mean;
    let margin = first.margin_of_difference(&second);
    Ok(Comparison {
        difference,
        interval: [difference - margin, difference + margin],
        across_seeds: reports.len() > 1 && vs.len() > 1,
        means: [first.mean, second.mean],
        runs: reports,
        vs,
        opponent: opponent.name().to_owned(),
        games,
        players: plan.players,
        rules: plan.rules,
        seed: plan.seed,
    })
}

/// The run that an evaluator comes from, or else its own file.
fn folder_of(run: &Run) -> std::path::PathBuf {
    let path = std::path::Path::new(run.name.base());
    let folder = crate::run_files::split_kept_name(path).map_or(path, |(folder, _)| folder);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

fn check(groups: [&[Run]; 2], plan: &Plan, library: &Library) -> Result<()> {
    for group in groups {
        match group {
            [] => return Err(Error::WrongCall("each of the two groups needs a run".to_owned())),
            [only] => library.monitor().warn(&format!(
                "{} is alone in its group, so the interval leaves out how much it owes to its training seed; \
                 give three or more seeds a group",
                only.name
            )),
            _ => {}
        }
        for (index, run) in group.iter().enumerate() {
            run.network
                .check_players(plan.players)
                .map_err(|cause| Error::bad_file(run.name.base().as_ref(), cause))?;
            library.warn_of_other_rules(run.name.base(), &run.network, plan.rules);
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

/// A group's mean win rate, and how well it is known.
struct GroupMean {
    mean: f64,
    variance: f64,
    /// Of that variance; infinite where it is the matches' own.
    degrees: f64,
}

impl GroupMean {
    fn of(points: &[Point]) -> Self {
        let count = points.len() as f64;
        let mean_of = |each: &dyn Fn(&Point) -> f64| points.iter().map(each).sum::<f64>() / count;
        let mean = mean_of(&|point| point.win_rate);
        let of_dice = mean_of(&|point| ((point.interval[1] - point.interval[0]) / (2.0 * Z_95)).powi(2));
        if points.len() == 1 {
            return Self { mean, variance: of_dice, degrees: f64::INFINITY };
        }
        // The spread across seeds holds the dice's noise too. A few seeds may agree by chance, but not better than that.
        let across_seeds = mean_of(&|point| (point.win_rate - mean).powi(2)) * count / (count - 1.0);
        Self { mean, variance: across_seeds.max(of_dice) / count, degrees: count - 1.0 }
    }

    /// Welch's, at 95%.
    fn margin_of_difference(&self, other: &Self) -> f64 {
        let variance = self.variance + other.variance;
        let degrees =
            variance.powi(2) / (self.variance.powi(2) / self.degrees + other.variance.powi(2) / other.degrees);
        student_95(degrees.max(1.0)) * variance.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_agents::Chance;

    fn point(win_rate: f64, error: f64) -> Point {
        Point {
            trained_games: None,
            cpu_seconds: None,
            win_rate,
            interval: [-1.0, 1.0].map(|side| win_rate + side * Z_95 * error),
        }
    }

    #[test]
    fn the_interval_covers_the_difference_between_two_methods() {
        let mut chance = Chance::new(1.into());
        let mut normal = |deviation: f64| deviation * ((0..12).map(|_| chance.fraction()).sum::<f64>() - 6.0);
        for (seeds, spreads) in [([3, 3], [0.01, 0.01]), ([5, 3], [0.005, 0.02]), ([10, 10], [0.0, 0.0])] {
            let mut covered = 0;
            for _ in 0..2000 {
                let [first, second] = [0, 1].map(|group| {
                    let run = |_| point(0.6 + normal(spreads[group]) + normal(0.003), 0.003);
                    GroupMean::of(&Vec::from_iter((0..seeds[group]).map(run)))
                });
                covered += u32::from((first.mean - second.mean).abs() <= first.margin_of_difference(&second));
            }
            assert!((1860..=1980).contains(&covered), "{covered} of 2000 with {seeds:?} seeds");
        }
    }
}
