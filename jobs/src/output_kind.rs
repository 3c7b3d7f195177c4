//! The kinds of file that jobs write.

use std::fmt;

/// What an output is. It replaces only a file of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// An evaluator as safetensors.
    Evaluator,
    /// An evaluator as ONNX.
    Onnx,
    /// Stored samples.
    DataSet,
    /// A picture.
    Svg,
    /// A picture.
    Png,
    /// A sweep's table.
    SweepSummary,
}

impl Kind {
    /// How the name of such a file ends.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Evaluator | Self::DataSet => "safetensors",
            Self::Onnx => "onnx",
            Self::Svg => "svg",
            Self::Png => "png",
            Self::SweepSummary => "csv",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Evaluator => "safetensors evaluator",
            Self::Onnx => "ONNX export",
            Self::DataSet => "data set",
            Self::Svg => "SVG picture",
            Self::Png => "PNG picture",
            Self::SweepSummary => "sweep's summary",
        })
    }
}
