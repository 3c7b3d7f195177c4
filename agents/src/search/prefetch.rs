//! Sharing one call of an evaluator among many searches.

use crate::{Evaluator, Values};
use ludo_env::Position;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// An evaluator with the values of some positions at hand.
///
/// Which leaves a full search visits does not depend on their values. So the searches run once only to list them, the
/// evaluator is asked for all at once, and the real searches then find every answer here.
///
/// ```
/// use ludo_agents::{Prefetched, Score, Search};
/// use ludo_env::{Players, Position, Rules};
///
/// let (score, mut search) = (Score::new(), Search::new());
/// let start = Position::start(Rules::CLASSIC, Players::TWO, 0);
/// let prefetched = Prefetched::new(&score, |listener| drop(search.evaluate(listener, &start, 2)));
/// assert_eq!(search.evaluate(&prefetched, &start, 2), search.evaluate(&score, &start, 2));
/// ```
pub struct Prefetched<'a> {
    evaluator: &'a dyn Evaluator,
    known: HashMap<Position, Values>,
}

/// Answers nothing, and notes what it is asked.
struct Listener(Mutex<Vec<Position>>);

impl Evaluator for Listener {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(positions);
        values.fill(Values::default());
    }
}

impl<'a> Prefetched<'a> {
    /// Asks `evaluator`, in one call, for each different position that `rehearse` asks of the evaluator given to it.
    pub fn new(evaluator: &'a dyn Evaluator, rehearse: impl FnOnce(&dyn Evaluator)) -> Self {
        let listener = Listener(Mutex::default());
        rehearse(&listener);
        let mut leaves = listener.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut known = HashMap::with_capacity(leaves.len());
        leaves.retain(|&leaf| known.insert(leaf, Values::default()).is_none());
        let mut values = vec![Values::default(); leaves.len()];
        if !leaves.is_empty() {
            evaluator.evaluate(&leaves, &mut values);
        }
        known.extend(leaves.into_iter().zip(values));
        Self { evaluator, known }
    }
}

impl Evaluator for Prefetched<'_> {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        let mut pairs = positions.iter().zip(values.iter_mut());
        let knows_all =
            pairs.all(|(position, values)| self.known.get(position).map(|known| *values = *known).is_some());
        if !knows_all {
            self.evaluator.evaluate(positions, values);
        }
    }

    fn gives_win_chances(&self) -> bool {
        self.evaluator.gives_win_chances()
    }

    fn won(&self, winner: usize) -> Values {
        self.evaluator.won(winner)
    }

    fn version(&self) -> String {
        self.evaluator.version()
    }
}
