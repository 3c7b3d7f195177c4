//! The one parser of agent names.

use crate::{AgentError, AgentSpec, Baseline, Evaluator, Lookahead, Score, Skill};
use ludo_env::names::{self, UnknownName};
use ludo_env::{Players, Rules};
use std::{str::FromStr, sync::Arc, time::Duration};

/// What a name refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// A hand-written agent.
    Baseline(Baseline),
    /// The hand-written score, as an evaluator.
    Score,
    /// The shipped evaluator for the game being played.
    Net,
    /// Its evaluator among those that never change.
    NetV1,
    /// Perfect play.
    Exact,
    /// Anything else: an evaluator file or a run's folder, if the resolver finds one.
    Path(String),
    /// An outside program and its arguments.
    Command(String),
}

/// Supplies the agents that this crate cannot make itself, because they need files, processes or a solver.
pub trait Resolver {
    /// The evaluator for [`Source::Net`], [`Source::NetV1`], [`Source::Exact`] or [`Source::Path`].
    fn evaluator(&self, source: &Source, rules: Rules, players: Players) -> Result<Arc<dyn Evaluator>, AgentError>;

    /// The agent for `cmd:COMMAND`.
    fn command(&self, command: &str) -> Result<AgentSpec, AgentError> {
        Err(AgentError::Unavailable(format!("outside programs such as {command:?} cannot be run from here")))
    }

    /// Passes on something that the user should know.
    fn warn(&self, _text: &str) {}
}

/// A parsed name, such as `expert`, `net@2`, `net:skill=4`, `runs/a@5:top=1:ms=200` or `cmd:python3 bot.py`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentName {
    text: String,
    /// How much of the text comes before the search.
    base_len: usize,
    source: Source,
    lookahead: Option<Lookahead>,
}

impl AgentName {
    /// What stands for a person where people can play. It is no agent's name anywhere, not even a folder's.
    pub const PERSON: &'static str = "human";

    /// The names that need no file or program.
    pub fn built_in() -> Vec<&'static str> {
        Baseline::NAMES.iter().map(|(name, _)| *name).chain(["score", "net", "net-v1", "exact"]).collect()
    }

    /// The error for a name that is neither built in nor a file. It suggests the nearest.
    pub fn unknown(typed: &str) -> AgentError {
        AgentError::Unavailable(UnknownName::new("agent", typed, &Self::built_in()).to_string())
    }

    /// What it refers to.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// What followed the `@`, or the `:` of a skill.
    pub fn lookahead(&self) -> Option<Lookahead> {
        self.lookahead
    }

    /// How well it plays.
    pub fn skill(&self) -> Skill {
        self.lookahead.map_or(Skill::BEST, Lookahead::skill)
    }

    /// Refuses a skill for an evaluator that gives no win chances, by which mistakes are measured.
    pub fn check_skill(&self, evaluator: &dyn Evaluator) -> Result<(), AgentError> {
        if self.skill() == Skill::BEST || evaluator.gives_win_chances() {
            return Ok(());
        }
        Err(no_skill(self.base()))
    }

    /// The name without its search: `runs/a` for `runs/a@2`.
    pub fn base(&self) -> &str {
        &self.text[..self.base_len]
    }

    /// Its search as it was typed, such as `@2`; empty without one.
    pub fn suffix(&self) -> &str {
        &self.text[self.base_len..]
    }

    /// The depth that the name asks for, where only a full search can be used. `role` is what the agent is there for.
    pub fn full_depth(&self, role: &str) -> Result<Option<usize>, AgentError> {
        match self.lookahead {
            Some(lookahead) if !lookahead.is_full() => Err(AgentError::Unavailable(format!(
                "{role} searches every move, so {self} cannot keep its top or ms; write {}@{}",
                self.base(),
                lookahead.depth()
            ))),
            _ if self.skill() != Skill::BEST => {
                Err(AgentError::Unavailable(format!("{role} makes no mistakes on purpose; drop the skill of {self}")))
            }
            lookahead => Ok(lookahead.map(Lookahead::depth)),
        }
    }

    /// The name of the file or folder `path`, even where that reads like another agent, as `net` or `lr@2` do.
    pub fn of_path(path: &str, is_folder: bool) -> String {
        let means_it = |text: &String| text.parse::<Self>().is_ok_and(|name| name.source == Source::Path(text.clone()));
        let spellings = [path.to_owned(), format!("./{path}")].into_iter().chain(is_folder.then(|| format!("{path}/")));
        spellings.into_iter().find(means_it).unwrap_or_else(|| format!("{path}{}", Lookahead::DEFAULT))
    }

    /// The agent, for one kind of game.
    pub fn resolve(&self, resolver: &dyn Resolver, rules: Rules, players: Players) -> Result<AgentSpec, AgentError> {
        let evaluator = match &self.source {
            Source::Baseline(baseline) => return Ok(baseline.spec()),
            Source::Command(command) => return resolver.command(command),
            Source::Score => Arc::new(Score::new()),
            source => resolver.evaluator(source, rules, players)?,
        };
        self.check_skill(&*evaluator)?;
        Ok(self.searching(evaluator))
    }

    /// The agent that searches `evaluator` as this name says.
    pub fn searching(&self, evaluator: Arc<dyn Evaluator>) -> AgentSpec {
        // Looking further cannot improve on exact values.
        let usual = if self.source == Source::Exact { Lookahead::GREEDY } else { Lookahead::DEFAULT };
        let lookahead = self.lookahead.unwrap_or(usual);
        // Published results depend on its every move.
        let lookahead = if self.source == Source::NetV1 { lookahead.following_all() } else { lookahead };
        AgentSpec::searching(&self.text, evaluator, lookahead)
    }
}

