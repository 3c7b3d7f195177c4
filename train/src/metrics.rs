//! A run's learning curves, as CSV and for TensorBoard.

use crate::checkpoint::Checkpoint;
use crate::folder::RunFolder;
use crate::{Settings, events};
use ludo_eval::Curves;
use ludo_jobs::run_files::{EVENTS_PREFIX, METRICS};
use ludo_jobs::{Error, Monitor, Result, files};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

const MAX_EVENT_BYTES: usize = 16 << 20;

/// One line of `metrics.csv`: means over the games since the line before.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    pub games: u64,
    pub seconds: f64,
    pub loss: Option<f64>,
    pub learning_rate: Option<f64>,
    pub mean_rolls: Option<f64>,
    pub games_per_second: Option<f64>,
    pub win_rate: Option<f64>,
    pub win_rate_low: Option<f64>,
    pub win_rate_high: Option<f64>,
    pub win_rate_games: Option<u64>,
    pub unix_time: f64,
    /// Unknown for a run whose first checkpoint did not count it.
    pub cpu_seconds: Option<f64>,
    pub win_rate_opponent: Option<String>,
    /// The last cell, so that a line that a crash has cut short is told from a whole one.
    pub run_id: Option<String>,
}

impl Row {
    fn of(curves: &Curves, row: usize) -> serde_json::Result<Self> {
        let value = |cell: &Option<f64>| match *cell {
            Some(count) if count.fract() == 0.0 && (0.0..1e15).contains(&count) => Value::from(count as u64),
            number => Value::from(number),
        };
        let numbers = curves.columns.iter().cloned().zip(curves.rows[row].iter().map(value));
        let labels = curves.labels.keys().map(|name| (name.clone(), curves.label(name, row).into()));
        serde_json::from_value(numbers.chain(labels).collect())
    }

    fn csv(&self, with_header: bool) -> io::Result<Vec<u8>> {
        let mut writer = csv::WriterBuilder::new().has_headers(with_header).from_writer(Vec::new());
        writer.serialize(self)?;
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    /// The win rates against any but the `first_opponent` make curves of their own.
    fn events(&self, first_opponent: &str) -> io::Result<Vec<u8>> {
        let win_rate = match self.win_rate_opponent.as_ref().filter(|opponent| *opponent != first_opponent) {
            Some(opponent) => format!("monitor/win_rate v {opponent}"),
            None => "monitor/win_rate".to_owned(),
        };
        let tagged = [
            ("train/loss", self.loss),
            ("train/learning_rate", self.learning_rate),
            ("self_play/mean_rolls", self.mean_rolls),
            ("self_play/games_per_second", self.games_per_second),
            (&win_rate, self.win_rate),
        ];
        let values: Vec<_> = tagged.into_iter().filter_map(|(tag, value)| Some((tag, value?))).collect();
        events::scalars(self.unix_time, self.games, &values)
    }
}

pub(crate) fn unix_time() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64 / 1000.0
}

/// An agent's name as a cell on one line, which a spreadsheet does not run.
pub(crate) fn opponent_cell(name: &str) -> String {
    ludo_eval::csv_text(&name.replace(char::is_control, " "))
}

/// What the logs hold up to a checkpoint. Each is read from its own file, so that damage to one spares the other.
#[derive(Default)]
pub(crate) struct History {
    rows: Vec<Row>,
    events: Option<Vec<u8>>,
}

impl History {
    /// Refuses the metrics of another run than the one with these stored `settings`. It writes nothing.
    pub(crate) fn read(
        folder: &RunFolder,
        settings: &Settings,
        checkpoint: &Checkpoint,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        if checkpoint.games == 0 {
            return Ok(Self::default());
        }
        let csv = folder.file(METRICS);
        let rows = if csv.exists() { rows_up_to(folder, settings, checkpoint.games)? } else { Vec::new() };
        let logged = checkpoint.logged_rows;
        if rows.len() < logged {
            monitor.warn(&format!("{} has only {} of the {logged} rows that were logged", csv.display(), rows.len()));
        }
        let read_events = |file: &PathBuf| {
            events::up_to(&files::read_bytes(file, MAX_EVENT_BYTES)?, checkpoint.games).map_err(Error::io("read", file))
        };
        Ok(Self { rows, events: folder.files_named(EVENTS_PREFIX)?.last().map(read_events).transpose()? })
    }
}

