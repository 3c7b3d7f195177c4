//! A figure is about what the user asked for, or there is a warning or a refusal.

use crate::common::{LUDO, Sandbox};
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
fn edited_counts_are_refused_or_played_again() {
    let sandbox = Sandbox::new();
    let tournament = "ludo tournament beginner medium easy --games 100 --state state.json";
    let truth = sandbox.json(tournament)["matches"].take();
    let mut state: Value = serde_json::from_slice(&sandbox.read("state.json")).unwrap();
    state["tallies"].as_array_mut().unwrap().reverse();
    sandbox.write("state.json", state.to_string());
    sandbox.refuses(tournament, 1, "its counts are");

    // Version 1 has no checksum. Here a long match has one roll too many.
    let long = tournament.replace("100", "2000");
    let mut state: Value =
        serde_json::from_slice(include_bytes!("../../../eval/tests/fixtures/tournament-v1.json")).unwrap();
    sandbox.write("state.json", state.to_string());
    assert_eq!(sandbox.json(tournament)["matches"], truth);
    let truth = sandbox.json(&long.replace("state.json", "long.json"))["matches"].take();
    state["tournament"]["games"] = 2000.into();
    state["tallies"] = serde_json::from_slice::<Value>(&sandbox.read("long.json")).unwrap()["tallies"].take();
    state["tallies"][0]["rolls"] = (state["tallies"][0]["rolls"].as_u64().unwrap() + 1).into();
    sandbox.write("state.json", state.to_string());
    assert_eq!(sandbox.json(&long)["matches"], truth);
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
    sandbox.write("two.toml", "pieces = \"2\"");
    sandbox.json("ludo match easy hard --games 2 --record games.jsonl");
    for (line, cause) in [
        ("ludo export run --players 4 --out x.onnx", "trained for 2 players"),
        ("ludo export run --rules stars --out x.onnx", "under the rules \"classic\""),
        ("ludo export net@2 --out x.onnx", "drop the @2"),
        ("ludo export net --seed 3 --out x.onnx", "unexpected argument '--seed'"),
        ("ludo export net --format onnx --out x.safetensors", "end its name in .onnx"),
        ("ludo compare run --vs run --plot s.pdf", "end its name in .svg"),
        ("ludo replay games.jsonl --svg s.png", "end its name in .svg"),
        ("ludo solve --pieces 1 --rules two.toml", "--pieces is 1 and two.toml has pieces = 2"),
        ("ludo train --resume --out run --seconds 40", "hint: --resume --extend G"),
        ("ludo train --seconds soon", "such as 90, or 30m, or 8h"),
        ("ludo train --teacher net@4", "not @4"),
        ("ludo play easy easy easy --players 2", "3 seats are named"),
    ] {
        sandbox.refuses(line, 2, cause);
    }
    for (line, flag) in [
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
    #[cfg(unix)]
    assert!(sandbox.text("ludo analyse /dev/stdin --all", &game).starts_with("1 game, "));

    sandbox.write("codes.jsonl", game.replace("easy", r"\u001b[2J"));
    let output = sandbox.run("ludo play --resume codes.jsonl", b"");
    assert!(!output.status.success() && !output.stderr.contains(&0x1b));
}

#[test]
fn a_limit_is_named_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.refuses("ludo match easy easy --move-seconds 1e7", 2, "at most a million");
}

#[test]
#[cfg(target_os = "linux")]
fn too_many_threads_are_refused_wherever_in_a_threads_start_the_memory_ends() {
    let sandbox = Sandbox::new();
    // A thread takes a little over 2 MiB, the last few pages of it only once it runs.
    for kib in (1_500_000..1_502_200).step_by(8) {
        let capped = format!("sh -c 'ulimit -v {kib}; exec \"$0\" match easy easy --threads 1024' '{LUDO}'");
        sandbox.refuses(&capped, 1, "the system allows only");
    }
}

#[test]
fn a_team_has_its_luck_once() {
    let sandbox = Sandbox::new();
    sandbox.write("teams.toml", "teams = true\npieces = 2");
    sandbox.json("ludo match hard easy --rules teams.toml --games 2 --record games.jsonl");
    let first_game = String::from_utf8(sandbox.read("games.jsonl")).unwrap().lines().next().unwrap().to_owned();
    sandbox.write("one.jsonl", first_game);
    let [by_seat, by_agent] =
        ["", "--all"].map(|flag| sandbox.json(&format!("ludo analyse one.jsonl --judge net@1 {flag}")));
    for side in 0..2 {
        let seat = &by_seat["sides"][side];
        let team = by_agent["sides"].as_array().unwrap().iter().find(|team| team["agent"] == seat["agent"]).unwrap();
        assert!(team["luck"] == seat["luck"] && team["choices"].as_u64() > seat["choices"].as_u64());
    }
}

#[test]
fn each_vs_begins_a_group() {
    let sandbox = Sandbox::new();
    (0..6).for_each(|seed| sandbox.train(&format!("r{seed}"), &format!("--seed {seed}")));
    let compare =
        |groups: &str| sandbox.json(&format!("ludo compare {groups} --opponent easy --games 100 --plot s.svg"));
    let (pair, all) = (compare("r0 r1 --vs r4 r5 --names a,c"), compare("r0 r1 --vs r2 r3 --vs r4 r5 --names a,b,c"));
    assert_eq!(all["groups"].as_array().unwrap().len(), 3);
    assert_eq!(all["groups"][2], pair["groups"][1]);
    assert_eq!([&pair["groups"][0]["mean"], &pair["groups"][1]["mean"]], [&pair["means"][0], &pair["means"][1]]);
    assert_eq!(all["groups"][2]["lead_of_first"]["interval"], pair["interval"]);
    assert!(all.get("difference").is_none() && pair["vs"][0]["run"] == "r4");
    assert_eq!(String::from_utf8(sandbox.read("s.svg")).unwrap().matches("(2 runs)").count(), 3);
}

