//! Each player's totals over a file of games.

use super::dice::{Dice, Rolls};
use super::game::{Analysis, Choice, SideSummary, analyse};
use super::judge::{Judge, Judging};
use crate::records::{self, BadGame, Entry};
use crate::statistics::Ratio;
use crate::{Error, Library, Part, Result, tables};
use ludo_env::{Game, Players, Record, Rules};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

/// Two games with so many rolls are not alike by chance.
const ROLLS_OF_A_REPEAT: usize = 16;

/// One name's totals. Intervals are 95%, and `None` where there is only one series of dice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct PlayerSummary {
    #[serde(flatten)]
    pub totals: SideSummary,
    /// Those in which it had a seat, or several.
    pub games: u64,
    /// Those of them that have a winner.
    pub finished: u64,
    pub wins: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
    /// The win rate that its seats would bring by themselves.
    pub even_share: f64,
    pub error_rate_interval: Option<[f64; 2]>,
    pub luck_a_game: f64,
    pub luck_interval: Option<[f64; 2]>,
    pub dice: Dice,
}

/// What a judge makes of a file of games.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FileAnalysis {
    /// The games analysed.
    pub games: u64,
    /// Those in the file, bad ones included. `None` for a pipe that was not read to its end.
    pub games_in_file: Option<u64>,
    /// By name, the one that loses least by its choices first.
    pub sides: Vec<PlayerSummary>,
    /// Every real choice, if they were asked for.
    pub choices: Vec<Choice>,
    /// The games that could not be analysed.
    pub skipped: Vec<BadGame>,
    /// The games on another die than ours that have all the rolls of an earlier one.
    pub repeats: u64,
    /// Whether the monitor stopped it.
    pub interrupted: bool,
}

/// Adds up analysed games by the players' names.
///
/// The games of a mirrored match share their dice. Such a *series* counts as one draw in every interval, and a name's rolls
/// are tested in only one of its games.
#[derive(Default)]
pub struct PlayerTotals {
    by_name: BTreeMap<String, Player>,
    /// The [keys](Self::key_of) of the games on other dice.
    unseeded: HashSet<u64>,
    games: u64,
    repeats: u64,
}

#[derive(Default)]
struct Player {
    totals: SideSummary,
    /// By the key of their dice.
    series: BTreeMap<u64, Series>,
}

#[derive(Clone, Copy, Default)]
struct Series {
    games: u64,
    finished: u64,
    wins: u64,
    even_wins: f64,
    choices: u64,
    lost: f64,
    luck: f64,
}

impl PlayerTotals {
    /// Counts the `analysis` of `record`.
    pub fn add(&mut self, record: &Record, analysis: &Analysis) {
        let rules = record.game.start().rules();
        let key = self.key_of(&record.game);
        self.games += 1;
        self.repeats += u64::from(!record.game.has_seed() && !self.unseeded.insert(key));
        let contenders = rules.contenders(record.game.start().players()).count();
        let winner = record.game.finishing_order().first().copied();
        for side in analysis.by_agent(rules) {
            let seats = (0..record.agents.len()).filter(|&seat| record.agents[seat] == side.agent);
            let own_contenders = BTreeSet::from_iter(seats.map(|seat| seat % contenders));
            let has_won = winner.is_some_and(|winner| own_contenders.contains(&(winner % contenders)));
            let player = self.by_name.entry(side.agent.clone()).or_default();
            let series = player.series.entry(key).or_default();
            let has_new_dice = series.games == 0;
            series.games += 1;
            series.finished += u64::from(winner.is_some());
            series.wins += u64::from(has_won);
            series.even_wins += winner.map_or(0.0, |_| own_contenders.len() as f64 / contenders as f64);
            series.choices += side.choices;
            series.lost += side.lost;
            series.luck += side.luck;
            player.totals.add(SideSummary { rolls: if has_new_dice { side.rolls } else { Rolls::default() }, ..side });
        }
    }

    /// What tells a game's dice from all others. A game on another die has a seed that follows from its rolls.
    fn key_of(&self, game: &Game) -> u64 {
        let may_match_by_chance = !game.has_seed() && game.rolls() < ROLLS_OF_A_REPEAT;
        if may_match_by_chance { game.seed().derive(self.games).get() } else { game.seed().get() }
    }

    /// The one that loses least by its choices first, and any that had none last.
    pub fn summaries(&self) -> Vec<PlayerSummary> {
        let mut summaries = Vec::from_iter(self.by_name.iter().map(|(name, player)| player.summary(name)));
        let rank =
            |summary: &PlayerSummary| if summary.totals.choices == 0 { f64::MAX } else { summary.totals.error_rate };
        summaries.sort_by(|one, other| rank(one).total_cmp(&rank(other)));
        summaries
    }
}

impl Player {
    fn summary(&self, name: &str) -> PlayerSummary {
        let total = |count: fn(&Series) -> u64| self.series.values().map(count).sum();
        let ratio = |parts: fn(&Series) -> (f64, u64)| {
            self.series
                .values()
                .map(parts)
                .fold(Ratio::default(), |ratio, (amount, size)| ratio.with(amount, size as f64))
        };
        let wins = ratio(|series| (series.wins as f64, series.finished));
        let loss = ratio(|series| (series.lost, series.choices));
        let luck = ratio(|series| (series.luck, series.games));
        PlayerSummary {
            totals: SideSummary { agent: name.to_owned(), ..self.totals.clone() },
            games: total(|series| series.games),
            finished: total(|series| series.finished),
            wins: total(|series| series.wins),
            win_rate: wins.value(),
            interval: wins.share_interval(),
            even_share: ratio(|series| (series.even_wins, series.finished)).value(),
            error_rate_interval: loss.interval().map(|bounds| bounds.map(|rate| rate.max(0.0))),
            luck_a_game: luck.value(),
            luck_interval: luck.interval(),
            dice: self.totals.rolls.test(),
        }
    }
}

