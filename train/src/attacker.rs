//! Training a best response, to find out how far an agent can be beaten.

use crate::Overrides;
use ludo_env::{Players, Rules};
use ludo_jobs::Result;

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
    rules.check(players)?;
    Ok(Overrides::new()
        .with_game(rules, players)
        .with("init", "net")
        .with("opponent", opponent)
        .with("monitor_games", 0))
}
