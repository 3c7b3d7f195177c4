//! Means and intervals over groups of games that share their dice.

/// The normal quantile of a two-sided 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Luck-adjusted scores that vary less than this differ only by rounding.
const LEAST_VARIANCE: f64 = 1e-8;

/// The quantile of Student's distribution for a two-sided 95% interval, to three decimals. `degrees` is 1 or more.
pub fn student_95(degrees: f64) -> f64 {
    const FIRST: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    // Fisher's series in 1 / degrees, at the normal quantile.
    const SERIES: [f64; 5] = [Z_95, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let by_series = || SERIES.iter().rev().fold(0.0, |sum, term| sum / degrees + term);
    FIRST.get(degrees as usize - 1).copied().unwrap_or_else(by_series)
}

/// The count, mean and spread of independent scores.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    count: f64,
    sum: f64,
    sum_of_squares: f64,
}

impl Sample {
    /// From totals over the scores.
    pub fn from_sums(count: f64, sum: f64, sum_of_squares: f64) -> Self {
        Self { count, sum, sum_of_squares }
    }

    /// `counts[k]` groups scored `k / (counts.len() − 1)`.
    pub fn from_counts(counts: &[u64]) -> Self {
        let share = |wins: usize| wins as f64 / (counts.len() - 1) as f64;
        counts.iter().enumerate().fold(Self::default(), |sample, (wins, &count)| sample.with(share(wins), count as f64))
    }

    /// This sample and `count` more scores of `score`.
    #[must_use]
    pub fn with(self, score: f64, count: f64) -> Self {
        Self::from_sums(self.count + count, self.sum + count * score, self.sum_of_squares + count * score * score)
    }

    /// The number of scores.
    pub fn count(self) -> f64 {
        self.count
    }

    /// Their mean; 0 if there are none.
    pub fn mean(self) -> f64 {
        if self.count > 0.0 { self.sum / self.count } else { 0.0 }
    }

    /// Their variance.
    pub fn variance(self) -> f64 {
        if self.count > 0.0 { (self.sum_of_squares / self.count - self.mean().powi(2)).max(0.0) } else { 0.0 }
    }

    /// The standard error of the mean.
    pub fn standard_error(self) -> f64 {
        (self.variance() / self.count.max(1.0)).sqrt()
    }

    /// With about two scores of 0 and two of 1 added, as Agresti and Coull do for a proportion.
    /// Its mean is never 0 or 1, and its standard error never 0.
    #[must_use]
    pub fn cautious(self) -> Self {
        self.with(0.0, Z_95 * Z_95 / 2.0).with(1.0, Z_95 * Z_95 / 2.0)
    }

    /// A 95% interval for the mean of scores between 0 and 1, honest for few groups and for a clean sweep.
    pub fn interval(self) -> [f64; 2] {
        let (mean, margin) = (self.cautious().mean(), Z_95 * self.cautious().standard_error());
        [(mean - margin).clamp(0.0, self.mean()), (mean + margin).clamp(self.mean(), 1.0)]
    }

    /// Student's 95% margin for the mean of any scores. `None` for fewer than two.
    pub fn margin(self) -> Option<f64> {
        let degrees = self.count - 1.0;
        (degrees >= 1.0).then(|| student_95(degrees) * (self.variance() / degrees).sqrt())
    }

    /// Student's 95% interval, for a win rate from scores that spread little and evenly, as luck-adjusted ones do.
    /// Scores that do not vary say nothing of their spread, and get the wider [`interval`](Self::interval).
    pub fn narrow_interval(self) -> [f64; 2] {
        match self.margin().filter(|_| self.variance() >= LEAST_VARIANCE) {
            Some(margin) => around(self.mean(), margin).map(|bound| bound.clamp(0.0, 1.0)),
            None => Self::default().with(self.mean().clamp(0.0, 1.0), self.count).interval(),
        }
    }

