//! Playing games, and turning them into TD(λ) targets with the die's noise taken out.

use ludo_agents::{Agent, AgentSpec, Chance, Evaluator, Reply, Search, Values};
use ludo_env::{Game, Players, Position, Rules, Seed};
use ludo_eval::{Error, Monitor, Result};
use rayon::prelude::*;
use std::ops::Range;

/// A position, and the win chances by seat that the network should give it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub position: Position,
    pub target: Values,
}

/// What some games gave.
#[derive(Default)]
pub(crate) struct Round {
    pub games: u64,
    pub rolls: u64,
    pub samples: Vec<Sample>,
}

pub(crate) struct SelfPlay {
    pub rules: Rules,
    pub players: Players,
    pub seed: Seed,
    pub lambda: f32,
    pub depth: usize,
    pub opponent: Option<AgentSpec>,
}

/// One roll of a game.
struct Step {
    position: Position,
    /// The value of the best reply to the roll that came, less the mean over all six. It averages zero.
    luck: Values,
    /// The value of the position reached.
    reached: Values,
    finishes: bool,
    learnt: bool,
}

impl SelfPlay {
    /// Plays the numbered `games` of the run on all threads. Their order in the result is fixed.
    pub(crate) fn play(&self, evaluator: &dyn Evaluator, games: Range<u64>, monitor: &dyn Monitor) -> Result<Round> {
        let numbers: Vec<u64> = games.collect();
        let tools = || (Search::new(), self.opponent.as_ref().map(AgentSpec::instantiate));
        let played = numbers.par_iter().with_max_len(2).map_init(tools, |(search, opponent), &number| {
            let steps = self.play_game(evaluator, search, opponent, number, monitor)?;
            Ok((steps.len() as u64, self.targets(&steps)))
        });
        let (rolls, samples): (Vec<u64>, Vec<Vec<Sample>>) = played.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        Ok(Round { games: numbers.len() as u64, rolls: rolls.iter().sum(), samples: samples.concat() })
    }

    fn play_game(
        &self,
        evaluator: &dyn Evaluator,
        search: &mut Search,
        opponent: &mut Option<Box<dyn Agent>>,
        number: u64,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Step>> {
        let mut game = Game::new(self.rules, self.players, self.seed.derive(number));
        let (own_seat, mut chance) = (number as usize % self.players.count(), Chance::new(game.seed()));
        let mut steps = Vec::with_capacity(256 * self.players.count());
        while !game.is_over() {
            if monitor.should_stop() {
                return Err(Error::Interrupted);
            }
            let (position, roll) = (*game.position(), game.roll());
            let replies = search.replies(evaluator, &position, self.depth - 1);
            let best = replies[roll.index()];
            let luck = Reply::luck(&replies, roll);
            // The inputs do not say who is who, so against a fixed opponent the network learns one role only:
            // the positions that its own moves lead to, with the opponent to roll.
            let learnt = opponent.is_none() || position.turn() != own_seat;
            let piece = match opponent {
                Some(opponent) if learnt => opponent.act(&position, roll, &mut chance)?,
                _ => best.piece,
            };
            let played = game
                .play(piece)
                .map_err(|cause| Error::Stopped(format!("the opponent made an illegal move: {cause}")))?;
            let reached = if piece == best.piece {
                best.values
            } else {
                search.evaluate(evaluator, game.position(), self.depth - 1)
            };
            steps.push(Step {
                position,
                luck,
                reached,
                finishes: played.is_some_and(|played| played.finishes),
                learnt,
            });
        }
        Ok(steps)
    }

    /// `G(t) = V(t+1) + λ·(G(t+1) − V(t+1)) − luck(t)`, from the last roll back.
    fn targets(&self, steps: &[Step]) -> Vec<Sample> {
        let mut samples = Vec::with_capacity(steps.len());
        let (mut target, mut next_is_learnt) = (Values::default(), true);
        for step in steps.iter().rev() {
            // A finish is a fact, and the value of a position that is never learnt is not to be leant on.
            let lambda = match (step.finishes, next_is_learnt) {
                (true, _) => 0.0,
                (_, true) => self.lambda,
                (_, false) => 1.0,
            };
            target = std::array::from_fn(|seat| {
                step.reached[seat] + lambda * (target[seat] - step.reached[seat]) - step.luck[seat]
            });
            next_is_learnt = step.learnt;
            if step.learnt {
                samples.push(Sample { position: step.position, target });
            }
        }
        samples
    }
}
