//! From the last hidden layer to win chances, with the same bits on every machine.

use super::dense::{Dense, FLOATS, Line};
use super::{seats_from_mover, standard};
use crate::Values;
use crate::{Weights, outputs};
use fearless_simd::{f32x4, f32x8, i32x4, prelude::*};
use ludo_env::Position;
use ludo_env::board::{FEWEST_ARMS, HOME};

/// The output layer, laid out for so few columns.
#[derive(Clone, Debug)]
pub(super) struct Output {
    first: FourSeats,
    others: Option<FourSeats>,
}

#[derive(Clone, Debug)]
struct FourSeats {
    /// For each line of units, each seat's weights.
    weights: Vec<[Line; 4]>,
    bias: [f32; 4],
}

impl Output {
    #[inline]
    pub(super) fn new(dense: &Dense, seats: usize) -> Self {
        Self { first: FourSeats::new(dense, 0), others: (seats > 4).then(|| FourSeats::new(dense, 4)) }
    }

    #[inline(always)]
    pub(super) fn logits<S: Simd>(&self, simd: S, units: &[Line]) -> Values {
        let [a, b, c, d] = self.first.logits(simd, units);
        let Some(others) = &self.others else { return [a, b, c, d, 0.0, 0.0] };
        let [e, f, ..] = others.logits(simd, units);
        [a, b, c, d, e, f]
    }
}

impl FourSeats {
    #[inline]
    fn new(dense: &Dense, first: usize) -> Self {
        let by_seat = |rows: &[Line; FLOATS]| std::array::from_fn(|seat| Line(rows.map(|row| row.0[first + seat])));
        let weights = dense.weight.as_chunks().0.iter().map(by_seat).collect();
        Self { weights, bias: std::array::from_fn(|seat| dense.bias[0].0[first + seat]) }
    }

    #[inline(always)]
    fn logits<S: Simd>(&self, simd: S, units: &[Line]) -> [f32; 4] {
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
    let [a, b, c, d, e, f] = logits;
    if !(f32x4::load_array(simd, [a, b, c, d]).is_finite().all_true() & e.is_finite() & f.is_finite()) {
        weights.win_chances(position)
    } else if position.players().count() <= FEWEST_ARMS {
        by_seat(simd, position, [a, b, c, d])
    } else {
        by_seat_among_many(simd, position, logits)
    }
}

/// Turns logits, counted from the mover, into chances by seat. Finished and absent sides get none.
#[inline(always)]
fn by_seat<S: Simd>(simd: S, position: &Position, logits: [f32; 4]) -> Values {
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
    let all_home = i32::from_ne_bytes([HOME as u8; 4]);
    let mut out = i32x4::load_array(simd, bytemuck::cast(standard::first_steps(position))).simd_eq(all_home);
    if !position.rules().is_standard() {
        out = i32x4::load_array(simd, [0, 1, 2, 3].map(|seat| outputs::is_in_use(position, seat).into())).simd_eq(0);
    }
    let logits = out.select(f32x4::splat(simd, f32::MIN), logits);
    let powers = out.select(f32x4::splat(simd, 0.0), exp(simd, (logits - logits.reduce_max()).max(-80.0)));
    let [a, b, c, d] = (powers / ((powers[0] + powers[1]) + (powers[2] + powers[3]))).to_array();
    outputs::shared_with_partners(position, [a, b, c, d, 0.0, 0.0])
}

/// The same for more than four players.
#[inline(always)]
fn by_seat_among_many<S: Simd>(simd: S, position: &Position, logits: Values) -> Values {
    let mut halves = [[f32::MIN; 4]; 2];
    for (seat, logit) in seats_from_mover(position).zip(logits).filter(|&(seat, _)| outputs::is_in_use(position, seat))
    {
        halves.as_flattened_mut()[seat] = logit;
    }
    let highest = halves.as_flattened().iter().fold(f32::MIN, |highest, logit| logit.max(highest));
    for half in &mut halves {
        let logits = f32x4::load_array(simd, *half);
        let powers = exp(simd, (logits - highest).max(-80.0));
        *half = logits.simd_eq(f32::MIN).select(f32x4::splat(simd, 0.0), powers).to_array();
    }
    let powers = halves.as_flattened();
    let total: f32 = powers.iter().sum();
    std::array::from_fn(|seat| powers[seat] / total)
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
