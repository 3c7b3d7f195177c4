//! [`Episodes`] as NumPy arrays: the one class under all three Python environments.

use crate::agents::Agent;
use crate::convert::{self, Arrays, Kind, from_json};
use crate::errors::{invalid, raise};
use crate::interrupts::{Interrupts, TICK};
use crate::job::{self, Job};
use crate::observations::{self, Observation};
use crate::position::Board;
use ludo_agents::Pool;
use ludo_env::{Players, Rules};
use ludo_eval::Monitor;
use ludo_eval::episodes::{Episodes, Options, View};
use numpy::ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::ThreadPool;
use serde_json::json;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

/// Observations, masks, and the side to move.
type Seen<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray1<i64>>);
type Flags<'py> = Bound<'py, PyArray1<bool>>;
/// The actor's reward, every seat's, terminated, truncated, and the last view of games that were reset at once.
type Step<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray2<f32>>, Flags<'py>, Flags<'py>, Option<Seen<'py>>);

#[pyclass(module = "ludo_rl._native")]
pub struct Games {
    episodes: Episodes,
    observation: Observation,
    /// `None` where another thread would cost more than it saves.
    threads: Option<usize>,
    /// With the process that started it: a fork leaves the threads behind.
    pool: Option<(u32, ThreadPool)>,
    interrupts: Arc<Interrupts>,
}

impl Games {
    fn run<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut Episodes, &dyn Monitor) -> ludo_eval::Result<T> + Send,
    ) -> PyResult<T> {
        if let Some(threads) =
            self.threads.filter(|_| self.pool.as_ref().is_none_or(|(owner, _)| *owner != std::process::id()))
        {
            std::mem::forget(self.pool.replace((std::process::id(), job::pool(threads)?)));
        }
        let Self { episodes, pool, interrupts, .. } = self;
        let interrupts = &**interrupts;
        let result = py.detach(|| match pool {
            Some((_, pool)) => while_listening(pool, interrupts, || work(episodes, interrupts)),
            None => work(episodes, interrupts),
        });
        interrupts.take().map_or_else(|| result.map_err(raise), Err)
    }

    fn game(&self) -> (Rules, Players) {
        (self.episodes.rules(), self.episodes.players())
    }

    fn views(&self) -> Vec<View> {
        (0..self.episodes.games()).map(|game| self.episodes.view(game)).collect()
    }

    fn seen<'py>(&self, py: Python<'py>, views: &[View]) -> PyResult<Seen<'py>> {
        Ok((
            self.observation.of(py, views.iter().copied(), self.game())?,
            observations::masks(views).into_pyarray(py),
            Array1::from_iter(views.iter().map(|view| view.position.turn() as i64)).into_pyarray(py),
        ))
    }
}

/// Runs `work` on `pool`, while this thread looks for Ctrl-C.
fn while_listening<T: Send>(pool: &ThreadPool, interrupts: &Interrupts, work: impl FnOnce() -> T + Send) -> T {
    let mut result = None;
    let (running, ended) = mpsc::channel::<()>();
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            let _until_it_ends = running;
            result = Some(work());
        });
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            interrupts.should_stop();
        }
    });
    result.expect("the work has ended")
}

#[pymethods]
impl Games {
    #[new]
    fn new(
        games: usize,
        kind: Kind,
        opponents: Option<Vec<(Agent, f64)>>,
        options: &str,
        observation: &str,
        threads: usize,
        job: Job,
    ) -> PyResult<Self> {
        let kind = kind.read()?;
        let observation = observation.parse::<Observation>().map_err(invalid)?;
        observation.shape(kind)?;
        let interrupts = Arc::new(Interrupts::default());
        // A callback must run on Python's own thread.
        let has_callback = opponents.iter().flatten().any(|(agent, _)| agent.is_callback());
        let pool_of = |weighted: Vec<(Agent, f64)>| {
            job.run(|caller| {
                let caller = caller.outliving(interrupts.clone());
                let members = weighted.iter().map(|(agent, weight)| Ok((agent.spec(kind, &caller)?, *weight)));
                Ok(Pool::new(members.collect::<ludo_eval::Result<_>>()?)?)
            })
        };
        let opponents = opponents.map(pool_of).transpose()?;
        let mut options: Options = from_json(options)?;
        options.parallel = !has_callback;
        let episodes = Episodes::new(games, kind, opponents, options).map_err(raise)?;
        let is_worth_threads = !has_callback && episodes.is_worth_threads();
        Ok(Self { episodes, observation, threads: is_worth_threads.then_some(threads), pool: None, interrupts })
    }

