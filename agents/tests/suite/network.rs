//! The kernels against the plain forward pass, over random descriptions, weights and rules.

use crate::common::{any_game, positions_of, random_weights, values};
use crate::literal_facts;
use fearless_simd::dispatch;
use ludo_agents::network::facts::Extent;
use ludo_agents::network::kernel::encoder::{self, Encoder, Lists};
use ludo_agents::network::{Activation, Description, Group, Layer, Reads, Views, Weights, inputs};
use ludo_agents::{Network, Values};
use ludo_env::{InstructionSet, Players, Position, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Groups that tell apart all that the facts can say, and one that reads the whole position.
static PROBES: [Group; 7] = [
    Group {
        name: "stack",
        size: |extent| (extent.home as usize + 2) * 28,
        reads: Reads::Stack(|stack| Some((stack.step + 1) as usize * 28 + 4 * stack.hitting_faces + stack.pieces - 1)),
    },
    Group {
        name: "pair",
        size: |extent| extent.home as usize * 24,
        reads: Reads::Pair(|pair| Some(pair.step as usize * 24 + 12 * usize::from(pair.is_block) + pair.distance - 1)),
    },
    Group {
        name: "side",
        size: |_| 4 * 343,
        reads: Reads::Side(|side| {
            let faces = 49 * side.playable_faces + 7 * side.forced_faces + side.opening_faces;
            Some(343 * side.to_roll.map_or(3, usize::from) + faces)
        }),
    },
    Group {
        name: "victim",
        size: |extent| (extent.last_track_step() as usize + 1) * 12,
        reads: Reads::Threat(|threat| Some(threat.step as usize * 12 + threat.distance - 1)),
    },
    Group {
        name: "attacker",
        size: |extent| (extent.last_track_step() as usize + 2) * 8,
        reads: Reads::Threat(|threat| {
            let flags = [threat.is_block, threat.attacker_is_block, threat.is_cut_off].map(usize::from);
            Some((threat.attacker_step + 1) as usize * 8 + 4 * flags[0] + 2 * flags[1] + flags[2])
        }),
    },
    Group { name: "fifth", size: |_| 5, reads: Reads::Threat(|threat| Some(threat.enemy)) },
    Group {
        name: "total",
        size: |_| 441,
        reads: Reads::Position(|position, corner, on| {
            on(position.steps()[corner].iter().map(|&step| (step.max(-1) + 1) as usize).sum());
        }),
    },
];

fn built_in() -> Vec<&'static Group> {
    let written = Group::ALL.iter().filter(|&group| ![Group::V1, Group::OWN_SEAT].contains(group));
    let from_tables = [Rules::CLASSIC, Rules::PARCHIS].into_iter().flat_map(|rules| Group::needed_for(rules, true));
    let from_tables = from_tables.map(|name| Group::named(name).unwrap());
    written.chain(from_tables.filter(|&group| !Group::ALL.contains(group))).collect()
}

#[derive(Clone, Debug)]
struct Design {
    groups: Vec<&'static Group>,
    views: Views,
    layers: Vec<Layer>,
}

impl Design {
    fn for_game(&self, rules: Rules, players: Players) -> Description {
        let groups =
            if self.groups == [&Group::V1] && !inputs::fit(rules, players) { &built_in() } else { &self.groups };
        Description::within(Extent::of(rules, players), groups, self.views, &self.layers).unwrap()
    }
}

fn any_design() -> impl Strategy<Value = Design> {
    let activation =
        || prop::sample::select(Vec::from_iter(Activation::NAMES.iter().map(|&(_, activation)| activation)));
    let groups = [built_in(), vec![&PROBES[6]]].concat();
    let inputs = prop_oneof![
        6 => (prop::sample::subsequence(groups, 1..=8), Just(Views::Seats)),
        1 => Just((built_in(), Views::Mover)),
        1 => Just((vec![&Group::V1], Views::Mover)),
    ];
    let upper = prop::collection::vec((prop_oneof![Just(32), 1..70usize], activation()), 0..4);
    (inputs, 1..230usize, activation(), upper).prop_map(|((groups, views), width, activation, upper)| {
        let mut layers = vec![Layer::new(width, activation)];
        for (width, activation) in upper {
            let residual = layers.len() > 1 && layers[layers.len() - 1].width == width;
            layers.push(Layer::new(width, activation).with_residual(residual));
        }
        Design { groups, views, layers }
    })
}

