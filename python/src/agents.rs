//! The forms that an agent takes in Python, and evaluators held in memory.

use crate::callbacks::{Callback, CheckedSearch, Policy, ValueFunction};
use crate::convert::{self, Batch, Kind};
use crate::errors::{invalid, raise};
use crate::job::{Caller, Job};
use crate::observations::Observation;
use crate::position::Board;
use ludo_agents::{
    AgentName, AgentSpec, Chance, Evaluator, GameChoice, Lookahead, Network, Scope, Searcher, Skill, Source,
};
use ludo_env::{Players, Position, Rules};
use ludo_eval::{Guests, Library, Monitor, Result, Silent, Solution};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// Positions that are evaluated, or handed to a callback, between two looks for Ctrl-C.
const CHUNK: usize = 4096;

#[derive(Clone)]
enum Form {
    Name(String),
    Loaded { name: AgentName, loaded: Loaded },
    Program { command: String, version: Option<String>, move_time: Duration },
    Policy { label: Label, function: Arc<Py<PyAny>>, observation: Option<Observation> },
    Value { label: Label, function: Arc<Py<PyAny>>, win_chances: bool, lookahead: Lookahead },
}

/// A function's name, and the version that its owner vouches for.
#[derive(Clone, FromPyObject)]
struct Label(String, Option<String>);

impl Label {
    fn spec<A: ludo_agents::Agent + 'static>(&self, make: impl Fn() -> A + Send + Sync + 'static) -> AgentSpec {
        AgentSpec::new(&self.0, self.version(), make)
    }

    fn version(&self) -> &str {
        self.1.as_deref().unwrap_or(AgentSpec::UNVERSIONED)
    }
}

#[derive(Clone)]
struct Loaded {
    evaluator: Arc<dyn Evaluator>,
    /// `None` for a solved game.
    network: Option<Arc<Network>>,
    rules: Rules,
    players: Players,
}

impl Loaded {
    fn of(network: Arc<Network>) -> Self {
        Self { rules: network.rules(), players: network.players(), evaluator: network.clone(), network: Some(network) }
    }

    /// A solved game drops an option that changes nothing, and this keeps the rules as they were asked for.
    fn scope(&self) -> Option<Scope> {
        self.evaluator.scope().map(|scope| Scope { rules: self.rules, ..scope })
    }
}

/// An agent that is not yet tied to one job.
#[pyclass(frozen, from_py_object, module = "ludo_rl._native")]
#[derive(Clone)]
pub struct Agent(Form);

fn lookahead(depth: usize) -> PyResult<Lookahead> {
    Lookahead::new(depth).map_err(raise)
}

impl Agent {
    pub fn spec(&self, (rules, players): (Rules, Players), caller: &Caller) -> Result<AgentSpec> {
        let callback = |function: &Arc<Py<PyAny>>| Callback { function: function.clone(), caller: caller.clone() };
        Ok(match &self.0 {
            Form::Name(name) => Library::new(caller).agent(name, rules, players)?,
            Form::Loaded { name, loaded } => {
                name.searching(Library::new(caller).playing(name.base(), loaded.evaluator.clone(), rules, players)?)
            }
            Form::Program { command, version, move_time } => {
                let library = Library::new(caller).with_move_time(*move_time).with_program_version(version.as_deref());
                library.agent(&format!("cmd:{command}"), rules, players)?
            }
            Form::Policy { label, function, observation } => {
                let policy = Policy { callback: callback(function), observation: *observation };
                label.spec(move || policy.clone()).with_setting(observation.map_or("whole", Observation::name))
            }
            &Form::Value { ref label, win_chances, lookahead, .. } => {
                let function = self.value_function(caller).expect("it is one");
                let spec = label.spec(move || CheckedSearch::new(function.clone(), lookahead));
                spec.with_setting(lookahead).with_setting(if win_chances { "chances" } else { "scores" })
            }
        })
    }

    /// Its name, and the games that it was made for, unless it plays any.
    pub fn scope(&self) -> Result<Option<(String, Scope)>> {
        let named = |name: &AgentName, scope: Option<Scope>| scope.map(|scope| (name.base().to_owned(), scope));
        Ok(match &self.0 {
            Form::Name(name) => {
                let name = name.parse()?;
                named(&name, Library::new(&Silent).scope(&name)?)
            }
            Form::Loaded { name, loaded } => named(name, loaded.scope()),
            _ => None,
        })
    }

