//! Expectimax (max^n for more than two sides), a level at a time so that evaluators get batches.
//!
//! Values are summed over the faces and divided only at the top. That keeps integer scores exact,
//! so moves that are worth the same really tie.

use super::clock;
use crate::evaluator::won_under;
use crate::{Evaluator, Values};
use ludo_env::board::{MAX_PIECES, MAX_SEATS};
use ludo_env::{IllegalMove, PieceSet, Position, Roll};
use std::time::Duration;

/// Positions expanded together. It bounds memory at any depth and keeps a level in cache.
const NODES_AT_ONCE: usize = 48;
/// Under a time limit, so that the clock is read about every hundred positions.
const TIMED_NODES_AT_ONCE: usize = 8;
/// Six faces for each piece, or fewer and two kinds of pass.
const MOST_CHILDREN: usize = 6 * MAX_PIECES + 2;
/// A level's values start with those of each seat having won.
const WON_SLOTS: usize = MAX_SEATS;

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
    /// however poor the evaluator, so taking it off a result adds no bias.
    #[inline]
    pub fn luck(replies: &[Self; 6], roll: Roll) -> Values {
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
}

#[derive(Clone, Copy, Debug, Default)]
struct Limits {
    top: Option<usize>,
    deadline: Option<Duration>,
}

#[derive(Clone, Debug, Default)]
struct Level {
    nodes: Vec<Node>,
    /// Only `..len` is in use; the rest spares the inner loop from growing it.
    children: Vec<Position>,
    len: usize,
    /// The piece and the face's index that led to each child.
    moves: Vec<(u8, u8)>,
    values: Vec<Values>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    mover: usize,
    /// The children among which the mover chooses.
    choices: (usize, usize),
    /// For each face, the slot in `values` of its outcome; for a choice, set once that is made.
    outcomes: [u16; 6],
}

impl Search {
    /// An exact search.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows only the `top` moves for each roll that look best at a glance, before the last roll.
    pub(crate) fn with_top(top: Option<usize>) -> Self {
        Self { levels: Vec::new(), limits: Limits { top, deadline: None } }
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
        let mut results = [None; MAX_PIECES];
        let (mut after, mut moved, mut len) = ([*position; MAX_PIECES], [0; MAX_PIECES], 0);
        for played in position.options().moves(roll).filter(|played| pieces.contains(played.piece)) {
            if played.finishes {
                results[played.piece] = Some(won_under(position.rules(), evaluator, position.turn()));
            } else {
                (after[len], moved[len]) = (played.position, played.piece);
                len += 1;
            }
        }
        let mut sums = [[0.0; MAX_SEATS]; MAX_PIECES];
        self.sum(evaluator, &after[..len], rolls, &mut sums[..len]);
        for (&piece, sums) in moved[..len].iter().zip(sums) {
            results[piece] = Some(sums.map(|sum| sum / outcomes(rolls)));
        }
        results
    }

    /// The best reply to each of the six faces, with `rolls` further rolls looked ahead.
    ///
    /// # Panics
    /// If the game is over.
    pub fn replies(&mut self, evaluator: &dyn Evaluator, position: &Position, rolls: usize) -> [Reply; 6] {
        assert!(!position.is_over(), "a finished game has no replies");
        self.sum(evaluator, std::slice::from_ref(position), rolls + 1, &mut [[0.0; MAX_SEATS]]);
        let (level, scale) = (&self.levels[0], 1.0 / outcomes(rolls));
        let node = &level.nodes[0];
        Roll::ALL.map(|roll| {
            let slot = node.outcomes[roll.index()];
            let piece = match usize::from(slot).checked_sub(WON_SLOTS) {
                None => position.options().moves(roll).find(|played| played.finishes).map(|played| played.piece),
                Some(child) => (child < node.choices.1).then(|| level.moves[child].0.into()),
            };
            Reply { piece, values: level.values[usize::from(slot)].map(|sum| sum * scale) }
        })
    }

    /// What a given reply to each face is worth, where `pieces` has the piece that it moves or `None` for a pass.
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
        for (roll, piece) in Roll::ALL.into_iter().zip(pieces) {
            let after = options.after(piece, roll)?;
            if after.has_won(position.turn()) {
                continue;
            }
            // Faces that pass mostly lead to one position.
            let place = reached[..len].iter().position(|known| *known == after).unwrap_or(len);
            reached[place] = after;
            len = len.max(place + 1);
            places[roll.index()] = Some(place);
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
        if self.levels.len() < rolls {
            self.levels.resize_with(rolls, Level::default);
        }
        sum_over_rolls(evaluator, self.limits, &mut self.levels[..rolls], positions, sums);
    }
}

fn outcomes(rolls: usize) -> f32 {
    (0..rolls).fold(1.0, |count, _| count * 6.0)
}

