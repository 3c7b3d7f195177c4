//! Measuring Ludo agents: matches with mirrored dice, and the statistics to trust them.
//!
//! ```
//! use ludo_agents::Baseline;
//! use ludo_env::{Players, Rules};
//! use ludo_eval::{Match, Silent};
//!
//! let report = Match::new(Baseline::Hard.spec(), Baseline::Beginner.spec(), Rules::CLASSIC, Players::TWO)
//!     .games(1000)?
//!     .play(&Silent)?;
//! assert!(report.interval[0] > 0.75);
//! # Ok::<(), ludo_eval::Error>(())
//! ```

mod analysis;
mod error;
pub mod files;
mod library;
mod matches;
mod monitor;
mod program;
mod ratings;
mod records;
mod reproduce;
mod rollout;
mod shipped;
mod solve;
mod sprt;
pub mod statistics;
mod tournament;

pub use analysis::{Analysis, Choice, SideSummary, analyse};
pub use error::{Error, Result};
pub use library::Library;
pub use matches::{LuckReport, Match, MatchReport, RecordSink, Tally, benchmark};
pub use monitor::{Monitor, Part, Silent};
pub use program::stop_programs;
pub use records::{RecordWriter, read_record, read_records};
pub use reproduce::{Figure, Reproduction, reproduce};
pub use rollout::Rollout;
pub use solve::Solution;
pub use sprt::{Sprt, SprtReport, Verdict};
pub use tournament::{Standing, Tournament, TournamentReport};
