//! All that a run needs to go on exactly where it was, in one file.

use crate::learner::LearnerState;
use crate::samples::{self, Sample};
use crate::self_play::GameInProgress;
use crate::{Overrides, Settings};
use ludo_agents::network::tensor_file::TensorFile;
use ludo_agents::network::{Description, FileError, Weights};
use ludo_jobs::run_files::{CHECKPOINT_FORMAT, MAX_CHECKPOINT_BYTES, SETTINGS};
use ludo_jobs::{Error, Monitor, Result, files};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FORMAT: &str = CHECKPOINT_FORMAT.0;
const FORMAT_VERSION: u32 = CHECKPOINT_FORMAT.1;
/// Only a network that knows its seat has this tensor.
const REPLAY_OWN_SEATS: &str = "replay.own_seat";

/// Where each file was when the run last used it, by its name in the settings.
pub(crate) type Places = BTreeMap<String, PathBuf>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkpoint {
    pub learner: LearnerState,
    /// The weights that play the next round, one round behind the learner's.
    pub actor: Weights,
    pub games: u64,
    /// The games that had ended when the actor was made.
    pub actor_games: u64,
    pub seconds: f64,
    /// Not every stored checkpoint has it.
    pub cpu_seconds: Option<f64>,
    /// That of the settings, as far as the run has come. Not every stored checkpoint has it either.
    pub pace: Option<Vec<[u64; 2]>>,
    /// The versions of the teacher and the opponent.
    pub partners: [Option<String>; 2],
    /// The checksum of the data set.
    pub data: Option<String>,
    /// The checksum of the network that the run began from, if that is known.
    pub init: Option<String>,
    pub places: Places,
    pub unfinished: Vec<GameInProgress>,
    /// The replay buffer, oldest first.
    pub replay: Vec<Sample>,
    /// The rows logged by then, if that is known.
    pub logged_rows: usize,
}

impl Checkpoint {
    pub(crate) fn write(&self, path: &Path, settings: &Settings) -> Result<()> {
        let mut file = TensorFile::new(FORMAT, FORMAT_VERSION);
        file.set("settings", json!(settings));
        file.set("logged_rows", self.logged_rows);
        file.set("games", self.games);
        file.set("seconds", self.seconds);
        file.set("cpu_seconds", json!(self.cpu_seconds));
        file.set("pace", json!(self.pace));
        file.set("actor_games", self.actor_games);
        file.set("steps", self.learner.steps);
        file.set("partners", json!(self.partners));
        file.set("init", json!(self.init));
        // A path that is not Unicode is left out, and its file is looked for elsewhere.
        file.set("places", serde_json::to_value(&self.places).unwrap_or_default());
        self.learner.weights.store(&mut file, "model.");
        self.learner.moments[0].store(&mut file, "adam.first.");
        self.learner.moments[1].store(&mut file, "adam.second.");
        self.actor.store(&mut file, "actor.");
        let game = samples::Games::of(settings);
        file.set("description", self.actor.description().to_json());
        file.set("data", json!(self.data));
        file.set("unfinished", json!(Vec::from_iter(self.unfinished.iter().map(|game| [game.number, game.rolls]))));
        samples::store_positions(self.unfinished.iter().map(|game| &game.position), game, &mut file, "unfinished.");
        samples::store(&self.replay, game, &mut file, "replay.");
        let own_seats = Vec::from_iter(self.replay.iter().filter_map(|sample| Some(sample.position.own_seat()? as i8)));
        if !own_seats.is_empty() {
            file.bytes.insert(REPLAY_OWN_SEATS.to_owned(), (vec![own_seats.len()], own_seats));
        }
        files::write_atomically(path, &file.to_bytes())
    }

    /// Refuses the checkpoint of a run with other settings.
    pub(crate) fn read(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Self> {
        let refuse =
            |cause: FileError| Error::bad_file(path, format!("{cause} (or delete it, and the run starts over)"));
        let file = TensorFile::from_bytes(&files::read_bytes(path, MAX_CHECKPOINT_BYTES)?, FORMAT, FORMAT_VERSION)
            .map_err(refuse)?;
        if file.metadata.contains_key("settings") {
            let own =
                Overrides::from_json(file.get("settings").map_err(refuse)?).and_then(|own| Settings::stored(&own));
            let mut own = own.map_err(|cause| refuse(FileError::Malformed(cause.to_string())))?;
            // An extension changes the settings first, and the checkpoint only when it next saves.
            if settings.extended_from == [&own.extended_from[..], &[file.get("games").map_err(refuse)?]].concat() {
                own.games = settings.games;
                own.seconds = settings.seconds;
                own.extended_from.clone_from(&settings.extended_from);
            }
            if let Some(clashes) = own.clashes(settings, "the checkpoint", &format!("in {SETTINGS}")) {
                let cause = format!("it was made with other settings: {clashes}; put back the file that was changed");
                return Err(refuse(FileError::Malformed(cause)));
            }
        } else {
            monitor
                .warn(&format!("{} does not hold its run's settings, so {SETTINGS} is taken on trust", path.display()));
        }
        Self::from_file(file, settings, settings.description()?).map_err(refuse)
    }

    fn from_file(
        mut file: TensorFile,
        settings: &Settings,
        description: Description,
    ) -> std::result::Result<Self, FileError> {
        // Version 1 has no description, and no games in progress.
        let is_version_1 = file.get::<u32>("format_version")? == 1;
        if !is_version_1 && file.metadata.get("description") != Some(&description.to_json()) {
            return Err(FileError::Malformed("it is of another network than the run's settings".to_owned()));
        }
        let mut load = |prefix| Weights::load(&mut file, prefix, description);
        let weights = load("model.")?;
        let moments = [load("adam.first.")?, load("adam.second.")?];
        let mut checkpoint = Self {
            actor: load("actor.")?,
            learner: LearnerState { weights, moments, steps: file.get("steps")? },
            games: file.get("games")?,
            seconds: file.get("seconds")?,
            cpu_seconds: file.get("cpu_seconds").unwrap_or(None),
            pace: file.get("pace").unwrap_or(None),
            actor_games: file.get("actor_games").unwrap_or(0),
            partners: file.get("partners")?,
            data: None,
            init: file.get("init").unwrap_or_default(),
            places: file.get("places").unwrap_or_default(),
            unfinished: Vec::new(),
            replay: Vec::new(),
            logged_rows: file.get("logged_rows").unwrap_or(0),
        };
        if !is_version_1 {
            let game = samples::Games::of(settings);
            checkpoint.data = file.get("data")?;
            checkpoint.replay = samples::load(&mut file, "replay.", game)?;
            if settings.knows_its_seat() && !checkpoint.replay.is_empty() {
                let own_seats = file.take_bytes(REPLAY_OWN_SEATS, &[checkpoint.replay.len()])?;
                for (sample, seat) in checkpoint.replay.iter_mut().zip(own_seats) {
                    sample.position = sample.position.with_own_seat(seat as usize % settings.players.count());
                }
            }
            let counts: Vec<[u64; 2]> = file.get("unfinished")?;
            for ([number, rolls], position) in
                counts.into_iter().zip(samples::load_positions(&mut file, "unfinished.", game)?)
            {
                checkpoint.unfinished.push(GameInProgress { number, rolls, position: position? });
            }
        }
        Ok(checkpoint)
    }
}
