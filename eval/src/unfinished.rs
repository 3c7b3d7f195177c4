//! The latest weights of a run that has not reached its end.

use crate::run_files::{self, CHECKPOINT, CHECKPOINT_FORMAT, EVALUATOR, MAX_CHECKPOINT_BYTES, SETTINGS};
use crate::{Error, Refusal, Result, files};
use ludo_agents::Network;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_agents::network::{Description, FileError, Weights};
use ludo_env::{Players, Rules};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

/// How far a run had come at its last checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unfinished {
    /// The games that it had learnt from.
    pub games: u64,
    /// The games that it is to have, if it is counted in games.
    pub planned_games: Option<u64>,
    /// The time that it had trained.
    pub seconds: f64,
    /// The time that it is to have, if it is counted in seconds.
    pub planned_seconds: Option<f64>,
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.planned_games, self.planned_seconds) {
            (Some(planned), _) => write!(f, "{} of {planned} games", self.games),
            (None, planned) => {
                write!(f, "{} games, {:.0} of {} seconds", self.games, self.seconds, planned.unwrap_or_default())
            }
        }
    }
}

/// The settings that say what a checkpoint's weights are.
#[derive(Deserialize)]
struct Settings {
    players: Players,
    rules: Rules,
    #[serde(default)]
    random_rules: bool,
    games: Option<u64>,
    seconds: Option<f64>,
    #[serde(default)]
    extended_from: Vec<u64>,
    /// Version 1 has these two in place of a description.
    #[serde(default)]
    width: usize,
    #[serde(default)]
    second_width: usize,
}

/// The weights in the checkpoint of `folder`, unless its evaluator is the result of all its training.
pub(crate) fn latest_weights(folder: &Path) -> Result<Option<(Network, Unfinished)>> {
    if folder.join(EVALUATOR).exists() && !is_being_extended(folder) {
        return Ok(None);
    }
    let path = folder.join(CHECKPOINT);
    if !path.exists() {
        return Err(
            Refusal::RunUnfinished { folder: folder.to_owned(), cause: "holds no evaluator or checkpoint" }.into()
        );
    }
    let bytes = files::read_bytes(&path, MAX_CHECKPOINT_BYTES)?;
    let (format, newest) = CHECKPOINT_FORMAT;
    let file = TensorFile::from_bytes(&bytes, format, newest).map_err(|cause| Error::bad_file(&path, cause))?;
    let settings = match file.get("settings") {
        Ok(settings) => settings,
        // Not every checkpoint of version 1 holds them.
        Err(_) => {
            let path = folder.join(SETTINGS);
            files::read_toml(&path)?.try_into().map_err(|cause| Error::bad_file(&path, files::one_line(&cause)))?
        }
    };
    read(file, &settings).map(Some).map_err(|cause| Error::bad_file(&path, cause))
}

fn read(mut file: TensorFile, settings: &Settings) -> std::result::Result<(Network, Unfinished), FileError> {
    let description = match file.metadata.contains_key("description") {
        true => Description::from_json(settings.players, &file.get("description")?)?,
        false => Description::with_v1_inputs(settings.players, settings.width, settings.second_width)?,
    };
    let network = Network::new(Weights::load(&mut file, "model.", description)?, settings.rules)?;
    let unfinished = Unfinished {
        games: file.get("games")?,
        planned_games: settings.games,
        seconds: file.get("seconds")?,
        planned_seconds: settings.seconds,
    };
    Ok((if settings.random_rules { network.into_general() } else { network }, unfinished))
}

/// An extension leaves the earlier evaluator in its place until it has a new one.
fn is_being_extended(folder: &Path) -> bool {
    let Ok(header) = files::read_tensor_header(&folder.join(CHECKPOINT), CHECKPOINT_FORMAT) else { return false };
    let (Ok(settings), Ok(games)) = (header.get::<Settings>("settings"), header.get::<u64>("games")) else {
        return false;
    };
    let Some(&earlier_end) = settings.extended_from.last() else { return false };
    let bytes_of = |path: &Path| std::fs::read(path).ok();
    let has_time_left =
        header.get::<Vec<[u64; 2]>>("pace").is_ok_and(|pace| !pace.ends_with(&[[games, run_files::ENDED]]));
    Some(games) < settings.games
        || settings.seconds.is_some() && has_time_left
        || bytes_of(&folder.join(EVALUATOR)) == bytes_of(&run_files::kept_file(folder, earlier_end))
}
