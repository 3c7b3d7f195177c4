//! The neural evaluator: its description, its inputs, its weights, its file and its inference.
//! No ML framework is involved.

// Code that only loads a network is `#[inline]`, which has it compiled with its caller. In the WebAssembly module that
// means for size, while the rest of this crate is compiled for speed.

mod activation;
#[doc(hidden)]
pub mod codes;
mod description;
mod error;
pub mod facts;
mod file;
#[doc(hidden)]
pub mod floats;
mod forward;
mod groups;
pub mod inputs;
#[doc(hidden)]
pub mod kernel;
#[cfg(feature = "onnx")]
mod onnx;
#[doc(hidden)]
pub mod outputs;
mod scope;
mod steps;
mod surveyed;
#[doc(hidden)]
pub mod tensor_file;
mod weights;

pub use activation::Activation;
pub use description::{Description, Layer, Matrix, Views};
pub use error::{FileError, MAX_FILE_BYTES, WeightsError};
pub use groups::{Group, On, Reads};
#[cfg(feature = "onnx")]
pub use onnx::OnnxError;
pub use scope::{Breadth, Scope};
pub use weights::{LayerWeights, Weights};

use kernel::Kernel;
use kernel::encoder::Encoder;
use ludo_env::{InstructionSet, Players, Position, Rules};
use std::sync::{Arc, OnceLock};
use steps::Steps;
use tensor_file::TensorFile;

/// How good a position is for each seat; more is better. Seats that the game lacks are ignored.
pub type Values = [f32; ludo_env::board::MAX_SEATS];

/// For skill levels 1 to 9, the loss of win chance at which a move is half as likely as the best one.
pub type SkillTolerances = [f32; 9];

/// A trained network: sparse inputs, the hidden layers of its [`Description`], and a softmax over the seats.
///
/// Every instruction set gives the same values to the bit, whatever else is in the batch.
#[derive(Clone, Debug)]
pub struct Network {
    rules: Rules,
    /// Whether it was trained on rules drawn at random, on the board of `rules`.
    is_general: bool,
    weights: Arc<Weights>,
    /// With these, its file holds the matrices as integers.
    steps: Option<Arc<Steps>>,
    skills: Option<SkillTolerances>,
    kernel: Arc<Kernel>,
    instruction_set: InstructionSet,
    /// The file that it was read from, less the weights, so that it keeps that file's identity.
    origin: Option<TensorFile>,
    checksum: OnceLock<String>,
}

impl Network {
    /// The network with `weights` [rounded](Weights::round) to the values that the fastest inference holds exactly.
    pub fn new(mut weights: Weights, rules: Rules) -> Result<Self, WeightsError> {
        weights.round()?;
        Self::unrounded(weights, rules)
    }

    /// The network with just these weights. Unless they are rounded already, its first layer runs in floats.
    #[inline]
    pub fn unrounded(weights: Weights, rules: Rules) -> Result<Self, WeightsError> {
        weights.check_finite()?;
        Self::with_encoder(weights, rules, None)
    }

    /// As [`new`](Self::new) under the same rules, and quicker if `weights` have this network's description.
    pub fn with_weights(&self, mut weights: Weights) -> Result<Self, WeightsError> {
        weights.round()?;
        let encoder = (weights.description() == self.description()).then(|| self.kernel.encoder.clone());
        Ok(Self { is_general: self.is_general, ..Self::with_encoder(weights, self.rules, encoder)? })
    }

    #[inline]
    fn with_encoder(weights: Weights, rules: Rules, encoder: Option<Arc<Encoder>>) -> Result<Self, WeightsError> {
        let encoder = encoder.map_or_else(|| Encoder::new(weights.description()).map(Arc::new), Ok)?;
        Ok(Self {
            rules,
            is_general: false,
            kernel: Kernel::new(&weights, encoder, weights.are_on_grid()).into(),
            weights: weights.into(),
            steps: None,
            skills: None,
            instruction_set: InstructionSet::best(),
            origin: None,
            checksum: OnceLock::new(),
        })
    }

    /// The same network with its first layer in floats, summed afresh for each position: a benchmark's baseline.
    #[doc(hidden)]
    pub fn in_floats(&self) -> Self {
        Self { kernel: Kernel::new(&self.weights, self.kernel.encoder.clone(), false).into(), ..self.clone() }
    }

    /// Uses another instruction set than the best, for tests and benchmarks.
    #[must_use]
    pub fn with_instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// The rules that it was trained under, or has been [put under](Self::under).
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The same network, marked as trained on rules drawn at random on its board.
    #[must_use]
    pub fn into_general(self) -> Self {
        Self { is_general: true, origin: None, checksum: OnceLock::new(), ..self }
    }

