//! The vector environment against the scalar rules.

use crate::common;
use ludo_env::{Die, Game, InstructionSet, Players, Rules, Seed, Slot, StateField, VectorEnv, VectorError};
use proptest::prelude::*;

fn observation(game: &Game) -> Vec<i8> {
    let position = game.position();
    let corners = position.layout().corners();
    let mut row: Vec<i8> =
        (0..corners).flat_map(|ahead| position.steps()[(position.turn() + ahead) % corners]).collect();
    row.extend([if game.is_over() { 0 } else { game.roll().get() as i8 }, position.sixes() as i8]);
    row.extend(position.rules().three_tries().then_some(position.tries() as i8));
    let marks = (0..corners).map(|ahead| StateField::HAS_CAPTURED.of(position, (position.turn() + ahead) % corners));
    row.extend(marks.filter(|_| position.rules().must_capture()).map(|mark| mark as i8));
    if position.rules().is_parchis() {
        let written = serde_json::json!(position);
        row.push(written["bonus"].as_i64().unwrap() as i8 / 10);
        row.push(written["last_moved"].as_i64().map_or(0, |piece| piece as i8 + 1));
        for owner in (0..corners).map(|ahead| (position.turn() + ahead) % corners) {
            let second = written["came_second"][owner].as_u64();
            row.push(second.map_or(0, |seat| (corners + seat as usize - owner) % corners) as i8);
        }
    }
    row
}

/// Steps `env` and scalar games side by side, and returns how many games ended.
fn compare(mut env: VectorEnv, rules: Rules, players: Players, seed: Seed, steps: usize) -> usize {
    let mut games: Vec<_> = (0..env.games() as u64).map(|slot| Game::new(rules, players, seed.plus(slot))).collect();
    let mut chooser = Die::new(seed.derive(1));
    let mut ended = 0;
    for _ in 0..steps {
        let mut actions = Vec::new();
        for (slot, game) in games.iter_mut().enumerate() {
            let movable = game.movable();
            assert_eq!(
                (env.position(slot), env.roll(slot), env.seed(slot)),
                (*game.position(), game.roll(), game.seed())
            );
            assert_eq!(env.action_masks().row(slot).to_vec(), [0, 1, 2, 3].map(|piece| movable.contains(piece)));
            assert_eq!(env.observations().row(slot).to_vec(), observation(game));
            let pick = chooser.roll().index() * 6 + chooser.roll().index();
            let piece = movable.iter().nth(pick % movable.len().max(1));
            actions.push(piece.unwrap_or(pick * 7) as u8);
            game.play(piece).unwrap();
        }
        env.step(&actions).unwrap();
        for (slot, game) in games.iter_mut().enumerate() {
            assert_eq!(env.terminals()[slot], game.is_over());
            assert_eq!(env.rewards().row(slot).to_vec(), game.rewards());
            assert_eq!(env.final_position(slot), game.is_over().then_some(*game.position()));
            assert_eq!(game.position().observation(game.roll()), observation(game));
            if game.is_over() {
                assert_eq!(env.final_observations().row(slot).to_vec(), observation(game));
                *game = Game::new(rules, players, game.seed().successor());
                ended += 1;
            }
        }
    }
    ended
}

proptest! {
    #![proptest_config(common::seeded_cases(1))]

    #[test]
    fn every_instruction_set_plays_the_scalar_rules(
        (rules, players) in common::any_game(),
        games in 1..80usize,
        seed: u32,
    ) {
        for set in InstructionSet::available() {
            let env = VectorEnv::new(games, rules, players, seed.into()).unwrap().with_instruction_set(set);
            compare(env, rules, players, seed.into(), 800);
        }
    }
}

#[test]
fn presets_play_the_scalar_rules_through_many_games() {
    for &(_, rules) in Rules::PRESETS {
        for players in Players::ALL.into_iter().filter(|&players| rules.check(players).is_ok()) {
            let env = VectorEnv::new(70, rules, players, Seed::MAX).unwrap();
            assert!(
                compare(env, rules, players, Seed::MAX, 60 * players.count().pow(2) + 900) > 35,
                "{rules} {players}"
            );
        }
    }
}

