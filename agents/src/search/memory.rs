//! The values that one search has had already. Moves in another order often lead to the same position.

use crate::{Evaluator, Values};
use ludo_env::Position;

/// The table has up to two to the power of this many places.
const MOST_BITS: usize = 17;

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// By a position's hash, its index among `positions`. An entry counts only if that is where the position is, so the
    /// table is never cleared.
    table: Vec<u32>,
    positions: Vec<Position>,
    values: Vec<Values>,
    /// The index of each position of the call in hand.
    indices: Vec<u32>,
}

impl Memory {
    /// Forgets all, and makes room for a search of so many `rolls`.
    pub(super) fn begin(&mut self, rolls: usize) {
        let places = 1 << (5 + 4 * rolls).min(MOST_BITS);
        self.table.resize(places.max(self.table.len()), 0);
        self.positions.clear();
    }

    /// Writes the values of `positions`, and asks `evaluator` only about those that are new.
    pub(super) fn evaluate(&mut self, evaluator: &dyn Evaluator, positions: &[Position], values: &mut [Values]) {
        if self.positions.len() > self.table.len() {
            self.positions.clear();
        }
        let known = self.positions.len();
        let last_place = self.table.len() - 1;
        self.indices.clear();
        for position in positions {
            let index = &mut self.table[hash(position) & last_place];
            if self.positions.get(*index as usize) != Some(position) {
                *index = self.positions.len() as u32;
                self.positions.push(*position);
            }
            self.indices.push(*index);
        }
        self.values.resize(self.positions.len(), Values::default());
        if known < self.positions.len() {
            evaluator.evaluate(&self.positions[known..], &mut self.values[known..]);
        }
        for (values, &index) in values.iter_mut().zip(&self.indices) {
            *values = self.values[index as usize];
        }
    }
}

/// Multiplying by an odd number with no pattern carries each bit into all the higher ones.
#[inline]
fn hash(position: &Position) -> usize {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let start = position.packed_state() << 8 | position.turn() as u64;
    let mix = |hash: u64, two_sides: u64| (hash.rotate_left(29) ^ two_sides).wrapping_mul(ODD);
    let steps: [u64; 3] = bytemuck::cast(*position.steps());
    (steps.into_iter().fold(start.wrapping_mul(ODD), mix) >> (u64::BITS as usize - MOST_BITS)) as usize
}
