//! Printing results as text or JSON.

use crate::progress::Progress;
use ludo_eval::{Error, Library, MatchReport};
use serde::Serialize;
use std::io::Write;

/// Where a command's results and progress go.
pub struct Console<'a> {
    pub json: bool,
    pub progress: &'a Progress,
}

impl Console<'_> {
    /// Prints `value` under `--json`, and `text` otherwise.
    pub fn show(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> anyhow::Result<()> {
        self.print(&if self.json { serde_json::to_string(value)? } else { text() })
    }

    pub fn print(&self, text: &str) -> anyhow::Result<()> {
        self.progress.clear();
        let mut stdout = std::io::stdout().lock();
        writeln!(stdout, "{}", text.trim_end())?;
        Ok(stdout.flush()?)
    }

    pub fn library(&self) -> Library<'_> {
        Library::new(self.progress)
    }
}

/// The error to end with, after printing what an interrupted command has so far.
pub fn unless_interrupted(interrupted: bool) -> anyhow::Result<()> {
    if interrupted { Err(Error::Interrupted.into()) } else { Ok(()) }
}

/// Aligned columns: the first to the left, the rest to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header)
        .chain(rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect()))
        .collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let pad = |(column, cell): (usize, &String)| {
            if column == 0 { format!("{cell:<0$}", width(0)) } else { format!("{cell:>0$}", width(column)) }
        };
        row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Keeps text from a file from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

pub fn interval([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high)
}

pub fn benchmark_table(reports: &[MatchReport]) -> String {
    let Some(first) = reports.first() else { return String::new() };
    let row = |report: &MatchReport| {
        vec![
            report.opponent.clone(),
            report.games.to_string(),
            report.wins.to_string(),
            percent(report.win_rate),
            interval(report.interval),
        ]
    };
    format!(
        "{}, {} players, {} rules, seed {} (an even share is {})\n\n{}",
        first.agent,
        first.players,
        first.rules,
        first.seed,
        percent(1.0 / first.players.count() as f64),
        table(
            &["opponent", "games", "wins", "win rate", "95% interval"],
            reports.iter().filter(|report| report.games > 0).map(row)
        )
    )
}
