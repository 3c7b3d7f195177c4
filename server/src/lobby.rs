//! All open tables.

use crate::limits::{Limits, Usage};
use crate::refusal::Refusal;
use crate::results::Scorer;
use crate::secrets;
use crate::store::{self, Change, StoredTable, Writer};
use crate::table::{Command, NewTable, Services, Table, TableTask};
use ludo_env::Game;
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

/// The way to a table's task.
#[derive(Clone)]
pub struct Door {
    pub commands: mpsc::Sender<Command>,
    pub password_hash: Option<String>,
}

pub struct Lobby {
    pub usage: Arc<Usage>,
    pub services: Services,
    doors: Mutex<HashMap<String, Door>>,
    room: Arc<Semaphore>,
    _claim: File,
}

impl Lobby {
    /// Goes on with the tables that are stored in `folder`.
    pub fn open(folder: &Path, limits: Limits) -> anyhow::Result<Arc<Self>> {
        let claim = store::claim(folder)?;
        let database = store::open(folder)?;
        let stored = store::tables(&database)?;
        let lobby = Arc::new(Self {
            usage: Usage::new(limits),
            services: Services { writer: Writer::start(database), scorer: Scorer::start(store::open(folder)?), limits },
            doors: Mutex::default(),
            room: Semaphore::new(limits.max_tables as usize).into(),
            _claim: claim,
        });
        for StoredTable { id, state, moves } in stored {
            let read = || {
                let table: Table = serde_json::from_str(&state)?;
                anyhow::Ok((table.game(&moves)?, table))
            };
            match read() {
                // A lower limit than before turns away new tables only.
                Ok((game, table)) => lobby.run(id, table, game, lobby.room.clone().try_acquire_owned().ok()),
                Err(cause) => eprintln!("warning: the table {id} is damaged, and is left as it is: {cause}"),
            }
        }
        Ok(lobby)
    }

    /// Returns the table's id.
    pub async fn create(self: Arc<Self>, wanted: NewTable) -> Result<String, Refusal> {
        let place = self.room.clone().try_acquire_owned().map_err(|_| Refusal::ServerFull("tables"))?;
        let table = Table::new(wanted).await?;
        let game = table.game(&[]).map_err(Refusal::bad_request)?;
        let id = secrets::token();
        self.services.writer.save(&id, vec![Change::SaveTable(table.clone().into())]).await?;
        self.run(id.clone(), table, game, Some(place));
        Ok(id)
    }

    pub fn door(&self, id: &str) -> Result<Door, Refusal> {
        self.doors().get(id).cloned().ok_or(Refusal::NoSuchTable)
    }

    fn run(self: &Arc<Self>, id: String, table: Table, game: Game, place: Option<OwnedSemaphorePermit>) {
        // Each connection waits for one answer at a time, so few commands are ever queued.
        let (commands, inbox) = mpsc::channel(8);
        self.doors().insert(id.clone(), Door { commands, password_hash: table.password_hash() });
        let lobby = self.clone();
        tokio::spawn(async move {
            TableTask::new(id.clone(), table, game, lobby.services.clone()).run(inbox).await;
            lobby.doors().remove(&id);
            drop(place);
        });
    }

    fn doors(&self) -> MutexGuard<'_, HashMap<String, Door>> {
        self.doors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
