//! The backward pass of version 1 on the processor. The order of its sums decides the weights' last bits.

use crate::input_rows::Rows;
use crate::learner::cross_entropy;
use crate::model::{self, LayerTensors};
use crate::samples::Sample;
use burn::tensor::{Tensor, TensorData};
use fearless_simd::{Simd, dispatch};
use ludo_agents::network::Shape;
use ludo_agents::network::floats::{Term, add_to_rows, positive, sum_rows};
use ludo_env::{InstructionSet, Position};
use rayon::prelude::*;

/// Samples that one thread takes at a time. Fixed, so that sums do not depend on the number of threads.
const SHARD: usize = 256;

/// The summed loss of `samples` and the gradients of their mean loss, given the six tensors.
pub(super) fn sparsely(shape: Shape, tensors: Vec<Tensor<2>>, samples: &[Sample]) -> (f32, Vec<LayerTensors>) {
    let level = InstructionSet::best().level();
    let data: [TensorData; 6] = std::array::from_fn(|index| tensors[index].clone().into_data());
    let back = model::numbers(tensors[2].clone().transpose());
    let pass = Pass { shape, tensors: data.each_ref().map(floats), back: &back, scale: 1.0 / samples.len() as f32 };
    let shards: Vec<Shard> =
        samples.par_chunks(SHARD).map(|shard| dispatch!(level, simd => pass.run(simd, shard))).collect();

    let mut totals = shape.tensors().map(|[rows, columns]| vec![0.0; rows * columns]);
    let [table, bias, dense @ ..] = &mut totals;
    dispatch!(level, simd => for shard in &shards {
        for (active, gradient) in shard.batch.views().zip(shard.first.chunks_exact(bias.len())) {
            add_to_rows(simd, table, once_each(active), gradient);
            add_to_rows(simd, bias, once_each(&[0]), gradient);
        }
        for (total, part) in dense.iter_mut().zip(&shard.dense) {
            add_to_rows(simd, total, once_each(&[0]), part);
        }
    });
    let device = tensors[0].device();
    let mut totals = totals.into_iter().zip(shape.tensors()).map(|(total, size)| model::tensor(total, size, &device));
    let layers = std::iter::from_fn(|| Some([totals.next()?, totals.next()?]));
    (shards.iter().map(|shard| shard.loss).sum(), layers.collect())
}

fn floats(data: &TensorData) -> &[f32] {
    data.as_slice().expect("the model is of 32-bit floats")
}

fn batch_of(samples: &[Sample]) -> Rows {
    Rows::of_format_1(&samples.iter().map(|sample| sample.position).collect::<Vec<Position>>())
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
    batch: Rows,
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
        for ((sample, active), d_first) in
            samples.iter().zip(batch.views()).zip(first_gradients.chunks_exact_mut(width))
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
