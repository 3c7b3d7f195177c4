//! Files of game records, one game a line.

use crate::{Error, Monitor, Result, files};
use ludo_env::{Record, RecordError};
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Streams records to a new file.
pub struct RecordWriter {
    path: PathBuf,
    file: BufWriter<File>,
}

impl RecordWriter {
    /// Opens `path`, refusing a file that already holds something.
    pub fn create(path: &Path) -> Result<Self> {
        if fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
            return Err(Error::WrongCall(format!(
                "{} already exists; remove it or record to another file",
                path.display()
            )));
        }
        let open = || {
            fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| File::options().create(true).append(true).open(path))
        };
        Ok(Self { path: path.to_owned(), file: BufWriter::new(open().map_err(Error::io("write", path))?) })
    }

    /// Writes one game through to the file, so that a crash loses at most the game being written.
    pub fn write(&mut self, line: &str) -> Result<()> {
        writeln!(self.file, "{line}").and_then(|()| self.file.flush()).map_err(Error::io("write", &self.path))
    }
}

/// Checks each game in the file and hands it to `each`, in constant memory. Returns their number.
/// A cut-off last line is passed over with a warning; any other bad line is an error that gives its number.
pub fn read_records(path: &Path, monitor: &dyn Monitor, mut each: impl FnMut(Record) -> Result<()>) -> Result<u64> {
    let mut source =
        File::open(path).and_then(|file| files::decode(BufReader::new(file))).map_err(Error::io("read", path))?;
    let at_line = |number: u64, cause: RecordError| Error::bad_file(path, format!("line {number}: {cause}"));
    let (mut number, mut games, mut cut_off) = (0, 0, None);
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
        }
        match Record::from_line(text) {
            Ok(record) => each(record).map(|()| games += 1)?,
            Err(RecordError::CutOff) => cut_off = Some(number),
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
