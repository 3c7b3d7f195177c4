//! The forward pass of format 1, whose values must stay the same to the bit: two layers in 16-bit integers, then
//! floats summed in one fixed order.

use super::output::{self, add_across};
use crate::Values;
use crate::network::inputs::{self, Active};
use crate::network::weights::{HIDDEN_SCALE, INPUT_SCALE, to_grid};
use crate::network::{Shape, Weights};
use fearless_simd::{f32x4, f32x8, i16x32, i32x16, prelude::*};
use ludo_env::Position;

/// A cache line of 16-bit numbers.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Line([i16; LINE]);

const LINE: usize = 32;
/// The second-layer units in a line: it holds each one's weights for a pair of first-layer units.
const UNITS: usize = LINE / 2;

/// WebAssembly's registers are a quarter as wide, and often only sixteen.
const FEW_REGISTERS: bool = cfg!(target_family = "wasm");
/// The lines in a tile of the first layer.
const FIRST_TILE: usize = if FEW_REGISTERS { 2 } else { 4 };
/// Sets of second-layer sums take turns, so that a multiply-add need not wait for the one before.
const SETS_OF_SUMS: usize = if FEW_REGISTERS { 1 } else { 2 };
/// The pairs of first-layer units whose being on fits one bit set.
const PAIRS: usize = 64;

/// The weights as the kernel reads them: padded with zeros to whole lines, and cut into [`tiles`] of columns
/// whose sums fit the registers. Each tile's rows lie together.
#[derive(Clone, Debug)]
pub(in crate::network) struct Layers {
    first_lines: usize,
    /// One for each input, and the bias last.
    first_rows: usize,
    first: Vec<Line>,
    /// One for each pair of first-layer units.
    second_rows: usize,
    second: Vec<Line>,
    second_bias: Vec<[i32; UNITS]>,
    /// For each line of the second layer, each seat's weights.
    output: Vec<[[f32; UNITS]; 4]>,
    output_bias: [f32; 4],
    /// For each row of the first layer, the most that it adds to each lane of any line. If those add up to less than 32,
    /// no sum saturates upwards, and one that does so downwards cannot climb back above zero.
    first_bounds: Vec<Line>,
    /// While the first layer's units add up to no more than this, no sum of the second wraps.
    largest_total: i32,
}

/// The first line and the width of each tile: powers of two up to `widest`.
#[inline(always)]
fn tiles(lines: usize, widest: usize) -> impl Iterator<Item = (usize, usize)> {
    let tile = move |line: usize| (line < lines).then(|| (line, widest.min(1 << (lines - line).ilog2())));
    std::iter::successors(tile(0), move |&(line, width)| tile(line + width))
}

/// Lays out `line_at(row, line)` tile by tile.
fn tiled(rows: usize, lines: usize, widest: usize, line_at: impl Fn(usize, usize) -> Line) -> Vec<Line> {
    let mut all = Vec::with_capacity(rows * lines);
    for (first, width) in tiles(lines, widest) {
        (0..rows).for_each(|row| all.extend((first..first + width).map(|line| line_at(row, line))));
    }
    all
}

fn largest(numbers: &[f32], scale: f32) -> u16 {
    numbers.iter().fold(0, |largest, &number| to_grid(number, scale).unsigned_abs().max(largest))
}

fn largest_by_lane(row: &[f32]) -> Line {
    let mut largest = [0; LINE];
    for numbers in row.chunks(LINE) {
        for (largest, &number) in largest.iter_mut().zip(numbers) {
            *largest = to_grid(number, INPUT_SCALE).max(*largest);
        }
    }
    Line(largest)
}

/// Whether the integers give both hidden layers their true outputs. Quick bounds settle nearly all positions.
#[cold]
fn sums_fit(weights: &Weights, active: &[u16]) -> bool {
    let [_, first_width, second_width, _] = weights.shape().layers();
    let [w1, b1, w2, b2, ..] = weights.tensors();
    let limit = f32::from(i16::MAX) / INPUT_SCALE;
    let (mut first, mut saturated) = (b1.clone(), b1.clone());
    for &input in active {
        for ((sum, saturated), weight) in
            first.iter_mut().zip(&mut saturated).zip(&w1[usize::from(input) * first_width..])
        {
            *sum += weight;
            *saturated = (*saturated + weight).clamp(-32.0, limit);
        }
    }
    let fit = first.iter().zip(saturated).all(|(sum, saturated)| sum.max(0.0) == saturated.max(0.0));
    // These sums wrap, so only their end matters.
    let mut second = Vec::from_iter(b2.iter().copied().map(f64::from));
    for (&unit, row) in first.iter().zip(w2.chunks(second_width)).filter(|(unit, _)| **unit > 0.0) {
        second.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += f64::from(unit) * f64::from(weight));
    }
    fit && second.iter().all(|sum| sum.abs() * f64::from(INPUT_SCALE * HIDDEN_SCALE) <= f64::from(i32::MAX))
}

