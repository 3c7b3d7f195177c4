//! An evaluator as one ONNX graph of standard operators, from positions to win chances.

mod builder;
mod facts;
mod inputs;
mod proto;
mod rules;

use crate::Network;
use crate::{Activation, LayerWeights, Reads, Weights};
use builder::{Builder, Value};
use ludo_env::{Players, Rules, StateField};
use prost::Message;
use proto::{Entry, FLOAT, INT32, ValueInfo};
use serde_json::json;

const FORMAT_VERSION: u32 = 1;
/// The newest that Unity's Sentis documents.
const OPSET: i64 = 15;
const IR_VERSION: i64 = 8;

/// Why a network has no ONNX graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OnnxError {
    /// It has the inputs `own_seat`.
    #[error(
        "this network was trained against an opponent, or from one that was. It must be told its seat (own_seat), and an \
         ONNX graph has no input for that; export it as safetensors"
    )]
    OwnSeat,
    /// A group of its inputs reads whole positions: no table in a graph stands for that.
    #[error("the inputs {0} are worked out by Rust code that ONNX cannot hold; export the network as safetensors")]
    ReadsPositions(&'static str),
}

impl Network {
    /// Its ONNX file, for [its rules](Self::rules). Needs the feature `onnx`.
    ///
    /// Inputs, all int32: `pieces [batch, players, pieces]`, `turn [batch]`, and each [listed](StateField::listed) field of
    /// the state, by its [number](ludo_env::Holds): `[batch]`, or `[batch, players]` if each seat has one.
    /// Output: `win [batch, players]`, by seat.
    pub fn to_onnx(&self) -> Result<Vec<u8>, OnnxError> {
        let description = self.description();
        match description.groups().find(|(group, _)| matches!(group.reads, Reads::Position(_))) {
            Some(_) if description.knows_its_seat() => Err(OnnxError::OwnSeat),
            Some((group, _)) if !description.has_v1_inputs() => Err(OnnxError::ReadsPositions(group.name)),
            _ => Ok(model(self).encode_to_vec()),
        }
    }
}

fn model(network: &Network) -> proto::Model {
    let description = network.description();
    let rules = network.rules();
    let players = network.players();
    let graph = Builder::default();
    let logits = logits(network.weights(), inputs::counts(&graph, description, rules));
    win_chances(rules, players, logits).name_output("win");
    let mut input = vec![
        ValueInfo::batched("pieces", INT32, &[players.count(), rules.pieces()]),
        ValueInfo::batched("turn", INT32, &[]),
    ];
    for field in StateField::listed(rules) {
        input.push(ValueInfo::batched(field.name, INT32, field.is_per_seat.then_some(players.count()).as_slice()));
    }
    let output = vec![ValueInfo::batched("win", FLOAT, &[players.count()])];
    let metadata = [
        ("format", "ludo-rl onnx".to_owned()),
        ("format_version", FORMAT_VERSION.to_string()),
        ("inputs_version", if description.has_v1_inputs() { 1 } else { 2 }.to_string()),
        ("description", description.to_json()),
        ("toolkit_version", env!("CARGO_PKG_VERSION").to_owned()),
        ("players", players.to_string()),
        ("rules", json!(rules).to_string()),
        ("checksum", network.checksum()),
    ];
    proto::Model {
        ir_version: IR_VERSION,
        producer_name: "ludo-rl".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        graph: Some(proto::Graph { name: "ludo_evaluator".to_owned(), input, output, ..graph.finish() }),
        opset_import: vec![proto::OperatorSet { domain: Some(String::new()), version: OPSET }],
        metadata_props: metadata.map(|(key, value)| Entry { key: key.to_owned(), value }).into(),
    }
}

/// `[batch, players]` from the mover on, given the counts of each corner's inputs.
fn logits<'a>(weights: &Weights, counts: Value<'a>) -> Value<'a> {
    let graph = counts.graph();
    let description = weights.description();
    let layers: Vec<LayerWeights> = weights.layers().collect();
    let sums = |units: Value<'a>, layer: &LayerWeights| {
        let matrix = layer.matrix;
        let weight =
            graph.floats(Some(&format!("{}.weight", matrix.name)), &[matrix.rows, matrix.columns], layer.weight);
        let bias = graph.floats(Some(&format!("{}.bias", matrix.name)), &[matrix.columns], layer.bias);
        graph.op("MatMul", &[units, weight]) + bias
    };

    // A view for each corner, with the first matrix's rows in its order: `input × corners + corners ahead`.
    let corners = description.corners();
    let width = description.hidden()[0].width;
    let seen = counts.along(1, graph.ints([corners, corners], |[viewer, ahead]| (viewer + ahead) % corners));
    let rows = seen.transpose(&[0, 1, 3, 2]).reshape(&[corners, layers[0].matrix.rows]);
    let views = activate(description.hidden()[0].activation, sums(rows, &layers[0])).reshape(&[corners * width]);
    // Which of them are seats' depends on the turn, since three players leave a corner empty.
    let seats = description.players().count();
    let joined = graph.ints([seats, description.view_count() * width], |[turn, unit]| {
        let seat = (turn + unit / width) % seats;
        (seat + description.players().corners() - turn) % corners * width + unit % width
    });
    let mut units = views.pick_in_rows(joined.at(graph.input("turn")));

    for (layer, weights) in description.hidden().iter().zip(&layers).skip(1) {
        let own = activate(layer.activation, sums(units, weights));
        units = if layer.residual { own + units } else { own };
    }
    sums(units, &layers[layers.len() - 1])
}

fn activate(activation: Activation, sums: Value) -> Value {
    let graph = sums.graph();
    let relu = graph.op("Relu", &[sums]);
    match activation {
        Activation::Relu => relu,
        Activation::SquaredRelu => relu * relu,
        Activation::ClippedRelu => graph.op("Min", &[relu, graph.float(1.0)]),
        Activation::Silu => sums * graph.op("Sigmoid", &[sums]),
        Activation::Tanh => graph.op("Tanh", &[sums]),
    }
}

/// From logits counted from the mover to chances by seat. A game that is over belongs to the side that ended it.
fn win_chances(rules: Rules, players: Players, logits: Value) -> Value {
    let graph = logits.graph();
    let seats = players.count();
    let from_mover = graph.ints([seats, seats], |[turn, seat]| (seat + seats - turn) % seats);
    let by_seat = logits.pick_in_rows(from_mover.at(graph.input("turn")));
    let turn = graph.input("turn");
    let finished = facts::by_step(graph.input("pieces"), |step| step < rules.squares(players).goal).any().not();
    let is_ally = graph.ints([seats, seats], |[turn, seat]| rules.are_allies(turn, seat)).at(turn);
    // In a team game the mover speaks for its team, and the next seat for the other.
    let is_unused = if rules.teams() { from_mover.at(turn).exceeds(graph.int(1)) } else { finished };
    let is_unused = graph.op("Equal", &[is_unused, graph.int(1)]);
    let mut chances = graph.op_along(1, "Softmax", &[graph.op("Where", &[is_unused, graph.float(f32::MIN), by_seat])]);
    if rules.teams() {
        chances = chances + chances.along(1, graph.ints([seats], |[seat]| seat ^ 2));
    }
    let is_over = (is_ally * finished.not()).any().not().reshape(&[1]).cast(FLOAT);
    is_over * is_ally.cast(FLOAT) + (graph.float(1.0) - is_over) * chances
}
