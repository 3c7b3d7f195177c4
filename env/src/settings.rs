//! The settings of the rule options that have names. Menus show their meanings.

use crate::named_enum;

named_enum! {
    /// A board. [`squares`](Self::squares) describes it.
    #[non_exhaustive]
    pub enum Board: "board" {
        /// The usual cross, with a ring of 52 squares unless its size is changed.
        Ludo = "ludo",
        /// Stars jump a piece ahead. Landing on a piece on a globe, or on a pair, sends you back to your yard.
        Danish = "danish",
        /// A ring of 40, one piece a square, and four goal squares.
        German = "german",
        /// The Spanish game: a five enters, pairs are barriers, and captures earn twenty steps.
        Parchis = "parchis",
    }
}

named_enum! {
    /// Squares on which sides stand together and nobody is captured. Rules can also [list them](crate::Rules::with_safe_steps).
    #[non_exhaustive]
    pub enum SafeSquares: "safe_squares setting" {
        /// No square is safe.
        None = "none",
        /// Nobody is captured on the start squares.
        Starts = "starts",
        /// Nobody is captured on the start squares or the stars.
        Stars = "stars",
    }
}

named_enum! {
    /// What two or more pieces of one side on an unsafe square do to the others.
    #[non_exhaustive]
    pub enum Blocks: "blocks setting" {
        /// No other side can pass or land on a pair of pieces.
        Wall = "wall",
        /// Other sides can pass a pair of pieces, but not land on it.
        Passable = "passable",
        /// Landing on an enemy pair sends you back to your yard, but it can be passed.
        Rebound = "rebound",
        /// Landing on an enemy pair captures both pieces.
        None = "none",
        /// A pair of pieces cannot be captured, and stops nobody.
        Shared = "shared",
        /// A pair of pieces stops everybody, its owner too.
        Barrier = "barrier",
        /// No piece may join another of its own side, unless the square is safe.
        Forbidden = "forbidden",
    }
}

impl SafeSquares {
    /// How far after each start square its star is.
    pub const STAR_STEP: u8 = 8;

    /// A bit for each safe step of the first arm. The other arms are alike.
    #[inline(always)]
    pub const fn steps(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Starts => 1,
            Self::Stars => 1 | 1 << Self::STAR_STEP,
        }
    }
}
