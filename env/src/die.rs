//! The die. Its rolls for a seed never change; `docs/die.md` gives the formula.

use crate::{Players, Roll};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

const PLAY_STREAM: u64 = 0;
const ROLL_OFF_STREAM: u64 = 1;

/// A whole number below 2^53, which JavaScript holds exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct Seed(u64);

/// A number that is no seed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a seed is a whole number from 0 to {}, not {}", Seed::MAX, .0)]
pub struct SeedError(String);

impl Seed {
    /// 2^53 − 1.
    pub const MAX: Self = Self((1 << 53) - 1);

    /// The number.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }

    /// The seed `count` places on, wrapping at 2^53.
    #[inline]
    #[must_use]
    pub const fn plus(self, count: u64) -> Self {
        Self(self.0.wrapping_add(count) & Self::MAX.0)
    }

    /// The seed of the game that follows this one in the same slot of a vector environment.
    ///
    /// The stride is 2^53 over the golden ratio, which keeps the chains of nearby seeds apart longest.
    #[inline]
    #[must_use]
    pub const fn successor(self) -> Self {
        self.plus(0x13_C6EF_372F_E94F)
    }

    /// An unrelated seed for each `label`, so that one seed can drive many independent things.
    #[inline]
    #[must_use]
    pub const fn derive(self, label: u64) -> Self {
        Self(mix(mix(self.0).wrapping_add(mix(!label))) & Self::MAX.0)
    }
}

/// SplitMix64's first output. Without it, neighbouring seeds give related PCG sequences.
#[inline]
const fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

impl From<u32> for Seed {
    fn from(number: u32) -> Self {
        Self(number.into())
    }
}

impl TryFrom<u64> for Seed {
    type Error = SeedError;

    fn try_from(number: u64) -> Result<Self, SeedError> {
        if number <= Self::MAX.0 { Ok(Self(number)) } else { Err(SeedError(number.to_string())) }
    }
}

impl From<Seed> for u64 {
    fn from(seed: Seed) -> u64 {
        seed.0
    }
}

impl FromStr for Seed {
    type Err = SeedError;

    fn from_str(text: &str) -> Result<Self, SeedError> {
        text.trim().parse::<u64>().map_err(|_| SeedError(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The rolls of one game, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Die(Pcg32);

impl Die {
    /// The die of the game `seed`, about to give roll 0.
    #[inline]
    pub fn new(seed: Seed) -> Self {
        Self(Pcg32::new(mix(seed.0), PLAY_STREAM))
    }

    /// The same die, about to give roll `number`. Takes time in the logarithm of `number`.
    pub fn at(seed: Seed, number: u64) -> Self {
        let mut die = Self::new(seed);
        die.0.advance(number);
        die
    }

    /// The next roll. It is drawn without rejection, so that each roll is one draw and any roll can be jumped to.
    #[inline]
    pub fn roll(&mut self) -> Roll {
        Roll(1 + ((u64::from(self.0.next_u32()) * 6) >> 32) as u8)
    }

    /// The seat that wins the roll-off of the game `seed`.
    #[inline]
    pub fn starter(seed: Seed, players: Players) -> usize {
        let mut die = Self(Pcg32::new(mix(mix(seed.0)), ROLL_OFF_STREAM));
        let mut contenders = (1u32 << players.count()) - 1;
        while !contenders.is_power_of_two() {
            let mut seats_by_face = [0; 6];
            let mut highest = 0;
            for seat in (0..players.count()).filter(|seat| contenders >> seat & 1 != 0) {
                let face = die.roll().index();
                seats_by_face[face] |= 1 << seat;
                highest = highest.max(face);
            }
            contenders = seats_by_face[highest];
        }
        contenders.trailing_zeros() as usize
    }
}

/// [`Die`] with its generator's state in the open, as the vector kernel needs it to roll many at once.
pub(crate) mod lane {
    use super::{PLAY_STREAM, Seed, mix};

    const INCREMENT: u64 = PLAY_STREAM << 1 | 1;

    #[inline]
    pub(crate) fn first_state(seed: Seed) -> u64 {
        next_state(mix(seed.0).wrapping_add(INCREMENT))
    }

    #[inline(always)]
    pub(crate) fn next_state(state: u64) -> u64 {
        state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(INCREMENT)
    }

    #[inline(always)]
    pub(crate) fn pips(state: u64) -> u8 {
        let draw = (((state >> 18 ^ state) >> 27) as u32).rotate_right((state >> 59) as u32);
        // `Die::roll` without leaving 32-bit lanes: six times a fraction is eight times three quarters of it.
        let three_quarters = draw - draw.div_ceil(4);
        1 + (three_quarters >> 29) as u8
    }
}
