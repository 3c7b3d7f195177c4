//! What a learner is given of its games, as NumPy arrays.

use crate::convert::{Batch, Kind, roll_in};
use crate::errors::{invalid, raise};
use ludo_agents::moves::{self, FEATURE_NAMES};
use ludo_agents::network::inputs;
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Roll, Rules};
use ludo_eval::Refusal;
use ludo_eval::episodes::View;
use numpy::ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

ludo_env::named_enum! {
    pub enum Observation: "observation" {
        Position = "position",
        Network = "network",
        Moves = "moves",
    }
}

impl Observation {
    /// That of one game's.
    pub fn shape(self, (rules, players): (Rules, Players)) -> PyResult<Vec<usize>> {
        Ok(match self {
            Self::Position => vec![rules.observation_len(players)],
            Self::Network => vec![v1_count(rules, players)? + Roll::ALL.len()],
            Self::Moves => vec![MAX_PIECES, FEATURE_NAMES.len()],
        })
    }

    /// An array with a row for each view.
    pub fn of<'py>(
        self,
        py: Python<'py>,
        views: impl ExactSizeIterator<Item = View>,
        game: (Rules, Players),
    ) -> PyResult<Bound<'py, PyAny>> {
        let games = views.len();
        if self == Self::Moves {
            let mut rows = bytemuck::try_zeroed_vec(games).map_err(|()| raise(Refusal::Memory(games)))?;
            for (row, view) in rows.iter_mut().zip(views).filter(|(_, view)| view.is_to_move()) {
                moves::write_features(&view.position, view.roll, row);
            }
            let shape = (games, MAX_PIECES, FEATURE_NAMES.len());
            let array = Array3::from_shape_vec(shape, rows.into_flattened().into_flattened());
            return Ok(array.expect("the shape fits the cells").into_pyarray(py).into_any());
        }
        let mut rows = zeros(games, self.shape(game)?[0])?;
        for (row, view) in rows.outer_iter_mut().zip(views) {
            let row = row.into_slice().expect("a row is contiguous");
            if self == Self::Network { view.count_inputs(row) } else { view.write_observation(row) }
        }
        Ok(rows.into_pyarray(py).into_any())
    }
}

fn v1_count(rules: Rules, players: Players) -> PyResult<usize> {
    let fix = "use the observation \"position\" or \"moves\"";
    let refusal = || invalid(format!("the inputs v1 show only boards of the standard size, for up to four; {fix}"));
    inputs::fit(rules, players).then(|| inputs::count(players)).ok_or_else(refusal)
}

pub fn masks(views: &[View]) -> Array2<bool> {
    Array2::from(Vec::from_iter(views.iter().map(View::mask)))
}

/// A row of zeros for each game. It may well be the array that no longer fits, which must not abort Python.
pub fn zeros(games: usize, columns: usize) -> PyResult<Array2<i8>> {
    let cells = bytemuck::try_zeroed_vec(games * columns).map_err(|()| raise(Refusal::Memory(games)))?;
    Ok(Array2::from_shape_vec((games, columns), cells).expect("the shape fits the cells"))
}

/// How often each of the network's inputs is on.
#[pyfunction]
pub fn network_inputs<'py>(py: Python<'py>, batch: Batch, kind: Kind) -> PyResult<Bound<'py, PyArray2<i8>>> {
    let (rules, players) = kind.read()?;
    let positions = batch.read(rules)?;
    let mut counts = zeros(positions.len(), v1_count(rules, players)?)?;
    for (position, mut row) in positions.iter().zip(counts.outer_iter_mut()) {
        inputs::seen_by(position, position.turn(), |input| row[input] += 1);
    }
    Ok(counts.into_pyarray(py))
}

/// The observation `"moves"` of each position with its roll.
#[pyfunction]
pub fn move_features<'py>(py: Python<'py>, batch: Batch, rolls: Vec<i64>, kind: Kind) -> PyResult<Bound<'py, PyAny>> {
    let (rules, players) = kind.read()?;
    let view = |(position, pips)| Ok(View::of_mover(position, roll_in(&position, pips)?));
    let views = batch.read(rules)?.into_iter().zip(rolls).map(view).collect::<PyResult<Vec<_>>>()?;
    Observation::Moves.of(py, views.into_iter(), (rules, players))
}
