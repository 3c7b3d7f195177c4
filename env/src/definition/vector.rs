//! A SIMD vector as the [`Lanes`] of the rules' definition.

use super::Lanes;
use fearless_simd::prelude::*;
use std::ops::{Add, Sub};

#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd> {
    pub simd: S,
    pub bytes: S::u8s,
}

impl<S: Simd> Vector<S> {
    pub(crate) const WIDTH: usize = S::u8s::LEN;
    /// Whether this is an instruction set of today's processors, and so worth code for each preset.
    pub(crate) const IS_CURRENT: bool = Self::WIDTH > 16 || cfg!(target_arch = "aarch64");

    /// The first of `bytes`.
    #[inline(always)]
    pub(crate) fn load(simd: S, bytes: &[u8]) -> Self {
        Self { simd, bytes: S::u8s::from_slice(simd, &bytes[..Self::WIDTH]) }
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, ..self }
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { bytes: self.bytes - other.bytes, ..self }
    }
}

impl<S: Simd> Lanes for Vector<S> {
    type Mask = S::mask8s;

    #[inline(always)]
    fn splat(self, byte: u8) -> Self {
        Self { bytes: S::u8s::splat(self.simd, byte), ..self }
    }

    #[inline(always)]
    fn everywhere(self, holds: bool) -> S::mask8s {
        S::mask8s::splat(self.simd, holds)
    }

    #[inline(always)]
    fn equals(self, other: Self) -> S::mask8s {
        self.bytes.simd_eq(other.bytes)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> S::mask8s {
        self.bytes.simd_le(other.bytes)
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self { bytes: self.bytes.min(other.bytes), ..self }
    }

    #[inline(always)]
    fn replaced(self, mask: S::mask8s, other: Self) -> Self {
        Self { bytes: mask.select(other.bytes, self.bytes), ..self }
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16]) -> Self {
        Self { bytes: S::u8s::block_splat(table.simd_into(self.simd)).swizzle_dyn_within_blocks(self.bytes), ..self }
    }

    #[inline(always)]
    fn exceeds(self, byte: i8) -> S::mask8s {
        self.bytes.cast_signed().simd_gt(byte)
    }

    #[inline(always)]
    fn lowest(self, other: Self) -> Self {
        Self { bytes: self.bytes.cast_signed().min(other.bytes.cast_signed()).cast_unsigned(), ..self }
    }

    /// As a vector, a yes is 255, which is −1.
    #[inline(always)]
    fn counting(self, mask: S::mask8s) -> Self {
        Self { bytes: self.bytes - mask.to_vector().cast_unsigned(), ..self }
    }

    #[inline(always)]
    fn filled(self, mask: S::mask8s) -> Self {
        Self { bytes: self.bytes | mask.to_vector().cast_unsigned(), ..self }
    }
}
