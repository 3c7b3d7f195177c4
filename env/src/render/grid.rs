//! Where each square of a board lies, worked out from the board's numbers.
//!
//! A board is some arms round a centre. An arm is three lanes of cells: pieces come out along one, cross the tip, and go
//! back in along another, with the arm's own column between the two.

use crate::board::{FEWEST_ARMS, YARD};
use crate::{Players, Rules, Squares};
use std::f32::consts::TAU;

/// The lanes of an arm.
const INWARD: i8 = -1;
const MIDDLE: i8 = 0;
const OUTWARD: i8 = 1;
/// A triangular yard with shorter sides has no room for four pieces.
const SHORTEST_TRIANGLE: f32 = 5.0;

/// Across and down from the top left, in cells.
pub type Point = (f32, f32);

/// A cell of an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub arm: usize,
    pub lane: i8,
    /// 0 for the row nearest the centre, and −1 for one in the centre itself.
    pub rank: i8,
}

/// A board as a plane figure. Red's arm, number 0, points down. With four arms every cell lies on a square grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The board.
    pub squares: Squares,
    /// The width and the height of the figure, in cells.
    pub size: f32,
    /// The cells along a lane.
    pub(super) arm_length: i8,
    is_anticlockwise: bool,
}

impl Grid {
    /// That of the board on which `players` play `rules`.
    pub fn of(rules: Rules, players: Players) -> Self {
        let squares = rules.squares(players);
        let arm_length = (squares.arm - 1) / 2;
        let mut grid = Self { squares, size: 0.0, arm_length, is_anticlockwise: rules.is_parchis() };
        let tip = grid.inner_radius() + f32::from(arm_length);
        let outline =
            |arm| [grid.yard(arm), vec![grid.turned((-1.5, tip), arm), grid.turned((1.5, tip), arm)]].concat();
        let reach = (0..squares.arms).flat_map(outline).fold(0.0, |reach, (x, y)| x.abs().max(y.abs()).max(reach));
        grid.size = 2.0 * reach;
        grid
    }

    /// The centre of a piece of `arm` at `step`. Its index picks its place in the yard.
    pub fn point(&self, arm: usize, piece: usize, step: i8) -> Point {
        match self.spot(arm, step) {
            Some(spot) => self.centre(spot),
            None => {
                let ((x, y), _) = self.circle_in_yard();
                self.turned((x - 0.5 + (piece % 2) as f32, y - 0.5 + (piece / 2) as f32), arm)
            }
        }
    }

    /// The centre of a square of the ring.
    pub fn ring_point(&self, square: i8) -> Point {
        self.centre(self.ring_spot(square))
    }

    /// How far the cell of `arm`'s `step` is turned clockwise, in radians.
    pub fn tilt(&self, arm: usize, step: i8) -> f32 {
        self.tilt_of_arm(self.spot(arm, step).map_or(arm, |spot| spot.arm))
    }

    /// The corners of `arm`'s yard, which lies between it and the next arm: a square, or with more arms a triangle.
    pub fn yard(&self, arm: usize) -> Vec<Point> {
        self.yard_corners().into_iter().map(|corner| self.turned(corner, arm)).collect()
    }

    /// The centre and the radius of the largest circle in that yard.
    pub fn yard_circle(&self, arm: usize) -> (Point, f32) {
        let (centre, radius) = self.circle_in_yard();
        (self.turned(centre, arm), radius)
    }

    /// The cell of `arm`'s `step`, unless that is its yard.
    pub(super) fn spot(&self, arm: usize, step: i8) -> Option<Spot> {
        let squares = &self.squares;
        if squares.on_track(step) {
            let square = (arm * squares.arm as usize + squares.after_start(step) as usize) % squares.ring as usize;
            return Some(self.ring_spot(square as i8));
        }
        (step != YARD).then(|| Spot { arm, lane: MIDDLE, rank: self.arm_length - 1 - (step - squares.last_track_step) })
    }

