//! Sets of small numbers, held as a bit for each.

/// The numbers in the set, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The lowest bit of each byte, as four bits side by side. The product shifts each into the top byte.
#[inline(always)]
pub(crate) const fn gather_low_bits(bytes: u32) -> u8 {
    ((bytes & 0x0101_0101).wrapping_mul(0x0102_0408) >> 24) as u8
}

/// The reverse: a byte of 0 or 1 for each of the lowest four bits.
#[inline(always)]
pub(crate) const fn spread_low_bits(bits: u8) -> u32 {
    ((bits & 0xF) as u32).wrapping_mul(0x0020_4081) & 0x0101_0101
}
