//! Strength as a picture: against games, and against CPU time.

use serde::Serialize;
use std::ops::Range;

const WIDTH: f64 = 940.0;
/// Where the legend's first line stands, and how far the next is below.
const LEGEND_TOP: f64 = 402.0;
const LEGEND_LINE: f64 = 20.0;
/// Each panel's left and right edge.
const PANELS: [Range<f64>; 2] = [70.0..450.0, 535.0..915.0];
/// Their bottom and top.
const VERTICAL: Range<f64> = 335.0..60.0;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const LONGEST_LABEL: usize = 120;

/// One evaluator's result. The rate is luck-adjusted, and the interval is its match's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Point {
    pub trained_games: Option<u64>,
    pub cpu_seconds: Option<f64>,
    pub win_rate: f64,
    pub interval: [f64; 2],
}

pub(crate) struct Plot {
    pub title: String,
    pub groups: Vec<Lines>,
}

/// Lines of one colour.
pub(crate) struct Lines {
    pub label: String,
    pub lines: Vec<Vec<Point>>,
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

fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str) -> String {
    format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"/>"#)
}

impl Plot {
    /// A point whose games or CPU time is unknown is left out of that panel.
    pub(crate) fn to_svg(&self) -> String {
        let height = LEGEND_TOP + LEGEND_LINE * self.groups.len() as f64;
        let mut parts = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
            ),
            r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
            text(WIDTH / 2.0, 30.0, r#"text-anchor="middle" font-size="16""#, &self.title),
        ];
        parts.extend(self.panel(0, "games trained", |point| point.trained_games.map(|games| games as f64)));
        parts.extend(self.panel(1, "CPU-seconds", |point| point.cpu_seconds));
        for (index, group) in self.groups.iter().enumerate() {
            let mut label = group.label.clone();
            if let Some((end, _)) = label.char_indices().nth(LONGEST_LABEL) {
                label.replace_range(end.., "…");
            }
            let colour = format!(r#"fill="{}""#, COLOURS[index % COLOURS.len()]);
            parts.push(text(PANELS[0].start, LEGEND_TOP + LEGEND_LINE * index as f64, &colour, &format!("● {label}")));
        }
        parts.join("\n") + "\n</svg>\n"
    }

    fn panel(&self, index: usize, title: &str, cost: fn(&Point) -> Option<f64>) -> Vec<String> {
        let points = || self.groups.iter().flat_map(|group| &group.lines).flatten();
        let Range { start: left, end: right } = PANELS[index];
        let Range { start: bottom, end: top } = VERTICAL;
        let across = Axis::new(points().filter_map(cost).chain([0.0]), left..right);
        let up = Axis::new(points().flat_map(|point| point.interval).map(|rate| 100.0 * rate), VERTICAL);

        let centred = r#"text-anchor="middle""#;
        let upright =
            format!(r#"{centred} transform="translate({} {}) rotate(-90)""#, left - 48.0, (top + bottom) / 2.0);
        let mut parts =
            vec![text((left + right) / 2.0, bottom + 40.0, centred, title), text(0.0, 0.0, &upright, "win rate, %")];
        for &tick in &across.ticks {
            let x = across.pixel(tick);
            parts.extend([line([x, bottom], [x, top], "#ddd"), text(x, bottom + 18.0, centred, &tick_label(tick))]);
        }
        for &tick in &up.ticks {
            let y = up.pixel(tick);
            parts.extend([
                line([left, y], [right, y], "#ddd"),
                text(left - 8.0, y + 4.0, r#"text-anchor="end""#, &tick_label(tick)),
            ]);
        }
        for (group, colour) in self.groups.iter().zip(COLOURS.into_iter().cycle()) {
            for points in &group.lines {
                let mut corners = Vec::new();
                for (point, cost) in points.iter().filter_map(|point| Some((point, cost(point)?))) {
                    let x = across.pixel(cost);
                    let [y, low, high] =
                        [point.win_rate, point.interval[0], point.interval[1]].map(|rate| up.pixel(100.0 * rate));
                    parts.push(line([x, low], [x, high], colour));
                    parts.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#));
                    corners.push(format!("{x:.1},{y:.1}"));
                }
                let corners = corners.join(" ");
                parts.push(format!(
                    r#"<polyline points="{corners}" fill="none" stroke="{colour}" stroke-opacity="0.6"/>"#
                ));
            }
        }
        parts
    }
}
