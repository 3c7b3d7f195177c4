//! The rolls that are not the learner's to decide: the opponents', and its own forced ones.

use super::{Episodes, Options};
use crate::{Error, Monitor, Result};
use ludo_agents::{Agent, AgentError, AgentSpec, Baseline, Chance, Pool};
use ludo_env::{PieceSet, Slot};
use rayon::prelude::*;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A game on its way to the learner's next step.
pub(super) struct Playing {
    pub game: usize,
    pub slot: Slot,
    pub seat: Option<u8>,
    pub chance: Chance,
    /// The action for the roll on the board, if it is decided already.
    pub answer: Option<Option<u8>>,
    /// The member of the pool whose answer it waits for.
    pub waits_for: Option<u16>,
    /// The learner's legal pieces, once it is asked.
    pub movable: PieceSet,
}

impl Playing {
    #[inline]
    pub(super) fn new(game: usize, slot: Slot, seat: Option<u8>, steps: u64) -> Self {
        // From the seed and the step alone, so that a copy of the game meets the same replies.
        let chance = Chance::new(slot.seed().derive(steps));
        Self { game, slot, seat, chance, answer: None, waits_for: None, movable: PieceSet::default() }
    }
}

/// An agent for each member of the pool, made when it is first needed.
type Team = Vec<Option<Box<dyn Agent>>>;

pub(super) struct Others {
    pool: Option<Pool>,
    options: Options,
    /// For each member, whether it is asked about many games at once.
    is_batched: Vec<bool>,
    /// Whether a step could be long enough to want stopping. Asking the monitor costs as much as a simple bot's move.
    may_be_slow: bool,
    /// The teams that no thread is using, kept because an outside program is slow to start.
    idle: Mutex<Vec<Team>>,
}

/// Why a game stops.
enum Stop {
    Learner(PieceSet),
    Batch(usize),
    Failure(AgentError),
}

impl Others {
    pub(super) fn new(pool: Option<Pool>, options: Options) -> Self {
        let members = pool.iter().flat_map(Pool::members);
        let is_batched = members.clone().map(|member| member.instantiate().batch_size() > 1).collect();
        let is_simple_bot = |member: &AgentSpec| {
            member.searcher().is_none() && Baseline::NAMES.iter().any(|(name, _)| *name == member.name())
        };
        let may_be_slow = !members.into_iter().all(is_simple_bot);
        Self { pool, options, is_batched, may_be_slow, idle: Mutex::default() }
    }

    pub(super) fn has_opponents(&self) -> bool {
        self.pool.is_some()
    }

    /// Plays each game until the learner is to act or it is over.
    pub(super) fn play_until_asked(&self, games: &mut [Playing], monitor: &dyn Monitor) -> Result<()> {
        if self.options.parallel && games.len() > Episodes::CHUNK {
            games.par_chunks_mut(Episodes::CHUNK).try_for_each(|some| self.play_each(some.iter_mut(), monitor))?;
        } else {
            self.play_each(games.iter_mut(), monitor)?;
        }
        let mut waiting = Vec::from_iter(games.iter_mut().filter(|playing| playing.waits_for.is_some()));
        while !waiting.is_empty() {
            waiting.sort_by_key(|playing| playing.waits_for);
            for batch in waiting.chunk_by_mut(|one, other| one.waits_for == other.waits_for) {
                self.answer(batch)?;
            }
            self.play_each(waiting.iter_mut().map(|playing| &mut **playing), monitor)?;
            waiting.retain(|playing| playing.waits_for.is_some());
        }
        Ok(())
    }

    /// Asks one member about all the games that wait for it.
    fn answer(&self, batch: &mut [&mut Playing]) -> Result<()> {
        let decisions = Vec::from_iter(batch.iter().map(|playing| (*playing.slot.position(), playing.slot.roll())));
        let member = batch[0].waits_for.map_or(0, usize::from);
        let mut team = self.team();
        let pieces = self.agent(&mut team, member).choose_many(&decisions, &mut batch[0].chance)?;
        self.idle().push(team);
        if pieces.len() != batch.len() {
            let cause = format!("the opponent gave {} answers for {} positions", pieces.len(), batch.len());
            return Err(AgentError::Failed(cause).into());
        }
        for (playing, piece) in batch.iter_mut().zip(pieces) {
            playing.answer = Some(Some(piece.try_into().unwrap_or(u8::MAX)));
        }
        Ok(())
    }

    fn play_each<'a>(&self, games: impl Iterator<Item = &'a mut Playing>, monitor: &dyn Monitor) -> Result<()> {
        let mut team = self.team();
        for playing in games {
            if self.may_be_slow && monitor.should_stop() {
                return Err(Error::Interrupted);
            }
            self.play(playing, &mut team)?;
        }
        self.idle().push(team);
        Ok(())
    }

    #[inline]
    fn play(&self, playing: &mut Playing, team: &mut Team) -> Result<()> {
        let Playing { slot, seat, chance, answer, .. } = playing;
        let seed = slot.seed();
        let stop = slot.play_on(|options, roll| {
            if let Some(piece) = answer.take() {
                return Continue(piece.map(usize::from));
            }
            let position = options.position();
            let movable = options.movable(roll);
            if movable.len() < 2 && self.options.skip_forced {
                return Continue(movable.first());
            }
            let Some(pool) = self.pool.as_ref().filter(|_| *seat != Some(position.turn() as u8)) else {
                let is_forced = self.options.skip_forced && options.choices(roll).len() < 2;
                return if is_forced { Continue(movable.first()) } else { Break(Stop::Learner(movable)) };
            };
            let member = pool.draw(seed, position.turn());
            if movable.len() < 2 {
                Continue(movable.first())
            } else if self.is_batched[member] {
                Break(Stop::Batch(member))
            } else {
                let chosen = self.agent(team, member).choose(position, roll, chance);
                chosen.map_or_else(|failure| Break(Stop::Failure(failure)), |piece| Continue(Some(piece)))
            }
        });
        playing.waits_for = None;
        match stop.map_err(|cause| AgentError::Failed(format!("the opponent made an illegal move: {cause}")))? {
            Some(Stop::Learner(movable)) => playing.movable = movable,
            Some(Stop::Batch(member)) => playing.waits_for = Some(member as u16),
            Some(Stop::Failure(failure)) => return Err(failure.into()),
            None => {}
        }
        Ok(())
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Team>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn team(&self) -> Team {
        self.idle().pop().unwrap_or_else(|| self.is_batched.iter().map(|_| None).collect())
    }

    #[inline]
    fn agent<'a>(&self, team: &'a mut Team, member: usize) -> &'a mut dyn Agent {
        let make = || self.pool.as_ref().expect("only a pool has members").members()[member].instantiate();
        &mut **team[member].get_or_insert_with(make)
    }
}