#[test]
fn each_elo_says_which_rate_it_is_from() {
    let (sandbox, line) = (Sandbox::new(), "ludo match net@1 hard --games 200 --luck-adjusted");
    let report = sandbox.json(line);
    let [adjusted, plain] = [&report["luck_adjusted"], &report].map(|figures| {
        let elo = figures["elo"].as_f64().unwrap();
        assert!((elo - ludo_eval::statistics::elo(figures["win_rate"].as_f64().unwrap(), 1)).abs() < 1e-6);
        format!("{elo:+.1} ± {:.1}", figures["elo_margin"].as_f64().unwrap())
    });
    assert!(sandbox.text(line, "").contains(&format!("{adjusted} luck-adjusted, {plain} from the plain win rate")));
}

#[test]
fn each_row_of_the_metrics_says_what_it_measured() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo train --games 1000 --widths 4,4 --monitor-games 20 --no-benchmark --out run");
    sandbox.json("ludo train --resume --out run --extend 50 --monitor-opponent net@1 --no-benchmark");
    let curves = ludo_eval::Curves::read(&sandbox.path("run")).unwrap();
    for (row, (games, rate)) in curves.column("games").zip(curves.column("win_rate")).enumerate() {
        let opponent = if games > Some(1000.0) { "net@1" } else { "hard" };
        assert_eq!(curves.label("win_rate_opponent", row), rate.map(|_| opponent));
    }
    assert_eq!(curves.label("win_rate_opponent", curves.rows.len() - 1), Some("net@1"));
    assert!(curves.column("mean_rolls").flatten().all(|rolls| (80.0..600.0).contains(&rolls)));
}

#[test]
fn a_record_is_analysed_from_its_start_and_no_key_is_passed_over() {
    let sandbox = Sandbox::new();
    let start = r#"{"pieces":[[30,50,56,56],[2,10,56,56]],"turn":1,"sixes":0}"#;
    let record = |key: &str| {
        let opening = r#""format":"ludo-rl record","format_version":1,"rules":"classic","agents":["a","b"]"#;
        format!(r#"{{{opening},"{key}":{start},"rolls":[2],"moves":[1]}}"#)
    };
    sandbox.write("start.jsonl", record("start"));
    assert_eq!(sandbox.json("ludo analyse start.jsonl")["choices"][0]["position"].to_string(), start);
    sandbox.write("position.jsonl", record("position"));
    sandbox.refuses("ludo analyse position.jsonl", 1, "unknown field `position`");
    sandbox.write("twice.json", format!("[{}]", record("start").replace(r#""rolls""#, r#""moves":[0],"rolls""#)));
    sandbox.refuses("ludo analyse twice.json", 1, "\"moves\" is given twice");
    sandbox.write("log.csv", "seat,roll,piece\n0,6,0\n");
    sandbox.refuses("ludo analyse log.csv", 1, "docs/formats.md");
}

#[test]
fn human_is_a_person_in_every_command() {
    let sandbox = Sandbox::new();
    sandbox.train("human", "");
    sandbox.refuses("ludo match human easy", 2, "write ./human");
    assert_eq!(sandbox.json("ludo match ./human@1 easy --games 2")["games"], 2);
    assert!(sandbox.warnings("ludo play human easy").contains("human is taken as a person"));
}

#[test]
fn games_that_draw_their_rules_are_judged_by_a_network_that_sees_them() {
    let sandbox = Sandbox::new();
    sandbox.write("one.toml", "pieces = 1");
    sandbox.train("run", "");
    let general = sandbox.json("ludo export net --rules casual --out general.safetensors");
    assert_eq!(general["random_rules"], true);
    let samples = |agent: &str| {
        sandbox.json(&format!("ludo self-play {agent} --rules classic --random-rules --games 8 --out set.safetensors"));
        ludo_train::DataSet::read(&sandbox.path("set.safetensors")).unwrap().samples().to_vec()
    };
    assert!(samples("net") == samples("general.safetensors"));
    for line in [
        "self-play run --out x",
        "self-play exact --rules one.toml --out x",
        "self-play net-v1 --out x",
        "train --teacher run",
        "train --opponent run",
    ] {
        sandbox.refuses(&format!("ludo {line} --random-rules"), 2, "knows only its own rules");
    }
    sandbox.refuses("ludo train --init net-v1 --random-rules", 2, "cannot tell the network each game's rules");

    sandbox.write("printed.toml", sandbox.text("ludo train --print-config", ""));
    for (name, flags) in [("a", "--init net"), ("b", "--init run"), ("c", "--config printed.toml")] {
        sandbox.json(&format!(
            "ludo train {flags} --random-rules --games 10 --monitor-games 0 --no-benchmark --out {name}"
        ));
        let network = ludo_eval::Library::load(&sandbox.path(name)).unwrap();
        assert!(network.is_general() && network.description().to_json().contains("later_rules"), "{flags}");
    }
    let sprints = sandbox.json("ludo match a@1 medium --rules sprint --games 400");
    assert!(sprints["interval"][0].as_f64() > Some(0.45), "{sprints}");
}
