//! The list of rule options, from which files, front ends and random draws all work.

use super::{Rules, RulesError};
use crate::names::{self, UnknownName};
use crate::{Blocks, Board, SafeSquares};
use OptionValues::{Count, Named, Switch};

/// So many of [`RuleOption::ALL`] are in every text of rules, whatever their setting.
pub(super) const ALWAYS_WRITTEN: usize = 9;
/// The number of the setting of `safe_squares` where they are a list that has no name.
pub(super) const LISTED: u8 = SafeSquares::NAMES.len() as u8;
/// Such a list has the bits of [`Rules`] from this one on, one for each step of the longest arm.
pub(super) const LIST_SHIFT: u8 = 40;
pub(super) const LIST_BITS: u64 = ((1 << Rules::LONGEST_ARM) - 1) << LIST_SHIFT;

/// What an option can be set to. Each setting also has a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionValues {
    /// Off (0) or on (1).
    Switch,
    /// A number.
    #[allow(missing_docs, reason = "the names say it")]
    Count { least: u8, most: u8, classic: u8 },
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
    /// What a player would call it.
    pub title: &'static str,
    /// A line for a menu.
    pub meaning: &'static str,
    /// Its settings.
    pub values: OptionValues,
    /// Its place among the bits of [`Rules`], which are all 0 for classic. Each other named setting has a bit of its own,
    /// so that a [`Vocabulary`](super::Vocabulary) can have some of them.
    shift: u8,
}

macro_rules! options {
    ($($constant:ident $name:literal $values:expr, $shift:literal $title:literal $meaning:literal)*) => {
        $(
            #[doc = $meaning]
            pub const $constant: Self = Self { name: $name, title: $title, meaning: $meaning, values: $values, shift: $shift };
        )*

        /// Every option, in the order of files. A new one goes last.
        pub const ALL: &[Self] = &[$(Self::$constant),*];
    };
}

