//! Three seeded properties, over every command that writes.
//!
//! A refusal changes nothing on disk. An interruption destroys nothing that was there. What is reused is known by its
//! contents, and not by its path or its time.

use crate::common;
use crate::common::{PART_OF, SMALL, Sandbox, signal};
use ludo_agents::{Chance, Network};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Each writes where something is already. `{a}` stands for an agent, and `{out}` for the path beside it.
const WRITERS: [(&str, &str); 17] = [
    ("train --resume --extend 150 --no-benchmark --keep-every 20 --monitor-opponent {a} --out {out}", "run"),
    ("train --resume --no-benchmark --monitor-opponent {a} --out {out}", "half"),
    ("train --games 100 --init {a} --monitor-games 0 --no-benchmark --out {out}", "new/deep/run"),
    ("exploit {a} --games 10 --match-games 10 --out {out}", "new/deep/attacker"),
    ("self-play {a} --games 400 --out {out}", "set.safetensors"),
    ("distil {a} --max-kb 50 --time 100ms --out {out}", "export.safetensors"),
    ("export {a} --out {out}", "export.safetensors"),
    ("export {a} --out {out}", "export.onnx"),
    ("match {a} easy --games 300 --record {out}", "new/deep/games.jsonl"),
    ("tournament {a} easy hard --games 200 --state {out}", "state.json"),
    ("compare {a} --vs run --opponent easy --games 400 --plot {out}", "picture.svg"),
    ("replay games.jsonl --svg {out}", "picture.svg"),
    ("position moment.json --judge {a} --svg {out}", "picture.svg"),
    ("rules sprint --agent {a} --games 400 --svg {out}", "picture.svg"),
    ("import sheet.csv --out {out}", "new/deep/imported.jsonl"),
    ("play {a} easy --seed 1 --save {out}", "new/deep/game.jsonl"),
    ("solve --pieces 1 --grade {a}", "cache"),
];

static FURNISHED: LazyLock<Sandbox> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.train("run", "--seed 1 --keep-every 20");
    sandbox.train("other", "--seed 2");
    sandbox.train("four", "--players 4");
    sandbox.train_in_part("half", "--seed 3");
    sandbox.write("half/.unfinished-left-by-a-crash", "");
    sandbox.write("moment.json", r#"{"pieces": [[-1, 0, 17, 56], [-1, -1, 3, 3]], "turn": 0}"#);
    sandbox.write("sheet.csv", "player,roll\nme,1\nyou,6\n");
    for line in [
        "self-play --games 3 --out set.safetensors",
        "export run --out export.safetensors",
        "export run --out export.onnx",
        "match easy hard --games 2 --record games.jsonl",
        "replay games.jsonl --roll 0 --svg picture.svg",
        "tournament other@1 easy hard --games 200 --state state.json",
    ] {
        sandbox.json(&format!("ludo {line}"));
    }
    sandbox
});

fn line(writer: &str, agent: &str, out: &str) -> String {
    // Where only the weights count, a search is refused.
    let takes_a_search = !writer.starts_with("export") && !writer.contains("--init");
    let agent = if takes_a_search { format!("{agent}@1") } else { agent.to_owned() };
    format!("ludo {}", writer.replace("{a}", &agent).replace("{out}", out))
}

fn pick<'a>(all: &[&'a str], chance: &mut Chance) -> &'a str {
    all[chance.below(all.len() as u32) as usize]
}

#[test]
fn every_command_that_names_a_file_to_write_is_among_them() {
    let sandbox = Sandbox::new();
    let help = sandbox.text("ludo --help", "");
    let listed = help.split("Commands:").nth(1).unwrap().split("Options:").next().unwrap();
    let commands = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let writes = |command: &&str| {
        let help = sandbox.text(&format!("ludo help {command}"), "");
        ["--out <", "--record <", "--state <", "--svg <", "--plot <", "--save <", "cache folder"]
            .iter()
            .any(|flag| help.contains(flag))
    };
    let writing = BTreeSet::from_iter(commands.filter(|command| !["", "help"].contains(command)).filter(writes));
    assert_eq!(writing, BTreeSet::from_iter(WRITERS.iter().filter_map(|(writer, _)| writer.split(' ').next())));
}

