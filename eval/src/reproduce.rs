//! The published figures beside this toolkit's, all computed afresh.

use crate::statistics::{Sample, Z_95};
use crate::{Match, MatchReport, Monitor, Result};
use ludo_agents::Baseline::{self, Beginner, Cautious, Easy, Expert, Hard, Hint, Medium};
use ludo_env::board::{HOME, YARD};
use ludo_env::{Players, Position, Roll, Rules, Seed};
use serde::Serialize;

/// Wins and games.
type Published = (u32, u32);

/// Each pairing's published result with two players and with four.
const LEVEL_MATCHES: [(Baseline, Baseline, Published, Published); 5] = [
    (Easy, Beginner, (2702, 4000), (1498, 4000)),
    (Medium, Easy, (2588, 4000), (1643, 4000)),
    (Hard, Medium, (2242, 4000), (1130, 4000)),
    (Expert, Hard, (2364, 4000), (1158, 4000)),
    (Expert, Beginner, (1710, 2000), (1094, 2000)),
];
const HINT_MATCH: Published = (524, 1000);
const MEDIUM_ROLLS: [f64; 3] = [190.0, 380.0, 660.0];
/// Players, pieces, and rolls plus moves a game.
const CAUTIOUS_LENGTHS: [(Players, i64, f64); 4] =
    [(Players::FOUR, 4, 810.0), (Players::FOUR, 2, 310.0), (Players::TWO, 4, 325.0), (Players::TWO, 2, 150.0)];
const CAUTIOUS_GAMES: f64 = 1000.0;
const CAUTIOUS_TOLERANCE: f64 = 0.07;
const MOST_STANDARD_ERRORS: f64 = 3.0;

/// One figure. Rates are fractions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Figure {
    pub section: &'static str,
    pub label: String,
    pub is_rate: bool,
    pub published: Option<f64>,
    pub published_error: Option<f64>,
    pub ours: f64,
    /// 95%; none for a figure that is worked out exactly.
    pub interval: Option<[f64; 2]>,
    pub games: u64,
    /// Ours less the published, in standard errors of the difference.
    pub distance: Option<f64>,
    pub reproduced: Option<bool>,
}

/// All the figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reproduction {
    /// In the order printed.
    pub figures: Vec<Figure>,
    /// The squared distances of the ten level matches, summed.
    pub sum_of_squares: f64,
    /// The published figures that ours miss.
    pub misses: usize,
    /// Whether the monitor stopped it, so that some figures are missing.
    pub interrupted: bool,
}

impl Figure {
    fn measured(section: &'static str, label: String, is_rate: bool, sample: Sample, games: u64) -> Self {
        let (ours, margin) = (sample.mean(), Z_95 * sample.standard_error());
        let interval = Some(if is_rate { sample.interval() } else { [ours - margin, ours + margin] });
        Self { section, label, is_rate, ours, interval, games, ..Self::default() }
    }

    fn against(self, published: f64, error: f64) -> Self {
        let own_error = self.interval.map_or(0.0, |[low, high]| (high - low) / (2.0 * Z_95));
        let distance = (self.ours - published) / error.hypot(own_error);
        let reproduced = Some(distance.abs() <= MOST_STANDARD_ERRORS);
        Self { published: Some(published), published_error: Some(error), distance: Some(distance), reproduced, ..self }
    }

    fn against_rate(self, rate: f64, games: f64) -> Self {
        self.against(rate, (rate * (1.0 - rate) / games).sqrt())
    }

    /// For a figure of which only the rounding is known.
    fn against_rounded(self, published: f64, unit: f64) -> Self {
        self.against(published, unit / 12f64.sqrt())
    }
}

struct Reproducer<'a> {
    games: u64,
    seed: Seed,
    monitor: &'a dyn Monitor,
    figures: Vec<Figure>,
}

/// Computes every published figure over `games` games (a fifth as many for Hint), and the three-player table.
pub fn reproduce(games: u64, seed: Seed, monitor: &dyn Monitor) -> Result<Reproduction> {
    let mut all = Reproducer { games, seed, monitor, figures: Vec::new() };
    for (agent, opponent, two, four) in LEVEL_MATCHES {
        all.level_match("levels", (agent, opponent), Players::TWO, games, Some(two))?;
        all.level_match("levels", (agent, opponent), Players::FOUR, games, Some(four))?;
    }
    let sum_of_squares =
        all.figures.iter().filter_map(|figure| figure.distance).map(|distance| distance * distance).sum();
    all.level_match("hint", (Hint, Expert), Players::TWO, games.div_ceil(5), Some(HINT_MATCH))?;
    all.lengths()?;
    all.figures.extend(hit_chances());
    for (agent, opponent, ..) in LEVEL_MATCHES {
        all.level_match("three players", (agent, opponent), Players::THREE, games, None)?;
    }
    let misses = all.figures.iter().filter(|figure| figure.reproduced == Some(false)).count();
    Ok(Reproduction { figures: all.figures, sum_of_squares, misses, interrupted: monitor.should_stop() })
}

