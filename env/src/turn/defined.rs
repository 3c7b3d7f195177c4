//! One position under the rules' [definition](crate::definition).

use crate::board::{FEWEST_ARMS, MAX_PIECES};
use crate::definition::{Effects, Games, Obstacle, OneLane};
use crate::rules::known::{KnownRules, specialised};
use crate::{Position, Roll, Squares, StateField, with_corners};

#[inline(always)]
fn games_of<const CORNERS: usize, R: KnownRules>(position: &Position, rules: R) -> Games<OneLane, CORNERS, R> {
    let seat_at = |ahead: usize| (position.turn() + ahead) % CORNERS;
    let mut games = Games::new(rules, OneLane(0));
    games.sides = std::array::from_fn(|ahead| position.steps[seat_at(ahead)].map(|step| OneLane(step as u8)));
    for field in StateField::ALL.iter().filter(|field| field.is_kept(rules.get())) {
        for ahead in 0..field.width(CORNERS) {
            games.state[field.cell + ahead] = OneLane(field.of(position, seat_at(ahead)));
        }
    }
    games
}

/// What stops each piece from playing `roll`, in a game that is not over.
pub(super) fn obstacles(position: &Position, roll: Roll) -> [Option<Obstacle>; MAX_PIECES] {
    let mut found = [None; MAX_PIECES];
    let note = |piece: usize, obstacle: Obstacle, holds: bool| {
        found[piece] = found[piece].into_iter().chain(holds.then_some(obstacle)).min();
    };
    with_corners!(position.layout().corners(), CORNERS => {
        games_of::<CORNERS, _>(position, position.rules).movable(OneLane(roll.get()), note)
    });
    found
}

/// Plays `roll` in `position` with a `piece` that can, or passes a roll that none can.
#[inline(never)]
pub(super) fn play(position: &mut Position, piece: Option<usize>, roll: Roll) -> Effects<OneLane> {
    with_corners!(position.layout().corners(), CORNERS => {
        specialised!(position.rules, CORNERS, if true, rules => play_under::<CORNERS>(rules, position, piece, roll))
    })
}

#[inline(never)]
fn play_under<const CORNERS: usize>(
    rules: impl KnownRules,
    position: &mut Position,
    piece: Option<usize>,
    roll: Roll,
) -> Effects<OneLane> {
    let mover = position.turn();
    let mut games = games_of::<CORNERS, _>(position, rules);
    let effects = games.play(OneLane(roll.get()), OneLane(piece.unwrap_or(0) as u8), piece.is_none());
    for (ahead, side) in games.sides.into_iter().enumerate() {
        position.steps[(mover + ahead) % CORNERS] = side.map(|step| step.0 as i8);
    }
    for field in StateField::ALL.iter().filter(|field| field.is_kept(rules.get())) {
        for ahead in 0..field.width(CORNERS) {
            let seat = (mover + ahead) % CORNERS;
            // An empty corner has no state.
            if seat < position.players().count() {
                field.put(position, seat, games.state[field.cell + ahead].0);
            }
        }
    }
    if effects.has_won {
        position.settle_finish();
    } else if !effects.keeps_turn() {
        position.turn = position.next_seat_under(rules.get(), &Squares::of(rules.get(), CORNERS.max(FEWEST_ARMS)));
    }
    effects
}
