//! The library's errors as Python's exceptions.

use ludo_agents::{AgentError, GameError};
use ludo_eval::{Error, Refusal};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn raise(error: impl Into<Error>) -> PyErr {
    raise_with(&error.into(), "")
}

/// With `more` after the message.
pub fn raise_with(error: &Error, more: &str) -> PyErr {
    let hint = hint(error).map_or(String::new(), |hint| format!(" ({hint})"));
    let message = format!("{error}{hint}{more}");
    match error {
        Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        Error::Refused(Refusal::Memory(_)) => PyMemoryError::new_err(message),
        Error::BadFile { .. } => invalid(message),
        _ if error.is_wrong_call() => invalid(message),
        _ => PyRuntimeError::new_err(message),
    }
}

pub fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The arguments or the call that `error`'s own advice comes to.
fn hint(error: &Error) -> Option<String> {
    let refusal = match error {
        Error::Refused(refusal) => refusal,
        Error::Agent(AgentError::TimedOut(_)) => {
            return Some("Program(command, move_seconds=...) allows more time".to_owned());
        }
        _ => return None,
    };
    Some(match refusal {
        Refusal::RunExists { .. } => "pass resume=True, or another out".to_owned(),
        Refusal::RunUnfinished { folder, .. } => format!("train({folder:?}, resume=True)"),
        Refusal::RunFinished { folder, .. } => format!("train(init={folder:?})"),
        Refusal::OtherSettings(_) => "init=FOLDER starts a new run from a finished one".to_owned(),
        Refusal::OtherLength(_) => "resume=True, extend=G adds G games to a finished run".to_owned(),
        Refusal::Game(GameError::TwoGames { .. }) => "rules=... has them all play one game".to_owned(),
        Refusal::Game(GameError::UnknownRules { .. }) => {
            "load(\"net\", rules=...) knows them; evaluator.under(rules) plays them anyway".to_owned()
        }
        Refusal::NoNetForBoard { players, .. } => format!("train(rules=..., players={players})"),
        Refusal::RuleAsSetting(option) => format!("rules={{\"{option}\": ...}}"),
        Refusal::NotSolvedYet { .. } => "run the command ludo solve, with the same --rules and --pieces".to_owned(),
        Refusal::TooLargeToGrade | Refusal::NoMoveChances(_) => "games=10_000".to_owned(),
        Refusal::TooLargeToSolve { .. } => "rules={\"pieces\": 2}".to_owned(),
        _ => return None,
    })
}
