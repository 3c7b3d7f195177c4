//! How a long job reports progress and learns that it should stop.

use std::sync::Arc;

/// Says whether to stop, to something that lives longer than a borrowed [`Monitor`].
pub type StopSignal = Arc<dyn Fn() -> bool + Send + Sync>;

/// Watches a long job. Any thread may call it, and often: keep the calls cheap.
pub trait Monitor: Sync {
    /// A stage of `total` `units` (such as "games") begins.
    fn begin(&self, _label: &str, _total: u64, _units: &'static str) {}

    /// `done` units of the stage are complete.
    fn advance(&self, _done: u64) {}

    /// A few words on how the stage is going.
    fn note(&self, _text: &str) {}

    /// What the job has decided by itself.
    fn tell(&self, _text: &str) {}

    /// Something that the user should know, though the job goes on.
    fn warn(&self, _text: &str) {}

    /// Whether to wind up early and return what there is.
    fn should_stop(&self) -> bool {
        false
    }

    /// With one, a `cmd:` agent gives up waiting for its program when the job stops.
    fn stop_signal(&self) -> Option<StopSignal> {
        None
    }
}

/// A monitor that shows nothing and never stops a job.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Monitor for Silent {}

/// Lets a small job run inside a larger one without taking over its progress bar.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// The larger job's monitor.
    pub whole: &'a dyn Monitor,
    /// The units that the larger job had done, if the small job's count towards them.
    pub done_before: Option<u64>,
}

impl Monitor for Part<'_> {
    fn advance(&self, done: u64) {
        if let Some(before) = self.done_before {
            self.whole.advance(before + done);
        }
    }

    fn warn(&self, text: &str) {
        self.whole.warn(text);
    }

    fn should_stop(&self) -> bool {
        self.whole.should_stop()
    }

    fn stop_signal(&self) -> Option<StopSignal> {
        self.whole.stop_signal()
    }
}
