use crate::flags::{LuckFlags, PlayFlags, ProgramFlags, warn_unless_program, with_agents};
use crate::output::{self, Console};
use ludo_eval::{Error, Match, Partial, Saving, Standing, Tournament, TournamentReport, statistics};
use std::path::PathBuf;

/// Play a round robin, and rate the agents
#[derive(clap::Args)]
#[command(after_help = with_agents("\
An interrupted tournament goes on where it was when the same command is run again.

Examples:
  ludo tournament easy medium hard expert net
  ludo tournament cautious homeward mixed --players 4 --rules stars --csv > table.csv"))]
pub struct TournamentCommand {
    /// Two or more agents
    #[arg(required = true, num_args = 2.., value_name = "AGENT")]
    agents: Vec<String>,
    /// Games in each match
    #[arg(long, value_name = "G", default_value_t = Match::USUAL_GAMES)]
    games: u64,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Keep the counts in this file [default: in the cache folder, until the tournament ends]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Resume the matches of cmd: agents too; change this text whenever their play changes
    #[arg(long, value_name = "TEXT")]
    program_version: Option<String>,
    #[command(flatten)]
    luck: LuckFlags,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

impl TournamentCommand {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let mut plan = self.flags.plan(self.agents.iter().chain(&self.luck.judge), Some(self.games), console)?;
        self.luck.apply_to(&mut plan);
        let (rules, players) = (plan.rules, plan.players);
        if self.program_version.is_some() {
            warn_unless_program("--program-version", &self.agents, console);
        }
        let library =
            self.programs.library(&self.agents, console).with_program_version(self.program_version.as_deref());
        let agents = self.agents.iter().map(|name| library.agent(name, rules, players)).collect::<Result<_, _>>()?;
        console.name_networks(&self.agents, rules, players);
        let saving = self.state.as_deref().map_or(Saving::InCache, Saving::In);
        let Partial { report, failure } =
            Tournament::new(agents, &plan, &library)?.attempt(saving, console.progress)?;
        if report.resumed_from_games > 0 {
            console.progress.say(&format!("resumed after {} games", report.resumed_from_games));
        }
        let heading = format!(
            "{players} players, {rules} rules, seed {}, {} games a match{}",
            self.flags.seed(),
            self.games.next_multiple_of(plan.contenders().count() as u64),
            if plan.luck_adjusted { ", luck-adjusted" } else { "" }
        );
        let text = || if self.csv { report.to_csv() } else { format!("{heading}\n\n{}", describe(&report)) };
        console.show_partial(failure, report.matches.iter().map(|played| played.games).sum(), &report, text)?;
        if report.interrupted {
            return Err(Error::Stopped("interrupted; run the same command to go on".to_owned()).into());
        }
        Ok(())
    }
}

fn describe(report: &TournamentReport) -> String {
    let ranks: Vec<String> = (1..=report.standings.len()).map(|rank| format!("v {rank}")).collect();
    let header: Vec<&str> =
        ["agent", "Elo", "95% interval", "games"].into_iter().chain(ranks.iter().map(String::as_str)).collect();
    let row = |(standing, rank): (&Standing, usize)| {
        let rating = standing.rating.map_or("-".to_owned(), |elo| format!("{elo:+.0}"));
        let interval = standing.interval.map_or("-".to_owned(), |[low, high]| format!("{low:+.0} to {high:+.0}"));
        let rates = standing.win_rates.iter().map(|rate| rate.map_or("-".to_owned(), output::percent));
        [format!("{rank} {}", standing.agent), rating, interval, standing.games.to_string()]
            .into_iter()
            .chain(rates)
            .collect()
    };
    let widest = report
        .matches
        .iter()
        .filter(|played| played.games > 0)
        .map(|played| played.best_estimate())
        .map(|(rate, interval)| 100.0 * statistics::margin(rate, interval))
        .fold(0.0, f64::max);
    let table = output::table(&header, report.standings.iter().zip(1..).map(row));
    format!(
        "{table}\nA win rate is the row's against copies of the column, within ±{widest:.1} points at 95%. Ratings average zero."
    )
}
