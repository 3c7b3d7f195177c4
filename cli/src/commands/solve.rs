use crate::flags::{PlayFlags, ProgramFlags};
use crate::output::Console;
use ludo_env::{Players, Rules};
use ludo_eval::{Error, Solution, files};
use serde_json::json;
use std::sync::Arc;

const STATES_CHECKED: u64 = 1_000_000;
/// Each of two tables may be off by 1e-6.
const MOST_ERROR: f64 = 2e-6;

/// Work out exact win chances for two players with up to three pieces a side
#[derive(clap::Args)]
#[command(after_help = "\
The table is kept in the user's cache folder, or in LUDO_CACHE_DIR, where the agent `exact` finds it.

Examples:
  ludo solve --pieces 2
  ludo solve --pieces 2 --rules stars --grade expert --games 10000
  ludo solve --pieces 3 --check --grade net@1 --games 10000")]
pub struct Solve {
    /// Pieces a side [default: as the rules say]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pieces: Option<i64>,
    /// Also give this agent's exact chance against perfect play
    #[arg(long, value_name = "AGENT")]
    grade: Option<String>,
    /// Grade it by so many games, with an interval. That works for any agent, and for three pieces
    #[arg(long, value_name = "N", requires = "grade")]
    games: Option<u64>,
    /// Test the table on a million states drawn at random
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

impl Solve {
    fn game(&self, console: &Console) -> ludo_eval::Result<(Rules, Players)> {
        let flags = &self.flags.game;
        let (rules, players) = flags.game(&self.grade, console)?;
        let Some(pieces) = self.pieces.filter(|&pieces| pieces != rules.pieces() as i64) else {
            return Ok((rules, players));
        };
        if let Some(file) = flags.rules.as_ref().filter(|name| name.parse::<Rules>().is_err())
            && files::read_toml(file.as_ref())?.contains_key("pieces")
        {
            let own = rules.pieces();
            return Err(Error::WrongCall(format!(
                "--pieces is {pieces} and {file} has pieces = {own}; drop one of the two"
            )));
        }
        Ok((rules.with_pieces(pieces)?, players))
    }

    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.game(console)?;
        if self.flags.seed.is_some() && self.games.is_none() && !self.check {
            console.warn_unused("--seed", "solving rolls no dice");
        }
        Solution::check_size(rules, players)?;
        if self.grade.is_some() && self.games.is_none() {
            Solution::check_gradable(rules)?;
        }
        let library = self.programs.library(self.grade.as_slice(), console);
        let agent = self.grade.as_ref().map(|name| library.agent(name, rules, players)).transpose()?;
        console.name_networks(&self.grade, rules, players);
        let solution = Arc::new(Solution::cached(rules, players, console.progress)?);
        let (states, starter_wins) = (solution.states(), solution.starter_wins());
        let mut summary =
            json!({"pieces": rules.pieces(), "states": states, "starter_wins": starter_wins, "rules": rules});
        let mut text = format!("{rules}: {states} states. The side that starts wins {starter_wins:.7}.");
        if self.check {
            let check = solution.check(STATES_CHECKED, self.flags.seed(), console.progress)?;
            let mut found = format!(
                "Over {STATES_CHECKED} states, Bellman's equation is off by at most {:.1e}",
                check.bellman_error
            );
            if let Some(error) = check.smaller_game_error {
                found += &format!(", and the game with a piece fewer by {error:.1e}");
            }
            let is_sound = check.bellman_error.max(check.smaller_game_error.unwrap_or(0.0)) < MOST_ERROR;
            anyhow::ensure!(is_sound, "{found}; remove the table from the cache folder, and solve it again");
            summary["check"] = json!(check);
            text += &format!("\n{found}.");
        }
        if let Some(agent) = agent {
            let mut grade = json!({"agent": agent.name(), "agent_version": agent.version()});
            let mut margin = String::new();
            let [starting, second] = match self.games {
                None => solution.grade(&agent, console.progress)?,
                Some(games) => {
                    let played =
                        ludo_eval::grade_by_play(&solution, &agent, games, self.flags.seed(), console.progress)?;
                    let [low, high] = played.interval;
                    margin = format!(" (95% interval {low:.6} to {high:.6}, {} games)", played.games);
                    grade["games"] = played.games.into();
                    grade["interval"] = json!(played.interval);
                    [played.starting, played.second]
                }
            };
            let mean = starting.midpoint(second);
            for (key, chance) in [("win_rate", mean), ("starting", starting), ("second", second)] {
                grade[key] = chance.into();
            }
            summary["grade"] = grade;
            text += &format!(
                "\n{} wins {mean:.6}{margin} against perfect play: {starting:.6} when it starts, {second:.6} when it does not.",
                agent.name()
            );
        }
        console.show(&summary, || text)
    }
}
