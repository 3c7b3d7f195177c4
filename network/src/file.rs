//! The evaluator file. `docs/formats.md` gives its layout.

use crate::facts::Extent;
use crate::steps::{self, Steps};
use crate::tensor_file::TensorFile;
use crate::{Description, FileError, Group, Layer, MAX_FILE_BYTES, Matrix, Network, SkillTolerances, Weights};
use ludo_env::board::{HIGHEST_STEP, HOME};
use ludo_env::names::UnknownName;
use ludo_env::{Players, Rules};
use serde_json::{Map, Value};

const FORMAT: &str = "ludo-rl evaluator";
/// Version 3 has integers and skill levels. A network with neither needs only version 2.
const FORMAT_VERSION: u32 = 3;
const SKILLS: &str = "skill_tolerances";
const GENERAL: &str = "random_rules";
const BOARD: &str = "ludo";

/// A JSON object in a description. Derived readers would add several kilobytes to the WebAssembly module.
struct Fields<'a>(&'a Value);

impl<'a> Fields<'a> {
    /// Refuses other keys than `known`, which might change what the network computes.
    fn new(object: &'a Value, known: &[&str]) -> Result<Self, FileError> {
        match object.as_object().into_iter().flat_map(Map::keys).find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(from_later_release(UnknownName::new("key", key, known))),
            None => Ok(Self(object)),
        }
    }

    fn get<T>(&self, key: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<T, FileError> {
        read(&self.0[key]).ok_or_else(|| wrong_field(key))
    }

    fn count(&self, key: &str) -> Result<usize, FileError> {
        self.get(key, |count| count.as_u64()?.try_into().ok())
    }
}

/// Printing a `Value` would add a second writer of JSON to the WebAssembly module.
#[inline]
fn json_text(data: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(data).expect("it is plain data")
}

fn wrong_field(key: &str) -> FileError {
    FileError::Malformed(format!("in its description, {key} is missing or of the wrong type"))
}

fn from_later_release(unknown: UnknownName) -> FileError {
    FileError::Malformed(format!("it has an {unknown}; if a later release wrote it, upgrade ludo"))
}

