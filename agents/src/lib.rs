//! Ludo agents: the baselines, one expectimax search for every evaluator, and network inference.
//!
//! ```
//! use ludo_agents::{Baseline, Chance};
//! use ludo_env::{Game, Players, Rules, Seed};
//!
//! let mut expert = Baseline::Expert.spec().instantiate();
//! let mut chance = Chance::new(Seed::from(1));
//! let mut game = Game::new(Rules::CLASSIC, Players::TWO, Seed::from(7));
//! while !game.is_over() {
//!     let piece = expert.act(game.position(), game.roll(), &mut chance)?;
//!     game.play(piece)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod baseline;
mod chance;
mod clock;
mod evaluator;
mod explain;
mod game_choice;
mod impartial;
mod lookahead;
mod minimax;
pub mod moves;
mod naming;
pub mod network;
#[doc(hidden)]
pub mod plain;
mod pool;
mod preference;
mod prefetch;
pub mod protocol;
pub mod review;
mod score;
mod search;
mod searcher;
pub mod shipped;
mod skill;
#[doc(hidden)]
pub mod tensor_file;

pub use agent::{Agent, AgentError, AgentSpec, Policy};
pub use baseline::Baseline;
pub use chance::Chance;
pub use clock::set_clock;
pub use evaluator::{Evaluator, Values};
pub use explain::{Explanation, Tag, chance_of_hit};
pub use game_choice::{Breadth, GameChoice, GameError, Scope};
pub use impartial::impartial;
pub use lookahead::Lookahead;
pub use naming::{AgentName, Resolver, Source};
pub use network::Network;
pub use pool::Pool;
pub use prefetch::Prefetched;
pub use score::Score;
pub use search::{Reply, Search};
pub use searcher::Searcher;
pub use skill::Skill;

/// The toolkit's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
