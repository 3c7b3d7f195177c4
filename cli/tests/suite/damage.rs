//! However a stored file is damaged, a command gives the clean result or a clear refusal.

use crate::common::Sandbox;
use ludo_agents::Chance;
use serde_json::Value;
use std::fs;
use std::ops::Range;
use std::path::Path;

const CASES_OF_EACH_DAMAGE: u32 = 16;
const RESUME: &str = "ludo train --out run --resume --no-benchmark --checkpoint-seconds 100";
const RUN_FILES: [&str; 3] = ["settings.toml", "checkpoint.safetensors", "metrics.csv"];

type Damage = fn(&[u8], &mut Chance) -> Vec<u8>;
const DAMAGES: [(&str, Damage); 4] =
    [("cut", cut), ("swapped", swapped), ("reordered", reordered), ("saved by a spreadsheet", saved_by_spreadsheet)];

fn below(count: usize, chance: &mut Chance) -> usize {
    chance.below(count as u32) as usize
}

fn shuffle<T>(items: &mut [T], chance: &mut Chance) {
    for last in 1..items.len() {
        items.swap(last, below(last + 1, chance));
    }
}

fn cut(bytes: &[u8], chance: &mut Chance) -> Vec<u8> {
    bytes[..below(bytes.len(), chance)].to_vec()
}

/// Two numbers of a text change places, or two words of a binary file.
fn swapped(bytes: &[u8], chance: &mut Chance) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = match str::from_utf8(bytes) {
        Ok(_) => bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect(),
        Err(_) => bytes.chunks(4).collect(),
    };
    let is_text = str::from_utf8(bytes).is_ok();
    let candidates = Vec::from_iter((0..parts.len()).filter(|&index| !is_text || parts[index][0].is_ascii_digit()));
    let [one, other] = [(); 2].map(|()| candidates[below(candidates.len(), chance)]);
    parts.swap(one, other);
    parts.concat()
}

/// One list of a JSON file is shuffled, or the lines of any other.
fn reordered(bytes: &[u8], chance: &mut Chance) -> Vec<u8> {
    if let Ok(mut json) = serde_json::from_slice::<Value>(bytes) {
        let lists = lists_in(&json, String::new());
        let list = json.pointer_mut(&lists[below(lists.len(), chance)]).unwrap();
        shuffle(list.as_array_mut().unwrap(), chance);
        return json.to_string().into_bytes();
    }
    let mut lines = Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n'));
    let some: Range<usize> = below(lines.len(), chance)..lines.len();
    shuffle(&mut lines[some], chance);
    lines.concat()
}

/// The pointer of each list in `json`. A record with its names in another order is simply another record.
fn lists_in(json: &Value, pointer: String) -> Vec<String> {
    match json {
        Value::Array(_) if pointer == "/agents" => Vec::new(),
        Value::Array(items) => {
            let inner = items.iter().enumerate().flat_map(|(index, item)| lists_in(item, format!("{pointer}/{index}")));
            inner.chain([pointer.clone()]).collect()
        }
        Value::Object(map) => map.iter().flat_map(|(key, item)| lists_in(item, format!("{pointer}/{key}"))).collect(),
        _ => Vec::new(),
    }
}

/// Read as comma-separated cells, and written back with the habits of some spreadsheet and country.
fn saved_by_spreadsheet(bytes: &[u8], chance: &mut Chance) -> Vec<u8> {
    let separator = [",", ";", "\t"][below(3, chance)];
    let decimal_mark = if separator == "," { "." } else { [".", ","][below(2, chance)] };
    let quotes_all = below(2, chance) == 0;
    let ending = separator.repeat(below(2, chance)) + "\r\n";
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => cell.replace('.', decimal_mark),
        Err(_) if quotes_all || cell.contains('"') => format!("\"{}\"", cell.replace('"', "\"\"")),
        Err(_) => cell.to_owned(),
    };
    let line = |line: &str| Vec::from_iter(line.split(',').map(cell)).join(separator) + &ending;
    let text = String::from_iter(String::from_utf8_lossy(bytes).lines().map(line));
    match below(3, chance) {
        0 => text.into_bytes(),
        1 => format!("\u{feff}{text}").into_bytes(),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    }
}

/// A stored file, and a command that reads it.
struct Format<'a> {
    file: &'a str,
    command: &'a str,
    /// Puts every file in place, undamaged.
    set_up: &'a dyn Fn(&Sandbox),
    /// What must not change, given the command's JSON and its warnings.
    result: &'a dyn Fn(&Sandbox, Value, &str) -> Value,
}

impl Format<'_> {
    /// `others` are whole files that could be put in its place by mistake.
    fn check(&self, others: &[Vec<u8>]) {
        let sandbox = Sandbox::new();
        (self.set_up)(&sandbox);
        let clean = sandbox.read(self.file);
        let expected = (self.result)(&sandbox, sandbox.json(self.command), "");

        let mut cases = Vec::from_iter(others.iter().map(|other| ("replaced".to_owned(), other.clone())));
        for (name, damage) in DAMAGES {
            let case = |seed: u32| (format!("{name}, seed {seed}"), damage(&clean, &mut Chance::new(seed.into())));
            cases.extend((0..CASES_OF_EACH_DAMAGE).map(case));
        }
        for (case, damaged) in cases {
            (self.set_up)(&sandbox);
            sandbox.write(self.file, &damaged);
            let output = sandbox.run(&format!("{} --json", self.command), b"");
            let said = String::from_utf8_lossy(&output.stderr);
            if output.status.success() {
                let found = (self.result)(&sandbox, serde_json::from_slice(&output.stdout).unwrap(), &said);
                assert!(found == expected, "{} {case}: {found} is not {expected}", self.file);
            } else {
                let name = self.file.rsplit('/').next().unwrap();
                let is_clear = matches!(output.status.code(), Some(1 | 2)) && said.contains(name);
                assert!(is_clear && output.stdout.is_empty(), "{} {case}: {} {said}", self.file, output.status);
                assert!(sandbox.read(self.file) == damaged, "{} {case}: it was refused, and changed", self.file);
            }
        }
    }
}

