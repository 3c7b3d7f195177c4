//! Keeping a file or a folder to one process at a time.

use crate::{Error, Refusal, Result, run_files};
use same_file::Handle;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// Held until it is dropped, or until the process dies, however it dies.
///
/// The lock is on a hidden file of its own: replacing a file would drop a lock on it, and on Windows it would keep
/// readers out.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Holds a folder of runs' files, making it if need be.
    pub fn on_folder(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
        let lock = Self::try_take(folder.join(run_files::LOCK)).map_err(Error::io("write in", folder))?;
        Ok(lock.ok_or_else(|| Refusal::FolderInUse(folder.to_owned()))?)
    }

    /// `None` if another has it.
    pub(super) fn try_take(path: PathBuf) -> io::Result<Option<Self>> {
        loop {
            // Windows locks no file that is open only for appending.
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some network file systems have no locks, which is no reason to refuse all work there.
                Ok(()) | Err(TryLockError::Error(_)) => {}
            }
            // The last holder may have removed the file between our opening and locking it.
            let file = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(now) if now == file => return Ok(Some(Self { path, _file: file })),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind does no harm: the next holder takes it over.
        let _ = fs::remove_file(&self.path);
    }
}
