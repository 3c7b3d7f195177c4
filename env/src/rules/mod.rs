//! The rule options and their presets.

mod bytes;
mod clashes;
pub(crate) mod known;
mod options;
mod size;
mod stored;
mod vocabulary;

pub use options::{OptionValues, RuleOption};
pub use vocabulary::Vocabulary;

use crate::names::{self, UnknownName};
use crate::{Blocks, Board, Players, SafeSquares};
use std::{fmt, str::FromStr};

/// Rules that do not exist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A piece count outside 1 to 4.
    #[error("a side has 1 to 4 pieces, not {0}")]
    Pieces(i64),
    /// A number that the option does not have.
    #[error("{option} runs from {least} to {most}, not {given}")]
    #[allow(missing_docs, reason = "the message says it")]
    Range { option: &'static str, least: u8, most: u8, given: i64 },
    /// A safe square beyond the first arm.
    #[error(
        "safe_squares has step {step}; it lists only steps 0 to {last}, since every arm is alike. You may mean {meant:?}"
    )]
    #[allow(missing_docs, reason = "the message says it")]
    SafeStep { step: i64, last: i64, meant: Vec<i64> },
    /// Two settings that cannot be played together.
    #[error("{first} clashes with {second}: {reason}; change one of the two")]
    #[allow(missing_docs, reason = "the message says it")]
    Clash { first: String, second: String, reason: &'static str },
}

/// A choice of every rule option. A few combinations cannot be played: see [`check`](Self::check).
///
/// ```
/// use ludo_env::{Players, Rules};
///
/// let quick = Rules::STARS.with_pieces(2)?.with_home_bonus(true);
/// assert!(quick.capture_bonus());
/// assert!(quick.with_teams(true).check(Players::THREE).is_err());
/// # Ok::<(), ludo_env::RulesError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules(u64);

macro_rules! switches {
    ($($name:ident $with:ident $option:ident)*) => {$(
        #[doc = concat!("Whether [`", stringify!($name), "`](RuleOption::", stringify!($option), ") is on.")]
        #[inline(always)]
        pub const fn $name(self) -> bool {
            RuleOption::$option.of(self) != 0
        }

        #[doc = concat!("These rules with [`", stringify!($name), "`](Self::", stringify!($name), ") set.")]
        #[must_use]
        pub const fn $with(self, on: bool) -> Self {
            RuleOption::$option.put(self, on as u8)
        }
    )*};
}

impl Rules {
    /// The default: no safe squares, blocks are walls, no bonuses.
    pub const CLASSIC: Self = Self(0);
    /// Safe stars, passable blocks, a roll for a capture, and the third six is lost.
    pub const STARS: Self = Self::CASUAL.with_blocks(Blocks::Passable).with_capture_bonus(true);
    /// Safe stars, no blocks, and the third six is lost.
    pub const CASUAL: Self =
        Self::CLASSIC.with_third_six_lost(true).with_safe_squares(SafeSquares::Stars).with_blocks(Blocks::None);
    /// The usual phone apps' game: as stars, but pairs share their square, and reaching home gives a roll.
    pub const MOBILE: Self = Self::STARS.with_blocks(Blocks::Shared).with_home_bonus(true);
    /// Their short mode: one piece starts out, and the first one home wins.
    pub const SPRINT: Self = RuleOption::PIECES_TO_WIN.put(RuleOption::PIECES_OUT.put(Self::MOBILE, 1), 1);
    /// LUDOpy's game, with globes and stars.
    pub const DANISH: Self = Self::CLASSIC.with_board(Board::Danish).with_bounce(true).with_three_tries(true);
    /// Mensch ärgere Dich nicht.
    pub const GERMAN: Self = Self::CLASSIC.with_board(Board::German).with_must_enter(true).with_three_tries(true);
    /// The apps' hard mode: no way home before a capture.
    pub const MASTER: Self = Self::MOBILE.with_must_capture(true);
    /// The Spanish game, with barriers and bonuses of twenty and ten steps.
    pub const PARCHIS: Self = Self::CLASSIC.with_board(Board::Parchis);

