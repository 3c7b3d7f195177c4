//! A position as files and protocols write it.

use super::{Holds, Position, SetupError, StateField};
use crate::Rules;
use crate::names::UnknownName;
use serde::de::{self, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// An unchecked position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The steps of each piece, one list a seat.
    pub pieces: Vec<Vec<i64>>,
    /// The seat to roll.
    pub turn: i64,
    /// For each of [`StateField::ALL`] that is given: its [number](Holds), or one for each seat.
    pub state: [Option<Vec<i64>>; StateField::ALL.len()],
}

impl Setup {
    /// The position, if it can arise under `rules`.
    pub fn validate(&self, rules: Rules) -> Result<Position, SetupError> {
        let misfit = |(field, values): &(&StateField, &Vec<i64>)| values.len() != field.width(self.pieces.len());
        if let Some((field, _)) = self.given().find(misfit) {
            return Err(SetupError::MarksUnknown(field.name));
        }
        let value = |wanted: &StateField, seat: usize| {
            self.given().find(|(field, _)| field.cell == wanted.cell).map(|(_, values)| values[seat])
        };
        Position::from_parts(rules, &self.pieces, self.turn, value)
    }

    fn given(&self) -> impl Iterator<Item = (&'static StateField, &Vec<i64>)> {
        StateField::ALL.iter().zip(&self.state).filter_map(|(field, values)| Some((field, values.as_ref()?)))
    }
}

impl From<&Position> for Setup {
    fn from(position: &Position) -> Self {
        let seats = position.players().count();
        let side = |seat| position.pieces(seat).iter().map(|&step| step.into()).collect();
        let values =
            |field: &StateField| (0..field.width(seats)).map(|seat| field.number_in(position, seat).into()).collect();
        let if_listed = |field: &StateField| field.is_listed(position.rules).then(|| values(field));
        Self {
            pieces: (0..seats).map(side).collect(),
            turn: position.turn.into(),
            state: std::array::from_fn(|index| if_listed(&StateField::ALL[index])),
        }
    }
}

/// Writes the position's [`Setup`].
impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Setup::from(self).serialize(serializer)
    }
}

impl Serialize for Setup {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("pieces", &self.pieces)?;
        map.serialize_entry("turn", &self.turn)?;
        for (field, values) in self.given() {
            let written = Vec::from_iter(values.iter().map(|&number| Written(field.holds, number)));
            match field.is_per_seat {
                true => map.serialize_entry(field.name, &written)?,
                false => map.serialize_entry(field.name, &written.first())?,
            }
        }
        map.end()
    }
}

/// A field's number as JSON has it.
struct Written(Holds, i64);

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self(Holds::Mark, mark) => serializer.serialize_bool(mark != 0),
            Self(Holds::Piece | Holds::Seat, -1) => serializer.serialize_none(),
            Self(_, number) => serializer.serialize_i64(number),
        }
    }
}

/// The numbers of `field` that come next in `map`. Null stands for what a game begins with.
fn read_field<'de, A: MapAccess<'de>>(field: &StateField, map: &mut A) -> Result<Option<Vec<i64>>, A::Error> {
    let or_first = |number: Option<i64>| number.unwrap_or(field.first_number().into());
    Ok(match (field.holds, field.is_per_seat) {
        (Holds::Mark, _) => Some(map.next_value::<Vec<bool>>()?.into_iter().map(i64::from).collect()),
        (_, true) => map.next_value::<Option<Vec<_>>>()?.map(|numbers| numbers.into_iter().map(or_first).collect()),
        (_, false) => map.next_value::<Option<i64>>()?.map(|number| vec![number]),
    })
}

impl<'de> Deserialize<'de> for Setup {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Setup {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a position: an object with pieces and turn")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let keys = Vec::from_iter(["pieces", "turn"].into_iter().chain(StateField::ALL.iter().map(|field| field.name)));
        let mut seen = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            match StateField::ALL.iter().zip(&mut self.state).find(|(field, _)| field.name == key) {
                _ if seen.contains(&key) => return Err(de::Error::custom(format!("{key} is given twice"))),
                Some((field, values)) => *values = read_field(field, &mut map)?,
                None if key == "pieces" => self.pieces = map.next_value()?,
                None if key == "turn" => self.turn = map.next_value()?,
                None => return Err(de::Error::custom(UnknownName::new("field of a position", &key, &keys))),
            }
            seen.push(key);
        }
        let missing = keys[..2].iter().find(|&key| !seen.iter().any(|given| given == key));
        missing.map_or(Ok(self), |key| Err(de::Error::missing_field(key)))
    }
}
