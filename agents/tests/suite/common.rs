//! Random games and weights.

use ludo_agents::network::{Description, Weights};
use ludo_agents::{Baseline, Chance, Evaluator, Values};
use ludo_env::{Board, Game, Players, Position, Roll, Rules, Seed, Vocabulary};
use proptest::prelude::*;

/// Every position of one game of random play, with its roll. On a crowded board that is cut short.
pub fn random_game(rules: Rules, players: Players, seed: u32) -> Vec<(Position, Roll)> {
    let (mut game, mut agent, mut chance) =
        (Game::new(rules, players, seed.into()), Baseline::Random.spec().instantiate(), Chance::new(seed.into()));
    let mut moments = Vec::new();
    while !game.is_over() && game.rolls() < 4000 {
        moments.push((*game.position(), game.roll()));
        game.play(agent.act(game.position(), game.roll(), &mut chance).unwrap()).unwrap();
    }
    moments
}

pub fn values(evaluator: &dyn Evaluator, positions: &[Position]) -> Vec<Values> {
    let mut values = vec![[f32::NAN; _]; positions.len()];
    evaluator.evaluate(positions, &mut values);
    values
}

/// Half are on boards of any size, Parchís's among them, and for any number of players.
pub fn any_game() -> impl Strategy<Value = (Rules, Players, u32)> {
    let players = prop::sample::select(&Players::ALL[..]);
    let boards = prop::sample::select(&[Board::Ludo, Board::Ludo, Board::Parchis][..]);
    let any_size = (boards, players, any::<u32>());
    let drawn = |(board, players, seed): (Board, Players, u32)| {
        (Rules::drawn(board, players, Seed::from(seed).derive(0)), players, seed)
    };
    prop_oneof![game_of_usual_size(), any_size.prop_map(drawn)]
}

pub fn game_of_usual_size() -> impl Strategy<Value = (Rules, Players, u32)> {
    let players = prop::sample::select(&[Players::TWO, Players::THREE, Players::FOUR, Players::FOUR][..]);
    (0..8, players, any::<u32>()).prop_map(|(kind, players, seed)| {
        let drawn = |board| Rules::drawn(board, players, Seed::from(seed).derive(0));
        let within = |settings: Vocabulary| settings.draw(Rules::CLASSIC, players, Seed::from(seed).derive(0));
        let rules = match kind {
            0 => Rules::CLASSIC,
            1..=3 => within(Vocabulary::STANDARD),
            4 => drawn(Board::Danish),
            5 => drawn(Board::German),
            _ => within(Vocabulary::ALL.without(Vocabulary::BOARDS)),
        };
        (rules, players, seed)
    })
}

pub fn positions_of(rules: Rules, players: Players, seed: u32) -> Vec<Position> {
    random_game(rules, players, seed).into_iter().map(|(position, _)| position).collect()
}

/// Uniform within the first size in the first layer, and within the second in the others.
pub fn random_weights(description: Description, seed: u32, sizes: [f32; 2]) -> Weights {
    let mut chance = Chance::new(seed.into());
    let layers = description.matrices().enumerate().map(|(index, matrix)| {
        let mut draw =
            |count| Vec::from_iter((0..count).map(|_| sizes[index.min(1)] * (2.0 * chance.fraction() - 1.0) as f32));
        (draw(matrix.rows * matrix.columns), draw(matrix.columns))
    });
    Weights::from_layers(description, layers.collect()).unwrap()
}
