//! The two state files of format version 1: a tournament's, and that of a job on a cluster.

use super::{Counts, Entrant, Identity, Played, Stored};
use crate::{Error, Monitor, Part, Plan, Result, Tally};
use serde_json::{Value, from_value};
use sha2::{Digest, Sha256};

pub(super) fn of_tournament(mut state: Value, wanted: &Identity) -> Option<Stored> {
    let identity = identity(state.get_mut("tournament")?.take(), true, wanted)?;
    let tallies: Vec<Tally> = from_value(state.get_mut("tallies")?.take()).ok()?;
    let mut parts = Vec::new();
    for (index, tally) in tallies.into_iter().enumerate() {
        let groups = tally.own.groups_by_wins.iter().try_fold(0, |sum: u64, &groups| sum.checked_add(groups))?;
        parts.push((index, Vec::from_iter(std::iter::once(0..groups)), tally));
    }
    Some(Stored { identity, parts, has_checksum: false })
}

pub(super) fn of_cluster(mut state: Value, wanted: &Identity) -> Option<Stored> {
    // Python's JSON has a space after each of these, and the parts hold no text but keys.
    let as_python = state["parts"].to_string().replace(',', ", ").replace(':', ": ");
    if state["checksum"] != format!("{:x}", Sha256::digest(as_python)) {
        return None;
    }
    let round_robin = state.get_mut("of")?.as_object_mut()?.remove("tournament")?.as_bool()?;
    let identity = identity(state["of"].take(), round_robin, wanted)?;
    let parts: Vec<(usize, u64, u64, Tally)> = from_value(state["parts"].take()).ok()?;
    let part = |(index, first, end, tally)| (index, Vec::from_iter(std::iter::once(first..end)), tally);
    Some(Stored { identity, parts: parts.into_iter().map(part).collect(), has_checksum: true })
}

/// `stored` is a plan with `agents`, each a name as it was typed and perhaps a version. An agent that fits the one in
/// `wanted` is taken to be it.
fn identity(mut stored: Value, round_robin: bool, wanted: &Identity) -> Option<Identity> {
    let listed: Vec<Vec<String>> = from_value(stored.as_object_mut()?.remove("agents")?).ok()?;
    let plan: Plan = from_value(stored).ok()?;
    let mut agents = Vec::new();
    for (index, agent) in listed.iter().enumerate() {
        let name = agent.first()?;
        let fits = |now: &&Entrant| {
            let has_its_version = match agent.get(1) {
                Some(version) => *version == now.version,
                // Baselines had none in the file. Programs had none either, so nobody can vouch for those counts.
                None => !now.name.starts_with("cmd:"),
            };
            now.name.eq_ignore_ascii_case(name.trim()) && (has_its_version || now.identity.is_none())
        };
        let other =
            || Entrant { name: name.clone(), version: agent.get(1).cloned().unwrap_or_default(), identity: None };
        agents.push(wanted.agents.get(index).filter(fits).cloned().unwrap_or_else(other));
    }
    Some(Identity { agents, round_robin, plan, judge: None })
}

/// Puts the true counts in place of those that no checksum vouches for. Returns whether they were the same.
pub(super) fn play_again(played: &mut [Played], counts: &Counts, monitor: &dyn Monitor) -> Result<bool> {
    let games_of = |played: &Played| played.tally.groups() * counts.seats();
    monitor.begin("checking the saved counts", played.iter().map(games_of).sum(), "games");
    let mut done = 0;
    let mut were_true = true;
    for (played, (.., pairing)) in played.iter_mut().zip(&counts.matches) {
        let series = pairing.clone().series(0..played.tally.groups());
        let replay = series.play(&Part { whole: monitor, done_before: Some(done) })?;
        if replay.interrupted {
            return Err(Error::Interrupted);
        }
        done += games_of(played);
        were_true &= played.tally == replay.tally;
        played.tally = replay.tally;
    }
    Ok(were_true)
}
