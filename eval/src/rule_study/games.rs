//! The games that one agent plays against itself for a study of rules.

use crate::statistics::{Ratio, Sample};
use crate::{Error, Monitor, Result};
use ludo_agents::{Agent, AgentError, AgentSpec, Chance};
use ludo_env::{Game, Players, Position, Rules, Seed};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The games go on until the starter's win rate has this 95% margin.
pub(super) const STARTER_MARGIN: f64 = 0.002;
/// Fewer would leave the percentiles of the length vague.
const FEWEST_GAMES: u64 = 10_000;
/// A batch has as many games as all before it, within these bounds.
const BATCH_GAMES: [u64; 2] = [16, 1024];

/// Sums over the games so far.
#[derive(Default)]
pub(super) struct Totals {
    /// The rolls of each game.
    pub lengths: Vec<u32>,
    pub rolls: Ratio,
    pub choices: Ratio,
    pub captures: Ratio,
    pub starter_wins: Sample,
}

struct Outcome {
    rolls: u32,
    choices: u32,
    captures: u32,
    /// The chance that the winner was the starter.
    starter_wins: f64,
}

pub(super) struct Games<'a> {
    pub agent: &'a AgentSpec,
    pub rules: Rules,
    pub players: Players,
    pub seed: Seed,
}

impl Totals {
    pub(super) fn games(&self) -> u64 {
        self.lengths.len() as u64
    }

    fn add(&mut self, game: &Outcome) {
        self.lengths.push(game.rolls);
        self.rolls = self.rolls.with(game.rolls.into(), 1.0);
        self.choices = self.choices.with(game.choices.into(), game.rolls.into());
        self.captures = self.captures.with(game.captures.into(), 1.0);
        self.starter_wins = self.starter_wins.with(game.starter_wins, 1.0);
    }

    /// How many games it takes in all, going by those so far.
    fn games_needed(&self) -> u64 {
        let Some(margin) = self.starter_wins.margin() else { return FEWEST_GAMES };
        let for_the_margin = (self.games() as f64 * (margin / STARTER_MARGIN).powi(2)).ceil() as u64;
        for_the_margin.max(FEWEST_GAMES)
    }
}

impl Games<'_> {
    /// Plays so many `games`, or else as many as it takes and as fit in the `time`. If `monitor` stops it, it gives those so far.
    pub(super) fn play(&self, games: Option<u64>, time: Duration, monitor: &dyn Monitor) -> Result<Totals> {
        let began = Instant::now();
        let chance_of_pass = chance_that_turn_passes(&Position::start(self.rules, self.players, 0));
        // Kept from game to game, since an outside program is slow to start.
        let idle_agents = Mutex::new(Vec::new());
        let idle = || idle_agents.lock().unwrap_or_else(PoisonError::into_inner);
        let play_one = |number: u64| {
            let mut agent = idle().pop().unwrap_or_else(|| self.agent.instantiate());
            let outcome = self.play_one(&mut *agent, number, chance_of_pass, monitor);
            idle().push(agent);
            outcome
        };
        let mut totals = Totals::default();
        let mut announced = 0;
        loop {
            let played = totals.games();
            let wanted = games.unwrap_or_else(|| totals.games_needed());
            if played >= wanted || games.is_none() && played > 0 && began.elapsed() >= time {
                break;
            } else if wanted > announced {
                announced = wanted;
                monitor.begin(&format!("playing {}", self.rules), wanted, "games");
            }
            monitor.advance(played);
            let end = (played + played.clamp(BATCH_GAMES[0], BATCH_GAMES[1])).min(wanted);
            match (played..end).into_par_iter().map(play_one).collect::<Result<Vec<_>>>() {
                Err(_) if monitor.should_stop() => return Ok(totals),
                outcomes => outcomes?.iter().for_each(|outcome| totals.add(outcome)),
            }
        }
        idle().iter_mut().try_for_each(|agent| agent.finish())?;
        Ok(totals)
    }

    fn play_one(
        &self,
        agent: &mut dyn Agent,
        number: u64,
        chance_of_pass: f64,
        monitor: &dyn Monitor,
    ) -> Result<Outcome> {
        let seed = self.seed.derive(number);
        let mut game = Game::new(self.rules, self.players, seed);
        let mut chance = Chance::new(seed);
        let mut first_mover = None;
        let mut choices = 0;
        let mut captures = 0;
        while !game.is_over() {
            let position = *game.position();
            let moves = position.options().choices(game.roll());
            let piece = match moves.len() {
                0 | 1 => moves.first(),
                _ if monitor.should_stop() => return Err(Error::Interrupted),
                _ => Some(agent.choose(&position, game.roll(), &mut chance)?),
            };
            let illegal = |cause| AgentError::Failed(format!("{} made an illegal move: {cause}", self.agent.name()));
            if let Some(played) = game.play(piece).map_err(illegal)? {
                first_mover.get_or_insert(position.turn());
                choices += u32::from(moves.len() > 1);
                captures += played.captures().count() as u32;
            }
        }
        let first_mover = first_mover.expect("no game is won without a move");
        let starter_wins = self.chance_of_having_started(game.finishing_order()[0], first_mover, chance_of_pass);
        Ok(Outcome { rolls: game.rolls() as u32, choices, captures, starter_wins })
    }

    /// The chance that `winner` or its partner began a game, given who made its first move.
    ///
    /// The turns that passed before that move changed nothing else. Counting this chance in place of who really began has the
    /// same mean, and in most games needs a hundred times fewer of them.
    fn chance_of_having_started(&self, winner: usize, first_mover: usize, chance_of_pass: f64) -> f64 {
        let seats = self.players.count();
        let weight = |passes: usize| chance_of_pass.powi(passes as i32);
        let has_won = |&passes: &usize| self.rules.are_allies((first_mover + seats - passes) % seats, winner);
        (0..seats).filter(has_won).map(weight).sum::<f64>() / (0..seats).map(weight).sum::<f64>()
    }
}

/// The chance that the side to roll hands the die on without a move.
fn chance_that_turn_passes(position: &Position) -> f64 {
    let after_roll = |roll| match position.options().pass(roll) {
        Ok(after) if after.turn() == position.turn() => chance_that_turn_passes(&after),
        Ok(_) => 1.0,
        Err(_) => 0.0,
    };
    position.rolls().map(after_roll).iter().sum::<f64>() / 6.0
}
