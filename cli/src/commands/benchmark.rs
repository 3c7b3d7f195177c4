use crate::flags::{LuckFlags, PlayFlags, ProgramFlags, with_agents};
use crate::output::{self, Console};
use ludo_eval::{Match, Partial};
use serde_json::json;

/// Play one match against each of the five levels: beginner, easy, medium, hard and expert
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Examples:
  ludo benchmark net
  ludo benchmark net@1 --luck-adjusted --csv > levels.csv
  ludo benchmark runs/run-001@1 --games 20000 --json"))]
pub struct Benchmark {
    /// The agent to measure
    agent: String,
    /// Games against each level, rounded up to a multiple of the players
    #[arg(long, value_name = "G", default_value_t = Match::USUAL_GAMES)]
    games: u64,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    luck: LuckFlags,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

impl Benchmark {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let mut plan = self.flags.plan([&self.agent].into_iter().chain(&self.luck.judge), Some(self.games), console)?;
        self.luck.apply_to(&mut plan);
        let library = self.programs.library(&[&self.agent], console);
        let agent = library.agent(&self.agent, plan.rules, plan.players)?;
        let Partial { report: reports, failure } = plan.benchmark(&agent, &library)?;
        let text = || if self.csv { ludo_eval::matches_csv(&reports) } else { output::benchmark_table(&reports) };
        let games = reports.iter().map(|report| report.games).sum();
        console.show_partial(failure, games, &json!({ "matches": reports }), text)?;
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}
