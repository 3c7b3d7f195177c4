//! The one match runner.

mod report;
mod table;
mod tally;

pub use report::{Entrant, LuckReport, MatchReport, matches_csv};
pub use tally::Tally;

use crate::{Error, Monitor, Partial, Result, Sprt, SprtReport, Verdict};
use ludo_agents::{AgentError, AgentSpec, Evaluator, GameError, Lookahead};
use ludo_env::{Players, Position, Rules, Seed};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use table::{Group, Table};

/// The most groups that a thread takes at a time, unless an agent wants batches.
const GROUPS_AT_ONCE: u64 = 16;

/// Takes the record of each game, as a line without its ending.
pub type RecordSink<'a> = &'a mut (dyn FnMut(&str) -> Result<()> + Send);

/// One agent against others, with mirrored dice: each series of rolls is played once with the
/// measured agent in each seat, or in a team game as each team.
/// Runs on the current rayon pool; the result does not depend on its size.
#[derive(Clone)]
pub struct Match {
    agent: AgentSpec,
    /// One for all the other seats, or one for each in the order of play after the agent.
    opponents: Vec<AgentSpec>,
    rules: Rules,
    players: Players,
    /// Where every game begins, if not at the opening.
    start: Option<Position>,
    seed: Seed,
    series: Range<u64>,
    sprt: Option<Sprt>,
    luck_judge: Option<LuckJudge>,
    unmirrored: bool,
    warns_of_repeats: bool,
}

#[derive(Clone)]
struct LuckJudge {
    evaluator: Arc<dyn Evaluator>,
    depth: usize,
}

/// Counts groups in the order of their series, whichever thread ends first.
struct Counter<'a> {
    tally: Tally,
    next: u64,
    early: BTreeMap<u64, Vec<Group>>,
    sink: Option<RecordSink<'a>>,
    failure: Option<Error>,
    has_distinct_games: bool,
}

impl Match {
    /// The games in a match unless another number is asked for.
    pub const USUAL_GAMES: u64 = 2000;
    /// The most games in a match.
    pub const MAX_GAMES: u64 = 10_000_000_000;

    /// A match of [`USUAL_GAMES`](Self::USUAL_GAMES) on seed 0.
    pub fn new(agent: AgentSpec, opponent: AgentSpec, rules: Rules, players: Players) -> Self {
        let series = 0..Self::USUAL_GAMES.div_ceil(rules.contenders(players).count() as u64);
        Self {
            agent,
            opponents: vec![opponent],
            rules,
            players,
            start: None,
            seed: Seed::default(),
            series,
            sprt: None,
            luck_judge: None,
            unmirrored: false,
            warns_of_repeats: false,
        }
    }

    /// The same against one opponent, or one for each other seat. They follow the agent round the board in this order.
    pub fn against(agent: AgentSpec, opponents: &[AgentSpec], rules: Rules, players: Players) -> Result<Self> {
        rules.check(players)?;
        let others = players.count() - 1 - usize::from(rules.teams());
        if opponents.len() != 1 && opponents.len() != others {
            let wanted = match others {
                _ if rules.teams() => {
                    "the measured agent plays both partners, so teams take one opponent or two".to_owned()
                }
                1 => "2 players take one opponent".to_owned(),
                _ => format!("{players} players take one opponent, or one for each of {others} seats"),
            };
            return Err(Error::WrongCall(format!("{wanted}, not {}", opponents.len())));
        }
        Ok(Self { opponents: opponents.to_vec(), ..Self::new(agent, opponents[0].clone(), rules, players) })
    }

    /// How many compete: each series of rolls is played once for each.
    fn contenders(&self) -> Players {
        self.rules.contenders(self.players)
    }

    /// The judge's version, if it is luck-adjusted.
    pub(crate) fn judge_version(&self) -> Option<String> {
        self.luck_judge.as_ref().map(|judge| judge.evaluator.version())
    }