fn fixture(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

fn whole_output(_: &Sandbox, output: Value, _: &str) -> Value {
    output
}

fn trained_weights(sandbox: &Sandbox, _: Value, _: &str) -> Value {
    ludo_eval::Library::load(&sandbox.path("run")).unwrap().checksum().into()
}

fn half_finished_run(sandbox: &Sandbox) {
    let _ = fs::remove_dir_all(sandbox.path("run"));
    fs::create_dir(sandbox.path("run")).unwrap();
    for name in RUN_FILES {
        sandbox.write(&format!("run/{name}"), fixture(&format!("train/tests/fixtures/run-v2/{name}")));
    }
}

#[test]
fn evaluators() {
    for version in [1, 2] {
        let stored = fixture(&format!("agents/tests/fixtures/evaluator-v{version}.safetensors"));
        let format = Format {
            file: "net.safetensors",
            command: "ludo export net.safetensors --out copy.safetensors",
            set_up: &|sandbox| sandbox.write("net.safetensors", &stored),
            result: &|sandbox, _, _| sandbox.read("copy.safetensors").into(),
        };
        format.check(&[fixture("train/tests/fixtures/run-v2/checkpoint.safetensors")]);
    }
}

#[test]
fn checkpoints_and_settings() {
    let other = Sandbox::new();
    other.train("run", "");
    for file in ["run/checkpoint.safetensors", "run/settings.toml"] {
        let format = Format { file, command: RESUME, set_up: &half_finished_run, result: &trained_weights };
        format.check(&[other.read(file), other.read("run/evaluator.safetensors")]);
    }
}

#[test]
fn learning_curves() {
    let rows = |sandbox: &Sandbox| sandbox.read("run/metrics.csv").split(|&byte| byte == b'\n').count();
    let clean = Sandbox::new();
    half_finished_run(&clean);
    clean.json(RESUME);
    let result = |sandbox: &Sandbox, output, said: &str| {
        let loses_no_row_in_silence = rows(sandbox) == rows(&clean) || said.contains("metrics.csv has only");
        serde_json::json!([trained_weights(sandbox, output, said), loses_no_row_in_silence])
    };
    let format = Format { file: "run/metrics.csv", command: RESUME, set_up: &half_finished_run, result: &result };
    format.check(&[fixture("train/tests/fixtures/run-v2/settings.toml")]);
}

#[test]
fn data_sets() {
    let format = Format {
        file: "samples.safetensors",
        command: "ludo train --data samples.safetensors --widths 4,4 --monitor-games 0 --no-benchmark --out run",
        set_up: &|sandbox| {
            let _ = fs::remove_dir_all(sandbox.path("run"));
            sandbox.write("samples.safetensors", fixture("train/tests/fixtures/samples-v1.safetensors"));
        },
        result: &trained_weights,
    };
    format.check(&[fixture("agents/tests/fixtures/evaluator-v2.safetensors")]);
}

#[test]
fn game_records() {
    let records = fixture("eval/tests/fixtures/records-v1.jsonl");
    let first = records.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    let format = Format {
        file: "game.jsonl",
        command: "ludo replay game.jsonl",
        set_up: &|sandbox| sandbox.write("game.jsonl", first),
        result: &whole_output,
    };
    format.check(&[fixture("eval/tests/fixtures/tournament-v2.json")]);
}

#[test]
fn tournament_states() {
    let other = Sandbox::new();
    other.json("ludo tournament beginner medium easy --games 100 --seed 1 --state state.json");
    for version in [1, 2] {
        let stored = fixture(&format!("eval/tests/fixtures/tournament-v{version}.json"));
        let format = Format {
            file: "state.json",
            command: "ludo tournament beginner medium easy --games 100 --state state.json",
            set_up: &|sandbox| sandbox.write("state.json", &stored),
            result: &|_, mut output, _| output["matches"].take(),
        };
        format.check(&[other.read("state.json"), fixture("eval/tests/fixtures/records-v1.jsonl")]);
    }
}

#[test]
fn solved_games() {
    let table_of = |rules: &str| {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("ludo solve --pieces 1 --rules {rules}"));
        let name = fs::read_dir(sandbox.path("cache")).unwrap().next().unwrap().unwrap().file_name();
        let file = format!("cache/{}", name.display());
        (sandbox.read(&file), file)
    };
    let (_, file) = table_of("classic");
    for version in [1, 2] {
        let format = Format {
            file: &file,
            command: "ludo solve --pieces 1",
            set_up: &|sandbox| {
                fs::create_dir_all(sandbox.path("cache")).unwrap();
                sandbox.write(&file, fixture(&format!("cli/tests/fixtures/solution-v{version}.safetensors")));
            },
            // A table that is solved again agrees to 1e-6.
            result: &|_, output, _| format!("{:.6}", output["starter_wins"].as_f64().unwrap()).into(),
        };
        format.check(&[table_of("stars").0]);
    }
}
