//! What the kept games say about each person, bot and agent.

mod records;
mod score;
mod scorer;
mod summary;

pub use records::{Page, export, recent};
pub use scorer::{Scorer, scored_games};
pub use summary::{Audience, Results};
