//! The chance of a capture in a side's next turn.

use ludo_env::{Move, Position, Roll};

/// A turn is followed for this many rolls. A fourth would add under half a point to a chance.
const ROLLS_OF_A_TURN: usize = 3;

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
    let hits = |played: &Move| played.captured[seat].contains(piece);
    let enemies = (0..position.players().count()).filter(|&enemy| !position.rules().are_allies(enemy, seat));
    let turns = enemies.filter_map(|enemy| position.with_turn(enemy, 0).ok());
    1.0 - turns.map(|turn| 1.0 - chance_in_turn(&turn, &hits, ROLLS_OF_A_TURN)).product::<f32>()
}

/// The chance that `seat` captures some piece if it spends its next turn trying, on the board as it stands.
#[inline]
pub(super) fn chance_to_capture(position: &Position, seat: usize) -> f32 {
    let captures = |played: &Move| played.captures().next().is_some();
    position.with_turn(seat, 0).map_or(0.0, |turn| chance_in_turn(&turn, &captures, ROLLS_OF_A_TURN))
}

/// The chance that the mover gets to make a move that `is_wanted`.
#[inline]
fn chance_in_turn(position: &Position, is_wanted: &dyn Fn(&Move) -> bool, rolls: usize) -> f32 {
    let options = position.options();
    let goes_on = |after: &Position| after.turn() == position.turn() && !after.is_over() && rolls > 1;
    let later = |after: &Position| if goes_on(after) { chance_in_turn(after, is_wanted, rolls - 1) } else { 0.0 };
    let after_move = |played: Move| if is_wanted(&played) { 1.0 } else { later(&played.position) };
    let after_roll = |roll: Roll| match options.pass(roll) {
        Ok(after) => later(&after),
        Err(_) => options.moves(roll).map(after_move).fold(0.0, f32::max),
    };
    position.bonus().map_or_else(|| Roll::ALL.into_iter().map(after_roll).sum::<f32>() / 6.0, after_roll)
}