impl std::fmt::Display for AgentName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.text)
    }
}

impl FromStr for AgentName {
    type Err = AgentError;

    fn from_str(text: &str) -> Result<Self, AgentError> {
        let text = text.trim();
        if let Some((_, command)) = text.split_at_checked(4).filter(|(prefix, _)| prefix.eq_ignore_ascii_case("cmd:")) {
            let source = Source::Command(command.to_owned());
            return Ok(Self { text: text.to_owned(), base_len: text.len(), source, lookahead: None });
        }
        let (base, suffix) = match text.rsplit_once('@') {
            Some((base, suffix)) if is_search_suffix(suffix) => (base, Some(suffix)),
            // `net@x` is a mistyped search, and `net@1/evaluator.safetensors` a path.
            Some((base, suffix)) if built_in_source(base).is_some() && !is_end_of_path(suffix) => (base, Some(suffix)),
            _ => split_at_skill(text),
        };
        if let Some((name, options)) = base.split_once(':').filter(|(name, _)| built_in_source(name).is_some()) {
            let depth =
                suffix.filter(|_| text.contains('@')).unwrap_or(if options.starts_with("ms") { "6" } else { "3" });
            return Err(AgentError::Unavailable(format!(
                "a search's options follow its depth; write {name}@{depth}:{options}"
            )));
        }
        if names::normalise(base) == Self::PERSON {
            return Err(AgentError::Unavailable(format!(
                "{base} is a person, who can only sit in a game that people play; for a file or a run, write ./{text}"
            )));
        }
        let lookahead = suffix.map(parse_lookahead).transpose()?;
        let source = match built_in_source(base) {
            Some(Source::Baseline(_) | Source::Score) if split_at_skill(text).1.is_some() => {
                return Err(no_skill(base));
            }
            Some(Source::Baseline(Baseline::Expert | Baseline::Hint)) if suffix.is_some() => Source::Score,
            Some(Source::Baseline(baseline)) if suffix.is_some() => {
                let name = baseline.name();
                return Err(AgentError::Unavailable(format!(
                    "{name} has no depth to set; drop the @, or use score@N or net@N"
                )));
            }
            Some(source) => source,
            None => Source::Path(base.to_owned()),
        };
        let text = if matches!(source, Source::Path(_)) { text.to_owned() } else { text.to_ascii_lowercase() };
        Ok(Self { text, base_len: base.len(), source, lookahead })
    }
}

fn no_skill(name: &str) -> AgentError {
    AgentError::Unavailable(format!("a skill needs win chances, and {name} has none; use net or a trained evaluator"))
}

/// `net` and `skill=4` for `net:skill=4`.
fn split_at_skill(text: &str) -> (&str, Option<&str>) {
    match text.to_ascii_lowercase().find(":skill").map(|colon| (&text[..colon], &text[colon + 1..])) {
        Some((base, options)) if !is_end_of_path(options) => (base, Some(options)),
        _ => (text, None),
    }
}

fn built_in_source(name: &str) -> Option<Source> {
    match names::normalise(name).as_str() {
        "score" => Some(Source::Score),
        "net" => Some(Source::Net),
        "net_v1" => Some(Source::NetV1),
        "exact" => Some(Source::Exact),
        name => {
            Baseline::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, baseline)| Source::Baseline(baseline))
        }
    }
}

/// Tells `runs/a@2` from a path that merely holds an `@`.
fn is_search_suffix(suffix: &str) -> bool {
    suffix.split(':').next().is_some_and(|depth| depth.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_end_of_path(suffix: &str) -> bool {
    suffix.contains(['/', '\\']) || suffix.ends_with(".safetensors")
}

/// Reads a depth and options, or options that begin with a skill.
fn parse_lookahead(suffix: &str) -> Result<Lookahead, AgentError> {
    let wrong = || {
        AgentError::Unavailable(format!(
            "cannot read the search {suffix:?}; write it like @3, @4:top=2, @5:ms=200 or :skill=4"
        ))
    };
    let number = |text: &str| text.trim().parse::<u32>().map_err(|_| wrong());
    let suffix = suffix.to_ascii_lowercase();
    let mut parts = suffix.split(':');
    let first = parts.next().unwrap_or_default();
    let start = match first.strip_prefix("skill=") {
        Some(level) => Lookahead::for_skill(Skill::new(number(level)?.into())?),
        None => Lookahead::new(number(first)? as usize)?,
    };
    parts.try_fold(start, |lookahead, part| match part.split_once('=') {
        Some(("top", count)) if lookahead.top().is_none() => lookahead.with_top(number(count)? as usize),
        Some(("ms", limit)) if lookahead.time_limit().is_none() => {
            lookahead.with_time_limit(Duration::from_millis(number(limit)?.into()))
        }
        Some(("skill", level)) if suffix.matches("skill=").count() == 1 => {
            Ok(lookahead.with_skill(Skill::new(number(level)?.into())?))
        }
        _ => Err(wrong()),
    })
}
