//! Known answers, and simulations that show the statistics keep their promises.

use ludo_agents::{Baseline, Chance, Evaluator, Values};
use ludo_env::{Players, Position, Rules};
use ludo_eval::statistics::{Sample, win_rate};
use ludo_eval::{Library, Match, Silent, Sprt, Tally, Verdict};
use rayon::prelude::*;
use std::sync::Arc;

fn usual_test(players: Players) -> Sprt {
    Sprt::new(Sprt::usual_rates(players), 0.05, 0.05).unwrap()
}

#[test]
fn the_known_answers_come_out() {
    let llr = |counts: &[u64], bounds: [f64; 2]| {
        Sprt::new(bounds.map(|elo| win_rate(elo, 1)), 0.05, 0.05).unwrap().on_counts(counts).llr
    };
    assert!((llr(&[223, 9863, 21279, 10037, 246], [0.5, 2.5]) + 3.07).abs() < 0.005);
    assert!((llr(&[871, 26175, 55983, 26678, 821], [0.0, 2.0]) + 4.98).abs() < 0.005);
    let (elo, margin) = Sample::from_counts(&[34, 54, 63, 64, 75]).elo(1).unwrap();
    assert!((elo - 55.58).abs() < 0.005 && (margin - 27.65).abs() < 0.005, "{elo} {margin}");
}

#[test]
fn a_sweep_or_a_mirror_match_gets_a_sensible_answer() {
    for (counts, verdict) in [
        ([0, 0, 200], Verdict::Better),
        ([200, 0, 0], Verdict::NotBetter),
        ([0, 200, 0], Verdict::NotBetter),
        ([0, 0, 1], Verdict::Undecided),
        ([0; 3], Verdict::Undecided),
    ] {
        let (test, sample) = (usual_test(Players::TWO).on_counts(&counts), Sample::from_counts(&counts));
        assert!(test.llr.is_finite() && test.verdict == verdict, "{counts:?}: {test:?}");
        for [low, high] in [sample.interval(), sample.narrow_interval()] {
            assert!(
                0.0 <= low && low <= sample.mean() && sample.mean() <= high && high <= 1.0 && high - low > 0.01,
                "{counts:?}"
            );
        }
        assert_eq!(sample.elo(1), None);
    }
    let mirror = Match::new(Baseline::Medium.spec(), Baseline::Medium.spec(), Rules::CLASSIC, Players::FOUR);
    let report = mirror.games(100_000).unwrap().sprt(usual_test(Players::FOUR)).play(&Silent).unwrap();
    assert!(
        report.games < 2000
            && report.win_rate == 0.25
            && report.sprt.unwrap().verdict == Verdict::NotBetter
            && !report.interrupted
    );
}

#[test]
fn the_sequential_test_errs_as_often_as_it_says() {
    let (test, mut chance) = (Sprt::new([0.5, 0.55], 0.05, 0.05).unwrap(), Chance::new(1.into()));
    for (rate, wrong) in [(0.5, Verdict::Better), (0.55, Verdict::NotBetter)] {
        let mut run = || {
            let mut counts = [0; 3];
            while test.on_counts(&counts).verdict == Verdict::Undecided {
                counts[usize::from(chance.fraction() < rate) + usize::from(chance.fraction() < rate)] += 1;
            }
            test.on_counts(&counts).verdict
        };
        let errors = (0..600).filter(|_| run() == wrong).count();
        assert!((15..=45).contains(&errors), "{errors} of 600");
    }
}

fn short_match(players: Players, games: u64, seed: u32) -> Match {
    let rules = Rules::CLASSIC.with_pieces(2).unwrap();
    Match::new(Baseline::Medium.spec(), Baseline::Easy.spec(), rules, players).games(games).unwrap().seed(seed.into())
}

