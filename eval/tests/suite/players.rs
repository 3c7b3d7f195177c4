//! The table of players, and the tests of their dice.

use crate::common::{assert_coverage, covers, pieces, recorded, share};
use ludo_agents::{Baseline, Chance, Lookahead, Search, Searcher};
use ludo_env::{Game, Players, Position, Record, Roll, Rules, Seed};
use ludo_eval::{Analysis, Dice, Judge, Library, Match, PlayerTotals, Rolls, Silent, analyse};
use rayon::prelude::*;
use std::cell::LazyCell;

fn judge(rules: Rules, players: Players) -> Judge {
    Judge::new(Searcher::new(Library::shipped(rules, players).unwrap(), Lookahead::GREEDY))
}

/// How seat 0's die cheats.
#[derive(Clone, Copy, Debug)]
enum Cheat {
    None,
    /// A six comes in a fifth of the rolls.
    Loaded,
    /// In one roll of twenty it shows the face that suits the side best.
    Obliging,
    /// It rolls one ahead. Where the later roll is three points better it shows that first, so its faces stay fair.
    Reordering,
}

/// A classic game between two Mediums.
fn game_with(cheat: Cheat, judge: &Judge, seed: Seed) -> Record {
    let mut chance = Chance::new(seed);
    let mut medium = Baseline::Medium.spec().instantiate();
    let start = Position::start(Rules::CLASSIC, Players::TWO, chance.below(2) as usize);
    let mut position = start;
    let mut plays = Vec::new();
    let mut kept = Roll::ALL[chance.below(6) as usize];
    while !position.is_over() {
        let fair = Roll::ALL[chance.below(6) as usize];
        let lot = chance.fraction();
        let replies = LazyCell::new(|| Search::new().replies(&**judge.searcher.evaluator(), &position, 0));
        let worth = |roll: Roll| replies[roll.index()].values[0];
        let roll = match cheat {
            _ if position.turn() != 0 => fair,
            Cheat::Loaded if lot < 0.04 => Roll::SIX,
            Cheat::Obliging if lot < 0.05 => {
                Roll::ALL.into_iter().max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap()
            }
            Cheat::Reordering if worth(fair) > worth(kept) + 0.03 => fair,
            Cheat::Reordering => std::mem::replace(&mut kept, fair),
            _ => fair,
        };
        let piece = medium.act(&position, roll, &mut chance).unwrap();
        position = position.options().after(piece, roll).unwrap();
        plays.push((roll, piece));
    }
    let mut game = Game::at_with_rolls(start, plays.iter().map(|&(roll, _)| roll).collect());
    for (_, piece) in plays {
        game.play(piece).unwrap();
    }
    Record::new(vec!["app".to_owned(), "me".to_owned()], game)
}

/// Real games are analysed once, and each simulated file draws its games from those. Each seat's rolls count where it is fair.
fn tests_of_dice(cheat: Cheat, games: u32, seats: usize) -> impl Fn(usize) -> Vec<Dice> {
    let judge = judge(Rules::CLASSIC, Players::TWO);
    let records: Vec<Record> = (0..games).into_par_iter().map(|seed| game_with(cheat, &judge, seed.into())).collect();
    share(&format!("{cheat:?} wins"), records.iter().map(|record| record.game.finishing_order()[0] == 0));
    let sides = |record| analyse(record, &judge, &Silent).sides.into_iter().take(seats);
    let pool: Vec<Rolls> = records.par_iter().flat_map_iter(sides).map(|side| side.rolls).collect();
    move |games_a_file| {
        let mut chance = Chance::new(1.into());
        let file = |_| {
            let mut rolls = Rolls::default();
            (0..games_a_file).for_each(|_| rolls.add(&pool[chance.below(pool.len() as u32) as usize]));
            rolls.test()
        };
        (0..4000).map(file).collect()
    }
}

