//! The games that have ended.

use crate::outcome::Outcome;
use crate::player::{Player, Tags};
use anyhow::{Context, Result};
use rusqlite::{Connection, Row, named_params, params};

const LISTED_COLUMNS: &str = "number, ended_at, players, standing, outcome, is_private, score";

/// What a kept game is worth as evidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Counted,
    /// Hints were allowed.
    Casual,
    /// It was meant to count, but has no result that can.
    BrokenOff,
}

impl Standing {
    const ALL: [Self; 3] = [Self::Counted, Self::Casual, Self::BrokenOff];

    /// As the database has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Counted => "counted",
            Self::Casual => "casual",
            Self::BrokenOff => "broken_off",
        }
    }
}

/// A game as it is kept for good.
pub struct KeptGame {
    pub record: String,
    pub players: Vec<Player>,
    pub standing: Standing,
    pub outcome: Outcome,
    pub is_private: bool,
}

/// A kept game without its record, which is most of it.
#[derive(Clone)]
pub struct ListedGame {
    pub number: i64,
    /// In seconds since 1970.
    pub ended_at: i64,
    pub players: Vec<Player>,
    pub standing: Standing,
    /// `None` where the record says it all.
    pub outcome: Option<Outcome>,
    pub is_private: bool,
    pub score: Option<String>,
}

/// A game's number, and the game unless it is damaged.
type Listed = (i64, Result<ListedGame>);

fn listed(row: &Row) -> rusqlite::Result<Listed> {
    let number = row.get("number")?;
    let read = || {
        let standing: String = row.get("standing")?;
        let outcome: Option<String> = row.get("outcome")?;
        Ok(ListedGame {
            number,
            ended_at: row.get("ended_at")?,
            players: serde_json::from_str(&row.get::<_, String>("players")?)?,
            standing: Standing::ALL
                .into_iter()
                .find(|one| one.name() == standing)
                .context("its standing is unknown")?,
            outcome: outcome.as_deref().map(serde_json::from_str).transpose()?,
            is_private: row.get("is_private")?,
            score: row.get("score")?,
        })
    };
    Ok((number, read()))
}

/// Oldest first.
pub fn listed_games(database: &Connection) -> Result<Vec<Listed>> {
    let mut query = database.prepare(&format!("SELECT {LISTED_COLUMNS} FROM games ORDER BY number"))?;
    Ok(query.query_map([], listed)?.collect::<rusqlite::Result<_>>()?)
}

/// Newest first, `count` games from `before` that number: those of `key_hash`, and unless `only_own` all that count.
pub fn recent_games(
    database: &Connection,
    key_hash: Option<&str>,
    only_own: bool,
    before: i64,
    count: u32,
) -> Result<Vec<Listed>> {
    let mut query = database.prepare_cached(&format!(
        "SELECT {LISTED_COLUMNS} FROM games
         WHERE number < :before AND ((NOT :only_own AND standing = 'counted') OR instr(players, :key_hash))
         ORDER BY number DESC LIMIT :count"
    ))?;
    let values = named_params! {":before": before, ":only_own": only_own, ":key_hash": key_hash, ":count": count};
    Ok(query.query_map(values, listed)?.collect::<rusqlite::Result<_>>()?)
}

pub fn record(database: &Connection, game: i64) -> Result<String> {
    Ok(database.query_row("SELECT record FROM games WHERE number = ?", [game], |row| row.get(0))?)
}

pub fn save_score(database: &Connection, game: i64, score: &str) -> Result<()> {
    database.execute("UPDATE games SET score = ? WHERE number = ?", params![score, game])?;
    Ok(())
}

pub fn tags(database: &Connection) -> Result<Tags> {
    Ok(Tags { secret: database.query_row("SELECT tag_secret FROM server", [], |row| row.get(0))? })
}
