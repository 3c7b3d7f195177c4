//! Printing results as text or JSON.

use crate::progress::Progress;
pub use crate::text::printable;
use ludo_agents::shipped;
use ludo_env::{Players, Rules};
use ludo_eval::{Error, Library, MatchReport, Monitor};
use serde::Serialize;
use std::collections::BTreeSet;
use std::io::Write;

/// A longer cell sticks out, and leaves the other rows as they are.
const WIDEST_COLUMN: usize = 200;

/// Where a command's results and progress go.
pub struct Console<'a> {
    pub json: bool,
    /// Whether the command is there only for whoever reads its output, and so ends when they have gone.
    pub is_a_dialogue: bool,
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
        match writeln!(stdout, "{}", text.trim_end()).and_then(|()| stdout.flush()) {
            // A job still has files to write, and its exit status to give.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe && !self.is_a_dialogue => Ok(()),
            written => Ok(written?),
        }
    }

    pub fn library(&self) -> Library<'_> {
        Library::new(self.progress)
    }

    /// Says which shipped networks `agents` stand for in this game.
    pub fn name_networks(&self, agents: impl IntoIterator<Item = impl AsRef<str>>, rules: Rules, players: Players) {
        self.name_networks_for(agents, rules, players, false);
    }

    /// The same where each game may draw rules of its own.
    pub fn name_networks_for(
        &self,
        agents: impl IntoIterator<Item = impl AsRef<str>>,
        rules: Rules,
        players: Players,
        random_rules: bool,
    ) {
        let networks = agents.into_iter().filter_map(|agent| Library::shipped_name(agent.as_ref(), rules, players));
        let networks =
            networks.filter_map(|own| if random_rules { shipped::general(rules, players) } else { Some(own) });
        for network in BTreeSet::from_iter(networks) {
            self.progress.say(&format!("using the shipped network {network}"));
        }
    }

    /// Says that a flag was given in vain. It is no error, since the result is what it would be with any value.
    pub fn warn_unused(&self, flag: &str, reason: &str) {
        self.progress.warn(&format!("{flag} has no effect: {reason}"));
    }

    /// Prints what a job has to show, unless it failed with nothing, and ends as the job did.
    pub fn show_partial(
        &self,
        failure: Option<Error>,
        games: u64,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        let Some(failure) = failure else { return self.show(value, text) };
        if games > 0 {
            let mut value = serde_json::to_value(value)?;
            value["failure"] = failure.to_string().into();
            self.show(&value, text)?;
            self.progress.say(&format!("That is the result of the {games} games before this failure:"));
        }
        Err(failure.into())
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
    let length = |cell: &String| cell.chars().count();
    let width = |column: usize| {
        let lengths = rows.iter().filter_map(|row| row.get(column)).map(length);
        lengths.filter(|&length| length <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let line = |row: &Vec<String>| {
        let pad = |(column, (cell, width)): (usize, (&String, &usize))| {
            if column == 0 { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        };
        row.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// "1 game", or "2 games".
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        several => format!("{several} {noun}s"),
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

pub fn interval([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high)
}

/// A fraction in hundredths, such as a difference of two win chances.
pub fn points(chance: f64) -> String {
    format!("{:.2}", 100.0 * chance)
}

/// An interval of such fractions.
pub fn points_interval(interval: [f64; 2]) -> String {
    interval.map(points).join(" to ")
}

/// A file's size, and that of its download.
pub fn sizes(bytes: usize, compressed_bytes: usize) -> String {
    format!("{} KB, or {} KB as a gzipped download", bytes.div_ceil(1000), compressed_bytes.div_ceil(1000))
}

pub fn even_share(report: &MatchReport) -> String {
    percent(1.0 / report.rules.contenders(report.players).count() as f64)
}

/// An agent's name, and the shipped network that it stands for in this game.
pub fn with_network(agent: &str, network: &Option<String>) -> String {
    network.as_ref().map_or(agent.to_owned(), |network| format!("{agent} ({network})"))
}

pub fn benchmark_table(reports: &[MatchReport]) -> String {
    let Some(first) = reports.first() else { return String::new() };
    let row = |report: &MatchReport| {
        let mut cells = vec![
            report.opponent.clone(),
            report.games.to_string(),
            report.wins.to_string(),
            percent(report.win_rate),
            interval(report.interval),
        ];
        cells.extend(report.luck_adjusted.iter().flat_map(|luck| [percent(luck.win_rate), interval(luck.interval)]));
        cells
    };
    let header = ["opponent", "games", "wins", "win rate", "95% interval", "luck-adjusted", "95% interval"];
    format!(
        "{}, {} players, {} rules, seed {} (an even share is {})\n\n{}",
        with_network(&first.agent, &first.agent_network),
        first.players,
        first.rules,
        first.seed,
        even_share(first),
        table(&header[..row(first).len()], reports.iter().filter(|report| report.games > 0).map(row))
    )
}
