//! The settings whose values name files.

use super::Settings;
use ludo_agents::{AgentName, Source};
use ludo_eval::Guests;

/// The name that stands for the run's own kept evaluators.
pub(crate) const KEPT: &str = "kept";

/// Whether `name` stands for the run's own kept evaluators.
pub(crate) fn is_kept(name: &AgentName) -> bool {
    name.base().eq_ignore_ascii_case(KEPT)
}

/// What a file is there for.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Data,
    /// A teacher or an opponent.
    Partner,
    /// The first weights, which are not needed after a checkpoint.
    Init,
    /// The monitor's opponent, on which nothing that is learnt depends.
    Monitor,
}

/// `settings` with each path as `change` gives it. An agent's search stays.
pub(crate) fn with_paths(settings: &Settings, mut change: impl FnMut(&str, Role) -> String) -> Settings {
    let mut changed = settings.clone();
    let partners = changed.teacher.iter_mut().chain(&mut changed.opponent).chain(&mut changed.opponents);
    let others = changed.init.iter_mut().map(|name| (name, Role::Init));
    let others = others.chain([(&mut changed.monitor_opponent, Role::Monitor)]);
    for (name, role) in partners.map(|name| (name, Role::Partner)).chain(others) {
        if let Ok(parsed) = name.parse::<AgentName>()
            && let Source::Path(path) = parsed.source()
            && !is_kept(&parsed)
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
