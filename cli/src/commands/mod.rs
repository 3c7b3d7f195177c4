//! One module a command.

mod analyse;
mod benchmark;
mod engine;
mod export;
mod matches;
mod play;
mod replay;
mod reproduce;
mod self_play;
mod solve;
mod speed;
mod tournament;
mod train;

use crate::output::Console;
use crate::progress::catch_interrupts;

#[derive(clap::Subcommand)]
pub enum Command {
    Train(Box<train::Train>),
    SelfPlay(self_play::SelfPlay),
    Benchmark(benchmark::Benchmark),
    Match(matches::MatchCommand),
    Tournament(tournament::TournamentCommand),
    Reproduce(reproduce::Reproduce),
    Solve(solve::Solve),
    Analyse(analyse::Analyse),
    Play(play::Play),
    Replay(replay::Replay),
    Export(export::Export),
    Engine(engine::EngineCommand),
    Speed(speed::Speed),
}

impl Command {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        // Commands that wait for input have nothing to wind up, and should simply end on Ctrl-C.
        catch_interrupts(!matches!(self, Self::Play(_) | Self::Replay(_) | Self::Engine(_)))?;
        match self {
            Self::Train(command) => command.run(console),
            Self::SelfPlay(command) => command.run(console),
            Self::Benchmark(command) => command.run(console),
            Self::Match(command) => command.run(console),
            Self::Tournament(command) => command.run(console),
            Self::Reproduce(command) => command.run(console),
            Self::Solve(command) => command.run(console),
            Self::Analyse(command) => command.run(console),
            Self::Play(command) => command.run(console),
            Self::Replay(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Engine(command) => command.run(console),
            Self::Speed(command) => command.run(console),
        }
    }
}
