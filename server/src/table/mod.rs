//! One table, from its opening to the end of its game.

mod agents;
mod dice;
mod events;
mod leaving;
mod messages;
mod room;
mod seating;
mod state;
mod task;

pub use events::Listing;
pub use messages::{Action, Joining, NewTable, Role, read};
pub use room::Outbox;
pub use seating::Arrival;
pub use state::Table;
pub use task::{Command, NextTable, Services, TableTask};
