//! `ludo_rl._native`. The Python modules beside it give these their public form.
//!
//! Rules, settings and reports cross as JSON text, so that they have the keys of the files and of `--json`.

mod agents;
mod callbacks;
mod commands;
mod convert;
mod episodes;
mod games;
mod job;
mod plan;
mod position;

use pyo3::prelude::*;

/// As in the command: burn allocates a tensor for every operation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        agents::{Agent, choose},
        commands::{benchmark, grade, read_toml, reproduce, resolve_settings, train, write_atomically},
        convert::{network_inputs, resolve_rules},
        games::Games,
        plan::Plan,
        position::Board,
    };

    #[pymodule_export]
    const VERSION: &str = ludo_agents::VERSION;
}
