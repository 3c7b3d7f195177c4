//! The network as a burn module: the reference for any description, on any device.

use crate::input_rows::{InputRows, Rows};
use crate::samples::LOG_CHANCE_FLOOR;
use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::activation::{log_softmax, relu, silu, softmax};
use burn::tensor::{Device, IndexingUpdateOp, Int, Tensor, TensorData};
use ludo_agents::Values;
use ludo_agents::network::kernel::encoder::Encoder;
use ludo_agents::network::kernel::seats_from_mover;
use ludo_agents::network::{Activation, Description, Weights, outputs};
use ludo_env::Position;
use std::sync::Arc;

/// Added to the logit of an output that is not in use, which leaves it no chance.
const UNUSED_LOGIT: f32 = -1e4;

/// A network's layers, under the names that its file gives them.
///
/// ```
/// use burn::tensor::Device;
/// use ludo_env::{Players, Position, Rules};
///
/// let network = ludo_eval::Library::shipped(Rules::CLASSIC, Players::TWO)?;
/// let model = ludo_train::Model::new(network.weights(), &Device::flex());
/// let [chances] = model.win_chances(&[Position::start(Rules::CLASSIC, Players::TWO, 0)])[..] else { panic!() };
/// assert!(chances[0] > chances[1], "it pays to begin");
/// # Ok::<(), ludo_eval::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct Model {
    /// The first layer, which all views share.
    pub input: Linear,
    /// The other hidden layers.
    pub hidden: Vec<Linear>,
    /// A logit for each seat, from the mover's on.
    pub output: Linear,
    #[module(skip)]
    description: Description,
    #[module(skip)]
    encoder: Arc<Encoder>,
}

pub(crate) fn tensor<const D: usize>(numbers: Vec<f32>, size: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(numbers, size), device)
}

pub(crate) fn numbers<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("the model is of 32-bit floats")
}

fn activate(activation: Activation, sums: Tensor<2>) -> Tensor<2> {
    match activation {
        Activation::Relu => relu(sums),
        Activation::SquaredRelu => relu(sums).square(),
        Activation::ClippedRelu => sums.clamp(0.0, 1.0),
        Activation::Silu => silu(sums),
        Activation::Tanh => sums.tanh(),
    }
}

/// A layer's matrix, and its bias as one row.
pub(crate) type LayerTensors = [Tensor<2>; 2];

pub(crate) fn layer_tensors(weights: &Weights, device: &Device) -> Vec<LayerTensors> {
    let layers = weights.layers().map(|layer| {
        let weight = tensor(layer.weight.to_vec(), [layer.matrix.rows, layer.matrix.columns], device);
        [weight, tensor(layer.bias.to_vec(), [1, layer.matrix.columns], device)]
    });
    layers.collect()
}

pub(crate) fn weights_of(description: Description, layers: impl Iterator<Item = LayerTensors>) -> Weights {
    let layers = layers.map(|[weight, bias]| (numbers(weight), numbers(bias)));
    Weights::from_layers(description, layers.collect()).expect("the tensors keep their sizes")
}

impl Model {
    /// The module with `weights`, on `device`.
    ///
    /// # Panics
    /// If one of its groups of inputs gives an input beyond its size.
    pub fn new(weights: &Weights, device: &Device) -> Self {
        let description = *weights.description();
        let encoder = Encoder::new(&description).expect("the groups keep within their sizes");
        Self::of_tensors(description, encoder.into(), layer_tensors(weights, device))
    }

    pub(crate) fn of_tensors(description: Description, encoder: Arc<Encoder>, layers: Vec<LayerTensors>) -> Self {
        let linear = |[weight, bias]: LayerTensors| Linear {
            weight: Param::from_tensor(weight),
            bias: Some(Param::from_tensor(bias.squeeze_dim(0))),
        };
        let mut hidden: Vec<Linear> = layers.into_iter().map(linear).collect();
        let output = hidden.pop().expect("there is an output layer");
        Self { input: hidden.remove(0), hidden, output, description, encoder }
    }

    /// Its weights, from which [`Network::new`](ludo_agents::Network::new) makes an evaluator.
    pub fn weights(&self) -> Weights {
        weights_of(self.description, self.layers().map(|layer| [layer.weight.val(), bias(layer).unsqueeze()]))
    }

    fn layers(&self) -> impl Iterator<Item = &Linear> {
        std::iter::once(&self.input).chain(&self.hidden).chain([&self.output])
    }

