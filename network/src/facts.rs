//! What a network can be told about a side.
//!
//! A [`Group`](crate::Group) turns one kind of fact into an input.
//!
//! A *block* is any stack that cannot be captured on an unsafe square: a pair, with a partner's piece too, or a piece
//! on a shelter. Under Parchís it is any barrier. A partner is no enemy. A stack [behind its start](ludo_env::board::is_behind_start) is shown on
//! step 0, and is in no pair or threat.

use ludo_env::board::{HOME, LAST_TRACK_STEP};
use ludo_env::{Players, Rules};

/// How far behind a piece another one is noticed.
pub const REACH: usize = 12;

/// How many sides and steps a network has inputs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its player count.
    pub players: Players,
    /// The step by which facts show home: [`HOME`], or more where the board is longer than the standard one.
    pub home: i8,
}

impl Extent {
    /// Facts leave so many steps between the track and home, as the standard board does.
    const COLUMN: i8 = HOME - LAST_TRACK_STEP;

    /// That for the board on which `players` play `rules`.
    pub fn of(rules: Rules, players: Players) -> Self {
        let squares = rules.squares(players);
        Self { players, home: HOME.max(squares.home).max(squares.last_track_step + Self::COLUMN) }
    }

    /// No stack on the ring has a higher step.
    pub const fn last_track_step(self) -> i8 {
        self.home - Self::COLUMN
    }
}

/// The pieces of one side in one place: a square, the yard or home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    /// That of the network.
    pub extent: Extent,
    /// Where they are.
    pub step: i8,
    /// How many they are, 1 to 4.
    pub pieces: usize,
    /// With how many of the six faces some enemy could capture them, were it that enemy's turn.
    pub hitting_faces: usize,
}

/// Two stacks of one side, on the track or in the column, within [`REACH`] of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// That of the network.
    pub extent: Extent,
    /// The step of the one in front.
    pub step: i8,
    /// Whether the one in front is a block.
    pub is_block: bool,
    /// How far behind the other is, 1 to [`REACH`].
    pub distance: usize,
}

/// A stack on an unsafe square, and an enemy stack that is within [`REACH`] of it on the enemy's own path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threat {
    /// That of the network.
    pub extent: Extent,
    /// The victim's step.
    pub step: i8,
    /// Whether the victim is a block.
    pub is_block: bool,
    /// How far behind the attacker is, 1 to [`REACH`]. The yard is one step behind the start square.
    pub distance: usize,
    /// Which enemy attacks: 0 for the next corner after the victim's, and so on.
    pub enemy: usize,
    /// The attacker's own step.
    pub attacker_step: i8,
    /// Whether the attacker is a block.
    pub attacker_is_block: bool,
    /// Whether a wall stands between the two.
    pub is_cut_off: bool,
}

/// A side as a whole. Its faces are counted as if it were to roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    /// Its sixes in a row, if it is to roll.
    pub to_roll: Option<u8>,
    /// Its tries so far, if it is to roll.
    pub tries: u8,
    /// Whether it is the second of two adjacent sides, and so starts a quarter after the other.
    pub is_second_adjacent: bool,
    /// The faces that its own pieces can play.
    pub playable_faces: usize,
    /// Those of them that only one stack can play.
    pub forced_faces: usize,
    /// Those of them that only a block can play.
    pub opening_faces: usize,
}
