//! The board as numbers: its size, and its safe squares.

use super::options::{LIST_BITS, LIST_SHIFT};
use super::{RuleOption, Rules, RulesError};
use crate::SafeSquares;
use crate::bits::set_bits;
use std::collections::BTreeSet;

/// What `board = "parchis"` brings with it.
const PARCHIS_ARM_LENGTH: usize = 8;
const PARCHIS_SKIPPED: usize = 4;
const PARCHIS_SAFE_STEPS: u32 = 1 | 1 << 7 | 1 << 12;

impl Rules {
    /// No arm has more squares of the ring.
    pub const LONGEST_ARM: usize = 17;

    /// The squares along one side of an arm. The Danish and German boards have [their own squares](crate::Board::squares).
    #[inline(always)]
    pub const fn arm_length(self) -> usize {
        if self.is_parchis() { PARCHIS_ARM_LENGTH } else { RuleOption::ARM_LENGTH.of(self) as usize }
    }

    /// The squares of the ring in an arm: up one side, across the tip and down the other.
    #[inline(always)]
    pub(crate) const fn arm_squares(self) -> usize {
        2 * self.arm_length() + 1
    }

    /// The squares just before its start that a side never reaches.
    #[inline(always)]
    pub const fn skipped(self) -> usize {
        if self.is_parchis() { PARCHIS_SKIPPED } else { RuleOption::SKIPPED.of(self) as usize }
    }

    /// A bit for each safe step of the first arm. The other arms are alike.
    #[inline(always)]
    pub const fn safe_steps(self) -> u32 {
        match self.is_parchis() {
            true => PARCHIS_SAFE_STEPS,
            false => self.named_safe_steps() | self.listed_safe_steps(),
        }
    }

    #[inline(always)]
    const fn named_safe_steps(self) -> u32 {
        if RuleOption::SAFE_SQUARES.is(self, SafeSquares::Stars as u8) {
            SafeSquares::Stars.steps()
        } else if RuleOption::SAFE_SQUARES.is(self, SafeSquares::Starts as u8) {
            SafeSquares::Starts.steps()
        } else {
            0
        }
    }

    /// Those of a list that has no name.
    #[inline(always)]
    pub(super) const fn listed_safe_steps(self) -> u32 {
        ((self.0 & LIST_BITS) >> LIST_SHIFT) as u32
    }

    /// The setting `safe_squares` as a list of steps.
    pub(super) fn safe_list(self) -> Vec<usize> {
        set_bits((self.named_safe_steps() | self.listed_safe_steps()).into()).collect()
    }

    /// These rules with other safe squares.
    #[must_use]
    pub const fn with_safe_squares(self, safe_squares: SafeSquares) -> Self {
        RuleOption::SAFE_SQUARES.put(self, safe_squares as u8)
    }

    /// These rules with these safe `steps` in the first arm, and the like in every other. Set `arm_length` first.
    ///
    /// ```
    /// use ludo_env::Rules;
    ///
    /// assert_eq!(Rules::STARS.with_safe_steps(&[8, 0]), Ok(Rules::STARS));
    /// assert!(Rules::STARS.with_safe_steps(&[0, 9, 13, 22]).unwrap_err().to_string().ends_with("[0, 9]"));
    /// ```
    pub fn with_safe_steps(self, steps: &[i64]) -> Result<Self, RulesError> {
        let arm = self.arm_squares() as i64;
        match steps.iter().find(|step| !(0..arm).contains(step)) {
            Some(&step) => {
                let meant = BTreeSet::from_iter(steps.iter().map(|step| step.rem_euclid(arm)));
                Err(RulesError::SafeStep { step, last: arm - 1, meant: meant.into_iter().collect() })
            }
            None => Ok(self.with_safe_bits(steps.iter().fold(0, |bits, step| bits | 1 << step))),
        }
    }

    /// A list that has a name is that setting, so that equal rules are equal.
    pub(super) fn with_safe_bits(self, steps: u32) -> Self {
        match SafeSquares::NAMES.iter().find(|(_, named)| named.steps() == steps) {
            Some(&(_, named)) => self.with_safe_squares(named),
            None => Self(self.with_safe_squares(SafeSquares::None).0 | u64::from(steps) << LIST_SHIFT & LIST_BITS),
        }
    }
}
