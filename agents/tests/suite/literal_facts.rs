//! A network's facts read literally, by trying every move, with none of the library's tables.

use ludo_agents::network::facts::{Extent, Pair, REACH, Side, Stack, Threat};
use ludo_agents::network::{Description, Group, On, Reads};
use ludo_env::board::{YARD, progress};
use ludo_env::{Blocks, Position, Roll};

/// The rows of the first matrix that `seat`'s view adds up, in order.
pub fn rows(description: &Description, position: &Position, seat: usize) -> Vec<usize> {
    let corners = description.corners();
    let mut rows = Vec::new();
    for (group, inputs) in description.groups() {
        for ahead in 0..corners {
            let mut on = |input| rows.push((inputs.start + input) * corners + ahead);
            each_input(group, position, (seat + ahead) % corners, &mut on);
        }
    }
    rows.sort_unstable();
    rows
}

pub fn each_input(group: &Group, position: &Position, corner: usize, on: On) {
    match group.reads {
        Reads::Stack(input) => stacks(position, corner).filter_map(input).for_each(on),
        Reads::Pair(input) => pairs(position, corner).filter_map(input).for_each(on),
        Reads::Threat(input) => threats(position, corner).filter_map(input).for_each(on),
        Reads::Side(input) => input(side(position, corner)).into_iter().for_each(on),
        _ => group.each_input(position, corner, on),
    }
}

/// The steps that `corner` holds, each once.
fn places(position: &Position, corner: usize) -> impl Iterator<Item = i8> + Clone {
    let steps = position.steps()[corner];
    (0..steps.len()).filter(move |&piece| !steps[..piece].contains(&steps[piece])).map(move |piece| steps[piece])
}

fn extent(position: &Position) -> Extent {
    Extent::of(position.rules(), position.players())
}

fn pieces_at(position: &Position, corner: usize, step: i8) -> usize {
    position.steps()[corner].iter().filter(|&&other| other == step).count()
}

fn on_track(position: &Position, step: i8) -> bool {
    position.layout().squares().on_track(step)
}

fn is_unsafe(position: &Position, step: i8) -> bool {
    on_track(position, step) && !position.squares().is_safe(step)
}

fn is_block(position: &Position, corner: usize, step: i8) -> bool {
    if position.rules().is_parchis() {
        return (0..position.squares().home).contains(&step) && pieces_at(position, corner, step) == 2;
    }
    let layout = position.layout();
    let allies = (0..position.players().count()).filter(|&seat| position.rules().are_allies(seat, corner));
    let is_here = |seat: usize, &other: &i8| layout.square(seat, other) == layout.square(corner, step);
    let pieces: usize =
        allies.map(|seat| position.steps()[seat].iter().filter(|other| is_here(seat, other)).count()).sum();
    let is_pair = pieces > 1 && position.rules().pairs() != Blocks::None;
    is_unsafe(position, step) && (is_pair || layout.squares().is_shelter(step))
}

/// Each enemy's number, as [`Threat::enemy`] counts, and its corner.
fn enemies(position: &Position, corner: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
    let (rules, corners) = (position.rules(), position.players().corners());
    let others = (1..corners).map(move |ahead| (corner + ahead) % corners);
    others.enumerate().filter(move |&(_, other)| !rules.are_allies(other, corner))
}

/// `position` with `corner` to roll, unless that corner is empty or has finished.
fn with_turn(position: &Position, corner: usize) -> Option<Position> {
    let sixes = if corner == position.turn() { position.sixes() } else { 0 };
    position.with_turn(corner, sixes).ok().filter(|_| !position.has_finished(corner))
}

/// The stacks of the side at `corner`. Pieces and sides that the game lacks are home.
pub fn stacks(position: &Position, corner: usize) -> impl Iterator<Item = Stack> {
    let attacks: Vec<Position> =
        enemies(position, corner).filter_map(|(_, enemy)| with_turn(position, enemy)).collect();
    places(position, corner).map(move |step| {
        let is_here = |(seat, piece): (usize, usize)| seat == corner && position.steps()[seat][piece] == step;
        let hits = |attack: &Position, roll| attack.options().moves(roll).any(|played| played.captures().any(is_here));
        let hitting = Roll::ALL
            .into_iter()
            .filter(|&roll| is_unsafe(position, step) && attacks.iter().any(|attack| hits(attack, roll)));
        let extent = extent(position);
        let shown = if step == position.squares().home { extent.home } else { progress(step) };
        Stack { extent, step: shown, pieces: pieces_at(position, corner, step), hitting_faces: hitting.count() }
    })
}

/// The pairs of the side at `corner`.
fn pairs(position: &Position, corner: usize) -> impl Iterator<Item = Pair> {
    let on_board = places(position, corner).filter(|step| (0..position.squares().home).contains(step));
    on_board.clone().flat_map(move |step| {
        let distances = on_board.clone().filter_map(move |behind| distance_within_reach(behind, step));
        let is_block = is_block(position, corner, step);
        distances.map(move |distance| Pair { extent: extent(position), step, is_block, distance })
    })
}

fn distance_within_reach(behind: i8, in_front: i8) -> Option<usize> {
    usize::try_from(in_front - behind).ok().filter(|distance| (1..=REACH).contains(distance))
}

/// The threats to the side at `corner`.
fn threats(position: &Position, corner: usize) -> impl Iterator<Item = Threat> {
    let mut threats = Vec::new();
    for step in places(position, corner).filter(|&step| step >= 0 && is_unsafe(position, step)) {
        for (enemy, attacker) in enemies(position, corner) {
            let met_at = position.layout().step_seen_by(attacker, corner, step);
            for attacker_step in places(position, attacker).filter(|&from| from >= YARD && on_track(position, met_at)) {
                let Some(distance) = distance_within_reach(attacker_step, met_at) else { continue };
                threats.push(Threat {
                    extent: extent(position),
                    step,
                    is_block: is_block(position, corner, step),
                    distance,
                    enemy,
                    attacker_step,
                    attacker_is_block: is_block(position, attacker, attacker_step),
                    is_cut_off: (attacker_step + 1..met_at).any(|between| meets_wall(position, attacker, between)),
                });
            }
        }
    }
    threats.into_iter()
}

fn meets_wall(position: &Position, corner: usize, step: i8) -> bool {
    let has_block = |enemy| {
        let their_step = position.layout().step_seen_by(enemy, corner, step);
        on_track(position, their_step)
            && pieces_at(position, enemy, their_step) > 0
            && is_block(position, enemy, their_step)
    };
    match position.rules().pairs() {
        Blocks::Wall => enemies(position, corner).map(|(_, enemy)| enemy).any(has_block),
        Blocks::Barrier => (0..position.players().count()).any(has_block),
        _ => false,
    }
}

/// The side at `corner`.
fn side(position: &Position, corner: usize) -> Side {
    let to_roll = (corner == position.turn()).then(|| position.sixes());
    let tries = to_roll.map_or(0, |_| position.tries());
    let is_second_adjacent = corner == 1 && position.layout().corners() > position.players().corners();
    let mut side = Side { to_roll, tries, is_second_adjacent, playable_faces: 0, forced_faces: 0, opening_faces: 0 };
    let Some(own_turn) = with_turn(position, corner) else { return side };
    for roll in Roll::ALL {
        let choices = own_turn.options().choices(roll);
        let only_blocks = choices.iter().all(|piece| is_block(position, corner, position.steps()[corner][piece]));
        side.playable_faces += usize::from(!choices.is_empty());
        side.forced_faces += usize::from(choices.len() == 1);
        side.opening_faces += usize::from(!choices.is_empty() && only_blocks);
    }
    side
}
