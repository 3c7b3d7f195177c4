//! The number that a side is to play.

use crate::bits::set_bits;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::fmt;

/// A face of the die, or under Parchís a bonus, which takes the place of a roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "u8")]
pub struct Roll(
    /// 1 to 6 for the faces, and then the bonuses.
    pub(crate) u8,
);

/// A number that cannot come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RollError {
    #[error("a roll is 1 to 6, not {0}")]
    NoFace(i64),
    #[error("the side to move has a bonus of {bonus} to play, so that is its roll, not {given}")]
    BonusFirst { bonus: Roll, given: i64 },
}

const FACES: u8 = 6;
/// Bonuses are multiples of this.
pub(crate) const BONUS_UNIT: u8 = 10;

impl Roll {
    /// The face that gives another roll, and on most boards enters a piece.
    pub const SIX: Self = Self(6);
    /// One to six.
    pub const ALL: [Self; 6] = [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];
    /// Ten, for reaching home, and twenty, for a capture.
    pub const BONUSES: [Self; 2] = [Self(7), Self(8)];
    /// The [`bit`](Self::bit)s of all six faces.
    pub const FACES: u8 = 0b11_1111;

    /// The face or the bonus of this `number`, which must be one.
    #[inline(always)]
    pub(crate) const fn of_number(number: u8) -> Self {
        Self(if number <= FACES { number } else { FACES + number / BONUS_UNIT })
    }

    /// The number of pips, or the steps of a bonus.
    #[inline]
    pub const fn get(self) -> u8 {
        if self.is_bonus() { (self.0 - FACES) * BONUS_UNIT } else { self.0 }
    }

    /// Whether it is a bonus, and so took no roll from the die.
    #[inline]
    pub const fn is_bonus(self) -> bool {
        self.0 > FACES
    }

    /// Its place among its position's six [`rolls`](crate::Position::rolls): a face's in [`ALL`](Self::ALL), or else 0.
    #[inline]
    pub const fn index(self) -> usize {
        if self.is_bonus() { 0 } else { self.0 as usize - 1 }
    }

    /// Its bit in a set of rolls. The bonuses have the top two.
    #[inline]
    pub const fn bit(self) -> u8 {
        1 << (self.0 - 1)
    }

    /// The rolls in a set of [`bit`](Self::bit)s, lowest first.
    #[inline]
    pub fn each_in(rolls: u8) -> impl Iterator<Item = Self> {
        set_bits(rolls.into()).map(|index| Self(index as u8 + 1))
    }
}

/// A face of the die. [`Position::roll`](crate::Position::roll) also takes a bonus.
impl TryFrom<i64> for Roll {
    type Error = RollError;

    fn try_from(pips: i64) -> Result<Self, RollError> {
        if (1..=6).contains(&pips) { Ok(Self(pips as u8)) } else { Err(RollError::NoFace(pips)) }
    }
}

/// A face or a bonus.
impl<'de> Deserialize<'de> for Roll {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = i64::deserialize(deserializer)?;
        let bonus = Self::BONUSES.into_iter().find(|bonus| number == i64::from(bonus.get()));
        bonus.map_or_else(|| number.try_into().map_err(de::Error::custom), Ok)
    }
}

impl From<Roll> for u8 {
    fn from(roll: Roll) -> u8 {
        roll.get()
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
