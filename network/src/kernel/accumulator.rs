//! The first layer in 16-bit integers, updated by difference.
//!
//! Positions in a search differ by a move or two, so their sums differ by a few rows. Integer sums are exact, and so
//! do not depend on the position before. A running bound shows that none has wrapped.

use super::dense::{Line, UNITS};
use super::encoder::{self, Entry, TAKEN_AWAY};
use crate::weights::{INPUT_SCALE, to_grid};
use crate::{Description, LayerWeights};
use fearless_simd::{f32x16, i16x32, prelude::*};

const LARGEST_SUM: u32 = i16::MAX as u32;
/// Trained sums reach much further below zero than above, so they are held this much higher: as −40 to 24.
const USUAL_SHIFT: i16 = 8 * INPUT_SCALE as i16;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Units([i16; UNITS]);

/// The first layer's weights, with each row padded to whole lines.
#[derive(Clone, Debug)]
pub(super) struct Table {
    corners: usize,
    /// The views that are kept up to date.
    seats: usize,
    lines: usize,
    rows: Vec<Units>,
    /// With `shift` added.
    bias: Vec<Units>,
    shift: f32,
    /// For each entry, the largest magnitude in any of its input's rows.
    bounds: Vec<u16>,
    bias_bound: u32,
}

/// The sums of each seat's view.
#[derive(Clone, Debug, Default)]
pub(super) struct Accumulator {
    sums: Vec<Units>,
    /// No sum is of greater magnitude.
    bound: u32,
}

fn padded(numbers: &[f32]) -> impl Iterator<Item = Units> {
    numbers.chunks(UNITS).map(|numbers| {
        let mut units = [0; UNITS];
        units.iter_mut().zip(numbers).for_each(|(unit, &number)| *unit = to_grid(number));
        Units(units)
    })
}

fn largest(lines: &[Units]) -> u16 {
    lines.iter().map(|line| line.0.iter().fold(0, |largest, unit| unit.unsigned_abs().max(largest))).fold(0, u16::max)
}

impl Table {
    /// `first` must be on the grid.
    #[inline]
    pub(super) fn new(description: &Description, first: &LayerWeights) -> Self {
        let corners = description.corners();
        let lines = first.matrix.columns.div_ceil(UNITS);
        let rows: Vec<Units> = first.weight.chunks(first.matrix.columns).flat_map(padded).collect();
        let mut bias: Vec<Units> = padded(first.bias).collect();
        let shift = USUAL_SHIFT.min(i16::MAX - largest(&bias).cast_signed());
        bias.iter_mut().flat_map(|units| &mut units.0).for_each(|unit| *unit += shift);
        let bounds = rows.chunks(corners * lines).flat_map(|input| std::iter::repeat_n(largest(input), corners));
        Self {
            corners,
            seats: corners.min(description.players().count()),
            lines,
            bounds: bounds.collect(),
            bias_bound: largest(&bias).into(),
            rows,
            bias,
            shift: shift.into(),
        }
    }

    /// Sets each view to the bias.
    #[inline(always)]
    pub(super) fn clear(&self, accumulator: &mut Accumulator) {
        accumulator.sums.clear();
        (0..self.seats).for_each(|_| accumulator.sums.extend_from_slice(&self.bias));
        accumulator.bound = self.bias_bound;
    }

