//! Skill levels, explanations, reviews and time limits.

use ludo_agents::{
    Agent, AgentName, Baseline, Chance, Evaluator, Lookahead, Network, Searcher, Skill, Tag, Values, chance_of_hit,
    moves,
};
use ludo_env::{Game, Move, Players, Ply, Position, Record, RecordError, Roll, Rules};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

fn net(players: Players) -> Arc<Network> {
    Network::from_bytes(&std::fs::read(format!("../checkpoints/classic-{players}.safetensors")).unwrap())
        .unwrap()
        .into()
}

fn at_skill(network: &Arc<Network>, level: i64) -> Searcher {
    Searcher::new(network.clone(), Lookahead::GREEDY.with_skill(Skill::new(level).unwrap()))
}

fn game_of(agent: &mut dyn Agent, players: Players, seed: u32) -> Game {
    let mut game = Game::new(Rules::CLASSIC, players, seed.into());
    let mut chance = Chance::new(seed.into());
    while !game.is_over() {
        game.play(agent.act(game.position(), game.roll(), &mut chance).unwrap()).unwrap();
    }
    game
}

fn choices(players: Players, games: u32) -> Vec<Ply> {
    let mut medium = Baseline::Medium.spec().instantiate();
    let plies = (0..games).flat_map(|seed| Vec::from_iter(game_of(&mut *medium, players, seed).plies()));
    plies.filter(|ply| ply.position.options().choices(ply.roll).len() > 1).collect()
}

fn position(rules: Rules, sides: [[i64; 4]; 2]) -> Position {
    Position::from_steps(rules, &sides, 0, 0).unwrap()
}

fn roll(pips: i64) -> Roll {
    pips.try_into().unwrap()
}

#[test]
fn each_level_loses_less_than_the_one_below() {
    for players in Players::UP_TO_FOUR {
        let network = net(players);
        let plies = choices(players, 4);
        let loss_at = |level| {
            let mut agent = at_skill(&network, level);
            let expected_loss = |ply: &Ply| {
                let policy = agent.policy(&ply.position, ply.roll).unwrap();
                assert!((policy.iter().sum::<f64>() - 1.0).abs() < 1e-9);
                let moves = agent.explain(&ply.position, ply.roll);
                moves.iter().map(|explained| policy[explained.piece] * f64::from(explained.lost)).sum::<f64>()
            };
            plies.iter().map(expected_loss).sum::<f64>()
        };
        let losses = Vec::from_iter((1..=10).map(loss_at));
        assert!(losses.is_sorted_by(|weaker, stronger| weaker > stronger) && losses[9] == 0.0, "{losses:?}");
    }
}

/// The share of the captures and escapes worth over three points at `@3` that `agent` passes over.
fn passed_over(agent: &mut dyn Agent, network: &Arc<Network>, plies: &[Ply]) -> f64 {
    let mut judge = Searcher::new(network.clone(), Lookahead::DEFAULT);
    let mut chances_to_miss = Vec::new();
    for Ply { position, roll, .. } in plies {
        let is_obvious = |played: &Move| played.captures().next().is_some() || moves::escapes(position, played);
        let obvious = Vec::from_iter(position.options().moves(*roll).filter(is_obvious).map(|played| played.piece));
        let judged = if obvious.is_empty() { Vec::new() } else { judge.explain(position, *roll) };
        let blunders = Vec::from_iter(judged.iter().filter(|explained| explained.lost > 0.03));
        if !blunders.is_empty() && judged.iter().any(|best| best.lost == 0.0 && obvious.contains(&best.piece)) {
            let policy = agent.policy(position, *roll).unwrap();
            chances_to_miss.push(blunders.iter().map(|explained| policy[explained.piece]).sum::<f64>());
        }
    }
    assert!(chances_to_miss.len() > 100);
    chances_to_miss.iter().sum::<f64>() / chances_to_miss.len() as f64
}

#[test]
fn the_weakest_level_sees_the_captures_and_escapes_that_easy_misses() {
    for players in Players::UP_TO_FOUR {
        let network = net(players);
        let plies = choices(players, 30);
        assert!(passed_over(&mut at_skill(&network, 1), &network, &plies) < 0.02);
        assert!(passed_over(&mut *Baseline::Easy.spec().instantiate(), &network, &plies) > 0.05);
    }
}

