//! Estimates the win chance that an agent gives up in a game against copies of itself. See `docs/exact.md`.
//!
//! `cargo run --release --example given_up -- AGENT PLAYERS PIECES GAMES TRIALS`
//!
//! A deeper search proposes better moves, and rollouts price them. Letting the rollouts pick as well would count their
//! noise as loss. With 0 trials it gives only the exact loss in the endings that `ludo solve` has a table for.

use ludo_agents::{Chance, Evaluator, Lookahead, Searcher};
use ludo_env::{Game, Players, Ply, Rules, Seed};
use ludo_eval::statistics::{Sample, Z_95};
use ludo_eval::{Endings, Library, Rollout, Silent};
use rayon::prelude::*;
use std::error::Error;
use std::sync::Arc;

const SEED: u32 = 2027;
const CRITICS_DEPTH: usize = 4;
const ROLLOUT_ROLLS: u32 = 24;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [agent, players, pieces, games, trials] = &arguments[..] else {
        return Err("give an agent, the players, the pieces a side, the games, and the trials of a rollout".into());
    };
    let players: Players = players.parse()?;
    let rules = Rules::CLASSIC.with_pieces(pieces.parse()?)?;
    let games: u64 = games.parse()?;
    let trials: u32 = trials.parse()?;
    let spec = Library::new(&Silent).agent(agent, rules, players)?;
    let guide = spec.judge()?.evaluator().clone();
    let critic = Searcher::new(guide.clone(), Lookahead::new(CRITICS_DEPTH)?);
    let endings = Endings::stored(rules, players, &Silent);

    let play = |number: u64| {
        let seed = Seed::from(SEED).derive(number);
        let mut game = Game::new(rules, players, seed);
        let mut player = spec.instantiate();
        let mut chance = Chance::new(seed);
        while !game.is_over() {
            let piece = player.act(game.position(), game.roll(), &mut chance).expect("a search does not fail");
            game.play(piece).expect("its moves are legal");
        }
        let mut critic = critic.clone();
        let mut lost = [0.0; 2];
        for (roll_number, ply) in (0..).zip(game.plies()) {
            if trials > 0 {
                lost[0] += by_rollouts(&ply, &mut critic, &guide, trials, seed.derive(roll_number)).unwrap_or(0.0);
            }
            lost[1] += endings.as_ref().and_then(|endings| exactly(&ply, endings)).unwrap_or(0.0);
        }
        lost.map(|all_sides| f64::from(all_sides) / players.count() as f64)
    };
    let lost: Vec<[f64; 2]> = (0..games).into_par_iter().map(play).collect();
    let in_points = |index: usize| {
        let sample = lost.iter().fold(Sample::default(), |sample, game| sample.with(100.0 * game[index], 1.0));
        format!("{:.4} ±{:.4} points a side, over {games} games", sample.mean(), Z_95 * sample.standard_error())
    };
    if trials > 0 {
        println!("by rollouts: at least {}", in_points(0));
    }
    if let Some(endings) = endings {
        println!("with at most {} pieces left to each side: exactly {}", endings.pieces(), in_points(1));
    }
    Ok(())
}

/// What the critic's move gains over the one played, if it is another. Noise can make that negative.
fn by_rollouts(ply: &Ply, critic: &mut Searcher, guide: &Arc<dyn Evaluator>, trials: u32, seed: Seed) -> Option<f32> {
    let played = ply.piece?;
    let proposed = critic.best_piece(&ply.position, ply.roll).filter(|&proposed| proposed != played)?;
    let [after_played, after_proposed] =
        [played, proposed].map(|piece| ply.position.options().after(Some(piece), ply.roll));
    let mover = ply.position.turn();
    let rollout = Rollout::new(guide.clone(), trials, Some(ROLLOUT_ROLLS), seed).ok()?;
    let rolled_out = rollout.play(&[after_played.ok()?, after_proposed.ok()?], mover, &Silent);
    Some(rolled_out.values(1)[mover] - rolled_out.values(0)[mover])
}

fn exactly(ply: &Ply, endings: &Endings) -> Option<f32> {
    let values = endings.move_values(&ply.position, ply.roll)?;
    let chances = values.map(|values| Some(values?[ply.position.turn()]));
    Some(chances.into_iter().flatten().reduce(f32::max)? - chances[ply.piece?]?)
}
