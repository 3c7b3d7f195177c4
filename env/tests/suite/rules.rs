//! The move generator against the rules read literally, one square at a time; and games, positions and records.

use crate::common::{any_game, numbered_game};
use crate::literal;
use ludo_env::board::{HOME, YARD};
use ludo_env::render::Grid;
use ludo_env::{
    Board, Die, Event, Game, IllegalMove, Obstacle, Players, Position, Record, RecordError, Roll, RuleOption, Rules,
    SafeSquares, Seed, Setup, SetupError, StateField, Survey, VectorEnv, render,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::HashSet;

fn play_randomly(game: &mut Game, chooser: &mut Die) {
    let movable = game.movable();
    game.play(movable.iter().nth((chooser.roll().index() * 6 + chooser.roll().index()) % movable.len().max(1)))
        .unwrap();
}

fn finished_game(rules: Rules, players: Players, seed: u32) -> Game {
    let (mut game, mut chooser) = (Game::new(rules, players, seed.into()), Die::new(Seed::from(seed).derive(0)));
    while !game.is_over() {
        play_randomly(&mut game, &mut chooser);
        assert!(game.rolls() < 1_000_000, "{rules} with {players} players does not end");
    }
    game
}

/// Every combination of the options that standard rules have, with all pieces starting in the yard.
fn standard_rules() -> Vec<Rules> {
    let options = RuleOption::ALL.iter().take_while(|&&option| option != RuleOption::BOARD);
    let all = options.fold(vec![Rules::CLASSIC], |all, option| {
        let settings = option.range().0..=option.range().1;
        let each =
            settings.flat_map(|setting| all.iter().map(move |&rules| option.set(rules, setting.into()).unwrap()));
        each.filter(|rules| rules.is_standard()).collect()
    });
    assert_eq!(all.len(), 3072);
    all
}

#[test]
fn every_rule_set_plays_as_written() {
    let standard =
        standard_rules().into_iter().enumerate().map(|(index, rules)| (rules, Players::UP_TO_FOUR[index % 3]));
    let mut settings_seen = HashSet::new();
    for (seed, (rules, players)) in (0..).zip(standard.chain((0..1200).map(numbered_game))) {
        settings_seen.extend(RuleOption::ALL.iter().map(|option| (option.name, option.of(rules))));
        let mut game = Game::new(rules, players, seed.into());
        let mut chooser = Die::new(game.seed().derive(0));
        // Random play on a crowded board can take very long.
        while !game.is_over() && game.rolls() < 3000 {
            let (position, roll) = (*game.position(), game.roll());
            let moves = position.options().moves(roll).map(|played| (Some(played.piece), played.position));
            let outcomes = moves.chain(position.options().pass(roll).ok().map(|after| (None, after)));
            let outcomes = Vec::from_iter(outcomes.map(|(action, after)| (action, serde_json::json!(after))));
            assert_eq!(outcomes, literal::outcomes(&position, roll.get()), "{position:?} with a {roll}");
            // The definition gives the obstacles, and the accelerator the movable pieces.
            let is_free = position.options().obstacles(roll).map(|obstacle| obstacle.is_none());
            assert_eq!(is_free, [0, 1, 2, 3].map(|piece| game.movable().contains(piece)), "{position:?} with a {roll}");
            play_randomly(&mut game, &mut chooser);
            assert_eq!(Setup::from(game.position()).validate(rules).as_ref(), Ok(game.position()));
        }
        let is_stuck = |roll| game.position().options().movable(roll).is_empty();
        assert!(!game.is_over() || Roll::ALL.into_iter().all(is_stuck));
    }
    let settings = RuleOption::ALL.iter().map(|option| usize::from(option.range().1 - option.range().0) + 1);
    assert_eq!(settings_seen.len(), settings.sum::<usize>() + 1, "each setting, and a list of safe squares");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_game_ends_fairly_undoes_exactly_and_survives_its_record(
        (rules, players) in any_game(),
        seed: u32,
    ) {
        let mut game = finished_game(rules, players, seed);
        let (order, rewards) = (game.finishing_order(), game.rewards());
        prop_assert_eq!(order.len(), if rules.play_on() { players.count() } else { 1 + usize::from(rules.teams()) });
        prop_assert!(rewards[order[0]] == 1.0 && rewards.iter().sum::<f32>().abs() < 1e-6);
        prop_assert!(order.windows(2).all(|pair| (rewards[pair[0]] > rewards[pair[1]]) != rules.teams()));
        prop_assert!(game.position().has_won(order[0]));
        prop_assert_eq!(game.play(None), Err(IllegalMove::GameOver));

        let record = Record::new(vec!["a \"name\"\n".to_owned(); players.count()], game.clone());
        prop_assert_eq!(&Record::from_line(&record.to_line()).unwrap(), &record);

        let last = game.history().last().unwrap();
        prop_assert!(game.undo() && !game.is_over());
        let from_die = game.all_rolls().into_iter().filter(|roll| !roll.is_bonus()).count();
        prop_assert_eq!(game.roll(), game.position().bonus().unwrap_or(Die::at(game.seed(), from_die as u64).roll()));
        game.play(last).unwrap();
        prop_assert_eq!(game, record.game);
    }

    #[test]
    fn a_survey_finds_the_faces_that_capture((rules, players) in any_game(), seed: u32) {
        let game = finished_game(rules, players, seed);
        for rolls in (0..game.rolls().min(600)).step_by(7) {
            let position = *game.after_rolls(rolls).position();
            let survey = Survey::of(&position);
            for attacker in (0..players.count()).filter(|&seat| !position.has_finished(seat)) {
                let attack = position.with_turn(attacker, if attacker == position.turn() { position.sixes() } else { 0 }).unwrap();
                let mut hits = [[0; 4]; 6];
                for roll in Roll::ALL {
                    let victims = attack.options().moves(roll).flat_map(|played| played.captures());
                    // Parchís also captures on a start square, which is safe.
                    let victims = victims.filter(|&(seat, piece)| !position.squares().is_safe(position.steps()[seat][piece]));
                    victims.for_each(|(seat, piece)| hits[seat][piece] |= roll.bit());
                }
                for seat in survey.enemies(attacker) {
                    let found = [0, 1, 2, 3].map(|piece| survey.hitting_faces_of(attacker, seat, piece));
                    prop_assert_eq!(found, hits[seat], "{:?}", attack);
                }
            }
        }
    }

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
fn options_that_clash_are_named() {
    for (text, first, second) in [
        (r#"{"teams": true, "play_on": true}"#, "teams", "play_on"),
        (r#"{"blocks": "none", "board": "danish"}"#, "board=danish", "blocks=none"),
        (r#"{"board": "german", "safe_squares": "starts"}"#, "board=german", "safe_squares=starts"),
        (r#"{"board": "german", "bounce": true}"#, "board=german", "bounce"),
        (r#"{"board": "german", "home_bonus": true}"#, "board=german", "home_bonus"),
        (r#"{"board": "german", "pieces_to_win": 2}"#, "board=german", "pieces_to_win=2"),
        (r#"{"board": "german", "pieces_out": 2}"#, "board=german", "pieces_out=2"),
        (r#"{"pieces_out": 3, "pieces": 2}"#, "pieces_out=3", "pieces=2"),
        (r#"{"board": "danish", "arm_length": 5}"#, "board=danish", "arm_length=5"),
        (r#"{"board": "german", "skipped": 0}"#, "board=german", "skipped=0"),
        (r#"{"board": "danish", "safe_squares": [3]}"#, "board=danish", "safe_squares=[3]"),
        (r#"{"board": "german", "blocks": "barrier"}"#, "board=german", "blocks=barrier"),
        (r#"{"arm_length": 3, "skipped": 3}"#, "skipped=3", "arm_length=3"),
        (r#"{"arm_length": 5, "bounce": true}"#, "bounce", "arm_length=5"),
        (r#"{"preset": "mobile", "arm_length": 3}"#, "safe_squares=stars", "arm_length=3"),
        (r#"{"blocks": "barrier", "pieces_out": 3}"#, "blocks=barrier", "pieces_out=3"),
        (r#"{"blocks": "forbidden", "pieces_out": 2}"#, "blocks=forbidden", "pieces_out=2"),
        (r#"{"preset": "parchis", "pieces_out": 3}"#, "board=parchis", "pieces_out=3"),
        (r#"{"preset": "parchis", "home_bonus": true}"#, "board=parchis", "home_bonus"),
        (
            r#"{"arm_length": 3, "must_capture": true, "safe_squares": [0, 1, 2, 3, 4, 5, 6]}"#,
            "must_capture",
            "safe_squares=[0, 1, 2, 3, 4, 5, 6]",
        ),
    ] {
        let error = serde_json::from_str::<Rules>(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{first} clashes with {second}: ")), "{error}");
    }
    let error = VectorEnv::new(1, Rules::CLASSIC.with_teams(true), Players::THREE, 0.into()).unwrap_err();
    assert!(error.to_string().starts_with("teams clashes with players=3"));
    let error = Rules::GERMAN.check(Players::FIVE).unwrap_err();
    assert!(error.to_string().starts_with("board=german clashes with players=5"));
}

#[test]
fn rules_read_in_any_letter_case_and_name_what_is_wrong() {
    let read = |text| serde_json::from_str::<Rules>(text).map_err(|error| error.to_string());
    assert_eq!(read(r#"" Stars""#), Ok(Rules::STARS));
    assert_eq!(read(r#"{"Third-Six-Lost": true, "safe_squares": "STARS", "blocks": "None"}"#), Ok(Rules::CASUAL));
    assert!(read(r#"{"capture_bonsu": true}"#).unwrap_err().contains("did you mean \"capture_bonus\""));
    assert!(read(r#"{"pieces": 5}"#).unwrap_err().contains("1 to 4 pieces"));
    assert!(read(r#"{"format_version": 2}"#).unwrap_err().contains("upgrade"));
    assert_eq!(read(r#"{"safe_squares": [8, 0, 8]}"#), read(r#"{"safe_squares": "stars"}"#));
    assert_eq!(read(r#"{"safe_squares": []}"#), Ok(Rules::CLASSIC));
    assert_eq!(read(r#"{"safe_squares": "0, 9"}"#), Ok(Rules::CLASSIC.with_safe_steps(&[0, 9]).unwrap()));
    assert!(read(r#"{"safe_squares": [0, 9, 13, 22]}"#).unwrap_err().contains("You may mean [0, 9]"));
    assert!(read(r#"{"safe_squares": [16], "arm_length": 8}"#).is_ok());
    assert!(read(r#"{"safe_squares": [0, "star"]}"#).unwrap_err().contains("a name or a list of steps"));
    assert!(read(r#"{"arm_length": 9}"#).unwrap_err().contains("arm_length runs from 3 to 8, not 9"));
    let mut all = standard_rules().into_iter().chain((0..1000).map(|number| numbered_game(number).0));
    assert!(all.clone().all(|rules| Rules::PARCHIS.with_bytes(&rules.to_bytes()) == Ok(rules)));
    assert!(all.all(|rules| serde_json::from_value::<Rules>(serde_json::json!(rules)).unwrap() == rules));
}

#[test]
fn a_record_that_was_tampered_with_is_refused() {
    let line =
        Record::new(vec!["a".to_owned(), "b".to_owned()], finished_game(Rules::CLASSIC, Players::TWO, 1)).to_line();
    let changed = |key: &str, change: &dyn Fn(&mut serde_json::Value)| {
        let mut value: serde_json::Value = serde_json::from_str(&line).unwrap();
        change(&mut value[key]);
        Record::from_line(&value.to_string()).unwrap_err()
    };
    assert!(matches!(changed("moves", &|moves| moves[3] = 7.into()), RecordError::Move { number: 3, .. }));
    assert!(matches!(
        changed("rolls", &|rolls| rolls[5] = (rolls[5].as_u64().unwrap() % 6 + 1).into()),
        RecordError::Roll { number: 5, .. }
    ));
    assert_eq!(changed("final", &|last| last["sixes"] = 1.into()), RecordError::Check("final"));
    assert_eq!(changed("format_version", &|version| *version = 3.into()), RecordError::Version(3));
    assert!((1..line.len()).all(|end| Record::from_line(&line[..end]) == Err(RecordError::CutOff)));
}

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
fn a_forced_move_says_why() {
    let obstacles = |own: [i64; 4], roll: usize| {
        Position::from_steps(Rules::GERMAN, &[own, [-1; 4]], 0, 0).unwrap().options().obstacles(Roll::ALL[roll - 1])
    };
    let [clear, enter, past_end] =
        [Obstacle::StartMustBeCleared, Obstacle::AnotherMustEnter, Obstacle::PastEnd].map(Some);
    assert_eq!(obstacles([-1, 0, 10, 42], 6), [Some(Obstacle::Taken), None, clear, past_end]);
    assert_eq!(obstacles([-1, 5, 10, 42], 6), [None, enter, enter, past_end]);
    assert_eq!(obstacles([-1, 5, 10, 42], 5), [Some(Obstacle::NoEntry), Some(Obstacle::Taken), None, past_end]);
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

#[test]
fn a_move_tells_its_events() {
    use Event::*;
    let events = |rules, sides: [[i64; 4]; 2], piece, roll: usize| {
        Position::from_steps(rules, &sides, 0, 0).unwrap().options().events(piece, Roll::ALL[roll - 1])
    };
    let yard = [-1; 4];
    let captures = Captures { seat: 1, piece: 2 };
    for (rules, sides, piece, roll, expected) in [
        (Rules::CLASSIC, [[3, -1, -1, -1], yard], Some(0), 2, vec![]),
        (Rules::CLASSIC, [yard, [-1, -1, 26, -1]], Some(0), 6, vec![Enters, captures, RollsAgainForSix]),
        (Rules::MOBILE, [[3, -1, -1, -1], [-1, -1, 31, -1]], Some(0), 2, vec![captures, RollsAgainForCapture]),
        (Rules::MOBILE, [[54, -1, -1, -1], yard], Some(0), 2, vec![ReachesGoal, RollsAgainForHome]),
        (Rules::SPRINT, [[54, -1, -1, -1], yard], Some(0), 2, vec![ReachesGoal, TakesRestHome, Finishes]),
        (Rules::DANISH, [[3, -1, -1, -1], [-1, -1, 37, -1]], Some(0), 1, vec![JumpsTo(11), captures]),
        (Rules::DANISH, [[3, -1, -1, -1], [-1, -1, 34, -1]], Some(0), 5, vec![Rebounds]),
        (Rules::DANISH, [[55, -1, -1, -1], yard], Some(0), 2, vec![BouncesTo(55)]),
        (Rules::GERMAN, [yard, yard], None, 2, vec![TriesAgain]),
        (Rules::PARCHIS, [[2, -1, -1, -1], [-1, -1, 39, -1]], Some(0), 3, vec![captures, EarnsBonus(Roll::BONUSES[1])]),
    ] {
        assert_eq!(events(rules, sides, piece, roll), Ok(expected), "{rules} {sides:?}");
    }
    assert!(events(Rules::CLASSIC, [yard, yard], None, 6).is_err());
}

#[test]
fn a_bonus_is_the_only_roll_of_its_position_and_of_no_other() {
    let plain = Position::from_steps(Rules::PARCHIS, &[[5, -1, -1, -1], [-1; 4]], 0, 0).unwrap();
    let with_bonus = plain.with_state(&StateField::BONUS, 0, 20).unwrap();
    let [ten, twenty] = Roll::BONUSES;
    assert_eq!((with_bonus.rolls(), with_bonus.roll(20)), ([twenty; 6], Ok(twenty)));
    for (position, roll, message) in [
        (plain, twenty, "a roll is 1 to 6, not 20"),
        (with_bonus, ten, "the side to move has a bonus of 20 to play, so that is its roll, not 10"),
        (with_bonus, Roll::SIX, "the side to move has a bonus of 20 to play, so that is its roll, not 6"),
    ] {
        for piece in [None, Some(0)] {
            assert_eq!(position.options().after(piece, roll).unwrap_err().to_string(), message);
        }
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
