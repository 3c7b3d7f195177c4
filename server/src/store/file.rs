//! The database's file: opening it, keeping it private, closing it and copying it.

use super::migrations::{self, MIGRATIONS};
use anyhow::{Context, Result, bail, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const FILE: &str = "ludo.sqlite";
const LOCK: &str = "server.lock";
/// Without `fullfsync`, macOS reports a write while it is still in the drive's cache.
const SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON";

/// A connection that threads take turns at, and that can be closed under them.
#[derive(Clone)]
pub struct Database(Arc<Mutex<Option<Connection>>>);

impl Database {
    fn new(connection: Connection) -> Self {
        Self(Arc::new(Mutex::new(Some(connection))))
    }

    pub fn with<T>(&self, job: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        job(self.lock().as_ref().context("the server is stopping")?)
    }

    pub fn is_closed(&self) -> bool {
        self.lock().is_none()
    }

    fn lock(&self) -> MutexGuard<'_, Option<Connection>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A running server's hold on its folder.
pub struct Store {
    pub writer: Database,
    /// Apart from the writer, so that no move waits for a query.
    pub reader: Database,
    lock_path: PathBuf,
    _lock: same_file::Handle,
}

impl Store {
    /// Makes the folder, keeps other servers out of it, and brings its database up to date.
    pub fn open(folder: &Path) -> Result<Self> {
        let lock_path = folder.join(LOCK);
        let claimed = make_folder(folder).and_then(|()| claim(&lock_path));
        let claimed =
            claimed.with_context(|| format!("cannot write in {}; choose another --data", folder.display()))?;
        let Some(lock) = claimed else { bail!("another server is using {}; choose another --data", folder.display()) };

        let path = folder.join(FILE);
        let open = || {
            keep_private(&path)?;
            let mut writer = connect(&path)?;
            migrations::migrate(&mut writer, MIGRATIONS)?;
            writer.execute_batch("PRAGMA journal_mode = WAL")?;
            anyhow::Ok((writer, connect(&path)?))
        };
        let (writer, reader) = open().with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self { writer: Database::new(writer), reader: Database::new(reader), lock_path, _lock: lock })
    }

    /// Moves the write-ahead log into the database, which is then the only file.
    pub fn close(self) -> Result<()> {
        drop(self.reader.lock().take());
        let writer = self.writer.lock().take().context("the database is closed already")?;
        // Closing does so too, unless another program has the database open.
        let is_busy: bool = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        ensure!(!is_busy, "another program is reading {FILE}, so some games are still in {FILE}-wal; keep both files");
        drop(writer);
        Ok(fs::remove_file(&self.lock_path)?)
    }
}

fn make_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// `None` if another server has the lock.
fn claim(path: &Path) -> io::Result<Option<same_file::Handle>> {
    loop {
        let file = open_privately(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // A server that was stopping may have removed the file between our opening and locking it.
        let file = same_file::Handle::from_file(file)?;
        if same_file::Handle::from_path(path).is_ok_and(|now| now == file) {
            return Ok(Some(file));
        }
    }
}

fn open_privately(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

/// The database holds the dice of games in progress. SQLite gives the files that it adds the database's permissions.
fn keep_private(database: &Path) -> io::Result<()> {
    drop(open_privately(database)?);
    #[cfg(unix)]
    for ending in ["", "-wal", "-shm"] {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        match fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            done => done?,
        }
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection> {
    let database =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.execute_batch(SETTINGS)?;
    Ok(database)
}

fn connect_to_existing(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE);
    ensure!(path.exists(), "{} holds no server's games; name its folder with --data", folder.display());
    connect(&path).with_context(|| format!("cannot use {}", path.display()))
}

/// It works beside a running server. That may be an earlier release, so only a copy in memory is migrated.
pub fn open_to_report(folder: &Path) -> Result<Database> {
    let stored = connect_to_existing(folder)?;
    let open = || {
        if migrations::version_of(&stored)? == MIGRATIONS.len() {
            return anyhow::Ok(stored);
        }
        let mut copy = Connection::open_in_memory()?;
        ensure!(Backup::new(&stored, &mut copy)?.step(-1)? == StepResult::Done, "it is locked; try again");
        migrations::migrate(&mut copy, MIGRATIONS)?;
        Ok(copy)
    };
    open().map(Database::new).with_context(|| format!("cannot use {}", folder.join(FILE).display()))
}

/// Writes the database as it is at one moment to `target`, which is new or an earlier backup.
pub fn back_up(folder: &Path, target: &Path) -> Result<()> {
    let database = connect_to_existing(folder)?;
    let write = || {
        check_replaceable(target)?;
        let beside = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        make_folder(beside)?;
        // Only its owner can read a temporary file.
        let copy = tempfile::Builder::new().prefix(ludo_eval::files::UNFINISHED_PREFIX).tempfile_in(beside)?;
        let name = copy.path().to_str().context("its folder's name is not Unicode")?;
        // This reads in one transaction, where SQLite's own `.backup` starts afresh after every write.
        database.execute("VACUUM INTO ?", [name])?;
        anyhow::Ok(ludo_jobs::files::put_in_place(copy, target)?)
    };
    write().with_context(|| format!("cannot write {}", target.display()))
}

fn check_replaceable(target: &Path) -> Result<()> {
    let Ok(found) = fs::metadata(target) else { return Ok(()) };
    ensure!(found.is_file(), "it is a folder or a device; name a file");
    // A server's own database has a write-ahead log, and a backup has none.
    let is_backup = |other: Connection| {
        let journal: String = other.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
        anyhow::Ok(migrations::version_of(&other)? > 0 && journal != "wal")
    };
    let is_replaceable = found.len() == 0 || connect(target).and_then(is_backup).unwrap_or(false);
    ensure!(is_replaceable, "it holds something other than an earlier backup; name another file");
    Ok(())
}
