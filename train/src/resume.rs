//! What a folder already holds, and whether a run may go on from it.

use crate::checkpoint::Checkpoint;
use crate::folder::RunFolder;
use crate::{Overrides, Settings};
use ludo_agents::Network;
use ludo_eval::run_files::{CHECKPOINT, EVALUATOR, SETTINGS};
use ludo_eval::{Error, Library, Monitor, Refusal, Result};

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
