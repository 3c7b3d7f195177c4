//! Safetensors files of `f32` and `i8` tensors with a format name, a version and a checksum in their metadata.

use crate::FileError;
use bytemuck::pod_collect_to_vec;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

static CRC_32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Each tensor's name, shape and numbers.
pub type Tensors<T> = BTreeMap<String, (Vec<usize>, Vec<T>)>;

/// The contents of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TensorFile {
    /// Everything in the metadata but the checksum.
    pub metadata: BTreeMap<String, String>,
    /// The shape and numbers of each tensor of floats.
    pub tensors: Tensors<f32>,
    /// The same for bytes.
    pub bytes: Tensors<i8>,
}

impl TensorFile {
    /// The longest header read.
    pub const MAX_HEADER_BYTES: u64 = 1 << 20;

    /// An empty file of a format.
    #[inline]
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
    #[inline]
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, FileError> {
        take(&mut self.tensors, name, shape)
    }

    /// The same for a tensor of bytes.
    pub fn take_bytes(&mut self, name: &str, shape: &[usize]) -> Result<Vec<i8>, FileError> {
        take(&mut self.bytes, name, shape)
    }

    /// The type, shape and data of each tensor, by name.
    #[inline]
    fn stored(&self) -> BTreeMap<&str, (&str, &[usize], &[u8])> {
        const { assert!(cfg!(target_endian = "little"), "the data is stored as it lies in memory") };
        let mut all = BTreeMap::new();
        for (name, (shape, numbers)) in &self.tensors {
            all.insert(&name[..], ("F32", &shape[..], bytemuck::cast_slice(numbers)));
        }
        for (name, (shape, numbers)) in &self.bytes {
            all.insert(&name[..], ("I8", &shape[..], bytemuck::cast_slice(numbers)));
        }
        all
    }

    /// CRC-32 of `key=value\n` for the metadata, then of `name\n` and the bytes of each tensor, both by name.
    #[inline]
    pub fn checksum(&self) -> String {
        let mut hasher = CRC_32.digest();
        for (key, value) in &self.metadata {
            hasher.update(format!("{key}={value}\n").as_bytes());
        }
        for (name, (_, _, data)) in self.stored() {
            hasher.update(format!("{name}\n").as_bytes());
            hasher.update(data);
        }
        format!("crc32:{:08x}", hasher.finalize())
    }

    /// The file. The header is written here because the library orders metadata differently each time.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut metadata = json!(self.metadata);
        metadata["checksum"] = self.checksum().into();
        let mut header = Map::from_iter([("__metadata__".to_owned(), metadata)]);
        // Floats first, so that they lie on multiples of four bytes.
        let (floats, bytes): (Vec<_>, Vec<_>) = self.stored().into_iter().partition(|(_, (dtype, ..))| *dtype == "F32");
        let mut parts: Vec<&[u8]> = Vec::new();
        let mut end = 0;
        for (name, (dtype, shape, data)) in floats.into_iter().chain(bytes) {
            let offsets = [end, end + data.len()];
            header.insert(name.to_owned(), json!({"dtype": dtype, "shape": shape, "data_offsets": offsets}));
            end += data.len();
            parts.push(data);
        }
        let mut header = Value::Object(header).to_string().into_bytes();
        header.resize(header.len().next_multiple_of(8), b' ');
        let length = (header.len() as u64).to_le_bytes();
        [vec![&length[..], &header], parts].concat().concat()
    }

    /// Reads a file of `format`, up to version `newest`, and checks its checksum.
    pub fn from_bytes(bytes: &[u8], format: &'static str, newest: u32) -> Result<Self, FileError> {
        Ok(Self::read(bytes, format, newest)?.0)
    }

    /// The same, and the checksum.
    #[inline]
    pub fn read(bytes: &[u8], format: &'static str, newest: u32) -> Result<(Self, String), FileError> {
        let header_bytes = bytes.first_chunk().map(|length| u64::from_le_bytes(*length));
        if header_bytes.is_some_and(|length| length > Self::MAX_HEADER_BYTES) {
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
        file.check_format(format, newest)?;
        for (name, view) in SafeTensors::deserialize(bytes).map_err(unreadable)?.iter() {
            let shape = view.shape().to_vec();
            match view.dtype() {
                Dtype::F32 => drop(file.tensors.insert(name.to_owned(), (shape, pod_collect_to_vec(view.data())))),
                Dtype::I8 => drop(file.bytes.insert(name.to_owned(), (shape, pod_collect_to_vec(view.data())))),
                _ => return Err(FileError::Malformed(format!("{name} is not of 32-bit floats"))),
            }
        }
        let checksum = file.checksum();
        if stated_checksum == Some(&checksum) { Ok((file, checksum)) } else { Err(FileError::Altered) }
    }

    /// Just the metadata, from the start of a file that may be too large to read for it. No checksum is checked.
    pub fn header(start: &[u8], format: &'static str, newest: u32) -> Result<Self, FileError> {
        let json =
            start.split_first_chunk().and_then(|(length, rest)| rest.get(..u64::from_le_bytes(*length) as usize));
        let header = json.and_then(|json| serde_json::from_slice::<Value>(json).ok());
        let metadata =
            header.and_then(|mut header| serde_json::from_value(header.get_mut("__metadata__")?.take()).ok());
        let file = Self { metadata: metadata.ok_or(FileError::OtherFormat(format))?, ..Self::default() };
        file.check_format(format, newest)?;
        Ok(file)
    }

    #[inline]
    fn check_format(&self, format: &'static str, newest: u32) -> Result<(), FileError> {
        if self.metadata.get("format").is_none_or(|name| name != format) {
            return Err(FileError::OtherFormat(format));
        }
        let found = self.get("format_version")?;
        if (1..=newest).contains(&found) { Ok(()) } else { Err(FileError::Version { what: "format", found, newest }) }
    }
}

#[inline]
fn take<T>(tensors: &mut Tensors<T>, name: &str, shape: &[usize]) -> Result<Vec<T>, FileError> {
    match tensors.get_mut(name) {
        Some((found, numbers)) if found == shape => Ok(std::mem::take(numbers)),
        Some((found, _)) => Err(FileError::Malformed(format!("{name} has shape {found:?}, not {shape:?}"))),
        None => Err(FileError::Malformed(format!("it lacks the tensor {name} of {}", std::any::type_name::<T>()))),
    }
}
