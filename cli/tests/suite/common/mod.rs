//! Running the real binary in a folder of its own.

mod signals;

pub use signals::signal;

use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub const LUDO: &str = env!("CARGO_BIN_EXE_ludo");
/// What `python3` in a command line stands for.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The start of a bot that leaves a child behind. The child shares the command's standard error, and so holds it open.
pub const STARTS_A_CHILD: &str = "import subprocess, sys, time\n\
    child = 'import time; time.sleep(200); open(\"survived\", \"w\")'\n\
    subprocess.Popen([sys.executable, '-c', child], stdin=subprocess.DEVNULL, stdout=sys.stderr)\n";
/// The flags of a run that is quick.
pub const SMALL: &str = "--widths 4,4 --monitor-games 0 --no-benchmark";
/// The length of a run that is trained in part.
pub const PART_OF: u64 = 1000;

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

    /// By zlib, which web servers use and the command does not.
    pub fn gzipped_size(&self, name: &str, level: u32) -> usize {
        let script = format!("import gzip; print(len(gzip.compress(open('{name}', 'rb').read(), {level})))");
        self.text(&format!("python3 -c \"{script}\""), "").trim().parse().unwrap()
    }

    /// Every file with its contents, and every folder.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let mut found = BTreeMap::new();
        let mut folders = vec![self.path("")];
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                found.insert(path.strip_prefix(self.0.path()).unwrap().to_owned(), std::fs::read(&path).ok());
                folders.extend(path.is_dir().then_some(path));
            }
        }
        found
    }

    pub fn copy(&self) -> Self {
        let copy = Self::new();
        for (path, contents) in self.snapshot() {
            let path = copy.0.path().join(path);
            contents.map_or_else(|| std::fs::create_dir(&path), |contents| std::fs::write(&path, contents)).unwrap();
        }
        copy
    }

    /// Starts a run in `folder`, and presses Ctrl-C long before its end.
    pub fn train_in_part(&self, folder: &str, flags: &str) -> Value {
        let child = self.start(&format!("ludo train {SMALL} --games {PART_OF} --json --out {folder} {flags}"));
        let rows =
            || std::fs::read_to_string(self.path(&format!("{folder}/metrics.csv"))).map(|csv| csv.lines().count());
        wait_until("training is under way", || rows().is_ok_and(|rows| rows > 3));
        interrupt(child)
    }

    /// Starts a command line in which `ludo` is the binary under test.
    pub fn start(&self, line: &str) -> Child {
        self.start_in("", line)
    }

    pub fn start_in(&self, folder: &str, line: &str) -> Child {
        let words: Vec<String> = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(|word| if word == "ludo" { LUDO.to_owned() } else { word.replace("python3", PYTHON) })
            .collect();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.path(folder)).env("LUDO_CACHE_DIR", self.path("cache"));
        // The tests keep every core busy already, and idle threads spin. Those that are about threads ask for them.
        command.env("RAYON_NUM_THREADS", "1");
        signals::hear(&mut command);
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
        self.json(&format!("ludo train --games 40 {SMALL} --out {folder} {flags}"));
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
    assert!(signal(child.id(), "INT"));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    serde_json::from_slice(&output.stdout).unwrap()
}
