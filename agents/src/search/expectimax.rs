//! Expectimax (max^n for more than two sides), a level at a time so that evaluators get batches.
//!
//! Values are summed over the faces and divided only at the top. That keeps integer scores exact,
//! so moves that are worth the same really tie.

use super::clock;
use super::closeness;
use super::level::{Following, Level};
use super::memory::Memory;
use crate::evaluator::won_under;
use crate::{Evaluator, Values};
use ludo_env::board::{MAX_PIECES, MAX_SEATS};
use ludo_env::{IllegalMove, PieceSet, Position, Roll};
use std::time::Duration;

/// Positions expanded together. It bounds memory at any depth and keeps a level in cache.
const NODES_AT_ONCE: usize = 48;
/// Under a time limit, so that the clock is read about every hundred positions.
const TIMED_NODES_AT_ONCE: usize = 8;
/// With fewer rolls than this, hardly a position comes twice.
const FEWEST_ROLLS_TO_REMEMBER: usize = 2;

/// An answer to one roll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// The piece to move, or `None` if the roll passes.
    pub piece: Option<usize>,
    /// What the position after is worth.
    pub values: Values,
}

impl Reply {
    /// What `roll` is worth to each seat beyond the mean of all six `replies`. It averages exactly zero,
    /// however poor the evaluator, so taking it off a result adds no bias. A bonus is certain, and has none.
    #[inline]
    pub fn luck(replies: &[Self; 6], roll: Roll) -> Values {
        if roll.is_bonus() {
            return Values::default();
        }
        std::array::from_fn(|seat| {
            replies[roll.index()].values[seat] - replies.iter().map(|reply| reply.values[seat]).sum::<f32>() / 6.0
        })
    }
}

/// The search's working memory. Reuse one: after the first call it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Search {
    levels: Vec<Level>,
    limits: Limits,
    memory: Memory,
}

#[derive(Clone, Copy, Debug, Default)]
struct Limits {
    following: Following,
    deadline: Option<Duration>,
}

/// One question's way down the tree.
struct Descent<'a> {
    evaluator: &'a dyn Evaluator,
    limits: Limits,
    levels: &'a mut [Level],
    memory: Option<&'a mut Memory>,
}

impl Search {
    /// An exact search.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows only the `top` moves for each roll that look best at a glance, before the last roll.
    pub(crate) fn with_top(top: Option<usize>) -> Self {
        let following = top.filter(|&top| top < MAX_PIECES).map_or(Following::All, Following::Top);
        Self { limits: Limits { following, deadline: None }, ..Self::default() }
    }

    /// Past the deadline the search returns early, with values that mean nothing.
    pub(crate) fn set_deadline(&mut self, deadline: Option<Duration>) {
        self.limits.deadline = deadline;
    }

    /// The values of `position` with `rolls` rolls looked ahead; 0 is the evaluator's own word.
    pub fn evaluate(&mut self, evaluator: &dyn Evaluator, position: &Position, rolls: usize) -> Values {
        if position.is_over() {
            return won_under(position.rules(), evaluator, position.turn());
        }
        let mut sums = [[0.0; MAX_SEATS]];
        self.sum(evaluator, std::slice::from_ref(position), rolls, &mut sums);
        sums[0].map(|sum| sum / outcomes(rolls))
    }

    /// The values after each of `pieces` plays `roll`, with `rolls` further rolls looked ahead.
    /// A piece that cannot move has none.
    pub fn move_values(
        &mut self,
        evaluator: &dyn Evaluator,
        position: &Position,
        (roll, pieces): (Roll, PieceSet),
        rolls: usize,
    ) -> [Option<Values>; MAX_PIECES] {
        self.descent(evaluator, rolls).move_values(position, roll, pieces, rolls)
    }

    /// The same for just the moves that may be the best, where `evaluator` gives win chances. It looks a roll deeper at a
    /// time, and drops the moves that are not close. When one is left, it looks no further.
    pub(crate) fn close_move_values(
        &mut self,
        evaluator: &dyn Evaluator,
        position: &Position,
        (roll, mut pieces): (Roll, PieceSet),
        rolls: usize,
    ) -> [Option<Values>; MAX_PIECES] {
        let mut descent = self.descent(evaluator, rolls);
        descent.limits.following = Following::Close;
        for seen in 0..rolls {
            let values = descent.move_values(position, roll, pieces, seen);
            let chances = values.map(|values| values.map_or(f32::MIN, |values| values[position.turn()]));
            let best = chances.into_iter().fold(f32::MIN, f32::max);
            let margin = closeness::own_margin(seen, rolls);
            pieces = pieces.filter(|piece| closeness::is_close(chances[piece], best, margin));
            if pieces.len() < 2 {
                return values;
            }
        }
        descent.move_values(position, roll, pieces, rolls)
    }

    /// The best reply to each of its six [rolls](Position::rolls), with `rolls` further rolls looked ahead.
    ///
    /// # Panics
    /// If the game is over.
    pub fn replies(&mut self, evaluator: &dyn Evaluator, position: &Position, rolls: usize) -> [Reply; 6] {
        assert!(!position.is_over(), "a finished game has no replies");
        self.sum(evaluator, std::slice::from_ref(position), rolls + 1, &mut [[0.0; MAX_SEATS]]);
        let scale = 1.0 / outcomes(rolls);
        position.rolls().map(|roll| {
            let (piece, sums) = self.levels[0].reply(position, roll);
            Reply { piece, values: sums.map(|sum| sum * scale) }
        })
    }

