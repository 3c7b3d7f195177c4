//! `ludo_rl._native`. The Python modules beside it give these their public form.
//!
//! Rules, settings and reports cross as JSON text, so that they have the keys of the files and of `--json`.

mod advice;
mod agents;
mod callbacks;
mod commands;
mod convert;
mod designs;
mod errors;
mod files;
mod games;
mod interrupts;
mod job;
mod measuring;
mod names;
mod observations;
mod position;
mod samples;
mod studies;

use pyo3::prelude::*;

/// As in the command: burn allocates a tensor for every operation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        advice::{explain, review, step_at},
        agents::{Agent, choose, decide_game},
        commands::{command, distil, grade, read_metrics, reproduce, resolve_settings, train},
        convert::{position_form, resolve_rules, rule_choices, successors},
        designs::{Design, describe, weights_of},
        files::{FolderLock, read_text, read_toml, write_atomically, write_summary},
        games::Games,
        measuring::{Counts, benchmark, play_match, play_part, play_tournament},
        names::{name_of_path, nearest_version, parse_name},
        observations::{move_features, network_inputs},
        position::Board,
        samples::{read_samples, self_play, write_samples},
        studies::{analyse, assess, compare_runs, import_games, study_rules},
    };

    #[pymodule_export]
    const VERSION: &str = ludo_agents::VERSION;
    #[pymodule_export]
    const MOVE_FEATURES: [&str; ludo_agents::moves::FEATURE_NAMES.len()] = ludo_agents::moves::FEATURE_NAMES;
    #[pymodule_export]
    const USUAL_GAMES: u64 = ludo_eval::Match::USUAL_GAMES;
    #[pymodule_export]
    const SPRT_CAP: u64 = ludo_eval::Plan::USUAL_SPRT_CAP;
    #[pymodule_export]
    const COMPARISON_SEED: u32 = ludo_eval::compare::USUAL_SEED;
    #[pymodule_export]
    const EVALUATOR_FILE: &str = ludo_eval::run_files::EVALUATOR;
    #[pymodule_export]
    const CHECKPOINT_FILE: &str = ludo_eval::run_files::CHECKPOINT;
    #[pymodule_export]
    const EVENTS_PREFIX: &str = ludo_eval::run_files::EVENTS_PREFIX;
}
