//! The rolls that are not the learner's to decide: the opponents', and its own forced ones.

use super::{Episodes, Options};
use crate::{Error, Monitor, Result};
use ludo_agents::{Agent, AgentError, AgentSpec, Baseline, Chance, Pool};
use ludo_env::{PieceSet, Position, Roll, Seed, Slot};
use rayon::prelude::*;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// From here on, games share the vector kernels.
const FEWEST_TO_PLAY_TOGETHER: usize = 24;

/// A game on its way to the learner's next step.
pub(super) struct Playing {
    pub game: usize,
    pub slot: Slot,
    pub seat: Option<u8>,
    /// The seed that draws each seat's opponent.
    pub lineup: Seed,
    /// The steps that its episode has had.
    steps: u64,
    /// The opponents' randomness, made when one is first asked.
    chance: Option<Chance>,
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
        let lineup = slot.seed();
        Self {
            game,
            slot,
            seat,
            lineup,
            steps,
            chance: None,
            answer: None,
            waits_for: None,
            movable: PieceSet::default(),
        }
    }

    /// From the seed and the step alone, so that a copy of the game meets the same replies.
    #[inline]
    fn chance(&mut self) -> &mut Chance {
        let seed = self.slot.seed();
        self.chance.get_or_insert_with(|| Chance::new(seed.derive(self.steps)))
    }
}

impl AsMut<Slot> for Playing {
    #[inline]
    fn as_mut(&mut self) -> &mut Slot {
        &mut self.slot
    }
}

/// An agent for each member of the pool, made when it is first needed.
type Crew = Vec<Option<Box<dyn Agent>>>;

pub(super) struct Others {
    pool: Option<Pool>,
    options: Options,
    /// For each member, whether it is asked about many games at once.
    is_batched: Vec<bool>,
    /// Whether a step could be long enough to want stopping. Asking the monitor costs as much as a simple bot's move.
    may_be_slow: bool,
    /// The crews that no thread is using, kept because an outside program is slow to start.
    idle: Mutex<Vec<Crew>>,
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

    /// Whether an opponent could fail, or take long enough to be worth stopping or sharing among threads.
    pub(super) fn may_be_slow(&self) -> bool {
        self.may_be_slow
    }

    /// Plays each game until the learner is to act or it is over.
    pub(super) fn play_until_asked(&self, games: &mut [Playing], monitor: &dyn Monitor) -> Result<()> {
        let chunk = if self.may_be_slow { Episodes::CHUNK } else { 32 * Episodes::CHUNK };
        if self.options.parallel && games.len() > if self.may_be_slow { chunk } else { 2 * chunk } {
            games.par_chunks_mut(chunk).try_for_each(|some| self.play_all(some, monitor))?;
        } else {
            self.play_all(games, monitor)?;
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
        let mut crew = self.crew();
        let pieces = self.agent(&mut crew, member).choose_many(&decisions, batch[0].chance())?;
        self.idle().push(crew);
        if pieces.len() != batch.len() {
            let cause = format!("the opponent gave {} answers for {} positions", pieces.len(), batch.len());
            return Err(AgentError::Failed(cause).into());
        }
        for (playing, piece) in batch.iter_mut().zip(pieces) {
            playing.answer = Some(Some(piece.try_into().unwrap_or(u8::MAX)));
        }
        Ok(())
    }

    fn play_all(&self, games: &mut [Playing], monitor: &dyn Monitor) -> Result<()> {
        if !self.options.skip_forced || games.len() < FEWEST_TO_PLAY_TOGETHER {
            return self.play_each(games.iter_mut(), monitor);
        }
        let mut crew = self.crew();
        let mut failure = None;
        let first_piece = |playing: &mut Playing| playing.answer.take().flatten().map(usize::from);
        let played = Slot::play_on_together(games, first_piece, |playing, position, roll, movable| {
            // After a failure, each game just stops at its next choice.
            let decided =
                failure.is_none().then(|| self.decide(playing, position, roll, movable, &mut crew, monitor))?;
            decided.unwrap_or_else(|cause| failure.replace(cause).and(None))
        });
        self.idle().push(crew);
        failure.map_or_else(|| played.map_err(Error::illegal_reply), Err)
    }

    fn play_each<'a>(&self, games: impl Iterator<Item = &'a mut Playing>, monitor: &dyn Monitor) -> Result<()> {
        let mut crew = self.crew();
        for playing in games {
            self.play(playing, &mut crew, monitor)?;
        }
        self.idle().push(crew);
        Ok(())
    }

    fn play(&self, playing: &mut Playing, crew: &mut Crew, monitor: &dyn Monitor) -> Result<()> {
        let mut slot = playing.slot;
        playing.waits_for = None;
        let stop = slot.play_on(|options, roll| {
            if let Some(piece) = playing.answer.take() {
                return Continue(piece.map(usize::from));
            }
            let movable = options.movable(roll);
            if movable.len() < 2 && (self.options.skip_forced || !self.is_learners(playing, options.position())) {
                return Continue(movable.first());
            }
            match self.decide(playing, options.position(), roll, movable, crew, monitor) {
                Ok(Some(piece)) => Continue(Some(piece)),
                stop => Break(stop),
            }
        });
        playing.slot = slot;
        stop.map_err(Error::illegal_reply)?.transpose().map(drop)
    }

    #[inline]
    fn is_learners(&self, playing: &Playing, position: &Position) -> bool {
        playing.seat.is_none_or(|seat| position.rules().are_allies(seat.into(), position.turn()))
    }

    /// The piece to move, or `None` where the game must wait: for the learner, or for a batch to be answered.
    #[inline]
    fn decide(
        &self,
        playing: &mut Playing,
        position: &Position,
        roll: Roll,
        movable: PieceSet,
        crew: &mut Crew,
        monitor: &dyn Monitor,
    ) -> Result<Option<usize>> {
        let Some(pool) = self.pool.as_ref().filter(|_| !self.is_learners(playing, position)) else {
            playing.movable = movable;
            let steps = position.steps()[position.moving_side()];
            let is_one_stack = |first: &usize| {
                (0..steps.len()).all(|piece| !movable.contains(piece) | (steps[piece] == steps[*first]))
            };
            return Ok(movable.first().filter(|first| self.options.skip_forced && is_one_stack(first)));
        };
        let member = pool.draw(playing.lineup, position.turn());
        if self.is_batched[member] {
            playing.waits_for = Some(member as u16);
            Ok(None)
        } else if self.may_be_slow && monitor.should_stop() {
            Err(Error::Interrupted)
        } else {
            Ok(Some(self.agent(crew, member).choose(position, roll, playing.chance())?))
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Crew>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn crew(&self) -> Crew {
        self.idle().pop().unwrap_or_else(|| self.is_batched.iter().map(|_| None).collect())
    }

    #[inline]
    fn agent<'a>(&self, crew: &'a mut Crew, member: usize) -> &'a mut dyn Agent {
        let make = || self.pool.as_ref().expect("only a pool has members").members()[member].instantiate();
        &mut **crew[member].get_or_insert_with(make)
    }
}
