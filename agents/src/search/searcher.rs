//! The agent that plays by search.

use super::clock;
use crate::agent::{best_of, certain};
use crate::{Agent, AgentError, Chance, Evaluator, Lookahead, Policy, Prefetched, Search, Skill, Values};
use ludo_env::board::MAX_PIECES;
use ludo_env::{PieceSet, Position, Roll};
use std::sync::Arc;

/// The searches of one roll that share a call of an evaluator that prefers batches.
const MOST_SHARED_SEARCHES: usize = 1 << 14;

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
        Self { evaluator, lookahead, search: Search::with_top(lookahead.top()) }
    }

    /// The same search as a judge, who [has no seat of its own](crate::impartial).
    #[must_use]
    pub fn into_judge(self) -> Self {
        Self { evaluator: crate::impartial(self.evaluator), ..self }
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
        let position = &as_movers(&*self.evaluator, position);
        self.deepen(|search, evaluator, rolls| search.evaluate(evaluator, position, rolls))
    }

    /// The values after each piece that can play `roll`.
    pub fn move_values(&mut self, position: &Position, roll: Roll) -> [Option<Values>; MAX_PIECES] {
        self.values_of(position, roll, position.options().movable(roll))
    }

    /// The best piece for `roll`, the lowest among equals; `None` if none can move. With an evaluator that
    /// [is costly](Evaluator::is_costly), it is the best of the moves that are close.
    pub fn best_piece(&mut self, position: &Position, roll: Roll) -> Option<usize> {
        let mut choices = position.options().choices(roll);
        let own =
            |values: [Option<Values>; MAX_PIECES]| values.map(|values| values.map(|values| values[position.turn()]));
        if let Some(top) = self.lookahead.top().map(|top| top.max(2)).filter(|&top| choices.len() > top) {
            let position = &as_movers(&*self.evaluator, position);
            let glance = own(self.search.move_values(&*self.evaluator, position, (roll, choices), 0));
            choices = choices.filter(|piece| glance.iter().filter(|&&rival| rival > glance[piece]).count() < top);
        }
        if choices.len() < 2 {
            return choices.first();
        } else if self.lookahead.follows_close_moves(&*self.evaluator) {
            let position = &as_movers(&*self.evaluator, position);
            let values = self.deepen(|search, evaluator, rolls| {
                search.close_move_values(evaluator, position, (roll, choices), rolls)
            });
            return best_of(choices, own(values));
        }
        best_of(choices, own(self.values_of(position, roll, choices)))
    }

    /// How likely it is to move each piece, given its skill.
    fn policy_of(&mut self, position: &Position, roll: Roll) -> Policy {
        if self.lookahead.skill() == Skill::BEST {
            return self.best_piece(position, roll).map(certain).unwrap_or_default();
        }
        let values = self.values_of(position, roll, position.options().choices(roll));
        self.lookahead.skill().policy(&*self.evaluator, position, roll, values)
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
        self.evaluator.prefers_batches() && self.lookahead.is_full() && !self.evaluator.knows_its_seat()
    }

    fn with_shared_calls<Q, A>(
        &mut self,
        questions: &[Q],
        look: fn(&mut Search, &dyn Evaluator, &Q, usize) -> A,
    ) -> Vec<A> {
        let rolls = self.lookahead.depth() - 1;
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
    fn policies_of(&mut self, decisions: &[(Position, Roll)]) -> Vec<Policy> {
        if !self.shares_calls() {
            return decisions.iter().map(|(position, roll)| self.policy_of(position, *roll)).collect();
        }
        let all_values = self.with_shared_calls(decisions, |search, evaluator, &(position, roll), rolls| {
            search.move_values(evaluator, &position, (roll, position.options().choices(roll)), rolls)
        });
        let skill = self.lookahead.skill();
        decisions
            .iter()
            .zip(all_values)
            .map(|((position, roll), values)| skill.policy(&*self.evaluator, position, *roll, values))
            .collect()
    }

    /// Without mistakes it leaves `chance` as it is.
    fn draw(&self, policy: Policy, chance: &mut Chance) -> usize {
        let mut left = if self.lookahead.skill() == Skill::BEST { 0.0 } else { chance.fraction() };
        let mut drawn = 0;
        for piece in (0..MAX_PIECES).filter(|&piece| policy[piece] > 0.0) {
            drawn = if left >= 0.0 { piece } else { drawn };
            left -= policy[piece];
        }
        drawn
    }

    fn values_of(&mut self, position: &Position, roll: Roll, pieces: PieceSet) -> [Option<Values>; MAX_PIECES] {
        let position = &as_movers(&*self.evaluator, position);
        self.deepen(|search, evaluator, rolls| search.move_values(evaluator, position, (roll, pieces), rolls))
    }

    fn deepen<T>(&mut self, mut look: impl FnMut(&mut Search, &dyn Evaluator, usize) -> T) -> T {
        let (search, evaluator, most_rolls) = (&mut self.search, &*self.evaluator, self.lookahead.depth() - 1);
        let Some(deadline) = self.lookahead.time_limit().and_then(|limit| clock::now().checked_add(limit)) else {
            return look(search, evaluator, most_rolls);
        };
        let mut deepest = look(search, evaluator, 0);
        search.set_deadline(Some(deadline));
        for rolls in 1..=most_rolls {
            let deeper = look(search, evaluator, rolls);
            if clock::now() >= deadline {
                break;
            }
            deepest = deeper;
        }
        search.set_deadline(None);
        deepest
    }
}

/// `position` as the side to move shows it to `evaluator`.
#[inline]
fn as_movers(evaluator: &dyn Evaluator, position: &Position) -> Position {
    if evaluator.knows_its_seat() { position.with_own_seat(position.turn()) } else { *position }
}

impl Agent for Searcher {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        if self.lookahead.skill() == Skill::BEST {
            return Ok(self.best_piece(position, roll).unwrap_or(0));
        }
        let policy = self.policy_of(position, roll);
        Ok(self.draw(policy, chance))
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        (!position.options().movable(roll).is_empty()).then(|| self.policy_of(position, roll))
    }

    // These three cost the WebAssembly module room, and nothing there prefers batches.
    #[cfg(not(target_family = "wasm"))]
    fn policies(&mut self, decisions: &[(Position, Roll)]) -> Option<Vec<Policy>> {
        Some(self.policies_of(decisions))
    }

    #[cfg(not(target_family = "wasm"))]
    fn batch_size(&self) -> usize {
        if self.shares_calls() { (MOST_SHARED_SEARCHES >> (4 * (self.lookahead.depth() - 1))).clamp(1, 256) } else { 1 }
    }

    #[cfg(not(target_family = "wasm"))]
    fn choose_many(&mut self, decisions: &[(Position, Roll)], chance: &mut Chance) -> Result<Vec<usize>, AgentError> {
        Ok(self.policies_of(decisions).into_iter().map(|policy| self.draw(policy, chance)).collect())
    }
}
