//! The exact solver, and what it is the ground truth for.

use crate::common::{TWO_PIECES, pieces, positions};
use ludo_agents::{AgentSpec, Baseline, Lookahead, Search};
use ludo_env::{Blocks, Board, Players, Position, Roll, Rules, SafeSquares};
use ludo_eval::{Endings, Match, Silent, Solution};
use std::sync::{Arc, LazyLock};

/// The smallest game that has choices.
static GERMAN: LazyLock<Arc<Solution>> = LazyLock::new(|| {
    let rules = Rules::GERMAN.with_three_tries(false).with_pieces(2).unwrap();
    Arc::new(Solution::solve(rules, Players::TWO, &Silent).unwrap())
});

/// Easy chooses by piece index half the time, at random, which makes it the hardest kind to grade.
static EASYS_GRADE: LazyLock<[f64; 2]> = LazyLock::new(|| GERMAN.grade(&Baseline::Easy.spec(), &Silent).unwrap());

fn assert_is_a_fixed_point(solution: &Solution, rules: Rules) {
    let mut search = Search::new();
    for position in positions(rules, 10) {
        let [now, a_roll_on] = [0, 1].map(|rolls| search.evaluate(solution, &position, rolls)[0]);
        assert!((now - a_roll_on).abs() < 1e-6, "{now} and {a_roll_on} in {position:?}");
    }
}

#[test]
fn the_classic_games_have_their_known_values() {
    assert!((Solution::solve(pieces(1), Players::TWO, &Silent).unwrap().starter_wins() - 0.518_119_5).abs() < 1e-6);
    assert!((TWO_PIECES.starter_wins() - 0.510_165_9).abs() < 1e-6 && TWO_PIECES.states() == 2_927_521);
    assert_is_a_fixed_point(&TWO_PIECES, pieces(2));
}

#[test]
fn other_rules_solve_to_a_fixed_point_of_the_search() {
    let rebounding = pieces(2).with_safe_squares(SafeSquares::Stars).with_blocks(Blocks::Rebound).with_free_entry(true);
    let drawn = (0..21).map(|seed| ludo_env::Vocabulary::STANDARD.draw(Rules::CLASSIC, Players::TWO, seed.into()));
    for rules in drawn
        .map(|rules| ludo_env::RuleOption::PIECES_OUT.set(rules.with_pieces(1).unwrap(), 0).unwrap())
        .chain([rebounding])
    {
        assert_is_a_fixed_point(&Solution::solve(rules, Players::TWO, &Silent).unwrap(), rules);
    }
}

#[test]
fn variants_solve_to_a_fixed_point_too() {
    let drawn =
        (0..160).map(|number: u32| Rules::drawn(Board::NAMES[number as usize % 4].1, Players::TWO, number.into()));
    let small = Vec::from_iter(drawn.filter(|rules| rules.pieces() == 1));
    assert!(small.len() > 20 && small.iter().any(|rules| rules.is_parchis()));
    for rules in small {
        assert_is_a_fixed_point(&Solution::solve(rules, Players::TWO, &Silent).unwrap(), rules);
    }
    assert_is_a_fixed_point(&GERMAN, GERMAN.rules());
}

#[test]
fn between_adjacent_sides_a_grade_covers_both_seats() {
    let rules = Rules::CLASSIC.with_board(Board::German).with_adjacent(true).with_pieces(1).unwrap();
    let solution = Arc::new(Solution::solve(rules, Players::TWO, &Silent).unwrap());
    let [starting, second] = solution.grade(&Baseline::Medium.spec(), &Silent).unwrap();
    let exact = AgentSpec::searching("exact", solution.clone(), Lookahead::GREEDY);
    let plan = Match::new(Baseline::Medium.spec(), exact, rules, Players::TWO).games(40_000).unwrap();
    let played = plan.luck_adjusted(solution).unwrap().play(&Silent).unwrap();
    // The seats differ by more than twice the tolerance, so grading one of them alone would fail.
    assert!((played.win_rate_by_seat[0] - played.win_rate_by_seat[1]).abs() > 0.004, "{played:?}");
    assert!((starting.midpoint(second) - played.best_estimate().0).abs() < 0.0015, "{starting} {second} {played:?}");
}

