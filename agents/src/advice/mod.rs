//! What a judge tells a player: why a move is good, and how a game went.

pub mod explain;
pub mod review;
