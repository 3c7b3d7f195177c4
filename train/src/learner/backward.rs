//! The forward and backward pass of any description on the processor, over a shard of a batch.
//!
//! It visits only the inputs and units that are on: a few in a hundred of the first, and a third or so of the second.
//! Dense tensor operations cannot skip the rest.

use super::errors::{Groups, cross_entropy};
use super::inputs::Inputs;
use crate::samples::Sample;
use fearless_simd::{f32x16, prelude::*};
use ludo_agents::Values;
use ludo_agents::network::floats::{add_to_rows, sum_rows};
use ludo_agents::network::kernel::dense::{self, Dense, Line, add, floats, floats_mut};
use ludo_agents::network::kernel::encoder::{self, Entry};
use ludo_agents::network::kernel::seats_from_mover;
use ludo_agents::network::{Activation, Description};

/// What all shards of a batch read.
pub(super) struct Network<'a> {
    pub description: &'a Description,
    pub inputs: &'a Inputs,
    pub groups: Groups,
    pub layers: &'a [Dense],
    /// For each layer but the first, its matrix with a row for each unit that comes out.
    pub transposed: &'a [Vec<Line>],
    /// One over the batch's size.
    pub scale: f32,
}

/// One layer's numbers for one sample. The first layer's are those of all views, joined.
#[derive(Clone)]
struct Units {
    sums: Vec<Line>,
    outputs: Vec<Line>,
    /// The outputs that are not zero.
    on: Vec<u16>,
    on_count: usize,
    /// The loss's gradient at the outputs.
    gradient: Vec<Line>,
}

/// A shard's results.
pub(super) struct Shard {
    pub loss: f32,
    /// For each layer. The first has only its bias here: its rows' gradients are summed over the whole batch.
    pub gradients: Vec<Dense>,
}

/// A thread's working memory.
pub(super) struct Workspace {
    /// For each sample of the group in hand, each layer's.
    units: Vec<Vec<Units>>,
    at_sums: Vec<Line>,
    nonzero: Vec<u16>,
    zeros: Vec<Line>,
}

impl Shard {
    pub(super) fn new(layers: &[Dense]) -> Self {
        let first = Dense { lines: layers[0].lines, weight: Vec::new(), bias: layers[0].bias.clone() };
        Self { loss: 0.0, gradients: [&[first], &layers[1..]].concat() }
    }

    fn clear(&mut self) {
        self.loss = 0.0;
        for gradient in &mut self.gradients {
            gradient.weight.fill(Line::ZERO);
            gradient.bias.fill(Line::ZERO);
        }
    }
}

impl Workspace {
    pub(super) fn new(description: &Description, layers: &[Dense]) -> Self {
        let lines = |index: usize| layers[index].lines * if index == 0 { description.view_count() } else { 1 };
        let units = (0..layers.len()).map(|index| Units {
            sums: vec![Line::ZERO; lines(index)],
            outputs: vec![Line::ZERO; lines(index)],
            on: vec![0; dense::list_room(lines(index))],
            on_count: 0,
            gradient: vec![Line::ZERO; lines(index)],
        });
        let widest = (0..layers.len()).map(lines).max().unwrap_or(0);
        Self {
            units: vec![units.collect(); Groups::MAX_SIZE],
            at_sums: vec![Line::ZERO; widest],
            nonzero: vec![0; dense::list_room(widest)],
            zeros: vec![Line::ZERO; widest],
        }
    }

