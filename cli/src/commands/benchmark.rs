use crate::flags::{GameFlags, ProgramFlags, with_agents};
use crate::output::{self, Console};
use ludo_eval::{Match, Partial};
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
        let plan = self.flags.plan(Some(self.games))?;
        let agent = self.programs.library(&[&self.agent], console).agent(&self.agent, plan.rules, plan.players)?;
        let Partial { report: reports, failure } = plan.benchmark(&agent, console.progress)?;
        let games = reports.iter().map(|report| report.games).sum();
        console.show_partial(failure, games, &json!({ "matches": reports }), || output::benchmark_table(&reports))?;
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}
