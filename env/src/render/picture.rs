//! A position as shapes, from which both SVG and pixels are made.

use super::shapes::{Colour, Outline, Shape, hex};
use super::{Grid, Mark, Point};
use crate::Position;
use crate::board::MAX_SEATS;
use ndarray::Array3;

const INK: Colour = [0x2b, 0x2a, 0x33];
const PAPER: Colour = [0xfb, 0xf7, 0xee];
const LINE: Colour = [0xb9, 0xb1, 0xa0];
/// By arm: the colour of its pieces, and of its squares.
const COLOURS: [(Colour, Colour); MAX_SEATS] = [
    ([0xd6, 0x3a, 0x32], [0xf2, 0xb3, 0xab]),
    ([0x1f, 0x8f, 0x55], [0xa9, 0xdb, 0xb9]),
    ([0xff, 0xff, 0xff], [0xd8, 0xd5, 0xd0]),
    ([0x2b, 0x68, 0xd0], [0xad, 0xc8, 0xf2]),
    ([0xf2, 0xc2, 0x30], [0xf7, 0xe4, 0xa0]),
    ([0x80, 0x3f, 0xb8], [0xd3, 0xb9, 0xea]),
];
/// Half the width of a cell, less the line between two.
const HALF_CELL: f32 = 0.47;

struct Picture {
    grid: Grid,
    shapes: Vec<Shape>,
    /// Each piece's centre, radius and index.
    labels: Vec<(Point, f32, usize)>,
}

impl Picture {
    fn of(position: &Position) -> Self {
        let grid = Grid::of(position.rules(), position.players());
        let mut picture = Self { grid, shapes: Vec::new(), labels: Vec::new() };
        picture.board(position.layout().arm(position.turn()));
        let mut standing = Vec::new();
        for seat in 0..position.players().count() {
            let arm = position.layout().arm(seat);
            for (piece, &step) in position.pieces(seat).iter().enumerate() {
                standing.push((grid.spot(arm, step), grid.point(arm, piece, step), arm, piece));
            }
        }
        standing.sort_by_key(|&(spot, ..)| spot);
        for here in standing.chunk_by(|one, other| one.1 == other.1) {
            let (spread, radius) = if here.len() == 1 { (0.0, 0.42) } else { (0.22, 0.3) };
            for (index, &(_, (x, y), arm, piece)) in here.iter().enumerate() {
                let (sine, cosine) = (std::f32::consts::TAU * (index as f32 / here.len() as f32 + 0.625)).sin_cos();
                picture.piece((x + spread * cosine, y + spread * sine), radius, arm, piece);
            }
        }
        picture
    }

    /// The squares, without the pieces.
    fn board(&mut self, arm_to_move: usize) {
        let grid = self.grid;
        let squares = grid.squares;
        let middle = grid.size / 2.0;
        self.rectangle((middle, middle), (middle, middle), 0.0, LINE);
        for square in 0..squares.ring {
            let tilt = grid.tilt_of_arm(grid.ring_spot(square).arm);
            self.rectangle(grid.ring_point(square), (HALF_CELL, HALF_CELL), tilt, PAPER);
        }
        for (arm, (_, tint)) in COLOURS.into_iter().enumerate().take(squares.arms) {
            self.yard(arm, tint, arm == arm_to_move);
            for step in (squares.last_track_step + 1..=squares.last_step).chain([0]) {
                self.rectangle(grid.point(arm, 0, step), (HALF_CELL, HALF_CELL), grid.tilt(arm, step), tint);
            }
        }
        for square in 0..squares.ring {
            let centre = grid.ring_point(square);
            match Mark::on(&squares, square) {
                Some(Mark::Safe) => self.cross(centre, 0.28, grid.tilt_of_arm(grid.ring_spot(square).arm), LINE),
                Some(Mark::Globe) => self.globe(centre),
                Some(Mark::Star) => self.star(centre),
                None => {}
            }
        }
    }

    fn yard(&mut self, arm: usize, tint: Colour, has_turn: bool) {
        let (centre, room) = self.grid.yard_circle(arm);
        let scale = 1.0 - (0.5 - HALF_CELL) / room;
        let from_centre = |(x, y): Point| ((x - centre.0) * scale, (y - centre.1) * scale);
        self.polygon(centre, &Vec::from_iter(self.grid.yard(arm).into_iter().map(from_centre)), 0.0, tint);
        let radius = (room - 0.22).min(1.67);
        self.disc(centre, radius + if has_turn { 0.15 } else { 0.03 }, INK);
        self.disc(centre, radius, PAPER);
    }

