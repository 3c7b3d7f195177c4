//! A network's numbers.

use super::{Description, Matrix, Shape};

/// The integer kernels hold first-layer weights that are multiples of one over this.
pub(super) const INPUT_SCALE: f32 = 1024.0;
/// The kernel of format 1 also holds the second layer, in multiples of one over this.
pub(super) const HIDDEN_SCALE: f32 = 4096.0;

/// Weights that make no network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WeightsError {
    #[error(
        "hidden layers are 1 to {} and 1 to {} wide, not {first} and {second}",
        Description::MAX_FIRST,
        Description::MAX_SECOND
    )]
    Width { first: usize, second: usize },
    #[error("{name} has {found} numbers where the layer sizes call for {expected}")]
    Length { name: &'static str, found: usize, expected: usize },
    #[error("{0} holds a number that is not finite")]
    NotFinite(&'static str),
    #[error("{0}")]
    Description(String),
}

/// The numbers of one layer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerWeights<'a> {
    /// Its name and size.
    pub matrix: Matrix,
    /// `[rows, columns]`, row by row.
    pub weight: &'a [f32],
    /// `[columns]`
    pub bias: &'a [f32],
}

/// A weight matrix and a bias for each layer of a [`Description`].
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    description: Description,
    tensors: [Vec<f32>; 6],
}

impl Weights {
    /// The names of the six [`tensors`](Self::tensors), in order.
    pub const NAMES: [&str; 6] =
        ["input.weight", "input.bias", "hidden.weight", "hidden.bias", "output.weight", "output.bias"];

    /// Weights from a matrix and a bias for each of the description's [`matrices`](Description::matrices).
    #[inline]
    pub fn from_layers(description: Description, layers: Vec<(Vec<f32>, Vec<f32>)>) -> Result<Self, WeightsError> {
        let expected = description.matrices().count();
        if layers.len() != expected {
            return Err(WeightsError::Description(format!("the network has {expected} layers, not {}", layers.len())));
        }
        let mut tensors = [const { Vec::new() }; 6];
        for (index, (matrix, (weight, bias))) in description.matrices().zip(layers).enumerate() {
            check_length(matrix.name, &weight, matrix.rows * matrix.columns)?;
            check_length(matrix.name, &bias, matrix.columns)?;
            let part = first_tensor(&description, index);
            tensors[part].extend(weight);
            tensors[part + 1].extend(bias);
        }
        Ok(Self { description, tensors })
    }

    /// All zeros.
    pub fn zeros(description: Description) -> Self {
        Self { description, tensors: description.tensors().map(|[rows, columns]| vec![0.0; rows * columns]) }
    }

    /// Weights from the six [`tensors`](Self::tensors).
    pub fn new(shape: Shape, tensors: [Vec<f32>; 6]) -> Result<Self, WeightsError> {
        for ((name, tensor), [rows, columns]) in Self::NAMES.into_iter().zip(&tensors).zip(shape.tensors()) {
            check_length(name, tensor, rows * columns)?;
        }
        Ok(Self { description: shape, tensors })
    }

    /// Weights for a description that [extends](Description::extends) theirs, and that give the same values.
    pub fn extended_to(&self, description: Description) -> Option<Self> {
        let mut tensors = description.extends(&self.description).then(|| self.tensors.clone())?;
        // The rows of later groups come last.
        let [rows, columns] = description.tensors()[0];
        tensors[0].resize(rows * columns, 0.0);
        Some(Self { description, tensors })
    }

    /// What they are the weights of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// A copy of the [`description`](Self::description).
    pub fn shape(&self) -> Shape {
        self.description
    }

    /// Each hidden layer's numbers, and then the output's.
    pub fn layers(&self) -> impl Iterator<Item = LayerWeights<'_>> {
        let mut rest = self.tensors.each_ref().map(Vec::as_slice);
        self.description.matrices().enumerate().map(move |(index, matrix)| {
            let part = first_tensor(&self.description, index);
            let weight = rest[part].split_off(..matrix.rows * matrix.columns).expect("the lengths were checked");
            let bias = rest[part + 1].split_off(..matrix.columns).expect("the lengths were checked");
            LayerWeights { matrix, weight, bias }
        })
    }

    /// All numbers, as six tensors. `hidden` has the layers between the first and the output, one after another.
    pub fn tensors(&self) -> &[Vec<f32>; 6] {
        &self.tensors
    }

    /// Moves numbers to the nearest that 16-bit inference holds exactly: multiples of 1/1024 in the first layer and,
    /// in the design of format 1, of 1/4096 in the second. Those beyond 16 bits are left as they are.
    pub fn round(&mut self) -> Result<(), WeightsError> {
        self.check_finite()?;
        let scales = grid_scales(&self.description);
        for (tensor, &scale) in self.tensors.iter_mut().zip(scales) {
            for number in tensor {
                *number = if (*number * scale).abs() <= GRID_LIMIT { on_grid(*number, scale) } else { *number };
            }
        }
        Ok(())
    }

    /// Moves the first matrix, which is nearly all of a file, to multiples of 1/64.
    pub fn coarsen(&mut self) {
        const SCALE: f32 = 64.0;
        for number in &mut self.tensors[0] {
            // Adding zero turns −0 into 0, so that zeros have one spelling to compress.
            *number = (*number * SCALE).round_ties_even() / SCALE + 0.0;
        }
    }

    pub(super) fn check_finite(&self) -> Result<(), WeightsError> {
        // A fold, unlike `all`, vectorises.
        let is_finite = |tensor: &[f32]| tensor.iter().fold(true, |finite, number| finite & number.is_finite());
        match Self::NAMES.into_iter().zip(&self.tensors).find(|(_, tensor)| !is_finite(tensor)) {
            Some((name, _)) => Err(WeightsError::NotFinite(name)),
            None => Ok(()),
        }
    }

    /// Whether 16-bit inference holds them exactly.
    pub(super) fn are_on_grid(&self) -> bool {
        self.tensors.iter().zip(grid_scales(&self.description)).all(|(tensor, &scale)| {
            tensor.iter().fold(true, |exact, &number| exact & (on_grid(number, scale) == number))
        })
    }
}

fn check_length(name: &'static str, numbers: &[f32], expected: usize) -> Result<(), WeightsError> {
    if numbers.len() == expected { Ok(()) } else { Err(WeightsError::Length { name, found: numbers.len(), expected }) }
}

/// Which of the six tensors has the matrix of the layer at `index`. Its bias is in the next.
fn first_tensor(description: &Description, index: usize) -> usize {
    match index {
        0 => 0,
        _ if index < description.hidden().len() => 2,
        _ => 4,
    }
}

/// The scale of each tensor that is held in integers.
fn grid_scales(description: &Description) -> &'static [f32] {
    if description.is_format_1() { &[INPUT_SCALE, INPUT_SCALE, HIDDEN_SCALE, HIDDEN_SCALE] } else { &[INPUT_SCALE; 2] }
}

const GRID_LIMIT: f32 = i16::MAX as f32;

#[inline]
fn on_grid(number: f32, scale: f32) -> f32 {
    f32::from(to_grid(number, scale)) * (1.0 / scale)
}

/// `number × scale`, rounded to the nearest 16-bit integer.
#[inline]
pub(super) fn to_grid(number: f32, scale: f32) -> i16 {
    // Adding 1.5 × 2^23 leaves the rounded integer in the low bits; unlike `round`, it vectorises everywhere.
    ((number * scale).clamp(-GRID_LIMIT, GRID_LIMIT) + 12_582_912.0).to_bits() as i16
}