impl Layers {
    /// `weights` must be on the grid.
    #[inline]
    pub(in crate::network) fn new(weights: &Weights) -> Self {
        let [inputs, first_width, second_width, seats] = weights.shape().layers();
        let [w1, b1, w2, b2, w3, b3] = weights.tensors();
        let (first_lines, second_lines) = (first_width.div_ceil(LINE), second_width.div_ceil(UNITS));
        let (first_rows, second_rows) = (inputs + 1, first_width.div_ceil(2).next_multiple_of(PAIRS));
        let first = tiled(first_rows, first_lines, FIRST_TILE, |row, line| {
            let (mut cells, numbers) =
                ([0; LINE], if row < inputs { &w1[row * first_width..][..first_width] } else { b1 });
            cells
                .iter_mut()
                .zip(&numbers[line * LINE..])
                .for_each(|(cell, &number)| *cell = to_grid(number, INPUT_SCALE));
            Line(cells)
        });
        let second = tiled(second_rows, second_lines, 2, |pair, line| {
            Line(std::array::from_fn(|cell| {
                let (from, unit) = (2 * pair + cell % 2, line * UNITS + cell / 2);
                if from < first_width && unit < second_width {
                    to_grid(w2[from * second_width + unit], HIDDEN_SCALE)
                } else {
                    0
                }
            }))
        });
        let (mut second_bias, mut output, mut output_bias) =
            (vec![[0; UNITS]; second_lines], vec![[[0.0; UNITS]; 4]; second_lines], [0.0; 4]);
        for unit in 0..second_width {
            second_bias[unit / UNITS][unit % UNITS] = i32::from(to_grid(b2[unit], HIDDEN_SCALE)) * INPUT_SCALE as i32;
            for seat in 0..seats {
                output[unit / UNITS][seat][unit % UNITS] = w3[unit * seats + seat] / (INPUT_SCALE * HIDDEN_SCALE);
            }
        }
        output_bias[..seats].copy_from_slice(b3);
        let first_bounds = w1.chunks(first_width).chain([&b1[..]]).map(largest_by_lane).collect();
        let room = i32::MAX - i32::from(largest(b2, HIDDEN_SCALE)) * INPUT_SCALE as i32;
        Self {
            first_lines,
            first_rows,
            first,
            second_rows,
            second,
            second_bias,
            output,
            output_bias,
            first_bounds,
            largest_total: room / i32::from(largest(w2, HIDDEN_SCALE).max(1)),
        }
    }

    #[inline(always)]
    pub(in crate::network) fn evaluate<S: Simd, const CORNERS: usize>(
        &self,
        simd: S,
        weights: &Weights,
        positions: &[Position],
        values: &mut [Values],
    ) {
        let mut active = Active::EMPTY;
        let mut hidden = [Line([0; LINE]); Shape::MAX_FIRST / LINE];
        for (position, logits) in positions.iter().zip(values.iter_mut()) {
            inputs::encode_one::<S, CORNERS>(simd, position, &mut active);
            for (line, width) in tiles(self.first_lines, FIRST_TILE) {
                match width {
                    4 => self.first_layer::<S, 4>(simd, active.as_slice(), line, &mut hidden),
                    2 => self.first_layer::<S, 2>(simd, active.as_slice(), line, &mut hidden),
                    _ => self.first_layer::<S, 1>(simd, active.as_slice(), line, &mut hidden),
                }
            }
            let mut sums = [f32x8::splat(simd, 0.0); CORNERS];
            for (line, width) in tiles(self.output.len(), 2) {
                match width {
                    2 => self.upper_layers::<S, 2, CORNERS>(simd, &hidden, line, &mut sums),
                    _ => self.upper_layers::<S, 1, CORNERS>(simd, &hidden, line, &mut sums),
                }
            }
            *logits = (add_across(simd, sums) + f32x4::load_array(simd, self.output_bias)).to_array();
            let fits = self.is_within_bounds(simd, active.as_slice(), &hidden) || sums_fit(weights, active.as_slice());
            if !fits {
                logits[0] = f32::NAN;
            }
        }
        // A pass of its own lets the long chains of neighbouring softmaxes overlap.
        for (position, values) in positions.iter().zip(values) {
            *values = output::chances(simd, weights, position, *values);
        }
    }

