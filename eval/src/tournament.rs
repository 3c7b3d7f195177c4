//! A round robin that can be interrupted and resumed.

use crate::Part;
use crate::ratings::{Meeting, ratings};
use crate::statistics::Sample;
use crate::tables::number;
use crate::{Counts, Error, Library, Match, MatchReport, Monitor, Partial, Plan, Result, Tally, files, tables};
use ludo_agents::AgentSpec;
use ludo_env::Players;
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const SAVE_EVERY: Duration = Duration::from_secs(2);

/// Every agent against every other. With more than two players each pair meets twice, once with either alone.
#[derive(Clone)]
pub struct Tournament {
    agents: Vec<AgentSpec>,
    plan: Plan,
    /// Each match, after the indices of its agent and its opponent.
    matches: Vec<(usize, usize, Match)>,
}

/// An agent's place in a tournament.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Standing {
    pub agent: String,
    /// Elo, averaging zero over the field. None until the matches played link all the agents.
    pub rating: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub games: u64,
    /// Its win rate against each agent, in the order of the standings.
    pub win_rates: Vec<Option<f64>>,
}

/// The result of a tournament.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct TournamentReport {
    /// Best first.
    pub standings: Vec<Standing>,
    pub matches: Vec<MatchReport>,
    pub resumed_from_games: u64,
    pub interrupted: bool,
}

/// Where a tournament keeps its counts while it is played.
#[derive(Clone, Copy, Debug)]
pub enum Saving<'a> {
    /// Only in memory.
    Nowhere,
    /// In this file, which stays.
    In(&'a Path),
    /// In the cache folder until it ends. If that cannot be written, it is played all the same.
    InCache,
}

impl Tournament {
    /// The most agents in a tournament.
    pub const MAX_AGENTS: usize = 200;

    /// Each match has dice of its own, so their errors are independent. If `plan` is luck-adjusted, so are the ratings and
    /// the cross table.
    pub fn new(agents: Vec<AgentSpec>, plan: &Plan, library: &Library) -> Result<Self> {
        if !(2..=Self::MAX_AGENTS).contains(&agents.len()) {
            let most = Self::MAX_AGENTS;
            return Err(Error::WrongCall(format!("a tournament has 2 to {most} agents, not {}", agents.len())));
        }
        let mut matches = Vec::new();
        for (one, other) in (0..agents.len()).flat_map(|one| (0..agents.len()).map(move |other| (one, other))) {
            if one < other && agents[one].name() == agents[other].name() {
                return Err(Error::WrongCall(format!("{} is named twice; name each agent once", agents[one].name())));
            }
            let [first, second] = [&agents[one], &agents[other]];
            // Baselines share a version, so only a checksum tells.
            let are_one = first.version().starts_with("crc32:")
                && first.identity().is_some_and(|own| second.identity() == Some(own));
            if one < other && are_one {
                library.monitor().warn(&format!("{} and {} are the same agent", first.name(), second.name()));
            }
            if one < other || one > other && plan.contenders() != Players::TWO {
                let pairing = plan.match_in_parts(agents[one].clone(), agents[other].clone(), library)?;
                matches.push((one, other, pairing.seed(plan.seed.derive((one * Self::MAX_AGENTS + other) as u64))));
            }
        }
        Ok(Self { agents, plan: plan.clone(), matches })
    }

    /// Nothing yet of its matches, for playing them elsewhere and saving them.
    pub fn counts(&self) -> Counts {
        Counts::new(&self.agents, &self.plan, true, self.matches.clone())
    }

    /// A file in the cache folder that only this very tournament uses.
    pub fn usual_state_file(&self) -> PathBuf {
        let agents: Vec<_> = self.agents.iter().map(|agent| [agent.name(), agent.version()]).collect();
        let Plan { rules, players, seed, .. } = self.plan;
        let mut named =
            json!({"agents": agents, "rules": rules, "players": players, "games": self.plan.games(), "seed": seed});
        if let Some(judge) = self.matches[0].2.judge_version() {
            named["judge"] = json!([self.plan.judge, judge]);
        }
        files::cache_folder().join(format!("tournament-{:08x}.json", crc32fast::hash(named.to_string().as_bytes())))
    }

    /// Plays what is not saved yet, and saves every few seconds. After a failure it reports the games played before it.
    pub fn attempt(&self, saving: Saving, monitor: &dyn Monitor) -> Result<Partial<TournamentReport>> {
        let mut counts = self.counts();
        match saving {
            Saving::Nowhere => {}
            Saving::In(path) => counts.keep_in(path, monitor)?,
            Saving::InCache => counts.keep_until_done(&self.usual_state_file(), monitor)?,
        }
        let resumed_from_games = counts.games();
        let played = self.play_missing(&mut counts, monitor);
        let failure = played.and(counts.close(monitor)).err();
        Ok(Partial { report: TournamentReport { resumed_from_games, ..self.report(counts.tallies()) }, failure })
    }

