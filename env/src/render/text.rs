//! The board in plain text.

use super::words::place;
use super::{Grid, Mark};
use crate::board::YARD;
use crate::{Position, StateField};

const LETTERS: [char; 4] = ['R', 'G', 'W', 'B'];
const ANSI_COLOURS: [&str; 4] = ["31", "32", "1", "34"];

/// The board, with each side's steps beside it. `R02` is red's pieces 0 and 2; `*` is a safe square, `o` a globe
/// and `+` a star.
pub fn text(position: &Position, in_colour: bool) -> String {
    let players = position.players();
    let layout = position.layout();
    let squares = layout.squares();
    let board = Grid::of(position.rules());
    let paint = |corner: usize, text: String| {
        if in_colour { format!("\x1b[{}m{text}\x1b[0m", ANSI_COLOURS[corner]) } else { text }
    };
    let mut grid = vec![vec!["    ".to_owned(); board.size]; board.size];
    let mut put = |(row, column): (usize, usize), text: String| grid[row][column] = text;
    for square in 0..squares.ring {
        let sign = match Mark::on(position.rules(), square) {
            Some(Mark::Safe) => '*',
            Some(Mark::Globe) => 'o',
            Some(Mark::Star) => '+',
            None => '.',
        };
        put(board.ring_cell(square), format!(" {sign}  "));
    }
    let mut standing: Vec<((usize, usize), usize, usize)> = Vec::new();
    for seat in 0..players.count() {
        let corner = layout.quarter(seat);
        let arrow = ['^', '>', 'v', '<'][corner];
        let safety = if position.rules().is_safe_step(0) { '*' } else { ' ' };
        put(board.cell(corner, 0, 0), paint(corner, format!(" {arrow}{safety} ")));
        for step in squares.last_track_step + 1..=squares.last_step {
            let sign = if step >= squares.goal { '#' } else { LETTERS[corner].to_ascii_lowercase() };
            put(board.cell(corner, 0, step), paint(corner, format!(" {sign}  ")));
        }
        for (piece, &step) in position.pieces(seat).iter().enumerate() {
            put(board.cell(corner, piece, YARD), paint(corner, "( ) ".to_owned()));
            standing.push((board.cell(corner, piece, step), corner, piece));
        }
    }
    standing.sort_unstable();
    for here in standing.chunk_by(|a, b| a.0 == b.0) {
        let (place, corner, _) = here[0];
        let mut sides: Vec<char> = here.iter().map(|&(_, corner, _)| LETTERS[corner]).collect();
        sides.dedup();
        let pieces: String =
            if here.len() == 4 { "x4".to_owned() } else { here.iter().map(|(.., piece)| piece.to_string()).collect() };
        match sides[..] {
            [letter] => put(place, paint(corner, format!("{letter}{pieces:<3}"))),
            _ => put(place, format!("{:<4}", String::from_iter(sides))),
        }
    }
    let mut lines: Vec<String> = grid.iter().map(|row| row.concat().trim_end().to_owned()).collect();
    lines.push(String::new());
    for seat in 0..players.count() {
        let steps = position.pieces(seat).iter().enumerate();
        let places = steps.map(|(piece, &step)| format!("{piece}: {:<7}", place(step)));
        let marks = StateField::ALL.iter().filter(|field| field.is_per_seat && field.of(position, seat) != 0);
        let about = Vec::from_iter(places.chain(marks.map(|mark| mark.name.replace('_', " ")))).join("  ");
        let marker = if seat == position.turn() && !position.is_over() { '>' } else { ' ' };
        let colour = paint(layout.quarter(seat), format!("{:<6}", layout.colour(seat)));
        lines.push(format!("{marker} {colour} {}", about.trim_end()));
    }
    lines.join("\n") + "\n"
}
