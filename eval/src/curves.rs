//! Reading `metrics.csv`, also after a spreadsheet has saved it.

use crate::{Error, Result, files, run_files};
use ludo_env::names;
use std::path::Path;

/// A run logs about a hundred rows.
const MAX_BYTES: usize = 16 << 20;

/// A run's learning curves.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Curves {
    /// The name of each column.
    pub columns: Vec<String>,
    /// A cell for each column, `None` where it is empty.
    pub rows: Vec<Vec<Option<f64>>>,
}

impl Curves {
    /// Those of the run in `folder`. A last line that a crash cut short is left out.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(run_files::METRICS);
        Self::parse(&files::read_text(&path, MAX_BYTES)?)
            .map_err(|cause| Error::bad_file(&path, format!("{cause}; mend it, or move it away")))
    }

    /// The cells of the column `name`; none if there is no such column.
    pub fn column(&self, name: &str) -> impl Iterator<Item = Option<f64>> {
        let index = self.columns.iter().position(|column| column == name);
        index.into_iter().flat_map(|index| self.rows.iter().map(move |row| row[index]))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let unfinished_line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
        let is_blank = |line: &str| line.chars().all(|letter| ",;\u{1a}".contains(letter) || letter.is_whitespace());
        let mut lines = text.split(['\n', '\r']).filter(|line| !is_blank(line) && !line.starts_with("sep="));
        let mut columns: Vec<String> =
            lines.next().map(cells).iter().flatten().map(|name| names::normalise(name)).collect();
        while columns.pop_if(|name| name.is_empty()).is_some() {}
        if !columns.is_empty() && !columns.iter().any(|name| name == "games") {
            return Err("its first line does not name the column games".to_owned());
        }
        let mut rows = Vec::new();
        for line in lines {
            let row: Option<Vec<Option<f64>>> = cells(line).iter().map(|cell| number(cell)).collect();
            match row.filter(|row| row.get(columns.len()..).is_some_and(|rest| rest.iter().all(Option::is_none))) {
                Some(row) => rows.push(row[..columns.len()].to_vec()),
                None if std::ptr::eq(line, unfinished_line) => {}
                None => return Err(format!("row {} is not {} numbers", rows.len() + 1, columns.len())),
            }
        }
        Ok(Self { columns, rows })
    }
}

/// Each line has its own separator, since a run may have logged more after a spreadsheet saved the file.
fn cells(line: &str) -> Vec<String> {
    let separator = b";\t".iter().copied().find(|mark| line.as_bytes().contains(mark)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
    reader.records().flatten().flat_map(|record| Vec::from_iter(record.iter().map(str::to_owned))).collect()
}

/// `None` if it is no number, and `Some(None)` if it is empty. A decimal comma will do.
fn number(cell: &str) -> Option<Option<f64>> {
    if cell.trim().is_empty() { Some(None) } else { cell.trim().replace(',', ".").parse().ok().map(Some) }
}
