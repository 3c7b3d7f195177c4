//! Nothing is lost, whatever happens to `ludo train`.

use crate::common::{PART_OF, Sandbox, interrupt, wait_until};
use std::path::Path;
use std::time::Duration;

const RUN: &str = "ludo train --games 1500 --seed 3 --no-benchmark --monitor-games 0 --threads 2 --json";

#[test]
fn the_main_job_leaves_an_evaluator_and_prints_the_table() {
    let sandbox = Sandbox::new();
    sandbox.write("short.toml", "preset = 'casual'\npieces = 2");
    let printed =
        sandbox.text("ludo train --games 200 --inputs places,turn --width 32 --second-width 16 --rules short.toml", "");
    assert!(
        ["beginner", "easy", "medium", "hard", "expert", "net"]
            .iter()
            .all(|level| printed.lines().any(|line| line.starts_with(level) && line.contains(" 240 ")))
    );
    assert!(printed.contains("luck-adjusted"));
    assert!(sandbox.read("runs/run-001/version.txt").starts_with(b"ludo-rl "));
    let other_rules = sandbox.run("ludo match runs/run-001@1 easy --games 10 --rules classic", b"");
    assert!(
        other_rules.status.success()
            && String::from_utf8_lossy(&other_rules.stderr)
                .contains("warning: runs/run-001 was trained under the rules \"casual + pieces=2\"")
    );
    sandbox.refuses("ludo match runs/run-001 easy --players 4", 2, "trained for 2 players, not 4");
    sandbox.json("ludo export runs/run-001 --format safetensors --out a/b.safetensors");
    assert_eq!(sandbox.read("a/b.safetensors"), sandbox.read("runs/run-001/evaluator.safetensors"));
    let second = sandbox.json("ludo train --seconds 0.2 --no-benchmark");
    assert_eq!(Path::new(second["evaluator"].as_str().unwrap()), "runs/run-002/evaluator.safetensors");
}

#[test]
fn a_timed_run_is_extended_by_a_time_and_a_distilled_file_fits_under_gzip() {
    let sandbox = Sandbox::new();
    let said = sandbox.run("ludo train --time 1s --threads 2 --no-benchmark --out run", b"").stderr;
    assert!(String::from_utf8(said).unwrap().contains("on 2 cores: --width 32"));
    let extended = sandbox.json("ludo train --resume --out run --extend 500ms --no-benchmark");
    assert!(extended["games"].as_u64() > extended["resumed_from_games"].as_u64());
    sandbox.refuses("ludo train --resume --out run --extend soon", 2, "neither a whole number of games nor a time");

    let made = sandbox.json("ludo distil net --players 3 --max-kb 60 --time 1s --out small.safetensors");
    assert!(made["evaluator"] == "small.safetensors" && made["interval"][0].as_f64() < made["win_rate"].as_f64());
    for level in [6, 9] {
        assert!(sandbox.gzipped_size("small.safetensors", level) <= 60_000);
    }
    sandbox.json("ludo export small.safetensors --compact --out again.safetensors");
    assert!(sandbox.read("again.safetensors") == sandbox.read("small.safetensors"));
    sandbox.json("ludo export small.safetensors --out small.onnx");
    sandbox.json("ludo train --init small.safetensors --games 10 --monitor-games 0 --no-benchmark");
}

#[test]
fn a_run_killed_again_and_again_ends_with_the_same_weights() {
    for settings in
        ["--reuse 2 --replay-size 30000 --explore 0.1 --opponent easy", "--data games.safetensors", "--config v1.toml"]
    {
        kill_again_and_again(settings);
    }
}

