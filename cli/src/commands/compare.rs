use crate::flags::{PlayFlags, ProgramFlags, with_agents};
use crate::output::{self, Console};
use clap::{Arg, ArgAction, ArgMatches};
use ludo_eval::compare::{self, Comparison, Difference, Run, RunReport};
use ludo_eval::files::{Kind, Output};
use ludo_eval::{Match, Monitor};
use std::path::PathBuf;

/// Tell whether one group of training runs is stronger than others
#[derive(clap::Args)]
#[command(after_help = with_agents("\
Each run plays the opponent at @1 on the same dice, luck-adjusted. The game is the runs' own, and the seed 1000003,
unless you give others.

Examples:
  ludo compare runs/wide-* --vs runs/usual-*
  ludo compare runs/wide-* --vs runs/usual-* --vs runs/narrow-* --plot strength.svg"))]
pub struct Compare {
    /// The runs of one method, each on a seed of its own
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    #[command(flatten)]
    vs: OtherGroups,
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
        let flag = Arg::new("vs").long("vs").value_name("RUN").num_args(1..).required(true).action(ArgAction::Append);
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
        let open = |names: &&Vec<String>| names.iter().map(|name| Run::open(name, &library)).collect();
        let groups = names.iter().map(open).collect::<Result<Vec<Vec<Run>>, _>>()?;
        let agents = names.iter().copied().flatten().chain([&self.opponent]).chain(&self.judge);
        let mut plan = self.flags.plan(agents, Some(self.games), console)?;
        plan.seed = self.flags.seed.unwrap_or(compare::USUAL_SEED.into());
        plan.luck_adjusted = true;
        plan.judge = self.judge;
        let opponent = library.agent(&self.opponent, plan.rules, plan.players)?;
        let plot = self.plot.as_deref().map(|path| Output::claim(path, Kind::Svg)).transpose()?;

        let found = compare::compare(&groups, &opponent, &plan, plot.is_some(), &library)?;
        console.show(&found, || describe(&found))?;
        let Some(plot) = plot else { return Ok(()) };
        for run in found.groups.iter().flat_map(|group| &group.runs) {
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
    let mut rows = Vec::new();
    let mut verdicts = String::new();
    for (group, number) in found.groups.iter().zip(1..) {
        let interval = group.interval.map(points).join(" to ");
        rows.extend(group.runs.iter().map(row));
        rows.push(vec![format!("  group {number}"), String::new(), String::new(), points(group.mean) + "%", interval]);
        rows.push(Vec::new());
        verdicts.extend(group.lead_of_first.map(|lead| verdict(lead, number)));
    }
    format!(
        "Against {}, {} players, {} rules, seed {}, {} luck-adjusted games each\n\n{}{verdicts}",
        output::printable(&found.opponent),
        found.players,
        found.rules,
        found.seed,
        found.games,
        output::table(&["run", "games trained", "CPU-seconds", "win rate", "95% interval"], rows),
    )
}

/// What the first group's `lead` over the group `number` shows.
fn verdict(lead: Difference, number: usize) -> String {
    let [low, high] = lead.interval;
    let verdict = match (low > 0.0, high < 0.0) {
        (true, _) => "Group 1 is stronger.".to_owned(),
        (_, true) => format!("Group {number} is stronger."),
        _ => "That does not tell them apart.".to_owned(),
    };
    format!(
        "Group 1 less group {number}: {:+.2} points, 95% interval {:+.2} to {:+.2} {}. {verdict}\n",
        100.0 * lead.difference,
        100.0 * low,
        100.0 * high,
        if lead.across_seeds { "across seeds" } else { "for these very networks" },
    )
}