impl Description {
    /// The JSON text in a file's `description`.
    #[inline]
    pub fn to_json(&self) -> String {
        let mut inputs = Vec::new();
        for (group, numbers) in self.groups() {
            inputs.push(format!(r#"{{"group":{},"size":{}}}"#, json_text(group.name), numbers.len()));
        }
        let mut layers = Vec::new();
        for Layer { width, activation, residual } in self.hidden() {
            layers.push(format!(r#"{{"width":{width},"activation":"{}","residual":{residual}}}"#, activation.name()));
        }
        let (inputs, views, layers) = (inputs.join(","), self.views().name(), layers.join(","));
        let Extent { players, home } = self.extent();
        let is_usual = home == Extent::of(Rules::CLASSIC, players).home;
        let home = if is_usual { String::new() } else { format!(r#""home":{home},"#) };
        format!(r#"{{"board":"{BOARD}",{home}"inputs":[{inputs}],"views":"{views}","layers":[{layers}]}}"#)
    }

    #[inline]
    fn read(file: &TensorFile) -> Result<Self, FileError> {
        Self::from_json(file.get("players")?, &file.get("description")?)
    }

    /// The description for `players` that [`to_json`](Self::to_json) wrote.
    #[inline]
    pub fn from_json(players: Players, stored: &Value) -> Result<Self, FileError> {
        let stored = Fields::new(stored, &["board", "home", "inputs", "views", "layers"])?;
        let board = stored.get("board", Value::as_str)?;
        if board != BOARD {
            return Err(from_later_release(UnknownName::new("board", board, &[BOARD])));
        }
        let mut extent = Extent::of(Rules::CLASSIC, players);
        if !stored.0["home"].is_null() {
            let is_a_home = |home: &i8| (HOME..=HIGHEST_STEP).contains(home);
            extent.home = stored.get("home", |home| home.as_i64()?.try_into().ok().filter(is_a_home))?;
        }
        let mut groups = Vec::new();
        for stored in stored.get("inputs", Value::as_array)? {
            let stored = Fields::new(stored, &["group", "size"])?;
            let group = Group::named(stored.get("group", Value::as_str)?).map_err(from_later_release)?;
            let (size, expected) = (stored.count("size")?, (group.size)(extent));
            if size != expected {
                return Err(FileError::Malformed(format!(
                    "its group {} has {size} inputs, not {expected}",
                    group.name
                )));
            }
            groups.push(group);
        }
        let mut layers = Vec::new();
        for stored in stored.get("layers", Value::as_array)? {
            let stored = Fields::new(stored, &["width", "activation", "residual"])?;
            layers.push(Layer {
                width: stored.count("width")?,
                activation: stored.get("activation", Value::as_str)?.parse().map_err(from_later_release)?,
                residual: stored.get("residual", Value::as_bool)?,
            });
        }
        let views = stored.get("views", Value::as_str)?.parse().map_err(from_later_release)?;
        Ok(Self::within(extent, &groups, views, &layers)?)
    }

    #[inline]
    fn read_format_1(file: &TensorFile) -> Result<Self, FileError> {
        let found = file.get("inputs_version")?;
        if found != 1 {
            return Err(FileError::Version { what: "inputs", found, newest: 1 });
        }
        let layers: [usize; 4] = file.get("layers")?;
        let description = Self::with_v1_inputs(file.get("players")?, layers[1], layers[2])?;
        let expected = [description.inputs(), layers[1], layers[2], description.players().count()];
        if layers != expected {
            return Err(FileError::Malformed(format!("its layers are {layers:?}, not {expected:?}")));
        }
        Ok(description)
    }
}

impl Weights {
    /// Puts the tensors into `file`, each name after `prefix`.
    #[doc(hidden)]
    #[inline]
    pub fn store(&self, file: &mut TensorFile, prefix: &str) {
        for layer in self.layers() {
            let Matrix { name, rows, columns } = layer.matrix;
            file.tensors.insert(format!("{prefix}{name}.weight"), (vec![rows, columns], layer.weight.to_vec()));
            file.tensors.insert(format!("{prefix}{name}.bias"), (vec![columns], layer.bias.to_vec()));
        }
    }

    /// Takes what [`store`](Self::store) put there.
    #[doc(hidden)]
    #[inline]
    pub fn load(file: &mut TensorFile, prefix: &str, description: Description) -> Result<Self, FileError> {
        let mut layers = Vec::new();
        for Matrix { name, rows, columns } in description.matrices() {
            let weight = file.take(&format!("{prefix}{name}.weight"), &[rows, columns])?;
            layers.push((weight, file.take(&format!("{prefix}{name}.bias"), &[columns])?));
        }
        Ok(Self::from_layers(description, layers)?)
    }
}

impl Network {
    /// Reads an evaluator file of any format version.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        let (mut file, checksum) = TensorFile::read(bytes, FORMAT, FORMAT_VERSION)?;
        let description = match file.get("format_version")? {
            1u32 => Description::read_format_1(&file)?,
            _ => Description::read(&file)?,
        };
        let steps = file.bytes.contains_key("input.weight").then(|| expand(&mut file, description)).transpose()?;
        let skills = file.tensors.contains_key(SKILLS).then(|| take_skills(&mut file)).transpose()?;
        let network = Self::unrounded(Weights::load(&mut file, "", description)?, file.get("rules")?)?;
        let is_general = file.metadata.contains_key(GENERAL) && file.get(GENERAL)?;
        network.rules.check(network.players()).map_err(|clash| FileError::Malformed(clash.to_string()))?;
        Ok(Self {
            is_general,
            steps: steps.map(Into::into),
            skills,
            origin: Some(file),
            checksum: checksum.into(),
            ..network
        })
    }

    /// The evaluator file. The same network always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_file().to_bytes()
    }

    /// The checksum in its file.
    #[inline]
    pub fn checksum(&self) -> String {
        self.checksum.get_or_init(|| self.to_file().checksum()).clone()
    }

    #[inline]
    fn to_file(&self) -> TensorFile {
        let mut file = self.origin.clone().unwrap_or_else(|| self.metadata());
        self.weights.store(&mut file, "");
        for (layer, steps) in self.weights.layers().zip(self.steps.iter().flat_map(|steps| steps.iter())) {
            let Matrix { name, rows, columns } = layer.matrix;
            file.bytes.insert(format!("{name}.weight"), (vec![rows, columns], steps::to_integers(layer.weight, steps)));
            file.tensors.insert(format!("{name}.step"), (vec![rows], steps.clone()));
        }
        // The integers stand in for their floats. `remove` would add two kilobytes to the WebAssembly download.
        for (name, tensor) in std::mem::take(&mut file.tensors) {
            if !file.bytes.contains_key(&name) {
                file.tensors.insert(name, tensor);
            }
        }
        if let Some(tolerances) = self.skills {
            file.tensors.insert(SKILLS.to_owned(), (vec![tolerances.len()], tolerances.to_vec()));
        }
        file
    }

    #[inline]
    pub(crate) fn metadata(&self) -> TensorFile {
        let version = if self.steps.is_some() || self.skills.is_some() { FORMAT_VERSION } else { 2 };
        let mut file = TensorFile::new(FORMAT, version);
        file.set("description", self.description().to_json());
        file.set("players", self.players());
        file.set("rules", json_text(&self.rules));
        if self.is_general {
            file.set(GENERAL, true);
        }
        file
    }
}

/// Puts floats in the place of each matrix of integers, and returns their steps.
#[inline]
fn expand(file: &mut TensorFile, description: Description) -> Result<Steps, FileError> {
    let mut all_steps = Steps::new();
    for Matrix { name, rows, columns } in description.matrices() {
        let integers = file.take_bytes(&format!("{name}.weight"), &[rows, columns])?;
        let steps = file.take(&format!("{name}.step"), &[rows])?;
        file.tensors.insert(format!("{name}.weight"), (vec![rows, columns], steps::from_integers(&integers, &steps)?));
        all_steps.push(steps);
    }
    Ok(all_steps)
}

#[inline]
fn take_skills(file: &mut TensorFile) -> Result<SkillTolerances, FileError> {
    let mut tolerances = SkillTolerances::default();
    let stored = file.take(SKILLS, &[tolerances.len()])?;
    tolerances.copy_from_slice(&stored);
    crate::check_skills(tolerances)?;
    Ok(tolerances)
}
