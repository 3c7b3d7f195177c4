//! A learner's episodes on the native vector environment: opponents, skipped rolls, step limits and resets.

use ludo_agents::{Agent, AgentError, AgentSpec, Chance};
use ludo_env::{IllegalMove, Players, Position, Roll, Rules, Seed, Slot, VectorEnv, VectorError};
use ludo_eval::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Mutex;

/// The label of the stream that seats the learner, far from any count of steps.
const SEAT_STREAM: u64 = u64::MAX;
/// Games that one thread plays on at a time.
pub const CHUNK: usize = 128;

/// Gymnasium's three modes.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Autoreset {
    NextStep,
    SameStep,
    Disabled,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Options {
    pub skip_forced: bool,
    pub max_steps: Option<u64>,
    pub autoreset: Autoreset,
}

pub type Moment = (Position, Roll);

#[derive(Clone, Copy, Default)]
pub struct Episode {
    pub seed: Seed,
    pub steps: u64,
    /// How it ended, until it is reset. The slot below already holds another game.
    pub end: Option<Moment>,
}

/// What a step gives beside the new observations.
pub struct Outcome {
    /// `[games, players]`.
    pub rewards: Vec<f32>,
    /// The reward of the side that acted.
    pub own_rewards: Vec<f64>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
    /// The games that ended and were reset in this same step.
    pub finals: Vec<(usize, Moment)>,
}

