//! Matches and tournaments: played whole, or in parts that add up to the same counts. Each takes a [`Plan`] as JSON.

use crate::agents::{Agent, with_judge};
use crate::convert::from_json;
use crate::errors::{invalid, raise, raise_with};
use crate::job::{Caller, Job};
use ludo_agents::AgentSpec;
use ludo_eval::{Library, MatchReport, Partial, Plan, Result, Saving, Tournament};
use pyo3::prelude::*;
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;

fn spec(agent: &Agent, plan: &Plan, caller: &Caller) -> Result<AgentSpec> {
    agent.spec((plan.rules, plan.players), caller)
}

/// Runs `work` with `plan` naming `judge`, in a library that knows it.
fn judged<T>(
    plan: &Plan,
    judge: &Option<Agent>,
    caller: &Caller,
    work: impl FnOnce(&Plan, &Library) -> Result<T>,
) -> Result<T> {
    with_judge(judge.as_ref(), caller, |name, library| {
        let mut plan = plan.clone();
        plan.judge = name;
        work(&plan, library)
    })
}

fn specs(agents: &[Agent], plan: &Plan, caller: &Caller) -> Result<Vec<AgentSpec>> {
    agents.iter().map(|agent| spec(agent, plan, caller)).collect()
}

/// The report of `play` as JSON. After a failure or Ctrl-C it goes on the exception, if `matches` has any games.
fn whole<T: Serialize + Send>(
    py: Python,
    job: &Job,
    play: impl FnOnce(&Caller) -> Result<Partial<T>> + Send,
    matches: impl Fn(&T) -> &[MatchReport],
) -> PyResult<String> {
    let (played, raised) = match job.attempt(play)? {
        (Ok(played), raised) => (played, raised),
        (Err(failure), raised) => return Err(raised.unwrap_or_else(|| raise(failure))),
    };
    let report = json!(played.report).to_string();
    let games: u64 = matches(&played.report).iter().map(|report| report.games).sum();
    let error = match (raised, played.failure) {
        (None, None) => return Ok(report),
        (Some(raised), _) => raised,
        (None, Some(failure)) if games == 0 => raise(failure),
        (None, Some(failure)) => {
            raise_with(&failure, &format!(". This exception's `report` has the {games} games before that"))
        }
    };
    if games > 0 {
        // A user's own exception may take no attributes, and must reach them all the same.
        let _ = error.value(py).setattr("report", py.import("json")?.call_method1("loads", (report,))?);
    }
    Err(error)
}

#[pyfunction]
pub fn play_match(
    py: Python,
    agent: Agent,
    opponents: Vec<Agent>,
    plan: &str,
    judge: Option<Agent>,
    record: Option<PathBuf>,
    job: Job,
) -> PyResult<String> {
    let plan: Plan = from_json(plan)?;
    let play = |caller: &Caller| {
        judged(&plan, &judge, caller, |plan, library| {
            plan.play_match(spec(&agent, plan, caller)?, &specs(&opponents, plan, caller)?, record.as_deref(), library)
        })
    };
    whole(py, &job, play, std::slice::from_ref)
}

#[pyfunction]
pub fn benchmark(py: Python, agent: Agent, plan: &str, judge: Option<Agent>, job: Job) -> PyResult<String> {
    let plan: Plan = from_json(plan)?;
    let play = |caller: &Caller| {
        judged(&plan, &judge, caller, |plan, library| plan.benchmark(&spec(&agent, plan, caller)?, library))
    };
    whole(py, &job, play, Vec::as_slice)
}

#[pyfunction]
pub fn play_tournament(
    py: Python,
    agents: Vec<Agent>,
    plan: &str,
    judge: Option<Agent>,
    state: Option<PathBuf>,
    job: Job,
) -> PyResult<String> {
    let plan: Plan = from_json(plan)?;
    let saving = state.as_deref().map_or(Saving::Nowhere, Saving::In);
    let play = |caller: &Caller| {
        judged(&plan, &judge, caller, |plan, library| {
            Tournament::new(specs(&agents, plan, caller)?, plan, library)?.attempt(saving, caller)
        })
    };
    whole(py, &job, play, |report| &report.matches)
}

/// The tally of some series of a match.
#[pyfunction]
pub fn play_part(
    agents: [Agent; 2],
    plan: &str,
    judge: Option<Agent>,
    first: u64,
    end: u64,
    job: Job,
) -> PyResult<String> {
    let plan: Plan = from_json(plan)?;
    job.run(|caller| {
        judged(&plan, &judge, caller, |plan, library| {
            let pairing =
                plan.match_of(spec(&agents[0], plan, caller)?, &specs(&agents[1..], plan, caller)?, library)?;
            Ok(json!(pairing.series(first..end).play(caller)?.tally).to_string())
        })
    })
}

/// The counts of a match or a tournament that is played elsewhere.
#[pyclass(module = "ludo_rl._native")]
pub struct Counts {
    counts: ludo_eval::Counts,
    tournament: Option<Tournament>,
}

#[pymethods]
impl Counts {
    /// `state` is the file, and whether it goes once all is played.
    #[new]
    fn new(
        agents: Vec<Agent>,
        plan: &str,
        judge: Option<Agent>,
        is_tournament: bool,
        state: Option<(PathBuf, bool)>,
        job: Job,
    ) -> PyResult<Self> {
        let plan: Plan = from_json(plan)?;
        if !is_tournament && agents.len() != 2 {
            return Err(invalid("a match has an agent and an opponent"));
        }
        job.run(|caller| {
            let agents = specs(&agents, &plan, caller)?;
            let (mut counts, tournament) = judged(&plan, &judge, caller, |plan, library| {
                if is_tournament {
                    let tournament = Tournament::new(agents, plan, library)?;
                    return Ok((tournament.counts(), Some(tournament)));
                }
                Ok((ludo_eval::Counts::of_match(agents[0].clone(), agents[1].clone(), plan, library)?, None))
            })?;
            match state {
                Some((path, true)) => counts.keep_until_done(&path, caller)?,
                Some((path, false)) => counts.keep_in(&path, caller)?,
                None => {}
            }
            Ok(Self { counts, tournament })
        })
    }

    /// For each match: the indices of the two agents, and its seed.
    fn matches(&self) -> Vec<(usize, usize, u64)> {
        self.counts.matches().iter().map(|(one, other, pairing)| (*one, *other, pairing.planned_seed().get())).collect()
    }

    /// The first and the end of each run of series that a match lacks.
    fn missing(&self, index: usize) -> Vec<(u64, u64)> {
        self.counts.missing(index).into_iter().map(|gap| (gap.start, gap.end)).collect()
    }

    fn add(&mut self, index: usize, first: u64, end: u64, tally: &str) -> PyResult<()> {
        self.counts.add(index, first..end, &from_json(tally)?).map_err(raise)
    }

    fn games(&self) -> u64 {
        self.counts.games()
    }

    fn planned_games(&self) -> u64 {
        self.counts.planned_games()
    }

    fn save(&mut self, job: Job) -> PyResult<()> {
        job.run(|caller| self.counts.save(caller))
    }

    fn close(&mut self, job: Job) -> PyResult<()> {
        job.run(|caller| self.counts.close(caller))
    }

    fn report(&self) -> String {
        let mut tallies = self.counts.tallies();
        match &self.tournament {
            Some(tournament) => json!(tournament.report(tallies)),
            None => json!(self.counts.matches()[0].2.report(tallies.swap_remove(0))),
        }
        .to_string()
    }
}