    fn value_function(&self, caller: &Caller) -> Option<ValueFunction> {
        let Form::Value { label, function, win_chances, .. } = &self.0 else { return None };
        let callback = Callback { function: function.clone(), caller: caller.clone() };
        Some(ValueFunction { callback, win_chances: *win_chances, version: label.version().to_owned() })
    }

    /// A name for it in a library that has `guests`. `label` is its part in the job.
    pub fn name_among(&self, guests: &mut Guests, label: &str, caller: &Caller) -> Result<String> {
        Ok(match &self.0 {
            Form::Name(name) => name.clone(),
            Form::Loaded { name, loaded: Loaded { network: Some(network), .. } } => {
                guests.add_network(label, network.clone()) + name.suffix()
            }
            Form::Loaded { name, loaded } => {
                let search = name.lookahead().unwrap_or(Lookahead::GREEDY);
                format!("{}{search}", guests.add_evaluator(label, loaded.evaluator.clone()))
            }
            Form::Value { lookahead, .. } => {
                let function = self.value_function(caller).expect("it is one");
                format!("{}{lookahead}", guests.add_evaluator(label, Arc::new(function)))
            }
            // These play any game.
            Form::Program { .. } | Form::Policy { .. } => {
                guests.add_agent(label, self.spec((Rules::CLASSIC, Players::TWO), caller)?)
            }
        })
    }

    /// Runs `work` with its name, in a library that knows it by that. `label` is its part in the job.
    pub fn as_guest<T>(
        &self,
        label: &str,
        caller: &Caller,
        work: impl FnOnce(String, &Library) -> Result<T>,
    ) -> Result<T> {
        let mut guests = Guests::default();
        let name = self.name_among(&mut guests, label, caller)?;
        work(name, &Library::new(caller).with_guests(&guests))
    }

    pub fn of_network(name: &str, network: Network) -> PyResult<Self> {
        Ok(Self(Form::Loaded { name: name.parse().map_err(raise)?, loaded: Loaded::of(network.into()) }))
    }

    pub fn is_callback(&self) -> bool {
        matches!(self.0, Form::Policy { .. } | Form::Value { .. })
    }

    fn loaded(&self) -> PyResult<&Loaded> {
        match &self.0 {
            Form::Loaded { loaded, .. } => Ok(loaded),
            _ => Err(invalid("this agent is no evaluator")),
        }
    }

    /// A judge's search of `depth`, or else the one in its name, or else the `usual`.
    fn searcher(&self, depth: Option<usize>, usual: Lookahead) -> PyResult<Searcher> {
        let named = if let Form::Loaded { name, .. } = &self.0 { name.lookahead() } else { None };
        let lookahead = depth.map(lookahead).transpose()?.or(named).unwrap_or(usual);
        Ok(Searcher::new(self.loaded()?.evaluator.clone(), lookahead).into_judge())
    }

    /// The search that judges the game of `position`.
    pub fn judge(&self, position: &Position, depth: Option<usize>) -> PyResult<Searcher> {
        self.judge_or(position, depth, Lookahead::DEFAULT)
    }

    fn judge_or(&self, position: &Position, depth: Option<usize>, usual: Lookahead) -> PyResult<Searcher> {
        let game = GameChoice::of_position(position, None).with("this evaluator", self.loaded()?.scope());
        game.decide().map_err(raise)?;
        self.searcher(depth, usual)
    }

    pub fn network(&self) -> PyResult<&Network> {
        self.loaded()?
            .network
            .as_deref()
            .ok_or_else(|| invalid("exact is no network: it has no file, and plays only its own game"))
    }
}

/// [`Agent::as_guest`], for a judge that may be left out.
pub fn with_judge<T>(
    judge: Option<&Agent>,
    caller: &Caller,
    work: impl FnOnce(Option<String>, &Library) -> Result<T>,
) -> Result<T> {
    match judge {
        Some(judge) => judge.as_guest("judge", caller, |name, library| work(Some(name), library)),
        None => work(None, &Library::new(caller)),
    }
}

#[pymethods]
impl Agent {
    #[staticmethod]
    fn named(name: String) -> Self {
        Self(Form::Name(name))
    }

    #[staticmethod]
    fn program(command: String, version: Option<String>, move_seconds: f64) -> PyResult<Self> {
        let move_time = Duration::try_from_secs_f64(move_seconds).ok().filter(|time| !time.is_zero());
        let move_time = move_time.ok_or_else(|| invalid(format!("move_seconds is above 0, not {move_seconds}")))?;
        Ok(Self(Form::Program { command, version, move_time }))
    }

