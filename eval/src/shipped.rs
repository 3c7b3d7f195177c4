//! The networks inside the program.

use crate::{Error, Result};
use ludo_agents::Network;
use ludo_env::{Players, Rules};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) static NET: Shipped = Shipped::new("net", &ludo_checkpoints::EVALUATORS);
pub(crate) static NET_V1: Shipped = Shipped::new("net-v1", &ludo_checkpoints::EVALUATORS_V1);

type Files = &'static [(&'static str, &'static [u8])];

/// The networks behind one agent name. Each is read when it is first asked for.
pub(crate) struct Shipped {
    pub name: &'static str,
    files: &'static Files,
    loaded: Mutex<Vec<Arc<Network>>>,
}

impl Shipped {
    const fn new(name: &'static str, files: &'static Files) -> Self {
        Self { name, files, loaded: Mutex::new(Vec::new()) }
    }

    /// The network for exactly this game.
    pub(crate) fn for_game(&self, rules: Rules, players: Players) -> Result<Arc<Network>> {
        // With two players, playing on changes nothing.
        let same_game = if players == Players::TWO { rules.with_play_on(false) } else { rules };
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(network) =
            loaded.iter().find(|network| (network.rules(), network.players()) == (same_game, players))
        {
            return Ok(network.clone());
        }
        let wanted = format!("{same_game}-{players}");
        let Some((_, bytes)) = self.files.iter().find(|(name, _)| *name == wanted) else {
            let flag = rules.preset_name().unwrap_or("FILE.toml");
            return Err(Error::WrongCall(format!(
                "no shipped evaluator plays {players} players under the rules \"{rules}\"; train one with \
                 `ludo train --players {players} --rules {flag}` and name its folder"
            )));
        };
        let network = Arc::new(Network::from_bytes(bytes).expect("the shipped evaluators are tested"));
        loaded.push(network.clone());
        Ok(network)
    }
}
