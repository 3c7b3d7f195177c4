//! What it takes to be an agent.

use crate::{Chance, Evaluator, Lookahead, Scope, Searcher};
use ludo_env::board::MAX_PIECES;
use ludo_env::{Position, Roll};
use std::{fmt, sync::Arc};

/// The chance of choosing each piece.
pub type Policy = [f64; MAX_PIECES];

/// Why an agent could not be made, or could not answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// What was asked for does not exist: the caller's mistake.
    #[error("{0}")]
    Unavailable(String),
    /// It exists, and broke.
    #[error("{0}")]
    Failed(String),
    /// It took longer than it was given.
    #[error("{0}")]
    TimedOut(String),
    /// Its answers did not pair up with the questions, so its earlier moves cannot be trusted either.
    #[error("{0}")]
    OutOfStep(String),
}

/// A player. It is given the position and the roll on the board, and has no way to reach the die.
pub trait Agent: Send {
    /// The piece to move. Called only when at least two can.
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError>;

    /// How likely [`choose`](Self::choose) is to pick each piece, if the agent can say. Exact grading needs it.
    fn policy(&mut self, _position: &Position, _roll: Roll) -> Option<Policy> {
        None
    }

    /// [`policy`](Self::policy) for each of several games.
    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<Policy>> {
        decisions.iter().map(|(position, roll)| self.policy(position, *roll)).collect()
    }

    /// Above 1, a match plays about this many games side by side and calls [`choose_many`](Self::choose_many).
    fn batch_size(&self) -> usize {
        1
    }

    /// The piece to move in each of several games, for an agent that is faster on batches.
    fn choose_many(&mut self, decisions: &[(Position, Roll)], chance: &mut Chance) -> Result<Vec<usize>, AgentError> {
        decisions.iter().map(|(position, roll)| self.choose(position, *roll, chance)).collect()
    }

    /// Called when a match has no more questions. An error voids the match.
    fn finish(&mut self) -> Result<(), AgentError> {
        Ok(())
    }

    /// The action for any roll: `None` if no piece can move, and a forced move without asking.
    #[inline]
    fn act(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<Option<usize>, AgentError> {
        let movable = position.options().movable(roll);
        if movable.len() < 2 { Ok(movable.first()) } else { self.choose(position, roll, chance).map(Some) }
    }
}

pub(crate) fn certain(piece: usize) -> Policy {
    std::array::from_fn(|other| f64::from(u8::from(other == piece)))
}

/// A named recipe for an agent, from which each thread and seat makes its own.
#[derive(Clone)]
pub struct AgentSpec {
    name: String,
    version: String,
    identity: Option<String>,
    make: Arc<dyn Fn() -> Box<dyn Agent> + Send + Sync>,
    search: Option<(Arc<dyn Evaluator>, Lookahead)>,
}

impl AgentSpec {
    /// The version of an agent that has none. Saved results are never reused for it.
    pub const UNVERSIONED: &'static str = "unversioned";

    /// An agent that `make` builds. Results cite its `version`, which must change whenever its play does.
    pub fn new<A: Agent + 'static>(name: &str, version: &str, make: impl Fn() -> A + Send + Sync + 'static) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            identity: (version != Self::UNVERSIONED).then(|| version.to_owned()),
            make: Arc::new(move || Box::new(make())),
            search: None,
        }
    }

    /// The expectimax search on `evaluator`.
    pub fn searching(name: &str, evaluator: Arc<dyn Evaluator>, lookahead: Lookahead) -> Self {
        let search = Some((evaluator.clone(), lookahead));
        let spec = Self::new(name, &evaluator.version(), move || Searcher::new(evaluator.clone(), lookahead));
        Self { search, ..spec.with_setting(lookahead) }
    }

    /// The same agent, whose play also depends on `setting`.
    #[must_use]
    pub fn with_setting(self, setting: impl fmt::Display) -> Self {
        Self { identity: self.identity.map(|identity| format!("{identity} {setting}")), ..self }
    }

    /// The same agent, whose play could change while its version stays the same.
    #[must_use]
    pub fn without_identity(self) -> Self {
        Self { identity: None, ..self }
    }

    /// All that its play depends on: its version and its settings. `None` if that cannot be known.
    pub fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A baseline's version, or an evaluator's checksum.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The games that its evaluator was made for. `None` if it plays any game.
    pub fn scope(&self) -> Option<Scope> {
        self.search.as_ref()?.0.scope()
    }

    /// A fresh agent.
    pub fn instantiate(&self) -> Box<dyn Agent> {
        (self.make)()
    }

    /// A fresh search, if the agent is one.
    pub fn searcher(&self) -> Option<Searcher> {
        self.search.clone().map(|(evaluator, lookahead)| Searcher::new(evaluator, lookahead))
    }

    /// A fresh search whose values are win chances, and [favour no seat](crate::impartial).
    pub fn judge(&self) -> Result<Searcher, AgentError> {
        self.searcher()
            .filter(|searcher| searcher.evaluator().gives_win_chances())
            .map(Searcher::into_judge)
            .ok_or_else(|| {
                AgentError::Unavailable(format!(
                    "{} has no win chances; use net, exact or a trained evaluator",
                    self.name
                ))
            })
    }
}

impl fmt::Debug for AgentSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AgentSpec({}, {})", self.name, self.version)
    }
}
