//! How to mend a refusal on the command line.

use ludo_agents::{AgentError, GameError};
use ludo_eval::{Error, Refusal};

/// The flags or the command that `error`'s own advice comes to.
pub fn hint(error: &Error) -> Option<String> {
    let refusal = match error {
        Error::Refused(refusal) => refusal,
        Error::Agent(AgentError::TimedOut(_)) => return Some("--move-seconds allows more time".to_owned()),
        _ => return None,
    };
    Some(match refusal {
        Refusal::FolderInUse(_) => "--out names the folder".to_owned(),
        Refusal::RunExists { .. } => "add --resume, or choose another --out".to_owned(),
        Refusal::RunUnfinished { folder, .. } => format!("ludo train --resume --out {}", folder.display()),
        Refusal::RunFinished { folder, .. } => format!("ludo train --init {}", folder.display()),
        Refusal::OtherSettings(_) => "--init starts a new run from a finished one".to_owned(),
        Refusal::OtherLength(_) => {
            "--resume --extend G adds G games to a finished run, or a time such as 2h".to_owned()
        }
        Refusal::Game(GameError::TwoGames { .. }) => "--rules has them all play one game".to_owned(),
        Refusal::NoNetForBoard { rules, players } => {
            format!("ludo train --rules {} --players {players}", rules.preset_name().unwrap_or("FILE"))
        }
        Refusal::RuleAsSetting(_) => "write it under [rules], or pass its file with --rules".to_owned(),
        Refusal::TooLargeToSolve { .. } => {
            "with two players, write pieces = 2 in a rules file, or run ludo solve --pieces 2".to_owned()
        }
        Refusal::NotSolvedYet { .. } => "run ludo solve, with the same --rules and --pieces".to_owned(),
        Refusal::TooLargeToGrade | Refusal::NoMoveChances(_) => "add --games 10000".to_owned(),
        Refusal::WgpuNotBuilt => "cargo install --locked --path cli --features wgpu".to_owned(),
        Refusal::Threads { .. } => "lower --threads".to_owned(),
        _ => return None,
    })
}
