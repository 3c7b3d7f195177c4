use crate::flags::{PlayFlags, ProgramFlags, with_agents};
use crate::output::{self, Console, points, points_interval};
use clap::{Arg, ArgAction, ArgMatches};
use ludo_eval::compare::{self, Comparison, Difference, Method, RunReport};
use ludo_eval::files::{Kind, Output};
use ludo_eval::{Error, Match};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Measure groups of training runs, and tell whether the first is stronger than the others
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Each run plays the opponent at @1 on the same dice, luck-adjusted. The game is the runs' own, and the seed 1000003,
unless you give others.

Examples:
  ludo compare runs/run-001 --plot strength.svg
  ludo compare runs/wide-* --vs runs/usual-* --names ours,baseline --csv > table.csv
  ludo compare runs/wide-* --vs runs/usual-* --vs runs/narrow-* --plot strength.svg"))]
pub struct Compare {
    /// The runs of one method, each on a seed of its own
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    #[command(flatten)]
    vs: OtherGroups,
    /// A name for each group, with commas between [default: what the names of its runs have in common]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    names: Vec<String>,
    /// Print the table, and with --plot the curves, as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// The agent that each run plays
    #[arg(long, value_name = "AGENT", default_value = "expert")]
    opponent: String,
    /// Games for each evaluator
    #[arg(long, value_name = "G", default_value_t = Match::USUAL_GAMES)]
    games: u64,
    /// The evaluator that measures luck [default: net]
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
    /// Draw each group's learning curve with its band, against games and against CPU time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

/// The runs after each `--vs`. A derived flag would pool them all.
struct OtherGroups(Vec<Vec<String>>);

impl clap::FromArgMatches for OtherGroups {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let groups = matches.get_occurrences::<String>("vs").into_iter().flatten();
        Ok(Self(groups.map(|group| group.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|groups| *self = groups)
    }
}

impl clap::Args for OtherGroups {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = Arg::new("vs").long("vs").value_name("RUN").num_args(1..).action(ArgAction::Append);
        command.arg(flag.help("Those of another method; each --vs begins a group"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl Compare {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let library = self.programs.library(&[&self.opponent], console);
        let names = Vec::from_iter([&self.runs].into_iter().chain(&self.vs.0));
        let distinct = BTreeSet::from_iter(self.names.iter().map(|name| name.trim()));
        if !self.names.is_empty() && [self.names.len(), distinct.len()] != [names.len(); 2] {
            let cause = format!(
                "--names has {} names for {} groups; give each a name of its own",
                self.names.len(),
                names.len()
            );
            return Err(Error::WrongCall(cause).into());
        }
        let label = |index: usize| self.names.get(index).map(|name| name.trim());
        let groups = names.iter().enumerate().map(|(index, runs)| Method::open(label(index), runs, &library));
        let groups = groups.collect::<Result<Vec<_>, _>>()?;
        let agents = names.iter().copied().flatten().chain([&self.opponent]).chain(&self.judge);
        let mut plan = self.flags.plan(agents, Some(self.games), console)?;
        plan.seed = self.flags.seed.unwrap_or(compare::USUAL_SEED.into());
        plan.luck_adjusted = true;
        plan.judge = self.judge;
        let opponent = library.agent(&self.opponent, plan.rules, plan.players)?;
        let plot = self.plot.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;

        let found = compare::compare(&groups, &opponent, &plan, plot.is_some(), &library)?;
        console.show(&found, || if self.csv { found.to_csv() } else { describe(&found) })?;
        Ok(plot.map_or(Ok(()), |plot| plot.replace(found.to_svg().as_bytes()))?)
    }
}

fn describe(found: &Comparison) -> String {
    let row = |run: &RunReport| {
        vec![
            format!("  {}", run.run),
            run.last.trained_games.map_or("-".to_owned(), |games| games.to_string()),
            run.last.cpu_seconds.map_or("-".to_owned(), |seconds| format!("{seconds:.0}")),
            points(run.last.win_rate) + "%",
            points_interval(run.last.interval),
        ]
    };
    let mut rows = Vec::new();
    let mut verdicts = String::new();
    for group in &found.groups {
        let interval = points_interval(group.interval);
        rows.push(vec![group.name.clone(), String::new(), String::new(), points(group.mean) + "%", interval]);
        rows.extend(group.runs.iter().map(row));
        rows.push(Vec::new());
        verdicts.extend(group.lead_of_first.map(|lead| verdict(lead, &found.groups[0].name, &group.name)));
    }
    format!(
        "Against {}, {} players, {} rules, seed {}, {} luck-adjusted games each\n\n{}{verdicts}",
        output::printable(&found.opponent),
        found.players,
        found.rules,
        found.seed,
        found.games,
        output::table(&["group and run", "games trained", "CPU-seconds", "win rate", "95% interval"], rows),
    )
}

/// What the `first` group's `lead` over an `other` shows.
fn verdict(lead: Difference, first: &str, other: &str) -> String {
    let [first, other] = [first, other].map(output::printable);
    let [low, high] = lead.interval;
    let verdict = match (low > 0.0, high < 0.0) {
        (true, _) => format!("So {first} is stronger."),
        (_, true) => format!("So {other} is stronger."),
        _ => "That does not tell them apart.".to_owned(),
    };
    format!(
        "{first} less {other}: {:+.2} points, 95% interval {:+.2} to {:+.2} {}. {verdict}\n",
        100.0 * lead.difference,
        100.0 * low,
        100.0 * high,
        if lead.across_seeds { "across seeds" } else { "for these very networks" },
    )
}
