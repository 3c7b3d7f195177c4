//! The built-in agents that clients may seat.

use crate::refusal::Refusal;
use crate::secrets;
use ludo_agents::{AgentName, AgentSpec, Chance, Source, protocol};
use ludo_env::{Players, Position, Roll, Rules};
use ludo_eval::{Library, Silent};

const MAX_NAME_BYTES: usize = 40;

/// `typed` as the name of an agent that can play this game. Nothing in it can name a file or a program.
pub fn check(typed: &str, rules: Rules, players: Players) -> Result<String, Refusal> {
    let name: AgentName = typed.parse().map_err(Refusal::bad_request)?;
    let is_built_in = matches!(name.source(), Source::Baseline(_) | Source::Score | Source::Net | Source::NetV1);
    if !is_built_in || typed.len() > MAX_NAME_BYTES {
        let choices = "person, bot, a baseline such as expert, or net with any skill, such as net:skill=4";
        return Err(Refusal::BadRequest(format!("{typed:?} cannot sit here; a seat takes {choices}")));
    }
    let name = protocol::permitted(name, &Position::start(rules, players, 0)).map_err(Refusal::bad_request)?;
    find(&name.to_string(), rules, players).map_err(Refusal::bad_request)?;
    Ok(name.to_string())
}

pub fn version(name: &str, rules: Rules, players: Players) -> Option<String> {
    Some(find(name, rules, players).ok()?.version().to_owned())
}

/// It may think for tens of milliseconds. Its randomness has nothing to do with the die's secret, which it would betray.
pub async fn choose(name: String, position: Position, roll: Roll) -> Option<usize> {
    let think = move || {
        let mut agent = find(&name, position.rules(), position.players()).ok()?.instantiate();
        agent.act(&position, roll, &mut Chance::new(secrets::seed())).ok()?
    };
    let chosen = tokio::task::spawn_blocking(think).await.ok().flatten();
    // A stored table may name an agent that this release lacks. Its game must still finish, though it will not count.
    chosen.or(position.options().choices(roll).first())
}

fn find(name: &str, rules: Rules, players: Players) -> ludo_eval::Result<AgentSpec> {
    Library::new(&Silent).agent(name, rules, players)
}
