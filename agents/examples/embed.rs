//! A computer player in a Rust game, from an exported file and two crates.
//!
//! `ludo export net --out two.safetensors && cargo run --release --example embed two.safetensors`

use ludo_agents::{Lookahead, Network, Searcher};
use ludo_env::{Game, Seed};
use std::{error::Error, sync::Arc};

/// Plays a game and returns the winner. A real game would use `include_bytes!` for the file.
fn play(file: &[u8]) -> Result<usize, Box<dyn Error>> {
    let network = Network::from_bytes(file)?;
    let mut game = Game::new(network.rules(), network.players(), Seed::from(7));
    let mut computer = Searcher::new(Arc::new(network), Lookahead::DEFAULT);
    while !game.is_over() {
        game.play(computer.best_piece(game.position(), game.roll()))?;
    }
    Ok(game.finishing_order()[0])
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name an evaluator file, such as one from `ludo export`")?;
    println!("seat {} wins", play(&std::fs::read(path)?)?);
    Ok(())
}

#[test]
fn it_plays_a_whole_game() {
    assert!(play(include_bytes!("../tests/fixtures/evaluator-v1.safetensors")).unwrap() < 2);
}
