//! Plain scalar twins of the fast code: what tests compare it with, and what benchmarks measure it against.
//! They use bit masks and skip needless work, but take one position at a time.

mod score;
mod search;

pub use score::Score;
pub use search::{best_piece, evaluate};