/// The judge of each kind of game that has come up, or why there is none.
struct Judges<'a> {
    judging: &'a Judging,
    library: &'a Library<'a>,
    by_game: HashMap<(Rules, Players), Result<Judge>>,
}

impl Judges<'_> {
    fn of(&mut self, record: &Record) -> &Result<Judge> {
        let game = (record.game.start().rules(), record.game.start().players());
        self.by_game
            .entry(game)
            .or_insert_with(|| self.judging.judge_of("the record", record.game.start(), self.library))
    }

    /// Why one of the games has no judge.
    fn into_refusal(self) -> Option<Error> {
        self.by_game.into_values().filter_map(Result::err).min_by_key(Error::to_string)
    }
}

/// Analyses every game of a file. One that is wrong, or that the judge does not know, is named and skipped.
pub fn analyse_file(path: &Path, judging: &Judging, keeps_choices: bool, library: &Library) -> Result<FileAnalysis> {
    let monitor = library.monitor();
    // A pipe can be read only once, so its games are not counted ahead.
    let counted = path.is_file().then(|| records::read_entries(path, monitor, |_| Ok(()))).transpose()?;
    if let Some(games) = counted {
        monitor.begin("analysing", games, "games");
    }
    let mut judges = Judges { judging, library, by_game: HashMap::new() };
    let mut totals = PlayerTotals::default();
    let mut found = FileAnalysis {
        games: 0,
        games_in_file: counted,
        sides: Vec::new(),
        choices: Vec::new(),
        skipped: Vec::new(),
        repeats: 0,
        interrupted: false,
    };
    let read = records::read_entries(path, monitor, |entry: Entry| {
        match entry.record.as_ref().map(|record| (record, judges.of(record))) {
            Ok((record, Ok(judge))) => {
                let analysis = analyse(record, judge, &Part { whole: monitor, done_before: None });
                if analysis.interrupted {
                    return Err(Error::Interrupted);
                }
                let analysis = analysis.of_game(entry.game);
                totals.add(record, &analysis);
                found.games += 1;
                found.choices.extend(analysis.choices.into_iter().filter(|_| keeps_choices));
            }
            Ok((_, Err(refusal))) => found.skipped.push(entry.refused(refusal)),
            Err(cause) => found.skipped.push(entry.refused(cause)),
        }
        monitor.advance(entry.game);
        Ok(())
    });
    found.interrupted = matches!(read, Err(Error::Interrupted));
    if !found.interrupted {
        found.games_in_file = Some(read?);
        if let Some(refusal) = judges.into_refusal().filter(|_| found.games == 0) {
            return Err(refusal);
        }
    }
    records::warn_of_skipped(&found.skipped, monitor);
    if totals.repeats > 0 {
        monitor.warn(&format!(
            "{} of the games have every roll of an earlier one, and their dice are not tested again",
            totals.repeats
        ));
    }
    Ok(FileAnalysis { sides: totals.summaries(), repeats: totals.repeats, ..found })
}

impl Analysis {
    /// With each choice marked as one of the game of this `number`.
    fn of_game(mut self, number: u64) -> Self {
        let worst = self.sides.iter_mut().flat_map(|side| &mut side.worst);
        worst.chain(&mut self.choices).for_each(|choice| choice.game = Some(number));
        self
    }
}

impl FileAnalysis {
    /// A row for each player.
    pub fn to_csv(&self) -> String {
        const HEADER: &str = "agent,games,finished,wins,choices,mistakes,rolls,win_rate,win_rate_low,win_rate_high,even_share,\
                              error_rate,error_rate_low,error_rate_high,luck_a_game,luck_low,luck_high,\
                              faces_p_value,timing,timing_p_value,p_value";
        let row = |player: &PlayerSummary| {
            let PlayerSummary { totals, dice, .. } = player;
            let counts = [player.games, player.finished, player.wins, totals.choices, totals.mistakes, dice.rolls];
            let mut cells = vec![tables::text(&totals.agent)];
            cells.extend(counts.map(|count| count.to_string()));
            let unless_none = |count: u64, cells: [String; 3]| if count > 0 { cells } else { Default::default() };
            cells.extend(unless_none(player.finished, tables::estimate(player.win_rate, Some(player.interval))));
            cells.push(tables::number((player.finished > 0).then_some(player.even_share)));
            cells.extend(unless_none(totals.choices, tables::estimate(totals.error_rate, player.error_rate_interval)));
            cells.extend(tables::estimate(player.luck_a_game, player.luck_interval));
            cells.extend(
                [dice.faces_p_value, dice.timing, dice.timing_p_value, dice.p_value].map(|value| value.to_string()),
            );
            cells
        };
        tables::csv(HEADER.split(',').map(str::to_owned).collect(), self.sides.iter().map(row))
    }
}
