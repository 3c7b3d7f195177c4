//! What a hidden unit does with its sum.

ludo_env::named_enum! {
    /// An activation function. Each gives 0 for 0, so padding a layer with idle units changes nothing.
    pub enum Activation: "activation" {
        /// `max(x, 0)`
        Relu = "relu",
        /// `max(x, 0)²`, with which a unit multiplies its inputs by each other.
        SquaredRelu = "squared_relu",
        /// `min(max(x, 0), 1)`
        ClippedRelu = "clipped_relu",
        /// `x / (1 + e^−x)`. No unit is ever off, so it is slower.
        Silu = "silu",
        /// `tanh(x)`. No unit is ever off, so it is slower.
        Tanh = "tanh",
    }
}

impl Activation {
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
