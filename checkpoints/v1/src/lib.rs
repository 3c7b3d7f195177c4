//! The evaluators of `net-v1`, as the bytes of their files. They never change, so that published results can be repeated.
//!
//! They have a crate of their own because crates.io takes at most 10 MB in one.

/// Each one's name and its safetensors file. A name is a preset and the player count.
pub static EVALUATORS: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../classic-2.safetensors")),
    ("classic-3", include_bytes!("../classic-3.safetensors")),
    ("classic-4", include_bytes!("../classic-4.safetensors")),
    ("stars-2", include_bytes!("../stars-2.safetensors")),
    ("stars-4", include_bytes!("../stars-4.safetensors")),
];
