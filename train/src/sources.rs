//! The files that a run's settings name. A run knows each by its contents, wherever it is now.

use crate::checkpoint::{Checkpoint, Places};
use crate::settings::paths::{Role, with_paths};
use crate::{DataSet, Settings};
use ludo_eval::Library;
use ludo_jobs::{Error, Result, run_files};
use std::path::{Path, PathBuf};

/// `settings` with a path to each file that works from here, and where those are.
///
/// A file is looked for under its name, then where the run last found it, then from each folder above `run`. It must
/// have the contents that the checkpoint knows. One that has changed is refused when it is read.
pub(crate) fn locate(
    settings: &Settings,
    run: Option<&Path>,
    checkpoint: Option<&Checkpoint>,
) -> Result<(Settings, Places)> {
    let run = run.and_then(|run| run.canonicalize().ok());
    let mut places = Places::new();
    let mut lost = None;
    let located = with_paths(settings, |name, role| {
        let last_place = checkpoint.and_then(|checkpoint| checkpoint.places.get(name)).cloned();
        let above_run = run.iter().flat_map(|run| run.ancestors().skip(1)).map(|folder| folder.join(name));
        let mut candidates = [PathBuf::from(name)].into_iter().chain(last_place).chain(above_run);
        // A new run takes the name at its word, and so reads a pipe only once.
        let found = run.as_ref().and_then(|_| candidates.find(|path| is_the_one(path, role, checkpoint)));
        let path = found.unwrap_or_else(|| name.into());
        let is_needed = checkpoint.is_some() && !matches!(role, Role::Init);
        if is_needed && !path.exists() && run_files::split_kept_name(&path).is_none() {
            lost = Some(name.to_owned());
        }
        places.extend(std::path::absolute(&path).ok().map(|place| (name.to_owned(), place)));
        path.to_string_lossy().into_owned()
    });
    let fix = "give its new path with the same setting, and for a pool all its members";
    lost.map_or(Ok((located, places)), |name| {
        Err(Error::WrongCall(format!("cannot resume: {name} is not where it was; {fix}")))
    })
}

fn is_the_one(path: &Path, role: Role, checkpoint: Option<&Checkpoint>) -> bool {
    let found = match role {
        Role::Data => DataSet::stated_checksum(path),
        _ => Library::load(path).ok().map(|network| network.checksum()),
    };
    found.is_some_and(|found| match (role, checkpoint) {
        (Role::Data, Some(checkpoint)) => checkpoint.data == Some(found),
        (Role::Partner, Some(checkpoint)) => checkpoint.partners.iter().flatten().any(|known| known.contains(&found)),
        _ => true,
    })
}
