//! Ludo agents: the baselines, and one expectimax search for every evaluator.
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

mod advice;
mod agent;
mod baselines;
mod chance;
mod evaluator;
mod game_choice;
pub mod moves;
mod naming;
#[doc(hidden)]
pub mod plain;
mod pool;
pub mod protocol;
mod score;
mod search;
pub mod shipped;
mod spec;

pub use advice::danger::chance_of_hit;
pub use advice::explain::{Explanation, Tag, give_reasons};
pub use advice::facts::ReasonKind;
pub use advice::reasons::{MOST_REASONS, Reason};
pub use advice::review;
pub use agent::{Agent, AgentError, Policy};
pub use baselines::Baseline;
pub use chance::Chance;
pub use evaluator::Evaluator;
pub use game_choice::{GameChoice, GameError};
pub use ludo_network::{self as network, Breadth, Network, Scope, Values};
pub use naming::{AgentName, Resolver, Source};
pub use pool::Pool;
pub use score::Score;
pub use search::{Lookahead, Prefetched, Reply, Search, Searcher, Skill, impartial, set_clock};
pub use spec::AgentSpec;

/// The toolkit's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
