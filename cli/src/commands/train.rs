use crate::output::{self, Console, counted};
use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use ludo_agents::{AgentSpec, Baseline, Lookahead};
use ludo_eval::{Curves, Error, Library, MatchReport, Plan, StrengthCurve, run_files};
use ludo_train::{Extension, Key, Outcome, Overrides, Settings, Training};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use toml::Value;

/// Learn an evaluator by self-play, and benchmark it against the five levels and net
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo train
  ludo train --players 4 --rules stars --time 8h --out runs/stars
  ludo train --resume --out runs/stars
  ludo train --resume --out runs/stars --extend 2h
  ludo train --keep-every 5000 --opponent expert --opponent kept
  ludo train --widths 128,32,32 --activation relu --inputs places,stacks,threats,turn --explore 0.1
  ludo train --print-config > mine.toml && ludo train --config mine.toml")]
pub struct Train {
    /// The run's folder [default: the next runs/run-NNN, or with --resume the latest]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A TOML file of settings; flags go on top
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print a commented file of the default settings, and stop
    #[arg(long, exclusive = true)]
    print_config: bool,
    /// Go on from the folder's last checkpoint
    #[arg(long)]
    resume: bool,
    /// Add so many games to a finished run, or a time such as 2h
    #[arg(long, value_name = "G|TIME", requires = "resume")]
    extend: Option<Extension>,
    /// Skip the closing matches
    #[arg(long)]
    no_benchmark: bool,
    #[command(flatten, next_help_heading = "Settings (--print-config shows the defaults)")]
    settings: SettingFlags,
}

/// The value of each setting that has been given as a flag.
struct SettingFlags(Vec<(&'static str, Value)>);

fn keys() -> impl Iterator<Item = (&'static Key, &'static str)> {
    Key::all().filter_map(|key| Some((key, key.flag?)))
}

impl clap::Args for SettingFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(keys().map(|(key, value_name)| {
            let flag = Arg::new(key.name).long(key.name.replace('_', "-")).help(key.help).value_name(value_name);
            match key.name {
                "games" => flag.conflicts_with("seconds"),
                "time" => flag.conflicts_with_all(["games", "seconds"]),
                "widths" => flag.conflicts_with_all(["width", "second_width"]),
                "opponent" => flag.action(ArgAction::Append),
                "residual" => flag.value_parser(BoolishValueParser::new().map(|is_on| is_on.to_string())),
                _ if value_name.is_empty() => flag.action(ArgAction::Set).num_args(0).default_missing_value("true"),
                _ => flag,
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(key, _): (&'static Key, _)| {
            let mut values = Vec::from_iter(matches.get_many::<String>(key.name)?.cloned());
            Some((key.name, if values.len() == 1 { values.remove(0).into() } else { values.into() }))
        };
        Ok(Self(keys().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Train {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        if self.print_config {
            return console.print(Settings::DEFAULT_FILE);
        }
        let from_file = self.config.as_deref().map(Overrides::from_file).transpose()?.unwrap_or_default();
        let overrides =
            self.settings.0.into_iter().fold(from_file, |overrides, (key, value)| overrides.with(key, value));
        let mut training = Training::new(&overrides);
        training.out = self.out.as_deref();
        training.resume = self.resume;
        self.extend.into_iter().for_each(|more| training.extend_by(more));
        let outcome = training.run(&console.library())?;

        let (settings, folder, games) = (&outcome.settings, outcome.folder.to_string_lossy(), outcome.games);
        let sources = settings.init.iter().chain(&settings.teacher);
        console.name_networks_for(sources, settings.rules, settings.players, settings.random_rules);
        let mut summary = json!({
            "evaluator": (!outcome.interrupted).then(|| outcome.evaluator.to_string_lossy()),
            "games": games,
            "resumed_from_games": outcome.resumed_from_games,
            "seconds": outcome.seconds,
            "folder": folder,
            "interrupted": outcome.interrupted,
        });
        if outcome.interrupted {
            console.show(&summary, || format!("Saved a checkpoint after {}.", counted(games, "game")))?;
            return Err(Error::Stopped(format!("interrupted; go on with `ludo train --resume --out {folder}`")).into());
        }
        if !console.json {
            let evaluator = outcome.evaluator.display();
            console.print(&format!(
                "Trained on {} in {:.0} s: {evaluator}",
                counted(games, "game"),
                outcome.seconds
            ))?;
            let curve = Curves::read(&outcome.folder).ok().and_then(|curves| StrengthCurve::of(&curves));
            let picture = outcome.folder.join(run_files::STRENGTH);
            if let Some(gain) = curve.and_then(|curve| curve.last_doubling()).filter(|_| picture.exists()) {
                console.print(&format!("{}: {}", output::printable(&gain), picture.display()))?;
            }
        }
        let mut reports = Vec::new();
        if !self.no_benchmark {
            reports = closing_matches(&outcome, &console.library())?;
            summary["matches"] = json!(reports);
        }
        if console.json || !reports.is_empty() {
            console.show(&summary, || format!("\n{}", output::benchmark_table(&reports)))?;
        }
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}

/// Against the five levels and `net`, luck-adjusted. They take about a tenth of a default run, and less of a longer one.
fn closing_matches(outcome: &Outcome, library: &Library) -> ludo_eval::Result<Vec<MatchReport>> {
    const TRAINED_GAMES_FOR_ONE: u64 = 500;
    let Settings { rules, players, seed, .. } = outcome.settings;
    // Not by its name: a folder may be called like another agent.
    let network = Arc::new(Library::load(&outcome.evaluator)?);
    let agent = AgentSpec::searching(&outcome.evaluator.to_string_lossy(), network, Lookahead::DEFAULT);
    let mut opponents = Baseline::LEVELS.map(Baseline::spec).to_vec();
    if Library::shipped(rules, players).is_ok() {
        opponents.push(library.agent("net", rules, players)?);
    }
    let mut plan = Plan::new(rules, players);
    plan.games = Some((outcome.games / TRAINED_GAMES_FOR_ONE).clamp(240, 2400));
    plan.seed = seed;
    plan.luck_adjusted = true;
    plan.play_each(&agent, &opponents, library)?.whole()
}
