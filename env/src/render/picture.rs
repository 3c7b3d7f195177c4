//! The board as rectangles and discs, from which both SVG and pixels are made.

use super::{Grid, Mark};
use crate::Position;
use crate::board::YARD;
use ndarray::Array3;
use std::fmt::Write;

type Colour = [u8; 3];

const INK: Colour = [0x2b, 0x2a, 0x33];
const PAPER: Colour = [0xfb, 0xf7, 0xee];
const LINE: Colour = [0xb9, 0xb1, 0xa0];
const PIECE: [Colour; 4] = [[0xd6, 0x3a, 0x32], [0x1f, 0x8f, 0x55], [0xff, 0xff, 0xff], [0x2b, 0x68, 0xd0]];
const TINT: [Colour; 4] = [[0xf2, 0xb3, 0xab], [0xa9, 0xdb, 0xb9], [0xd8, 0xd5, 0xd0], [0xad, 0xc8, 0xf2]];

/// A shape around a centre, in cells from the top left.
#[derive(Clone, Copy)]
struct Shape {
    centre: (f32, f32),
    /// Half the width and half the height.
    half: (f32, f32),
    is_disc: bool,
    colour: Colour,
}

#[derive(Default)]
struct Picture {
    shapes: Vec<Shape>,
    /// Each piece's centre, radius and index.
    labels: Vec<((f32, f32), f32, usize)>,
}

fn centre((row, column): (usize, usize)) -> (f32, f32) {
    (column as f32 + 0.5, row as f32 + 0.5)
}

impl Picture {
    fn of(position: &Position) -> Self {
        let mut picture = Self::default();
        picture.board(position);
        let grid = Grid::of(position.rules());
        let pieces = |seat| {
            let corner = position.layout().quarter(seat);
            position
                .pieces(seat)
                .iter()
                .enumerate()
                .map(move |(piece, &step)| (grid.cell(corner, piece, step), corner, piece))
        };
        let mut standing: Vec<_> = (0..position.players().count()).flat_map(pieces).collect();
        standing.sort_unstable();
        for here in standing.chunk_by(|a, b| a.0 == b.0) {
            let (spread, radius) = if here.len() == 1 { (0.0, 0.42) } else { (0.22, 0.3) };
            for (index, &(place, corner, piece)) in here.iter().enumerate() {
                let (sine, cosine) = (std::f32::consts::TAU * (index as f32 / here.len() as f32 + 0.625)).sin_cos();
                picture.piece(
                    (centre(place).0 + spread * cosine, centre(place).1 + spread * sine),
                    radius,
                    corner,
                    piece,
                );
            }
        }
        picture
    }

    /// The squares, without the pieces.
    fn board(&mut self, position: &Position) {
        let squares = position.layout().squares();
        let grid = Grid::of(position.rules());
        let middle = grid.size as f32 / 2.0;
        let half_yard = grid.yard_size() as f32 / 2.0 - 0.03;
        self.rectangle((middle, middle), (middle, middle), LINE);
        (0..squares.ring).for_each(|square| self.rectangle(centre(grid.ring_cell(square)), (0.47, 0.47), PAPER));
        for (corner, tint) in TINT.into_iter().enumerate() {
            let (a, b) = (centre(grid.cell(corner, 0, YARD)), centre(grid.cell(corner, 3, YARD)));
            let yard = (a.0.midpoint(b.0), a.1.midpoint(b.1));
            let has_turn = corner == position.layout().quarter(position.turn());
            self.rectangle(yard, (half_yard, half_yard), tint);
            self.disc(yard, if has_turn { 1.82 } else { 1.7 }, INK);
            self.disc(yard, 1.67, PAPER);
            for step in (squares.last_track_step + 1..=squares.last_step).chain([0]) {
                self.rectangle(centre(grid.cell(corner, 0, step)), (0.47, 0.47), tint);
            }
        }
        for square in 0..squares.ring {
            let at = centre(grid.ring_cell(square));
            match Mark::on(position.rules(), square) {
                Some(Mark::Safe) => self.cross(at, 0.28, LINE),
                Some(Mark::Globe) => self.globe(at),
                Some(Mark::Star) => self.star(at),
                None => {}
            }
        }
    }

    fn globe(&mut self, centre: (f32, f32)) {
        self.disc(centre, 0.34, LINE);
        self.disc(centre, 0.28, PAPER);
        self.rectangle(centre, (0.3, 0.025), LINE);
        self.rectangle(centre, (0.025, 0.3), LINE);
    }

