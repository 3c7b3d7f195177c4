//! Files of game records, one game a line.

use crate::files::{self, Output};
use crate::{Error, Monitor, Result};
use ludo_env::{Record, RecordError, StrictJson};
use serde::Serialize;
use serde_json::Value;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

/// The most JSON that is read at once, where a file has not one game a line.
const MAX_WHOLE_BYTES: u64 = 64 << 20;

/// A file that begins with so many bad games is taken for something else.
const MOST_BAD_AT_FIRST: u64 = 100;

const THE_FORMAT: &str = concat!(
    "A record is one line of JSON, such as ",
    r#"{"format": "ludo-rl record", "format_version": 1, "rules": "classic", "agents": ["a", "b"], "starter": 0, "#,
    r#""rolls": [3, 6], "moves": [null, 0]}; docs/formats.md describes it under Game records. A spreadsheet must be imported first"#
);

/// Streams records to a new file.
pub struct RecordWriter {
    /// Made for the first game, so that a match without one leaves nothing behind.
    file: Option<File>,
    output: Output,
}

impl RecordWriter {
    /// Claims `path`, refusing a file that already holds something or that another writer has.
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { file: None, output: Output::claim_new(path)? })
    }

    /// Writes one game through to the file, so that a crash loses at most the game being written.
    pub fn write(&mut self, line: &str) -> Result<()> {
        let failure = Error::io("write", self.output.path());
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(File::options().create(true).append(true).open(self.output.path()).map_err(&failure)?),
        };
        file.write_all(format!("{line}\n").as_bytes()).map_err(failure)
    }
}

/// One game of a file, as it was read.
pub(crate) struct Entry {
    /// From 1.
    pub game: u64,
    /// `None` where the file has not one game a line.
    line: Option<u64>,
    pub record: std::result::Result<Record, RecordError>,
}

/// A game that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BadGame {
    /// Its number in its file, from 1.
    pub game: u64,
    /// The line that is at fault, if the file has such lines.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
}

impl Entry {
    pub(crate) fn refused(&self, cause: &impl fmt::Display) -> BadGame {
        BadGame { game: self.game, line: self.line, cause: cause.to_string() }
    }

    fn into_record(self, path: &Path) -> Result<Record> {
        match self.record {
            Ok(record) => Ok(record),
            Err(ref cause) => Err(Error::bad_file(path, self.refused(cause))),
        }
    }
}

impl fmt::Display for BadGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "game {}, line {line}: {}", self.game, self.cause),
            None => write!(f, "game {}: {}", self.game, self.cause),
        }
    }
}

/// Names the first of them.
pub(crate) fn warn_of_skipped(skipped: &[BadGame], monitor: &dyn Monitor) {
    const MOST_NAMED: usize = 20;
    skipped.iter().take(MOST_NAMED).for_each(|bad| monitor.warn(&format!("left out {bad}")));
    if skipped.len() > MOST_NAMED {
        monitor.warn(&format!("left out {} more games", skipped.len() - MOST_NAMED));
    }
}

/// Hands each game of the file to `each`, good or bad, in constant memory. Returns their number.
/// A file without a good game is refused.
pub(crate) fn read_entries(
    path: &Path,
    monitor: &dyn Monitor,
    mut each: impl FnMut(Entry) -> Result<()>,
) -> Result<u64> {
    let mut games = 0;
    let mut has_good_game = false;
    let mut first_fault = None;
    let refusal = |fault: Option<String>| Error::bad_file(path, fault.as_deref().unwrap_or("it holds no games"));
    each_text(path, &mut |line, text| {
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
        games += 1;
        let entry = Entry { game: games, line, record: Record::from_line(text) };
        match &entry.record {
            Ok(_) => has_good_game = true,
            // The rest of such a line may never end.
            Err(cause) if text.len() > Record::MAX_LINE_BYTES => {
                return Err(Error::bad_file(path, entry.refused(cause)));
            }
            Err(cause) if games == 1 => {
                let help =
                    if matches!(cause, RecordError::Malformed(_)) { format!(". {THE_FORMAT}") } else { String::new() };
                first_fault = Some(format!("{}{help}", entry.refused(cause)));
            }
            Err(_) if !has_good_game && games >= MOST_BAD_AT_FIRST => return Err(refusal(first_fault.take())),
            Err(_) => {}
        }
        each(entry)
    })?;
    if has_good_game { Ok(games) } else { Err(refusal(first_fault)) }
}

