//! What every job needs, whether it plays, solves or trains: errors, progress, safe files, and outside programs.

mod durations;
mod error;
pub mod files;
mod monitor;
mod output_kind;
pub mod program;
mod refusal;
pub mod run_files;
mod signals;
mod threads;

pub use durations::parse_seconds;
pub use error::{Error, Partial, Result};
pub use monitor::{Monitor, Part, Silent, StopSignal};
pub use refusal::Refusal;
pub use signals::on_stop_signal;
pub use threads::{MAX_THREADS, check_threads, cores_in_use};
