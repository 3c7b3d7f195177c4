//! The evaluators that ship with Ludo RL, as the bytes of their files. The README is their model card.

static STARS_2: &[u8] = include_bytes!("../stars-2.safetensors");
static STARS_4: &[u8] = include_bytes!("../stars-4.safetensors");

/// The evaluators of `net`: each one's name, which is its rules and player count, and its safetensors file.
pub static EVALUATORS: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../classic-2.safetensors")),
    ("classic-3", include_bytes!("../classic-3.safetensors")),
    ("classic-4", include_bytes!("../classic-4.safetensors")),
    ("stars-2", STARS_2),
    ("stars-4", STARS_4),
];

/// Those of `net-v1`. They never change, so that published results can be repeated.
pub static EVALUATORS_V1: &[(&str, &[u8])] = &[
    ("classic-2", include_bytes!("../v1/classic-2.safetensors")),
    ("classic-3", include_bytes!("../v1/classic-3.safetensors")),
    ("classic-4", include_bytes!("../v1/classic-4.safetensors")),
    ("stars-2", STARS_2),
    ("stars-4", STARS_4),
];
