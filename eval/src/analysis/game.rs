//! The mistakes and the luck in one recorded game.

use super::breakdown::{Loss, MoveKind, Phase};
use super::dice::Rolls;
use super::judge::{Judge, MoveValues, RolledOutMoves};
use crate::{Monitor, Part};
use ludo_agents::review::{self, Decision};
use ludo_agents::{Evaluator, Reply, Search};
use ludo_env::{Ply, Position, Record, Roll, Rules};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// A choice whose two best moves lie closer than this is hard, and so is one that the search faults.
const CLOSE: f32 = 0.002;
const WORST_KEPT: usize = 3;

/// A roll that offered two or more different moves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Choice {
    /// The game's number in its file, where a summary covers several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<u64>,
    /// The roll's number in the game, from 0.
    pub number: usize,
    pub seat: usize,
    pub roll: Roll,
    pub position: Position,
    pub played: usize,
    pub best: usize,
    /// The mover's win chance after each piece's move.
    pub win_chances: [Option<f32>; 4],
    /// Every seat's, after each piece's move.
    pub win_chances_by_seat: [Option<Vec<f32>>; 4],
    pub phase: Phase,
    pub played_kind: MoveKind,
    pub best_kind: MoveKind,
    pub lost: f32,
    /// Its 95% interval, if it was rolled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_interval: Option<[f64; 2]>,
    /// What the worst move would have lost.
    pub at_stake: f32,
    pub rolled_out: bool,
    /// Whether its chances come from a solved game's table.
    pub exact: bool,
}

/// One side's totals, in win chance.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct SideSummary {
    pub agent: String,
    pub choices: u64,
    pub mistakes: u64,
    pub lost: f64,
    /// The win chance lost a choice.
    pub error_rate: f64,
    /// What the worst moves would have lost.
    pub at_stake: f64,
    /// The share of that which it kept.
    pub accuracy: f64,
    /// What all the rolls, its own and the others', added to its win chance.
    pub luck: f64,
    pub worst: Vec<Choice>,
    /// The part that a solved game's table judged.
    pub exact: Loss,
    pub by_phase: BTreeMap<Phase, Loss>,
    /// By what the move that it played does.
    pub by_played_kind: BTreeMap<MoveKind, Loss>,
    /// By what the best move does.
    pub by_best_kind: BTreeMap<MoveKind, Loss>,
    /// Its own rolls.
    #[serde(skip)]
    pub rolls: Rolls,
}

impl SideSummary {
    /// Adds the totals of another game.
    pub fn add(&mut self, other: Self) {
        self.choices += other.choices;
        self.mistakes += other.mistakes;
        self.lost += other.lost;
        self.luck += other.luck;
        self.at_stake += other.at_stake;
        self.accuracy = review::accuracy(self.lost, self.at_stake);
        self.error_rate = self.lost / self.choices.max(1) as f64;
        self.worst.extend(other.worst);
        self.worst.sort_by(|a, b| b.lost.total_cmp(&a.lost));
        self.worst.truncate(WORST_KEPT);
        self.exact.add(other.exact);
        self.rolls.add(&other.rolls);
        add_each(&mut self.by_phase, other.by_phase);
        add_each(&mut self.by_played_kind, other.by_played_kind);
        add_each(&mut self.by_best_kind, other.by_best_kind);
    }
}

fn add_each<K: Ord>(totals: &mut BTreeMap<K, Loss>, more: BTreeMap<K, Loss>) {
    more.into_iter().for_each(|(heading, loss)| totals.entry(heading).or_default().add(loss));
}

/// What a judge makes of one game.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Every real choice, in order.
    pub choices: Vec<Choice>,
    /// The totals, by seat.
    pub sides: Vec<SideSummary>,
    /// Whether the monitor stopped it, so that some choices are missing.
    pub interrupted: bool,
}

impl Analysis {
    /// The totals of each agent of a game under `rules`. Partners share their luck, so an agent that plays both has it once.
    pub fn by_agent(&self, rules: Rules) -> Vec<SideSummary> {
        let mut agents: Vec<SideSummary> = Vec::new();
        for (seat, side) in self.sides.iter().enumerate() {
            let is_counted =
                (0..seat).any(|other| rules.are_allies(seat, other) && self.sides[other].agent == side.agent);
            let side = SideSummary { luck: if is_counted { 0.0 } else { side.luck }, ..side.clone() };
            match agents.iter_mut().find(|known| known.agent == side.agent) {
                Some(known) => known.add(side),
                None => agents.push(side),
            }
        }
        agents
    }
}

