//! The settings of the rule options that have names. Menus show their meanings.

use crate::named_enum;

named_enum! {
    /// A board. [`squares`](Self::squares) describes it.
    #[non_exhaustive]
    pub enum Board: "board" {
        /// A ring of 52 squares.
        Ludo = "ludo",
        /// Stars jump a piece ahead. Landing on a piece on a globe, or on a pair, sends you back to your yard.
        Danish = "danish",
        /// A ring of 40, one piece a square, and four goal squares.
        German = "german",
    }
}

named_enum! {
    /// Squares on which sides stand together and nobody is captured.
    #[non_exhaustive]
    pub enum SafeSquares: "safe_squares setting" {
        /// No square is safe.
        None = "none",
        /// Nobody is captured on the four start squares.
        Starts = "starts",
        /// Nobody is captured on the start squares or the stars.
        Stars = "stars",
    }
}

named_enum! {
    /// What two or more pieces of one side on an unsafe square do to the others.
    #[non_exhaustive]
    pub enum Blocks: "blocks setting" {
        /// Two pieces on a square can be neither passed nor landed on.
        Wall = "wall",
        /// Two pieces on a square can be passed, but not landed on.
        Passable = "passable",
        /// Two pieces on a square can be passed; landing on them sends you back to your yard.
        Rebound = "rebound",
        /// Landing on two pieces captures both.
        None = "none",
        /// Two pieces on a square cannot be captured, and stop nobody.
        Shared = "shared",
    }
}

impl SafeSquares {
    /// How far after each start square its star is.
    pub(crate) const STAR_STEP: u8 = 8;

    /// A bit for each safe step. The pattern repeats every quarter, so it is the same for every seat.
    #[inline]
    pub const fn steps(self) -> u64 {
        const STARTS: u64 = 1 | 1 << 13 | 1 << 26 | 1 << 39;
        [0, STARTS, STARTS | STARTS << Self::STAR_STEP][self as usize]
    }
}
