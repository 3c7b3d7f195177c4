//! Reading and writing files as the command does.

use crate::errors::raise;
use ludo_eval::files::{self, Kind, Lock, Output};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

/// A TOML file, as JSON.
#[pyfunction]
pub fn read_toml(path: PathBuf) -> PyResult<String> {
    Ok(json!(files::read_toml(&path).map_err(raise)?).to_string())
}

/// A small text file.
#[pyfunction]
pub fn read_text(path: PathBuf) -> PyResult<String> {
    files::read_text(&path, files::MAX_SETTINGS_BYTES).map_err(raise)
}

/// For a file in a folder that the caller has locked.
#[pyfunction]
pub fn write_atomically(path: PathBuf, contents: &[u8]) -> PyResult<()> {
    files::write_atomically(&path, contents).map_err(raise)
}

/// Writes a sweep's table and plot. With `None` it only checks that they could be.
#[pyfunction]
pub fn write_summary(folder: PathBuf, contents: Option<(Vec<u8>, Vec<u8>)>) -> PyResult<()> {
    let table = Output::claim(&folder.join("summary.csv"), Kind::SweepSummary).map_err(raise)?;
    let plot = Output::claim(&folder.join("summary.png"), Kind::Png).map_err(raise)?;
    contents.map_or(Ok(()), |(csv, png)| table.replace(&csv).and_then(|()| plot.replace(&png))).map_err(raise)
}

/// Keeps a folder to this process until it is closed.
#[pyclass(module = "ludo_rl._native")]
pub struct FolderLock(Option<Lock>);

#[pymethods]
impl FolderLock {
    #[new]
    fn new(folder: PathBuf) -> PyResult<Self> {
        Ok(Self(Some(Lock::on_folder(&folder).map_err(raise)?)))
    }

    fn close(&mut self) {
        self.0 = None;
    }
}
