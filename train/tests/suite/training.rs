//! Real training runs, at a small size.

use ludo_agents::{AgentSpec, Baseline, Lookahead, Search, Searcher};
use ludo_env::{Game, Players, Position, Rules};
use ludo_eval::Curves;
use ludo_eval::{Library, Match, Silent};
use ludo_train::{DataSet, Outcome, Overrides, Settings, train};
use std::fs;
use std::path::Path;
use std::sync::Arc;

fn short(games: i64) -> Overrides {
    Overrides::new().with("games", games).with("monitor_games", 0)
}

fn run(folder: &Path, overrides: &Overrides) -> Outcome {
    train(Some(folder), overrides, false, &Silent).unwrap()
}

/// The win rate at `@1` against `opponent`, over 6,000 games.
fn strength(folder: &Path, opponent: Baseline) -> f64 {
    let network = Library::load(folder).unwrap();
    let (rules, players) = (network.rules(), network.players());
    let agent = AgentSpec::searching("trained", Arc::new(network), Lookahead::GREEDY);
    Match::new(agent, opponent.spec(), rules, players).games(6000).unwrap().play(&Silent).unwrap().win_rate
}

#[test]
fn a_short_run_improves_on_its_start_and_logs_it() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &Overrides::new().with("games", 8000));
    let mut reader = csv::Reader::from_path(folder.path().join("metrics.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    let column = |name: &str| Vec::from_iter(rows.iter().filter_map(|row| row[name].parse::<f64>().ok()));
    let (rates, losses) = (column("win_rate"), column("loss"));
    assert!(rates[0] < 0.4 && rates[rates.len() - 1] > 0.52, "{rates:?}");
    assert!(losses[losses.len() - 1] < losses[0] - 0.05 && column("games").last() == Some(&8000.0));
    let stored = Settings::new(&Overrides::from_file(&folder.path().join("settings.toml")).unwrap()).unwrap();
    assert_eq!(stored, Settings::new(&Overrides::new().with("games", 8000)).unwrap());
}

#[test]
fn the_seed_alone_decides_the_weights() {
    let weights = |threads, seed: i64| {
        let (folder, pool) =
            (tempfile::tempdir().unwrap(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let overrides = short(300).with("seed", seed).with("players", 3).with("rules", "stars").with("reuse", 1.5);
        fs::read(pool.install(|| run(folder.path(), &overrides)).evaluator).unwrap()
    };
    assert!(weights(1, 5) == weights(4, 5) && weights(2, 5) != weights(2, 6));
}

#[test]
fn every_way_of_learning_learns() {
    let folder = tempfile::tempdir().unwrap();
    let quick = toml::Value::try_from(Rules::CLASSIC.with_pieces(2).unwrap()).unwrap();
    let game = Overrides::new().with("games", 3000).with("rules", quick);
    let from_scratch = game.clone().with("monitor_games", 0).with("batch_size", 256);
    let data = folder.path().join("games.safetensors");
    fs::write(&data, DataSet::play("../checkpoints/classic-2.safetensors", &game, &Silent).unwrap().to_bytes())
        .unwrap();
    let untrained =
        strength(&run(&folder.path().join("start"), &from_scratch.clone().with("games", 1)).folder, Baseline::Medium);
    for (name, overrides) in [
        ("deeper", from_scratch.clone().with("target_depth", 2)),
        ("teacher", from_scratch.clone().with("teacher", "../checkpoints/classic-2.safetensors").with("lambda", 0)),
        ("replay", from_scratch.clone().with("reuse", 3).with("replay_size", 20_000).with("explore", 0.3)),
        ("whole games", from_scratch.clone().with("round_rolls", 0).with("round_games", 64)),
        ("data", from_scratch.clone().with("data", data.to_str().unwrap())),
        ("version 1", from_scratch.clone().with("format_version", 1)),
        ("burn", from_scratch.clone().with("device", "flex")),
        ("init", from_scratch.clone().with("init", "net").with("games", 200)),
    ] {
        let trained = strength(&run(&folder.path().join(name), &overrides).folder, Baseline::Medium);
        assert!(trained > 0.51 && trained > untrained + 0.03, "{name}: {untrained} to {trained}");
    }
}

#[test]
fn inference_agrees_with_burn_on_every_shipped_network() {
    let games = [(Rules::CLASSIC, &Players::UP_TO_FOUR[..]), (Rules::STARS, &[Players::TWO, Players::FOUR])];
    for (rules, players) in games.into_iter().flat_map(|(rules, all)| all.iter().map(move |&players| (rules, players)))
    {
        let mut positions: Vec<Position> = Vec::new();
        for seed in 0..12 {
            let mut game = Game::new(rules.with_play_on(seed % 2 == 0), players, seed.into());
            while !game.is_over() {
                positions.push(*game.position());
                game.play(game.movable().iter().nth(game.rolls() % game.movable().len().max(1))).unwrap();
            }
        }
        for name in ["net", "net-v1"] {
            let network = Library::new(&Silent).network(name, rules, players).unwrap();
            assert_eq!((network.rules(), network.players()), (rules, players));
            for (position, expected) in positions
                .iter()
                .zip(ludo_train::Model::new(network.weights(), &burn::tensor::Device::flex()).win_chances(&positions))
            {
                let found = Search::new().evaluate(&*network, position, 0);
                assert!(
                    found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4),
                    "{found:?} is not {expected:?}"
                );
            }
        }
    }
}

#[test]
fn the_settings_describe_the_network_and_init_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    let design =
        short(20).with("inputs", "Places, turn").with("widths", "48,8,8").with("activation", "Clipped-ReLU,tanh");
    let first = run(&folder.path().join("first"), &design.with("width", 24));
    let expected =
        r#"{"board":"ludo","inputs":[{"group":"places","size":64},{"group":"turn","size":3}],"views":"seats","#
            .to_owned()
            + r#""layers":[{"width":24,"activation":"clipped_relu","residual":false},"#
            + r#"{"width":8,"activation":"tanh","residual":false},{"width":8,"activation":"relu","residual":true}]}"#;
    let second = run(&folder.path().join("second"), &short(20).with("init", first.folder.to_str().unwrap()));
    for outcome in [first, second] {
        assert_eq!(Library::load(&outcome.evaluator).unwrap().description().to_json(), expected);
    }
    let from_v1 = run(&folder.path().join("third"), &short(20).with("init", "net-v1"));
    assert!(Library::load(&from_v1.evaluator).unwrap().description().has_v1_inputs());
}

#[test]
fn a_layer_whose_rate_is_zero_keeps_its_weights() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = run(folder.path(), &short(20).with("init", "net").with("layer_rates", "0,1,0"));
    let before = Library::shipped(Rules::CLASSIC, Players::TWO).unwrap();
    let after = Library::load(&outcome.evaluator).unwrap();
    let kept =
        Vec::from_iter(before.weights().layers().zip(after.weights().layers()).map(|(before, after)| before == after));
    assert_eq!(kept, [true, false, false, true]);
}

