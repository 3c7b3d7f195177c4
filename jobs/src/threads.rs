//! Asking the system for threads.

use crate::{Refusal, Result};
use std::sync::RwLock;
use std::thread;

/// The most threads that a job may ask for.
pub const MAX_THREADS: usize = 1024;

/// Refuses at once a pool of `wanted` threads that the system would not allow.
///
/// A pool's threads look for work from the moment they start, so hundreds of them on a few cores take a long time to
/// reach the limit. These only wait.
pub fn check_threads(wanted: usize) -> Result<()> {
    if wanted <= thread::available_parallelism().map_or(1, usize::from) {
        return Ok(());
    }
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        for started in 0..wanted {
            let waiting = thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
            waiting.map_err(|cause| Refusal::Threads { wanted, started, cause: cause.to_string() })?;
        }
        Ok(())
    })
}

/// The cores that the current rayon pool keeps busy.
pub fn cores_in_use() -> usize {
    rayon::current_num_threads().min(thread::available_parallelism().map_or(1, usize::from))
}
