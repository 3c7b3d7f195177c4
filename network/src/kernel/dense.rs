//! Layers in floats, for inference and for the learner. Sums run in one order and without fused multiply-adds, so
//! every instruction set gives the same bits.

use crate::{Activation, Description, LayerWeights, Weights};
use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u16x8};

/// The 16-bit units of the first layer in a cache line.
pub(super) const UNITS: usize = 32;
/// The floats in a cache line.
pub const FLOATS: usize = 16;

/// A cache line of floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; FLOATS]);

impl Line {
    /// All zeros.
    pub const ZERO: Self = Self([0.0; FLOATS]);

    /// The line as a vector.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// The numbers in `lines`.
#[inline(always)]
pub fn floats(lines: &[Line]) -> &[f32] {
    bytemuck::cast_slice(lines)
}

/// The numbers in `lines`.
#[inline(always)]
pub fn floats_mut(lines: &mut [Line]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lines)
}

/// A layer's weights, padded with idle units to whole lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    /// The lines in a row.
    pub lines: usize,
    /// A row for each unit that goes in.
    pub weight: Vec<Line>,
    /// One row.
    pub bias: Vec<Line>,
}

/// How the rows and columns of a layer's matrix are padded.
struct Padding {
    /// The rows come in runs of this many, one run for each view that goes in.
    run: usize,
    padded_run: usize,
    lines: usize,
}

impl Padding {
    fn of(description: &Description, index: usize) -> Self {
        let columns = |index: usize| description.matrices().nth(index).map_or(0, |matrix| matrix.columns);
        let padded = |index: usize| columns(index).next_multiple_of(if index == 0 { UNITS } else { FLOATS });
        let (run, padded_run) = if index == 0 { (1, 1) } else { (columns(index - 1), padded(index - 1)) };
        Self { run, padded_run, lines: padded(index) / FLOATS }
    }

    /// The first line of the matrix's `row`.
    fn start(&self, row: usize) -> usize {
        (row / self.run * self.padded_run + row % self.run) * self.lines
    }
}

impl Dense {
    /// The layer at `index` among [`Weights::layers`].
    #[inline]
    pub fn new(weights: &Weights, index: usize) -> Self {
        let LayerWeights { matrix, weight, bias } = weights.layers().nth(index).expect("the network has this layer");
        let padding = Padding::of(weights.description(), index);
        let mut dense = Self {
            lines: padding.lines,
            weight: vec![Line::ZERO; padding.start(matrix.rows)],
            bias: vec![Line::ZERO; padding.lines],
        };
        for (row, numbers) in weight.chunks(matrix.columns).enumerate() {
            floats_mut(&mut dense.weight[padding.start(row)..])[..numbers.len()].copy_from_slice(numbers);
        }
        floats_mut(&mut dense.bias)[..bias.len()].copy_from_slice(bias);
        dense
    }

    /// The matrix and the bias of the layer at `index`, without the padding.
    pub fn unpadded(&self, description: &Description, index: usize) -> (Vec<f32>, Vec<f32>) {
        let matrix = description.matrices().nth(index).expect("the network has this layer");
        let padding = Padding::of(description, index);
        let mut weight = Vec::with_capacity(matrix.rows * matrix.columns);
        for row in 0..matrix.rows {
            weight.extend_from_slice(&floats(&self.weight[padding.start(row)..])[..matrix.columns]);
        }
        (weight, floats(&self.bias)[..matrix.columns].to_vec())
    }

    /// Writes the bias plus the rows of the units that are `on`, each times its unit.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, units: &[Line], on: &[u16], out: &mut [Line]) {
        let units = floats(units);
        let (pairs, last) = on.as_chunks::<2>();
        self.in_tiles(
            simd,
            units,
            pairs.iter().map(|pair| pair.map(usize::from)),
            last.first().map(|&unit| unit.into()),
            out,
        );
    }

    /// The same over all units, for a layer that is too narrow for skipping some to pay.
    #[inline(always)]
    pub fn forward_all<S: Simd>(&self, simd: S, units: &[Line], out: &mut [Line]) {
        let units = floats(units);
        self.in_tiles(simd, units, (0..units.len() / 2).map(|pair| [2 * pair, 2 * pair + 1]), None, out);
    }

    #[inline(always)]
    fn in_tiles<S: Simd>(
        &self,
        simd: S,
        units: &[f32],
        pairs: impl Iterator<Item = [usize; 2]> + Clone,
        last: Option<usize>,
        out: &mut [Line],
    ) {
        let has_wide_registers = S::f32s::LEN >= 8;
        if self.lines == 2 && has_wide_registers {
            // The usual layer is one tile, and needs one bounds check a unit.
            let rows = &self.weight.as_chunks::<2>().0[..units.len()];
            return sum_tile(simd, |unit| (units[unit], &rows[unit]), pairs, last, &self.bias, out);
        }
        for line in 0..self.lines {
            let term = |unit: usize| (units[unit], std::array::from_ref(&self.weight[unit * self.lines + line]));
            sum_tile(simd, term, pairs.clone(), last, &self.bias[line..], &mut out[line..]);
        }
    }
}