impl Reproducer<'_> {
    /// `None` once interrupted.
    fn play(
        &self,
        (agent, opponent): (Baseline, Baseline),
        rules: Rules,
        players: Players,
        games: u64,
    ) -> Result<Option<MatchReport>> {
        let plan = Match::new(agent.spec(), opponent.spec(), rules, players)
            .games(games)?
            .seed(self.seed.derive(self.figures.len() as u64));
        Ok(Some(plan.play(self.monitor)?).filter(|report| report.games > 0))
    }

    fn level_match(
        &mut self,
        section: &'static str,
        pair: (Baseline, Baseline),
        players: Players,
        games: u64,
        published: Option<Published>,
    ) -> Result<()> {
        let Some(report) = self.play(pair, Rules::CLASSIC, players, games)? else { return Ok(()) };
        let label = format!("{} v {}, {players} players", report.agent, report.opponent);
        let figure = Figure::measured(section, label, true, Sample::from_counts(&report.groups_by_wins), report.games);
        self.figures.push(published.into_iter().fold(figure, |figure, (wins, games)| {
            figure.against_rate(f64::from(wins) / f64::from(games), games.into())
        }));
        Ok(())
    }

    /// These agents never draw lots, so a group's games are all one game, and a group counts as one.
    fn lengths(&mut self) -> Result<()> {
        let self_play = |all: &Self, agent, rules, players: Players| {
            all.play((agent, agent), rules, players, all.games * players.count() as u64)
        };
        for (players, published) in Players::UP_TO_FOUR.into_iter().zip(MEDIUM_ROLLS) {
            let Some(MatchReport { tally, .. }) = self_play(self, Medium, Rules::CLASSIC, players)? else { continue };
            let label = format!("medium's rolls, {players} players");
            self.figures.push(
                Figure::measured("lengths", label, false, tally.rolls_sample(players), tally.groups())
                    .against_rounded(published, 10.0),
            );
        }
        for (players, pieces, published) in CAUTIOUS_LENGTHS {
            let rules = Rules::STARS.with_pieces(pieces).expect("a piece count on offer");
            let Some(MatchReport { tally, .. }) = self_play(self, Cautious, rules, players)? else { continue };
            let (label, sample) =
                (format!("rolls + moves, {players} players, {pieces} pieces"), tally.actions_sample(players));
            let figure = Figure::measured("cautious", label, false, sample, tally.groups())
                .against(published, (sample.variance().max(1.0) / CAUTIOUS_GAMES).sqrt());
            self.figures.push(Figure {
                reproduced: Some((figure.ours / published - 1.0).abs() <= CAUTIOUS_TOLERANCE),
                ..figure
            });
            for (order, name, share) in
                [(0, "first", 0.27), (3, "last", 0.24)].into_iter().filter(|_| (players, pieces) == (Players::FOUR, 4))
            {
                let (wins, label) = (tally.wins_by_order[order], format!("wins when {name} to move, 4 players"));
                let sample = Sample::from_counts(&[tally.groups() - wins, wins]);
                self.figures.push(
                    Figure::measured("cautious", label, true, sample, tally.groups())
                        .against_rate(share, CAUTIOUS_GAMES),
                );
            }
        }
        Ok(())
    }
}

/// The chance that a lone piece is hit in one turn by an enemy some squares behind, worked out by the rules.
fn hit_chances() -> Vec<Figure> {
    let at = |distance: i64, other_piece: i8| {
        // Red's step 26 is white's start square.
        let sides = [[26, other_piece.into(), 56, 56], [distance, 56, 56, 56]];
        hit_chance(&Position::from_steps(Rules::CLASSIC, &sides, 0, 0).expect("a legal position"))
    };
    let mean = |distances: std::ops::RangeInclusive<i64>, other_piece| {
        distances.clone().map(|distance| at(distance, other_piece)).sum::<f64>() / distances.count() as f64
    };
    let figure = |label: &str, ours| Figure {
        section: "being hit",
        label: label.to_owned(),
        is_rate: true,
        ours,
        ..Figure::default()
    };
    let beyond = (13..=24).map(|distance| at(distance, HOME)).fold(0.0, f64::max);
    vec![
        figure("at 1 to 6 squares", mean(1..=6, HOME)).against_rounded(0.17, 0.01),
        figure("at 1 to 5, with one other use for a six", mean(1..=5, HOME - 6)).against_rounded(0.19, 0.01),
        figure("at 7 to 12 squares", mean(7..=12, HOME)).against_rounded(0.03, 0.01),
        Figure {
            published: Some(0.01),
            reproduced: Some(beyond < 0.01),
            ..figure("beyond, at most (published: under)", beyond)
        },
    ]
}

/// The best chance of seat 0 to send seat 1's first piece to its yard before the turn passes.
fn hit_chance(position: &Position) -> f64 {
    let after = |position: Position| match (position.pieces(1)[0], position.turn()) {
        (YARD, _) => 1.0,
        (_, 0) => hit_chance(&position),
        _ => 0.0,
    };
    Roll::ALL
        .into_iter()
        .map(|roll| position.options().moves(roll).map(|played| after(played.position)).fold(0.0, f64::max) / 6.0)
        .sum()
}
