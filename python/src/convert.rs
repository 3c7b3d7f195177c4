//! Arguments and arrays on their way between the two languages.

use crate::errors::{invalid, raise};
use crate::observations::Observation;
use ludo_agents::network::inputs;
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Position, Roll, RuleOption, Rules, Seed};
use ludo_eval::episodes::View;
use ludo_eval::{Refusal, files};
use numpy::ndarray::{Array1, Array2, Array3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // Through a value, so that the message names no column of a text that the user never saw.
    serde_json::from_str::<Value>(text).and_then(serde_json::from_value).map_err(invalid)
}

/// Every option of a preset, a file's name, or some options.
#[pyfunction]
pub fn resolve_rules(rules: &str) -> PyResult<String> {
    let rules: Rules = match from_json(rules)? {
        Value::String(name) => files::read_rules(&name).map_err(raise)?,
        options => serde_json::from_value(options).map_err(invalid)?,
    };
    Ok(json!(rules).to_string())
}

/// The list of rule options, and each preset's.
#[pyfunction]
pub fn rule_choices() -> String {
    let presets =
        serde_json::Map::from_iter(Rules::PRESETS.iter().map(|(name, rules)| (name.to_string(), json!(rules))));
    json!({"options": RuleOption::ALL, "presets": presets}).to_string()
}

/// The rules as JSON, and the player count.
#[derive(FromPyObject)]
pub struct Kind(String, i64);

impl Kind {
    pub fn read(&self) -> PyResult<(Rules, Players)> {
        let rules: Rules = from_json(&self.0)?;
        let players = self.1.try_into().map_err(invalid)?;
        rules.check(players).map_err(invalid)?;
        Ok((rules, players))
    }
}

pub fn seed(number: u64) -> PyResult<Seed> {
    number.try_into().map_err(invalid)
}

pub fn roll(pips: i64) -> PyResult<Roll> {
    pips.try_into().map_err(invalid)
}

/// An environment shows a roll of 0 where the game is over.
pub fn roll_in(position: &Position, pips: i64) -> PyResult<Roll> {
    if pips == 0 && position.is_over() { Ok(Roll::SIX) } else { roll(pips) }
}

/// `pieces`, `turn`, `sixes` and, unless they were left out, `tries`. The Python side has checked that they are equally long.
#[derive(FromPyObject)]
pub struct Batch<'py>(
    PyReadonlyArray3<'py, i64>,
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, i64>,
    Option<PyReadonlyArray1<'py, i64>>,
);

const TRIES_UNKNOWN: &str = "the mover has no piece out, and its steps do not say how many of its three tries it has had; \
                             pass the batch whole, as in f(envs.positions()) without a star, or give tries";

impl Batch<'_> {
    pub fn read(&self, rules: Rules) -> PyResult<Vec<Position>> {
        let (pieces, turns, sixes) = (self.0.as_array(), self.1.as_array(), self.2.as_array());
        let (pieces, mut positions) = (pieces.as_standard_layout(), Vec::with_capacity(turns.len()));
        let all_tries = self.3.as_ref().map(PyReadonlyArray1::as_array);
        for (index, ((sides, &turn), &sixes)) in pieces.outer_iter().zip(turns).zip(sixes).enumerate() {
            let refuse = |cause: &dyn std::fmt::Display| invalid(format!("position {index}: {cause}"));
            let sides: Vec<&[i64]> = sides.into_outer_iter().map(|side| side.to_slice().unwrap_or(&[])).collect();
            let position = Position::from_steps(rules, &sides, turn, sixes).map_err(|cause| refuse(&cause))?;
            positions.push(match &all_tries {
                Some(all_tries) => position.with_tries(all_tries[index]).map_err(|cause| refuse(&cause))?,
                None if position.with_tries(1).is_ok() => return Err(refuse(&TRIES_UNKNOWN)),
                None => position,
            });
        }
        Ok(positions)
    }
}

type Numbers<'py> = Bound<'py, PyArray1<i32>>;
/// `pieces`, `turn`, `sixes` and `tries`.
pub type Arrays<'py> = (Bound<'py, PyArray3<i32>>, Numbers<'py>, Numbers<'py>, Numbers<'py>);

/// One or more positions of one kind of game, as the ONNX graph takes them.
pub fn arrays<'py>(py: Python<'py>, positions: &[Position]) -> Arrays<'py> {
    arrays_of(py, positions, (positions[0].rules(), positions[0].players()))
}

/// The same for any number.
pub fn arrays_of<'py>(py: Python<'py>, positions: &[Position], (rules, players): (Rules, Players)) -> Arrays<'py> {
    let shape = (positions.len(), players.count(), rules.pieces());
    let pieces = Array3::from_shape_fn(shape, |(index, seat, piece)| positions[index].steps()[seat][piece].into());
    let each = |number: fn(&Position) -> i32| Array1::from_iter(positions.iter().map(number)).into_pyarray(py);
    (
        pieces.into_pyarray(py),
        each(|position| position.turn() as i32),
        each(|position| position.sixes().into()),
        each(|position| position.tries().into()),
    )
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
    let mut counts = zeros(positions.len(), inputs::count(players))?;
    for (position, mut row) in positions.iter().zip(counts.outer_iter_mut()) {
        inputs::seen_by(position, position.turn(), |input| row[input] += 1);
    }
    Ok(counts.into_pyarray(py))
}

/// The position after each piece plays each roll, and whether it can. Where it cannot, the position is as it was.
#[pyfunction]
pub fn successors<'py>(
    py: Python<'py>,
    batch: Batch,
    rolls: Vec<i64>,
    kind: Kind,
) -> PyResult<(Arrays<'py>, Bound<'py, PyArray1<bool>>)> {
    let kind = kind.read()?;
    let mut after = Vec::new();
    let mut legal = Vec::new();
    for (position, pips) in batch.read(kind.0)?.into_iter().zip(rolls) {
        let roll = roll_in(&position, pips)?;
        let options = position.options();
        for piece in 0..MAX_PIECES {
            let played = options.play(piece, roll).ok();
            legal.push(played.is_some());
            after.push(played.map_or(position, |played| played.position));
        }
    }
    Ok((arrays_of(py, &after, kind), legal.into_pyarray(py)))
}

/// The observation `"moves"` of each position with its roll.
#[pyfunction]
pub fn move_features<'py>(py: Python<'py>, batch: Batch, rolls: Vec<i64>, kind: Kind) -> PyResult<Bound<'py, PyAny>> {
    let (rules, players) = kind.read()?;
    let view = |(position, pips)| Ok(View::of_mover(position, roll_in(&position, pips)?));
    let views = batch.read(rules)?.into_iter().zip(rolls).map(view).collect::<PyResult<Vec<_>>>()?;
    Observation::Moves.of(py, views.into_iter(), (rules, players))
}