    #[staticmethod]
    fn policy(label: Label, function: Py<PyAny>, observation: Option<&str>) -> PyResult<Self> {
        Ok(Self(Form::Policy {
            label,
            function: function.into(),
            observation: observation.map(str::parse).transpose().map_err(invalid)?,
        }))
    }

    #[staticmethod]
    fn value(label: Label, function: Py<PyAny>, win_chances: bool, depth: usize, skill: i64) -> PyResult<Self> {
        let lookahead = lookahead(depth)?.with_skill(Skill::new(skill).map_err(raise)?);
        if lookahead.skill() != Skill::BEST && !win_chances {
            return Err(invalid("a skill needs win chances; say win_chances=True if the function gives them"));
        }
        Ok(Self(Form::Value { label, function: function.into(), win_chances, lookahead }))
    }

    /// Loads `net`, `exact`, a file or a run's folder. `None` for a name that is none of these.
    #[staticmethod]
    fn load(name: String, kind: Kind, job: Job) -> PyResult<Option<Self>> {
        let (rules, players) = kind.read()?;
        job.run(|caller| {
            let name = Library::new(caller).parse(&name)?;
            let loaded = match name.source() {
                Source::Exact => {
                    let evaluator = Arc::new(Solution::at_hand(rules, players, caller)?);
                    Loaded { evaluator, network: None, rules, players }
                }
                Source::Net | Source::NetV1 | Source::Path(_) => {
                    Loaded::of(Library::new(caller).network_of(&name, rules, players)?)
                }
                _ => return Ok(None),
            };
            Ok(Some(Self(Form::Loaded { name, loaded })))
        })
    }

    /// An evaluator's file, searched as the `@` in `name` says, and with `rules` as its own.
    #[staticmethod]
    fn from_bytes(name: String, bytes: &[u8], rules: Option<&str>) -> PyResult<Self> {
        let network = Network::from_bytes(bytes).map_err(|cause| invalid(format!("cannot use {name}: {cause}")))?;
        let rules: Option<Rules> = rules.map(convert::from_json).transpose()?;
        Self::of_network(&name, rules.map(|rules| network.put_under(rules)).unwrap_or(network))
    }

    /// The same network with `rules` as its own, whether it knows them or not.
    fn under(&self, rules: &str) -> PyResult<Self> {
        let Form::Loaded { name, .. } = &self.0 else { return Err(invalid("this agent is no evaluator")) };
        let (rules, network): (Rules, _) = (convert::from_json(rules)?, self.network()?);
        rules.check(network.players()).map_err(invalid)?;
        Self::of_network(&name.to_string(), network.put_under(rules))
    }

    /// The same evaluator, searched as the `@` in `name` says.
    fn renamed(&self, name: String) -> PyResult<Self> {
        Ok(Self(Form::Loaded { name: name.parse().map_err(raise)?, loaded: self.loaded()?.clone() }))
    }

    /// An evaluator's rules, players and version, and whether it is a network.
    fn about(&self) -> PyResult<(String, usize, String, bool)> {
        let Loaded { evaluator, network, rules, players } = self.loaded()?;
        Ok((json!(rules).to_string(), players.count(), evaluator.version(), network.is_some()))
    }

    fn file_bytes(&self) -> PyResult<Vec<u8>> {
        Ok(self.network()?.to_bytes())
    }

    fn save(&self, path: PathBuf, as_onnx: bool) -> PyResult<()> {
        let (stored, rules) = (self.network()?.as_stored(), self.network()?.rules());
        if !stored.suits(rules) {
            let own = stored.rules();
            return Err(invalid(format!("it was trained under the rules \"{own}\", and exporting cannot change that")));
        }
        let bytes =
            if as_onnx { self.network()?.to_onnx().map_err(invalid)? } else { self.network()?.for_export().to_bytes() };
        Library::export(&path, &bytes).map_err(raise)
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        batch: Batch,
        kind: Kind,
        depth: Option<usize>,
        job: Job,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (rules, players) = kind.read()?;
        let positions = batch.read(rules)?;
        let as_array = |values: Vec<ludo_agents::Values>| {
            Ok(Array2::from_shape_fn((values.len(), players.count()), |(row, seat)| values[row][seat]).into_pyarray(py))
        };
        if let Form::Value { lookahead: own, .. } = self.0 {
            let lookahead = depth.map(lookahead).transpose()?.unwrap_or(own);
            let search =
                |caller: &Caller| Searcher::new(Arc::new(self.value_function(caller).expect("it is one")), lookahead);
            return as_array(job.run(|caller| Ok(search(caller).evaluate_many(&positions)))?);
        }
        if !self.loaded()?.scope().is_some_and(|scope| scope.players == players && scope.covers(rules)) {
            job.run(|caller| self.spec((rules, players), caller).map(drop))?;
        }
        let searcher = self.searcher(depth, Lookahead::GREEDY)?;
        let depth = searcher.lookahead().depth();
        let (chunk, mut values) = (CHUNK >> (4 * (depth - 1)).min(12), vec![Default::default(); positions.len()]);
        let judge = |searcher: &mut Searcher, positions: &[Position], values: &mut [ludo_agents::Values]| {
            positions.iter().zip(values).for_each(|(position, values)| *values = searcher.evaluate(position));
        };
        if positions.len() <= chunk {
            py.detach(|| judge(&mut searcher.clone(), &positions, &mut values));
        } else {
            job.run(|caller| {
                let chunks = positions.par_chunks(chunk).zip(values.par_chunks_mut(chunk));
                let wanted = chunks.take_any_while(|_| !caller.should_stop());
                wanted.for_each_with(searcher, |searcher, (positions, values)| judge(searcher, positions, values));
                Ok(())
            })?;
        }
        as_array(values)
    }

