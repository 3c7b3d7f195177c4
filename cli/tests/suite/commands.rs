//! The other commands, as scripts and people use them.

use crate::common::{LUDO, PYTHON, STARTS_A_CHILD, Sandbox, interrupt, wait_until};
use ludo_agents::{Network, Search};
use ludo_env::{Position, Rules};
use serde_json::{Value, json};

#[test]
fn every_help_has_an_example() {
    let sandbox = Sandbox::new();
    let commands = [
        "train",
        "self-play",
        "benchmark",
        "match",
        "tournament",
        "compare",
        "reproduce",
        "solve",
        "exploit",
        "rules",
        "position",
        "analyse",
        "import",
        "distil",
        "play",
        "replay",
        "export",
        "engine",
        "speed",
    ];
    assert!(commands.iter().all(|command| {
        sandbox
            .text(&format!("ludo {command} --help"), "")
            .split("Examples:")
            .nth(1)
            .unwrap()
            .contains(&format!("ludo {command}"))
    }));
}

#[test]
fn wrong_calls_exit_with_2_and_other_failures_with_1() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "peices = 2");
    sandbox.write("bad.safetensors", "not an evaluator at all");
    for (line, status, cause) in [
        ("ludo match exprt easy --json", 2, "did you mean \"expert\""),
        ("ludo match easy easy --players 7", 2, "2 to 6 players"),
        ("ludo match easy easy --games 0", 2, "a match has 1 to"),
        ("ludo match easy easy --seed 9007199254740992", 2, "a seed is a whole number"),
        ("ludo match easy easy --rules star", 2, "did you mean \"stars\""),
        ("ludo match easy easy --rules bad.toml", 2, "did you mean \"pieces\""),
        ("ludo match easy easy --sprt --sprt-rates 0.6,0.5", 2, "two rising win rates"),
        ("ludo match easy easy --record bad.toml", 2, "already exists"),
        ("ludo match net-v1 easy --rules casual", 2, "use net, or train one"),
        ("ludo match runs/gone easy", 2, "no file or run folder runs/gone"),
        ("ludo match exact easy", 2, "GB of memory"),
        ("ludo solve --pieces 3 --grade easy", 2, "add --games"),
        ("ludo solve --pieces 1 --grade easy --games 10", 2, "at least 100 games"),
        ("ludo tournament easy Easy", 2, "named twice"),
        ("ludo export expert --out x.onnx", 2, "no network"),
        #[cfg(not(feature = "wgpu"))]
        ("ludo train --device wgpu", 2, "--features wgpu"),
        ("ludo train --device cuda", 2, "wgpu trains on NVIDIA cards"),
        ("ludo benchmark bad.safetensors", 1, "not a ludo-rl evaluator file"),
        #[cfg(unix)]
        ("ludo benchmark /dev/zero", 1, "larger than the limit"),
        ("ludo analyse bad.toml", 1, "line 1: this is not a game record"),
        ("ludo replay missing.jsonl", 1, "cannot read missing.jsonl"),
    ] {
        sandbox.refuses(line, status, cause);
    }
}

#[test]
fn json_has_the_promised_keys() {
    let sandbox = Sandbox::new();
    let played = sandbox.json("ludo match net@1 hard --players 3 --games 100");
    let keys = [
        "agent",
        "opponent",
        "players",
        "games",
        "wins",
        "win_rate",
        "interval",
        "mean_rolls",
        "rules",
        "seed",
        "version",
        "agent_version",
    ];
    assert!(keys.iter().all(|key| !played[key].is_null()) && played["games"] == 102);
    let matches = sandbox.json("ludo benchmark random --games 10")["matches"].take();
    assert_eq!(
        Vec::from_iter(matches.as_array().unwrap().iter().map(|played| &played["opponent"])),
        ["beginner", "easy", "medium", "hard", "expert"]
    );
    let speed = sandbox.json("ludo speed --seconds 0.05 --games 500");
    assert!(
        speed["env_steps_per_second"].as_f64().unwrap() > 0.0
            && (170.0..190.0).contains(&speed["env_mean_rolls"].as_f64().unwrap())
    );
    assert_eq!(sandbox.text("ludo tournament easy medium random --games 50 --players 4 --csv", "").lines().count(), 4);
}

