//! A user's policy or value function as an agent. The Python side has wrapped each to check what it returns.

use crate::convert;
use crate::job::Caller;
use ludo_agents::{Agent, AgentError, Chance, Evaluator, Lookahead, Searcher, Values};
use ludo_env::{Position, Roll};
use ludo_eval::Monitor;
use ludo_eval::episodes::View;
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::prelude::*;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The games that a match plays side by side for a callback.
const GAMES_AT_ONCE: usize = 256;
/// A deeper search makes large batches by itself.
const DEEPEST_POOLED_SEARCH: usize = 3;

#[derive(Clone)]
pub struct Callback {
    pub function: Arc<Py<PyAny>>,
    pub caller: Caller,
}

fn stopping() -> AgentError {
    AgentError::Failed("the callback raised an exception".to_owned())
}

/// `function(observations, masks)` gives a piece for each row.
#[derive(Clone)]
pub struct Policy {
    pub callback: Callback,
    pub as_inputs: bool,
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
        let as_inputs = self.as_inputs;
        let ask = move |py: Python| {
            let observations = convert::observations(&views, as_inputs)?.into_pyarray(py);
            function.call1(py, (observations, convert::masks(&views).into_pyarray(py)))?.extract(py)
        };
        self.callback.caller.run(ask).ok_or_else(stopping)
    }
}

/// `function(pieces, turn, sixes)` gives each seat's value.
#[derive(Clone)]
pub struct ValueFunction {
    pub callback: Callback,
    pub win_chances: bool,
}

impl Evaluator for ValueFunction {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let (positions, function) = (positions.to_vec(), self.callback.function.clone());
        let ask = move |py: Python| {
            let answer: PyReadonlyArray2<f32> = function.bind(py).call1(convert::arrays(py, &positions))?.extract()?;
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
}

/// Searches many games with one call of the function. Which leaves a full search visits does not depend on their
/// values, so a first search only lists them, and a second is given the answers in the same order.
pub struct PooledSearch {
    function: ValueFunction,
    tape: Arc<Tape>,
    searcher: Searcher,
}

struct Tape {
    win_chances: bool,
    leaves_and_answers: Mutex<(Vec<Position>, VecDeque<Values>)>,
}

impl Tape {
    fn contents(&self) -> MutexGuard<'_, (Vec<Position>, VecDeque<Values>)> {
        self.leaves_and_answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Evaluator for Tape {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let (leaves, answers) = &mut *self.contents();
        if answers.is_empty() {
            leaves.extend(positions);
        }
        values.fill_with(|| answers.pop_front().unwrap_or_default());
    }

    fn gives_win_chances(&self) -> bool {
        self.win_chances
    }
}

impl PooledSearch {
    pub fn new(function: ValueFunction, lookahead: Lookahead) -> Self {
        let tape = Arc::new(Tape { win_chances: function.win_chances, leaves_and_answers: Mutex::default() });
        Self { function, searcher: Searcher::new(tape.clone(), lookahead), tape }
    }

    /// A move that was searched without the function's answers must not end a game that is then counted.
    fn unless_stopping<T>(&self, chosen: T) -> Result<T, AgentError> {
        if self.function.callback.caller.should_stop() { Err(stopping()) } else { Ok(chosen) }
    }

    fn search(&mut self, decisions: &[(Position, Roll)]) -> Vec<usize> {
        decisions.iter().map(|(position, roll)| self.searcher.best_piece(position, *roll).unwrap_or(0)).collect()
    }
}

impl Agent for PooledSearch {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        let mut searcher = Searcher::new(Arc::new(self.function.clone()), self.searcher.lookahead());
        self.unless_stopping(searcher.choose(position, roll, chance)?)
    }

    fn batch_size(&self) -> usize {
        if self.searcher.lookahead().depth() <= DEEPEST_POOLED_SEARCH { GAMES_AT_ONCE } else { 1 }
    }

    fn choose_many(&mut self, decisions: &[(Position, Roll)], _: &mut Chance) -> Result<Vec<usize>, AgentError> {
        let without_leaves = self.search(decisions);
        let leaves = std::mem::take(&mut self.tape.contents().0);
        if leaves.is_empty() {
            return Ok(without_leaves);
        }
        let mut answers = vec![Values::default(); leaves.len()];
        self.function.evaluate(&leaves, &mut answers);
        self.tape.contents().1 = answers.into();
        let pieces = self.search(decisions);
        self.unless_stopping(pieces)
    }
}
