//! One module a command.

mod analyse;
mod benchmark;
mod compare;
#[cfg(feature = "train")]
mod distil;
mod engine;
#[cfg(feature = "train")]
mod exploit;
mod export;
mod import;
mod matches;
mod play;
mod position;
mod replay;
mod reproduce;
mod rules;
#[cfg(feature = "train")]
mod self_play;
mod solve;
#[cfg(feature = "train")]
mod speed;
mod tournament;
#[cfg(feature = "train")]
mod train;

use crate::output::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    #[cfg(feature = "train")]
    Train(Box<train::Train>),
    #[cfg(feature = "train")]
    SelfPlay(self_play::SelfPlay),
    Benchmark(benchmark::Benchmark),
    Match(matches::MatchCommand),
    Tournament(tournament::TournamentCommand),
    Compare(compare::Compare),
    Reproduce(reproduce::Reproduce),
    Solve(solve::Solve),
    #[cfg(feature = "train")]
    Exploit(exploit::Exploit),
    Rules(rules::RulesCommand),
    Position(position::PositionCommand),
    Analyse(analyse::Analyse),
    Import(import::Import),
    Play(play::Play),
    Replay(replay::Replay),
    #[cfg(feature = "train")]
    Distil(distil::Distil),
    Export(export::Export),
    Engine(engine::EngineCommand),
    #[cfg(feature = "train")]
    Speed(speed::Speed),
    #[cfg(not(feature = "train"))]
    #[command(aliases = ["self-play", "distil", "exploit", "speed"], hide = true, disable_help_flag = true)]
    Train {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        _arguments: Vec<String>,
    },
}

impl Command {
    /// Whether it waits for input and answers it. Such a command has nothing to wind up.
    pub fn is_a_dialogue(&self) -> bool {
        matches!(self, Self::Play(_) | Self::Replay(_) | Self::Engine(_))
    }

    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        match self {
            #[cfg(feature = "train")]
            Self::Train(command) => command.run(console),
            #[cfg(feature = "train")]
            Self::SelfPlay(command) => command.run(console),
            Self::Benchmark(command) => command.run(console),
            Self::Match(command) => command.run(console),
            Self::Tournament(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Reproduce(command) => command.run(console),
            Self::Solve(command) => command.run(console),
            #[cfg(feature = "train")]
            Self::Exploit(command) => command.run(console),
            Self::Rules(command) => command.run(console),
            Self::Position(command) => command.run(console),
            Self::Analyse(command) => command.run(console),
            Self::Import(command) => command.run(console),
            Self::Play(command) => command.run(console),
            Self::Replay(command) => command.run(console),
            #[cfg(feature = "train")]
            Self::Distil(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Engine(command) => command.run(console),
            #[cfg(feature = "train")]
            Self::Speed(command) => command.run(console),
            #[cfg(not(feature = "train"))]
            Self::Train { .. } => {
                let cause = "this build has no train, self-play, distil, exploit or speed; install ludo without --no-default-features";
                Err(ludo_eval::Error::WrongCall(cause.to_owned()).into())
            }
        }
    }
}
