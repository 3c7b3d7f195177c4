//! Keeping, extending and comparing runs, and the measurements that go with them.

use crate::common::{Sandbox, wait_until};
use serde_json::Value;

const SMALL: &str = "--inputs places,turn --widths 16,8 --monitor-games 0 --no-benchmark";

fn text_of(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

fn logged_games(sandbox: &Sandbox, run: &str) -> Vec<u64> {
    let csv = text_of(sandbox, &format!("{run}/metrics.csv"));
    csv.lines().skip(1).map(|line| line.split(',').next().unwrap().parse().unwrap()).collect()
}

fn version(sandbox: &Sandbox, agent: &str) -> Value {
    sandbox.json(&format!("ludo match '{agent}@1' easy --games 2"))["agent_version"].clone()
}

#[test]
fn a_run_keeps_evaluators_and_extends_with_one_curve() {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("ludo train {SMALL} --games 300 --keep-every 100 --out run"));
    sandbox.json(&format!("ludo train {SMALL} --games 300 --out plain"));
    let first_end = version(&sandbox, "run");
    assert_eq!(first_end, version(&sandbox, "plain"), "keeping changes nothing");
    assert_eq!(first_end, version(&sandbox, "run#300"));
    assert_ne!(version(&sandbox, "run#100"), version(&sandbox, "run#200"));
    sandbox.refuses("ludo match 'run#150' easy", 2, "100, 200, 300");

    let before = logged_games(&sandbox, "run");
    let outcome = sandbox.json("ludo train --out run --resume --extend 200 --no-benchmark");
    assert_eq!((&outcome["resumed_from_games"], &outcome["games"]), (&300.into(), &500.into()));
    let after = logged_games(&sandbox, "run");
    assert!(after.starts_with(&before) && after.is_sorted_by(|one, next| one < next) && after.ends_with(&[500]));
    assert_eq!(first_end, version(&sandbox, "run#300"));
    assert_ne!(first_end, version(&sandbox, "run"));

    sandbox.json("ludo train --config run/settings.toml --out again --no-benchmark");
    assert_eq!(version(&sandbox, "again"), version(&sandbox, "run"), "its settings repeat both parts");
    sandbox.refuses("ludo train --out nowhere --resume --extend 10", 2, "no finished run to extend");
    assert!(!sandbox.path("nowhere").exists());
}

