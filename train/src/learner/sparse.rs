//! Learning on the processor's threads: the sparse backward pass, and Adam on the rows that a batch touched.

use super::backward::{Network, Shard, Workspace};
use super::inputs::Inputs;
use super::{BETA_1, EPSILON, LearnerState, Optimiser, Step};
use fearless_simd::{dispatch, prelude::*};
use ludo_agents::network::floats::sum_rows;
use ludo_agents::network::kernel::dense::{self, Dense, FLOATS, Line, floats, floats_mut};
use ludo_agents::network::kernel::encoder;
use ludo_agents::network::kernel::encoder::Encoder;
use ludo_agents::network::{Description, Weights};
use ludo_env::InstructionSet;
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// About as many samples as one thread takes at a time. Fixed, so that sums do not depend on the number of threads.
const SHARD: usize = 32;
/// Each has its own gradients of the upper layers, so a large batch takes larger shards.
const MOST_SHARDS: usize = 32;
/// Inputs whose rows one thread steps at a time.
const INPUTS_A_TASK: usize = 16;
/// The same for the lines of an upper layer.
const LINES_A_TASK: usize = 64;

pub(super) struct Sparse {
    description: Description,
    encoder: Encoder,
    layers: Vec<Dense>,
    moments: [Vec<Dense>; 2],
    transposed: Vec<Vec<Line>>,
    shards: Vec<Shard>,
    /// For each sample and corner, the gradient at that view's sums.
    at_views: Vec<Line>,
    /// For each of the steps in hand.
    inputs: Vec<Inputs>,
    /// Those that no thread is using.
    workspaces: Mutex<Vec<Workspace>>,
}

/// One layer's step, with Adam's corrections for its first steps folded in.
#[derive(Clone, Copy)]
struct Adam {
    decay: f32,
    rate: f32,
    epsilon: f32,
    beta_2: f32,
}

impl Adam {
    fn new(step: &Step, layer: usize) -> Self {
        let [first, second] = [BETA_1, step.beta_2].map(|beta| 1.0 - f64::from(beta).powf(step.number as f64));
        Self {
            decay: (1.0 - step.rates[layer] * step.weight_decay) as f32,
            rate: (step.rates[layer] * second.sqrt() / first) as f32,
            epsilon: EPSILON * second.sqrt() as f32,
            beta_2: step.beta_2,
        }
    }

    #[inline(always)]
    fn step<S: Simd>(self, simd: S, values: &mut [Line], [first, second]: [&mut [Line]; 2], gradient: &[Line]) {
        /// Keeps the moments of a unit that is never on from fading into subnormal numbers, which are slow.
        const FLOOR: f32 = 1e-30;
        for (((value, first), second), gradient) in values.iter_mut().zip(first).zip(second).zip(gradient) {
            let gradient = gradient.load(simd);
            let mean = first.load(simd) * BETA_1 + gradient * (1.0 - BETA_1) + FLOOR;
            let mean_square = second.load(simd) * self.beta_2 + gradient * gradient * (1.0 - self.beta_2) + FLOOR;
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
            inputs: Vec::new(),
            workspaces: Mutex::default(),
        }
    }

    /// Fills `at_views` and as many shards as it returns.
    fn find_gradients(&mut self, step: &Step, inputs: &Inputs) -> usize {
        let batch = &step.batch;
        let wanted = ((batch.len() + SHARD / 2) / SHARD).clamp(1, MOST_SHARDS);
        let size = batch.len().div_ceil(wanted).next_multiple_of(step.groups.size);
        let shards = batch.len().div_ceil(size);
        for (layer, transposed) in self.layers[1..].iter().zip(&mut self.transposed) {
            transpose(layer, transposed);
        }
        while self.shards.len() < shards {
            self.shards.push(Shard::new(&self.layers));
        }
        let lines = self.description.corners() * self.layers[0].lines;
        self.at_views.resize(self.at_views.len().max(batch.len() * lines), Line::ZERO);
        let network = Network {
            description: &self.description,
            inputs,
            groups: step.groups,
            layers: &self.layers,
            transposed: &self.transposed,
            scale: 1.0 / batch.len() as f32,
        };
        let idle = || self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        let work = (&mut self.shards[..shards], batch.par_chunks(size), self.at_views.par_chunks_mut(size * lines));
        work.into_par_iter().enumerate().for_each(|(index, (shard, samples, at_views))| {
            let mut workspace = idle().pop().unwrap_or_else(|| Workspace::new(network.description, network.layers));
            let samples = (index * size, samples);
            dispatch!(InstructionSet::best().level(), simd => workspace.run(simd, &network, samples, shard, at_views));
            idle().push(workspace);
        });
        shards
    }

