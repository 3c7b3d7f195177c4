//! How well each side played a game, and how lucky it was.

use crate::{Evaluator, Reply, Search, Searcher};
use ludo_env::board::{MAX_PIECES, MAX_SEATS};
use ludo_env::{Game, Players, Ply, Roll};
use serde::Serialize;

/// What a judge makes of one game.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The totals, by seat.
    pub sides: Vec<SideReview>,
    /// Every move that was not the best, the worst first.
    pub mistakes: Vec<Decision>,
}

/// One side's totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SideReview {
    /// The rolls that offered it different moves.
    pub choices: u32,
    /// Those on which it missed the best.
    pub mistakes: u32,
    /// The win chance that it gave up by them.
    pub lost: f32,
    /// See [`accuracy`].
    pub accuracy: f32,
    /// What all the rolls, its own and the others', added to its win chance.
    pub luck: f32,
}

/// A roll that offered different moves, and what was made of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The roll's number in the game, from 0.
    pub number: usize,
    /// The seat that rolled.
    pub seat: usize,
    /// What it rolled.
    pub roll: Roll,
    /// The piece that it moved.
    pub played: usize,
    /// The best piece, which is that one unless another is better.
    pub best: usize,
    /// The win chance given up.
    pub lost: f32,
    /// What the worst move would have given up.
    pub at_stake: f32,
}

impl Decision {
    /// The piece that `ply` moved, if it could have made another move.
    #[inline]
    pub fn chosen_in(ply: &Ply) -> Option<usize> {
        ply.piece.filter(|_| ply.position.options().choices(ply.roll).len() > 1)
    }

    /// Roll `number` of a game, given the mover's chance after each piece's move.
    #[inline]
    pub fn new(number: usize, ply: &Ply, chances: [Option<f32>; MAX_PIECES]) -> Self {
        let played = ply.piece.unwrap_or(0);
        let best =
            (0..MAX_PIECES).fold(played, |best, piece| if chances[piece] > chances[best] { piece } else { best });
        let below_best = |chance: Option<f32>| chances[best].zip(chance).map_or(0.0, |(best, chance)| best - chance);
        let at_stake = chances.into_iter().map(below_best).fold(0.0, f32::max);
        Self {
            number,
            seat: ply.position.turn(),
            roll: ply.roll,
            played,
            best,
            lost: below_best(chances[played]),
            at_stake,
        }
    }
}

/// The share of what was at stake that a side kept: 1 if it always took the best move, and 0 if always the worst.
#[inline]
pub fn accuracy(lost: f64, at_stake: f64) -> f64 {
    if at_stake > 0.0 { 1.0 - lost / at_stake } else { 1.0 }
}

/// What the rolls of `plies` added to each seat's values, beyond average rolls.
#[inline]
pub fn luck(evaluator: &dyn Evaluator, plies: &[Ply]) -> [f64; MAX_SEATS] {
    let mut search = Search::new();
    let mut totals = [0.0; MAX_SEATS];
    for ply in plies {
        let luck = Reply::luck(&search.replies(evaluator, &ply.position, 0), ply.roll);
        totals.iter_mut().zip(luck).for_each(|(total, luck)| *total += f64::from(luck));
    }
    totals
}

impl Searcher {
    /// Reviews a game, finished or not. The evaluator should give win chances.
    #[inline]
    pub fn review(&mut self, game: &Game) -> Review {
        self.review_plies(game.position().players(), &Vec::from_iter(game.plies()))
    }

    /// Reviews any stretch of a game of `players`.
    #[inline]
    pub fn review_plies(&mut self, players: Players, plies: &[Ply]) -> Review {
        let mut review = Review::default();
        let mut at_stake = [0.0; MAX_SEATS];
        review.sides.resize(players.count(), SideReview::default());
        for (number, ply) in plies.iter().enumerate().filter(|(_, ply)| Decision::chosen_in(ply).is_some()) {
            let values = self.move_values(&ply.position, ply.roll);
            let decision = Decision::new(number, ply, values.map(|values| Some(values?[ply.position.turn()])));
            let side = &mut review.sides[decision.seat];
            side.choices += 1;
            at_stake[decision.seat] += decision.at_stake;
            if decision.lost > 0.0 {
                side.mistakes += 1;
                side.lost += decision.lost;
                let rank = review.mistakes.partition_point(|worse| worse.lost >= decision.lost);
                review.mistakes.insert(rank, decision);
            }
        }
        for ((side, luck), at_stake) in review.sides.iter_mut().zip(luck(&**self.evaluator(), plies)).zip(at_stake) {
            side.luck = luck as f32;
            side.accuracy = accuracy(side.lost.into(), at_stake.into()) as f32;
        }
        review
    }
}
