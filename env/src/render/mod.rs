//! The board as text, SVG and pixels. Sides differ by letter or mark, not by colour alone.

mod grid;
mod picture;
mod rule_words;
mod shapes;
mod story;
mod text;
mod words;

pub use grid::{Grid, Point};
pub use picture::{pixels, svg};
pub use rule_words::{RuleTopic, describe_rules};
pub use story::{Account, Telling, tell};
pub use text::text;
pub use words::{describe_move, describe_obstacle, describe_pass};

use crate::Squares;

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
    /// Every mark.
    pub const ALL: [Self; 3] = [Self::Safe, Self::Globe, Self::Star];

    /// Its name, and its line in a legend.
    pub const fn legend(self) -> (&'static str, &'static str) {
        match self {
            Self::Safe => ("safe", "A safe square: a piece that stands on it is not captured."),
            Self::Globe => {
                ("globe", "A globe protects its piece: an enemy that lands on it goes back to its own yard.")
            }
            Self::Star => {
                ("star", "A jump star: a move that ends on it goes on to the next star, or home from the last.")
            }
        }
    }

    /// The mark on a `square` of the ring.
    pub fn on(squares: &Squares, square: i8) -> Option<Self> {
        // A start square shelters only its owner, and has that side's colour.
        let is_globe = squares.is_shelter(square) && square != 0;
        let marks = [
            (Self::Safe, squares.is_safe_square(square)),
            (Self::Globe, is_globe),
            (Self::Star, squares.is_star(square)),
        ];
        marks.into_iter().find(|(_, is_there)| *is_there).map(|(mark, _)| mark)
    }
}
