//! The order of strength holds under the later rules.

use ludo_env::{Players, Rules};
use ludo_eval::{Library, Plan, Silent};

fn later_games() -> Vec<(Rules, Players)> {
    let presets = Rules::ALL_PRESETS[Rules::PRESETS.len()..].iter().map(|&(_, rules)| rules);
    let mut games = Vec::from_iter(presets.flat_map(|rules| [(rules, Players::TWO), (rules, Players::FOUR)]));
    games.push((Rules::CLASSIC.with_teams(true), Players::FOUR));
    games.push((Rules::CLASSIC.with_adjacent(true), Players::TWO));
    games
}

fn assert_beats(agent: &str, opponent: &str, games: u64, kinds: impl IntoIterator<Item = (Rules, Players)>) {
    let library = Library::new(&Silent);
    for (rules, players) in kinds {
        let mut plan = Plan::new(rules, players);
        // A sprint is short and nearly all luck.
        plan.games = Some(if rules == Rules::SPRINT { 25 * games } else { games });
        let [agent, opponent] = [agent, opponent].map(|name| library.agent(name, rules, players).unwrap());
        let report = plan.match_of(agent, &[opponent], &library).unwrap().play(&Silent).unwrap();
        let even = 1.0 / plan.contenders().count() as f64;
        assert!(report.interval[0] > even, "{} in {rules} with {players}: {:?}", report.agent, report.interval);
    }
}

#[test]
fn medium_beats_beginner() {
    // With four players in a sprint, the two differ too seldom to be told apart.
    let kinds = later_games().into_iter().filter(|&kind| kind != (Rules::SPRINT, Players::FOUR));
    assert_beats("medium", "beginner", 8000, kinds);
}

#[test]
fn expert_beats_medium() {
    assert_beats("expert", "medium", 1200, later_games());
}
