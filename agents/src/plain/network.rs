//! The network's inputs piece by piece, and its forward pass in floats.

use crate::network::Weights;
use crate::network::inputs::{PLACES, REACH, first_pair_input, first_sixes_input};
use crate::{Evaluator, Values};
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use ludo_env::board::{HOME, RING, YARD, on_track};
use ludo_env::{Blocks, InstructionSet, Position};

/// Calls `on` with each input that is on.
#[inline(always)]
pub fn inputs(position: &Position, mut on: impl FnMut(usize)) {
    let (rules, players, corners) = (position.rules(), position.players(), position.players().corners());
    let seat = |ahead: usize| (position.turn() + ahead) & (corners - 1);
    // Bit 0 is the yard, and bit n + 1 is step n.
    let mut held = [0u64; 4];
    let mut stacked = [0u64; 4];
    for ahead in 0..corners {
        let (mut in_yard, mut at_home) = (0..4, 4..8);
        for step in position.steps()[seat(ahead)] {
            let repeated = held[ahead] & 1 << (step + 1);
            let place = match step {
                YARD => in_yard.next().unwrap_or_default(),
                HOME => at_home.next().unwrap_or_default(),
                _ => 8 + step as usize + if repeated == 0 { 0 } else { HOME as usize },
            };
            on(ahead * PLACES + place);
            stacked[ahead] |= repeated;
            held[ahead] |= 1 << (step + 1);
        }
    }
    for victim in 0..corners {
        let mut seen = 0u64;
        for step in
            position.steps()[seat(victim)].into_iter().filter(|&step| on_track(step) && !rules.is_safe_step(step))
        {
            let in_block = rules.blocks() != Blocks::None && stacked[victim] >> (step + 1) & 1 != 0;
            if in_block && seen >> step & 1 != 0 {
                continue;
            }
            seen |= 1 << step;
            let stage = if in_block { 7 } else { step as usize / 8 };
            for attacker in (0..corners).filter(|&attacker| attacker != victim) {
                let met_at = (step + players.offset(seat(attacker), seat(victim))) % RING;
                // Bit 63 is the step just behind the victim.
                let mut behind =
                    if on_track(met_at) { held[attacker] << (63 - met_at) & u64::MAX << (64 - REACH) } else { 0 };
                while behind != 0 {
                    let gap = 63 - behind.trailing_zeros() as usize;
                    let from_yard = usize::from(gap == met_at as usize);
                    on(first_pair_input(corners, victim, attacker)
                        + 32 * stage
                        + 16 * from_yard
                        + gap.min(gap / 4 + 9));
                    behind &= behind - 1;
                }
            }
        }
    }
    if position.sixes() != 0 {
        on(first_sixes_input(corners) - 1 + usize::from(position.sixes()));
    }
}

/// The same values as [`crate::Network`] but for rounding. Its layers are SIMD floats.
#[derive(Clone, Debug)]
pub struct Network {
    weights: Weights,
    instruction_set: InstructionSet,
}

impl Network {
    /// The twin of `network`.
    pub fn new(network: &crate::Network) -> Self {
        Self { weights: network.weights().clone(), instruction_set: InstructionSet::best() }
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, position: &Position) -> Values {
        let [_, first_width, second_width, seats] = self.weights.shape().layers();
        let [w1, b1, w2, b2, w3, b3] = self.weights.tensors();
        let (mut rows, mut len) = ([(0, 0.0); crate::network::Shape::MAX_FIRST], 0);
        inputs(position, |input| {
            rows[len] = (input as u32, 1.0);
            len += 1;
        });
        let mut first = [0.0; crate::network::Shape::MAX_FIRST];
        layer(simd, w1, b1, &rows[..len], &mut first[..first_width]);
        len = 0;
        for (unit, &value) in first[..first_width].iter().enumerate() {
            rows[len] = (unit as u32, value);
            len += usize::from(value > 0.0);
        }
        let mut second = [0.0; crate::network::Shape::MAX_SECOND];
        layer(simd, w2, b2, &rows[..len], &mut second[..second_width]);
        let mut logits = [f32::MIN; 4];
        for ahead in 0..seats {
            let seat = (position.turn() + ahead) % seats;
            if !position.has_finished(seat) {
                logits[seat] = second
                    .iter()
                    .zip(w3.chunks_exact(seats))
                    .fold(b3[ahead], |sum, (unit, row)| sum + unit.max(0.0) * row[ahead]);
            }
        }
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        let powers = logits.map(|logit| if logit == f32::MIN { 0.0 } else { (logit - highest).exp() });
        powers.map(|power| power / powers.iter().sum::<f32>())
    }
}

/// `bias` plus each of `rows` times its factor.
#[inline(always)]
fn layer<S: Simd>(simd: S, matrix: &[f32], bias: &[f32], rows: &[(u32, f32)], out: &mut [f32]) {
    let width = out.len();
    let mut column = 0;
    while column < width {
        column += match width - column {
            64.. => columns::<S, 4>(simd, (&matrix[column..], width), &bias[column..], rows, &mut out[column..]),
            32.. => columns::<S, 2>(simd, (&matrix[column..], width), &bias[column..], rows, &mut out[column..]),
            16.. => columns::<S, 1>(simd, (&matrix[column..], width), &bias[column..], rows, &mut out[column..]),
            _ => {
                out[column] = rows
                    .iter()
                    .fold(bias[column], |sum, &(row, factor)| sum + matrix[row as usize * width + column] * factor);
                1
            }
        };
    }
}

#[inline(always)]
fn columns<S: Simd, const VECTORS: usize>(
    simd: S,
    (matrix, width): (&[f32], usize),
    bias: &[f32],
    rows: &[(u32, f32)],
    out: &mut [f32],
) -> usize {
    let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
    for (sum, bias) in sums.iter_mut().zip(bias[..16 * VECTORS].as_chunks().0) {
        *sum = f32x16::load_array_ref(simd, bias);
    }
    for &(row, factor) in rows {
        for (sum, weights) in sums.iter_mut().zip(matrix[row as usize * width..][..16 * VECTORS].as_chunks().0) {
            *sum = f32x16::load_array_ref(simd, weights).mul_add(factor, *sum);
        }
    }
    for (sum, out) in sums.into_iter().zip(out[..16 * VECTORS].as_chunks_mut().0) {
        sum.store_array(out);
    }
    16 * VECTORS
}

impl Evaluator for Network {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            *values = dispatch!(self.instruction_set.level(), simd => self.forward(simd, position));
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }
}