#[test]
fn a_level_draws_its_moves_as_its_policy_says() {
    let mut agent = at_skill(&net(Players::TWO), 2);
    let quiet = position(Rules::CLASSIC, [[-1, 3, 15, 44], [-1, -1, 53, 56]]);
    let policy = agent.policy(&quiet, Roll::SIX).unwrap();
    let mut chance = Chance::new(1.into());
    let drawn = Vec::from_iter((0..4000).map(|_| agent.choose(&quiet, Roll::SIX, &mut chance).unwrap()));
    for (piece, likelihood) in policy.into_iter().enumerate() {
        let share = drawn.iter().filter(|&&other| other == piece).count() as f64 / 4000.0;
        assert!(likelihood > 0.05 && (share - likelihood).abs() < 0.03, "{policy:?}");
    }
}

#[test]
fn a_skill_is_part_of_a_name() {
    let search =
        |name: &str| name.parse::<AgentName>().map(|name| format!("{} {}", name.base(), name.lookahead().unwrap()));
    assert_eq!(search("NET:Skill=4").unwrap(), "net @1:skill=4");
    assert_eq!(search("net:skill=10").unwrap(), "net @3");
    assert_eq!(search("runs/a#500:skill=1").unwrap(), "runs/a#500 @1:skill=1");
    assert_eq!(search("net@2:ms=5:skill=9").unwrap(), "net @2:ms=5:skill=9");
    for (name, cause) in [
        ("net:skill=0", "1 to 10"),
        ("net:skill=11", "1 to 10"),
        ("net:skill", "cannot read"),
        ("net:skill=2:skill=3", "cannot read"),
        ("expert:skill=3", "needs win chances"),
        ("expert@2:skill=3", "needs win chances"),
        ("medium:skill=3", "needs win chances"),
    ] {
        assert!(search(name).unwrap_err().to_string().contains(cause), "{name}");
    }
}

#[test]
fn each_tag_is_on_the_move_that_earns_it() {
    use Tag::*;
    let mut judge = Searcher::new(net(Players::TWO), Lookahead::GREEDY);
    let far = [53, 56, 56, 56];
    let behind_step_28 = [0, 56, 56, 56];
    let rebounding = Rules::CLASSIC.with_blocks(ludo_env::Blocks::Rebound);
    let cases: [(Rules, _, _, i64, &[Tag]); 11] = [
        (Rules::CLASSIC, [34, 56, 56, 56], [10, 56, 56, 56], 2, &[Captures]),
        (Rules::CLASSIC, [29, 56, 56, 56], behind_step_28, 5, &[Escapes]),
        (Rules::CLASSIC, [27, 56, 56, 56], behind_step_28, 2, &[]),
        (Rules::CLASSIC, [24, 56, 56, 56], behind_step_28, 4, &[WalksIntoDanger]),
        (Rules::CLASSIC, [-1, 56, 56, 56], far, 6, &[Enters]),
        (Rules::STARS, [30, 56, 56, 56], behind_step_28, 4, &[Escapes, ReachesSafety]),
        (Rules::CLASSIC, [3, 5, 56, 56], far, 2, &[MakesBlock]),
        (Rules::CLASSIC, [5, 5, 56, 56], far, 2, &[BreaksBlock]),
        (Rules::CLASSIC, [50, 5, 56, 56], far, 6, &[ReachesSafety, ReachesHome]),
        (Rules::CLASSIC, [54, 56, 56, 56], far, 2, &[ReachesHome, Finishes]),
        (rebounding, [28, 56, 56, 56], [0, 4, 4, 56], 2, &[Rebounds]),
    ];
    for (rules, own, other, pips, tags) in cases {
        assert_eq!(judge.explain(&position(rules, [own, other]), roll(pips))[0].tags, tags, "{own:?} with a {pips}");
    }

    let partner_plays_on = [[54, 56, 56, 56], [-1; 4], [-1; 4], [-1; 4]];
    let teams = Position::from_steps(Rules::CLASSIC.with_teams(true), &partner_plays_on, 0, 0).unwrap();
    let mut judge = Searcher::new(net(Players::FOUR), Lookahead::GREEDY);
    assert_eq!(judge.explain(&teams, roll(2))[0].tags, [ReachesHome, Finishes]);
}

