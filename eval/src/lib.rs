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
pub mod compare;
mod counts;
mod curves;
mod durations;
pub mod episodes;
mod error;
pub mod files;
mod guests;
mod library;
mod matches;
mod monitor;
mod plan;
mod program;
mod ratings;
mod records;
mod refusal;
mod reproduce;
mod rollout;
pub mod run_files;
mod shipped;
mod signals;
mod solve;
mod sprt;
pub mod statistics;
mod tables;
mod threads;
mod tournament;
mod unfinished;

pub use analysis::{Analysis, Choice, Loss, MoveKind, Phase, SideSummary, analyse, analyse_with_endings};
pub use counts::Counts;
pub use curves::Curves;
pub use durations::parse_seconds;
pub use error::{Error, Partial, Result};
pub use guests::Guests;
pub use library::Library;
pub use matches::{LuckReport, Match, MatchReport, RecordSink, Tally, benchmark, matches_csv};
pub use monitor::{Monitor, Part, Silent, StopSignal};
pub use plan::{Plan, SprtPlan};
pub use program::stop_programs;
pub use records::{RecordWriter, read_record, read_records};
pub use refusal::Refusal;
pub use reproduce::{Figure, Reproduction, reproduce};
pub use rollout::Rollout;
pub use signals::on_stop_signal;
pub use solve::{Check, Endings, GradeByPlay, Solution};
pub use sprt::{Sprt, SprtReport, Verdict};
pub use tables::text as csv_text;
pub use threads::{MAX_THREADS, check_threads};
pub use tournament::{Saving, Standing, Tournament, TournamentReport};
pub use unfinished::Unfinished;
