//! The SQLite database: opening it, bringing it up to date, and its queries.

mod writer;

pub use writer::Writer;

use crate::results::{Player, Standing};
use crate::table::Table;
use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, TransactionBehavior, params};
use std::fs::{self, File, TryLockError};
use std::path::Path;

const FILE: &str = "ludo.sqlite";
/// "Ludo" in ASCII.
const APPLICATION_ID: i32 = 0x4c75_646f;
/// Each takes the database from the version before to its own. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/1.sql")];

/// Makes the folder, and keeps other servers out of it for as long as the file is held.
pub fn claim(folder: &Path) -> Result<File> {
    let mut builder = fs::DirBuilder::new();
    // It holds the seeds of games in progress.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let lock = builder.recursive(true).create(folder).and_then(|()| File::create(folder.join("server.lock")));
    let lock = lock.with_context(|| format!("cannot write in {}; choose another --data", folder.display()))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another server is using {}; choose another --data", folder.display()),
        locked => Ok(locked.map(|()| lock)?),
    }
}

pub fn open(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE);
    let open = || {
        let mut database = Connection::open(&path)?;
        migrate(&mut database, MIGRATIONS)?;
        database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        anyhow::Ok(database)
    };
    open().with_context(|| format!("cannot use {}", path.display()))
}

pub fn open_existing(folder: &Path) -> Result<Connection> {
    ensure!(folder.join(FILE).exists(), "{} holds no server's games; name its folder with --data", folder.display());
    open(folder)
}

fn migrate(database: &mut Connection, migrations: &[&str]) -> Result<()> {
    let all = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let number = |query: &str| all.query_row(query, [], |row| row.get::<_, i32>(0));
    let is_ours = number("PRAGMA application_id")? == APPLICATION_ID;
    ensure!(is_ours || number("SELECT count(*) FROM sqlite_schema")? == 0, "it is another program's database");
    let version = number("PRAGMA user_version")? as usize;
    let latest = migrations.len();
    ensure!(version <= latest, "it has version {version} and this release reads up to {latest}; upgrade ludo-server");
    if version < latest {
        migrations[version..].iter().try_for_each(|migration| all.execute_batch(migration))?;
        all.execute_batch(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {latest}"))?;
    }
    Ok(all.commit()?)
}

/// A game as it is kept for good.
pub struct KeptGame {
    pub record: String,
    pub players: Vec<Player>,
    pub standing: Standing,
}

/// One step in a table's life. Steps that are saved together take effect together.
pub enum Change {
    SaveTable(Box<Table>),
    AddMove { number: u32, piece: Option<u8> },
    KeepGame(KeptGame),
    RemoveTable,
}

impl Change {
    fn apply(&self, database: &Connection, id: &str) -> Result<()> {
        let run = |query: &str, values: &[&dyn rusqlite::ToSql]| database.prepare_cached(query)?.execute(values);
        match self {
            Self::SaveTable(table) => run(
                "INSERT INTO tables VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2",
                params![id, serde_json::to_string(table)?],
            ),
            Self::AddMove { number, piece } => run("INSERT INTO moves VALUES (?, ?, ?)", params![id, number, piece]),
            Self::KeepGame(KeptGame { record, players, standing }) => run(
                "INSERT INTO games (record, players, standing) VALUES (?, ?, ?)",
                params![record, serde_json::to_string(players)?, standing.name()],
            ),
            Self::RemoveTable => run("DELETE FROM tables WHERE id = ?", params![id]),
        }?;
        Ok(())
    }
}

/// An open table, as it was saved.
pub struct StoredTable {
    pub id: String,
    pub state: String,
    pub moves: Vec<Option<u8>>,
}

pub fn tables(database: &Connection) -> Result<Vec<StoredTable>> {
    let mut moves_of = database.prepare("SELECT piece FROM moves WHERE table_id = ? ORDER BY number")?;
    let mut all = database.prepare("SELECT id, state FROM tables")?;
    let read = all.query_map([], |row| {
        let id: String = row.get(0)?;
        let moves = moves_of.query_map([&id], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        Ok(StoredTable { id, state: row.get(1)?, moves })
    })?;
    Ok(read.collect::<rusqlite::Result<_>>()?)
}

/// Calls `take` with the record of each counted game, or of `all`, oldest first.
pub fn each_record(database: &Connection, all: bool, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut query = database.prepare("SELECT record FROM games WHERE ? OR standing = ? ORDER BY number")?;
    let mut records = query.query_map(params![all, Standing::Counted.name()], |row| row.get::<_, String>(0))?;
    records.try_for_each(|record| take(&record?))
}

/// A game that was meant to count.
pub struct ListedGame {
    pub number: i64,
    pub players: String,
    pub is_counted: bool,
    pub score: Option<String>,
}

pub fn listed_games(database: &Connection) -> Result<Vec<ListedGame>> {
    let mut query = database.prepare("SELECT number, players, standing = ?, score FROM games WHERE standing != ?")?;
    let games = query.query_map([Standing::Counted.name(), Standing::Casual.name()], |row| {
        Ok(ListedGame { number: row.get(0)?, players: row.get(1)?, is_counted: row.get(2)?, score: row.get(3)? })
    })?;
    Ok(games.collect::<rusqlite::Result<_>>()?)
}

pub fn record(database: &Connection, game: i64) -> Result<String> {
    Ok(database.query_row("SELECT record FROM games WHERE number = ?", [game], |row| row.get(0))?)
}

pub fn save_score(database: &Connection, game: i64, score: &str) -> Result<()> {
    database.execute("UPDATE games SET score = ? WHERE number = ?", params![score, game])?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_run_once_and_all_or_nothing() {
        let mut database = Connection::open_in_memory().unwrap();
        migrate(&mut database, MIGRATIONS).unwrap();
        database.execute_batch("INSERT INTO tables VALUES ('a', '{}')").unwrap();
        let adding = "ALTER TABLE tables ADD COLUMN title TEXT";
        assert!(migrate(&mut database, &[MIGRATIONS, &[adding, "no SQL"]].concat()).is_err());
        for _ in 0..2 {
            migrate(&mut database, &[MIGRATIONS, &[adding]].concat()).unwrap();
        }
        assert_eq!(tables(&database).unwrap().len(), 1);
        assert!(migrate(&mut database, MIGRATIONS).unwrap_err().to_string().contains("upgrade ludo-server"));

        let mut foreign = Connection::open_in_memory().unwrap();
        foreign.execute_batch("CREATE TABLE notes (text)").unwrap();
        assert!(migrate(&mut foreign, MIGRATIONS).unwrap_err().to_string().contains("another program's"));
    }
}
