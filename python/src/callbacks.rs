//! A user's policy or value function as an agent. The Python side has wrapped each to check what it returns.

use crate::convert;
use crate::errors::invalid;
use crate::job::Caller;
use crate::observations::{self, Observation};
use ludo_agents::{Agent, AgentError, Chance, Evaluator, Lookahead, Searcher, Values};
use ludo_env::{Position, Roll};
use ludo_eval::Monitor;
use ludo_eval::episodes::View;
use numpy::ndarray::ArrayView1;
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;
use std::sync::Arc;

/// The games that a match plays side by side for a policy.
const GAMES_AT_ONCE: usize = 256;

#[derive(Clone)]
pub struct Callback {
    pub function: Arc<Py<PyAny>>,
    pub caller: Caller,
}

fn stopping() -> AgentError {
    AgentError::Failed("the callback raised an exception".to_owned())
}

/// The answer of `ask`, if it gives the same one twice. One draw of a function that samples is not its chances.
fn if_repeatable<T: PartialEq>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let first = ask()?;
    (ask()? == first).then_some(first)
}

/// `function(observations, masks)` gives a piece for each row. Without an `observation` it is given whole positions, as
/// their rules, arrays and rolls.
#[derive(Clone)]
pub struct Policy {
    pub callback: Callback,
    pub observation: Option<Observation>,
}

impl Agent for Policy {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        self.choose_many(&[(*position, roll)], chance)?.pop().ok_or_else(stopping)
    }

    fn batch_size(&self) -> usize {
        GAMES_AT_ONCE
    }

    fn choose_many(&mut self, decisions: &[(Position, Roll)], _: &mut Chance) -> Result<Vec<usize>, AgentError> {
        let views = Vec::from_iter(decisions.iter().map(|&(position, roll)| View::of_mover(position, roll)));
        let function = self.callback.function.clone();
        let observation = self.observation;
        let ask = move |py: Python| {
            let game = (views[0].position.rules(), views[0].position.players());
            let observations = match observation {
                Some(observation) => observation.of(py, views.iter().copied(), game)?,
                None => whole_positions(py, &views)?,
            };
            function.call1(py, (observations, observations::masks(&views).into_pyarray(py)))?.extract(py)
        };
        if decisions.is_empty() { Ok(Vec::new()) } else { self.callback.caller.run(ask).ok_or_else(stopping) }
    }

    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<ludo_agents::Policy>> {
        let pieces = if_repeatable(|| self.choose_many(decisions, &mut Chance::new(0.into())).ok())?;
        Some(pieces.into_iter().map(|chosen| std::array::from_fn(|piece| f64::from(piece == chosen))).collect())
    }
}

fn whole_positions<'py>(py: Python<'py>, views: &[View]) -> PyResult<Bound<'py, PyAny>> {
    let positions = Vec::from_iter(views.iter().map(|view| view.position));
    let rolls = Vec::from_iter(views.iter().map(|view| i32::from(view.roll.get())));
    let parts = (json!(positions[0].rules()).to_string(), convert::arrays(py, &positions), rolls.into_pyarray(py));
    Ok(parts.into_pyobject(py)?.into_any())
}

/// `function(rules, arrays)` gives each seat's value.
#[derive(Clone)]
pub struct ValueFunction {
    pub callback: Callback,
    pub win_chances: bool,
    pub version: String,
}

impl Evaluator for ValueFunction {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let (positions, function) = (positions.to_vec(), self.callback.function.clone());
        let are_teams_chances = self.win_chances && positions.first().is_some_and(|position| position.rules().teams());
        let ask = move |py: Python| {
            let arguments = (json!(positions[0].rules()).to_string(), convert::arrays(py, &positions));
            let answer: PyReadonlyArray2<f32> = function.bind(py).call1(arguments)?.extract()?;
            let is_teams_chance =
                |row: ArrayView1<f32>| (row[0] + row[1] - 1.0).abs() < 0.01 && (row[0] - row[2]).abs() < 0.01;
            if are_teams_chances && !answer.as_array().outer_iter().all(is_teams_chance) {
                return Err(invalid("in a team game a seat's win chance is its team's, so the four add up to 2"));
            }
            Ok(answer.as_array().to_owned())
        };
        // Without an answer the job is stopping, and what is left in `values` is never played.
        for (values, row) in values.iter_mut().zip(self.callback.caller.run(ask).unwrap_or_default().outer_iter()) {
            *values = std::array::from_fn(|seat| row.get(seat).copied().unwrap_or(0.0));
        }
    }

    fn gives_win_chances(&self) -> bool {
        self.win_chances
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn version(&self) -> String {
        self.version.clone()
    }
}

/// The search on a value function. A move that was searched without its answers must not end a game that is counted.
pub struct CheckedSearch {
    searcher: Searcher,
    caller: Caller,
}

impl CheckedSearch {
    pub fn new(function: ValueFunction, lookahead: Lookahead) -> Self {
        Self { caller: function.callback.caller.clone(), searcher: Searcher::new(Arc::new(function), lookahead) }
    }

    fn unless_stopping<T>(&self, chosen: T) -> Result<T, AgentError> {
        if self.caller.should_stop() { Err(stopping()) } else { Ok(chosen) }
    }
}

impl Agent for CheckedSearch {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        let piece = self.searcher.choose(position, roll, chance)?;
        self.unless_stopping(piece)
    }

    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<ludo_agents::Policy>> {
        let policies = if_repeatable(|| self.searcher.policies(decisions))?;
        self.unless_stopping(policies).ok()
    }

    fn batch_size(&self) -> usize {
        self.searcher.batch_size()
    }

    fn choose_many(&mut self, decisions: &[(Position, Roll)], chance: &mut Chance) -> Result<Vec<usize>, AgentError> {
        let pieces = self.searcher.choose_many(decisions, chance)?;
        self.unless_stopping(pieces)
    }
}
