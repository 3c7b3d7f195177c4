//! What a set of rules does to the game: its length, its choices, and the parts of luck and skill.

mod games;

use crate::statistics::{self, around};
use crate::{Error, Library, Match, Result};
use games::{Games, STARTER_MARGIN, Totals};
use ludo_agents::{Baseline, GameChoice};
use ludo_env::render::{self, RuleTopic};
use ludo_env::{Players, Rules, Seed};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The match for skill has so many games, or fewer where they would take more rolls than this.
const SKILL_GAMES: u64 = 20_000;
const SKILL_ROLLS: f64 = 4e6;
/// The time for the other games, over both sets of rules. With it a study stays within a minute.
const PLAYING_TIME: Duration = Duration::from_secs(36);

/// A study that is to be made.
///
/// ```
/// use ludo_env::Rules;
/// use ludo_eval::{Library, RuleStudy, Silent};
///
/// let mut study = RuleStudy::new(Rules::SPRINT);
/// study.games = Some(500);
/// assert!(study.run(&Library::new(&Silent))?.first.rolls.p90 < 150);
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RuleStudy {
    /// The rules to measure.
    pub rules: Rules,
    /// Others to set beside them.
    pub vs: Option<Rules>,
    /// `None` is four if either has teams, or else the agent's own count, or else two.
    pub players: Option<Players>,
    /// Who plays every seat.
    pub agent: String,
    /// `None` is as many as it takes to know the starter's win rate to ±0.2 points, within a minute.
    pub games: Option<u64>,
    /// Feeds the dice.
    pub seed: Seed,
}

/// What a study found. Intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct RuleReport {
    #[serde(flatten)]
    pub first: RuleFigures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs: Option<RuleFigures>,
    /// The second's figures less the first's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    pub players: Players,
    pub agent: String,
    pub seed: Seed,
    pub interrupted: bool,
}

/// The figures of one set of rules.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct RuleFigures {
    pub rules: Rules,
    pub words: Vec<RuleTopic>,
    pub games: u64,
    pub rolls: Length,
    /// The share of the rolls that offer different moves.
    pub choices: f64,
    pub choices_interval: [f64; 2],
    /// Pieces a game.
    pub captures: f64,
    pub captures_interval: [f64; 2],
    /// The win rate of a side or a team, if none had an advantage.
    pub even_share: f64,
    pub starter: WinRate,
    /// A strong agent's against random play. `None` if the study was stopped before that match.
    pub skill: Option<WinRate>,
}

/// The rolls of a game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Length {
    pub mean: f64,
    pub interval: [f64; 2],
    pub p10: u32,
    pub p10_interval: [u32; 2],
    pub p50: u32,
    pub p50_interval: [u32; 2],
    pub p90: u32,
    pub p90_interval: [u32; 2],
}

/// How often an agent won.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct WinRate {
    pub agent: String,
    pub games: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
}

/// How two sets of rules differ. A win rate counts by its lead over an even share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Changes {
    pub rolls: Change,
    pub choices: Change,
    pub captures: Change,
    pub starter: Change,
    pub skill: Option<Change>,
}

/// One figure less another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Change {
    pub difference: f64,
    pub interval: [f64; 2],
}

impl RuleStudy {
    /// It plays as a sensible person does, on any board, and is quick.
    pub const USUAL_AGENT: &str = "medium";
    /// The most games that may be asked for.
    pub const MAX_GAMES: u64 = 100_000_000;

    /// The usual study of `rules`.
    pub fn new(rules: Rules) -> Self {
        Self { rules, vs: None, players: None, agent: Self::USUAL_AGENT.to_owned(), games: None, seed: Seed::default() }
    }

    fn each_rules(&self) -> impl Iterator<Item = Rules> {
        [self.rules].into_iter().chain(self.vs)
    }

