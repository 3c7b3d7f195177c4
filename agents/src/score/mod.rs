//! The hand-written score of Hard, Expert and Hint. `docs/agents.md` defines it.

mod kernel;
pub(crate) mod variants;

use crate::{Evaluator, Values};
use fearless_simd::dispatch;
use ludo_env::{InstructionSet, Position};

/// The version that results cite for the score, and for each baseline.
pub(crate) const VERSION: &str = "1";

/// The score's terms, fitted to the reference game's published match results.
pub(crate) mod weights {
    /// The integer units in one step, and in a certain hit.
    pub(crate) const STEP: i32 = 144;
    /// The steps that a piece in the yard counts against its side, and so loses on top when hit.
    pub(crate) const YARD_STEPS: u8 = 20;
    /// The steps added for a piece in its column or at home, where it threatens nobody and takes few rolls.
    pub(crate) const OFF_TRACK_STEPS: i32 = -4;
    /// For each face that no piece can use.
    pub(crate) const LOST_FACE: i32 = 8 * STEP / 6;
    /// For each piece in a block, times the players beyond two.
    pub(crate) const IN_BLOCK: i32 = 3 * STEP / 2;
    /// For each face that a block denies a piece, times the players beyond two.
    pub(crate) const DENIED_FACE: i32 = 3 * STEP / 6;

    /// What one way in 36 to be hit weighs, from a side that moves before the victim's or after it.
    #[inline]
    pub(crate) const fn hit(moves_sooner: bool, players: usize) -> u8 {
        if moves_sooner { 4 } else { 2 * (players as u8 - 2) }
    }
}

/// A side's worth less the mean worth of the others, times the number of others, in 144ths of a step.
/// Every value is a whole number.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    instruction_set: InstructionSet,
}

impl Score {
    /// The score, on the best instruction set.
    pub fn new() -> Self {
        Self::on(InstructionSet::best())
    }

    /// The score on another instruction set, for tests and benchmarks.
    pub fn on(instruction_set: InstructionSet) -> Self {
        Self { instruction_set }
    }
}

impl Default for Score {
    fn default() -> Self {
        Self::new()
    }
}

impl Evaluator for Score {
    fn evaluate(&self, positions: &[Position], mut values: &mut [Values]) {
        for positions in positions.chunk_by(|a, b| (a.rules(), a.players()) == (b.rules(), b.players())) {
            let values = values.split_off_mut(..positions.len()).expect("a value for each position");
            match positions[0].players().corners() {
                _ if !positions[0].is_standard() => {
                    positions.iter().zip(values).for_each(|(position, values)| *values = variants::score(position));
                }
                2 => dispatch!(self.instruction_set.level(), simd => kernel::score::<_, 2>(simd, positions, values)),
                _ => dispatch!(self.instruction_set.level(), simd => kernel::score::<_, 4>(simd, positions, values)),
            }
        }
    }

    fn version(&self) -> String {
        VERSION.to_owned()
    }
}
