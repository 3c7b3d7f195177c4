//! The agent that plays by search.

use crate::agent::certain;
use crate::{Agent, AgentError, Chance, Evaluator, Policy, Prefetched, Search, Values};
use ludo_env::board::MAX_PIECES;
use ludo_env::{PieceSet, Position, Roll};
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The searches of one roll that share a call of an evaluator that prefers batches.
const MOST_SHARED_SEARCHES: usize = 1 << 14;

/// How far and how widely to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookahead {
    depth: usize,
    top: Option<usize>,
    time_limit: Option<Duration>,
}

impl Lookahead {
    /// The deepest search on offer. Each roll multiplies the time by about thirteen.
    pub const MAX_DEPTH: usize = 6;
    /// The best position after the agent's own move.
    pub const GREEDY: Self = Self { depth: 1, top: None, time_limit: None };
    /// Three rolls, as Expert searches.
    pub const DEFAULT: Self = Self { depth: 3, ..Self::GREEDY };

    /// A full search of `depth` rolls, the one on the board included.
    pub fn new(depth: usize) -> Result<Self, AgentError> {
        if (1..=Self::MAX_DEPTH).contains(&depth) {
            Ok(Self { depth, ..Self::GREEDY })
        } else {
            Err(AgentError::Unavailable(format!("a search is 1 to {} rolls deep, not {depth}", Self::MAX_DEPTH)))
        }
    }

    /// Follows only the `top` moves of each roll that look best at a glance (at least two of the agent's own).
    pub fn with_top(self, top: usize) -> Result<Self, AgentError> {
        if (1..=MAX_PIECES).contains(&top) {
            Ok(Self { top: Some(top), ..self })
        } else {
            Err(AgentError::Unavailable(format!("top keeps 1 to {MAX_PIECES} moves, not {top}")))
        }
    }

    /// Deepens a roll at a time, and plays the deepest search that ended within `limit`.
    /// Moves then depend on the machine's speed.
    pub fn with_time_limit(self, limit: Duration) -> Result<Self, AgentError> {
        if cfg!(target_family = "wasm") {
            return Err(AgentError::Unavailable(
                "WebAssembly has no clock for a time limit; use top or less depth".to_owned(),
            ));
        }
        Ok(Self { time_limit: Some(limit), ..self })
    }

    /// The rolls searched, the one on the board included.
    pub fn depth(self) -> usize {
        self.depth
    }

    pub(crate) fn top(self) -> Option<usize> {
        self.top
    }

    pub(crate) fn time_limit(self) -> Option<Duration> {
        self.time_limit
    }

    /// Whether it follows every move to its depth, with no `top` and no time limit.
    pub fn is_full(self) -> bool {
        self.top.is_none() && self.time_limit.is_none()
    }
}

/// As in an agent's name, such as `@5:top=1`.
impl fmt::Display for Lookahead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.depth)?;
        if let Some(top) = self.top {
            write!(f, ":top={top}")?;
        }
        if let Some(limit) = self.time_limit {
            write!(f, ":ms={}", limit.as_millis())?;
        }
        Ok(())
    }
}

/// An evaluator with a search on top.
#[derive(Clone)]
pub struct Searcher {
    evaluator: Arc<dyn Evaluator>,
    lookahead: Lookahead,
    search: Search,
}

impl Searcher {
    /// Searches `evaluator` as `lookahead` says.
    pub fn new(evaluator: Arc<dyn Evaluator>, lookahead: Lookahead) -> Self {
        Self { evaluator, lookahead, search: Search::with_top(lookahead.top) }
    }

    /// What it searches.
    pub fn evaluator(&self) -> &Arc<dyn Evaluator> {
        &self.evaluator
    }

    /// How it searches.
    pub fn lookahead(&self) -> Lookahead {
        self.lookahead
    }

    /// The values of `position` before the side to move rolls. At depth 1 they are the evaluator's own.
    pub fn evaluate(&mut self, position: &Position) -> Values {
        self.deepen(|search, evaluator, rolls| search.evaluate(evaluator, position, rolls))
    }

    /// The values after each piece that can play `roll`.
    pub fn move_values(&mut self, position: &Position, roll: Roll) -> [Option<Values>; MAX_PIECES] {
        self.values_of(position, roll, position.options().movable(roll))
    }

    /// The best piece for `roll`, the lowest among equals; `None` if none can move.
    pub fn best_piece(&mut self, position: &Position, roll: Roll) -> Option<usize> {
        let mut choices = position.options().choices(roll);
        let own =
            |values: [Option<Values>; MAX_PIECES]| values.map(|values| values.map(|values| values[position.turn()]));
        if let Some(top) = self.lookahead.top.map(|top| top.max(2)).filter(|&top| choices.len() > top) {
            let glance = own(self.search.move_values(&*self.evaluator, position, (roll, choices), 0));
            choices = choices.filter(|piece| glance.iter().filter(|&&rival| rival > glance[piece]).count() < top);
        }
        if choices.len() < 2 {
            return choices.first();
        }
        best_of(choices, own(self.values_of(position, roll, choices)))
    }

