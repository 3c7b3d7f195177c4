//! What a network can be told about a side.
//!
//! A [`Group`](crate::Group) turns one kind of fact into an input.
//!
//! A *block* is any stack that cannot be captured on an unsafe square: a pair, with a partner's piece too, or a piece
//! on a shelter. A partner is no enemy. A stack [behind its start](ludo_env::board::is_behind_start) is shown on
//! step 0, and is in no pair or threat.

/// How far behind a piece another one is noticed.
pub const REACH: usize = 12;

/// The pieces of one side in one place: a square, the yard or home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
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
    /// The victim's step.
    pub step: i8,
    /// Whether the victim is a block.
    pub is_block: bool,
    /// How far behind the attacker is, 1 to [`REACH`]. The yard is one step behind the start square.
    pub distance: usize,
    /// Which enemy attacks: 0 for the next corner after the victim's, up to 2.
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
