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
pub mod episodes;
mod given_position;
mod grade_by_play;
mod guests;
mod library;
mod matches;
mod plan;
mod plot;
mod ratings;
mod records;
mod reproduce;
mod rollout;
mod rule_study;
mod shipped;
mod spreadsheet;
mod sprt;
pub mod statistics;
mod strength_curve;
mod tables;
mod tournament;
mod unfinished;

pub use analysis::{
    Analysis, AssessedMove, Assessment, Choice, Dice, FileAnalysis, Judge, Judging, Loss, MoveKind, Phase,
    PlayerSummary, PlayerTotals, Rolls, SideSummary, analyse, analyse_file, assess,
};
pub use counts::Counts;
pub use curves::Curves;
pub use given_position::GivenPosition;
pub use grade_by_play::{GradeByPlay, grade_by_play};
pub use guests::Guests;
pub use library::Library;
pub use ludo_jobs::{Error, Monitor, Part, Partial, Refusal, Result, Silent, StopSignal, files, run_files};
pub use ludo_solver::{Check, Endings, Solution};
pub use matches::{Entrant, LuckReport, Match, MatchReport, RecordSink, Tally, matches_csv};
pub use plan::{Plan, SprtPlan};
pub use records::{BadGame, RecordWriter, read_record, read_records};
pub use reproduce::{Figure, Reproduction, reproduce};
pub use rollout::{RolledOut, Rollout};
pub use rule_study::{Change, Changes, Length, RuleFigures, RuleReport, RuleStudy, WinRate};
pub use spreadsheet::{Imported, import_games};
pub use sprt::{Sprt, SprtReport, Verdict};
pub use strength_curve::StrengthCurve;
pub use tables::text as csv_text;
pub use tournament::{Saving, Standing, Tournament, TournamentReport};
pub use unfinished::Unfinished;
