use crate::flags::GameFlags;
use crate::output::Console;
use ludo_eval::{Error, Solution};
use serde_json::json;

/// Work out exact win chances for two players with one or two pieces a side
#[derive(clap::Args)]
#[command(after_help = "\
The table is kept in the user's cache folder, or in LUDO_CACHE_DIR, where the agent `exact` finds it.

Examples:
  ludo solve --pieces 2
  ludo solve --pieces 2 --rules stars --grade expert")]
pub struct Solve {
    /// Pieces a side [default: as the rules say]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pieces: Option<i64>,
    /// Also give this agent's exact chance against perfect play
    #[arg(long, value_name = "AGENT")]
    grade: Option<String>,
    #[command(flatten)]
    flags: GameFlags,
}

impl Solve {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game()?;
        let rules = rules
            .with_pieces(self.pieces.unwrap_or(rules.pieces() as i64))
            .map_err(|cause| Error::WrongCall(cause.to_string()))?;
        if self.flags.seed.is_some() {
            console.warn_unused("--seed", "solving rolls no dice");
        }
        Solution::check_size(rules, players)?;
        let agent = self.grade.map(|name| console.library().agent(&name, rules, players)).transpose()?;
        let solution = Solution::cached(rules, players, console.progress)?;
        let (states, starter_wins) = (solution.states(), solution.starter_wins());
        let mut summary =
            json!({"pieces": rules.pieces(), "states": states, "starter_wins": starter_wins, "rules": rules});
        let mut text = format!("{rules}: {states} states. The side that starts wins {starter_wins:.7}.");
        if let Some(agent) = agent {
            let [starting, second] = solution.grade(&agent, console.progress)?;
            let (name, mean) = (agent.name(), starting.midpoint(second));
            summary["grade"] = json!({"agent": name, "agent_version": agent.version(), "win_rate": mean, "starting": starting, "second": second});
            text += &format!(
                "\n{name} wins {mean:.6} against perfect play: {starting:.6} when it starts, {second:.6} when it does not."
            );
        }
        console.show(&summary, || text)
    }
}
