//! An agent's own randomness.

use ludo_env::Seed;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// A PCG stream that the die never uses.
const STREAM: u64 = 2;

/// A stream of chance events, unrelated to the die's rolls even for the same seed.
#[derive(Clone, Debug)]
pub struct Chance(Pcg32);

impl Chance {
    /// The stream of `seed`.
    pub fn new(seed: Seed) -> Self {
        Self(Pcg32::new(seed.derive(STREAM).get(), STREAM))
    }

    /// A number in `0..count`, each as likely.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(count)) >> 32) as u32
    }

    /// A number in `0.0..1.0`.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (1u64 << 32) as f64
    }

    /// A seed for someone else's randomness.
    pub fn seed(&mut self) -> Seed {
        self.0.next_u32().into()
    }
}
