//! A board that is compiled into the program, as a file system that tower-http can serve.

use std::future::{Ready, ready};
use std::io::{self, Cursor, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tokio::io::{AsyncRead, AsyncSeek, ReadBuf};
use tower_http::services::fs::{Backend, File, Metadata};

#[derive(Clone, Copy)]
pub struct Inside {
    /// Each file's path and contents.
    files: &'static [(&'static str, &'static [u8])],
    /// In seconds since 1970. By this a browser knows whether its copy of a file is still good.
    built_at: u64,
}

impl Inside {
    /// The board that `build.rs` was given, if any.
    pub fn of_this_build() -> Option<Self> {
        let inside = include!(concat!(env!("OUT_DIR"), "/board.rs"));
        Some(inside).filter(|inside: &Self| !inside.files.is_empty())
    }

    fn find(self, path: &Path) -> io::Result<Entry> {
        let path = path.strip_prefix(".").unwrap_or(path);
        let file = self.files.iter().find(|(name, _)| Path::new(name) == path);
        let contents = file.map(|&(_, contents)| contents).or_else(|| shipped_network(path));
        let is_folder = || self.files.iter().any(|(name, _)| Path::new(name).starts_with(path));
        if contents.is_none() && !is_folder() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(Entry { contents, modified: UNIX_EPOCH + Duration::from_secs(self.built_at) })
    }
}

/// The server has these for its own agents, and so does not hold them a second time.
fn shipped_network(path: &Path) -> Option<&'static [u8]> {
    let wanted = path.strip_prefix("board/evaluators").ok()?.to_str()?.strip_suffix(".safetensors")?;
    ludo_checkpoints::EVALUATORS.iter().find(|(name, _)| *name == wanted).map(|&(_, contents)| contents)
}

impl Backend for Inside {
    type File = OpenFile;
    type Metadata = Entry;
    type OpenFuture = Ready<io::Result<OpenFile>>;
    type MetadataFuture = Ready<io::Result<Entry>>;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        ready(self.find(&path).and_then(|entry| {
            let contents = entry.contents.ok_or(io::ErrorKind::NotFound)?;
            Ok(OpenFile { entry, reader: Cursor::new(contents) })
        }))
    }

    fn metadata(&self, path: PathBuf) -> Self::MetadataFuture {
        ready(self.find(&path))
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// A folder has none.
    contents: Option<&'static [u8]>,
    modified: SystemTime,
}

impl Metadata for Entry {
    fn is_dir(&self) -> bool {
        self.contents.is_none()
    }

    fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.modified)
    }

    fn len(&self) -> u64 {
        self.contents.unwrap_or_default().len() as u64
    }
}

pub struct OpenFile {
    entry: Entry,
    reader: Cursor<&'static [u8]>,
}

impl File for OpenFile {
    type Metadata = Entry;
    type MetadataFuture<'a> = Ready<io::Result<Entry>>;

    fn metadata(&self) -> Self::MetadataFuture<'_> {
        ready(Ok(self.entry))
    }
}

impl AsyncRead for OpenFile {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.reader).poll_read(task, buffer)
    }
}

impl AsyncSeek for OpenFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.reader).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.reader).poll_complete(task)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use axum::body::{Body, to_bytes};
    use axum::extract::Request;
    use axum::http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH, LOCATION};
    use axum::response::Response;
    use hyper::service::Service;
    use hyper_util::service::TowerToHyperService;

    const BOARD: Inside = Inside {
        files: &[("index.html", b"the board"), ("online/table.html", b"a table"), ("ludo.wasm", b"\0asm")],
        built_at: 1_800_000_000,
    };

    async fn get(path: &str, known_version: &str) -> Response {
        let request = Request::get(path).header(IF_NONE_MATCH, known_version).body(Body::empty()).unwrap();
        TowerToHyperService::new(super::super::routes_from(Path::new(""), BOARD)).call(request).await.unwrap()
    }

    #[tokio::test]
    async fn the_board_inside_is_served_as_a_folder_is() {
        let (name, network) = ludo_checkpoints::EVALUATORS[0];
        for (path, kind, contents) in [
            ("/tables/abc/?seat=1", "text/html", &b"a table"[..]),
            ("/static/", "text/html", b"the board"),
            ("/static/ludo.wasm", "application/wasm", b"\0asm"),
            (&format!("/static/board/evaluators/{name}.safetensors"), "application/octet-stream", network),
        ] {
            let (head, body) = get(path, "\"old\"").await.into_parts();
            assert_eq!(head.headers[CONTENT_TYPE], kind, "{path}");
            assert!(to_bytes(body, usize::MAX).await.unwrap() == contents, "{path}");
            assert_eq!(get(path, head.headers[ETAG].to_str().unwrap()).await.status(), 304, "{path}");
        }
        assert_eq!(get("/static/online", "").await.headers()[LOCATION], "/static/online/");
        for missing in
            ["/static/ludo", "/static/online/", "/static/../Cargo.toml", "/static/board/evaluators/x.safetensors"]
        {
            assert_eq!(get(missing, "").await.status(), 404, "{missing}");
        }
    }
}
