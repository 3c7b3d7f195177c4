//! A running program, and the lines that go to it and come back.

use super::group::Group;
use crate::files;
use ludo_agents::protocol::MAX_REQUEST_BYTES;
use std::io::{self, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How long a program gets to end by itself once its input closes.
pub(super) const PARTING_TIME: Duration = Duration::from_millis(200);
/// Lines read ahead, so that a program that never stops printing cannot fill the memory.
const LINES_AHEAD: usize = 16;

fn running() -> MutexGuard<'static, Vec<Running>> {
    static RUNNING: Mutex<Vec<Running>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every outside program that this process has started, as on Ctrl-C.
pub fn stop_programs() {
    running().drain(..).for_each(Running::end);
}

struct Running {
    program: Child,
    _group: Group,
}

impl Running {
    fn start(command: &mut Command) -> io::Result<Self> {
        let (program, group) = Group::start(command)?;
        Ok(Self { program, _group: group })
    }

    /// Ends the program and whatever it has started.
    fn end(mut self) {
        // Each of these fails only when there is nothing left to end.
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

/// Threads do the talking, so that a program that neither reads nor writes cannot hold up the match.
pub(super) struct Process {
    id: u32,
    input: Option<Sender<String>>,
    /// What it prints, but for blank lines.
    pub lines: Receiver<String>,
}

impl Process {
    pub(super) fn start(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut started = Running::start(&mut command)?;
        let child = &mut started.program;
        let mut stdin = child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (input, unsent) = mpsc::channel::<String>();
        let (printed, lines) = mpsc::sync_channel(LINES_AHEAD);
        let process = Self { id: child.id(), input: Some(input), lines };
        running().push(started);
        thread::Builder::new().spawn(move || unsent.iter().try_for_each(|line| stdin.write_all(line.as_bytes())))?;
        thread::Builder::new().spawn(move || {
            let lines = std::iter::from_fn(|| files::read_line(&mut stdout, MAX_REQUEST_BYTES).ok().flatten());
            lines.filter(|line| !line.trim().is_empty()).try_for_each(|line| printed.send(line))
        })?;
        Ok(process)
    }

    pub(super) fn send(&self, line: String) {
        // Even if it has closed its input, what it printed is the better clue.
        let _ = self.input.as_ref().map(|input| input.send(line));
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// How it ended, if it does within the parting time.
    pub(super) fn exit_status(&self) -> Option<ExitStatus> {
        let deadline = Instant::now() + PARTING_TIME;
        loop {
            let status = running().iter_mut().find(|one| one.program.id() == self.id)?.program.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close_input();
        self.exit_status();
        running().extract_if(.., |one| one.program.id() == self.id).for_each(Running::end);
    }
}
