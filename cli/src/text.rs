//! Text on its way to the terminal.

use std::io::Write;

/// Keeps text from a file from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Writes on standard error.
pub fn write_line(text: &str) {
    let lines = Vec::from_iter(text.lines().map(printable));
    // A closed standard error is no reason to lose the job.
    let _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
}

/// For each place in a game.
pub const ORDINALS: [&str; ludo_env::board::MAX_SEATS] = ["first", "second", "third", "fourth", "fifth", "sixth"];
