//! The engine protocol: one JSON request in, one JSON answer out. `docs/engine.md` describes it.

use crate::{
    AgentError, AgentName, AgentSpec, Chance, GameChoice, GameError, Resolver, Searcher, Skill, Source, VERSION,
};
use ludo_env::{Die, Move, Players, Position, Record, Roll, RuleOption, Rules, Seed, Setup, StrictJson, names};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The protocol's version.
pub const PROTOCOL_VERSION: u32 = 1;
/// The longest request answered. Real ones are a few hundred bytes.
pub const MAX_REQUEST_BYTES: usize = 1 << 16;
/// The deepest search that a request may name.
pub const MAX_REQUEST_DEPTH: usize = 4;
/// The longest game that a request may have reviewed. Four players seldom need a third of that.
pub const MAX_REVIEWED_ROLLS: usize = 5000;
const AGENTS_REMEMBERED: usize = 32;

/// A bad request's cause.
struct Refusal(String);

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

struct Request(Map<String, Value>);

impl Request {
    fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Refusal> {
        let value = self.0.get(key).filter(|value| !value.is_null());
        value.map(|value| T::deserialize(value).map_err(|error| Refusal(format!("bad \"{key}\": {error}")))).transpose()
    }

    fn required<T: DeserializeOwned>(&self, key: &str) -> Result<T, Refusal> {
        self.optional(key)?.ok_or_else(|| Refusal(format!("this request needs \"{key}\"")))
    }
}

type Operation<R> = fn(&mut Engine<R>, &Request) -> Result<Value, Refusal>;

/// The keys that an operation uses.
type Keys = &'static [&'static str];

/// Answers requests. Nothing that a request says can make it read a file or start a program.
pub struct Engine<R> {
    resolver: R,
    rules: Rules,
    players: Players,
    agent: AgentName,
    chance: Chance,
    agents: Vec<((AgentName, Rules, Players), AgentSpec)>,
}

impl<R: Resolver> Engine<R> {
    /// An engine that uses `rules`, `players` and `agent` where a request names none.
    /// A request for other rules is refused if the agent does not know them.
    /// `seed` feeds the agents' own randomness in requests without one.
    pub fn new(resolver: R, rules: Rules, players: Players, agent: AgentName, seed: Seed) -> Self {
        Self { resolver, rules, players, agent, chance: Chance::new(seed), agents: Vec::new() }
    }

    /// The answer to one line, without a line break. A bad request gets `{"error": CAUSE}`.
    pub fn answer(&mut self, line: &str) -> String {
        self.dispatch(line).unwrap_or_else(|Refusal(cause)| json!({ "error": cause })).to_string()
    }

    fn dispatch(&mut self, line: &str) -> Result<Value, Refusal> {
        const KEYS: [&str; 9] = ["op", "rules", "position", "roll", "agent", "seed", "number", "players", "record"];
        if line.len() > MAX_REQUEST_BYTES {
            return Err(Refusal(format!("a request is at most {MAX_REQUEST_BYTES} bytes long")));
        }
        let request = serde_json::from_str(line.trim_start_matches('\u{feff}'))
            .and_then(|StrictJson(request)| serde_json::from_value(request))
            .map(Request)
            .map_err(|error| Refusal(format!("a request is one JSON object on one line: {error}")))?;
        // A misspelt "rules" or "agent" would otherwise get a confident answer to another question.
        if let Some(key) =
            request.0.keys().find(|key| !KEYS.contains(&key.as_str()) && !["id", "movable"].contains(&key.as_str()))
        {
            return Err(names::UnknownName::new("key", key, &KEYS).into());
        }
        let operations: [(&str, (Operation<R>, Keys)); 8] = [
            ("moves", (Self::moves, &["position", "rules", "players", "roll"])),
            ("choose", (Self::choose, &["position", "rules", "players", "roll", "agent", "seed", "movable"])),
            ("evaluate", (Self::evaluate, &["position", "rules", "players", "agent"])),
            ("explain", (Self::explain, &["position", "rules", "players", "roll", "agent"])),
            ("review", (Self::review, &["record", "rules", "players", "agent"])),
            ("roll", (Self::roll, &["seed", "number"])),
            ("start", (Self::start, &["seed", "rules", "players"])),
            ("about", (Self::about, &[])),
        ];
        let op = names::normalise(&request.required::<String>("op")?);
        let (operation, used) = names::lookup("op", &op, &operations)?;
        // Clients may send one object to several operations, so these are no errors.
        for key in request.0.keys().filter(|key| !used.contains(&key.as_str()) && !["op", "id"].contains(&key.as_str()))
        {
            self.resolver.warn(&format!("\"{key}\" has no effect on the op \"{op}\""));
        }
        let mut answer = operation(self, &request)?;
        if let Some(id) = request.0.get("id") {
            answer["id"] = id.clone();
        }
        Ok(answer)
    }

