//! [`Episodes`] as NumPy arrays: the one class under all three Python environments.

use crate::agents::Agent;
use crate::convert::{self, Arrays, Kind, from_json, invalid, raise};
use crate::episodes::{CHUNK, Episodes, Moment};
use crate::job::{self, Job};
use crate::position::Board;
use numpy::ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::ThreadPool;
use serde_json::json;

/// From here on the native step is shared among threads too.
const MANY_GAMES: usize = 8192;

/// Observations, masks, and the side to move.
type View<'py> = (Bound<'py, PyArray2<i8>>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray1<i64>>);
type Flags<'py> = Bound<'py, PyArray1<bool>>;
/// The actor's reward, every seat's, terminated, truncated, and the last view of games that were reset at once.
type Step<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray2<f32>>, Flags<'py>, Flags<'py>, Option<View<'py>>);

#[pyclass(module = "ludo_rl._native")]
pub struct Games {
    episodes: Episodes,
    as_inputs: bool,
    /// `None` where another thread would cost more than it saves.
    threads: Option<usize>,
    /// With the process that started it: a fork leaves the threads behind.
    pool: Option<(u32, ThreadPool)>,
}

impl Games {
    fn run<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut Episodes, bool) -> ludo_eval::Result<T> + Send,
    ) -> PyResult<T> {
        if let Some(threads) =
            self.threads.filter(|_| self.pool.as_ref().is_none_or(|(owner, _)| *owner != std::process::id()))
        {
            std::mem::forget(self.pool.replace((std::process::id(), job::pool(threads)?)));
        }
        let (episodes, pool) = (&mut self.episodes, &self.pool);
        py.detach(|| match pool {
            Some((_, pool)) => pool.install(|| work(episodes, true)),
            None => work(episodes, false),
        })
        .map_err(raise)
    }

    fn moments(&self) -> Vec<Moment> {
        (0..self.episodes.all.len()).map(|game| self.episodes.moment(game)).collect()
    }

    fn view_of<'py>(&self, py: Python<'py>, moments: &[Moment]) -> View<'py> {
        (
            convert::observations(moments, self.as_inputs).into_pyarray(py),
            Array2::from(Vec::from_iter(moments.iter().map(convert::mask))).into_pyarray(py),
            Array1::from_iter(moments.iter().map(|(position, _)| position.turn() as i64)).into_pyarray(py),
        )
    }

    fn ended(&self) -> impl Iterator<Item = (usize, Moment)> {
        self.episodes.all.iter().enumerate().filter_map(|(game, episode)| Some((game, episode.end?)))
    }

    fn mask_rows(&self) -> Array2<bool> {
        let mut masks = self.episodes.env.action_masks().to_owned();
        self.ended().for_each(|(game, end)| masks.row_mut(game).assign(&numpy::ndarray::aview1(&convert::mask(&end))));
        masks
    }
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
        let opponent = opponent.map(|agent| job.run(|caller| agent.spec(kind, caller))).transpose()?;
        let threads = (games > MANY_GAMES || opponent.is_some() && games > CHUNK && threads != 1).then_some(threads);
        let episodes = Episodes::new(games, kind, opponent, from_json(options)?).map_err(raise)?;
        Ok(Self { episodes, as_inputs, threads, pool: None })
    }

    /// Resets the games of `chosen`, each to its seed or, for a negative one, to the slot's next game.
    fn reset(&mut self, py: Python, seeds: PyReadonlyArray1<i64>, chosen: PyReadonlyArray1<bool>) -> PyResult<()> {
        let (seeds, chosen) = (seeds.as_array(), chosen.as_array());
        let games = (0..self.episodes.all.len()).zip(seeds).zip(chosen).filter(|(_, chosen)| **chosen);
        let one = |((game, &seed), _)| Ok((game, u64::try_from(seed).ok().map(convert::seed).transpose()?));
        let games = games.map(one).collect::<PyResult<Vec<_>>>()?;
        self.run(py, |episodes, in_parallel| episodes.reset(games.into_iter(), in_parallel))
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<i64>) -> PyResult<Step<'py>> {
        // A copy, because another Python thread could write to the array once the GIL is let go.
        let actions = actions.as_array().to_vec();
        let outcome = self.run(py, |episodes, in_parallel| episodes.step(&actions, in_parallel))?;
        let finals: Vec<Moment> = outcome.finals.into_iter().map(|(_, moment)| moment).collect();
        let rewards = Array2::from_shape_vec((actions.len(), self.episodes.players.count()), outcome.rewards);
        Ok((
            outcome.own_rewards.into_pyarray(py),
            rewards.expect("a reward a seat").into_pyarray(py),
            outcome.terminated.into_pyarray(py),
            outcome.truncated.into_pyarray(py),
            (!finals.is_empty()).then(|| self.view_of(py, &finals)),
        ))
    }

    fn view<'py>(&self, py: Python<'py>) -> View<'py> {
        if self.as_inputs {
            return self.view_of(py, &self.moments());
        }
        let env = &self.episodes.env;
        let mut observations = env.observations().to_owned();
        let mut turns = Array1::from_shape_fn(env.games(), |game| env.turn(game) as i64);
        for (game, (position, roll)) in self.ended() {
            observations.row_mut(game).iter_mut().zip(position.observation(roll)).for_each(|(cell, last)| *cell = last);
            turns[game] = position.turn() as i64;
        }
        (observations.into_pyarray(py), self.mask_rows().into_pyarray(py), turns.into_pyarray(py))
    }

    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<bool>> {
        self.mask_rows().into_pyarray(py)
    }

    /// The positions, and the rolls on the board: 0 once a game is over.
    fn positions<'py>(&self, py: Python<'py>) -> (Arrays<'py>, Bound<'py, PyArray1<i32>>) {
        let pips = |(position, roll): Moment| (position, if position.is_over() { 0 } else { i32::from(roll.get()) });
        let (positions, rolls): (Vec<_>, Vec<_>) = self.moments().into_iter().map(pips).unzip();
        (convert::arrays(py, &positions), rolls.into_pyarray(py))
    }

    fn board(&self, game: usize) -> PyResult<Board> {
        let games = self.episodes.all.len();
        let missing = || invalid(format!("there are games 0 to {}, not {game}", games - 1));
        (game < games).then(|| Board(self.episodes.moment(game).0)).ok_or_else(missing)
    }

    fn store(&self) -> String {
        json!(self.episodes.store()).to_string()
    }

    fn restore(&mut self, stored: &str) -> PyResult<()> {
        self.episodes.restore(from_json(stored)?).map_err(raise)
    }
}
