//! Putting a finished file in the place of the old one, which Windows refuses while some readers have that open.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// A virus scanner, a backup program or another command holds a file for a moment.
const WAIT_FOR_READERS: Duration = Duration::from_secs(3);
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Renames `new` to `target`, also if another program is reading `target`. After a failure both are as they were.
pub fn rename_over(new: &Path, target: &Path) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match fs::rename(new, target) {
            Err(error) if is_held_open(&error) && began.elapsed() < WAIT_FOR_READERS => sleep(Duration::from_millis(2)),
            Err(error) if is_held_open(&error) && target.is_file() => return rename_in_two_steps(new, target),
            done => return done,
        }
    }
}

fn is_held_open(error: &io::Error) -> bool {
    cfg!(windows)
        && (error.kind() == ErrorKind::PermissionDenied || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

/// Some file systems, such as FAT, cannot replace an open file. They can move it, if its reader allows that.
fn rename_in_two_steps(new: &Path, target: &Path) -> io::Result<()> {
    // A crash between the steps leaves the old contents under this name, which no clean-up removes.
    let name_aside = |number: u32| target.with_added_extension(format!("replaced-{number}"));
    let is_free = |path: &PathBuf| fs::symlink_metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let aside = (1..1000).map(name_aside).find(is_free).ok_or(ErrorKind::PermissionDenied)?;
    fs::rename(target, &aside)
        .map_err(|error| io::Error::new(error.kind(), format!("{error}; close any program that has it open")))?;
    if let Err(error) = fs::rename(new, target) {
        fs::rename(&aside, target)?;
        return Err(error);
    }
    // It goes when its reader closes it.
    let _ = fs::remove_file(aside);
    Ok(())
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;
    use std::os::windows::fs::OpenOptionsExt;

    /// Python's `open` and C's `fopen` share this much, and so let nobody move the file.
    const SHARE_READING_AND_WRITING: u32 = 3;

    #[test]
    fn a_reader_that_lets_nobody_move_the_file_is_waited_for_and_then_named() {
        let folder = tempfile::tempdir().unwrap();
        let [new, target] = ["new", "old"].map(|name| folder.path().join(name));
        fs::write(&new, "new").unwrap();
        fs::write(&target, "old").unwrap();
        let reader = fs::File::options().read(true).share_mode(SHARE_READING_AND_WRITING).open(&target).unwrap();
        assert!(rename_over(&new, &target).unwrap_err().to_string().contains("close any program"));
        assert_eq!(fs::read(&target).unwrap(), b"old");

        std::thread::spawn(|| {
            sleep(Duration::from_millis(50));
            drop(reader);
        });
        rename_over(&new, &target).unwrap();
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
