//! Flags that several commands share.

use ludo_env::{Players, Rules, Seed};
use ludo_eval::{Result, files};

/// Shown under the help of every command that takes an agent.
pub const AGENTS_HELP: &str = "\
Agents:
  beginner easy medium hard expert hint     the reference game's levels
  random cautious homeward fast aggressive defensive mixed weighted minimax
  net                                       the shipped evaluator for the game
  exact                                     perfect play: two players with 1 or 2 pieces
  FILE.safetensors or a run's folder        a trained evaluator
  EVALUATOR@N                               searched N rolls ahead (default 3); also @5:top=1, @5:ms=200
  \"cmd:PROGRAM ARGS\"                        a program that speaks the engine protocol";

/// The closing part of a command's help.
pub fn with_agents(examples: &str) -> String {
    format!("{AGENTS_HELP}\n\n{examples}")
}

/// Which game is played, and on which dice.
#[derive(clap::Args)]
pub struct GameFlags {
    /// 2, 3 or 4
    #[arg(long, value_name = "N", default_value = "2", display_order = 800)]
    pub players: Players,
    /// A preset (classic, stars, casual) or a TOML file of options
    #[arg(long, value_name = "PRESET|FILE", default_value = "classic", display_order = 801)]
    rules: String,
    /// Feeds the dice and the agents' own randomness [default: 0]
    #[arg(long, value_name = "N", display_order = 802)]
    pub seed: Option<Seed>,
}

impl GameFlags {
    pub fn game(&self) -> Result<(Rules, Players)> {
        Ok((files::read_rules(&self.rules)?, self.players))
    }

    pub fn seed(&self) -> Seed {
        self.seed.unwrap_or_default()
    }
}