    fn play_missing(&self, counts: &mut Counts, monitor: &dyn Monitor) -> Result<()> {
        monitor.begin("tournament", counts.planned_games(), "games");
        let mut saved_at = Instant::now();
        for (index, (one, other, pairing)) in self.matches.iter().enumerate() {
            monitor.note(&format!("{} v {}", self.agents[*one].name(), self.agents[*other].name()));
            // Parts grow until they take a while: a crash then loses little, and outside programs restart seldom.
            let mut part_size = 256;
            while let Some(gap) = counts.missing(index).first().filter(|_| !monitor.should_stop()) {
                let began = Instant::now();
                let part = pairing.clone().series(gap.start..gap.end.min(gap.start + part_size));
                let Partial { report, failure } =
                    part.attempt(&Part { whole: monitor, done_before: Some(counts.games()) }, None);
                counts.add(index, gap.start..gap.start + report.tally.groups(), &report.tally)?;
                failure.map_or(Ok(()), Err)?;
                if began.elapsed() < SAVE_EVERY {
                    part_size *= 2;
                }
                if saved_at.elapsed() >= SAVE_EVERY / 4 {
                    counts.save(monitor)?;
                    saved_at = Instant::now();
                }
            }
        }
        Ok(())
    }

    /// The standings, given the [tallies](Counts::tallies) of its matches.
    pub fn report(&self, tallies: Vec<Tally>) -> TournamentReport {
        let count = self.agents.len();
        let matches: Vec<MatchReport> =
            self.matches.iter().zip(tallies).map(|((.., pairing), tally)| pairing.report(tally)).collect();
        let (mut rates, mut games, mut meetings) = (vec![vec![None; count]; count], vec![0; count], Vec::new());
        for (&(agent, opponent, _), report) in self.matches.iter().zip(&matches).filter(|(_, report)| report.games > 0)
        {
            rates[agent][opponent] = Some(report.best_estimate().0);
            if self.plan.contenders() == Players::TWO {
                let losses = (report.games - report.wins) as f64 / report.games as f64;
                rates[opponent][agent] = Some(report.luck_adjusted.as_ref().map_or(losses, |luck| 1.0 - luck.win_rate));
            }
            games[agent] += report.games;
            games[opponent] += report.games;
            let plain = Meeting::of_scores(agent, opponent, Sample::from_counts(&report.groups_by_wins));
            let narrower = report.luck_adjusted.as_ref().filter(|luck| luck.variance_ratio > 1.0);
            meetings.push(narrower.and_then(|luck| plain.with_estimate(luck.win_rate, luck.interval)).unwrap_or(plain));
        }
        let ratings = ratings(count, self.plan.contenders().count() - 1, &meetings);
        let mut order: Vec<usize> = (0..count).collect();
        if let Some(ratings) = &ratings {
            order.sort_by(|&a, &b| ratings[b].0.total_cmp(&ratings[a].0));
        }
        let standing = |&agent: &usize| {
            let (rating, interval) =
                ratings.as_ref().map(|all| all[agent]).map(|(elo, margin)| (elo, [elo - margin, elo + margin])).unzip();
            let win_rates = order.iter().map(|&opponent| rates[agent][opponent]).collect();
            Standing { agent: self.agents[agent].name().to_owned(), rating, interval, games: games[agent], win_rates }
        };
        let interrupted = matches.iter().any(|report| report.interrupted);
        let standings = order.iter().map(standing).collect();
        TournamentReport { standings, matches, resumed_from_games: 0, interrupted }
    }
}

impl TournamentReport {
    /// The standings and the cross table as CSV.
    pub fn to_csv(&self) -> String {
        let titles = ["agent", "rating", "low", "high", "games"].map(str::to_owned);
        let header =
            titles.into_iter().chain(self.standings.iter().map(|standing| format!("v {}", standing.agent))).collect();
        let row = |standing: &Standing| {
            let [low, high] = [0, 1].map(|side| number(standing.interval.map(|interval| interval[side])));
            let own = [tables::text(&standing.agent), number(standing.rating), low, high, standing.games.to_string()];
            own.into_iter().chain(standing.win_rates.iter().map(|&rate| number(rate))).collect::<Vec<String>>()
        };
        tables::csv(header, self.standings.iter().map(row))
    }
}