#[test]
fn a_grade_is_what_a_long_match_against_perfect_play_gives() {
    let [starting, second] = *EASYS_GRADE;
    let exact = AgentSpec::searching("exact", GERMAN.clone(), Lookahead::GREEDY);
    let plan = Match::new(Baseline::Easy.spec(), exact, GERMAN.rules(), Players::TWO).games(100_000).unwrap();
    let played = plan.luck_adjusted(GERMAN.clone()).unwrap().play(&Silent).unwrap().luck_adjusted.unwrap();
    assert!(
        starting > second && (starting.midpoint(second) - played.win_rate).abs() < 0.001,
        "{starting} {second} {played:?}"
    );
}

#[test]
fn a_grade_by_play_agrees_with_the_exact_one() {
    let exact = *EASYS_GRADE;
    let by_play = |agent: Baseline, seed: u32| {
        ludo_eval::grade_by_play(&GERMAN, &agent.spec(), 400, seed.into(), &Silent).unwrap()
    };
    let covers = |agent, seed| {
        let [low, high] = by_play(agent, seed).interval;
        (low..high).contains(&exact[0].midpoint(exact[1]))
    };
    assert!((88..=99).contains(&(0..100).filter(|&seed| covers(Baseline::Easy, seed)).count()));
    assert!(!covers(Baseline::Medium, 0));
    let long = ludo_eval::grade_by_play(&GERMAN, &Baseline::Easy.spec(), 20_000, 0.into(), &Silent).unwrap();
    assert!((long.starting - exact[0]).abs() < 0.003 && (long.second - exact[1]).abs() < 0.003, "{long:?} {exact:?}");
}

#[test]
fn a_game_too_large_is_refused_with_the_memory_it_needs() {
    let refusal = |count, players| Solution::check_size(pieces(count), players).unwrap_err().to_string();
    assert!(Solution::check_size(pieces(3), Players::TWO).is_ok() && refusal(4, Players::TWO).contains("1089.3 GB"));
    assert!(refusal(1, Players::FOUR).contains("only two players"));
}

fn one_piece_endings(rules: Rules) -> Endings {
    Endings::new(Solution::solve(rules.with_pieces(1).unwrap(), Players::TWO, &Silent).unwrap())
}

#[test]
fn with_pieces_home_a_game_is_the_smaller_one() {
    let endings = one_piece_endings(Rules::CLASSIC);
    let mut covered = 0;
    for (position, roll) in positions(pieces(2), 30).into_iter().zip(Roll::ALL.into_iter().cycle()) {
        let found = endings.move_values(&position, roll);
        assert_eq!(found.is_some(), (0..2).all(|seat| position.pieces(seat).contains(&56)));
        let expected = Search::new().move_values(&**TWO_PIECES, &position, (roll, position.options().movable(roll)), 0);
        for (found, expected) in found.into_iter().flatten().flatten().zip(expected.into_iter().flatten()) {
            assert!((found[0] - expected[0]).abs() < 2e-6, "{found:?} {expected:?} in {position:?}");
            covered += 1;
        }
    }
    assert!(covered > 100);
    let other_game = Position::from_steps(Rules::DANISH, &[&[56, 56, 56, 3], &[56, 56, 56, 3]], 0, 0).unwrap();
    assert!(endings.move_values(&other_game, Roll::SIX).is_none());
}

#[test]
fn endings_obey_the_larger_games_own_rules() {
    let drawn = (0..200).map(|number: u32| Rules::drawn(Board::Ludo, Players::TWO, number.into()));
    let drawn = drawn.chain([Rules::PARCHIS]);
    let mut covered = 0;
    for rules in drawn.filter(|rules| rules.pieces() > 1 && rules.ending(1).is_some()) {
        let endings = one_piece_endings(rules);
        // Seat 0's chance once the one piece that is left has played `roll`.
        let chance_after = |position: &Position, roll| {
            let values = endings.move_values(position, roll)?;
            Some(values.into_iter().flatten().next()?[0])
        };
        for (position, roll) in positions(rules, 10).into_iter().zip(Roll::ALL.into_iter().cycle()) {
            let roll = position.bonus().unwrap_or(roll);
            let Some(chance) = chance_after(&position, roll) else { continue };
            let next = position.options().moves(roll).next().unwrap().position;
            if next.is_over() {
                continue;
            }
            let Some(replies) = next.rolls().iter().map(|&roll| chance_after(&next, roll)).sum::<Option<f32>>() else {
                continue;
            };
            assert!((chance - replies / 6.0).abs() < 2e-6, "{chance} and {} in {next:?}", replies / 6.0);
            covered += 1;
        }
    }
    assert!(covered > 1000, "{covered}");
}
