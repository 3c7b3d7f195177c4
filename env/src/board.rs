//! The standard board, and the player count. A piece's place is the number of steps it has taken.
//!
//! [`Squares`](crate::Squares) describes every board, and [`Layout`](crate::Layout) says where the seats are.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// Squares in the standard board's ring.
pub const RING: i8 = 52;
/// The place of a piece that has not entered.
pub const YARD: i8 = -1;
/// No rules have a lower step. Those below the yard's are [behind the start](is_behind_start).
pub const LOWEST_STEP: i8 = -5;
/// No rules have a higher step. It is home on six arms of the greatest length, with no square skipped.
pub const HIGHEST_STEP: i8 = 109;
/// The last step on the standard board's ring; the home column follows.
pub const LAST_TRACK_STEP: i8 = 50;
/// The place of a piece that has finished on the standard board. Any other has [its own](crate::Squares::home).
pub const HOME: i8 = 56;
/// The most seats at a board.
pub const MAX_SEATS: usize = 6;
/// The arms of a board for up to four players. More players have an arm each.
pub const FEWEST_ARMS: usize = 4;
/// The most pieces a side has.
pub const MAX_PIECES: usize = 4;
/// A bit for each step on the standard board's ring.
pub const TRACK_STEPS: u64 = (1 << (LAST_TRACK_STEP + 1)) - 1;

/// Whether `step` is on the standard track, from the start to the turn into the column.
#[inline]
pub const fn on_track(step: i8) -> bool {
    step as u8 <= LAST_TRACK_STEP as u8
}

/// Whether `step` is one of the squares between a side's turn into its column and its start. Rules that let a piece stand
/// there count them back from the start: −2 is the square just before step 0.
#[inline(always)]
pub const fn is_behind_start(step: i8) -> bool {
    step < YARD
}

/// How far a piece at `step` has come. One behind its start has the whole lap to go, as on step 0.
#[inline(always)]
pub const fn progress(step: i8) -> i8 {
    if is_behind_start(step) { 0 } else { step }
}

/// `index` modulo a number of `corners`. Dividing by a variable is slow, and there are few cases.
#[inline(always)]
pub const fn wrap(index: usize, corners: usize) -> usize {
    match corners {
        5 => index % 5,
        6 => index % 6,
        _ => index & (corners - 1),
    }
}

/// The number of sides in a game: 2 to 6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "u8")]
pub struct Players(pub(crate) u8);

/// A player count outside 2 to 6.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Ludo takes 2 to 6 players, not {0}")]
pub struct PlayersError(String);

impl Players {
    /// Red and white.
    pub const TWO: Self = Self(2);
    /// Red, green and white.
    pub const THREE: Self = Self(3);
    /// Red, green, white and blue.
    pub const FOUR: Self = Self(4);
    /// Those four and yellow, on a board of five arms.
    pub const FIVE: Self = Self(5);
    /// Those five and purple, on a board of six arms.
    pub const SIX: Self = Self(6);
    /// Every player count, smallest first.
    pub const ALL: [Self; 5] = [Self::TWO, Self::THREE, Self::FOUR, Self::FIVE, Self::SIX];
    /// Those that play on a board of four arms.
    pub const UP_TO_FOUR: [Self; 3] = [Self::TWO, Self::THREE, Self::FOUR];

    /// The number of seats.
    #[inline]
    pub const fn count(self) -> usize {
        self.0 as usize
    }

    /// The evenly spaced corners that the seats fill in order. Three players leave the fourth empty.
    #[inline]
    pub const fn corners(self) -> usize {
        if self.0 == 2 { 2 } else { self.arms() }
    }

    /// The arms of their board.
    #[inline]
    pub const fn arms(self) -> usize {
        if self.count() < FEWEST_ARMS { FEWEST_ARMS } else { self.count() }
    }
}

impl TryFrom<i64> for Players {
    type Error = PlayersError;

    fn try_from(count: i64) -> Result<Self, PlayersError> {
        match count {
            2..=6 => Ok(Self(count as u8)),
            _ => Err(PlayersError(count.to_string())),
        }
    }
}

impl From<Players> for u8 {
    fn from(players: Players) -> u8 {
        players.0
    }
}

impl FromStr for Players {
    type Err = PlayersError;

    fn from_str(text: &str) -> Result<Self, PlayersError> {
        text.trim().parse::<i64>().map_err(|_| PlayersError(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for Players {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
