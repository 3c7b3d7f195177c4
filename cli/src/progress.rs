//! Progress on standard error: a bar on a terminal, plain lines elsewhere.

use crate::signals;
use crate::text::{printable, write_line};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use ludo_eval::Monitor;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const PLAIN_LINE_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Progress(Mutex<State>);

#[derive(Default)]
struct State {
    stage: Option<Stage>,
    last_line: Option<Instant>,
    warnings: HashSet<String>,
}

struct Stage {
    /// Hidden away from a terminal, where it only keeps count.
    bar: ProgressBar,
    units: &'static str,
    /// When the first advance came and how far it was, which on resuming is not the start.
    first: Option<(Instant, u64)>,
}

impl Progress {
    /// Takes the bar off the screen.
    pub fn clear(&self) {
        if let Some(stage) = self.state().stage.take() {
            stage.bar.finish_and_clear();
        }
    }

    /// A line on standard error, above the bar.
    pub fn say(&self, text: &str) {
        match &self.state().stage {
            Some(stage) => stage.bar.suspend(|| write_line(text)),
            None => write_line(text),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Progress {
    fn begin(&self, label: &str, total: u64, units: &'static str) {
        signals::note_that_work_has_begun();
        self.clear();
        let bar = if std::io::stderr().is_terminal() { ProgressBar::new(total) } else { ProgressBar::hidden() };
        let template =
            format!("{{prefix}} [{{bar:16}}] {{human_pos}}/{{human_len}} {units}, {{eta}} left {{wide_msg}}");
        bar.set_style(ProgressStyle::with_template(&template).expect("a fixed template").progress_chars("=> "));
        bar.set_length(total);
        bar.set_prefix(printable(label));
        let mut state = self.state();
        state.stage = Some(Stage { bar, units, first: None });
        state.last_line.get_or_insert_with(Instant::now);
    }

    fn advance(&self, done: u64) {
        let State { stage: Some(Stage { bar, units, first }), last_line: Some(last_line), .. } = &mut *self.state()
        else {
            return;
        };
        bar.set_position(done);
        let (since, done_then) = *first.get_or_insert_with(|| {
            bar.reset_eta();
            (Instant::now(), done)
        });
        if bar.is_hidden() && done > done_then && last_line.elapsed() >= PLAIN_LINE_EVERY {
            let total = bar.length().unwrap_or(done);
            let left = since.elapsed().as_secs_f64() * total.saturating_sub(done) as f64 / (done - done_then) as f64;
            let left = HumanDuration(Duration::from_secs(left as u32 as u64));
            write_line(format!("{}: {done}/{total} {units}, {left} left {}", bar.prefix(), bar.message()).trim_end());
            *last_line = Instant::now();
        }
    }

    fn note(&self, text: &str) {
        if let Some(stage) = &self.state().stage {
            stage.bar.set_message(format!("({})", printable(text)));
        }
    }

    fn tell(&self, text: &str) {
        self.say(text);
    }

    fn warn(&self, text: &str) {
        let is_new = self.state().warnings.insert(text.to_owned());
        if is_new {
            self.say(&format!("warning: {text}"));
        }
    }

    fn should_stop(&self) -> bool {
        signals::is_interrupted()
    }
}
