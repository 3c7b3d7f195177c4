//! Why a move is good or bad, in terms that a game can put into its own words.

use super::danger::chance_of_hit;
use super::reasons::{Judged, Reason, reasons};
use crate::{Searcher, moves};
use ludo_env::board::YARD;
use ludo_env::{Move, Position, Roll};
use serde::Serialize;

/// Something that a move does. In JSON it is the name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tag {
    /// It sends an enemy to its yard.
    Captures,
    /// The piece could be hit, and is now less likely to be.
    Escapes,
    /// It leaves the yard.
    Enters,
    /// It goes from a square where it could be captured to a safe one, or off the track.
    ReachesSafety,
    /// It joins a lone piece.
    MakesBlock,
    /// It leaves a lone piece of what was a block.
    BreaksBlock,
    /// More faces hit the piece than before.
    WalksIntoDanger,
    /// It gets home, or into the German board's goal.
    ReachesHome,
    /// It lands on a protected enemy, and goes back to its yard.
    Rebounds,
    /// With it the side finishes, even if its partner plays on.
    Finishes,
}

/// One legal move, judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The piece that moves.
    pub piece: usize,
    /// Its step before.
    pub from: i8,
    /// Its step after.
    pub to: i8,
    /// The mover's chance to win after it.
    pub win: f32,
    /// How far that is below the best move's.
    pub lost: f32,
    /// The [chance that the piece is hit](chance_of_hit) if it stays.
    pub danger_before: f32,
    /// The same after the move.
    pub danger_after: f32,
    /// What it does.
    pub tags: Vec<Tag>,
    /// The piece of the best move, or for the best move that of the runner-up. There is none if all moves are worth the same.
    pub compared_with: Option<usize>,
    /// What makes the better of those two moves better, the weightiest first. It is empty if nothing that is counted does.
    pub reasons: Vec<Reason>,
}

impl Searcher {
    /// Every legal move with `roll`, by piece. The evaluator should give win chances.
    #[inline]
    pub fn explain(&mut self, position: &Position, roll: Roll) -> Vec<Explanation> {
        let values = self.move_values(position, roll);
        let chances = values.map(|values| values.map_or(f32::MIN, |values| values[position.turn()]));
        let best = chances.into_iter().fold(f32::MIN, f32::max);
        let explain = |played: Move| {
            let danger_before = chance_of_hit(position, played.seat, played.piece);
            let danger_after = chance_of_hit(&played.position, played.seat, played.piece);
            Explanation {
                piece: played.piece,
                from: played.from,
                to: played.to,
                win: chances[played.piece],
                lost: best - chances[played.piece],
                danger_before,
                danger_after,
                tags: tags(position, &played, danger_after - danger_before),
                compared_with: None,
                reasons: Vec::new(),
            }
        };
        let mut moves = Vec::from_iter(position.options().moves(roll).map(explain));
        give_reasons(position, roll, &mut moves);
        moves
    }
}

/// Gives each of the `moves` with `roll` its reasons, according to what each has `lost`. Those of the best move speak for
/// it against the runner-up, and those of any other speak against it.
#[inline]
pub fn give_reasons<'a>(position: &Position, roll: Roll, moves: impl IntoIterator<Item = &'a mut Explanation>) {
    let options = position.options();
    let mut moves = Vec::from_iter(moves);
    let judged = |explained: &&mut Explanation| {
        let played = options.play(explained.piece, roll).ok()?;
        Some(Judged::new(position, played, explained.lost))
    };
    let Some(all) = moves.iter().map(judged).collect::<Option<Vec<_>>>() else { return };
    for (explained, own) in moves.iter_mut().zip(&all) {
        let is_best = own.lost == 0.0;
        let rivals = all.iter().filter(|other| (other.lost == 0.0) != is_best);
        let rival = rivals.min_by(|one, other| one.lost.total_cmp(&other.lost));
        explained.compared_with = rival.map(|rival| rival.played.piece);
        explained.reasons = rival.map_or(Vec::new(), |rival| reasons(own, rival));
    }
}

#[inline]
fn tags(before: &Position, played: &Move, added_danger: f32) -> Vec<Tag> {
    let squares = before.squares();
    let is_open = |step| squares.on_track(step) && !squares.is_safe(step) && !squares.is_shelter(step);
    let all = [
        (Tag::Captures, played.captures().next().is_some()),
        (Tag::Escapes, moves::escapes(before, played) && added_danger < 0.0),
        (Tag::Enters, played.from == YARD),
        (Tag::ReachesSafety, is_open(played.from) && !is_open(played.to) && played.to != YARD),
        (Tag::MakesBlock, moves::makes_block(before, played)),
        (Tag::BreaksBlock, moves::breaks_block(before, played)),
        (Tag::WalksIntoDanger, moves::walks_into_danger(before, played) && added_danger > 0.0),
        (Tag::ReachesHome, played.from < squares.goal && played.to >= squares.goal),
        (Tag::Rebounds, played.to == YARD),
        (Tag::Finishes, played.position.has_finished(played.seat)),
    ];
    all.into_iter().filter_map(|(tag, holds)| holds.then_some(tag)).collect()
}
