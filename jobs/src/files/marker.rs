//! What stands in for a lock on a file system that has none: a file that only one process can create.

use crate::{Error, Refusal, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// It names its process, since no system takes it away when that dies.
#[derive(Debug)]
pub(super) struct Marker(PathBuf);

impl Marker {
    /// Takes over from a process of this machine that has died. Nobody here can tell that of another machine's.
    pub(super) fn take(lock: &Path) -> Result<Self> {
        let path = lock.with_added_extension("owner");
        let on_this_machine = format!(" on {}", System::host_name().unwrap_or_default());
        loop {
            match File::create_new(&path) {
                Ok(mut file) => {
                    let marker = Self(path);
                    let written = write!(file, "process {}{on_this_machine}", std::process::id());
                    written.map_err(Error::io("write", &marker.0))?;
                    return Ok(marker);
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Error::io("write", &path)(error)),
            }
            let owner = fs::read_to_string(&path).unwrap_or_default();
            let process =
                owner.strip_prefix("process ").and_then(|rest| rest.strip_suffix(&on_this_machine)?.parse().ok());
            if process.is_none_or(is_running) {
                let owner = if owner.is_empty() { "another process".to_owned() } else { owner };
                return Err(Refusal::HeldWithoutLocks { marker: path, owner }.into());
            }
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
    }
}

fn is_running(process: Pid) -> bool {
    let only_that = ProcessesToUpdate::Some(&[process]);
    !sysinfo::IS_SUPPORTED_SYSTEM
        || System::new().refresh_processes_specifics(only_that, true, ProcessRefreshKind::nothing()) > 0
}

impl Drop for Marker {
    fn drop(&mut self) {
        // If it stays, the next process finds that its owner has died.
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_holder_is_refused_until_the_first_has_let_go_or_died() {
        let folder = tempfile::tempdir().unwrap();
        let lock = folder.path().join(".lock");
        let first = Marker::take(&lock).unwrap();
        let (path, owner) = (first.0.clone(), fs::read_to_string(&first.0).unwrap());
        assert!(Marker::take(&lock).unwrap_err().to_string().contains(&owner));
        drop(first);
        drop(Marker::take(&lock).unwrap());

        let dead = owner.replacen(&std::process::id().to_string(), "2000000000", 1);
        fs::write(&path, format!("{dead}.elsewhere")).unwrap();
        assert!(Marker::take(&lock).unwrap_err().to_string().contains("remove that file"));
        fs::write(&path, dead).unwrap();
        drop(Marker::take(&lock).unwrap());
        assert!(!path.exists());
    }
}