#[test]
fn an_extension_against_a_pool_survives_kills() {
    let sandbox = Sandbox::new();
    let pool = "--keep-every 100 --opponent kept --opponent medium --checkpoint-seconds 0";
    for run in ["whole", "broken"] {
        sandbox.json(&format!("ludo train {SMALL} {pool} --games 200 --out {run}"));
    }
    sandbox.json("ludo train --out whole --resume --extend 3000 --no-benchmark");
    let checkpoint = || sandbox.read("broken/checkpoint.safetensors");
    for kill in 0..6 {
        let before = checkpoint();
        let mut child = sandbox.start("ludo train --out broken --resume --extend 3000 --no-benchmark");
        wait_until("a checkpoint is written", || kill == 0 || checkpoint() != before);
        std::thread::sleep(std::time::Duration::from_millis(4));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    sandbox.json("ludo train --out broken --resume --no-benchmark --threads 3");
    assert!(sandbox.read("broken/evaluator.safetensors") == sandbox.read("whole/evaluator.safetensors"));
    assert_eq!(logged_games(&sandbox, "broken"), logged_games(&sandbox, "whole"));

    sandbox.json(&format!("ludo train {SMALL} --games 200 --opponent medium --out alone"));
    assert_ne!(version(&sandbox, "alone"), version(&sandbox, "whole#200"));
    sandbox.refuses(&format!("ludo train {SMALL} --opponent kept"), 2, "set keep_every");
}

#[test]
fn compare_tells_a_longer_run_from_a_shorter_one_and_draws_both() {
    let sandbox = Sandbox::new();
    // Windows allows no `<` in a folder's name.
    let (name, escaped) = if cfg!(windows) { ("a&", "a&amp;") } else { ("<a>&", "&lt;a&gt;&amp;") };
    for seed in 1..=3 {
        sandbox.json(&format!("ludo train {SMALL} --games 3000 --keep-every 1000 --seed {seed} --out '{name}{seed}'"));
        sandbox.json(&format!("ludo train {SMALL} --games 2 --seed {seed} --out b{seed}"));
    }
    let longer = format!("'{name}1' '{name}2' '{name}3'");
    let found =
        sandbox.json(&format!("ludo compare {longer} --vs b1 b2 b3 --opponent medium --games 300 --plot both.svg"));
    let mean = |group: &str| {
        found[group].as_array().unwrap().iter().map(|run| run["win_rate"].as_f64().unwrap()).sum::<f64>() / 3.0
    };
    assert!((found["difference"].as_f64().unwrap() - (mean("runs") - mean("vs"))).abs() < 1e-12);
    assert!(found["interval"][0].as_f64().unwrap() > 0.0, "{found}");
    assert_eq!(found["runs"][0]["curve"].as_array().unwrap().len(), 2);
    let alone = sandbox.json("ludo match b2@1 medium --games 300 --seed 1000003 --luck-adjusted");
    assert_eq!(found["vs"][1]["win_rate"], alone["luck_adjusted"]["win_rate"]);
    let plot = text_of(&sandbox, "both.svg");
    assert!(plot.contains("CPU") && plot.contains(escaped), "{plot}");
    assert!(!plot.replace(escaped, "").contains(name), "{plot}");

    assert!(sandbox.warnings("ludo compare b1 --vs b2 b3 --games 20").contains("alone in its group"));
    sandbox.refuses("ludo compare b1 b1 --vs b2 b3", 2, "the same network");
    sandbox.refuses("ludo compare b1 --vs expert", 2, "is no run");
}

#[test]
fn benchmarks_and_tournaments_adjust_for_luck_and_print_csv() {
    let sandbox = Sandbox::new();
    let alone = sandbox.json("ludo match fast medium --games 100 --luck-adjusted");
    let benchmark = "ludo benchmark fast --games 100 --luck-adjusted";
    assert_eq!(sandbox.json(benchmark)["matches"][2], alone);
    let csv = sandbox.text(&format!("{benchmark} --csv"), "");
    assert_eq!(csv.lines().count(), 6);
    assert!(csv.lines().nth(3).unwrap().contains(&alone["luck_adjusted"]["win_rate"].to_string()), "{csv}");

    let width = |flags: &str| {
        let report = sandbox.json(&format!("ludo tournament hard medium easy --games 400 {flags}"));
        let interval = &report["standings"][0]["interval"];
        interval[1].as_f64().unwrap() - interval[0].as_f64().unwrap()
    };
    assert!(width("--luck-adjusted") < 0.7 * width(""));
}

#[test]
fn a_match_seats_each_opponent_in_its_place() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("ludo match fast easy random hard --games 8 --record games.jsonl");
    assert_eq!(report["players"], 4);
    for line in text_of(&sandbox, "games.jsonl").lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let mut agents = Vec::from_iter(record["agents"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()));
        let measured = agents.iter().position(|&name| name == "fast").unwrap();
        agents.rotate_left(measured);
        assert_eq!(agents, ["fast", "easy", "random", "hard"]);
    }
    let wins = |line: &str| sandbox.json(&format!("ludo match fast {line} --games 90"))["groups_by_wins"].clone();
    assert_eq!(wins("easy easy"), wins("easy --players 3"));
    sandbox.refuses("ludo match fast easy hard --players 4", 2, "opponent");
}

#[test]
fn an_agents_loss_adds_up_under_each_heading() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo match medium easy --players 3 --games 3 --record games.jsonl");
    let report = sandbox.json("ludo analyse games.jsonl --all --judge net@1");
    for side in report["sides"].as_array().unwrap() {
        for heading in ["by_phase", "by_played_kind", "by_best_kind"] {
            let parts = side[heading].as_object().unwrap();
            let total = |key: &str| parts.values().map(|part| part[key].as_f64().unwrap()).sum::<f64>();
            assert!(parts.len() > 2 && side["choices"].as_f64() == Some(total("choices")));
            assert!((total("lost") - side["lost"].as_f64().unwrap()).abs() < 1e-4);
        }
    }
    for choice in report["choices"].as_array().unwrap() {
        let [seat, piece] = ["seat", "played"].map(|key| choice[key].as_u64().unwrap() as usize);
        let by_seat = choice["win_chances_by_seat"][piece].as_array().unwrap();
        assert_eq!((by_seat.len(), &by_seat[seat]), (3, &choice["win_chances"][piece]));
        assert!((by_seat.iter().map(|chance| chance.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn what_has_no_effect_is_named() {
    let sandbox = Sandbox::new();
    let warnings = sandbox.warnings(&format!("ludo train {SMALL} --games 2 --monitor-opponent easy"));
    assert!(warnings.contains("monitor_opponent has no effect"), "{warnings}");
    sandbox.refuses("ludo match net@3:top=1:top=2 easy", 2, "cannot read the search");
}