/// Makes one thing wrong, and gives the command line. It may be something that this command does not look at.
fn spoil(sandbox: &Sandbox, (writer, out): (&str, &str), chance: &mut Chance) -> String {
    let run = if sandbox.path(out).is_dir() { out } else { "other" };
    let own_file = format!("{run}/{}", pick(&["metrics.csv", "checkpoint.safetensors", "settings.toml"], chance));
    match chance.below(8) {
        0 => line(writer, "missing", out),
        1 => line(writer, "four", out) + " --players 2",
        2 => line(writer, "other", out) + " " + pick(&["--rules nowhere.toml", "--players 3", "--threads 0"], chance),
        3 => line(
            writer,
            "other",
            pick(&["games.jsonl", "other/evaluator.safetensors", "new/deep/a.pdf", "four"], chance),
        ),
        4 | 5 => {
            sandbox.write(&own_file, sandbox.read(&own_file.replace(run, "four")));
            line(writer, "other", out)
        }
        _ => {
            let file = if sandbox.path(out).is_file() { out } else { &own_file };
            let whole = sandbox.read(file);
            sandbox.write(file, [&b"?\n"[..], &whole[chance.below(whole.len() as u32) as usize..]].concat());
            line(writer, "other", out)
        }
    }
}

#[test]
fn a_refusal_changes_nothing_on_disk() {
    let mut chance = Chance::new(1.into());
    for writer in WRITERS {
        let mut refusals = 0;
        for _ in 0..16 {
            let sandbox = FURNISHED.copy();
            let line = spoil(&sandbox, writer, &mut chance);
            let before = sandbox.snapshot();
            let output = sandbox.run(&line, b"");
            if !output.status.success() {
                let said = String::from_utf8_lossy(&output.stderr);
                assert!(matches!(output.status.code(), Some(1 | 2)) && said.contains("error: "), "{line}: {said}");
                assert!(sandbox.snapshot() == before, "{line}: {said}");
                refusals += 1;
            }
        }
        assert!(refusals > 2, "{}", writer.0);
    }
}

/// A run goes on from its checkpoint and its logs, and says where it is going in its settings.
fn is_progress_of_a_run(path: &Path) -> bool {
    let name = path.file_name().unwrap().to_string_lossy();
    ["checkpoint", "metrics", "events", "settings", ".unfinished"].iter().any(|start| name.starts_with(start))
}

#[test]
fn an_interruption_destroys_nothing_that_was_there() {
    let mut chance = Chance::new(2.into());
    let before = FURNISHED.snapshot();
    for (writer, out) in WRITERS {
        let line = line(writer, "other", out);
        let unbroken = FURNISHED.copy();
        let began = Instant::now();
        unbroken.text(&line, "");
        let (time, finished) = (began.elapsed(), unbroken.snapshot());
        for name in ["INT", "TERM", "KILL", "INT"] {
            let sandbox = FURNISHED.copy();
            let child = sandbox.start(&line);
            std::thread::sleep(time.mul_f64(chance.fraction()).saturating_sub(Duration::from_millis(2)));
            signal(child.id(), name);
            child.wait_with_output().unwrap();
            let after = sandbox.snapshot();
            for (path, old) in before.iter().filter(|(path, _)| !is_progress_of_a_run(path)) {
                // What is distilled depends on the clock.
                let is_distilled = |now: &Option<Vec<u8>>| {
                    let network = Network::from_bytes(now.as_deref().unwrap_or_default());
                    line.contains("distil") && network.is_ok_and(|network| network.fitted_skills().is_some())
                };
                let is_whole = |now| finished.get(path) == Some(now) || is_distilled(now);
                let is_old_or_whole = after.get(path).is_some_and(|now| now == old || is_whole(now));
                assert!(is_old_or_whole, "SIG{name} to {line} has spoilt {}", path.display());
            }
            if line.contains("--resume") {
                let is_done = after.get(&Path::new(out).join("evaluator.safetensors"))
                    == finished.get(&Path::new(out).join("evaluator.safetensors"));
                let settings = String::from_utf8(sandbox.read(&format!("{out}/settings.toml"))).unwrap();
                let has_begun = is_done || settings.contains("extended_from");
                sandbox.text(&if has_begun { line.replace("--extend 150", "") } else { line.clone() }, "");
                let evaluator = format!("{out}/evaluator.safetensors");
                assert!(sandbox.read(&evaluator) == unbroken.read(&evaluator), "SIG{name} to {line}");
            }
        }
    }
}

#[test]
fn the_games_of_an_interrupted_data_set_are_kept_beside_the_old_one() {
    let sandbox = FURNISHED.copy();
    let mut child = sandbox.start("ludo self-play other --games 300000 --out set.safetensors --json");
    // Its first line of progress shows that it has games to keep.
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    let kept = common::interrupt(child);
    assert_eq!(kept["out"], "set.interrupted-1.safetensors");
    assert!(sandbox.read("set.safetensors") == FURNISHED.read("set.safetensors"));
    assert_eq!(sandbox.read("set.interrupted-1.safetensors").len(), kept["bytes"]);
}

/// Gives `file` other contents, and leaves its time as it was.
fn replace_unseen(sandbox: &Sandbox, file: &str, contents: Vec<u8>) {
    let time = sandbox.path(file).metadata().unwrap().modified().unwrap();
    sandbox.write(file, contents);
    File::options().write(true).open(sandbox.path(file)).unwrap().set_modified(time).unwrap();
}

