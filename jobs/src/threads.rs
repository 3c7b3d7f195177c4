//! Asking the system for threads.

use crate::{Refusal, Result};
use memmap2::MmapMut;
use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

/// The most threads that a job may ask for.
pub const MAX_THREADS: usize = 1024;

/// The address space that a thread may take as it starts: a stack of 2 MiB, glibc's heap of 64 MiB, and some to spare.
const BYTES_TO_START: usize = 80 << 20;

/// Refuses at once a pool of `wanted` threads that the system would not allow.
///
/// A pool's threads look for work from the moment they start, so hundreds of them on a few cores take a long time to
/// reach the limit. These only wait.
pub fn check_threads(wanted: usize) -> Result<()> {
    if wanted <= thread::available_parallelism().map_or(1, usize::from) {
        return Ok(());
    }
    let mut waiting = Vec::new();
    let outcome = (0..wanted).try_for_each(|started| {
        let refusal = |cause: io::Error| Refusal::Threads { wanted, started, cause: cause.to_string() };
        waiting.push(start_waiting_thread().map_err(refusal)?);
        Ok(())
    });
    // The pool needs the room that these take, so they must have ended.
    for (release, thread) in waiting {
        drop(release);
        thread.join().expect("it only waits");
    }
    outcome
}

/// Returns once the thread runs. It ends when the sender is dropped.
fn start_waiting_thread() -> io::Result<(mpsc::SyncSender<()>, JoinHandle<()>)> {
    // A thread that runs out of address space as it starts aborts the process, so make sure of the room first.
    drop(MmapMut::map_anon(BYTES_TO_START)?);
    let (sender, receiver) = mpsc::sync_channel(0);
    let thread = thread::Builder::new().spawn(move || receiver.into_iter().for_each(drop))?;
    // The channel holds nothing, so this waits for the thread.
    sender.send(()).map_err(io::Error::other)?;
    Ok((sender, thread))
}

/// The cores that the current rayon pool keeps busy.
pub fn cores_in_use() -> usize {
    rayon::current_num_threads().min(thread::available_parallelism().map_or(1, usize::from))
}
