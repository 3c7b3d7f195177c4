//! The win rates that a run has logged, and what its last doubling gained.

use crate::Curves;
use crate::plot::{Curve, Plot, Point};
use crate::statistics::margin;

/// A run's win rates against its latest monitor opponent.
#[derive(Clone, Debug, PartialEq)]
pub struct StrengthCurve {
    pub(crate) opponent: String,
    /// Those of the latest point's match.
    games: u64,
    /// By their games.
    pub(crate) points: Vec<Point>,
}

impl StrengthCurve {
    /// `None` if no win rate was logged.
    pub fn of(curves: &Curves) -> Option<Self> {
        let cell = |name: &str, row: usize| curves.column(name).nth(row).flatten();
        let point = |row: usize| {
            Some(Point {
                trained_games: Some(cell("games", row)? as u64),
                cpu_seconds: cell("cpu_seconds", row),
                win_rate: cell("win_rate", row)?,
                interval: [cell("win_rate_low", row)?, cell("win_rate_high", row)?],
            })
        };
        let mut measured = Vec::from_iter((0..curves.rows.len()).filter_map(|row| Some((row, point(row)?))));
        measured.sort_by_key(|(_, point)| point.trained_games);
        let &(latest, _) = measured.last()?;
        let opponent = curves.label(Curves::OPPONENT, latest);
        measured.retain(|&(row, _)| curves.label(Curves::OPPONENT, row) == opponent);
        Some(Self {
            opponent: opponent.unwrap_or("the monitor's opponent").to_owned(),
            games: cell("win_rate_games", latest)? as u64,
            points: measured.into_iter().map(|(_, point)| point).collect(),
        })
    }

    /// A sentence on what the run gained since it had about half its games, if it was measured then.
    pub fn last_doubling(&self) -> Option<String> {
        let (last, earlier) = self.points.split_last()?;
        let share_of = |point: &Point| point.trained_games.unwrap_or(0) as f64 / last.trained_games.unwrap_or(1) as f64;
        let from_half = |point: &&Point| (share_of(point) - 0.5).abs();
        let half = earlier.iter().min_by(|a, b| from_half(a).total_cmp(&from_half(b)));
        let half = half.filter(|point| from_half(point) < 0.15)?;
        // The two matches share their dice, so taking them as independent errs on the wide side.
        let [one, other] = [half, last].map(|point| 100.0 * margin(point.win_rate, point.interval));
        let gain = 100.0 * (last.win_rate - half.win_rate);
        Some(format!("The last doubling gained {gain:+.2} ±{:.2} points against {}", one.hypot(other), self.opponent))
    }

    /// The curve as an SVG picture.
    pub fn to_svg(&self) -> String {
        let Self { opponent, games, points } = self;
        let note = format!("At @1, with {games} luck-adjusted games a point. The band is their 95% interval.");
        let name = self.last_doubling().unwrap_or_else(|| "The run so far".to_owned());
        Plot { opponent, note, curves: vec![Curve { name, points: [points; 2] }] }.to_svg()
    }
}
