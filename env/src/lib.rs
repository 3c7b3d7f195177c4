//! The rules of Ludo, a seeded die, and a vector environment that steps thousands of games at once.
//!
//! ```
//! use ludo_env::{Game, Players, Rules, Seed};
//!
//! let mut game = Game::new(Rules::CLASSIC, Players::TWO, Seed::from(7));
//! while !game.is_over() {
//!     let first_movable = game.movable().first();
//!     game.play(first_movable)?;
//! }
//! println!("seat {} won after {} rolls", game.finishing_order()[0], game.rolls());
//! # Ok::<(), ludo_env::IllegalMove>(())
//! ```

#[doc(hidden)]
pub mod bits;
pub mod board;
#[doc(hidden)]
pub mod definition;
mod die;
mod finishing_order;
mod game;
mod layout;
pub mod names;
mod position;
mod record;
pub mod render;
mod roll;
mod rules;
mod settings;
mod simd;
mod slot;
mod squares;
mod strict_json;
mod survey;
mod turn;
#[cfg(feature = "toml")]
#[doc(hidden)]
pub mod typed_toml;
mod vector;

pub use board::{Players, PlayersError};
pub use definition::Obstacle;
pub use die::{Die, Seed, SeedError};
pub use game::{Game, Ply};
pub use layout::Layout;
pub use position::{Holds, Position, Setup, SetupError, StateField};
pub use record::{Record, RecordError};
pub use roll::{Roll, RollError};
pub use rules::{OptionValues, RuleOption, Rules, RulesError, Vocabulary};
pub use settings::{Blocks, Board, SafeSquares};
pub use simd::InstructionSet;
pub use slot::Slot;
pub use squares::{NotOnPath, Squares};
pub use strict_json::StrictJson;
pub use survey::Survey;
pub use turn::{Event, IllegalMove, Move, PieceSet, Turn};
pub use vector::{VectorEnv, VectorError};
