//! The forms that an agent takes in Python, and evaluators held in memory.

use crate::callbacks::{Callback, Policy, PooledSearch, ValueFunction};
use crate::convert::{self, Batch, Kind, invalid, raise};
use crate::job::{Caller, Job};
use crate::position::Board;
use ludo_agents::{AgentError, AgentName, AgentSpec, Chance, Evaluator, Lookahead, Network, Searcher, Source};
use ludo_env::{Players, Position, Rules};
use ludo_eval::{Error, Library, Monitor, Result};
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;

/// Positions that a thread evaluates between two looks for Ctrl-C, when it does not search.
const CHUNK: usize = 4096;

#[derive(Clone)]
enum Form {
    Name(String),
    Loaded { name: String, loaded: Loaded, lookahead: Lookahead },
    Policy { name: String, function: Arc<Py<PyAny>>, as_inputs: bool },
    Value { name: String, function: Arc<Py<PyAny>>, win_chances: bool, lookahead: Lookahead },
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

    fn check(&self, name: &str, rules: Rules, players: Players) -> Result<()> {
        let (own_rules, own_players) = (self.rules, self.players);
        if players != own_players {
            Err(Error::WrongCall(format!("{name} plays {own_players} players, not {players}")))
        } else if self.network.is_none() && rules.with_play_on(false) != own_rules.with_play_on(false) {
            Err(Error::WrongCall(format!("{name} is exact under the rules \"{own_rules}\", not \"{rules}\"")))
        } else {
            Ok(())
        }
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
            Form::Loaded { name, loaded, lookahead } => {
                loaded.check(name, rules, players)?;
                if let Some(network) = &loaded.network {
                    Library::new(caller).warn_of_other_rules(name, network, rules);
                }
                AgentSpec::searching(name, loaded.evaluator.clone(), *lookahead)
            }
            Form::Policy { name, function, as_inputs } => {
                let policy = Policy { callback: callback(function), as_inputs: *as_inputs };
                AgentSpec::new(name, "unversioned", move || policy.clone())
            }
            &Form::Value { ref name, ref function, win_chances, lookahead } => {
                let function = ValueFunction { callback: callback(function), win_chances };
                AgentSpec::new(name, "unversioned", move || PooledSearch::new(function.clone(), lookahead))
            }
        })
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

    fn network(&self) -> PyResult<&Network> {
        self.loaded()?.network.as_deref().ok_or_else(|| invalid("exact is no network, and has no file"))
    }
}

#[pymethods]
impl Agent {
    #[staticmethod]
    fn named(name: String) -> Self {
        Self(Form::Name(name))
    }

    #[staticmethod]
    fn policy(name: String, function: Py<PyAny>, as_inputs: bool) -> Self {
        Self(Form::Policy { name, function: function.into(), as_inputs })
    }

    #[staticmethod]
    fn value(name: String, function: Py<PyAny>, win_chances: bool, depth: usize) -> PyResult<Self> {
        Ok(Self(Form::Value { name, function: function.into(), win_chances, lookahead: lookahead(depth)? }))
    }

    /// Loads `net`, `exact`, a file or a run's folder. `None` for a name that is none of these.
    #[staticmethod]
    fn load(name: String, kind: Kind, job: Job) -> PyResult<Option<Self>> {
        let ((rules, players), parsed) = (kind.read()?, name.parse::<AgentName>().map_err(raise)?);
        let (loaded, usual) = match parsed.source() {
            Source::Exact => {
                let evaluator =
                    job.run(|caller| Library::new(caller).judge(Some(&name), rules, players))?.evaluator().clone();
                (Loaded { evaluator, network: None, rules, players }, Lookahead::GREEDY)
            }
            Source::Net | Source::NetV1 | Source::Path(_) => {
                (Loaded::of(job.run(|caller| Library::new(caller).network(&name, rules, players))?), Lookahead::DEFAULT)
            }
            _ => return Ok(None),
        };
        Ok(Some(Self(Form::Loaded { name, loaded, lookahead: parsed.lookahead().unwrap_or(usual) })))
    }

    /// An evaluator's file, searched as the `@` in `name` says.
    #[staticmethod]
    fn from_bytes(name: String, bytes: &[u8]) -> PyResult<Self> {
        let network = Network::from_bytes(bytes).map_err(|cause| invalid(format!("cannot use {name}: {cause}")))?;
        Self(Form::Loaded { name: String::new(), loaded: Loaded::of(network.into()), lookahead: Lookahead::DEFAULT })
            .renamed(name)
    }

    /// The same evaluator, searched as the `@` in `name` says.
    fn renamed(&self, name: String) -> PyResult<Self> {
        let lookahead = name.parse::<AgentName>().map_err(raise)?.lookahead().unwrap_or(Lookahead::DEFAULT);
        Ok(Self(Form::Loaded { name, loaded: self.loaded()?.clone(), lookahead }))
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
        let bytes = if as_onnx { ludo_train::try_to_onnx(self.network()?).map_err(raise)? } else { self.file_bytes()? };
        Library::export(&path, &bytes).map_err(raise)
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        batch: Batch,
        kind: Kind,
        depth: usize,
        job: Job,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (loaded, (rules, players)) = (self.loaded()?, kind.read()?);
        loaded.check("this evaluator", rules, players).map_err(raise)?;
        let (positions, searcher) = (batch.read(rules)?, Searcher::new(loaded.evaluator.clone(), lookahead(depth)?));
        let (chunk, mut values) = (CHUNK >> (4 * (depth - 1)).min(12), vec![[0.0; 4]; positions.len()]);
        let judge = |searcher: &mut Searcher, positions: &[Position], values: &mut [[f32; 4]]| {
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
        Ok(Array2::from_shape_fn((values.len(), players.count()), |(row, seat)| values[row][seat]).into_pyarray(py))
    }

    fn move_values(&self, py: Python, board: Board, roll: i64, depth: usize) -> PyResult<Vec<Option<f32>>> {
        let (loaded, position, roll) = (self.loaded()?, board.0, convert::roll(roll)?);
        loaded.check("this evaluator", position.rules(), position.players()).map_err(raise)?;
        let mut searcher = Searcher::new(loaded.evaluator.clone(), lookahead(depth)?);
        let values = py.detach(|| searcher.move_values(&position, roll));
        Ok(values[..position.rules().pieces()]
            .iter()
            .map(|values| values.map(|values| values[position.turn()]))
            .collect())
    }
}

/// The piece that `agent` moves in each position with its roll, or -1 where none can.
#[pyfunction]
pub fn choose(agent: Agent, batch: Batch, rolls: Vec<i64>, kind: Kind, seed: u64, job: Job) -> PyResult<Vec<i64>> {
    let (kind, mut chance) = (kind.read()?, Chance::new(convert::seed(seed)?));
    let (positions, rolls) = (batch.read(kind.0)?, rolls.into_iter().map(convert::roll).collect::<PyResult<Vec<_>>>()?);
    job.run(|caller| {
        let mut agent = agent.spec(kind, caller)?.instantiate();
        let decisions = positions.iter().zip(rolls).take_while(|_| !caller.should_stop());
        let pieces = decisions
            .map(|(position, roll)| Ok(agent.act(position, roll, &mut chance)?.map_or(-1, |piece| piece as i64)));
        Ok(pieces.collect::<std::result::Result<_, AgentError>>()?)
    })
}
