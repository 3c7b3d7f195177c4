//! Finding the agents that names refer to.

use crate::files::{self, Kind};
use crate::guests::{self, Guest, Guests};
use crate::{Error, Monitor, Refusal, Result, Solution, program, run_files, shipped};
use ludo_agents::network::MAX_FILE_BYTES;
use ludo_agents::{AgentError, AgentName, AgentSpec, Evaluator, Lookahead, Network, Resolver, Searcher, Skill, Source};
use ludo_env::{Players, Rules};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// Resolves every form of agent name: shipped evaluators, files, run folders, `exact` and `cmd:`.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    monitor: &'a dyn Monitor,
    move_time: Duration,
    program_version: Option<&'a str>,
    guests: Option<&'a Guests>,
}

impl<'a> Library<'a> {
    /// The name of the evaluator in a run's folder.
    pub const EVALUATOR_FILE: &'static str = run_files::EVALUATOR;

    /// How long a `cmd:` agent has for each answer unless told otherwise.
    pub const USUAL_MOVE_TIME: Duration = Duration::from_secs(10);

    /// A library that sends its warnings and progress to `monitor`.
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, move_time: Self::USUAL_MOVE_TIME, program_version: None, guests: None }
    }

    /// Also knows the names of `guests`.
    #[must_use]
    pub fn with_guests(self, guests: &'a Guests) -> Self {
        Self { guests: Some(guests), ..self }
    }

    /// Where its warnings and progress go.
    pub fn monitor(&self) -> &'a dyn Monitor {
        self.monitor
    }

    /// Gives `cmd:` agents this long for each answer, starting up included.
    #[must_use]
    pub fn with_move_time(self, move_time: Duration) -> Self {
        Self { move_time, ..self }
    }

    /// Vouches that `cmd:` agents play the same for as long as `version` does, so that their saved results are reused.
    #[must_use]
    pub fn with_program_version(self, version: Option<&'a str>) -> Self {
        Self { program_version: version, ..self }
    }

    /// Reads a name, with a warning if it is also the name of a file or run folder that it does not stand for.
    pub fn parse(&self, name: &str) -> Result<AgentName> {
        let parsed: AgentName = name.parse()?;
        if parsed.lookahead().is_some_and(|search| search.depth() == 1 && !search.is_full()) {
            self.monitor.warn(&format!("top and ms have no effect in {parsed}: there is no later roll to cut short"));
        }
        let taken = match parsed.source() {
            Source::Command(_) => return Ok(parsed),
            Source::Path(path) => format!("{path} searched at {}", parsed.suffix()),
            _ => "the built-in agent".to_owned(),
        };
        let typed = name.trim();
        for path in [typed, &typed[..parsed.base().len()]] {
            if *parsed.source() != Source::Path(path.to_owned()) && holds_an_agent(path.as_ref()) {
                let other = AgentName::of_path(path, Path::new(path).is_dir());
                self.monitor.warn(&format!("{typed} is taken as {taken}; for the file or run {path}, write {other}"));
            }
        }
        Ok(parsed)
    }

    /// The agent called `name`, for one kind of game.
    pub fn agent(&self, name: &str, rules: Rules, players: Players) -> Result<AgentSpec> {
        rules.check(players)?;
        let name = self.parse(name)?;
        match guests::find(self.guests, &name)? {
            Some(Guest::Network(network)) => {
                return Ok(name.searching(self.playing(name.base(), network.clone(), rules, players)?));
            }
            Some(Guest::Evaluator(evaluator)) => {
                name.check_skill(&**evaluator)?;
                return Ok(name.searching(evaluator.clone()));
            }
            Some(Guest::Agent(agent)) if name.lookahead().is_none() => return Ok(agent.clone()),
            Some(Guest::Agent(_)) => {
                return Err(Error::WrongCall(format!("{} has no depth or skill to set", name.base())));
            }
            None => {}
        }
        match name.source() {
            Source::Baseline(_) | Source::Score | Source::Command(_) => Ok(name.resolve(self, rules, players)?),
            // Not through `Resolver`, whose errors are only text.
            source => Ok(name.searching(self.find_evaluator(source, rules, players)?)),
        }
    }

    fn find_evaluator(&self, source: &Source, rules: Rules, players: Players) -> Result<Arc<dyn Evaluator>> {
        match source {
            Source::Path(path) => self.playing(path, Self::load(Path::new(path))?.into(), rules, players),
            Source::Exact => Ok(Arc::new(Solution::at_hand(rules, players, self.monitor)?)),
            Source::NetV1 => Ok(shipped::net_v1(rules, players)?),
            _ => Ok(shipped::net(rules, players)?),
        }
    }

    /// The network called `name`, checked against the game that it is to play.
    fn playing(&self, name: &str, network: Arc<Network>, rules: Rules, players: Players) -> Result<Arc<dyn Evaluator>> {
        network.check_players(players).map_err(|cause| Error::bad_file(Path::new(name), cause))?;
        self.warn_of_other_rules(name, &network, rules);
        Ok(network)
    }

    /// The evaluator called `name` as a judge of win chances; without a name, `net`.
    pub fn judge(&self, name: Option<&str>, rules: Rules, players: Players) -> Result<Searcher> {
        match name {
            Some(name) if name.parse::<AgentName>()?.skill() != Skill::BEST => {
                Err(Error::WrongCall(format!("a judge makes no mistakes on purpose; drop the skill of {name}")))
            }
            Some(name) => Ok(self.agent(name, rules, players)?.judge()?),
            None => Ok(Searcher::new(shipped::net(rules, players)?, Lookahead::DEFAULT)),
        }
    }

    /// The network called `name`. The rules and players choose among the shipped ones; a file is taken as it is.
    pub fn network(&self, name: &str, rules: Rules, players: Players) -> Result<Arc<Network>> {
        let name = self.parse_weights(name)?;
        match guests::find(self.guests, &name)? {
            Some(Guest::Network(network)) => Ok(network.clone()),
            Some(_) => Err(Error::WrongCall(format!("{name} has no weights of a network to start from or export"))),
            None => Self::network_of(&name, rules, players),
        }
    }

    /// The network that `name` searches.
    pub fn network_of(name: &AgentName, rules: Rules, players: Players) -> Result<Arc<Network>> {
        match name.source() {
            Source::Net => shipped::net(rules, players),
            Source::NetV1 => shipped::net_v1(rules, players),
            Source::Path(path) => Ok(shipped::bound_to(rules, Self::load(Path::new(path))?.into())),
            _ => {
                Err(Error::WrongCall(format!("{name} is no network; name net, a .safetensors file or a run's folder")))
            }
        }
    }

    /// Reads a name where only the weights count.
    fn parse_weights(&self, name: &str) -> Result<AgentName> {
        let name = self.parse(name)?;
        if name.lookahead().is_some() {
            let (base, search) = (name.base(), name.suffix());
            return Err(Error::WrongCall(format!("only the weights of {base} are used here; drop the {search}")));
        }
        Ok(name)
    }

    /// The network called `name`, which must suit the player count; without a name, `net`.
    pub fn network_to_play(&self, name: Option<&str>, rules: Rules, players: Players) -> Result<Arc<Network>> {
        let Some(name) = name else { return shipped::net(rules, players) };
        let network = self.network(name, rules, players)?;
        network.check_players(players).map_err(|cause| Error::bad_file(name.as_ref(), cause))?;
        Ok(network)
    }

    /// As [`network_to_play`](Self::network_to_play), but `net-v1` stands for the nearest that it has.
    pub fn nearest_network(&self, name: &str, rules: Rules, players: Players) -> Result<Arc<Network>> {
        match self.parse_weights(name)?.source() {
            Source::NetV1 => Ok(shipped::nearest_v1(rules, players)),
            _ => self.network_to_play(Some(name), rules, players),
        }
    }

    /// The network that `net` plays this game with.
    pub fn shipped(rules: Rules, players: Players) -> Result<Arc<Network>> {
        shipped::net(rules, players)
    }

    /// The shipped network that `agent` plays this game with, such as `any-german-3`; `None` for other agents.
    pub fn shipped_name(agent: &str, rules: Rules, players: Players) -> Option<String> {
        shipped::name_of(agent, rules, players)
    }

    /// The evaluator in a file or a run's folder, or the one that a run has kept as `RUN#GAMES`.
    pub fn load(path: &Path) -> Result<Network> {
        if let Some((run, games)) = run_files::split_kept_name(path).filter(|_| !path.exists()) {
            let file = run_files::kept_file(run, games);
            return if file.exists() { Self::load(&file) } else { Err(not_kept(run, games)) };
        }
        let file = if path.is_dir() { path.join(Self::EVALUATOR_FILE) } else { path.to_owned() };
        if path.is_dir() && !file.exists() {
            return Err(Refusal::RunUnfinished(path.to_owned()).into());
        } else if !file.exists() && (path.extension().is_some() || path.components().count() > 1) {
            return Err(Error::WrongCall(format!("there is no file or run folder {}; check the path", path.display())));
        } else if !file.exists() {
            let unknown = AgentName::unknown(&path.to_string_lossy());
            return Err(Error::WrongCall(format!(
                "{unknown}, cmd:PROGRAM, or a file or run folder (there is none of that name)"
            )));
        }
        let bytes = files::read_bytes(&file, MAX_FILE_BYTES)?;
        if Kind::Onnx.fits(&bytes) {
            return Err(Error::bad_file(
                &file,
                "it is an ONNX export, which only other programs read; export as safetensors",
            ));
        }
        Network::from_bytes(&bytes).map_err(|cause| Error::bad_file(&file, cause))
    }

    /// Writes an exported evaluator. It replaces an earlier export in the same format, and nothing else.
    pub fn export(path: &Path, bytes: &[u8]) -> Result<()> {
        files::write(path, if Kind::Onnx.fits(bytes) { Kind::Onnx } else { Kind::Evaluator }, bytes)
    }

    /// Warns if an export's name says that it has the other format.
    pub fn warn_of_other_format(&self, path: &Path, is_onnx: bool) {
        let (own, other) = if is_onnx { ("ONNX", "safetensors") } else { ("safetensors", "onnx") };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(other)) {
            self.monitor.warn(&format!("{} is written as {own}, whatever its name says", path.display()));
        }
    }

    /// Warns if the network called `name` was trained under other rules than `rules`.
    pub fn warn_of_other_rules(&self, name: &str, network: &Network, rules: Rules) {
        if !network.suits(rules) {
            let trained = network.rules();
            self.monitor
                .warn(&format!("{name} was trained under the rules \"{trained}\" and may judge \"{rules}\" less well"));
        }
    }
}