#[test]
fn a_run_knows_its_files_by_their_contents() {
    let mut chance = Chance::new(3.into());
    for flag in ["--data", "--teacher", "--opponent", "--init"] {
        let sandbox = FURNISHED.copy();
        sandbox.json("ludo self-play --games 3 --seed 1 --out twin.safetensors");
        let (own, twin) = match flag {
            "--data" => ("set.safetensors", "twin.safetensors"),
            _ => ("export.safetensors", "other/evaluator.safetensors"),
        };
        let search = if flag == "--opponent" { "@1" } else { "" };
        let flags = format!("{flag} {own}{search} --seed {}", chance.below(1000));
        sandbox.train_in_part("runs/a", &flags);
        sandbox.json(&format!("ludo train {SMALL} --games {PART_OF} {flags} --out whole"));
        let ends_the_same = |copy: Sandbox, folder: &str, more: &str| {
            let resumed = copy.start_in(folder, &format!("ludo train --resume --no-benchmark {more}"));
            assert!(resumed.wait_with_output().unwrap().status.success(), "{flags}");
            assert!(
                copy.read("runs/a/evaluator.safetensors") == sandbox.read("whole/evaluator.safetensors"),
                "{flags}"
            );
        };

        // From another folder, where another file has that name.
        let copy = sandbox.copy();
        copy.write(&format!("other/{own}"), copy.read(twin));
        ends_the_same(copy, "other", "--out ../runs/a");

        let copy = sandbox.copy();
        fs::rename(copy.path(own), copy.path("moved.safetensors")).unwrap();
        // The copy's checkpoint knows where the original was, and would find it there.
        fs::rename(sandbox.path(own), sandbox.path("aside")).unwrap();
        if flag != "--init" {
            copy.refuses("ludo train --resume --out runs/a", 2, "give its new path");
        }
        assert!(!copy.run(&format!("ludo train --resume --out runs/a {flag} {twin}{search}"), b"").status.success());
        ends_the_same(copy, ".", &format!("--out runs/a {flag} moved.safetensors{search}"));
        fs::rename(sandbox.path("aside"), sandbox.path(own)).unwrap();

        // The same command on other contents is another run.
        replace_unseen(&sandbox, own, sandbox.read(twin));
        sandbox.train_in_part("runs/b", &flags);
        if flag != "--init" {
            sandbox.refuses("ludo train --resume --out runs/a", 2, "has changed since the checkpoint");
        }
        sandbox.write("runs/b/checkpoint.safetensors", sandbox.read("runs/a/checkpoint.safetensors"));
        sandbox.refuses("ludo train --resume --out runs/b", 1, "run_id is");
    }
}

#[test]
fn metrics_are_known_by_their_run() {
    let sandbox = FURNISHED.copy();
    replace_unseen(&sandbox, "run/metrics.csv", sandbox.read("other/metrics.csv"));
    for line in ["compare run --vs other", "compare run#20 --vs other", "train --resume --out run --extend 100"] {
        sandbox.refuses(&format!("ludo {line}"), 1, "its run_id is not that of this run");
    }
}

#[test]
fn saved_counts_know_an_evaluator_by_its_contents() {
    let sandbox = FURNISHED.copy();
    let tournament = |agent: &str| format!("ludo tournament {agent} easy hard --games 200 --state state.json");
    fs::rename(sandbox.path("other"), sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.json(&tournament("moved@1"))["resumed_from_games"], Value::from(600));
    sandbox.refuses(&tournament("moved@2"), 1, "belongs to another tournament");
    replace_unseen(&sandbox, "moved/evaluator.safetensors", sandbox.read("run/evaluator.safetensors"));
    sandbox.refuses(&tournament("moved@1"), 1, "belongs to another tournament");
}

#[test]
fn an_unfinished_run_plays_and_exports_its_latest_weights() {
    let sandbox = Sandbox::new();
    let games = sandbox.train_in_part("run", "--rules german --players 3")["games"].take();
    let how_far = format!("run is unfinished; these are its weights after {games} of {PART_OF} games");
    for line in ["match run@1 easy --games 3", "export run --out latest.safetensors"] {
        assert!(sandbox.warnings(&format!("ludo {line}")).contains(&how_far), "{line}");
    }
    sandbox.refuses("ludo compare run --vs latest.safetensors", 2, "has not reached its end");
    // An unbroken run keeps the weights of the same round.
    sandbox.json(&format!(
        "ludo train {SMALL} --games {PART_OF} --rules german --players 3 --keep-every {games} --out whole"
    ));
    assert!(sandbox.read("latest.safetensors") == sandbox.read(&format!("whole/kept/{games}.safetensors")));
}
