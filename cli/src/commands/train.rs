use crate::output::{self, Console};
use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use ludo_agents::{AgentSpec, Lookahead};
use ludo_eval::{Error, Library, Plan};
use ludo_train::{Key, Overrides, Settings, Training};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use toml::Value;

/// Learn an evaluator by self-play, and benchmark it against the five levels, beginner to expert
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo train
  ludo train --players 4 --rules stars --seconds 600 --out runs/stars
  ludo train --resume --out runs/stars
  ludo train --resume --out runs/stars --extend 20000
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
    /// Add this many games to a finished run
    #[arg(long, value_name = "G", requires = "resume")]
    extend: Option<u64>,
    /// Skip the closing matches
    #[arg(long)]
    no_benchmark: bool,
    #[command(flatten, next_help_heading = "Settings (--print-config shows the defaults)")]
    settings: SettingFlags,
}

/// The value of each setting that has been given as a flag.
struct SettingFlags(Vec<(&'static str, Value)>);

fn keys() -> impl Iterator<Item = (&'static Key, &'static str)> {
    Key::STORED.iter().chain(Key::WIDTHS).filter_map(|key| Some((key, key.flag?)))
}

impl clap::Args for SettingFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(keys().map(|(key, value_name)| {
            let flag = Arg::new(key.name).long(key.name.replace('_', "-")).help(key.help).value_name(value_name);
            match key.name {
                "games" => flag.conflicts_with("seconds"),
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
        training.extend = self.extend;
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
            console.show(&summary, || format!("Saved a checkpoint after {games} games."))?;
            return Err(Error::Stopped(format!("interrupted; go on with `ludo train --resume --out {folder}`")).into());
        }
        if !console.json {
            let evaluator = outcome.evaluator.display();
            console.print(&format!("Trained on {games} games in {:.0} s: {evaluator}", outcome.seconds))?;
        }
        let mut reports = Vec::new();
        if !self.no_benchmark {
            // Not by its name: a folder may be called like another agent.
            let network = Arc::new(Library::load(&outcome.evaluator)?);
            let agent = AgentSpec::searching(&outcome.evaluator.to_string_lossy(), network, Lookahead::DEFAULT);
            let mut plan = Plan::new(settings.rules, settings.players);
            plan.seed = settings.seed;
            reports = plan.benchmark(&agent, &console.library())?.whole()?;
            summary["matches"] = json!(reports);
        }
        if console.json || !reports.is_empty() {
            console.show(&summary, || format!("\n{}", output::benchmark_table(&reports)))?;
        }
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}
