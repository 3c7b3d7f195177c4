//! The figures of a study of rules, beside solved games and long counts.

use crate::common::{assert_coverage, covers, pieces, recorded, share};
use ludo_agents::{Baseline, Search};
use ludo_env::{Players, Position, Record, Rules};
use ludo_eval::statistics::margin;
use ludo_eval::{Length, Library, Match, RuleFigures, RuleReport, RuleStudy, Silent, Solution};

fn study(rules: Rules, vs: Option<Rules>, players: Players, games: Option<u64>, seed: u32) -> RuleReport {
    let mut study = RuleStudy::new(rules);
    study.vs = vs;
    study.players = Some(players);
    study.games = games;
    study.seed = seed.into();
    study.run(&Library::new(&Silent)).unwrap()
}

fn mediums(rules: Rules, players: Players) -> Match {
    Match::new(Baseline::Medium.spec(), Baseline::Medium.spec(), rules, players).unmirrored()
}

/// With one piece there is no choice, so Medium plays perfectly.
#[test]
fn the_starters_interval_covers_the_solved_value() {
    let one_piece = |rules: Rules| rules.with_pieces(1).unwrap();
    for rules in [Rules::CLASSIC, Rules::GERMAN, Rules::SPRINT].map(one_piece) {
        let solution = Solution::solve(rules, Players::TWO, &Silent).unwrap();
        let truth = f64::from(Search::new().evaluate(&solution, &Position::start(rules, Players::TWO, 0), 0)[0]);
        let interval = |games, seed| study(rules, None, Players::TWO, games, seed).first.starter.interval;
        assert_coverage(
            &format!("the starter, {rules}"),
            (0..300).map(|seed| covers(interval(Some(200), seed), truth)),
        );
        let usual = interval(None, 0);
        assert!(usual[1] - usual[0] <= 0.004 && (usual[0] + 0.002 - truth).abs() < 0.005, "{usual:?} and {truth}");
        assert!(!covers(usual, 0.5));
    }
}

#[test]
fn the_starters_rate_is_that_of_a_plain_count_however_the_sides_sit() {
    let games = [
        (pieces(1), Players::THREE),
        (pieces(1).with_teams(true), Players::FOUR),
        (Rules::PARCHIS.with_pieces(1).unwrap().with_adjacent(true), Players::TWO),
    ];
    for (rules, players) in games {
        let counted = mediums(rules, players).games(400_000).unwrap().play(&Silent).unwrap().win_rate_by_start[0];
        let found = study(rules, None, players, Some(20_000), 0).first;
        let (rate, even) = (found.starter.win_rate, found.even_share);
        assert!((rate - counted).abs() < 0.004 && rate - even > 0.002, "{rules}: {rate} and {counted}");
    }
}

#[test]
fn the_figures_are_those_of_recorded_games_and_their_intervals_cover() {
    let (rules, other) = (pieces(2), pieces(2).with_free_entry(true));
    let truth = study(rules, Some(other), Players::TWO, Some(100_000), 1000);
    let (_, records) = recorded(&mediums(rules, Players::TWO).games(4000).unwrap());
    let plies = Vec::from_iter(records.iter().flat_map(|record: &Record| record.game.plies()));
    let choices = plies.iter().filter(|ply| ply.position.options().choices(ply.roll).len() > 1).count() as f64;
    let played = plies.iter().filter_map(|ply| ply.position.options().play(ply.piece?, ply.roll).ok());
    let captures = played.map(|played| played.captures().count()).sum::<usize>() as f64;
    let short_games =
        records.iter().filter(|record| record.game.rolls() as u32 <= truth.first.rolls.p10).count() as f64;
    for (found, counted) in [
        (truth.first.rolls.mean, plies.len() as f64 / 4000.0),
        (truth.first.choices, choices / plies.len() as f64),
        (truth.first.captures, captures / 4000.0),
        (0.9, 1.0 - short_games / 4000.0),
    ] {
        assert!((found / counted - 1.0).abs() < 0.05, "{found} and {counted}");
    }

    let reports = Vec::from_iter((0..300).map(|seed| study(rules, Some(other), Players::TWO, Some(100), seed)));
    let check = |what: &str, figure: &dyn Fn(&RuleReport) -> (f64, [f64; 2])| {
        assert_coverage(what, reports.iter().map(|report| covers(figure(report).1, figure(&truth).0)));
    };
    let skill = |of: &RuleFigures| of.skill.as_ref().map(|skill| (skill.win_rate, skill.interval)).unwrap();
    check("rolls", &|report| (report.first.rolls.mean, report.first.rolls.interval));
    // Lengths are whole numbers, and an interval includes its ends, so these cover more often.
    for index in 0..3 {
        let percentile =
            |of: &Length| [(of.p10, of.p10_interval), (of.p50, of.p50_interval), (of.p90, of.p90_interval)][index];
        let (true_rolls, _) = percentile(&truth.first.rolls);
        let intervals = reports.iter().map(|report| percentile(&report.first.rolls).1);
        let coverage =
            share(&format!("percentile {index}"), intervals.map(|[low, high]| (low..=high).contains(&true_rolls)));
        assert!((0.94..1.0).contains(&coverage));
    }
    check("choices", &|report| (report.first.choices, report.first.choices_interval));
    check("captures", &|report| (report.first.captures, report.first.captures_interval));
    check("skill", &|report| skill(&report.first));
    for index in 0..5 {
        check(&format!("change {index}"), &|report| {
            let by = report.changes.unwrap();
            let change = [by.rolls, by.choices, by.captures, by.starter, by.skill.unwrap()][index];
            (change.difference, change.interval)
        });
    }
    let shorter = truth.changes.unwrap().rolls;
    assert!(shorter.difference + margin(shorter.difference, shorter.interval) < -5.0);
}
