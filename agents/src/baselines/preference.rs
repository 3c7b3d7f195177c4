//! Bots that are a list of preferences: the first that some legal move meets decides.

use super::minimax;
use crate::agent::certain;
use crate::{Agent, AgentError, Chance, Policy};
use ludo_env::board::YARD;
use ludo_env::{Move, PieceSet, Position, Roll};
use std::cmp::Reverse;

/// How well a move meets a preference, or `None` if it does not. The furthest piece breaks ties.
pub(crate) type Preference = fn(&Position, &Move) -> Option<i32>;

/// What to do when no preference is met.
#[derive(Clone, Copy)]
pub(crate) enum Otherwise {
    Furthest,
    LowestIndex,
    AtRandom,
}

#[derive(Clone, Copy)]
pub(crate) struct Preferences(pub &'static [Preference], pub Otherwise);

impl Preferences {
    /// The chosen piece, or the pieces to draw from.
    fn decide(self, position: &Position, roll: Roll) -> Result<usize, PieceSet> {
        let options = position.options();
        let (movable, steps) = (options.movable(roll), position.steps()[position.moving_side()]);
        if !self.0.is_empty() {
            let moves = [0, 1, 2, 3].map(|piece| options.play(piece, roll).ok());
            for preference in self.0 {
                let ranked = moves
                    .iter()
                    .flatten()
                    .filter_map(|played| Some((preference(position, played)?, played.from, Reverse(played.piece))));
                if let Some((_, _, Reverse(piece))) = ranked.max() {
                    return Ok(piece);
                }
            }
        }
        match self.1 {
            Otherwise::Furthest => Ok(movable.iter().min_by_key(|&piece| -steps[piece]).unwrap_or(0)),
            Otherwise::LowestIndex => Ok(movable.first().unwrap_or(0)),
            Otherwise::AtRandom => Err(movable),
        }
    }
}

impl Agent for Preferences {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        let draw = |pieces: PieceSet| pieces.iter().nth(chance.below(pieces.len() as u32) as usize).unwrap_or(0);
        Ok(self.decide(position, roll).unwrap_or_else(draw))
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        let uniform = |pieces: PieceSet| {
            std::array::from_fn(|piece| if pieces.contains(piece) { 1.0 / pieces.len() as f64 } else { 0.0 })
        };
        Some(self.decide(position, roll).map_or_else(uniform, certain))
    }
}

fn when(met: bool) -> Option<i32> {
    met.then_some(0)
}

/// On an unsafe square, with an enemy one to six squares behind.
fn in_danger(position: &Position, seat: usize, step: i8) -> bool {
    let (rules, layout) = (position.rules(), position.layout());
    let Some(square) = layout.square(seat, step).filter(|_| !is_safe(position, step)) else { return false };
    (0..position.players().count())
        .filter(|&enemy| !rules.are_allies(enemy, seat))
        .flat_map(|enemy| position.pieces(enemy).iter().filter_map(move |&step| layout.square(enemy, step)))
        .any(|behind| (1..=6).contains(&(square - behind).rem_euclid(layout.squares().ring)))
}

/// Whether there is just one enemy, and it has yet to get out of reach of `seat`'s start. Hitting one of several does
/// not pay for the six.
fn can_ambush(position: &Position, seat: usize) -> bool {
    let is_in_reach = |enemy| {
        let start = position.layout().step_seen_by(enemy, seat, 0);
        position.pieces(enemy).iter().all(|&step| step < start + 6)
    };
    position.players().count() == 2 && is_in_reach(1 - seat)
}

fn is_safe(position: &Position, step: i8) -> bool {
    position.squares().is_safe(step) || position.squares().is_shelter(step)
}

fn is_off_track(position: &Position, step: i8) -> bool {
    step > position.squares().last_track_step
}

pub(crate) const CAPTURE_FURTHEST_VICTIM: Preference =
    |before, played| played.captures().map(|(seat, piece)| before.steps()[seat][piece].into()).max();
pub(crate) const CAPTURE: Preference = |_, played| when(played.captures().next().is_some());
pub(crate) const ENTER: Preference = |_, played| when(played.from == YARD);
/// Where some pieces home are enough to win, it enters only until that many are out, and one more as an ambush.
pub(crate) const ENTER_IF_NEEDED: Preference = |before, played| {
    let needed = before.rules().pieces_to_win();
    let out = before.pieces(played.seat).iter().filter(|&&step| step != YARD).count();
    when(played.from == YARD && (needed == 0 || out < needed + usize::from(can_ambush(before, played.seat))))
};
/// Where some pieces home are enough to win, a spare piece may have a capture on the very roll that wins.
pub(crate) const FINISH_WITH_SPARES: Preference =
    |before, played| when(before.rules().pieces_to_win() > 0 && played.position.has_finished(played.seat));
pub(crate) const REACH_HOME: Preference = |before, played| {
    let goal = before.squares().goal;
    when(played.from < goal && played.to >= goal)
};
pub(crate) const END_IN_COLUMN: Preference = |before, played| when(is_off_track(before, played.to));
pub(crate) const REACH_SAFETY: Preference =
    |before, played| when(is_off_track(before, played.to) || is_safe(before, played.to));
pub(crate) const LEAVE_DANGER: Preference = |before, played| when(in_danger(before, played.seat, played.from));
pub(crate) const END_OUT_OF_DANGER: Preference = |_, played| when(!in_danger(&played.position, played.seat, played.to));
pub(crate) const GREATEST_GAIN: Preference = |before, played| {
    let bonus = CAPTURE(before, played).map_or(0, |_| 80) + ENTER(before, played).map_or(0, |_| 20);
    let worth = |step| minimax::piece_worth(&before.squares(), step);
    Some(worth(played.to) - worth(played.from) + bonus * minimax::POINT)
};