    fn position(&self, request: &Request) -> Result<Position, Refusal> {
        let position =
            request.required::<Setup>("position")?.validate(request.optional("rules")?.unwrap_or(self.rules))?;
        match request.optional::<Players>("players")? {
            Some(players) if players != position.players() => {
                Err(Refusal(format!("\"players\" is {players} and the position has {}", position.players())))
            }
            _ => Ok(position),
        }
    }

    /// The position, and a roll that can come in it.
    fn position_and_roll(&self, request: &Request) -> Result<(Position, Roll), Refusal> {
        let position = self.position(request)?;
        let roll =
            position.roll(request.required("roll")?).map_err(|cause| Refusal(format!("bad \"roll\": {cause}")))?;
        Ok((position, roll))
    }

    fn agent(&mut self, request: &Request, position: &Position) -> Result<AgentSpec, Refusal> {
        let name = match request.optional::<String>("agent")? {
            Some(text) => permitted(text.parse()?, position)?,
            None if *self.agent.source() == Source::Exact && position.rules() != self.rules => {
                solvable(self.agent.clone(), position)?
            }
            None => self.agent.clone(),
        };
        let key = (name, position.rules(), position.players());
        if let Some((_, spec)) = self.agents.iter().find(|(known, _)| *known == key) {
            return Ok(spec.clone());
        }
        let spec = key.0.resolve(&self.resolver, key.1, key.2)?;
        let game = GameChoice::of_position(position, Some(self.rules)).with(key.0.base(), spec.scope());
        game.decide().map_err(|cause| match cause {
            GameError::UnknownRules { .. } => Refusal(format!("{cause}, or start the engine with these rules")),
            _ => cause.into(),
        })?;
        self.agents.truncate(AGENTS_REMEMBERED - 1);
        self.agents.insert(0, (key, spec.clone()));
        Ok(spec)
    }

    fn moves(&mut self, request: &Request) -> Result<Value, Refusal> {
        let (position, roll) = self.position_and_roll(request)?;
        let moves: Vec<Value> = position.options().moves(roll).map(|played| describe(&played)).collect();
        Ok(json!({"moves": moves, "pass": position.options().pass(roll).ok()}))
    }

    fn choose(&mut self, request: &Request) -> Result<Value, Refusal> {
        let (position, roll) = self.position_and_roll(request)?;
        let movable = Vec::from_iter(position.options().movable(roll).iter());
        if let Some(mut given) = request.optional::<Vec<usize>>("movable")? {
            given.sort_unstable();
            if given != movable {
                let cause = format!("\"movable\" is {given:?} and the rules let {movable:?} move; check \"rules\"");
                return Err(Refusal(cause));
            }
        }
        let mut agent = self.agent(request, &position)?.instantiate();
        let mut seeded = request.optional("seed")?.map(Chance::new);
        Ok(json!({"piece": agent.act(&position, roll, seeded.as_mut().unwrap_or(&mut self.chance))?}))
    }

    fn evaluate(&mut self, request: &Request) -> Result<Value, Refusal> {
        let position = self.position(request)?;
        let values = self.judge(request, &position)?.evaluate(&position);
        Ok(json!({"win": values[..position.players().count()]}))
    }