#[test]
fn the_chance_of_a_hit_follows_further_rolls() {
    let in_216ths = |rules, own, other| (216.0 * chance_of_hit(&position(rules, [own, other]), 0, 0)).round();
    // A six and then a two.
    assert_eq!(in_216ths(Rules::CLASSIC, [34, 56, 56, 56], [0, 56, 56, 56]), 6.0);
    // A two at once, or after one or two sixes that another piece plays.
    assert_eq!(in_216ths(Rules::CLASSIC, [28, 56, 56, 56], [0, 20, 56, 56]), 36.0 + 6.0 + 1.0);
    assert_eq!(in_216ths(Rules::STARS, [34, 56, 56, 56], [6, 56, 56, 56]), 0.0);
    // Three tries for the six that enters onto it.
    assert_eq!(in_216ths(Rules::GERMAN, [20, -1, -1, -1], [-1; 4]), 216.0 - 125.0);
}

#[test]
fn a_review_finds_the_one_mistake_and_its_sums_add_up() {
    let network = net(Players::TWO);
    let mut judge = Searcher::new(network.clone(), Lookahead::GREEDY);
    let mut game = Game::new(Rules::CLASSIC, Players::TWO, 5.into());
    let first_chance = judge.evaluate(game.position())[0];
    let mut blunder = None;
    while !game.is_over() {
        let moves = judge.explain(game.position(), game.roll());
        let bad = moves.iter().find(|explained| explained.lost > 0.03 && blunder.is_none());
        blunder = blunder.or(bad.map(|bad| (game.rolls(), game.position().turn(), bad.lost)));
        game.play(bad.map(|bad| bad.piece).or(judge.best_piece(game.position(), game.roll()))).unwrap();
    }
    let (number, seat, lost) = blunder.unwrap();
    let review = judge.review(&game);
    assert_eq!(Vec::from_iter(review.mistakes.iter().map(|found| (found.number, found.lost))), [(number, lost)]);
    assert!(review.sides[seat].accuracy < 1.0 && review.sides[1 - seat].accuracy == 1.0);
    // What is left of the result is the network's own error.
    let by_play = review.sides[1].lost - review.sides[0].lost;
    let result = f32::from(game.finishing_order() == [0]);
    assert!((first_chance + review.sides[0].luck + by_play - result).abs() < 0.12);
}

#[test]
fn a_record_without_a_seed_keeps_its_dice_and_is_still_checked() {
    let game = game_of(&mut *Baseline::Medium.spec().instantiate(), Players::THREE, 9);
    let mut line: Value = serde_json::from_str(&Record::new(vec![String::new(); 3], game.clone()).to_line()).unwrap();
    line.as_object_mut().unwrap().remove("seed");
    let read = Record::from_line(&line.to_string()).unwrap();
    assert!(!read.game.has_seed() && read.game.plies().eq(game.plies()));
    assert_eq!(serde_json::from_str::<Value>(&read.to_line()).unwrap(), line);
    assert_eq!(read.game.after_rolls(40).roll(), game.after_rolls(40).roll());

    let changed = |key: &str, value: Value| {
        let mut line = line.clone();
        *line.pointer_mut(key).unwrap() = value;
        Record::from_line(&line.to_string()).map(drop)
    };
    let first_move = game.history().position(|piece| piece.is_some()).unwrap();
    assert!(matches!(changed(&format!("/rolls/{first_move}"), json!(5)), Err(RecordError::Move { .. })));
    assert!(matches!(changed("/starter", json!(3)), Err(RecordError::Starter { .. })));
    assert_eq!(changed("/finishing_order", json!([])), Err(RecordError::Check("finishing_order")));
    assert_eq!(changed("/final", Value::Null), Ok(()));
}

/// Each position takes a microsecond of a clock of the test's own.
struct Slow;

static MICROSECONDS: AtomicU64 = AtomicU64::new(0);

impl Evaluator for Slow {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        MICROSECONDS.fetch_add(positions.len() as u64, Relaxed);
        values.fill([0.0; _]);
    }
}

#[test]
fn a_search_looks_at_the_clock_every_few_positions() {
    ludo_agents::set_clock(|| Duration::from_micros(MICROSECONDS.load(Relaxed)));
    let lookahead = Lookahead::new(6).unwrap().with_time_limit(Duration::from_millis(3)).unwrap();
    let mut searcher = Searcher::new(Arc::new(Slow), lookahead);
    let mut spend = |ply: &Ply| {
        let before = MICROSECONDS.load(Relaxed);
        assert!(searcher.best_piece(&ply.position, ply.roll).is_some());
        MICROSECONDS.load(Relaxed) - before
    };
    let longest = choices(Players::FOUR, 1).iter().map(&mut spend).max().unwrap();
    assert!((3000..3250).contains(&longest), "{longest}");
}
