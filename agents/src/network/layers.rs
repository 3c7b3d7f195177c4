//! The forward pass: two layers in 16-bit integers, then floats summed in one fixed order.

use super::inputs::{self, Active};
use super::weights::{HIDDEN_SCALE, INPUT_SCALE, Shape, Weights, to_grid};
use crate::Values;
use fearless_simd::{f32x4, f32x8, i16x32, i32x4, i32x16, prelude::*};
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
pub(super) struct Layers {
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

impl Layers {
    pub(super) fn new(weights: &Weights) -> Self {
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
        Self { first_lines, first_rows, first, second_rows, second, second_bias, output, output_bias }
    }

    #[inline(always)]
    pub(super) fn evaluate<S: Simd, const CORNERS: usize>(
        &self,
        simd: S,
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
        }
        // A pass of its own lets the long chains of neighbouring softmaxes overlap.
        for (position, values) in positions.iter().zip(values) {
            *values = softmax_by_seat(simd, position, *values);
        }
    }

    /// Sums `LINES` lines of the active rows in registers. Sums stop at ±32.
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

/// The total of each vector's lanes.
#[inline(always)]
fn add_across<S: Simd, const SEATS: usize>(simd: S, sums: [f32x8<S>; SEATS]) -> f32x4<S> {
    let mut halves = [f32x4::splat(simd, 0.0); 4];
    for (half, sum) in halves.iter_mut().zip(sums) {
        let (low, high) = sum.split();
        *half = low + high;
    }
    let [a, b, c, d] = halves;
    let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
    ab.unzip_low(cd) + ab.unzip_high(cd)
}

/// Turns logits, counted from the mover, into chances by seat. Finished and absent sides get none.
#[inline(always)]
fn softmax_by_seat<S: Simd>(simd: S, position: &Position, logits: Values) -> Values {
    /// For each player count and turn, the bytes of each seat's logit.
    const BY_SEAT: [[[u8; 16]; 4]; 5] = {
        let (mut table, mut index) = ([[[0; 16]; 4]; 5], 2 * 64);
        while index < 5 * 64 {
            let (players, turn, byte) = (index / 64, index / 16 % 4, index % 16);
            table[players][turn][byte] = ((byte / 4 + 4 * players - turn) % players * 4 + byte % 4) as u8;
            index += 1;
        }
        table
    };
    let logits =
        f32x4::load_array(simd, logits).swizzle_dyn_within_blocks(BY_SEAT[position.players().count()][position.turn()]);
    let all_home = i32::from_ne_bytes([ludo_env::board::HOME as u8; 4]);
    let out = i32x4::load_array(simd, bytemuck::cast(*position.steps())).simd_eq(all_home);
    let logits = out.select(f32x4::splat(simd, f32::MIN), logits);
    let powers = out.select(f32x4::splat(simd, 0.0), exp(simd, (logits - logits.reduce_max()).max(-80.0)));
    (powers / ((powers[0] + powers[1]) + (powers[2] + powers[3]))).to_array()
}

/// e^x for x in −80..=0, to about 1e-7. The platform's own `exp` may differ between machines.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f32x4<S>) -> f32x4<S> {
    let twos = (x * std::f32::consts::LOG2_E).round_ties_even();
    let rest = x - twos * std::f32::consts::LN_2;
    let mut series = f32x4::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + coefficient;
    }
    let exponent: i32x4<S> = twos.to_int();
    series * ((exponent + 127) << 23).bitcast::<f32x4<S>>()
}
