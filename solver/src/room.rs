//! Refusing a game that is too large, before any work is done.

use crate::{Solution, placements, states};
use ludo_env::{Players, Rules};
use ludo_jobs::{Refusal, Result};
use memmap2::MmapMut;
use std::path::Path;

/// What a sweep and the program take beside the table, as a share of it.
const WORKING_SHARE: f64 = 0.2;

/// The states of a game, and the bytes of its table.
fn size(rules: Rules, players: Players) -> (f64, f64) {
    let squares = rules.squares(players);
    let places = f64::from(squares.last_step - squares.first_step) + 1.0;
    let placements: f64 = (0..rules.pieces()).map(|piece| (places + piece as f64) / (piece + 1) as f64).product();
    let placements = placements * f64::from(1 << placements::marks(rules).count());
    let states = placements.powi(players.count() as i32) * states::layers(rules) as f64;
    (states, 4.0 * states * (players.count() - 1) as f64)
}

/// Whether a game of two takes many minutes to solve, and has too many states to ask an agent about each.
pub(crate) fn is_large(rules: Rules) -> bool {
    const MOST_STATES: f64 = 150e6;
    rules.pieces() == Solution::MAX_PIECES || size(rules, Players::TWO).0 > MOST_STATES
}

fn in_words(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        ..1e15 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.1e} GB", bytes / 1e9),
    }
}

fn memory_needed(rules: Rules) -> f64 {
    (1.0 + WORKING_SHARE) * size(rules, Players::TWO).1
}

/// What solving takes, in words.
pub(crate) fn needed(rules: Rules) -> String {
    format!("{} of memory and {} of disk", in_words(memory_needed(rules)), in_words(size(rules, Players::TWO).1))
}

/// Refuses a game that is not solved on any machine.
pub(crate) fn check_kind(rules: Rules, players: Players) -> Result<()> {
    if players == Players::TWO && rules.pieces() <= Solution::MAX_PIECES {
        return Ok(());
    }
    let (states, bytes) = size(rules, players);
    let (pieces, memory) = (rules.pieces(), in_words(bytes));
    let size = format!(
        "{players} players with {pieces} pieces a side make {states:.2e} states, which would need {memory} of memory"
    );
    Err(Refusal::TooLargeToSolve { size }.into())
}

/// Memory for the table, filled with zeros.
pub(crate) fn allocate(rules: Rules, cells: usize) -> Result<MmapMut> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's own count of free memory leaves out caches that it would give up.
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let needed = memory_needed(rules);
    // On macOS the available memory includes the pages that other programs are using. The used memory is right there.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let free = system.available_memory().min(unused).min(in_container);
    if sysinfo::IS_SUPPORTED_SYSTEM {
        let could_fit = needed <= system.total_memory() as f64;
        check("memory", needed, free, if could_fit { "close other programs" } else { "solve it with fewer pieces" })?;
    }
    let refused = |_| no_room("memory", needed, "less".to_owned(), "raise the process's limit");
    let memory = MmapMut::map_anon(4 * cells).map_err(refused)?;
    // A sweep jumps between rows, each on pages of its own unless the pages are large.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// Refuses unless `folder` has room for the table, of which `stored` bytes are there already.
pub(crate) fn check_disk(rules: Rules, folder: &Path, stored: u64) -> Result<()> {
    let Ok(free) = fs4::available_space(folder) else { return Ok(()) };
    let what = format!("disk space in {}", folder.display());
    check(&what, size(rules, Players::TWO).1, free + stored, "free some, or set LUDO_CACHE_DIR to another folder")
}

fn check(what: &str, needed: f64, free: u64, remedy: &'static str) -> Result<()> {
    if needed <= free as f64 { Ok(()) } else { Err(no_room(what, needed, in_words(free as f64), remedy)) }
}

fn no_room(what: &str, needed: f64, free: String, remedy: &'static str) -> ludo_jobs::Error {
    Refusal::NoRoomToSolve { needed: format!("{} of {what}", in_words(needed)), free, remedy }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_beyond_the_memory_or_the_disk_is_refused() {
        let huge = Rules::STARS.with_three_tries(true).with_adjacent(true);
        assert!(allocate(huge, 0).unwrap_err().to_string().contains("GB of memory, and"));
        assert!(check_disk(huge, Path::new("."), 0).unwrap_err().to_string().contains("LUDO_CACHE_DIR"));
        assert!(check_disk(huge.with_pieces(1).unwrap(), Path::new("."), 0).is_ok());
    }
}
