//! The boards as data, and where the sides sit on them.

use crate::board::{HOME, LAST_TRACK_STEP, RING, YARD, is_behind_start};
use crate::{Blocks, Board};

/// All that the rules need to know of a board. A set of steps has the bit `step & 63` for each, and is the same for
/// every seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Squares {
    /// The squares in the ring.
    pub ring: i8,
    /// The lowest step: the yard's, unless pieces can stand [behind their start](is_behind_start).
    pub first_step: i8,
    /// A side's last step on the ring before its column.
    pub last_track_step: i8,
    /// A side has finished when all its pieces are on this step or beyond.
    pub goal: i8,
    /// The furthest step.
    pub last_step: i8,
    /// The steps on which a lone piece is as safe as a pair.
    pub shelters: u64,
    /// The steps from which a move goes on to the next of them, and from the last one home.
    pub stars: u64,
    /// What pairs do, where the board decides that and not the option `blocks`.
    pub pairs: Option<Blocks>,
    /// Whether landing on a piece of one's own or a partner's is illegal.
    pub one_piece_a_square: bool,
}

/// A square of the ring that a side never reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a side that enters on square {start_square} turns into its column before square {square}; \
     check the start square, and the direction of the numbers"
)]
pub struct NotOnPath {
    square: i32,
    start_square: i32,
}

/// `steps` of the first quarter, and the same in the other three.
const fn each_quarter(steps: u64) -> u64 {
    const QUARTER: i8 = RING / 4;
    steps | steps << QUARTER | steps << (2 * QUARTER) | steps << (3 * QUARTER)
}

const LUDO: Squares = Squares {
    ring: RING,
    first_step: YARD,
    last_track_step: LAST_TRACK_STEP,
    goal: HOME,
    last_step: HOME,
    shelters: 0,
    stars: 0,
    pairs: None,
    one_piece_a_square: false,
};

const DANISH: Squares = Squares {
    // The globes, and a side's own start square.
    shelters: each_quarter(1 << 8) | 1,
    stars: each_quarter(1 << 4 | 1 << 11),
    pairs: Some(Blocks::Rebound),
    ..LUDO
};

const GERMAN: Squares = Squares {
    ring: 40,
    last_track_step: 39,
    goal: 40,
    last_step: 43,
    pairs: Some(Blocks::None),
    one_piece_a_square: true,
    ..LUDO
};

impl Board {
    /// Its description.
    #[inline(always)]
    pub const fn squares(self) -> &'static Squares {
        match self {
            Self::Ludo => &LUDO,
            Self::Danish => &DANISH,
            Self::German => &GERMAN,
        }
    }
}

impl Squares {
    /// The standard board, where the square before a side's start is its step −2.
    pub(crate) const WHOLE_RING: Self = Self { first_step: YARD - 1, ..LUDO };

    /// Whether a piece at `step` stands on the ring.
    #[inline(always)]
    pub const fn on_track(&self, step: i8) -> bool {
        step as u8 <= self.last_track_step as u8 || self.has_whole_ring() && is_behind_start(step)
    }

    /// Whether the squares behind a side's start are steps of its own.
    #[inline(always)]
    pub const fn has_whole_ring(&self) -> bool {
        self.first_step < YARD
    }

    /// How many squares after its side's start a piece on the track `step` stands.
    #[inline(always)]
    pub const fn after_start(&self, step: i8) -> i8 {
        if self.has_whole_ring() && is_behind_start(step) { step - YARD + self.ring } else { step }
    }

    /// The reverse. It is off the track for a square that the side never reaches.
    #[inline(always)]
    const fn step_after_start(&self, squares: i8) -> i8 {
        if self.has_whole_ring() && squares > self.last_track_step { squares + YARD - self.ring } else { squares }
    }

    /// A bit for each step on the ring.
    #[inline(always)]
    pub const fn track_steps(&self) -> u64 {
        let behind_start = (1 << (YARD & 63)) - (1 << (self.first_step & 63));
        ((2 << self.last_track_step) - 1) | behind_start
    }

    /// The step of a piece on `square` of another program's ring, where its side enters on `start_square`.
    /// The numbers may begin anywhere. They rise in the direction of play, or fall if `are_reversed`.
    ///
    /// ```
    /// let squares = ludo_env::Board::Ludo.squares();
    /// assert_eq!(squares.step_at(3, 40, false), Ok(15));
    /// assert!(squares.step_at(39, 40, false).is_err());
    /// ```
    pub const fn step_at(&self, square: i32, start_square: i32, are_reversed: bool) -> Result<i8, NotOnPath> {
        let ahead = square as i64 - start_square as i64;
        let after_start = if are_reversed { -ahead } else { ahead }.rem_euclid(self.ring as i64);
        let step = self.step_after_start(after_start as i8);
        if self.on_track(step) { Ok(step) } else { Err(NotOnPath { square, start_square }) }
    }

