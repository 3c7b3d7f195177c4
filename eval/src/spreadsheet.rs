//! Game records from a spreadsheet of rolls and moves. `docs/formats.md` lists its columns.

use crate::files::{self, Output};
use crate::records::{BadGame, warn_of_skipped};
use crate::{Error, Monitor, Result, tables};
use ludo_env::board::YARD;
use ludo_env::{Game, Players, Position, Record, Roll, Rules, names, render};
use serde::Serialize;
use std::collections::HashMap;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// About three million rolls.
const MAX_BYTES: usize = 64 << 20;
/// Those above the header.
const MOST_TITLE_LINES: usize = 20;
const NEEDED_COLUMNS: [&str; 2] = ["player", "roll"];

/// What came of a spreadsheet.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The file of records.
    pub out: String,
    /// The games in it.
    pub games: u64,
    /// Those of them that were played to the end.
    pub finished: u64,
    /// The games that could not be followed.
    pub skipped: Vec<BadGame>,
}

/// One roll, as it was typed.
struct Row {
    line: u64,
    game: String,
    player: String,
    seat: String,
    roll: String,
    from: String,
    piece: String,
}

/// The line at fault, and why.
type Fault = (u64, String);

/// Writes the games of the spreadsheet `path` to the new file `out`. One that breaks `rules` is named and skipped.
pub fn import_games(path: &Path, rules: Rules, out: &Path, monitor: &dyn Monitor) -> Result<Imported> {
    let rows = rows(&files::read_text(path, MAX_BYTES)?).map_err(|cause| Error::bad_file(path, cause))?;
    let output = Output::claim_new(out)?;
    let mut imported = Imported { out: out.to_string_lossy().into_owned(), games: 0, finished: 0, skipped: Vec::new() };
    let mut lines = String::new();
    let games = by_game(&rows);
    monitor.begin("importing", games.len() as u64, "games");
    for (game, rows) in (1..).zip(games) {
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
        match record(&rows, rules) {
            Ok(record) => {
                imported.games += 1;
                imported.finished += u64::from(record.game.is_over());
                lines += &(record.to_line() + "\n");
            }
            Err((line, cause)) => imported.skipped.push(BadGame { game, line: Some(line), cause }),
        }
        monitor.advance(game);
    }
    if imported.games == 0 {
        let under_rules = |bad: &BadGame| format!("{bad} (the rules are \"{rules}\")");
        return Err(Error::bad_file(
            path,
            imported.skipped.first().map_or("it holds no rolls".to_owned(), under_rules),
        ));
    }
    warn_of_skipped(&imported.skipped, monitor);
    output.replace(lines.as_bytes())?;
    Ok(imported)
}

fn rows(text: &str) -> std::result::Result<Vec<Row>, String> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let mut lines = lines.filter(|(_, line)| !tables::is_filler(line));
    let names_in =
        |(_, line): (u64, &str)| Vec::from_iter(tables::cells(line).iter().map(|name| names::normalise(name)));
    let is_header = |names: &Vec<String>| NEEDED_COLUMNS.iter().all(|needed| names.iter().any(|name| name == needed));
    let header = lines.by_ref().take(MOST_TITLE_LINES + 1).map(names_in).find(is_header);
    let header = header.ok_or("it has no header with the columns player and roll; begin with game,player,roll,from")?;
    let mut rows: Vec<Row> = Vec::new();
    // A player's first spelling stands for all that differ from it only by letter case.
    let mut spellings: HashMap<String, String> = HashMap::new();
    for (line, text) in lines {
        let cells = tables::cells(text);
        let cell = |name: &str| {
            let column = header.iter().position(|own| own == name);
            column.and_then(|column| cells.get(column)).map_or("", |cell| cell.trim()).to_owned()
        };
        // Sheets that were joined keep each one's header.
        if names::normalise(&cell("roll")) == "roll" {
            continue;
        }
        // People name a game only in its first row.
        let game = Some(cell("game")).filter(|game| !game.is_empty()).or_else(|| Some(rows.last()?.game.clone()));
        let player: String = cell("player").nfc().collect();
        rows.push(Row {
            line,
            game: game.unwrap_or_default(),
            player: spellings.entry(player.to_lowercase()).or_insert(player).clone(),
            seat: cell("seat"),
            roll: cell("roll"),
            from: cell("from"),
            piece: cell("piece"),
        });
    }
    Ok(rows)
}