#[test]
fn intervals_of_real_matches_cover_95_percent() {
    for players in [Players::TWO, Players::FOUR] {
        let truth = short_match(players, 200_000, 0).play(&Silent).unwrap().win_rate;
        let covers = |&seed: &u32| {
            let [low, high] = short_match(players, 400, seed).play(&Silent).unwrap().interval;
            (low..=high).contains(&truth)
        };
        let covered = (1..=600).filter(covers).count();
        assert!((555..=592).contains(&covered), "{covered} of 600 with {players} players");
    }
}

/// A judge that knows nothing, and says so confidently.
struct Crank;

impl Evaluator for Crank {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            let own = 0.45 + 0.02 * f32::from(position.pieces(0)[0] % 5);
            *values = [own, 1.0 - own, 0.0, 0.0, 0.0, 0.0];
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }
}

#[test]
fn luck_adjustment_is_unbiased_whatever_the_judge_and_saves_games() {
    let truth = short_match(Players::TWO, 600_000, 0).play(&Silent).unwrap().win_rate;
    let net = Library::shipped(Rules::CLASSIC, Players::TWO).unwrap();
    let adjusted = |judge: Arc<dyn Evaluator>, games, seed| {
        short_match(Players::TWO, games, seed)
            .luck_adjusted(judge)
            .unwrap()
            .play(&Silent)
            .unwrap()
            .luck_adjusted
            .unwrap()
    };
    let crank = adjusted(Arc::new(Crank), 60_000, 1);
    assert!((crank.win_rate - truth).abs() < 0.007, "{crank:?} against {truth}");

    let full = Match::new(Baseline::Hard.spec(), Baseline::Medium.spec(), Rules::CLASSIC, Players::TWO);
    let ratio = full.luck_adjusted(net).unwrap().play(&Silent).unwrap().luck_adjusted.unwrap().variance_ratio;
    assert!(ratio > 4.0, "{ratio}");
}

/// Real groups of games are played once. Each simulated match draws its groups from those, whose mean is known.
#[test]
fn luck_adjusted_intervals_cover_93_to_98_percent_and_imply_the_saving() {
    const GAMES_PLAYED: u64 = 2000;
    const MATCHES: u32 = 10_000;
    let width = |[low, high]: [f64; 2]| high - low;
    for players in [Players::TWO, Players::FOUR] {
        let seats = players.count() as u64;
        let judge = Library::shipped(Rules::CLASSIC, players).unwrap();
        let pairing = Match::new(Baseline::Hard.spec(), Baseline::Medium.spec(), Rules::CLASSIC, players);
        let pairing = pairing.luck_adjusted(judge).unwrap();
        let play_group = |series: u64| pairing.clone().series(series..series + 1).play(&Silent).unwrap().tally;
        let groups: Vec<Tally> = (0..GAMES_PLAYED / seats).into_par_iter().map(play_group).collect();
        let report_on = |groups: &mut dyn Iterator<Item = &Tally>| {
            let mut sum = Tally::default();
            groups.for_each(|group| sum.add(group));
            pairing.report(sum)
        };
        let truth = report_on(&mut groups.iter()).luck_adjusted.unwrap().win_rate;

        let mut chance = Chance::new(1.into());
        for games in [4, 32, 100, 300, 2000] {
            let mut covered = 0;
            for _ in 0..MATCHES {
                let mut drawn = (0..games / seats).map(|_| &groups[chance.below(groups.len() as u32) as usize]);
                let report = report_on(&mut drawn);
                let luck = report.luck_adjusted.unwrap();
                let implied = (width(report.interval) / width(luck.interval)).powi(2);
                assert!(implied >= 1.0 && (implied - luck.variance_ratio).abs() < 1e-9, "{luck:?}");
                covered += u32::from((luck.interval[0]..=luck.interval[1]).contains(&truth));
            }
            let share = f64::from(covered) / f64::from(MATCHES);
            println!("{players} players, {games} games: {share}");
            assert!(games < 100 || (0.93..=0.98).contains(&share), "{share} with {players} players and {games} games");
        }
    }
}