    /// Every preset beside its name.
    pub const PRESETS: &[(&str, Self)] = &[
        ("classic", Self::CLASSIC),
        ("stars", Self::STARS),
        ("casual", Self::CASUAL),
        ("mobile", Self::MOBILE),
        ("sprint", Self::SPRINT),
        ("danish", Self::DANISH),
        ("german", Self::GERMAN),
        ("master", Self::MASTER),
        ("parchis", Self::PARCHIS),
    ];

    /// A sentence on each of the [`PRESETS`](Self::PRESETS), for a menu.
    pub const PRESET_MEANINGS: [&str; Self::PRESETS.len()] = [
        "Plain Ludo: no square is safe, and two pieces on a square are a wall.",
        "Start squares and stars are safe, pairs can be passed, and a capture gives another roll.",
        "Start squares and stars are safe, and pairs protect nothing.",
        "The usual phone apps' game: safe stars, and another roll for a capture or for reaching home.",
        "The apps' quick mode: one piece starts out, and the first piece home wins.",
        "Danish Ludo: stars jump a piece ahead, and globes protect it.",
        "Mensch ärgere Dich nicht: a ring of 40 squares, with one piece on a square.",
        "The apps' hard mode: no side gets home before it has captured.",
        "The Spanish game: a five enters, pairs are barriers, and a capture earns twenty steps.",
    ];

