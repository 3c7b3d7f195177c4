//! Solved games in the user's cache folder.

use super::Solution;
use crate::files::{self, Output};
use crate::{Error, Monitor, Refusal, Result};
use ludo_agents::network::FileError;
use ludo_agents::tensor_file::TensorFile;
use ludo_env::{Players, Rules};
use serde_json::json;
use std::path::Path;

const FORMAT: &str = "ludo-rl solution";
const FORMAT_VERSION: u32 = 1;
const TENSOR: &str = "mover_wins";
const MAX_BYTES: usize = 128 << 20;

pub(super) fn load_or_solve(rules: Rules, monitor: &dyn Monitor) -> Result<Solution> {
    let name =
        format!("exact-{}-{:08x}.safetensors", rules.pieces(), crc32fast::hash(json!(rules).to_string().as_bytes()));
    let path = files::cache_folder().join(name);
    if path.exists() {
        match load(&path, rules) {
            Ok(solution) => return Ok(solution),
            Err(_) => monitor.warn(&format!("the table {} is damaged; solving it again", path.display())),
        }
    }
    let solution = Solution::solve(rules, Players::TWO, monitor)?;
    let mut file = TensorFile::new(FORMAT, FORMAT_VERSION);
    file.set("rules", json!(rules));
    let chances = (0..solution.states()).map(|index| solution.chances.get(index) as f32).collect();
    file.tensors.insert(TENSOR.to_owned(), (vec![solution.states()], chances));
    match Output::claim_to_update(&path).and_then(|output| output.replace(&file.to_bytes())) {
        // Another process is storing the same table.
        Ok(()) | Err(Error::Refused(Refusal::FileInUse(_))) => {}
        Err(error) => monitor.warn(&format!(
            "{error}; it will be solved again next time, unless LUDO_CACHE_DIR names a folder that can be written"
        )),
    }
    Ok(solution)
}

fn load(path: &Path, rules: Rules) -> Result<Solution> {
    let parse = |bytes: &[u8]| {
        let mut file = TensorFile::from_bytes(bytes, FORMAT, FORMAT_VERSION)?;
        if file.get::<Rules>("rules")? != rules {
            return Err(FileError::Malformed("it is for other rules".to_owned()));
        }
        let states = super::layers(rules) * super::Placements::sorted(rules.pieces()).len().pow(2);
        Ok(Solution::filled(rules, file.take(TENSOR, &[states])?.into_iter()))
    };
    parse(&files::read_bytes(path, MAX_BYTES)?).map_err(|cause| Error::bad_file(path, cause))
}
