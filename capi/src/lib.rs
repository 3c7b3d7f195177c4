//! Ludo RL as a C library. `include/ludo.h` is generated from this crate, and the WebAssembly runtime exports it too.
//!
//! Pointers to single values are taken as `Option<&T>`, which C sees as plain pointers,
//! so null is caught without `unsafe`.
#![allow(unsafe_code, reason = "a foreign interface needs unmangled names and reads foreign buffers")]

mod agent;
mod game;
mod status;
mod types;

pub use agent::*;
pub use game::*;
pub use status::{Failure, LudoStatus, guarded, ludo_last_error};
pub use types::{LUDO_TRY, LudoAgentInfo, LudoMove, LudoMoves, LudoPosition, LudoRules};
