use crate::flags::{PlayFlags, with_agents};
use crate::output::Console;
use ludo_agents::Source;
use ludo_agents::protocol::{Engine, MAX_REQUEST_BYTES};
use ludo_eval::files;
use std::io::BufRead;

/// Answer JSON requests on standard input, one a line
#[derive(clap::Args)]
#[command(after_help = with_agents(r#"Examples:
  echo '{"op": "about"}' | ludo engine
  echo '{"op": "choose", "position": {"pieces": [[-1,0,9,9], [-1,-1,3,3]], "turn": 0}, "roll": 6}' |
    ludo engine net"#))]
pub struct EngineCommand {
    /// The agent for requests that name none
    #[arg(default_value = "net")]
    agent: String,
    #[command(flatten)]
    flags: PlayFlags,
}

impl EngineCommand {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (rules, players) = self.flags.game.game([&self.agent], console)?;
        let agent = console.library().parse(&self.agent)?;
        if let Source::Path(_) = agent.source() {
            // Better refused now than in every answer.
            console.library().agent(&self.agent, rules, players)?;
        }
        let mut engine = Engine::new(console.library(), rules, players, agent, self.flags.seed());
        let mut input = files::decode(std::io::stdin().lock())?;
        while let Some(line) = files::read_line(&mut input, MAX_REQUEST_BYTES)? {
            if line.len() > MAX_REQUEST_BYTES || !line.trim().is_empty() {
                console.print(&engine.answer(&line))?;
            }
            if line.len() > MAX_REQUEST_BYTES {
                input.skip_until(b'\n')?;
            }
        }
        Ok(())
    }
}