    /// Whether a piece at `step` is safe there on its own.
    #[inline(always)]
    pub const fn is_shelter(&self, step: i8) -> bool {
        self.shelters >> (step & 63) & 1 != 0
    }

    /// Whether `step` is a star.
    #[inline(always)]
    pub const fn is_star(&self, step: i8) -> bool {
        self.stars >> (step & 63) & 1 != 0
    }

    /// Where a move that lands on `step` ends.
    #[inline(always)]
    pub const fn after_jump(&self, step: i8) -> i8 {
        if !self.is_star(step) {
            return step;
        }
        ((self.stars | 1 << self.last_step) >> (step + 1)).trailing_zeros() as i8 + step + 1
    }
}

/// Where the seats are on a board. [`Rules::layout`](crate::Rules::layout) gives it.
///
/// ```
/// use ludo_env::{Players, Rules};
///
/// let side_by_side = Rules::GERMAN.with_adjacent(true).layout(Players::TWO);
/// assert_eq!((side_by_side.start_square(1), side_by_side.colour(1)), (10, "green"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    squares: &'static Squares,
    corners: u8,
}

impl Layout {
    #[inline(always)]
    pub(crate) const fn new(squares: &'static Squares, corners: usize) -> Self {
        Self { squares, corners: corners as u8 }
    }

    /// The board's description.
    #[inline(always)]
    pub const fn squares(self) -> &'static Squares {
        self.squares
    }

    /// The evenly spaced corners that the seats fill in order: two for players who sit opposite, and otherwise four.
    #[inline(always)]
    pub const fn corners(self) -> usize {
        self.corners as usize
    }

    /// The quarter of the board in which `seat` starts, clockwise from red's.
    #[inline(always)]
    pub const fn quarter(self, seat: usize) -> usize {
        if self.corners == 2 { 2 * seat } else { seat }
    }

    /// The ring square on which `seat` enters.
    #[inline(always)]
    pub const fn start_square(self, seat: usize) -> i8 {
        seat as i8 * if self.corners == 2 { self.squares.ring / 2 } else { self.squares.ring / 4 }
    }

    /// The ring square under a piece of `seat` at `step`, if it is on the ring.
    #[inline(always)]
    pub const fn square(self, seat: usize, step: i8) -> Option<i8> {
        let square = self.wrapped(self.start_square(seat) + self.squares.after_start(step));
        if self.squares.on_track(step) { Some(square) } else { None }
    }

    /// The squares from `viewer`'s start on to `seat`'s.
    #[inline(always)]
    pub const fn offset(self, viewer: usize, seat: usize) -> i8 {
        self.start_square(seat.wrapping_sub(viewer) & (self.corners() - 1))
    }

    /// The step at which `viewer` meets `seat`'s track `step`. It is off the track if `viewer` turns in before that.
    #[inline(always)]
    pub const fn step_seen_by(self, viewer: usize, seat: usize, step: i8) -> i8 {
        self.squares.step_after_start(self.wrapped(self.squares.after_start(step) + self.offset(viewer, seat)))
    }

    /// Turns a bit set of `seat`'s track steps into the steps at which `viewer` meets them.
    #[inline(always)]
    pub const fn steps_seen_by(self, viewer: usize, seat: usize, steps: u64) -> u64 {
        let Squares { ring, last_track_step, .. } = *self.squares;
        let offset = self.offset(viewer, seat);
        let before_column = (2 << last_track_step) - 1;
        if !self.squares.has_whole_ring() {
            return (steps << offset | steps >> (ring - offset)) & before_column;
        }
        // The bits of the steps behind the start move next to the others, and back.
        let gap = (YARD & 63) - ring;
        let joined = steps & before_column | (steps & !before_column) >> gap;
        let turned = (joined << offset | joined >> (ring - offset)) & ((1 << ring) - 1);
        turned & before_column | (turned & !before_column) << gap
    }

    /// The colour of `seat`.
    pub const fn colour(self, seat: usize) -> &'static str {
        ["red", "green", "white", "blue"][self.quarter(seat)]
    }

    #[inline(always)]
    const fn wrapped(self, square: i8) -> i8 {
        if square >= self.squares.ring { square - self.squares.ring } else { square }
    }
}
