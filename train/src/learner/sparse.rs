//! Learning on the processor's threads: the sparse backward pass, and Adam on the rows that a batch touched.

use super::backward::{Network, Shard};
use super::{BETAS, EPSILON, LearnerState, Optimiser, Step};
use crate::samples::Sample;
use fearless_simd::{dispatch, prelude::*};
use ludo_agents::network::floats::sum_rows;
use ludo_agents::network::kernel::dense::{self, Dense, FLOATS, Line, floats, floats_mut};
use ludo_agents::network::kernel::encoder::Encoder;
use ludo_agents::network::{Description, Weights};
use ludo_env::InstructionSet;
use rayon::prelude::*;

/// About as many samples as one thread takes at a time. Fixed, so that sums do not depend on the number of threads.
const SHARD: usize = 128;
/// Inputs whose rows one thread steps at a time.
const INPUTS_A_TASK: usize = 128;

pub(super) struct Sparse {
    description: Description,
    encoder: Encoder,
    layers: Vec<Dense>,
    moments: [Vec<Dense>; 2],
    transposed: Vec<Vec<Line>>,
    shards: Vec<Shard>,
    /// For each sample and corner, the gradient at that view's sums.
    at_views: Vec<Line>,
    uses: Uses,
}

/// Where in a batch each input is on.
#[derive(Default)]
struct Uses {
    /// `sample × corners + corner`, input after input.
    all: Vec<u32>,
    /// Where each input's begin, and lastly where they all end.
    starts: Vec<usize>,
}

impl Uses {
    /// A counting sort.
    fn gather(&mut self, description: &Description, shards: &[Shard]) {
        let corners = description.corners();
        let input_of = |entry: u16| usize::from(entry) >> corners.ilog2();
        self.starts.clear();
        self.starts.resize(description.inputs() + 2, 0);
        let samples = || shards.iter().flat_map(|shard| shard.lists.iter());
        for &entry in samples().flat_map(|listed| listed.entries) {
            self.starts[input_of(entry) + 2] += 1;
        }
        for input in 2..self.starts.len() {
            self.starts[input] += self.starts[input - 1];
        }
        self.all.resize(self.starts[description.inputs() + 1], 0);
        for (sample, listed) in samples().enumerate() {
            for &entry in listed.entries {
                let next = &mut self.starts[input_of(entry) + 1];
                self.all[*next] = (sample * corners + (usize::from(entry) & (corners - 1))) as u32;
                *next += 1;
            }
        }
    }

    fn of(&self, input: usize) -> &[u32] {
        &self.all[self.starts[input]..self.starts[input + 1]]
    }
}

/// One layer's step, with Adam's corrections for its first steps folded in.
#[derive(Clone, Copy)]
struct Adam {
    decay: f32,
    rate: f32,
    epsilon: f32,
}

impl Adam {
    fn new(step: &Step, layer: usize) -> Self {
        let [first, second] = BETAS.map(|beta| 1.0 - f64::from(beta).powf(step.number as f64));
        Self {
            decay: (1.0 - step.rates[layer] * step.weight_decay) as f32,
            rate: (step.rates[layer] * second.sqrt() / first) as f32,
            epsilon: EPSILON * second.sqrt() as f32,
        }
    }

    #[inline(always)]
    fn step<S: Simd>(self, simd: S, values: &mut [Line], [first, second]: [&mut [Line]; 2], gradient: &[Line]) {
        /// Keeps the moments of a unit that is never on from fading into subnormal numbers, which are slow.
        const FLOOR: f32 = 1e-30;
        for (((value, first), second), gradient) in values.iter_mut().zip(first).zip(second).zip(gradient) {
            let gradient = gradient.load(simd);
            let mean = first.load(simd) * BETAS[0] + gradient * (1.0 - BETAS[0]) + FLOOR;
            let mean_square = second.load(simd) * BETAS[1] + gradient * gradient * (1.0 - BETAS[1]) + FLOOR;
            mean.store_array(&mut first.0);
            mean_square.store_array(&mut second.0);
            let change = mean * self.rate / (mean_square.sqrt() + self.epsilon);
            (value.load(simd) * self.decay - change).store_array(&mut value.0);
        }
    }
}

fn padded(weights: &Weights) -> Vec<Dense> {
    (0..weights.layers().count()).map(|index| Dense::new(weights, index)).collect()
}

fn unpadded(description: &Description, layers: &[Dense]) -> Weights {
    let layers = layers.iter().enumerate().map(|(index, layer)| layer.unpadded(description, index));
    Weights::from_layers(*description, layers.collect()).expect("the layers keep their sizes")
}

fn transpose(layer: &Dense, transposed: &mut [Line]) {
    let columns = layer.lines * FLOATS;
    let rows = layer.weight.len() / layer.lines;
    for (column, out) in floats_mut(transposed).chunks_exact_mut(rows).enumerate() {
        for (out, row) in out.iter_mut().zip(floats(&layer.weight).chunks_exact(columns)) {
            *out = row[column];
        }
    }
}

