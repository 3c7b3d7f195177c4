//! Analysing a game.

use ludo_env::{Game, Players, Record, Rules};
use ludo_eval::{Library, Monitor, Rollout, Silent, analyse};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

struct StopsAfterQuestions(AtomicU32);

impl Monitor for StopsAfterQuestions {
    fn should_stop(&self) -> bool {
        self.0.fetch_add(1, Relaxed) > 1000
    }
}

#[test]
fn rollouts_stop_part_way_and_their_choices_are_left_out() {
    let mut game = Game::new(Rules::CLASSIC, Players::TWO, 1.into());
    while !game.is_over() {
        game.play(game.movable().first()).unwrap();
    }
    let judge = Library::new(&Silent).judge(None, Rules::CLASSIC, Players::TWO).unwrap();
    let rollout = Rollout::new(judge.evaluator().clone(), 2000, 24, 0.into());
    let record = Record::new(vec!["a".to_owned(), "b".to_owned()], game);
    let analysis = analyse(&record, &judge, Some(&rollout), &StopsAfterQuestions(0.into()));
    assert!(analysis.interrupted && analysis.choices.iter().all(|choice| !choice.rolled_out));
}
