//! The move generator against the rules read literally, one square at a time; and the games and records that it gives.

use crate::common::{any_game, numbered_game, seeded_cases, standard_rules};
use crate::literal;
use ludo_env::{
    Die, Event, Game, IllegalMove, Obstacle, Players, Position, Record, RecordError, Roll, RuleOption, Rules, Seed,
    Setup, StateField, Survey,
};
use proptest::prelude::*;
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
    #![proptest_config(seeded_cases(3))]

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
