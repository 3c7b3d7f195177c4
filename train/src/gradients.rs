//! The loss of a batch and its gradients, two ways. A test holds them equal.

use crate::model::{self, Batch, Model};
use crate::self_play::Sample;
use burn::tensor::{Tensor, TensorData};
use fearless_simd::{Simd, dispatch};
use ludo_agents::network::Shape;
use ludo_agents::network::floats::{Term, add_to_rows, positive, sum_rows};
use ludo_env::{InstructionSet, Position};
use rayon::prelude::*;

/// Samples that one thread takes at a time. Fixed, so that sums do not depend on the number of threads.
const SHARD: usize = 256;

/// The summed loss of some samples, and the gradients of their mean loss.
pub(crate) type Gradient = fn(&Model, &[Sample]) -> (f32, [Tensor<2>; 6]);

/// By burn's automatic differentiation, on any device.
pub(crate) fn in_burn(model: &Model, samples: &[Sample]) -> (f32, [Tensor<2>; 6]) {
    let tracked =
        Model { shape: model.shape, tensors: model.tensors.clone().map(|tensor| tensor.autodiff().require_grad()) };
    let targets = samples.iter().flat_map(|sample| model::from_mover(&sample.position).map(|seat| sample.target[seat]));
    let loss = Model::loss(tracked.logits(&batch_of(samples)), targets.collect());
    let mut gradients = loss.clone().div_scalar(samples.len() as f32).backward();
    (
        model::numbers(loss)[0],
        tracked.tensors.map(|tensor| tensor.grad_remove(&mut gradients).expect("every tensor takes part")),
    )
}

/// On the processor's threads, visiting only the inputs and units that are on: a few in a hundred of the
/// first, and about a third of the second. Dense tensor operations cannot skip the rest.
pub(crate) fn sparsely(model: &Model, samples: &[Sample]) -> (f32, [Tensor<2>; 6]) {
    let (shape, level) = (model.shape, InstructionSet::best().level());
    let data = model.tensors.clone().map(Tensor::into_data);
    let back = model::numbers(model.tensors[2].clone().transpose());
    let pass = Pass { shape, tensors: data.each_ref().map(floats), back: &back, scale: 1.0 / samples.len() as f32 };
    let shards: Vec<Shard> =
        samples.par_chunks(SHARD).map(|shard| dispatch!(level, simd => pass.run(simd, shard))).collect();

    let mut totals = shape.tensors().map(|[rows, columns]| vec![0.0; rows * columns]);
    let [table, bias, dense @ ..] = &mut totals;
    dispatch!(level, simd => for shard in &shards {
        for (active, gradient) in shard.batch.rows().zip(shard.first.chunks_exact(bias.len())) {
            add_to_rows(simd, table, once_each(active), gradient);
            add_to_rows(simd, bias, once_each(&[0]), gradient);
        }
        for (total, part) in dense.iter_mut().zip(&shard.dense) {
            add_to_rows(simd, total, once_each(&[0]), part);
        }
    });
    let (mut sizes, device) = (shape.tensors().into_iter(), model.tensors[0].device());
    (
        shards.iter().map(|shard| shard.loss).sum(),
        totals.map(|total| model::matrix(total, sizes.next().expect("six sizes"), &device)),
    )
}

fn floats(data: &TensorData) -> &[f32] {
    data.as_slice().expect("the model is of 32-bit floats")
}

fn batch_of(samples: &[Sample]) -> Batch {
    Batch::new(&samples.iter().map(|sample| sample.position).collect::<Vec<Position>>())
}

#[inline(always)]
fn once_each(rows: &[u16]) -> impl Iterator<Item = Term> + Clone {
    rows.iter().map(|&row| (row.into(), 1.0))
}

struct Pass<'a> {
    shape: Shape,
    tensors: [&'a [f32]; 6],
    /// The second layer's weights, transposed.
    back: &'a [f32],
    scale: f32,
}

struct Shard {
    loss: f32,
    batch: Batch,
    /// For each sample, the gradient at the first layer's sums.
    first: Vec<f32>,
    /// The gradients of the last four tensors.
    dense: [Vec<f32>; 4],
}

