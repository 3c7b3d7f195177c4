//! What the kept games say about each person, bot and agent.

mod score;
mod summary;

pub use summary::Results;

use crate::store::{self, ListedGame};
use anyhow::Context;
use axum::body::Bytes;
use rusqlite::Connection;
use score::Score;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::mpsc;
use tokio::sync::watch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerKind {
    Person,
    Bot,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Player {
    pub kind: PlayerKind,
    pub name: String,
    /// An agent's. Results of different versions are kept apart.
    pub version: Option<String>,
}

/// As records name it. The prefix keeps a person called "expert" from passing for that agent.
impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            PlayerKind::Person => write!(f, "person:{}", self.name),
            PlayerKind::Bot => write!(f, "bot:{}", self.name),
            PlayerKind::Agent => f.write_str(&self.name),
        }
    }
}

/// What a kept game is worth as evidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Counted,
    /// Hints were allowed.
    Casual,
    /// It was meant to count, but was left, or a seat changed hands.
    BrokenOff,
}

impl Standing {
    /// As the database has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Counted => "counted",
            Self::Casual => "casual",
            Self::BrokenOff => "broken_off",
        }
    }
}

/// Scores the games that today's judge has not, and sums up all.
pub fn update(database: &Connection) -> anyhow::Result<Results> {
    let mut games = Vec::new();
    for listed in store::listed_games(database)? {
        let number = listed.number;
        games.push(scored(database, listed).with_context(|| format!("the kept game {number} is damaged"))?);
    }
    Ok(Results::of(&games))
}

fn scored(database: &Connection, game: ListedGame) -> anyhow::Result<(Vec<Player>, Score)> {
    let stored = game.score.and_then(|text| serde_json::from_str::<Score>(&text).ok());
    let score = match stored.filter(Score::is_by_todays_judge) {
        Some(score) => score,
        None => {
            let record = ludo_env::Record::from_line(&store::record(database, game.number)?)?;
            let score = Score::of(&record.game, game.is_counted)?;
            store::save_score(database, game.number, &serde_json::to_string(&score)?)?;
            score
        }
    };
    Ok((serde_json::from_str(&game.players)?, score))
}

/// The thread that keeps the results up to date, so that no request and no table waits for a review.
#[derive(Clone)]
pub struct Scorer {
    alarm: mpsc::SyncSender<()>,
    latest: watch::Receiver<Bytes>,
}

impl Scorer {
    pub fn start(database: Connection) -> Self {
        let (alarm, alarms) = mpsc::sync_channel(1);
        let (publish, latest) = watch::channel(Bytes::new());
        std::thread::spawn(move || {
            for () in [()].into_iter().chain(alarms) {
                let failure = |error| serde_json::json!({"type": "error", "message": format!("{error:#}")});
                let json = update(&database).map_or_else(failure, |results| serde_json::json!(results));
                publish.send_replace(json.to_string().into());
            }
        });
        Self { alarm, latest }
    }

    /// Says that a game may have been kept.
    pub fn wake(&self) {
        // An alarm that is waiting already will do.
        let _ = self.alarm.try_send(());
    }

    /// The results as JSON.
    pub async fn latest(&self) -> Bytes {
        self.latest.clone().wait_for(|json| !json.is_empty()).await.map(|json| json.clone()).unwrap_or_default()
    }
}
