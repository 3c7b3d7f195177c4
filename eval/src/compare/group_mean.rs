//! The mean of a group of runs, with the noise of their seeds and of the dice.

use crate::plot::{Cost, Point};
use crate::statistics::{Z_95, around, margin, student_95};

/// A group's mean win rate, and how well it is known.
pub(super) struct GroupMean {
    pub mean: f64,
    variance: f64,
    /// Of that variance; infinite where it is the matches' own.
    degrees: f64,
    /// At 95%. It is Student's, or for a single run that of its match.
    pub interval: [f64; 2],
}

impl GroupMean {
    pub(super) fn of(points: &[Point]) -> Self {
        let count = points.len() as f64;
        let mean_of = |each: &dyn Fn(&Point) -> f64| points.iter().map(each).sum::<f64>() / count;
        let mean = mean_of(&|point| point.win_rate);
        let of_dice = mean_of(&|point| (margin(point.win_rate, point.interval) / Z_95).powi(2));
        if let [only] = points {
            return Self { mean, variance: of_dice, degrees: f64::INFINITY, interval: only.interval };
        }
        // The spread across seeds holds the dice's noise too. A few seeds may agree by chance, but not better than that.
        let across_seeds = mean_of(&|point| (point.win_rate - mean).powi(2)) * count / (count - 1.0);
        let variance = across_seeds.max(of_dice) / count;
        let degrees = count - 1.0;
        let interval = around(mean, student_95(degrees) * variance.sqrt()).map(|rate| rate.clamp(0.0, 1.0));
        Self { mean, variance, degrees, interval }
    }

    /// Welch's, at 95%.
    pub(super) fn margin_of_difference(&self, other: &Self) -> f64 {
        let variance = self.variance + other.variance;
        let degrees =
            variance.powi(2) / (self.variance.powi(2) / self.degrees + other.variance.powi(2) / other.degrees);
        student_95(degrees.max(1.0)) * variance.sqrt()
    }
}

/// The mean of some runs' `curves` at equal `cost`, over the stretch that all of them cover. Between two of its points, a
/// curve is taken as straight. Where they share no stretch, as runs with only a result do not, it is the mean of their ends.
pub(super) fn curve(curves: &[Vec<Point>], cost: Cost) -> Vec<Point> {
    let costed =
        |curve: &Vec<Point>| Vec::from_iter(curve.iter().filter_map(|point| Some((cost.of(point)?, point.clone()))));
    let curves = Vec::from_iter(curves.iter().map(costed));
    let Some(ends) = curves.iter().map(|curve| curve.last().cloned()).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let mean_at = |spent: f64, points: Vec<Point>| {
        let mean = GroupMean::of(&points);
        Point {
            trained_games: (cost == Cost::Games).then_some(spent.round() as u64),
            cpu_seconds: (cost == Cost::CpuSeconds).then_some(spent),
            win_rate: mean.mean,
            interval: mean.interval,
        }
    };
    let first = curves.iter().map(|curve| curve[0].0).fold(f64::MIN, f64::max);
    let last = ends.iter().map(|(spent, _)| *spent).fold(f64::MAX, f64::min);
    if first >= last {
        let mean_cost = ends.iter().map(|(spent, _)| spent).sum::<f64>() / ends.len() as f64;
        return vec![mean_at(mean_cost, ends.into_iter().map(|(_, point)| point).collect())];
    }
    let mut stops = Vec::from_iter(curves[0].iter().map(|(spent, _)| spent.clamp(first, last)));
    stops.dedup();
    stops.into_iter().map(|spent| mean_at(spent, curves.iter().map(|curve| point_at(curve, spent)).collect())).collect()
}

/// `spent` lies within the costs of the `curve`, which has two points or more.
fn point_at(curve: &[(f64, Point)], spent: f64) -> Point {
    let next = curve.partition_point(|(cost, _)| *cost < spent).clamp(1, curve.len() - 1);
    let (earlier_cost, earlier) = &curve[next - 1];
    let (later_cost, later) = &curve[next];
    let share = if later_cost > earlier_cost { (spent - earlier_cost) / (later_cost - earlier_cost) } else { 1.0 };
    let between = |one: f64, other: f64| one + share * (other - one);
    Point {
        win_rate: between(earlier.win_rate, later.win_rate),
        interval: [0, 1].map(|end| between(earlier.interval[end], later.interval[end])),
        ..later.clone()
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
    fn the_band_covers_the_mean_curve_of_runs_that_were_measured_at_other_times() {
        let mut chance = Chance::new(2.into());
        let mut normal = |deviation: f64| deviation * ((0..12).map(|_| chance.fraction()).sum::<f64>() - 6.0);
        let truth = |seconds: f64| 0.5 + 0.001 * seconds;
        let mut covered = Vec::new();
        for _ in 0..1000 {
            let run = |pace: f64| {
                let of_seed = normal(0.01);
                let at = |stage: u8| {
                    let seconds = pace * f64::from(stage);
                    Point { cpu_seconds: Some(seconds), ..point(truth(seconds) + of_seed + normal(0.003), 0.003) }
                };
                Vec::from_iter((1..=5).map(at))
            };
            let band = curve(&[20.0, 18.0, 23.0, 21.0].map(run), Cost::CpuSeconds);
            assert!(band.iter().map(|point| point.cpu_seconds.unwrap()).eq([23.0, 40.0, 60.0, 80.0, 90.0]));
            let covers = |at: &Point| (at.interval[0]..=at.interval[1]).contains(&truth(at.cpu_seconds.unwrap()));
            covered.extend(band.iter().map(covers));
        }
        let share = covered.iter().filter(|&&covers| covers).count() as f64 / covered.len() as f64;
        assert!((0.93..=0.98).contains(&share), "{share}");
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
                means_covered += u32::from((first.interval[0]..=first.interval[1]).contains(&0.6));
            }
            assert!((1860..=1990).contains(&means_covered), "{means_covered} of 2000 means with {seeds:?} seeds");
            assert!((1860..=1980).contains(&covered), "{covered} of 2000 with {seeds:?} seeds");
        }
    }
}
