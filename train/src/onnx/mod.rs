//! An evaluator as one ONNX graph of standard operators, from positions to win chances.

mod builder;
mod proto;

use builder::Builder;
use ludo_agents::Network;
use ludo_agents::network::{Weights, inputs};
use ludo_env::board::{HOME, LAST_TRACK_STEP, MAX_PIECES, RING, YARD, on_track};
use ludo_env::{Blocks, Players, Rules};
use prost::Message;
use proto::{Attribute, Entry, FLOAT, INT32, INT64, ValueInfo};
use serde_json::json;

const FORMAT_VERSION: u32 = 1;
const OPSET: i64 = 17;
const IR_VERSION: i64 = 8;
/// The places that a piece can have, from the yard to home.
const PLACES: usize = (HOME - YARD + 1) as usize;

/// The ONNX file of `network`, for the rules that it was trained under.
///
/// Inputs, all int32: `pieces [batch, players, pieces]`, `turn [batch]` and `sixes [batch]`, as in the engine
/// protocol. Output: `win [batch, players]`, by seat.
pub fn to_onnx(network: &Network) -> Vec<u8> {
    let (rules, players, graph) = (network.rules(), network.players(), Builder::default());
    let turn = graph.reshape("turn", &[1]);
    let counts = input_counts(&graph, rules, players, &turn);
    win_chances(&graph, rules, players, &turn, &logits(&graph, network.weights(), counts));
    let input = vec![
        ValueInfo::batched("pieces", INT32, &[players.count(), rules.pieces()]),
        ValueInfo::batched("turn", INT32, &[]),
        ValueInfo::batched("sixes", INT32, &[]),
    ];
    let output = vec![ValueInfo::batched("win", FLOAT, &[players.count()])];
    let metadata = [
        ("format", "ludo-rl onnx".to_owned()),
        ("format_version", FORMAT_VERSION.to_string()),
        ("inputs_version", inputs::VERSION.to_string()),
        ("toolkit_version", ludo_agents::VERSION.to_owned()),
        ("players", players.to_string()),
        ("rules", json!(rules).to_string()),
        ("checksum", network.checksum()),
    ];
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "ludo-rl".to_owned(),
        producer_version: ludo_agents::VERSION.to_owned(),
        graph: Some(proto::Graph { name: "ludo_evaluator".to_owned(), input, output, ..graph.finish("win") }),
        opset_import: vec![proto::OperatorSet { domain: Some(String::new()), version: OPSET }],
        metadata_props: metadata.map(|(key, value)| Entry { key: key.to_owned(), value }).into(),
    };
    model.encode_to_vec()
}