#[cfg(windows)]
#[test]
fn a_star_stands_for_the_files_that_it_matches() {
    let sandbox = Sandbox::new();
    for (run, seed) in [("runs/a-1", 1), ("runs/a-2", 2), ("runs/b", 3)] {
        sandbox.train(run, &format!("--seed {seed}"));
    }
    assert_eq!(sandbox.json("ludo compare runs/a-* --vs runs/b --games 2")["runs"].as_array().unwrap().len(), 2);
    sandbox.refuses("ludo compare runs/c-* --vs runs/b", 2, "runs/c-*");
}

#[test]
fn reproduce_computes_every_figure() {
    let found = Sandbox::new().json("ludo reproduce --games 300");
    let figures = found["figures"].as_array().unwrap();
    let hits = Vec::from_iter(
        figures
            .iter()
            .filter(|figure| figure["section"] == "being hit")
            .map(|figure| (figure["ours"].as_f64().unwrap() * 216.0).round()),
    );
    assert_eq!((figures.len(), hits), (29, vec![36.0, 42.0, 6.0, 1.0]));
    assert_eq!(found["misses"], figures.iter().filter(|figure| figure["reproduced"] == false).count());
}

#[test]
fn the_engine_goes_on_after_bad_lines() {
    let input = [
        b"\xef\xbb\xbf{\"op\": \"about\"}\r\n\r\n\xff\xfe\n",
        &[b'x'; 200_000][..],
        b"\n{\"op\": \"roll\", \"seed\": 0, \"number\": 0}",
    ]
    .concat();
    let output = Sandbox::new().run("ludo engine", &input).stdout;
    let answers: Vec<Value> = serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer["error"].is_string())), [false, true, true, false]);
}

