//! Whose chance each of a network's outputs is.

use crate::Values;
use ludo_env::Position;

/// Whether the output for `seat` takes part in the softmax. A side that has finished has none. In a team game the mover
/// speaks for its team, and the next seat for the other.
#[inline(always)]
pub fn is_in_use(position: &Position, seat: usize) -> bool {
    if position.rules().teams() { seat.wrapping_sub(position.turn()) % 4 < 2 } else { !position.has_finished(seat) }
}

/// The softmax's `chances` by seat, with each team's given to both partners.
#[inline(always)]
pub fn shared_with_partners(position: &Position, chances: Values) -> Values {
    let with_partner = |seat: usize| if seat < 4 { chances[seat] + chances[seat ^ 2] } else { 0.0 };
    if position.rules().teams() { std::array::from_fn(with_partner) } else { chances }
}