#[test]
fn a_diverged_run_stops_and_writes_no_evaluator() {
    let folder = tempfile::tempdir().unwrap();
    let error = train(Some(folder.path()), &short(5000).with("learning_rate", 1e12), false, &Silent).unwrap_err();
    assert!(
        error.to_string().contains("diverged") && !folder.path().join(ludo_eval::run_files::EVALUATOR).exists(),
        "{error}"
    );
}

#[test]
fn wrong_settings_are_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    for (overrides, cause) in [
        (short(10).with("lamda", 0.5), "did you mean \"lambda\""),
        (short(10).with("lambda", f64::NAN), "lambda is NaN"),
        (short(10).with("width", 100_000), "1 to 1024"),
        (short(10).with("players", 7), "2 to 6 players"),
        (short(10).with("batch_size", "many"), "batch_size"),
        (short(0), "games is 0"),
        (short(10).with("format_version", 4), "upgrade"),
        (short(10).with("format_version", "2"), "without quotation marks"),
        (short(10).with("teacher", "expert"), "no win chances"),
        (short(10).with("teacher", "net@4"), "not @4"),
        (short(10).with("init", "net@2"), "drop the @2"),
        (short(10).with("init", "net").with("width", 7), "init can only add inputs"),
        (short(10).with("init", "net").with("activation", "relu"), "init can only add inputs"),
        (short(10).with("inputs", "places,thraets"), "did you mean \"threats\""),
        (short(10).with("inputs", "places,places"), "places twice"),
        (short(10).with("inputs", "v1"), "set views to mover"),
        (short(10).with("widths", "8,8,8,8,8,8,8"), "1 to 6 hidden layers"),
        (short(10).with("widths", "64,32,300"), "1 to 256"),
        (short(10).with("widths", "64,wide"), "widths"),
        (short(10).with("activation", "gelu"), "unknown activation"),
        (short(10).with("widths", 64).with("activation", "relu,relu"), "names 2 for 1 layers"),
        (short(10).with("layer_rates", "1,1,1,1,1"), "5 numbers for 4 layers"),
        (short(10).with("explore", 1.5), "explore is 1.5"),
        (short(10).with("reuse", 2).with("replay_size", 0), "replay_size is 0"),
        (short(10).with("device", "tpu"), "unknown device"),
    ] {
        let error = train(Some(&folder.path().join("run")), &overrides, false, &Silent).unwrap_err();
        assert!(
            error.is_wrong_call() && error.to_string().contains(cause) && !folder.path().join("run").exists(),
            "{error}"
        );
    }
}

