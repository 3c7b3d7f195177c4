//! Reading files as people save them, and writing them so that a crash loses nothing.

mod kind;
mod lock;
mod marker;
mod output;
mod rename;

pub use crate::output_kind::Kind;
pub use lock::Lock;
pub use output::{Output, UNFINISHED_PREFIX, put_in_place, write, write_atomically};
pub use rename::rename_over;

use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ludo_agents::network::tensor_file::TensorFile;
use ludo_env::{Rules, typed_toml};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// The largest settings or rules file read.
pub const MAX_SETTINGS_BYTES: usize = 1 << 20;

/// The whole file, refused if longer than `limit`.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::io("read", path))?;
    let mut bytes = Vec::new();
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    if stated <= limit as u64 {
        file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    }
    if stated.max(bytes.len() as u64) > limit as u64 {
        return Err(Error::bad_file(
            path,
            format!("it is larger than the limit of {} MB; is it the right file?", limit >> 20),
        ));
    }
    Ok(bytes)
}

/// Just the metadata of a safetensors file of `format`, up to version `newest`. No checksum is checked.
pub fn read_tensor_header(path: &Path, (format, newest): (&'static str, u32)) -> Result<TensorFile> {
    TensorFile::header(&read_start(path)?, format, newest).map_err(|cause| Error::bad_file(path, cause))
}

/// Enough of a file to tell what it is.
pub fn read_start(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(TensorFile::MAX_HEADER_BYTES + 8).read_to_end(&mut start));
    read.map_err(Error::io("read", path))?;
    Ok(start)
}

/// `source` as UTF-8, whether it is that or UTF-16, with or without a byte order mark.
pub fn decode(mut source: impl BufRead) -> io::Result<impl BufRead> {
    let unmarked = match source.fill_buf()? {
        [1..128, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, 1..128, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    Ok(BufReader::new(
        DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(source),
    ))
}

/// The next line without its ending, or `None` at the end. A longer line than `limit` comes back cut just
/// past it, and the rest stays unread.
pub fn read_line(source: &mut impl BufRead, limit: usize) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    if source.take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    let content = line.strip_suffix(b"\n").map_or(&line[..], <[u8]>::trim_ascii_end);
    // One byte for each that is not UTF-8, so that the length still tells whether the line was cut.
    Ok(Some(content.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect()))
}

/// A whole text file, refused if longer than `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    text_of(&read_bytes(path, limit)?).map_err(Error::io("read", path))
}

fn text_of(bytes: &[u8]) -> io::Result<String> {
    let mut decoded = Vec::new();
    decode(bytes)?.read_to_end(&mut decoded)?;
    Ok(String::from_utf8_lossy(&decoded).into_owned())
}

/// A TOML file's table, with keys and booleans in any letter case.
pub fn read_toml(path: &Path) -> Result<toml::Table> {
    typed_toml::parse(&read_text(path, MAX_SETTINGS_BYTES)?)
        .map_err(|cause| Error::WrongCall(format!("cannot use {}: {cause}", path.display())))
}

/// The rules that `name` stands for: a preset, or else a TOML file of options.
pub fn read_rules(name: &str) -> Result<Rules> {
    let path = Path::new(name);
    match name.parse() {
        Ok(preset) => Ok(preset),
        Err(unknown) if !path.exists() => {
            Err(Error::WrongCall(format!("{unknown}, or a TOML file (there is none of that name)")))
        }
        Err(_) => read_toml(path)?
            .try_into()
            .map_err(|error| Error::WrongCall(format!("cannot use {name}: {}", one_line(&error)))),
    }
}

/// A TOML error's message on one line.
pub fn one_line(error: &toml::de::Error) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The size of `bytes` as a web server sends them, with gzip at its usual level.
pub fn download_size(bytes: &[u8]) -> usize {
    let mut gzipped = flate2::read::GzEncoder::new(bytes, flate2::Compression::default());
    io::copy(&mut gzipped, &mut io::sink()).expect("memory is always readable") as usize
}

/// Where solved games and unfinished tournaments are kept: `LUDO_CACHE_DIR`, or the user's cache folder.
pub fn cache_folder() -> PathBuf {
    let chosen = std::env::var_os("LUDO_CACHE_DIR").filter(|folder| !folder.is_empty());
    chosen.map_or_else(|| dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("ludo-rl"), PathBuf::from)
}

/// The highest N among the entries of `folder` that are named `prefix`, N, `suffix`.
pub fn highest_number(folder: &Path, prefix: &str, suffix: &str) -> Option<u32> {
    let number =
        |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
    fs::read_dir(folder).ok()?.flatten().filter_map(number).max()
}
