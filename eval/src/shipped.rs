//! The networks inside the program.

use crate::{Refusal, Result};
use ludo_agents::{AgentName, Network, Source, shipped};
use ludo_env::{Players, Rules};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

static NET: Files = Files::new(&ludo_checkpoints::EVALUATORS);
static NET_V1: Files = Files::new(&ludo_checkpoints_v1::EVALUATORS);

/// The network of `net` for a game. A general one, or one that has more pieces, takes these rules as its own.
pub(crate) fn net(rules: Rules, players: Players) -> Result<Arc<Network>> {
    rules.check(players)?;
    let network = NET.named(shipped::for_game(rules, players).ok_or(Refusal::NoNetForBoard { rules, players })?);
    let is_its_game = !network.is_general() && network.rules().pieces() == rules.pieces();
    Ok(if is_its_game { network } else { network.put_under(rules).into() })
}

/// The network that knows all rules on the board of `rules`.
pub(crate) fn general(rules: Rules, players: Players) -> Result<Arc<Network>> {
    Ok(bound_to(rules, NET.named(shipped::general(rules, players).ok_or(Refusal::NoNetForBoard { rules, players })?)))
}

/// `network`, with `rules` as its own if it is a general one that suits them.
pub(crate) fn bound_to(rules: Rules, network: Arc<Network>) -> Arc<Network> {
    network.under(rules).filter(Network::is_general).map_or(network, Arc::new)
}

/// The network of `net-v1` for exactly this game.
pub(crate) fn net_v1(rules: Rules, players: Players) -> Result<Arc<Network>> {
    Ok(NET_V1.named(shipped::v1_for_game(rules, players).ok_or(Refusal::NoShippedEvaluator { rules, players })?))
}

/// The network of `net-v1` that comes nearest to this game.
pub(crate) fn nearest_v1(rules: Rules, players: Players) -> Result<Arc<Network>> {
    Ok(NET_V1.named(shipped::v1_nearest(rules, players).ok_or(Refusal::NoShippedEvaluator { rules, players })?))
}

/// The name of the shipped network that `agent` plays a game with.
pub(crate) fn name_of(agent: &str, rules: Rules, players: Players) -> Option<String> {
    match agent.parse::<AgentName>().ok()?.source() {
        Source::Net => shipped::for_game(rules, players),
        Source::NetV1 => shipped::v1_for_game(rules, players).map(|name| format!("v1/{name}")),
        _ => None,
    }
}

/// The networks behind one agent name. Each is read when it is first asked for.
struct Files {
    by_name: &'static &'static [(&'static str, &'static [u8])],
    loaded: Mutex<BTreeMap<String, Arc<Network>>>,
}

impl Files {
    const fn new(by_name: &'static &'static [(&'static str, &'static [u8])]) -> Self {
        Self { by_name, loaded: Mutex::new(BTreeMap::new()) }
    }

    fn named(&self, name: String) -> Arc<Network> {
        let read = |name: &String| {
            let (_, bytes) =
                self.by_name.iter().find(|(file, _)| file == name).expect("every listed network is shipped");
            Arc::new(Network::from_bytes(bytes).expect("the shipped evaluators are tested"))
        };
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with_key(read).clone()
    }
}
