//! The mistakes and the luck in a recorded game.

mod breakdown;

pub use breakdown::{Loss, MoveKind, Phase};

use crate::rollout::Watched;
use crate::{Endings, Monitor, Rollout};
use ludo_agents::review::{self, Decision};
use ludo_agents::{Search, Searcher, Values};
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
}

impl SideSummary {
    /// Adds these totals to those of the same agent, or as a new one.
    pub fn add_to(self, agents: &mut Vec<Self>) {
        match agents.iter_mut().find(|known| known.agent == self.agent) {
            Some(known) => known.add(self),
            None => agents.push(self),
        }
    }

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
            SideSummary { luck: if is_counted { 0.0 } else { side.luck }, ..side.clone() }.add_to(&mut agents);
        }
        agents
    }
}

/// Judges every choice in `record` by `judge`'s search, and the hard ones again by `rollout` if there is one.
/// Those that `endings` cover are judged exactly. Advances `monitor` by rolls.
pub fn analyse(
    record: &Record,
    judge: &Searcher,
    rollout: Option<&Rollout>,
    endings: Option<&Endings>,
    monitor: &dyn Monitor,
) -> Analysis {
    let plies = Vec::from_iter(record.game.plies());
    let side =
        |(agent, luck): (&String, f64)| SideSummary { agent: agent.clone(), luck, accuracy: 1.0, ..Default::default() };
    let mut sides = Vec::from_iter(record.agents.iter().zip(review::luck(&**judge.evaluator(), &plies)).map(side));
    let decisions = Vec::from_iter(plies.into_iter().enumerate().filter(|(_, ply)| Decision::chosen_in(ply).is_some()));
    let judge_one = |&(number, ply): &(usize, Ply)| {
        let Ply { position, roll, .. } = ply;
        let weigh = |values: [Option<Values>; 4], rolled_out| {
            let win_chances = values.map(|values| values.map(|values| values[position.turn()]));
            let Decision { played, best, lost, at_stake, .. } = Decision::new(number, &ply, win_chances);
            let kind = |piece| MoveKind::of(&position, &position.options().play(piece, roll).expect("it has a value"));
            Choice {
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
                at_stake,
                rolled_out,
                exact: false,
            }
        };
        if let Some(values) = endings.and_then(|endings| endings.move_values(&position, roll)) {
            return Choice { exact: true, ..weigh(values, false) };
        }
        let choice = weigh(judge.clone().move_values(&position, roll), false);
        let nearly_best = choice.win_chances[choice.best].map(|best| best - CLOSE);
        let is_hard = choice.lost > 0.0
            || position.options().choices(roll).filter(|piece| choice.win_chances[piece] > nearly_best).len() > 1;
        rollout.filter(|_| is_hard).map_or(choice, |rollout| {
            let moves = (roll, position.options().movable(roll));
            weigh(Search::new().move_values(&Watched(rollout, monitor), &position, moves, 0), true)
        })
    };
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