/// Judges every choice in `record`, and the hard ones again by the judge's rollout if it has one. Advances `monitor` by rolls.
pub fn analyse(record: &Record, judge: &Judge, monitor: &dyn Monitor) -> Analysis {
    let plies = Vec::from_iter(record.game.plies());
    let mut sides = sides_with_their_luck(&record.agents, &**judge.searcher.evaluator(), &plies);
    let decisions = Vec::from_iter(plies.into_iter().enumerate().filter(|(_, ply)| Decision::chosen_in(ply).is_some()));
    let silenced = Part { whole: monitor, done_before: None };
    let judge_one = |(number, ply): &(usize, Ply)| judge_choice(*number, ply, judge, &silenced);
    let mut choices: Vec<Choice> = Vec::new();
    for some in decisions.chunks(2 * rayon::current_num_threads()) {
        let judged: Vec<Choice> = some.par_iter().map(judge_one).collect();
        if monitor.should_stop() {
            break;
        }
        choices.extend(judged);
        monitor.advance(some[some.len() - 1].0 as u64);
    }
    for choice in &choices {
        let worst = Vec::from_iter((choice.lost > 0.0).then(|| choice.clone()));
        let loss = Loss::of_one_choice(choice.lost);
        sides[choice.seat].add(SideSummary {
            choices: 1,
            mistakes: worst.len() as u64,
            lost: choice.lost.into(),
            at_stake: choice.at_stake.into(),
            worst,
            exact: if choice.exact { loss } else { Loss::default() },
            by_phase: [(choice.phase, loss)].into(),
            by_played_kind: [(choice.played_kind, loss)].into(),
            by_best_kind: [(choice.best_kind, loss)].into(),
            ..SideSummary::default()
        });
    }
    Analysis { interrupted: choices.len() < decisions.len(), choices, sides }
}

fn sides_with_their_luck(agents: &[String], evaluator: &dyn Evaluator, plies: &[Ply]) -> Vec<SideSummary> {
    let new_side = |agent: &String| SideSummary { agent: agent.clone(), accuracy: 1.0, ..Default::default() };
    let mut sides = Vec::from_iter(agents.iter().map(new_side));
    let mut search = Search::new();
    for Ply { position, roll, .. } in plies {
        let replies = search.replies(evaluator, position, 0);
        sides.iter_mut().zip(Reply::luck(&replies, *roll)).for_each(|(side, luck)| side.luck += f64::from(luck));
        sides[position.turn()].rolls.add_roll(&replies, *roll, position.turn());
    }
    sides
}

fn judge_choice(number: usize, ply: &Ply, judge: &Judge, monitor: &dyn Monitor) -> Choice {
    let Ply { position, roll, .. } = ply;
    if let Some(values) = judge.exact_move_values(position, *roll) {
        return Choice { exact: true, ..Choice::weighed(number, ply, values) };
    }
    let choice = Choice::weighed(number, ply, judge.searcher.clone().move_values(position, *roll));
    let Some(rollout) = judge.rollout.as_ref().filter(|_| choice.is_hard()) else { return choice };
    let rolled_out = RolledOutMoves::play(rollout, position, *roll, monitor);
    let choice = Choice::weighed(number, ply, rolled_out.values());
    Choice { rolled_out: true, lost_interval: rolled_out.lost_interval(choice.played, choice.best), ..choice }
}

impl Choice {
    /// Roll `number` of a game, where each move has these `values`.
    fn weighed(number: usize, ply: &Ply, values: MoveValues) -> Self {
        let Ply { position, roll, .. } = *ply;
        let win_chances = values.map(|values| values.map(|values| values[position.turn()]));
        let Decision { played, best, lost, at_stake, .. } = Decision::new(number, ply, win_chances);
        let kind = |piece| MoveKind::of(&position, &position.options().play(piece, roll).expect("it has a value"));
        Self {
            game: None,
            number,
            seat: position.turn(),
            roll,
            position,
            played,
            best,
            win_chances,
            win_chances_by_seat: values.map(|values| Some(values?[..position.players().count()].to_vec())),
            phase: Phase::of(&position),
            played_kind: kind(played),
            best_kind: kind(best),
            lost,
            lost_interval: None,
            at_stake,
            rolled_out: false,
            exact: false,
        }
    }

    fn is_hard(&self) -> bool {
        let nearly_best = self.win_chances[self.best].map(|best| best - CLOSE);
        let close_moves =
            self.position.options().choices(self.roll).filter(|piece| self.win_chances[piece] > nearly_best);
        self.lost > 0.0 || close_moves.len() > 1
    }
}
