//! Refusals that a caller can tell apart.

use crate::output_kind::Kind;
use ludo_agents::GameError;
use ludo_env::{Players, Rules};
use std::path::PathBuf;

/// Why a job did not start. The messages name no flag or argument: each front end adds its own.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("another process is writing {}; wait for it, or choose another file", .0.display())]
    FileInUse(PathBuf),
    #[error("another process is training in {}; wait for it, or choose another folder", .0.display())]
    FolderInUse(PathBuf),
    #[error("{owner} holds {}, on a file system without locks; wait for it, or if it has ended remove that file", marker.display())]
    HeldWithoutLocks { marker: PathBuf, owner: String },
    #[error("{} is named like another format than this {kind}; end its name in .{}", path.display(), kind.extension())]
    OtherExtension { path: PathBuf, kind: Kind },
    #[error("{} already exists; remove it or choose another file", .0.display())]
    FileExists(PathBuf),
    #[error("{} exists and is no {kind}; write to another file", path.display())]
    OtherKind { path: PathBuf, kind: Kind },
    #[error("{} belongs to a run; write to another file", .0.display())]
    FileOfRun(PathBuf),
    #[error("{} already holds a run ({file}); resume it, or choose another folder", folder.display())]
    RunExists { folder: PathBuf, file: &'static str },
    #[error("{} {cause}; if it is an unfinished run, resume it", folder.display())]
    RunUnfinished { folder: PathBuf, cause: &'static str },
    #[error("the run in {} is finished, and {cause}; to train on, start a new run from it", folder.display())]
    RunFinished { folder: PathBuf, cause: &'static str },
    #[error("cannot resume with other settings: {0}; resume without them, or start a new run from this one")]
    OtherSettings(String),
    #[error("cannot resume with another length: {0}; resume without it, and extend the run once it is finished")]
    OtherLength(String),
    #[error(
        "{0} knows only its own rules, and every game here draws others; use net, or a network trained on random rules"
    )]
    NotForRandomRules(String),
    #[error(transparent)]
    Game(#[from] GameError),
    #[error("bad settings: {0} is a rule option; put it among the rules")]
    RuleAsSetting(String),
    #[error("net-v1 has no network for {players} players under the rules \"{rules}\"; use net, or train one")]
    NoShippedEvaluator { rules: Rules, players: Players },
    #[error(
        "net has no network for the board of {players} players under the rules \"{rules}\"; train one, and name it as the agent or the judge"
    )]
    NoNetForBoard { rules: Rules, players: Players },
    #[error("{size}; only two players with 1 to 3 pieces are solved")]
    TooLargeToSolve { size: String },
    #[error("solving this game needs {needed}, and {free} is free; {remedy}")]
    NoRoomToSolve { needed: String, free: String, remedy: &'static str },
    #[error("this game has not been solved here yet; that takes minutes or more, and {size}")]
    NotSolvedYet { size: String },
    #[error("this game has too many states to ask an agent about each; grade it by play")]
    TooLargeToGrade,
    #[error("{0} cannot say how likely each move is, which an exact grade needs; grade it by play")]
    NoMoveChances(String),
    #[error("this build has no wgpu device; build it with that feature, or use the device cpu")]
    WgpuNotBuilt,
    #[error("the system allows only {started} of {wanted} threads ({cause}); ask for fewer")]
    Threads { wanted: usize, started: usize, cause: String },
    #[error("there is not enough memory for {0} games; ask for fewer")]
    Memory(usize),
}

impl Refusal {
    /// Whether the request is at fault, and not the machine or another process.
    pub fn is_wrong_call(&self) -> bool {
        !matches!(
            self,
            Self::FileInUse(_)
                | Self::FolderInUse(_)
                | Self::HeldWithoutLocks { .. }
                | Self::Threads { .. }
                | Self::Memory(_)
                | Self::NoRoomToSolve { .. }
        )
    }
}
