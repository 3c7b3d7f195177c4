//! The SQLite database.

mod file;
mod games;
mod migrations;
mod tables;
mod writer;

pub use file::{Database, Store, back_up, open_to_report};
pub use games::{KeptGame, ListedGame, Standing, listed_games, recent_games, record, save_score, tags};
pub use tables::{StoredTable, tables};
pub use writer::{Change, Writer};
