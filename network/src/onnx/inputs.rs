//! The graph's part that counts how often each input is on.

use super::builder::{Builder, Value};
use super::facts::{self, Pieces};
use super::rules::state_values;
use crate::{Description, Reads, inputs};
use ludo_env::board::{MAX_PIECES, YARD, progress};
use ludo_env::{Blocks, Players, Position, RuleOption, Rules, StateField, Vocabulary};

/// `[batch, corner, input]`, with the corners from the mover's on. The inputs `v1` have one corner.
pub(super) fn counts<'a>(graph: &'a Builder, description: &Description, rules: Rules) -> Value<'a> {
    let players = description.players();
    if description.has_v1_inputs() {
        // They know only standard rules, with any safe squares.
        let known = rules.within(Vocabulary::STANDARD.with(Vocabulary::of(&RuleOption::SAFE_SQUARES)));
        let pieces = Pieces::new(facts::by_step(graph.input("pieces"), progress), known, players);
        return tally(v1_inputs(&pieces, rules, description.inputs()), 1, description.inputs());
    }
    let pieces = Pieces::new(graph.input("pieces"), rules, players);
    let none = description.inputs();
    // Without a fact to read, the tally would have no batch.
    let mut lists = vec![facts::by_step(pieces.steps, |_| none)];
    for (kind, codes) in pieces.codes(description.extent().home) {
        for (group, inputs) in description.groups().filter(|(group, _)| kind.is_read_by(group)) {
            let table = graph.ints([kind.codes()], |[code]| {
                let input = kind.input(group, description.extent(), rules.squares(players).arm, code);
                input.map_or(none, |input| inputs.start + input)
            });
            lists.push(table.at(codes));
        }
    }
    let mut for_rules = vec![0.0; description.inputs()];
    for (group, inputs) in description.groups() {
        match group.reads {
            Reads::Rules(_) | Reads::Option(_) => {
                group.each_input(&Position::start(rules, players, 0), 0, &mut |input| {
                    for_rules[inputs.start + input] += 1.0
                });
            }
            Reads::State(field) if field.is_kept(rules) => {
                lists.push(by_corner(graph, field, players) + inputs.start as i32)
            }
            _ => {}
        }
    }
    tally(graph.concat(2, &lists), players.corners(), none) + graph.floats(None, &[none], &for_rules)
}

/// `[batch, corner, 1]`: each side's value of `field`.
fn by_corner<'a>(graph: &'a Builder, field: &StateField, players: Players) -> Value<'a> {
    let corners = players.corners();
    let width = field.width(players.count());
    let by_seat = state_values(graph, field, players).padded(&[0, 0, 0, corners - width], 0);
    let seats =
        graph.ints([corners, corners], |[turn, corner]| if field.is_per_seat { (turn + corner) % corners } else { 0 });
    by_seat.pick_in_rows(seats.at(graph.input("turn"))).reshape(&[corners, 1])
}

/// How often each number under `inputs` is in each of `lists`, which is `[batch, corner, slot]`.
///
/// Engines mishandle `ScatterElements`, and a one-hot row for each slot would be large. So each number is split into
/// two digits: the product of their one-hot matrices has a 1 for it, and multiplying the matrices sums over the slots.
fn tally(lists: Value, corners: usize, inputs: usize) -> Value {
    const BASE: usize = 32;
    let graph = lists.graph();
    let highs = inputs / BASE + 1;
    let one_hot = |digits: usize, digit_of: fn(usize) -> usize| {
        let identity = Vec::from_iter((0..digits * digits).map(|index| f32::from(index / digits == index % digits)));
        graph
            .floats(None, &[digits, digits], &identity)
            .at(graph.ints([inputs + 1], |[number]| digit_of(number)).at(lists))
    };
    let high = one_hot(highs, |number| number / BASE).transpose(&[0, 1, 3, 2]);
    let counts = graph.op("MatMul", &[high, one_hot(BASE, |number| number % BASE)]);
    counts.reshape(&[corners, highs * BASE]).along(2, graph.ints([inputs], |[input]| input))
}

/// `[batch, 1, slot]`: the inputs `v1` that are on, and `none` in the other slots.
fn v1_inputs<'a>(pieces: &Pieces<'a>, rules: Rules, none: usize) -> Value<'a> {
    let graph = pieces.steps.graph();
    let corners = pieces.corners();
    let or_none = |input: Value<'a>, is_on: Value<'a>| is_on * (input - none as i32) + none as i32;

    let mut places = graph.ints([corners, 1], |[corner, _]| corner * inputs::PLACES);
    for earlier in 0..MAX_PIECES {
        let place = facts::by_step(pieces.steps, |step| inputs::place_input(progress(step), earlier));
        places = places + place * pieces.earlier_here.equals(graph.int(earlier as i32));
    }

    let distance = pieces.distances_from_enemies();
    let table = graph.ints([corners, 1, pieces.enemy_pieces()], |[victim, _, enemy]| {
        inputs::first_pair_input(corners, victim, (victim + 1 + enemy / MAX_PIECES) % corners)
    });
    let stage = |in_block| facts::by_step(pieces.steps, |step| inputs::pair_input(step.max(0), in_block, false, 0));
    let stage = stage(true) * pieces.is_block + stage(false) * pieces.is_block.not();
    let from_yard = facts::by_step(pieces.steps, |step| inputs::pair_input(0, false, step == YARD, 0));
    // Without blocks, each piece of a stack is a victim.
    let is_victim = if rules.blocks() == Blocks::None { pieces.is_unsafe } else { pieces.is_lowest };
    let is_pair = facts::is_near(distance) * pieces.own(is_victim) * pieces.enemys(pieces.is_lowest);
    let pairs = or_none(table + pieces.own(stage) + pieces.enemys(from_yard) + distance - 1, is_pair);

    let sixes = graph.input("sixes").reshape(&[1, 1]);
    let sixes = or_none(sixes + (inputs::first_sixes_input(corners) as i32 - 1), sixes.exceeds(graph.int(0)));
    let slots = corners * MAX_PIECES;
    graph.concat(2, &[places.reshape(&[1, slots]), pairs.reshape(&[1, slots * pieces.enemy_pieces()]), sixes])
}
