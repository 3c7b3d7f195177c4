//! Hints and reviews, as JSON.

use crate::agents::Agent;
use crate::convert;
use crate::errors::invalid;
use crate::job::Job;
use crate::position::Board;
use ludo_agents::review::Review;
use ludo_env::Record;
use pyo3::prelude::*;
use serde_json::json;

/// The `moves` of the protocol's `explain`.
#[pyfunction]
pub fn explain(py: Python, agent: Agent, board: Board, roll: i64, depth: Option<usize>) -> PyResult<String> {
    let mut judge = agent.judge(&board.0, depth)?;
    let roll = convert::roll(&board.0, roll)?;
    Ok(json!(py.detach(|| judge.explain(&board.0, roll))).to_string())
}

/// The protocol's `review` of a record's line.
#[pyfunction]
pub fn review(agent: Agent, line: &str, depth: Option<usize>, job: Job) -> PyResult<String> {
    let game = Record::from_line(line).map_err(invalid)?.game;
    let mut judge = agent.judge(game.position(), depth)?;
    let review: Review = job.run(|_| Ok(judge.review(&game)))?;
    Ok(json!(review).to_string())
}

/// The step of a piece on `square` of another program's ring.
#[pyfunction]
pub fn step_at(square: i32, start_square: i32, are_reversed: bool, kind: convert::Kind) -> PyResult<i8> {
    let (rules, players) = kind.read()?;
    rules.squares(players).step_at(square, start_square, are_reversed).map_err(invalid)
}
