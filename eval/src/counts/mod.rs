//! The counts of matches that are played in parts, and may be saved and resumed.

mod file;
mod version_1;

use crate::files::Output;
use crate::{Error, Library, Match, Monitor, Plan, Result, Tally};
use ludo_agents::AgentSpec;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::Path;

/// What has been played of one match, or of each match of a tournament. Parts may arrive in any order.
pub struct Counts {
    identity: Identity,
    /// Each match, after the indices of its agent and its opponent.
    matches: Vec<(usize, usize, Match)>,
    played: Vec<Played>,
    file: Option<Output>,
    /// Whether the file is one that nobody asked for.
    is_temporary: bool,
}

/// All that the counts depend on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Identity {
    agents: Vec<Entrant>,
    round_robin: bool,
    plan: Plan,
    /// The version of the judge of luck.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    judge: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entrant {
    name: String,
    version: String,
    /// [`AgentSpec::identity`].
    identity: Option<String>,
}

impl Entrant {
    /// A network is known by its checksum and its search, wherever its file is. Other versions mean nothing without the name.
    fn plays_as(&self, other: &Self) -> bool {
        let is_network = self.version.starts_with("crc32:") && self.identity.is_some();
        // The identity of a search that leaves no move out may or may not say so.
        let play = |entrant: &Self| entrant.identity.as_ref().map(|identity| identity.replace(":top=4", ""));
        self == other || is_network && play(self) == play(other)
    }
}

/// Some series of a match, after its index, and their tally.
type Part = (usize, Vec<Range<u64>>, Tally);

/// What a file of any version holds.
struct Stored {
    identity: Identity,
    parts: Vec<Part>,
    has_checksum: bool,
}

/// Some series of one match.
#[derive(Clone, Debug, Default)]
struct Played {
    /// In order, and none touching the next.
    series: Vec<Range<u64>>,
    tally: Tally,
}

impl Played {
    /// Adds a part, unless it overlaps another, lies outside `pairing` or has counts that cannot be its own.
    fn add(&mut self, series: &[Range<u64>], tally: &Tally, pairing: &Match, plan: &Plan) -> Option<()> {
        let mut all = [&self.series, series].concat();
        all.sort_by_key(|range| range.start);
        let mut merged: Vec<Range<u64>> = Vec::new();
        for range in all {
            match merged.last_mut() {
                _ if range.start > range.end || range.end > pairing.planned_series().end => return None,
                Some(last) if last.end > range.start => return None,
                Some(last) if last.end == range.start => last.end = range.end,
                _ => merged.push(range),
            }
        }
        let groups = series.iter().map(|range| range.end - range.start).sum();
        tally.could_be_of(groups, plan.contenders()).then(|| {
            self.series = merged;
            self.tally.add(tally);
        })
    }
}

impl Counts {
    /// Nothing yet of one match. `library` finds the judge.
    pub fn of_match(agent: AgentSpec, opponent: AgentSpec, plan: &Plan, library: &Library) -> Result<Self> {
        let pairing = plan.match_in_parts(agent.clone(), opponent.clone(), library)?;
        Ok(Self::new(&[agent, opponent], plan, false, vec![(0, 1, pairing)]))
    }

    pub(crate) fn new(
        agents: &[AgentSpec],
        plan: &Plan,
        round_robin: bool,
        matches: Vec<(usize, usize, Match)>,
    ) -> Self {
        let entrant = |agent: &AgentSpec| Entrant {
            name: agent.name().to_owned(),
            version: agent.version().to_owned(),
            identity: agent.identity().map(str::to_owned),
        };
        let plan = Plan { games: Some(plan.games()), ..plan.clone() };
        let judge = matches[0].2.judge_version();
        let identity = Identity { agents: agents.iter().map(entrant).collect(), round_robin, plan, judge };
        Self { identity, played: vec![Played::default(); matches.len()], matches, file: None, is_temporary: false }
    }

    /// Starts from what the file `path` holds, and [saves](Self::save) there. No other process can use it meanwhile.
    ///
    /// Counts of any other match are refused. Those of an agent without an [identity](AgentSpec::identity) are
    /// dropped, with a warning.
    pub fn keep_in(&mut self, path: &Path, monitor: &dyn Monitor) -> Result<()> {
        if self.identity.judge.as_deref() == Some(AgentSpec::UNVERSIONED) {
            return Err(Error::WrongCall("saved counts depend on the judge of luck; give it a version".to_owned()));
        }
        let output = Output::claim_to_update(path)?;
        if output.has_contents() {
            self.played = file::read(path, self, monitor)?;
        }
        self.file = Some(output);
        Ok(())
    }

    /// The same for a file that nobody asked for. If it cannot be written that is only a warning, and it is removed
    /// once all is played.
    pub fn keep_until_done(&mut self, path: &Path, monitor: &dyn Monitor) -> Result<()> {
        self.is_temporary = true;
        let kept = self.keep_in(path, monitor);
        self.unless_temporary(kept, monitor)
    }

    /// Writes the file, if there is one.
    pub fn save(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let saved = self.file.as_ref().map_or(Ok(()), |output| output.replace(file::text(self).as_bytes()));
        self.unless_temporary(saved, monitor)
    }

    /// Saves for the last time, and lets go of the file.
    pub fn close(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let mut saved = Ok(());
        match &self.file {
            // If it stays, the same job reports from it again.
            Some(output) if self.is_temporary && self.games() == self.planned_games() => {
                drop(std::fs::remove_file(output.path()))
            }
            Some(_) if self.games() > 0 => saved = self.save(monitor),
            _ => {}
        }
        self.file = None;
        saved
    }

    fn unless_temporary(&mut self, result: Result<()>, monitor: &dyn Monitor) -> Result<()> {
        match result {
            Err(error @ (Error::Io { .. } | Error::Refused(_))) if self.is_temporary => {
                monitor.warn(&format!("{error}. Play goes on, but cannot be resumed if it is interrupted"));
                self.file = None;
                Ok(())
            }
            result => result,
        }
    }

    /// Each match, after the indices of its agent and its opponent.
    pub fn matches(&self) -> &[(usize, usize, Match)] {
        &self.matches
    }

    /// The series that match `index` lacks, in order.
    pub fn missing(&self, index: usize) -> Vec<Range<u64>> {
        let played = &self.played[index].series;
        let starts = std::iter::once(0).chain(played.iter().map(|range| range.end));
        let ends = played.iter().map(|range| range.start).chain([self.matches[index].2.planned_series().end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// Adds the tally of some series of match `index`. None is ever counted twice.
    pub fn add(&mut self, index: usize, series: Range<u64>, tally: &Tally) -> Result<()> {
        let part = std::slice::from_ref(&series);
        let added = (self.played.get_mut(index))
            .and_then(|played| played.add(part, tally, &self.matches[index].2, &self.identity.plan));
        added.ok_or_else(|| Error::WrongCall(format!("these are no new counts of series {series:?} of match {index}")))
    }

    /// The games counted, in all.
    pub fn games(&self) -> u64 {
        self.played.iter().map(|played| played.tally.groups()).sum::<u64>() * self.seats()
    }

    /// The games that there will be.
    pub fn planned_games(&self) -> u64 {
        self.matches.iter().map(|(.., pairing)| pairing.planned_series().end).sum::<u64>() * self.seats()
    }

    /// A tally for each match.
    pub fn tallies(&self) -> Vec<Tally> {
        self.played.iter().map(|played| played.tally.clone()).collect()
    }

    fn seats(&self) -> u64 {
        self.identity.plan.contenders().count() as u64
    }
}
