//! The files that a run's settings name. A run knows each by its contents, wherever it is now.

use crate::checkpoint::Checkpoint;
use crate::{DataSet, Settings, opponents};
use ludo_agents::{AgentName, Source};
use ludo_eval::{Error, Guests, Library, Result, run_files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where each file was when the run last used it, by its name in the settings.
pub(crate) type Places = BTreeMap<String, PathBuf>;

/// What a file is there for.
#[derive(Clone, Copy)]
enum Role {
    Data,
    /// A teacher or an opponent.
    Partner,
    /// The first weights, which are not needed after a checkpoint.
    Init,
    /// The monitor's opponent, on which nothing that is learnt depends.
    Monitor,
}

/// `settings` with each path as `change` gives it. An agent's search stays.
fn with_paths(settings: &Settings, mut change: impl FnMut(&str, Role) -> String) -> Settings {
    let mut changed = settings.clone();
    let partners = changed.teacher.iter_mut().chain(&mut changed.opponent).chain(&mut changed.opponents);
    let others = changed.init.iter_mut().map(|name| (name, Role::Init));
    let others = others.chain([(&mut changed.monitor_opponent, Role::Monitor)]);
    for (name, role) in partners.map(|name| (name, Role::Partner)).chain(others) {
        if let Ok(parsed) = name.parse::<AgentName>()
            && let Source::Path(path) = parsed.source()
            && !opponents::is_kept(&parsed)
            && !path.starts_with(Guests::PREFIX)
        {
            *name = change(path, role) + parsed.suffix();
        }
    }
    changed.data = settings.data.as_deref().map(|path| change(path, Role::Data));
    changed
}

/// `settings` with one and the same name for every file.
pub(crate) fn without_paths(settings: &Settings) -> Settings {
    with_paths(settings, |_, _| "a file".to_owned())
}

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
