//! What earlier releases stored still opens, and still trains what it did.
//!
//! The checksums of version 1 come from the first release's binary. They depend on the platform's `exp` and `ln`,
//! and on fused multiply-adds.

use ludo_eval::{Library, Silent};
use ludo_train::{DataSet, Outcome, Overrides, Settings, train};
use std::fs;
use std::path::Path;

fn assert_checksum(outcome: &Outcome, expected: &str) {
    let is_that_platform = cfg!(all(target_os = "linux", target_env = "gnu"))
        && ["AVX2", "AVX-512"].contains(&ludo_env::InstructionSet::best().name());
    let found = Library::load(&outcome.evaluator).unwrap().checksum();
    assert!(found == expected || !is_that_platform, "{found} is not {expected}");
}

#[test]
fn a_half_finished_run_of_each_version_resumes_to_the_same_weights() {
    for (run, games, checksum) in [("run-v1", 4000, "crc32:c50b76a3"), ("run-v2", 400, "crc32:c275f271")] {
        let (folder, stored) = (tempfile::tempdir().unwrap(), Path::new("tests/fixtures").join(run));
        for name in ["settings.toml", "checkpoint.safetensors", "metrics.csv"] {
            fs::copy(stored.join(name), folder.path().join(name)).unwrap();
        }
        let (latest, unfinished) = Library::load_with_progress(folder.path()).unwrap();
        assert_eq!((latest.description().hidden()[0].width, unfinished.unwrap().planned_games), (4, Some(games)));
        let rarely = Overrides::new().with("checkpoint_seconds", 100);
        let outcome = train(Some(folder.path()), &rarely, true, &Silent).unwrap();
        assert!((1..games).contains(&outcome.resumed_from_games) && outcome.games == games);
        assert_eq!((outcome.settings.width, outcome.settings.second_width), (4, 4));
        assert_checksum(&outcome, checksum);
        let first_rows = |folder: &Path| {
            Vec::from_iter(fs::read_to_string(folder.join("metrics.csv")).unwrap().lines().take(3).map(str::to_owned))
        };
        // Each line has gained the later columns.
        assert!(first_rows(folder.path()).iter().zip(first_rows(&stored)).all(|(now, old)| now.starts_with(&old)));
    }
}

#[test]
fn settings_of_version_1_train_what_they_did() {
    let version_1 = Overrides::new().with("format_version", 1).with("monitor_games", 0);
    let naming_net = version_1.clone().with("init", "net").with("teacher", "net").with("opponent", "net@1");
    for (overrides, checksum) in [
        (version_1.with("games", 300), "crc32:4423e7da"),
        (naming_net.with("games", 200).with("players", 3), "crc32:8b31ba62"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        assert_checksum(&train(Some(folder.path()), &overrides, false, &Silent).unwrap(), checksum);
    }
}

#[test]
fn stored_settings_of_each_version_are_written_back_as_they_were() {
    for run in ["run-v1", "run-v2"] {
        let file = Path::new("tests/fixtures").join(run).join("settings.toml");
        let settings = Settings::new(&Overrides::from_file(&file).unwrap()).unwrap();
        assert_eq!(settings.to_toml(), fs::read_to_string(file).unwrap());
        assert_eq!(serde_json::from_value::<Settings>(serde_json::json!(settings)).unwrap(), settings);
    }
}

#[test]
fn a_data_set_of_version_1_opens_whole() {
    let file = Path::new("tests/fixtures/samples-v1.safetensors");
    let data = DataSet::read(file).unwrap();
    assert_eq!((data.games(), data.len(), data.rules()), (2, 282, ludo_env::Rules::STARS));
    assert_eq!(data.to_bytes(), fs::read(file).unwrap());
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
