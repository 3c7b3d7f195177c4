//! The arithmetic that the rules are written in.

use std::ops::{Add, BitAnd, BitOr, Not, Sub};

/// Adding it makes signed bytes sort as unsigned ones.
const SIGN: u8 = 128;

/// A byte for each of some games, on which every operation acts lane by lane. Sums and differences wrap round.
///
/// [`OneLane`] is one game. A SIMD vector is many, and so is a tensor in an exported graph.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> {
    /// A yes or no for each game.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// `byte` in each of the same games.
    fn splat(self, byte: u8) -> Self;

    /// `holds` in each of the same games.
    fn everywhere(self, holds: bool) -> Self::Mask;

    /// Where the two are the same.
    fn equals(self, other: Self) -> Self::Mask;

    /// Where this one is not the greater.
    fn at_most(self, other: Self) -> Self::Mask;

    /// The smaller of the two.
    fn least(self, other: Self) -> Self;

    /// `other` where the mask says yes, and otherwise this one.
    fn replaced(self, mask: Self::Mask, other: Self) -> Self;

    /// `table`'s entry for each byte, which is under 16.
    fn look_up(self, table: [u8; 16]) -> Self;

    /// Where it is `byte`.
    #[inline(always)]
    fn is(self, byte: u8) -> Self::Mask {
        self.equals(self.splat(byte))
    }

    /// Where it is `byte` or more.
    #[inline(always)]
    fn at_least(self, byte: u8) -> Self::Mask {
        self.splat(byte).at_most(self)
    }

    /// Where it is more than `byte`, both read as signed numbers.
    #[inline(always)]
    fn exceeds(self, byte: i8) -> Self::Mask {
        !self.plus(SIGN).at_most(self.splat(byte as u8 ^ SIGN))
    }

    /// The smaller of the two as signed numbers.
    #[inline(always)]
    fn lowest(self, other: Self) -> Self {
        self.plus(SIGN).least(other.plus(SIGN)).plus(SIGN)
    }

    /// With `byte` added.
    #[inline(always)]
    fn plus(self, byte: u8) -> Self {
        self + self.splat(byte)
    }

    /// One more where the mask says yes.
    #[inline(always)]
    fn counting(self, mask: Self::Mask) -> Self {
        self.replaced(mask, self.plus(1))
    }

    /// 255 where the mask says yes.
    #[inline(always)]
    fn filled(self, mask: Self::Mask) -> Self {
        self.replaced(mask, self.splat(u8::MAX))
    }
}

/// The byte of a single game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OneLane(pub u8);

impl Add for OneLane {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for OneLane {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Lanes for OneLane {
    type Mask = bool;

    #[inline(always)]
    fn splat(self, byte: u8) -> Self {
        Self(byte)
    }

    #[inline(always)]
    fn everywhere(self, holds: bool) -> bool {
        holds
    }

    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self.0 <= other.0
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn replaced(self, mask: bool, other: Self) -> Self {
        if mask { other } else { self }
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16]) -> Self {
        Self(table[usize::from(self.0) % table.len()])
    }
}
