//! A network's description and its weights, on their way to and from other frameworks.

use crate::agents::Agent;
use crate::commands::overrides;
use crate::convert::{self, Batch, Kind, from_json};
use crate::errors::{invalid, raise};
use ludo_agents::Network;
use ludo_agents::network::{Description, Weights};
use ludo_env::Rules;
use ludo_train::{InputRows, Settings};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// Each layer's matrix, row by row, and its bias.
type Layers<'py> = Vec<(Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<f32>>)>;
type Indices<'py> = Bound<'py, PyArray1<i64>>;

fn layers<'py>(py: Python<'py>, weights: &Weights) -> Layers<'py> {
    weights
        .layers()
        .map(|layer| (PyArray1::from_slice(py, layer.weight), PyArray1::from_slice(py, layer.bias)))
        .collect()
}

/// A checked description.
#[pyclass(frozen, module = "ludo_rl._native")]
pub struct Design {
    description: Description,
    rows: InputRows,
}

#[pymethods]
impl Design {
    #[new]
    fn new(description: &str, players: i64) -> PyResult<Self> {
        let description = Description::from_json(players.try_into().map_err(invalid)?, &from_json(description)?);
        let description = description.map_err(|cause| invalid(format!("cannot use this description: {cause}")))?;
        Ok(Self { description, rows: InputRows::new(description).map_err(invalid)? })
    }

    /// Each layer's name, rows and columns.
    fn matrices(&self) -> Vec<(&'static str, usize, usize)> {
        self.description.matrices().map(|matrix| (matrix.name, matrix.rows, matrix.columns)).collect()
    }

    fn first_weights<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Layers<'py>> {
        Ok(layers(py, &ludo_train::first_weights(self.description, convert::seed(seed)?)))
    }

    /// The rows of the first matrix that each view of each position adds up, and where each view's begin.
    fn input_rows<'py>(&self, py: Python<'py>, batch: Batch, kind: Kind) -> PyResult<(Indices<'py>, Indices<'py>)> {
        let (rules, players) = kind.read()?;
        if players != self.description.players() {
            return Err(invalid(format!("this network plays {} players, not {players}", self.description.players())));
        }
        let positions = batch.read(rules)?;
        if let Some(index) = positions.iter().position(|position| position.is_over()) {
            return Err(invalid(format!("position {index}: its game is over, so there is nothing to judge")));
        }
        let rows = py.detach(|| self.rows.of(&positions));
        let starts = std::iter::once(&0).chain(&rows.ends).take(rows.ends.len()).map(|&start| start as i64);
        Ok((
            Vec::from_iter(rows.all.iter().map(|&row| i64::from(row))).into_pyarray(py),
            Vec::from_iter(starts).into_pyarray(py),
        ))
    }

    fn evaluator(
        &self,
        name: &str,
        layers: Vec<(PyReadonlyArray1<f32>, PyReadonlyArray1<f32>)>,
        rules: &str,
        rounded: bool,
    ) -> PyResult<Agent> {
        let layers = layers.iter().map(|(weight, bias)| (weight.as_array().to_vec(), bias.as_array().to_vec()));
        let weights = Weights::from_layers(self.description, layers.collect()).map_err(invalid)?;
        let rules: Rules = from_json(rules)?;
        rules.check(self.description.players()).map_err(invalid)?;
        let make = if rounded { Network::new } else { Network::unrounded };
        Agent::of_network(name, make(weights, rules).map_err(invalid)?)
    }
}

/// The description that training settings give.
#[pyfunction]
pub fn describe(settings: &str) -> PyResult<String> {
    let settings = Settings::new(&overrides(None, settings)?).map_err(raise)?;
    Ok(settings.description().map_err(raise)?.to_json())
}

/// A network's description and layers.
#[pyfunction]
pub fn weights_of(py: Python, agent: Agent) -> PyResult<(String, Layers)> {
    let network = agent.network()?;
    Ok((network.description().to_json(), layers(py, network.weights())))
}