    /// Works through `samples`, which begin at `first` in their batch. `at_views` gets, for each sample and corner, the
    /// gradient at that view's sums.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        network: &Network,
        (first, samples): (usize, &[Sample]),
        shard: &mut Shard,
        at_views: &mut [Line],
    ) {
        shard.clear();
        let mut entries = (first..).map(|sample| network.inputs.of_sample(sample));
        let mut at_views = at_views.chunks_exact_mut(network.description.corners() * network.layers[0].lines);
        for group in samples.chunks(network.groups.size) {
            let mut gradients = [Values::default(); Groups::MAX_SIZE];
            for ((member, sample), entries) in group.iter().enumerate().zip(&mut entries) {
                let logits = forward(simd, network, sample, entries, &mut self.units[member]);
                gradients[member] = cross_entropy(sample, logits, &mut shard.loss);
            }
            network.groups.weigh(group, &mut gradients);
            for ((member, sample), at_views) in group.iter().enumerate().zip(&mut at_views) {
                let output = self.units[member].last_mut().expect("there is an output layer");
                let scaled = gradients[member].map(|gradient| gradient * network.scale);
                output.gradient[0].0[..scaled.len()].copy_from_slice(&scaled);
                self.backward(simd, network, member, shard);
                spread_over_views(simd, network, sample, &self.units[member][0], &mut shard.gradients[0], at_views);
            }
        }
    }

    /// From the gradient at the logits down to that at the first layer's outputs.
    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, network: &Network, member: usize, shard: &mut Shard) {
        for index in (1..network.layers.len()).rev() {
            let [.., before, units] = &mut self.units[member][..=index] else { unreachable!("a layer goes before") };
            let layer = network.description.hidden().get(index);
            let at_sums = &mut self.at_sums[..units.sums.len()];
            match layer {
                Some(layer) => through(simd, layer.activation, &units.sums, &units.gradient, at_sums),
                None => at_sums.copy_from_slice(&units.gradient),
            }

            let gradient = &mut shard.gradients[index];
            add(simd, &mut gradient.bias, at_sums);
            let inputs = floats(&before.outputs);
            let terms = before.on[..before.on_count].iter().map(|&unit| (unit.into(), inputs[usize::from(unit)]));
            add_to_rows(simd, floats_mut(&mut gradient.weight), terms, floats(at_sums));

            let count = dense::list_on(simd, at_sums, &mut self.nonzero);
            let terms = self.nonzero[..count].iter().map(|&unit| (unit.into(), floats(at_sums)[usize::from(unit)]));
            let passed_on = if layer.is_some_and(|layer| layer.residual) { &units.gradient } else { &self.zeros };
            sum_rows(
                simd,
                floats(&network.transposed[index - 1]),
                floats(passed_on),
                terms,
                floats_mut(&mut before.gradient),
            );
        }
    }
}

/// Returns the logits.
#[inline(always)]
fn forward<S: Simd>(simd: S, network: &Network, sample: &Sample, entries: &[Entry], all: &mut [Units]) -> Values {
    let first = &network.layers[0];
    let corners = network.description.corners();
    for (seat, sums) in seats_from_mover(&sample.position).zip(all[0].sums.chunks_exact_mut(first.lines)) {
        let rows = entries.iter().map(|&entry| (encoder::row(entry, seat, corners) as u32, 1.0));
        sum_rows(simd, floats(&first.weight), floats(&first.bias), rows, floats_mut(sums));
    }
    for (index, layer) in network.description.hidden().iter().enumerate() {
        let (earlier, [units, next, ..]) = all.split_at_mut(index) else { unreachable!("a layer follows") };
        units.outputs.copy_from_slice(&units.sums);
        dense::activate(simd, layer.activation, &mut units.outputs);
        if layer.residual {
            add(simd, &mut units.outputs, &earlier[index - 1].outputs);
        }
        units.on_count = dense::list_on(simd, &units.outputs, &mut units.on);
        network.layers[index + 1].forward(simd, &units.outputs, &units.on[..units.on_count], &mut next.sums);
    }
    std::array::from_fn(|output| all[all.len() - 1].sums[0].0[output])
}

/// From the gradient at the first layer's outputs to that at each corner's view, and at the bias.
#[inline(always)]
fn spread_over_views<S: Simd>(
    simd: S,
    network: &Network,
    sample: &Sample,
    first: &Units,
    gradient: &mut Dense,
    at_views: &mut [Line],
) {
    let description = network.description;
    let lines = network.layers[0].lines;
    if description.view_count() < description.corners() {
        at_views.fill(Line::ZERO);
    }
    let views = first.sums.chunks_exact(lines).zip(first.gradient.chunks_exact(lines));
    for (seat, (sums, at_outputs)) in seats_from_mover(&sample.position).zip(views) {
        let at_view = &mut at_views[seat.min(description.corners() - 1) * lines..][..lines];
        through(simd, description.hidden()[0].activation, sums, at_outputs, at_view);
        add(simd, &mut gradient.bias, at_view);
    }
}

/// The gradient at an activation's sums, from that at its outputs.
#[inline(always)]
fn through<S: Simd>(simd: S, activation: Activation, sums: &[Line], at_outputs: &[Line], at_sums: &mut [Line]) {
    let zero = f32x16::splat(simd, 0.0);
    let one = f32x16::splat(simd, 1.0);
    for ((sum, at_output), at_sum) in sums.iter().zip(at_outputs).zip(at_sums) {
        let sum = sum.load(simd);
        let slope = match activation {
            Activation::Relu => sum.simd_gt(0.0).select(one, zero),
            Activation::SquaredRelu => sum.max(0.0) * 2.0,
            Activation::ClippedRelu => (sum.simd_gt(0.0) & sum.simd_lt(1.0)).select(one, zero),
            Activation::Silu => {
                let sigmoid = dense::sigmoid(simd, sum);
                sigmoid * (sum * (one - sigmoid) + 1.0)
            }
            Activation::Tanh => {
                let sigmoid = dense::sigmoid(simd, sum * 2.0);
                sigmoid * (one - sigmoid) * 4.0
            }
        };
        (at_output.load(simd) * slope).store_array(&mut at_sum.0);
    }
}