impl Sparse {
    pub(super) fn new(state: &LearnerState) -> Self {
        let description = *state.weights.description();
        let layers = padded(&state.weights);
        Self {
            description,
            encoder: Encoder::new(&description).expect("the network was made before its learner"),
            moments: state.moments.each_ref().map(padded),
            transposed: layers[1..].iter().map(|layer| layer.weight.clone()).collect(),
            layers,
            shards: Vec::new(),
            at_views: Vec::new(),
            uses: Uses::default(),
        }
    }

    /// Fills `at_views` and as many shards as it returns.
    fn find_gradients(&mut self, batch: &[Sample]) -> usize {
        let size = batch.len().div_ceil(((batch.len() + SHARD / 2) / SHARD).max(1));
        let shards = batch.len().div_ceil(size);
        for (layer, transposed) in self.layers[1..].iter().zip(&mut self.transposed) {
            transpose(layer, transposed);
        }
        while self.shards.len() < shards {
            self.shards.push(Shard::new(&self.description, &self.layers));
        }
        let lines = self.description.corners() * self.layers[0].lines;
        self.at_views.resize(self.at_views.len().max(batch.len() * lines), Line::ZERO);
        let network = Network {
            description: &self.description,
            encoder: &self.encoder,
            layers: &self.layers,
            transposed: &self.transposed,
            scale: 1.0 / batch.len() as f32,
        };
        let work = (&mut self.shards[..shards], batch.par_chunks(size), self.at_views.par_chunks_mut(size * lines));
        work.into_par_iter().for_each(|(shard, samples, at_views)| {
            dispatch!(InstructionSet::best().level(), simd => shard.run(simd, &network, samples, at_views));
        });
        shards
    }

    /// Steps the rows of each input that was on. A row's gradient is summed in registers, and never stored.
    fn step_rows(&mut self, adam: Adam) {
        let corners = self.description.corners();
        let lines = self.layers[0].lines;
        let task = INPUTS_A_TASK * corners * lines;
        let [first, second] = self.moments.each_mut().map(|moments| moments[0].weight.par_chunks_mut(task));
        let tasks = (self.layers[0].weight.par_chunks_mut(task), first, second).into_par_iter();
        tasks.enumerate().for_each(|(task, (values, first, second))| {
            let zeros = [Line::ZERO; Description::MAX_FIRST / FLOATS];
            let mut gradient = zeros;
            let gradient = &mut gradient[..lines];
            dispatch!(InstructionSet::best().level(), simd => for row in 0..values.len() / lines {
                let uses = self.uses.of(task * INPUTS_A_TASK + (row >> corners.ilog2()));
                if uses.is_empty() {
                    continue;
                }
                // The row that is so many corners ahead served the view so many corners back.
                let last = corners as u32 - 1;
                let views = uses.iter().map(|&place| (place & !last | place.wrapping_sub(row as u32) & last, 1.0));
                sum_rows(simd, floats(&self.at_views), floats(&zeros), views, floats_mut(gradient));
                let own = row * lines..(row + 1) * lines;
                adam.step(simd, &mut values[own.clone()], [&mut first[own.clone()], &mut second[own]], gradient);
            });
        });
    }

    /// Steps the biases and the upper layers.
    #[inline(always)]
    fn step_the_rest<S: Simd>(&mut self, simd: S, shards: usize, step: &Step) {
        let (totals, others) = self.shards[..shards].split_first_mut().expect("a batch is not empty");
        let [first, second] = &mut self.moments;
        for (index, (layer, total)) in self.layers.iter_mut().zip(&mut totals.gradients).enumerate() {
            for shard in &*others {
                dense::add(simd, &mut total.weight, &shard.gradients[index].weight);
                dense::add(simd, &mut total.bias, &shard.gradients[index].bias);
            }
            let adam = Adam::new(step, index);
            adam.step(simd, &mut layer.weight, [&mut first[index].weight, &mut second[index].weight], &total.weight);
            adam.step(simd, &mut layer.bias, [&mut first[index].bias, &mut second[index].bias], &total.bias);
        }
    }
}

impl Optimiser for Sparse {
    fn step(&mut self, batch: &[Sample], step: &Step) -> f32 {
        let shards = self.find_gradients(batch);
        self.uses.gather(&self.description, &self.shards[..shards]);
        self.step_rows(Adam::new(step, 0));
        dispatch!(InstructionSet::best().level(), simd => self.step_the_rest(simd, shards, step));
        self.shards[..shards].iter().map(|shard| shard.loss).sum()
    }

    fn weights(&self) -> Weights {
        unpadded(&self.description, &self.layers)
    }

    fn moments(&self) -> [Weights; 2] {
        self.moments.each_ref().map(|moments| unpadded(&self.description, moments))
    }
}
