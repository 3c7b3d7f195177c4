//! Running a long call on other threads, while the caller's shows progress, runs callbacks and hears Ctrl-C.

use crate::errors::{invalid, raise};
use crate::interrupts::{Interrupts, TICK};
use ludo_jobs::{MAX_THREADS, Monitor, StopSignal};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

enum Message {
    Begin(String, u64, &'static str),
    Note(String),
    Tell(String),
    Warn(String),
    Run(Errand),
    Ended,
}

/// The workers' line to the calling thread.
#[derive(Clone)]
pub struct Caller {
    messages: Sender<Message>,
    done: Arc<AtomicU64>,
    stopped: Arc<AtomicBool>,
    /// For agents that outlive the job, and then play on Python's own thread.
    afterwards: Option<Arc<Interrupts>>,
}

impl Caller {
    /// The same line, for making agents that answer to `interrupts` once this job has ended.
    pub fn outliving(&self, interrupts: Arc<Interrupts>) -> Self {
        Self { afterwards: Some(interrupts), ..self.clone() }
    }

    /// Runs `errand` on the calling thread, so that its thread-local state (such as `torch.no_grad`) holds and no
    /// two run at once. `None` means that the job is stopping, and that the caller will get the exception.
    pub fn run<T: Send + 'static>(&self, errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static) -> Option<T> {
        if let Some(interrupts) = &self.afterwards {
            return Python::attach(errand).map_err(|raised| interrupts.fail(raised)).ok();
        }
        let (reply, answer) = mpsc::channel();
        let stopped = self.stopped.clone();
        self.send(Message::Run(Box::new(move |py| {
            // Set before the worker wakes, so that it takes the missing answer for an interruption.
            let _ = reply.send(errand(py).inspect_err(|_| stopped.store(true, Relaxed))?);
            Ok(())
        })));
        answer.recv().ok()
    }

    fn send(&self, message: Message) {
        // The receiver outlives every worker.
        let _ = self.messages.send(message);
    }
}

impl Monitor for Caller {
    fn begin(&self, label: &str, total: u64, units: &'static str) {
        self.done.store(0, Relaxed);
        self.send(Message::Begin(label.to_owned(), total, units));
    }

    fn advance(&self, done: u64) {
        self.done.store(done, Relaxed);
    }

    fn note(&self, text: &str) {
        self.send(Message::Note(text.to_owned()));
    }

    fn tell(&self, text: &str) {
        self.send(Message::Tell(text.to_owned()));
    }

    fn warn(&self, text: &str) {
        self.send(Message::Warn(text.to_owned()));
    }

    fn should_stop(&self) -> bool {
        self.stopped.load(Relaxed) || self.afterwards.as_ref().is_some_and(|interrupts| interrupts.should_stop())
    }

    fn stop_signal(&self) -> Option<StopSignal> {
        let caller = self.clone();
        Some(Arc::new(move || caller.should_stop()))
    }
}

/// Never the global pool, whose threads a forked process would wait on for ever. 0 is one a core.
pub fn pool(threads: usize) -> PyResult<ThreadPool> {
    if threads > MAX_THREADS {
        return Err(invalid(format!("threads is at most {MAX_THREADS}, not {threads}")));
    }
    ludo_jobs::check_threads(threads).map_err(raise)?;
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)
}

/// A `ludo_rl._job.Job`: the threads to use, and where progress goes.
#[derive(FromPyObject)]
#[pyo3(transparent)]
pub struct Job<'py>(Bound<'py, PyAny>);

/// Says that the work has ended, also if it panics.
struct Farewell<'a>(&'a Caller);

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        self.0.send(Message::Ended);
    }
}

impl Job<'_> {
    /// Runs `work` without the GIL. After Ctrl-C or an exception it winds up, and that is raised.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Caller) -> ludo_eval::Result<T> + Send) -> PyResult<T> {
        let (result, raised) = self.attempt(work)?;
        raised.map_or_else(|| result.map_err(raise), Err)
    }

    /// The same, but what Python raised comes beside what `work` wound up with.
    pub fn attempt<T: Send>(&self, work: impl FnOnce(&Caller) -> T + Send) -> PyResult<(T, Option<PyErr>)> {
        let py = self.0.py();
        let pool = pool(self.0.getattr("threads")?.extract()?)?;
        let (messages, inbox) = mpsc::channel();
        let caller = Caller { messages, done: Arc::default(), stopped: Arc::default(), afterwards: None };
        let mut result = None;
        let failure = pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let _farewell = Farewell(&caller);
                result = Some(work(&caller));
            });
            self.serve(py, &Mutex::new(inbox), &caller)
        });
        Ok((result.expect("the work has ended"), failure))
    }

    fn serve(&self, py: Python, inbox: &Mutex<Receiver<Message>>, caller: &Caller) -> Option<PyErr> {
        let (mut failure, mut shown) = (None, Instant::now());
        loop {
            let message = py.detach(|| inbox.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(TICK)).ok();
            let has_ended = matches!(message, Some(Message::Ended));
            if failure.is_none() {
                let is_due = has_ended || shown.elapsed() >= TICK;
                shown = if is_due { Instant::now() } else { shown };
                failure = self.handle(message, is_due.then(|| caller.done.load(Relaxed))).err();
                caller.stopped.store(failure.is_some(), Relaxed);
            }
            if has_ended {
                return failure;
            }
        }
    }

    fn handle(&self, message: Option<Message>, done: Option<u64>) -> PyResult<()> {
        match message {
            Some(Message::Begin(label, total, units)) => drop(self.0.call_method1("begin", (label, total, units))?),
            Some(Message::Note(text)) => drop(self.0.call_method1("note", (text,))?),
            Some(Message::Tell(text)) => drop(self.0.call_method1("tell", (text,))?),
            Some(Message::Warn(text)) => drop(self.0.call_method1("warn", (text,))?),
            Some(Message::Run(errand)) => errand(self.0.py())?,
            Some(Message::Ended) | None => {}
        }
        if let Some(done) = done {
            self.0.call_method1("advance", (done,))?;
        }
        self.0.py().check_signals()
    }
}
