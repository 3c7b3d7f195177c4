//! The baselines. None ever changes its play.

mod minimax;
mod preference;

use crate::score::VERSION;
use crate::{Agent, AgentError, AgentSpec, Chance, Lookahead, Policy, Score, Searcher};
use ludo_env::board::YARD;
use ludo_env::{Position, Roll};
use minimax::Minimax;
use preference::{self as prefer, Otherwise, Preference, Preferences};
use std::sync::Arc;

const BEGINNER: Preferences = Preferences(&[], Otherwise::LowestIndex);
const HABIT: Preferences = Preferences(
    &[prefer::FINISH_WITH_SPARES, prefer::CAPTURE_FURTHEST_VICTIM, prefer::ENTER_IF_NEEDED],
    Otherwise::Furthest,
);

ludo_env::named_enum! {
    /// A hand-written agent. `docs/agents.md` says how each one picks.
    #[non_exhaustive]
    #[allow(missing_docs, reason = "the manual describes each")]
    pub enum Baseline: "level" {
        Beginner = "beginner",
        Easy = "easy",
        Medium = "medium",
        Hard = "hard",
        Expert = "expert",
        Hint = "hint",
        Random = "random",
        Cautious = "cautious",
        Homeward = "homeward",
        Fast = "fast",
        Aggressive = "aggressive",
        Defensive = "defensive",
        Mixed = "mixed",
        Weighted = "weighted",
        Minimax = "minimax",
    }
}

impl Baseline {
    /// The reference game's five levels, weakest first.
    pub const LEVELS: [Self; 5] = [Self::Beginner, Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    /// The agent.
    pub fn spec(self) -> AgentSpec {
        let name = self.name();
        let score = |depth| (Arc::new(Score::new()), Lookahead::new(depth).expect("a depth on offer"));
        let searching = |(score, lookahead): (Arc<Score>, _)| AgentSpec::searching(name, score, lookahead);
        let preferring = |list: &'static [Preference], otherwise| {
            AgentSpec::new(name, VERSION, move || Preferences(list, otherwise))
        };
        match self {
            Self::Beginner => AgentSpec::new(name, VERSION, || BEGINNER),
            Self::Easy => AgentSpec::new(name, VERSION, || Careless { usual: Medium, lapse: BEGINNER, one_in: 2 }),
            Self::Medium => AgentSpec::new(name, VERSION, || Medium),
            Self::Hard => {
                let (score, lookahead) = score(1);
                let hard =
                    move || Careless { usual: Searcher::new(score.clone(), lookahead), lapse: HABIT, one_in: 20 };
                AgentSpec::new(name, VERSION, hard)
            }
            Self::Expert => searching(score(3)),
            Self::Hint => searching(score(4)),
            Self::Random => preferring(&[], Otherwise::AtRandom),
            Self::Cautious => preferring(
                &[
                    prefer::REACH_HOME,
                    prefer::CAPTURE,
                    prefer::REACH_SAFETY,
                    prefer::LEAVE_DANGER,
                    prefer::END_OUT_OF_DANGER,
                    prefer::ENTER,
                ],
                Otherwise::Furthest,
            ),
            Self::Homeward => preferring(&[prefer::ENTER, prefer::END_IN_COLUMN, prefer::CAPTURE], Otherwise::Furthest),
            Self::Fast => preferring(&[], Otherwise::Furthest),
            Self::Aggressive => preferring(&[prefer::CAPTURE], Otherwise::AtRandom),
            Self::Defensive => preferring(&[prefer::LEAVE_DANGER], Otherwise::AtRandom),
            Self::Mixed => preferring(&[prefer::LEAVE_DANGER, prefer::CAPTURE], Otherwise::Furthest),
            Self::Weighted => preferring(&[prefer::GREATEST_GAIN], Otherwise::Furthest),
            Self::Minimax => AgentSpec::new(name, VERSION, || Minimax),
        }
    }
}

/// [`HABIT`], with a short cut for the rolls that meet no enemy. It is the default opponent of learners.
struct Medium;

impl Agent for Medium {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        if !position.is_standard() {
            return { HABIT }.choose(position, roll, chance);
        }
        let options = position.options();
        let movable = options.movable(roll);
        let mut landings = 0u64;
        let mut best = 0;
        for (piece, step) in position.steps()[position.turn()].into_iter().enumerate() {
            let can_move = movable.contains(piece);
            let landing = if step == YARD { 0 } else { step + roll.get() as i8 };
            landings |= u64::from(can_move) << landing;
            // As an unsigned byte the yard outranks every step. The lower index breaks a tie.
            let rank = (u32::from(step as u8) + 1) * 4 + (3 - piece as u32);
            best = best.max(rank * u32::from(can_move));
        }
        if landings & options.eventful_steps() == 0 {
            Ok(3 - best as usize % 4)
        } else {
            { HABIT }.choose(position, roll, chance)
        }
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        { HABIT }.policy(position, roll)
    }
}

/// Plays as `usual`, but one move in `one_in` as `lapse`.
struct Careless<A> {
    usual: A,
    lapse: Preferences,
    one_in: u32,
}

impl<A: Agent> Agent for Careless<A> {
    fn choose(&mut self, position: &Position, roll: Roll, chance: &mut Chance) -> Result<usize, AgentError> {
        match chance.below(self.one_in) {
            0 => self.lapse.choose(position, roll, chance),
            _ => self.usual.choose(position, roll, chance),
        }
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        let (usual, lapse) = (self.usual.policy(position, roll)?, self.lapse.policy(position, roll)?);
        Some(std::array::from_fn(|piece| usual[piece] + (lapse[piece] - usual[piece]) / f64::from(self.one_in)))
    }
}
