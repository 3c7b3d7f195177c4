//! Ludo RL as a C library. `include/ludo.h` is generated from this crate, and the WebAssembly runtime exports it too.
//!
//! Pointers to single values are taken as `Option<&T>`, which C sees as plain pointers,
//! so null is caught without `unsafe`.
#![allow(unsafe_code, reason = "a foreign interface needs unmangled names and reads foreign buffers")]

#[cfg(feature = "game")]
mod advice;
mod agent;
#[cfg(feature = "game")]
mod by_name;
#[cfg(feature = "game")]
mod game;
#[cfg(feature = "game")]
mod reason;
mod rules;
mod status;
mod types;
#[cfg(feature = "game")]
mod without_game;

#[cfg(feature = "game")]
pub use advice::*;
pub use agent::*;
#[cfg(feature = "game")]
pub use by_name::*;
#[cfg(feature = "game")]
pub use game::*;
#[cfg(feature = "game")]
pub use reason::*;
pub use rules::*;
pub use status::{Failure, LudoStatus, guarded, ludo_last_error};
pub use types::{LUDO_TRY, LudoAgentInfo, LudoMove, LudoMoves, LudoPosition, LudoRules};
#[cfg(feature = "game")]
pub use without_game::*;
