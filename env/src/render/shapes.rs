//! Plain shapes, as SVG and as pixels.

use super::Point;
use ndarray::Array3;

pub(super) type Colour = [u8; 3];

pub(super) enum Outline {
    Disc {
        centre: Point,
        radius: f32,
    },
    /// It must be convex.
    Polygon(Vec<Point>),
}

pub(super) struct Shape {
    pub outline: Outline,
    pub colour: Colour,
}

pub(super) fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Outline {
    /// `corners`, which are given from `centre`, turned clockwise by `tilt`.
    pub(super) fn polygon(centre: Point, corners: &[Point], tilt: f32) -> Self {
        let (sine, cosine) = tilt.sin_cos();
        let place = |&(x, y): &Point| (centre.0 + x * cosine - y * sine, centre.1 + x * sine + y * cosine);
        Self::Polygon(corners.iter().map(place).collect())
    }

    /// The top left and the bottom right of a box round it.
    fn bounds(&self) -> (Point, Point) {
        match self {
            &Self::Disc { centre: (x, y), radius } => ((x - radius, y - radius), (x + radius, y + radius)),
            Self::Polygon(corners) => corners.iter().fold((corners[0], corners[0]), |(low, high), &(x, y)| {
                ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)))
            }),
        }
    }

    fn contains(&self, (x, y): Point) -> bool {
        match self {
            Self::Disc { centre, radius } => (x - centre.0).hypot(y - centre.1) <= *radius,
            Self::Polygon(corners) => {
                let sides = corners.iter().zip(corners.iter().cycle().skip(1));
                let mut turns =
                    sides.map(|(one, next)| (next.0 - one.0) * (y - one.1) - (next.1 - one.1) * (x - one.0));
                turns.clone().all(|turn| turn >= 0.0) || turns.all(|turn| turn <= 0.0)
            }
        }
    }
}

impl Shape {
    pub(super) fn svg(&self) -> String {
        let fill = hex(self.colour);
        match &self.outline {
            Outline::Disc { centre: (x, y), radius } => {
                format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{fill}"/>"#)
            }
            Outline::Polygon(corners) => {
                let points = Vec::from_iter(corners.iter().map(|(x, y)| format!("{x:.2},{y:.2}")));
                format!(r#"<polygon points="{}" fill="{fill}"/>"#, points.join(" "))
            }
        }
    }

    /// Paints it on a square `image`, in which a cell is so many `pixels` wide.
    pub(super) fn paint(&self, image: &mut Array3<u8>, pixels: f32) {
        let side = image.shape()[0];
        let span = |low: f32, high: f32| (low * pixels) as usize..side.min((high * pixels).ceil() as usize);
        let middle = |pixel: usize| (pixel as f32 + 0.5) / pixels;
        let (low, high) = self.outline.bounds();
        for row in span(low.1, high.1) {
            for column in span(low.0, high.0).filter(|&column| self.outline.contains((middle(column), middle(row)))) {
                (0..3).for_each(|channel| image[[row, column, channel]] = self.colour[channel]);
            }
        }
    }
}
