//! Strength as a picture: against games, and against CPU time.

use serde::Serialize;
use std::ops::Range;

/// In points, so that the picture fills the width of a two-column page and its type is that of a caption.
const WIDTH: f64 = 500.0;
const FONT_SIZE: f64 = 9.0;
/// Each panel's left and right edge.
const PANELS: [Range<f64>; 2] = [44.0..256.0, 276.0..488.0];
/// Their bottom and top.
const VERTICAL: Range<f64> = 170.0..8.0;
const TICK_LENGTH: f64 = 3.0;
/// Where the legend's first line stands, and how far the next is below.
const LEGEND_TOP: f64 = 218.0;
const LEGEND_LINE: f64 = 13.0;
/// The line in front of a group's name.
const KEY_LENGTH: f64 = 24.0;
/// A generous mean, from which the room for a name is guessed.
const LETTER_WIDTH: f64 = 0.56 * FONT_SIZE;
const LONGEST_NAME: usize = 80;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
/// They tell lines apart in a grey print, and beyond seven groups.
const DASHES: [&str; 5] = ["none", "5 2", "1.5 1.5", "6 2 1.5 2", "10 3"];

/// A luck-adjusted win rate with its 95% interval, after so much training.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Point {
    pub trained_games: Option<u64>,
    pub cpu_seconds: Option<f64>,
    pub win_rate: f64,
    pub interval: [f64; 2],
}

/// How training is counted along one panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cost {
    Games,
    CpuSeconds,
}

impl Cost {
    pub(crate) const BOTH: [Self; 2] = [Self::Games, Self::CpuSeconds];

    pub(crate) fn of(self, point: &Point) -> Option<f64> {
        match self {
            Self::Games => point.trained_games.map(|games| games as f64),
            Self::CpuSeconds => point.cpu_seconds,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Games => "Games trained",
            Self::CpuSeconds => "CPU time (s)",
        }
    }
}

pub(crate) struct Plot<'a> {
    pub opponent: &'a str,
    /// A line below the legend, on what the bands are.
    pub note: String,
    pub curves: Vec<Curve<'a>>,
}

/// A line with its band in each panel.
pub(crate) struct Curve<'a> {
    pub name: String,
    /// For each [`Cost`]. A point that lacks it is left out.
    pub points: [&'a [Point]; 2],
}

/// A range of values in round steps, laid along some pixels.
struct Axis {
    ticks: Vec<f64>,
    pixels: Range<f64>,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, pixels: Range<f64>) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low < high { (low, high) } else { (0.0, 1.0) };
        let power = 10f64.powf(((high - low) / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|step| (high - low) / step <= 6.0);
        let step = step.unwrap_or(10.0 * power);
        let ticks =
            ((low / step).floor() as i64..=(high / step).ceil() as i64).map(|tick| tick as f64 * step).collect();
        Self { ticks, pixels }
    }

    fn pixel(&self, value: f64) -> f64 {
        let share = (value - self.ticks[0]) / (self.ticks[self.ticks.len() - 1] - self.ticks[0]);
        self.pixels.start + share * (self.pixels.end - self.pixels.start)
    }
}

fn tick_label(value: f64) -> String {
    let (unit, size) = [("M", 1e6), ("k", 1e3)].into_iter().find(|(_, size)| value >= *size).unwrap_or(("", 1.0));
    // Rounding drops what the steps' binary fractions add.
    format!("{}{unit}", (value / size * 1e4).round() / 1e4)
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let words = words.replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{words}</text>"#)
}

fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], attributes: &str) -> String {
    format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" {attributes}/>"#)
}

fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

