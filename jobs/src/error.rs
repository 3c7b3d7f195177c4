//! What can go wrong.

use crate::Refusal;
use ludo_agents::AgentError;
use ludo_env::IllegalMove;
use std::path::{Path, PathBuf};

/// The result of anything that can fail here.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with its cause and where possible its fix in the message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    /// The call asks for something that makes no sense.
    #[error("{0}")]
    WrongCall(String),
    /// A front end may add how its own user mends this.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: std::io::Error },
    /// A file was read, and its contents are wrong.
    #[error("cannot use {}: {cause}", path.display())]
    BadFile { path: PathBuf, cause: String },
    #[error(transparent)]
    Agent(#[from] AgentError),
    /// A job began and could not go on.
    #[error("{0}")]
    Stopped(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the caller's request is at fault, and not a file or the machine.
    pub fn is_wrong_call(&self) -> bool {
        match self {
            Self::Refused(refusal) => refusal.is_wrong_call(),
            _ => matches!(self, Self::WrongCall(_) | Self::Agent(AgentError::Unavailable(_))),
        }
    }

    /// For `map_err`: failing to `action` (such as "read") the file at `path`.
    pub fn io(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    /// For `map_err`, where only a learner's opponent can have named a wrong piece.
    pub fn illegal_reply(cause: IllegalMove) -> Self {
        AgentError::Failed(format!("the opponent made an illegal move: {cause}")).into()
    }

    /// The file at `path` has wrong contents.
    pub fn bad_file(path: &Path, cause: impl ToString) -> Self {
        Self::BadFile { path: path.to_owned(), cause: cause.to_string() }
    }
}

impl From<Error> for AgentError {
    fn from(error: Error) -> Self {
        if error.is_wrong_call() { Self::Unavailable(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}

/// What a job has to show, also if a failure cut it short.
#[derive(Debug)]
#[must_use = "it may hold a failure"]
pub struct Partial<T> {
    /// The result of what was done.
    pub report: T,
    /// Why the rest was not.
    pub failure: Option<Error>,
}

impl<T> Partial<T> {
    /// The report, unless there was a failure.
    pub fn whole(self) -> Result<T> {
        self.failure.map_or(Ok(self.report), Err)
    }
}

impl From<ludo_env::RulesError> for Error {
    fn from(clash: ludo_env::RulesError) -> Self {
        Self::WrongCall(clash.to_string())
    }
}

impl From<ludo_agents::GameError> for Error {
    fn from(cause: ludo_agents::GameError) -> Self {
        Self::Refused(cause.into())
    }
}

impl From<ludo_agents::network::WeightsError> for Error {
    fn from(cause: ludo_agents::network::WeightsError) -> Self {
        Self::Stopped(cause.to_string())
    }
}