    fn descend(&mut self, step: &Step, inputs: &Inputs, shards: usize) {
        let shards = &self.shards[..shards];
        let [first, second] = &mut self.moments;
        (&mut self.layers, first, second).into_par_iter().enumerate().for_each(|(index, (layer, first, second))| {
            let adam = Adam::new(step, index);
            let biases = [&mut layer.bias[..], &mut first.bias, &mut second.bias];
            step_dense(adam, biases, shards, |shard| &shard.gradients[index].bias);
            let matrices = [&mut layer.weight[..], &mut first.weight, &mut second.weight];
            match index {
                0 => step_rows(adam, matrices, (self.description.corners(), layer.lines), inputs, &self.at_views),
                _ => step_dense(adam, matrices, shards, |shard| &shard.gradients[index].weight),
            }
        });
    }
}

/// Steps the rows of each input that was on. A row's gradient is summed in registers, and never stored.
fn step_rows(
    adam: Adam,
    [values, first, second]: [&mut [Line]; 3],
    (corners, lines): (usize, usize),
    inputs: &Inputs,
    at_views: &[Line],
) {
    static ZEROS: [Line; Description::MAX_FIRST / FLOATS] = [Line::ZERO; _];
    let task = INPUTS_A_TASK * corners * lines;
    let tasks = (values.par_chunks_mut(task), first.par_chunks_mut(task), second.par_chunks_mut(task)).into_par_iter();
    tasks.enumerate().for_each_with(ZEROS[..lines].to_vec(), |gradient, (task, (values, first, second))| {
        dispatch!(InstructionSet::best().level(), simd => for row in 0..values.len() / lines {
            let uses = inputs.uses_of(task * INPUTS_A_TASK + encoder::without_corner(row, corners));
            if uses.is_empty() {
                continue;
            }
            // The row that is so many corners ahead served the view so many corners back.
            let views = uses.iter().map(|&place| (encoder::turned_back(place as usize, row, corners) as u32, 1.0));
            sum_rows(simd, floats(at_views), floats(&ZEROS), views, floats_mut(gradient));
            let own = row * lines..(row + 1) * lines;
            adam.step(simd, &mut values[own.clone()], [&mut first[own.clone()], &mut second[own]], gradient);
        });
    });
}

/// Steps numbers of which each shard has a gradient.
fn step_dense(
    adam: Adam,
    [values, first, second]: [&mut [Line]; 3],
    shards: &[Shard],
    gradient_in: impl Fn(&Shard) -> &[Line] + Sync,
) {
    let tasks = [values, first, second].map(|numbers| numbers.par_chunks_mut(LINES_A_TASK));
    <(_, _, _)>::from(tasks).into_par_iter().enumerate().for_each(|(task, (values, first, second))| {
        let mut total = [Line::ZERO; LINES_A_TASK];
        dispatch!(InstructionSet::best().level(), simd => {
            for shard in shards {
                dense::add(simd, &mut total, &gradient_in(shard)[task * LINES_A_TASK..]);
            }
            adam.step(simd, values, [first, second], &total);
        });
    });
}

impl Optimiser for Sparse {
    fn take(&mut self, steps: &[Step]) -> Vec<f32> {
        let mut inputs = std::mem::take(&mut self.inputs);
        inputs.resize_with(steps.len().max(inputs.len()), Inputs::default);
        let find = |(inputs, step): (&mut Inputs, &Step)| inputs.find(&self.description, &self.encoder, &step.batch);
        inputs.par_iter_mut().zip(steps).for_each(find);
        let mut losses = Vec::new();
        for (step, inputs) in steps.iter().zip(&inputs) {
            let shards = self.find_gradients(step, inputs);
            self.descend(step, inputs, shards);
            losses.push(self.shards[..shards].iter().map(|shard| shard.loss).sum());
        }
        self.inputs = inputs;
        losses
    }

    fn weights(&self) -> Weights {
        unpadded(&self.description, &self.layers)
    }

    fn moments(&self) -> [Weights; 2] {
        self.moments.each_ref().map(|moments| unpadded(&self.description, moments))
    }
}
