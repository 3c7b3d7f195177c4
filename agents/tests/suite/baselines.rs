//! How each baseline picks. A baseline never changes its play, so whole games are pinned too.

use ludo_agents::{Baseline, Chance};
use ludo_env::{Game, Players, Position, Record, Roll, RuleOption, Rules};

fn policy(baseline: Baseline, rules: Rules, sides: [[i64; 4]; 2], roll: i64) -> [f64; 4] {
    let position = Position::from_steps(rules, &sides, 0, 0).unwrap();
    baseline.spec().instantiate().policy(&position, Roll::try_from(roll).unwrap()).unwrap()
}

#[test]
fn each_preference_decides_in_its_order() {
    use Baseline::*;
    // With a six, piece 0 enters, 1 captures at 40, 2 is in danger, and 3 turns into the column.
    let busy = [[-1, 8, 30, 47], [40, 2, -1, -1]];
    // The same without a capture.
    let quiet = [[-1, 9, 30, 47], [56, 2, -1, -1]];
    // With a three, piece 0 captures at 45 and piece 1 at 3.
    let two_victims = [[16, 26, 50, 53], [45, 3, -1, -1]];
    for (baseline, sides, roll, piece) in [
        (Beginner, busy, 6, 0),
        (Medium, busy, 6, 1),
        (Medium, quiet, 6, 0),
        (Medium, quiet, 1, 3),
        (Medium, two_victims, 3, 0),
        (Aggressive, two_victims, 3, 1),
        (Cautious, two_victims, 3, 3),
        (Cautious, busy, 6, 1),
        (Cautious, quiet, 6, 3),
        (Cautious, quiet, 1, 2),
        (Homeward, busy, 6, 0),
        (Homeward, two_victims, 3, 3),
        (Fast, busy, 6, 3),
        (Defensive, busy, 6, 2),
        (Mixed, busy, 6, 2),
        (Weighted, busy, 6, 1),
        (Weighted, quiet, 6, 0),
    ] {
        assert_eq!(
            policy(baseline, Rules::CLASSIC, sides, roll)[piece],
            1.0,
            "{baseline:?} in {sides:?} with a {roll}"
        );
    }
    assert_eq!(policy(Easy, Rules::CLASSIC, busy, 6), [0.5, 0.5, 0.0, 0.0]);
    assert_eq!(policy(Random, Rules::CLASSIC, busy, 6), [0.25; 4]);
    assert_eq!(policy(Aggressive, Rules::CLASSIC, quiet, 6), [0.25; 4]);
    assert_eq!(policy(Weighted, Rules::STARS, [[5, 30, 56, 56], [-1; 4]], 3)[0], 1.0);
}

#[test]
fn agents_choose_as_their_policies_say() {
    let position = Position::from_steps(Rules::CLASSIC, &[[3, 9, 30, 40], [2, 12, -1, -1]], 0, 0).unwrap();
    for &(name, baseline) in Baseline::NAMES.iter().filter(|(name, _)| *name != "hint") {
        let (mut agent, mut chance, mut counts) = (baseline.spec().instantiate(), Chance::new(1.into()), [0.0; 4]);
        (0..4000).for_each(|_| counts[agent.choose(&position, Roll::ALL[0], &mut chance).unwrap()] += 1.0 / 4000.0);
        let policy = agent.policy(&position, Roll::ALL[0]).unwrap();
        assert!(
            counts.iter().zip(policy).all(|(share, chance)| (share - chance).abs() < 0.025),
            "{name}: {counts:?} against {policy:?}"
        );
    }
}

/// Three presets, and seven standard rule sets that are read from the digits of a number.
fn pinned_rules() -> impl Iterator<Item = Rules> {
    let numbered = |number: i64| {
        let mut settings = vec![4 - number % 4, number / 256 % 3, number / 768];
        settings.extend((2..8).map(|bit| number >> bit & 1));
        RuleOption::ALL
            .iter()
            .zip(settings)
            .fold(Rules::CLASSIC, |rules, (option, setting)| option.set(rules, setting).unwrap())
    };
    [Rules::CLASSIC, Rules::STARS, Rules::CASUAL].into_iter().chain((0..=3000).step_by(500).map(numbered))
}

/// Outside standard rules the score has other terms, and no plain twin to be held to.
#[test]
fn expert_makes_its_recorded_moves_under_the_other_rules() {
    let mut expert = Baseline::Expert.spec().instantiate();
    for line in include_str!("../fixtures/expert-games-v1.jsonl").lines() {
        let Record { agents, game, .. } = Record::from_line(line).unwrap();
        assert!(!game.position().rules().is_standard());
        for ply in game.plies().filter(|ply| agents[ply.position.turn()] == "expert") {
            assert_eq!(expert.act(&ply.position, ply.roll, &mut Chance::new(0.into())).unwrap(), ply.piece, "{ply:?}");
        }
    }
}

#[test]
fn no_baseline_has_changed_its_play() {
    let fingerprint = |baseline: Baseline| {
        let (mut agent, mut chance, mut moves) = (baseline.spec().instantiate(), Chance::new(1.into()), Vec::new());
        let mut random = Baseline::Random.spec().instantiate();
        for (index, rules) in pinned_rules().enumerate() {
            let mut game = Game::new(rules, Players::ALL[(index + 2) % 3], (index as u32).into());
            while !game.is_over() {
                // Left to itself, a bot that runs one piece at a time would hardly meet a choice.
                let mover = if game.rolls().is_multiple_of(3) { &mut random } else { &mut agent };
                game.play(mover.act(game.position(), game.roll(), &mut chance).unwrap()).unwrap();
            }
            moves.extend(game.history().map(|piece| piece.map_or(4, |piece| piece as u8)));
        }
        format!("{} {} {:08x}\n", baseline.name(), moves.len(), crc32fast::hash(&moves))
    };
    assert_eq!(
        String::from_iter(Baseline::NAMES.iter().map(|&(_, baseline)| fingerprint(baseline))),
        include_str!("../fixtures/baselines-v1.txt")
    );
}
