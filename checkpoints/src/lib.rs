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
    ("any-ludo-5", include_bytes!("../any-ludo-5.safetensors")),
    ("any-ludo-6", include_bytes!("../any-ludo-6.safetensors")),
    ("any-danish-2", include_bytes!("../any-danish-2.safetensors")),
    ("any-danish-3", include_bytes!("../any-danish-3.safetensors")),
    ("any-danish-4", include_bytes!("../any-danish-4.safetensors")),
    ("any-german-2", include_bytes!("../any-german-2.safetensors")),
    ("any-german-3", include_bytes!("../any-german-3.safetensors")),
    ("any-german-4", include_bytes!("../any-german-4.safetensors")),
    ("any-parchis-2", include_bytes!("../any-parchis-2.safetensors")),
    ("any-parchis-3", include_bytes!("../any-parchis-3.safetensors")),
    ("any-parchis-4", include_bytes!("../any-parchis-4.safetensors")),
];

/// The checksum of each network that a release has shipped. A run that learnt from one goes on with its successor.
pub static RELEASED: &[&str] = &[
    "crc32:7c0aff86",
    "crc32:39da92e9",
    "crc32:6e753aee",
    "crc32:273a9920",
    "crc32:0ff788bc",
    "crc32:acc78f69",
    "crc32:b723ef24",
    "crc32:8deaebfe",
    "crc32:42447b70",
    "crc32:bbf1dabf",
    "crc32:12d24215",
    "crc32:f09d0d6d",
    "crc32:e3e19340",
    "crc32:4fba12fb",
    "crc32:f670315e",
    "crc32:ac66023a",
    "crc32:7f91ddd8",
    "crc32:a551fc1d",
];
