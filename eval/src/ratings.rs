//! Elo ratings from the matches of a round robin.

use crate::statistics::{self, Sample, Z_95};

/// One agent's result against copies of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub agent: usize,
    pub opponent: usize,
    /// Never 0 or 1.
    win_rate: f64,
    standard_error: f64,
}

impl Meeting {
    pub(crate) fn of_scores(agent: usize, opponent: usize, scores: Sample) -> Self {
        Self { agent, opponent, win_rate: scores.cautious().mean(), standard_error: scores.cautious().standard_error() }
    }

    /// With another estimate of the win rate, unless its interval reaches a sweep.
    pub(crate) fn with_estimate(self, win_rate: f64, [low, high]: [f64; 2]) -> Option<Self> {
        (0.0 < low && high < 1.0).then_some(Self { win_rate, standard_error: (high - low) / (2.0 * Z_95), ..self })
    }
}

/// Each agent's rating, averaging zero, and its 95% margin. `None` until the matches link all the agents.
///
/// Weighted least squares on each match's Elo difference. The weights come from the spread over groups of games,
/// so mirrored dice count for what they are worth, and a sweep gives a large difference with a wide margin.
pub(crate) fn ratings(agents: usize, opponents: usize, meetings: &[Meeting]) -> Option<Vec<(f64, f64)>> {
    let (mut information, mut pull) = (vec![vec![0.0; agents]; agents], vec![0.0; agents]);
    for &Meeting { agent, opponent, win_rate: rate, standard_error: error } in meetings {
        let weight = (rate * (1.0 - rate) * std::f64::consts::LN_10 / (400.0 * error)).powi(2);
        for (one, other, sign) in [(agent, opponent, 1.0), (opponent, agent, -1.0)] {
            information[one][one] += weight;
            information[one][other] -= weight;
            pull[one] += sign * weight * statistics::elo(rate, opponents);
        }
    }
    // Only differences are known. Adding a constant everywhere pins the mean, and its share of the inverse is known.
    let pin = (0..agents).map(|agent| information[agent][agent]).sum::<f64>() / (agents * agents) as f64;
    information.iter_mut().flatten().for_each(|entry| *entry += pin);
    let covariance = inverse(information, pin * 1e-12)?;
    let rating = |(agent, row): (usize, &Vec<f64>)| {
        let variance = row[agent] - 1.0 / (pin * (agents * agents) as f64);
        (row.iter().zip(&pull).map(|(a, b)| a * b).sum(), Z_95 * variance.max(0.0).sqrt())
    };
    Some(covariance.iter().enumerate().map(rating).collect())
}

/// Gauss-Jordan in place. The matrix is positive definite, or else singular, so it needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>, smallest_pivot: f64) -> Option<Vec<Vec<f64>>> {
    for index in 0..matrix.len() {
        let pivot = Some(std::mem::replace(&mut matrix[index][index], 1.0)).filter(|&pivot| pivot > smallest_pivot)?;
        matrix[index].iter_mut().for_each(|entry| *entry /= pivot);
        let pivot_row = matrix[index].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|(other, _)| *other != index) {
            let factor = std::mem::take(&mut row[index]);
            row.iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    Some(matrix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_agents::Chance;

    #[test]
    fn intervals_cover_the_true_ratings() {
        let (truth, mut chance) = ([-150.0, -20.0, 10.0, 160.0], Chance::new(4.into()));
        let mut covered = 0;
        for _ in 0..500 {
            let mut meetings = Vec::new();
            for (agent, opponent) in (0..4).flat_map(|agent| (0..agent).map(move |opponent| (agent, opponent))) {
                let (rate, mut counts) = (statistics::win_rate(truth[agent] - truth[opponent], 1), [0; 3]);
                (0..400).for_each(|_| {
                    counts[usize::from(chance.fraction() < rate) + usize::from(chance.fraction() < rate)] += 1
                });
                meetings.push(Meeting::of_scores(agent, opponent, Sample::from_counts(&counts)));
            }
            covered += ratings(4, 1, &meetings)
                .unwrap()
                .iter()
                .zip(truth)
                .filter(|((elo, margin), truth)| (elo - truth).abs() <= *margin)
                .count();
        }
        assert!((1860..=1945).contains(&covered), "{covered} of 2000");
    }

    #[test]
    fn unlinked_agents_have_no_ratings() {
        assert_eq!(ratings(3, 1, &[Meeting::of_scores(0, 1, Sample::from_counts(&[5, 9, 7]))]), None);
        assert_eq!(ratings(3, 1, &[]), None);
    }
}
