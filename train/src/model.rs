//! The network in burn.

use burn::tensor::activation::{log_softmax, relu, softmax};
use burn::tensor::{Device, IndexingUpdateOp, Int, Tensor, TensorData};
use ludo_agents::network::{Shape, Weights, inputs};
use ludo_agents::{Chance, Values};
use ludo_env::board::{HOME, MAX_PIECES, YARD};
use ludo_env::{InstructionSet, Position, Seed};

/// Added to the logit of a side that has finished, which leaves it no chance.
const FINISHED_LOGIT: f32 = -1e4;

/// The six tensors of [`Weights::NAMES`], or something shaped like them: gradients, or Adam's moments.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub shape: Shape,
    pub tensors: [Tensor<2>; 6],
}

/// Positions as the model takes them.
pub(crate) struct Batch {
    /// The inputs that are on, position after position.
    pub active: Vec<u16>,
    /// Where each position's inputs end.
    pub ends: Vec<usize>,
    /// `[positions, players]` from the mover on; empty unless some side has finished.
    finished: Vec<f32>,
}

impl Batch {
    pub(crate) fn new(positions: &[Position]) -> Self {
        let (mut active, mut ends) = (Vec::with_capacity(32 * positions.len()), Vec::with_capacity(positions.len()));
        inputs::encode(InstructionSet::best(), positions, &mut |on| {
            active.extend_from_slice(on);
            ends.push(active.len());
        });
        let mut finished = Vec::new();
        if positions.iter().any(|position| position.rules().play_on()) {
            let logit = |position: &Position, seat| if position.has_finished(seat) { FINISHED_LOGIT } else { 0.0 };
            finished.extend(
                positions.iter().flat_map(|position| from_mover(position).map(move |seat| logit(position, seat))),
            );
        }
        Self { active, ends, finished }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u16]> {
        std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.active[start..end])
    }
}

/// The seats in the order of the network's outputs.
pub(crate) fn from_mover(position: &Position) -> impl Iterator<Item = usize> + use<> {
    (position.turn()..position.players().count()).chain(0..position.turn())
}

pub(crate) fn matrix(numbers: Vec<f32>, size: [usize; 2], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(numbers, size), device)
}

pub(crate) fn numbers<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("the model is of 32-bit floats")
}

impl Model {
    pub(crate) fn new(weights: &Weights, device: &Device) -> Self {
        let shape = weights.shape();
        Self {
            shape,
            tensors: std::array::from_fn(|index| {
                matrix(weights.tensors()[index].clone(), shape.tensors()[index], device)
            }),
        }
    }

    pub(crate) fn weights(&self) -> Weights {
        Weights::new(self.shape, self.tensors.clone().map(numbers)).expect("the tensors keep their sizes")
    }

    /// `[positions, players]`, from the mover on. The first layer sums the rows of the inputs that are on.
    pub(crate) fn logits(&self, batch: &Batch) -> Tensor<2> {
        let [table, bias, hidden, hidden_bias, output, output_bias] = self.tensors.clone();
        let indices =
            |list: Vec<i32>| Tensor::<1, Int>::from_data(TensorData::new(list, [batch.active.len()]), &table.device());
        let inputs = indices(batch.active.iter().map(|&input| input.into()).collect());
        let owners =
            indices(batch.rows().zip(0..).flat_map(|(row, owner)| std::iter::repeat_n(owner, row.len())).collect());
        let sums = Tensor::zeros([batch.ends.len(), table.dims()[1]], &table.device());
        let first = relu(sums.select_assign(0, owners, table.select(0, inputs), IndexingUpdateOp::Add) + bias);
        let logits = relu(first.matmul(hidden) + hidden_bias).matmul(output) + output_bias;
        if batch.finished.is_empty() {
            logits
        } else {
            matrix(batch.finished.clone(), logits.dims(), &logits.device()) + logits
        }
    }

    /// The cross-entropy with `targets` (laid out like the logits), summed over the batch.
    pub(crate) fn loss(logits: Tensor<2>, targets: Vec<f32>) -> Tensor<1> {
        let targets = matrix(targets, logits.dims(), &logits.device());
        -(log_softmax(logits, 1) * targets).sum()
    }

    pub(crate) fn win_chances(&self, positions: &[Position]) -> Vec<Values> {
        let batch = Batch::new(positions);
        let chances = numbers(softmax(self.logits(&batch), 1));
        let by_seat = |(position, chances): (&Position, &[f32])| {
            let mut values = Values::default();
            from_mover(position).zip(chances).for_each(|(seat, &chance)| values[seat] = chance);
            values
        };
        positions.iter().zip(chances.chunks(self.shape.players().count())).map(by_seat).collect()
    }
}

/// Random weights from our own generator, because burn's is shared by the whole process.
///
/// Each first-layer unit starts as a random mix of the sides' progress with next to no noise on top:
/// noise between neighbouring steps would decide moves until it was unlearnt.
pub(crate) fn first_weights(shape: Shape, seed: Seed) -> Weights {
    let ([_, width, second_width, _], mut chance) = (shape.layers(), Chance::new(seed));
    let mut within = |limit: f64| ((2.0 * chance.fraction() - 1.0) * limit) as f32;
    let limits = [0.005, 0.0, (6.0 / width as f64).sqrt(), 0.0, (0.1 / second_width as f64).sqrt(), 0.0];
    let mut tensors: [Vec<f32>; 6] = std::array::from_fn(|index| {
        (0..shape.tensors()[index].iter().product()).map(|_| within(limits[index])).collect()
    });
    let mut progress = [0.0; inputs::PLACES];
    for (step, earlier_here) in (YARD..=HOME).flat_map(|step| (0..MAX_PIECES).map(move |earlier| (step, earlier))) {
        progress[inputs::place_input(step, earlier_here)] =
            if step == YARD { -1.2 } else { 2.0 * f32::from(step) / f32::from(HOME) - 1.0 };
    }
    for corner in tensors[0].chunks_mut(inputs::PLACES * width).take(shape.players().corners()) {
        let slopes: Vec<f32> = (0..width).map(|_| within(0.12)).collect();
        for (row, progress) in corner.chunks_mut(width).zip(progress) {
            row.iter_mut().zip(&slopes).for_each(|(weight, slope)| *weight += slope * progress);
        }
    }
    Weights::new(shape, tensors).expect("the tensors were made to size")
}

/// Each seat's win chance by burn's forward pass: the reference for [`ludo_agents::Network`].
pub fn burn_win_chances(weights: &Weights, positions: &[Position]) -> Vec<Values> {
    if positions.is_empty() { Vec::new() } else { Model::new(weights, &Device::flex()).win_chances(positions) }
}