/// Each position's values, summed over every sequence of one roll a level.
fn sum_over_rolls(
    evaluator: &dyn Evaluator,
    limits: Limits,
    levels: &mut [Level],
    positions: &[Position],
    sums: &mut [Values],
) {
    let Some((level, deeper)) = levels.split_first_mut() else {
        if !positions.is_empty() {
            evaluator.evaluate(positions, sums);
        }
        return;
    };
    let at_once = if limits.deadline.is_some() { TIMED_NODES_AT_ONCE } else { NODES_AT_ONCE };
    for (positions, sums) in positions.chunks(at_once).zip(sums.chunks_mut(at_once)) {
        let someone_can_win = level.expand(positions);
        if someone_can_win {
            for winner in 0..WON_SLOTS {
                level.values[winner] =
                    won_under(positions[0].rules(), evaluator, winner).map(|value| value * outcomes(deeper.len()));
            }
        }
        if let Some(top) = limits.top.filter(|_| !deeper.is_empty()) {
            level.keep_best(evaluator, top);
        }
        let child_sums = &mut level.values[WON_SLOTS..][..level.len];
        sum_over_rolls(evaluator, limits, deeper, &level.children[..level.len], child_sums);
        level.back_up(sums);
        if limits.deadline.is_some_and(|deadline| clock::now() >= deadline) {
            return;
        }
    }
}

impl Level {
    /// Lists what can follow each position. Returns whether any roll finishes a side.
    fn expand(&mut self, positions: &[Position]) -> bool {
        let room = positions.len() * MOST_CHILDREN;
        if self.children.len() < room {
            self.children.resize(room, positions[0]);
            self.moves.resize(room, (0, 0));
            self.values.resize(WON_SLOTS + room, [0.0; MAX_SEATS]);
        }
        self.nodes.clear();
        let (children, moves) = (&mut self.children[..room], &mut self.moves[..room]);
        let (mut len, mut someone_can_win) = (0, false);
        for position in positions {
            let (options, mover, first) = (position.options(), position.turn(), len);
            let finishing_faces = options.finishing_faces();
            let mut playable = 0;
            for piece in options.distinct().iter() {
                playable |= options.faces(piece);
                for roll in Roll::each_in(options.faces(piece) & !finishing_faces) {
                    options.play_into(piece, roll, &mut children[len]).expect("the face is one of the piece's");
                    moves[len] = (piece as u8, roll.index() as u8);
                    len += 1;
                }
            }
            someone_can_win |= finishing_faces != 0;
            let mut node = Node { mover, choices: (first, len), outcomes: [mover as u16; 6] };
            // All the faces below six that cannot be played lead to one position.
            for unplayable in [!playable & !Roll::SIX.bit(), !playable & Roll::SIX.bit()] {
                let Some(roll) = Roll::each_in(unplayable).next() else { continue };
                children[len] = options.pass(roll).expect("no piece has this face");
                for (face, outcome) in node.outcomes.iter_mut().enumerate() {
                    *outcome = if unplayable >> face & 1 != 0 { (WON_SLOTS + len) as u16 } else { *outcome };
                }
                len += 1;
            }
            self.nodes.push(node);
        }
        self.len = len;
        someone_can_win
    }

    /// Drops all but the `top` choices for each face, by the evaluator's own word.
    fn keep_best(&mut self, evaluator: &dyn Evaluator, top: usize) {
        let values = &mut self.values[WON_SLOTS..][..self.len];
        sum_over_rolls(evaluator, Limits::default(), &mut [], &self.children[..self.len], values);
        let mut kept = 0;
        for node in &mut self.nodes {
            let (first, end) = node.choices;
            let outranks = |rival: usize, child: usize| {
                let (theirs, ours) = (values[rival][node.mover], values[child][node.mover]);
                self.moves[rival].1 == self.moves[child].1 && (theirs > ours || theirs == ours && rival < child)
            };
            let survivors = (first..end)
                .filter(|&child| (first..end).filter(|&rival| outranks(rival, child)).count() < top)
                .fold(0u32, |set, child| set | 1 << (child - first));
            node.choices.0 = kept;
            for child in (first..end).filter(|child| survivors >> (child - first) & 1 != 0) {
                (self.children[kept], self.moves[kept]) = (self.children[child], self.moves[child]);
                kept += 1;
            }
            node.choices.1 = kept;
            let passes =
                node.outcomes.iter().map(|&slot| (usize::from(slot) + 1).saturating_sub(WON_SLOTS + end)).max();
            let passes = passes.unwrap_or(0);
            self.children.copy_within(end..end + passes, kept);
            for slot in node.outcomes.iter_mut().filter(|slot| usize::from(**slot) >= WON_SLOTS) {
                *slot -= (end - kept) as u16;
            }
            kept += passes;
        }
        self.len = kept;
    }

    /// Lets each mover pick the child that is best for itself, the lowest piece among equals.
    fn back_up(&mut self, sums: &mut [Values]) {
        for (node, sum) in self.nodes.iter_mut().zip(sums) {
            let (first, end) = node.choices;
            // Value above slot in one integer, so that choosing is a `max` and not a branch.
            let mut best = [0u64; 8];
            let values = &self.values[WON_SLOTS + first..WON_SLOTS + end];
            for (slot, (values, (_, face))) in (WON_SLOTS + first..).zip(values.iter().zip(&self.moves[first..end])) {
                let key = u64::from(ordered_bits(values[node.mover % MAX_SEATS])) << 16 | u64::from(!(slot as u16));
                let best = &mut best[usize::from(face & 7)];
                *best = key.max(*best);
            }
            *sum = [0.0; MAX_SEATS];
            for (outcome, best) in node.outcomes.iter_mut().zip(best) {
                *outcome = std::hint::select_unpredictable(best == 0, *outcome, !(best as u16));
                for (sum, value) in sum.iter_mut().zip(self.values[usize::from(*outcome)]) {
                    *sum += value;
                }
            }
        }
    }
}

/// An integer that sorts as `value` does.
#[inline]
fn ordered_bits(value: f32) -> u32 {
    // Adding zero turns −0 into +0.
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}
