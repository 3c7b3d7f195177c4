//! What a folder already holds, and whether a run may go on from it.

use crate::checkpoint::Checkpoint;
use crate::folder::RunFolder;
use crate::{Extension, Overrides, Settings, trainer};
use ludo_agents::Network;
use ludo_agents::network::{LayerWeights, Weights};
use ludo_eval::Library;
use ludo_jobs::run_files::{CHECKPOINT, EVALUATOR, SETTINGS};
use ludo_jobs::{Error, Monitor, Refusal, Result, files, run_files};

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
        let settings = Settings::stored(&Overrides::from_file(&file)?);
        let mut settings =
            settings.map_err(|cause| Error::WrongCall(format!("cannot use {}: {cause}", file.display())))?;
        let file = folder.file(CHECKPOINT);
        if !file.exists() && folder.file(EVALUATOR).exists() {
            return Err(Refusal::RunFinished { folder: folder.path().to_owned(), cause: "has no checkpoint" }.into());
        }
        let checkpoint = file.exists().then(|| Checkpoint::read(&file, &settings, monitor)).transpose()?;
        if let Some(checkpoint) = &checkpoint {
            settings.adopt_pace(checkpoint.pace.as_deref(), checkpoint.games, checkpoint.seconds);
        }
        Ok(Some(Self { settings, checkpoint }))
    }

    /// Its settings with `overrides` on top, unless they would change what it learns.
    pub(crate) fn settings_with(&self, overrides: &Overrides, library: &Library) -> Result<Settings> {
        let own = &self.settings;
        let wanted = own.resumed(overrides)?;
        if wanted.monitor_opponent != own.monitor_opponent {
            library.game(overrides.game()?.holding("the run", own.rules, own.players), [&wanted.monitor_opponent])?;
        }
        // The trainer checks the other files, which it reads again.
        if let Some(checkpoint) = &self.checkpoint
            && let Some(name) = wanted.init.as_ref().filter(|_| wanted.init != own.init)
            && checkpoint.init != Some(trainer::initial_network(name, &wanted, library)?.checksum())
        {
            return Err(Refusal::OtherSettings(format!("{name} is not the network that the run began from")).into());
        }
        Ok(wanted)
    }
}

/// The settings with which the `stored` run goes on for `more`. An extension that is under way stays as it is.
pub(crate) fn extension(
    stored: Option<&StoredRun>,
    settings: Settings,
    more: Extension,
    monitor: &dyn Monitor,
) -> Result<Settings> {
    let Some(checkpoint) = stored.and_then(|stored| stored.checkpoint.as_ref()) else {
        return Err(Error::WrongCall("there is no finished run to extend; name its folder, and resume it".to_owned()));
    };
    if settings.progress(checkpoint.games, checkpoint.seconds) >= 1.0 {
        settings.extended(checkpoint.games, checkpoint.seconds, more)
    } else if settings.last_extension().map(Extension::Games) == Some(more) {
        Ok(settings)
    } else if let (Extension::Seconds(_), Some(allowed), [_, ..]) =
        (more, settings.seconds, &settings.extended_from[..])
    {
        let left = (allowed - checkpoint.seconds).max(0.0);
        monitor.tell(&format!("an extension is under way, so nothing is added; it has {left:.0} s left"));
        Ok(settings)
    } else {
        Err(Error::WrongCall("only a finished run is extended; resume this one to its end first".to_owned()))
    }
}

/// Where an extension begins, the run's evaluator becomes a kept one. It also stays in its place until there is a new one.
pub(crate) fn keep_before_extension(
    folder: &RunFolder,
    settings: &Settings,
    network: &Network,
    games: u64,
) -> Result<()> {
    if settings.extended_from.last() != Some(&games) {
        return Ok(());
    }
    files::write_atomically(&run_files::kept_file(folder.path(), games), &network.to_bytes())
}

/// Whether `folder` already has the evaluator of a run that has reached `network` after `games`. One that the run did not
/// make is refused, and so never overwritten. A damaged one is as good as none.
pub(crate) fn is_finished(
    folder: &RunFolder,
    settings: &Settings,
    network: &Network,
    games: u64,
    is_at_end: bool,
) -> Result<bool> {
    let Ok(found) = Library::load(&folder.file(EVALUATOR)) else { return Ok(false) };
    let is_that_network = found.rules() == network.rules() && are_alike(found.weights(), network.weights());
    let is_from_before_extension = match settings.extended_from.last() {
        Some(&end) if end == games => is_that_network,
        Some(&end) => {
            let kept = Library::load(&run_files::kept_file(folder.path(), end));
            kept.ok().is_none_or(|kept| are_alike(kept.weights(), found.weights()))
        }
        None => false,
    };
    if is_at_end && is_that_network {
        return Ok(true);
    } else if is_from_before_extension {
        return Ok(false);
    }
    let cause = "its checkpoint and settings do not lead to its evaluator, so one of them was changed";
    Err(Refusal::RunFinished { folder: folder.path().to_owned(), cause }.into())
}

/// Whether they are the same but for rounding. An evaluator of format 1 has its second layer in multiples of 1/4096.
fn are_alike(one: &Weights, other: &Weights) -> bool {
    let is_near = |(one, other): (&f32, &f32)| (one - other).abs() <= 0.5 / 4096.0;
    let are_near = |(one, other): (LayerWeights, LayerWeights)| {
        one.weight.iter().zip(other.weight).chain(one.bias.iter().zip(other.bias)).all(is_near)
    };
    one.description() == other.description() && one.layers().zip(other.layers()).all(are_near)
}
