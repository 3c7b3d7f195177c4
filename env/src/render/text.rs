//! The board in plain text.

use super::grid::Spot;
use super::words::place;
use super::{Grid, Mark, Point};
use crate::board::{FEWEST_ARMS, MAX_SEATS, YARD};
use crate::{Holds, Position, StateField};
use std::collections::BTreeMap;

const LETTERS: [char; MAX_SEATS] = ['R', 'G', 'W', 'B', 'Y', 'P'];
const ANSI_COLOURS: [&str; MAX_SEATS] = ["31", "32", "1", "34", "33", "35"];
/// The letters in a cell.
const WIDTH: usize = 4;

/// A line, and the place of a cell's first letter in it.
type Cell = (usize, usize);

/// Text cannot be tilted, so more than four arms stand side by side, each above its yard. Pieces then go up an arm's right
/// lane, and come down the left lane of the next.
struct Cells(Grid);

impl Cells {
    fn is_cross(&self) -> bool {
        self.0.squares.arms == FEWEST_ARMS
    }

    fn of_spot(&self, spot: Spot) -> Cell {
        if self.is_cross() {
            return of_point(self.0.centre(spot));
        }
        ((spot.rank + 1) as usize, spot.arm * (3 * WIDTH + 1) + (1 - spot.lane) as usize * WIDTH)
    }

    fn of_piece(&self, arm: usize, piece: usize, step: i8) -> Cell {
        match self.0.spot(arm, step) {
            Some(spot) => self.of_spot(spot),
            // The four places of a yard may lie on the lines between cells.
            None if self.is_cross() => of_point(self.0.point(arm, piece, YARD)),
            None => {
                self.of_spot(Spot { arm, lane: -((piece % 2) as i8), rank: self.0.arm_length + 1 + (piece / 2) as i8 })
            }
        }
    }

    /// The way that a piece of `arm` leaves its start square.
    fn arrow(&self, arm: usize) -> char {
        let quarter_turns = (self.0.tilt_of_arm(arm) / std::f32::consts::FRAC_PI_2).round() as i32;
        if self.is_cross() { ['^', '>', 'v', '<'][quarter_turns.rem_euclid(4) as usize] } else { '^' }
    }
}

fn of_point((x, y): Point) -> Cell {
    (y as usize, x as usize * WIDTH)
}

fn paint(in_colour: bool, arm: usize, text: String) -> String {
    if in_colour { format!("\x1b[{}m{text}\x1b[0m", ANSI_COLOURS[arm]) } else { text }
}

/// The board, with each side's steps beside it. `R02` is red's pieces 0 and 2; `*` is a safe square, `o` a globe
/// and `+` a star.
pub fn text(position: &Position, in_colour: bool) -> String {
    let cells = Cells(Grid::of(position.rules(), position.players()));
    // Each cell's text, and the arm whose colour it has.
    let mut board = squares(position, &cells);
    board.extend(pieces(position, &cells));
    let mut lines = Vec::new();
    let mut column = 0;
    for ((line, start), (text, arm)) in board {
        if line >= lines.len() {
            lines.resize(line + 1, String::new());
            column = 0;
        }
        lines[line] += &" ".repeat(start - column);
        column = start + text.len();
        lines[line] += &arm.map_or(text.clone(), |arm| paint(in_colour, arm, text));
    }
    lines.push(String::new());
    lines.extend((0..position.players().count()).map(|seat| side_line(position, seat, in_colour)));
    lines.join("\n") + "\n"
}

fn squares(position: &Position, cells: &Cells) -> BTreeMap<Cell, (String, Option<usize>)> {
    let squares = position.squares();
    let mut board = BTreeMap::new();
    for square in 0..squares.ring {
        let sign = match Mark::on(&squares, square) {
            Some(Mark::Safe) => '*',
            Some(Mark::Globe) => 'o',
            Some(Mark::Star) => '+',
            None => '.',
        };
        board.insert(cells.of_spot(cells.0.ring_spot(square)), (format!(" {sign}"), None));
    }
    for arm in (0..position.players().count()).map(|seat| position.layout().arm(seat)) {
        let mut put = |piece, step, text| board.insert(cells.of_piece(arm, piece, step), (text, Some(arm)));
        put(0, 0, format!(" {}{}", cells.arrow(arm), if squares.is_safe(0) { "*" } else { "" }));
        for step in squares.last_track_step + 1..=squares.last_step {
            put(0, step, format!(" {}", if step >= squares.goal { '#' } else { LETTERS[arm].to_ascii_lowercase() }));
        }
        for piece in 0..position.rules().pieces() {
            put(piece, YARD, "( )".to_owned());
        }
    }
    board
}

fn pieces(position: &Position, cells: &Cells) -> Vec<(Cell, (String, Option<usize>))> {
    let mut standing = BTreeMap::<Cell, Vec<(usize, usize)>>::new();
    for seat in 0..position.players().count() {
        let arm = position.layout().arm(seat);
        for (piece, &step) in position.pieces(seat).iter().enumerate() {
            standing.entry(cells.of_piece(arm, piece, step)).or_default().push((arm, piece));
        }
    }
    let shown = |here: Vec<(usize, usize)>| {
        let mut arms = Vec::from_iter(here.iter().map(|&(arm, _)| arm));
        arms.dedup();
        let indices = String::from_iter(here.iter().map(|(_, piece)| piece.to_string()));
        match arms[..] {
            [arm] if here.len() == WIDTH => (format!("{}x4", LETTERS[arm]), Some(arm)),
            [arm] => (format!("{}{indices}", LETTERS[arm]), Some(arm)),
            // The lines below the board say who they are.
            _ if arms.len() > WIDTH => (format!("x{}", here.len()), None),
            _ => (arms.iter().map(|&arm| LETTERS[arm]).collect(), None),
        }
    };
    standing.into_iter().map(|(cell, here)| (cell, shown(here))).collect()
}

fn side_line(position: &Position, seat: usize, in_colour: bool) -> String {
    let layout = position.layout();
    let steps = position.pieces(seat).iter().enumerate();
    let places = steps.map(|(piece, &step)| format!("{piece}: {:<7}", place(&layout.squares(), step)));
    let marks = StateField::ALL.iter().filter(|field| field.holds == Holds::Mark && field.of(position, seat) != 0);
    let is_to_move = seat == position.turn() && !position.is_over();
    let bonus = position.bonus().filter(|_| is_to_move).map(|bonus| format!("bonus {bonus}"));
    let about = Vec::from_iter(places.chain(marks.map(|mark| mark.name.replace('_', " "))).chain(bonus)).join("  ");
    let colour = paint(in_colour, layout.arm(seat), format!("{:<6}", layout.colour(seat)));
    format!("{} {colour} {}", if is_to_move { '>' } else { ' ' }, about.trim_end())
}
