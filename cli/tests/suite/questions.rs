//! The commands that answer a question: on a position, on rules, on players and their dice, and on methods.

use crate::common::{SMALL, Sandbox, interrupt};
use serde_json::{Value, json};

const POSITION: &str = r#"{"pieces": [[-1, 8, 30, 56], [-1, -1, 1, 37]], "turn": 0}"#;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn holds(interval: &Value, value: &Value) -> bool {
    (interval[0].as_f64().unwrap() - 1e-6..=interval[1].as_f64().unwrap() + 1e-6).contains(&value.as_f64().unwrap())
}

#[test]
fn a_position_is_valued_as_the_analysis_of_its_game_values_it() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo match easy hard --rules german --players 3 --games 3 --record games.jsonl");
    let analysis = sandbox.json("ludo analyse games.jsonl");
    let choice = &analysis["choices"][9];
    sandbox.write(
        "moment.json",
        sandbox.json(&format!("ludo replay games.jsonl --roll {}", choice["number"])).to_string(),
    );
    let found = sandbox.json("ludo position moment.json --svg moment.svg");
    assert!(list(&found["win"]).len() == 3 && list(&found["moves"]).len() > 1 && found.get("intervals").is_none());
    for judged in list(&found["moves"]) {
        let of_analysis = &choice["win_chances"][judged["piece"].as_u64().unwrap() as usize];
        assert_eq!(judged["win"].as_f64().unwrap() as f32, of_analysis.as_f64().unwrap() as f32);
    }
    assert!(sandbox.read("moment.svg").starts_with(b"<svg"));

    sandbox.write("again.json", found.to_string());
    let rolled = sandbox.json("ludo position again.json --rollouts 20 --threads 2");
    assert_eq!(rolled, sandbox.json("ludo position moment.json --rollouts 20 --threads 1"));
    let is_within =
        |judged: &Value| holds(&judged["interval"], &judged["win"]) && holds(&judged["lost_interval"], &judged["lost"]);
    assert!(list(&rolled["moves"]).iter().all(is_within) && holds(&rolled["intervals"][2], &rolled["win"][2]));
    sandbox.refuses("ludo position moment.json --rules stars", 2, "leave out the other rules");
}

#[test]
fn a_position_says_why_and_refuses_what_cannot_be() {
    let sandbox = Sandbox::new();
    assert!(sandbox.text(&format!("ludo position '{POSITION}' --roll 3"), "").contains("piece 1: captures"));
    let waiting = r#"{"pieces": [[-1, -1], [5, 56]], "turn": 0, "rules": {"pieces": 2}, "roll": 2}"#;
    assert!(
        sandbox.text(&format!("ludo position '{waiting}' --rollouts 3"), "").contains("no move: entering takes a six")
    );
    let ended = r#"{"pieces": [[56, 56, 56, 56], [5, 9, 56, 56]], "turn": 0}"#;
    assert_eq!(sandbox.json(&format!("ludo position '{ended}' --rollouts 3"))["win"], json!([1.0, 0.0]));
    sandbox.json("ludo match easy hard --games 2 --record games.jsonl");
    sandbox.write("game.json", sandbox.read("games.jsonl").split(|&byte| byte == b'\n').next().unwrap());
    for (line, status, cause) in [
        (format!("position '{POSITION}' --roll 7"), 2, "a roll is 1 to 6"),
        (format!("position '{POSITION}' --players 3"), 2, "it has 2 seats"),
        (format!("position '{POSITION}' --judge expert"), 2, "no win chances"),
        (format!("position '{}'", POSITION.replace("30", "57")), 2, "at step 57"),
        (format!("position '{}'", POSITION.replace("turn", "trun")), 2, "did you mean \"turn\""),
        (format!("position '{ended}' --roll 1"), 2, "the game is over"),
        (format!("match easy hard --position '{ended}'"), 2, "has won"),
        (format!("play --position '{ended}'"), 2, "the game is over"),
        (format!("play human easy hard --position '{POSITION}'"), 2, "the position has 2"),
        ("position missing.json".to_owned(), 2, "there is no file"),
        ("position game.json".to_owned(), 1, "ludo replay"),
    ] {
        sandbox.refuses(&format!("ludo {line}"), status, cause);
    }
}

