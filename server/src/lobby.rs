//! All open tables.

use crate::limits::Limits;
use crate::refusal::Refusal;
use crate::results::Scorer;
use crate::secrets;
use crate::store::{self, Change, Database, Store, StoredTable, Writer};
use crate::table::{Command, Listing, NewTable, NextTable, Services, Table, TableTask};
use crate::usage::Usage;
use ludo_env::Game;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};

/// The way to a table's task.
#[derive(Clone)]
pub struct Door {
    pub commands: mpsc::Sender<Command>,
    pub password_hash: Option<String>,
    pub move_time: Duration,
    listing: watch::Receiver<Listing>,
    /// Held while the next table is opened, so that two who ask at once get the same one.
    opening_next: Arc<tokio::sync::Mutex<()>>,
}

impl Door {
    pub async fn ask<T>(
        &self,
        command: impl FnOnce(oneshot::Sender<Result<T, Refusal>>) -> Command,
    ) -> Result<T, Refusal> {
        let (verdict, answer) = oneshot::channel();
        self.commands.send(command(verdict)).await.map_err(|_| Refusal::NoSuchTable)?;
        answer.await.map_err(|_| Refusal::NoSuchTable)?
    }
}

pub struct Lobby {
    pub usage: Arc<Usage>,
    pub services: Services,
    pub reader: Database,
    doors: Mutex<HashMap<String, Door>>,
    space: Arc<Semaphore>,
}

impl Lobby {
    /// Goes on with the tables that are stored.
    pub fn open(store: &Store, limits: Limits) -> anyhow::Result<Arc<Self>> {
        let reader = store.reader.clone();
        let tags = reader.with(store::tags)?;
        let stored = reader.with(store::tables)?;
        let writer = Writer::start(store.writer.clone());
        let scorer = Scorer::start(reader.clone(), tags.clone());
        let lobby = Arc::new(Self {
            usage: Usage::new(limits),
            services: Services { writer, scorer, tags, limits },
            reader,
            doors: Mutex::default(),
            space: Semaphore::new(limits.max_tables as usize).into(),
        });
        for StoredTable { id, state, moves, stand_in_rolls } in stored {
            let read = || {
                let table: Table = serde_json::from_str(&state)?;
                anyhow::Ok((table.game(&moves)?, table))
            };
            match read() {
                Ok((game, table)) => {
                    // A lower limit than before turns away new tables only.
                    let place = lobby.space.clone().try_acquire_owned().ok();
                    lobby.run(id, table, game, stand_in_rolls, place);
                }
                Err(cause) => warn!("the table {id} is damaged, and is left as it is: {cause}"),
            }
        }
        Ok(lobby)
    }

    /// Returns the table's id.
    pub async fn create(self: Arc<Self>, wanted: NewTable) -> Result<String, Refusal> {
        self.add(Table::new(wanted).await?).await
    }

    /// Opens the table at which those behind `door` play again, unless it is open, and tells them of it.
    pub async fn play_again(self: &Arc<Self>, door: &Door, name: &str, address: IpAddr) -> Result<(), Refusal> {
        let _turn = door.opening_next.lock().await;
        let NextTable { announced, fresh } = door.ask(|verdict| Command::Again(name.to_owned(), verdict)).await?;
        let id = match announced.filter(|id| self.door(id).is_ok()) {
            Some(id) => id,
            None => {
                self.usage.spend(address)?;
                self.add(*fresh).await?
            }
        };
        door.ask(|verdict| Command::Announce(id, verdict)).await
    }

    pub fn door(&self, id: &str) -> Result<Door, Refusal> {
        self.doors().get(id).cloned().ok_or(Refusal::NoSuchTable)
    }

    /// The tables that wait for a player or at which they play, each with its id.
    pub fn tables_of(&self, key_hash: &str) -> Vec<(String, Listing)> {
        let own = |(id, door): (&String, &Door)| {
            let listing = door.listing.borrow();
            listing.key_hashes.iter().any(|other| other == key_hash).then(|| (id.clone(), listing.clone()))
        };
        self.doors().iter().filter_map(own).collect()
    }

    async fn add(self: &Arc<Self>, table: Table) -> Result<String, Refusal> {
        let place = self.space.clone().try_acquire_owned().map_err(|_| Refusal::ServerFull("tables"))?;
        let game = table.game(&[]).map_err(Refusal::bad_request)?;
        let id = secrets::token();
        self.services.writer.save(&id, vec![Change::SaveTable(table.to_json())]).await?;
        self.run(id.clone(), table, game, Vec::new(), Some(place));
        Ok(id)
    }

    fn run(
        self: &Arc<Self>,
        id: String,
        table: Table,
        game: Game,
        stand_in_rolls: Vec<usize>,
        place: Option<OwnedSemaphorePermit>,
    ) {
        // Each connection waits for one answer at a time, so few commands are ever queued.
        let (commands, inbox) = mpsc::channel(8);
        let password_hash = table.password_hash.clone();
        let task = TableTask::new(id.clone(), table, game, stand_in_rolls, self.services.clone());
        let door = Door {
            commands,
            password_hash,
            move_time: task.move_time(),
            listing: task.listing(),
            opening_next: Arc::default(),
        };
        self.doors().insert(id.clone(), door);
        let lobby = self.clone();
        tokio::spawn(async move {
            task.run(inbox).await;
            lobby.doors().remove(&id);
            drop(place);
        });
    }

    fn doors(&self) -> MutexGuard<'_, HashMap<String, Door>> {
        self.doors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
