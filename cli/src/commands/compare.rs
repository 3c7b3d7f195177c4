use crate::flags::{GameFlags, ProgramFlags, with_agents};
use crate::output::{self, Console};
use ludo_eval::compare::{self, Comparison, Run, RunReport};
use ludo_eval::files::{Kind, Output};
use ludo_eval::{Match, Monitor};
use std::path::PathBuf;

/// Tell whether one group of training runs is stronger than another
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Each run plays the opponent at @1 on the same dice, luck-adjusted. The game is the first run's, and the seed 1000003,
unless you give others.

Examples:
  ludo compare runs/wide-* --vs runs/usual-*
  ludo compare runs/wide-* --vs runs/usual-* --plot strength.svg"))]
pub struct Compare {
    /// The runs of one method, each on a seed of its own
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    /// Those of the other
    #[arg(long, required = true, num_args = 1.., value_name = "RUN")]
    vs: Vec<String>,
    /// The agent that each run plays
    #[arg(long, value_name = "AGENT", default_value = "expert")]
    opponent: String,
    /// Games for each evaluator
    #[arg(long, value_name = "G", default_value_t = Match::USUAL_GAMES)]
    games: u64,
    /// The evaluator that measures luck [default: net]
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
    /// Also measure the evaluators that the runs kept, and draw strength against games and CPU time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: GameFlags,
}

impl Compare {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let library = self.programs.library(&[&self.opponent], console);
        let open = |names: &[String]| names.iter().map(|name| Run::open(name, &library)).collect::<Result<Vec<_>, _>>();
        let first = open(&self.runs)?;
        let second = open(&self.vs)?;
        let (rules, players) = first[0].game();
        let mut plan = self.flags.plan(Some(self.games))?;
        plan.rules = if self.flags.rules.is_some() { plan.rules } else { rules };
        plan.players = self.flags.players.unwrap_or(players);
        plan.seed = self.flags.seed.unwrap_or(compare::USUAL_SEED.into());
        plan.luck_adjusted = true;
        plan.judge = self.judge;
        let opponent = library.agent(&self.opponent, plan.rules, plan.players)?;
        if let Some(path) =
            self.plot.as_deref().filter(|path| path.extension().is_some_and(|end| !end.eq_ignore_ascii_case("svg")))
        {
            console.progress.warn(&format!("{} is written as SVG, whatever its name says", path.display()));
        }
        let plot = self.plot.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;

        let found = compare::compare([&first, &second], &opponent, &plan, plot.is_some(), &library)?;
        console.show(&found, || describe(&found))?;
        let Some(plot) = plot else { return Ok(()) };
        for run in found.runs.iter().chain(&found.vs) {
            if run.last.cpu_seconds.is_none() {
                console.progress.warn(&format!("{} has logged no CPU time, so the plot lacks it", run.run));
            } else if run.curve.is_empty() {
                console
                    .progress
                    .warn(&format!("{} is one point in the plot; train with --keep-every for a curve", run.run));
            }
        }
        Ok(plot.replace(found.to_svg().as_bytes())?)
    }
}

fn describe(found: &Comparison) -> String {
    let points = |rate: f64| format!("{:.2}", 100.0 * rate);
    let row = |run: &RunReport| {
        vec![
            run.run.clone(),
            run.last.trained_games.map_or("-".to_owned(), |games| games.to_string()),
            run.last.cpu_seconds.map_or("-".to_owned(), |seconds| format!("{seconds:.0}")),
            points(run.last.win_rate) + "%",
            run.last.interval.map(points).join(" to "),
        ]
    };
    let mean = |label: &str, mean: f64| vec![label.to_owned(), String::new(), String::new(), points(mean) + "%"];
    let mut rows = Vec::from_iter(found.runs.iter().map(row));
    rows.extend([mean("  the first group", found.means[0]), Vec::new()]);
    rows.extend(found.vs.iter().map(row));
    rows.push(mean("  the second group", found.means[1]));
    let [low, high] = found.interval;
    let verdict = match (low > 0.0, high < 0.0) {
        (true, _) => "The first group is stronger.",
        (_, true) => "The second group is stronger.",
        _ => "That does not tell them apart.",
    };
    format!(
        "Against {}, {} players, {} rules, seed {}, {} luck-adjusted games each\n\n{}\n\
         Difference: {:+.2} points, 95% interval {:+.2} to {:+.2} {}. {verdict}",
        output::printable(&found.opponent),
        found.players,
        found.rules,
        found.seed,
        found.games,
        output::table(&["run", "games trained", "CPU-seconds", "win rate", "95% interval"], rows),
        100.0 * found.difference,
        100.0 * low,
        100.0 * high,
        if found.across_seeds { "across seeds" } else { "for these very networks" },
    )
}
