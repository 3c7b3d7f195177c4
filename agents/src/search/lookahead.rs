//! The settings of a search.

use super::clock;
use crate::{AgentError, Evaluator, Skill};
use ludo_env::board::MAX_PIECES;
use std::fmt;
use std::time::Duration;

/// How far and how widely to search, and how well to play what is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookahead {
    depth: usize,
    top: Option<usize>,
    time_limit: Option<Duration>,
    skill: Skill,
}

impl Lookahead {
    /// The deepest search on offer. Each roll multiplies the time by about thirteen.
    pub const MAX_DEPTH: usize = 6;
    /// The best position after the agent's own move.
    pub const GREEDY: Self = Self { depth: 1, top: None, time_limit: None, skill: Skill::BEST };
    /// Three rolls, as Expert searches.
    pub const DEFAULT: Self = Self { depth: 3, ..Self::GREEDY };

    /// A search of `depth` rolls, the one on the board included.
    pub fn new(depth: usize) -> Result<Self, AgentError> {
        if (1..=Self::MAX_DEPTH).contains(&depth) {
            Ok(Self { depth, ..Self::GREEDY })
        } else {
            Err(AgentError::Unavailable(format!("a search is 1 to {} rolls deep, not {depth}", Self::MAX_DEPTH)))
        }
    }

    /// Follows only the `top` moves of each roll that look best at a glance (at least two of the agent's own).
    /// With four it follows every move, even those that are not close.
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
        if !clock::exists() {
            return Err(AgentError::Unavailable(
                "there is no clock for a time limit here; call set_clock, or use top or less depth".to_owned(),
            ));
        }
        Ok(Self { time_limit: Some(limit), ..self })
    }

    /// The search that a skill level has unless it is told otherwise: three rolls for the best, and one for the others.
    pub fn for_skill(skill: Skill) -> Self {
        if skill == Skill::BEST { Self::DEFAULT } else { Self::GREEDY.with_skill(skill) }
    }

    /// Makes the mistakes of `skill` when it plays. Values and hints stay true. It suits only win chances.
    #[must_use]
    pub fn with_skill(self, skill: Skill) -> Self {
        Self { skill, ..self }
    }

    /// How well it plays.
    pub fn skill(self) -> Skill {
        self.skill
    }

    /// The rolls searched, the one on the board included.
    pub fn depth(self) -> usize {
        self.depth
    }

    pub(crate) fn top(self) -> Option<usize> {
        self.top
    }

    /// The time that a search may take.
    pub fn time_limit(self) -> Option<Duration> {
        self.time_limit
    }

    /// Whether it values every move to its depth: no `top` leaves one out, and it has no time limit.
    pub fn is_full(self) -> bool {
        self.top.is_none_or(|top| top == MAX_PIECES) && self.time_limit.is_none()
    }

    /// The same search, where it follows every move unless its `top` says otherwise.
    #[must_use]
    pub fn following_all(self) -> Self {
        Self { top: self.top.or(Some(MAX_PIECES)), ..self }
    }

    /// Whether it chooses a move of `evaluator`'s by following only those that are close.
    pub(crate) fn follows_close_moves(self, evaluator: &dyn Evaluator) -> bool {
        let is_plain = self.depth > 1 && self.top.is_none() && self.skill == Skill::BEST;
        is_plain && evaluator.is_costly() && evaluator.gives_win_chances() && !evaluator.prefers_batches()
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
        if self.skill != Skill::BEST {
            write!(f, ":skill={}", self.skill.level())?;
        }
        Ok(())
    }
}
