//! The state file. `docs/formats.md` describes it.

use super::{Counts, Identity, Played, Stored, version_1};
use crate::{Error, Monitor, Result, Tally, files};
use ludo_agents::{AgentName, Lookahead};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::Path;

const FORMAT: &str = "ludo-rl tournament";
const FORMAT_VERSION: u64 = 2;
const CLUSTER_FORMAT: &str = "ludo-rl cluster match";
const MAX_BYTES: usize = 256 << 20;
const NO_STATE: &str = "it is not the saved state of a match or a tournament";
pub(super) const DAMAGED: &str = "its counts are damaged";

#[derive(Serialize, Deserialize)]
struct State {
    format: String,
    format_version: u64,
    tournament: Identity,
    /// For each match, the first and the end of each run of series that is counted.
    series: Vec<Vec<(u64, u64)>>,
    tallies: Vec<Tally>,
}

pub(super) fn text(counts: &Counts) -> String {
    let ends = |played: &Played| played.series.iter().map(|range| (range.start, range.end)).collect();
    let mut state = json!(State {
        format: FORMAT.to_owned(),
        format_version: FORMAT_VERSION,
        tournament: counts.identity.clone(),
        series: counts.played.iter().map(ends).collect(),
        tallies: counts.tallies(),
    });
    state["checksum"] = checksum(state.clone());
    state.to_string()
}

/// Of the contents, so that another layout or order of keys does not change it.
fn checksum(mut state: Value) -> Value {
    state.as_object_mut().map(|state| state.remove("checksum"));
    state.sort_all_objects();
    format!("crc32:{:08x}", crc32fast::hash(state.to_string().as_bytes())).into()
}

/// What the file holds of `counts`' matches.
pub(super) fn read(path: &Path, counts: &Counts, monitor: &dyn Monitor) -> Result<Vec<Played>> {
    let refuse =
        |cause: &str| Error::bad_file(path, format!("{cause}; delete it to start over, or name another state file"));
    let text = files::read_text(path, MAX_BYTES)?;
    if ![FORMAT, CLUSTER_FORMAT].iter().any(|format| text.contains(&format!("\"{format}\""))) {
        return Err(Error::bad_file(path, format!("{NO_STATE}; name another state file")));
    }
    let stored = parse(&text, &counts.identity).map_err(|cause| refuse(&cause))?;
    if let Some(difference) = difference(&stored.identity, &counts.identity) {
        let job = if counts.identity.round_robin { "tournament" } else { "match" };
        return Err(refuse(&format!("it belongs to another {job}, with {difference}")));
    }
    let mut played = vec![Played::default(); counts.matches.len()];
    for (index, series, tally) in stored.parts {
        let (agent, opponent, pairing) = counts.matches.get(index).ok_or_else(|| refuse(DAMAGED))?;
        let entrants = [agent, opponent].map(|&index| &counts.identity.agents[index]);
        match entrants.into_iter().find(|entrant| entrant.identity.is_none()) {
            Some(_) if series.iter().all(Range::is_empty) => {}
            Some(unknown) => monitor.warn(&format!(
                "{} may have changed since {} was saved, so its matches are played again; \
                 give it a version to keep them",
                unknown.name,
                path.display()
            )),
            None => {
                played[index].add(&series, &tally, pairing, &counts.identity.plan).ok_or_else(|| refuse(DAMAGED))?
            }
        }
    }
    if !stored.has_checksum && !version_1::play_again(&mut played, counts, monitor)? {
        monitor.warn(&format!("the counts in {} were wrong, and have been played again", path.display()));
    }
    Ok(played)
}

fn parse(text: &str, wanted: &Identity) -> std::result::Result<Stored, String> {
    let state: Value = serde_json::from_str(text).map_err(|cause| format!("{NO_STATE} ({cause})"))?;
    let stored = match (state["format"].as_str(), state["format_version"].as_u64()) {
        (Some(FORMAT), Some(1)) => version_1::of_tournament(state, wanted),
        (Some(CLUSTER_FORMAT), Some(1)) => version_1::of_cluster(state, wanted),
        (Some(FORMAT), Some(FORMAT_VERSION)) => of_version_2(state),
        (Some(FORMAT | CLUSTER_FORMAT), Some(version)) => {
            return Err(format!("it has format version {version}, which a newer release wrote"));
        }
        _ => return Err(NO_STATE.to_owned()),
    };
    stored.ok_or_else(|| DAMAGED.to_owned())
}

fn of_version_2(state: Value) -> Option<Stored> {
    if state["checksum"] != checksum(state.clone()) {
        return None;
    }
    let State { tournament, series, tallies, .. } = serde_json::from_value(state).ok()?;
    let ranges = |ends: Vec<(u64, u64)>| ends.into_iter().map(|(first, end)| first..end).collect();
    let parts = series.into_iter().zip(tallies).enumerate().map(|(index, (ends, tally))| (index, ranges(ends), tally));
    Some(Stored { identity: tournament, parts: parts.collect(), has_checksum: true })
}

/// The first thing that `stored` has and `wanted` has not.
fn difference(stored: &Identity, wanted: &Identity) -> Option<String> {
    if stored.plan.rules != wanted.plan.rules {
        return Some(format!("the rules \"{}\" (ask for those to go on with it)", stored.plan.rules));
    }
    // The judge is known by its version and its search, wherever its file is now.
    let plan_of = |identity: &Identity| {
        let search = identity.plan.judge.as_ref().and_then(|name| name.parse::<AgentName>().ok()?.lookahead());
        let mut plan = json!(identity.plan);
        plan["judge"] = json!(identity.judge.as_ref().map(|_| search.unwrap_or(Lookahead::GREEDY).to_string()));
        plan
    };
    if plan_of(stored) != plan_of(wanted) {
        let (stored, wanted) = (plan_of(stored), plan_of(wanted));
        let mut keys = [&stored, &wanted].into_iter().filter_map(Value::as_object).flat_map(|plan| plan.keys());
        return keys.find(|key| stored[key] != wanted[key]).map(|key| format!("{key} {}", stored[key]));
    }
    if stored.judge != wanted.judge {
        return Some(format!("a judge at version {}", stored.judge.as_deref().unwrap_or_default()));
    }
    if (stored.round_robin, stored.agents.len()) != (wanted.round_robin, wanted.agents.len()) {
        let job = if stored.round_robin { "round robin" } else { "single match" };
        return Some(format!("{} agents in a {job}", stored.agents.len()));
    }
    let (other, own) = stored.agents.iter().zip(&wanted.agents).find(|(stored, wanted)| !stored.plays_as(wanted))?;
    let identity = other.identity.as_ref().unwrap_or(&other.version);
    let followed_every_move = own.identity.as_ref().is_some_and(|own| own.starts_with(&format!("{identity},")));
    let fix = if followed_every_move { " (to go on with it, add :top=4 after that agent's depth)" } else { "" };
    Some(format!("{} at version {identity}{fix}", other.name))
}
