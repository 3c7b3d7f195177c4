//! The evaluators that ship with Ludo RL, as the bytes of their files. The README is their model card.

/// Each evaluator's name and its safetensors file. The file's metadata says which game it plays.
pub static EVALUATORS: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../classic-2.safetensors")),
    ("classic-3", include_bytes!("../classic-3.safetensors")),
    ("classic-4", include_bytes!("../classic-4.safetensors")),
    ("stars-2", include_bytes!("../stars-2.safetensors")),
    ("stars-4", include_bytes!("../stars-4.safetensors")),
];