    /// Resets the games of `chosen`, each to its seed or, for a negative one, to the slot's next game.
    /// `starts` has a position for every game.
    fn reset(
        &mut self,
        py: Python,
        seeds: PyReadonlyArray1<i64>,
        chosen: PyReadonlyArray1<bool>,
        starts: Option<Vec<Board>>,
    ) -> PyResult<()> {
        let (seeds, chosen) = (seeds.as_array(), chosen.as_array());
        let games = (0..self.episodes.games()).zip(seeds).zip(chosen).filter(|(_, chosen)| **chosen);
        let one = |((game, &seed), _)| Ok((game, u64::try_from(seed).ok().map(convert::seed).transpose()?));
        let games = games.map(one).collect::<PyResult<Vec<_>>>()?.into_iter();
        self.run(py, |episodes, monitor| match starts {
            Some(starts) => episodes.reset_at(games.map(|(game, seed)| (game, seed, starts[game].0))),
            None => episodes.reset(games, monitor),
        })
    }

    /// Gives each game the rolls of its seed from the next roll on.
    fn reseed(&mut self, seeds: PyReadonlyArray1<i64>) -> PyResult<()> {
        let seeds = seeds.as_array().iter().map(|&seed| convert::seed(seed as u64)).collect::<PyResult<Vec<_>>>()?;
        self.episodes.reseed((0..self.episodes.games()).zip(seeds));
        Ok(())
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<i64>) -> PyResult<Step<'py>> {
        // A copy, because another Python thread could write to the array once the GIL is let go.
        let actions = actions.as_array().to_vec();
        let outcome = self.run(py, |episodes, monitor| episodes.step(&actions, monitor))?;
        let finals: Vec<View> = outcome.finals.into_iter().map(|(_, view)| view).collect();
        let rewards = Array2::from_shape_vec((actions.len(), self.episodes.players().count()), outcome.rewards);
        Ok((
            outcome.own_rewards.into_pyarray(py),
            rewards.expect("a reward a seat").into_pyarray(py),
            outcome.terminated.into_pyarray(py),
            outcome.truncated.into_pyarray(py),
            (!finals.is_empty()).then(|| self.seen(py, &finals)).transpose()?,
        ))
    }

    fn view<'py>(&self, py: Python<'py>) -> PyResult<Seen<'py>> {
        let episodes = &self.episodes;
        let observations = if self.observation == Observation::Position {
            let mut rows = observations::zeros(episodes.games(), self.observation_shape()?[0])?;
            episodes.write_observations(rows.as_slice_mut().expect("the rows are contiguous"));
            rows.into_pyarray(py).into_any()
        } else {
            self.observation.of(py, (0..episodes.games()).map(|game| episodes.view(game)), self.game())?
        };
        let turns = Array1::from_iter(episodes.turns().map(|turn| turn as i64));
        Ok((observations, self.masks(py), turns.into_pyarray(py)))
    }

    /// The first game, as `seat` sees it.
    fn view_of_seat<'py>(&self, py: Python<'py>, seat: usize) -> PyResult<Seen<'py>> {
        self.seen(py, &[View { seat, ..self.episodes.view(0) }])
    }

    fn observation_shape(&self) -> PyResult<Vec<usize>> {
        self.observation.shape(self.game())
    }

    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<bool>> {
        Array2::from(self.episodes.masks()).into_pyarray(py)
    }

    /// The positions, and the rolls on the board: 0 once a game is over.
    fn positions<'py>(&self, py: Python<'py>) -> (Arrays<'py>, Bound<'py, PyArray1<i32>>) {
        let pips = |view: View| (view.position, if view.position.is_over() { 0 } else { i32::from(view.roll.get()) });
        let (positions, rolls): (Vec<_>, Vec<_>) = self.views().into_iter().map(pips).unzip();
        (convert::arrays(py, &positions), rolls.into_pyarray(py))
    }

    fn board(&self, game: usize) -> PyResult<Board> {
        let games = self.episodes.games();
        let missing = || invalid(format!("there are games 0 to {}, not {game}", games - 1));
        (game < games).then(|| Board(self.episodes.view(game).position)).ok_or_else(missing)
    }

    fn store(&self) -> String {
        json!(self.episodes.store()).to_string()
    }

    fn restore(&mut self, stored: &str) -> PyResult<()> {
        self.episodes.restore(from_json(stored)?).map_err(raise)
    }
}
