//! A match's result, in the form that is printed and cited.

use super::tally::Wins;
use super::{Match, Tally};
use crate::SprtReport;
use crate::statistics::{self, Sample};
use crate::tables;
use ludo_agents::AgentSpec;
use ludo_env::{Players, Position, Rules, Seed};
use serde::Serialize;

/// The result of a match, from the measured agent's side. Rates are fractions and intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct MatchReport {
    pub agent: String,
    pub opponent: String,
    /// Each seat's after the agent's, where they were named one by one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opponents: Vec<String>,
    pub players: Players,
    pub games: u64,
    pub wins: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
    /// The agent's wins and then each opponent's, where they were named one by one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub everyone: Vec<Entrant>,
    pub mean_rolls: f64,
    pub mean_moves: f64,
    /// The groups of games that share their dice, by how many of them the agent won.
    pub groups_by_wins: Vec<u64>,
    pub elo: Option<f64>,
    pub elo_margin: Option<f64>,
    /// Each seat has `games / players` games.
    pub win_rate_by_seat: Vec<f64>,
    /// When the agent moved first, second and so on; each in `games / players` games, or unmirrored about so many.
    pub win_rate_by_start: Vec<f64>,
    pub captures_made: f64,
    pub captures_suffered: f64,
    /// Under `play_on`; 1 is first.
    pub mean_place: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub luck_adjusted: Option<LuckReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SprtReport>,
    pub interrupted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unmirrored: bool,
    pub rules: Rules,
    /// Where every game began, if not at the opening.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    pub seed: Seed,
    pub version: &'static str,
    pub agent_version: String,
    pub opponent_version: String,
    /// The shipped network that it plays with, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_network: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent_network: Option<String>,
    /// The raw counts.
    #[serde(skip)]
    pub tally: Tally,
}

/// One of the agents at a table. Partners share their wins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Entrant {
    pub agent: String,
    pub wins: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub luck_adjusted: Option<LuckReport>,
}

impl MatchReport {
    /// The luck-adjusted win rate and its interval if there is one, and otherwise the plain.
    pub fn best_estimate(&self) -> (f64, [f64; 2]) {
        self.luck_adjusted.as_ref().map_or((self.win_rate, self.interval), |luck| (luck.win_rate, luck.interval))
    }
}

/// A row for each match, as CSV. The adjusted columns are empty for a match that has none.
pub fn matches_csv(reports: &[MatchReport]) -> String {
    const HEADER: &str = "agent,opponent,players,seed,games,wins,win_rate,low,high,adjusted,adjusted_low,adjusted_high";
    let row = |report: &MatchReport| {
        let counts = [report.players.count() as u64, report.seed.get(), report.games, report.wins];
        let plain = [report.win_rate, report.interval[0], report.interval[1]].map(Some);
        let luck = report.luck_adjusted.as_ref();
        let adjusted = luck.map_or([None; 3], |luck| [luck.win_rate, luck.interval[0], luck.interval[1]].map(Some));
        let mut cells = vec![tables::text(&report.agent), tables::text(&report.opponent)];
        cells.extend(counts.map(|count| count.to_string()));
        cells.extend(plain.into_iter().chain(adjusted).map(tables::number));
        cells
    };
    tables::csv(
        HEADER.split(',').map(str::to_owned).collect(),
        reports.iter().filter(|report| report.games > 0).map(row),
    )
}

/// The win rate with each roll's luck taken out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct LuckReport {
    pub win_rate: f64,
    pub interval: [f64; 2],
    /// How many times fewer games it needs than the plain count: the square of the ratio of their intervals' widths.
    pub variance_ratio: f64,
    /// The further games that the plain count would need.
    pub games_saved: u64,
    /// The Elo difference that this rate gives, where the match has one.
    pub elo: Option<f64>,
    pub elo_margin: Option<f64>,
    pub judge_version: String,
}

impl LuckReport {
    /// Where taking luck out does not narrow the interval, as with a poor judge, the plain count stands.
    pub fn new(plain: Sample, adjusted: Sample, games: u64, judge_version: String) -> Self {
        let width = |[low, high]: [f64; 2]| high - low;
        let narrow = adjusted.narrow_interval();
        let (win_rate, interval) = if 0.0 < width(narrow) && width(narrow) < width(plain.interval()) {
            (adjusted.mean().clamp(0.0, 1.0), narrow)
        } else {
            (plain.mean(), plain.interval())
        };
        let variance_ratio = (width(plain.interval()) / width(interval)).powi(2);
        let games_saved = (games as f64 * (variance_ratio - 1.0)).round() as u64;
        Self { win_rate, interval, variance_ratio, games_saved, elo: None, elo_margin: None, judge_version }
    }

