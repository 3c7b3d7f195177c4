//! Where the board's places are drawn, and the words for a roll.

use crate::common::numbered_game;
use ludo_env::board::{HOME, YARD};
use ludo_env::render::Grid;
use ludo_env::{Board, Game, Players, Position, Roll, Rules, render};

#[test]
fn each_path_is_one_unbroken_walk_and_no_two_places_overlap() {
    let grid = Grid::of(Rules::CLASSIC, Players::TWO);
    assert_eq!([0, 1, 2, 3].map(|arm| grid.point(arm, 0, 0)), [(6.5, 13.5), (1.5, 6.5), (8.5, 1.5), (13.5, 8.5)]);
    assert_eq!([50, HOME, YARD].map(|step| grid.point(0, 0, step)), [(7.5, 14.5), (7.5, 8.5), (2.5, 11.5)]);
    let distance = |one: (f32, f32), other: (f32, f32)| (one.0 - other.0).hypot(one.1 - other.1);
    for (rules, players) in (0..300).map(numbered_game) {
        let grid = Grid::of(rules, players);
        let squares = grid.squares;
        let mut places = Vec::from_iter((0..squares.ring).map(|square| grid.ring_point(square)));
        for arm in 0..squares.arms {
            let path = Vec::from_iter((0..=squares.last_step).map(|step| grid.point(arm, 0, step)));
            assert!(path.windows(2).all(|pair| distance(pair[0], pair[1]) < 1.5), "{rules} {players}");
            places.extend(&path[squares.last_track_step as usize + 1..]);
            places.extend((0..4).map(|piece| grid.point(arm, piece, YARD)));
        }
        for (index, &place) in places.iter().enumerate() {
            assert!(
                [place.0, place.1].iter().all(|along| (0.49..grid.size - 0.49).contains(along)),
                "{rules} {players}"
            );
            assert!(places[..index].iter().all(|&other| distance(place, other) > 0.99), "{rules} {players}");
        }
    }
}

#[test]
fn a_pass_says_why() {
    let why = |rules, own: [i64; 4], sixes, roll| {
        render::describe_pass(
            &Position::from_steps(rules, &[own, [26, 26, 4, 4]], 0, sixes).unwrap(),
            Roll::ALL[roll as usize - 1],
        )
    };
    assert_eq!(why(Rules::CLASSIC, [-1, 54, 56, 56], 0, 3), "entering takes a six, and home takes the exact roll");
    assert_eq!(
        why(Rules::CLASSIC, [-1, 27, 56, 56], 0, 6),
        "a block is in the way, and a block stands on the start square"
    );
    assert_eq!(why(Rules::STARS, [-1, 5, 56, 56], 2, 6), "the third six in a row is lost");
}

#[test]
fn a_roll_is_told_in_a_players_words() {
    let tell = |rules, sides: &[[i64; 4]], roll: usize| {
        render::tell(&Position::from_steps(rules, sides, 0, 0).unwrap(), Roll::ALL[roll - 1])
    };
    let yard = [-1; 4];
    let bounce = &tell(Rules::DANISH, &[[55, -1, -1, -1], yard], 2).accounts[0];
    assert_eq!((&*bounce.action, &*bounce.way), ("moves 2 squares and bounces back from home by 1", &[56, 55][..]));
    let closed = r#"{"pieces": [[49, -1, -1, -1], [-1, -1, -1, -1]], "turn": 0, "has_captured": [false, false]}"#;
    let closed = serde_json::from_str::<ludo_env::Setup>(closed).unwrap().validate(Rules::MASTER).unwrap();
    assert_eq!(render::tell(&closed, Roll::ALL[3]).accounts[0].way, [50, -2, 0, 1]);
    assert_eq!(
        tell(Rules::GERMAN, &[yard, yard], 2).accounts[0].outcomes,
        ["Red has no piece on the way, so it gets three tries, and two are left."]
    );
    assert_eq!(
        tell(Rules::GERMAN, &[[-1, 5, 10, 43], yard], 6).forced.unwrap(),
        "No other piece can move: a piece must enter if it can."
    );
    // The pieces that have settled in the goal are no news.
    assert_eq!(tell(Rules::GERMAN, &[[-1, -1, 42, 43], yard], 1).accounts[0].action, "entering takes a six");
    assert_eq!(
        tell(Rules::SPRINT, &[[54, 3, -1, -1], yard], 2).accounts[0].outcomes,
        ["These rules ask for only 1 piece home, so the others follow.", "Red has finished."]
    );
    let teams = Rules::CLASSIC.with_teams(true);
    let for_partner = "Red has finished, and now moves the pieces of its partner, white.";
    assert_eq!(tell(teams, &[[54, 56, 56, 56], yard, yard, yard], 2).accounts[0].outcomes, [for_partner]);
    assert_eq!(tell(teams, &[[56; 4], yard, yard, yard], 6).for_partner.unwrap(), for_partner);
}

#[test]
fn under_any_rules_every_roll_has_words_and_a_way_that_ends_where_the_piece_does() {
    for number in 0..120u32 {
        let board = Board::NAMES[number as usize % Board::NAMES.len()].1;
        let players = [Players::TWO, Players::THREE, Players::FOUR][number as usize % 3];
        let mut game = Game::new(Rules::drawn(board, players, number.into()), players, number.into());
        while !game.is_over() && game.rolls() < 600 {
            let (position, roll) = (*game.position(), game.roll());
            let told = render::tell(&position, roll);
            assert_eq!(told.accounts.len(), game.movable().len().max(1));
            assert!(told.accounts.iter().all(|account| !account.action.is_empty()), "{position:?} {roll}");
            for (account, played) in told.accounts.iter().zip(position.options().moves(roll)) {
                let walked = position.options().walk(played.piece, roll).unwrap().len();
                assert_eq!(account.way.last(), Some(&played.to));
                assert!(
                    played.from == -1 || walked == usize::from(roll.get()) || board == Board::Parchis && walked == 7
                );
                assert_eq!(account.action.contains("captures"), played.captures().count() > 0);
            }
            game.play(game.movable().iter().last()).unwrap();
        }
    }
}
