//! The order of strength holds under the rules that are not standard.

use ludo_env::{Players, Rules};
use ludo_eval::{Library, Plan, Silent, Tally};

const LOOKS: u64 = 10;

fn variants() -> Vec<(Rules, Players)> {
    let presets = Rules::PRESETS.iter().map(|&(_, rules)| rules).filter(|rules| !rules.is_standard());
    let mut games = Vec::from_iter(presets.flat_map(|rules| [(rules, Players::TWO), (rules, Players::FOUR)]));
    games.push((Rules::CLASSIC.with_teams(true), Players::FOUR));
    games.push((Rules::CLASSIC.with_adjacent(true), Players::TWO));
    games.push((Rules::MOBILE, Players::SIX));
    games
}

/// Plays more and more games, until the agent is ahead by twice the margin of its interval. That leaves no room for
/// luck, however often it looks. After `most_games` the interval itself must be above an even share.
fn assert_beats(agent: &str, opponent: &str, most_games: u64) {
    let library = Library::new(&Silent);
    for (rules, players) in variants() {
        let mut plan = Plan::new(rules, players);
        // A sprint is short and nearly all luck. With four players the levels are only hundredths of a point apart.
        plan.luck_adjusted = rules == Rules::SPRINT;
        let most_games = if plan.luck_adjusted { 16_000 } else { most_games };
        let even = 1.0 / plan.contenders().count() as f64;
        let [agent, opponent] = [agent, opponent].map(|name| library.agent(name, rules, players).unwrap());
        let pairing = plan.match_of(agent, &[opponent], &library).unwrap();
        let series_a_look = most_games / plan.contenders().count() as u64 / LOOKS;
        let mut tally = Tally::default();
        let is_ahead = (1..=LOOKS).any(|look| {
            let series = (look - 1) * series_a_look..look * series_a_look;
            tally.add(&pairing.clone().series(series).play(&Silent).unwrap().tally);
            let (rate, [low, _]) = pairing.report(tally.clone()).best_estimate();
            low - even > if look < LOOKS { rate - low } else { 0.0 }
        });
        assert!(is_ahead, "in {rules}: {:?}", pairing.report(tally));
    }
}

#[test]
fn medium_beats_beginner() {
    assert_beats("medium", "beginner", 8000);
}

#[test]
fn expert_beats_medium() {
    assert_beats("expert", "medium", 1200);
}

#[test]
fn net_plays_parchis_and_five_or_six_sides_better_than_medium() {
    let library = Library::new(&Silent);
    let parchis = Players::UP_TO_FOUR.map(|players| (Rules::PARCHIS, players));
    for (rules, players) in parchis.into_iter().chain([(Rules::MASTER, Players::FIVE), (Rules::MOBILE, Players::SIX)]) {
        assert!(Library::shipped(rules, players).unwrap().as_stored().suits(rules));
        let [net, medium] = ["net@1", "medium"].map(|name| library.agent(name, rules, players).unwrap());
        let report = ludo_eval::Match::new(net, medium, rules, players).games(600).unwrap().play(&Silent).unwrap();
        assert!(report.interval[0] > 1.0 / players.count() as f64, "{report:?}");
    }
    assert!(Library::shipped(Rules::PARCHIS, Players::FIVE).is_err());
}
