//! Learning from a stored data set.

use ludo_agents::network::tensor_file::TensorFile;
use ludo_eval::Silent;
use ludo_eval::files::{Kind, Output};
use ludo_train::{DataSet, Overrides, train};
use std::fs;

const SAMPLE: &str = "tests/fixtures/samples-v2.safetensors";

#[test]
fn a_data_set_gives_a_run_its_game_and_its_length() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("games.safetensors");
    let game = Overrides::new().with("players", 4).with("rules", "stars").with("games", 30);
    fs::write(&file, DataSet::play("net-v1", &game, &Silent).unwrap().to_bytes()).unwrap();
    let overrides = Overrides::new().with("data", file.to_str().unwrap()).with("monitor_games", 0);
    let run = folder.path().join("run");
    let outcome = train(Some(&run), &overrides, false, &Silent).unwrap();
    assert_eq!((outcome.games, outcome.settings.players.count()), (30, 4));
    assert_eq!(outcome.settings.rules, ludo_env::Rules::STARS);

    let refusal =
        |overrides: Overrides| train(Some(&folder.path().join("other")), &overrides, false, &Silent).unwrap_err();
    assert!(refusal(overrides.clone().with("players", 2)).to_string().contains("has 4 players under the rules"));
    assert!(refusal(overrides.clone().with("teacher", "net")).to_string().contains("without a teacher"));
    assert!(refusal(overrides.clone().with("explore", 0.3)).to_string().contains("explore"));
    let evaluator = outcome.evaluator.to_str().unwrap();
    assert!(refusal(overrides.with("data", evaluator)).to_string().contains("is no data set"));
    assert!(Output::claim(&outcome.evaluator, Kind::DataSet).is_err() && Output::claim(&file, Kind::DataSet).is_ok());

    fs::write(&file, DataSet::play("net-v1", &game.with("seed", 1), &Silent).unwrap().to_bytes()).unwrap();
    let resumed = train(Some(&run), &Overrides::new(), true, &Silent);
    assert!(resumed.unwrap_err().to_string().contains("the data set has changed"));
}

#[test]
fn a_whole_file_with_wrong_samples_is_refused_with_the_cause() {
    let refusal = |change: &dyn Fn(&mut TensorFile)| {
        let mut contents = TensorFile::from_bytes(&fs::read(SAMPLE).unwrap(), "ludo-rl samples", 2).unwrap();
        change(&mut contents);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, contents.to_bytes()).unwrap();
        DataSet::read(file.path()).unwrap_err().to_string()
    };
    assert!(refusal(&|file| file.bytes.get_mut("pieces").unwrap().1[17] = 57).contains("position 2 is wrong"));
    assert!(refusal(&|file| file.bytes.get_mut("turn").unwrap().1[0] = 2).contains("turn is 2"));
    assert!(refusal(&|file| file.tensors.get_mut("targets").unwrap().1[3] = f32::NAN).contains("do not add up"));
    assert!(refusal(&|file| drop(file.bytes.remove("sixes"))).contains("lacks the tensor sixes"));
    assert!(refusal(&|file| file.bytes.get_mut("move").unwrap().1[0] = 4).contains("its move is 4"));
    assert!(refusal(&|file| file.bytes.get_mut("roll").unwrap().1[0] = 7).contains("not 7"));
    assert!(refusal(&|file| file.tensors.get_mut("game").unwrap().1[0] = -1.0).contains("its game is -1"));
    assert!(refusal(&|file| file.set("games", 0)).contains("from 0 games"));
    assert!(refusal(&|file| file.set("format_version", 3)).contains("upgrade"));
}

#[test]
fn more_games_than_a_file_holds_are_refused_early() {
    let error = DataSet::play("net-v1", &Overrides::new().with("games", 10_000_000), &Silent).unwrap_err();
    assert!(error.to_string().contains("ask for fewer"), "{error}");
}
