//! A network's numbers.

use crate::error::require;
use crate::{Description, Matrix, WeightsError};

/// The integer kernels hold first-layer weights that are multiples of one over this.
pub(crate) const INPUT_SCALE: f32 = 1024.0;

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
    /// Each layer's matrix and bias.
    layers: Vec<(Vec<f32>, Vec<f32>)>,
}

impl Weights {
    /// Weights from a matrix and a bias for each of the description's [`matrices`](Description::matrices).
    #[inline]
    pub fn from_layers(description: Description, layers: Vec<(Vec<f32>, Vec<f32>)>) -> Result<Self, WeightsError> {
        let expected = description.matrices().count();
        require(layers.len() == expected, || format!("the network has {expected} layers, not {}", layers.len()))?;
        for (matrix, (weight, bias)) in description.matrices().zip(&layers) {
            check_length(matrix.name, weight, matrix.rows * matrix.columns)?;
            check_length(matrix.name, bias, matrix.columns)?;
        }
        Ok(Self { description, layers })
    }

    /// All zeros.
    pub fn zeros(description: Description) -> Self {
        let zeros = |matrix: Matrix| (vec![0.0; matrix.rows * matrix.columns], vec![0.0; matrix.columns]);
        Self { description, layers: description.matrices().map(zeros).collect() }
    }

    /// Weights for a description that [extends](Description::extends) theirs, and that give the same values.
    pub fn extended_to(&self, description: Description) -> Option<Self> {
        let mut layers = description.extends(&self.description).then(|| self.layers.clone())?;
        // The rows of further groups come last.
        let first = description.matrices().next()?;
        layers[0].0.resize(first.rows * first.columns, 0.0);
        Some(Self { description, layers })
    }

    /// What they are the weights of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Each hidden layer's numbers, and then the output's.
    pub fn layers(&self) -> impl Iterator<Item = LayerWeights<'_>> {
        let layers = self.description.matrices().zip(&self.layers);
        layers.map(|(matrix, (weight, bias))| LayerWeights { matrix, weight, bias })
    }

    /// Moves the first layer's numbers to the nearest multiples of 1/1024, which 16-bit inference holds exactly.
    /// Those beyond 16 bits are left as they are.
    pub fn round(&mut self) -> Result<(), WeightsError> {
        self.check_finite()?;
        let (weight, bias) = &mut self.layers[0];
        for numbers in [weight, bias] {
            for number in numbers {
                *number = if (*number * INPUT_SCALE).abs() <= GRID_LIMIT { on_grid(*number) } else { *number };
            }
        }
        Ok(())
    }

    pub(crate) fn check_finite(&self) -> Result<(), WeightsError> {
        let is_finite = |numbers: &[f32]| holds_for_all(numbers, f32::is_finite);
        match self.layers().find(|layer| !is_finite(layer.weight) || !is_finite(layer.bias)) {
            Some(layer) => {
                Err(WeightsError(format!("the layer {} holds a number that is not finite", layer.matrix.name)))
            }
            None => Ok(()),
        }
    }

    /// Whether 16-bit inference holds the first layer exactly.
    pub(crate) fn are_on_grid(&self) -> bool {
        let (weight, bias) = &self.layers[0];
        [weight, bias].into_iter().all(|numbers| holds_for_all(numbers, |number| on_grid(number) == number))
    }
}

/// Unlike `all`, a fold vectorises.
fn holds_for_all(numbers: &[f32], holds: impl Fn(f32) -> bool) -> bool {
    numbers.iter().fold(true, |all, &number| all & holds(number))
}

fn check_length(name: &'static str, numbers: &[f32], expected: usize) -> Result<(), WeightsError> {
    let found = numbers.len();
    require(found == expected, || format!("{name} has {found} numbers where the layer sizes call for {expected}"))
}

const GRID_LIMIT: f32 = i16::MAX as f32;

#[inline]
fn on_grid(number: f32) -> f32 {
    f32::from(to_grid(number)) * (1.0 / INPUT_SCALE)
}

/// `number × INPUT_SCALE`, rounded to the nearest 16-bit integer.
#[inline]
pub(crate) fn to_grid(number: f32) -> i16 {
    // Adding 1.5 × 2^23 leaves the rounded integer in the low bits; unlike `round`, it vectorises everywhere.
    ((number * INPUT_SCALE).clamp(-GRID_LIMIT, GRID_LIMIT) + 12_582_912.0).to_bits() as i16
}
