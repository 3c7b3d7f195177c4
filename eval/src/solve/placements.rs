//! Numbering the ways that one side's pieces can stand.

use ludo_env::board::{HOME, YARD};
use ludo_env::{Position, Rules};
use std::ops::Range;

/// The most pieces that a placement has.
pub(super) const MOST_PIECES: usize = 3;
const PLACES: usize = (HOME - YARD + 1) as usize;

/// Placements are numbered by *level*, the steps that their pieces have come in all, and then by their steps.
/// A move takes a side to a higher level, so the placements of one level never lead to each other.
pub(super) struct Placements {
    pieces: usize,
    steps: Vec<[i8; MOST_PIECES]>,
    /// By [`key`](Self::key).
    indices: Vec<u16>,
    levels: Vec<Range<usize>>,
}

impl Placements {
    /// Forgets which piece is which.
    pub(super) fn sorted(rules: Rules) -> Self {
        Self::new(rules, true)
    }

    /// Tells one or two pieces apart, as an agent that chooses by index does.
    pub(super) fn ordered(rules: Rules) -> Self {
        Self::new(rules, false)
    }

    fn new(rules: Rules, is_sorted: bool) -> Self {
        let pieces = rules.pieces();
        let last_step = rules.board().squares().last_step;
        let keys = 0..PLACES.pow(pieces as u32);
        let steps_of = |key: usize| -> [i8; MOST_PIECES] {
            std::array::from_fn(|piece| {
                if piece < pieces { (key / PLACES.pow(piece as u32) % PLACES) as i8 + YARD } else { HOME }
            })
        };
        let is_listed = |steps: &[i8; MOST_PIECES]| {
            steps[..pieces].iter().all(|&step| step <= last_step) && (!is_sorted || steps.is_sorted())
        };
        let level_of =
            |steps: &[i8; MOST_PIECES]| steps[..pieces].iter().map(|step| (step - YARD) as usize).sum::<usize>();
        let mut steps = Vec::from_iter(keys.clone().map(steps_of).filter(is_listed));
        steps.sort_by_key(|steps| (level_of(steps), *steps));

        let index_of = |key: usize| {
            let mut wanted = steps_of(key);
            if is_sorted {
                wanted.sort_unstable();
            }
            steps.binary_search_by_key(&(level_of(&wanted), wanted), |steps| (level_of(steps), *steps)).unwrap_or(0)
                as u16
        };
        let start_of = |level: usize| steps.partition_point(|steps| level_of(steps) < level);
        let levels = (0..=pieces * (last_step - YARD) as usize).map(|level| start_of(level)..start_of(level + 1));
        Self { pieces, indices: keys.map(index_of).collect(), levels: levels.collect(), steps }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub(super) fn index(&self, position: &Position, seat: usize) -> usize {
        self.index_of(&position.steps()[seat])
    }

    #[inline]
    pub(super) fn index_of(&self, steps: &[i8]) -> usize {
        self.indices[self.key(steps)].into()
    }

    #[inline]
    fn key(&self, steps: &[i8]) -> usize {
        steps[..self.pieces].iter().rev().fold(0, |key, step| key * PLACES + (step - YARD) as usize)
    }

    pub(super) fn steps(&self, index: usize) -> &[i8] {
        &self.steps[index][..self.pieces]
    }

    /// Which of the [`levels`](Self::levels) a placement is in.
    pub(super) fn level_of(&self, index: usize) -> Option<usize> {
        self.levels().iter().position(|level| level.contains(&index))
    }

    /// The placements of each level, but for the last, whose pieces are all on the last step.
    pub(super) fn levels(&self) -> &[Range<usize>] {
        &self.levels[..self.levels.len() - 1]
    }
}

/// The position of two sides with seat 0 to roll, if it can arise.
#[inline]
pub(super) fn position(rules: Rules, sides: [&[i8]; 2]) -> Option<Position> {
    position_with_turn(rules, sides, 0)
}

#[inline]
pub(super) fn position_with_turn(rules: Rules, sides: [&[i8]; 2], turn: usize) -> Option<Position> {
    let wide = sides
        .map(|side| std::array::from_fn::<_, MOST_PIECES, _>(|piece| side.get(piece).map_or(0, |&step| step.into())));
    Position::from_steps(rules, &[&wide[0][..rules.pieces()], &wide[1][..rules.pieces()]], turn as i64, 0).ok()
}