pub struct Episodes {
    pub env: VectorEnv,
    pub all: Vec<Episode>,
    pub players: Players,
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
    /// Every game must be [reset](Self::reset) before the first step.
    pub fn new(
        games: usize,
        (rules, players): (Rules, Players),
        opponent: Option<AgentSpec>,
        options: Options,
    ) -> Result<Self> {
        if options.skip_forced && rules.pieces() == 1 {
            return Err(wrong("with one piece a side there is never a choice to wait for; pass skip_forced=False"));
        }
        let env = VectorEnv::new(games, rules, players, Seed::default()).map_err(wrong)?;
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

    /// What the learner is shown of one game.
    pub fn moment(&self, game: usize) -> Moment {
        self.all[game].end.unwrap_or_else(|| (self.env.position(game), self.env.roll(game)))
    }

    /// Starts the game of each seed in its slot, or without one the slot's next game.
    pub fn reset(&mut self, games: impl Iterator<Item = (usize, Option<Seed>)>, in_parallel: bool) -> Result<()> {
        let first = |(game, seed): (usize, Option<Seed>)| {
            (game, Slot::new(self.rules, self.players, seed.unwrap_or(self.all[game].seed.successor())))
        };
        let mut slots: Vec<_> = games.map(first).collect();
        while !slots.is_empty() {
            for (game, slot) in &slots {
                self.all[*game] = Episode { seed: slot.seed(), ..Episode::default() };
            }
            self.play_until_asked(&mut slots, in_parallel)?;
            // A game that ends without one question to the learner is no episode.
            self.env.set_slots(slots.extract_if(.., |(_, slot)| !slot.position().is_over()));
            slots.iter_mut().for_each(|(_, slot)| *slot = Slot::new(self.rules, self.players, slot.seed().successor()));
        }
        Ok(())
    }

    pub fn step(&mut self, actions: &[i64], in_parallel: bool) -> Result<Outcome> {
        let (games, seats, pieces) = (self.all.len(), self.players.count(), self.checked(actions)?);
        let actors: Vec<usize> = (0..games).map(|game| self.env.turn(game)).collect();
        let waiting: Vec<usize> = (0..games).filter(|&game| self.all[game].end.is_some()).collect();
        self.env.step(&pieces).map_err(wrong)?;

        let mut rewards = self.env.rewards().to_slice().expect("the rows are contiguous").to_vec();
        let (mut terminated, mut truncated) = (self.env.terminals().to_vec(), vec![false; games]);
        let (mut slots, plays_on) = (Vec::new(), self.opponent.is_some() || self.options.skip_forced);
        for (game, episode) in self.all.iter_mut().enumerate() {
            episode.steps += 1;
            if episode.end.is_some() {
                terminated[game] = false;
                rewards[game * seats..][..seats].fill(0.0);
            } else if terminated[game] {
                episode.end = self.env.final_position(game).map(|position| (position, Roll::SIX));
            } else if plays_on {
                slots.push((game, self.env.slot(game)));
            }
        }
        self.play_until_asked(&mut slots, in_parallel)?;
        for (game, slot) in slots.extract_if(.., |(_, slot)| slot.position().is_over()) {
            (terminated[game], self.all[game].end) = (true, Some((*slot.position(), Roll::SIX)));
            rewards[game * seats..][..seats].copy_from_slice(&slot.rewards());
        }
        self.env.set_slots(slots);
        if let Some(limit) = self.options.max_steps {
            for (game, truncated) in truncated.iter_mut().enumerate() {
                *truncated = self.all[game].end.is_none() && self.all[game].steps >= limit;
                self.all[game].end = self.all[game].end.or(truncated.then(|| self.moment(game)));
            }
        }

        let mut finals = Vec::new();
        if self.options.autoreset == Autoreset::SameStep {
            finals.extend(self.all.iter().enumerate().filter_map(|(game, episode)| Some((game, episode.end?))));
        }
        self.reset(
            waiting.into_iter().chain(finals.iter().map(|&(game, _)| game)).map(|game| (game, None)),
            in_parallel,
        )?;
        let own_rewards = actors.iter().enumerate().map(|(game, seat)| rewards[game * seats + seat].into()).collect();
        Ok(Outcome { rewards, own_rewards, terminated, truncated, finals })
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

    /// Plays the opponent's rolls and the forced ones, until the learner is to act or the game is over.
    fn play_until_asked(&self, slots: &mut [(usize, Slot)], in_parallel: bool) -> Result<()> {
        let idle = || self.idle.lock().expect("no panic holds this lock");
        let play = |slots: &mut [(usize, Slot)]| {
            let mut agent = self.opponent.as_ref().map(|spec| idle().pop().unwrap_or_else(|| spec.instantiate()));
            slots.iter_mut().try_for_each(|(game, slot)| self.play_on(slot, self.all[*game].steps, &mut agent))?;
            idle().extend(agent);
            Ok(())
        };
        if in_parallel && slots.len() > CHUNK { slots.par_chunks_mut(CHUNK).try_for_each(play) } else { play(slots) }
    }

    fn play_on(&self, slot: &mut Slot, steps: u64, opponent: &mut Option<Box<dyn Agent>>) -> Result<()> {
        // From the seed and the step alone, so that a copy of the game meets the same replies.
        let mut chance = Chance::new(slot.seed().derive(steps));
        let own_seat = slot.seed().derive(SEAT_STREAM).get() as usize % self.players.count();
        while !slot.position().is_over() {
            let (position, roll) = (slot.position(), slot.roll());
            let piece = match opponent {
                Some(agent) if position.turn() != own_seat => agent.act(position, roll, &mut chance)?,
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

/// One episode in a pickle.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    slot: Slot,
    seed: Seed,
    steps: u64,
    end: Option<(ludo_env::Setup, Roll)>,
}

impl Episodes {
    pub fn store(&self) -> Vec<Stored> {
        let one = |(game, &Episode { seed, steps, end }): (usize, &Episode)| {
            let end = end.map(|(position, roll)| ((&position).into(), roll));
            Stored { slot: self.env.slot(game), seed, steps, end }
        };
        self.all.iter().enumerate().map(one).collect()
    }

    pub fn restore(&mut self, stored: Vec<Stored>) -> Result<()> {
        let fits = |position: &Position| (position.rules(), position.players()) == (self.rules, self.players);
        let misfit = || wrong("the stored games do not fit this environment");
        let one = |&Stored { slot, seed, steps, ref end }: &Stored| {
            let end = end.as_ref().map(|(setup, roll)| setup.validate(self.rules).map(|position| (position, *roll)));
            let end = end.transpose().ok().filter(|end| end.is_none_or(|(position, _)| fits(&position)))?;
            (fits(slot.position()) && !slot.position().is_over()).then_some(Episode { seed, steps, end })
        };
        let all = stored.iter().map(one).collect::<Option<Vec<_>>>().filter(|all| all.len() == self.all.len());
        self.all = all.ok_or_else(misfit)?;
        self.env.set_slots(stored.into_iter().map(|stored| stored.slot).enumerate());
        Ok(())
    }
}
