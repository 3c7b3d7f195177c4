//! The commands that answer a question: on a position, on games, on rules and on runs. Each gives its `--json`.

use crate::agents::{Agent, with_judge};
use crate::convert::from_json;
use crate::job::Job;
use crate::position::Board;
use ludo_eval::compare::{self, Method};
use ludo_eval::files::{Kind, Output};
use ludo_eval::{Judging, Library, Plan, Result, RuleStudy};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

/// Runs `work` as `judging` says, with `judge` as its judge.
fn judged(
    judging: &str,
    judge: Option<Agent>,
    job: &Job,
    work: impl FnOnce(&Judging, &Library) -> Result<String> + Send,
) -> PyResult<String> {
    let mut judging: Judging = from_json(judging)?;
    job.run(|caller| {
        with_judge(judge.as_ref(), caller, |name, library| {
            judging.judge = name;
            work(&judging, library)
        })
    })
}

#[pyfunction]
pub fn assess(board: Board, roll: Option<i64>, judging: &str, judge: Option<Agent>, job: Job) -> PyResult<String> {
    judged(judging, judge, &job, |judging, library| {
        let judge = judging.judge_of("the position", &board.0, library)?;
        Ok(json!(ludo_eval::assess(&board.0, roll, &judge, library.monitor())?).to_string())
    })
}

/// One `game` of the file, or all.
#[pyfunction]
pub fn analyse(path: PathBuf, game: Option<u64>, judging: &str, judge: Option<Agent>, job: Job) -> PyResult<String> {
    judged(judging, judge, &job, |judging, library| {
        let Some(number) = game else {
            return Ok(json!(ludo_eval::analyse_file(&path, judging, true, library)?).to_string());
        };
        let monitor = library.monitor();
        let (record, _) = ludo_eval::read_record(&path, number, monitor)?;
        let judge = judging.judge_of("the record", record.game.start(), library)?;
        monitor.begin("analysing", record.game.rolls() as u64, "rolls");
        Ok(json!(ludo_eval::analyse(&record, &judge, monitor)).to_string())
    })
}

#[pyfunction]
pub fn import_games(path: PathBuf, out: PathBuf, rules: &str, job: Job) -> PyResult<String> {
    let rules = from_json(rules)?;
    job.run(|caller| Ok(json!(ludo_eval::import_games(&path, rules, &out, caller)?).to_string()))
}

#[pyfunction]
pub fn study_rules(study: &str, agent: Agent, job: Job) -> PyResult<String> {
    let mut study: RuleStudy = from_json(study)?;
    job.run(|caller| {
        agent.as_guest("agent", caller, |name, library| {
            study.agent = name;
            Ok(json!(study.run(library)?).to_string())
        })
    })
}

/// `groups` have each one's name and runs.
#[pyfunction]
pub fn compare_runs(
    groups: Vec<(Option<String>, Vec<String>)>,
    opponent: Agent,
    plan: &str,
    judge: Option<Agent>,
    curves: bool,
    plot: Option<PathBuf>,
    job: Job,
) -> PyResult<String> {
    let mut plan: Plan = from_json(plan)?;
    job.run(|caller| {
        with_judge(judge.as_ref(), caller, |name, library| {
            plan.judge = name;
            let methods = groups.iter().map(|(name, runs)| Method::open(name.as_deref(), runs, library));
            let methods = methods.collect::<Result<Vec<_>>>()?;
            let opponent = opponent.spec((plan.rules, plan.players), caller)?;
            let plot = plot.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;
            let found = compare::compare(&methods, &opponent, &plan, curves || plot.is_some(), library)?;
            plot.map_or(Ok(()), |plot| plot.replace(found.to_svg().as_bytes()))?;
            Ok(json!(found).to_string())
        })
    })
}
