//! Analysing a game.

use ludo_env::{Game, Players, Record, Rules};
use ludo_eval::{Judge, Library, Monitor, Rollout, Silent, analyse};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Stops a job the so-manyth time that it asks.
struct StopsAfterQuestions {
    limit: u32,
    asked: AtomicU32,
}

impl Monitor for StopsAfterQuestions {
    fn should_stop(&self) -> bool {
        self.asked.fetch_add(1, Relaxed) >= self.limit
    }
}

#[test]
fn an_interrupted_analysis_is_the_start_of_the_whole_one() {
    let mut game = Game::new(Rules::CLASSIC, Players::TWO, 1.into());
    while !game.is_over() {
        game.play(game.movable().first()).unwrap();
    }
    let mut judge = Judge::new(Library::new(&Silent).judge(None, Rules::CLASSIC, Players::TWO).unwrap());
    judge.rollout = Some(Rollout::new(judge.searcher.evaluator().clone(), 40, Some(6), 0.into()).unwrap());
    let record = Record::new(vec!["a".to_owned(), "b".to_owned()], game);

    let patient = StopsAfterQuestions { limit: u32::MAX, asked: 0.into() };
    let whole = analyse(&record, &judge, &patient);
    let hasty = StopsAfterQuestions { limit: patient.asked.into_inner() / 2, asked: 0.into() };
    let start = analyse(&record, &judge, &hasty);
    assert!(start.interrupted && !whole.interrupted && start.choices.len() < whole.choices.len());
    assert!(start.choices.iter().any(|choice| choice.rolled_out));
    // A rollout that was cut short would give its choice other values.
    assert_eq!(start.choices, whole.choices[..start.choices.len()]);
}
