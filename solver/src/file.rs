//! A table as a safetensors file, written without a copy and read without loading it.

use crate::placements::Placement;
use crate::states::States;
use ludo_agents::network::FileError;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_env::Rules;
use ludo_env::board::{HOME, YARD};
use ludo_jobs::files;
use ludo_jobs::{Error, Result};
use memmap2::{Mmap, MmapMut};
use rayon::prelude::*;
use serde_json::json;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Deref;
use std::path::Path;

const FORMAT: &str = "ludo-rl solution";
const FORMAT_VERSION: u32 = 2;
/// The header is padded to this, so that the cells start on a page.
const HEADER_BYTES: usize = 4096;
/// A table up to this size is read into memory. A larger one is mapped.
const SMALL_BYTES: usize = if cfg!(test) { 10_000 } else { 128 << 20 };
/// The part of a table whose checksum one thread works out at a time.
const PART_BYTES: usize = if cfg!(test) { 1000 } else { 16 << 20 };

/// A table's edges.
pub(crate) enum Cells {
    InMemory(Vec<f32>),
    JustSolved(MmapMut),
    Mapped(Mmap),
}

impl Deref for Cells {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        match self {
            Self::InMemory(cells) => cells,
            Self::JustSolved(memory) => bytemuck::cast_slice(memory),
            Self::Mapped(file) => bytemuck::cast_slice(&file[HEADER_BYTES..]),
        }
    }
}

pub(crate) fn is_small(states: &States) -> bool {
    4 * states.len() <= SMALL_BYTES
}

fn checksum(rules: Rules, cells: &[f32]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(
        format!("format={FORMAT}\nformat_version={FORMAT_VERSION}\nrules={}\nedges\n", json!(rules)).as_bytes(),
    );
    let hash = |part: &[u8]| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(part);
        hasher
    };
    let parts: Vec<_> = bytemuck::cast_slice(cells).par_chunks(PART_BYTES).map(hash).collect();
    parts.iter().for_each(|part| hasher.combine(part));
    hasher.finalize()
}

/// Writes `cells` over the contents of `file`.
pub(crate) fn write(mut file: &File, rules: Rules, cells: &[f32]) -> io::Result<()> {
    let checksum = checksum(rules, cells);
    let header = json!({
        "__metadata__": {
            "format": FORMAT,
            "format_version": FORMAT_VERSION.to_string(),
            "rules": json!(rules).to_string(),
            "checksum": format!("crc32:{checksum:08x}"),
        },
        "edges": {"dtype": "F32", "shape": [cells.len()], "data_offsets": [0, 4 * cells.len()]},
    });
    let width = HEADER_BYTES - 8;
    file.rewind()?;
    file.write_all(&(width as u64).to_le_bytes())?;
    file.write_all(format!("{:width$}", header.to_string()).as_bytes())?;
    write_unfinished(file, cells)?;
    file.set_len((HEADER_BYTES + 4 * cells.len()) as u64)?;
    file.sync_all()
}

/// Writes only the cells, and does not wait for the disk: whatever part of them gets there is of use.
pub(crate) fn write_unfinished(mut file: &File, cells: &[f32]) -> io::Result<()> {
    file.seek(io::SeekFrom::Start(HEADER_BYTES as u64))?;
    file.write_all(bytemuck::cast_slice(cells))
}

/// Fills `cells` from a file whose writing may have been cut off anywhere.
pub(crate) fn read_unfinished(mut file: &File, cells: &mut [f32]) -> io::Result<()> {
    file.seek(io::SeekFrom::Start(HEADER_BYTES as u64))?;
    match file.read_exact(bytemuck::cast_slice_mut(cells)) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error),
        _ => {}
    }
    // Sweeps settle on the same table from any edges at all, so a mixture of two sweeps does no harm.
    cells.iter_mut().filter(|edge| !(-0.5..=0.5).contains(*edge)).for_each(|edge| *edge = 0.0);
    Ok(())
}

pub(crate) fn read(path: &Path, states: &States) -> Result<Cells> {
    let mut file = File::open(path).map_err(Error::io("read", path))?;
    let mut start = Vec::new();
    (&mut file).take(HEADER_BYTES as u64).read_to_end(&mut start).map_err(Error::io("read", path))?;
    let bad = |cause| Error::bad_file(path, cause);
    let header = TensorFile::header(&start, FORMAT, FORMAT_VERSION).map_err(bad)?;
    if header.get::<Rules>("rules").map_err(bad)? != states.rules {
        return Err(Error::bad_file(path, "it is for other rules"));
    } else if header.get::<u32>("format_version").map_err(bad)? == 1 {
        return from_version_1(&files::read_bytes(path, 128 << 20)?, states).map(Cells::InMemory).map_err(bad);
    }
    let about = file.metadata().map_err(Error::io("read", path))?;
    if about.len() != (HEADER_BYTES + 4 * states.len()) as u64 {
        return Err(bad(FileError::Cut));
    }
    let stated =
        header.metadata.get("checksum").and_then(|text| u32::from_str_radix(text.strip_prefix("crc32:")?, 16).ok());
    let cells = if is_small(states) { load(file, states) } else { map(&file) }.map_err(Error::io("read", path))?;
    if Some(checksum(states.rules, &cells)) == stated { Ok(cells) } else { Err(bad(FileError::Altered)) }
}

fn load(mut file: File, states: &States) -> io::Result<Cells> {
    let mut cells = vec![0.0; states.len()];
    file.read_exact(bytemuck::cast_slice_mut(&mut cells))?;
    Ok(Cells::InMemory(cells))
}

#[allow(unsafe_code, reason = "mapping a file is a call to the system")]
fn map(file: &File) -> io::Result<Cells> {
    // SAFETY: a finished table is never written again; a new one takes its name and leaves its contents as they are.
    unsafe { Mmap::map(file) }.map(Cells::Mapped)
}

/// Version 1 has win chances of one or two pieces, by the layer, the mover and the other side. Its placements are in the
/// order of their steps.
fn from_version_1(bytes: &[u8], states: &States) -> std::result::Result<Vec<f32>, FileError> {
    let chances = TensorFile::from_bytes(bytes, FORMAT, 1)?.take("mover_wins", &[states.len()])?;
    let seconds = |first: i8| if states.rules.pieces() == 1 { HOME..=HOME } else { first..=HOME };
    let in_order = (YARD..=HOME).flat_map(|first| seconds(first).map(move |second| [first, second, HOME]));
    let indices = Vec::from_iter(in_order.map(|steps| states.placements.index_of(Placement { steps, marks: 0 })));
    let width = indices.len();
    let mut cells = vec![0.0; states.len()];
    for (stored, chance) in chances.into_iter().enumerate() {
        let (layer, mover, other) = (stored / width / width, stored / width % width, stored % width);
        cells[(layer * width + indices[other]) * width + indices[mover]] = chance - 0.5;
    }
    Ok(cells)
}
