//! How much one client, and all together, may ask of the server.

use std::time::Duration;

/// Real messages are under 600 bytes.
pub const MAX_MESSAGE_BYTES: usize = 4096;
/// Those who sit and those who watch.
pub const MAX_MEMBERS: usize = 32;
pub const MAX_TABLE_CONNECTIONS: usize = 64;
/// The events that may wait for a slow client. Beyond them it is dropped, and gets a snapshot when it returns.
pub const MAX_BACKLOG: usize = 256;
/// Messages other than moves that were asked for, in each [`MESSAGE_PERIOD`].
pub const MAX_MESSAGES: u32 = 30;
pub const MESSAGE_PERIOD: Duration = Duration::from_secs(10);
pub const ADDRESS_PERIOD: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// Tables at once
    #[arg(long, value_name = "N", default_value_t = 5000)]
    pub max_tables: u32,
    /// WebSockets at once, and as many plain HTTP connections
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub max_connections: u32,
    /// For one address: connections of each kind at once, and new tables and password tries in ten minutes
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub max_per_address: u32,
    /// How long a table that has not started is kept with nobody connected
    #[arg(long, value_name = "S", default_value_t = 6 * 3600)]
    pub empty_seconds: u32,
    /// The time for a choice, after which the server moves for the player; a table may set its own
    #[arg(long, value_name = "S", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    pub idle_seconds: u32,
}