#[test]
fn ctrl_c_gives_the_rollouts_or_the_games_so_far() {
    let sandbox = Sandbox::new();
    let stopped = |line: &str| {
        let mut child = sandbox.start(line);
        // The first line of progress comes after some seconds of play.
        let mut said = std::io::BufReader::new(child.stderr.take().unwrap());
        assert!(std::io::BufRead::lines(&mut said).any(|line| line.unwrap().contains(" left")));
        interrupt(child)
    };
    let found = stopped(&format!("ludo position '{POSITION}' --roll 3 --rollouts 1000000 --json"));
    assert!(
        found["interrupted"] == true
            && found["rollouts"].as_u64() > Some(0)
            && found["moves"][0]["interval"].is_array()
    );
    let found = stopped("ludo rules classic --games 100000000 --json");
    assert!(found["interrupted"] == true && found["games"].as_u64() > Some(0) && found["skill"].is_null());
}

#[test]
fn matches_and_games_begin_at_a_position() {
    let sandbox = Sandbox::new();
    let position = json!({"pieces": [[50, 56], [-1, 3], [-1, -1]], "turn": 0, "sixes": 0});
    sandbox.write("late.json", json!({"position": position, "rules": {"pieces": 2}}).to_string());
    let report = sandbox.json("ludo match easy hard medium --position late.json --games 300 --record games.jsonl");
    assert!(report["position"] == position && report["win_rate_by_seat"][0].as_f64() > Some(0.9));
    assert_eq!(list(&report["everyone"]).iter().map(|entrant| entrant["wins"].as_u64().unwrap()).sum::<u64>(), 300);
    sandbox.text("ludo play human easy --position late.json --save played.jsonl", "q\n");
    for file in ["games.jsonl", "played.jsonl"] {
        assert_eq!(sandbox.json(&format!("ludo replay {file} --roll 0"))["position"], position);
    }
    let six = sandbox.text("ludo match easy hard medium fast random beginner --games 6", "");
    assert!(six.contains("6 players") && six.lines().any(|line| line.starts_with("beginner ")));
}

#[test]
fn rules_are_listed_explained_and_set_side_by_side() {
    let sandbox = Sandbox::new();
    assert_eq!(list(&sandbox.json("ludo rules")["presets"]).len(), ludo_env::Rules::PRESETS.len());
    sandbox.write("house.toml", "preset = 'stars'\narm_length = 5");
    let both = sandbox.json("ludo rules stars --vs house.toml --games 300 --threads 2");
    let alone = sandbox.json("ludo rules house.toml --games 300 --threads 1");
    assert!(["rolls", "choices", "starter", "skill", "words"].iter().all(|key| both["vs"][key] == alone[key]));
    assert!(both["changes"]["rolls"]["interval"][1].as_f64() < Some(0.0) && both["skill"]["agent"] == "hard");
    assert_eq!(sandbox.json("ludo rules stars --games 20")["skill"]["agent"], "net@1");
    let text = sandbox.text("ludo rules stars --vs house.toml --games 20", "");
    assert!(text.contains("The ring has 44 squares") && text.matches("A capture gives another roll").count() == 1);
    sandbox.refuses("ludo rules german --players 6", 2, "clashes");
    sandbox.refuses("ludo rules stars --games 1", 2, "2 to");
    sandbox.refuses("ludo rules strs", 2, "did you mean \"stars\"");
}

