//! Numbering the ways that one side's pieces can stand.

use ludo_env::{Holds, Players, Position, Rules, StateField};
use std::ops::Range;

/// The most pieces that a placement has.
pub(crate) const MOST_PIECES: usize = 3;

/// All that belongs to one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Placement {
    /// The pieces that the game lacks are home.
    pub steps: [i8; MOST_PIECES],
    /// A bit for each of the rules' [`marks`].
    pub marks: u8,
}

impl Placement {
    /// That of `seat`, with its first pieces.
    #[inline(always)]
    pub(crate) fn of(position: &Position, seat: usize) -> Self {
        let [steps @ .., _] = position.steps()[seat];
        let bits = marks(position.rules()).enumerate().map(|(bit, mark)| mark.of(position, seat) << bit);
        Self { steps, marks: bits.sum() }
    }
}

/// The marks that a seat can have under `rules`. What else a seat remembers takes more than two sides.
#[inline]
pub(crate) fn marks(rules: Rules) -> impl Iterator<Item = &'static StateField> {
    StateField::listed(rules).filter(|field| field.holds == Holds::Mark)
}

/// Placements are numbered by *level*, the steps that their pieces have come in all, and then by their steps.
/// A move takes a side to a higher level, so the placements of one level never lead to each other.
pub(crate) struct Placements {
    /// What a step of each piece counts for in a key, and what the marks do. A piece that the game lacks counts nothing.
    step_units: [usize; MOST_PIECES],
    marks_unit: usize,
    first_step: i8,
    all: Vec<Placement>,
    /// By the key, a number whose digits are the marks and the steps.
    indices: Vec<u32>,
    levels: Vec<Range<usize>>,
}

impl Placements {
    /// Forgets which piece is which.
    pub(crate) fn sorted(rules: Rules) -> Self {
        Self::new(rules, true)
    }

    /// Tells one or two pieces apart, as an agent that chooses by index does.
    pub(crate) fn ordered(rules: Rules) -> Self {
        Self::new(rules, false)
    }

    fn new(rules: Rules, is_sorted: bool) -> Self {
        let pieces = rules.pieces();
        let squares = rules.squares(Players::TWO);
        let places = (squares.last_step - squares.first_step + 1) as usize;
        let keys = 0..places.pow(pieces as u32) << marks(rules).count();
        let placement_of = |key: usize| {
            let digit = |place: usize| key / places.pow(place as u32);
            let step_of =
                |piece| if piece < pieces { (digit(piece) % places) as i8 + squares.first_step } else { squares.home };
            Placement { steps: std::array::from_fn(step_of), marks: digit(pieces) as u8 }
        };
        let is_listed = |one: &Placement| !is_sorted || one.steps.is_sorted();
        let level_of =
            |one: &Placement| one.steps[..pieces].iter().map(|step| isize::from(step - squares.first_step)).sum();
        let rank = |one: &Placement| -> (isize, Placement) { (level_of(one), *one) };
        let mut all = Vec::from_iter(keys.clone().map(placement_of).filter(is_listed));
        all.sort_by_key(rank);

        let index_of = |mut wanted: Placement| {
            if is_sorted {
                wanted.steps.sort_unstable();
            }
            all.binary_search_by_key(&rank(&wanted), rank).unwrap_or(0) as u32
        };
        let start_of = |level: isize| all.partition_point(|one| level_of(one) < level);
        let levels = (0..=level_of(&all[all.len() - 1])).map(|level| start_of(level)..start_of(level + 1));
        Self {
            step_units: std::array::from_fn(|piece| if piece < pieces { places.pow(piece as u32) } else { 0 }),
            marks_unit: places.pow(pieces as u32),
            first_step: squares.first_step,
            indices: keys.map(placement_of).map(index_of).collect(),
            levels: levels.collect(),
            all,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub(crate) fn index(&self, position: &Position, seat: usize) -> usize {
        self.look_up(&position.steps()[seat], Placement::of(position, seat).marks)
    }

    #[inline]
    pub(crate) fn index_of(&self, Placement { steps, marks }: Placement) -> usize {
        self.look_up(&steps, marks)
    }

    #[inline(always)]
    fn look_up(&self, steps: &[i8], marks: u8) -> usize {
        let digits =
            steps.iter().zip(self.step_units).map(|(step, unit)| usize::from((step - self.first_step) as u8) * unit);
        self.indices[digits.sum::<usize>() + usize::from(marks) * self.marks_unit] as usize
    }

    pub(crate) fn get(&self, index: usize) -> Placement {
        self.all[index]
    }

    /// Which of the [`levels`](Self::levels) a placement is in.
    pub(crate) fn level_of(&self, index: usize) -> Option<usize> {
        self.levels().iter().position(|level| level.contains(&index))
    }

    /// The placements of each level, but for the last, whose pieces are all on the last step.
    pub(crate) fn levels(&self) -> &[Range<usize>] {
        &self.levels[..self.levels.len() - 1]
    }
}

/// The position of two sides with `turn` to roll, if it can arise.
#[inline]
pub(crate) fn position(rules: Rules, sides: [Placement; 2], turn: usize) -> Option<Position> {
    let steps = sides.map(|side| side.steps.map(i64::from));
    let state = |field: &StateField, seat: usize| {
        let bit = marks(rules).position(|mark| mark.cell == field.cell)?;
        Some((sides[seat].marks >> bit & 1).into())
    };
    Position::from_parts(rules, &steps.each_ref().map(|side| &side[..rules.pieces()]), turn as i64, state).ok()
}
