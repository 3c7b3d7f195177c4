//! Inference and search, on one thread, in positions from real play.

use super::{Bench, Comparison, check};
use crate::model::Model;
use burn::tensor::Device;
use ludo_agents::{Evaluator, Lookahead, Network, Score, Searcher, Values, plain};
use ludo_env::{Game, Position, Roll};
use ludo_jobs::{Error, Result};
use serde::Serialize;
use std::hint::black_box;
use std::sync::Arc;

const BATCH: usize = 1024;
const DECISIONS: usize = 400;
/// Win chances this close are a tie between a float sum and an integer one.
const ROUNDING: f32 = 1e-5;

/// Positions a second, inputs included, beside burn's forward pass unless stated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InferenceSpeed {
    /// One position a call.
    pub inference_single: Comparison,
    /// 1,024 positions a call.
    pub inference_batch: Comparison,
    /// Every move from one position in each call, as a search asks. The baseline sums the first layer afresh for each
    /// position, in SIMD floats.
    pub inference_siblings: Comparison,
    /// 1,024 unrelated positions a call, beside the same baseline.
    pub inference_unrelated: Comparison,
    /// The largest gap between ours and burn's in any win chance.
    pub inference_largest_gap: f32,
}

/// Real choices a second at three rolls, beside a plain recursive search that takes a leaf at a time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SearchSpeed {
    /// Expert. The baseline scores with scalar bit masks.
    pub search_expert: Comparison,
    /// The network, following every move. The baseline sums its first layer afresh for each leaf, in SIMD floats.
    pub search_network: Comparison,
    /// The network, when the baseline too has the 16-bit kernel: what the search alone gains.
    pub search_network_same_kernel: Comparison,
    /// The network as it plays, following only the moves that are close. The baseline follows every move.
    pub search_network_close: Comparison,
    /// The same at four rolls.
    pub search_network_close_deeper: Comparison,
    /// The network at one roll. The baseline is Expert.
    pub search_network_greedy: Comparison,
}

/// The moments of Expert's games against itself.
fn moments(bench: &Bench) -> impl Iterator<Item = (Position, Roll)> {
    let mut expert = Searcher::new(Arc::new(Score::new()), Lookahead::DEFAULT);
    let mut game = Game::new(bench.rules, bench.players, bench.seed);
    std::iter::repeat_with(move || {
        let (position, roll) = (*game.position(), game.roll());
        game.play(expert.best_piece(&position, roll)).expect("Expert's moves are legal");
        if game.is_over() {
            game = Game::new(bench.rules, bench.players, game.seed().successor());
        }
        (position, roll)
    })
}

/// What each move for each face leads to, unless it ends the game.
fn successors(position: &Position) -> Vec<Position> {
    let options = position.options();
    let moves =
        options.distinct().iter().flat_map(|piece| options.position().rolls().map(|roll| options.play(piece, roll)));
    moves.flatten().map(|played| played.position).filter(|after| !after.is_over()).collect()
}

/// Races `network` and its twin in floats through the same calls.
fn beside_floats(bench: &Bench, network: &Network, calls: &[Vec<Position>]) -> Result<Comparison> {
    let job = |network: Network| {
        let mut values = vec![Values::default(); BATCH];
        move || {
            calls.iter().for_each(|positions| network.evaluate(positions, black_box(&mut values[..positions.len()])));
            calls.iter().map(Vec::len).sum()
        }
    };
    let [ours, in_floats] = bench.race([&mut job(network.clone()), &mut job(network.in_floats())])?;
    Ok(Comparison::new(ours, in_floats))
}

