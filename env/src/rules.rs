//! The rule options and their presets.

use crate::names::{self, UnknownName};
use std::{fmt, str::FromStr};

/// Squares on which sides stand together and nobody is captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SafeSquares {
    /// No square is safe.
    None,
    /// The four start squares.
    Starts,
    /// The start squares, and the square eight after each.
    Stars,
}

/// What two or more pieces of one side on an unsafe square do to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blocks {
    /// They can be neither passed nor landed on.
    Wall,
    /// They can be passed, not landed on.
    Passable,
    /// They can be passed; a piece that lands on them goes back to its own yard.
    Rebound,
    /// Landing captures them all.
    None,
}

impl SafeSquares {
    /// Each setting beside its name in files.
    pub const NAMES: [(&str, Self); 3] = [("none", Self::None), ("starts", Self::Starts), ("stars", Self::Stars)];

    /// A bit for each safe step. The pattern repeats every quarter, so it is the same for every seat.
    #[inline]
    pub const fn steps(self) -> u64 {
        const STARTS: u64 = 1 | 1 << 13 | 1 << 26 | 1 << 39;
        [0, STARTS, STARTS | STARTS << 8][self as usize]
    }
}

impl Blocks {
    /// Each setting beside its name in files.
    pub const NAMES: [(&str, Self); 4] =
        [("wall", Self::Wall), ("passable", Self::Passable), ("rebound", Self::Rebound), ("none", Self::None)];
}

/// Rules that do not exist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A piece count outside 1 to 4.
    #[error("a side has 1 to 4 pieces, not {0}")]
    Pieces(i64),
}

/// A choice of every rule option. All combinations are playable.
///
/// ```
/// use ludo_env::Rules;
///
/// let quick = Rules::STARS.with_pieces(2)?.with_home_bonus(true);
/// assert!(quick.capture_bonus());
/// # Ok::<(), ludo_env::RulesError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pieces: u8,
    switches: u8,
    safe_squares: SafeSquares,
    blocks: Blocks,
}

pub(crate) type Switch = (&'static str, fn(Rules) -> bool, fn(Rules, bool) -> Rules);

macro_rules! switches {
    ($($bit:literal $name:ident $with:ident $doc:literal)*) => {
        pub(crate) const SWITCHES: &[Switch] = &[$((stringify!($name), Self::$name, Self::$with)),*];
        $(
            #[doc = $doc]
            #[inline]
            pub const fn $name(self) -> bool {
                self.switches & 1 << $bit != 0
            }

            #[doc = concat!("These rules with [`", stringify!($name), "`](Self::", stringify!($name), ") set.")]
            #[must_use]
            pub const fn $with(self, on: bool) -> Self {
                Self { switches: self.switches & !(1 << $bit) | (on as u8) << $bit, ..self }
            }
        )*
    };
}

impl Rules {
    /// The default: no safe squares, blocks are walls, no bonuses.
    pub const CLASSIC: Self = Self { pieces: 4, switches: 0, safe_squares: SafeSquares::None, blocks: Blocks::Wall };
    /// Safe stars, passable blocks, a roll for a capture, and the third six is lost.
    pub const STARS: Self = Self::CASUAL.with_blocks(Blocks::Passable).with_capture_bonus(true);
    /// Safe stars, no blocks, and the third six is lost.
    pub const CASUAL: Self =
        Self::CLASSIC.with_third_six_lost(true).with_safe_squares(SafeSquares::Stars).with_blocks(Blocks::None);
    /// Each preset beside its name.
    pub const PRESETS: [(&str, Self); 3] =
        [("classic", Self::CLASSIC), ("stars", Self::STARS), ("casual", Self::CASUAL)];

    switches! {
        0 enter_on_one with_enter_on_one "A one also enters a piece."
        1 free_entry with_free_entry "A side with no piece on the track or in its column enters on any roll."
        2 third_six_lost with_third_six_lost "The third six in a row is not played, and the turn passes."
        3 capture_bonus with_capture_bonus "A capture gives another roll."
        4 home_bonus with_home_bonus "Reaching home gives another roll."
        5 play_on with_play_on "The others play for places until one side is left."
    }

    /// The pieces a side has.
    #[inline]
    pub const fn pieces(self) -> usize {
        self.pieces as usize
    }

    /// These rules with 1 to 4 pieces a side.
    pub const fn with_pieces(self, pieces: i64) -> Result<Self, RulesError> {
        match pieces {
            1..=4 => Ok(Self { pieces: pieces as u8, ..self }),
            _ => Err(RulesError::Pieces(pieces)),
        }
    }

    /// Which squares are safe.
    #[inline]
    pub const fn safe_squares(self) -> SafeSquares {
        self.safe_squares
    }

    /// These rules with other safe squares.
    #[must_use]
    pub const fn with_safe_squares(self, safe_squares: SafeSquares) -> Self {
        Self { safe_squares, ..self }
    }

    /// Whether the square at any side's `step` is safe.
    #[inline]
    pub const fn is_safe_step(self, step: i8) -> bool {
        self.safe_squares.steps() >> (step & 63) & 1 != 0
    }

    /// What blocks do.
    #[inline]
    pub const fn blocks(self) -> Blocks {
        self.blocks
    }

    /// These rules with another kind of block.
    #[must_use]
    pub const fn with_blocks(self, blocks: Blocks) -> Self {
        Self { blocks, ..self }
    }

    /// The name of the preset that these rules equal.
    pub fn preset_name(self) -> Option<&'static str> {
        Self::PRESETS.iter().find(|(_, rules)| *rules == self).map(|(name, _)| *name)
    }

    /// The name of every option, as files spell it.
    pub fn option_names() -> impl Iterator<Item = &'static str> {
        ["pieces", "safe_squares", "blocks"].into_iter().chain(Self::SWITCHES.iter().map(|(name, ..)| *name))
    }

    /// Every combination of the first release's options, in an order that never changes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..4 * 64 * 3 * 4).map(|index: usize| Self {
            pieces: 4 - (index % 4) as u8,
            switches: (index / 4 % 64) as u8,
            safe_squares: SafeSquares::NAMES[index / 256 % 3].1,
            blocks: Blocks::NAMES[index / 768].1,
        })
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
        names::lookup("rules preset", name, &Self::PRESETS)
    }
}

/// The preset's name, or how the rules differ from classic.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.preset_name() {
            return f.write_str(name);
        }
        let mut changes = Vec::new();
        if self.pieces != Self::CLASSIC.pieces {
            changes.push(format!("pieces={}", self.pieces));
        }
        if self.safe_squares != Self::CLASSIC.safe_squares {
            changes.push(format!("safe_squares={}", SafeSquares::NAMES[self.safe_squares as usize].0));
        }
        if self.blocks != Self::CLASSIC.blocks {
            changes.push(format!("blocks={}", Blocks::NAMES[self.blocks as usize].0));
        }
        changes.extend(Self::SWITCHES.iter().filter(|(_, is_on, _)| is_on(*self)).map(|(name, ..)| (*name).to_owned()));
        write!(f, "classic + {}", changes.join(" + "))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rules({self})")
    }
}
