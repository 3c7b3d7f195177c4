//! What a learner is given of its games, as NumPy arrays.

use crate::convert::zeros;
use crate::errors::raise;
use ludo_agents::moves::{self, FEATURE_NAMES};
use ludo_agents::network::inputs;
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Roll, Rules};
use ludo_eval::Refusal;
use ludo_eval::episodes::View;
use numpy::IntoPyArray;
use numpy::ndarray::{Array2, Array3};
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
    pub fn shape(self, (rules, players): (Rules, Players)) -> Vec<usize> {
        match self {
            Self::Position => vec![rules.observation_len(players)],
            Self::Network => vec![inputs::count(players) + Roll::ALL.len()],
            Self::Moves => vec![MAX_PIECES, FEATURE_NAMES.len()],
        }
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
        let mut rows = zeros(games, self.shape(game)[0])?;
        for (row, view) in rows.outer_iter_mut().zip(views) {
            let row = row.into_slice().expect("a row is contiguous");
            if self == Self::Network { view.count_inputs(row) } else { view.write_observation(row) }
        }
        Ok(rows.into_pyarray(py).into_any())
    }
}

pub fn masks(views: &[View]) -> Array2<bool> {
    Array2::from(Vec::from_iter(views.iter().map(View::mask)))
}
