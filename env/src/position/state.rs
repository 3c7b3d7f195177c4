//! What a position remembers beside its pieces and its turn: one table, which every file, protocol and language reads.

use super::Position;
use crate::board::{MAX_SEATS, YARD, wrap};
use crate::roll::BONUS_UNIT;
use crate::{RuleOption, Rules, Vocabulary};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// What a [`StateField`] is. A position holds a small *value*, which is 0 as a game begins. Files and arrays have its *number*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holds {
    /// A count, which is its own number.
    Count,
    /// 0 or 1, which JSON has as a boolean. The steps do not show it.
    Mark,
    /// Some steps, held in tens.
    Steps,
    /// One of the mover's pieces, held as one more than its index. None is −1, or in JSON null.
    Piece,
    /// Another seat, held as the corners from the field's own seat to it. None is −1, or in JSON null.
    Seat,
}

/// One thing that a position remembers: within the mover's turn, or lastingly for each seat.
///
/// ```
/// use ludo_env::{Rules, StateField};
///
/// let names = |rules| Vec::from_iter(StateField::listed(rules).map(|field| field.name));
/// assert_eq!(names(Rules::GERMAN), ["sixes", "tries"]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct StateField {
    /// Its key in files.
    pub name: &'static str,
    /// What it is.
    pub holds: Holds,
    /// Its highest value.
    pub most: u8,
    /// Whether each seat has one. Files write that as a list.
    pub is_per_seat: bool,
    /// Its place among the [cells](Self::CELLS). One that each seat has takes a cell for each.
    pub cell: usize,
    /// Its place among the bits of a position's counts, or if each seat has one, of its marks.
    shift: u8,
    /// Without any of these settings it is always 0.
    kept_under: Vocabulary,
    /// Whether a seat's value can arise in a position that has one of those settings.
    fits: fn(&Position, usize, u8) -> bool,
    /// The same in words.
    pub(super) limits: &'static str,
}

impl StateField {
    /// The mover's sixes in a row.
    pub const SIXES: Self = Self {
        name: "sixes",
        holds: Holds::Count,
        most: 2,
        is_per_seat: false,
        cell: 0,
        shift: 0,
        kept_under: Vocabulary::of(&RuleOption::THIRD_SIX_LOST).with(Vocabulary::PARCHIS),
        fits: |position, _, sixes| sixes == 0 || !position.is_over(),
        limits: "it is 0, or up to 2 under third_six_lost or Parchís while the game goes on",
    };

    /// The rolls that the mover has already failed to enter with.
    pub const TRIES: Self = Self {
        name: "tries",
        holds: Holds::Count,
        most: 2,
        is_per_seat: false,
        cell: 1,
        shift: 4,
        kept_under: Vocabulary::of(&RuleOption::THREE_TRIES),
        fits: |position, _, tries| {
            tries == 0 || position.sixes() == 0 && !position.is_over() && position.is_idle(position.moving_side())
        },
        limits: "it is 0, or up to 2 under three_tries for a side with no piece out and no six counted",
    };

    /// Whether a piece of the seat has captured, which opens its column.
    pub const HAS_CAPTURED: Self = Self {
        name: "has_captured",
        holds: Holds::Mark,
        most: 1,
        is_per_seat: true,
        cell: 2,
        shift: 0,
        kept_under: Vocabulary::of(&RuleOption::MUST_CAPTURE),
        fits: |position, seat, mark| {
            mark == 1 || position.pieces(seat).iter().all(|&step| step <= position.squares().last_track_step)
        },
        limits: "only must_capture keeps that mark, and there a side with a piece in its column or home has it",
    };

    /// The steps that the mover has earned, and must play before the game goes on.
    pub const BONUS: Self = Self {
        name: "bonus",
        holds: Holds::Steps,
        most: 2,
        is_per_seat: false,
        cell: 2 + MAX_SEATS,
        shift: 8,
        kept_under: Vocabulary::PARCHIS,
        fits: |position, _, tens| tens == 0 || !position.is_over(),
        limits: "it is 0, or 10 or 20 under Parchís while the game goes on",
    };

    /// The piece that a third six would send back.
    pub const LAST_MOVED: Self = Self {
        name: "last_moved",
        holds: Holds::Piece,
        most: 4,
        is_per_seat: false,
        cell: 3 + MAX_SEATS,
        shift: 12,
        kept_under: Vocabulary::PARCHIS,
        fits: |position, _, value| {
            let Some(piece) = usize::from(value).checked_sub(1) else { return true };
            position.sixes() > 0 && position.pieces(position.turn()).get(piece).is_some_and(|&step| step != YARD)
        },
        limits: "it is null, or under Parchís and after a six, one of the mover's pieces that is out",
    };

