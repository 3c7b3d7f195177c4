//! The neural evaluator: its inputs, its weights, its file and its inference. No ML framework is involved.

mod file;
#[doc(hidden)]
pub mod floats;
pub mod inputs;
mod layers;
mod weights;

pub use file::{FileError, MAX_FILE_BYTES};
pub use weights::{Shape, Weights, WeightsError};

use crate::{Evaluator, Values};
use fearless_simd::dispatch;
use layers::Layers;
use ludo_env::{InstructionSet, Players, Position, Rules};

/// A trained network: sparse inputs, two hidden layers, and a softmax over the seats.
///
/// The hidden layers run in integers, so every instruction set gives the same values to the bit.
#[derive(Clone, Debug)]
pub struct Network {
    rules: Rules,
    weights: Weights,
    layers: Layers,
    instruction_set: InstructionSet,
}

impl Network {
    /// The network with `weights` [rounded](Weights::round) to the values that inference holds exactly.
    pub fn new(mut weights: Weights, rules: Rules) -> Result<Self, WeightsError> {
        weights.round()?;
        Ok(Self { rules, layers: Layers::new(&weights), weights, instruction_set: InstructionSet::best() })
    }

    /// Uses another instruction set than the best, for tests and benchmarks.
    #[must_use]
    pub fn with_instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// The rules that it was trained under. It plays under any.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The only player count that it plays.
    pub fn players(&self) -> Players {
        self.weights.shape().players()
    }

    /// Its weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Refuses another player count than its own.
    pub fn check_players(&self, players: Players) -> Result<(), FileError> {
        if self.players() == players {
            Ok(())
        } else {
            Err(FileError::Players { trained: self.players(), wanted: players })
        }
    }
}

impl Evaluator for Network {
    /// # Panics
    /// On a position with another player count: see [`Network::check_players`].
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let players = self.players();
        assert!(positions.iter().all(|position| position.players() == players), "this network plays {players} players");
        match players.corners() {
            2 => dispatch!(self.instruction_set.level(), simd => self.layers.evaluate::<_, 2>(simd, positions, values)),
            _ => dispatch!(self.instruction_set.level(), simd => self.layers.evaluate::<_, 4>(simd, positions, values)),
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }

    fn version(&self) -> String {
        self.checksum()
    }
}