fn largest_gap(found: &[Values], weights: &Weights, positions: &[Position]) -> f32 {
    let expected = positions.iter().flat_map(|position| weights.win_chances(position));
    let gaps = found.as_flattened().iter().zip(expected).map(|(found, expected)| (found - expected).abs());
    gaps.map(|gap| if gap.is_nan() { f32::INFINITY } else { gap }).fold(0.0, f32::max)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 160, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_encoder_finds_the_plain_facts((rules, players, seed) in any_game()) {
        // On the largest boards they are too many inputs for one network.
        let groups = match Extent::of(rules, players).home {
            56 if players.count() <= 4 => [Vec::from_iter(&PROBES), built_in()[4..].to_vec()].concat(),
            _ => [[0, 4, 5], [1, 3, 6], [2, 3, 4]][seed as usize % 3].map(|probe| &PROBES[probe]).to_vec(),
        };
        let description = Description::within(Extent::of(rules, players), &groups, Views::Seats, &[Layer::new(1, Activation::Relu)]).unwrap();
        let encoder = Encoder::new(&description).unwrap();
        let mut lists = Lists::default();
        let positions = positions_of(rules, players, seed);
        for &position in positions.iter().step_by(positions.len() / 150 + 1) {
            let expected = literal_facts::rows(&description, &position, 1);
            let mut plainly = Vec::new();
            description.each_row(&position, 1, &mut |row| plainly.push(row));
            plainly.sort_unstable();
            prop_assert_eq!(&plainly, &expected, "{:?}", position);
            for set in InstructionSet::available() {
                dispatch!(set.level(), simd => encoder.list(simd, &[position], &mut lists));
                let mut found = Vec::from_iter(lists.iter().flat_map(|listed| listed.entries).map(|&entry| encoder::row(entry, 1, players.corners())));
                found.sort_unstable();
                prop_assert_eq!(&found, &expected, "{} {:?}", set, position);
            }
        }
    }

    #[test]
    fn any_description_gives_its_plain_values_and_the_same_bits_everywhere((rules, players, seed) in any_game(), design in any_design()) {
        let weights = random_weights(design.for_game(rules, players), seed, [0.3, 0.15]);
        let mut positions = positions_of(rules, players, seed);
        positions.truncate(150);
        let other_rules = if inputs::fit(rules, players) { Rules::STARS } else { rules };
        positions.extend(positions_of(other_rules, players, seed ^ 1).into_iter().rev().step_by(29).take(40));
        for network in [Network::new(weights.clone(), rules).unwrap(), Network::unrounded(weights, rules).unwrap()] {
            let found = values(&network, &positions);
            prop_assert!(largest_gap(&found, network.weights(), &positions) < 2e-5);
            for set in InstructionSet::available() {
                prop_assert_eq!(&values(&network.clone().with_instruction_set(set), &positions), &found, "{}", set);
            }
            let backwards = Vec::from_iter(positions.iter().rev().flat_map(|&position| values(&network, &[position])));
            prop_assert!(backwards.iter().rev().eq(&found), "a value depends on the position before");
        }
    }

    /// Sums beyond 16 bits, weights beyond the grid, and sums beyond any 32-bit float.
    #[test]
    fn large_weights_give_their_plain_values(
        (rules, players, seed) in any_game(),
        sizes in prop::sample::select(vec![[6.0, 0.02], [25.0, 0.002], [4.0, 7.9], [300.0, 1e-4], [0.01, 40.0], [3e38, 3e38]]),
        has_v1_inputs: bool,
    ) {
        let layers = [Layer::new(200, Activation::SquaredRelu), Layer::new(8, Activation::Relu)];
        let description = match has_v1_inputs && inputs::fit(rules, players) {
            true => Description::with_v1_inputs(players, 200, 8),
            false => Description::within(Extent::of(rules, players), &built_in(), Views::Seats, &layers),
        };
        let drawn = random_weights(description.clone().unwrap(), seed, sizes);
        let mut layers = Vec::from_iter(drawn.layers().map(|layer| (layer.weight.to_vec(), layer.bias.to_vec())));
        // A faint output layer keeps the softmax from hiding what went before.
        layers[2].0.iter_mut().for_each(|weight| *weight *= (1e-4 / sizes[1]).min(1.0));
        let mut weights = Weights::from_layers(description.unwrap(), layers).unwrap();
        weights.round().unwrap();
        let network = Network::from_bytes(&Network::unrounded(weights.clone(), rules).unwrap().to_bytes()).unwrap();
        let positions = Vec::from_iter(positions_of(rules, players, seed).into_iter().take(120));
        let found = values(&network, &positions);
        prop_assert!(largest_gap(&found, &weights, &positions) < 1e-4);
        let backwards = Vec::from_iter(positions.iter().rev().flat_map(|&position| values(&network, &[position])));
        prop_assert!(backwards.iter().rev().eq(&found), "a value depends on the position before");
    }
}

/// Files cite a group by name, so its inputs must never change.
#[test]
fn the_built_in_groups_keep_their_meaning() {
    let games = [(Rules::CLASSIC, Players::FOUR), (Rules::STARS, Players::TWO), (Rules::CASUAL, Players::THREE)];
    let games = games.into_iter().flat_map(|game| (0..10).map(move |seed| (game, seed)));
    let positions = Vec::from_iter(games.flat_map(|((rules, players), seed)| positions_of(rules, players, seed)));
    let fingerprint = |name: &str| {
        let mut hasher = crc32fast::Hasher::new();
        for position in &positions {
            literal_facts::each_input(Group::named(name).unwrap(), position, 1, &mut |input| {
                hasher.update(&(input as u32).to_le_bytes())
            });
        }
        let fingerprint = hasher.finalize();
        assert_ne!(fingerprint, 0, "these games never turn on {name}");
        format!("{name} {fingerprint:08x}")
    };
    let stored = include_str!("../fixtures/groups.txt");
    let found = Vec::from_iter(stored.lines().map(|line| fingerprint(line.split(' ').next().unwrap())));
    assert_eq!(found.join("\n"), stored.trim_end());
}

#[test]
fn a_group_that_leaves_its_size_is_refused() {
    static SHORT: Group = Group { name: "short", size: |_| 3, reads: Reads::Stack(|stack| Some(stack.pieces)) };
    let layers = [Layer::new(4, Activation::Relu)];
    let weights = Weights::zeros(Description::of(Players::TWO, &[&SHORT], Views::Seats, &layers).unwrap());
    assert!(Network::new(weights, Rules::CLASSIC).unwrap_err().to_string().contains("short turns on its input 3"));
}