    pub(crate) fn rows(&self, positions: &[Position]) -> Rows {
        InputRows { description: self.description, encoder: self.encoder.clone() }.of(positions)
    }

    /// The logits of games in progress: `[positions, players]`, from the mover on.
    pub fn forward(&self, positions: &[Position]) -> Tensor<2> {
        let layers = self.description.hidden();
        let views = activate(layers[0].activation, self.sum_rows(&self.rows(positions)));
        let mut units = views.reshape([positions.len(), self.description.view_count() * layers[0].width]);
        for (layer, linear) in layers[1..].iter().zip(&self.hidden) {
            let own = activate(layer.activation, linear.forward(units.clone()));
            units = if layer.residual { own + units } else { own };
        }
        without_unused(self.output.forward(units), positions)
    }

    /// The first layer. Few inputs are on, so it adds their rows and multiplies nothing.
    fn sum_rows(&self, rows: &Rows) -> Tensor<2> {
        let table = self.input.weight.val();
        let device = table.device();
        let mut sums = Tensor::zeros([rows.ends.len(), table.dims()[1]], &device);
        if !rows.all.is_empty() {
            let indices =
                |list: Vec<i32>| Tensor::<1, Int>::from_data(TensorData::new(list, [rows.all.len()]), &device);
            let views = rows.views().zip(0..).flat_map(|(rows, view)| std::iter::repeat_n(view, rows.len()));
            let selected = table.select(0, indices(rows.all.iter().map(|&row| row.into()).collect()));
            sums = sums.select_assign(0, indices(views.collect()), selected, IndexingUpdateOp::Add);
        }
        sums + bias(&self.input).unsqueeze()
    }

    /// The cross-entropy with `targets`, which are by seat, summed over the positions.
    pub fn loss(&self, positions: &[Position], targets: &[Values]) -> Tensor<1> {
        loss_of(self.forward(positions), positions, targets)
    }

    /// Each layer's gradients of `loss`. The tensors must take part in autodiff.
    pub(crate) fn gradients(&self, loss: Tensor<1>) -> Vec<LayerTensors> {
        let mut gradients = loss.backward();
        let of_layer = |layer: &Linear| {
            let weight = layer.weight.val();
            // The first matrix takes no part if no input is on.
            let unused = || weight.clone().inner().zeros_like();
            let bias = bias(layer).grad_remove(&mut gradients).expect("every bias takes part");
            [weight.grad_remove(&mut gradients).unwrap_or_else(unused), bias.unsqueeze()]
        };
        self.layers().map(of_layer).collect()
    }

    /// Each seat's win chance in each of `positions`.
    pub fn win_chances(&self, positions: &[Position]) -> Vec<Values> {
        if positions.is_empty() {
            return Vec::new();
        }
        let chances = numbers(softmax(self.forward(positions), 1));
        let by_seat = |(position, chances): (&Position, &[f32])| {
            let mut values = Values::default();
            seats_from_mover(position).zip(chances).for_each(|(seat, &chance)| values[seat] = chance);
            outputs::shared_with_partners(position, values)
        };
        positions.iter().zip(chances.chunks(self.description.players().count())).map(by_seat).collect()
    }
}

/// [`Model::loss`], given the logits.
pub(crate) fn loss_of(logits: Tensor<2>, positions: &[Position], targets: &[Values]) -> Tensor<1> {
    let targets = positions.iter().zip(targets).flat_map(|(position, target)| {
        seats_from_mover(position).map(|seat| if outputs::is_in_use(position, seat) { target[seat] } else { 0.0 })
    });
    let targets = tensor(targets.collect(), logits.dims(), &logits.device());
    let log_chances = log_softmax(logits, 1);
    let floored = log_chances.clone().clamp_min(LOG_CHANCE_FLOOR);
    -(log_chances.mask_where(targets.clone().lower_elem(0.0), floored) * targets).sum()
}

fn bias(layer: &Linear) -> Tensor<1> {
    layer.bias.as_ref().expect("every layer has a bias").val()
}

fn without_unused(logits: Tensor<2>, positions: &[Position]) -> Tensor<2> {
    if !positions.iter().any(|position| position.rules().play_on() || position.rules().teams()) {
        return logits;
    }
    let shifts = positions.iter().flat_map(|position| {
        seats_from_mover(position).map(|seat| if outputs::is_in_use(position, seat) { 0.0 } else { UNUSED_LOGIT })
    });
    tensor(shifts.collect(), logits.dims(), &logits.device()) + logits
}