    /// `part` of each opponent, with commas between.
    fn of_opponents(&self, part: fn(&AgentSpec) -> &str) -> String {
        Vec::from_iter(self.opponents.iter().map(part)).join(", ")
    }

    /// Plays `games` games, rounded up to a multiple of the players, or in a team game of two.
    pub fn games(self, games: u64) -> Result<Self> {
        if !(1..=Self::MAX_GAMES).contains(&games) {
            return Err(Error::WrongCall(format!("a match has 1 to {} games, not {games}", Self::MAX_GAMES)));
        }
        Ok(Self { series: 0..games.div_ceil(self.contenders().count() as u64), ..self })
    }

    /// Plays only these series of rolls. The tallies of a match's parts [add](Tally::add) up to the whole's.
    #[must_use]
    pub fn series(self, series: Range<u64>) -> Self {
        Self { series: series.start..series.end.max(series.start), ..self }
    }

    /// The series of rolls that it plays.
    pub fn planned_series(&self) -> Range<u64> {
        self.series.clone()
    }

    /// The seed of its dice.
    pub fn planned_seed(&self) -> Seed {
        self.seed
    }

    /// Series `n` is the game `seed.derive(n)`.
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// Begins every game at `start`. The measured agent still takes each seat in turn.
    pub fn starting_at(self, start: Position) -> Result<Self> {
        if (start.rules(), start.players()) != (self.rules, self.players) {
            let (rules, players) = (start.rules(), start.players());
            return Err(GameError::Contradicted { name: "the position".to_owned(), rules, players }.into());
        } else if !start.placed_seats().is_empty() {
            return Err(Error::WrongCall(
                "a match counts who is first, and a side has won in this position; give an earlier one".to_owned(),
            ));
        }
        Ok(Self { start: Some(start), ..self })
    }

    /// Whether its opponents were named one by one.
    fn is_mixed(&self) -> bool {
        self.opponents.len() > 1
    }

    /// Stops as soon as `sprt` decides; the number of games becomes a cap.
    #[must_use]
    pub fn sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

    /// Gives each game dice of its own. It takes more games for an interval, but agents that play alike repeat none.
    #[must_use]
    pub fn unmirrored(self) -> Self {
        Self { unmirrored: true, ..self }
    }

    /// Warns if the agents turn out to play alike.
    #[must_use]
    pub(crate) fn warning_of_repeats(self) -> Self {
        Self { warns_of_repeats: true, ..self }
    }

    /// Also reports the win rate less each roll's luck as `judge` sees it. A sequential test then uses that rate.
    pub fn luck_adjusted(self, judge: Arc<dyn Evaluator>) -> Result<Self> {
        self.luck_adjusted_at(judge, 1)
    }

    /// The same, with each roll judged by a search of `depth` rolls.
    pub fn luck_adjusted_at(self, judge: Arc<dyn Evaluator>, depth: usize) -> Result<Self> {
        if !judge.gives_win_chances() {
            return Err(Error::WrongCall("luck is measured in win chances, and this evaluator has none".to_owned()));
        }
        let depth = Lookahead::new(depth)?.depth();
        Ok(Self { luck_judge: Some(LuckJudge { evaluator: judge, depth }), ..self })
    }

    /// Plays it. If `monitor` stops it, the report covers the groups played until then.
    pub fn play(&self, monitor: &dyn Monitor) -> Result<MatchReport> {
        self.attempt(monitor, None).whole()
    }

