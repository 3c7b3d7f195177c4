//! Safetensors files of `f32` tensors with a format name, a version and a checksum in their metadata.

use crate::network::FileError;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

const MAX_HEADER_BYTES: u64 = 1 << 20;
static CRC_32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The contents of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TensorFile {
    /// Everything in the metadata but the checksum.
    pub metadata: BTreeMap<String, String>,
    /// The shape and numbers of each tensor.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl TensorFile {
    /// An empty file of a format.
    pub fn new(format: &str, version: u32) -> Self {
        let mut file = Self::default();
        file.set("format", format);
        file.set("format_version", version);
        file
    }

    /// Adds to the metadata.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.metadata.insert(key.to_owned(), value.to_string());
    }

    /// Reads a metadata entry that holds JSON, such as a number.
    pub fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<T, FileError> {
        let text = self.metadata.get(key).ok_or_else(|| FileError::Malformed(format!("its metadata lacks {key}")))?;
        serde_json::from_str(text).map_err(|error| FileError::Malformed(format!("its {key} is wrong: {error}")))
    }

    /// Takes out the numbers of the tensor `name`, which must have `shape`.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, FileError> {
        match self.tensors.get_mut(name) {
            Some((found, numbers)) if found == shape => Ok(std::mem::take(numbers)),
            Some((found, _)) => Err(FileError::Malformed(format!("{name} has shape {found:?}, not {shape:?}"))),
            None => Err(FileError::Malformed(format!("it lacks the tensor {name}"))),
        }
    }

    /// CRC-32 of `key=value\n` for the metadata, then of `name\n` and the bytes of each tensor, both by name.
    pub fn checksum(&self) -> String {
        let mut hasher = CRC_32.digest();
        for (key, value) in &self.metadata {
            hasher.update(format!("{key}={value}\n").as_bytes());
        }
        for (name, (_, numbers)) in &self.tensors {
            hasher.update(format!("{name}\n").as_bytes());
            hasher.update(&little_endian(numbers));
        }
        format!("crc32:{:08x}", hasher.finalize())
    }

    /// The file. The header is written here because the library orders metadata differently each time.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut metadata = json!(self.metadata);
        metadata["checksum"] = self.checksum().into();
        let mut header = Map::from_iter([("__metadata__".to_owned(), metadata)]);
        let mut data = Vec::new();
        for (name, (shape, numbers)) in &self.tensors {
            let offsets = [data.len(), data.len() + size_of_val(&numbers[..])];
            header.insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}));
            data.extend(little_endian(numbers));
        }
        let mut header = Value::Object(header).to_string().into_bytes();
        header.resize(header.len().next_multiple_of(8), b' ');
        [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
    }

    /// Reads a file of `format`, up to version `newest`, and checks its checksum.
    pub fn from_bytes(bytes: &[u8], format: &'static str, newest: u32) -> Result<Self, FileError> {
        let header_bytes = bytes.first_chunk().map(|length| u64::from_le_bytes(*length));
        if header_bytes.is_some_and(|length| length > MAX_HEADER_BYTES) {
            return Err(FileError::OtherFormat(format));
        }
        let unreadable = |error| match error {
            SafeTensorError::HeaderTooSmall
            | SafeTensorError::InvalidHeaderLength
            | SafeTensorError::MetadataIncompleteBuffer => FileError::Cut,
            other => FileError::Malformed(format!("its header is damaged: {other}")),
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let (mut file, mut stated_checksum) = (Self::default(), None);
        for (key, value) in header.metadata().iter().flatten() {
            if key == "checksum" { stated_checksum = Some(value) } else { file.set(key, value) }
        }
        if file.metadata.get("format").is_none_or(|name| name != format) {
            return Err(FileError::OtherFormat(format));
        }
        let found = file.get("format_version")?;
        if !(1..=newest).contains(&found) {
            return Err(FileError::Version { what: "format", found, newest });
        }
        for (name, view) in SafeTensors::deserialize(bytes).map_err(unreadable)?.iter() {
            if view.dtype() != Dtype::F32 {
                return Err(FileError::Malformed(format!("{name} is not of 32-bit floats")));
            }
            let numbers = view.data().as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect();
            file.tensors.insert(name.to_owned(), (view.shape().to_vec(), numbers));
        }
        if stated_checksum == Some(&file.checksum()) { Ok(file) } else { Err(FileError::Altered) }
    }
}

fn little_endian(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}
