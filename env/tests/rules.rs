//! The move generator against the rules read literally, one square at a time; and games, positions and records.

use ludo_env::board::{HOME, YARD};
use ludo_env::{
    Blocks, Die, Game, IllegalMove, Players, Position, Record, RecordError, Roll, Rules, SafeSquares, Seed, Setup,
    SetupError, render,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn enemies_on(position: &Position, square: i8) -> Vec<(usize, usize)> {
    let safe: &[i8] = match position.rules().safe_squares() {
        SafeSquares::Starts => &[0, 13, 26, 39],
        SafeSquares::Stars => &[0, 13, 26, 39, 8, 21, 34, 47],
        _ => &[],
    };
    let all =
        (0..position.players().count()).flat_map(|seat| (0..position.rules().pieces()).map(move |piece| (seat, piece)));
    all.filter(|&(seat, piece)| {
        seat != position.turn()
            && !safe.contains(&square)
            && position.players().square(seat, position.pieces(seat)[piece]) == Some(square)
    })
    .collect()
}

/// The position after moving `piece`, or after passing with `None`.
fn literal_move(position: &Position, piece: Option<usize>, roll: i8) -> Option<Setup> {
    let (rules, players, mover) = (position.rules(), position.players(), position.turn());
    let (mut after, lost) = (Setup::from(position), roll == 6 && position.sixes() == 2);
    let mut again = roll == 6 && !lost;
    after.sixes = if again && rules.third_six_lost() { after.sixes + 1 } else { 0 };
    if let Some(piece) = piece {
        let from = position.pieces(mover)[piece];
        let nobody_out = position.pieces(mover).iter().all(|step| [YARD, HOME].contains(step));
        let enters = roll == 6 || roll == 1 && rules.enter_on_one() || nobody_out && rules.free_entry();
        let mut to = if from == YARD { 0 } else { from + roll };
        let enemies_at = |step| players.square(mover, step).map_or(Vec::new(), |square| enemies_on(position, square));
        let stops = |step| match rules.blocks() {
            Blocks::Wall => true,
            Blocks::Passable => step == to,
            Blocks::Rebound => from == YARD,
            _ => false,
        };
        if lost
            || to > HOME
            || from == YARD && !enters
            || (from + 1..=to).any(|step| enemies_at(step).len() > 1 && stops(step))
        {
            return None;
        }
        let victims = enemies_at(to);
        if victims.len() > 1 && rules.blocks() == Blocks::Rebound {
            to = YARD;
        } else {
            victims.iter().for_each(|&(seat, victim)| after.pieces[seat][victim] = -1);
            again |= !victims.is_empty() && rules.capture_bonus() || to == HOME && rules.home_bonus();
        }
        after.pieces[mover][piece] = to.into();
    }
    let playing: Vec<usize> = (1..=players.count())
        .map(|ahead| (mover + ahead) % players.count())
        .filter(|&seat| after.pieces[seat].iter().any(|&step| step != 56))
        .collect();
    if !playing.contains(&mover) {
        (after.sixes, again) = (0, !rules.play_on() || playing.len() == 1);
    }
    after.turn = if again { mover } else { playing[0] } as i64;
    Some(after)
}

fn play_randomly(game: &mut Game, chooser: &mut Die) {
    let movable = game.movable();
    game.play(movable.iter().nth((chooser.roll().index() * 6 + chooser.roll().index()) % movable.len().max(1)))
        .unwrap();
}

fn finished_game(rules: Rules, players: Players, seed: u32) -> Game {
    let (mut game, mut chooser) = (Game::new(rules, players, seed.into()), Die::new(Seed::from(seed).derive(0)));
    while !game.is_over() {
        play_randomly(&mut game, &mut chooser);
    }
    game
}

#[test]
fn every_rule_set_plays_as_written() {
    assert_eq!(Rules::all().collect::<std::collections::HashSet<_>>().len(), 3072);
    for (index, rules) in Rules::all().enumerate() {
        let seed = Seed::from(index as u32);
        let (mut game, mut chooser) = (Game::new(rules, Players::ALL[index % 3], seed), Die::new(seed.derive(0)));
        while !game.is_over() {
            let (position, roll) = (*game.position(), game.roll());
            let moves: Vec<_> =
                position.options().moves(roll).map(|played| (played.piece, Setup::from(&played.position))).collect();
            let literal: Vec<_> = (0..rules.pieces())
                .filter_map(|piece| Some((piece, literal_move(&position, Some(piece), roll.get() as i8)?)))
                .collect();
            assert_eq!(moves, literal, "{position:?} with a {roll}");
            let pass = position.options().pass(roll).ok().map(|after| Setup::from(&after));
            assert_eq!(
                pass,
                literal_move(&position, None, roll.get() as i8).filter(|_| moves.is_empty()),
                "{position:?} with a {roll}"
            );
            play_randomly(&mut game, &mut chooser);
            assert_eq!(Setup::from(game.position()).validate(rules).as_ref(), Ok(game.position()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_game_ends_fairly_undoes_exactly_and_survives_its_record(
        rules in prop::sample::select(Vec::from_iter(Rules::all())),
        players in prop::sample::select(&Players::ALL[..]),
        seed: u32,
    ) {
        let mut game = finished_game(rules, players, seed);
        let (order, rewards) = (game.finishing_order(), game.rewards());
        prop_assert_eq!(order.len(), if rules.play_on() { players.count() } else { 1 });
        prop_assert!(rewards[order[0]] == 1.0 && rewards.iter().sum::<f32>().abs() < 1e-6);
        prop_assert!(order.windows(2).all(|pair| rewards[pair[0]] > rewards[pair[1]]));
        prop_assert_eq!(game.play(None), Err(IllegalMove::GameOver));

        let record = Record::new(vec!["a \"name\"\n".to_owned(); players.count()], game.clone());
        prop_assert_eq!(&Record::from_line(&record.to_line()).unwrap(), &record);

        let last = game.history().last().unwrap();
        prop_assert!(game.undo() && !game.is_over());
        prop_assert_eq!(game.roll(), Die::at(game.seed(), game.rolls() as u64).roll());
        game.play(last).unwrap();
        prop_assert_eq!(game, record.game);
    }

    #[test]
    fn any_setup_is_refused_or_playable(
        pieces in prop::collection::vec(prop::collection::vec(prop_oneof![9 => -1..57i64, 3 => Just(56), 1 => any::<i64>()], 2), 1..6),
        turn in -1..5i64,
        sixes in 0..4i64,
    ) {
        let rules = Rules::STARS.with_pieces(2).unwrap().with_play_on(true);
        if let Ok(position) = (Setup { pieces, turn, sixes }).validate(rules) {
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
    assert_eq!(refusal(one, &[&[57], &[4]], 0, 0), SetupError::Step { seat: 0, step: 57 });
    assert_eq!(refusal(one, &[&[1], &[4, 5]], 0, 0), SetupError::PieceCount { seat: 1, found: 2, expected: 1 });
    assert_eq!(refusal(one, &[&[1], &[4]], 2, 0), SetupError::Turn { turn: 2, players: Players::TWO });
    assert_eq!(refusal(one, &[&[1], &[4]], 0, 1), SetupError::Sixes(1));
    assert_eq!(refusal(one, &[&[56], &[56], &[3]], 0, 0), SetupError::TooManyFinished(2));
    assert_eq!(refusal(one, &[&[56], &[4]], 1, 0), SetupError::TurnAfterEnd(1));
    assert_eq!(refusal(one.with_play_on(true), &[&[56], &[4], &[5]], 0, 0), SetupError::TurnOnFinished(0));
    assert!(Position::from_steps(one.with_safe_squares(SafeSquares::Stars), &[[34], [8]], 0, 0).is_ok());
}

#[test]
fn rules_read_in_any_letter_case_and_name_what_is_wrong() {
    let read = |text| serde_json::from_str::<Rules>(text).map_err(|error| error.to_string());
    assert_eq!(read(r#"" Stars""#), Ok(Rules::STARS));
    assert_eq!(read(r#"{"Third-Six-Lost": true, "safe_squares": "STARS", "blocks": "None"}"#), Ok(Rules::CASUAL));
    assert!(read(r#"{"capture_bonsu": true}"#).unwrap_err().contains("did you mean \"capture_bonus\""));
    assert!(read(r#"{"pieces": 5}"#).unwrap_err().contains("1 to 4 pieces"));
    assert!(read(r#"{"format_version": 2}"#).unwrap_err().contains("upgrade"));
    assert!(Rules::all().all(|rules| serde_json::from_value::<Rules>(serde_json::json!(rules)).unwrap() == rules));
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
    assert_eq!(changed("format_version", &|version| *version = 2.into()), RecordError::Version(2));
    assert!((1..line.len()).all(|end| Record::from_line(&line[..end]) == Err(RecordError::CutOff)));
}

#[test]
fn each_path_is_one_unbroken_walk_from_its_own_corner() {
    assert_eq!([0, 1, 2, 3].map(|corner| render::cell(corner, 0, 0)), [(13, 6), (6, 1), (1, 8), (8, 13)]);
    assert_eq!(
        (render::cell(0, 0, 50), render::cell(0, 0, HOME), render::cell(0, 0, YARD)),
        ((14, 7), (8, 7), (11, 2))
    );
    for corner in 0..4 {
        let path: Vec<_> = (0..=HOME).map(|step| render::cell(corner, 0, step)).collect();
        assert!(path.windows(2).all(|pair| pair[0].0.abs_diff(pair[1].0).max(pair[0].1.abs_diff(pair[1].1)) == 1));
        assert_eq!(path.iter().collect::<std::collections::HashSet<_>>().len(), 57);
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
