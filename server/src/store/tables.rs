//! Reading the open tables.

use anyhow::Result;
use rusqlite::Connection;

/// An open table, as it was saved.
pub struct StoredTable {
    pub id: String,
    pub state: String,
    pub moves: Vec<Option<usize>>,
    pub stand_in_rolls: Vec<usize>,
}

pub fn tables(database: &Connection) -> Result<Vec<StoredTable>> {
    let mut moves_of = database.prepare("SELECT piece, by_stand_in FROM moves WHERE table_id = ? ORDER BY number")?;
    let mut all = database.prepare("SELECT id, state FROM tables")?;
    let read = all.query_map([], |row| {
        let id: String = row.get(0)?;
        let moves = moves_of.query_map([&id], |row| row.try_into())?;
        let moves = moves.collect::<rusqlite::Result<Vec<(Option<u8>, bool)>>>()?;
        Ok(StoredTable {
            id,
            state: row.get(1)?,
            stand_in_rolls: (0..moves.len()).filter(|&number| moves[number].1).collect(),
            moves: moves.iter().map(|(piece, _)| piece.map(usize::from)).collect(),
        })
    })?;
    Ok(read.collect::<rusqlite::Result<_>>()?)
}
