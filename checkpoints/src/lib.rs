//! The evaluators that ship with Ludo RL, as the bytes of their files. The README is their model card.

/// The evaluators of `net`: each one's name and its safetensors file. A name is a preset, or `any` and a board, and
/// then the player count.
pub static EVALUATORS: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../classic-2.safetensors")),
    ("classic-3", include_bytes!("../classic-3.safetensors")),
    ("classic-4", include_bytes!("../classic-4.safetensors")),
    ("stars-2", include_bytes!("../stars-2.safetensors")),
    ("stars-3", include_bytes!("../stars-3.safetensors")),
    ("stars-4", include_bytes!("../stars-4.safetensors")),
    ("mobile-2", include_bytes!("../mobile-2.safetensors")),
    ("mobile-3", include_bytes!("../mobile-3.safetensors")),
    ("mobile-4", include_bytes!("../mobile-4.safetensors")),
    ("any-ludo-2", include_bytes!("../any-ludo-2.safetensors")),
    ("any-ludo-3", include_bytes!("../any-ludo-3.safetensors")),
    ("any-ludo-4", include_bytes!("../any-ludo-4.safetensors")),
    ("any-danish-2", include_bytes!("../any-danish-2.safetensors")),
    ("any-danish-3", include_bytes!("../any-danish-3.safetensors")),
    ("any-danish-4", include_bytes!("../any-danish-4.safetensors")),
    ("any-german-2", include_bytes!("../any-german-2.safetensors")),
    ("any-german-3", include_bytes!("../any-german-3.safetensors")),
    ("any-german-4", include_bytes!("../any-german-4.safetensors")),
];

/// Those of `net-v1`. They never change, so that published results can be repeated.
pub static EVALUATORS_V1: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../v1/classic-2.safetensors")),
    ("classic-3", include_bytes!("../v1/classic-3.safetensors")),
    ("classic-4", include_bytes!("../v1/classic-4.safetensors")),
    ("stars-2", include_bytes!("../v1/stars-2.safetensors")),
    ("stars-4", include_bytes!("../v1/stars-4.safetensors")),
];
