//! What a position remembers beside its pieces and its turn: one table, which every file, protocol and language reads.

use super::Position;
use crate::board::{LAST_TRACK_STEP, MAX_SEATS};
use crate::{RuleOption, Rules};
use serde::Serialize;

/// One thing that a position remembers: a count within the mover's turn, or a lasting mark that each seat has or lacks.
///
/// ```
/// use ludo_env::{Rules, StateField};
///
/// let names = |rules| Vec::from_iter(StateField::listed(rules).map(|field| field.name));
/// assert_eq!(names(Rules::GERMAN), ["sixes", "tries"]);
/// ```
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StateField {
    /// Its key in files.
    pub name: &'static str,
    /// Its highest value. The lowest is 0, with which a game begins.
    pub most: u8,
    /// Whether it is a mark. Files write that as a boolean for each seat.
    pub is_per_seat: bool,
    /// Its place among the bits of a [packed state](Position::packed_state).
    pub shift: u8,
    /// Its place among the [cells](Self::CELLS). A mark takes one for each seat.
    #[serde(skip)]
    pub cell: usize,
    /// Without this option it is always 0.
    #[serde(skip)]
    option: RuleOption,
    /// Whether a seat's value can arise in a position that has that option.
    #[serde(skip)]
    fits: fn(&Position, usize, u8) -> bool,
    /// The same in words.
    #[serde(skip)]
    pub(super) limits: &'static str,
}

impl StateField {
    /// The mover's sixes in a row.
    pub const SIXES: Self = Self {
        name: "sixes",
        most: 2,
        is_per_seat: false,
        shift: 0,
        cell: 0,
        option: RuleOption::THIRD_SIX_LOST,
        fits: |position, _, sixes| sixes == 0 || !position.is_over(),
        limits: "it is 0, or up to 2 under third_six_lost while the game goes on",
    };

    /// The rolls that the mover has already failed to enter with.
    pub const TRIES: Self = Self {
        name: "tries",
        most: 2,
        is_per_seat: false,
        shift: 4,
        cell: 1,
        option: RuleOption::THREE_TRIES,
        fits: |position, _, tries| {
            tries == 0 || position.sixes() == 0 && !position.is_over() && position.is_idle(position.moving_side())
        },
        limits: "it is 0, or up to 2 under three_tries for a side with no piece out and no six counted",
    };

    /// Whether a piece of the seat has captured, which opens its column.
    pub const HAS_CAPTURED: Self = Self {
        name: "has_captured",
        most: 1,
        is_per_seat: true,
        shift: 8,
        cell: 2,
        option: RuleOption::MUST_CAPTURE,
        fits: |position, seat, mark| mark == 1 || position.pieces(seat).iter().all(|&step| step <= LAST_TRACK_STEP),
        limits: "only must_capture keeps that mark, and there a side with a piece in its column or home has it",
    };

    /// Every field, in the order of files. A new one goes last.
    pub const ALL: &[Self] = &[Self::SIXES, Self::TRIES, Self::HAS_CAPTURED];

    /// The numbers that a game with all fields and all seats has.
    pub const CELLS: usize = {
        let last = &Self::ALL[Self::ALL.len() - 1];
        last.cell + last.width(MAX_SEATS)
    };

    /// Those that a position under `rules` is written with: the sixes, and each that can be other than 0.
    #[inline(always)]
    pub fn listed(rules: Rules) -> impl Iterator<Item = &'static Self> + Clone {
        Self::ALL.iter().filter(move |field| field.is_listed(rules))
    }

    /// Whether it is [listed](Self::listed).
    #[inline(always)]
    pub const fn is_listed(&self, rules: Rules) -> bool {
        self.cell == Self::SIXES.cell || self.is_kept(rules)
    }

    /// Whether it can be other than 0 under `rules`.
    #[inline(always)]
    pub const fn is_kept(&self, rules: Rules) -> bool {
        self.option.is_changed(rules)
    }

    /// How many values it has in a game of so many `seats`.
    #[inline(always)]
    pub const fn width(&self, seats: usize) -> usize {
        if self.is_per_seat { seats } else { 1 }
    }

    /// Its value in `position`. A count is the same whatever the `seat`.
    #[inline(always)]
    pub const fn of(&self, position: &Position, seat: usize) -> u8 {
        (position.state >> self.shift_for(seat)) as u8 & self.mask()
    }

    /// `value` must be in its range.
    #[inline(always)]
    pub(crate) const fn put(&self, position: &mut Position, seat: usize, value: u8) {
        let shift = self.shift_for(seat);
        position.state = position.state & !((self.mask() as u16) << shift) | (value as u16) << shift;
    }

    /// Whether `seat`'s value in `position` can arise.
    #[inline(always)]
    pub(super) fn can_arise(&self, position: &Position, seat: usize) -> bool {
        let value = self.of(position, seat);
        if self.is_kept(position.rules) { (self.fits)(position, seat, value) } else { value == 0 }
    }

    /// The lowest bit of `seat`'s value in a packed state.
    #[inline(always)]
    pub const fn shift_for(&self, seat: usize) -> usize {
        self.shift as usize + if self.is_per_seat { seat } else { 0 }
    }

    /// The bits of one value: one for a mark, and four for a count.
    #[inline(always)]
    pub const fn mask(&self) -> u8 {
        if self.is_per_seat { 1 } else { 0xf }
    }
}