#[test]
fn the_table_of_players_names_a_bad_game_and_goes_on() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("ludo match random net@1 --games 6 --record good.jsonl");
    let good = String::from_utf8(sandbox.read("good.jsonl")).unwrap().replace("\"random\"", "\"=SUM(A1)\"");
    let first = good.lines().next().unwrap();
    sandbox.write("games.jsonl", format!("{}\n\n{}\n{good}", first.replacen("null", "3", 1), &first[..200]));
    let line = "ludo analyse games.jsonl --all --judge net@1";
    let found = sandbox.json(line);
    assert_eq!([&found["games"], &found["games_in_file"], &found["skipped"][1]["line"]], [6, 8, 3]);
    assert!(sandbox.warnings(line).contains("game 1, line 1: the move at roll"));
    let [best, worst] = list(&found["sides"]) else { panic!("two players") };
    assert!(
        best["agent"] == "net@1" && best["mistakes"] == 0 && worst["games"] == 6 && worst["wins"] == report["wins"]
    );
    assert!(holds(&json!([0.001, 1]), &worst["dice"]["p_value"]));

    let mistake = &worst["worst"][0];
    let game = sandbox.json(&format!("ludo analyse games.jsonl --game {} --judge net@1", mistake["game"]));
    assert!(list(&game["choices"]).iter().any(|choice| choice["position"] == mistake["position"]));
    sandbox.refuses("ludo analyse games.jsonl --game 2", 1, "line 3: the line is cut off");
    let csv = sandbox.text(&format!("{line} --csv"), "");
    assert!(csv.lines().count() == 3 && csv.lines().last().unwrap().starts_with("'=SUM(A1),6,6,"));

    sandbox.write("board.toml", "arm_length = 4");
    sandbox.json("ludo match easy hard --rules board.toml --games 2 --record small.jsonl");
    sandbox.refuses("ludo analyse small.jsonl --all", 2, "ludo train");
    sandbox.write("mixed.jsonl", [sandbox.read("small.jsonl"), sandbox.read("good.jsonl")].concat());
    assert_eq!(list(&sandbox.json("ludo analyse mixed.jsonl --all --judge net@1")["skipped"]).len(), 2);
    sandbox.write("noise.jsonl", "no game\n".repeat(1000));
    sandbox.refuses("ludo analyse noise.jsonl --all", 1, "line 1: this is not a game record");
}

/// As a person would type it: with `from` only where there was a choice.
fn spreadsheet(records: &[u8]) -> String {
    let mut text = "Game,Player,Seat,Roll,From,Note\n".to_owned();
    for (game, line) in std::str::from_utf8(records).unwrap().lines().enumerate() {
        let record = ludo_env::Record::from_line(line).unwrap();
        for ply in record.game.plies() {
            let chosen = ply.piece.filter(|_| ply.position.options().choices(ply.roll).len() > 1);
            let from = chosen
                .map_or(String::new(), |piece| ply.position.pieces(ply.position.moving_side())[piece].to_string());
            let seat = ply.position.turn();
            text += &format!("g{game},player {seat},{seat},{},{},\n", ply.roll, from.replace("-1", "Yard"));
        }
    }
    text
}

#[test]
fn a_spreadsheet_gives_the_games_that_it_was_typed_from() {
    let sandbox = Sandbox::new();
    sandbox.write("teams.toml", "preset = 'master'\nteams = true");
    for (rules, players) in [("classic", 3), ("german", 2), ("parchis", 4), ("teams.toml", 4)] {
        sandbox.json(&format!(
            "ludo match easy hard --rules {rules} --players {players} --games 2 --record {rules}.jsonl"
        ));
        let typed = spreadsheet(&sandbox.read(&format!("{rules}.jsonl")));
        sandbox.write("sheet.csv", format!("\u{feff}{}", typed.replace(',', ";").replace('\n', "\r\n")));
        let imported = sandbox.json(&format!("ludo import sheet.csv --rules {rules} --out {rules}-again.jsonl"));
        assert_eq!(imported["finished"], imported["games"]);
        assert_eq!(spreadsheet(&sandbox.read(&format!("{rules}-again.jsonl"))), typed);
    }
    sandbox.refuses("ludo import sheet.csv --rules teams.toml --out german.jsonl", 2, "german.jsonl");

    let start = "Friday evening\ngame,player,roll,from\n1,me,6\n,me,6,yard\n,me,2,0\n,app,1\n";
    for (more, cause) in [
        ("2,me,1\n,app,6\n,me,2\n", "line 9: it is the turn of app, not me"),
        ("2,me,1\n,app,6\n,app,6\n", "line 9: a 6 has several moves here"),
        ("2,me,1\n,app,6\n,app,3,9\n", "line 9: that is no move with a 3"),
        ("2,me,1\n,app,2,yard\n", "line 8: a 2 has no move here: entering takes a six"),
        ("2,me,1\n,app,six\n", "line 8: its roll is \"six\""),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("sheet.csv", format!("{start}{more}"));
        assert!(
            sandbox.warnings("ludo import sheet.csv --out games.jsonl").contains(&format!("game 2, {cause}")),
            "{cause}"
        );
        assert_eq!(sandbox.json("ludo replay games.jsonl")["position"]["pieces"][0], json!([2, 0, -1, -1]));
    }
    sandbox.write("other.csv", "a,b\n1,2\n");
    sandbox.refuses("ludo import other.csv --out other.jsonl", 1, "no header with the columns player and roll");
}

