//! `cmd:` agents: outside programs that answer `choose` in the engine protocol.

use crate::{Error, Result, files};
use ludo_agents::protocol::MAX_REQUEST_BYTES;
use ludo_agents::{Agent, AgentError, AgentSpec, Chance};
use ludo_env::{Position, Roll};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a program gets to end by itself once its input closes.
const PARTING_TIME: Duration = Duration::from_millis(200);
const MAX_CHECKSUMMED_BYTES: usize = 256 << 20;

fn running() -> MutexGuard<'static, Vec<Child>> {
    static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every outside program that this process has started, as on Ctrl-C.
pub fn stop_programs() {
    running().drain(..).for_each(end);
}

/// Ends `child` and whatever it has started.
fn end(mut child: Child) {
    // Each of these fails only when there is nothing left to end.
    #[cfg(unix)]
    let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGKILL);
    let _ = child.kill();
    let _ = child.wait();
}

/// The agent for `command`, which is split like a shell's words but never given to a shell.
pub(crate) fn spec(command: &str, move_time: Duration) -> Result<AgentSpec> {
    let words = shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::WrongCall(format!(
            "cannot read the command {command:?}; write it like \"cmd:python3 bot.py\", with any quotes closed"
        ))
    })?;
    let mut checksum = crc32fast::Hasher::new();
    for word in &words {
        let contents = std::path::Path::new(word)
            .is_file()
            .then(|| files::read_bytes(word.as_ref(), MAX_CHECKSUMMED_BYTES).ok())
            .flatten();
        checksum.update(contents.as_deref().unwrap_or(word.as_bytes()));
    }
    let name = format!("cmd:{}", command.trim());
    let version = format!("crc32:{:08x}", checksum.finalize());
    Ok(AgentSpec::new(&name.clone(), &version, move || Program {
        name: name.clone(),
        words: words.clone(),
        move_time,
        process: None,
    }))
}

struct Program {
    name: String,
    words: Vec<String>,
    move_time: Duration,
    process: Option<Process>,
}

/// A thread does the talking, so that a program that neither reads nor writes cannot hold up the match.
struct Process {
    id: u32,
    requests: Option<Sender<String>>,
    answers: Receiver<Option<String>>,
}

impl Process {
    fn start(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (mut child, mut all) = (command.spawn()?, running());
        let (mut input, mut output) =
            (child.stdin.take().expect("it is piped"), BufReader::new(child.stdout.take().expect("it is piped")));
        let ((requests, pending), (answered, answers)) = (mpsc::channel::<String>(), mpsc::channel());
        let process = Self { id: child.id(), requests: Some(requests), answers };
        all.push(child);
        drop(all);
        std::thread::Builder::new().spawn(move || {
            for request in pending {
                // Even if it has closed its input, what it printed is the better clue.
                let _ = input.write_all(request.as_bytes());
                let _ = answered.send(next_answer(&mut output));
            }
        })?;
        Ok(process)
    }

    fn exit_status(&self) -> Option<std::process::ExitStatus> {
        let deadline = Instant::now() + PARTING_TIME;
        loop {
            let status = running().iter_mut().find(|child| child.id() == self.id)?.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn next_answer(output: &mut impl BufRead) -> Option<String> {
    std::iter::from_fn(|| files::read_line(output, MAX_REQUEST_BYTES).ok().flatten())
        .find(|line| !line.trim().is_empty())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        self.exit_status();
        running().extract_if(.., |child| child.id() == self.id).for_each(end);
    }
}

impl Program {
    fn ask(&mut self, request: &Value) -> std::result::Result<usize, String> {
        let process = match &mut self.process {
            Some(process) => process,
            none => none.insert(Process::start(&self.words).map_err(|cause| format!("could not be started: {cause}"))?),
        };
        let _ = process.requests.as_ref().map(|requests| requests.send(format!("{request}\n")));
        let answer = match process.answers.recv_timeout(self.move_time) {
            Ok(Some(answer)) => answer,
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!(
                    "gave no answer in {:?}; does it flush each line? --move-seconds allows more time",
                    self.move_time
                ));
            }
            _ => {
                return Err(process
                    .exit_status()
                    .map_or("closed its output".to_owned(), |status| format!("ended without answering ({status})")));
            }
        };
        let piece = serde_json::from_str::<Value>(answer.trim_start_matches('\u{feff}'))
            .ok()
            .and_then(|answer| answer.get("piece")?.as_u64());
        let shown: String = answer.chars().take(200).collect();
        piece
            .and_then(|piece| piece.try_into().ok())
            .ok_or_else(|| format!("answered {shown:?} where a line like {{\"piece\": 1}} was expected"))
    }
}

impl Agent for Program {
    fn choose(
        &mut self,
        position: &Position,
        roll: Roll,
        chance: &mut Chance,
    ) -> std::result::Result<usize, AgentError> {
        // Beyond the protocol's request, so that a simple bot needs no rules of its own.
        let movable: Vec<usize> = position.options().movable(roll).iter().collect();
        let request = json!({"op": "choose", "rules": position.rules(), "position": position, "roll": roll, "movable": movable, "seed": chance.seed()});
        let legal = |piece| {
            position
                .options()
                .play(piece, roll)
                .map(|_| piece)
                .map_err(|cause| format!("made an illegal move: {cause}"))
        };
        self.ask(&request).and_then(legal).map_err(|cause| {
            self.process = None;
            AgentError::Failed(format!(
                "{} {cause}. The position was {} with a roll of {roll}",
                self.name, request["position"]
            ))
        })
    }
}
