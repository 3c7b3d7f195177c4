//! A learner's episodes on the vector environment: opponents, skipped rolls, step limits and resets.
//!
//! ```
//! use ludo_agents::Baseline;
//! use ludo_env::{Players, Rules, Seed};
//! use ludo_eval::Silent;
//! use ludo_eval::episodes::{Episodes, Options};
//!
//! let opponent = Some(Baseline::Medium.spec());
//! let mut episodes = Episodes::new(64, (Rules::CLASSIC, Players::TWO), opponent, Options::default())?;
//! episodes.reset((0..64).map(|game| (game, Some(Seed::from(game as u32)))), &Silent)?;
//! let mut ended = 0;
//! while ended < 100 {
//!     let first_legal = |game| episodes.view(game).mask().iter().position(|&legal| legal).unwrap_or(0) as i64;
//!     let actions: Vec<i64> = (0..64).map(first_legal).collect();
//!     ended += episodes.step(&actions, &Silent)?.terminated.iter().filter(|&&over| over).count();
//! }
//! # Ok::<(), ludo_eval::Error>(())
//! ```

mod stored;
mod view;

pub use stored::Stored;
pub use view::View;

use crate::{Error, Monitor, Refusal, Result};
use ludo_agents::{Agent, AgentError, AgentSpec, Chance};
use ludo_env::{IllegalMove, Players, Roll, Rules, Seed, Slot, VectorEnv, VectorError};
use rayon::prelude::*;
use serde::Deserialize;
use std::sync::{Mutex, PoisonError};

/// The label of the stream that seats the learner, far from any count of steps.
const SEAT_STREAM: u64 = u64::MAX;
/// More than a game needs during a step, beside its place in the vector environment.
const WORKING_BYTES_A_GAME: usize = 400;

/// When an episode that has ended starts again: Gymnasium's three modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Autoreset {
    /// In the next step, which ignores its action.
    #[default]
    NextStep,
    /// In the step that ends it.
    SameStep,
    /// When the caller resets it.
    Disabled,
}

/// How episodes go.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// Plays the learner's rolls that leave no choice. On by default.
    pub skip_forced: bool,
    /// Truncates an episode after this many steps.
    pub max_steps: Option<u64>,
    /// When an episode starts again.
    pub autoreset: Autoreset,
    /// Shares the opponent's moves among the threads of the current rayon pool. On by default.
    pub parallel: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { skip_forced: true, max_steps: None, autoreset: Autoreset::default(), parallel: true }
    }
}

#[derive(Clone, Copy, Default)]
struct Episode {
    seed: Seed,
    steps: u64,
    /// How it ended, until it is reset. The slot below already holds another game.
    end: Option<View>,
}

/// What a step gives beside the new views.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// `[games, players]`.
    pub rewards: Vec<f32>,
    /// The reward of the side that acted.
    pub own_rewards: Vec<f64>,
    /// Whether each game ended.
    pub terminated: Vec<bool>,
    /// Whether each episode reached its step limit.
    pub truncated: Vec<bool>,
    /// The last view of the games that ended and were reset in this same step.
    pub finals: Vec<(usize, View)>,
}

/// Many episodes, against an opponent in every other seat or in self-play.
///
/// A step or a reset that fails or is stopped changes nothing.
pub struct Episodes {
    env: VectorEnv,
    all: Vec<Episode>,
    players: Players,
    rules: Rules,
    options: Options,
    opponent: Option<AgentSpec>,
    /// The opponent's instances that no thread is using, kept because an outside program is slow to start.
    idle: Mutex<Vec<Box<dyn Agent>>>,
}

fn wrong(cause: impl ToString) -> Error {
    Error::WrongCall(cause.to_string())
}

impl Episodes {
    /// Games that one thread plays on at a time.
    pub const CHUNK: usize = 128;

    /// Every game must be [reset](Self::reset) before the first step.
    pub fn new(
        games: usize,
        (rules, players): (Rules, Players),
        opponent: Option<AgentSpec>,
        options: Options,
    ) -> Result<Self> {
        if options.skip_forced && rules.pieces() == 1 {
            return Err(wrong("with one piece a side there is never a choice to wait for; turn skip_forced off"));
        }
        let env = VectorEnv::new(games, rules, players, Seed::default()).map_err(|cause| match cause {
            VectorError::Memory(games) => Refusal::Memory(games).into(),
            cause => wrong(cause),
        })?;
        // Running out in the middle of a step would abort the process.
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(games * WORKING_BYTES_A_GAME).map_err(|_| Refusal::Memory(games))?;
        drop(std::hint::black_box(trial));
        Ok(Self {
            env,
            all: vec![Episode::default(); games],
            players,
            rules,
            options,
            opponent,
            idle: Mutex::default(),
        })
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.all.len()
    }

