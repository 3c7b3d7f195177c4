//! Which positions can be set up, and why the others are refused.

use crate::common::{any_game, seeded_cases};
use ludo_env::{Players, Position, Roll, Rules, SafeSquares, Setup, SetupError, StateField, render};
use proptest::prelude::*;

#[test]
fn positions_that_cannot_arise_are_refused() {
    let one = Rules::CLASSIC.with_pieces(1).unwrap();
    let refusal = |rules, sides: &[&[i64]], turn, sixes| Position::from_steps(rules, sides, turn, sixes).unwrap_err();
    assert_eq!(refusal(one, &[&[30], &[4]], 0, 0), SetupError::SharedSquare { first: 0, second: 1, square: 30 });
    assert_eq!(refusal(one, &[&[57], &[4]], 0, 0), SetupError::Step { seat: 0, step: 57, first: -1, last: 56 });
    assert_eq!(refusal(one, &[&[1], &[4, 5]], 0, 0), SetupError::PieceCount { seat: 1, found: 2, expected: 1 });
    assert_eq!(refusal(one, &[&[1], &[4]], 2, 0), SetupError::Turn { turn: 2, players: Players::TWO });
    assert!(refusal(one, &[&[1], &[4]], 0, 1).to_string().starts_with("sixes is 1; it is 0"));
    assert_eq!(refusal(one, &[&[56], &[56], &[3]], 0, 0), SetupError::TooManyFinished(2));
    assert_eq!(refusal(one, &[&[56], &[4]], 1, 0), SetupError::TurnAfterEnd(1));
    assert_eq!(refusal(one.with_play_on(true), &[&[56], &[4], &[5]], 0, 0), SetupError::TurnOnFinished(0));
    assert!(Position::from_steps(one.with_safe_squares(SafeSquares::Stars), &[[34], [8]], 0, 0).is_ok());
}

#[test]
fn positions_that_other_rules_rule_out_are_refused() {
    let refusal = |rules, sides: &[[i64; 4]], turn| Position::from_steps(rules, sides, turn, 0).unwrap_err();
    let (yard, home) = ([-1; 4], [56; 4]);
    assert_eq!(
        refusal(Rules::GERMAN, &[[44, -1, -1, -1], yard], 0),
        SetupError::Step { seat: 0, step: 44, first: -1, last: 43 }
    );
    assert_eq!(refusal(Rules::GERMAN, &[[41, 41, -1, -1], yard], 0), SetupError::Stacked { seat: 0, step: 41 });
    assert_eq!(refusal(Rules::SPRINT, &[yard, [56, 3, -1, -1]], 0), SetupError::PartlyHome(1));
    let teams = Rules::CLASSIC.with_teams(true);
    assert_eq!(refusal(teams, &[home, yard, home, yard], 1), SetupError::TurnAfterEnd(1));
    assert!(matches!(refusal(teams, &[yard, yard], 0), SetupError::Rules(_)));
    for (rules, own) in [(Rules::CLASSIC, yard), (Rules::DANISH, [3, -1, -1, -1])] {
        let tried = Position::from_steps(rules, &[own, yard], 0, 0).unwrap().with_state(&StateField::TRIES, 0, 1);
        assert!(tried.unwrap_err().to_string().starts_with("tries is 1; it is 0"));
    }
}

#[test]
fn positions_that_barriers_and_parchis_rule_out_are_refused() {
    let refusal = |rules: Rules, text: &str| {
        serde_json::from_str::<Setup>(text).unwrap().validate(rules.with_pieces(3).unwrap()).unwrap_err().to_string()
    };
    let barrier = Rules::CLASSIC.with_blocks(ludo_env::Blocks::Barrier);
    let forbidden = Rules::CLASSIC.with_blocks(ludo_env::Blocks::Forbidden);
    let guests = r#""pieces": [[-1, -1, -1], [51, -1, -1], [34, -1, -1]], "turn": 0"#;
    let out = r#""pieces": [[3, -1, -1], [-1, -1, -1]], "turn": 0"#;
    for (rules, text, message) in [
        (barrier, r#""pieces": [[4, 4, 4], [-1, -1, -1]], "turn": 0"#.to_owned(), "has 3 pieces"),
        (forbidden, r#""pieces": [[4, 4, -1], [-1, -1, -1]], "turn": 0"#.to_owned(), "has 2 pieces"),
        (Rules::PARCHIS, r#""pieces": [[65, 65, 65], [-1, -1, -1]], "turn": 0"#.to_owned(), "has 3 pieces"),
        (Rules::PARCHIS, r#""pieces": [[7, 7, -1], [41, -1, -1]], "turn": 0"#.to_owned(), "has 3 pieces"),
        (Rules::PARCHIS, guests.to_owned(), "came_second is null for seat 0"),
        (Rules::PARCHIS, format!(r#"{guests}, "came_second": [0, null, null]"#), "came_second is 0 for seat 0"),
        (Rules::PARCHIS, format!(r#"{out}, "came_second": [1, null]"#), "came_second is 1 for seat 0"),
        (Rules::PARCHIS, format!(r#"{out}, "bonus": 15"#), "bonus is 15"),
        (Rules::PARCHIS, format!(r#"{out}, "last_moved": 0"#), "last_moved is 0"),
        (Rules::PARCHIS, format!(r#"{out}, "sixes": 1, "last_moved": 1"#), "last_moved is 1"),
        (Rules::CLASSIC, format!(r#"{out}, "bonus": 10"#), "bonus is 10"),
    ] {
        let found = refusal(rules, &format!("{{{text}}}"));
        assert!(found.contains(message), "{found}");
    }
}

proptest! {
    #![proptest_config(seeded_cases(3))]

    #[test]
    fn any_position_under_any_rules_is_refused_or_playable(
        (rules, players) in any_game(),
        steps in prop::collection::vec(prop_oneof![6 => -1..40i64, 3 => Just(-1), 1 => 40..57i64, 1 => Just(56)], 24),
        (turn, sixes, tries) in (0..4i64, prop_oneof![3 => Just(0), 1 => 1..3i64], prop_oneof![3 => Just(0), 1 => 1..3i64]),
    ) {
        let sides = Vec::from_iter(steps.chunks(rules.pieces()).take(players.count()));
        if let Ok(position) = Position::from_steps(rules, &sides, turn, sixes).and_then(|position| position.with_state(&StateField::TRIES, 0, tries)) {
            for played in Roll::ALL.into_iter().flat_map(|roll| position.options().moves(roll)) {
                prop_assert_eq!(Setup::from(&played.position).validate(rules), Ok(played.position));
            }
            prop_assert!(!render::text(&position, false).is_empty() && render::svg(&position).ends_with("</svg>"));
        }
    }

    #[test]
    fn any_setup_is_refused_or_playable(
        pieces in prop::collection::vec(prop::collection::vec(prop_oneof![9 => -1..57i64, 3 => Just(56), 1 => any::<i64>()], 2), 1..6),
        turn in -1..5i64,
        sixes in 0..4i64,
    ) {
        let rules = Rules::STARS.with_pieces(2).unwrap().with_play_on(true);
        if let Ok(position) = Position::from_steps(rules, &pieces, turn, sixes) {
            for played in Roll::ALL.into_iter().flat_map(|roll| position.options().moves(roll)) {
                prop_assert_eq!(Setup::from(&played.position).validate(rules), Ok(played.position));
            }
        }
    }
}