fn kill_again_and_again(settings: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("v1.toml", "format_version = 1");
    sandbox.json("ludo self-play --games 200 --out games.safetensors");
    sandbox.text(&format!("{RUN} {settings} --out whole"), "");
    let resume = format!("{RUN} {settings} --out broken --resume --checkpoint-seconds 0");
    for kill in 0..12 {
        let (before, mut child) =
            (std::fs::read(sandbox.path("broken/checkpoint.safetensors")).ok(), sandbox.start(&resume));
        if kill >= 4 {
            let has_saved = || std::fs::read(sandbox.path("broken/checkpoint.safetensors")).ok() != before;
            wait_until("a checkpoint is written", || has_saved() || child.try_wait().unwrap().is_some());
        }
        std::thread::sleep(Duration::from_millis(3 * kill));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let outcome = sandbox.json("ludo train --out broken --resume --no-benchmark --threads 3");
    assert!(outcome["resumed_from_games"].as_u64().unwrap() > 0 && outcome["games"] == 1500);
    assert!(sandbox.read("broken/evaluator.safetensors") == sandbox.read("whole/evaluator.safetensors"));
    let games = |run: &str| {
        let csv = String::from_utf8(sandbox.read(&format!("{run}/metrics.csv"))).unwrap();
        Vec::from_iter(csv.lines().map(|line| line.split(',').next().unwrap().to_owned()))
    };
    assert_eq!(games("broken"), games("whole"));
}

#[test]
fn ctrl_c_saves_and_a_folder_serves_one_run() {
    let sandbox = Sandbox::new();
    let child = sandbox
        .start("ludo train --games 20000 --out run --monitor-games 0 --checkpoint-seconds 1000 --threads 2 --json");
    wait_until("training is under way", || {
        std::fs::read_to_string(sandbox.path("run/metrics.csv")).is_ok_and(|csv| csv.lines().count() > 2)
    });
    sandbox.refuses("ludo train --out run --resume", 1, "another process is training in run");
    let stopped = interrupt(child);
    assert!(stopped["interrupted"] == true && stopped["games"].as_u64().unwrap() > 0);

    let checkpoint = sandbox.read("run/checkpoint.safetensors");
    sandbox.refuses("ludo train --out run", 2, "already holds a run");
    sandbox.refuses("ludo train --out run --resume --players 3", 2, "players is 2 in the run and 3 now");
    sandbox.refuses("ludo train --out run --resume --seconds 5", 2, "seconds is unset in the run");
    // A limit on file size fails a write just as a full disk does.
    #[cfg(unix)]
    sandbox.refuses(
        "sh -c 'trap \"\" XFSZ; ulimit -f 200; exec \"$0\" train --out run --resume --checkpoint-seconds 0' ludo",
        1,
        "last good checkpoint is kept",
    );
    assert!(sandbox.read("run/checkpoint.safetensors") == checkpoint);
    sandbox.write("run/checkpoint.safetensors", &checkpoint[..1000]);
    sandbox.refuses("ludo train --out run --resume", 1, "cut short");
}

#[test]
fn a_run_that_names_the_device_cuda_plays_and_goes_on_with_another() {
    let sandbox = Sandbox::new();
    sandbox.train_in_part("run", "");
    let settings = String::from_utf8(sandbox.read("run/settings.toml")).unwrap();
    sandbox.write("run/settings.toml", settings.replace("device = \"cpu\"", "device = \"cuda\""));
    sandbox.json("ludo match run@1 easy --games 2");
    sandbox.refuses("ludo train --resume --out run", 2, "wgpu trains on NVIDIA cards");
    assert_eq!(sandbox.json("ludo train --resume --out run --device cpu --no-benchmark")["games"], PART_OF);
}

#[test]
fn an_attacker_resumes_to_the_same_weights_and_plays_as_its_file_does() {
    let sandbox = Sandbox::new();
    let exploit = "ludo exploit medium --games 400 --match-games 200 --seed 5";
    let whole = sandbox.json(&format!("{exploit} --out whole"));
    let again = sandbox.json("ludo match whole@1 medium --games 200 --seed 5 --luck-adjusted");
    assert_eq!(whole["win_rate"], again["luck_adjusted"]["win_rate"]);
    assert_eq!(whole["interval"], again["luck_adjusted"]["interval"]);
    assert_eq!(Path::new(whole["evaluator"].as_str().unwrap()), "whole/evaluator.safetensors");
    assert_eq!(whole["net"]["agent"], "net@1");

    let mut child = sandbox.start(&format!("{exploit} --out broken"));
    wait_until("the run has begun", || sandbox.path("broken/metrics.csv").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    let mut child = sandbox.start("ludo train --resume --out broken --checkpoint-seconds 0 --no-benchmark");
    wait_until("a checkpoint is written", || sandbox.path("broken/checkpoint.safetensors").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.json(&format!("{exploit} --out broken --resume"));
    assert!(sandbox.read("broken/evaluator.safetensors") == sandbox.read("whole/evaluator.safetensors"));

    sandbox.refuses("ludo export whole --out attacker.onnx", 2, "own_seat");
    sandbox.refuses("ludo exploit medium --match-games 0 --out never", 2, "a match has 1 to");
    assert!(!sandbox.path("never").exists());
}
