//! The generalised sequential probability ratio test.

use crate::statistics::Sample;
use crate::{Error, Result};
use ludo_env::Players;
use serde::Serialize;

/// Stands in for an outcome not seen yet, so that every mean between 0 and 1 stays possible.
const UNSEEN_COUNT: f64 = 1e-3;

/// A test of one win rate against a higher one, which stops as soon as the games tell them apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    rates: [f64; 2],
    alpha: f64,
    beta: f64,
}

/// What a sequential test found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The higher win rate fits.
    Better,
    /// The lower win rate fits.
    NotBetter,
    /// The games ran out first.
    Undecided,
}

/// Where a sequential test stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SprtReport {
    /// The two win rates tested.
    pub rates: [f64; 2],
    /// The log-likelihood ratio of the higher to the lower.
    pub llr: f64,
    /// The ratios at which the test stops.
    pub bounds: [f64; 2],
    /// The decision.
    pub verdict: Verdict,
}

impl Sprt {
    /// The chance of each kind of error unless another is asked for.
    pub const USUAL_ERROR: f64 = 0.05;

    /// An even share of the wins, and one point more.
    pub fn usual_rates(players: Players) -> [f64; 2] {
        let even = 1.0 / players.count() as f64;
        [even, even + 0.01]
    }

    /// Tests `rates[0]` against `rates[1]`. `alpha` is the chance of a false "better", `beta` of a false "not better".
    pub fn new(rates: [f64; 2], alpha: f64, beta: f64) -> Result<Self> {
        if !(0.0 < rates[0] && rates[0] < rates[1] && rates[1] < 1.0) {
            return Err(Error::WrongCall(format!(
                "a test needs two rising win rates between 0 and 1, such as 0.5,0.51, not {rates:?}"
            )));
        }
        match [alpha, beta].into_iter().find(|error| !(*error > 0.0 && *error < 0.5)) {
            Some(error) => {
                Err(Error::WrongCall(format!("a test's chance of error lies between 0 and 0.5, not {error}")))
            }
            None => Ok(Self { rates, alpha, beta }),
        }
    }

    /// The test on `counts[k]` groups that scored `k / (counts.len() − 1)`.
    pub fn on_counts(self, counts: &[u64]) -> SprtReport {
        let [low, high] = self.rates.map(|rate| best_log_likelihood(counts, rate));
        self.report(high - low)
    }

    /// The test on scores that take any value, by its normal approximation.
    pub fn on_sample(self, sample: Sample) -> SprtReport {
        let [low, high] = self.rates;
        self.report(
            sample.count() * (high - low) * (2.0 * sample.mean() - low - high) / (2.0 * sample.cautious().variance()),
        )
    }

    fn report(self, llr: f64) -> SprtReport {
        let bounds = [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()];
        let verdict = match (llr <= bounds[0], llr >= bounds[1]) {
            (true, _) => Verdict::NotBetter,
            (_, true) => Verdict::Better,
            _ => Verdict::Undecided,
        };
        SprtReport { rates: self.rates, llr, bounds, verdict }
    }
}

/// The highest log-likelihood of `counts` among distributions with this `mean`, less a constant.
///
/// That distribution is `frequency / (1 + tilt × (score − mean))`, for the tilt that gives it the mean.
fn best_log_likelihood(counts: &[u64], mean: f64) -> f64 {
    let outcomes = || {
        let gap = move |wins: usize| wins as f64 / (counts.len() - 1) as f64 - mean;
        counts.iter().enumerate().map(move |(wins, &count)| (gap(wins), (count as f64).max(UNSEEN_COUNT)))
    };
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..48 {
        let tilt = f64::midpoint(low, high);
        let excess: f64 = outcomes().map(|(gap, count)| count * gap / (1.0 + tilt * gap)).sum();
        (low, high) = if excess > 0.0 { (tilt, high) } else { (low, tilt) };
    }
    outcomes().map(|(gap, count)| -count * (f64::midpoint(low, high) * gap).ln_1p()).sum()
}