    /// Plays it on the current rayon pool. The result does not depend on its size, unless the time runs out.
    pub fn run(&self, library: &Library) -> Result<RuleReport> {
        let monitor = library.monitor();
        if let Some(games) = self.games.filter(|games| !(2..=Self::MAX_GAMES).contains(games)) {
            return Err(Error::WrongCall(format!("a study has 2 to {} games, not {games}", Self::MAX_GAMES)));
        }
        let for_teams = self.each_rules().any(Rules::teams).then_some(Players::FOUR);
        let (_, players) =
            library.game(GameChoice::asked(Some(self.rules), self.players.or(for_teams)), [&self.agent])?;
        let agents = self.each_rules().map(|rules| library.agent(&self.agent, rules, players));
        let agents = agents.collect::<Result<Vec<_>>>()?;
        // Two figures for skill can be compared only if they are of one agent.
        let has_net = self.each_rules().all(|rules| Library::shipped(rules, players).is_ok());
        let skilled = if has_net { "net@1" } else { "hard" };
        let time = PLAYING_TIME / agents.len() as u32;
        let mut found = Vec::new();
        for (rules, agent) in self.each_rules().zip(&agents) {
            let totals = Games { agent, rules, players, seed: self.seed }.play(self.games, time, monitor)?;
            let Some(figures) = RuleFigures::of(rules, players, agent.name(), totals) else { break };
            let margin = statistics::margin(figures.starter.win_rate, figures.starter.interval);
            if margin > STARTER_MARGIN && self.games.is_none() && !monitor.should_stop() {
                let known = format!("the starter's win rate is known only to ±{:.2} points", 100.0 * margin);
                monitor.warn(&format!("the time for \"{rules}\" ran out, so {known}; ask for more games"));
            }
            let skill = self.skill(skilled, &figures, players, library)?;
            found.push(RuleFigures { skill, ..figures });
        }
        let mut found = found.into_iter();
        let first = found.next().ok_or(Error::Interrupted)?;
        let vs = found.next();
        Ok(RuleReport {
            changes: vs.as_ref().map(|second| Changes::between(&first, second)),
            first,
            vs,
            players,
            agent: self.agent.clone(),
            seed: self.seed,
            interrupted: monitor.should_stop(),
        })
    }

    fn skill(&self, name: &str, figures: &RuleFigures, players: Players, library: &Library) -> Result<Option<WinRate>> {
        let affordable = (SKILL_ROLLS / figures.rolls.mean).ceil() as u64;
        let agent = library.agent(name, figures.rules, players)?;
        let pairing = Match::new(agent, Baseline::Random.spec(), figures.rules, players).seed(self.seed);
        let report = pairing.games(self.games.unwrap_or(SKILL_GAMES.min(affordable)))?.play(library.monitor())?;
        let crate::MatchReport { agent, games, win_rate, interval, .. } = report;
        Ok((games > 0).then_some(WinRate { agent, games, win_rate, interval }))
    }
}

impl RuleFigures {
    /// `None` for fewer than two games.
    fn of(rules: Rules, players: Players, agent: &str, mut totals: Totals) -> Option<Self> {
        let games = totals.games();
        let interval = totals.rolls.interval()?;
        totals.lengths.sort_unstable();
        let [(p10, p10_interval), (p50, p50_interval), (p90, p90_interval)] =
            [0.1, 0.5, 0.9].map(|share| statistics::percentile(&totals.lengths, share));
        let not_below_zero = |interval: [f64; 2]| interval.map(|bound| bound.max(0.0));
        Some(Self {
            rules,
            words: render::describe_rules(rules, players),
            games,
            rolls: Length {
                mean: totals.rolls.value(),
                interval,
                p10,
                p10_interval,
                p50,
                p50_interval,
                p90,
                p90_interval,
            },
            choices: totals.choices.value(),
            choices_interval: not_below_zero(totals.choices.interval()?),
            captures: totals.captures.value(),
            captures_interval: not_below_zero(totals.captures.interval()?),
            even_share: 1.0 / rules.contenders(players).count() as f64,
            starter: WinRate {
                agent: agent.to_owned(),
                games,
                win_rate: totals.starter_wins.mean(),
                interval: totals.starter_wins.narrow_interval(),
            },
            skill: None,
        })
    }
}

impl Changes {
    /// The two share their dice, so taking them as independent errs on the wide side.
    fn between(first: &RuleFigures, second: &RuleFigures) -> Self {
        let change = |figure: &dyn Fn(&RuleFigures) -> (f64, [f64; 2])| {
            let [(before, first_interval), (after, second_interval)] = [first, second].map(figure);
            let [one, other] = [first_interval, second_interval].map(|[low, high]| (high - low) / 2.0);
            Change { difference: after - before, interval: around(after - before, one.hypot(other)) }
        };
        let lead = |of: &RuleFigures, won: &WinRate| (won.win_rate - of.even_share, won.interval);
        let has_skills = first.skill.is_some() && second.skill.is_some();
        Self {
            rolls: change(&|of| (of.rolls.mean, of.rolls.interval)),
            choices: change(&|of| (of.choices, of.choices_interval)),
            captures: change(&|of| (of.captures, of.captures_interval)),
            starter: change(&|of| lead(of, &of.starter)),
            skill: has_skills.then(|| change(&|of| lead(of, of.skill.as_ref().expect("both have one")))),
        }
    }
}
