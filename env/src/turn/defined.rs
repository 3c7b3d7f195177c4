//! One position under the rules' [definition](crate::definition).

use crate::board::MAX_PIECES;
use crate::definition::{Effects, Games, Obstacle, OneLane};
use crate::{Position, Roll, Rules};

#[inline(always)]
fn games_of<const CORNERS: usize>(position: &Position, rules: Rules) -> Games<OneLane, CORNERS> {
    let side = |ahead: usize| position.steps[(position.turn() + ahead) % CORNERS].map(|step| OneLane(step as u8));
    Games { rules, sides: std::array::from_fn(side), sixes: OneLane(position.sixes), tries: OneLane(position.tries) }
}

/// What stops each piece from playing `roll`, in a game that is not over.
pub(super) fn obstacles(position: &Position, roll: Roll) -> [Option<Obstacle>; MAX_PIECES] {
    let mut found = [None; MAX_PIECES];
    let note = |piece: usize, obstacle: Obstacle, holds: bool| {
        found[piece] = found[piece].into_iter().chain(holds.then_some(obstacle)).min();
    };
    match position.layout().corners() {
        2 => games_of::<2>(position, position.rules).movable(OneLane(roll.get()), note),
        _ => games_of::<4>(position, position.rules).movable(OneLane(roll.get()), note),
    };
    found
}

/// Plays `roll` in `position` with a `piece` that can, or passes a roll that none can.
#[inline(never)]
pub(super) fn play(position: &mut Position, piece: Option<usize>, roll: Roll) -> Effects<OneLane> {
    match position.layout().corners() {
        2 => play_on_corners::<2>(position, piece, roll),
        _ => play_on_corners::<4>(position, piece, roll),
    }
}

#[inline(always)]
fn play_on_corners<const CORNERS: usize>(
    position: &mut Position,
    piece: Option<usize>,
    roll: Roll,
) -> Effects<OneLane> {
    let mut games = games_of::<CORNERS>(position, position.rules);
    let effects = games.play(OneLane(roll.get()), OneLane(piece.unwrap_or(0) as u8), piece.is_none());
    for (ahead, side) in games.sides.into_iter().enumerate() {
        position.steps[(position.turn() + ahead) % CORNERS] = side.map(|step| step.0 as i8);
    }
    position.sixes = games.sixes.0;
    position.tries = games.tries.0;
    if effects.has_won {
        position.settle_finish();
    } else if !effects.keeps_turn() {
        position.turn = position.next_seat_under(position.rules);
    }
    effects
}
