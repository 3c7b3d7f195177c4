//! What one position is worth, and each move in it.

use super::judge::{Judge, MoveValues, RolledOutMoves};
use crate::{Error, Monitor, Part, Result};
use ludo_agents::{Explanation, give_reasons};
use ludo_env::{Position, Roll, Rules};
use serde::Serialize;

/// A judge's word on a position.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// What was judged.
    pub position: Position,
    /// Its rules.
    pub rules: Rules,
    /// Each seat's chance before the roll.
    pub win: Vec<f32>,
    /// Those chances' 95% intervals, if they were rolled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Vec<[f64; 2]>>,
    /// The roll that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roll: Option<Roll>,
    /// Its legal moves, by piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<AssessedMove>>,
    /// The games that were played on from the position and from each move, or 0.
    pub rollouts: u32,
    /// Whether the chances come from a solved game's table, or from the game being over.
    pub exact: bool,
    /// Whether the monitor stopped the rollouts early.
    pub interrupted: bool,
}

/// One legal move, with its value and its reasons.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AssessedMove {
    /// Its `win` and `lost` come from the rollouts, if there were any.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The 95% interval of `win`, if it was rolled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// That of `lost`. One that reaches 0 does not tell the move from the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_interval: Option<[f64; 2]>,
}

/// Values `position`, and with a `roll` each move. Advances `monitor` by trials.
pub fn assess(position: &Position, roll: Option<i64>, judge: &Judge, monitor: &dyn Monitor) -> Result<Assessment> {
    if position.is_over() && roll.is_some() {
        return Err(Error::WrongCall("the game is over in this position, so it takes no roll".to_owned()));
    }
    let roll =
        roll.map(|number| position.roll(number)).transpose().map_err(|cause| Error::WrongCall(cause.to_string()))?;
    // A bonus is certain, so nobody need name it.
    let roll = roll.or(position.bonus());
    let seats = position.players().count();
    let mut searcher = judge.searcher.clone();
    let exact = judge.endings.as_ref().and_then(|endings| endings.values(position));
    let unrolled = |explanation| AssessedMove { explanation, interval: None, lost_interval: None };
    let mut assessment = Assessment {
        position: *position,
        rules: position.rules(),
        win: exact.unwrap_or_else(|| searcher.evaluate(position))[..seats].to_vec(),
        intervals: None,
        roll,
        moves: roll.map(|roll| searcher.explain(position, roll).into_iter().map(unrolled).collect()),
        rollouts: 0,
        exact: exact.is_some() || position.is_over(),
        interrupted: false,
    };
    if let Some(values) = roll.and_then(|roll| judge.exact_move_values(position, roll)) {
        assessment.take_move_values(values);
    }
    let Some(rollout) = judge.rollout.as_ref().filter(|_| !position.is_over()) else { return Ok(assessment) };

    let trials = u64::from(rollout.trials());
    let moves_roll = roll.filter(|&roll| !position.options().movable(roll).is_empty());
    let moves_trials = if moves_roll.is_some() { trials } else { 0 };
    monitor.begin("rolling out", moves_trials + trials, "trials");
    let rolled_moves = moves_roll.map(|roll| RolledOutMoves::play(rollout, position, roll, monitor));
    if let Some(rolled_moves) = rolled_moves.filter(|rolled_moves| rolled_moves.trials() > 0) {
        assessment.take_rolled_out(&rolled_moves);
    }
    let rolled_out =
        rollout.play(&[*position], position.turn(), &Part { whole: monitor, done_before: Some(moves_trials) });
    if rolled_out.trials() > 0 {
        assessment.win = rolled_out.values(0)[..seats].to_vec();
        assessment.intervals = Some((0..seats).map(|seat| rolled_out.interval(0, seat)).collect());
    }
    assessment.rollouts = assessment.rollouts.max(rolled_out.trials());
    assessment.exact &= assessment.rollouts == 0;
    assessment.interrupted = rolled_out.trials() < rollout.trials();
    Ok(assessment)
}

impl Assessment {
    fn take_move_values(&mut self, values: MoveValues) {
        let chances = values.map(|values| values.map_or(0.0, |values| values[self.position.turn()]));
        let best = chances.into_iter().fold(0.0, f32::max);
        for AssessedMove { explanation, .. } in self.moves.iter_mut().flatten() {
            explanation.win = chances[explanation.piece];
            explanation.lost = best - explanation.win;
        }
        if let Some(roll) = self.roll {
            give_reasons(&self.position, roll, self.moves.iter_mut().flatten().map(|judged| &mut judged.explanation));
        }
    }

    fn take_rolled_out(&mut self, rolled_out: &RolledOutMoves) {
        self.take_move_values(rolled_out.values());
        self.rollouts = rolled_out.trials();
        let moves = self.moves.as_deref_mut().unwrap_or_default();
        let best = moves.iter().find(|judged| judged.explanation.lost == 0.0).map_or(0, |best| best.explanation.piece);
        for judged in moves {
            judged.interval = rolled_out.interval(judged.explanation.piece);
            judged.lost_interval = rolled_out.lost_interval(judged.explanation.piece, best);
        }
    }
}
