//! The list of rule options, from which files, front ends and random draws all work.

use super::{Rules, RulesError};
use crate::names::{self, UnknownName};
use crate::{Blocks, Board, SafeSquares};
use OptionValues::{Count, Named, Switch};

/// So many of [`RuleOption::ALL`] are in every text of rules, whatever their setting.
pub(super) const ALWAYS_WRITTEN: usize = 9;
/// The settings that [standard](Rules::is_standard) rules may have: the options before `board`, but for shared blocks.
pub(super) const STANDARD_BITS: u32 = ((1 << RuleOption::BOARD.shift) - 1) & !(4 << RuleOption::BLOCKS.shift);

/// The bits of [`Rules`] that the first `count` options have.
#[inline(always)]
pub(super) const fn bits_of_first(count: usize) -> u32 {
    let mut bits = 0;
    let mut index = 0;
    while index < count {
        bits |= RuleOption::ALL[index].mask() << RuleOption::ALL[index].shift;
        index += 1;
    }
    bits
}

/// What an option can be set to. Each setting also has a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionValues {
    /// Off (0) or on (1).
    Switch,
    /// A number.
    #[allow(missing_docs, reason = "the names say it")]
    Count { least: u8, most: u8 },
    /// One of these names, numbered from 0. Beside each is a line for a menu.
    Named(&'static [(&'static str, &'static str)]),
}

/// One rule option.
///
/// ```
/// use ludo_env::{RuleOption, Rules};
///
/// let changed = RuleOption::ALL.iter().filter(|option| option.is_changed(Rules::GERMAN));
/// let described = Vec::from_iter(changed.map(|option| option.describe(Rules::GERMAN)));
/// assert_eq!(described, ["board=german", "three_tries", "must_enter"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleOption {
    /// Its key in files.
    pub name: &'static str,
    /// A line for a menu.
    pub meaning: &'static str,
    /// Its settings.
    pub values: OptionValues,
    /// Its place among the bits of [`Rules`].
    shift: u8,
}

macro_rules! options {
    ($($constant:ident $name:literal $values:expr, $shift:literal $meaning:literal)*) => {
        $(
            #[doc = $meaning]
            pub const $constant: Self = Self { name: $name, meaning: $meaning, values: $values, shift: $shift };
        )*

        /// Every option, in the order of files. A new one goes last.
        pub const ALL: &[Self] = &[$(Self::$constant),*];
    };
}

impl RuleOption {
    options! {
        PIECES "pieces" Count { least: 1, most: 4 }, 0 "Pieces a side."
        SAFE_SQUARES "safe_squares" Named(SafeSquares::MEANINGS), 3
            "Where sides stand together and nobody is captured."
        BLOCKS "blocks" Named(Blocks::MEANINGS), 5 "What two pieces on one square do to the other sides."
        ENTER_ON_ONE "enter_on_one" Switch, 8 "A one also enters a piece."
        FREE_ENTRY "free_entry" Switch, 9 "A side with no piece out enters on any roll."
        THIRD_SIX_LOST "third_six_lost" Switch, 10 "The third six in a row is not played."
        CAPTURE_BONUS "capture_bonus" Switch, 11 "A capture gives another roll."
        HOME_BONUS "home_bonus" Switch, 12 "Reaching home gives another roll."
        PLAY_ON "play_on" Switch, 13 "The others play on for places."
        BOARD "board" Named(Board::MEANINGS), 17 "The board."
        PIECES_OUT "pieces_out" Count { least: 0, most: 4 }, 14 "Pieces that start on the start square."
        PIECES_TO_WIN "pieces_to_win" Count { least: 0, most: 4 }, 19 "Pieces home that finish a side; 0 means all."
        BOUNCE "bounce" Switch, 22 "A move past home comes back by the excess."
        THREE_TRIES "three_tries" Switch, 23 "A side with no piece out gets three rolls."
        MUST_ENTER "must_enter" Switch, 24 "Clearing the start square, and then entering, come before other moves."
        ADJACENT "adjacent" Switch, 25 "Two players sit side by side."
        TEAMS "teams" Switch, 26 "Opposite seats play as partners."
        MUST_CAPTURE "must_capture" Switch, 27 "A side goes on round the ring until it has captured."
    }

    /// The option whose key is `name`.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        names::lookup("rule option", name, &Vec::from_iter(Self::ALL.iter().map(|option| (option.name, option))))
    }

    /// The lowest and the highest number that it takes.
    #[inline(always)]
    pub const fn range(&self) -> (u8, u8) {
        match self.values {
            Switch => (0, 1),
            Count { least, most } => (least, most),
            Named(names) => (0, names.len() as u8 - 1),
        }
    }

    #[inline(always)]
    const fn mask(&self) -> u32 {
        u32::MAX >> (self.range().1 as u32).leading_zeros()
    }

    /// The number of its setting in `rules`.
    #[inline(always)]
    pub const fn of(&self, rules: Rules) -> u8 {
        (rules.0 >> self.shift & self.mask()) as u8
    }

    /// `number` must be in its range.
    #[inline(always)]
    pub(super) const fn put(&self, rules: Rules, number: u8) -> Rules {
        Rules(rules.0 & !(self.mask() << self.shift) | (number as u32) << self.shift)
    }

    /// `rules` with the setting of this number. It does not [check](Rules::check) them for clashes.
    pub fn set(&self, rules: Rules, number: i64) -> Result<Rules, RulesError> {
        match self.range() {
            (least, most) if (least.into()..=most.into()).contains(&number) => Ok(self.put(rules, number as u8)),
            _ if self.shift == Self::PIECES.shift => Err(RulesError::Pieces(number)),
            (_, most) => Err(RulesError::Range { option: self.name, most, given: number }),
        }
    }

    /// Whether `rules` differ from classic in it.
    pub const fn is_changed(&self, rules: Rules) -> bool {
        self.of(rules) != self.of(Rules::CLASSIC)
    }

    /// Its setting in `rules` as a message gives it, such as `blocks=none`. A switch that is on is just its name.
    pub fn describe(&self, rules: Rules) -> String {
        match self.values {
            Switch if self.of(rules) == 0 => format!("{}=false", self.name),
            Switch => self.name.to_owned(),
            Count { .. } => format!("{}={}", self.name, self.of(rules)),
            Named(names) => format!("{}={}", self.name, names[usize::from(self.of(rules))].0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_keep_to_their_own_bits() {
        let bits = RuleOption::ALL.iter().map(|option| option.mask() << option.shift);
        assert_eq!(bits.clone().map(u32::count_ones).sum::<u32>(), bits.fold(0, |all, own| all | own).count_ones());
    }

    #[test]
    fn each_named_setting_is_the_value_of_that_name() {
        fn agree<T: PartialEq>(option: RuleOption, table: &[(&str, T)], read: fn(Rules) -> T) -> bool {
            (0..).zip(table).all(|(number, (_, value))| read(option.put(Rules::CLASSIC, number)) == *value)
        }
        assert!(agree(RuleOption::BLOCKS, Blocks::NAMES, Rules::blocks));
        assert!(agree(RuleOption::SAFE_SQUARES, SafeSquares::NAMES, Rules::safe_squares));
        assert!(agree(RuleOption::BOARD, Board::NAMES, Rules::board));
    }
}