    fn globe(&mut self, centre: Point) {
        self.disc(centre, 0.34, LINE);
        self.disc(centre, 0.28, PAPER);
        self.rectangle(centre, (0.3, 0.025), 0.0, LINE);
        self.rectangle(centre, (0.025, 0.3), 0.0, LINE);
    }

    /// Four points: what is left of a square between discs on its corners.
    fn star(&mut self, (x, y): Point) {
        const ARM: f32 = 0.235;
        self.rectangle((x, y), (ARM, ARM), 0.0, INK);
        for corner in [(x - ARM, y - ARM), (x + ARM, y - ARM), (x - ARM, y + ARM), (x + ARM, y + ARM)] {
            self.disc(corner, ARM - 0.005, PAPER);
        }
    }

    /// Red carries a dot, green a stripe, white a ring, blue a cross, yellow a triangle and purple a hollow diamond.
    fn piece(&mut self, centre: Point, radius: f32, arm: usize, piece: usize) {
        let (colour, _) = COLOURS[arm];
        let eighth_turn = std::f32::consts::FRAC_PI_4;
        self.disc(centre, radius, INK);
        self.disc(centre, radius * 0.9, colour);
        match arm {
            0 => self.disc(centre, radius * 0.3, PAPER),
            1 => self.rectangle(centre, (radius * 0.65, radius * 0.18), 0.0, PAPER),
            2 => {
                self.disc(centre, radius * 0.55, INK);
                self.disc(centre, radius * 0.35, colour);
            }
            3 => self.cross(centre, radius * 0.55, 0.0, PAPER),
            4 => {
                let corners = [(0.0, -0.62), (0.54, 0.31), (-0.54, 0.31)].map(|(x, y)| (x * radius, y * radius));
                self.polygon(centre, &corners, 0.0, INK);
            }
            _ => {
                self.rectangle(centre, (radius * 0.48, radius * 0.48), eighth_turn, PAPER);
                self.rectangle(centre, (radius * 0.26, radius * 0.26), eighth_turn, colour);
            }
        }
        self.labels.push((centre, radius, piece));
    }

    fn polygon(&mut self, centre: Point, corners: &[Point], tilt: f32, colour: Colour) {
        self.shapes.push(Shape { outline: Outline::polygon(centre, corners, tilt), colour });
    }

    /// It reaches so far `across` and `down` from its centre.
    fn rectangle(&mut self, centre: Point, (across, down): (f32, f32), tilt: f32, colour: Colour) {
        self.polygon(centre, &[(-across, -down), (across, -down), (across, down), (-across, down)], tilt, colour);
    }

    fn disc(&mut self, centre: Point, radius: f32, colour: Colour) {
        self.shapes.push(Shape { outline: Outline::Disc { centre, radius }, colour });
    }

    fn cross(&mut self, centre: Point, arm: f32, tilt: f32, colour: Colour) {
        self.rectangle(centre, (arm, arm / 3.5), tilt, colour);
        self.rectangle(centre, (arm / 3.5, arm), tilt, colour);
    }
}

/// The position as an SVG picture, each piece numbered and a heavy ring round the yard of the side to move.
pub fn svg(position: &Position) -> String {
    let Picture { grid, shapes, labels } = Picture::of(position);
    let size = grid.size;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size} {size}" width="420" height="420" role="img">"#
    );
    let turn = position.layout().colour(position.turn());
    let state = if position.is_over() { "has finished" } else { "to move" };
    svg += &format!("<title>Ludo position, {turn} {state}</title>");
    svg.extend(shapes.iter().map(Shape::svg));
    svg += &format!(r#"<g font-family="sans-serif" font-size=".3" text-anchor="middle" fill="{}">"#, hex(PAPER));
    for ((x, y), radius, piece) in labels {
        let (x, y) = (x + 0.75 * radius, y + 0.75 * radius);
        svg += &Shape { outline: Outline::Disc { centre: (x, y), radius: 0.16 }, colour: INK }.svg();
        svg += &format!(r#"<text x="{x:.2}" y="{:.2}">{piece}</text>"#, y + 0.1);
    }
    svg + "</g></svg>"
}

/// The position as `[480, 480, 3]` RGB pixels.
pub fn pixels(position: &Position) -> Array3<u8> {
    const SIDE: usize = 480;
    let Picture { grid, shapes, .. } = Picture::of(position);
    let mut image = Array3::zeros((SIDE, SIDE, 3));
    shapes.iter().for_each(|shape| shape.paint(&mut image, SIDE as f32 / grid.size));
    image
}
