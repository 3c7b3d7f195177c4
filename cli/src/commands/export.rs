use crate::flags::GameFlags;
use crate::output::{self, Console};
use ludo_eval::{Error, Library, files};
use serde_json::json;
use std::path::PathBuf;

/// Write an evaluator to a file for a game engine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ludo export net --players 4 --out four.safetensors
  ludo export runs/run-001 --format onnx --out ludo.onnx")]
pub struct Export {
    /// net (chosen by --players and --rules), a .safetensors file or a run's folder
    agent: String,
    /// The file's format [default: onnx for a name that ends in .onnx, else safetensors]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Store the weights as 8-bit integers, for a smaller download. `ludo distil` makes it smaller still
    #[arg(long)]
    compact: bool,
    #[command(flatten)]
    flags: GameFlags,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Safetensors,
    Onnx,
}

impl Export {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game([&self.agent], console)?;
        let network = console.library().network_to_play(Some(&self.agent), rules, players)?;
        console.name_networks([&self.agent], rules, players);
        let own_rules = network.as_stored().rules();
        if network.rules().simplified(players) != rules.simplified(players) || !network.as_stored().suits(rules) {
            let own = format!("{} is for {players} players under the rules \"{own_rules}\"", self.agent);
            return Err(Error::WrongCall(format!("{own}, and exporting cannot change that; drop --rules")).into());
        }
        let named_onnx = self.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx"));
        let format = self.format.unwrap_or(if named_onnx { Format::Onnx } else { Format::Safetensors });
        let network = if matches!(format, Format::Safetensors) { network.for_export().into() } else { network };
        let network = if self.compact { network.compact()?.into() } else { network };
        let bytes = match format {
            Format::Safetensors => network.to_bytes(),
            Format::Onnx => network.to_onnx().map_err(|cause| Error::WrongCall(cause.to_string()))?,
        };
        Library::export(&self.out, &bytes)?;
        let (out, rules, players) = (self.out.to_string_lossy(), network.rules(), network.players());
        let compressed_bytes = files::download_size(&bytes);
        let summary = json!({
            "out": out,
            "format": format,
            "bytes": bytes.len(),
            "compressed_bytes": compressed_bytes,
            "players": players,
            "rules": rules,
            "random_rules": network.is_general(),
            "checksum": network.checksum(),
        });
        console.show(&summary, || {
            let is_general = network.is_general() && matches!(format, Format::Safetensors);
            let rules = if is_general {
                format!("{rules} rules, or any others on the {} board", rules.board().name())
            } else {
                format!("{rules} rules")
            };
            format!("Wrote {out}: {players} players, {rules}, {}", output::sizes(bytes.len(), compressed_bytes))
        })
    }
}