/// How often the test of faces, that of timing and the two together give a p-value under `level`.
fn alarms(what: &str, tests: &[Dice], level: f64) -> [f64; 3] {
    let p_values = |dice: &Dice| [dice.faces_p_value, dice.timing_p_value, dice.p_value];
    std::array::from_fn(|index| {
        let test = ["faces", "timing", "both"][index];
        share(&format!("{what}, {test} < {level}"), tests.iter().map(|dice| p_values(dice)[index] < level))
    })
}

#[test]
fn fair_dice_are_suspected_as_seldom_as_the_p_values_say() {
    let files_of = tests_of_dice(Cheat::None, 2000, 2);
    for games in [1, 10, 50] {
        let tests = files_of(games);
        let what = format!("fair, {games} games");
        assert!(alarms(&what, &tests, 0.05).iter().all(|rate| (0.03..0.07).contains(rate)));
        assert!(alarms(&what, &tests, 0.01).iter().all(|rate| (0.003..0.02).contains(rate)));
    }
}

#[test]
fn each_cheat_is_caught_by_its_own_test() {
    let power = |cheat: Cheat| {
        let files_of = tests_of_dice(cheat, 1000, 1);
        let [.., fifty] = [1, 10, 50].map(|games| alarms(&format!("{cheat:?}, {games} games"), &files_of(games), 0.01));
        fifty
    };
    let [faces, timing, both] = power(Cheat::Loaded);
    assert!(faces > 0.95 && timing < 0.03 && both > 0.95);
    let [faces, timing, both] = power(Cheat::Reordering);
    assert!(faces < 0.03 && timing > 0.4 && both > 0.3);
    assert!(power(Cheat::Obliging).iter().all(|&caught| caught > 0.4));
}

fn analysed_match(players: Players, games: u64) -> Vec<(Record, Analysis)> {
    let pairing = Match::new(Baseline::Hard.spec(), Baseline::Easy.spec(), pieces(2), players);
    let judge = judge(pieces(2), players);
    let with_analysis = |record: Record| {
        let analysis = analyse(&record, &judge, &Silent);
        (record, analysis)
    };
    recorded(&pairing.games(games).unwrap()).1.into_par_iter().map(with_analysis).collect()
}

fn totals(games: &[(Record, Analysis)]) -> Vec<ludo_eval::PlayerSummary> {
    let mut totals = PlayerTotals::default();
    games.iter().for_each(|(record, analysis)| totals.add(record, analysis));
    totals.summaries()
}

#[test]
fn the_dice_of_a_mirrored_series_are_tested_once() {
    let games = analysed_match(Players::FOUR, 40);
    let players = totals(&games);
    let rolls_of_each_first_game: usize = games.iter().step_by(4).map(|(record, _)| record.game.rolls()).sum();
    assert_eq!(players.iter().map(|player| player.dice.rolls).sum::<u64>(), rolls_of_each_first_game as u64);
    assert_eq!(
        Vec::from_iter(players.iter().map(|player| (&player.totals.agent[..], player.games))),
        [("hard", 40), ("easy", 40)]
    );
    assert_eq!(players[0].wins + players[1].wins, 40);
}

#[test]
fn a_players_intervals_cover() {
    let games = analysed_match(Players::TWO, 12_000);
    let easys =
        |games: &[(Record, Analysis)]| totals(games).into_iter().find(|player| player.totals.agent == "easy").unwrap();
    let truth = easys(&games);
    let files = Vec::from_iter(games.chunks(40).map(easys));
    assert_coverage("wins", files.iter().map(|file| covers(file.interval, truth.win_rate)));
    assert_coverage(
        "loss",
        files.iter().map(|file| covers(file.error_rate_interval.unwrap(), truth.totals.error_rate)),
    );
    assert_coverage("luck", files.iter().map(|file| covers(file.luck_interval.unwrap(), 0.0)));
    assert_eq!(easys(&games[..2]).luck_interval, None);
}
