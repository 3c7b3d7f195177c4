//! The board in plain text.

use super::words::place;
use super::{Grid, Mark};
use crate::Position;
use crate::board::YARD;

const LETTERS: [char; 4] = ['R', 'G', 'W', 'B'];
const ANSI_COLOURS: [&str; 4] = ["31", "32", "1", "34"];

/// The board, with each side's steps beside it. `R02` is red's pieces 0 and 2; `*` is a safe square, `o` a globe
/// and `+` a star.
pub fn text(position: &Position, in_colour: bool) -> String {
    let players = position.players();
    let layout = position.layout();
    let squares = layout.squares();
    let board = Grid::of(position.rules().board());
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
        put(
            board.cell(corner, 0, 0),
            paint(
                corner,
                format!(
                    " {}{} ",
                    ['^', '>', 'v', '<'][corner],
                    if position.rules().is_safe_step(0) { '*' } else { ' ' }
                ),
            ),
        );
        for step in squares.last_track_step + 1..=squares.last_step {
            put(
                board.cell(corner, 0, step),
                paint(
                    corner,
                    format!(" {}  ", if step >= squares.goal { '#' } else { LETTERS[corner].to_ascii_lowercase() }),
                ),
            );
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
            paint(layout.quarter(seat), format!("{:<6}", layout.colour(seat))),
            places.join("  ").trim_end()
        ));
    }
    lines.join("\n") + "\n"
}
