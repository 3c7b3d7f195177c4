//! The thread that writes for all tables.

use super::Change;
use crate::refusal::Refusal;
use rusqlite::{Connection, TransactionBehavior};
use std::sync::mpsc;
use tokio::sync::oneshot;

struct Job {
    table: String,
    changes: Vec<Change>,
    done: oneshot::Sender<()>,
}

/// Whatever comes while one commit waits for the disk goes into the next, so a thousand tables share a few.
#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(mut database: Connection) -> Self {
        let (sender, jobs) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            while let Ok(first) = jobs.recv() {
                let batch = Vec::from_iter([first].into_iter().chain(jobs.try_iter()));
                match commit(&mut database, &batch) {
                    Ok(()) => batch.into_iter().for_each(|job| _ = job.done.send(())),
                    Err(error) => eprintln!("warning: cannot save to the database, so tables wait: {error:#}"),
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

fn commit(database: &mut Connection, batch: &[Job]) -> anyhow::Result<()> {
    let all = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for job in batch {
        job.changes.iter().try_for_each(|change| change.apply(&all, &job.table))?;
    }
    Ok(all.commit()?)
}