    /// The name of each preset.
    pub fn preset_names() -> Vec<&'static str> {
        Self::PRESETS.iter().map(|&(name, _)| name).collect()
    }

    switches! {
        enter_on_one with_enter_on_one ENTER_ON_ONE
        free_entry with_free_entry FREE_ENTRY
        third_six_lost with_third_six_lost THIRD_SIX_LOST
        capture_bonus with_capture_bonus CAPTURE_BONUS
        home_bonus with_home_bonus HOME_BONUS
        play_on with_play_on PLAY_ON
        bounce with_bounce BOUNCE
        three_tries with_three_tries THREE_TRIES
        must_enter with_must_enter MUST_ENTER
        adjacent with_adjacent ADJACENT
        teams with_teams TEAMS
        must_capture with_must_capture MUST_CAPTURE
    }

    /// The pieces a side has.
    #[inline(always)]
    pub const fn pieces(self) -> usize {
        RuleOption::PIECES.of(self) as usize
    }

    /// These rules with 1 to 4 pieces a side.
    pub const fn with_pieces(self, pieces: i64) -> Result<Self, RulesError> {
        match pieces {
            1..=4 => Ok(RuleOption::PIECES.put(self, pieces as u8)),
            _ => Err(RulesError::Pieces(pieces)),
        }
    }

    /// How many of each side's pieces start on step 0.
    #[inline(always)]
    pub const fn pieces_out(self) -> usize {
        RuleOption::PIECES_OUT.of(self) as usize
    }

    /// How many pieces home finish a side; 0 means all.
    #[inline(always)]
    pub const fn pieces_to_win(self) -> usize {
        RuleOption::PIECES_TO_WIN.of(self) as usize
    }

    /// The setting `blocks`. Another [board](Self::board) overrules it: see [`pairs`](Self::pairs).
    #[inline(always)]
    pub const fn blocks(self) -> Blocks {
        // One test after another, so that the compiler drops each whose bit it knows.
        match () {
            () if !RuleOption::BLOCKS.is_changed(self) => Blocks::Wall,
            () if self.has_blocks(Blocks::Forbidden) => Blocks::Forbidden,
            () if self.has_blocks(Blocks::Barrier) => Blocks::Barrier,
            () if self.has_blocks(Blocks::Shared) => Blocks::Shared,
            () if self.has_blocks(Blocks::None) => Blocks::None,
            () if self.has_blocks(Blocks::Rebound) => Blocks::Rebound,
            () => Blocks::Passable,
        }
    }

    #[inline(always)]
    const fn has_blocks(self, blocks: Blocks) -> bool {
        RuleOption::BLOCKS.is(self, blocks as u8)
    }

    /// These rules with another kind of block.
    #[must_use]
    pub const fn with_blocks(self, blocks: Blocks) -> Self {
        RuleOption::BLOCKS.put(self, blocks as u8)
    }

    /// What pairs do on this board, and with them pieces on its [shelters](crate::Squares::shelters).
    #[inline(always)]
    pub const fn pairs(self) -> Blocks {
        match self.board() {
            Board::Ludo => self.blocks(),
            Board::Danish => Blocks::Rebound,
            Board::German => Blocks::None,
            Board::Parchis => Blocks::Barrier,
        }
    }

    /// The board.
    #[inline(always)]
    pub const fn board(self) -> Board {
        match () {
            () if self.is_parchis() => Board::Parchis,
            () if RuleOption::BOARD.is(self, Board::German as u8) => Board::German,
            () if RuleOption::BOARD.is(self, Board::Danish as u8) => Board::Danish,
            () => Board::Ludo,
        }
    }

    /// Whether the board is that of Parchís, which brings rules of its own.
    #[inline(always)]
    pub const fn is_parchis(self) -> bool {
        Vocabulary::PARCHIS.meets(self)
    }

    /// These rules on another board.
    #[must_use]
    pub const fn with_board(self, board: Board) -> Self {
        RuleOption::BOARD.put(self, board as u8)
    }

    /// Classic rules on the same board, of the same size.
    #[must_use]
    pub const fn board_alone(self) -> Self {
        self.within(Vocabulary::BOARDS)
    }

    /// Whether two seats win together: they are one, or partners.
    #[inline(always)]
    pub const fn are_allies(self, seat: usize, other: usize) -> bool {
        seat == other || self.teams() && seat == other ^ 2
    }

    /// How many compete for the win: the players, or the two teams. Seat `n` belongs to contender `n` modulo that.
    #[inline]
    pub const fn contenders(self, players: Players) -> Players {
        if self.teams() { Players::TWO } else { players }
    }

    /// These rules without an option that changes nothing for `players`: `play_on` for two, and `adjacent` for more.
    #[must_use]
    pub const fn simplified(self, players: Players) -> Self {
        if players.count() == 2 { self.with_play_on(false) } else { self.with_adjacent(false) }
    }

    /// The game that is left of these rules once all but so many `pieces` of each side are home, if there is one.
    pub fn ending(self, pieces: usize) -> Option<Self> {
        // On the German board a piece in the goal is still in the others' way.
        let leave_the_game = self.board() != Board::German && self.pieces_to_win() == 0;
        // With a piece home a side has captured, and the smaller game begins without that.
        let leave_the_game = leave_the_game && !self.must_capture();
        let fewer = self.with_pieces(pieces as i64).ok().filter(|fewer| fewer.pieces_out() <= pieces);
        fewer.filter(|_| pieces == self.pieces() || pieces < self.pieces() && leave_the_game)
    }

    /// Whether each side brings all its pieces exactly home on a board of the standard size, in its usual seat and with no
    /// partner, no tries, no duty to enter and no shared unsafe square. The fastest kernels serve just such rules, for
    /// [up to four players](crate::Position::is_standard), and the baselines' score has other terms outside them.
    #[inline(always)]
    pub const fn is_standard(self) -> bool {
        Vocabulary::STANDARD.covers(self)
    }

    /// The same as `self` if that [is standard](Self::is_standard).
    #[doc(hidden)]
    #[inline(always)]
    pub const fn standard_part(self) -> Self {
        self.within(Vocabulary::STANDARD)
    }

    /// The name of the preset that these rules equal.
    pub fn preset_name(self) -> Option<&'static str> {
        Self::PRESETS.iter().find(|(_, rules)| *rules == self).map(|(name, _)| *name)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::CLASSIC
    }
}

/// Reads a preset's name.
impl FromStr for Rules {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        names::lookup("rules preset", name, Self::PRESETS)
    }
}

/// The name of the nearest preset, and how the rules differ from it. This is for people: no checksum is made from it.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes_to = |preset: Rules| RuleOption::ALL.iter().filter(move |option| option.differs(preset, *self));
        // Between two that are as near, the earlier and plainer one is taken.
        let nearest = Self::PRESETS.iter().min_by_key(|(_, preset)| changes_to(*preset).count());
        let &(name, preset) = nearest.expect("there are presets");
        f.write_str(name)?;
        changes_to(preset).try_for_each(|option| write!(f, " + {}", option.describe(*self)))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rules({self})")
    }
}
