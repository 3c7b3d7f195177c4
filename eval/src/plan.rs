//! What a measurement is asked to do, in the one form that every front end fills in.

use crate::{Error, Library, Match, MatchReport, Partial, RecordWriter, Result, Sprt};
use ludo_agents::{AgentSpec, Baseline};
use ludo_env::{Players, Rules, Seed, Setup};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Everything about a match, a benchmark or a tournament but who plays.
///
/// ```
/// use ludo_agents::Baseline;
/// use ludo_env::{Players, Rules};
/// use ludo_eval::{Library, Plan, Silent};
///
/// let mut plan = Plan::new(Rules::CLASSIC, Players::TWO);
/// plan.games = Some(200);
/// plan.luck_adjusted = true;
/// let opponents = [Baseline::Easy.spec()];
/// let report = plan.play_match(Baseline::Hard.spec(), &opponents, None, &Library::new(&Silent))?.whole()?;
/// assert!(report.luck_adjusted.unwrap().variance_ratio > 2.0);
/// # Ok::<(), ludo_eval::Error>(())
/// ```
// Saved counts hold their plan, so an option is written only where it is set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Plan {
    /// The rules.
    pub rules: Rules,
    /// The seats.
    pub players: Players,
    /// The games in each match; with a sequential test, the most. `None` is the usual number.
    pub games: Option<u64>,
    /// Feeds the dice and the agents' own randomness.
    pub seed: Seed,
    /// Stops a match as soon as it is known whether the agent is better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SprtPlan>,
    /// Also reports the win rate with each roll's luck taken out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub luck_adjusted: bool,
    /// The evaluator that measures luck, in place of the nearest shipped one. It searches only if its name has an `@`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<String>,
    /// Gives each game dice of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unmirrored: bool,
    /// Where every game begins, if not at the opening.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Setup>,
}

/// A sequential test's settings. `None` is the usual value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SprtPlan {
    /// The two win rates to tell apart.
    pub rates: Option<[f64; 2]>,
    /// The chance of a false "better".
    pub alpha: Option<f64>,
    /// The chance of a false "not better".
    pub beta: Option<f64>,
}

impl Plan {
    /// The most games of a sequential test unless another number is asked for.
    pub const USUAL_SPRT_CAP: u64 = 200_000;

    /// The usual number of games on seed 0, and nothing more.
    pub fn new(rules: Rules, players: Players) -> Self {
        Self {
            rules,
            players,
            games: None,
            seed: Seed::default(),
            sprt: None,
            luck_adjusted: false,
            judge: None,
            unmirrored: false,
            position: None,
        }
    }

    /// How many compete: the players, or the two teams.
    pub fn contenders(&self) -> Players {
        self.rules.contenders(self.players)
    }

    /// The games in each match, before they are rounded up to a multiple of the contenders.
    pub fn games(&self) -> u64 {
        self.games.unwrap_or(if self.sprt.is_some() { Self::USUAL_SPRT_CAP } else { Match::USUAL_GAMES })
    }

    /// The match against copies of one opponent, or against one for each other seat. `library` finds the judge.
    pub fn match_of(&self, agent: AgentSpec, opponents: &[AgentSpec], library: &Library) -> Result<Match> {
        let mut pairing =
            Match::against(agent.clone(), opponents, self.rules, self.players)?.games(self.games())?.seed(self.seed);
        if self.unmirrored {
            pairing = pairing.unmirrored();
        }
        if let Some(setup) = &self.position {
            pairing = pairing
                .starting_at(setup.validate(self.rules).map_err(|cause| Error::WrongCall(cause.to_string()))?)?;
        }
        if let Some(SprtPlan { rates, alpha, beta }) = self.sprt {
            let [alpha, beta] = [alpha, beta].map(|error| error.unwrap_or(Sprt::USUAL_ERROR));
            pairing = pairing.sprt(Sprt::new(rates.unwrap_or(Sprt::usual_rates(self.contenders())), alpha, beta)?);
        }
        if self.luck_adjusted {
            let judge = match &self.judge {
                Some(name) => library.judge(Some(name), self.rules, self.players)?,
                None => library.judge_among([&agent].into_iter().chain(opponents), self.rules, self.players)?,
            };
            let depth = match &self.judge {
                Some(name) => name.parse::<ludo_agents::AgentName>()?.full_depth("a judge of luck")?,
                None => None,
            };
            pairing = pairing.luck_adjusted_at(judge.evaluator().clone(), depth.unwrap_or(1))?;
        } else if self.judge.is_some() {
            return Err(Error::WrongCall("a judge measures luck; ask for a luck-adjusted rate too".to_owned()));
        }
        Ok(pairing)
    }

    /// The same, for a match that is played in parts.
    pub(crate) fn match_in_parts(&self, agent: AgentSpec, opponent: AgentSpec, library: &Library) -> Result<Match> {
        if self.sprt.is_some() {
            return Err(Error::WrongCall("a sequential test is for a single match, played whole".to_owned()));
        }
        self.match_of(agent, &[opponent], library)
    }

    /// Plays a match, and writes its games to the new file `record` if there is one.
    pub fn play_match(
        &self,
        agent: AgentSpec,
        opponents: &[AgentSpec],
        record: Option<&Path>,
        library: &Library,
    ) -> Result<Partial<MatchReport>> {
        let pairing = self.match_of(agent, opponents, library)?.warning_of_repeats();
        let monitor = library.monitor();
        Ok(match record.map(RecordWriter::create).transpose()? {
            Some(mut writer) => pairing.attempt(monitor, Some(&mut |line| writer.write(line))),
            None => pairing.attempt(monitor, None),
        })
    }

    /// One match against each of the five levels, Beginner first, as far as the monitor and the agent allow.
    pub fn benchmark(&self, agent: &AgentSpec, library: &Library) -> Result<Partial<Vec<MatchReport>>> {
        self.play_each(agent, &Baseline::LEVELS.map(Baseline::spec), library)
    }

    /// The same against each of `opponents`.
    pub fn play_each(
        &self,
        agent: &AgentSpec,
        opponents: &[AgentSpec],
        library: &Library,
    ) -> Result<Partial<Vec<MatchReport>>> {
        let mut reports = Vec::new();
        for opponent in opponents {
            let Partial { report, failure } =
                self.match_of(agent.clone(), std::slice::from_ref(opponent), library)?.attempt(library.monitor(), None);
            let is_last = report.interrupted || failure.is_some();
            reports.push(report);
            if is_last {
                return Ok(Partial { report: reports, failure });
            }
        }
        Ok(Partial { report: reports, failure: None })
    }
}
