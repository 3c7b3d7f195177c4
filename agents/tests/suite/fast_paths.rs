//! The SIMD score, the network and the batched search against their plain twins, over random rules.

use crate::common::{any_game, game_of_usual_size, positions_of, random_game, random_weights, values};
use ludo_agents::network::{Description, inputs};
use ludo_agents::{Evaluator, Lookahead, Network, Score, Search, Searcher, Values, plain};
use ludo_env::{InstructionSet, Players, Position, Roll, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

fn random_network(players: Players, first: usize, second: usize, seed: u32) -> Network {
    Network::new(
        random_weights(Description::with_v1_inputs(players, first, second).unwrap(), seed, [0.3, 0.3]),
        Rules::CLASSIC,
    )
    .unwrap()
}

/// The values once the mover has won.
fn won(evaluator: &dyn Evaluator, position: &Position) -> Values {
    let (mover, values) = (position.turn(), evaluator.won(position.turn()));
    std::array::from_fn(|seat| values[if position.rules().are_allies(seat, mover) { mover } else { seat }])
}

/// Expectimax as the definition reads: every movable piece, and a mean at each roll.
fn naive(evaluator: &dyn Evaluator, position: &Position, rolls: usize) -> [f64; 6] {
    if rolls == 0 {
        return values(evaluator, &[*position])[0].map(f64::from);
    }
    let (mover, mut mean) = (position.turn(), [0.0; 6]);
    for roll in position.rolls() {
        let outcomes = position.options().moves(roll).map(|played| match played.finishes {
            true => won(evaluator, position).map(f64::from),
            false => naive(evaluator, &played.position, rolls - 1),
        });
        let best = outcomes.reduce(|best, other| if other[mover] > best[mover] + 1e-9 { other } else { best });
        let best = best.unwrap_or_else(|| naive(evaluator, &position.options().pass(roll).unwrap(), rolls - 1));
        mean = std::array::from_fn(|seat| mean[seat] + best[seat] / 6.0);
    }
    mean
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_score_is_the_plain_score_on_every_instruction_set((rules, players, seed) in game_of_usual_size()) {
        // Under other rules both are the same code, which recorded games pin.
        let positions = positions_of(rules.standard_part(), players, seed);
        let expected = values(&plain::Score, &positions);
        for set in InstructionSet::available() {
            for ((found, expected), position) in values(&Score::on(set), &positions).iter().zip(&expected).zip(&positions) {
                prop_assert_eq!(found, expected, "{} {:?}", set, position);
            }
        }
    }

    #[test]
    fn a_network_of_any_width_gives_the_same_bits_everywhere((rules, players, seed) in game_of_usual_size(), first in 1..260usize, second in 1..70usize) {
        let network = random_network(players, first, second, seed);
        let positions: Vec<Position> = random_game(rules, players, seed).into_iter().step_by(5).map(|(position, _)| position).collect();
        let found = values(&network, &positions);
        for (found, expected) in found.as_flattened().iter().zip(Vec::from_iter(positions.iter().map(|position| network.weights().win_chances(position))).as_flattened()) {
            prop_assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
        for set in InstructionSet::available() {
            prop_assert_eq!(&values(&network.clone().with_instruction_set(set), &positions), &found, "{}", set);
        }
    }

    #[test]
    fn the_search_gives_the_naive_values((rules, players, seed) in any_game(), rolls in 0..4usize) {
        let mut search = Search::new();
        for (position, _) in random_game(rules, players, seed).iter().rev().step_by(23).take(30) {
            let (found, expected) = (search.evaluate(&Score::new(), position, rolls), naive(&plain::Score, position, rolls));
            for seat in 0..players.count() {
                prop_assert!((f64::from(found[seat]) - expected[seat]).abs() < 0.1, "{found:?} is not {expected:?} in {position:?}");
            }
        }
    }

    #[test]
    fn the_search_plays_the_plain_moves((rules, players, seed) in any_game(), depth in 1..4usize) {
        let mut evaluators: Vec<Arc<dyn Evaluator>> = vec![Arc::new(Score::new())];
        if inputs::fit(rules, players) {
            evaluators.push(Arc::new(random_network(players, 32, 16, seed)));
        }
        for evaluator in evaluators {
            let full = Lookahead::new(depth).unwrap();
            // Unless it is told to follow all four, a network follows only the moves that are close.
            let lookaheads = [full.with_top(4).unwrap()].into_iter().chain((!evaluator.is_costly()).then_some(full));
            let mut searchers = Vec::from_iter(lookaheads.map(|lookahead| Searcher::new(evaluator.clone(), lookahead)));
            for (position, roll) in random_game(rules, players, seed).into_iter().rev().step_by(11).take(60) {
                let expected = plain::best_piece(&*evaluator, &position, roll, depth as u32);
                for searcher in &mut searchers {
                    prop_assert_eq!(searcher.best_piece(&position, roll), expected, "{:?} {}", position, roll);
                }
                prop_assert_eq!(Search::new().replies(&*evaluator, &position, depth - 1)[roll.index()].piece, expected);
            }
        }
    }
}

/// The filtered search as its definition reads, with the values summed over the rolls.
fn naive_top_one(position: &Position, rolls: u32) -> Values {
    let (score, mover) = (Score::new(), position.turn());
    if rolls <= 1 {
        return Search::new()
            .evaluate(&score, position, rolls as usize)
            .map(|value| (value * 6u32.pow(rolls) as f32).round());
    }
    Roll::ALL.into_iter().fold(Values::default(), |sum, roll| {
        let options = position.options();
        let after = plain::best_piece(&score, position, roll, 1)
            .map_or_else(|| options.pass(roll), |piece| Ok(options.play(piece, roll)?.position))
            .unwrap();
        let won = won(&score, position).map(|value| value * 6u32.pow(rolls - 1) as f32);
        let values = if after.has_won(mover) { won } else { naive_top_one(&after, rolls - 1) };
        std::array::from_fn(|seat| sum[seat] + values[seat])
    })
}

#[test]
fn the_top_filter_follows_the_moves_that_look_best() {
    let mut searcher = Searcher::new(Arc::new(Score::new()), Lookahead::new(4).unwrap().with_top(1).unwrap());
    for players in Players::ALL {
        for (position, _) in random_game(Rules::STARS, players, 5).iter().rev().step_by(3) {
            let (found, expected) = (searcher.evaluate(position), naive_top_one(position, 3).map(|sum| sum / 216.0));
            assert!(
                (0..players.count()).all(|seat| (found[seat] - expected[seat]).abs() < 0.1),
                "{found:?} is not {expected:?}"
            );
        }
    }
}

#[test]
fn a_time_limit_falls_back_on_the_deepest_search_that_ended() {
    let limited = |depth, limit| {
        Searcher::new(Arc::new(Score::new()), Lookahead::new(depth).unwrap().with_time_limit(limit).unwrap())
    };
    let (mut no_time, mut ample) =
        (limited(6, std::time::Duration::ZERO), limited(3, std::time::Duration::from_secs(3600)));
    for (position, roll) in random_game(Rules::CLASSIC, Players::TWO, 8) {
        assert_eq!(no_time.best_piece(&position, roll), plain::best_piece(&plain::Score, &position, roll, 1));
        assert_eq!(ample.best_piece(&position, roll), plain::best_piece(&plain::Score, &position, roll, 3));
    }
}