/// Measures `network`'s forward pass.
pub fn inference(bench: &Bench, network: &Network) -> Result<InferenceSpeed> {
    let positions: Vec<Position> = moments(bench).map(|(position, _)| position).step_by(3).take(BATCH).collect();
    let (model, mut values) = (Model::new(network.weights(), &Device::flex()), vec![Values::default(); BATCH]);
    let mut compare = |size: usize| {
        let mut ours = || {
            positions
                .chunks(size)
                .zip(values.chunks_mut(size))
                .for_each(|(positions, values)| network.evaluate(positions, values));
            BATCH
        };
        let mut burn = || positions.chunks(size).map(|positions| black_box(model.win_chances(positions)).len()).sum();
        bench.race([&mut ours, &mut burn]).map(|[ours, burn]| Comparison::new(ours, burn))
    };
    let (inference_single, inference_batch) = (compare(1)?, compare(BATCH)?);
    let gaps = model
        .win_chances(&positions)
        .into_iter()
        .flatten()
        .zip(values.as_flattened())
        .map(|(burn, ours)| (burn - ours).abs());
    let inference_largest_gap = gaps.fold(0.0, f32::max);
    check(inference_largest_gap < 1e-4, "inference differs from burn's")?;
    let siblings = Vec::from_iter(moments(bench).take(BATCH).map(|(position, _)| successors(&position)));
    // A stride through the games leaves no two neighbours alike.
    let unrelated = Vec::from_iter((0..BATCH).map(|index| positions[index * 389 % BATCH]));
    Ok(InferenceSpeed {
        inference_single,
        inference_batch,
        inference_siblings: beside_floats(bench, network, &siblings)?,
        inference_unrelated: beside_floats(bench, network, &[unrelated])?,
        inference_largest_gap,
    })
}

/// Measures Expert's search and `network`'s.
pub fn search(bench: &Bench, network: &Arc<Network>) -> Result<SearchSpeed> {
    // With one piece a side there is never a choice; the moments then count as they come.
    let is_choice =
        |(position, roll): &(Position, Roll)| position.options().choices(*roll).len() > 1 || bench.rules.pieces() == 1;
    let decisions: Vec<_> = moments(bench).filter(is_choice).step_by(3).take(DECISIONS).collect();
    let choosing = |evaluator: Arc<dyn Evaluator>, lookahead| {
        let (mut searcher, decisions) = (Searcher::new(evaluator, lookahead), &decisions);
        move || {
            decisions
                .iter()
                .filter(|(position, roll)| black_box(searcher.best_piece(position, *roll)).is_some())
                .count()
                .max(1)
        }
    };
    let [greedy, expert] = bench.race([
        &mut choosing(network.clone(), Lookahead::GREEDY),
        &mut choosing(Arc::new(Score::new()), Lookahead::DEFAULT),
    ])?;
    let beside_all_moves = |lookahead: Lookahead| {
        let [close, all] = bench.race([
            &mut choosing(network.clone(), lookahead),
            &mut choosing(network.clone(), lookahead.following_all()),
        ])?;
        Ok::<_, Error>(Comparison::new(close, all))
    };
    Ok(SearchSpeed {
        search_network_close: beside_all_moves(Lookahead::DEFAULT)?,
        search_network_close_deeper: beside_all_moves(Lookahead::new(4)?)?,
        search_network_greedy: Comparison::new(greedy, expert),
        search_expert: compare_search(bench, &decisions, Arc::new(Score::new()), &plain::Score, 0.0)?,
        search_network: compare_search(bench, &decisions, network.clone(), &network.in_floats(), ROUNDING)?,
        search_network_same_kernel: compare_search(bench, &decisions, network.clone(), &**network, 0.0)?,
    })
}

fn compare_search(
    bench: &Bench,
    decisions: &[(Position, Roll)],
    evaluator: Arc<dyn Evaluator>,
    twin: &(impl Evaluator + ?Sized),
    tie: f32,
) -> Result<Comparison> {
    let mut searcher = Searcher::new(evaluator, Lookahead::DEFAULT.following_all());
    let (mut pieces, mut plain_pieces) = (Vec::new(), Vec::new());
    let mut ours = || {
        pieces = decisions.iter().map(|(position, roll)| searcher.best_piece(position, *roll)).collect();
        decisions.len()
    };
    let mut baseline = || {
        plain_pieces = decisions.iter().map(|(position, roll)| plain::best_piece(twin, position, *roll, 3)).collect();
        decisions.len()
    };
    let [ours, baseline] = bench.race([&mut ours, &mut baseline])?;
    for ((position, roll), (piece, plain_piece)) in decisions.iter().zip(pieces.into_iter().zip(plain_pieces)) {
        let mut worth = |piece: Option<usize>| Some(searcher.move_values(position, *roll)[piece?]?[position.turn()]);
        let agree = piece == plain_piece
            || worth(piece).zip(worth(plain_piece)).is_some_and(|(ours, theirs)| (ours - theirs).abs() < tie);
        check(agree, "the plain search chose another move")?;
    }
    Ok(Comparison::new(ours, baseline))
}
