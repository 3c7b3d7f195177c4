//! Flags that several commands share.

use crate::output::Console;
use ludo_agents::{AgentName, GameChoice, Source};
use ludo_env::{Players, Position, Rules, Seed};
use ludo_eval::{GivenPosition, Judging, Library, Monitor, Plan, Result, Rollout, files};
use std::time::Duration;

/// Shown under the help of every command that takes an agent.
pub const AGENTS_HELP: &str = "\
Agents:
  beginner easy medium hard expert          the five levels of the reference game, weakest first
  hint                                      that game's hint, which searches deeper than expert
  random cautious homeward fast aggressive defensive mixed weighted minimax
  net                                       the shipped evaluator for the game that is played
  net-v1                                    smaller ones that never change, for repeating published results
  exact                                     perfect play: two players with 1 to 3 pieces
  FILE.safetensors or a run's folder        a trained evaluator
  EVALUATOR@N                               searched N rolls deep, this one included (default 3)
  EVALUATOR@5:top=1, EVALUATOR@5:ms=200     the same, with fewer moves or a time limit
  EVALUATOR:skill=4                         at a level from 1 to 10
  RUN#GAMES                                 what a run kept after so many games
  \"cmd:PROGRAM ARGS\"                        a program that speaks the engine protocol";

/// The closing part of a command's help.
pub fn with_agents(examples: &str) -> String {
    format!("{AGENTS_HELP}\n\n{examples}")
}

/// Which game is played.
#[derive(clap::Args)]
pub struct GameFlags {
    /// 2 to 6 [default: a trained evaluator's own; else 2, or 4 for teams]
    #[arg(long, value_name = "N", display_order = 800)]
    pub players: Option<Players>,
    #[arg(long, value_name = "PRESET|FILE", display_order = 801, help = rules_help())]
    pub rules: Option<String>,
}

fn rules_help() -> String {
    let presets = Rules::preset_names().join(", ");
    format!("A preset ({presets}) or a TOML file of options [default: a trained evaluator's own, or else classic]")
}

impl GameFlags {
    fn rules(&self) -> Result<Option<Rules>> {
        self.rules.as_deref().map(files::read_rules).transpose()
    }

    /// What these flags ask for.
    pub fn choice(&self) -> Result<GameChoice<'static>> {
        Ok(GameChoice::asked(self.rules()?, self.players))
    }

    /// The `given` position, where the agents called `names` play or judge it.
    pub fn position(
        &self,
        given: &GivenPosition,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        console: &Console,
    ) -> Result<Position> {
        given.settle((self.rules()?, self.players), names, &console.library())
    }

    /// The position of `--position`, at which games are to begin.
    pub fn start(
        &self,
        given: &str,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        console: &Console,
    ) -> Result<Position> {
        let given = GivenPosition::read(given)?;
        if given.roll.is_some() {
            console.progress.tell("play begins before the position's roll, with dice of its own");
        }
        self.position(&given, names, console)
    }

    /// The game, where the agents called `names` play or judge it.
    pub fn game(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        console: &Console,
    ) -> Result<(Rules, Players)> {
        console.library().game(self.choice()?, names)
    }
}

/// Which game is played, and on which dice.
#[derive(clap::Args)]
pub struct PlayFlags {
    #[command(flatten)]
    pub game: GameFlags,
    /// Feeds the dice and the agents' own randomness [default: 0]
    #[arg(long, value_name = "N", display_order = 802)]
    pub seed: Option<Seed>,
}

impl PlayFlags {
    /// A measurement of the agents called `names`, with `games` in each match.
    pub fn plan<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
        games: Option<u64>,
        console: &Console,
    ) -> Result<Plan> {
        let (rules, players) = self.game.game(names, console)?;
        let mut plan = Plan::new(rules, players);
        plan.games = games;
        plan.seed = self.seed();
        Ok(plan)
    }

    pub fn seed(&self) -> Seed {
        self.seed.unwrap_or_default()
    }
}

/// How outside programs are treated.
#[derive(clap::Args)]
pub struct ProgramFlags {
    /// The time that a cmd: agent has for each answer [default: 10]
    #[arg(long, value_name = "S", value_parser = seconds, display_order = 700)]
    move_seconds: Option<Duration>,
}

impl ProgramFlags {
    /// The library in which to look up `agents`.
    pub fn library<'a>(&self, agents: &[impl AsRef<str>], console: &'a Console) -> Library<'a> {
        if self.move_seconds.is_some() {
            warn_unless_program("--move-seconds", agents, console);
        }
        console.library().with_move_time(self.move_seconds.unwrap_or(Library::USUAL_MOVE_TIME))
    }
}

/// Taking luck out of a result.
#[derive(clap::Args)]
pub struct LuckFlags {
    /// Also give the win rate with each roll's luck taken out, which needs far fewer games
    #[arg(long)]
    luck_adjusted: bool,
    /// The evaluator that measures luck; it searches only if its name has an @ [default: net]
    #[arg(long, value_name = "AGENT", requires = "luck_adjusted")]
    pub judge: Option<String>,
}

impl LuckFlags {
    pub fn apply_to(self, plan: &mut Plan) {
        plan.luck_adjusted = self.luck_adjusted;
        plan.judge = self.judge;
    }
}

/// Who values moves, and how hard.
#[derive(clap::Args)]
pub struct JudgeFlags {
    /// The evaluator that judges [default: net@3, and in a two-player ending the table of `ludo solve`]
    #[arg(long, value_name = "AGENT")]
    pub judge: Option<String>,
    /// Judge moves by playing each one out this many times, luck-adjusted and on common dice
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Rollout::MAX_TRIALS)))]
    rollouts: Option<u32>,
    /// Cut each of those games short after so many rolls. That is quicker, but leans on the judge
    #[arg(long, value_name = "N", requires = "rollouts")]
    rollout_rolls: Option<u32>,
    /// Feeds the rollouts' dice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<Seed>,
}

impl JudgeFlags {
    pub fn judging(&self, console: &Console) -> Judging {
        if self.seed.is_some() && self.rollouts.is_none() {
            console.warn_unused("--seed", "only --rollouts rolls dice");
        }
        let mut judging = Judging::default();
        judging.judge.clone_from(&self.judge);
        judging.rollouts = self.rollouts;
        judging.rollout_rolls = self.rollout_rolls;
        judging.seed = self.seed.unwrap_or_default();
        judging
    }

    /// The judge as results name it.
    pub fn name(&self) -> &str {
        self.judge.as_deref().unwrap_or("net@3")
    }
}

pub fn is_program(name: &str) -> bool {
    name.parse::<AgentName>().is_ok_and(|name| matches!(name.source(), Source::Command(_)))
}

pub fn warn_unless_program(flag: &str, agents: &[impl AsRef<str>], console: &Console) {
    if !agents.iter().any(|name| is_program(name.as_ref())) {
        console.warn_unused(flag, "no cmd: agent plays");
    }
}

pub fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = Some(ludo_jobs::parse_seconds(text)?).filter(|seconds| *seconds > 0.0 && *seconds <= 1e6);
    let fix = "give a number of seconds above 0 and at most a million, such as 2.5";
    seconds.map(Duration::from_secs_f64).ok_or_else(|| fix.to_owned())
}