/// That of the curve of this `index`.
fn stroke(index: usize) -> String {
    format!(r#"stroke="{}" stroke-width="1.3" stroke-dasharray="{}""#, colour(index), DASHES[index % DASHES.len()])
}

const CENTRED: &str = r#"text-anchor="middle""#;
const AXIS: &str = r#"stroke="black" stroke-width="0.6""#;
const GRID: &str = r##"stroke="#e4e4e4" stroke-width="0.5""##;

impl Plot<'_> {
    pub(crate) fn to_svg(&self) -> String {
        let rates = self.curves.iter().flat_map(|curve| curve.points).flatten().flat_map(|point| point.interval);
        let up = Axis::new(rates.map(|rate| 100.0 * rate), VERTICAL);
        let (legend, last_line) = self.legend();
        let height = last_line + LEGEND_LINE + 6.0;
        let middle = (VERTICAL.start + VERTICAL.end) / 2.0;
        let upright = format!(r#"{CENTRED} transform="translate(11 {middle}) rotate(-90)""#);
        let mut parts = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}pt" height="{height}pt" viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}">"#
            ),
            r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
            text(0.0, 0.0, &upright, &format!("Wins against {} (%)", shortened(self.opponent, 20))),
        ];
        for &tick in &up.ticks {
            parts.push(text(PANELS[0].start - 6.0, up.pixel(tick) + 3.0, r#"text-anchor="end""#, &tick_label(tick)));
        }
        parts.extend((0..PANELS.len()).flat_map(|panel| self.panel(panel, &up)));
        parts.extend(legend);
        parts.push(text(PANELS[0].start, last_line + LEGEND_LINE, r##"fill="#555" font-size="8""##, &self.note));
        parts.join("\n") + "\n</svg>\n"
    }

    /// Its parts, and where its last line stands.
    fn legend(&self) -> (Vec<String>, f64) {
        let mut parts = Vec::new();
        let mut x = PANELS[0].start;
        let mut y = LEGEND_TOP;
        for (index, curve) in self.curves.iter().enumerate() {
            let name = shortened(&curve.name, LONGEST_NAME);
            let width = KEY_LENGTH + 5.0 + LETTER_WIDTH * name.chars().count() as f64;
            if index > 0 && x + width > WIDTH {
                x = PANELS[0].start;
                y += LEGEND_LINE;
            }
            parts.push(line([x, y - 3.0], [x + KEY_LENGTH, y - 3.0], &stroke(index)));
            parts.push(text(x + KEY_LENGTH + 5.0, y, "", &name));
            x += width + 10.0;
        }
        (parts, y)
    }

    fn panel(&self, panel: usize, up: &Axis) -> Vec<String> {
        let cost = Cost::BOTH[panel];
        let Range { start: left, end: right } = PANELS[panel];
        let Range { start: bottom, end: top } = VERTICAL;
        let costs = self.curves.iter().flat_map(|curve| curve.points[panel]).filter_map(|point| cost.of(point));
        let across = Axis::new(costs.chain([0.0]), left..right);

        let mut parts = vec![text((left + right) / 2.0, bottom + 27.0, CENTRED, cost.title())];
        for &tick in &up.ticks {
            let y = up.pixel(tick);
            parts.extend([line([left, y], [right, y], GRID), line([left - TICK_LENGTH, y], [left, y], AXIS)]);
        }
        for &tick in &across.ticks {
            let x = across.pixel(tick);
            parts.push(line([x, bottom], [x, bottom + TICK_LENGTH], AXIS));
            parts.push(text(x, bottom + 13.0, CENTRED, &tick_label(tick)));
        }
        parts.extend([line([left, top], [left, bottom], AXIS), line([left, bottom], [right, bottom], AXIS)]);
        for (index, curve) in self.curves.iter().enumerate() {
            let placed = |point: &Point| {
                let rates = [point.win_rate, point.interval[0], point.interval[1]];
                Some((across.pixel(cost.of(point)?), rates.map(|rate| up.pixel(100.0 * rate))))
            };
            parts.extend(band_and_line(index, &Vec::from_iter(curve.points[panel].iter().filter_map(placed))));
        }
        parts
    }
}

/// `points` have each one's place across, and the heights of its rate and of the two ends of its interval.
fn band_and_line(index: usize, points: &[(f64, [f64; 3])]) -> Vec<String> {
    let colour = colour(index);
    let corners = |height: usize| points.iter().map(move |(x, heights)| format!("{x:.1},{:.1}", heights[height]));
    let middle = Vec::from_iter(corners(0)).join(" ");
    let outline = Vec::from_iter(corners(1).chain(corners(2).rev())).join(" ");
    let mut parts = match *points {
        [(x, [_, low, high])] => vec![line([x, low], [x, high], &format!(r#"stroke="{colour}""#))],
        _ => vec![
            format!(r#"<polygon points="{outline}" fill="{colour}" fill-opacity="0.18"/>"#),
            format!(r#"<polyline points="{middle}" fill="none" {}/>"#, stroke(index)),
        ],
    };
    parts.extend(
        points.iter().map(|(x, [y, ..])| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="1.5" fill="{colour}"/>"#)),
    );
    parts
}

fn shortened(name: &str, letters: usize) -> String {
    name.char_indices().nth(letters).map_or_else(|| name.to_owned(), |(end, _)| format!("{}…", &name[..end]))
}