    /// Of two other sides on the seat's start square, the one that its entering would capture.
    pub const CAME_SECOND: Self = Self {
        name: "came_second",
        holds: Holds::Seat,
        most: MAX_SEATS as u8 - 1,
        is_per_seat: true,
        cell: 4 + MAX_SEATS,
        shift: 8,
        kept_under: Vocabulary::PARCHIS,
        fits: came_second_fits,
        limits: "under Parchís it is one of two different other sides on that seat's start square, and otherwise null",
    };

    /// Every field, in the order of files. A new one goes last.
    pub const ALL: &[Self] =
        &[Self::SIXES, Self::TRIES, Self::HAS_CAPTURED, Self::BONUS, Self::LAST_MOVED, Self::CAME_SECOND];

    /// The values that a game with all fields and all seats has.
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
        self.kept_under.meets(rules)
    }

    /// Whether some rules on the board of `rules` keep it.
    pub fn can_be_kept_on(&self, rules: Rules) -> bool {
        self.is_kept(rules) || self.kept_under.has_any_for(rules)
    }

    /// How many values it has in a game of so many `seats`.
    #[inline(always)]
    pub const fn width(&self, seats: usize) -> usize {
        if self.is_per_seat { seats } else { 1 }
    }

    /// Its value in `position`. That of a turn is the same whatever the `seat`.
    #[inline(always)]
    pub const fn of(&self, position: &Position, seat: usize) -> u8 {
        let bits = if self.is_per_seat { position.marks } else { position.counts as u32 };
        (bits >> self.shift_for(seat) & self.mask()) as u8
    }

    /// The [number](Holds) of that value.
    #[inline]
    pub const fn number_in(&self, position: &Position, seat: usize) -> i8 {
        self.number(self.of(position, seat), seat, position.players().corners())
    }

    /// The number of `seat`'s `value`, among so many `corners`.
    #[inline]
    pub const fn number(&self, value: u8, seat: usize, corners: usize) -> i8 {
        match self.holds {
            Holds::Count | Holds::Mark => value as i8,
            Holds::Steps => (value * BONUS_UNIT) as i8,
            Holds::Piece => value as i8 - 1,
            Holds::Seat if value == 0 => -1,
            Holds::Seat => wrap(seat + value as usize, corners) as i8,
        }
    }

    /// The number with which a game begins.
    #[inline]
    pub const fn first_number(&self) -> i8 {
        self.number(0, 0, MAX_SEATS)
    }

    /// The highest number in any game.
    pub const fn highest_number(&self) -> i8 {
        self.number(self.most, 0, MAX_SEATS)
    }

    /// The value that `seat`'s `number` stands for, if any.
    #[inline]
    pub fn value(&self, number: i64, seat: usize, corners: usize) -> Option<u8> {
        let most = if self.holds == Holds::Seat { corners as u8 - 1 } else { self.most };
        (0..=most).find(|&value| i64::from(self.number(value, seat, corners)) == number)
    }

    /// `value` must be in its range.
    #[inline(always)]
    pub(crate) const fn put(&self, position: &mut Position, seat: usize, value: u8) {
        let others = !(self.mask() << self.shift_for(seat));
        let own = (value as u32) << self.shift_for(seat);
        if self.is_per_seat {
            position.marks = position.marks & others | own;
        } else {
            position.counts = position.counts & others as u16 | own as u16;
        }
    }

    /// Whether `seat`'s value in `position` can arise.
    #[inline(always)]
    pub(super) fn can_arise(&self, position: &Position, seat: usize) -> bool {
        let value = self.of(position, seat);
        if self.is_kept(position.rules) { (self.fits)(position, seat, value) } else { value == 0 }
    }

    #[inline(always)]
    const fn shift_for(&self, seat: usize) -> u32 {
        self.shift as u32 + if self.is_per_seat { seat as u32 * self.mask().count_ones() } else { 0 }
    }

    /// As many ones as a value has bits.
    #[inline(always)]
    const fn mask(&self) -> u32 {
        u32::MAX >> (self.most as u32).leading_zeros()
    }
}

/// Its public fields, and its `lowest` and `highest` number.
impl Serialize for StateField {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(7))?;
        map.serialize_entry("name", self.name)?;
        map.serialize_entry("holds", &self.holds)?;
        map.serialize_entry("most", &self.most)?;
        map.serialize_entry("is_per_seat", &self.is_per_seat)?;
        map.serialize_entry("cell", &self.cell)?;
        map.serialize_entry("lowest", &self.first_number())?;
        map.serialize_entry("highest", &self.highest_number())?;
        map.end()
    }
}

fn came_second_fits(position: &Position, owner: usize, corners_on: u8) -> bool {
    let layout = position.layout();
    let is_there =
        |&seat: &usize| seat != owner && position.pieces(seat).contains(&layout.step_seen_by(seat, owner, 0));
    let mut guests = (0..position.players().count()).filter(is_there);
    match (guests.next(), guests.next()) {
        (Some(one), Some(other)) => {
            [one, other].iter().any(|&guest| layout.corners_between(owner, guest) == usize::from(corners_on))
        }
        _ => corners_on == 0,
    }
}
