//! The mean of a group of runs, with the noise of their seeds and of the dice.

use super::Point;
use crate::statistics::{Z_95, student_95};

/// A group's mean win rate, and how well it is known.
pub(super) struct GroupMean {
    pub mean: f64,
    variance: f64,
    /// Of that variance; infinite where it is the matches' own.
    degrees: f64,
}

impl GroupMean {
    pub(super) fn of(points: &[Point]) -> Self {
        let count = points.len() as f64;
        let mean_of = |each: &dyn Fn(&Point) -> f64| points.iter().map(each).sum::<f64>() / count;
        let mean = mean_of(&|point| point.win_rate);
        let of_dice = mean_of(&|point| ((point.interval[1] - point.interval[0]) / (2.0 * Z_95)).powi(2));
        if points.len() == 1 {
            return Self { mean, variance: of_dice, degrees: f64::INFINITY };
        }
        // The spread across seeds holds the dice's noise too. A few seeds may agree by chance, but not better than that.
        let across_seeds = mean_of(&|point| (point.win_rate - mean).powi(2)) * count / (count - 1.0);
        Self { mean, variance: across_seeds.max(of_dice) / count, degrees: count - 1.0 }
    }

    /// Student's, at 95%.
    pub(super) fn margin(&self) -> f64 {
        student_95(self.degrees) * self.variance.sqrt()
    }

    /// Welch's, at 95%.
    pub(super) fn margin_of_difference(&self, other: &Self) -> f64 {
        let variance = self.variance + other.variance;
        let degrees =
            variance.powi(2) / (self.variance.powi(2) / self.degrees + other.variance.powi(2) / other.degrees);
        student_95(degrees.max(1.0)) * variance.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_agents::Chance;

    fn point(win_rate: f64, error: f64) -> Point {
        Point {
            trained_games: None,
            cpu_seconds: None,
            win_rate,
            interval: [-1.0, 1.0].map(|side| win_rate + side * Z_95 * error),
        }
    }

    #[test]
    fn the_interval_covers_the_difference_between_two_methods() {
        let mut chance = Chance::new(1.into());
        let mut normal = |deviation: f64| deviation * ((0..12).map(|_| chance.fraction()).sum::<f64>() - 6.0);
        for (seeds, spreads) in [([3, 3], [0.01, 0.01]), ([5, 3], [0.005, 0.02]), ([10, 10], [0.0, 0.0])] {
            let mut covered = 0;
            let mut means_covered = 0;
            for _ in 0..2000 {
                let [first, second] = [0, 1].map(|group| {
                    let run = |_| point(0.6 + normal(spreads[group]) + normal(0.003), 0.003);
                    GroupMean::of(&Vec::from_iter((0..seeds[group]).map(run)))
                });
                covered += u32::from((first.mean - second.mean).abs() <= first.margin_of_difference(&second));
                means_covered += u32::from((first.mean - 0.6).abs() <= first.margin());
            }
            assert!((1860..=1990).contains(&means_covered), "{means_covered} of 2000 means with {seeds:?} seeds");
            assert!((1860..=1980).contains(&covered), "{covered} of 2000 with {seeds:?} seeds");
        }
    }
}