#[test]
fn dice_that_repeat_are_named_and_every_player_is_tested() {
    let sandbox = Sandbox::new();
    sandbox.json("ludo match easy hard --games 2 --record one.jsonl");
    sandbox.json("ludo match random medium --games 2 --record other.jsonl");
    sandbox.write("joined.jsonl", [sandbox.read("one.jsonl"), sandbox.read("other.jsonl")].concat());
    let joined = sandbox.json("ludo analyse joined.jsonl --all --judge net@1");
    assert!(
        joined["repeats"] == 0 && list(&joined["sides"]).iter().all(|side| side["dice"]["rolls"].as_u64() > Some(50))
    );

    let typed = spreadsheet(&sandbox.read("one.jsonl"));
    sandbox.write("twice.csv", format!("{typed}{}", typed.replace("\ng", "\nagain ").replace("player ", "PLAYER ")));
    sandbox.json("ludo import twice.csv --out twice.jsonl");
    let twice = sandbox.json("ludo analyse twice.jsonl --all --judge net@1");
    assert!(twice["repeats"] == 2 && list(&twice["sides"]).len() == 2 && twice["sides"][0]["even_share"] == 0.5);
    assert!(!sandbox.text("ludo analyse twice.jsonl --all --judge net@1", "").contains("no sign"));
}

#[test]
fn compare_takes_one_run_or_named_groups() {
    let sandbox = Sandbox::new();
    for seed in 1..=4 {
        let monitored = SMALL.replace("--monitor-games 0", "--monitor-games 20");
        sandbox.json(&format!("ludo train {monitored} --games 400 --seed {seed} --out runs/usual-{seed}"));
    }
    let single = sandbox.json("ludo compare runs/usual-1 --opponent easy --games 40 --plot one.svg");
    let [group] = list(&single["groups"]) else { panic!("one group") };
    assert!(group["name"] == "usual-1" && group["interval"] == group["runs"][0]["interval"]);
    assert!(single["curve_opponent"] == "hard" && list(&group["by_games"]).len() > 3);

    let line = "ludo compare runs/usual-1 runs/usual-2 --vs runs/usual-3 runs/usual-4 --opponent easy --games 40";
    assert_eq!(sandbox.json(line)["groups"][1]["name"], "group 2");
    let csv = sandbox.text(&format!("{line} --names '=ours,<theirs>' --csv --plot two.svg"), "");
    for start in [
        "group,'=ours,,easy",
        "lead_of_first,<theirs>,",
        "run,<theirs>,runs/usual-4,easy,400",
        "curve,'=ours,,hard,400",
    ] {
        assert!(csv.lines().any(|row| row.starts_with(start)), "{start}: {csv}");
    }
    let plot = String::from_utf8(sandbox.read("two.svg")).unwrap();
    assert!(plot.contains("&lt;theirs&gt; (2 runs)") && plot.matches("<polygon").count() == 4);
    sandbox.refuses(&format!("{line} --names a,b,c"), 2, "3 names for 2 groups");
}
