//! What can be counted after a move, and so can tell one move from another.

use super::danger::{chance_of_hit, chance_to_capture};
use ludo_env::board::{YARD, is_behind_start, progress};
use ludo_env::{Move, Position, Survey};
use serde::Serialize;

/// An enemy this near is within two rolls, as the words of a reason put it.
const NEAR: i8 = 12;
/// About what a piece loses in its yard while it waits to enter, in steps.
const WAIT_IN_YARD: f32 = 20.0;

/// What a [`Reason`](crate::Reason) counts, in the position after a move. In JSON it is the name in snake case.
///
/// "Own" pieces are those of the side that moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReasonKind {
    /// 1 if the side has finished.
    Finish,
    /// The squares that captured pieces had come, their start squares included.
    Capture,
    /// 1 if the piece has rebounded to its yard.
    Rebound,
    /// The [chance that one own piece is hit](chance_of_hit).
    Danger,
    /// 1 if the mover rolls again, or has a bonus to play.
    ExtraRoll,
    /// The own pieces that are out of the yard.
    Entry,
    /// The own pieces that are home.
    Home,
    /// The own pieces that have left the ring for their column or home.
    Column,
    /// 1 if one own piece stands where a lone enemy cannot capture it.
    Shelter,
    /// The enemies that are at most twelve squares behind one own piece, if it can be captured where it stands.
    Chasers,
    /// The own pieces that stand in blocks on the ring.
    Block,
    /// The chance that the mover can capture in its next turn.
    Threat,
    /// The enemy pieces on the ring that are at most twelve squares ahead of an own piece, and on its way.
    Targets,
    /// The squares that the piece gains, which differ by jumps and bounces.
    Ground,
    /// The faces of the die that some own piece could play.
    Faces,
    /// 1 if the move spends the roll on a piece that had already left the ring.
    SpareRoll,
    /// The step from which the piece moves, where the further of the two pieces is being chased.
    Lead,
    /// The same, where it is not. The lower step is then the better.
    Rear,
}

/// One count after one move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    pub kind: ReasonKind,
    /// The own piece that it is about, if it is about one.
    pub piece: Option<usize>,
    pub value: f32,
    /// Roughly what each unit of the value is worth to the mover, in steps. It only puts reasons in order.
    pub worth: f32,
}

/// The facts after `played`. Every move from the position `before` has the same ones, in the same order.
#[inline]
pub(super) fn facts(before: &Position, played: &Move) -> Vec<Fact> {
    use ReasonKind::*;
    let after = &played.position;
    let seat = played.seat;
    let squares = before.squares();
    let survey = Survey::of(after);
    let own = after.pieces(seat);
    let pieces_that = |holds: &dyn Fn(usize) -> bool| (0..own.len()).filter(|&piece| holds(piece)).count() as f32;
    let set_back = |(victim, piece): (usize, usize)| f32::from(progress(before.pieces(victim)[piece]) + 1);
    let stake = |piece: usize| f32::from(progress(before.pieces(seat)[piece])) + WAIT_IN_YARD;
    let playable_faces = survey.faces(seat).into_iter().fold(0, |all, faces| all | faces);
    let of_the_move = [
        (Finish, f32::from(after.has_finished(seat)), 1000.0),
        (Capture, played.captures().map(set_back).sum(), 3.0),
        (Rebound, f32::from(played.to == YARD), -100.0),
        (ExtraRoll, f32::from(after.turn() == before.turn() && !played.finishes), 4.0),
        (Entry, pieces_that(&|piece| own[piece] != YARD), 10.0),
        (Home, pieces_that(&|piece| own[piece] >= squares.goal), 5.0),
        (Column, pieces_that(&|piece| own[piece] > squares.last_track_step), 8.0),
        (Block, pieces_that(&|piece| stands_in_block(after, &survey, seat, piece)), 2.0),
        (Threat, chance_to_capture(after, before.turn()), 20.0),
        (Targets, targets(after, seat) as f32, 1.5),
        (Ground, f32::from(gain(played)), 1.0),
        (Faces, playable_faces.count_ones() as f32, 0.6),
        (SpareRoll, f32::from(played.from > squares.last_track_step), -3.0),
        (Lead, f32::from(progress(played.from)), 0.002),
        (Rear, f32::from(progress(played.from)), -0.002),
    ];
    let mut facts = Vec::from_iter(of_the_move.map(|(kind, value, worth)| Fact { kind, piece: None, value, worth }));
    for piece in 0..own.len() {
        let is_exposed = survey.is_exposed(seat, piece);
        let chasers = if is_exposed { chasers(after, seat, own[piece]) } else { 0 };
        let of_the_piece = [
            (Danger, chance_of_hit(after, seat, piece), -stake(piece)),
            (Chasers, chasers as f32, -stake(piece) / 20.0),
            (Shelter, f32::from(!is_exposed), stake(piece) / 25.0),
        ];
        facts.extend(of_the_piece.map(|(kind, value, worth)| Fact { kind, piece: Some(piece), value, worth }));
    }
    facts
}

/// Whether a piece can be captured where it stands, by an enemy in its next turn or by one that is [near](NEAR) behind it.
#[inline]
pub(super) fn is_chased(position: &Position, seat: usize, piece: usize) -> bool {
    let has_chasers = chasers(position, seat, position.pieces(seat)[piece]) > 0;
    has_chasers && Survey::of(position).is_exposed(seat, piece) || chance_of_hit(position, seat, piece) > 0.0
}

/// A survey also counts a piece on a shelter as a block, and Parchís's pairs in a column.
#[inline]
fn stands_in_block(position: &Position, survey: &Survey, seat: usize, piece: usize) -> bool {
    let step = position.pieces(seat)[piece];
    survey.is_block(seat, piece) && position.squares().on_track(step) && !position.squares().is_shelter(step)
}

/// How much nearer home the piece comes.
#[inline]
fn gain(played: &Move) -> i8 {
    // The steps behind the start skip the yard's number.
    let along = |step: i8| step + i8::from(is_behind_start(step));
    along(played.to) - along(played.from)
}

/// Each piece on the ring that plays against `seat`, as its own seat and step.
#[inline]
fn enemies_on_ring(position: &Position, seat: usize) -> impl Iterator<Item = (usize, i8)> {
    let enemies = (0..position.players().count()).filter(move |&enemy| !position.rules().are_allies(enemy, seat));
    let pieces = enemies.flat_map(|enemy| position.pieces(enemy).iter().map(move |&step| (enemy, step)));
    pieces.filter(|&(_, step)| position.squares().on_track(step))
}

/// Whether one piece on the ring has another [near](NEAR) ahead, on a square of its own path.
#[inline]
fn chases(position: &Position, (hunter, from): (usize, i8), (prey, step): (usize, i8)) -> bool {
    let squares = position.squares();
    let met_at = position.layout().step_seen_by(hunter, prey, step);
    let ahead = squares.after_start(met_at) - squares.after_start(from);
    squares.on_track(from) && squares.on_track(met_at) && (1..=NEAR).contains(&ahead)
}

#[inline]
fn chasers(position: &Position, seat: usize, step: i8) -> usize {
    enemies_on_ring(position, seat).filter(|&enemy| chases(position, enemy, (seat, step))).count()
}

#[inline]
fn targets(position: &Position, seat: usize) -> usize {
    let is_target =
        |&enemy: &(usize, i8)| position.pieces(seat).iter().any(|&step| chases(position, (seat, step), enemy));
    enemies_on_ring(position, seat).filter(is_target).count()
}
