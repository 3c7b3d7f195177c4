//! The one way to write a file: locked, atomic, and never over something of another kind.

use super::{Kind, Lock, rename_over};
use crate::{Error, Refusal, Result, run_files};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The start of the name of a file that is still being written.
pub const UNFINISHED_PREFIX: &str = ".unfinished-";

/// A file that only this value may write. Claim it before the work, so that a refusal wastes none.
///
/// ```
/// use ludo_jobs::files::{Kind, Output};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("board.svg");
/// Output::claim(&path, Kind::Svg)?.replace(b"<svg/>")?;
/// assert!(Output::claim(&path, Kind::Evaluator).is_err());
/// # Ok::<(), ludo_jobs::Error>(())
/// ```
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    /// A pipe or a device has none.
    lock: Option<Lock>,
}

impl Output {
    /// Claims a file that is new, empty, or of `kind`.
    pub fn claim(path: &Path, kind: Kind) -> Result<Self> {
        let output = Self::claim_to_update(path)?;
        if output.has_contents() && !kind.fits(&super::read_start(path)?) {
            return Err(Refusal::OtherKind { path: path.to_owned(), kind }.into());
        } else if kind.is_belied_by(path) {
            return Err(Refusal::OtherExtension { path: path.to_owned(), kind }.into());
        }
        Ok(output)
    }

    /// Claims a file that is new or empty.
    pub fn claim_new(path: &Path) -> Result<Self> {
        let output = Self::claim_to_update(path)?;
        if output.has_contents() { Err(Refusal::FileExists(path.to_owned()).into()) } else { Ok(output) }
    }

    /// Claims a file that the caller will read and check before it writes.
    pub fn claim_to_update(path: &Path) -> Result<Self> {
        let Some(target) = regular_file(path).map_err(Error::io("write", path))? else {
            return Ok(Self { path: path.to_owned(), lock: None });
        };
        if run_files::belongs_to_a_run(&target) {
            return Err(Refusal::FileOfRun(path.to_owned()).into());
        }
        let mut name = OsString::from(".");
        name.extend([target.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let lock = Lock::try_take(target.with_file_name(name), Error::io("write", path))?;
        let lock = lock.ok_or_else(|| Refusal::FileInUse(path.to_owned()))?;
        Ok(Self { path: path.to_owned(), lock: Some(lock) })
    }

    /// Where the work of an interrupted job goes: here if that replaces nothing, or else in a new file beside this one.
    pub fn for_interrupted_work(self) -> Result<Self> {
        if !self.has_contents() {
            return Ok(self);
        }
        let extension = self.path.extension().unwrap_or_default();
        let beside =
            |number: u32| self.path.with_extension(format!("interrupted-{number}")).with_added_extension(extension);
        Self::claim_new(&(1..).map(beside).find(|path| !path.exists()).expect("some number is free"))
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is a file with something in it.
    pub fn has_contents(&self) -> bool {
        self.lock.is_some() && fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() > 0)
    }

    /// Replaces the contents in one step.
    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        write_atomically(&self.path, bytes)
    }
}

/// Claims a file of `kind` and replaces it.
pub fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
    Output::claim(path, kind)?.replace(bytes)
}

/// Replaces the file at `path` in one step: after any crash it holds the old contents or the new.
///
/// This is for files in a folder that the caller has [locked](Lock::on_folder). Any other is an [`Output`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let Some(target) = regular_file(path)? else { return fs::write(path, bytes) };
        let folder = folder_of(&target);
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&target) {
            // Not every file system has permissions.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        file.as_file_mut().write_all(bytes)?;
        put_in_place(file, &target)
    };
    write().map_err(Error::io("write", path))
}

/// Makes a finished temporary file the `target` in its folder, so that a power cut leaves the old file or the new one.
pub fn put_in_place(mut file: NamedTempFile, target: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    rename_over(file.path(), target)?;
    file.disable_cleanup(true);
    // Not every system can sync a folder, and the file itself is safe by now.
    let _ = File::open(folder_of(target)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The file that `path` leads to, or will. `None` for what is written through and not replaced, such as /dev/stdout.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file")),
        Ok(found) => Ok(fs::canonicalize(path).ok().filter(|_| found.is_file())),
        Err(_) => Ok(Some(fs::read_link(path).map_or_else(|_| path.to_owned(), |link| folder_of(path).join(link)))),
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