impl Pass<'_> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, samples: &[Sample]) -> Shard {
        let ([_, width, second_width, seats], [w1, b1, w2, b2, w3, b3]) = (self.shape.layers(), self.tensors);
        let (batch, mut loss, mut first_gradients) = (batch_of(samples), 0.0, vec![0.0; samples.len() * width]);
        let mut dense = [w2, b2, w3, b3].map(|tensor| vec![0.0; tensor.len()]);
        let [d_w2, d_b2, d_w3, d_b3] = &mut dense;
        let (mut first, mut second, mut d_second, zeros) =
            (vec![0.0; width], vec![0.0; second_width], vec![0.0; second_width], vec![0.0; width]);
        let (mut first_terms, mut second_terms) = (vec![(0, 0.0); width], vec![(0, 0.0); second_width]);
        for ((sample, active), d_first) in samples.iter().zip(batch.rows()).zip(first_gradients.chunks_exact_mut(width))
        {
            sum_rows(simd, w1, b1, once_each(active), &mut first);
            let first_on = positive(simd, &first, &mut first_terms);
            sum_rows(simd, w2, b2, first_on.iter().copied(), &mut second);
            let second_on = positive(simd, &second, &mut second_terms);
            let mut logits = [0.0; 4];
            sum_rows(simd, w3, b3, second_on.iter().copied(), &mut logits[..seats]);

            let d_logits = &cross_entropy(sample, logits, &mut loss).map(|gradient| gradient * self.scale)[..seats];
            add_to_rows(simd, d_b3, once_each(&[0]), d_logits);
            d_second.fill(0.0);
            for &(unit, value) in second_on {
                let row = unit as usize * seats..(unit as usize + 1) * seats;
                for ((d_weight, weight), d_logit) in d_w3[row.clone()].iter_mut().zip(&w3[row]).zip(d_logits) {
                    *d_weight += value * d_logit;
                    d_second[unit as usize] += weight * d_logit;
                }
            }
            add_to_rows(simd, d_b2, once_each(&[0]), &d_second);
            add_to_rows(simd, d_w2, first_on.iter().copied(), &d_second);
            sum_rows(
                simd,
                self.back,
                &zeros,
                second_on.iter().map(|&(unit, _)| (unit, d_second[unit as usize])),
                d_first,
            );
            for (gradient, &sum) in d_first.iter_mut().zip(&first) {
                *gradient = if sum > 0.0 { *gradient } else { 0.0 };
            }
        }
        Shard { loss, batch, first: first_gradients, dense }
    }
}

/// Adds the sample's loss to `loss`, and returns its gradient at the logits.
#[inline(always)]
fn cross_entropy(Sample { position, target }: &Sample, logits: [f32; 4], loss: &mut f32) -> [f32; 4] {
    let playing = || model::from_mover(position).enumerate().filter(|&(_, seat)| !position.has_finished(seat));
    let highest = playing().map(|(output, _)| logits[output]).fold(f32::MIN, f32::max);
    let mut gradient = [0.0; 4];
    playing().for_each(|(output, _)| gradient[output] = (logits[output] - highest).exp());
    let total: f32 = gradient.iter().sum();
    let log_total = total.ln() + highest;
    for (output, seat) in playing() {
        *loss += target[seat] * (log_total - logits[output]);
        gradient[output] = gradient[output] / total - target[seat];
    }
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::self_play::SelfPlay;
    use burn::tensor::Device;
    use ludo_agents::Network;
    use ludo_agents::network::Shape;
    use ludo_env::{Players, Rules};

    #[test]
    fn the_sparse_pass_gives_burns_gradients() {
        for (players, rules, width) in
            [(Players::TWO, Rules::CLASSIC, 128), (Players::THREE, Rules::STARS.with_play_on(true), 70)]
        {
            let weights = model::first_weights(Shape::new(players, width, 20).unwrap(), 1.into());
            let self_play = SelfPlay { rules, players, seed: 2.into(), lambda: 0.9, depth: 1, opponent: None };
            let samples = self_play
                .play(&Network::new(weights.clone(), rules).unwrap(), 0..6, &ludo_eval::Silent)
                .unwrap()
                .samples;
            assert!(samples.len() > SHARD);
            let model = Model::new(&weights, &Device::flex());
            let ((loss, found), (expected_loss, expected)) = (sparsely(&model, &samples), in_burn(&model, &samples));
            assert!((loss / expected_loss - 1.0).abs() < 1e-4);
            for (found, expected) in found.map(model::numbers).iter().zip(expected.map(model::numbers)) {
                let largest = expected.iter().fold(0.0f32, |largest, number| largest.max(number.abs()));
                assert!(largest > 0.0 && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3 * largest));
            }
        }
    }
}
