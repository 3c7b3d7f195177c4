//! The `ludo` command: flags, progress and printing. The work is in the library crates.

mod commands;
mod flags;
mod hints;
mod output;
mod progress;
mod signals;
mod terminal;
mod text;
mod wildcards;

use anyhow::Context;
use clap::Parser;
use ludo_eval::Error;
use std::ffi::OsString;

/// Train, measure and export Ludo agents.
#[derive(Parser)]
#[command(
    name = "ludo",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  ludo train                  learn an evaluator in about a minute, and benchmark it
  ludo match net expert       the shipped evaluator against Expert
  ludo help match             more on one command"
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=ludo_jobs::MAX_THREADS as i64), display_order = 900)]
    threads: Option<u16>,
    /// Print one JSON object and nothing else on standard output
    #[arg(long, global = true, display_order = 901)]
    json: bool,
}

/// Runs the command line `words`, the program's name first, and returns its exit status.
///
/// It is for a process that does nothing else: it takes over Ctrl-C and rayon's global pool, and may end the process.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::parse_from(words.into_iter().flat_map(wildcards::expand));
    let progress = progress::Progress::default();
    let result = run(cli, &progress);
    progress.clear();
    let Err(error) = result else { return 0 };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let known = error.downcast_ref::<Error>();
    progress.say(&format!("error: {error:#}"));
    if let Some(hint) = known.and_then(hints::hint) {
        progress.say(&format!("hint: {hint}"));
    }
    if known.is_some_and(Error::is_wrong_call) { 2 } else { 1 }
}

fn run(cli: Cli, progress: &progress::Progress) -> anyhow::Result<()> {
    let threads = cli.threads.map_or(0, usize::from);
    ludo_jobs::check_threads(threads)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_global().context("the system allows too few threads; lower --threads")?;
    let is_a_dialogue = cli.command.is_a_dialogue();
    signals::catch(!is_a_dialogue)?;
    cli.command.run(&output::Console { json: cli.json, is_a_dialogue, progress })
}
