//! A match or a tournament: played whole, or in parts that add up to the same counts.

use crate::agents::Agent;
use crate::convert::{self, Kind, from_json, invalid};
use crate::job::{Caller, Job};
use ludo_env::{Players, Rules, Seed};
use ludo_eval::{Library, Match, RecordWriter, Result, Sprt, Tally, Tournament};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

#[pyclass(frozen, module = "ludo_rl._native")]
pub struct Plan {
    agents: Vec<Agent>,
    kind: (Rules, Players),
    games: u64,
    seed: Seed,
    is_tournament: bool,
}

impl Plan {
    fn pair(&self, caller: &Caller) -> Result<Match> {
        let (agent, opponent) = (self.agents[0].spec(self.kind, caller)?, self.agents[1].spec(self.kind, caller)?);
        Ok(Match::new(agent, opponent, self.kind.0, self.kind.1).games(self.games)?.seed(self.seed))
    }

    fn round_robin(&self, caller: &Caller) -> Result<Tournament> {
        let agents = self.agents.iter().map(|agent| agent.spec(self.kind, caller)).collect::<Result<_>>()?;
        Tournament::new(agents, self.kind, self.games, self.seed)
    }
}

#[pymethods]
impl Plan {
    #[new]
    fn new(agents: Vec<Agent>, kind: Kind, games: u64, seed: u64, is_tournament: bool) -> PyResult<Self> {
        if !is_tournament && agents.len() != 2 {
            return Err(invalid("a match has an agent and an opponent"));
        }
        Ok(Self { agents, kind: kind.read()?, games, seed: convert::seed(seed)?, is_tournament })
    }

    fn play_match(&self, sprt: bool, luck_adjusted: bool, record: Option<PathBuf>, job: Job) -> PyResult<String> {
        job.run(|caller| {
            let ((rules, players), mut plan) = (self.kind, self.pair(caller)?);
            if sprt {
                plan = plan.sprt(Sprt::new(Sprt::usual_rates(players), Sprt::USUAL_ERROR, Sprt::USUAL_ERROR)?);
            }
            if luck_adjusted {
                plan = plan.luck_adjusted(Library::new(caller).judge(None, rules, players)?.evaluator().clone())?;
            }
            let report = match record.as_deref().map(RecordWriter::create).transpose()? {
                Some(mut writer) => plan.play_recorded(caller, Some(&mut |line| writer.write(line)))?,
                None => plan.play(caller)?,
            };
            Ok(json!(report).to_string())
        })
    }

    fn play_tournament(&self, state: Option<PathBuf>, job: Job) -> PyResult<String> {
        job.run(|caller| Ok(json!(self.round_robin(caller)?.play(state.as_deref(), caller)?).to_string()))
    }

    /// For each of its matches: the indices of the two agents, the seed, and the number of series of rolls.
    fn matches(&self, job: Job) -> PyResult<Vec<(usize, usize, u64, u64)>> {
        let outline = |one, other, plan: &Match| (one, other, plan.planned_seed().get(), plan.planned_series().end);
        job.run(|caller| {
            if !self.is_tournament {
                return Ok(vec![outline(0, 1, &self.pair(caller)?)]);
            }
            Ok(self.round_robin(caller)?.matches().map(|(one, other, plan)| outline(one, other, plan)).collect())
        })
    }

    /// The counts of some series of a match.
    fn play_part(&self, first: u64, end: u64, job: Job) -> PyResult<String> {
        job.run(|caller| Ok(json!(self.pair(caller)?.series(first..end).play(caller)?.tally).to_string()))
    }

    /// The report, from the counts of each match's parts.
    fn report(&self, parts: &str, job: Job) -> PyResult<String> {
        let sum = |parts: Vec<Tally>| {
            let mut total = Tally::default();
            parts.iter().for_each(|part| total.add(part));
            total
        };
        let mut tallies: Vec<Tally> = from_json::<Vec<_>>(parts)?.into_iter().map(sum).collect();
        let report = job.run(|caller| match self.is_tournament {
            true => Ok(json!(self.round_robin(caller)?.report(tallies))),
            false => Ok(json!(self.pair(caller)?.report(tallies.pop().unwrap_or_default()))),
        })?;
        Ok(report.to_string())
    }
}