    fn explain(&mut self, request: &Request) -> Result<Value, Refusal> {
        let (position, roll) = self.position_and_roll(request)?;
        Ok(json!({"moves": self.judge(request, &position)?.explain(&position, roll)}))
    }

    fn review(&mut self, request: &Request) -> Result<Value, Refusal> {
        let game = Record::from_line(&request.required::<Value>("record")?.to_string())?.game;
        let asked = GameChoice::asked(request.optional("rules")?, request.optional("players")?);
        asked.holding("the record", game.position().rules(), game.position().players()).decide()?;
        let mut judge = self.judge(request, game.position())?;
        let is_too_deep = request.0.contains_key("agent") && judge.lookahead().depth() >= MAX_REQUEST_DEPTH;
        if game.rolls() > MAX_REVIEWED_ROLLS || is_too_deep {
            let depth = MAX_REQUEST_DEPTH - 1;
            return Err(Refusal(format!("a request reviews at most {MAX_REVIEWED_ROLLS} rolls, at most at @{depth}")));
        }
        Ok(json!(judge.review(&game)))
    }

    fn judge(&mut self, request: &Request, position: &Position) -> Result<Searcher, Refusal> {
        let judge = self.agent(request, position)?.judge()?;
        if judge.lookahead().skill() != Skill::BEST {
            self.resolver.warn("a skill changes only the moves of \"choose\"; win chances stay true");
        }
        Ok(judge)
    }

    fn roll(&mut self, request: &Request) -> Result<Value, Refusal> {
        Ok(json!({"roll": Die::at(request.required("seed")?, request.required("number")?).roll()}))
    }

    fn start(&mut self, request: &Request) -> Result<Value, Refusal> {
        let rules: Rules = request.optional("rules")?.unwrap_or(self.rules);
        // The engine's own count is only a default, which rules that need another overrule.
        let players = request.optional("players")?.or(rules.check(self.players).is_ok().then_some(self.players));
        let (rules, players) = GameChoice::asked(Some(rules), players).decide()?;
        Ok(json!({"position": Position::start(rules, players, Die::starter(request.required("seed")?, players))}))
    }

    fn about(&mut self, _: &Request) -> Result<Value, Refusal> {
        Ok(json!({
            "protocol": PROTOCOL_VERSION,
            "version": VERSION,
            "agents": AgentName::built_in(),
            "presets": Rules::preset_names(),
            "options": RuleOption::ALL,
        }))
    }
}

fn describe(played: &Move) -> Value {
    let captured: Vec<Value> = played.captures().map(|(seat, piece)| json!({"seat": seat, "piece": piece})).collect();
    json!({"piece": played.piece, "position": played.position, "captured": captured, "game_over": played.position.is_over()})
}

/// `name`, if it is one that a stranger may ask for in the game of `position`: built in, and not too costly.
pub fn permitted(name: AgentName, position: &Position) -> Result<AgentName, AgentError> {
    if name.lookahead().is_some_and(|lookahead| lookahead.depth() > MAX_REQUEST_DEPTH) {
        return Err(AgentError::Unavailable(format!("a request searches at most @{MAX_REQUEST_DEPTH}")));
    }
    match name.source() {
        Source::Path(typed) | Source::Command(typed) => Err(AgentError::Unavailable(format!(
            "{} (a request names built-in agents only; give a file or a program on the command line)",
            AgentName::unknown(typed)
        ))),
        Source::Exact => solvable(name, position),
        _ => Ok(name),
    }
}

fn solvable(name: AgentName, position: &Position) -> Result<AgentName, AgentError> {
    let rules = position.rules();
    if rules.pieces() <= 2 && rules.with_pieces(4) == Ok(Rules::CLASSIC) {
        return Ok(name);
    }
    let cause = "a request can use exact only in classic games of one or two pieces; for other rules start the engine with exact and those rules";
    Err(AgentError::Unavailable(cause.to_owned()))
}
