//! Files of game records, one game a line.

use crate::files::{self, Output};
use crate::{Error, Monitor, Result};
use ludo_env::{Record, RecordError, StrictJson};
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

/// The most JSON that is read at once, where a file has not one game a line.
const MAX_WHOLE_BYTES: u64 = 64 << 20;

const THE_FORMAT: &str = concat!(
    "A record is one line of JSON, such as ",
    r#"{"format": "ludo-rl record", "format_version": 1, "rules": "classic", "agents": ["a", "b"], "starter": 0, "#,
    r#""rolls": [3, 6], "moves": [null, 0]}; docs/formats.md describes it under Game records"#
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

/// Checks each game in the file and hands it to `each`, in constant memory. Returns their number.
/// A cut-off last line is passed over with a warning; any other bad line is an error that gives its number.
///
/// Indented records and JSON arrays of records are read too, up to 64 MB.
pub fn read_records(path: &Path, monitor: &dyn Monitor, mut each: impl FnMut(Record) -> Result<()>) -> Result<u64> {
    let mut source =
        File::open(path).and_then(|file| files::decode(BufReader::new(file))).map_err(Error::io("read", path))?;
    let at_line = |number: u64, cause: RecordError| Error::bad_file(path, format!("line {number}: {cause}"));
    let mut number = 0;
    let mut games = 0;
    let mut cut_off = None;
    while let Some(line) = files::read_line(&mut source, Record::MAX_LINE_BYTES).map_err(Error::io("read", path))? {
        number += 1;
        // Files joined together keep each one's byte order mark.
        let text =
            if line.len() > Record::MAX_LINE_BYTES { &line } else { line.trim_matches(['\u{feff}', '\u{1a}']).trim() };
        if text.is_empty() {
            continue;
        } else if let Some(number) = cut_off {
            return Err(at_line(number, RecordError::CutOff));
        } else if monitor.should_stop() {
            return Err(Error::Interrupted);
        } else if games == 0 && (text == "{" || text.starts_with('[')) {
            return read_as_json(path, text.as_bytes().chain(source), monitor, each);
        }
        match Record::from_line(text) {
            Ok(record) => each(record).map(|()| games += 1)?,
            Err(RecordError::CutOff) => cut_off = Some(number),
            Err(RecordError::Malformed(cause)) if games == 0 => {
                return Err(at_line(number, RecordError::Malformed(format!("{cause}. {THE_FORMAT}"))));
            }
            Err(cause) => return Err(at_line(number, cause)),
        }
    }
    match (games, cut_off) {
        (0, Some(number)) => return Err(at_line(number, RecordError::CutOff)),
        (0, None) => return Err(Error::bad_file(path, "it holds no games")),
        (_, Some(number)) => {
            monitor.warn(&format!("line {number} of {} is cut off; that game is left out", path.display()))
        }
        (_, None) => {}
    }
    Ok(games)
}

/// Reads records that a JSON tool has laid out its own way.
fn read_as_json(
    path: &Path,
    source: impl BufRead,
    monitor: &dyn Monitor,
    mut each: impl FnMut(Record) -> Result<()>,
) -> Result<u64> {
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
    let mut games = 0;
    for value in values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)) {
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
        games += 1;
        let record = Record::from_line(&value.to_string());
        each(record.map_err(|cause| Error::bad_file(path, format!("game {games}: {cause}")))?)?;
    }
    if games == 0 { Err(Error::bad_file(path, "it holds no games")) } else { Ok(games) }
}

/// Game `number` of the file, counted from 1, and the number of games in it.
pub fn read_record(path: &Path, number: u64, monitor: &dyn Monitor) -> Result<(Record, u64)> {
    let (mut found, mut seen) = (None, 0);
    let keep_wanted = |record| {
        seen += 1;
        found = if seen == number { Some(record) } else { found.take() };
        Ok(())
    };
    let games = read_records(path, monitor, keep_wanted)?;
    let record =
        found.ok_or_else(|| Error::WrongCall(format!("{} holds games 1 to {games}, not {number}", path.display())))?;
    Ok((record, games))
}