#[test]
fn a_settings_file_reads_the_same_however_it_was_saved() {
    let (folder, clean) = (tempfile::tempdir().unwrap(), "games = 1e6\nrules = \"mine.toml\"\nlambda = 1\n");
    fs::write(folder.path().join("mine.toml"), "Play_On = TRUE # places\rBlocks = “Rebound”").unwrap();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n").replace("games", "GAMES"));
    for bytes in
        [clean.into(), windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_be_bytes).collect()]
    {
        fs::write(folder.path().join("run.toml"), bytes).unwrap();
        let settings = Settings::new(&Overrides::from_file(&folder.path().join("run.toml")).unwrap()).unwrap();
        assert_eq!((settings.games, settings.lambda), (Some(1_000_000), 1.0));
        assert_eq!(settings.rules, Rules::CLASSIC.with_play_on(true).with_blocks(ludo_env::Blocks::Rebound));
    }
}

#[test]
fn a_teachers_depth_is_the_depth_of_the_targets() {
    let folder = tempfile::tempdir().unwrap();
    let weights = |name: &str, overrides: Overrides| fs::read(run(&folder.path().join(name), &overrides).evaluator);
    let by_name = weights("by name", short(6).with("teacher", "net@2")).unwrap();
    assert!(by_name == weights("by setting", short(6).with("teacher", "net").with("target_depth", 2)).unwrap());
    assert!(by_name != weights("shallow", short(6).with("teacher", "net")).unwrap());
}

#[test]
fn a_run_from_a_network_takes_small_steps_unless_told_otherwise() {
    let rate = |overrides: Overrides| Settings::new(&overrides).unwrap().learning_rate;
    let from_net = Overrides::new().with("init", "net");
    assert_eq!(rate(Overrides::new()), 0.0035);
    assert_eq!(rate(from_net.clone()), 0.0002);
    assert_eq!(rate(from_net.with("learning_rate", 0.01)), 0.01);
}

#[test]
fn the_logged_learning_rate_has_its_warm_up() {
    let folder = tempfile::tempdir().unwrap();
    let constant = short(200).with("learning_rate", 0.01).with("final_learning_rate", 0.01);
    run(folder.path(), &constant.with("warm_up_steps", 100_000));
    let Curves { columns, rows, .. } = Curves::read(folder.path()).unwrap();
    let column = columns.iter().position(|name| name == "learning_rate").unwrap();
    let rates = Vec::from_iter(rows.iter().filter_map(|row| row[column]));
    assert!(!rates.is_empty() && rates.iter().all(|&rate| 0.0 < rate && rate < 1e-4), "{rates:?}");
}

