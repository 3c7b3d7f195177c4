//! One expectimax search for every evaluator, and the agent that plays by it.

mod clock;
mod closeness;
mod expectimax;
mod impartial;
mod level;
mod lookahead;
mod memory;
mod prefetch;
mod searcher;
mod skill;

pub use clock::set_clock;
pub use expectimax::{Reply, Search};
pub use impartial::impartial;
pub use lookahead::Lookahead;
pub use prefetch::Prefetched;
pub use searcher::Searcher;
pub use skill::Skill;
