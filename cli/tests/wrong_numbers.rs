//! A figure is about what the user asked for, or there is a warning or a refusal.
#![cfg(all(unix, feature = "train"))]

mod common;

use common::{LUDO, Sandbox};
use serde_json::Value;
use std::collections::HashSet;

/// Plays the first piece that can move, and prints each answer `COPIES` times until its `LAST` request.
const BOT: &str = r#"
import json, sys
from habits import COPIES, LAST
for number, line in enumerate(sys.stdin):
    if number == LAST:
        break
    print((json.dumps({"piece": json.loads(line)["movable"][0]}) + "\n") * COPIES, end="", flush=True)
"#;

fn with_bot(habits: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bot.py", BOT);
    sandbox.write("habits.py", habits);
    sandbox
}

#[test]
fn the_printed_saving_follows_from_the_printed_intervals() {
    let printed = Sandbox::new().text("ludo match net@1 hard --games 100 --luck-adjusted", "");
    let numbers_after = |label: &str| -> Vec<f64> {
        let line = printed.lines().find(|line| line.starts_with(label)).unwrap();
        let words = line.split("95% interval").nth(1).unwrap().split([' ', '(', '×', '%']);
        words.filter_map(|word| word.parse().ok()).collect()
    };
    let plain = numbers_after("win rate");
    let adjusted = numbers_after("luck-adjusted");
    let implied = ((plain[1] - plain[0]) / (adjusted[1] - adjusted[0])).powi(2);
    assert!(implied > 4.0 && (implied / adjusted[2] - 1.0).abs() < 0.02, "{printed}");
}

#[test]
fn a_programs_counts_are_resumed_only_at_a_given_version() {
    let sandbox = with_bot("COPIES, LAST = 1, -1");
    let tournament = "ludo tournament 'cmd:python3 bot.py' easy medium --games 10";
    let resumed = |flags: &str| sandbox.json(&format!("{tournament} {flags}"))["resumed_from_games"].take();
    assert_eq!([resumed("--state a.json"), resumed("--state a.json")], [0, 10]);
    assert!(sandbox.warnings(&format!("{tournament} --state a.json")).contains("may have changed"));

    let versioned = "--state b.json --program-version 1";
    assert_eq!([resumed(versioned), resumed(versioned)], [0, 30]);
    sandbox.refuses(&format!("{tournament} --state b.json --program-version 2"), 1, "belongs to another tournament");
}

#[test]
fn reordered_counts_are_refused() {
    let sandbox = Sandbox::new();
    let tournament = "ludo tournament beginner medium easy --games 100 --state state.json";
    sandbox.json(tournament);
    for stored in [&sandbox.read("state.json")[..], include_bytes!("../../eval/tests/fixtures/tournament-v1.json")] {
        let mut state: Value = serde_json::from_slice(stored).unwrap();
        state["tallies"].as_array_mut().unwrap().reverse();
        sandbox.write("state.json", state.to_string());
        sandbox.refuses(tournament, 1, "its counts are");
    }
}

#[test]
fn a_program_that_answers_twice_ends_the_match() {
    let sandbox = with_bot("COPIES, LAST = 2, -1");
    sandbox.write("two.toml", "pieces = 2");
    sandbox.refuses("ludo match 'cmd:python3 bot.py' medium --rules two.toml --games 200", 1, "more answers than");
}

#[test]
fn a_program_that_dies_leaves_the_result_so_far() {
    let sandbox = with_bot("COPIES, LAST = 1, 1000");
    let output = sandbox.run("ludo match 'cmd:python3 bot.py' medium --threads 1 --json", b"");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && report["failure"].as_str().unwrap().contains("without answering"));

    sandbox.write("habits.py", "COPIES, LAST = 1, -1");
    let whole = sandbox.json(&format!("ludo match 'cmd:python3 bot.py' medium --games {}", report["games"]));
    assert_eq!(report["groups_by_wins"], whole["groups_by_wins"]);
}

