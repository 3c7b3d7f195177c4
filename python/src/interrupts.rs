//! Hearing Ctrl-C during a call that is usually too short to be worth a [`Job`](crate::job::Job).

use ludo_eval::Monitor;
use pyo3::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How often Python looks for Ctrl-C.
pub const TICK: Duration = Duration::from_millis(50);

thread_local! {
    static LAST_LOOK: Cell<Instant> = Cell::new(Instant::now());
}

/// Stops once a signal's handler has raised an exception. Only Python's own thread can run one, so that must be among
/// those that ask.
#[derive(Default)]
pub struct Interrupts {
    stopped: AtomicBool,
    raised: Mutex<Option<PyErr>>,
}

impl Interrupts {
    /// Stops with the exception `raised`.
    pub fn fail(&self, raised: PyErr) {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(raised);
        self.stopped.store(true, Relaxed);
    }

    /// The exception, if there was one. It listens afresh after that.
    pub fn take(&self) -> Option<PyErr> {
        self.stopped.store(false, Relaxed);
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Monitor for Interrupts {
    fn should_stop(&self) -> bool {
        if rayon::current_thread_index().is_none() && LAST_LOOK.get().elapsed() >= TICK {
            LAST_LOOK.set(Instant::now());
            if let Err(raised) = Python::attach(|py| py.check_signals()) {
                self.fail(raised);
            }
        }
        self.stopped.load(Relaxed)
    }
}
