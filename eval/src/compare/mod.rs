//! Groups of training runs, measured on the same dice.

mod group_mean;
mod report;
mod run;

pub use crate::plot::Point;
pub use report::{Comparison, Difference, Group, Pair, RunReport};
pub use run::Run;

use crate::{Error, Library, Part, Plan, Result};
use ludo_agents::{AgentSpec, Lookahead, Network};
use std::sync::Arc;

/// Far from the seeds that people train and try models on, so that the dice are fresh.
pub const USUAL_SEED: u32 = 1_000_003;

/// The runs of one method, each on a seed of its own.
pub struct Method {
    name: String,
    runs: Vec<Run>,
}

impl Method {
    /// Reads the `runs`. Without a `name` it takes what theirs have in common: `wide` for `runs/wide-1` and `runs/wide-2`.
    pub fn open(name: Option<&str>, runs: &[impl AsRef<str>], library: &Library) -> Result<Self> {
        let typed = Vec::from_iter(runs.iter().map(AsRef::as_ref));
        let runs = typed.iter().map(|name| Run::open(name, library)).collect::<Result<Vec<_>>>()?;
        Ok(Self { name: name.map_or_else(|| common_name(&typed), str::to_owned), runs })
    }
}

/// Empty if they have nothing in common.
fn common_name(runs: &[&str]) -> String {
    let first = runs.first().copied().unwrap_or_default();
    let ends = first.char_indices().map(|(start, _)| start).chain([first.len()]);
    let shared = ends.map(|end| &first[..end]).rfind(|start| runs.iter().all(|run| run.starts_with(start)));
    let is_separator = |letter: char| "/\\-_=. ".contains(letter);
    let mut name = shared.unwrap_or_default();
    if runs.len() > 1 {
        name = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches(is_separator);
        name = name.strip_suffix("seed").filter(|rest| rest.ends_with(is_separator)).unwrap_or(name);
    }
    name.trim_end_matches(is_separator).rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

/// Plays every run against `opponent` as `plan` says, and with `curves` the evaluators that they kept too.
pub fn compare(
    methods: &[Method],
    opponent: &AgentSpec,
    plan: &Plan,
    curves: bool,
    library: &Library,
) -> Result<Comparison> {
    check(methods, plan, library)?;
    let monitor = library.monitor();
    let games = plan.games().next_multiple_of(plan.contenders().count() as u64);
    let all = || methods.iter().flat_map(|method| &method.runs);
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
    let monitors_opponent = monitors_opponent(methods).filter(|_| curves);
    let mut groups: Vec<Group> = Vec::new();
    for (index, method) in methods.iter().enumerate() {
        let mut reports = Vec::new();
        let mut lines = Vec::new();
        for run in &method.runs {
            monitor.note(&run.name.to_string());
            let mut curve = Vec::new();
            for (games, file) in run.curve().filter(|_| curves) {
                let logged = run.history.iter().find(|(logged, _)| logged >= games);
                curve.push(measure(run, Library::load(file)?.into(), logged)?);
            }
            let last = measure(run, run.network.clone(), run.history.last())?;
            lines.push(match run.monitored.as_ref().filter(|_| monitors_opponent.is_some()) {
                Some(monitored) => monitored.points.clone(),
                None => curve.iter().chain([&last]).cloned().collect(),
            });
            reports.push(RunReport { run: run.name.to_string(), version: run.network.checksum(), last, curve });
        }
        let group = Group::new(distinct_name(methods, index), reports, groups.first());
        groups.push(if curves { group.with_curves(&lines) } else { group });
    }
    if curves {
        groups.iter().for_each(|group| warn_of_gaps(group, library));
    }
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
        curve_opponent: curves.then(|| monitors_opponent.unwrap_or(opponent.name()).to_owned()),
        games,
        players: plan.players,
        rules: plan.rules,
        seed: plan.seed,
    })
}

/// The opponent of the win rates that the runs logged themselves, if those are the only curves that they all have.
fn monitors_opponent(methods: &[Method]) -> Option<&str> {
    let mut runs = methods.iter().flat_map(|method| &method.runs);
    let opponent = runs.clone().next()?.monitored.as_ref()?.opponent.as_str();
    let has_its_curve = |run: &Run| run.monitored.as_ref().is_some_and(|curve| curve.opponent == opponent);
    let all_kept = runs.clone().all(|run| run.curve().next().is_some());
    (!all_kept && runs.all(has_its_curve)).then_some(opponent)
}

/// A method's name, or its number where that would not tell it from the others.
fn distinct_name(methods: &[Method], index: usize) -> String {
    let name = &methods[index].name;
    let is_distinct = !name.is_empty() && methods.iter().filter(|method| method.name == *name).count() == 1;
    if is_distinct { name.clone() } else { format!("group {}", index + 1) }
}

fn warn_of_gaps(group: &Group, library: &Library) {
    let name = &group.name;
    if group.by_cpu_seconds.is_empty() {
        library.monitor().warn(&format!("a run of {name} has logged no CPU time, so the plot lacks it"));
    } else if group.by_games.len() == 1 {
        library.monitor().warn(&format!("{name} is one point in the plot; train with keep_every for a curve"));
    }
}

fn check(methods: &[Method], plan: &Plan, library: &Library) -> Result<()> {
    if methods.is_empty() {
        return Err(Error::WrongCall("a comparison needs a run".to_owned()));
    }
    for (number, Method { runs: group, .. }) in methods.iter().enumerate() {
        let is_twin = |one: &Run, other: &Run| {
            one.network.checksum() == other.network.checksum() && one.name.suffix() == other.name.suffix()
        };
        let mut earlier = methods[..number].iter().flat_map(|method| &method.runs);
        if let Some(twice) = earlier.find(|run| group.iter().any(|own| is_twin(own, run))) {
            library.monitor().warn(&format!("{} is in two groups, which makes them look alike", twice.name));
        }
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
            } else if let Some(twin) = group[..index].iter().find(|other| other.folder() == run.folder()) {
                return Err(Error::WrongCall(format!(
                    "{} and {} come from one run, and would count as two seeds; drop one",
                    twin.name, run.name
                )));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_group_is_named_by_what_its_runs_share() {
        for (runs, name) in [
            (&["runs/wide-1", "runs/wide-2"][..], "wide"),
            (&["runs/wide-10/", "runs/wide-11/"], "wide"),
            (&["sweep/width=64/seed-1", "sweep/width=64/seed-2"], "width=64"),
            (&["runs/run-001"], "run-001"),
            (&["één", "èèn"], ""),
        ] {
            assert_eq!(super::common_name(runs), name);
        }
    }
}
