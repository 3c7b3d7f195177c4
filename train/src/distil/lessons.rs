//! What a student learns from: its teacher's own values, for pairs of related positions from the teacher's games.
//!
//! That costs about one evaluation a sample, and covers the moves that good play never makes.

use crate::samples::Sample;
use ludo_agents::{Chance, Evaluator, Search};
use ludo_env::{Game, Players, Position, Rules, Seed};
use ludo_jobs::Monitor;
use rayon::prelude::*;
use std::ops::Range;

/// One choice in so many is made at random, since a student will meet worse play than its teacher's.
const ONE_MISTAKE_IN: u32 = 16;
/// One in so many of the rolls without a choice is learnt too, for the search and for win chances.
const ONE_FORCED_ROLL_IN: u32 = 16;

pub(super) struct Lessons<'a> {
    pub teacher: &'a dyn Evaluator,
    /// The rolls that it looks ahead for each value.
    pub rolls: usize,
    pub rules: Rules,
    pub players: Players,
    pub seed: Seed,
}

impl Lessons<'_> {
    /// Those of the numbered `games`. For a choice, a pair is the best move and another. A stopped monitor cuts them short.
    pub(super) fn pairs(&self, games: Range<u64>, monitor: &dyn Monitor) -> Vec<Sample> {
        let of_game = |search: &mut Search, number| self.of_game(search, self.seed.derive(number), monitor);
        games.into_par_iter().map_init(Search::new, of_game).collect::<Vec<_>>().concat()
    }

    fn of_game(&self, search: &mut Search, seed: Seed, monitor: &dyn Monitor) -> Vec<Sample> {
        let mut samples = Vec::new();
        let mut chance = Chance::new(seed);
        let mut game = Game::new(self.rules, self.players, seed);
        while !game.is_over() && !monitor.should_stop() {
            let before = *game.position();
            let choices = before.options().choices(game.roll());
            if choices.len() < 2 {
                game.play(choices.first()).expect("a forced move is legal");
                if chance.below(ONE_FORCED_ROLL_IN) == 0 && !game.is_over() {
                    let sample = |position: Position| Sample {
                        position,
                        target: search.evaluate(self.teacher, &position, self.rolls),
                    };
                    samples.extend([before, *game.position()].map(sample));
                }
                continue;
            }
            let values = search.move_values(self.teacher, &before, (game.roll(), choices), self.rolls);
            let worth = |piece: &usize| values[*piece].map_or(0.0, |values| values[before.turn()]);
            let best = choices.iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there is a choice");
            let mut others = choices.iter().filter(|&piece| piece != best);
            let other = others.nth(chance.below(choices.len() as u32 - 1) as usize).expect("there is a choice");
            let sample = |piece: usize| {
                let played = before.options().play(piece, game.roll()).ok().filter(|played| !played.finishes)?;
                Some(Sample { position: played.position, target: values[piece]? })
            };
            if let Some((best, other)) = sample(best).zip(sample(other)) {
                samples.extend([best, other]);
            }
            game.play(Some(if chance.below(ONE_MISTAKE_IN) == 0 { other } else { best })).expect("both are legal");
        }
        samples
    }
}