    /// The same for one position of a game that this evaluator knows.
    fn evaluate_one<'py>(
        &self,
        py: Python<'py>,
        board: Board,
        depth: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let position = board.0;
        let mut searcher = self.judge_or(&position, depth, Lookahead::GREEDY)?;
        let values = py.detach(|| searcher.evaluate(&position));
        Ok(PyArray1::from_slice(py, &values[..position.players().count()]))
    }

    fn move_values(&self, py: Python, board: Board, roll: i64, depth: Option<usize>) -> PyResult<Vec<Option<f32>>> {
        let position = board.0;
        let roll = convert::roll(&position, roll)?;
        let mut searcher = self.judge(&position, depth)?;
        let values = py.detach(|| searcher.move_values(&position, roll));
        Ok(values[..position.rules().pieces()]
            .iter()
            .map(|values| values.map(|values| values[position.turn()]))
            .collect())
    }
}

/// The rules as JSON and the players of the game that is meant, given what was asked for, the `agents`, and any positions
/// that are in hand.
#[pyfunction]
pub fn decide_game(
    agents: Vec<Agent>,
    rules: Option<&str>,
    players: Option<i64>,
    in_hand: Option<Kind>,
) -> PyResult<(String, usize)> {
    let rules = rules.map(convert::from_json).transpose()?;
    let mut choice = GameChoice::asked(rules, players.map(Players::try_from).transpose().map_err(invalid)?);
    if let Some((rules, players)) = in_hand.as_ref().map(Kind::read).transpose()? {
        choice = choice.holding("the position", rules, players);
    }
    let scopes = agents.iter().map(Agent::scope).collect::<Result<Vec<_>>>().map_err(raise)?;
    let choice = scopes.iter().flatten().fold(choice, |choice, (name, scope)| choice.with(name, Some(*scope)));
    let (rules, players) = choice.decide().map_err(raise)?;
    Ok((json!(rules).to_string(), players.count()))
}

/// The piece that `agent` moves in each position with its roll, or -1 where none can.
#[pyfunction]
pub fn choose(agent: Agent, batch: Batch, rolls: Vec<i64>, kind: Kind, seed: u64, job: Job) -> PyResult<Vec<i64>> {
    let kind = kind.read()?;
    let mut chance = Chance::new(convert::seed(seed)?);
    let mut pieces = Vec::new();
    let mut rows = Vec::new();
    let mut decisions = Vec::new();
    for (position, pips) in batch.read(kind.0)?.into_iter().zip(rolls) {
        let roll = convert::roll_in(&position, pips)?;
        let movable = position.options().movable(roll);
        if movable.len() > 1 {
            rows.push(pieces.len());
            decisions.push((position, roll));
        }
        pieces.push(movable.first().map_or(-1, |piece| piece as i64));
    }
    job.run(|caller| {
        let mut agent = agent.spec(kind, caller)?.instantiate();
        let at_once = if agent.batch_size() > 1 { CHUNK } else { 1 };
        for (rows, decisions) in
            rows.chunks(at_once).zip(decisions.chunks(at_once)).take_while(|_| !caller.should_stop())
        {
            let chosen = agent.choose_many(decisions, &mut chance)?;
            rows.iter().zip(chosen).for_each(|(&row, piece)| pieces[row] = piece as i64);
        }
        agent.finish()?;
        Ok(pieces)
    })
}
