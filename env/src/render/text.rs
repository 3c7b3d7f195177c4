//! The board and its events in plain text.

use super::{GRID, cell, corner, ring_cell};
use crate::board::{HOME, LAST_TRACK_STEP, RING, YARD};
use crate::{Move, Position, Roll};

const LETTERS: [char; 4] = ['R', 'G', 'W', 'B'];
const ANSI_COLOURS: [&str; 4] = ["31", "32", "1", "34"];

/// The board, with each side's steps beside it. `R02` is red's pieces 0 and 2; `*` is a safe square.
pub fn text(position: &Position, in_colour: bool) -> String {
    let players = position.players();
    let paint = |corner: usize, text: String| {
        if in_colour { format!("\x1b[{}m{text}\x1b[0m", ANSI_COLOURS[corner]) } else { text }
    };
    let mut grid: [[String; GRID]; GRID] = std::array::from_fn(|_| std::array::from_fn(|_| "    ".to_owned()));
    let mut put = |(row, column): (usize, usize), text: String| grid[row][column] = text;
    for square in 0..RING {
        put(ring_cell(square), if position.rules().is_safe_step(square) { " *  " } else { " .  " }.to_owned());
    }
    let mut standing: Vec<((usize, usize), usize, usize)> = Vec::new();
    for seat in 0..players.count() {
        let corner = corner(players, seat);
        put(
            cell(corner, 0, 0),
            paint(
                corner,
                format!(
                    " {}{} ",
                    ['^', '>', 'v', '<'][corner],
                    if position.rules().is_safe_step(0) { '*' } else { ' ' }
                ),
            ),
        );
        for step in LAST_TRACK_STEP + 1..=HOME {
            put(
                cell(corner, 0, step),
                paint(corner, format!(" {}  ", if step == HOME { '#' } else { LETTERS[corner].to_ascii_lowercase() })),
            );
        }
        for (piece, &step) in position.pieces(seat).iter().enumerate() {
            put(cell(corner, piece, YARD), paint(corner, "( ) ".to_owned()));
            standing.push((cell(corner, piece, step), corner, piece));
        }
    }
    standing.sort_unstable();
    for here in standing.chunk_by(|a, b| a.0 == b.0) {
        let (place, corner, _) = here[0];
        let mut sides: Vec<char> = here.iter().map(|&(_, corner, _)| LETTERS[corner]).collect();
        sides.dedup();
        let pieces: String =
            if here.len() == 4 { "x4".to_owned() } else { here.iter().map(|(.., piece)| piece.to_string()).collect() };
        put(
            place,
            if sides.len() > 1 {
                format!("{:<4}", String::from_iter(sides))
            } else {
                paint(corner, format!("{}{pieces:<3}", sides[0]))
            },
        );
    }
    let mut lines: Vec<String> = grid.iter().map(|row| row.concat().trim_end().to_owned()).collect();
    lines.push(String::new());
    for seat in 0..players.count() {
        let places: Vec<String> = position
            .pieces(seat)
            .iter()
            .enumerate()
            .map(|(piece, &step)| format!("{piece}: {:<7}", place(step)))
            .collect();
        let marker = if seat == position.turn() && !position.is_over() { '>' } else { ' ' };
        lines.push(format!(
            "{marker} {} {}",
            paint(corner(players, seat), format!("{:<6}", players.colour(seat))),
            places.join("  ").trim_end()
        ));
    }
    lines.join("\n") + "\n"
}

fn place(step: i8) -> String {
    match step {
        YARD => "yard".to_owned(),
        HOME => "home".to_owned(),
        _ => format!("step {step}"),
    }
}

/// A move in words, such as "piece 1 from step 4 to step 9, capturing white 0".
pub fn describe_move(played: &Move) -> String {
    let players = played.position.players();
    let mut words = match (played.from, played.to) {
        (YARD, _) => format!("piece {} enters", played.piece),
        (from, YARD) => format!("piece {} from {} rebounds off a block to its yard", played.piece, place(from)),
        (from, to) => format!("piece {} from {} to {}", played.piece, place(from), place(to)),
    };
    let victims: Vec<String> =
        played.captures().map(|(seat, piece)| format!("{} {piece}", players.colour(seat))).collect();
    if !victims.is_empty() {
        words += &format!(", capturing {}", victims.join(" and "));
    }
    words
}

/// Why no piece can play `roll`.
pub fn describe_pass(position: &Position, roll: Roll) -> String {
    if position.sixes() == 2 && roll == Roll::SIX {
        return "the third six in a row is lost".to_owned();
    }
    let (rules, own) = (position.rules(), position.pieces(position.turn()));
    let none_out = own.iter().all(|&step| step == YARD || step == HOME);
    let could_enter = roll == Roll::SIX || rules.enter_on_one() && roll.get() == 1 || rules.free_entry() && none_out;
    let reason = |&step: &i8| match step {
        YARD if could_enter => "a block stands on the start square",
        YARD if rules.enter_on_one() => "entering takes a one or a six",
        YARD => "entering takes a six",
        _ if step + roll.get() as i8 > HOME => "home takes the exact roll",
        _ => "a block is in the way",
    };
    let mut reasons: Vec<&str> = own.iter().filter(|&&step| step != HOME).map(reason).collect();
    reasons.sort_unstable();
    reasons.dedup();
    reasons.join(", and ")
}
