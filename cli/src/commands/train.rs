use crate::output::{self, Console};
use ludo_agents::{AgentSpec, Lookahead};
use ludo_env::{Players, Seed};
use ludo_eval::{Error, Library, Match};
use ludo_train::{Overrides, Settings, Training};
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;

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

#[derive(clap::Args, Serialize)]
struct SettingFlags {
    /// Train for this many games; the same seed then gives the same weights
    #[arg(long, value_name = "G", conflicts_with = "seconds")]
    games: Option<u32>,
    /// Train for this long instead: seconds, or a time such as 30m or 8h
    #[arg(long, value_name = "S", value_parser = ludo_eval::parse_seconds)]
    seconds: Option<f64>,
    /// Keep the evaluator after each so many games, as the agent RUN#GAMES
    #[arg(long, value_name = "G")]
    keep_every: Option<u32>,
    /// 2, 3 or 4 [default: as the data set or an evaluator that is named; else 2, or 4 for teams]
    #[arg(long, value_name = "N")]
    players: Option<Players>,
    /// A preset (classic, stars, casual, mobile, sprint, danish, german) or a TOML file of options [default: as the data set or
    /// an evaluator that is named, or else classic]
    #[arg(long, value_name = "PRESET|FILE")]
    rules: Option<String>,
    /// Give each game rules of its own, on the board of --rules, so that one network learns them all
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    random_rules: bool,
    /// With --random-rules, the share of games that draw every option; the others stay near a preset
    #[arg(long, value_name = "SHARE")]
    drawn_share: Option<f64>,
    /// Feeds the first weights, the dice and the shuffling
    #[arg(long, value_name = "N")]
    seed: Option<Seed>,
    /// The groups of inputs, such as places,stacks,threats,turn
    #[arg(long, value_name = "GROUP,GROUP")]
    inputs: Option<String>,
    /// The first layer looks from all seats, or only from the mover's: seats or mover
    #[arg(long, value_name = "NAME")]
    views: Option<String>,
    /// The hidden layers' widths, such as 128,32,32; the first is that of each view
    #[arg(long, value_name = "N,N", conflicts_with_all = ["width", "second_width"])]
    widths: Option<String>,
    /// The first hidden layer's width
    #[arg(long, value_name = "N")]
    width: Option<u32>,
    /// The second hidden layer's width
    #[arg(long, value_name = "N")]
    second_width: Option<u32>,
    /// relu, squared_relu, clipped_relu, silu or tanh: the first layer's, or a list from the first on
    #[arg(long, value_name = "NAME")]
    activation: Option<String>,
    /// Whether a third or later layer that is as wide as the one before is added to it
    #[arg(long, value_name = "true|false", ignore_case = true, hide_possible_values = true, value_parser = clap::builder::BoolishValueParser::new())]
    residual: Option<bool>,
    /// The λ of TD(λ), from 0 to 1
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// The λ that the run starts with, on its way to --lambda
    #[arg(long, value_name = "X")]
    first_lambda: Option<f64>,
    /// The share of choices made at random
    #[arg(long, value_name = "P")]
    explore: Option<f64>,
    /// How often a position is learnt from; above 1, the rest are drawn from the replay buffer
    #[arg(long, value_name = "X")]
    reuse: Option<f64>,
    /// The positions that the replay buffer keeps
    #[arg(long, value_name = "N")]
    replay_size: Option<u32>,
    /// Adam's step at the start
    #[arg(long, value_name = "X")]
    learning_rate: Option<f64>,
    /// Adam's step at the end
    #[arg(long, value_name = "X")]
    final_learning_rate: Option<f64>,
    /// Each layer's share of the learning rate; the last number is the output's
    #[arg(long, value_name = "X,X")]
    layer_rates: Option<String>,
    /// The optimiser's first steps, over which its step grows from zero
    #[arg(long, value_name = "N")]
    warm_up_steps: Option<u32>,
    /// The share of the learning rate by which each step shrinks the weights
    #[arg(long, value_name = "X")]
    weight_decay: Option<f64>,
    /// Positions in a step of the optimiser
    #[arg(long, value_name = "N")]
    batch_size: Option<u32>,
    /// Games that go on between updates of the players' weights
    #[arg(long, value_name = "G")]
    round_games: Option<u32>,
    /// The rolls that each goes on by; 0 plays them whole
    #[arg(long, value_name = "N")]
    round_rolls: Option<u32>,
    /// Rolls searched for each move and target, 1 to 3
    #[arg(long, value_name = "N")]
    target_depth: Option<u32>,
    /// Start from this network: net, a file or a run's folder
    #[arg(long, value_name = "AGENT")]
    init: Option<String>,
    /// Learn from this evaluator's play and values; @2 or @3 after its name sets --target-depth
    #[arg(long, value_name = "AGENT")]
    teacher: Option<String>,
    /// Learn a best response to this agent. Several make a pool, and `kept` is the run's own kept evaluators
    #[arg(long, value_name = "AGENT")]
    opponent: Option<Vec<String>>,
    /// The share of the run in which an opponent that searches looks only one roll ahead
    #[arg(long, value_name = "SHARE")]
    shallow_share: Option<f64>,
    /// Learn from a file that `ludo self-play` wrote, and play no games
    #[arg(long, value_name = "FILE")]
    data: Option<String>,
    /// The opponent for the win rate logged as training goes
    #[arg(long, value_name = "AGENT")]
    monitor_opponent: Option<String>,
    /// The games for each such win rate; 0 for none
    #[arg(long, value_name = "G")]
    monitor_games: Option<u32>,
    /// The time between checkpoints
    #[arg(long, value_name = "S", value_parser = ludo_eval::parse_seconds)]
    checkpoint_seconds: Option<f64>,
    /// cpu, flex, or wgpu or cuda in a build with that cargo feature
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

impl Train {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        if self.print_config {
            return console.print(Settings::DEFAULT_FILE);
        }
        let from_file = self.config.as_deref().map(Overrides::from_file).transpose()?.unwrap_or_default();
        let overrides = toml::Table::try_from(&self.settings)?
            .into_iter()
            .fold(from_file, |overrides, (key, value)| overrides.with(&key, value));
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
            console.print(&format!(
                "Trained on {games} games in {:.0} s: {}",
                outcome.seconds,
                outcome.evaluator.display()
            ))?;
        }
        let mut reports = Vec::new();
        if !self.no_benchmark {
            // Not by its name: a folder may be called like another agent.
            let network = Arc::new(Library::load(&outcome.evaluator)?);
            let agent = AgentSpec::searching(&outcome.evaluator.to_string_lossy(), network, Lookahead::DEFAULT);
            reports = ludo_eval::benchmark(
                &agent,
                (settings.rules, settings.players),
                Match::USUAL_GAMES,
                settings.seed,
                console.progress,
            )?;
            summary["matches"] = json!(reports);
        }
        if console.json || !reports.is_empty() {
            console.show(&summary, || format!("\n{}", output::benchmark_table(&reports)))?;
        }
        output::unless_interrupted(reports.iter().any(|report| report.interrupted))
    }
}
