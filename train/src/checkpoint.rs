//! All that a run needs to go on exactly where it was, in one file.

use crate::learner::LearnerState;
use ludo_agents::network::{FileError, Shape, Weights};
use ludo_agents::tensor_file::TensorFile;
use ludo_eval::{Error, Result, files};
use std::path::Path;

const FORMAT: &str = "ludo-rl checkpoint";
const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkpoint {
    pub learner: LearnerState,
    /// The weights that play the next round, one round behind the learner's.
    pub actor: Weights,
    pub games: u64,
    pub seconds: f64,
    /// The versions of the teacher and the opponent.
    pub partners: [Option<String>; 2],
}

impl Checkpoint {
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut file = TensorFile::new(FORMAT, FORMAT_VERSION);
        file.set("games", self.games);
        file.set("seconds", self.seconds);
        file.set("steps", self.learner.steps);
        file.set("partners", serde_json::json!(self.partners));
        self.learner.weights.store(&mut file, "model.");
        self.learner.moments[0].store(&mut file, "adam.first.");
        self.learner.moments[1].store(&mut file, "adam.second.");
        self.actor.store(&mut file, "actor.");
        files::write_atomically(path, &file.to_bytes())
    }

    pub(crate) fn read(path: &Path, shape: Shape) -> Result<Self> {
        let parse = |bytes: &[u8]| -> std::result::Result<Self, FileError> {
            let mut file = TensorFile::from_bytes(bytes, FORMAT, FORMAT_VERSION)?;
            let mut load = |prefix| Weights::load(&mut file, prefix, shape);
            let (weights, moments, actor) =
                (load("model.")?, [load("adam.first.")?, load("adam.second.")?], load("actor.")?);
            let learner = LearnerState { weights, moments, steps: file.get("steps")? };
            Ok(Self {
                learner,
                actor,
                games: file.get("games")?,
                seconds: file.get("seconds")?,
                partners: file.get("partners")?,
            })
        };
        parse(&files::read_bytes(path, MAX_BYTES)?)
            .map_err(|cause| Error::bad_file(path, format!("{cause} (or delete it, and the run starts over)")))
    }
}
