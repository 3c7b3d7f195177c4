//! Reading `metrics.csv`, also after a spreadsheet has saved it.

use crate::tables::{cells, is_filler};
use crate::{Error, Result, files, run_files};
use ludo_env::names;
use std::collections::BTreeMap;
use std::path::Path;

/// A run logs about a hundred rows.
const MAX_BYTES: usize = 16 << 20;

/// A run's learning curves.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Curves {
    /// The name of each column of numbers.
    pub columns: Vec<String>,
    /// A cell for each column, `None` where it is empty.
    pub rows: Vec<Vec<Option<f64>>>,
    /// The columns of text by name, each with a cell for every row.
    pub labels: BTreeMap<String, Vec<String>>,
}

impl Curves {
    /// The column that says whom a row's win rate is against.
    pub const OPPONENT: &str = "win_rate_opponent";
    /// The column that says which run a row is of, and the setting that has the same text.
    pub const RUN_ID: &str = "run_id";

    /// Those of the run in `folder`. A last line that a crash cut short is left out.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(run_files::METRICS);
        Self::parse(&files::read_text(&path, MAX_BYTES)?)
            .map_err(|cause| Error::bad_file(&path, format!("{cause}; mend it, or move it away")))
    }

    /// The same, refused unless they are those of the run with the setting `run_id`. Some runs have none.
    pub fn read_of_run(folder: &Path, run_id: Option<&str>) -> Result<Self> {
        let curves = Self::read(folder)?;
        if (0..curves.rows.len()).all(|row| curves.label(Self::RUN_ID, row) == run_id) {
            return Ok(curves);
        }
        let cause = format!("its {} is not that of this run; put the run's own back, or move it away", Self::RUN_ID);
        Err(Error::bad_file(&folder.join(run_files::METRICS), cause))
    }

    /// The cell of the text column `name` in a row, unless it is empty.
    pub fn label(&self, name: &str, row: usize) -> Option<&str> {
        Some(self.labels.get(name)?[row].as_str()).filter(|cell| !cell.is_empty())
    }

    /// The cells of the column `name`; none if there is no such column.
    pub fn column(&self, name: &str) -> impl Iterator<Item = Option<f64>> {
        let index = self.columns.iter().position(|column| column == name);
        index.into_iter().flat_map(|index| self.rows.iter().map(move |row| row[index]))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let unfinished_line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
        let mut lines = text.split(['\n', '\r']).filter(|line| !is_filler(line));
        let mut columns: Vec<String> =
            lines.next().map(cells).iter().flatten().map(|name| names::normalise(name)).collect();
        while columns.pop_if(|name| name.is_empty()).is_some() {}
        if !columns.is_empty() && !columns.iter().any(|name| name == "games") {
            return Err("its first line does not name the column games".to_owned());
        }
        let is_text = |name: &String| [Self::OPPONENT, Self::RUN_ID].contains(&name.as_str());
        let mut curves =
            Self { columns: columns.iter().filter(|name| !is_text(name)).cloned().collect(), ..Self::default() };
        for line in lines {
            let cells = cells(line);
            let fits = cells.get(columns.len()..).is_some_and(|rest| rest.iter().all(|cell| cell.trim().is_empty()));
            let (texts, numbers): (Vec<_>, Vec<_>) = columns.iter().zip(&cells).partition(|(name, _)| is_text(name));
            let row: Option<Vec<Option<f64>>> = numbers.iter().map(|(_, cell)| number(cell)).collect();
            let is_last_and_open = std::ptr::eq(line, unfinished_line);
            let is_cut_in_text = is_last_and_open && !curves.rows.is_empty() && !curves.ends_like(&texts);
            match row.filter(|_| fits && !is_cut_in_text) {
                Some(row) => curves.rows.push(row),
                None if is_last_and_open => continue,
                None => return Err(format!("row {} is not {} numbers", curves.rows.len() + 1, curves.columns.len())),
            }
            for (name, cell) in texts {
                curves.labels.entry(name.clone()).or_default().push(cell.trim().to_owned());
            }
        }
        Ok(curves)
    }

    /// Whether a line with these `texts` has the whole `run_id` of the row before, which is the last cell of a line.
    fn ends_like(&self, texts: &[(&String, &String)]) -> bool {
        let length = self.label(Self::RUN_ID, self.rows.len() - 1).map_or(0, str::len);
        texts.iter().all(|(name, cell)| *name != Self::RUN_ID || cell.len() >= length)
    }
}

/// `None` if it is no number, and `Some(None)` if it is empty. A decimal comma will do.
fn number(cell: &str) -> Option<Option<f64>> {
    if cell.trim().is_empty() { Some(None) } else { cell.trim().replace(',', ".").parse().ok().map(Some) }
}
