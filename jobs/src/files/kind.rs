//! Telling the kinds of output apart by their contents.

use crate::output_kind::Kind;
use ludo_agents::network::tensor_file::TensorFile;
use std::path::Path;

/// The endings that tell a reader what to expect of a file.
const FORMAT_EXTENSIONS: &str =
    "safetensors onnx pt pth npy npz h5 parquet csv json jsonl svg png jpg jpeg gif pdf eps";

impl Kind {
    /// Whether the name of `path` promises another format. One such as Unity's `.bytes` promises none.
    pub(super) fn is_belied_by(self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        extension != self.extension() && FORMAT_EXTENSIONS.split(' ').any(|known| known == extension)
    }

    /// Whether a file that begins with `start` is of this kind.
    pub fn fits(self, start: &[u8]) -> bool {
        let is_tensors = |format| TensorFile::header(start, format, u32::MAX).is_ok();
        let text = || super::text_of(start).unwrap_or_default();
        match self {
            Self::Evaluator => is_tensors("ludo-rl evaluator"),
            Self::DataSet => is_tensors("ludo-rl samples"),
            // Protobuf's field 1, the version, and then field 2, the producer.
            Self::Onnx => matches!(start, [0x08, _, 0x12, rest @ ..] if rest.starts_with(b"\x07ludo-rl")),
            Self::Svg => {
                let text = text();
                let first_element = text.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']));
                text.trim_start().starts_with('<') && first_element.is_some_and(|tag| tag.starts_with("svg"))
            }
            Self::Png => start.starts_with(b"\x89PNG"),
            Self::SweepSummary => text().lines().next().is_some_and(|header| header.contains("games_a_seed")),
        }
    }
}
