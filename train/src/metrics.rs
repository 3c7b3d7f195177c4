//! A run's learning curves, as CSV and for TensorBoard.

use crate::events;
use crate::folder::{METRICS, RunFolder};
use ludo_eval::{Error, Result, files};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// One line of `metrics.csv`: means over the games since the line before.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
}

impl Row {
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
    csv: PathBuf,
    events: PathBuf,
    rows: usize,
}

impl Metrics {
    /// Starts both logs afresh with the rows up to `resumed_games`, so that no stretch of a run shows twice.
    pub(crate) fn open(folder: &RunFolder, resumed_games: u64) -> Result<Self> {
        let (csv, events) = (folder.file(METRICS), folder.file(&format!("{}{:.3}", events::FILE_PREFIX, unix_time())));
        let earlier = csv::Reader::from_path(&csv).into_iter().flat_map(csv::Reader::into_deserialize::<Row>).flatten();
        let kept: Vec<Row> = earlier.filter(|row| resumed_games > 0 && row.games <= resumed_games).collect();
        let (mut csv_bytes, mut event_bytes) =
            (Vec::new(), events::header(unix_time()).map_err(Error::io("write", &events))?);
        for row in &kept {
            csv_bytes.extend(row.csv(csv_bytes.is_empty()).map_err(Error::io("write", &csv))?);
            event_bytes.extend(row.events().map_err(Error::io("write", &events))?);
        }
        files::write_atomically(&csv, &csv_bytes)?;
        folder.remove_files(events::FILE_PREFIX)?;
        files::write_atomically(&events, &event_bytes)?;
        Ok(Self { csv, events, rows: kept.len() })
    }

    pub(crate) fn log(&mut self, row: &Row) -> Result<()> {
        let append = |path: &Path, bytes: io::Result<Vec<u8>>| {
            bytes
                .and_then(|bytes| File::options().append(true).open(path)?.write_all(&bytes))
                .map_err(Error::io("write", path))
        };
        append(&self.csv, row.csv(self.rows == 0))?;
        self.rows += 1;
        append(&self.events, row.events())
    }
}
