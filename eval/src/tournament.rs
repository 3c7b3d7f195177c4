//! A round robin that can be interrupted and resumed.

use crate::monitor::Part;
use crate::ratings::{Meeting, ratings};
use crate::statistics::Sample;
use crate::{Error, Match, MatchReport, Monitor, Result, Tally, files};
use ludo_agents::AgentSpec;
use ludo_env::{Players, Rules, Seed};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FORMAT: &str = "ludo-rl tournament";
const FORMAT_VERSION: u32 = 1;
const MAX_STATE_BYTES: usize = 64 << 20;
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// Every agent against every other. With three or four players each pair meets twice, once with either alone.
#[derive(Clone)]
pub struct Tournament {
    agents: Vec<AgentSpec>,
    players: Players,
    /// Each match, after the indices of its agent and its opponent.
    matches: Vec<(usize, usize, Match)>,
    identity: Value,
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

#[derive(Serialize, Deserialize)]
struct State {
    format: String,
    format_version: u32,
    tournament: Value,
    tallies: Vec<Tally>,
}

impl Tournament {
    /// The most agents in a tournament.
    pub const MAX_AGENTS: usize = 200;

    /// A round robin of `games` games a match. Each match has dice of its own, so their errors are independent.
    pub fn new(agents: Vec<AgentSpec>, (rules, players): (Rules, Players), games: u64, seed: Seed) -> Result<Self> {
        if !(2..=Self::MAX_AGENTS).contains(&agents.len()) {
            return Err(Error::WrongCall(format!(
                "a tournament has 2 to {} agents, not {}",
                Self::MAX_AGENTS,
                agents.len()
            )));
        }
        let mut matches = Vec::new();
        for (one, other) in (0..agents.len()).flat_map(|one| (0..agents.len()).map(move |other| (one, other))) {
            if one < other && agents[one].name() == agents[other].name() {
                return Err(Error::WrongCall(format!("{} is named twice; name each agent once", agents[one].name())));
            } else if one < other || one > other && players != Players::TWO {
                let plan = Match::new(agents[one].clone(), agents[other].clone(), rules, players).games(games)?;
                matches.push((one, other, plan.seed(seed.derive((one * Self::MAX_AGENTS + other) as u64))));
            }
        }
        let entrants: Vec<_> = agents.iter().map(|agent| [agent.name(), agent.version()]).collect();
        let identity = json!({"agents": entrants, "rules": rules, "players": players, "games": games, "seed": seed});
        Ok(Self { agents, players, matches, identity })
    }

    /// Its matches after the indices of their agent and opponent, for playing them elsewhere.
    /// [`report`](Self::report) takes their tallies in this order.
    pub fn matches(&self) -> impl ExactSizeIterator<Item = (usize, usize, &Match)> {
        self.matches.iter().map(|(agent, opponent, plan)| (*agent, *opponent, plan))
    }

    fn plans(&self) -> impl Iterator<Item = &Match> {
        self.matches.iter().map(|(.., plan)| plan)
    }

    /// A file in the cache folder that only this very tournament uses.
    pub fn usual_state_file(&self) -> PathBuf {
        files::cache_folder()
            .join(format!("tournament-{:08x}.json", crc32fast::hash(self.identity.to_string().as_bytes())))
    }

    /// Plays what is not in the file `state` yet, saving there every few seconds.
    pub fn play(&self, state: Option<&Path>, monitor: &dyn Monitor) -> Result<TournamentReport> {
        let stored = state.filter(|path| path.exists()).map(|path| self.load(path)).transpose()?;
        let mut tallies = stored.unwrap_or_else(|| vec![Tally::default(); self.matches.len()]);
        let seats = self.players.count() as u64;
        let games_in = |tallies: &[Tally]| tallies.iter().map(Tally::groups).sum::<u64>() * seats;
        let save = |tallies: &[Tally]| state.map_or(Ok(()), |path| self.save(path, tallies));
        let resumed_from_games = games_in(&tallies);
        monitor.begin("tournament", self.plans().map(|plan| plan.planned_series().end * seats).sum(), "games");
        let mut saved_at = Instant::now();
        for (index, (one, other, plan)) in self.matches.iter().enumerate() {
            monitor.note(&format!("{} v {}", self.agents[*one].name(), self.agents[*other].name()));
            // Parts grow until they take a while: a crash then loses little, and outside programs restart seldom.
            let (end, mut part) = (plan.planned_series().end, 256);
            while tallies[index].groups() < end && !monitor.should_stop() {
                let (first, began) = (tallies[index].groups(), Instant::now());
                let played = plan
                    .clone()
                    .series(first..end.min(first + part))
                    .play(&Part { whole: monitor, done_before: Some(games_in(&tallies)) });
                let played = played.or_else(|error| save(&tallies).and(Err(error)))?;
                tallies[index].add(&played.tally);
                part *= if began.elapsed() < SAVE_EVERY { 2 } else { 1 };
                if saved_at.elapsed() >= SAVE_EVERY / 4 {
                    save(&tallies)?;
                    saved_at = Instant::now();
                }
            }
        }
        save(&tallies)?;
        Ok(TournamentReport { resumed_from_games, ..self.report(tallies) })
    }