    /// Whether it was trained on rules drawn at random on its board, and has inputs that tell them apart.
    pub fn is_general(&self) -> bool {
        self.is_general && self.description().reads_rules()
    }

    /// Whether it was trained for `rules`: on them alone, among others, or as the [ending](Rules::ending) of its game.
    pub fn suits(&self, rules: Rules) -> bool {
        self.games().covers(rules)
    }

    /// The same network with `rules` as [its own](Self::rules), if it [suits](Self::suits) them. Its ONNX export is
    /// then for those. Its weights are shared, and its file and checksum stay as they are.
    pub fn under(&self, rules: Rules) -> Option<Self> {
        self.suits(rules).then(|| self.put_under(rules))
    }

    /// The same whether it suits them or not, for a user who asks for that.
    #[must_use]
    pub fn put_under(&self, rules: Rules) -> Self {
        let origin = self.origin.clone().unwrap_or_else(|| self.metadata());
        Self { rules, origin: Some(origin), ..self.clone() }
    }

    /// The same network with the rules that its file names.
    #[must_use]
    pub fn as_stored(&self) -> Self {
        let stored = self.origin.as_ref().and_then(|file| file.get("rules").ok());
        Self { rules: stored.unwrap_or(self.rules), ..self.clone() }
    }

    /// What to export. The file of a general network, or of one that plays with fewer pieces, then names
    /// [its present rules](Self::under), so that an engine which reads them plays the right game. With other rules
    /// than before it has another checksum.
    #[must_use]
    pub fn for_export(&self) -> Self {
        if self.is_general || self.rules.pieces() != self.as_stored().rules.pieces() {
            Self { origin: None, checksum: OnceLock::new(), ..self.clone() }
        } else {
            self.clone()
        }
    }

    /// The same network [in integers](Self::in_integers), with a first layer so coarse that its file compresses to under half.
    pub fn compact(&self) -> Result<Self, WeightsError> {
        const STEP: f32 = 1.0 / 64.0;
        if self.steps.is_some() { Ok(self.clone()) } else { self.in_integers(&|_| STEP) }
    }

    /// Nearly the same network, whose file holds a byte for each weight. A row of the first matrix is rounded to multiples
    /// of about its `step`. The larger those are, the better the file compresses.
    pub fn in_integers(&self, step: &dyn Fn(usize) -> f32) -> Result<Self, WeightsError> {
        let (weights, steps) = self.weights.in_steps(step)?;
        Ok(Self { steps: Some(steps.into()), skills: self.skills, ..self.with_weights(weights)? })
    }

    /// The same network, with skill levels that were fitted to it.
    pub fn with_fitted_skills(self, tolerances: SkillTolerances) -> Result<Self, WeightsError> {
        check_skills(tolerances)?;
        Ok(Self { skills: Some(tolerances), origin: None, checksum: OnceLock::new(), ..self })
    }

    /// Its own skill levels, if it has any.
    pub fn fitted_skills(&self) -> Option<SkillTolerances> {
        self.skills
    }

    /// The only player count that it plays.
    pub fn players(&self) -> Players {
        self.description().players()
    }

    /// What it is made of.
    pub fn description(&self) -> &Description {
        self.weights.description()
    }

    /// Its weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The games that it was made for.
    #[inline]
    pub fn games(&self) -> Scope {
        let breadth = match (self.description().reads_rules(), self.is_general) {
            (true, true) => Breadth::WholeBoard { settings: self.description().known_settings() },
            // An input for the number of pieces has never been on in a network that learnt only one number.
            (true, false) => Breadth::OneGame,
            (false, _) => Breadth::WithEndings,
        };
        Scope { rules: self.rules, players: self.players(), breadth }
    }

    /// Writes each seat's win chance in each of `positions`, whose games are in progress.
    ///
    /// # Panics
    /// On a position with another player count.
    pub fn win_chances(&self, positions: &[Position], values: &mut [Values]) {
        let players = self.players();
        assert!(positions.iter().all(|position| position.players() == players), "this network plays {players} players");
        self.kernel.evaluate(self.instruction_set.level(), &self.weights, positions, values);
    }
}

#[inline]
fn check_skills(tolerances: SkillTolerances) -> Result<(), WeightsError> {
    let are_sound = tolerances.iter().all(|tolerance| (1e-9..=1.0).contains(tolerance));
    error::require(are_sound, || "a skill's tolerance is a win chance above 0".to_owned())
}