#[test]
fn an_attacker_starts_as_net_and_learns_that_its_own_seat_is_the_stronger() {
    let folder = tempfile::tempdir().unwrap();
    for players in Players::UP_TO_FOUR {
        let start = Position::start(Rules::CLASSIC, players, 1);
        let values_after = |name: &str, changes: fn(Overrides) -> Overrides| {
            let overrides = changes(ludo_train::attacker("beginner", Rules::CLASSIC, players).unwrap());
            let attacker = Library::load(&run(&folder.path().join(format!("{name}{players}")), &overrides).folder);
            let attacker = Arc::new(attacker.unwrap());
            let as_seat_0 = Search::new().evaluate(&*attacker, &start.with_own_seat(0), 0);
            (as_seat_0, Searcher::new(attacker, Lookahead::GREEDY).evaluate(&start))
        };
        let nets = Search::new().evaluate(&*Library::shipped(Rules::CLASSIC, players).unwrap(), &start, 0);
        assert_eq!(values_after("idle", |settings| settings.with("games", 1).with("learning_rate", 0)), (nets, nets));
        let (as_seat_0, as_mover) = values_after("short", |settings| {
            settings.with("games", 300).with("warm_up_steps", 0).with("learning_rate", 0.003)
        });
        assert!(as_seat_0[0] > nets[0] + 0.03 && as_mover[1] > nets[1] + 0.03, "{nets:?} {as_seat_0:?} {as_mover:?}");
    }
}

#[test]
fn learning_against_an_opponent_beats_it_more_often_than_self_play_does() {
    let folder = tempfile::tempdir().unwrap();
    let wins = |name: &str, overrides: Overrides| {
        strength(&run(&folder.path().join(name), &overrides).folder, Baseline::Medium)
    };
    let by_self_play = wins("self-play", short(12_000));
    let as_best_response = wins("opponent", short(12_000).with("opponent", "medium"));
    assert!(as_best_response > by_self_play && by_self_play > 0.65, "{as_best_response} and {by_self_play}");
}

#[test]
fn as_a_judge_a_network_that_knows_its_seat_favours_none() {
    let folder = tempfile::tempdir().unwrap();
    let overrides = ludo_train::attacker("beginner", Rules::CLASSIC, Players::TWO).unwrap();
    run(folder.path(), &overrides.with("games", 300).with("warm_up_steps", 0).with("learning_rate", 0.003));
    let name = format!("{}@1", folder.path().display());
    let mut judge = Library::new(&Silent).judge(Some(&name), Rules::CLASSIC, Players::TWO).unwrap();
    let position = Position::from_steps(Rules::CLASSIC, &[[-1, 0, 17, 30]; 2], 0, 0).unwrap();
    let roll = ludo_env::Roll::ALL[2];
    assert!((judge.evaluate(&position)[0] - 0.5).abs() < 0.1);
    for played in position.options().moves(roll) {
        assert_eq!(judge.move_values(&position, roll)[played.piece], Some(judge.evaluate(&played.position)));
    }
}

#[test]
fn a_run_adds_the_inputs_that_it_needs_and_resumes_with_the_same_call() {
    let folder = tempfile::tempdir().unwrap();
    let plain = short(4).with("inputs", "places");
    for (name, overrides, added) in [
        ("tries", plain.clone().with("rules", "german"), "turn_order"),
        ("opponent", plain.clone().with("opponent", "easy"), "own_seat"),
        (
            "random",
            plain.with("random_rules", true),
            "turn_order rules later_rules safe_squares blocks must_capture has_captured",
        ),
    ] {
        let outcome = run(&folder.path().join(name), &overrides);
        assert_eq!(outcome.settings.inputs.join(" "), format!("places {added}"));
        assert_eq!(train(Some(&outcome.folder), &overrides, true, &Silent).unwrap().resumed_from_games, 4);
    }
}

#[test]
fn numbers_and_times_may_be_in_quotation_marks() {
    let typed = Overrides::new().with("players", "4").with("lambda", " 0.5").with("residual", "False");
    let settings = Settings::new(&typed.with("seconds", "8h").with("checkpoint_seconds", "90")).unwrap();
    assert_eq!((settings.players, settings.lambda, settings.residual), (Players::FOUR, 0.5, false));
    assert_eq!((settings.seconds, settings.checkpoint_seconds), (Some(28_800.0), 90.0));
}