#[test]
fn threads_change_nothing() {
    let rules = Rules::STARS.with_pieces(1).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let env = VectorEnv::new(40_001, rules, Players::THREE, 5.into()).unwrap();
    assert!(pool.install(|| compare(env, rules, Players::THREE, 5.into(), 60)) > 1000);
}

#[test]
fn an_illegal_action_names_its_game_and_changes_nothing() {
    let rules = Rules::CLASSIC.with_pieces(2).unwrap();
    let mut env = VectorEnv::new(200, rules, Players::TWO, 3.into()).unwrap();
    let game = (100..200).find(|&game| !env.movable(game).is_empty()).unwrap();
    let before = format!("{env:?}");
    for action in [2, 4, 16, 128, 255] {
        let mut actions = [0; 200];
        actions[game] = action;
        let error = env.step(&actions).unwrap_err().to_string();
        assert_eq!(
            error,
            format!(
                "illegal action in game {game}: piece {action} cannot move with a 6; the pieces that can are [0, 1]"
            )
        );
        assert_eq!(format!("{env:?}"), before);
    }
    assert_eq!(env.step(&[0; 3]), Err(VectorError::ActionCount { games: 200, actions: 3 }));
}

#[test]
fn sizes_beyond_the_limits_are_refused() {
    for games in [0, VectorEnv::MAX_GAMES + 1, usize::MAX] {
        assert_eq!(
            VectorEnv::new(games, Rules::CLASSIC, Players::TWO, 0.into()).unwrap_err(),
            VectorError::Size(games)
        );
    }
}

#[test]
fn one_slot_can_be_reset_alone() {
    let mut env = VectorEnv::new(70, Rules::CLASSIC, Players::FOUR, 0.into()).unwrap();
    env.step(&[0; 70]).unwrap();
    let neighbour = env.observations().row(64).to_vec();
    env.set_slots([(65, Slot::new(Rules::CLASSIC, Players::FOUR, 99.into()))]);
    assert_eq!(env.observations().row(65).to_vec(), observation(&Game::new(Rules::CLASSIC, Players::FOUR, 99.into())));
    assert_eq!(env.observations().row(64).to_vec(), neighbour);
}

#[test]
fn a_game_taken_out_stored_and_put_back_goes_on_as_it_would_have() {
    let rules = Rules::STARS.with_pieces(2).unwrap().with_play_on(true);
    for seed in (0..30).map(Seed::from) {
        let mut env = VectorEnv::new(1, rules, Players::FOUR, seed).unwrap();
        let mut game = Game::new(rules, Players::FOUR, seed);
        let rewards = loop {
            let mut slot: Slot = serde_json::from_str(&serde_json::to_string(&env.slot(0)).unwrap()).unwrap();
            slot.play(game.movable().first()).unwrap();
            game.play(game.movable().first()).unwrap();
            assert_eq!((slot.position(), slot.roll()), (game.position(), game.roll()));
            if game.is_over() {
                break slot.rewards();
            }
            env.set_slots([(0, slot)]);
            env.step(&[game.movable().first().unwrap_or(0) as u8]).unwrap();
            game.play(game.movable().first()).unwrap();
            if game.is_over() {
                break env.rewards().row(0).to_vec();
            }
        };
        assert_eq!(rewards, game.rewards());
    }
}

#[test]
fn threads_name_the_first_illegal_game() {
    const GAMES: usize = 70_001;
    let mut env = VectorEnv::without_observations(GAMES, Rules::CLASSIC, Players::TWO, 3.into()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for from in [5, 20_000, 69_950] {
        let first = (from..GAMES).find(|&game| !env.movable(game).is_empty()).unwrap();
        let actions: Vec<u8> = (0..GAMES).map(|game| if game < from { 0 } else { 9 }).collect();
        let refusal = pool.install(|| env.step(&actions));
        assert!(matches!(refusal, Err(VectorError::IllegalAction { game, .. }) if game == first), "{refusal:?}");
    }
}
