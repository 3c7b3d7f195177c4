//! `cmd:` agents: outside programs that answer `choose` in the engine protocol.

mod group;
mod process;
mod words;

pub use process::stop_programs;

use crate::{Error, Result, StopSignal, files};
use ludo_agents::{Agent, AgentError, AgentSpec, Chance};
use ludo_env::{Position, Roll};
use process::{PARTING_TIME, Process};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

const MAX_CHECKSUMMED_BYTES: usize = 256 << 20;
/// How often a waiting agent looks whether the job has stopped.
const TICK: Duration = Duration::from_millis(50);
const OUT_OF_STEP: &str = "printed more answers than it was asked for, so its moves answered other questions; \
                           print one line for each request";

/// The agent for `command`, which is split like a shell's words but never given to a shell.
pub fn spec(
    command: &str,
    move_time: Duration,
    given_version: Option<&str>,
    stop_signal: Option<StopSignal>,
) -> Result<AgentSpec> {
    let words = words::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::WrongCall(format!(
            "cannot read the command {command:?}; write it like \"cmd:python3 bot.py\", with any quotes closed"
        ))
    })?;
    let name = format!("cmd:{}", command.trim());
    let checksum = checksum(&words);
    let version = given_version.map_or(checksum.clone(), |version| format!("{version}, {checksum}"));
    let spec = AgentSpec::new(&name.clone(), &version, move || Program {
        name: name.clone(),
        words: words.clone(),
        move_time,
        stop_signal: stop_signal.clone(),
        process: None,
        slowest_answer: Duration::ZERO,
    });
    // The checksum misses whatever the program imports or reads.
    Ok(if given_version.is_some() { spec } else { spec.without_identity() })
}

/// Of the words, with a file's contents in place of its name.
fn checksum(words: &[String]) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for word in words {
        let file = Some(Path::new(word)).filter(|path| path.is_file());
        let contents = file.and_then(|file| files::read_bytes(file, MAX_CHECKSUMMED_BYTES).ok());
        hasher.update(contents.as_deref().unwrap_or(word.as_bytes()));
    }
    format!("crc32:{:08x}", hasher.finalize())
}

struct Program {
    name: String,
    words: Vec<String>,
    move_time: Duration,
    stop_signal: Option<StopSignal>,
    process: Option<Process>,
    slowest_answer: Duration,
}

/// The kind of error, and what the program did.
type Fault = (fn(String) -> AgentError, String);

fn failed(cause: String) -> Fault {
    (AgentError::Failed, cause)
}

fn piece_in(line: &str) -> Option<usize> {
    let answer: Value = serde_json::from_str(line.trim_start_matches('\u{feff}')).ok()?;
    answer.get("piece")?.as_u64()?.try_into().ok()
}

fn no_answer(line: &str) -> Fault {
    let shown: String = line.chars().take(200).collect();
    failed(format!("answered {shown:?} where a line like {{\"piece\": 1}} was expected"))
}

impl Program {
    fn ask(&mut self, request: &Value) -> std::result::Result<usize, Fault> {
        let process = match &mut self.process {
            Some(process) => match process.lines.try_recv() {
                Ok(line) if piece_in(&line).is_some() => return Err((AgentError::OutOfStep, OUT_OF_STEP.to_owned())),
                Ok(line) => return Err(no_answer(&line)),
                Err(_) => process,
            },
            none => {
                let started = Process::start(&self.words);
                none.insert(started.map_err(|cause| failed(format!("could not be started: {cause}")))?)
            }
        };
        process.send(format!("{request}\n"));
        let asked = Instant::now();
        // Counted in ticks and not by the clock, which runs on while Ctrl-Z has this process suspended.
        let mut time_left = self.move_time;
        let line = loop {
            let tick = TICK.min(time_left);
            time_left -= tick;
            match process.lines.recv_timeout(tick) {
                Ok(line) => break line,
                Err(RecvTimeoutError::Disconnected) => {
                    let ended = process.exit_status().map(|status| format!("ended without answering ({status})"));
                    return Err(failed(ended.unwrap_or_else(|| "closed its output".to_owned())));
                }
                Err(RecvTimeoutError::Timeout) if time_left.is_zero() => {
                    let cause = format!("gave no answer in {:?}; check that it flushes each line", self.move_time);
                    return Err((AgentError::TimedOut, cause));
                }
                Err(RecvTimeoutError::Timeout) if self.stop_signal.as_ref().is_some_and(|stops| stops()) => {
                    return Err(failed("was stopped".to_owned()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        self.slowest_answer = self.slowest_answer.max(asked.elapsed().min(self.move_time));
        piece_in(&line).ok_or_else(|| no_answer(&line))
    }

    /// Ends the program, and tells whether it had an answer to spare. One that is a request behind shows only now.
    fn part(&mut self) -> bool {
        let Some(mut process) = self.process.take() else { return false };
        process.close_input();
        let deadline = Instant::now() + PARTING_TIME + self.slowest_answer;
        let next_line = || process.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        std::iter::from_fn(next_line).any(|line| piece_in(&line).is_some())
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
        let request = json!({
            "op": "choose",
            "rules": position.rules(),
            "position": position,
            "roll": roll,
            "movable": movable,
            "seed": chance.seed(),
        });
        let piece = self.ask(&request).and_then(|piece| match position.options().play(piece, roll) {
            Ok(_) => Ok(piece),
            // A move that was meant for an earlier position is often illegal in this one.
            Err(_) if self.part() => Err((AgentError::OutOfStep as _, OUT_OF_STEP.to_owned())),
            Err(cause) => Err(failed(format!("made an illegal move: {cause}"))),
        });
        piece.map_err(|(error, cause)| {
            self.process = None;
            error(format!("{} {cause}. The position was {} with a roll of {roll}", self.name, request["position"]))
        })
    }

    fn finish(&mut self) -> std::result::Result<(), AgentError> {
        if self.part() { Err(AgentError::OutOfStep(format!("{} {OUT_OF_STEP}", self.name))) } else { Ok(()) }
    }
}
