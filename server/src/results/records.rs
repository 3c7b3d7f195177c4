//! The kept games themselves: the recent ones for visitors, and all of them for the server's owner.

use crate::names;
use crate::outcome::Outcome;
use crate::player::{Player, Shown, Tags};
use crate::store::{self, Database, ListedGame, Standing};
use anyhow::{Result, ensure};
use ludo_env::Record;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

const GAMES_A_PAGE: u32 = 20;

/// Which recent games a visitor asks for.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    /// A game's number.
    before: Option<i64>,
    #[serde(default)]
    own: bool,
}

#[derive(Serialize)]
pub struct Recent {
    games: Vec<RecentGame>,
    /// The `before` of the next page, if there is one.
    more: Option<i64>,
}

#[derive(Serialize)]
struct RecentGame {
    number: i64,
    ended_at: i64,
    rules: String,
    counted: bool,
    players: Vec<Shown>,
    winners: Vec<usize>,
    left: Vec<usize>,
    record: String,
}

/// Only those who played in a game with a password see its names, or a game that does not count at all.
pub fn recent(database: &Database, tags: &Tags, key_hash: Option<&str>, page: &Page) -> Result<Recent> {
    let before = page.before.unwrap_or(i64::MAX);
    let mut listed =
        database.with(|database| store::recent_games(database, key_hash, page.own, before, GAMES_A_PAGE + 1))?;
    let has_more = listed.len() > GAMES_A_PAGE as usize;
    listed.truncate(GAMES_A_PAGE as usize);
    let more = listed.last().map(|&(number, _)| number).filter(|_| has_more);
    let mut games = Vec::new();
    for (number, game) in listed {
        let line = database.with(|database| store::record(database, number))?;
        // The results name the damaged ones.
        games.extend(game.and_then(|game| shown(game, &line, tags, key_hash)));
    }
    Ok(Recent { games, more })
}

fn shown(game: ListedGame, line: &str, tags: &Tags, key_hash: Option<&str>) -> Result<RecentGame> {
    let mut record = Record::from_line(line)?;
    ensure!(record.agents.len() == game.players.len(), "its players are not its record's");
    let has_played = key_hash.is_some() && game.players.iter().any(|player| player.key_hash.as_deref() == key_hash);
    let is_hidden = game.is_private && !has_played;
    let show = |player: &Player| if is_hidden { player.unnamed() } else { tags.tagged(player) };
    let players = Vec::from_iter(game.players.iter().map(show));
    if is_hidden {
        record.agents = players.iter().map(Shown::to_string).collect();
    }
    let Outcome { winners, left, .. } = game.outcome.unwrap_or_else(|| Outcome::of(&record.game, &[], &[]));
    Ok(RecentGame {
        number: game.number,
        ended_at: game.ended_at,
        rules: record.game.position().rules().to_string(),
        counted: game.standing == Standing::Counted,
        players,
        winners,
        left,
        record: record.to_line(),
    })
}

/// Calls `take` with the record of each counted game, or of `all`, oldest first.
///
/// An analysis adds up by name, so a name that several players have had gets each one's tag.
pub fn export(database: &Database, all: bool, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let tags = database.with(store::tags)?;
    let listed = database.with(store::listed_games)?;
    let mut keys_by_name = HashMap::<_, HashSet<_>>::new();
    for player in listed.iter().flat_map(|(_, game)| game).flat_map(|game| &game.players) {
        keys_by_name.entry(names::folded(&player.name)).or_default().insert(&player.key_hash);
    }
    let is_shared = |player: &Player| keys_by_name[&names::folded(&player.name)].len() > 1;

    for (number, game) in &listed {
        let line = database.with(|database| store::record(database, *number))?;
        let (Ok(game), Ok(mut record)) = (game, Record::from_line(&line)) else {
            warn!("the kept game {number} is damaged, and is left out");
            continue;
        };
        for (label, player) in record.agents.iter_mut().zip(&game.players).filter(|(_, player)| is_shared(player)) {
            *label = label.replacen(&player.named().to_string(), &tags.tagged(player).to_string(), 1);
        }
        if all || game.standing == Standing::Counted {
            take(&record.to_line())?;
        }
    }
    Ok(())
}