    /// [`evaluate`](Self::evaluate) for each position, in few calls of an evaluator that prefers batches.
    pub fn evaluate_many(&mut self, positions: &[Position]) -> Vec<Values> {
        if !self.shares_calls() {
            return positions.iter().map(|position| self.evaluate(position)).collect();
        }
        self.with_shared_calls(positions, |search, evaluator, position, rolls| {
            search.evaluate(evaluator, position, rolls)
        })
    }

    fn shares_calls(&self) -> bool {
        self.evaluator.prefers_batches() && self.lookahead.is_full()
    }

    fn with_shared_calls<Q, A>(
        &mut self,
        questions: &[Q],
        look: fn(&mut Search, &dyn Evaluator, &Q, usize) -> A,
    ) -> Vec<A> {
        let rolls = self.lookahead.depth - 1;
        // Each further roll has some thirteen times the leaves.
        let at_once = (MOST_SHARED_SEARCHES >> (4 * rolls)).max(1);
        let mut answers = Vec::with_capacity(questions.len());
        for some in questions.chunks(at_once) {
            let rehearse = |listener: &dyn Evaluator| {
                some.iter().for_each(|one| drop(look(&mut self.search, listener, one, rolls)))
            };
            let prefetched = Prefetched::new(&*self.evaluator, rehearse);
            answers.extend(some.iter().map(|one| look(&mut self.search, &prefetched, one, rolls)));
        }
        answers
    }

    #[cfg(not(target_family = "wasm"))]
    fn best_pieces(&mut self, decisions: &[(Position, Roll)]) -> Vec<usize> {
        if !self.shares_calls() {
            return decisions.iter().map(|(position, roll)| self.best_piece(position, *roll).unwrap_or(0)).collect();
        }
        self.with_shared_calls(decisions, |search, evaluator, &(position, roll), rolls| {
            let choices = position.options().choices(roll);
            let values = search.move_values(evaluator, &position, (roll, choices), rolls);
            best_of(choices, values.map(|values| Some(values?[position.turn()]))).unwrap_or(0)
        })
    }

    fn values_of(&mut self, position: &Position, roll: Roll, pieces: PieceSet) -> [Option<Values>; MAX_PIECES] {
        self.deepen(|search, evaluator, rolls| search.move_values(evaluator, position, (roll, pieces), rolls))
    }

    fn deepen<T>(&mut self, mut look: impl FnMut(&mut Search, &dyn Evaluator, usize) -> T) -> T {
        let (search, evaluator, most_rolls) = (&mut self.search, &*self.evaluator, self.lookahead.depth - 1);
        let Some(deadline) = self.lookahead.time_limit.and_then(|limit| Instant::now().checked_add(limit)) else {
            return look(search, evaluator, most_rolls);
        };
        let mut deepest = look(search, evaluator, 0);
        search.set_deadline(Some(deadline));
        for rolls in 1..=most_rolls {
            let deeper = look(search, evaluator, rolls);
            if Instant::now() >= deadline {
                break;
            }
            deepest = deeper;
        }
        search.set_deadline(None);
        deepest
    }
}

/// The lowest among equals.
fn best_of(pieces: PieceSet, worth: [Option<f32>; MAX_PIECES]) -> Option<usize> {
    pieces.iter().reduce(|best, piece| if worth[piece] > worth[best] { piece } else { best })
}

impl Agent for Searcher {
    fn choose(&mut self, position: &Position, roll: Roll, _: &mut Chance) -> Result<usize, AgentError> {
        Ok(self.best_piece(position, roll).unwrap_or(0))
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        self.best_piece(position, roll).map(certain)
    }

    // These three cost the WebAssembly module room, and nothing there prefers batches.
    #[cfg(not(target_family = "wasm"))]
    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<Policy>> {
        Some(self.best_pieces(decisions).into_iter().map(certain).collect())
    }

    #[cfg(not(target_family = "wasm"))]
    fn batch_size(&self) -> usize {
        if self.shares_calls() { (MOST_SHARED_SEARCHES >> (4 * (self.lookahead.depth - 1))).clamp(1, 256) } else { 1 }
    }

    #[cfg(not(target_family = "wasm"))]
    fn choose_many(&mut self, decisions: &[(Position, Roll)], _: &mut Chance) -> Result<Vec<usize>, AgentError> {
        Ok(self.best_pieces(decisions))
    }
}