    pub(super) fn ring_spot(&self, square: i8) -> Spot {
        let Squares { arms, arm, ring, last_track_step, .. } = self.squares;
        // Counted from the outer end of red's inward lane, which is just after its last track step.
        let place = square + (ring - 1 - last_track_step);
        let own = (place / arm) as usize % arms;
        let next = (own + 1) % arms;
        // The German board has a further square in the corner between two arms.
        let inward_cells = arm - 1 - self.arm_length;
        match place % arm {
            along if along < inward_cells => Spot { arm: own, lane: INWARD, rank: self.arm_length - 1 - along },
            along if along < arm - 1 => Spot { arm: next, lane: OUTWARD, rank: along - inward_cells },
            _ => Spot { arm: next, lane: MIDDLE, rank: self.arm_length - 1 },
        }
    }

    pub(super) fn centre(&self, Spot { arm, lane, rank }: Spot) -> Point {
        self.turned((lane.into(), self.inner_radius() + f32::from(rank) + 0.5), arm)
    }

    pub(super) fn tilt_of_arm(&self, arm: usize) -> f32 {
        let angle = TAU * arm as f32 / self.squares.arms as f32;
        if self.is_anticlockwise { -angle } else { angle }
    }

    /// The sine and the cosine of the angle between two arms. Computing them would add 3 KB to the WebAssembly module.
    fn between_arms(&self) -> (f32, f32) {
        match self.squares.arms {
            FEWEST_ARMS => (1.0, 0.0),
            5 => (0.951_056_5, 0.309_017),
            _ => (0.866_025_4, 0.5),
        }
    }

    /// How far from the point of that angle a circle of this `radius` touches its two sides.
    fn touching_distance(&self, radius: f32) -> f32 {
        let (sine, cosine) = self.between_arms();
        radius * (1.0 + cosine) / sine
    }

    /// From the centre to where an arm begins. Neighbouring arms just touch there.
    fn inner_radius(&self) -> f32 {
        self.touching_distance(1.5)
    }

    /// Red's, from the centre of the board.
    fn yard_corners(&self) -> Vec<Point> {
        let is_square = self.squares.arms == FEWEST_ARMS;
        let side = if is_square { self.arm_length.into() } else { SHORTEST_TRIANGLE.max(self.arm_length.into()) };
        let (sine, cosine) = self.between_arms();
        let (x, y) = (-1.5, self.inner_radius());
        let along_next = (x - side * sine, y + side * cosine);
        let far_corner = is_square.then_some((along_next.0, y + side));
        [(x, y), (x, y + side)].into_iter().chain(far_corner).chain([along_next]).collect()
    }

    /// A square and a triangle both have a circle that touches every side. Its radius is twice the area over the perimeter.
    fn circle_in_yard(&self) -> (Point, f32) {
        let corners = self.yard_corners();
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        let double_area: f32 = sides().map(|(one, next)| one.0 * next.1 - one.1 * next.0).sum();
        let perimeter: f32 = sides().map(|(one, next)| (one.0 - next.0).hypot(one.1 - next.1)).sum();
        let radius = double_area.abs() / perimeter;
        let (x, y) = corners[0];
        ((x - radius, y + self.touching_distance(radius)), radius)
    }

    /// A point that is given from the centre for red's arm, for another `arm`.
    fn turned(&self, point: Point, arm: usize) -> Point {
        let (sine, cosine) = self.between_arms();
        let (x, y) = (0..arm).fold(point, |(x, y), _| (x * cosine - y * sine, x * sine + y * cosine));
        let x = if self.is_anticlockwise { -x } else { x };
        // Rounded, so that the cells of four arms come out whole.
        let from_edge = |number: f32| ((number + self.size / 2.0) * 1024.0).round() / 1024.0;
        (from_edge(x), from_edge(y))
    }
}
