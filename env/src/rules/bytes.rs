//! Rules as a row of bytes, which data sets and the C library hold.

use super::options::LISTED;
use super::{OptionValues, RuleOption, Rules, RulesError};

/// A list of safe squares has three bytes after so many options.
const BEFORE_LIST: usize = 18;
const LIST_BYTES: usize = 3;

/// Each option with its place in the row, and the number that a byte of 0 stands for.
fn places() -> impl Iterator<Item = (&'static RuleOption, usize, u8)> {
    RuleOption::ALL.iter().enumerate().map(|(index, option)| match index < BEFORE_LIST {
        true => (option, index, 0),
        false => (option, index + LIST_BYTES, option.of(Rules::CLASSIC)),
    })
}

impl Rules {
    /// The length of the row.
    pub const BYTES: usize = RuleOption::ALL.len() + LIST_BYTES;

    /// A byte for each option, in their order, and three for a list of safe squares. All after the ninth are 0 for classic.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        places().for_each(|(option, place, zero)| bytes[place] = option.of(self) ^ zero);
        bytes[BEFORE_LIST..][..LIST_BYTES].copy_from_slice(&self.listed_safe_steps().to_le_bytes()[..LIST_BYTES]);
        bytes
    }

    /// These rules with the settings that such a row gives. A short row leaves the later options as they are.
    /// It does not [check](Self::check) them for clashes.
    pub fn with_bytes(mut self, bytes: &[u8]) -> Result<Self, RulesError> {
        for (option, place, zero) in places().take_while(|&(_, place, _)| place < bytes.len()) {
            let number = bytes[place] ^ zero;
            self = match (option.values, bytes.get(BEFORE_LIST..BEFORE_LIST + LIST_BYTES)) {
                (_, Some(&[low, middle, high])) if option.takes_a_list() && number == LISTED => {
                    self.with_safe_bits(u32::from_le_bytes([low, middle, high, 0]))
                }
                (OptionValues::Switch, _) => option.put(self, number.min(1)),
                _ => option.set(self, number.into())?,
            };
        }
        Ok(self)
    }
}
