//! Why a move is good or bad, in terms that a game can put into its own words.

use crate::{Searcher, moves};
use ludo_env::board::YARD;
use ludo_env::{Move, Position, Roll};
use serde::Serialize;

/// A turn is followed for this many rolls. A fourth would add under half a point to a chance.
const ROLLS_OF_A_TURN: usize = 3;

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
            }
        };
        position.options().moves(roll).map(explain).collect()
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

/// The chance that a piece is captured if each enemy spends its next turn trying, further rolls included.
/// The enemies count as independent, and each meets the board as it stands.
///
/// ```
/// use ludo_env::{Position, Rules};
///
/// // White is three behind, and its other pieces are home: only a three hits.
/// let position = Position::from_steps(Rules::CLASSIC, &[[30, -1, -1, -1], [1, 56, 56, 56]], 0, 0)?;
/// assert!((ludo_agents::chance_of_hit(&position, 0, 0) - 1.0 / 6.0).abs() < 1e-6);
/// # Ok::<(), ludo_env::SetupError>(())
/// ```
#[inline]
pub fn chance_of_hit(position: &Position, seat: usize, piece: usize) -> f32 {
    let is_on_track = position.pieces(seat).get(piece).is_some_and(|&step| position.squares().on_track(step));
    if !is_on_track || position.is_over() {
        return 0.0;
    }
    let enemies = (0..position.players().count()).filter(|&enemy| !position.rules().are_allies(enemy, seat));
    let turns = enemies.filter_map(|enemy| position.with_turn(enemy, 0).ok());
    1.0 - turns.map(|turn| 1.0 - chance_in_turn(&turn, (seat, piece), ROLLS_OF_A_TURN)).product::<f32>()
}

#[inline]
fn chance_in_turn(position: &Position, victim: (usize, usize), rolls: usize) -> f32 {
    let options = position.options();
    let goes_on = |after: &Position| after.turn() == position.turn() && !after.is_over() && rolls > 1;
    let later = |after: &Position| if goes_on(after) { chance_in_turn(after, victim, rolls - 1) } else { 0.0 };
    let after_move =
        |played: Move| if played.captured[victim.0].contains(victim.1) { 1.0 } else { later(&played.position) };
    let after_roll = |roll: Roll| match options.pass(roll) {
        Ok(after) => later(&after),
        Err(_) => options.moves(roll).map(after_move).fold(0.0, f32::max),
    };
    position.bonus().map_or_else(|| Roll::ALL.into_iter().map(after_roll).sum::<f32>() / 6.0, after_roll)
}