    /// With its Elo difference against so many copies of one opponent, unless its interval reaches a sweep.
    fn with_elo(self, opponents: usize) -> Self {
        let [low, high] = self.interval.map(|rate| statistics::elo(rate, opponents));
        let margin = Some((high - low) / 2.0).filter(|margin| margin.is_finite());
        Self { elo: margin.map(|_| statistics::elo(self.win_rate, opponents)), elo_margin: margin, ..self }
    }
}

impl Match {
    fn network_of(&self, agent: &AgentSpec) -> Option<String> {
        crate::shipped::name_of(agent.name(), self.rules, self.players)
    }

    fn entrant(&self, agent: &AgentSpec, wins: &Wins, games: u64) -> Entrant {
        let sample = Sample::from_counts(wins.counts(self.contenders()));
        let adjusted = |version| LuckReport::new(sample, wins.adjusted_sample(), games, version);
        Entrant {
            agent: agent.name().to_owned(),
            wins: wins.total(),
            win_rate: wins.total() as f64 / games.max(1) as f64,
            interval: sample.interval(),
            luck_adjusted: self.judge_version().map(adjusted),
        }
    }

    /// The report on `tally`: this match's own, or the sum of its [parts](Self::series).
    pub fn report(&self, tally: Tally) -> MatchReport {
        let (seats, groups) = (self.contenders().count(), tally.groups());
        let games = groups * seats as u64;
        let per_game = |count: u64| count as f64 / games.max(1) as f64;
        let per_group =
            |counts: &[u64]| counts[..seats].iter().map(|&count| count as f64 / groups.max(1) as f64).collect();
        let rate_by_start = |order: usize| {
            let games = if self.unmirrored { tally.games_by_order[order] } else { groups };
            tally.wins_by_order[order] as f64 / games.max(1) as f64
        };
        let own = self.entrant(&self.agent, &tally.own, games);
        let others = self.opponents.iter().zip(&tally.opponents).map(|(agent, wins)| self.entrant(agent, wins, games));
        let is_mixed = self.is_mixed();
        let sample = Sample::from_counts(tally.own.counts(self.contenders()));
        let (elo, elo_margin) = sample.elo(seats - 1).filter(|_| !is_mixed).unzip();
        let luck_adjusted =
            own.luck_adjusted.clone().map(|luck| if elo.is_some() { luck.with_elo(seats - 1) } else { luck });
        let sprt = self.test(&tally);
        MatchReport {
            agent: self.agent.name().to_owned(),
            opponent: self.of_opponents(AgentSpec::name),
            opponents: self.opponents.iter().filter(|_| is_mixed).map(|agent| agent.name().to_owned()).collect(),
            players: self.players,
            games,
            wins: own.wins,
            win_rate: own.win_rate,
            interval: own.interval,
            everyone: [own].into_iter().filter(|_| is_mixed).chain(others).collect(),
            mean_rolls: per_game(tally.rolls),
            mean_moves: per_game(tally.moves),
            groups_by_wins: tally.own.counts(self.contenders()).to_vec(),
            elo,
            elo_margin,
            win_rate_by_seat: per_group(&tally.wins_by_seat),
            win_rate_by_start: (0..seats).map(rate_by_start).collect(),
            captures_made: per_game(tally.captures_made),
            captures_suffered: per_game(tally.captures_suffered),
            mean_place: self.rules.play_on().then(|| per_game(tally.places)),
            luck_adjusted,
            sprt,
            interrupted: groups < self.series.end - self.series.start && !self.is_decided(&tally),
            unmirrored: self.unmirrored,
            rules: self.rules,
            position: self.start,
            seed: self.seed,
            version: ludo_agents::VERSION,
            agent_version: self.agent.version().to_owned(),
            opponent_version: self.of_opponents(AgentSpec::version),
            agent_network: self.network_of(&self.agent),
            opponent_network: self.opponents.iter().find_map(|opponent| self.network_of(opponent)),
            tally,
        }
    }
}
