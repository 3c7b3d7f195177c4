use crate::flags::{self, PlayFlags};
use crate::output::{self, Console, printable};
use ludo_train::{Distillation, Distilled};
use std::path::PathBuf;
use std::time::Duration;

/// Make the best evaluator that fits a download, with skill levels fitted to its game
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo distil net --max-kb 150 --out small.safetensors
  ludo distil net --rules mobile --players 4 --max-kb 100 --time 5m --out phone.safetensors
  ludo match small.safetensors:skill=3 medium")]
pub struct Distil {
    /// The teacher: net, a .safetensors file, a run's folder or exact. It searches one roll unless its name has an @
    agent: String,
    /// The most that the file may take under gzip, in thousands of bytes
    #[arg(long, value_name = "K")]
    max_kb: u32,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The time for all of it, such as 90s or 10m [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = flags::seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    flags: PlayFlags,
}

impl Distil {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game.game([&self.agent], console)?;
        console.name_networks([&self.agent], rules, players);
        let mut distillation = Distillation::new(&self.agent, rules, players, self.max_kb);
        distillation.seconds = self.time.map_or(Distillation::USUAL_SECONDS, |time| time.as_secs_f64());
        distillation.seed = self.flags.seed();
        let made = distillation.write(&self.out, &console.library())?;
        console.show(&made, || describe(&made))?;
        output::unless_interrupted(made.interrupted)
    }
}

fn describe(made: &Distilled) -> String {
    let report = &made.report;
    let written = format!(
        "Wrote {}: {} players, {} rules, widths {:?}, {}",
        printable(&made.evaluator),
        report.players,
        report.rules,
        made.widths,
        output::sizes(made.bytes, made.compressed_bytes)
    );
    if made.games == 0 {
        return written;
    }
    format!(
        "{written}\nAgainst {} it wins {} of {} luck-adjusted games, 95% interval {} (an even share is {}).",
        printable(&report.opponent),
        output::percent(made.win_rate),
        made.games,
        output::interval(made.interval),
        output::even_share(report)
    )
}
