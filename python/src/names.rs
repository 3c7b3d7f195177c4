//! Agents' names, read by the one parser.

use crate::convert::Kind;
use crate::errors::raise;
use ludo_agents::{AgentName, Source};
use ludo_eval::{Library, Silent};
use pyo3::prelude::*;
use std::path::Path;

/// What kind of agent it names, the name without its search, and the search.
#[pyfunction]
pub fn parse_name(name: &str) -> PyResult<(&'static str, String, String)> {
    let name: AgentName = name.parse().map_err(raise)?;
    let kind = match name.source() {
        Source::Path(_) => "path",
        Source::Command(_) => "program",
        Source::Net | Source::NetV1 => "shipped",
        _ => "built in",
    };
    Ok((kind, name.base().to_owned(), name.suffix().to_owned()))
}

/// The name that means `path`, if there is such a file or folder.
#[pyfunction]
pub fn name_of_path(path: &str) -> String {
    let found = Path::new(path);
    if found.exists() { AgentName::of_path(path, found.is_dir()) } else { path.to_owned() }
}

/// The checksum of the network that comes nearest to a game, among those that `name` ships.
#[pyfunction]
pub fn nearest_version(name: &str, kind: Kind) -> PyResult<String> {
    let (rules, players) = kind.read()?;
    Ok(Library::new(&Silent).nearest_network(name, rules, players).map_err(raise)?.checksum())
}