/// Takes the text of one game, after its line's number if it has a line of its own.
type TextSink<'a> = &'a mut dyn FnMut(Option<u64>, &str) -> Result<()>;

fn each_text(path: &Path, each: TextSink) -> Result<()> {
    let mut source =
        File::open(path).and_then(|file| files::decode(BufReader::new(file))).map_err(Error::io("read", path))?;
    let mut number = 0;
    let mut is_first = true;
    while let Some(line) = files::read_line(&mut source, Record::MAX_LINE_BYTES).map_err(Error::io("read", path))? {
        number += 1;
        // Files joined together keep each one's byte order mark.
        let text =
            if line.len() > Record::MAX_LINE_BYTES { &line } else { line.trim_matches(['\u{feff}', '\u{1a}']).trim() };
        if text.is_empty() {
            continue;
        } else if is_first && (text == "{" || text.starts_with('[')) {
            return each_text_in_json(path, text.as_bytes().chain(source), each);
        }
        is_first = false;
        each(Some(number), text)?;
    }
    Ok(())
}

/// Reads records that a JSON tool has laid out its own way.
fn each_text_in_json(path: &Path, source: impl BufRead, each: TextSink) -> Result<()> {
    let mut source = source.take(MAX_WHOLE_BYTES);
    let values: serde_json::Result<Vec<Value>> = serde_json::Deserializer::from_reader(&mut source)
        .into_iter()
        .map(|read| read.map(|StrictJson(value)| value))
        .collect();
    if source.limit() == 0 {
        let cause = format!("it is over {} MB of JSON; give it one game a line", MAX_WHOLE_BYTES >> 20);
        return Err(Error::bad_file(path, cause));
    }
    let values = values.map_err(|cause| Error::bad_file(path, RecordError::Malformed(cause.to_string())))?;
    let mut games = values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    games.try_for_each(|game| each(None, &game.to_string()))
}

/// Checks each game in the file and hands it to `each`, in constant memory. Returns their number.
/// A cut-off last line is passed over with a warning; any other bad line is an error that gives its number.
///
/// Indented records and JSON arrays of records are read too, up to 64 MB.
pub fn read_records(path: &Path, monitor: &dyn Monitor, mut each: impl FnMut(Record) -> Result<()>) -> Result<u64> {
    let mut cut_off: Option<BadGame> = None;
    let games = read_entries(path, monitor, |entry| match (&cut_off, &entry.record) {
        (Some(earlier), _) => Err(Error::bad_file(path, earlier)),
        (None, Err(cause @ RecordError::CutOff)) => {
            cut_off = Some(entry.refused(cause));
            Ok(())
        }
        (None, _) => each(entry.into_record(path)?),
    })?;
    warn_of_skipped(cut_off.as_slice(), monitor);
    Ok(games - u64::from(cut_off.is_some()))
}

/// Game `number` of the file, counted from 1, and the number of games in it. The others may be bad.
pub fn read_record(path: &Path, number: u64, monitor: &dyn Monitor) -> Result<(Record, u64)> {
    let mut wanted = None;
    let mut first_bad = None;
    let games = read_entries(path, monitor, |entry| {
        match &entry.record {
            _ if entry.game == number => wanted = Some(entry),
            Err(cause) if first_bad.is_none() => first_bad = Some(entry.refused(cause)),
            _ => {}
        }
        Ok(())
    })?;
    let absent = || Error::WrongCall(format!("{} holds games 1 to {games}, not {number}", path.display()));
    let record = wanted.ok_or_else(absent)?.into_record(path)?;
    if let Some(bad) = first_bad {
        monitor.warn(&format!("another game of {} is wrong: {bad}", path.display()));
    }
    Ok((record, games))
}
