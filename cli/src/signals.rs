//! Ctrl-C, and on Unix also SIGTERM and SIGHUP.

use crate::text::write_line;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A logout and `timeout` each send their signal twice at once. Only a later one comes from somebody who will not wait.
const SAME_INTERRUPTION: Duration = Duration::from_millis(500);

static INTERRUPTED_AT: OnceLock<Instant> = OnceLock::new();
/// Until then there is nothing to wind up, and the process may be waiting on a pipe that nobody writes to.
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    INTERRUPTED_AT.get().is_some()
}

pub fn note_that_work_has_begun() {
    HAS_BEGUN.store(true, Relaxed);
}

/// From now on a signal ends outside programs, and then the process. If the job has begun and can `wind_up`, it gets
/// until a second signal to do so.
pub fn catch(wind_up: bool) -> anyhow::Result<()> {
    let interrupt = move || {
        let is_second = INTERRUPTED_AT.get_or_init(Instant::now).elapsed() > SAME_INTERRUPTION;
        ludo_jobs::program::stop_programs();
        if is_second || !wind_up || !HAS_BEGUN.load(Relaxed) {
            write_line("error: interrupted");
            std::process::exit(1);
        }
    };
    Ok(ludo_jobs::on_stop_signal(interrupt)?)
}
