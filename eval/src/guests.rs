//! Agents that exist only in memory, for wherever a name is wanted.

use crate::{Error, Result};
use ludo_agents::{AgentName, AgentSpec, Evaluator, Network};
use std::collections::HashMap;
use std::sync::Arc;

/// Agents of a program's own, each under a name that a [`Library`](crate::Library) then resolves.
///
/// ```
/// use ludo_agents::Score;
/// use ludo_env::{Players, Rules};
/// use ludo_eval::{Guests, Library, Silent};
///
/// let mut guests = Guests::default();
/// let name = guests.add_evaluator("mine", std::sync::Arc::new(Score::new()));
/// let agent = Library::new(&Silent).with_guests(&guests).agent(&format!("{name}@2"), Rules::CLASSIC, Players::TWO)?;
/// assert_eq!(agent.name(), "memory:mine@2");
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Guests(HashMap<String, Guest>);

#[derive(Clone)]
pub(crate) enum Guest {
    Network(Arc<Network>),
    Evaluator(Arc<dyn Evaluator>),
    Agent(AgentSpec),
}

impl Guests {
    /// How each of their names begins.
    pub const PREFIX: &str = "memory:";

    /// Adds a network, which can also start a run. Returns its name, `memory:LABEL`.
    pub fn add_network(&mut self, label: &str, network: Arc<Network>) -> String {
        self.add(label, Guest::Network(network))
    }

    /// Adds any evaluator. An `@` after its name sets its search.
    pub fn add_evaluator(&mut self, label: &str, evaluator: Arc<dyn Evaluator>) -> String {
        self.add(label, Guest::Evaluator(evaluator))
    }

    /// Adds any agent.
    pub fn add_agent(&mut self, label: &str, agent: AgentSpec) -> String {
        self.add(label, Guest::Agent(agent))
    }

    fn add(&mut self, label: &str, guest: Guest) -> String {
        let name = format!("{}{label}", Self::PREFIX);
        self.0.insert(name.clone(), guest);
        name
    }
}

/// The guest that `name` means, or `None` if it is no name of that kind.
pub(crate) fn find<'a>(guests: Option<&'a Guests>, name: &AgentName) -> Result<Option<&'a Guest>> {
    let found = guests.and_then(|guests| guests.0.get(name.base()));
    if found.is_none() && name.base().starts_with(Guests::PREFIX) && !std::path::Path::new(name.base()).exists() {
        return Err(Error::WrongCall(format!("{name} was an object in a program's memory; pass it again from there")));
    }
    Ok(found)
}
