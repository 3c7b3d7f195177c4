//! The 15×15 board as text, SVG and pixels. Sides differ by letter or mark, not by colour alone.

mod picture;
mod text;

pub use picture::{pixels, svg};
pub use text::{describe_move, describe_pass, text};

use crate::Players;
use crate::board::{LAST_TRACK_STEP, RING, YARD};

/// Cells along a side of the board.
pub const GRID: usize = 15;
const QUARTER: i8 = RING / 4;

/// The corner of `seat`, clockwise from red's at the bottom left.
pub fn corner(players: Players, seat: usize) -> usize {
    (players.start_square(seat) / QUARTER) as usize
}

/// The row and column, from the top left, of a piece of `corner` at `step`. Its index picks its place in the yard.
pub fn cell(corner: usize, piece: usize, step: i8) -> (usize, usize) {
    let (turns, red_cell) = match step {
        YARD => (corner, (11 + piece / 2, 2 + piece % 2)),
        0..=LAST_TRACK_STEP => return ring_cell(corner as i8 * QUARTER + step),
        _ => (corner, ((14 + LAST_TRACK_STEP - step) as usize, 7)),
    };
    turned(red_cell, turns)
}

/// The row and column of a square of the ring.
pub fn ring_cell(square: i8) -> (usize, usize) {
    let red_cell = match (square % QUARTER) as usize {
        along @ 0..=4 => (13 - along, 6),
        along @ 5..=10 => (8, 10 - along),
        along => (18 - along, 0),
    };
    turned(red_cell, (square / QUARTER) as usize)
}

fn turned(cell: (usize, usize), quarters: usize) -> (usize, usize) {
    (0..quarters).fold(cell, |(row, column), _| (column, GRID - 1 - row))
}
