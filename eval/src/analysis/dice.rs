//! Two tests of one player's dice: the faces, and whether they come when they are needed.

use ludo_agents::Reply;
use ludo_env::Roll;
use serde::Serialize;
use std::f64::consts::{PI, SQRT_2};

const FACES: usize = Roll::ALL.len();

/// Sums over the rolls of one player.
///
/// A face's *use* at one roll is its luck, over the square root of how much the luck of that roll varies. Luck itself would let
/// the few rolls that decide a game drown all others, and a rank would count a roll that hardly matters in full.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rolls {
    faces: [u64; FACES],
    /// The use of the faces that came.
    use_of_rolled: f64,
    /// The use that each face would have had.
    use_by_face: [f64; FACES],
    /// The variance of `use_of_rolled` under a fair die.
    variance: f64,
}

/// How a player's dice stand the two tests. A p-value is the chance that a fair die looks at least this odd.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dice {
    /// The rolls tested.
    pub rolls: u64,
    /// How often each face came.
    pub faces: [u64; FACES],
    /// Of Pearson's test on those counts.
    pub faces_p_value: f64,
    /// How much better the faces were timed than by chance, in standard deviations.
    pub timing: f64,
    /// Of that, in either direction.
    pub timing_p_value: f64,
    /// Of the two tests together.
    pub p_value: f64,
}

impl Rolls {
    /// Counts a `roll` of the side in `seat`, given its best reply to each face. A bonus is no roll of the die.
    pub fn add_roll(&mut self, replies: &[Reply; FACES], roll: Roll, seat: usize) {
        if roll.is_bonus() {
            return;
        }
        self.faces[roll.index()] += 1;
        let luck = Roll::ALL.map(|face| f64::from(Reply::luck(replies, face)[seat]));
        let deviation = mean_square(luck).sqrt();
        if deviation > 0.0 {
            let uses = luck.map(|luck| luck / deviation.sqrt());
            self.use_of_rolled += uses[roll.index()];
            self.use_by_face.iter_mut().zip(uses).for_each(|(sum, one)| *sum += one);
            self.variance += mean_square(uses);
        }
    }

    /// Adds other rolls, which must not be the same ones again.
    pub fn add(&mut self, other: &Self) {
        for face in 0..FACES {
            self.faces[face] += other.faces[face];
            self.use_by_face[face] += other.use_by_face[face];
        }
        self.use_of_rolled += other.use_of_rolled;
        self.variance += other.variance;
    }

    /// The two tests.
    pub fn test(&self) -> Dice {
        let rolls: u64 = self.faces.iter().sum();
        let count = rolls.max(1) as f64;
        let expected = count / FACES as f64;
        let departures = self.faces.iter().map(|&came| (came as f64 - expected).powi(2) / expected);
        let faces_p_value = if rolls == 0 { 1.0 } else { chi_squared_5_tail(departures.sum()) };

        // A six is useful nearly whenever it comes, and too many are the first test's business. So each face counts by how
        // much more useful it was than that face usually is, which makes the two tests independent.
        let usual_use = self.use_by_face.map(|sum| sum / count);
        let use_of_counts: f64 = self.faces.iter().zip(usual_use).map(|(&came, usual)| came as f64 * usual).sum();
        let variance = self.variance - count * mean_square(usual_use);
        let has_varied = variance > 1e-6 * self.variance;
        let timing = if has_varied { (self.use_of_rolled - use_of_counts) / variance.sqrt() } else { 0.0 };
        let timing_p_value = libm::erfc(timing.abs() / SQRT_2);

        // Šidák's rule, in a form that keeps a tiny value.
        let least = faces_p_value.min(timing_p_value);
        Dice { rolls, faces: self.faces, faces_p_value, timing, timing_p_value, p_value: least * (2.0 - least) }
    }
}

fn mean_square(by_face: [f64; FACES]) -> f64 {
    by_face.iter().map(|value| value * value).sum::<f64>() / FACES as f64
}

/// The chance that chi-squared with five degrees of freedom exceeds `statistic`.
fn chi_squared_5_tail(statistic: f64) -> f64 {
    let series = (2.0 * statistic / PI).sqrt() * (1.0 + statistic / 3.0);
    (libm::erfc((statistic / 2.0).sqrt()) + (-statistic / 2.0).exp() * series).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_has_the_values_of_the_printed_tables() {
        for (statistic, tail) in [(0.0, 1.0), (1.145, 0.95), (11.070, 0.05), (15.086, 0.01), (20.515, 0.001)] {
            assert!((chi_squared_5_tail(statistic) / tail - 1.0).abs() < 1e-3, "{statistic}");
        }
    }
}