#[inline(always)]
fn sum_tile<'a, S: Simd, const LINES: usize>(
    simd: S,
    term: impl Fn(usize) -> (f32, &'a [Line; LINES]),
    pairs: impl Iterator<Item = [usize; 2]>,
    last: Option<usize>,
    bias: &[Line],
    out: &mut [Line],
) {
    // Two sets of sums take turns, so that an addition need not wait for the one before.
    let mut sets = [[f32x16::splat(simd, 0.0); LINES]; 2];
    for pair in pairs {
        for (sums, unit) in sets.iter_mut().zip(pair) {
            add_row(simd, sums, term(unit));
        }
    }
    if let Some(unit) = last {
        add_row(simd, &mut sets[0], term(unit));
    }
    for line in 0..LINES {
        (sets[0][line] + sets[1][line] + bias[line].load(simd)).store_array(&mut out[line].0);
    }
}

#[inline(always)]
fn add_row<S: Simd, const LINES: usize>(simd: S, sums: &mut [f32x16<S>; LINES], (factor, row): (f32, &[Line; LINES])) {
    for (sum, weights) in sums.iter_mut().zip(row) {
        *sum += weights.load(simd) * factor;
    }
}

const LISTED_AT_ONCE: usize = 64;

/// The room that [`list_on`] needs for so many lines.
pub fn list_room(lines: usize) -> usize {
    (lines * FLOATS).next_multiple_of(LISTED_AT_ONCE)
}

/// Lists the units that are not zero, and returns their count.
#[inline(always)]
pub fn list_on<S: Simd>(simd: S, units: &[Line], on: &mut [u16]) -> usize {
    /// For each byte, the places of its set bits.
    static PLACES: [[u16; 8]; 256] = {
        let mut places = [[0; 8]; 256];
        let mut index = 0;
        while index < 256 * 8 {
            let (byte, bit) = (index / 8, index % 8);
            if byte >> bit & 1 != 0 {
                places[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
            }
            index += 1;
        }
        places
    };
    let mut len = 0;
    let mut first = u16x8::splat(simd, 0);
    for lines in units.chunks(LISTED_AT_ONCE / FLOATS) {
        let mut bits = 0;
        for (index, line) in lines.iter().enumerate() {
            bits |= (!line.load(simd).simd_eq(0.0)).to_bitmask() << (index * FLOATS);
        }
        let window = &mut on[len..len + LISTED_AT_ONCE];
        for byte in 0..LISTED_AT_ONCE / 8 {
            let earlier = (bits & ((1 << (8 * byte)) - 1)).count_ones() as usize;
            let places = u16x8::load_array_ref(simd, &PLACES[usize::from((bits >> (8 * byte)) as u8)]);
            (places + first).store_slice(&mut window[earlier..earlier + 8]);
            first += 8;
        }
        len += bits.count_ones() as usize;
    }
    len
}

/// Adds `more` to `totals`.
#[inline(always)]
pub fn add<S: Simd>(simd: S, totals: &mut [Line], more: &[Line]) {
    for (total, more) in totals.iter_mut().zip(more) {
        (total.load(simd) + more.load(simd)).store_array(&mut total.0);
    }
}

/// Whether no number is infinite or NaN.
#[inline(always)]
pub(super) fn are_finite<S: Simd>(simd: S, lines: &[Line]) -> bool {
    let mut finite = mask32x16::splat(simd, true);
    for line in lines {
        finite &= line.load(simd).is_finite();
    }
    finite.all_true()
}

/// Replaces each sum by its activation.
#[inline(always)]
pub fn activate<S: Simd>(simd: S, activation: Activation, units: &mut [Line]) {
    macro_rules! each {
        ($sum:ident => $unit:expr) => {
            for line in units {
                let $sum = line.load(simd);
                $unit.store_array(&mut line.0);
            }
        };
    }
    match activation {
        Activation::Relu => each!(sum => sum.max(0.0)),
        Activation::SquaredRelu => each!(sum => sum.max(0.0) * sum.max(0.0)),
        Activation::ClippedRelu => each!(sum => sum.max(0.0).min(1.0)),
        Activation::Silu => each!(sum => sum * sigmoid(simd, sum)),
        Activation::Tanh => each!(sum => sigmoid(simd, sum * 2.0) * 2.0 - 1.0),
    }
}

/// `1 / (1 + e^−x)`. The platform's own `exp` may differ between machines.
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let exponent = (-x).max(-80.0).min(80.0);
    let twos = (exponent * std::f32::consts::LOG2_E).round_ties_even();
    let rest = exponent - twos * std::f32::consts::LN_2;
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + coefficient;
    }
    let power = series * ((twos.to_int::<i32x16<S>>() + 127) << 23).bitcast::<f32x16<S>>();
    // Far below zero the result must vanish, because SiLU multiplies it by x.
    x.simd_gt(-80.0).select(f32x16::splat(simd, 1.0) / (power + 1.0), f32x16::splat(simd, 0.0))
}
