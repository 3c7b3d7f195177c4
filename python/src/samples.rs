//! The trainer's samples, as arrays.

use crate::agents::Agent;
use crate::commands::overrides;
use crate::convert::{self, Arrays, Batch, Kind};
use crate::errors::{invalid, raise};
use crate::job::Job;
use ludo_eval::Library;
use ludo_eval::files::{self, Kind as FileKind};
use ludo_train::{DataSet, Moment, Sample};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

/// A row for each sample: its game, number, roll, move and winner.
type Moments<'py> = Bound<'py, PyArray2<i32>>;
/// The positions, the targets, the moments, the rules as JSON, the games, and the note on their source.
type Parts<'py> = (Arrays<'py>, Bound<'py, PyArray2<f32>>, Option<Moments<'py>>, String, u64, String);

fn parts<'py>(py: Python<'py>, data: &DataSet) -> Parts<'py> {
    let samples = data.samples();
    let positions = Vec::from_iter(samples.iter().map(|sample| sample.position));
    let targets =
        Array2::from_shape_fn((samples.len(), data.players().count()), |(row, seat)| samples[row].target[seat]);
    let arrays = convert::arrays_of(py, &positions, (data.rules(), data.players()));
    let row = |at: &Moment| {
        [at.game as i32, at.number as i32, at.roll.get().into(), at.move_number().into(), at.winner.into()]
    };
    let moments = data.moments().map(|moments| Array2::from(Vec::from_iter(moments.iter().map(row))).into_pyarray(py));
    (arrays, targets.into_pyarray(py), moments, json!(data.rules()).to_string(), data.games(), data.source().to_owned())
}

#[pyfunction]
pub fn self_play<'py>(py: Python<'py>, agent: Agent, settings: &str, job: Job) -> PyResult<Parts<'py>> {
    let overrides = overrides(None, settings)?;
    let play = |name: String, library: &Library| DataSet::play_from(&name, &overrides, library);
    let data = job.run(|caller| agent.as_guest("agent", caller, play))?;
    Ok(parts(py, &data))
}

#[pyfunction]
pub fn read_samples(py: Python, path: PathBuf) -> PyResult<Parts> {
    let data = py.detach(|| DataSet::read(&path)).map_err(raise)?;
    if data.has_random_rules() {
        return Err(invalid(
            "each game of this set has rules of its own, and Samples have one; read it with safetensors",
        ));
    }
    Ok(parts(py, &data))
}

/// The Python side has checked the shapes.
#[pyfunction]
pub fn write_samples(
    path: PathBuf,
    batch: Batch,
    targets: PyReadonlyArray2<f32>,
    moments: Option<PyReadonlyArray2<i64>>,
    kind: Kind,
    games: u64,
    source: &str,
) -> PyResult<()> {
    let targets = targets.as_array();
    let sample = |(position, row): (_, numpy::ndarray::ArrayView1<f32>)| Sample {
        position,
        target: std::array::from_fn(|seat| row.get(seat).copied().unwrap_or(0.0)),
    };
    let samples = batch.read(kind.read()?.0)?.into_iter().zip(targets.outer_iter()).map(sample).collect();
    let mut data = DataSet::new(samples, games, source).map_err(raise)?;
    if let Some(moments) = moments.as_ref().map(PyReadonlyArray2::as_array) {
        let moment = |(row, sample): (usize, &Sample)| {
            let numbers = std::array::from_fn(|column| moments[[row, column]]);
            Moment::checked(sample, numbers).map_err(|cause| invalid(format!("sample {row} is wrong: {cause}")))
        };
        let moments = data.samples().iter().enumerate().map(moment).collect::<PyResult<_>>()?;
        data = data.with_moments(moments).map_err(raise)?;
    }
    files::write(&path, FileKind::DataSet, &data.to_bytes()).map_err(raise)
}
