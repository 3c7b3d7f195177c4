//! Finding the agents that names refer to.

use crate::files::{self, Kind};
use crate::guests::{self, Guest, Guests};
use crate::{Error, Monitor, Refusal, Result, Solution, Unfinished, run_files, shipped, unfinished};
use ludo_agents::network::MAX_FILE_BYTES;
use ludo_agents::{
    AgentError, AgentName, AgentSpec, Breadth, Evaluator, GameChoice, Lookahead, Network, Resolver, Scope, Searcher,
    Skill, Source,
};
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
    random_rules: bool,
}

impl<'a> Library<'a> {
    /// How long a `cmd:` agent has for each answer unless told otherwise.
    pub const USUAL_MOVE_TIME: Duration = Duration::from_secs(10);

    /// A library that sends its warnings and progress to `monitor`.
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, move_time: Self::USUAL_MOVE_TIME, program_version: None, guests: None, random_rules: false }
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

    /// If `random_rules`, each game will draw rules of its own on the board of those given. `net` is then the general
    /// network, and an evaluator that knows only some rules is refused.
    #[must_use]
    pub fn with_random_rules(self, random_rules: bool) -> Self {
        Self { random_rules, ..self }
    }

    /// The game that `choice` comes to, when the agents called `names` play or judge it.
    ///
    /// ```
    /// use ludo_agents::GameChoice;
    /// use ludo_env::{Players, Rules};
    /// use ludo_eval::{Library, Silent};
    ///
    /// let names = ["../checkpoints/mobile-3.safetensors@1", "expert"];
    /// assert_eq!(Library::new(&Silent).game(GameChoice::default(), names)?, (Rules::MOBILE, Players::THREE));
    /// # Ok::<(), ludo_eval::Error>(())
    /// ```
    pub fn game(
        &self,
        choice: GameChoice,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(Rules, Players)> {
        // A file that has no say is left for later, since a pipe can be read only once.
        let names = names.into_iter().filter(|_| !choice.is_settled());
        let names = names.map(|name| name.as_ref().parse()).collect::<std::result::Result<Vec<AgentName>, _>>()?;
        let mut choice = choice;
        for name in &names {
            choice = choice.with(name.base(), self.scope(name)?);
        }
        Ok(choice.decide()?)
    }

    /// The games that the agent called `name` was made for. `None` if it takes whatever game is played, as `net` does.
    pub fn scope(&self, name: &AgentName) -> Result<Option<Scope>> {
        Ok(match (guests::find(self.guests, name)?, name.source()) {
            (Some(Guest::Network(network)), _) => network.scope(),
            (Some(Guest::Evaluator(evaluator)), _) => evaluator.scope(),
            (Some(Guest::Agent(agent)), _) => agent.scope(),
            (None, Source::Path(path)) => Self::load(Path::new(path))?.scope(),
            (None, _) => None,
        })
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
            if *parsed.source() != Source::Path(path.to_owned()) {
                self.warn_of_hidden(path, typed, &taken);
            }
        }
        Ok(parsed)
    }

    /// Warns if there is a file or a run at `path`, which the name `typed` does not stand for because it is `taken` as
    /// something else.
    pub fn warn_of_hidden(&self, path: &str, typed: &str, taken: &str) {
        if holds_an_agent(path.as_ref()) {
            let other = AgentName::of_path(path, Path::new(path).is_dir());
            self.monitor.warn(&format!("{typed} is taken as {taken}; for the file or run {path}, write {other}"));
        }
    }

    /// The agent called `name`, for a game that the user has asked for or that [`game`](Self::game) has given.
    pub fn agent(&self, name: &str, rules: Rules, players: Players) -> Result<AgentSpec> {
        rules.check(players)?;
        let name = self.parse(name)?;
        match guests::find(self.guests, &name)? {
            Some(Guest::Network(network)) => {
                return Ok(name.searching(self.playing(name.base(), network.clone(), rules, players)?));
            }
            Some(Guest::Evaluator(evaluator)) => {
                name.check_skill(&**evaluator)?;
                return Ok(name.searching(self.playing(name.base(), evaluator.clone(), rules, players)?));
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
            Source::Path(path) => self.playing(path, Arc::new(self.open(Path::new(path))?), rules, players),
            Source::Exact if self.random_rules => Err(Refusal::NotForRandomRules("exact".to_owned()).into()),
            Source::Exact => Ok(Arc::new(Solution::at_hand(rules, players, self.monitor)?)),
            Source::NetV1 => self.playing("net-v1", shipped::net_v1(rules, players)?, rules, players),
            _ => Ok(self.net(rules, players)?),
        }
    }

    fn net(&self, rules: Rules, players: Players) -> Result<Arc<Network>> {
        rules.check(players)?;
        let network = if self.random_rules { shipped::general(rules, players)? } else { shipped::net(rules, players)? };
        if !network.as_stored().suits(rules) {
            let fix = "train an evaluator for them, which may start from net";
            self.monitor.warn(&format!("net has not learnt the rules \"{rules}\", and misjudges them; {fix}"));
        }
        Ok(network)
    }

    /// The evaluator called `name`, checked against the game that it is asked to play.
    pub fn playing(
        &self,
        name: &str,
        evaluator: Arc<dyn Evaluator>,
        rules: Rules,
        players: Players,
    ) -> Result<Arc<dyn Evaluator>> {
        let Some(scope) = evaluator.scope() else { return Ok(evaluator) };
        GameChoice::asked(Some(rules), Some(players)).with(name, Some(scope)).decide()?;
        if self.random_rules && !(matches!(scope.breadth, Breadth::WholeBoard { .. }) && scope.covers(rules)) {
            return Err(Refusal::NotForRandomRules(name.to_owned()).into());
        } else if !scope.covers(rules) {
            let trained = scope.rules;
            self.monitor
                .warn(&format!("{name} was trained under the rules \"{trained}\", and plays \"{rules}\" as asked"));
        }
        Ok(evaluator)
    }

    /// The evaluator called `name` as a judge of win chances; without a name, `net`.
    pub fn judge(&self, name: Option<&str>, rules: Rules, players: Players) -> Result<Searcher> {
        match name {
            Some(name) if name.parse::<AgentName>()?.skill() != Skill::BEST => {
                Err(Error::WrongCall(format!("a judge makes no mistakes on purpose; drop the skill of {name}")))
            }
            Some(name) => Ok(self.agent(name, rules, players)?.judge()?),
            None => Ok(Searcher::new(self.net(rules, players)?, Lookahead::DEFAULT)),
        }
    }

    /// `net` as a judge, or on a board that it lacks, the first of `agents` that has win chances.
    pub fn judge_among<'b>(
        &self,
        agents: impl IntoIterator<Item = &'b AgentSpec>,
        rules: Rules,
        players: Players,
    ) -> Result<Searcher> {
        self.judge(None, rules, players).or_else(|refusal| {
            let own = agents.into_iter().find_map(|agent| agent.judge().ok()).ok_or(refusal)?;
            Ok(Searcher::new(own.evaluator().clone(), Lookahead::DEFAULT))
        })
    }

    /// The network called `name`. The rules and players choose among the shipped ones; a file is taken as it is.
    pub fn network(&self, name: &str, rules: Rules, players: Players) -> Result<Arc<Network>> {
        let name = self.parse_weights(name)?;
        match guests::find(self.guests, &name)? {
            Some(Guest::Network(network)) => Ok(network.clone()),
            Some(_) => Err(Error::WrongCall(format!("{name} has no weights of a network to start from or export"))),
            None => self.network_of(&name, rules, players),
        }
    }

    /// The network that `name` searches.
    pub fn network_of(&self, name: &AgentName, rules: Rules, players: Players) -> Result<Arc<Network>> {
        match name.source() {
            Source::Net => self.net(rules, players),
            Source::NetV1 => shipped::net_v1(rules, players),
            Source::Path(path) => Ok(shipped::bound_to(rules, self.open(Path::new(path))?.into())),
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
        let Some(name) = name else { return self.net(rules, players) };
        let network = self.network(name, rules, players)?;
        GameChoice::asked(Some(rules), Some(players)).with(name, network.scope()).decide()?;
        Ok(network)
    }

    /// As [`network_to_play`](Self::network_to_play), but `net-v1` stands for the nearest that it has.
    pub fn nearest_network(&self, name: &str, rules: Rules, players: Players) -> Result<Arc<Network>> {
        match self.parse_weights(name)?.source() {
            Source::NetV1 => shipped::nearest_v1(rules, players),
            _ => self.network_to_play(Some(name), rules, players),
        }
    }

    /// The network that `net` plays this game with.
    pub fn shipped(rules: Rules, players: Players) -> Result<Arc<Network>> {
        shipped::net(rules, players)
    }

    /// Whether some release's `net` has had a network of this `version`.
    pub fn was_net(version: &str) -> bool {
        ludo_checkpoints::RELEASED.contains(&version)
    }

    /// The shipped network that `agent` plays this game with, such as `any-german-3`; `None` for other agents.
    pub fn shipped_name(agent: &str, rules: Rules, players: Players) -> Option<String> {
        shipped::name_of(agent, rules, players)
    }

    /// The evaluator in a file or a run's folder, or the one that a run has kept as `RUN#GAMES`.
    /// An unfinished run gives its latest weights.
    pub fn load(path: &Path) -> Result<Network> {
        Ok(Self::load_with_progress(path)?.0)
    }

    /// The same, with a word on how far an unfinished run had come.
    fn open(&self, path: &Path) -> Result<Network> {
        let (network, unfinished) = Self::load_with_progress(path)?;
        if let Some(unfinished) = unfinished {
            self.monitor.warn(&format!("{} is unfinished; these are its weights after {unfinished}", path.display()));
        }
        Ok(network)
    }

    /// What [`load`](Self::load) gives, and for an unfinished run how far it had come.
    pub fn load_with_progress(path: &Path) -> Result<(Network, Option<Unfinished>)> {
        if let Some((run, games)) = run_files::split_kept_name(path).filter(|_| !path.exists()) {
            let file = run_files::kept_file(run, games);
            return if file.exists() { Ok((Self::read(&file)?, None)) } else { Err(not_kept(run, games)) };
        } else if !path.is_dir() {
            return Ok((Self::read(path)?, None));
        }
        match unfinished::latest_weights(path)? {
            Some((network, unfinished)) => Ok((network, Some(unfinished))),
            None => Ok((Self::read(&path.join(run_files::EVALUATOR))?, None)),
        }
    }

    fn read(path: &Path) -> Result<Network> {
        if !path.exists() && (path.extension().is_some() || path.components().count() > 1) {
            return Err(Error::WrongCall(format!("there is no file or run folder {}; check the path", path.display())));
        } else if !path.exists() {
            let unknown = AgentName::unknown(&path.to_string_lossy());
            return Err(Error::WrongCall(format!(
                "{unknown}, cmd:PROGRAM, or a file or run folder (there is none of that name)"
            )));
        }
        let bytes = files::read_bytes(path, MAX_FILE_BYTES)?;
        if Kind::Onnx.fits(&bytes) {
            return Err(Error::bad_file(
                path,
                "it is an ONNX export, which only other programs read; export as safetensors",
            ));
        }
        Network::from_bytes(&bytes).map_err(|cause| Error::bad_file(path, cause))
    }

    /// Writes an exported evaluator. It replaces an earlier export in the same format, and nothing else.
    pub fn export(path: &Path, bytes: &[u8]) -> Result<()> {
        files::write(path, if Kind::Onnx.fits(bytes) { Kind::Onnx } else { Kind::Evaluator }, bytes)
    }
}

impl Resolver for Library<'_> {
    fn evaluator(
        &self,
        source: &Source,
        rules: Rules,
        players: Players,
    ) -> std::result::Result<Arc<dyn Evaluator>, AgentError> {
        Ok(match source {
            // Nobody has asked for this game in so many words, so the caller checks it.
            Source::Path(path) => Arc::new(self.open(Path::new(path))?),
            _ => self.find_evaluator(source, rules, players)?,
        })
    }

    fn command(&self, command: &str) -> std::result::Result<AgentSpec, AgentError> {
        Ok(ludo_jobs::program::spec(command, self.move_time, self.program_version, self.monitor.stop_signal())?)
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