impl Resolver for Library<'_> {
    fn evaluator(
        &self,
        source: &Source,
        rules: Rules,
        players: Players,
    ) -> std::result::Result<Arc<dyn Evaluator>, AgentError> {
        Ok(self.find_evaluator(source, rules, players)?)
    }

    fn command(&self, command: &str) -> std::result::Result<AgentSpec, AgentError> {
        Ok(program::spec(command, self.move_time, self.program_version, self.monitor.stop_signal())?)
    }

    fn warn(&self, text: &str) {
        self.monitor.warn(text);
    }
}

fn not_kept(run: &Path, games: u64) -> Error {
    let kept = Vec::from_iter(run_files::kept(run).iter().map(u64::to_string));
    let has = match &kept[..] {
        [] => "none; train with keep_every".to_owned(),
        [first, second, .., last] if kept.len() > 12 => format!("{first}, {second} and so on to {last}"),
        _ => kept.join(", "),
    };
    Error::WrongCall(format!("{} has kept no evaluator at {games} games; it has {has}", run.display()))
}

/// Whether `path` is a file, or a run's folder.
fn holds_an_agent(path: &Path) -> bool {
    path.is_file() || path.join(run_files::EVALUATOR).exists() || path.join(run_files::CHECKPOINT).exists()
}
