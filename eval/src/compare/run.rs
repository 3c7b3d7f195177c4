//! Reading the runs that are to be compared.

use crate::{Curves, Error, Library, Refusal, Result, StrengthCurve, files, run_files};
use ludo_agents::{AgentName, Network, Source};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most points of one run's curve that are measured.
const MAX_POINTS: usize = 20;

/// A run, or any network, read in and ready to be measured.
pub struct Run {
    pub(super) name: AgentName,
    pub(super) network: Arc<Network>,
    /// The rows of its `metrics.csv` as games and CPU-seconds, up to this network.
    pub(super) history: Vec<(u64, Option<f64>)>,
    /// The evaluators that it kept before this one, by their games.
    kept: Vec<(u64, PathBuf)>,
    /// The win rates that it logged itself, if it is a whole run.
    pub(super) monitored: Option<StrengthCurve>,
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
        let mut monitored = None;
        if folder.join(run_files::METRICS).exists() {
            let curves = own_curves(folder, folder == path)?;
            monitored = StrengthCurve::of(&curves).filter(|_| folder == path);
            let cpu_seconds = curves.column("cpu_seconds").chain(std::iter::repeat(None));
            history
                .extend(curves.column("games").zip(cpu_seconds).filter_map(|(games, cpu)| Some((games? as u64, cpu))));
            history.sort_by_key(|&(games, _)| games);
            history.truncate(history.partition_point(|&(games, _)| games < last) + 1);
        }
        let end = history.last().map_or(0, |&(games, _)| games.min(last));
        let earlier = run_files::kept(folder).into_iter().filter(|games| (1..end).contains(games));
        let kept = earlier.map(|games| (games, run_files::kept_file(folder, games))).collect();
        Ok(Self { name, network, history, kept, monitored })
    }

    pub(super) fn curve(&self) -> impl Iterator<Item = &(u64, PathBuf)> {
        self.kept.iter().step_by(self.kept.len().div_ceil(MAX_POINTS).max(1))
    }

    /// The run that an evaluator comes from, or else its own file.
    pub(super) fn folder(&self) -> PathBuf {
        let path = Path::new(self.name.base());
        let folder = run_files::split_kept_name(path).map_or(path, |(folder, _)| folder);
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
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
