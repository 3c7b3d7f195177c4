//! A set of piece indices.

use crate::bits::set_bits;
use crate::board::MAX_PIECES;

/// A set of piece indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PieceSet(pub(crate) u8);

impl PieceSet {
    pub(crate) const ALL: Self = Self((1 << MAX_PIECES) - 1);

    /// Whether `piece` is in the set.
    #[inline]
    pub const fn contains(self, piece: usize) -> bool {
        piece < MAX_PIECES && self.0 >> piece & 1 != 0
    }

    /// A bit for each piece, piece 0 lowest.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The number of pieces.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there is no piece.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest index.
    #[inline]
    pub const fn first(self) -> Option<usize> {
        if self.0 == 0 { None } else { Some(self.0.trailing_zeros() as usize) }
    }

    /// The indices, lowest first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.0.into())
    }

    /// The pieces that pass `test`.
    #[inline]
    #[must_use]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |set, piece| set | u8::from(test(piece)) << piece))
    }
}