    /// The Elo difference and its 95% margin, as chess engine testers give them, for one agent against
    /// `opponents` copies of another. None where the scores do not vary, or the margin reaches a sweep.
    pub fn elo(self, opponents: usize) -> Option<(f64, f64)> {
        let (mean, margin) = (self.mean(), Z_95 * self.standard_error());
        let spread = elo(mean + margin, opponents) - elo(mean - margin, opponents);
        (margin > 1e-7 && spread.is_finite()).then(|| (elo(mean, opponents), spread / 2.0))
    }
}

/// One total over another, such as captures a game or loss a choice, from independent groups that each add to both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio {
    amounts: Sample,
    sizes: Sample,
    sum_of_products: f64,
}

impl Ratio {
    /// With one more group, which has this `amount` for its `size`. A group of no size says nothing.
    #[must_use]
    pub fn with(self, amount: f64, size: f64) -> Self {
        self.with_copies(amount, size, f64::from(size > 0.0))
    }

    fn with_copies(self, amount: f64, size: f64, copies: f64) -> Self {
        Self {
            amounts: self.amounts.with(amount, copies),
            sizes: self.sizes.with(size, copies),
            sum_of_products: self.sum_of_products + copies * amount * size,
        }
    }

    /// The ratio of the totals; 0 without a group.
    pub fn value(self) -> f64 {
        if self.sizes.sum > 0.0 { self.amounts.sum / self.sizes.sum } else { 0.0 }
    }

    /// How far each group is from the ratio, in the ratio's units. The mean of these has the ratio's error.
    fn residuals(self) -> Sample {
        let ratio = self.value();
        let squares = self.amounts.sum_of_squares - 2.0 * ratio * self.sum_of_products
            + ratio.powi(2) * self.sizes.sum_of_squares;
        Sample::from_sums(self.sizes.count, 0.0, squares / self.sizes.mean().powi(2))
    }

    /// Student's 95% interval. `None` for fewer than two groups.
    pub fn interval(self) -> Option<[f64; 2]> {
        self.residuals().margin().map(|margin| around(self.value(), margin))
    }

    /// As [`Sample::interval`], where each amount is a part of its size, such as the wins among some games.
    pub fn share_interval(self) -> [f64; 2] {
        let size = self.sizes.mean().max(1.0);
        let added = Z_95 * Z_95 / 2.0;
        let cautious = self.with_copies(0.0, size, added).with_copies(size, size, added);
        let [low, high] = around(cautious.value(), Z_95 * cautious.residuals().standard_error());
        [low.clamp(0.0, self.value()), high.clamp(self.value(), 1.0)]
    }
}

/// The value that a `share` of the `sorted` ones do not exceed, and its 95% interval. There must be at least one.
pub fn percentile(sorted: &[u32], share: f64) -> (u32, [u32; 2]) {
    let count = sorted.len() as f64;
    let at_rank = |rank: f64| sorted[rank.clamp(1.0, count) as usize - 1];
    // How many lie below the true value is binomial.
    let [low, high] = around(count * share, Z_95 * (count * share * (1.0 - share)).sqrt());
    (at_rank((count * share).ceil()), [at_rank(low.floor()), at_rank(high.ceil() + 1.0)])
}

/// The interval that reaches so far to either side of `middle`.
pub fn around(middle: f64, margin: f64) -> [f64; 2] {
    [middle - margin, middle + margin]
}

/// The least margin around `rate` that holds all of `interval`, which need not have it in the middle.
pub fn margin(rate: f64, [low, high]: [f64; 2]) -> f64 {
    (rate - low).max(high - rate)
}

/// The logistic Elo difference at which one agent wins `win_rate` against `opponents` copies of another.
pub fn elo(win_rate: f64, opponents: usize) -> f64 {
    400.0 * (win_rate * opponents as f64 / (1.0 - win_rate)).log10()
}

/// The inverse of [`elo`].
pub fn win_rate(elo: f64, opponents: usize) -> f64 {
    1.0 / (1.0 + opponents as f64 * 10f64.powf(-elo / 400.0))
}