    /// Adds and takes away the rows of `entries`. False if a sum might not fit, which leaves the sums meaningless.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, mut entries: &[Entry], accumulator: &mut Accumulator) -> bool {
        let bound_of = |entry: &Entry| u32::from(self.bounds[usize::from(entry & !TAKEN_AWAY)]);
        while !entries.is_empty() {
            let mut growth: u32 = entries.iter().map(bound_of).sum();
            let mut safe = entries.len();
            if accumulator.bound + growth > LARGEST_SUM {
                accumulator.bound = largest_sum(simd, &accumulator.sums);
                while accumulator.bound + growth > LARGEST_SUM {
                    safe -= 1;
                    growth -= bound_of(&entries[safe]);
                }
                if safe == 0 {
                    return false;
                }
            }
            self.add_rows(simd, &entries[..safe], &mut accumulator.sums);
            accumulator.bound += growth;
            entries = &entries[safe..];
        }
        true
    }

    /// Works in tiles of as many sums as leave some registers free.
    #[inline(always)]
    fn add_rows<S: Simd>(&self, simd: S, entries: &[Entry], sums: &mut [Units]) {
        let has_wide_registers = S::i16s::LEN >= 16;
        if S::i16s::LEN >= UNITS && self.add_usual(simd, entries, sums).is_some() {
            return;
        }
        let mut seat = 0;
        while has_wide_registers && self.lines == 2 && seat + 2 <= self.seats {
            self.add_tile::<S, 2, 2>(simd, entries, seat, 0, sums);
            seat += 2;
        }
        for seat in seat..self.seats {
            let mut line = 0;
            while line < self.lines {
                line += match self.lines - line {
                    4.. if has_wide_registers => self.add_tile::<S, 1, 4>(simd, entries, seat, line, sums),
                    3 if has_wide_registers => self.add_tile::<S, 1, 3>(simd, entries, seat, line, sums),
                    2.. => self.add_tile::<S, 1, 2>(simd, entries, seat, line, sums),
                    _ => self.add_tile::<S, 1, 1>(simd, entries, seat, line, sums),
                };
            }
        }
    }

    /// Where a register holds a line, a network of the usual widths is one tile. An input's rows for all seats lie
    /// together, and are then read in one pass.
    #[inline(always)]
    fn add_usual<S: Simd>(&self, simd: S, entries: &[Entry], sums: &mut [Units]) -> Option<usize> {
        Some(match (self.seats, self.lines) {
            (2, 3) => self.add_tile::<S, 2, 3>(simd, entries, 0, 0, sums),
            (2, 5) => self.add_tile::<S, 2, 5>(simd, entries, 0, 0, sums),
            (3, 3) => self.add_tile::<S, 3, 3>(simd, entries, 0, 0, sums),
            (3, 4) => self.add_tile::<S, 3, 4>(simd, entries, 0, 0, sums),
            (4, 3) => self.add_tile::<S, 4, 3>(simd, entries, 0, 0, sums),
            (4, 4) => self.add_tile::<S, 4, 4>(simd, entries, 0, 0, sums),
            _ => return None,
        })
    }

    #[inline(always)]
    fn add_tile<S: Simd, const SEATS: usize, const LINES: usize>(
        &self,
        simd: S,
        entries: &[Entry],
        first_seat: usize,
        line: usize,
        stored: &mut [Units],
    ) -> usize {
        let mut tile = [[i16x32::splat(simd, 0); LINES]; SEATS];
        let rows = &self.rows[line..];
        let row_at = |row: usize| &rows[row * self.lines..row * self.lines + LINES];
        for &entry in entries {
            // One loop for both signs, since each loop's end is a branch that cannot be predicted.
            let sign = (i16x32::splat(simd, entry.cast_signed()) >> 15) | 1;
            for (seat, sums) in (first_seat..).zip(&mut tile) {
                for (sum, weights) in sums.iter_mut().zip(row_at(encoder::row(entry, seat, self.corners))) {
                    *sum += i16x32::load_array_ref(simd, &weights.0) * sign;
                }
            }
        }
        for (seat, sums) in (first_seat..).zip(tile) {
            for (sum, stored) in sums.into_iter().zip(&mut stored[seat * self.lines + line..][..LINES]) {
                (sum + i16x32::load_array_ref(simd, &stored.0)).store_array(&mut stored.0);
            }
        }
        LINES
    }

    /// Writes the sums of `seat`'s view as floats.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&self, simd: S, accumulator: &Accumulator, seat: usize, out: &mut [Line]) {
        let sums = &accumulator.sums[seat.min(self.corners - 1) * self.lines..][..self.lines];
        for (sums, [first, second]) in sums.iter().zip(out.as_chunks_mut().0) {
            let (low, high) = i16x32::load_array_ref(simd, &sums.0).widen();
            ((low.to_float::<f32x16<S>>() - self.shift) * (1.0 / INPUT_SCALE)).store_array(&mut first.0);
            ((high.to_float::<f32x16<S>>() - self.shift) * (1.0 / INPUT_SCALE)).store_array(&mut second.0);
        }
    }
}

#[inline(always)]
fn largest_sum<S: Simd>(simd: S, sums: &[Units]) -> u32 {
    let mut largest = i16x32::splat(simd, 0);
    for sums in sums {
        largest = largest.max(i16x32::load_array_ref(simd, &sums.0).abs());
    }
    largest.reduce_max().unsigned_abs().into()
}
