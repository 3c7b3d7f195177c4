use crate::flags::{GameFlags, ProgramFlags, with_agents};
use crate::output::{self, Console};
use ludo_eval::Match;
use serde_json::json;

/// Play one match against each of the five levels
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Examples:
  ludo benchmark net
  ludo benchmark runs/run-001@1 --games 20000 --json"))]
pub struct Benchmark {
    /// The agent to measure
    agent: String,
    /// Games against each level, rounded up to a multiple of the players
    #[arg(long, value_name = "G", default_value_t = Match::USUAL_GAMES)]
    games: u64,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: GameFlags,
}

impl Benchmark {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game()?;
        let agent = self.programs.library(console).agent(&self.agent, rules, players)?;
        let reports = ludo_eval::benchmark(&agent, (rules, players), self.games, self.flags.seed(), console.progress)?;
        console.show(&json!({ "matches": reports }), || output::benchmark_table(&reports))?;
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}