#[test]
fn outside_programs_play_like_built_in_agents() {
    let sandbox = Sandbox::new();
    let wins = |agent: &str| {
        sandbox.json(&format!("ludo match easy '{agent}' --games 60 --players 3"))["groups_by_wins"].take()
    };
    assert_eq!(wins(&format!(r#"cmd:"{LUDO}" engine medium"#)), wins("medium"));
    let example = format!(r#"cmd:python3 "{}/../eval/examples/bot.py""#, env!("CARGO_MANIFEST_DIR"));
    assert!(sandbox.json(&format!("ludo match '{example}' beginner --games 200"))["win_rate"].as_f64().unwrap() > 0.6);
}

#[test]
fn a_broken_program_ends_the_match_by_name_and_leaves_no_process() {
    let sandbox = Sandbox::new();
    let status = if cfg!(windows) { "exit code: 3" } else { "exit status: 3" };
    for (script, seconds, cause) in [
        ("sys.exit(3)", 100, &format!("ended without answering ({status})")[..]),
        ("print('hello', flush=True)", 100, "answered \"hello\""),
        ("print('{\"piece\": 9}', flush=True)", 100, "made an illegal move: piece 9"),
        ("", 1, "gave no answer in 1s"),
    ] {
        sandbox.write("bot.py", format!("{STARTS_A_CHILD}{script}\ntime.sleep(100)"));
        let line = format!("ludo match 'cmd:python3 bot.py' easy --move-seconds {seconds}");
        sandbox.refuses(&line, 1, &format!("cmd:{PYTHON} bot.py {cause}"));
        assert!(!sandbox.path("survived").exists());
    }
    sandbox.refuses("ludo match easy cmd:no-such-program", 1, "The position was {\"pieces\"");
}

#[test]
fn ctrl_c_prints_what_a_match_has_so_far() {
    let sandbox = Sandbox::new();
    let child = sandbox.start("ludo match hard easy --games 100000000 --record games.jsonl --json");
    wait_until("games are recorded", || sandbox.path("games.jsonl").metadata().is_ok_and(|file| file.len() > 10_000));
    let report = interrupt(child);
    assert_eq!(
        (&report["interrupted"], &report["games"]),
        (&json!(true), &sandbox.json("ludo replay games.jsonl")["games_in_file"])
    );
}

#[test]
fn a_game_is_played_saved_picked_up_replayed_and_analysed() {
    let sandbox = Sandbox::new();
    let tries = |count| "0\n1\n2\n3\n".repeat(count);
    let begun = sandbox.text("ludo play human easy --seed 5", &format!("h\nwhat\n{}q\n", tries(3)));
    assert!(
        ["to win", "no move: entering takes a six", "is not a piece's number", "R0"]
            .iter()
            .all(|part| begun.contains(part))
            && !begun.contains('\x1b')
    );
    let saved = sandbox.json("ludo replay runs/games/game-001.jsonl");
    sandbox.text("ludo play --resume", "u\nq\n");
    let undone = sandbox.json("ludo replay runs/games/game-001.jsonl");
    assert!(undone["rolls"].as_u64() < saved["rolls"].as_u64());

    assert!(sandbox.text("ludo play --resume", &tries(300)).contains(") wins."));
    let again =
        sandbox.json(&format!("ludo replay runs/games/game-001.jsonl --roll {} --svg moment.svg", undone["rolls"]));
    assert!(again["position"] == undone["position"] && sandbox.read("moment.svg").starts_with(b"<svg"));
    assert!(sandbox.text("ludo replay runs/games/game-001.jsonl", "\nb\n7\n").contains(") wins."));
    let analysis = sandbox.json("ludo analyse runs/games/game-001.jsonl");
    assert!(
        analysis["sides"][0]["error_rate"].as_f64().unwrap() > 0.0
            && analysis["choices"].as_array().unwrap().len() > 20
    );

    sandbox.write(
        "trap.jsonl",
        String::from_utf8(sandbox.read("runs/games/game-001.jsonl")).unwrap().replace("easy", "cmd:touch ran"),
    );
    sandbox.refuses("ludo play --resume trap.jsonl", 2, "which a file may not start");
}

#[test]
fn a_damaged_solution_is_solved_again() {
    let sandbox = Sandbox::new();
    let first = sandbox.json("ludo solve --pieces 1 --grade random");
    assert!((first["grade"]["win_rate"].as_f64().unwrap() - 0.5).abs() < 1e-6);
    let table = std::fs::read_dir(sandbox.path("cache")).unwrap().next().unwrap().unwrap().path();
    let warning = || String::from_utf8(sandbox.run("ludo solve --pieces 1", b"").stderr).unwrap();
    std::fs::write(&table, include_bytes!("../fixtures/solution-v2.safetensors")).unwrap();
    assert_eq!(warning(), "");
    let mut bytes = include_bytes!("../fixtures/solution-v1.safetensors").to_vec();
    std::fs::write(&table, &bytes).unwrap();
    assert_eq!(warning(), "");
    assert!(sandbox.json("ludo solve --pieces 1 --check")["check"]["bellman_error"].as_f64().unwrap() < 1e-6);
    bytes[5000] ^= 1;
    std::fs::write(&table, &bytes).unwrap();
    assert!(warning().contains("damaged") && warning().is_empty());
    assert_eq!(sandbox.json("ludo solve --pieces 1")["starter_wins"], first["starter_wins"]);
}

#[cfg(unix)]
#[test]
fn a_small_table_that_cannot_be_stored_is_still_used_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    // A limit on file size fails a write just as a full disk does.
    let warning = sandbox.warnings("sh -c 'trap \"\" XFSZ; ulimit -f 10; exec \"$0\" solve --pieces 1' ludo");
    assert!(warning.contains("it will be solved again next time"), "{warning}");
    assert_eq!(std::fs::read_dir(sandbox.path("cache")).unwrap().count(), 0);
}

#[test]
fn a_program_is_graded_by_play_within_its_time() {
    let sandbox = Sandbox::new();
    let grade = format!(r#"ludo solve --pieces 2 --grade 'cmd:"{LUDO}" engine medium'"#);
    sandbox.refuses(&grade, 2, "add --games");
    let win_rate = |line: &str| sandbox.json(&format!("{line} --games 100"))["grade"]["win_rate"].take();
    assert_eq!(win_rate(&grade), win_rate("ludo solve --pieces 2 --grade medium"));
    sandbox.write("slow.py", "import time; time.sleep(5)");
    sandbox.refuses(
        "ludo solve --pieces 2 --grade 'cmd:python3 slow.py' --games 100 --move-seconds 0.2",
        1,
        "no answer in 200ms",
    );
}

/// Published figures can be repeated. A luck-adjusted rate adds up thousands of the network's values.
#[test]
fn net_v1_repeats_the_first_releases_results() {
    let sandbox = Sandbox::new();
    for (players, rules, checksum, rate) in [
        (2, "classic", "crc32:daf763d2", 0.5225626627604166),
        (3, "classic", "crc32:237a97e5", 0.4364471435546875),
        (4, "classic", "crc32:bf00ad91", 0.3041890462239583),
        (2, "stars", "crc32:485e5c99", 0.4951833089192708),
        (4, "stars", "crc32:bd4caf3a", 0.23504638671875),
    ] {
        let report = sandbox.json(&format!(
            "ludo match net-v1@2 NET-V1@1 --players {players} --rules {rules} --games 24 --luck-adjusted --judge net-v1"
        ));
        assert_eq!((&report["agent_version"], &report["luck_adjusted"]["win_rate"]), (&json!(checksum), &json!(rate)));
    }
}

#[test]
fn analysis_takes_endings_from_a_table_once_there_is_one() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo match easy easy --games 12 --unmirrored --record games.jsonl");
    let exact_choices = |flags: &str| {
        let analysis = sandbox.json(&format!("ludo analyse games.jsonl --all {flags}"));
        let exact = analysis["choices"].as_array().unwrap().iter().filter(|choice| choice["exact"] == true);
        assert_eq!(analysis["sides"][0]["exact"]["choices"], exact.clone().count());
        exact.count()
    };
    assert_eq!(exact_choices(""), 0);
    sandbox.json("ludo solve --pieces 2");
    assert!(exact_choices("") > 0);
    assert_eq!(exact_choices("--judge net@1"), 0);
}

#[test]
fn a_compact_export_is_a_far_smaller_download_with_nearly_the_same_values() {
    let sandbox = Sandbox::new();
    let [(full, large), (compact, small)] = ["", "--compact"].map(|flag| {
        let told = sandbox.json(&format!("ludo export net --rules sprint {flag} --out net.safetensors"));
        let gzipped = sandbox.gzipped_size("net.safetensors", 6) as f64;
        assert!((told["compressed_bytes"].as_f64().unwrap() / gzipped - 1.0).abs() < 0.05, "{told} {gzipped}");
        (Network::from_bytes(&sandbox.read("net.safetensors")).unwrap(), gzipped)
    });
    assert!(2.0 * small < large, "{small} and {large}");
    assert_eq!((compact.rules(), compact.is_general()), (Rules::SPRINT, true));
    let position = Position::from_steps(Rules::SPRINT, &[[-1, 0, 17, 40], [-1, -1, 3, 30]], 0, 0).unwrap();
    let [before, after] = [full, compact].map(|network| Search::new().evaluate(&network, &position, 0)[0]);
    assert!(before != after && (before - after).abs() < 0.02, "{before} became {after}");
}
