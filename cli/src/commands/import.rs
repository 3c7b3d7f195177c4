use crate::output::Console;
use ludo_eval::files;
use std::path::PathBuf;

/// Turn a spreadsheet of rolls and moves into game records
#[derive(clap::Args)]
#[command(after_help = "\
The spreadsheet is saved as CSV, with a row for every roll. `from` is the step that the piece left, counted from its own
start square. It may be empty where the roll left no choice.

  game,player,roll,from
  1,me,3,
  1,app,6,yard
  1,app,4,0

Examples:
  ludo import evening.csv --rules mobile --out evening.jsonl
  ludo analyse evening.jsonl --all")]
pub struct Import {
    /// The spreadsheet
    file: PathBuf,
    /// The new file of records
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The games' rules: a preset, or a TOML file of options
    #[arg(long, value_name = "PRESET|FILE", default_value = "classic")]
    rules: String,
}

impl Import {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let imported =
            ludo_eval::import_games(&self.file, files::read_rules(&self.rules)?, &self.out, console.progress)?;
        console.show(&imported, || {
            let ludo_eval::Imported { out, games, finished, skipped, .. } = &imported;
            format!("Wrote {out}. Games: {games}; played to the end: {finished}; left out: {}.", skipped.len())
        })
    }
}