    /// What a given reply to each of those is worth, where `pieces` has the piece that it moves or `None` for a pass.
    pub fn given_replies(
        &mut self,
        evaluator: &dyn Evaluator,
        position: &Position,
        pieces: [Option<usize>; 6],
        rolls: usize,
    ) -> Result<[Reply; 6], IllegalMove> {
        let options = position.options();
        let mut reached = [*position; 6];
        let mut len = 0;
        // For each face, its place among those positions, or none if it finishes the side.
        let mut places = [None; 6];
        for (face, (roll, piece)) in position.rolls().into_iter().zip(pieces).enumerate() {
            let after = options.after(piece, roll)?;
            if after.has_won(position.turn()) {
                continue;
            }
            // Faces that pass mostly lead to one position.
            let place = reached[..len].iter().position(|known| *known == after).unwrap_or(len);
            reached[place] = after;
            len = len.max(place + 1);
            places[face] = Some(place);
        }
        let mut sums = [[0.0; MAX_SEATS]; 6];
        self.sum(evaluator, &reached[..len], rolls, &mut sums[..len]);
        let values_at = |place: Option<usize>| match place {
            Some(place) => sums[place].map(|sum| sum / outcomes(rolls)),
            None => won_under(position.rules(), evaluator, position.turn()),
        };
        Ok(std::array::from_fn(|face| Reply { piece: pieces[face], values: values_at(places[face]) }))
    }

    fn sum(&mut self, evaluator: &dyn Evaluator, positions: &[Position], rolls: usize, sums: &mut [Values]) {
        self.descent(evaluator, rolls).sum_over_rolls(positions, rolls, sums);
    }

    fn descent<'a>(&'a mut self, evaluator: &'a dyn Evaluator, rolls: usize) -> Descent<'a> {
        if self.levels.len() < rolls {
            self.levels.resize_with(rolls, Level::default);
        }
        let remembers = rolls >= FEWEST_ROLLS_TO_REMEMBER && evaluator.is_costly();
        if remembers {
            self.memory.begin(rolls);
        }
        let memory = remembers.then_some(&mut self.memory);
        Descent { evaluator, limits: self.limits, levels: &mut self.levels, memory }
    }
}

fn outcomes(rolls: usize) -> f32 {
    (0..rolls).fold(1.0, |count, _| count * 6.0)
}

impl Descent<'_> {
    fn move_values(
        &mut self,
        position: &Position,
        roll: Roll,
        pieces: PieceSet,
        rolls: usize,
    ) -> [Option<Values>; MAX_PIECES] {
        let mut results = [None; MAX_PIECES];
        let mut after = [*position; MAX_PIECES];
        let mut moved = [0; MAX_PIECES];
        let mut len = 0;
        for played in position.options().moves(roll).filter(|played| pieces.contains(played.piece)) {
            if played.finishes {
                results[played.piece] = Some(won_under(position.rules(), self.evaluator, position.turn()));
            } else {
                after[len] = played.position;
                moved[len] = played.piece;
                len += 1;
            }
        }
        let mut sums = [[0.0; MAX_SEATS]; MAX_PIECES];
        self.sum_over_rolls(&after[..len], rolls, &mut sums[..len]);
        for (&piece, sums) in moved[..len].iter().zip(sums) {
            results[piece] = Some(sums.map(|sum| sum / outcomes(rolls)));
        }
        results
    }

    /// Each position's values, summed over every sequence of so many `rolls`.
    fn sum_over_rolls(&mut self, positions: &[Position], rolls: usize, sums: &mut [Values]) {
        let Some((level, deeper)) = self.levels[..rolls].split_first_mut() else {
            return self.evaluate(positions, sums);
        };
        let Self { evaluator, limits, .. } = *self;
        let mut below = Descent { evaluator, limits, levels: deeper, memory: self.memory.as_deref_mut() };
        let at_once = if limits.deadline.is_some() { TIMED_NODES_AT_ONCE } else { NODES_AT_ONCE };
        for (positions, sums) in positions.chunks(at_once).zip(sums.chunks_mut(at_once)) {
            let someone_can_win = level.expand(positions);
            if someone_can_win {
                for (winner, values) in level.wins().iter_mut().enumerate().take(positions[0].players().count()) {
                    *values =
                        won_under(positions[0].rules(), evaluator, winner).map(|value| value * outcomes(rolls - 1));
                }
            }
            if rolls > 1 && limits.following != Following::All {
                let (children, values) = level.children();
                below.evaluate(children, values);
                level.prune(limits.following);
            }
            let (children, child_sums) = level.children();
            below.sum_over_rolls(children, rolls - 1, child_sums);
            level.back_up(sums);
            if limits.deadline.is_some_and(|deadline| clock::now() >= deadline) {
                return;
            }
        }
    }

    #[inline]
    fn evaluate(&mut self, positions: &[Position], values: &mut [Values]) {
        match &mut self.memory {
            Some(memory) => memory.evaluate(self.evaluator, positions, values),
            None if positions.is_empty() => {}
            None => self.evaluator.evaluate(positions, values),
        }
    }
}