    /// As [`play`](Self::play), but it hands each game's record to `sink` in a fixed order, and after a failure it also
    /// reports the groups played before it.
    pub fn attempt(&self, monitor: &dyn Monitor, sink: Option<RecordSink>) -> Partial<MatchReport> {
        if let Err(clash) = self.rules.check(self.players) {
            return Partial { report: self.report(Tally::default()), failure: Some(clash.into()) };
        }
        let (groups, seats) = (self.series.end - self.series.start, self.contenders().count() as u64);
        let label = format!("{} v {}", self.agent.name(), self.of_opponents(AgentSpec::name));
        monitor.begin(&label, groups * seats, "games");
        let threads = rayon::current_num_threads() as u64;
        let (unclaimed, halted, keeps_records) =
            (AtomicU64::new(self.series.start), AtomicBool::new(false), sink.is_some());
        let counter = Mutex::new(Counter {
            tally: Tally::default(),
            next: self.series.start,
            early: BTreeMap::new(),
            sink,
            failure: None,
            has_distinct_games: false,
        });
        let work = || {
            let mut table = Table::new(self, keeps_records);
            let at_once = if table.batch_size() > 1 {
                table.batch_size() as u64
            } else {
                (groups / (threads * 64)).clamp(1, GROUPS_AT_ONCE)
            };
            let should_stop = || halted.load(Relaxed) || monitor.should_stop();
            while !should_stop() {
                let first = unclaimed.fetch_add(at_once, Relaxed);
                if first >= self.series.end {
                    break;
                }
                let played = table.play(first..self.series.end.min(first + at_once), &should_stop);
                let mut counter = counter.lock().unwrap_or_else(PoisonError::into_inner);
                let counted = match played {
                    Ok(_) if halted.load(Relaxed) => break,
                    Ok(played) => counter.take(self, first, played),
                    Err(failure) => Err(failure),
                };
                match counted {
                    Ok(decided) => halted.store(decided, Relaxed),
                    Err(failure) => {
                        counter.fail(failure, should_stop());
                        halted.store(true, Relaxed);
                    }
                }
                monitor.advance(counter.tally.groups() * seats);
            }
            if let Err(failure) = table.finish() {
                let mut counter = counter.lock().unwrap_or_else(PoisonError::into_inner);
                counter.fail(failure, false);
                halted.store(true, Relaxed);
            }
        };
        rayon::scope(|scope| (0..threads.min(groups)).for_each(|_| scope.spawn(|_| work())));
        let counter = counter.into_inner().unwrap_or_else(PoisonError::into_inner);
        if self.warns_of_repeats && counter.tally.groups() > 0 && !counter.has_distinct_games {
            let (agent, opponent) = (self.agent.name(), self.of_opponents(AgentSpec::name));
            monitor.warn(&format!(
                "{agent} and {opponent} made the same moves, so the match is {} games, each {seats} times; \
                 play it unmirrored for distinct games",
                counter.tally.groups()
            ));
        }
        Partial { report: self.report(counter.tally), failure: counter.failure }
    }

    fn test(&self, tally: &Tally) -> Option<SprtReport> {
        self.sprt.map(|sprt| match self.luck_judge {
            Some(_) => sprt.on_sample(tally.own.adjusted_sample()),
            None => sprt.on_counts(tally.own.counts(self.contenders())),
        })
    }

    fn is_decided(&self, tally: &Tally) -> bool {
        self.test(tally).is_some_and(|test| test.verdict != Verdict::Undecided)
    }
}

impl Counter<'_> {
    fn fail(&mut self, failure: Error, was_stopping: bool) {
        if matches!(failure, Error::Agent(AgentError::OutOfStep(_))) {
            self.tally = Tally::default();
            self.early.clear();
            self.failure = Some(failure);
        } else if !was_stopping {
            // Ctrl-C may also reach an outside program, whose death is then no fault of its own.
            self.failure.get_or_insert(failure);
        }
    }

    /// Returns whether the match is decided.
    fn take(&mut self, plan: &Match, first: u64, played: Vec<Group>) -> Result<bool> {
        self.early.insert(first, played);
        while let Some(groups) = self.early.remove(&self.next) {
            for group in groups {
                if let Some(sink) = &mut self.sink {
                    group.records.iter().try_for_each(|record| sink(record))?;
                }
                self.tally.add(&group.tally);
                self.has_distinct_games |= !group.is_one_game();
                self.next += 1;
                if plan.is_decided(&self.tally) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
