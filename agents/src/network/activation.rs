//! What a hidden unit does with its sum.

use ludo_env::names::{self, UnknownName};
use std::str::FromStr;

/// An activation function. Each gives 0 for 0, so padding a layer with idle units changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// `max(x, 0)`
    Relu,
    /// `max(x, 0)²`, with which a unit multiplies its inputs by each other.
    SquaredRelu,
    /// `min(max(x, 0), 1)`
    ClippedRelu,
    /// `x / (1 + e^−x)`. No unit is ever off, so it is slower.
    Silu,
    /// `tanh(x)`. No unit is ever off, so it is slower.
    Tanh,
}

impl Activation {
    /// Each activation beside its name in files.
    pub const NAMES: [(&str, Self); 5] = [
        ("relu", Self::Relu),
        ("squared_relu", Self::SquaredRelu),
        ("clipped_relu", Self::ClippedRelu),
        ("silu", Self::Silu),
        ("tanh", Self::Tanh),
    ];

    /// Its name in files.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The function itself.
    pub fn of(self, sum: f64) -> f64 {
        match self {
            Self::Relu => sum.max(0.0),
            Self::SquaredRelu => sum.max(0.0) * sum.max(0.0),
            Self::ClippedRelu => sum.clamp(0.0, 1.0),
            Self::Silu => sum / (1.0 + (-sum).exp()),
            Self::Tanh => 2.0 / (1.0 + (-2.0 * sum).exp()) - 1.0,
        }
    }
}

impl FromStr for Activation {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        names::lookup("activation", name, &Self::NAMES)
    }
}
