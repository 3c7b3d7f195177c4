//! The networks inside the program.

use crate::{Refusal, Result};
use ludo_agents::{Network, shipped};
use ludo_env::{Players, Rules};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) static NET: Shipped = Shipped::new("net", &ludo_checkpoints::EVALUATORS);
pub(crate) static NET_V1: Shipped = Shipped::new("net-v1", &ludo_checkpoints::EVALUATORS_V1);

type Files = &'static [(&'static str, &'static [u8])];

/// The networks behind one agent name. Each is read when it is first asked for.
pub(crate) struct Shipped {
    pub name: &'static str,
    files: &'static Files,
    loaded: Mutex<BTreeMap<String, Arc<Network>>>,
}

impl Shipped {
    const fn new(name: &'static str, files: &'static Files) -> Self {
        Self { name, files, loaded: Mutex::new(BTreeMap::new()) }
    }

    /// The network for exactly this game.
    pub(crate) fn for_game(&self, rules: Rules, players: Players) -> Result<Arc<Network>> {
        let name = shipped::for_game(rules, players).ok_or(Refusal::NoShippedEvaluator { rules, players })?;
        Ok(self.named(name))
    }

    /// The network that comes nearest to this game.
    pub(crate) fn nearest(&self, rules: Rules, players: Players) -> Arc<Network> {
        self.named(shipped::nearest(rules, players))
    }

    fn named(&self, name: String) -> Arc<Network> {
        let read = |name: &String| {
            let (_, bytes) = self.files.iter().find(|(file, _)| file == name).expect("every listed network is shipped");
            Arc::new(Network::from_bytes(bytes).expect("the shipped evaluators are tested"))
        };
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with_key(read).clone()
    }
}
