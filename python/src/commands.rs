//! The command line's other jobs.

use crate::agents::Agent;
use crate::convert::{self, Kind, from_json};
use crate::errors::{invalid, raise};
use crate::job::Job;
use ludo_eval::{Curves, Guests, Library, Solution};
use ludo_train::{Distillation, Extension, Overrides, Settings, Training};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

pub fn overrides(config: Option<PathBuf>, settings: &str) -> PyResult<Overrides> {
    let from_file = config.as_deref().map(Overrides::from_file).transpose().map_err(raise)?.unwrap_or_default();
    let settings: Map<String, Value> = from_json(settings)?;
    Overrides::check_one_length(|key| settings.contains_key(key)).map_err(raise)?;
    settings.into_iter().try_fold(from_file, |overrides, (key, value)| {
        let value = toml::Value::try_from(value).map_err(|cause| invalid(format!("bad settings: {key}: {cause}")))?;
        Ok(overrides.with(&key, value))
    })
}

#[pyfunction]
pub fn train(
    out: Option<PathBuf>,
    config: Option<PathBuf>,
    settings: &str,
    agents: BTreeMap<String, Vec<Agent>>,
    resume: bool,
    extend: Option<&str>,
    job: Job,
) -> PyResult<String> {
    let mut overrides = overrides(config, settings)?;
    let extension: Option<Extension> = extend.map(str::parse).transpose().map_err(invalid)?;
    let outcome = job.run(|caller| {
        let mut guests = Guests::default();
        for (key, agents) in &agents {
            let mut names = Vec::new();
            for (index, agent) in agents.iter().enumerate() {
                let label = if index == 0 { key.clone() } else { format!("{key}-{}", index + 1) };
                names.push(agent.name_among(&mut guests, &label, caller)?);
            }
            let value = if names.len() == 1 { toml::Value::from(names.remove(0)) } else { names.into() };
            overrides = std::mem::take(&mut overrides).with(key, value);
        }
        let mut training = Training::new(&overrides);
        training.out = out.as_deref();
        training.resume = resume;
        extension.into_iter().for_each(|more| training.extend_by(more));
        training.run(&Library::new(caller).with_guests(&guests))
    })?;
    let summary = json!({
        "evaluator": outcome.evaluator.to_string_lossy(),
        "folder": outcome.folder.to_string_lossy(),
        "games": outcome.games,
        "resumed_from_games": outcome.resumed_from_games,
        "seconds": outcome.seconds,
    });
    Ok(summary.to_string())
}

/// What `ludo distil` prints as JSON.
#[pyfunction]
pub fn distil(
    agent: Agent,
    out: PathBuf,
    max_kb: u32,
    kind: Kind,
    time: Option<&str>,
    seed: u64,
    job: Job,
) -> PyResult<String> {
    let (rules, players) = kind.read()?;
    let seconds = time.map(ludo_jobs::parse_seconds).transpose().map_err(invalid)?;
    let seed = convert::seed(seed)?;
    job.run(|caller| {
        agent.as_guest("teacher", caller, |teacher, library| {
            let mut distillation = Distillation::new(&teacher, rules, players, max_kb);
            distillation.seconds = seconds.unwrap_or(Distillation::USUAL_SECONDS);
            distillation.seed = seed;
            Ok(json!(distillation.write(&out, library)?).to_string())
        })
    })
}

/// The defaults with `settings` on top, checked. A `time` is one on so many `cores`.
#[pyfunction]
#[pyo3(signature = (settings, cores = 1))]
pub fn resolve_settings(settings: &str, cores: usize) -> PyResult<String> {
    let settings = overrides(None, settings)?.for_cores(cores).and_then(|overrides| Settings::new(&overrides));
    Ok(json!(settings.map_err(raise)?).to_string())
}

/// The `columns`, `rows` and `labels` of a run's metrics.
#[pyfunction]
pub fn read_metrics(folder: PathBuf) -> PyResult<String> {
    Ok(json!(Curves::read(&folder).map_err(raise)?).to_string())
}

#[pyfunction]
pub fn reproduce(games: u64, seed: u64, job: Job) -> PyResult<String> {
    let seed = convert::seed(seed)?;
    job.run(|caller| Ok(json!(ludo_eval::reproduce(games, seed, caller)?).to_string()))
}

/// An agent's chance against perfect play, as JSON: exact, or from so many `games`.
#[pyfunction]
pub fn grade(agent: Agent, kind: Kind, games: Option<u64>, seed: u64, job: Job) -> PyResult<String> {
    let (rules, players) = kind.read()?;
    let seed = convert::seed(seed)?;
    job.run(|caller| {
        let agent = agent.spec((rules, players), caller)?;
        let Some(games) = games else {
            Solution::check_gradable(rules)?;
            let [starting, second] = Solution::at_hand(rules, players, caller)?.grade(&agent, caller)?;
            return Ok(
                json!({"win_rate": starting.midpoint(second), "starting": starting, "second": second}).to_string()
            );
        };
        let solution = std::sync::Arc::new(Solution::at_hand(rules, players, caller)?);
        Ok(json!(ludo_eval::grade_by_play(&solution, &agent, games, seed, caller)?).to_string())
    })
}

/// The `ludo` command, which returns its exit status.
#[pyfunction]
pub fn command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| ludo_cli::main(words))
}
