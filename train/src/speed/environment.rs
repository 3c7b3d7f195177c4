//! Rolls a second through the vector environment's public `step`.

use super::{Bench, TURNS, check, median};
use ludo_agents::Chance;
use ludo_env::{Game, VectorEnv};
use ludo_jobs::{Error, Result};
use rayon::prelude::*;
use serde::Serialize;
use std::time::{Duration, Instant};

/// Slots that the scalar rules follow as a check.
const SHADOWED: usize = 8;
/// Untimed steps, after which games are at all stages and ending at their usual rate.
const WARM_UP_STEPS: usize = 600;
const CHUNK: usize = 4096;

/// The vector environment's throughput, on all threads of the current pool.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnvSpeed {
    /// Rolls a second with the real die, masks, rewards and auto-reset. Choosing the actions is not timed.
    pub env_steps_per_second: f64,
    /// The same with observations written too.
    pub env_steps_per_second_with_observations: f64,
    /// The games stepped at once.
    pub env_games: usize,
    /// Timed rolls over the games that ended among them.
    pub env_mean_rolls: f64,
    /// The memory that a game takes, without observations.
    pub env_bytes_a_game: f64,
}

struct RandomPlay {
    env: VectorEnv,
    actions: Vec<u8>,
    chances: Vec<Chance>,
    shadows: Vec<Game>,
    /// For each set of movable pieces, twelve picks: each piece equally often.
    picks: [[u8; 12]; 16],
}

/// Measures an environment of `games` games under random legal actions.
pub fn environment(bench: &Bench, games: usize) -> Result<EnvSpeed> {
    let wrong_size = |cause: ludo_env::VectorError| Error::WrongCall(cause.to_string());
    let measure = |env| rayon::scope(|_| RandomPlay::new(env, bench).measure(bench));
    let env = VectorEnv::without_observations(games, bench.rules, bench.players, bench.seed).map_err(wrong_size)?;
    let env_bytes_a_game = env.bytes() as f64 / games as f64;
    let (plain, env_mean_rolls) = measure(env)?;
    let (observed, _) = measure(VectorEnv::new(games, bench.rules, bench.players, bench.seed).map_err(wrong_size)?)?;
    Ok(EnvSpeed {
        env_steps_per_second: plain,
        env_steps_per_second_with_observations: observed,
        env_games: games,
        env_mean_rolls,
        env_bytes_a_game,
    })
}

impl RandomPlay {
    fn new(env: VectorEnv, bench: &Bench) -> Self {
        let pick =
            |set: usize, draw: usize| (0..4u8).filter(|piece| set >> piece & 1 != 0).cycle().nth(draw).unwrap_or(0);
        Self {
            actions: vec![0; env.games()],
            chances: (0..env.games().div_ceil(CHUNK))
                .map(|chunk| Chance::new(bench.seed.derive(chunk as u64)))
                .collect(),
            shadows: (0..SHADOWED.min(env.games()))
                .map(|game| Game::new(bench.rules, bench.players, env.seed(game)))
                .collect(),
            picks: std::array::from_fn(|set| std::array::from_fn(|draw| pick(set, draw))),
            env,
        }
    }

    /// Steps a second, and rolls a game.
    fn measure(mut self, bench: &Bench) -> Result<(f64, f64)> {
        for _ in 0..WARM_UP_STEPS {
            bench.check_stop()?;
            self.step()?;
        }
        let (mut rates, mut rolls, mut ended) = (Vec::new(), 0, 0);
        for _ in 0..TURNS {
            let (began, mut timed, mut steps) = (Instant::now(), Duration::ZERO, 0);
            while steps == 0 || began.elapsed() < bench.time / TURNS {
                bench.check_stop()?;
                timed += self.step()?;
                steps += self.env.games();
                let terminals = self.env.terminals().to_slice().expect("the flags are contiguous");
                ended += terminals
                    .par_chunks(CHUNK)
                    .map(|flags| flags.iter().map(|&flag| u32::from(flag)).sum::<u32>() as usize)
                    .sum::<usize>();
            }
            rates.push(steps as f64 / timed.as_secs_f64());
            rolls += steps;
        }
        Ok((median(rates), rolls as f64 / ended.max(1) as f64))
    }

    fn step(&mut self) -> Result<Duration> {
        let (env, picks) = (&self.env, &self.picks);
        self.actions.par_chunks_mut(CHUNK).zip(&mut self.chances).enumerate().for_each(|(chunk, (actions, chance))| {
            for (action, game) in actions.iter_mut().zip(chunk * CHUNK..) {
                *action = picks[usize::from(env.movable(game).bits() & 15)][chance.below(12) as usize];
            }
        });
        let began = Instant::now();
        let stepped = self.env.step(&self.actions);
        let took = began.elapsed();
        check(stepped.is_ok(), "a masked action was illegal")?;
        for (game, shadow) in self.shadows.iter_mut().enumerate() {
            let is_legal = shadow.play(shadow.movable().first().map(|_| self.actions[game].into())).is_ok();
            if shadow.is_over() {
                *shadow = Game::new(shadow.position().rules(), shadow.position().players(), shadow.seed().successor());
            }
            check(is_legal && self.env.position(game) == *shadow.position(), "a game left the scalar rules")?;
        }
        Ok(took)
    }
}
