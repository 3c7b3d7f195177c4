//! A run's learning curves, as CSV and for TensorBoard.

use crate::checkpoint::Checkpoint;
use crate::events;
use crate::folder::RunFolder;
use ludo_eval::run_files::{EVENTS_PREFIX, METRICS};
use ludo_eval::{Curves, Error, Monitor, Result, files};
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
    /// A log that was begun without this column goes on without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_seconds: Option<f64>,
}

impl Row {
    fn of_cells(columns: &[String], cells: &[Option<f64>]) -> serde_json::Result<Self> {
        let value = |cell: &Option<f64>| match *cell {
            Some(count) if count.fract() == 0.0 && (0.0..1e15).contains(&count) => Value::from(count as u64),
            number => Value::from(number),
        };
        serde_json::from_value(columns.iter().cloned().zip(cells.iter().map(value)).collect())
    }

    fn csv(&self, with_header: bool) -> io::Result<Vec<u8>> {
        let mut writer = csv::WriterBuilder::new().has_headers(with_header).from_writer(Vec::new());
        writer.serialize(self)?;
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    fn events(&self) -> io::Result<Vec<u8>> {
        let tagged = [
            ("train/loss", self.loss),
            ("train/learning_rate", self.learning_rate),
            ("self_play/mean_rolls", self.mean_rolls),
            ("self_play/games_per_second", self.games_per_second),
            ("monitor/win_rate", self.win_rate),
        ];
        let values: Vec<_> = tagged.into_iter().filter_map(|(tag, value)| Some((tag, value?))).collect();
        events::scalars(self.unix_time, self.games, &values)
    }
}

pub(crate) fn unix_time() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64 / 1000.0
}

pub(crate) struct Metrics {
    csv: Log,
    events: Log,
    rows: usize,
    has_cpu_seconds: bool,
}

impl Metrics {
    /// Starts both logs afresh with what they hold up to `checkpoint`, so that no stretch of a run shows twice.
    /// Each is kept from its own file, so that damage to one spares the other.
    pub(crate) fn open(folder: &RunFolder, checkpoint: Option<&Checkpoint>, monitor: &dyn Monitor) -> Result<Self> {
        let csv = folder.file(METRICS);
        // TensorBoard would go on reading an old name at its old length.
        let events = folder.file(&format!("{EVENTS_PREFIX}{:.3}", unix_time()));
        let old_events = folder.files_named(EVENTS_PREFIX)?;
        let resumed_games = checkpoint.map_or(0, |checkpoint| checkpoint.games);
        let mut kept = if resumed_games > 0 && csv.exists() { rows_up_to(folder, resumed_games)? } else { Vec::new() };
        if let Some(logged) = checkpoint.map(|checkpoint| checkpoint.logged_rows).filter(|_| resumed_games > 0)
            && kept.len() < logged
        {
            monitor.warn(&format!("{} has only {} of the {logged} rows that were logged", csv.display(), kept.len()));
        }

        let is_timed = checkpoint.is_none_or(|checkpoint| checkpoint.cpu_seconds.is_some());
        let has_cpu_seconds = is_timed && kept.iter().all(|row| row.cpu_seconds.is_some());
        kept.iter_mut().filter(|_| !has_cpu_seconds).for_each(|row| row.cpu_seconds = None);
        let csv_bytes = kept.iter().enumerate().map(|(index, row)| row.csv(index == 0)).collect::<io::Result<Vec<_>>>();
        let event_bytes = match old_events.last().filter(|_| resumed_games > 0) {
            Some(latest) => events::up_to(&files::read_bytes(latest, MAX_EVENT_BYTES)?, resumed_games),
            None => {
                let parts = std::iter::once(events::header(unix_time())).chain(kept.iter().map(Row::events));
                parts.collect::<io::Result<Vec<_>>>().map(|parts| parts.concat())
            }
        };
        files::write_atomically(&csv, &csv_bytes.map_err(Error::io("write", &csv))?.concat())?;
        files::write_atomically(&events, &event_bytes.map_err(Error::io("write", &events))?)?;
        for old in old_events.iter().filter(|old| **old != events) {
            // Windows removes no file that TensorBoard has open.
            if let Err(cause) = fs::remove_file(old) {
                monitor.warn(&format!("{}; TensorBoard will show its points twice", Error::io("remove", old)(cause)));
            }
        }
        Ok(Self { csv: Log::new(csv), events: Log::new(events), rows: kept.len(), has_cpu_seconds })
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn log(&mut self, row: &Row, monitor: &dyn Monitor) -> Result<()> {
        let row = Row { cpu_seconds: row.cpu_seconds.filter(|_| self.has_cpu_seconds), ..row.clone() };
        self.csv.append(row.csv(self.rows == 0), monitor)?;
        self.rows += 1;
        self.events.append(row.events(), monitor)
    }
}

/// In the order of their games, whatever a spreadsheet has sorted them by.
fn rows_up_to(folder: &RunFolder, games: u64) -> Result<Vec<Row>> {
    let Curves { columns, rows, .. } = Curves::read(folder.path())?;
    let rows: serde_json::Result<Vec<Row>> = rows.iter().map(|cells| Row::of_cells(&columns, cells)).collect();
    let refuse = |cause| {
        Error::bad_file(
            &folder.file(METRICS),
            format!("its columns are not a run's ({cause}); mend it, or move it away"),
        )
    };
    let mut rows = rows.map_err(refuse)?;
    rows.retain(|row| row.games <= games);
    rows.sort_by(|a, b| a.games.cmp(&b.games).then(a.seconds.total_cmp(&b.seconds)));
    Ok(rows)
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
