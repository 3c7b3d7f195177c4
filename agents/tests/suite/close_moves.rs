//! The search that follows only the moves that are close, and evaluates a position once.

use crate::common::random_game;
use ludo_agents::{Evaluator, Lookahead, Network, Searcher, Values};
use ludo_env::{Players, Position, Roll, Rules};
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

/// A network that notes what it is asked.
struct Watched {
    network: Network,
    is_costly: bool,
    asked: Mutex<Vec<Position>>,
}

impl Evaluator for Watched {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        self.asked.lock().unwrap().extend_from_slice(positions);
        self.network.evaluate(positions, values);
    }

    fn gives_win_chances(&self) -> bool {
        true
    }

    fn is_costly(&self) -> bool {
        self.is_costly
    }
}

/// The cheap search, and the one that takes the network for a cheap evaluator.
fn searches(players: Players, depth: usize) -> [(Arc<Watched>, Searcher); 2] {
    let file = std::fs::read(format!("../checkpoints/classic-{players}.safetensors")).unwrap();
    let network = Network::from_bytes(&file).unwrap();
    [true, false].map(|is_costly| {
        let watched = Arc::new(Watched { network: network.clone(), is_costly, asked: Mutex::default() });
        (watched.clone(), Searcher::new(watched, Lookahead::new(depth).unwrap()))
    })
}

fn choices(players: Players) -> impl Iterator<Item = (Position, Roll)> {
    let moments = (0..).flat_map(move |seed| random_game(Rules::CLASSIC, players, seed));
    moments.filter(|(position, roll)| position.options().choices(*roll).len() > 1).step_by(3)
}

#[test]
fn it_asks_about_far_fewer_positions_and_loses_little_of_what_depth_gains() {
    for players in Players::UP_TO_FOUR {
        let [(cheaply, mut cheap), (fully, mut full)] = searches(players, 3);
        let mut greedy = Searcher::new(Arc::new(cheaply.network.clone()), Lookahead::GREEDY);
        let mut losses = [0.0; 2];
        for (position, roll) in choices(players).take(1500) {
            let chances =
                full.move_values(&position, roll).map(|values| values.map_or(0.0, |values| values[position.turn()]));
            for (loss, searcher) in losses.iter_mut().zip([&mut cheap, &mut greedy]) {
                *loss +=
                    chances.into_iter().fold(0.0, f32::max) - chances[searcher.best_piece(&position, roll).unwrap()];
            }
        }
        let [few, many] = [cheaply, fully].map(|watched| watched.asked.lock().unwrap().len());
        assert!(2 * few < many && losses[0] < 0.12 * losses[1], "{few} of {many}, {losses:?}");
    }
}

#[test]
fn every_move_is_still_valued_to_the_bit_and_hardly_a_position_is_asked_twice() {
    let [(cheaply, mut cheap), (fully, mut full)] = searches(Players::TWO, 4);
    let mut repeats = [0.0; 2];
    for (position, roll) in choices(Players::TWO).take(20) {
        assert_eq!(cheap.explain(&position, roll), full.explain(&position, roll));
        for (repeats, watched) in repeats.iter_mut().zip([&cheaply, &fully]) {
            let asked = std::mem::take(&mut *watched.asked.lock().unwrap());
            *repeats += (1.0 - HashSet::<&Position>::from_iter(&asked).len() as f64 / asked.len() as f64) / 20.0;
        }
    }
    assert!(repeats[0] < 0.03 && repeats[1] > 0.2, "{repeats:?}");
}