    #[inline(always)]
    fn is_within_bounds<S: Simd>(&self, simd: S, active: &[u16], hidden: &[Line]) -> bool {
        let mut first = i16x32::load_array_ref(simd, &self.first_bounds[self.first_rows - 1].0);
        for &input in active {
            first = first.saturating_add(i16x32::load_array_ref(simd, &self.first_bounds[usize::from(input)].0));
        }
        let mut totals = i32x16::splat(simd, 0);
        for units in &hidden[..self.first_lines] {
            totals += i16x32::load_array_ref(simd, &units.0).pairwise_dot_product(i16x32::splat(simd, 1));
        }
        first.simd_lt(i16::MAX).all_true() && totals.reduce_sum() <= self.largest_total
    }

    /// Sums `LINES` lines of the active rows in registers.
    #[inline(always)]
    fn first_layer<S: Simd, const LINES: usize>(&self, simd: S, active: &[u16], line: usize, hidden: &mut [Line]) {
        let rows = &self.first[line * self.first_rows..].as_chunks::<LINES>().0[..self.first_rows];
        let mut sums = [i16x32::splat(simd, 0); LINES];
        for (sum, bias) in sums.iter_mut().zip(&rows[self.first_rows - 1]) {
            *sum = i16x32::load_array_ref(simd, &bias.0);
        }
        for &input in active {
            for (sum, weights) in sums.iter_mut().zip(&rows[usize::from(input)]) {
                *sum = sum.saturating_add(i16x32::load_array_ref(simd, &weights.0));
            }
        }
        for (sum, hidden) in sums.into_iter().zip(&mut hidden[line..line + LINES]) {
            sum.max(0).store_array(&mut hidden.0);
        }
    }

    /// Works out `LINES` lines of the second layer and adds their share to each seat's output.
    #[inline(always)]
    fn upper_layers<S: Simd, const LINES: usize, const SEATS: usize>(
        &self,
        simd: S,
        hidden: &[Line],
        line: usize,
        outputs: &mut [f32x8<S>; SEATS],
    ) {
        let rows = &self.second[line * self.second_rows..].as_chunks::<LINES>().0[..self.second_rows];
        let mut sums = [i32x16::splat(simd, 0); LINES];
        for (sum, bias) in sums.iter_mut().zip(&self.second_bias[line..line + LINES]) {
            *sum = i32x16::load_array_ref(simd, bias);
        }
        let mut other_sums = [i32x16::splat(simd, 0); LINES];
        // Most units are off, so only the pairs with one on are visited.
        for (group, rows) in hidden.as_chunks::<{ 2 * PAIRS / LINE }>().0.iter().zip(rows.as_chunks::<PAIRS>().0) {
            // The spare pair stays zero, and is read when an odd number are on.
            let (mut pairs, mut on) = ([0; PAIRS + 1], 0u64);
            for (index, units) in group.iter().enumerate() {
                let as_pairs: i32x16<S> = i16x32::load_array_ref(simd, &units.0).bitcast();
                as_pairs.store_slice(&mut pairs[16 * index..][..16]);
                on |= as_pairs.simd_gt(0).to_bitmask() << (16 * index);
            }
            while on != 0 {
                for sums in [&mut sums, &mut other_sums].into_iter().take(SETS_OF_SUMS) {
                    let pair = on.trailing_zeros() as usize;
                    on &= on.wrapping_sub(1);
                    let both: i16x32<S> = i32x16::splat(simd, pairs[pair]).bitcast();
                    for (sum, weights) in sums.iter_mut().zip(&rows[pair % PAIRS]) {
                        *sum += both.pairwise_dot_product(i16x32::load_array_ref(simd, &weights.0));
                    }
                }
            }
        }
        for ((sum, other), weights) in sums.into_iter().zip(other_sums).zip(&self.output[line..line + LINES]) {
            let (low, high) = (sum + other).max(0).split();
            let (low, high): (f32x8<S>, f32x8<S>) = (low.to_float(), high.to_float());
            for (output, weights) in outputs.iter_mut().zip(weights) {
                *output += low * f32x8::from_slice(simd, &weights[..8]) + high * f32x8::from_slice(simd, &weights[8..]);
            }
        }
    }
}
