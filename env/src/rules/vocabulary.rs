//! Sets of settings, and drawing rules from one.

use super::options::{LIST_BITS, LIST_SHIFT};
use super::{RuleOption, Rules};
use crate::bits::set_bits;
use crate::{Blocks, Board, Players, Seed};

/// Some settings of the rule options, beside those of classic. An accelerator or a network says by one which rules it
/// knows, so that it never takes a new setting for one of those.
///
/// ```
/// use ludo_env::{Blocks, Rules, Vocabulary};
///
/// assert!(Vocabulary::COMMON.covers(Rules::GERMAN));
/// assert_eq!(Rules::STARS.with_blocks(Blocks::Barrier).within(Vocabulary::COMMON).blocks(), Blocks::Wall);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vocabulary(u64);

impl Vocabulary {
    /// Every setting.
    pub const ALL: Self = Self::of_each(RuleOption::ALL);

    /// The board and its size.
    pub const BOARDS: Self = Self::of_each(&[RuleOption::BOARD, RuleOption::ARM_LENGTH, RuleOption::SKIPPED]);

    /// The options up to `teams`, but for lists of safe squares, pairs that stop or exclude their own side, and Parchís.
    pub const COMMON: Self = Self::of_each(RuleOption::ALL.split_at(17).0)
        .without(Self(LIST_BITS))
        .without(Self::of_blocks(Blocks::Barrier))
        .without(Self::of_blocks(Blocks::Forbidden))
        .without(Self::PARCHIS);

    /// What [standard](Rules::is_standard) rules may have.
    pub const STANDARD: Self = Self::of_each(RuleOption::ALL.split_at(9).0)
        .with(Self::of(&RuleOption::PIECES_OUT))
        .shared_with(Self::COMMON)
        .without(Self::of_blocks(Blocks::Shared));

    /// That board alone.
    pub(crate) const PARCHIS: Self = Self(RuleOption::BOARD.bits_for(Board::Parchis as u8));

    /// Every setting of one option.
    pub const fn of(option: &RuleOption) -> Self {
        Self(option.bits())
    }

    const fn of_each(options: &[RuleOption]) -> Self {
        match options {
            [] => Self(0),
            [first, others @ ..] => Self::of(first).with(Self::of_each(others)),
        }
    }

    const fn of_blocks(blocks: Blocks) -> Self {
        Self(RuleOption::BLOCKS.bits_for(blocks as u8))
    }

    /// The settings of both.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Its settings that `other` lacks.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Those that `other` has too.
    #[must_use]
    pub const fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether it has every setting of `other`.
    pub const fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Whether it has every setting of `rules`.
    #[inline(always)]
    pub const fn covers(self, rules: Rules) -> bool {
        rules.0 & !self.0 == 0
    }

    /// Whether `rules` have any of its settings.
    #[inline(always)]
    pub const fn meets(self, rules: Rules) -> bool {
        rules.0 & self.0 != 0
    }

    /// Whether one of its settings, other than another board, can be played on the board of `rules`.
    pub fn has_any_for(self, rules: Rules) -> bool {
        let settings = set_bits(self.without(Self::BOARDS).0);
        settings.map(|bit| Rules(rules.board_alone().0 | 1 << bit)).any(|other| other.check_options().is_ok())
    }

    /// `base`, with each option that has settings here drawn by `seed`. Those settings are equally likely, but one that
    /// would clash with the others stays as it was.
    pub fn draw(self, base: Rules, players: Players, seed: Seed) -> Rules {
        let options = (0..).zip(RuleOption::ALL);
        options.fold(base, |rules, (index, option)| self.draw_option(rules, option, players, seed.derive(index)))
    }

    /// The same for one `option`.
    pub fn draw_option(self, rules: Rules, option: &RuleOption, players: Players, seed: Seed) -> Rules {
        if self.0 & option.bits() == 0 {
            return rules;
        }
        let (least, most) = option.range();
        let numbers = (least..=most).filter(|&number| self.includes(Self(option.bits_for(number))));
        let mut choices = Vec::from_iter(numbers.map(|number| option.put(rules, number)));
        if option.takes_a_list() && self.includes(Self(LIST_BITS)) {
            // Each step is safe in one list of four.
            let steps = seed.derive(0).get() & seed.derive(1).get() & LIST_BITS >> LIST_SHIFT;
            choices.push(rules.with_safe_bits(steps as u32 & ((1 << rules.arm_squares()) - 1)));
        }
        let drawn = choices[(seed.get() % choices.len() as u64) as usize];
        if drawn.check(players).is_ok() { drawn } else { rules }
    }
}

impl Rules {
    /// These rules, but as in classic wherever `vocabulary` lacks their setting. The compiler then knows those settings to
    /// be off, so one definition of the rules also gives code that never asks about them.
    #[inline(always)]
    #[must_use]
    pub const fn within(self, vocabulary: Vocabulary) -> Self {
        Self(self.0 & vocabulary.0)
    }

    /// Playable rules on `board`, of any size that it has, [drawn](Vocabulary::draw) by `seed`.
    pub fn drawn(board: Board, players: Players, seed: Seed) -> Self {
        Vocabulary::ALL.without(Vocabulary::of(&RuleOption::BOARD)).draw(Self::CLASSIC.with_board(board), players, seed)
    }
}