/// In the order in which the games first come up.
fn by_game(rows: &[Row]) -> Vec<Vec<&Row>> {
    let mut games: Vec<Vec<&Row>> = Vec::new();
    let mut indices = HashMap::new();
    for row in rows {
        let index = *indices.entry(&row.game).or_insert(games.len());
        games.resize_with(games.len().max(index + 1), Vec::new);
        games[index].push(row);
    }
    games
}

fn record(rows: &[&Row], rules: Rules) -> std::result::Result<Record, Fault> {
    let agents = seating(rows)?;
    let at_first_row = |cause: &dyn std::fmt::Display| (rows[0].line, cause.to_string());
    let players = Players::try_from(agents.len() as i64).map_err(|cause| at_first_row(&cause))?;
    rules.check(players).map_err(|cause| at_first_row(&cause))?;
    let starter = agents.iter().position(|agent| *agent == rows[0].player).expect("everyone has a seat");
    let mut position = Position::start(rules, players, starter);
    let mut rolls = Vec::new();
    let mut moves = Vec::new();
    for row in rows {
        let (roll, piece) = read_move(row, &position, &agents).map_err(|cause| (row.line, cause))?;
        position = position.options().after(piece, roll).map_err(|cause| (row.line, cause.to_string()))?;
        rolls.push(roll);
        moves.push(piece);
    }
    let mut game = Game::with_rolls(rules, players, starter, rolls);
    for piece in moves {
        game.play(piece).expect("each was just played");
    }
    Ok(Record::new(agents, game))
}

/// The players by seat: as the column `seat` says, or else in the order of their first rolls.
fn seating(rows: &[&Row]) -> std::result::Result<Vec<String>, Fault> {
    let mut seated: Vec<(i64, &Row)> = Vec::new();
    for &row in rows {
        if row.player.is_empty() {
            return Err((row.line, "it names no player".to_owned()));
        } else if seated.iter().any(|(_, first)| first.player == row.player) {
            continue;
        }
        let seat = if row.seat.is_empty() { Ok(seated.len() as i64) } else { whole_number("seat", &row.seat) };
        seated.push((seat.map_err(|cause| (row.line, cause))?, row));
        Players::try_from(seated.len().max(2) as i64).map_err(|cause| (row.line, cause.to_string()))?;
    }
    seated.sort_by_key(|&(seat, _)| seat);
    Ok(seated.into_iter().map(|(_, row)| row.player.clone()).collect())
}

/// The roll and the piece of a `row`, in a game of these `agents`.
fn read_move(row: &Row, position: &Position, agents: &[String]) -> std::result::Result<(Roll, Option<usize>), String> {
    let mover = &agents[position.turn()];
    if position.is_over() {
        return Err("the game has ended; give the next one another name in the column game".to_owned());
    } else if *mover != row.player {
        let found =
            format!("it is the turn of {mover}, not {}; this game's players are {}", row.player, agents.join(", "));
        return Err(format!("{found}. Is one of those misspelt, or a roll missing?"));
    }
    let roll = position.roll(whole_number("roll", &row.roll)?).map_err(|cause| cause.to_string())?;
    let options = position.options();
    let steps = position.pieces(position.moving_side());
    let from = match names::normalise(&row.from).as_str() {
        "" | "_" | "pass" => None,
        "yard" => Some(YARD.into()),
        _ => Some(whole_number("from", &row.from).map_err(|cause| format!("{cause}, or yard"))?),
    };
    let index = (!row.piece.is_empty()).then(|| whole_number("piece", &row.piece)).transpose()?;
    let is_meant = |piece: usize| {
        from.is_none_or(|from| from == i64::from(steps[piece])) && index.is_none_or(|index| index == piece as i64)
    };
    let is_given = from.is_some() || index.is_some();
    let legal = || Vec::from_iter(options.moves(roll).map(|played| render::describe_move(&played))).join("; ");
    match (options.choices(roll).len(), options.movable(roll).filter(is_meant).first()) {
        (0, _) if is_given => Err(format!("a {roll} has no move here: {}", render::describe_pass(position, roll))),
        (0, _) => Ok((roll, None)),
        (_, None) => Err(format!("that is no move with a {roll}; there is {}", legal())),
        (2.., _) if !is_given => {
            Err(format!("a {roll} has several moves here, so its step is needed in a column called from: {}", legal()))
        }
        (_, piece) => Ok((roll, piece)),
    }
}

/// A spreadsheet may write 6 as 6.0 or 6,0.
fn whole_number(column: &str, cell: &str) -> std::result::Result<i64, String> {
    let number = cell.replace(',', ".").parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    let shown: String = cell.chars().take(40).collect();
    number.map(|number| number as i64).ok_or_else(|| format!("its {column} is {shown:?}, and must be a whole number"))
}
