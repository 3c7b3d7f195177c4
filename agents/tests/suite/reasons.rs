//! The reasons of a hint: each is true, and nearly every mistake has one.

use crate::common::{any_game, random_game};
use ludo_agents::{
    Baseline, Chance, Evaluator, Explanation, Lookahead, Network, Reason, ReasonKind, Searcher, Values, give_reasons,
    shipped,
};
use ludo_env::board::YARD;
use ludo_env::{Blocks, Game, Move, Players, Position, Roll, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;

/// The chance of a move that `is_wanted` in the turn that begins with `position`, over so many rolls.
fn chance_of(position: &Position, is_wanted: &dyn Fn(&Move) -> bool, rolls: usize) -> f32 {
    let mut total = 0.0;
    for roll in position.rolls() {
        let moves = Vec::from_iter(position.options().moves(roll));
        let afters = moves.iter().map(|played| played.position).chain(position.options().pass(roll));
        let again = afters.filter(|after| rolls > 1 && after.turn() == position.turn() && !after.is_over());
        total += match moves.iter().any(is_wanted) {
            true => 1.0,
            false => again.map(|after| chance_of(&after, is_wanted, rolls - 1)).fold(0.0, f32::max),
        };
    }
    total / 6.0
}

fn everyone(position: &Position) -> Vec<(usize, i8)> {
    let seats = 0..position.players().count();
    seats.flat_map(|seat| position.pieces(seat).iter().map(move |&step| (seat, step))).collect()
}

/// Whether a walk of at most twelve squares, which does not cross the hunter's start, leads from one piece to the other.
fn is_near_behind(position: &Position, hunter: (usize, i8), prey: (usize, i8)) -> bool {
    let layout = position.layout();
    let squares = position.squares();
    let lap = (0..=squares.last_track_step).chain(squares.first_step..YARD);
    let mut ahead = lap.skip_while(|&step| step != hunter.1).skip(1).take(12);
    let is_enemy = !position.rules().are_allies(hunter.0, prey.0);
    is_enemy && ahead.any(|step| layout.square(hunter.0, step) == layout.square(prey.0, prey.1))
}

fn is_paired(position: &Position, seat: usize, step: i8) -> bool {
    let square = |(seat, step)| position.layout().square(seat, step);
    let is_with_it = |&other: &(usize, i8)| {
        position.rules().are_allies(other.0, seat) && square(other).is_some() && square(other) == square((seat, step))
    };
    let has_blocks = position.rules().has_blocks_on(&position.squares(), step);
    has_blocks && everyone(position).into_iter().filter(is_with_it).count() > 1
}

fn is_open(position: &Position, seat: usize, step: i8) -> bool {
    let squares = position.squares();
    let is_protected = is_paired(position, seat, step) && position.rules().pairs() != Blocks::None;
    squares.on_track(step) && !squares.is_safe(step) && !squares.is_shelter(step) && !is_protected
}

fn danger(position: &Position, seat: usize, piece: usize) -> f32 {
    let hits = |reply: &Move| reply.position.pieces(seat)[piece] == YARD && position.pieces(seat)[piece] != YARD;
    let enemies = (0..position.players().count()).filter(|&enemy| !position.rules().are_allies(enemy, seat));
    let turns = enemies.filter_map(|enemy| position.with_turn(enemy, 0).ok());
    1.0 - turns.map(|turn| 1.0 - chance_of(&turn, &hits, 3)).product::<f32>()
}

fn chasers(position: &Position, seat: usize, step: i8) -> usize {
    let behind = everyone(position).into_iter().filter(|&enemy| is_near_behind(position, enemy, (seat, step)));
    if is_open(position, seat, step) { behind.count() } else { 0 }
}

/// What a reason counts, worked out square by square, and whether more of it is better.
fn recount(before: &Position, played: &Move, reason: &Reason) -> (f32, bool) {
    use ReasonKind::*;
    let Move { seat, position: after, .. } = played;
    let squares = before.squares();
    let own = after.pieces(*seat);
    let piece = reason.piece.unwrap_or(0);
    let pieces_that = |holds: &dyn Fn(i8) -> bool| own.iter().filter(|&&step| holds(step)).count() as f32;
    let turn_of = |seat| after.with_turn(seat, 0).ok();
    let along = |step: i8| f32::from(if step < YARD { step + 1 } else { step });
    let value = match reason.kind {
        Finish => f32::from(own.iter().all(|&step| step >= squares.goal)),
        Capture => {
            let changes = everyone(before).into_iter().zip(everyone(after));
            changes.filter(|(old, new)| old.0 != *seat && old != new).map(|(old, _)| f32::from(old.1.max(0) + 1)).sum()
        }
        Rebound => f32::from(own[played.piece] == YARD),
        Danger => danger(after, *seat, piece),
        ExtraRoll => f32::from(after.turn() == before.turn()),
        Entry => pieces_that(&|step| step != YARD),
        Home => pieces_that(&|step| step >= squares.goal),
        Column => pieces_that(&|step| step != YARD && after.layout().square(*seat, step).is_none()),
        Shelter => f32::from(!is_open(after, *seat, own[piece])),
        Chasers => chasers(after, *seat, own[piece]) as f32,
        Block => pieces_that(&|step| is_paired(after, *seat, step) && !squares.is_shelter(step)),
        Threat => chance_of(&turn_of(before.turn()).unwrap(), &|reply| reply.captures().count() > 0, 3),
        Targets => {
            let is_chased = |&prey: &_| own.iter().any(|&step| is_near_behind(after, (*seat, step), prey));
            everyone(after).into_iter().filter(is_chased).count() as f32
        }
        Ground => along(played.to) - along(played.from),
        Faces => {
            let turn = turn_of(before.turn()).unwrap();
            Roll::ALL.into_iter().filter(|&roll| turn.options().moves(roll).count() > 0).count() as f32
        }
        SpareRoll => f32::from(played.from != YARD && before.layout().square(*seat, played.from).is_none()),
        Lead | Rear => played.from.max(0).into(),
        other => panic!("{other:?} has no check"),
    };
    (value, ![Rebound, Danger, Chasers, SpareRoll, Rear].contains(&reason.kind))
}

fn is_true(position: &Position, roll: Roll, explained: &Explanation, reason: &Reason) -> bool {
    let count = |piece| recount(position, &position.options().play(piece, roll).unwrap(), reason);
    let (value, is_more_better) = count(explained.piece);
    let (other_value, _) = count(explained.compared_with.unwrap());
    let side = position.moving_side();
    let further = if value > other_value { explained.piece } else { explained.compared_with.unwrap() };
    let is_chased =
        chasers(position, side, position.pieces(side)[further]) > 0 || danger(position, side, further) > 0.0;
    let has_its_premise = reason.kind != if is_chased { ReasonKind::Rear } else { ReasonKind::Lead };
    let speaks_for_it = (value > other_value) == is_more_better;
    let figures = reason.words.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    let scale = if reason.words.contains('%') { 100.0 } else { 1.0 };
    let is_quoted = |figure: f32| [value, other_value].iter().any(|count| (scale * count - figure).abs() < 0.51);
    (value - reason.value).abs() < 1e-4
        && (other_value - reason.other_value).abs() < 1e-4
        && value != other_value
        && has_its_premise
        && speaks_for_it == (explained.lost == 0.0)
        && figures.into_iter().all(is_quoted)
}

fn net(rules: Rules, players: Players, depth: usize) -> Searcher {
    let name = shipped::for_game(rules, players).unwrap();
    let network = Network::from_bytes(&std::fs::read(format!("../checkpoints/{name}.safetensors")).unwrap()).unwrap();
    Searcher::new(std::sync::Arc::new(network), Lookahead::new(depth).unwrap())
}

/// Piece 0 can leave the ring. Moving piece 1 leaves it three ahead of an enemy.
fn missed_escape() -> (Position, Roll, Vec<Explanation>) {
    let position = Position::from_steps(Rules::CLASSIC, &[[48, 5, 56, 56], [19, 56, 56, -1]], 0, 0).unwrap();
    let roll = Roll::ALL[3];
    (position, roll, net(Rules::CLASSIC, Players::TWO, 1).explain(&position, roll))
}

#[test]
fn the_risk_to_a_piece_left_behind_is_told() {
    let (_, _, moves) = missed_escape();
    assert_eq!((moves[0].lost, moves[0].compared_with, moves[1].compared_with), (0.0, Some(1), Some(0)));
    let reason = &moves[1].reasons[0];
    assert_eq!((reason.kind, reason.piece), (ReasonKind::Danger, Some(0)));
    assert_eq!(
        reason.words,
        "leaves another piece behind with a chance of 20% of being captured, against 0% after the best move"
    );
}

#[test]
fn the_check_rejects_a_false_reason() {
    let (position, roll, moves) = missed_escape();
    let passes_with = |change: &dyn Fn(&mut Explanation)| {
        let mut explained = moves[1].clone();
        change(&mut explained);
        is_true(&position, roll, &explained, &explained.reasons[0])
    };
    assert!(passes_with(&|_| {}));
    assert!(!passes_with(&|explained| explained.reasons[0].value += 0.03));
    assert!(!passes_with(&|explained| explained.reasons[0].piece = Some(1)));
    assert!(!passes_with(&|explained| explained.reasons[0].words = "has a chance of 50%".to_owned()));
    assert!(!passes_with(&|explained| explained.lost = 0.0));
}

/// It finds all positions alike.
struct Even;

impl Evaluator for Even {
    fn evaluate(&self, _: &[Position], values: &mut [Values]) {
        values.fill([0.5; _]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each move in turn is declared the best, so that every comparison is made in both directions.
    #[test]
    fn every_reason_is_true_under_any_rules((rules, players, seed) in any_game()) {
        let mut judge = Searcher::new(std::sync::Arc::new(Even), Lookahead::GREEDY);
        let moments = random_game(rules, players, seed);
        let choices = moments.iter().filter(|(position, roll)| position.options().choices(*roll).len() > 1);
        for (position, roll) in choices.step_by(moments.len() / 100 + 1) {
            let mut moves = judge.explain(position, *roll);
            for best in 0..moves.len() {
                let from = moves[best].from;
                moves.iter_mut().for_each(|explained| explained.lost = f32::from(explained.from != from));
                give_reasons(position, *roll, &mut moves);
                for explained in &moves {
                    for reason in &explained.reasons {
                        let piece = explained.piece;
                        prop_assert!(is_true(position, *roll, explained, reason), "{position:?} {roll} {piece} {reason:?}");
                    }
                }
            }
        }
    }
}

/// With `--nocapture` it prints the figures of docs/opponent.md.
#[test]
fn nine_in_ten_mistakes_between_baselines_get_a_reason() {
    let levels = [Baseline::Medium, Baseline::Easy, Baseline::Hard, Baseline::Beginner];
    let games = Rules::PRESETS.iter().flat_map(|&(_, rules)| [(rules, Players::TWO, 12), (rules, Players::FOUR, 2)]);
    let mut first_reasons = BTreeMap::<String, u32>::new();
    let mut mistakes = 0;
    let mut reversed = 0;
    for (rules, players, count) in games.chain([(Rules::MOBILE.with_teams(true), Players::FOUR, 2)]) {
        let mut judge = net(rules, players, 3);
        for seed in 0..count {
            let mut game = Game::new(rules, players, (2027 + seed).into());
            let mut chance = Chance::new(seed.into());
            let mut agents = [0, 1, 2, 3].map(|seat| levels[(seat + seed as usize) % 4].spec().instantiate());
            while !game.is_over() {
                let (position, roll) = (*game.position(), game.roll());
                let piece = agents[position.turn()].act(&position, roll, &mut chance).unwrap();
                game.play(piece).unwrap();
                if position.options().choices(roll).len() < 2 {
                    continue;
                }
                let mut moves = judge.explain(&position, roll);
                let Some(played) = moves.iter().find(|played| Some(played.piece) == piece && played.lost > 0.01) else {
                    continue;
                };
                mistakes += 1;
                assert!(played.reasons.iter().all(|reason| is_true(&position, roll, played, reason)));
                let first = played.reasons.first().map_or("none".to_owned(), |reason| format!("{:?}", reason.kind));
                *first_reasons.entry(first).or_default() += 1;
                // The control: would the best move get a reason too, if the mistake were declared the best?
                let best = played.compared_with;
                moves.iter_mut().for_each(|other| other.lost = f32::from(Some(other.piece) != piece));
                give_reasons(&position, roll, &mut moves);
                reversed += moves.iter().filter(|other| Some(other.piece) == best && !other.reasons.is_empty()).count();
            }
        }
    }
    println!("{mistakes} mistakes; first reasons: {first_reasons:?}; reasons the other way round: {reversed}");
    assert!(mistakes > 1000 && 10 * first_reasons.get("none").unwrap_or(&0) < mistakes);
}
