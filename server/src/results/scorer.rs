//! Keeping every game scored, and the public results up to date.

use super::score::Score;
use super::summary::{Audience, Results, ScoredGames};
use crate::outcome::Outcome;
use crate::player::Tags;
use crate::refusal::Refusal;
use crate::store::{self, Database, ListedGame, Standing};
use anyhow::{Result, ensure};
use axum::body::Bytes;
use ludo_env::Record;
use std::sync::mpsc;
use std::time::Duration;
use tokio::sync::watch;

const RETRY_READING: Duration = Duration::from_secs(1);

/// The games that were meant to count. Those that today's judge has not scored are scored now.
pub fn scored_games(database: &Database) -> Result<ScoredGames> {
    let mut all = ScoredGames::default();
    for (number, game) in database.with(store::listed_games)? {
        let Ok(game) = game else {
            all.damaged.push(number);
            continue;
        };
        if game.standing == Standing::Casual {
            continue;
        }
        match score_of(&game, database)? {
            Some(score) => all.games.push((game, score)),
            None => all.damaged.push(number),
        }
    }
    Ok(all)
}

/// `None` if the game is damaged.
fn score_of(game: &ListedGame, database: &Database) -> Result<Option<Score>> {
    let stored = game.score.as_deref().and_then(|text| serde_json::from_str::<Score>(text).ok());
    let fits = |score: &Score| score.players.count() == game.players.len();
    if let Some(score) = stored.filter(|score| fits(score) && score.is_by_todays_judge()) {
        return Ok(Some(score));
    }
    let line = database.with(|database| store::record(database, game.number))?;
    let Some(score) = judged(game, &line).ok().filter(fits) else { return Ok(None) };
    // The stored score only saves time, so one that cannot be written is worked out again next time.
    let _ = database.with(|database| store::save_score(database, game.number, &serde_json::to_string(&score)?));
    Ok(Some(score))
}

fn judged(game: &ListedGame, line: &str) -> Result<Score> {
    let played = Record::from_line(line)?.game;
    let counts = game.standing == Standing::Counted;
    ensure!(!counts || game.outcome.is_some() || played.is_over(), "it has no result");
    let outcome = counts.then(|| game.outcome.clone().unwrap_or_else(|| Outcome::of(&played, &[], &[])));
    Ok(Score::of(&played, outcome.as_ref())?)
}

/// The thread that keeps the results up to date, so that no request and no table waits for a review.
#[derive(Clone)]
pub struct Scorer {
    alarm: mpsc::SyncSender<()>,
    /// `None` until the first are ready.
    latest: watch::Receiver<Option<Result<Bytes, Refusal>>>,
}

impl Scorer {
    pub fn start(database: Database, tags: Tags) -> Self {
        let (alarm, alarms) = mpsc::sync_channel(1);
        let (publish, latest) = watch::channel(None);
        std::thread::spawn(move || {
            loop {
                match scored_games(&database) {
                    Ok(games) => {
                        let results = serde_json::json!(Results::of(&games, &tags, Audience::Public));
                        publish.send_replace(Some(Ok(results.to_string().into())));
                        let Ok(()) = alarms.recv() else { return };
                    }
                    Err(_) if database.is_closed() => return,
                    Err(error) => {
                        warn!("cannot read the results: {error:#}");
                        publish.send_replace(Some(Err(Refusal::NotRead)));
                        std::thread::sleep(RETRY_READING);
                    }
                }
            }
        });
        Self { alarm, latest }
    }

    /// Says that a game has been kept.
    pub fn wake(&self) {
        // An alarm that is waiting already will do.
        let _ = self.alarm.try_send(());
    }

    /// The public results as JSON.
    pub async fn latest(&self) -> Result<Bytes, Refusal> {
        let ready = self.latest.clone().wait_for(Option::is_some).await.ok().and_then(|json| json.clone());
        ready.unwrap_or(Err(Refusal::NotRead))
    }
}
