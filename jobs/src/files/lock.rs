//! Keeping a file or a folder to one process at a time.

use super::marker::Marker;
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
    _marker: Option<Marker>,
    // Last, so that the files above have gone when it is dropped.
    _folders: NewFolders,
}

impl Lock {
    /// Holds a folder of runs' files, making it if need be.
    pub fn on_folder(folder: &Path) -> Result<Self> {
        let lock = Self::try_take(folder.join(run_files::LOCK), Error::io("write in", folder))?;
        Ok(lock.ok_or_else(|| Refusal::FolderInUse(folder.to_owned()))?)
    }

    /// `None` if another has it. Folders that are made for it go again if nothing is written in them.
    pub(super) fn try_take(path: PathBuf, failure: impl Fn(io::Error) -> Error) -> Result<Option<Self>> {
        let folders = NewFolders::make_for(&path).map_err(&failure)?;
        loop {
            // Windows locks no file that is open only for appending.
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = file.map_err(&failure)?;
            let marker = match file.try_lock() {
                Ok(()) => None,
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some network file systems have no locks.
                Err(TryLockError::Error(_)) => Some(Marker::take(&path)?),
            };
            // The last holder may have removed the file between our opening and locking it.
            let file = Handle::from_file(file).map_err(&failure)?;
            match Handle::from_path(&path) {
                Ok(now) if now == file => {
                    return Ok(Some(Self { path, _file: file, _marker: marker, _folders: folders }));
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failure(error)),
                _ => {}
            }
        }
    }
}

/// The folders that were made for a file, innermost first.
#[derive(Debug)]
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn make_for(file: &Path) -> io::Result<Self> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let folders = Self(file.ancestors().skip(1).take_while(is_missing).map(Path::to_owned).collect());
        folders.0.first().map_or(Ok(()), fs::create_dir_all)?;
        Ok(folders)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        // Only an empty folder can be removed.
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind does no harm: the next holder takes it over.
        let _ = fs::remove_file(&self.path);
    }
}
