//! Arguments and arrays on their way between the two languages.

use crate::errors::{invalid, raise};
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Position, Roll, RuleOption, Rules, Seed, StateField};
use ludo_eval::files;
use numpy::ndarray::{Array1, Array2, Array3, Axis};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::HashMap;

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

/// The list of rule options, each preset's, and the fields of a position's state.
#[pyfunction]
pub fn rule_choices() -> String {
    let presets =
        serde_json::Map::from_iter(Rules::PRESETS.iter().map(|(name, rules)| (name.to_string(), json!(rules))));
    json!({"options": RuleOption::ALL, "presets": presets, "state": StateField::ALL}).to_string()
}

/// What the arrays of a game hold, as JSON: the names of its fields of the state, its steps, and its highest roll.
#[pyfunction]
pub fn position_form(kind: Kind) -> PyResult<String> {
    let (rules, players) = kind.read()?;
    let squares = rules.squares(players);
    let form = json!({
        "state": Vec::from_iter(StateField::listed(rules).map(|field| field.name)),
        "corners": rules.layout(players).corners(),
        "first_step": squares.first_step,
        "goal": squares.goal,
        "home": squares.home,
        "highest_roll": if StateField::BONUS.is_kept(rules) { StateField::BONUS.highest_number() } else { 6 },
    });
    Ok(form.to_string())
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

pub fn roll(position: &Position, pips: i64) -> PyResult<Roll> {
    position.roll(pips).map_err(invalid)
}

/// An environment shows a roll of 0 where the game is over.
pub fn roll_in(position: &Position, pips: i64) -> PyResult<Roll> {
    if pips == 0 && position.is_over() { Ok(Roll::SIX) } else { roll(position, pips) }
}

/// `pieces`, `turn`, and each field of the state that was given, as `[positions, values]`. The Python side has checked the
/// shapes.
#[derive(FromPyObject)]
pub struct Batch<'py>(
    PyReadonlyArray3<'py, i64>,
    PyReadonlyArray1<'py, i64>,
    HashMap<String, PyReadonlyArray2<'py, i64>>,
);

impl Batch<'_> {
    pub fn read(&self, rules: Rules) -> PyResult<Vec<Position>> {
        let Self(pieces, turns, state) = self;
        let pieces = pieces.as_array();
        let pieces = pieces.as_standard_layout();
        let mut columns = [None; StateField::CELLS];
        for field in StateField::ALL {
            columns[field.cell] = state.get(field.name).map(PyReadonlyArray2::as_array);
        }
        let left_out = Vec::from_iter(StateField::listed(rules).filter(|field| columns[field.cell].is_none()));
        let mut positions = Vec::with_capacity(pieces.len_of(Axis(0)));
        for (index, (sides, &turn)) in pieces.outer_iter().zip(turns.as_array()).enumerate() {
            let refuse = |cause: &dyn std::fmt::Display| invalid(format!("position {index}: {cause}"));
            let sides: Vec<&[i64]> = sides.into_outer_iter().map(|side| side.to_slice().unwrap_or(&[])).collect();
            let value = |field: &StateField, seat| Some(columns[field.cell]?[[index, seat]]);
            let position = Position::from_parts(rules, &sides, turn, value).map_err(|cause| refuse(&cause))?;
            let is_a_guess = |field: &&&StateField| {
                let mut others = (1..=field.most).map(|value| field.number(value, 0, 2).into());
                !field.is_per_seat && others.any(|number| position.with_state(field, 0, number).is_ok())
            };
            if let Some(StateField { name, .. }) = left_out.iter().find(is_a_guess) {
                let fix = "pass the batch whole, as in f(envs.positions()) without a star";
                return Err(refuse(&format!("its steps do not show the mover's {name}; {fix}, or give {name}")));
            }
            positions.push(position);
        }
        Ok(positions)
    }
}

/// `pieces`, `turn`, and each field of the state as `[positions, values]`.
pub type Arrays<'py> =
    (Bound<'py, PyArray3<i32>>, Bound<'py, PyArray1<i32>>, HashMap<&'static str, Bound<'py, PyArray2<i32>>>);

/// One or more positions of one kind of game.
pub fn arrays<'py>(py: Python<'py>, positions: &[Position]) -> Arrays<'py> {
    arrays_of(py, positions, (positions[0].rules(), positions[0].players()))
}

/// The same for any number.
pub fn arrays_of<'py>(py: Python<'py>, positions: &[Position], (rules, players): (Rules, Players)) -> Arrays<'py> {
    let shape = (positions.len(), players.count(), rules.pieces());
    let pieces = Array3::from_shape_fn(shape, |(index, seat, piece)| positions[index].steps()[seat][piece].into());
    let turns = Array1::from_iter(positions.iter().map(|position| position.turn() as i32));
    let column = |field: &StateField| {
        let shape = (positions.len(), field.width(players.count()));
        (
            field.name,
            Array2::from_shape_fn(shape, |(index, seat)| field.number_in(&positions[index], seat).into())
                .into_pyarray(py),
        )
    };
    (pieces.into_pyarray(py), turns.into_pyarray(py), StateField::ALL.iter().map(column).collect())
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
