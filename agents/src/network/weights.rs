//! A network's size and its numbers.

use super::inputs;
use ludo_env::Players;

/// First-layer weights are multiples of one over this, and so are its outputs.
pub(super) const INPUT_SCALE: f32 = 1024.0;
/// Second-layer weights are multiples of one over this.
pub(super) const HIDDEN_SCALE: f32 = 4096.0;

/// Weights that make no network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WeightsError {
    #[error(
        "hidden layers are 1 to {} and 1 to {} wide, not {first} and {second}",
        Shape::MAX_FIRST,
        Shape::MAX_SECOND
    )]
    Width { first: usize, second: usize },
    #[error("{name} has {found} numbers where the layer sizes call for {expected}")]
    Length { name: &'static str, found: usize, expected: usize },
    #[error("{0} holds a number that is not finite")]
    NotFinite(&'static str),
}

/// The layer sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    players: Players,
    first: usize,
    second: usize,
}

impl Shape {
    /// The widest first hidden layer.
    pub const MAX_FIRST: usize = 1024;
    /// The widest second hidden layer.
    pub const MAX_SECOND: usize = 256;

    /// A network for `players` with hidden layers of these widths.
    pub fn new(players: Players, first: usize, second: usize) -> Result<Self, WeightsError> {
        if (1..=Self::MAX_FIRST).contains(&first) && (1..=Self::MAX_SECOND).contains(&second) {
            Ok(Self { players, first, second })
        } else {
            Err(WeightsError::Width { first, second })
        }
    }

    /// The player count.
    pub fn players(self) -> Players {
        self.players
    }

    /// Inputs, the two hidden widths, and outputs.
    pub fn layers(self) -> [usize; 4] {
        [inputs::count(self.players), self.first, self.second, self.players.count()]
    }

    /// The rows and columns of each of [`Weights::NAMES`]. A bias has one row.
    pub fn tensors(self) -> [[usize; 2]; 6] {
        let [inputs, first, second, outputs] = self.layers();
        [[inputs, first], [1, first], [first, second], [1, second], [second, outputs], [1, outputs]]
    }
}

/// A weight matrix (`[in, out]`, row by row) and a bias for each of the three layers.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    shape: Shape,
    tensors: [Vec<f32>; 6],
}

impl Weights {
    /// The tensors' names, in order.
    pub const NAMES: [&str; 6] =
        ["input.weight", "input.bias", "hidden.weight", "hidden.bias", "output.weight", "output.bias"];

    /// Weights from the six tensors of [`NAMES`](Self::NAMES).
    pub fn new(shape: Shape, tensors: [Vec<f32>; 6]) -> Result<Self, WeightsError> {
        for ((name, tensor), [rows, columns]) in Self::NAMES.into_iter().zip(&tensors).zip(shape.tensors()) {
            if tensor.len() != rows * columns {
                return Err(WeightsError::Length { name, found: tensor.len(), expected: rows * columns });
            }
        }
        Ok(Self { shape, tensors })
    }

    /// The layer sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The six tensors.
    pub fn tensors(&self) -> &[Vec<f32>; 6] {
        &self.tensors
    }

    /// Moves the hidden layers' numbers to the nearest that 16-bit inference holds exactly: multiples
    /// of 1/1024 within ±32 in the first, and of 1/4096 within ±8 in the second.
    pub fn round(&mut self) -> Result<(), WeightsError> {
        for (name, tensor) in Self::NAMES.into_iter().zip(&self.tensors) {
            if !tensor.iter().fold(true, |finite, number| finite & number.is_finite()) {
                return Err(WeightsError::NotFinite(name));
            }
        }
        for (tensor, scale) in self.tensors.iter_mut().zip([INPUT_SCALE, INPUT_SCALE, HIDDEN_SCALE, HIDDEN_SCALE]) {
            for number in tensor {
                *number = f32::from(to_grid(*number, scale)) * (1.0 / scale);
            }
        }
        Ok(())
    }
}

/// `number × scale`, rounded to the nearest 16-bit integer.
#[inline]
pub(super) fn to_grid(number: f32, scale: f32) -> i16 {
    // Adding 1.5 × 2^23 leaves the rounded integer in the low bits; unlike `round`, it vectorises everywhere.
    ((number * scale).clamp(-32767.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