/// `[batch, inputs]`: how often each of the network's inputs is on. Small tables stand in for the encoder's cases.
fn input_counts(g: &Builder, rules: Rules, players: Players, turn: &str) -> String {
    let (corners, slots) = (players.corners(), players.corners() * MAX_PIECES);
    let missing = [0, 0, 0, 0, corners - players.count(), MAX_PIECES - rules.pieces()].map(|count| count as i64);
    let by_seat = g.reshape(&g.op("Pad", &["pieces", &g.longs(missing), &g.int(HOME.into())]), &[slots]);
    let rotation = g.ints(&[corners, slots], |index| ((index / slots * MAX_PIECES + index) % slots) as i32);
    let steps = g.along(1, "GatherElements", &[&by_seat, &g.op("Gather", &[&rotation, "turn"])]);

    // A piece's state is its place, how many lower pieces of its side share it, and whether any piece does.
    let together =
        g.op("Equal", &[&g.reshape(&steps, &[corners, MAX_PIECES, 1]), &g.reshape(&steps, &[corners, 1, MAX_PIECES])]);
    let worth =
        g.ints(&[MAX_PIECES, MAX_PIECES], |index| [4, 0, 1][((index % 4).cmp(&(index / 4)) as i8 + 1) as usize]);
    let company = g.reshape(&g.reduce_last(&g.op("Mul", &[&g.cast(&together, INT32), &worth])), &[slots]);
    let state = g.op("Add", &[&g.op("Mul", &[&g.op("Sub", &[&steps, &g.int(YARD.into())]), &g.int(16)]), &company]);
    let by_state = |entry: &dyn Fn(i8, usize, bool) -> i32| {
        let table = g.ints(&[PLACES * 16], |state| entry((state / 16) as i8 + YARD, state % 16 / 4, state % 16 != 0));
        g.op("Gather", &[&table, &state])
    };
    let corner_of = |slot: usize| slot / MAX_PIECES;
    let place = by_state(&|step, earlier, _| inputs::place_input(step, earlier) as i32);
    let places = g.op("Add", &[&place, &g.ints(&[slots], |slot| (corner_of(slot) * inputs::PLACES) as i32)]);

    // Each piece as a victim, down the rows, against each piece of the other corners, along the columns.
    let enemies = slots - MAX_PIECES;
    let enemy_slot = |pair: usize| (corner_of(pair / enemies) * MAX_PIECES + MAX_PIECES + pair % enemies) % slots;
    let of_victim = |value: &str| g.reshape(value, &[slots, 1]);
    let of_attacker =
        |value: &str| g.along(1, "Gather", &[value, &g.ints(&[slots, enemies], |pair| enemy_slot(pair) as i32)]);
    let has_blocks = rules.blocks() != Blocks::None;
    let is_victim = by_state(&|step, earlier, _| {
        (on_track(step) && !rules.is_safe_step(step) && !(has_blocks && earlier > 0)).into()
    });
    let offsets =
        g.ints(&[slots, enemies], |pair| players.offset(corner_of(enemy_slot(pair)), corner_of(pair / enemies)).into());
    let met_at = g.op("Mod", &[&g.op("Add", &[&of_victim(&steps), &offsets]), &g.int(RING.into())]);
    let next_step = by_state(&|step, earlier, _| if earlier == 0 { i32::from(step) + 1 } else { HOME.into() });
    // Shifted up, so that every gap can index a table.
    let gap = g.op("Add", &[&g.op("Sub", &[&met_at, &of_attacker(&next_step)]), &g.int(PLACES as i32)]);
    let by_gap = |entry: &dyn Fn(usize) -> usize| {
        let within_reach = |index: usize| index.checked_sub(PLACES).filter(|&gap| gap < inputs::REACH.into());
        g.op("Gather", &[&g.ints(&[2 * PLACES], |index| within_reach(index).map_or(0, entry) as i32), &gap])
    };
    let on_their_track = g.cast(&g.op("LessOrEqual", &[&met_at, &g.int(LAST_TRACK_STEP.into())]), INT32);
    let is_near = g.op("Mul", &[&g.op("Mul", &[&by_gap(&|_| 1), &on_their_track]), &of_victim(&is_victim)]);
    let stage = by_state(&|step, _, stacked| {
        if on_track(step) { inputs::pair_input(step, stacked && has_blocks, false, 0) as i32 } else { 0 }
    });
    let from_yard = by_state(&|step, _, _| inputs::pair_input(0, false, step == YARD, 0) as i32);
    let first = g.ints(&[slots, enemies], |pair| {
        inputs::first_pair_input(corners, corner_of(pair / enemies), corner_of(enemy_slot(pair))) as i32
    });
    let terms = [of_victim(&stage), of_attacker(&from_yard), by_gap(&|gap| inputs::pair_input(0, false, false, gap))];
    let pairs = terms.iter().fold(first, |sum, term| g.op("Add", &[&sum, term]));

    let sixes = g.reshape("sixes", &[1]);
    let sixes_input = g.op("Add", &[&sixes, &g.int(inputs::first_sixes_input(corners) as i32 - 1)]);
    let indices = g.along(1, "Concat", &[&places, &g.reshape(&pairs, &[slots * enemies]), &sixes_input]);
    let [always, has_sixes] =
        [g.op("Equal", &[&places, &places]), g.op("Greater", &[&sixes, &g.int(0)])].map(|is_on| g.cast(&is_on, INT32));
    let amounts =
        g.cast(&g.along(1, "Concat", &[&always, &g.reshape(&is_near, &[slots * enemies]), &has_sixes]), FLOAT);
    let shape = g.op("Mul", &[&g.op("Shape", &[turn]), &g.longs([1, inputs::count(players) as i64])]);
    let adding = vec![Attribute::of_integer("axis", 1), Attribute::of_text("reduction", "add")];
    g.op_with("ScatterElements", &[&g.op("ConstantOfShape", &[&shape]), &g.cast(&indices, INT64), &amounts], adding)
}

fn logits(g: &Builder, weights: &Weights, counts: String) -> String {
    let constant = |index: usize| {
        g.floats(Some(Weights::NAMES[index]), &weights.shape().tensors()[index], &weights.tensors()[index])
    };
    let layer = |input: &str, index: usize| g.op("Gemm", &[input, &constant(2 * index), &constant(2 * index + 1)]);
    layer(&g.op("Relu", &[&layer(&g.op("Relu", &[&layer(&counts, 0)]), 1)]), 2)
}

/// From logits counted from the mover to chances by seat. A game that is over belongs to the side that ended it.
fn win_chances(g: &Builder, rules: Rules, players: Players, turn: &str, logits: &str) {
    let seats = players.count();
    let from_mover = g.ints(&[seats, seats], |index| ((index + seats - index / seats) % seats) as i32);
    let by_seat = g.along(1, "GatherElements", &[logits, &g.op("Gather", &[&from_mover, "turn"])]);
    let finished = g.op("Equal", &[&g.reduce_last("pieces"), &g.int(i32::from(HOME) * rules.pieces() as i32)]);
    let chances = g.along(1, "Softmax", &[&g.op("Where", &[&finished, &g.floats(None, &[], &[-1e4]), &by_seat])]);
    let is_mover = g.cast(&g.op("Equal", &[turn, &g.ints(&[seats], |seat| seat as i32)]), FLOAT);
    g.op("Where", &[&g.along(1, "GatherElements", &[&finished, turn]), &is_mover, &chances]);
}
