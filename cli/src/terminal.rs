//! Games in the terminal: the board, the commentary and the prompt.

use crate::output::{percent, printable};
use ludo_agents::{Explanation, Reason};
use ludo_env::board::YARD;
use ludo_env::{Game, Position, Record, Roll, render};
use ludo_eval::files;
use serde_json::json;
use std::io::{BufRead, IsTerminal, Write};

const LONGEST_REPLY: usize = 200;

pub fn board(position: &Position) -> String {
    let in_colour =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // Windows' older console shows colour codes as text until it is asked not to.
    render::text(position, in_colour && anstyle_query::windows::enable_ansi_colors().unwrap_or(true))
}

pub fn seating(record: &Record) -> String {
    let position = record.game.position();
    let seats: Vec<String> = (0..)
        .zip(&record.agents)
        .map(|(seat, name)| format!("{} is {}", position.layout().colour(seat), printable(name)))
        .collect();
    let teams = if position.rules().teams() { "; red and white play green and blue" } else { "" };
    format!("{}; {} rules{teams}", seats.join(", "), position.rules())
}

/// Who finished in which place; nothing while the game goes on.
pub fn outcome(game: &Game, agents: &[String]) -> String {
    let line = |(seat, place): (usize, String)| {
        format!("{} ({}) {place}.\n", game.position().layout().colour(seat), printable(&agents[seat]))
    };
    let winners = if game.position().rules().teams() { &["wins", "wins too"][..] } else { &["wins"] };
    let others = crate::text::ORDINALS[1..].iter().map(|place| format!("is {place}"));
    let places = game.finishing_order().into_iter().zip(winners.iter().map(|words| words.to_string()).chain(others));
    if game.is_over() { format!("\n{}", places.map(line).collect::<String>()) } else { String::new() }
}

/// The words between a side and its `roll`.
pub fn gets(roll: Roll) -> &'static str {
    if roll.is_bonus() { "has a bonus of" } else { "rolls" }
}

/// Plays one roll and says what happened.
pub fn play_aloud(game: &mut Game, piece: Option<usize>) -> anyhow::Result<String> {
    let (before, roll, number) = (*game.position(), game.roll(), game.rolls());
    let what = match game.play(piece)? {
        Some(played) => render::describe_move(&played),
        None => format!("no move: {}", render::describe_pass(&before, roll)),
    };
    let rolls_again = game.position().turn() == before.turn() && !game.is_over() && !game.roll().is_bonus();
    let again = if rolls_again { "; rolls again" } else { "" };
    Ok(format!("{number:>4} {} {} {roll}, {what}{again}", before.layout().colour(before.turn()), gets(roll)))
}

/// The moves with their reasons, the best first.
pub fn hint(mut moves: Vec<Explanation>) -> String {
    moves.sort_by(|a, b| a.lost.total_cmp(&b.lost));
    let line = |explained: &Explanation| {
        let worth = format!("  piece {}: {} to win", explained.piece, percent(explained.win.into()));
        [vec![worth], deeds(explained)].concat().join(", ") + "\n" + &reasons(explained, "    ")
    };
    moves.iter().map(line).collect()
}

/// What a move does, and how it changes the piece's danger.
pub fn deeds(explained: &Explanation) -> Vec<String> {
    let Explanation { danger_before, danger_after, tags, .. } = explained;
    let mut parts = Vec::from_iter(tags.iter().map(|tag| json!(tag).as_str().unwrap_or_default().replace('_', " ")));
    if danger_before.max(*danger_after) >= 0.005 {
        parts.push(format!("chance of being hit {:.0}% → {:.0}%", 100.0 * danger_before, 100.0 * danger_after));
    }
    parts
}

/// A line for each reason that tells a move from the best one, or the best from the runner-up.
pub fn reasons(explained: &Explanation, indent: &str) -> String {
    let side = if explained.lost == 0.0 { "for" } else { "against" };
    let line = |reason: &Reason| {
        let other_piece = reason.piece.filter(|&piece| piece != explained.piece);
        let named = other_piece.map_or(String::new(), |piece| format!(" (piece {piece})"));
        format!("{indent}{side}: it {}{named}\n", reason.words)
    };
    explained.reasons.iter().map(line).collect()
}

/// A piece's move for a table's cell, such as "2: yard→0". It is empty if the piece cannot move.
pub fn short_move(position: &Position, roll: Roll, piece: usize) -> String {
    let place = |step: i8| if step == YARD { "yard".to_owned() } else { step.to_string() };
    let side = position.moving_side();
    let owner = if side == position.turn() { String::new() } else { format!("{} ", position.layout().colour(side)) };
    let played = position.options().play(piece, roll);
    played.map_or(String::new(), |played| format!("{owner}{piece}: {}→{}", place(played.from), place(played.to)))
}

/// Reads replies from standard input, which it opens at the first question.
#[derive(Default)]
pub struct Prompt(Option<Box<dyn BufRead>>);

impl Prompt {
    /// The reply in lower case, or `None` at the end of the input.
    pub fn ask(&mut self, question: &str) -> anyhow::Result<Option<String>> {
        let (mut stdout, is_typed) = (std::io::stdout().lock(), std::io::stdin().is_terminal());
        write!(stdout, "{question} >{}", if is_typed { " " } else { "\n" })?;
        stdout.flush()?;
        let input = match &mut self.0 {
            Some(input) => input,
            none => none.insert(Box::new(files::decode(std::io::stdin().lock())?)),
        };
        Ok(files::read_line(input, LONGEST_REPLY)?.map(|reply| reply.trim().to_lowercase()))
    }
}