    /// Four points: what is left of a square between discs on its corners.
    fn star(&mut self, (x, y): (f32, f32)) {
        const ARM: f32 = 0.235;
        self.rectangle((x, y), (ARM, ARM), INK);
        for corner in [(x - ARM, y - ARM), (x + ARM, y - ARM), (x - ARM, y + ARM), (x + ARM, y + ARM)] {
            self.disc(corner, ARM - 0.005, PAPER);
        }
    }

    fn rectangle(&mut self, centre: (f32, f32), half: (f32, f32), colour: Colour) {
        self.shapes.push(Shape { centre, half, is_disc: false, colour });
    }

    fn disc(&mut self, centre: (f32, f32), radius: f32, colour: Colour) {
        self.shapes.push(Shape { centre, half: (radius, radius), is_disc: true, colour });
    }

    fn cross(&mut self, centre: (f32, f32), arm: f32, colour: Colour) {
        self.rectangle(centre, (arm, arm / 3.5), colour);
        self.rectangle(centre, (arm / 3.5, arm), colour);
    }

    /// Red carries a dot, green a stripe, white a ring and blue a cross.
    fn piece(&mut self, centre: (f32, f32), radius: f32, corner: usize, piece: usize) {
        self.disc(centre, radius, INK);
        self.disc(centre, radius * 0.9, PIECE[corner]);
        match corner {
            0 => self.disc(centre, radius * 0.3, PAPER),
            1 => self.rectangle(centre, (radius * 0.65, radius * 0.18), PAPER),
            2 => {
                self.disc(centre, radius * 0.55, INK);
                self.disc(centre, radius * 0.35, PIECE[corner]);
            }
            _ => self.cross(centre, radius * 0.55, PAPER),
        }
        self.labels.push((centre, radius, piece));
    }
}

/// The position as an SVG picture, each piece numbered and a heavy ring round the yard of the side to move.
pub fn svg(position: &Position) -> String {
    let (picture, hex) =
        (Picture::of(position), |[red, green, blue]: Colour| format!("#{red:02x}{green:02x}{blue:02x}"));
    let size = Grid::of(position.rules()).size;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size} {size}" width="420" height="420" role="img">"#
    );
    let turn = position.layout().colour(position.turn());
    svg += &format!(
        "<title>Ludo position, {turn} {}</title>",
        if position.is_over() { "has finished" } else { "to move" }
    );
    for Shape { centre: (x, y), half: (across, down), is_disc, colour } in picture.shapes {
        let (fill, left, top) = (hex(colour), x - across, y - down);
        let _ = match is_disc {
            true => write!(svg, r#"<circle cx="{x:.2}" cy="{y:.2}" r="{across:.2}" fill="{fill}"/>"#),
            false => write!(
                svg,
                r#"<rect x="{left:.2}" y="{top:.2}" width="{:.2}" height="{:.2}" fill="{fill}"/>"#,
                2.0 * across,
                2.0 * down
            ),
        };
    }
    let _ = write!(svg, r#"<g font-family="sans-serif" font-size=".3" text-anchor="middle" fill="{}">"#, hex(PAPER));
    for ((x, y), radius, piece) in picture.labels {
        let (x, y) = (x + 0.75 * radius, y + 0.75 * radius);
        let _ = write!(
            svg,
            r#"<circle cx="{x:.2}" cy="{y:.2}" r=".16" fill="{}"/><text x="{x:.2}" y="{:.2}">{piece}</text>"#,
            hex(INK),
            y + 0.1
        );
    }
    svg + "</g></svg>"
}

/// The position as `[480, 480, 3]` RGB pixels.
pub fn pixels(position: &Position) -> Array3<u8> {
    let side = 480;
    let cell = side as f32 / Grid::of(position.rules()).size as f32;
    let mut image = Array3::zeros((side, side, 3));
    for Shape { centre, half, is_disc, colour } in Picture::of(position).shapes {
        let span = |middle: f32, half: f32| {
            ((middle - half) * cell).round() as usize..side.min(((middle + half) * cell).round() as usize)
        };
        let gap = |pixel: usize, middle: f32| (pixel as f32 + 0.5) / cell - middle;
        for row in span(centre.1, half.1) {
            for column in span(centre.0, half.0)
                .filter(|&column| !is_disc || gap(column, centre.0).hypot(gap(row, centre.1)) <= half.0)
            {
                (0..3).for_each(|channel| image[[row, column, channel]] = colour[channel]);
            }
        }
    }
    image
}