/// In the order of their games, whatever a spreadsheet has sorted them by.
fn rows_up_to(folder: &RunFolder, settings: &Settings, games: u64) -> Result<Vec<Row>> {
    let curves = Curves::read_of_run(folder.path(), settings.run_id.as_deref())?;
    let rows: serde_json::Result<Vec<Row>> = (0..curves.rows.len()).map(|row| Row::of(&curves, row)).collect();
    let refuse = |cause| {
        Error::bad_file(
            &folder.file(METRICS),
            format!("its columns are not a run's ({cause}); mend it, or move it away"),
        )
    };
    let mut rows = rows.map_err(refuse)?;
    rows.retain(|row| row.games <= games);
    rows.sort_by(|a, b| a.games.cmp(&b.games).then(a.seconds.total_cmp(&b.seconds)));
    // In a log without that column, only the settings say whom the rates are against.
    for row in rows.iter_mut().filter(|row| row.win_rate.is_some()) {
        row.win_rate_opponent.get_or_insert_with(|| opponent_cell(&settings.monitor_opponent));
    }
    Ok(rows)
}

pub(crate) struct Metrics {
    csv: Log,
    events: Log,
    rows: usize,
    first_opponent: String,
}

impl Metrics {
    /// Starts both logs afresh with `history`, so that no stretch of a run shows twice.
    pub(crate) fn open(
        folder: &RunFolder,
        settings: &Settings,
        history: History,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let csv = folder.file(METRICS);
        // TensorBoard would go on reading an old name at its old length.
        let events = folder.file(&format!("{EVENTS_PREFIX}{:.3}", unix_time()));
        let old_events = folder.files_named(EVENTS_PREFIX)?;
        let rows = history.rows;
        let first_opponent = rows.iter().find_map(|row| row.win_rate_opponent.clone());
        let first_opponent = first_opponent.unwrap_or_else(|| opponent_cell(&settings.monitor_opponent));
        let csv_bytes = rows.iter().enumerate().map(|(index, row)| row.csv(index == 0)).collect::<io::Result<Vec<_>>>();
        let events_of_rows = || {
            let parts =
                [events::header(unix_time())].into_iter().chain(rows.iter().map(|row| row.events(&first_opponent)));
            parts.collect::<io::Result<Vec<_>>>().map(|parts| parts.concat())
        };
        let event_bytes = history.events.map_or_else(events_of_rows, Ok);
        files::write_atomically(&csv, &csv_bytes.map_err(Error::io("write", &csv))?.concat())?;
        files::write_atomically(&events, &event_bytes.map_err(Error::io("write", &events))?)?;
        for old in old_events.iter().filter(|old| **old != events) {
            // Windows removes no file that TensorBoard has open.
            if let Err(cause) = fs::remove_file(old) {
                monitor.warn(&format!("{}; TensorBoard will show its points twice", Error::io("remove", old)(cause)));
            }
        }
        Ok(Self { csv: Log::new(csv), events: Log::new(events), rows: rows.len(), first_opponent })
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn log(&mut self, row: &Row, monitor: &dyn Monitor) -> Result<()> {
        self.csv.append(row.csv(self.rows == 0), monitor)?;
        self.rows += 1;
        self.events.append(row.events(&self.first_opponent), monitor)
    }
}

/// A file that grows.
struct Log {
    path: PathBuf,
    unwritten: Vec<u8>,
}

impl Log {
    fn new(path: PathBuf) -> Self {
        Self { path, unwritten: Vec::new() }
    }

    /// On Windows a spreadsheet keeps writers out of a file that it shows. The bytes then wait for the next time.
    fn append(&mut self, bytes: io::Result<Vec<u8>>, monitor: &dyn Monitor) -> Result<()> {
        let failure = Error::io("write", &self.path);
        self.unwritten.extend(bytes.map_err(&failure)?);
        match File::options().append(true).open(&self.path) {
            Ok(mut file) => file.write_all(&std::mem::take(&mut self.unwritten)).map_err(failure)?,
            Err(cause) => monitor.warn(&format!("{}; training goes on, and will try again", failure(cause))),
        }
        Ok(())
    }
}
