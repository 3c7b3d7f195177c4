//! The word of an evaluator that knows its seat, for when no seat is its own.

use crate::{Evaluator, Scope, Values};
use ludo_env::Position;
use std::sync::Arc;

/// Such an evaluator expects its own seat to be played better than the others. The mean over each seat being its own
/// favours none.
struct Impartial(Arc<dyn Evaluator>);

/// `evaluator` as a judge of a game in which it does not play.
pub fn impartial(evaluator: Arc<dyn Evaluator>) -> Arc<dyn Evaluator> {
    if evaluator.knows_its_seat() { Arc::new(Impartial(evaluator)) } else { evaluator }
}

impl Evaluator for Impartial {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, mean) in positions.iter().zip(values) {
            let seats = position.players().count();
            *mean = Values::default();
            for seat in 0..seats {
                let mut own = [Values::default()];
                self.0.evaluate(&[position.with_own_seat(seat)], &mut own);
                mean.iter_mut().zip(own[0]).for_each(|(mean, own)| *mean += own / seats as f32);
            }
        }
    }

    fn gives_win_chances(&self) -> bool {
        self.0.gives_win_chances()
    }

    fn is_costly(&self) -> bool {
        self.0.is_costly()
    }

    fn scope(&self) -> Option<Scope> {
        self.0.scope()
    }

    fn version(&self) -> String {
        self.0.version()
    }
}