    /// The seats in each.
    pub fn players(&self) -> Players {
        self.players
    }

    /// What the learner is shown of one game. Once that is over, it is the view of the side that acted last.
    pub fn view(&self, game: usize) -> View {
        self.all[game].end.unwrap_or_else(|| View::of_mover(self.env.position(game), self.env.roll(game)))
    }

    /// The environment below, whose arrays show every game but those that have [`ended`](Self::ended).
    pub fn env(&self) -> &VectorEnv {
        &self.env
    }

    /// The games that wait to be reset, with their last views.
    pub fn ended(&self) -> impl Iterator<Item = (usize, View)> {
        self.all.iter().enumerate().filter_map(|(game, episode)| Some((game, episode.end?)))
    }

    /// Starts the game of each seed in its slot, or without one the slot's next game.
    pub fn reset(&mut self, games: impl Iterator<Item = (usize, Option<Seed>)>, monitor: &dyn Monitor) -> Result<()> {
        let first = |(game, seed): (usize, Option<Seed>)| {
            (game, Slot::new(self.rules, self.players, seed.unwrap_or(self.all[game].seed.successor())))
        };
        let mut slots: Vec<_> = games.map(first).collect();
        let mut ready = Vec::with_capacity(slots.len());
        while !slots.is_empty() {
            self.play_until_asked(&mut slots, &|_| 0, monitor)?;
            // A game that ends without one question to the learner is no episode.
            ready.extend(slots.extract_if(.., |(_, slot)| !slot.position().is_over()));
            slots.iter_mut().for_each(|(_, slot)| *slot = Slot::new(self.rules, self.players, slot.seed().successor()));
        }
        for (game, slot) in &ready {
            self.all[*game] = Episode { seed: slot.seed(), ..Episode::default() };
        }
        self.env.set_slots(ready);
        Ok(())
    }

    /// Moves piece `actions[i]` in game `i`, and plays on until the learner is to act again.
    pub fn step(&mut self, actions: &[i64], monitor: &dyn Monitor) -> Result<Outcome> {
        let pieces = self.checked(actions)?;
        // Only an opponent can fail, or take long enough to be stopped.
        if self.opponent.is_none() {
            return self.advance(&pieces, monitor);
        }
        let episodes = self.all.clone();
        let slots = Vec::from_iter((0..self.games()).map(|game| self.env.slot(game)));
        self.advance(&pieces, monitor).inspect_err(|_| {
            self.all = episodes;
            self.env.set_slots(slots.into_iter().enumerate());
        })
    }

    fn advance(&mut self, pieces: &[u8], monitor: &dyn Monitor) -> Result<Outcome> {
        let games = self.games();
        let seats = self.players.count();
        let actors: Vec<usize> = (0..games).map(|game| self.env.turn(game)).collect();
        let waiting: Vec<usize> = self.ended().map(|(game, _)| game).collect();
        self.env.step(pieces).map_err(wrong)?;

        let mut rewards = self.env.rewards().to_slice().expect("the rows are contiguous").to_vec();
        let mut terminated = self.env.terminals().to_vec();
        let last_view = |game: usize, position| View { position, roll: Roll::SIX, seat: actors[game] };
        let plays_on = self.opponent.is_some() || self.options.skip_forced;
        let mut slots = Vec::new();
        for (game, episode) in self.all.iter_mut().enumerate() {
            episode.steps += 1;
            if episode.end.is_some() {
                terminated[game] = false;
                rewards[game * seats..][..seats].fill(0.0);
            } else if terminated[game] {
                episode.end = self.env.final_position(game).map(|position| last_view(game, position));
            } else if plays_on {
                slots.push((game, self.env.slot(game)));
            }
        }
        let all = &self.all;
        self.play_until_asked(&mut slots, &|game| all[game].steps, monitor)?;
        for (game, slot) in slots.extract_if(.., |(_, slot)| slot.position().is_over()) {
            terminated[game] = true;
            self.all[game].end = Some(last_view(game, *slot.position()));
            rewards[game * seats..][..seats].copy_from_slice(&slot.rewards());
        }
        self.env.set_slots(slots);
        let truncated = self.truncate();

        let finals = if self.options.autoreset == Autoreset::SameStep { self.ended().collect() } else { Vec::new() };
        self.reset(waiting.into_iter().chain(finals.iter().map(|&(game, _)| game)).map(|game| (game, None)), monitor)?;
        let own_rewards = actors.iter().enumerate().map(|(game, seat)| rewards[game * seats + seat].into()).collect();
        Ok(Outcome { rewards, own_rewards, terminated, truncated, finals })
    }

