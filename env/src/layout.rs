//! Where the sides sit on a board.

use crate::board::{FEWEST_ARMS, MAX_SEATS, wrap};
use crate::{Players, Rules, Squares};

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
    squares: Squares,
    corners: usize,
}

impl Rules {
    /// Where `players` sit under these rules.
    #[inline(always)]
    pub const fn layout(self, players: Players) -> Layout {
        Layout::new(self.squares(players), if self.adjacent() { players.arms() } else { players.corners() })
    }

    /// The same for up to four players, where the compiler then knows the board's size.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn layout_on_four_arms(self, players: Players) -> Layout {
        let corners = if players.count() == 2 && !self.adjacent() { 2 } else { FEWEST_ARMS };
        Layout::new(Squares::of(self, FEWEST_ARMS), corners)
    }
}

impl Layout {
    /// The colour of each arm.
    pub const COLOURS: [&str; MAX_SEATS] = ["red", "green", "white", "blue", "yellow", "purple"];

    #[inline(always)]
    const fn new(squares: Squares, corners: usize) -> Self {
        Self { squares, corners }
    }

    /// The board's description.
    #[inline(always)]
    pub const fn squares(self) -> Squares {
        self.squares
    }

    /// The evenly spaced corners that the seats fill in order: two for players who sit opposite, and otherwise one an arm.
    #[inline(always)]
    pub const fn corners(self) -> usize {
        self.corners
    }

    /// How many corners after `viewer`'s that of `seat` is.
    #[inline(always)]
    pub const fn corners_between(self, viewer: usize, seat: usize) -> usize {
        wrap(seat + self.corners - viewer, self.corners)
    }

    /// The arm on which `seat` starts, counted from red's in the direction of play.
    #[inline(always)]
    pub const fn arm(self, seat: usize) -> usize {
        if self.corners == 2 { 2 * seat } else { seat }
    }

    /// The ring square on which `seat` enters.
    #[inline(always)]
    pub const fn start_square(self, seat: usize) -> i8 {
        self.arm(seat) as i8 * self.squares.arm
    }

    /// The ring square under a piece of `seat` at `step`, if it is on the ring.
    #[inline(always)]
    pub const fn square(self, seat: usize, step: i8) -> Option<i8> {
        let square = self.round_ring(self.start_square(seat), self.squares.after_start(step));
        if self.squares.on_track(step) { Some(square) } else { None }
    }

    /// The squares from `viewer`'s start on to `seat`'s.
    #[inline(always)]
    pub const fn offset(self, viewer: usize, seat: usize) -> i8 {
        self.start_square(self.corners_between(viewer, seat))
    }

    /// The step at which `viewer` meets `seat`'s track `step`. It is off the track if `viewer` turns in before that.
    #[inline(always)]
    pub const fn step_seen_by(self, viewer: usize, seat: usize, step: i8) -> i8 {
        self.squares.step_after_start(self.round_ring(self.offset(viewer, seat), self.squares.after_start(step)))
    }

    /// Turns a bit set of `seat`'s track steps into the steps at which `viewer` meets them. It is for accelerators: the
    /// ring must have under 64 squares, and no steps behind the start.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn steps_seen_by(self, viewer: usize, seat: usize, steps: u64) -> u64 {
        let offset = self.offset(viewer, seat);
        (steps << offset | steps >> (self.squares.ring - offset)) & ((2 << self.squares.last_track_step) - 1)
    }

    /// The colour of `seat`.
    pub const fn colour(self, seat: usize) -> &'static str {
        Self::COLOURS[self.arm(seat)]
    }

    /// The square so many `squares` after `square`. The plain sum may not fit a byte.
    #[inline(always)]
    const fn round_ring(self, square: i8, squares: i8) -> i8 {
        let beyond_ring = square - self.squares.ring + squares;
        if beyond_ring >= 0 { beyond_ring } else { square + squares }
    }
}
