//! An agent under a name and a version.

use crate::evaluator::UNVERSIONED;
use crate::{Agent, AgentError, Evaluator, Lookahead, Scope, Searcher};
use std::{fmt, sync::Arc};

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
    pub const UNVERSIONED: &'static str = UNVERSIONED;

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
        let breadth = if lookahead.follows_close_moves(&*evaluator) { ", close moves" } else { "" };
        let spec = Self::new(name, &evaluator.version(), move || Searcher::new(evaluator.clone(), lookahead));
        Self { search, ..spec.with_setting(format!("{lookahead}{breadth}")) }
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
        let judge = self.searcher().filter(|searcher| searcher.evaluator().gives_win_chances());
        let cause = || format!("{} has no win chances; use net, exact or a trained evaluator", self.name);
        judge.map(Searcher::into_judge).ok_or_else(|| AgentError::Unavailable(cause()))
    }
}

impl fmt::Debug for AgentSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AgentSpec({}, {})", self.name, self.version)
    }
}