    /// Ends the episodes that have reached their step limit, and says which.
    fn truncate(&mut self) -> Vec<bool> {
        let mut truncated = vec![false; self.games()];
        let Some(limit) = self.options.max_steps else { return truncated };
        for game in 0..self.games() {
            if self.all[game].end.is_none() && self.all[game].steps >= limit {
                truncated[game] = true;
                self.all[game].end = Some(self.view(game));
            }
        }
        truncated
    }

    /// The actions as the environment takes them, with a legal one for each game that waits to be reset.
    fn checked(&self, actions: &[i64]) -> Result<Vec<u8>> {
        if actions.len() != self.all.len() {
            return Err(wrong(VectorError::ActionCount { games: self.all.len(), actions: actions.len() }));
        }
        let mut pieces = vec![0; actions.len()];
        for (game, (piece, &action)) in pieces.iter_mut().zip(actions).enumerate() {
            let movable = self.env.movable(game);
            *piece = action as u8;
            if self.all[game].end.is_some() && self.options.autoreset == Autoreset::Disabled {
                return Err(wrong(format!("game {game} has ended; reset it before the next step")));
            } else if self.all[game].end.is_some() {
                *piece = movable.first().unwrap_or(0) as u8;
            } else if !(movable.is_empty() | movable.contains(action as usize)) {
                let cause = IllegalMove::CannotMove { piece: action as usize, roll: self.env.roll(game), movable };
                let cause = if action < 0 { format!("{action} is no piece's index") } else { cause.to_string() };
                return Err(wrong(format!("illegal action in game {game}: {cause}")));
            }
        }
        Ok(pieces)
    }

    /// The learner's seat in the game `seed`. In self-play it has them all.
    fn learners_seat(&self, seed: Seed) -> Option<usize> {
        self.opponent.as_ref().map(|_| seed.derive(SEAT_STREAM).get() as usize % self.players.count())
    }

    /// Plays the opponent's rolls and the forced ones, until the learner is to act or the game is over.
    fn play_until_asked(
        &self,
        slots: &mut [(usize, Slot)],
        steps_of: &(dyn Fn(usize) -> u64 + Sync),
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let play = |slots: &mut [(usize, Slot)]| {
            let mut agent = self.opponent.as_ref().map(|spec| idle().pop().unwrap_or_else(|| spec.instantiate()));
            for (game, slot) in slots {
                if agent.is_some() && monitor.should_stop() {
                    return Err(Error::Interrupted);
                }
                self.play_on(slot, steps_of(*game), &mut agent)?;
            }
            idle().extend(agent);
            Ok(())
        };
        if self.options.parallel && slots.len() > Self::CHUNK {
            slots.par_chunks_mut(Self::CHUNK).try_for_each(play)
        } else {
            play(slots)
        }
    }

    fn play_on(&self, slot: &mut Slot, steps: u64, opponent: &mut Option<Box<dyn Agent>>) -> Result<()> {
        // From the seed and the step alone, so that a copy of the game meets the same replies.
        let mut chance = Chance::new(slot.seed().derive(steps));
        let own_seat = self.learners_seat(slot.seed());
        while !slot.position().is_over() {
            let (position, roll) = (slot.position(), slot.roll());
            let piece = match opponent {
                Some(agent) if Some(position.turn()) != own_seat => agent.act(position, roll, &mut chance)?,
                _ => match position.options().choices(roll) {
                    forced if self.options.skip_forced && forced.len() < 2 => forced.first(),
                    _ => break,
                },
            };
            slot.play(piece)
                .map_err(|cause| AgentError::Failed(format!("the opponent made an illegal move: {cause}")))?;
        }
        Ok(())
    }
}
