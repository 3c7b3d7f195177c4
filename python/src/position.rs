//! One position.

use crate::convert::{self, Kind, from_json};
use crate::errors::invalid;
use ludo_env::board::MAX_PIECES;
use ludo_env::{Position, Roll, Setup, render};
use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use serde_json::json;

#[pyclass(frozen, from_py_object, module = "ludo_rl._native")]
#[derive(Clone, Copy)]
pub struct Board(pub Position);

#[pymethods]
impl Board {
    #[new]
    fn new(position: &str, rules: &str) -> PyResult<Self> {
        from_json::<Setup>(position)?.validate(from_json(rules)?).map(Self).map_err(invalid)
    }

    /// The start of a game, with the seat `turn` to roll.
    #[staticmethod]
    fn start(kind: Kind, turn: usize) -> PyResult<Self> {
        let (rules, players) = kind.read()?;
        let is_a_seat = turn < players.count();
        is_a_seat
            .then(|| Self(Position::start(rules, players, turn)))
            .ok_or_else(|| invalid(format!("there is no seat {turn}")))
    }

    /// The position and its rules as JSON, which make it again.
    fn parts(&self) -> (String, String) {
        (json!(self.0).to_string(), json!(self.0.rules()).to_string())
    }

    fn moving_side(&self) -> usize {
        self.0.moving_side()
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn movable(&self, roll: i64) -> PyResult<Vec<usize>> {
        Ok(self.0.options().movable(convert::roll(&self.0, roll)?).iter().collect())
    }

    /// The position after, and the seat and index of each piece captured.
    fn play(&self, roll: i64, piece: Option<usize>) -> PyResult<(Self, Vec<(usize, usize)>)> {
        let (options, roll) = (self.0.options(), convert::roll(&self.0, roll)?);
        match piece {
            Some(piece) => options.play(piece, roll).map(|played| (Self(played.position), played.captures().collect())),
            None => options.pass(roll).map(|passed| (Self(passed), Vec::new())),
        }
        .map_err(invalid)
    }

    fn turn(&self) -> usize {
        self.0.turn()
    }

    fn bonus(&self) -> Option<u8> {
        self.0.bonus().map(Roll::get)
    }

    fn placed_seats(&self) -> Vec<usize> {
        self.0.placed_seats()
    }

    fn rewards(&self, order: Vec<usize>) -> PyResult<Vec<f32>> {
        self.0.rewards(&order).ok_or_else(|| invalid("the finishing order does not fit the position"))
    }

    /// The observation `"position"` of `seat`. Without a `roll`, that column is 0.
    fn observation(&self, seat: usize, roll: Option<i64>) -> PyResult<Vec<i8>> {
        let position = &self.0;
        if seat >= position.players().count() {
            return Err(invalid(format!("seat {seat} is not among {} players", position.players())));
        }
        let shown = roll.map(|roll| convert::roll(position, roll)).transpose()?;
        let mut row = vec![0; position.rules().observation_len(position.players())];
        position.write_observation(seat, shown.unwrap_or(Roll::SIX), &mut row);
        if shown.is_none() {
            row[position.layout().corners() * MAX_PIECES] = 0;
        }
        Ok(row)
    }

    fn text(&self) -> String {
        render::text(&self.0, false)
    }

    fn svg(&self) -> String {
        render::svg(&self.0)
    }

    fn pixels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray3<u8>> {
        render::pixels(&self.0).into_pyarray(py)
    }
}
