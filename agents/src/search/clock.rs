//! The clock for time limits.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The standard library has no clock in a browser, and panics if it is asked.
const HAS_SYSTEM_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

static GIVEN: OnceLock<fn() -> Duration> = OnceLock::new();

/// Gives time limits a clock where the system has none, as in a browser. `now` is the time since any fixed moment.
/// Only the first call counts.
pub fn set_clock(now: fn() -> Duration) {
    GIVEN.get_or_init(|| now);
}

pub(crate) fn exists() -> bool {
    HAS_SYSTEM_CLOCK || GIVEN.get().is_some()
}

/// The time since some fixed moment.
pub(crate) fn now() -> Duration {
    static FIRST_READING: OnceLock<Instant> = OnceLock::new();
    match GIVEN.get() {
        Some(now) => now(),
        None if HAS_SYSTEM_CLOCK => FIRST_READING.get_or_init(Instant::now).elapsed(),
        None => Duration::ZERO,
    }
}
