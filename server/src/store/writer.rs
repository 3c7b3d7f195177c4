//! The thread that writes for all tables.

use super::file::Database;
use super::games::KeptGame;
use crate::refusal::Refusal;
use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior, params};
use std::sync::mpsc;
use tokio::sync::oneshot;

/// One step in a table's life. Steps that are saved together take effect together.
pub enum Change {
    /// Its state, as JSON.
    SaveTable(String),
    AddMove {
        number: usize,
        piece: Option<usize>,
        by_stand_in: bool,
    },
    KeepGame(KeptGame),
    RemoveTable,
}

impl Change {
    fn apply(&self, database: &Connection, id: &str) -> Result<()> {
        let run = |query: &str, values: &[&dyn rusqlite::ToSql]| database.prepare_cached(query)?.execute(values);
        match self {
            Self::SaveTable(state) => {
                run("INSERT INTO tables VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2", params![id, state])
            }
            Self::AddMove { number, piece, by_stand_in } => run(
                "INSERT INTO moves VALUES (?, ?, ?, ?)",
                params![id, *number as u32, piece.map(|piece| piece as u8), by_stand_in],
            ),
            Self::KeepGame(KeptGame { record, players, standing, outcome, is_private }) => {
                let players = serde_json::to_string(players)?;
                let outcome = serde_json::to_string(outcome)?;
                run(
                    "INSERT INTO games (record, players, standing, outcome, is_private) VALUES (?, ?, ?, ?, ?)",
                    params![record, players, standing.name(), outcome, is_private],
                )
            }
            Self::RemoveTable => run("DELETE FROM tables WHERE id = ?", params![id]),
        }?;
        Ok(())
    }
}

struct Job {
    table: String,
    changes: Vec<Change>,
    done: oneshot::Sender<()>,
}

/// Whatever comes while one commit waits for the disk goes into the next, so a thousand tables share a few.
#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(database: Database) -> Self {
        let (sender, jobs) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            while let Ok(first) = jobs.recv() {
                let batch = Vec::from_iter([first].into_iter().chain(jobs.try_iter()));
                match database.with(|database| commit(database, &batch)) {
                    Ok(()) => batch.into_iter().for_each(|job| _ = job.done.send(())),
                    Err(_) if database.is_closed() => return,
                    Err(error) => warn!("cannot save to the database, so tables wait: {error:#}"),
                }
            }
        });
        Self(sender)
    }

    /// Returns once the changes are on the disk. After a refusal none of them is.
    pub async fn save(&self, table: &str, changes: Vec<Change>) -> Result<(), Refusal> {
        let (done, saved) = oneshot::channel();
        self.0.send(Job { table: table.to_owned(), changes, done }).map_err(|_| Refusal::NotSaved)?;
        saved.await.map_err(|_| Refusal::NotSaved)
    }
}

fn commit(database: &Connection, batch: &[Job]) -> Result<()> {
    let all = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
    for job in batch {
        job.changes.iter().try_for_each(|change| change.apply(&all, &job.table))?;
    }
    Ok(all.commit()?)
}
