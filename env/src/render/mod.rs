//! The board as text, SVG and pixels. Sides differ by letter or mark, not by colour alone.

mod picture;
mod text;
mod words;

pub use picture::{pixels, svg};
pub use text::text;
pub use words::{describe_move, describe_obstacle, describe_pass};

use crate::board::YARD;
use crate::{Board, Rules, Squares};

/// A board on a square grid: a cross with arms three cells wide, and a yard in each corner.
///
/// Cells are a row and a column from the top left. Red's corner, number 0, is the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    squares: &'static Squares,
    /// Cells along a side.
    pub size: usize,
    /// Red's ring, as the cells of its first quarter.
    quarter: &'static [(u8, u8)],
}

impl Grid {
    /// That of the board of `rules`.
    #[rustfmt::skip]
    pub const fn of(rules: Rules) -> Self {
        let squares = rules.squares();
        match rules.board() {
            Board::German => Self { squares, size: 11, quarter: &[
                (10, 4), (9, 4), (8, 4), (7, 4), (6, 4), (6, 3), (6, 2), (6, 1), (6, 0), (5, 0),
            ] },
            _ => Self { squares, size: 15, quarter: &[
                (13, 6), (12, 6), (11, 6), (10, 6), (9, 6), (8, 5), (8, 4), (8, 3), (8, 2), (8, 1), (8, 0), (7, 0), (6, 0),
            ] },
        }
    }

    /// Cells along a side of a yard.
    pub const fn yard_size(self) -> usize {
        (self.size - 3) / 2
    }

    /// The cell of a piece of `corner` at `step`. Its index picks its place in the yard.
    pub fn cell(self, corner: usize, piece: usize, step: i8) -> (usize, usize) {
        let squares = self.squares;
        if squares.on_track(step) {
            return self.ring_cell((corner * self.quarter.len()) as i8 + squares.after_start(step));
        }
        let margin = self.yard_size() / 2 - 1;
        let red_cell = match step {
            YARD => (self.size - margin - 2 + piece / 2, margin + piece % 2),
            _ => (self.size - 1 - (step - squares.last_track_step) as usize, self.size / 2),
        };
        self.turned(red_cell, corner)
    }

    /// The cell of a square of the ring.
    pub fn ring_cell(self, square: i8) -> (usize, usize) {
        let (row, column) = self.quarter[square as usize % self.quarter.len()];
        self.turned((row.into(), column.into()), square as usize / self.quarter.len())
    }

    fn turned(self, cell: (usize, usize), quarters: usize) -> (usize, usize) {
        (0..quarters).fold(cell, |(row, column), _| (column, self.size - 1 - row))
    }
}

/// What sets a square of the ring apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// Nobody is captured there.
    Safe,
    /// A lone piece there is as safe as a pair.
    Globe,
    /// A move that ends there goes on to the next.
    Star,
}

impl Mark {
    /// The mark on a `square` of the ring, which is also that on any side's step of that number.
    pub fn on(rules: Rules, square: i8) -> Option<Self> {
        let squares = rules.squares();
        // A start square shelters only its owner, and has that side's colour.
        let is_globe = squares.is_shelter(square) && square != 0;
        let marks =
            [(Self::Safe, rules.is_safe_step(square)), (Self::Globe, is_globe), (Self::Star, squares.is_star(square))];
        marks.into_iter().find(|(_, is_there)| *is_there).map(|(mark, _)| mark)
    }
}
