//! The order of strength holds under the rules that are not standard.

use ludo_env::{Players, Rules};
use ludo_eval::{Library, Plan, Silent};

fn variants() -> Vec<(Rules, Players)> {
    let presets = Rules::PRESETS.iter().map(|&(_, rules)| rules).filter(|rules| !rules.is_standard());
    let mut games = Vec::from_iter(presets.flat_map(|rules| [(rules, Players::TWO), (rules, Players::FOUR)]));
    games.push((Rules::CLASSIC.with_teams(true), Players::FOUR));
    games.push((Rules::CLASSIC.with_adjacent(true), Players::TWO));
    games
}

fn assert_beats(agent: &str, opponent: &str, games: u64, kinds: impl IntoIterator<Item = (Rules, Players)>) {
    let library = Library::new(&Silent);
    for (rules, players) in kinds {
        let mut plan = Plan::new(rules, players);
        // A sprint is short and nearly all luck. With four players the levels are only hundredths of a point apart.
        plan.luck_adjusted = rules == Rules::SPRINT;
        plan.games = Some(if plan.luck_adjusted { 16_000 } else { games });
        let [agent, opponent] = [agent, opponent].map(|name| library.agent(name, rules, players).unwrap());
        let report = plan.match_of(agent, &[opponent], &library).unwrap().play(&Silent).unwrap();
        let even = 1.0 / plan.contenders().count() as f64;
        let (_, interval) = report.best_estimate();
        assert!(interval[0] > even, "{} in {rules} with {players}: {interval:?}", report.agent);
    }
}

#[test]
fn medium_beats_beginner() {
    assert_beats("medium", "beginner", 8000, variants());
}

#[test]
fn expert_beats_medium() {
    assert_beats("expert", "medium", 1200, variants());
}
