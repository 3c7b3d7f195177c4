//! The inputs of format 1 piece by piece, and that design's forward pass in floats.

use crate::network::floats::{Term, positive, sum_rows};
use crate::network::inputs::{PLACES, REACH, first_pair_input, first_sixes_input, pair_input, place_input};
use crate::network::{Shape, Weights, outputs};
use crate::{Evaluator, Values};
use fearless_simd::{Simd, dispatch};
use ludo_env::board::{RING, on_track};
use ludo_env::{Blocks, InstructionSet, Position};
use std::cell::RefCell;

/// Calls `on` with each input that is on.
#[inline(always)]
pub fn inputs(position: &Position, mut on: impl FnMut(usize)) {
    let (rules, players, corners) = (position.rules(), position.players(), position.players().corners());
    let seat = |ahead: usize| (position.turn() + ahead) & (corners - 1);
    // Bit 0 is the yard, and bit n + 1 is step n.
    let mut held = [0u64; 4];
    let mut stacked = [0u64; 4];
    for ahead in 0..corners {
        let steps = position.steps()[seat(ahead)];
        for (piece, step) in steps.into_iter().enumerate() {
            let repeated = held[ahead] & 1 << (step + 1);
            on(ahead * PLACES + place_input(step, steps[..piece].iter().filter(|&&other| other == step).count()));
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
            for attacker in (0..corners).filter(|&attacker| attacker != victim) {
                let met_at = (step + players.offset(seat(attacker), seat(victim))) % RING;
                // Bit 63 is the step just behind the victim.
                let mut behind =
                    if on_track(met_at) { held[attacker] << (63 - met_at) & u64::MAX << (64 - REACH) } else { 0 };
                while behind != 0 {
                    let gap = 63 - behind.trailing_zeros() as usize;
                    on(first_pair_input(corners, victim, attacker)
                        + pair_input(step, in_block, gap == met_at as usize, gap));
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

thread_local! {
    static SCRATCH: RefCell<Scratch> = const { RefCell::new(([(0, 0.0); _], [0.0; _], [0.0; _])) };
}

type Scratch = ([Term; Shape::MAX_FIRST], [f32; Shape::MAX_FIRST], [f32; Shape::MAX_SECOND]);

impl Network {
    /// The twin of `network`, which has the design of format 1.
    pub fn new(network: &crate::Network) -> Self {
        assert!(network.description().is_format_1(), "other designs have `Network::in_floats`");
        Self { weights: network.weights().clone(), instruction_set: InstructionSet::best() }
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, position: &Position, (terms, first, second): &mut Scratch) -> Values {
        let [_, first_width, second_width, seats] = self.weights.shape().layers();
        let [w1, b1, w2, b2, w3, b3] = self.weights.tensors();
        let mut len = 0;
        inputs(position, |input| {
            terms[len].0 = input as u32;
            len += 1;
        });
        sum_rows(simd, w1, b1, terms[..len].iter().map(|&(input, _)| (input, 1.0)), &mut first[..first_width]);
        sum_rows(
            simd,
            w2,
            b2,
            positive(simd, &first[..first_width], terms).iter().copied(),
            &mut second[..second_width],
        );
        let mut logits = [f32::MIN; 4];
        for ahead in 0..seats {
            let seat = (position.turn() + ahead) % seats;
            if outputs::is_in_use(position, seat) {
                logits[seat] = second
                    .iter()
                    .zip(w3.chunks_exact(seats))
                    .fold(b3[ahead], |sum, (unit, row)| sum + unit.max(0.0) * row[ahead]);
            }
        }
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        let powers = logits.map(|logit| if logit == f32::MIN { 0.0 } else { (logit - highest).exp() });
        outputs::shared_with_partners(position, powers.map(|power| power / powers.iter().sum::<f32>()))
    }
}

impl Evaluator for Network {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            *values = SCRATCH.with_borrow_mut(
                |scratch| dispatch!(self.instruction_set.level(), simd => self.forward(simd, position, scratch)),
            );
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }
}
