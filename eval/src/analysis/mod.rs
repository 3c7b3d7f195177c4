//! The mistakes and the luck in recorded games, and the worth of a position.

mod breakdown;
mod dice;
mod game;
mod judge;
mod players;
mod position;

pub use breakdown::{Loss, MoveKind, Phase};
pub use dice::{Dice, Rolls};
pub use game::{Analysis, Choice, SideSummary, analyse};
pub use judge::{Judge, Judging};
pub use players::{FileAnalysis, PlayerSummary, PlayerTotals, analyse_file};
pub use position::{AssessedMove, Assessment, assess};
