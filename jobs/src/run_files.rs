//! The names of the files in a run's folder.

use std::path::{Path, PathBuf};

/// The network that a finished run has trained.
pub const EVALUATOR: &str = "evaluator.safetensors";
/// All that the run needs to go on.
pub const CHECKPOINT: &str = "checkpoint.safetensors";
/// That file's format, and its newest version.
pub const CHECKPOINT_FORMAT: (&str, u32) = ("ludo-rl checkpoint", 2);
/// The percent with which the pace in a checkpoint ends, once a timed run has.
pub const ENDED: u64 = 100;
/// The largest checkpoint read.
pub const MAX_CHECKPOINT_BYTES: usize = 256 << 20;
/// Its settings.
pub const SETTINGS: &str = "settings.toml";
/// Its learning curves.
pub const METRICS: &str = "metrics.csv";
/// Its win rates as a picture.
pub const STRENGTH: &str = "strength.svg";
/// The toolkit's version when it began.
pub const VERSION: &str = "version.txt";
/// The folder of the evaluators that it keeps on its way.
pub const KEPT: &str = "kept";
/// Locked by the process that writes in the folder.
pub const LOCK: &str = ".lock";
/// How TensorBoard knows its files, and how we know ours among them.
pub const EVENTS_PREFIX: &str = "events.out.tfevents.ludo.";

/// The files that last, but for TensorBoard's.
pub const ALL: [&str; 6] = [SETTINGS, CHECKPOINT, METRICS, VERSION, EVALUATOR, STRENGTH];

/// Whether `path` is a file that a run has written or will write.
pub fn belongs_to_a_run(path: &Path) -> bool {
    // Windows and macOS take no notice of letter case.
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_a_runs_name = ALL.contains(&name.as_str()) || name == LOCK || name.starts_with(EVENTS_PREFIX);
    // A game's folder may have a settings.toml of its own beside an exported evaluator.
    let is_beside = |name: &str| path.with_file_name(name).exists();
    let is_kept = |folder: &Path| folder.ends_with(KEPT) && belongs_to_a_run(&folder.with_file_name(EVALUATOR));
    has_a_runs_name && (is_beside(CHECKPOINT) || is_beside(SETTINGS) && (is_beside(VERSION) || is_beside(METRICS)))
        || path.parent().is_some_and(is_kept)
}

/// The file of the evaluator that `run` keeps at `games`.
pub fn kept_file(run: &Path, games: u64) -> PathBuf {
    run.join(KEPT).join(format!("{games}.safetensors"))
}

/// The game counts at which `run` has kept an evaluator, lowest first.
pub fn kept(run: &Path) -> Vec<u64> {
    let files = std::fs::read_dir(run.join(KEPT)).into_iter().flatten().flatten();
    let games = |file: std::fs::DirEntry| file.file_name().to_str()?.strip_suffix(".safetensors")?.parse().ok();
    let mut all = Vec::from_iter(files.filter_map(games));
    all.sort_unstable();
    all
}

/// The two parts of `RUN#GAMES`, if `RUN` is a folder.
pub fn split_kept_name(name: &Path) -> Option<(&Path, u64)> {
    let (run, games) = name.to_str()?.rsplit_once('#')?;
    Some((Path::new(run), games.parse().ok()?)).filter(|(run, _)| run.is_dir())
}
