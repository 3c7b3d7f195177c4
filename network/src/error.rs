//! Why weights or a file make no network.

/// Weights or a description that make no network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WeightsError(pub(crate) String);

/// Refuses with `cause` unless something `holds`.
pub(crate) fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), WeightsError> {
    if holds { Ok(()) } else { Err(WeightsError(cause())) }
}

/// The largest evaluator file read, twice what the largest network needs.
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
}

impl From<WeightsError> for FileError {
    fn from(error: WeightsError) -> Self {
        Self::Malformed(error.to_string())
    }
}
