//! Solved games in the user's cache folder.

use crate::file::{self, Cells};
use crate::states::States;
use crate::{Solution, room};
use ludo_env::Rules;
use ludo_jobs::files::Output;
use ludo_jobs::{Error, Monitor, Refusal, Result};
use serde_json::json;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How much work a crash may lose, unless saving takes over a tenth of that.
const SAVING_INTERVAL: Duration = Duration::from_secs(if cfg!(test) { 0 } else { 60 });

pub(crate) fn path_of(folder: &Path, rules: Rules) -> PathBuf {
    folder.join(format!(
        "exact-{}-{:08x}.safetensors",
        rules.pieces(),
        crc32fast::hash(json!(rules).to_string().as_bytes())
    ))
}

/// The stored solution, or `None` if it is missing or damaged.
pub(crate) fn load(folder: &Path, rules: Rules, monitor: &dyn Monitor) -> Option<Solution> {
    let path = path_of(folder, rules);
    let states = States::new(rules);
    match path.exists().then(|| file::read(&path, &states))? {
        Ok(cells) => Some(Solution { states, cells }),
        Err(_) => {
            monitor.warn(&format!("the table {} is damaged, and has to be solved again", path.display()));
            None
        }
    }
}

pub(crate) fn solve_and_keep(folder: &Path, rules: Rules, monitor: &dyn Monitor) -> Result<Solution> {
    let path = path_of(folder, rules);
    let states = States::new(rules);
    if !file::is_small(&states) {
        return solve_large(&path, states, monitor);
    }
    let solution = Solution::solve_states(states, monitor)?;
    match Output::claim_to_update(&path)
        .and_then(Draft::open)
        .and_then(|draft| draft.finish_or_discard(rules, &solution.cells))
    {
        // Another process is storing the same table.
        Ok(()) | Err(Error::Refused(Refusal::FileInUse(_))) => {}
        Err(error) => monitor.warn(&format!(
            "{error}; it will be solved again next time, unless LUDO_CACHE_DIR names a folder that can be written"
        )),
    }
    Ok(solution)
}

/// Goes on from what an earlier try saved, and saves as it goes.
fn solve_large(path: &Path, states: States, monitor: &dyn Monitor) -> Result<Solution> {
    let rules = states.rules;
    let mut memory = room::allocate(rules, states.len())?;
    let cells = bytemuck::cast_slice_mut(&mut memory);
    let finished = Output::claim_to_update(path)?;
    let saved_bytes = Draft::path_of(path).metadata().map_or(0, |about| about.len());
    room::check_disk(rules, path.parent().unwrap_or(path), saved_bytes)?;
    let draft = Draft::open(finished)?;
    if saved_bytes > 0 {
        file::read_unfinished(&draft.file, cells).map_err(Error::io("read", &draft.path))?;
    }
    let mut next_save = Instant::now() + SAVING_INTERVAL;
    let mut save_if_due = |cells: &[f32]| {
        let began = Instant::now();
        if began >= next_save {
            draft.save(cells)?;
            next_save = Instant::now() + SAVING_INTERVAL.max(10 * began.elapsed());
        }
        Ok(())
    };
    crate::iterate(&states, cells, monitor, &mut save_if_due)?;
    draft.finish(rules, cells)?;
    Ok(Solution { states, cells: Cells::JustSolved(memory) })
}

/// A table's file under another name, until it is whole. It is written in place, so it needs no room for a second copy.
struct Draft {
    path: PathBuf,
    file: File,
    finished: Output,
}

impl Draft {
    fn path_of(finished: &Path) -> PathBuf {
        finished.with_extension("unfinished")
    }

    fn open(finished: Output) -> Result<Self> {
        let path = Self::path_of(finished.path());
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Ok(Self { file: file.map_err(Error::io("write", &path))?, path, finished })
    }

    fn save(&self, cells: &[f32]) -> Result<()> {
        file::write_unfinished(&self.file, cells).map_err(Error::io("write", &self.path))
    }

    /// For a table that is solved again sooner than a part of it is read.
    fn finish_or_discard(self, rules: Rules, cells: &[f32]) -> Result<()> {
        let path = self.path.clone();
        self.finish(rules, cells).inspect_err(|_| drop(fs::remove_file(path)))
    }

    fn finish(self, rules: Rules, cells: &[f32]) -> Result<()> {
        file::write(&self.file, rules, cells).map_err(Error::io("write", &self.path))?;
        drop(self.file);
        ludo_jobs::files::rename_over(&self.path, self.finished.path())
            .map_err(Error::io("write", self.finished.path()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_jobs::Silent;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    /// Counts sweeps, and stops after so many.
    struct Sweeps(AtomicUsize, usize);

    impl Monitor for Sweeps {
        fn note(&self, _: &str) {
            self.0.fetch_add(1, Relaxed);
        }

        fn should_stop(&self) -> bool {
            self.0.load(Relaxed) >= self.1
        }
    }

    fn one_piece() -> Rules {
        Rules::CLASSIC.with_pieces(1).unwrap()
    }

    fn solve_counting(folder: &Path) -> (Solution, usize) {
        let sweeps = Sweeps(0.into(), usize::MAX);
        (solve_and_keep(folder, one_piece(), &sweeps).unwrap(), sweeps.0.into_inner())
    }

    #[test]
    fn a_large_table_goes_on_from_what_was_saved_even_if_that_is_torn() {
        let folder = tempfile::tempdir().unwrap();
        let draft = path_of(folder.path(), one_piece()).with_extension("unfinished");
        let (whole, all_sweeps) = solve_counting(folder.path());
        for is_torn in [false, true] {
            assert!(matches!(
                solve_and_keep(folder.path(), one_piece(), &Sweeps(0.into(), 2)),
                Err(Error::Interrupted)
            ));
            if is_torn {
                let mut bytes = fs::read(&draft).unwrap();
                bytes[6000..7000].fill(255);
                fs::write(&draft, &bytes[..12_001]).unwrap();
            }
            let (resumed, sweeps) = solve_counting(folder.path());
            assert!((resumed.starter_wins() - whole.starter_wins()).abs() < 1e-6 && !draft.exists());
            assert!(is_torn || sweeps < all_sweeps && *resumed.cells == *whole.cells);
        }
    }

    #[test]
    fn a_large_table_is_mapped_and_damage_is_found_in_any_part_whatever_the_files_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = path_of(folder.path(), one_piece());
        let (solved, _) = solve_counting(folder.path());
        let loaded = load(folder.path(), one_piece(), &Silent).unwrap();
        assert!(matches!(loaded.cells, Cells::Mapped(_)) && *loaded.cells == *solved.cells);
        drop(loaded);
        let sound = fs::read(&path).unwrap();
        let time = path.metadata().unwrap().modified().unwrap();
        for place in (4096..sound.len()).step_by(997) {
            let mut damaged = sound.clone();
            damaged[place] ^= 1;
            fs::write(&path, damaged).unwrap();
            File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
            assert!(load(folder.path(), one_piece(), &Silent).is_none(), "{place}");
        }
    }
}
