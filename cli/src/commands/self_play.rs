use crate::flags::PlayFlags;
use crate::output::{self, Console, counted};
use ludo_eval::files::{Kind, Output};
use ludo_train::{DataSet, Overrides};
use serde_json::json;
use std::path::PathBuf;

/// Store an evaluator's games as positions and targets, for `train --data`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo self-play net --games 50000 --out games.safetensors
  ludo train --data games.safetensors --widths 32,16")]
pub struct SelfPlay {
    /// The evaluator that plays and judges; it searches one roll unless its name says @2 or @3
    #[arg(default_value = "net")]
    agent: String,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The games to play
    #[arg(long, value_name = "G", default_value_t = 20_000)]
    games: u32,
    /// The λ of the TD(λ) targets, from 0 to 1 [default: as for train --teacher]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// The share of choices made at random [default: as for train --teacher]
    #[arg(long, value_name = "P")]
    explore: Option<f64>,
    /// Give each game rules of its own, on the board of --rules
    #[arg(long)]
    random_rules: bool,
    #[command(flatten)]
    flags: PlayFlags,
}

impl SelfPlay {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game.game([&self.agent], console)?;
        let mut overrides = Overrides::new()
            .with_game(rules, players)
            .with("seed", toml::Value::try_from(self.flags.seed())?)
            .with("random_rules", self.random_rules)
            .with("games", self.games);
        for (key, value) in [("lambda", self.lambda), ("explore", self.explore)] {
            overrides = value.into_iter().fold(overrides, |overrides, value| overrides.with(key, value));
        }
        let file = Output::claim(&self.out, Kind::DataSet)?;
        console.name_networks_for([&self.agent], rules, players, self.random_rules);
        let data = DataSet::play(&self.agent, &overrides, console.progress)?;
        let interrupted = data.games() < self.games.into();
        if !data.is_empty() {
            let bytes = data.to_bytes();
            let file = if interrupted { file.for_interrupted_work()? } else { file };
            file.replace(&bytes)?;
            let out = file.path().to_string_lossy();
            let summary = json!({
                "out": out,
                "games": data.games(),
                "samples": data.len(),
                "bytes": bytes.len(),
                "interrupted": interrupted,
            });
            let megabytes = bytes.len() as f64 / 1e6;
            console.show(&summary, || {
                format!("Wrote {out}: {} positions of {}, {megabytes:.1} MB", data.len(), counted(data.games(), "game"))
            })?;
        }
        output::unless_interrupted(interrupted)
    }
}
