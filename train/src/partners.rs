//! Whether a resumed run still has its teacher and its opponents.

use ludo_agents::{AgentName, AgentSpec, Evaluator, Source};
use ludo_eval::Library;
use ludo_jobs::{Error, Monitor, Result};

const BETWEEN_VERSIONS: &str = ", ";

/// Those from outside a run, whose files could change between the run and its resumption.
pub(crate) struct Partners<'a> {
    /// With its name.
    pub teacher: Option<(&'a str, &'a dyn Evaluator)>,
    pub opponents: &'a [AgentSpec],
}

impl Partners<'_> {
    /// What a checkpoint holds of them: the teacher's version, and those of the opponents.
    pub(crate) fn versions(&self) -> [Option<String>; 2] {
        let opponents = Vec::from_iter(self.opponents.iter().map(AgentSpec::version));
        [
            self.teacher.map(|(_, teacher)| teacher.version()),
            (!opponents.is_empty()).then(|| opponents.join(BETWEEN_VERSIONS)),
        ]
    }

    /// Refuses others than those whose versions were `stored`.
    pub(crate) fn check(&self, stored: &[Option<String>; 2], monitor: &dyn Monitor) -> Result<()> {
        if *stored != self.versions() {
            if !self.differ_only_by_a_newer_net(stored) {
                return Err(Error::WrongCall(
                    "cannot resume: the teacher or the opponent has changed since the checkpoint; put it back, or name a copy of it, such as RUN#GAMES for a run that was extended".to_owned(),
                ));
            }
            monitor.warn("net has been trained further since this run began, and the run goes on with today's");
        }
        let unknown_opponents = self.opponents.iter().filter(|opponent| opponent.identity().is_none());
        let is_unversioned = self.teacher.is_some_and(|(_, teacher)| teacher.version() == AgentSpec::UNVERSIONED);
        for name in unknown_opponents.map(AgentSpec::name).chain(is_unversioned.then_some("the teacher")) {
            monitor.warn(&format!("whether {name} plays as it did before the checkpoint cannot be checked"));
        }
        Ok(())
    }

    /// An upgrade must not strand a run, and nobody can put a shipped network back.
    fn differ_only_by_a_newer_net(&self, [teacher, opponents]: &[Option<String>; 2]) -> bool {
        let is_net = |name: &str| name.parse::<AgentName>().is_ok_and(|name| *name.source() == Source::Net);
        let follows =
            |name: &str, version: &str, earlier: &str| version == earlier || is_net(name) && Library::was_net(earlier);
        let earlier_opponents = Vec::from_iter(opponents.iter().flat_map(|versions| versions.split(BETWEEN_VERSIONS)));
        let has_its_teacher = match (self.teacher, teacher) {
            (Some((name, now)), Some(earlier)) => follows(name, &now.version(), earlier),
            (now, earlier) => now.is_none() && earlier.is_none(),
        };
        has_its_teacher
            && earlier_opponents.len() == self.opponents.len()
            && self
                .opponents
                .iter()
                .zip(earlier_opponents)
                .all(|(now, earlier)| follows(now.name(), now.version(), earlier))
    }
}
