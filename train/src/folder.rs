//! A run's folder, held by one process at a time.

use ludo_eval::{Error, Library, Result, files};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

/// Where runs go unless told otherwise.
const RUNS: &str = "runs";
pub(crate) const SETTINGS: &str = "settings.toml";
pub(crate) const CHECKPOINT: &str = "checkpoint.safetensors";
pub(crate) const METRICS: &str = "metrics.csv";
pub(crate) const VERSION: &str = "version.txt";
const LOCK: &str = ".lock";

pub(crate) struct RunFolder {
    path: PathBuf,
    /// The system lets go of it when the process dies, however it dies.
    _lock: File,
}

impl RunFolder {
    /// Opens `path`, making it if need be.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(Error::io("make the folder", path))?;
        let lock =
            File::options().create(true).append(true).open(path.join(LOCK)).map_err(Error::io("write in", path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Stopped(format!(
                "another process is training in {}; wait for it, or choose another --out",
                path.display()
            )),
            TryLockError::Error(cause) => Error::io("lock", path)(cause),
        })?;
        let folder = Self { path: path.to_owned(), _lock: lock };
        folder.remove_files(files::UNFINISHED_PREFIX)?;
        Ok(folder)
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
        [SETTINGS, CHECKPOINT, METRICS, VERSION, Library::EVALUATOR_FILE]
            .into_iter()
            .find(|name| self.file(name).exists())
    }

    pub(crate) fn remove_files(&self, prefix: &str) -> Result<()> {
        let entries = fs::read_dir(&self.path).map_err(Error::io("read", &self.path))?.flatten();
        let mut doomed =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|entry| entry.path());
        doomed.try_for_each(|path| fs::remove_file(&path).map_err(Error::io("remove", &path)))
    }
}

fn numbered(number: u64) -> PathBuf {
    Path::new(RUNS).join(format!("run-{number:03}"))
}

fn latest_number() -> Option<u64> {
    files::highest_number(RUNS.as_ref(), "run-", "").map(u64::from)
}
