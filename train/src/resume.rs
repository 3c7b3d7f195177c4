//! What a folder already holds, and whether a run may go on from it.

use crate::checkpoint::Checkpoint;
use crate::folder::RunFolder;
use crate::{Overrides, Settings};
use ludo_agents::Network;
use ludo_eval::run_files::{CHECKPOINT, EVALUATOR, SETTINGS};
use ludo_eval::{Error, Library, Monitor, Refusal, Result, files, run_files};

pub(crate) struct StoredRun {
    pub settings: Settings,
    pub checkpoint: Option<Checkpoint>,
}

impl StoredRun {
    /// The run in `folder`, if there is one and it may be resumed.
    pub(crate) fn find(folder: &RunFolder, resume: bool, monitor: &dyn Monitor) -> Result<Option<Self>> {
        let Some(file) = folder.earlier_file() else { return Ok(None) };
        if !resume {
            return Err(Refusal::RunExists { folder: folder.path().to_owned(), file }.into());
        }
        let file = folder.file(SETTINGS);
        let settings = Settings::new(&Overrides::from_file(&file)?);
        let settings = settings.map_err(|cause| Error::WrongCall(format!("cannot use {}: {cause}", file.display())))?;
        let file = folder.file(CHECKPOINT);
        if !file.exists() && folder.file(EVALUATOR).exists() {
            return Err(Refusal::RunFinished { folder: folder.path().to_owned(), cause: "has no checkpoint" }.into());
        }
        let checkpoint = file.exists().then(|| Checkpoint::read(&file, &settings, monitor)).transpose()?;
        Ok(Some(Self { settings, checkpoint }))
    }
}

/// The settings with which the `stored` run goes on for `more` games. An extension that is under way stays as it is.
pub(crate) fn extension(stored: Option<&StoredRun>, settings: Settings, more: u64) -> Result<Settings> {
    let Some(checkpoint) = stored.and_then(|stored| stored.checkpoint.as_ref()) else {
        return Err(Error::WrongCall("there is no finished run to extend; name its folder, and resume it".to_owned()));
    };
    if settings.progress(checkpoint.games, checkpoint.seconds) >= 1.0 {
        settings.extended(checkpoint.games, more)
    } else if settings.last_extension() == Some(more) {
        Ok(settings)
    } else {
        Err(Error::WrongCall("only a finished run is extended; resume this one to its end first".to_owned()))
    }
}

/// Where an extension begins, the run's evaluator becomes a kept one. Each step can be done again after a crash.
pub(crate) fn begin_extension(folder: &RunFolder, settings: &Settings, network: &Network, games: u64) -> Result<()> {
    let is_current = |evaluator: Network| evaluator.checksum() == network.checksum();
    if settings.extended_from.last() != Some(&games) || !Library::load(folder.path()).map_or(true, is_current) {
        return Ok(());
    }
    files::write_atomically(&run_files::kept_file(folder.path(), games), &network.to_bytes())?;
    files::write_atomically(&folder.file(SETTINGS), settings.to_toml().as_bytes())?;
    let evaluator = folder.file(EVALUATOR);
    if evaluator.exists() { std::fs::remove_file(&evaluator).map_err(Error::io("remove", &evaluator)) } else { Ok(()) }
}

/// Whether `folder` already has the evaluator of a run that has reached `network`. Another evaluator is refused, and
/// so never overwritten. A damaged one is as good as none.
pub(crate) fn is_finished(folder: &RunFolder, network: &Network, is_at_end: bool) -> Result<bool> {
    let Ok(evaluator) = Library::load(folder.path()) else { return Ok(false) };
    if is_at_end && evaluator.checksum() == network.checksum() {
        return Ok(true);
    }
    let cause = "its checkpoint and settings do not lead to its evaluator, so one of them was changed";
    Err(Refusal::RunFinished { folder: folder.path().to_owned(), cause }.into())
}
