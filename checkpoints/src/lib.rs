//! The evaluators that ship with Ludo RL, as the bytes of their files. The README is their model card.

/// Each evaluator's name and its safetensors file. The file's metadata says which game it plays.
pub const EVALUATORS: &[(&str, &[u8])] = &[];
