//! No command overwrites what it did not make, or what another process is making.

use crate::common::{Sandbox, interrupt, wait_until};
use ludo_eval::run_files::EVENTS_PREFIX;
use std::fs;
use std::io::Read;

#[test]
fn a_finished_run_keeps_its_evaluator_whatever_was_changed() {
    let sandbox = Sandbox::new();
    sandbox.train("run", "--rules stars --seed 1");
    sandbox.train("other", "--rules stars --seed 2");
    let evaluator = sandbox.read("run/evaluator.safetensors");
    let settings = String::from_utf8(sandbox.read("run/settings.toml")).unwrap();
    for (name, changed, cause) in [
        ("run/checkpoint.safetensors", sandbox.read("other/checkpoint.safetensors"), "seed is 2"),
        ("run/settings.toml", settings.replace("seed = 1", "seed = 5").into(), "seed is 1"),
        ("run/settings.toml", settings.split("[rules]").next().unwrap().into(), "rules"),
    ] {
        let original = sandbox.read(name);
        sandbox.write(name, changed);
        sandbox.refuses("ludo train --out run --resume --no-benchmark", 1, cause);
        assert!(sandbox.read("run/evaluator.safetensors") == evaluator);
        sandbox.write(name, original);
    }
    fs::remove_file(sandbox.path("run/checkpoint.safetensors")).unwrap();
    sandbox.refuses("ludo train --out run --resume --no-benchmark", 2, "is finished");
}

#[test]
fn curves_survive_a_spreadsheet() {
    let sandbox = Sandbox::new();
    sandbox.train("run", "");
    let events = || {
        let files = fs::read_dir(sandbox.path("run")).unwrap().flatten();
        let logs = files.filter(|file| file.file_name().to_string_lossy().starts_with(EVENTS_PREFIX));
        Vec::from_iter(logs.map(|file| fs::read(file.path()).unwrap()))
    };
    let logged = events();
    let csv = String::from_utf8(sandbox.read("run/metrics.csv")).unwrap();
    sandbox.write("run/metrics.csv", format!("\u{feff}{}", csv.replace(',', ";").replace('.', ",")));
    fs::remove_file(sandbox.path("run/evaluator.safetensors")).unwrap();
    sandbox.json("ludo train --out run --resume --no-benchmark");
    assert!(String::from_utf8(sandbox.read("run/metrics.csv")).unwrap().starts_with(&csv));
    assert!(events().len() == 1 && events()[0].starts_with(&logged[0]));
}

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let sandbox = Sandbox::new();
    sandbox.train("run", "");
    sandbox.json("ludo match easy hard --games 2 --record games.jsonl");
    sandbox.write("notes.txt", "a day's work");
    let writers = [
        ("ludo export net --format safetensors --out", "export.safetensors"),
        ("ludo export net --format onnx --out", "export.onnx"),
        ("ludo replay games.jsonl --svg", "board.svg"),
        ("ludo self-play --games 2 --out", "samples.safetensors"),
        ("ludo tournament easy hard --games 2 --state", "state.json"),
    ];
    for (command, own) in writers.iter().chain(&writers) {
        sandbox.json(&format!("{command} {own}"));
    }
    let others = ["run/evaluator.safetensors", "run/settings.toml", "run/metrics.csv", "games.jsonl", "notes.txt"];
    let only_new = [("ludo match easy hard --games 2 --record", ""), ("ludo play easy easy --save", "")];
    for (command, own) in writers.into_iter().chain(only_new) {
        for file in writers.map(|(_, file)| file).into_iter().chain(others).filter(|file| *file != own) {
            let before = sandbox.read(file);
            let output = sandbox.run(&format!("{command} {file}"), b"");
            assert!(!output.status.success() && sandbox.read(file) == before, "{command} {file}");
        }
    }
}

#[test]
fn a_file_that_a_reader_has_open_is_replaced_and_the_reader_keeps_the_old_one() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo export net --out net.safetensors");
    let old = sandbox.read("net.safetensors");
    let mut reader = fs::File::open(sandbox.path("net.safetensors")).unwrap();
    sandbox.json("ludo export net --rules stars --out net.safetensors");
    let mut read = Vec::new();
    reader.read_to_end(&mut read).unwrap();
    assert!(read == old && sandbox.read("net.safetensors") != old);
    drop(reader);
    assert_eq!(sandbox.snapshot().len(), 1);
}

#[test]
fn a_second_process_on_one_file_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.py", "import time; open('started', 'w').close(); time.sleep(100)");
    let slow = "'cmd:python3 slow.py' easy --move-seconds 100 --json";
    for line in [format!("ludo match {slow} --record games.jsonl"), format!("ludo tournament {slow} --state s.json")] {
        let first = sandbox.start(&line);
        wait_until("the program has started", || fs::remove_file(sandbox.path("started")).is_ok());
        sandbox.refuses(&line.replace("100", "1"), 1, "another process is writing");
        interrupt(first);
        let _ = fs::remove_file(sandbox.path("started"));
    }

    let mut first = sandbox.start("ludo play human easy --save game.jsonl");
    wait_until("the game is saved", || sandbox.path("game.jsonl").exists());
    sandbox.refuses("ludo play --resume game.jsonl", 1, "another process is writing");
    // The lock goes with its process, however that ends.
    first.kill().unwrap();
    first.wait().unwrap();
    sandbox.text("ludo play --resume game.jsonl", "q\n");
}

#[test]
fn a_cache_that_cannot_be_written_costs_no_result() {
    let sandbox = Sandbox::new();
    // Permissions would not stop root.
    sandbox.write("cache", "a file in the folder's place");
    for line in ["ludo tournament easy hard medium --games 20", "ludo solve --pieces 1"] {
        assert!(sandbox.warnings(line).contains("cannot write"), "{line}");
    }
    assert_eq!(sandbox.json("ludo tournament easy hard medium --games 20")["standings"].as_array().unwrap().len(), 3);
}

#[test]
fn a_bot_that_cannot_play_ties_up_no_folder_and_one_that_tires_costs_no_training() {
    let sandbox = Sandbox::new();
    let train = "ludo train --games 400 --round-games 4 --widths 4,4 --monitor-games 0 --no-benchmark --out runs/a";
    sandbox.refuses(&format!("{train} --opponent cmd:./missing"), 1, "could not be started");
    assert!(!sandbox.path("runs").exists());

    let bot = "import json, os, sys\nfor line in sys.stdin:\n    if os.path.exists('runs/a/kept'): break\n    \
               print(json.dumps({'piece': json.loads(line)['movable'][0]}), flush=True)";
    sandbox.write("bot.py", bot);
    sandbox.refuses(&format!("{train} --keep-every 2 --opponent 'cmd:python3 bot.py'"), 1, "checkpoint is kept");
    assert!(sandbox.warnings("ludo match runs/a@1 easy --games 2").contains("of 400 games"));
}
