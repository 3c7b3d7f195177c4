//! From the last hidden layer to win chances, with the same bits on every machine.

use super::dense::{Dense, FLOATS, Line};
use crate::Values;
use crate::{Weights, outputs};
use fearless_simd::{f32x4, f32x8, i32x4, prelude::*};
use ludo_env::Position;

/// The output layer, laid out for so few columns.
#[derive(Clone, Debug)]
pub(super) struct Output {
    /// For each line of units, each seat's weights.
    weights: Vec<[Line; 4]>,
    bias: Values,
}

impl Output {
    #[inline]
    pub(super) fn new(dense: &Dense) -> Self {
        let by_seat = |rows: &[Line; FLOATS]| std::array::from_fn(|seat| Line(rows.map(|row| row.0[seat])));
        let weights = dense.weight.as_chunks().0.iter().map(by_seat).collect();
        Self { weights, bias: std::array::from_fn(|seat| dense.bias[0].0[seat]) }
    }

    #[inline(always)]
    pub(super) fn logits<S: Simd>(&self, simd: S, units: &[Line]) -> Values {
        let mut sums = [f32x8::splat(simd, 0.0); 4];
        for (units, weights) in units.iter().zip(&self.weights) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let (low, high) = (units.load(simd) * weights.load(simd)).split();
                *sum += low + high;
            }
        }
        (add_across(simd, sums) + f32x4::load_array(simd, self.bias)).to_array()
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

/// The chances for `logits`; or, if they are not finite because a kernel overflowed, those of the plain forward pass.
#[inline(always)]
pub(super) fn chances<S: Simd>(simd: S, weights: &Weights, position: &Position, logits: Values) -> Values {
    if f32x4::load_array(simd, logits).is_finite().all_true() {
        by_seat(simd, position, logits)
    } else {
        weights.win_chances(position)
    }
}

/// Turns logits, counted from the mover, into chances by seat. Finished and absent sides get none.
#[inline(always)]
fn by_seat<S: Simd>(simd: S, position: &Position, logits: Values) -> Values {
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
    let mut out = i32x4::load_array(simd, bytemuck::cast(*position.steps())).simd_eq(all_home);
    if !position.rules().is_standard() {
        out = i32x4::load_array(simd, [0, 1, 2, 3].map(|seat| outputs::is_in_use(position, seat).into())).simd_eq(0);
    }
    let logits = out.select(f32x4::splat(simd, f32::MIN), logits);
    let powers = out.select(f32x4::splat(simd, 0.0), exp(simd, (logits - logits.reduce_max()).max(-80.0)));
    outputs::shared_with_partners(position, (powers / ((powers[0] + powers[1]) + (powers[2] + powers[3]))).to_array())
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