impl RuleOption {
    options! {
        PIECES "pieces" Count { least: 1, most: 4, classic: 4 }, 0 "Pieces a side" "Pieces a side."
        SAFE_SQUARES "safe_squares" Named(SafeSquares::MEANINGS), 3 "Safe squares"
            "Where sides stand together and nobody is captured."
        BLOCKS "blocks" Named(Blocks::MEANINGS), 5 "Pairs" "What two pieces on one square do to the other sides."
        ENTER_ON_ONE "enter_on_one" Switch, 11 "Enter on a one" "A one also enters a piece."
        FREE_ENTRY "free_entry" Switch, 12 "Free entry" "A side with no piece out enters on any roll."
        THIRD_SIX_LOST "third_six_lost" Switch, 13 "Third six lost" "The third six in a row is not played."
        CAPTURE_BONUS "capture_bonus" Switch, 14 "Roll again for a capture" "A capture gives another roll."
        HOME_BONUS "home_bonus" Switch, 15 "Roll again for home" "Reaching home gives another roll."
        PLAY_ON "play_on" Switch, 16 "Play on" "The others play on for places."
        BOARD "board" Named(Board::MEANINGS), 20 "Board" "The board."
        PIECES_OUT "pieces_out" Count { least: 0, most: 4, classic: 0 }, 17 "Pieces out at the start"
            "Pieces that start on the start square."
        PIECES_TO_WIN "pieces_to_win" Count { least: 0, most: 4, classic: 0 }, 23 "Pieces home to win"
            "Pieces home that finish a side; 0 means all."
        BOUNCE "bounce" Switch, 26 "Bounce from home" "A move past home comes back by the excess."
        THREE_TRIES "three_tries" Switch, 27 "Three tries"
            "A side with no piece that can move on gets up to three rolls to enter one."
        MUST_ENTER "must_enter" Switch, 28 "Must enter"
            "Clearing the start square, and then entering, come before other moves."
        ADJACENT "adjacent" Switch, 29 "Side by side" "Two players sit side by side."
        TEAMS "teams" Switch, 30 "Teams" "Opposite seats play as partners."
        MUST_CAPTURE "must_capture" Switch, 31 "Must capture" "A side goes on round the ring until it has captured."
        ARM_LENGTH "arm_length" Count { least: 3, most: 8, classic: 6 }, 32 "Length of an arm"
            "The squares along one side of an arm."
        SKIPPED "skipped" Count { least: 0, most: 4, classic: 1 }, 36 "Skipped squares"
            "The squares just before its start that a side never reaches."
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
            Count { least, most, .. } => (least, most),
            Named(names) => (0, names.len() as u8 - 1),
        }
    }

    /// As many ones as it has bits at its place.
    #[inline(always)]
    const fn mask(&self) -> u64 {
        match self.values {
            Named(names) => (1 << (names.len() - 1)) - 1,
            _ => u64::MAX >> (self.range().1 as u64).leading_zeros(),
        }
    }

    /// Whether it also takes [a list](Rules::with_safe_steps).
    #[inline(always)]
    pub const fn takes_a_list(&self) -> bool {
        self.shift == Self::SAFE_SQUARES.shift
    }

    /// All its bits of [`Rules`].
    #[inline(always)]
    pub(super) const fn bits(&self) -> u64 {
        self.mask() << self.shift | if self.takes_a_list() { LIST_BITS } else { 0 }
    }

    /// Those that are set for the setting of this `number`, which must be in its range.
    #[inline(always)]
    pub(super) const fn bits_for(&self, number: u8) -> u64 {
        let bits = match self.values {
            Switch => number as u64,
            Count { classic, .. } => (number ^ classic) as u64,
            Named(_) => (1 << number) >> 1,
        };
        bits << self.shift
    }

    /// The number of its setting in `rules`. That of a list is one beyond the names'.
    #[inline(always)]
    pub const fn of(&self, rules: Rules) -> u8 {
        let bits = (rules.0 >> self.shift & self.mask()) as u8;
        match self.values {
            Switch => bits,
            Count { classic, .. } => bits ^ classic,
            Named(_) if self.takes_a_list() && rules.0 & LIST_BITS != 0 => LISTED,
            Named(_) => (u8::BITS - bits.leading_zeros()) as u8,
        }
    }

    /// Whether `rules` have its named setting of this `number`, which is not the first.
    #[inline(always)]
    pub(super) const fn is(&self, rules: Rules, number: u8) -> bool {
        rules.0 & self.bits_for(number) != 0
    }

    /// `number` must be in its range.
    #[inline(always)]
    pub(super) const fn put(&self, rules: Rules, number: u8) -> Rules {
        Rules(rules.0 & !self.bits() | self.bits_for(number))
    }

    /// `rules` with the setting of this number. It does not [check](Rules::check) them for clashes.
    pub fn set(&self, rules: Rules, number: i64) -> Result<Rules, RulesError> {
        match self.range() {
            (least, most) if (least.into()..=most.into()).contains(&number) => Ok(self.put(rules, number as u8)),
            _ if self.shift == Self::PIECES.shift => Err(RulesError::Pieces(number)),
            (least, most) => Err(RulesError::Range { option: self.name, least, most, given: number }),
        }
    }

    /// Whether `rules` differ from classic in it.
    #[inline(always)]
    pub const fn is_changed(&self, rules: Rules) -> bool {
        self.differs(rules, Rules::CLASSIC)
    }

    /// Whether two sets of rules differ in it.
    #[inline(always)]
    pub const fn differs(&self, one: Rules, other: Rules) -> bool {
        (one.0 ^ other.0) & self.bits() != 0
    }

    /// Its setting in `rules` as a message gives it, such as `blocks=none`. A switch that is on is just its name.
    pub fn describe(&self, rules: Rules) -> String {
        match self.values {
            Switch if self.of(rules) == 0 => format!("{}=false", self.name),
            Switch => self.name.to_owned(),
            Count { .. } => format!("{}={}", self.name, self.of(rules)),
            Named(names) => match names.get(usize::from(self.of(rules))) {
                Some((setting, _)) => format!("{}={setting}", self.name),
                None => format!("{}={:?}", self.name, rules.safe_list()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_keep_to_their_own_bits() {
        let bits = RuleOption::ALL.iter().map(RuleOption::bits);
        assert_eq!(bits.clone().map(u64::count_ones).sum::<u32>(), bits.fold(0, |all, own| all | own).count_ones());
    }

    #[test]
    fn each_named_setting_is_the_value_of_that_name() {
        fn agree<T: PartialEq>(option: RuleOption, table: &[(&str, T)], read: fn(Rules) -> T) -> bool {
            (0..).zip(table).all(|(number, (_, value))| read(option.put(Rules::CLASSIC, number)) == *value)
        }
        assert!(agree(RuleOption::BLOCKS, Blocks::NAMES, Rules::blocks));
        let safe_steps = Vec::from_iter(SafeSquares::NAMES.iter().map(|&(name, setting)| (name, setting.steps())));
        assert!(agree(RuleOption::SAFE_SQUARES, &safe_steps, Rules::safe_steps));
        assert!(agree(RuleOption::BOARD, Board::NAMES, Rules::board));
    }
}
