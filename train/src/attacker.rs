//! Training a best response, to find out how far an agent can be beaten.

use crate::Overrides;
use ludo_agents::network::Group;
use ludo_env::{Players, Rules};
use ludo_eval::{Library, Result};

/// Against a weak opponent every value is far from `net`'s, and only long traces carry that back in time.
const FIRST_LAMBDA: f64 = 0.95;
const LAMBDA: f64 = 0.8;
/// Above the default with `init`, since those values have far to go.
const LEARNING_RATE: f64 = 0.0005;

/// The settings of a run that starts from `net`, is told which seat is its own, and learns to beat `opponent`.
///
/// ```
/// use ludo_agents::Evaluator;
/// use ludo_env::{Players, Rules};
/// use ludo_eval::{Library, Silent};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let overrides = ludo_train::attacker("medium", Rules::CLASSIC, Players::TWO)?.with("games", 20);
/// let outcome = ludo_train::train(Some(folder.path()), &overrides, false, &Silent)?;
/// assert!(Library::load(&outcome.evaluator)?.knows_its_seat());
/// # Ok::<(), ludo_eval::Error>(())
/// ```
pub fn attacker(opponent: &str, rules: Rules, players: Players) -> Result<Overrides> {
    let net = Library::shipped(rules, players)?;
    let known = net.description().groups().map(|(group, _)| group.name);
    Ok(Overrides::new()
        .with("rules", toml::Value::try_from(rules).expect("rules are plain data"))
        .with("players", players.count() as i64)
        .with("init", "net")
        .with("inputs", Vec::from_iter(known.chain([Group::OWN_SEAT.name])))
        .with("opponent", opponent)
        .with("first_lambda", FIRST_LAMBDA)
        .with("lambda", LAMBDA)
        .with("learning_rate", LEARNING_RATE)
        .with("monitor_games", 0))
}
