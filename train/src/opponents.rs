//! A run's opponents, among which may be its own earlier evaluators.

use crate::Settings;
use crate::settings::paths::{KEPT, is_kept};
use ludo_agents::{AgentName, AgentSpec, Baseline, Lookahead, Network, Pool};
use ludo_eval::Library;
use ludo_jobs::{Error, Result};
use std::collections::VecDeque;
use std::sync::Arc;

/// How many of its kept evaluators, the latest, are in the pool.
pub(crate) const LATEST_KEPT: usize = 16;

pub(crate) struct Opponents {
    named: Vec<AgentSpec>,
    /// A search for each time that `kept` is named.
    own_searches: Vec<Lookahead>,
    /// Oldest first.
    kept: VecDeque<Arc<Network>>,
}

impl Opponents {
    pub(crate) fn new(settings: &Settings, library: &Library) -> Result<Self> {
        if let Some((every, games)) = settings.keep_every.zip(settings.games).filter(|(every, games)| every > games) {
            library.monitor().warn(&format!("keep_every is {every} and the run has {games} games, so nothing is kept"));
        }
        let mut opponents = Self { named: Vec::new(), own_searches: Vec::new(), kept: VecDeque::new() };
        for name in settings.opponent_names() {
            let parsed: AgentName = name.parse()?;
            if !is_kept(&parsed) {
                opponents.named.push(library.agent(name, settings.rules, settings.players)?);
            } else if settings.keep_every.is_none() {
                let fix = "set keep_every, or write ./kept for a folder of that name";
                return Err(Error::WrongCall(format!("the opponent {name} is the run's own kept evaluators; {fix}")));
            } else {
                opponents.own_searches.push(parsed.lookahead().unwrap_or(Lookahead::GREEDY));
            }
        }
        Ok(opponents)
    }

    /// The agents that come from outside the run.
    pub(crate) fn named(&self) -> &[AgentSpec] {
        &self.named
    }

    pub(crate) fn include_kept(&self) -> bool {
        !self.own_searches.is_empty()
    }

    pub(crate) fn keep(&mut self, network: Arc<Network>) {
        if self.include_kept() {
            self.kept.push_back(network);
            self.kept.drain(..self.kept.len().saturating_sub(LATEST_KEPT));
        }
    }

    /// Each name has an equal share, which the kept evaluators divide among them. Until there is one, `actor` stands in.
    pub(crate) fn pool(&self, actor: &Arc<Network>, is_search_full: bool) -> Result<Option<Pool>> {
        let own = if self.kept.is_empty() { vec![actor] } else { self.kept.iter().collect() };
        let mut weighted = Vec::from_iter(self.named.iter().map(|agent| (agent.clone(), 1.0)));
        for &search in &self.own_searches {
            let share = 1.0 / own.len() as f64;
            weighted.extend(own.iter().map(|&network| (AgentSpec::searching(KEPT, network.clone(), search), share)));
        }
        if !is_search_full {
            weighted.iter_mut().for_each(|(agent, _)| *agent = shallow(agent));
        }
        Ok((!weighted.is_empty()).then(|| Pool::new(weighted)).transpose()?)
    }
}

/// `agent`, one roll deep if it is a search.
fn shallow(agent: &AgentSpec) -> AgentSpec {
    agent.searcher().map_or(agent.clone(), |search| {
        let lookahead = Lookahead::GREEDY.with_skill(search.lookahead().skill());
        AgentSpec::searching(agent.name(), search.evaluator().clone(), lookahead)
    })
}

/// Whether a move of `agent` costs no more than one of the network's own.
pub(crate) fn is_quick(agent: &AgentSpec) -> bool {
    match agent.searcher() {
        Some(search) => search.lookahead().depth() == 1 && !search.evaluator().prefers_batches(),
        None => Baseline::NAMES.iter().any(|&(name, baseline)| name == agent.name() && baseline != Baseline::Minimax),
    }
}
