//! [`Episodes`] as NumPy arrays: the one class under all three Python environments.

use crate::agents::Agent;
use crate::convert::{self, Arrays, Kind, from_json};
use crate::errors::{invalid, raise};
use crate::interrupts::Interrupts;
use crate::job::{self, Job, TICK};
use crate::position::Board;
use ludo_eval::Monitor;
use ludo_eval::episodes::{Episodes, Options, View};
use numpy::ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::ThreadPool;
use serde_json::json;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

/// From here on the native step is shared among threads too.
const MANY_GAMES: usize = 8192;

/// Observations, masks, and the side to move.
type Seen<'py> = (Bound<'py, PyArray2<i8>>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray1<i64>>);
type Flags<'py> = Bound<'py, PyArray1<bool>>;
/// The actor's reward, every seat's, terminated, truncated, and the last view of games that were reset at once.
type Step<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray2<f32>>, Flags<'py>, Flags<'py>, Option<Seen<'py>>);

#[pyclass(module = "ludo_rl._native")]
pub struct Games {
    episodes: Episodes,
    as_inputs: bool,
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

    fn views(&self) -> Vec<View> {
        (0..self.episodes.games()).map(|game| self.episodes.view(game)).collect()
    }

    fn seen<'py>(&self, py: Python<'py>, views: &[View]) -> PyResult<Seen<'py>> {
        Ok((
            convert::observations(views, self.as_inputs)?.into_pyarray(py),
            convert::masks(views).into_pyarray(py),
            Array1::from_iter(views.iter().map(|view| view.position.turn() as i64)).into_pyarray(py),
        ))
    }

    fn mask_rows(&self) -> Array2<bool> {
        let mut masks = self.episodes.env().action_masks().to_owned();
        self.episodes.ended().for_each(|(game, end)| masks.row_mut(game).assign(&numpy::ndarray::aview1(&end.mask())));
        masks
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
        opponent: Option<Agent>,
        options: &str,
        as_inputs: bool,
        threads: usize,
        job: Job,
    ) -> PyResult<Self> {
        if opponent.as_ref().is_some_and(Agent::is_callback) {
            return Err(invalid(
                "an environment's opponent is a name or an Evaluator; to play a Policy, use opponent=None",
            ));
        }
        let kind = kind.read()?;
        let interrupts = Arc::new(Interrupts::default());
        let heard = interrupts.clone();
        let stop = Arc::new(move || heard.should_stop());
        let opponent =
            opponent.map(|agent| job.run(|caller| agent.spec(kind, &caller.stopped_later_by(stop)))).transpose()?;
        let is_worth_threads = games > MANY_GAMES || opponent.is_some() && games > Episodes::CHUNK && threads != 1;
        let mut options: Options = from_json(options)?;
        options.parallel = is_worth_threads;
        let episodes = Episodes::new(games, kind, opponent, options).map_err(raise)?;
        Ok(Self { episodes, as_inputs, threads: is_worth_threads.then_some(threads), pool: None, interrupts })
    }

    /// Resets the games of `chosen`, each to its seed or, for a negative one, to the slot's next game.
    fn reset(&mut self, py: Python, seeds: PyReadonlyArray1<i64>, chosen: PyReadonlyArray1<bool>) -> PyResult<()> {
        let (seeds, chosen) = (seeds.as_array(), chosen.as_array());
        let games = (0..self.episodes.games()).zip(seeds).zip(chosen).filter(|(_, chosen)| **chosen);
        let one = |((game, &seed), _)| Ok((game, u64::try_from(seed).ok().map(convert::seed).transpose()?));
        let games = games.map(one).collect::<PyResult<Vec<_>>>()?;
        self.run(py, |episodes, monitor| episodes.reset(games.into_iter(), monitor))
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
        if self.as_inputs {
            return self.seen(py, &self.views());
        }
        let env = self.episodes.env();
        let mut observations = convert::zeros(env.games(), self.observation_length())?;
        observations.assign(&env.observations());
        let mut turns = Array1::from_shape_fn(env.games(), |game| env.turn(game) as i64);
        for (game, end) in self.episodes.ended() {
            observations.row_mut(game).iter_mut().zip(end.observation()).for_each(|(cell, last)| *cell = last);
            turns[game] = end.position.turn() as i64;
        }
        Ok((observations.into_pyarray(py), self.mask_rows().into_pyarray(py), turns.into_pyarray(py)))
    }

    /// The first game, as `seat` sees it.
    fn view_of_seat<'py>(&self, py: Python<'py>, seat: usize) -> PyResult<Seen<'py>> {
        self.seen(py, &[View { seat, ..self.episodes.view(0) }])
    }

    fn observation_length(&self) -> usize {
        convert::observation_length(&self.episodes.view(0), self.as_inputs)
    }

    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<bool>> {
        self.mask_rows().into_pyarray(py)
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
