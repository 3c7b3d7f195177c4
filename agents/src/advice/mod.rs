//! What a judge tells a player: why a move is good, and how a game went.
//!
//! Its functions are `#[inline]`, so that the WebAssembly module compiles them for size, unlike the rest of this crate.

pub(crate) mod danger;
pub mod explain;
pub(crate) mod facts;
pub(crate) mod reasons;
pub mod review;
