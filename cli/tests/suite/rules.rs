//! The commands under the later rules.

use crate::common::Sandbox;
use serde_json::Value;

#[test]
fn a_team_match_plays_each_series_once_for_each_team() {
    let sandbox = Sandbox::new();
    sandbox.write("teams.toml", "teams = true\npieces = 2");
    let report =
        sandbox.json("ludo match hard easy fast --rules teams.toml --games 41 --luck-adjusted --record games.jsonl");
    assert_eq!((&report["players"], &report["games"]), (&4.into(), &42.into()));
    let mut wins = 0;
    for line in String::from_utf8(sandbox.read("games.jsonl")).unwrap().lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let own = usize::from(record["agents"][0] != "hard");
        let seated = [0, 1, 2, 3].map(|ahead| record["agents"][(own + ahead) % 4].as_str().unwrap());
        assert_eq!(seated, ["hard", "easy", "hard", "fast"]);
        wins += u64::from(record["finishing_order"] == serde_json::json!([own, own + 2]));
    }
    assert_eq!(report["wins"], wins);
    assert_eq!(sandbox.json("ludo match fast fast --rules teams.toml --games 20")["win_rate"], 0.5);
    assert!(sandbox.text("ludo benchmark fast --rules teams.toml --games 2", "").contains("an even share is 50.0%"));
    sandbox.train("run", "--rules teams.toml");
    assert_eq!(sandbox.json("ludo match run@1 easy fast --games 2")["players"], 4);
    assert!(sandbox.text("ludo replay games.jsonl", "").contains("wins too"));
    for command in
        ["match easy easy", "benchmark easy", "train", "play", "export net --out a", "speed", "solve", "engine"]
    {
        sandbox.refuses(&format!("ludo {command} --rules teams.toml --players 3"), 2, "teams clashes with players=3");
    }
}

#[test]
fn output_says_which_network_was_taken() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("ludo match net@1 net-v1@1 --rules stars --games 2");
    assert_eq!([&report["agent_network"], &report["opponent_network"]], ["stars-2", "v1/stars-2"]);
    let printed = sandbox.text("ludo match net@1 easy --rules german --players 3 --games 3", "");
    assert!(printed.starts_with("net@1 (any-german-3) v easy"), "{printed}");
    assert_eq!(sandbox.warnings("ludo match net@1 easy --rules sprint --games 20 --luck-adjusted"), "");
    sandbox.refuses("ludo match net-v1 easy --rules mobile", 2, "use net");

    sandbox.write("small.toml", "preset = 'german'\npieces = 1");
    sandbox.json("ludo match easy easy --rules small.toml --games 2 --record games.jsonl");
    for command in [
        "export net --out net.onnx --rules small.toml",
        "analyse games.jsonl",
        "train --init net --games 10 --monitor-games 0 --no-benchmark --rules small.toml",
        "self-play --games 2 --out data.safetensors --rules small.toml",
        "tournament net@1 net@2 easy --games 2 --rules small.toml",
        "solve --grade net@1 --games 100 --rules small.toml",
        "exploit easy --games 10 --match-games 10 --rules small.toml",
        "play --rules small.toml",
    ] {
        let said = String::from_utf8(sandbox.run(&format!("ludo {command}"), b"").stderr).unwrap();
        assert_eq!(said.matches("using the shipped network any-german-2").count(), 1, "{command}: {said}");
    }
}

#[test]
fn every_preset_is_recorded_replayed_and_analysed() {
    let sandbox = Sandbox::new();
    for preset in ["mobile", "sprint", "danish", "german"] {
        sandbox.json(&format!(
            "ludo match minimax cautious --rules {preset} --players 3 --games 3 --record {preset}.jsonl"
        ));
        sandbox.json(&format!("ludo replay {preset}.jsonl --roll 30 --svg {preset}.svg"));
        let analysis = sandbox.json(&format!("ludo analyse {preset}.jsonl --all --judge net@1"));
        assert!(analysis["sides"][0]["choices"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_run_on_random_rules_resumes_to_the_same_weights_and_suits_its_whole_board() {
    let sandbox = Sandbox::new();
    let flags = "--rules danish --players 4 --random-rules --reuse 2 --replay-size 3000 --widths 8,4 --monitor-games 0 --no-benchmark";
    sandbox.json(&format!("ludo train {flags} --games 30 --out run"));
    sandbox.json("ludo train --out run --resume --extend 30 --no-benchmark");
    sandbox.json("ludo train --config run/settings.toml --out whole --no-benchmark");
    assert!(sandbox.read("run/evaluator.safetensors") == sandbox.read("whole/evaluator.safetensors"));

    sandbox.write("near.toml", "board = \"danish\"\nteams = true");
    assert_eq!(sandbox.warnings("ludo match run@1 easy --rules near.toml --games 20"), "");
    assert!(sandbox.warnings("ludo match run@1 easy --rules classic --games 20").contains("was trained under"));
    sandbox.json("ludo self-play run --rules danish --players 4 --random-rules --games 30 --out set.safetensors");
    sandbox.json("ludo train --data set.safetensors --init run --monitor-games 0 --no-benchmark --out fitted");
    assert_eq!(sandbox.json("ludo export fitted --out fitted.safetensors")["random_rules"], true);
}

#[test]
fn a_specialist_plays_its_game_with_fewer_pieces_and_is_exported_for_them() {
    let sandbox = Sandbox::new();
    sandbox.write("three.toml", "pieces = 3");
    let command = "ludo match net@1 easy --rules three.toml --games 20";
    assert_eq!(sandbox.json(command)["agent_network"], "classic-2");
    assert_eq!(sandbox.warnings(command), "");
    assert_eq!(sandbox.json("ludo export net --rules three.toml --out three.safetensors")["rules"]["pieces"], 3);
    assert_eq!(sandbox.json("ludo export three.safetensors --out three.onnx")["rules"]["pieces"], 3);
    assert!(
        sandbox
            .warnings("ludo match three.safetensors@1 easy --rules classic --games 20")
            .contains("was trained under")
    );

    // Here a piece at home is not the same as a missing one.
    sandbox.write("first.toml", "pieces = 3\npieces_to_win = 2");
    assert_eq!(sandbox.json("ludo match net@1 easy --rules first.toml --games 2")["agent_network"], "any-ludo-2");
    for (name, inputs, warns) in [("plain", "places,turn", false), ("told", "places,turn,rules", true)] {
        sandbox.json(&format!("ludo train --inputs {inputs} --games 2 --monitor-games 0 --no-benchmark --out {name}"));
        let warnings = sandbox.warnings(&format!("ludo match {name}@1 easy --rules three.toml --games 20"));
        assert_eq!(warnings.contains("was trained under"), warns, "{name}");
    }
}