    /// The standings, given a tally for each of its [`matches`](Self::matches).
    pub fn report(&self, tallies: Vec<Tally>) -> TournamentReport {
        let count = self.agents.len();
        let matches: Vec<MatchReport> = self.plans().zip(tallies).map(|(plan, tally)| plan.report(tally)).collect();
        let (mut rates, mut games, mut meetings) = (vec![vec![None; count]; count], vec![0; count], Vec::new());
        for (&(agent, opponent, _), report) in self.matches.iter().zip(&matches).filter(|(_, report)| report.games > 0)
        {
            rates[agent][opponent] = Some(report.win_rate);
            if self.players == Players::TWO {
                rates[opponent][agent] = Some((report.games - report.wins) as f64 / report.games as f64);
            }
            games[agent] += report.games;
            games[opponent] += report.games;
            meetings.push(Meeting { agent, opponent, scores: Sample::from_counts(&report.groups_by_wins) });
        }
        let ratings = ratings(count, self.players.count() - 1, &meetings);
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
        TournamentReport {
            standings: order.iter().map(standing).collect(),
            matches,
            resumed_from_games: 0,
            interrupted,
        }
    }

    fn save(&self, path: &Path, tallies: &[Tally]) -> Result<()> {
        let state = State {
            format: FORMAT.to_owned(),
            format_version: FORMAT_VERSION,
            tournament: self.identity.clone(),
            tallies: tallies.to_vec(),
        };
        files::write_atomically(path, json!(state).to_string().as_bytes())
    }

    fn load(&self, path: &Path) -> Result<Vec<Tally>> {
        let refuse =
            |cause: &str| Error::bad_file(path, format!("{cause}; delete it to start over, or name another --state"));
        let state: State = serde_json::from_slice(&files::read_bytes(path, MAX_STATE_BYTES)?)
            .map_err(|cause| refuse(&format!("it is not a tournament's saved state ({cause})")))?;
        let fits = |(plan, tally): (&Match, &Tally)| tally.could_be_of(plan);
        if (state.format.as_str(), state.format_version) != (FORMAT, FORMAT_VERSION) {
            Err(refuse("it is of another format or a newer release"))
        } else if state.tournament != self.identity {
            Err(refuse(&format!("it belongs to another tournament: {}", state.tournament)))
        } else if state.tallies.len() != self.matches.len() || !self.plans().zip(&state.tallies).all(fits) {
            Err(refuse("its counts are damaged"))
        } else {
            Ok(state.tallies)
        }
    }
}

impl TournamentReport {
    /// The standings and the cross table as CSV.
    pub fn to_csv(&self) -> String {
        let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
        let titles = ["agent", "rating", "low", "high", "games"].map(str::to_owned);
        let header =
            titles.into_iter().chain(self.standings.iter().map(|standing| format!("v {}", standing.agent))).collect();
        let row = |standing: &Standing| {
            // A spreadsheet would run a name that starts like a formula.
            let guard = if standing.agent.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
            let [low, high] = [0, 1].map(|side| number(standing.interval.map(|interval| interval[side])));
            let own =
                [format!("{guard}{}", standing.agent), number(standing.rating), low, high, standing.games.to_string()];
            own.into_iter().chain(standing.win_rates.iter().map(|&rate| number(rate))).collect::<Vec<String>>()
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        std::iter::once(header)
            .chain(self.standings.iter().map(row))
            .for_each(|row| writer.write_record(row).expect("rows are equally long"));
        String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("the cells are text")
    }
}
