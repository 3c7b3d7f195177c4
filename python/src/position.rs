//! One position.

use crate::convert::{self, from_json};
use crate::errors::invalid;
use ludo_env::{Position, Setup, render};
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
