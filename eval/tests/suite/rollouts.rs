//! Rollouts beside the solved two-piece game.

use crate::common::{TWO_PIECES, assert_coverage, covers, pieces, positions, share};
use ludo_agents::{Evaluator, Lookahead, Search, Searcher, Values};
use ludo_env::{Players, Position, Roll, Rules};
use ludo_eval::{Assessment, Judge, Library, Rollout, Silent, assess};
use std::f32::consts::PI;
use std::sync::Arc;

/// It ranks positions as the solved game does, and so plays perfectly, but misjudges them by about as much as `net`.
struct Blurred;

impl Evaluator for Blurred {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        TWO_PIECES.evaluate(positions, values);
        values.iter_mut().flatten().for_each(|value| *value += 0.006 * (32.0 * PI * *value).sin());
    }

    fn gives_win_chances(&self) -> bool {
        true
    }
}

fn net(position: &Position) -> Arc<dyn Evaluator> {
    Library::shipped(position.rules(), position.players()).unwrap()
}

fn blurred(_: &Position) -> Arc<dyn Evaluator> {
    Arc::new(Blurred)
}

/// It plays the games out, and measures their luck.
type Guide = fn(&Position) -> Arc<dyn Evaluator>;

fn rolled_out(guide: Guide, position: &Position, roll: Roll, trials: u32, rolls: Option<u32>, seed: u32) -> Assessment {
    let guide = guide(position);
    let mut judge = Judge::new(Searcher::new(guide.clone(), Lookahead::GREEDY));
    judge.rollout = Some(Rollout::new(guide, trials, rolls, seed.into()).unwrap());
    assess(position, Some(roll.get().into()), &judge, &Silent).unwrap()
}

/// Whether the exact value lies in the interval of each position, of each move, and of each move's loss.
fn trials_of_coverage(guide: Guide, trials: u32, rolls: Option<u32>) -> [Vec<bool>; 3] {
    let exact = |position: &Position, seat: usize| f64::from(Search::new().evaluate(&**TWO_PIECES, position, 0)[seat]);
    let with_rolls = positions(pieces(2), 200).into_iter().zip(Roll::ALL.into_iter().cycle());
    let with_a_choice = with_rolls.filter(|(position, roll)| position.options().choices(*roll).len() > 1);
    let mut covered = [Vec::new(), Vec::new(), Vec::new()];
    for (seed, (position, roll)) in (0..).zip(with_a_choice.step_by(5)) {
        let found = rolled_out(guide, &position, roll, trials, rolls, seed);
        let after = |piece| exact(&position.options().after(Some(piece), roll).unwrap(), position.turn());
        let moves = found.moves.unwrap();
        let best = moves.iter().find(|judged| judged.explanation.lost == 0.0).unwrap().explanation.piece;
        covered[0].push(covers(found.intervals.unwrap()[0], exact(&position, 0)));
        for judged in moves {
            let piece = judged.explanation.piece;
            covered[1].push(covers(judged.interval.unwrap(), after(piece)));
            covered[2]
                .extend((piece != best).then(|| covers(judged.lost_interval.unwrap(), after(best) - after(piece))));
        }
    }
    covered
}

#[test]
fn their_intervals_cover_the_solved_values() {
    for (name, guide, trials) in [("blurred", blurred as Guide, 20), ("blurred", blurred, 200), ("net", net, 20)] {
        for (what, covered) in ["positions", "moves", "losses"].into_iter().zip(trials_of_coverage(guide, trials, None))
        {
            assert_coverage(&format!("{what}, {trials} trials by {name}"), covered);
        }
    }
    // Games that are cut short at once tell only what the guide thinks.
    let [_, moves, _] = trials_of_coverage(net, 200, Some(1));
    assert!(share("moves, cut short", moves) < 0.6);
}

#[test]
fn a_winning_move_is_certain_also_where_the_others_play_on() {
    let rules = pieces(2).with_play_on(true);
    let position = Position::from_steps(rules, &[[56, 53], [10, 20], [30, 40]], 0, 0).unwrap();
    let found = rolled_out(net, &position, Roll::ALL[2], 5, None, 0);
    let winning = &found.moves.unwrap()[0];
    assert_eq!((winning.explanation.win, winning.interval), (1.0, Some([1.0, 1.0])));
    assert!(found.win[0] > 0.9 && (found.win.iter().sum::<f32>() - 1.0).abs() < 0.01);
}

#[test]
fn one_trial_claims_nothing_and_pieces_on_one_square_are_one_move() {
    let position = Position::start(Rules::CLASSIC, Players::TWO, 0);
    let moves = rolled_out(net, &position, Roll::SIX, 1, None, 0).moves.unwrap();
    assert!(moves.len() == 4 && moves.iter().all(|judged| judged.interval == Some([0.0, 1.0])));
    assert!(moves.iter().all(|judged| judged.lost_interval == Some([0.0, 0.0])));
}
