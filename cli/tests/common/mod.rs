//! Running the real binary in a folder of its own.
#![allow(dead_code, reason = "each test file uses a part")]

use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub const LUDO: &str = env!("CARGO_BIN_EXE_ludo");

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Starts a command line in which `ludo` is the binary under test.
    pub fn start(&self, line: &str) -> Child {
        let words: Vec<String> = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(|word| if word == "ludo" { LUDO.to_owned() } else { word })
            .collect();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.path("")).env("LUDO_CACHE_DIR", self.path("cache"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, line: &str, input: &[u8]) -> Output {
        let mut child = self.start(line);
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    pub fn text(&self, line: &str, input: &str) -> String {
        let output = self.run(line, input.as_bytes());
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"), "")).unwrap()
    }

    /// What a command that succeeds says on standard error.
    pub fn warnings(&self, line: &str) -> String {
        let output = self.run(line, b"");
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}: {said}");
        said.lines().filter(|line| line.starts_with("warning:")).collect()
    }

    /// Trains the smallest run that has every file.
    pub fn train(&self, folder: &str, flags: &str) {
        self.json(&format!(
            "ludo train --games 40 --widths 4,4 --monitor-games 0 --no-benchmark --out {folder} {flags}"
        ));
    }

    pub fn refuses(&self, line: &str, status: i32, cause: &str) {
        let output = self.run(line, b"");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause) && output.stdout.is_empty(),
            "{line}: {} {message}",
            output.status
        );
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Presses Ctrl-C, and returns the JSON that the command prints before it ends.
pub fn interrupt(child: Child) -> Value {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    serde_json::from_slice(&output.stdout).unwrap()
}
