//! Stored runs and data sets of every format version open, and go on.

use ludo_agents::Network;
use ludo_agents::network::Description;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_env::Players;
use ludo_eval::{Library, Silent};
use ludo_train::{DataSet, Overrides, Settings, Training, train};
use std::fs;
use std::path::Path;

fn copy_of(run: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(Path::new("tests/fixtures").join(run)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

fn numbers(network: &Network) -> Vec<f32> {
    network.weights().layers().flat_map(|layer| layer.weight).copied().collect()
}

fn distance(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| (one - other).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn a_half_finished_run_of_each_version_goes_on_from_its_weights() {
    for (run, games) in [("run-v1", 4000), ("run-v2", 400), ("run-v3", 400)] {
        let folder = copy_of(run);
        let rows_before = fs::read_to_string(folder.path().join("metrics.csv")).unwrap();
        let (latest, unfinished) = Library::load_with_progress(folder.path()).unwrap();
        assert_eq!((latest.description().hidden()[0].width, unfinished.unwrap().planned_games), (4, Some(games)));
        let rarely = Overrides::new().with("checkpoint_seconds", 100);
        let outcome = train(Some(folder.path()), &rarely, true, &Silent).unwrap();
        assert!((1..games).contains(&outcome.resumed_from_games) && outcome.games == games);

        let ended = Library::load(&outcome.evaluator).unwrap();
        assert_eq!(ended.description(), latest.description());
        let moved = distance(&numbers(&latest), &numbers(&ended));
        let size = distance(&numbers(&latest), &vec![0.0; numbers(&latest).len()]);
        assert!(0.0 < moved && moved < size, "{run} has moved by {moved} of {size}");
        // Each line has gained columns.
        let rows = fs::read_to_string(folder.path().join("metrics.csv")).unwrap();
        assert!(rows.lines().zip(rows_before.lines()).take(3).all(|(now, before)| now.starts_with(before)));
        assert_eq!(train(Some(folder.path()), &rarely, true, &Silent).unwrap().resumed_from_games, games);
    }
}

/// The platform's `exp` and `ln`, and its fused multiply-adds, decide the last bits.
#[test]
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64")),
    ignore = "the checksum is another platform's"
)]
fn a_half_finished_run_ends_with_the_weights_that_it_would_have_had() {
    let folder = copy_of("run-v3");
    let outcome = train(Some(folder.path()), &Overrides::new(), true, &Silent).unwrap();
    assert_eq!(Library::load(&outcome.evaluator).unwrap().checksum(), "crc32:af2e4ee2");
}

#[test]
fn a_finished_run_of_version_1_is_known_to_be_finished_and_is_extended() {
    let folder = copy_of("run-v1-finished");
    let stored = fs::read(folder.path().join("evaluator.safetensors")).unwrap();
    let unchanged = Overrides::new();
    let mut training = Training::new(&unchanged);
    training.out = Some(folder.path());
    training.resume = true;
    assert_eq!(training.run(&Library::new(&Silent)).unwrap().resumed_from_games, 128);
    assert_eq!(fs::read(folder.path().join("evaluator.safetensors")).unwrap(), stored);
    training.extend = Some(64);
    assert_eq!(training.run(&Library::new(&Silent)).unwrap().games, 192);
}

#[test]
fn settings_of_version_1_keep_their_meaning() {
    let version_1 = Overrides::new().with("format_version", 1);
    let usual = Settings::new(&version_1.clone().with("players", 3).with("second_width", 16)).unwrap();
    assert_eq!(usual.description().unwrap(), Description::with_v1_inputs(Players::THREE, 128, 16).unwrap());
    assert_eq!((usual.games, usual.first_lambda, usual.lambda, usual.learning_rate), (Some(70_000), 0.8, 0.8, 0.004));
    assert_eq!((usual.batch_size, usual.round_games, usual.round_rolls, usual.weight_decay), (1024, 64, 0, 0.03));
    assert!(usual.to_toml().starts_with("format_version = 3"));

    let folder = tempfile::tempdir().unwrap();
    let naming_net =
        version_1.with("init", "net@2").with("teacher", "net@2").with("seconds", 0.2).with("monitor_games", 0);
    let settings = train(Some(folder.path()), &naming_net, false, &Silent).unwrap().settings;
    assert_eq!([settings.init.unwrap(), settings.teacher.unwrap()], ["net-v1", "net-v1"]);
    assert_eq!((settings.target_depth, settings.games), (1, None));
}

#[test]
fn settings_of_version_2_keep_their_meaning() {
    let usual = Settings::new(&Overrides::new().with("format_version", 2)).unwrap();
    assert_eq!((usual.games, usual.difference_weight, usual.monitor_games), (Some(50_000), 1.0, 2000));
    assert_eq!((usual.widths, usual.learning_rate, usual.layer_rates), (vec![64, 32, 32], 0.005, vec![1.0, 0.5, 0.25]));
    let four = Settings::new(&Overrides::new().with("format_version", 2).with("players", 4)).unwrap();
    assert_eq!((four.lambda, four.explore, four.batch_size, four.round_rolls), (0.7, 0.0, 512, 64));
    let from_net = Settings::new(&Overrides::new().with("format_version", 2).with("init", "net")).unwrap();
    assert_eq!(from_net.learning_rate, 0.0002);
    let file = Path::new("tests/fixtures/run-v2/settings.toml");
    let migrated = Settings::new(&Overrides::from_file(file).unwrap()).unwrap().to_toml();
    let stored = fs::read_to_string(file).unwrap();
    let changed = Vec::from_iter(migrated.lines().filter(|line| !stored.contains(line)));
    assert_eq!(changed, ["format_version = 3", "difference_weight = 1.0", "beta_2 = 0.999"]);
}

/// It ended by the clock, and has no pace.
#[test]
fn a_finished_timed_run_of_version_2_is_known_to_be_finished_and_is_extended() {
    let folder = copy_of("run-v2-timed");
    let unchanged = Overrides::new();
    let mut training = Training::new(&unchanged);
    training.out = Some(folder.path());
    training.resume = true;
    let found = training.run(&Library::new(&Silent)).unwrap();
    assert!(found.games == found.resumed_from_games && !found.interrupted);
    training.extend_seconds = Some(0.1);
    assert_eq!(training.run(&Library::new(&Silent)).unwrap().settings.extended_from, [found.games]);
}

#[test]
fn stored_settings_are_written_back_as_they_were() {
    let file = Path::new("tests/fixtures/run-v3/settings.toml");
    let settings = Settings::new(&Overrides::from_file(file).unwrap()).unwrap();
    // The identity belongs to the run, and a new one gets its own.
    let stored = fs::read_to_string(file).unwrap().replace("run_id = \"crc32:5961f0d6\"\n", "");
    assert_eq!(settings.to_toml(), stored);
    assert_eq!(serde_json::from_value::<Settings>(serde_json::json!(settings)).unwrap(), settings);
}

#[test]
fn a_data_set_of_each_version_opens_whole() {
    for version in [1, 2] {
        let file = format!("tests/fixtures/samples-v{version}.safetensors");
        let data = DataSet::read(file.as_ref()).unwrap();
        assert_eq!((data.games(), data.len(), data.rules()), (2, 282, ludo_env::Rules::STARS));
        assert_eq!(data.moments().map(|moments| moments[281].game), (version == 2).then_some(1));
        assert_eq!(data.to_bytes(), fs::read(file).unwrap());
    }
}

/// Its teacher is the `net` of the run's own rules, where a new run would take the general network.
#[test]
fn a_stored_run_against_an_opponent_on_random_rules_goes_on_with_its_partners() {
    let (folder, stored) = (tempfile::tempdir().unwrap(), Path::new("tests/fixtures/run-v2-partners"));
    for name in ["settings.toml", "checkpoint.safetensors"] {
        fs::copy(stored.join(name), folder.path().join(name)).unwrap();
    }
    let no_changes = Overrides::new();
    let mut training = ludo_train::Training::new(&no_changes);
    training.out = Some(folder.path());
    training.resume = true;
    training.extend = Some(10);
    assert_eq!(training.run(&Library::new(&Silent)).unwrap().games, 20);
}

#[test]
fn stored_settings_that_fit_net_to_house_rules_fit_its_successor() {
    let fit = |widths: [i64; 3]| {
        let inputs = "places stacks exposure pairs threats attackers faces openings turn turn_order rules later_rules";
        let design = Overrides::new().with("inputs", Vec::from_iter(inputs.split(' '))).with("widths", widths.to_vec());
        let stored = design.with("format_version", 2).with("init", "net").with("rules", "casual");
        let folder = tempfile::tempdir().unwrap();
        ludo_train::train(Some(folder.path()), &stored.with("games", 1).with("monitor_games", 0), false, &Silent)
            .is_ok()
    };
    assert!(fit([96, 32, 32]));
    assert!(!fit([48, 32, 32]));
}

#[test]
fn a_stored_run_goes_on_with_a_net_that_has_been_trained_further() {
    // Any other network of a release can stand for the one that was replaced.
    const RELEASED: &str = "crc32:7c0aff86";
    let resumed_from = |partner: &str, earlier: &str| {
        let folder = tempfile::tempdir().unwrap();
        let small = Overrides::new().with("players", 4).with("width", 2).with("games", 1).with("monitor_games", 0);
        let settings = small.with("teacher", partner).with("opponent", format!("{partner}@1"));
        ludo_train::train(Some(folder.path()), &settings, false, &Silent).unwrap();
        let path = folder.path().join("checkpoint.safetensors");
        let mut checkpoint = TensorFile::from_bytes(&fs::read(&path).unwrap(), "ludo-rl checkpoint", 2).unwrap();
        checkpoint.set("partners", serde_json::json!([earlier, earlier]));
        fs::write(&path, checkpoint.to_bytes()).unwrap();
        ludo_train::train(Some(folder.path()), &Overrides::new(), true, &Silent)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert_eq!(resumed_from("net", RELEASED), Ok(()));
    assert!(resumed_from("net", "crc32:00000000").unwrap_err().contains("has changed"));
    assert!(resumed_from("../checkpoints/classic-4.safetensors", RELEASED).unwrap_err().contains("has changed"));
}
