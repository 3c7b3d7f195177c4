//! One module a command.

mod benchmark;
mod engine;
mod export;
mod matches;
mod train;

use crate::output::Console;
use crate::progress::catch_interrupts;

#[derive(clap::Subcommand)]
pub enum Command {
    Train(Box<train::Train>),
    Benchmark(benchmark::Benchmark),
    Match(matches::MatchCommand),
    Export(export::Export),
    Engine(engine::EngineCommand),
}

impl Command {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        // Commands that wait for input have nothing to wind up, and should simply end on Ctrl-C.
        if !matches!(self, Self::Engine(_)) {
            catch_interrupts()?;
        }
        match self {
            Self::Train(command) => command.run(console),
            Self::Benchmark(command) => command.run(console),
            Self::Match(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Engine(command) => command.run(console),
        }
    }
}