#[test]
fn a_name_with_two_meanings_says_which_was_taken() {
    let sandbox = Sandbox::new();
    for (seed, folder) in ["lr", "lr@2", "net"].into_iter().enumerate() {
        sandbox.train(folder, &format!("--seed {seed}"));
    }
    let version = |name: &str| sandbox.json(&format!("ludo match {name} easy --games 2"))["agent_version"].take();
    let warning = |name: &str| sandbox.warnings(&format!("ludo match {name} easy --games 2"));
    for (name, folder) in [("lr@2", "lr@2"), ("net", "net"), ("net@1", "net")] {
        let warned = warning(name);
        let other = warned.rsplit(", write ").next().unwrap();
        assert!(warned.contains("is taken as") && warning(other).is_empty(), "{warned}");
        assert_eq!(version(other), version(&format!("{folder}/evaluator.safetensors")));
        assert_ne!(version(other), version(name));
    }
}

#[test]
fn repeated_games_are_pointed_out_and_can_be_avoided() {
    let sandbox = Sandbox::new();
    let mirror = "ludo match net@1 net@1 --players 4 --games 40";
    assert!(sandbox.warnings(&format!("{mirror} --record same.jsonl")).contains("10 games, each 4 times"));
    assert_eq!(sandbox.warnings(&format!("{mirror} --record distinct.jsonl --unmirrored")), "");
    let records = String::from_utf8(sandbox.read("distinct.jsonl")).unwrap();
    assert_eq!(HashSet::<&str>::from_iter(records.lines()).len(), 40);
}

#[test]
fn no_argument_is_ignored_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.train("run", "");
    sandbox.json("ludo match easy hard --games 2 --record games.jsonl");
    for (line, cause) in [
        ("ludo export run --players 4 --out x.onnx", "is for 2 players"),
        ("ludo export run --rules stars --out x.onnx", "under the rules \"classic\""),
        ("ludo export net@2 --out x.onnx", "drop the @2"),
        ("ludo train --teacher net@4", "not @4"),
        ("ludo play easy easy easy --players 2", "3 seats are named"),
    ] {
        sandbox.refuses(line, 2, cause);
    }
    for (line, flag) in [
        ("ludo export net --seed 3 --out x.onnx", "--seed"),
        ("ludo analyse games.jsonl --seed 3", "--seed"),
        ("ludo solve --pieces 1 --seed 3", "--seed"),
        ("ludo match easy hard --games 2 --move-seconds 5", "--move-seconds"),
        ("ludo tournament easy hard --games 2 --program-version 5", "--program-version"),
    ] {
        assert!(sandbox.warnings(line).contains(&format!("{flag} has no effect")), "{line}");
    }
    let luck = |judge: &str| {
        let line = format!("ludo match easy hard --games 20 --luck-adjusted --judge {judge}");
        sandbox.json(&line)["luck_adjusted"]["win_rate"].take()
    };
    assert!(luck("net") == luck("net@1") && luck("net") != luck("net@2"));
}

#[test]
fn a_record_cannot_crash_a_command_or_steer_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo match easy hard --games 2 --record games.jsonl");
    let game = String::from_utf8(sandbox.read("games.jsonl")).unwrap().lines().next().unwrap().to_owned();

    sandbox.write("long.jsonl", game.replace("easy", &"e".repeat(65_536)));
    assert!(sandbox.text("ludo analyse long.jsonl", "").contains("hard"));
    assert!(sandbox.text("ludo analyse /dev/stdin --all", &game).starts_with("1 games"));

    sandbox.write("codes.jsonl", game.replace("easy", r"\u001b[2J"));
    let output = sandbox.run("ludo play --resume codes.jsonl", b"");
    assert!(!output.status.success() && !output.stderr.contains(&0x1b));
}

#[test]
fn a_limit_is_named_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.refuses("ludo match easy easy --move-seconds 1e7", 2, "at most a million");
    if cfg!(target_os = "linux") {
        let capped = format!("sh -c 'ulimit -v 1500000; exec \"$0\" match easy easy --threads 1024' '{LUDO}'");
        sandbox.refuses(&capped, 1, "the system allows only");
    }
}
