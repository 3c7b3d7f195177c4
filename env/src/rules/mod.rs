//! The rule options and their presets.

mod clashes;
pub(crate) mod known;
mod options;
mod stored;

pub use options::{OptionValues, RuleOption};

use crate::names::{self, UnknownName};
use crate::{Blocks, Board, Layout, Players, SafeSquares, Squares};
use std::{fmt, str::FromStr};

/// Rules that do not exist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A piece count outside 1 to 4.
    #[error("a side has 1 to 4 pieces, not {0}")]
    Pieces(i64),
    /// A number that the option does not have.
    #[error("{option} runs from 0 to {most}, not {given}")]
    #[allow(missing_docs, reason = "the message says it")]
    Range { option: &'static str, most: u8, given: i64 },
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
pub struct Rules(u32);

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
    pub const CLASSIC: Self = RuleOption::PIECES.put(Self(0), 4);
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

    /// Which squares are safe.
    #[inline(always)]
    pub const fn safe_squares(self) -> SafeSquares {
        match RuleOption::SAFE_SQUARES.of(self) {
            0 => SafeSquares::None,
            1 => SafeSquares::Starts,
            _ => SafeSquares::Stars,
        }
    }

    /// These rules with other safe squares.
    #[must_use]
    pub const fn with_safe_squares(self, safe_squares: SafeSquares) -> Self {
        RuleOption::SAFE_SQUARES.put(self, safe_squares as u8)
    }

    /// Whether the square at any side's `step` is safe.
    #[inline]
    pub const fn is_safe_step(self, step: i8) -> bool {
        self.safe_squares().steps() >> (step & 63) & 1 != 0
    }

    /// The setting `blocks`. Another [board](Self::board) overrules it: see [`pairs`](Self::pairs).
    #[inline(always)]
    pub const fn blocks(self) -> Blocks {
        match RuleOption::BLOCKS.of(self) {
            0 => Blocks::Wall,
            1 => Blocks::Passable,
            2 => Blocks::Rebound,
            3 => Blocks::None,
            _ => Blocks::Shared,
        }
    }

    /// These rules with another kind of block.
    #[must_use]
    pub const fn with_blocks(self, blocks: Blocks) -> Self {
        RuleOption::BLOCKS.put(self, blocks as u8)
    }

    /// What pairs do on this board, and with them pieces on its [shelters](crate::Squares::shelters).
    #[inline(always)]
    pub const fn pairs(self) -> Blocks {
        match self.squares().pairs {
            Some(own) => own,
            None => self.blocks(),
        }
    }

    /// The board.
    #[inline(always)]
    pub const fn board(self) -> Board {
        match RuleOption::BOARD.of(self) {
            0 => Board::Ludo,
            1 => Board::Danish,
            _ => Board::German,
        }
    }

    /// These rules on another board.
    #[must_use]
    pub const fn with_board(self, board: Board) -> Self {
        RuleOption::BOARD.put(self, board as u8)
    }

    /// The description of its board.
    #[inline(always)]
    pub const fn squares(self) -> &'static Squares {
        if self.must_capture() { &Squares::WHOLE_RING } else { self.board().squares() }
    }

    /// Where `players` sit under these rules.
    #[inline(always)]
    pub const fn layout(self, players: Players) -> Layout {
        Layout::new(self.squares(), if self.adjacent() { 4 } else { players.corners() })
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
        let leave_the_game = self.squares().goal == crate::board::HOME && self.pieces_to_win() == 0;
        // With a piece home a side has captured, and the smaller game begins without that.
        let leave_the_game = leave_the_game && !self.must_capture();
        let fewer = self.with_pieces(pieces as i64).ok().filter(|fewer| fewer.pieces_out() <= pieces);
        fewer.filter(|_| pieces == self.pieces() || pieces < self.pieces() && leave_the_game)
    }

    /// Whether each side brings all its pieces exactly home on the standard board, in its usual seat and with no partner,
    /// no tries, no duty to enter and no shared unsafe square. The fastest kernels serve just such rules, and the
    /// baselines' score has other terms outside them.
    #[inline(always)]
    pub const fn is_standard(self) -> bool {
        self.0 == self.standard_part().0
    }

    /// The same as `self` if that [is standard](Self::is_standard). The compiler then knows every other option to be off,
    /// so one definition of the rules also gives code that never asks about them.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn standard_part(self) -> Self {
        Self(self.0 & options::STANDARD_BITS)
    }

    /// These rules with only the first `count` of [`RuleOption::ALL`], and the others as in classic. An accelerator or a
    /// network says by such a count which options it knows, so that it takes no new option for one of those.
    #[inline(always)]
    pub const fn with_first_options(self, count: usize) -> Self {
        Self(self.0 & options::bits_of_first(count))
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
        let changes_to =
            |preset: Rules| RuleOption::ALL.iter().filter(move |option| option.of(preset) != option.of(*self));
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
