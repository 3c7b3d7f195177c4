//! The evaluator file. `docs/formats.md` gives its layout.

use super::{Network, Shape, Weights, WeightsError, inputs};
use crate::tensor_file::TensorFile;
use ludo_env::Players;
use serde_json::json;

const FORMAT: &str = "ludo-rl evaluator";
const FORMAT_VERSION: u32 = 1;
/// The largest evaluator file read, several times what the widest network needs.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Why a file was refused. Each message continues "cannot use FILE: ".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FileError {
    #[error("it is larger than the limit of {} MB, so it is no evaluator", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("its length is not what its header says, so it was cut short or added to; copy it again")]
    Cut,
    #[error("its checksum does not match, so it was altered or damaged; copy it again")]
    Altered,
    #[error(
        "it is not a {0} file; a run's folder holds evaluator.safetensors to play with, and checkpoint.safetensors to resume from"
    )]
    OtherFormat(&'static str),
    #[error("it has {what} version {found} and this release reads up to {newest}; upgrade ludo")]
    Version { what: &'static str, found: u32, newest: u32 },
    #[error("{0}")]
    Malformed(String),
    #[error(
        "it was trained for {trained} players, not {wanted}; play with {trained}, or train one with `ludo train --players {wanted}`"
    )]
    Players { trained: Players, wanted: Players },
}

impl From<WeightsError> for FileError {
    fn from(error: WeightsError) -> Self {
        Self::Malformed(error.to_string())
    }
}

/// A bias is stored as a vector.
fn stored_shape(name: &str, [rows, columns]: [usize; 2]) -> Vec<usize> {
    if name.ends_with("bias") { vec![columns] } else { vec![rows, columns] }
}

impl Weights {
    /// Puts the tensors into `file`, each name after `prefix`.
    #[doc(hidden)]
    pub fn store(&self, file: &mut TensorFile, prefix: &str) {
        for ((name, numbers), shape) in Self::NAMES.iter().zip(self.tensors()).zip(self.shape().tensors()) {
            file.tensors.insert(format!("{prefix}{name}"), (stored_shape(name, shape), numbers.clone()));
        }
    }

    /// Takes what [`store`](Self::store) put there.
    #[doc(hidden)]
    pub fn load(file: &mut TensorFile, prefix: &str, shape: Shape) -> Result<Self, FileError> {
        let mut tensors = [const { Vec::new() }; 6];
        for ((tensor, name), size) in tensors.iter_mut().zip(Self::NAMES).zip(shape.tensors()) {
            *tensor = file.take(&format!("{prefix}{name}"), &stored_shape(name, size))?;
        }
        Ok(Self::new(shape, tensors)?)
    }
}

impl Network {
    /// Reads an evaluator file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        let mut file = TensorFile::from_bytes(bytes, FORMAT, FORMAT_VERSION)?;
        let found = file.get("inputs_version")?;
        if found != inputs::VERSION {
            return Err(FileError::Version { what: "inputs", found, newest: inputs::VERSION });
        }
        let layers: [usize; 4] = file.get("layers")?;
        let shape = Shape::new(file.get("players")?, layers[1], layers[2])?;
        if layers != shape.layers() {
            return Err(FileError::Malformed(format!("its layers are {layers:?}, not {:?}", shape.layers())));
        }
        Ok(Self::new(Weights::load(&mut file, "", shape)?, file.get("rules")?)?)
    }

    /// The evaluator file. The same network always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_file().to_bytes()
    }

    /// The checksum in its file.
    pub fn checksum(&self) -> String {
        self.to_file().checksum()
    }

    fn to_file(&self) -> TensorFile {
        let mut file = TensorFile::new(FORMAT, FORMAT_VERSION);
        file.set("inputs_version", inputs::VERSION);
        file.set("layers", json!(self.weights.shape().layers()));
        file.set("players", self.players());
        file.set("rules", json!(self.rules));
        self.weights.store(&mut file, "");
        file
    }
}
