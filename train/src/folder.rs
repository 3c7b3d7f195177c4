//! A run's folder, held by one process at a time.

use ludo_jobs::files::{self, Lock};
use ludo_jobs::{Error, Result, run_files};
use std::fs;
use std::path::{Path, PathBuf};

/// Where runs go unless told otherwise.
const RUNS: &str = "runs";

pub(crate) struct RunFolder {
    path: PathBuf,
    _lock: Lock,
}

impl RunFolder {
    /// Opens `path`, making it if need be.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), _lock: Lock::on_folder(path)? })
    }

    /// Removes what a crashed process left half written, and what it kept after its last checkpoint at `games`.
    /// That is made again, or in a timed run perhaps never.
    pub(crate) fn remove_leftovers(&self, games: u64) -> Result<()> {
        let later = run_files::kept(&self.path).into_iter().filter(|&kept| kept > games);
        let later = later.map(|kept| run_files::kept_file(&self.path, kept));
        for path in self.files_named(files::UNFINISHED_PREFIX)?.into_iter().chain(later) {
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        Ok(())
    }

    /// Makes the first free `runs/run-NNN` after the latest.
    pub(crate) fn create_next() -> Result<Self> {
        fs::create_dir_all(RUNS).map_err(Error::io("make the folder", RUNS.as_ref()))?;
        let mut number = latest_number().unwrap_or(0);
        loop {
            number += 1;
            match fs::create_dir(numbered(number)) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                made => {
                    return made
                        .map_err(Error::io("make the folder", &numbered(number)))
                        .and_then(|()| Self::open(&numbered(number)));
                }
            }
        }
    }

    /// The highest `runs/run-NNN`.
    pub(crate) fn latest() -> Option<PathBuf> {
        latest_number().map(numbered)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// A file that a new run would overwrite.
    pub(crate) fn earlier_file(&self) -> Option<&'static str> {
        let has_kept = !run_files::kept(&self.path).is_empty();
        run_files::ALL.into_iter().find(|name| self.file(name).exists()).or(has_kept.then_some(run_files::KEPT))
    }

    /// The files whose names start with `prefix`, in order.
    pub(crate) fn files_named(&self, prefix: &str) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.path).map_err(Error::io("read", &self.path))?.flatten();
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut paths = Vec::from_iter(named.map(|entry| entry.path()));
        paths.sort();
        Ok(paths)
    }
}

fn numbered(number: u64) -> PathBuf {
    Path::new(RUNS).join(format!("run-{number:03}"))
}

fn latest_number() -> Option<u64> {
    files::highest_number(RUNS.as_ref(), "run-", "").map(u64::from)
}
