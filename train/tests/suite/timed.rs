//! Runs that are given a time.

use ludo_eval::{Curves, Library, Monitor, Silent, StrengthCurve};
use ludo_train::{Extension, Outcome, Overrides, Settings, Training, train};
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn brief(time: &str) -> Overrides {
    Overrides::new().with("time", time).with("widths", "8,4").with("monitor_games", 0).with("round_games", 24)
}

fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

fn extend(folder: &Path, more: &str, monitor: &dyn Monitor) -> Outcome {
    let unchanged = Overrides::new();
    let mut training = Training::new(&unchanged);
    training.out = Some(folder);
    training.resume = true;
    training.extend_by(more.parse().unwrap());
    training.run(&Library::new(monitor)).unwrap()
}

fn repeats_to_the_bit(run: &Outcome) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let stored = Overrides::from_file(&run.folder.join("settings.toml")).unwrap();
    let again = on_threads(3, || train(Some(folder.path()), &stored, false, &Silent)).unwrap();
    again.games == run.games && fs::read(again.evaluator).unwrap() == fs::read(&run.evaluator).unwrap()
}

/// Stops a run after so many rounds.
struct Impatient(AtomicU64);

impl Monitor for Impatient {
    fn advance(&self, _: u64) {
        self.0.store(self.0.load(Relaxed).saturating_sub(1), Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}

#[test]
fn a_timed_run_repeats_to_the_bit_from_its_settings() {
    let whole_games = brief("300ms").with("round_rolls", 0);
    let with_a_pool = brief("300ms").with("opponent", vec!["expert", "kept"]).with("keep_every", 20).with("reuse", 2);
    for overrides in [brief("300ms"), brief("1ms").with("players", 4), whole_games, with_a_pool] {
        let folder = tempfile::tempdir().unwrap();
        let run = on_threads(1, || train(Some(folder.path()), &overrides, false, &Silent)).unwrap();
        assert_eq!(run.settings.pace.last(), Some(&[run.games, 100]));
        assert!(repeats_to_the_bit(&run), "{overrides:?}");
        assert_eq!(train(Some(folder.path()), &overrides, true, &Silent).unwrap().resumed_from_games, run.games);
    }
}

#[test]
fn it_repeats_after_breaks_and_extensions_of_both_kinds() {
    let folder = tempfile::tempdir().unwrap();
    assert!(train(Some(folder.path()), &brief("1s"), false, &Impatient(1.into())).unwrap().interrupted);
    let mut ended = train(Some(folder.path()), &brief("1s"), true, &Silent).unwrap();
    for more in ["300ms", "400", "200ms"] {
        let begun = extend(folder.path(), more, &Impatient(1.into()));
        assert_eq!(Library::load_with_progress(folder.path()).unwrap().1.is_some(), begun.interrupted);
        let extended = if begun.interrupted { extend(folder.path(), more, &Silent) } else { begun };
        assert!(extended.games > ended.games && extended.settings.extended_from.last() == Some(&ended.games));
        ended = extended;
    }
    assert!(repeats_to_the_bit(&ended));
    // With another pace it is another run.
    let stored = fs::read_to_string(folder.path().join("settings.toml")).unwrap();
    let first_mark = format!("pace = [{:?}", ended.settings.pace[0]);
    fs::write(folder.path().join("settings.toml"), stored.replace(&first_mark, "pace = [[0, 77]")).unwrap();
    assert!(!repeats_to_the_bit(&ended));
}

#[test]
fn the_rate_follows_the_pace_down() {
    let folder = tempfile::tempdir().unwrap();
    let paced = brief("1h").with("pace", vec![vec![0, 0], vec![100, 99], vec![200, 100]]).with("warm_up_steps", 0);
    assert_eq!(train(Some(folder.path()), &paced.with("learning_rate", 0.01), false, &Silent).unwrap().games, 200);
    let rates = Vec::from_iter(Curves::read(folder.path()).unwrap().column("learning_rate").flatten());
    assert!((rates[0] - 0.00995).abs() < 1e-9 && (rates[rates.len() - 1] - 0.00005).abs() < 1e-9, "{rates:?}");
}

#[test]
fn a_budget_picks_the_settings_that_are_not_given() {
    let picked = |overrides: &Overrides, cores| Settings::new(&overrides.for_cores(cores).unwrap()).unwrap();
    let night = Overrides::new().with("time", "8h");
    let [short, long, wide] = [picked(&night.clone().with("time", "90s"), 1), picked(&night, 1), picked(&night, 64)];
    assert!(
        short.widths[0] < long.widths[0] && short.batch_size < long.batch_size && long.batch_size < wide.batch_size
    );
    assert!(short.monitor_games < long.monitor_games && long.round_games < wide.round_games);
    assert_eq!((long.seconds, long.games), (Some(28_800.0), None));

    let for_four = |time| picked(&Overrides::new().with("time", time).with("players", 4), 1);
    assert_eq!((for_four("90s").batch_size, for_four("90s").round_rolls), (256, 128));
    let half_an_hour = for_four("28m");
    assert_eq!((half_an_hour.batch_size, half_an_hour.learning_rate, half_an_hour.lambda), (1024, 0.0023, 0.7));

    let given = picked(&night.clone().with("width", 40).with("batch_size", 100).with("learning_rate", 0.02), 64);
    assert_eq!((given.widths, given.batch_size, given.learning_rate), (vec![40, 32, 32], 100, 0.02));
    assert_eq!(picked(&night.clone().with("widths", "12,6"), 2).widths, [12, 6]);
    assert_eq!(picked(&night.with("seconds", "8h"), 64).widths, [96, 32, 32]);
}

#[test]
fn a_timed_run_keeps_the_design_of_its_start_and_says_what_it_picked() {
    struct Listener(Mutex<String>);
    impl Monitor for Listener {
        fn tell(&self, text: &str) {
            self.0.lock().unwrap().push_str(text);
        }
    }
    let (folder, told) = (tempfile::tempdir().unwrap(), Listener(Mutex::default()));
    let from_net = Overrides::new().with("time", "100ms").with("init", "net").with("monitor_games", 0);
    let settings = train(Some(folder.path()), &from_net, false, &told).unwrap().settings;
    let told = told.0.into_inner().unwrap();
    assert!(told.contains(&format!("--batch-size {}", settings.batch_size)) && !told.contains("--width"), "{told}");
    assert_eq!(settings.widths[0], 160);
}

#[test]
fn wrong_lengths_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (text, cause) in [
        ("time = 'a night'", "no length of time"),
        ("time = 0", "seconds is 0"),
        ("time = '1h'\ngames = 10", "give games or time, not both"),
        ("seconds = 5\npace = [[9, 0], [3, 100]]", "pace lists pairs"),
        ("games = 5\npace = [[9, 100]]\nextended_from = [7]", "rising game counts"),
    ] {
        fs::write(folder.path().join("wrong.toml"), text).unwrap();
        let overrides = Overrides::from_file(&folder.path().join("wrong.toml")).unwrap();
        let error = train(Some(&folder.path().join("run")), &overrides, false, &Silent).unwrap_err();
        assert!(error.is_wrong_call() && error.to_string().contains(cause), "{error}");
    }
    let extensions = ["2h", "1e3", "2.5", "-1", "soon"].map(|text| text.parse().ok());
    assert_eq!(extensions, [Some(Extension::Seconds(7200.0)), Some(Extension::Games(1000)), None, None, None]);
}

#[test]
fn the_monitor_is_luck_adjusted_and_its_picture_tells_the_last_doubling() {
    let folder = tempfile::tempdir().unwrap();
    train(Some(folder.path()), &Overrides::new().with("games", 6000).with("monitor_games", 300), false, &Silent)
        .unwrap();
    let curves = Curves::read(folder.path()).unwrap();
    let [rates, highs] = ["win_rate", "win_rate_high"].map(|name| Vec::from_iter(curves.column(name).flatten()));
    // A plain count of 300 games has a margin of over five points.
    assert!(rates.len() == 6 && highs[5] - rates[5] < 0.03, "{rates:?} {highs:?}");
    let gain = StrengthCurve::of(&curves).unwrap().last_doubling().unwrap();
    assert!(gain.contains(&format!("{:+.2} ±", 100.0 * (rates[5] - rates[3]))), "{gain}");
    assert!(fs::read_to_string(folder.path().join("strength.svg")).unwrap().contains(&gain));
}
