use crate::flags::PlayFlags;
use crate::output::{self, Console, counted};
use ludo_env::InstructionSet;
use ludo_eval::{Error, Monitor};
use ludo_train::speed::{self, Bench, Comparison};
use serde_json::{Value, json};
use std::time::Duration;

/// Games a thread: enough to hide the cost of a call, few enough to stay in a core's own cache.
const GAMES_A_THREAD: usize = 8192;
/// The workspace's release profile lowers the level of this crate together with burn's.
const IS_BURN_OPTIMISED: bool = matches!(env!("OPT_LEVEL").as_bytes(), b"3");
/// The figures whose baseline is burn. Beside a burn that is held back their ratios would flatter us, and are not given.
const BESIDE_BURN: [&str; 3] = ["inference_single", "inference_batch", "training"];

/// Measure the throughput of the environment, inference, search and training
#[derive(clap::Args)]
#[command(after_help = "\
The environment and training use all threads; inference and search use one.

Examples:
  ludo speed --threads 1
  ludo speed --only env --players 4 --games 1000000 --json")]
pub struct Speed {
    /// Measure one thing
    #[arg(long, value_enum, ignore_case = true)]
    only: Option<Part>,
    /// Games in the vector environment [default: 8192 a thread]
    #[arg(long, value_name = "G")]
    games: Option<usize>,
    /// The time spent on each figure
    #[arg(long, value_name = "S", default_value = "1", value_parser = crate::flags::seconds)]
    seconds: Duration,
    /// The network to measure [default: net]
    #[arg(long, value_name = "AGENT")]
    network: Option<String>,
    /// Use a slower instruction set that this processor has, such as AVX2
    #[arg(long, value_name = "NAME", value_parser = instruction_set)]
    instruction_set: Option<InstructionSet>,
    #[command(flatten)]
    flags: PlayFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Env,
    Inference,
    Search,
    Training,
}

impl Speed {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        anyhow::ensure!(self.instruction_set.is_none_or(InstructionSet::pass_for_best), "an instruction set is in use");
        let (rules, players) = self.flags.game.game(&self.network, console)?;
        let threads = rayon::current_num_threads();
        let set = InstructionSet::best();
        let bench = Bench { rules, players, seed: self.flags.seed(), time: self.seconds, monitor: console.progress };
        let mut summary = json!({"instruction_set": set.name(), "threads": threads, "players": players, "rules": rules, "version": ludo_agents::VERSION});
        let parts = self.only.map_or(vec![Part::Env, Part::Inference, Part::Search, Part::Training], |part| vec![part]);
        console.progress.begin("measuring", parts.len() as u64, "parts");
        if self.games.is_some() && !parts.contains(&Part::Env) {
            console.warn_unused("--games", "it sizes the environment, which is not measured");
        } else if self.network.is_some() && parts == [Part::Env] {
            console.warn_unused("--network", "the environment uses none");
        }
        if parts.contains(&Part::Inference) || parts.contains(&Part::Training) {
            summary["burn_fully_optimised"] = IS_BURN_OPTIMISED.into();
        }
        let mut rows = Vec::new();
        for (part, done) in parts.into_iter().zip(1..) {
            match self.measure(part, &bench, console) {
                Ok((Value::Object(figures), more_rows)) => {
                    figures.into_iter().for_each(|(key, figure)| summary[key] = figure);
                    rows.extend(more_rows);
                }
                Ok(_) | Err(Error::Interrupted) => break,
                Err(error) => return Err(error.into()),
            }
            console.progress.advance(done);
        }
        for key in BESIDE_BURN.into_iter().filter(|_| !IS_BURN_OPTIMISED) {
            if let Some(figure) = summary.get_mut(key) {
                figure["baseline_per_second"] = Value::Null;
                figure["ratio"] = Value::Null;
            }
        }
        let table = output::table(&["", "a second", "baseline", "its rate", "ratio"], rows);
        let threads = counted(threads, "thread");
        console.show(&summary, || format!("{set}, {threads}, {players} players, {rules} rules\n\n{table}"))?;
        output::unless_interrupted(console.progress.should_stop())
    }

    fn measure(&self, part: Part, bench: &Bench, console: &Console) -> ludo_eval::Result<(Value, Vec<Vec<String>>)> {
        let network = || console.library().network_to_play(self.network.as_deref(), bench.rules, bench.players);
        let beside = |what: &str, baseline: &str, figure: Comparison| {
            vec![
                what.to_owned(),
                rate(figure.per_second),
                baseline.to_owned(),
                rate(figure.baseline_per_second),
                format!("{:.1}×", figure.ratio),
            ]
        };
        let beside_burn = |what: &str, baseline: &str, figure: Comparison| match IS_BURN_OPTIMISED {
            true => beside(what, baseline, figure),
            false => vec![what.to_owned(), rate(figure.per_second), format!("{baseline}: needs --profile full")],
        };
        Ok(match part {
            Part::Env => {
                let found =
                    speed::environment(bench, self.games.unwrap_or(GAMES_A_THREAD * rayon::current_num_threads()))?;
                let plain = vec![
                    format!("environment steps ({:.1} a game)", found.env_mean_rolls),
                    rate(found.env_steps_per_second),
                ];
                (
                    json!(found),
                    vec![
                        plain,
                        vec!["  with observations".to_owned(), rate(found.env_steps_per_second_with_observations)],
                    ],
                )
            }
            Part::Inference => {
                let found = speed::inference(bench, &*network()?)?;
                (
                    json!(found),
                    vec![
                        beside_burn("positions, one a call", "burn", found.inference_single),
                        beside_burn("  1,024 a call", "burn", found.inference_batch),
                        beside("  one position's moves a call", "in floats", found.inference_siblings),
                        beside("  1,024 unrelated a call", "in floats", found.inference_unrelated),
                    ],
                )
            }
            Part::Search => {
                let found = speed::search(bench, &network()?)?;
                let rows = vec![
                    beside("Expert's choices", "plain search", found.search_expert),
                    beside("the network's choices at @3", "following every move", found.search_network_close),
                    beside("  at @4", "following every move", found.search_network_close_deeper),
                    beside("  at @3, following every move", "plain search", found.search_network),
                    beside("", "plain search, our kernel", found.search_network_same_kernel),
                    beside("the network's choices at @1", "Expert", found.search_network_greedy),
                ];
                (json!(found), rows)
            }
            Part::Training => {
                let found = speed::training(bench, &*network()?)?;
                (json!(found), vec![beside_burn("training games", "all in burn", found.training)])
            }
        })
    }
}

fn instruction_set(typed: &str) -> Result<InstructionSet, String> {
    let (available, plain) = (InstructionSet::available(), |name: &str| name.to_lowercase().replace(['-', '_'], ""));
    let names: Vec<_> = available.iter().map(|set| set.name()).collect();
    let found = available.into_iter().find(|set| plain(set.name()) == plain(typed));
    found.ok_or_else(|| format!("this processor has {}", names.join(", ")))
}

fn rate(per_second: f64) -> String {
    match per_second {
        1e6.. => format!("{:.2}M", per_second / 1e6),
        1e4.. => format!("{:.1}k", per_second / 1e3),
        _ => format!("{per_second:.0}"),
    }
}
