//! Playing less well on purpose.

use crate::agent::{best_of, certain};
use crate::{AgentError, Evaluator, Policy, Values, moves};
use ludo_env::board::MAX_PIECES;
use ludo_env::{Move, Position, Roll};
use ludo_network::SkillTolerances;

/// For an evaluator that has none of its own, with 2, 3 and 4 players. They are fitted so that `net`'s levels rise evenly
/// under classic rules; `scripts/measure/ladder.py` measures that.
const USUAL_TOLERANCES: [SkillTolerances; 3] = [
    [0.078, 0.053, 0.039, 0.029, 0.0215, 0.016, 0.0108, 0.0065, 0.0032],
    [0.035, 0.0262, 0.0198, 0.0152, 0.0116, 0.0088, 0.0066, 0.0042, 0.0019],
    [0.02, 0.0149, 0.0113, 0.0089, 0.007, 0.0053, 0.0038, 0.0026, 0.0013],
];

/// With more players a choice is worth less. From two to four that goes about with the square of their number.
fn usual_tolerances(contenders: usize) -> SkillTolerances {
    let fitted = contenders.min(4);
    USUAL_TOLERANCES[fitted - 2].map(|tolerance| tolerance * (fitted.pow(2) as f32 / contenders.pow(2) as f32))
}

/// No level passes over an escape for a move that is worse by this much.
const OBVIOUS_ESCAPE: f32 = 0.02;

/// How well an evaluator with win chances plays, from 1, about as Easy does, to 10, with no mistake.
///
/// A lower level picks among the moves that lose little, and so misjudges quiet positions as people do. It never
/// passes over a capture for a worse move, nor an escape that matters.
///
/// ```
/// use ludo_agents::{Lookahead, Skill};
///
/// assert_eq!(Lookahead::for_skill(Skill::new(4)?).to_string(), "@1:skill=4");
/// # Ok::<(), ludo_agents::AgentError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skill(u8);

impl Skill {
    /// Level 10.
    pub const BEST: Self = Self(10);

    /// Level 1 to 10.
    pub fn new(level: i64) -> Result<Self, AgentError> {
        match level {
            1..=10 => Ok(Self(level as u8)),
            _ => Err(AgentError::Unavailable(format!("a skill is 1 to 10, not {level}"))),
        }
    }

    /// 1 to 10.
    pub fn level(self) -> u8 {
        self.0
    }

    /// How likely it is to move each piece, given the `values` after each different move.
    pub(crate) fn policy(
        self,
        evaluator: &dyn Evaluator,
        position: &Position,
        roll: Roll,
        values: [Option<Values>; MAX_PIECES],
    ) -> Policy {
        let options = position.options();
        let chances = values.map(|values| Some(values?[position.turn()]));
        let Some(best) = best_of(options.choices(roll), chances) else { return Policy::default() };
        if self == Self::BEST {
            return certain(best);
        }
        let chance_after = |piece: usize| chances[piece].unwrap_or(0.0);
        let moves = || options.moves(roll).filter(|played| chances[played.piece].is_some());
        let floor_of = |played: Move| Some(chance_after(played.piece) - slack_for_missing(position, &played)?);
        let floor = moves().filter_map(floor_of).fold(f32::MIN, f32::max);
        let contenders = position.rules().contenders(position.players()).count();
        let tolerances = evaluator.skill_tolerances().unwrap_or_else(|| usual_tolerances(contenders));
        let tolerance = tolerances[usize::from(self.0) - 1];
        let mut weights = Policy::default();
        for played in moves().filter(|played| chance_after(played.piece) >= floor) {
            // Unlike a softmax's `exp`, this gives the same bits on every platform.
            let loss = f64::from((chance_after(best) - chance_after(played.piece)) / tolerance);
            weights[played.piece] = 1.0 / (1.0 + loss * loss);
        }
        let total: f64 = weights.iter().sum();
        weights.map(|weight| weight / total)
    }
}

/// If anybody would see this move, by how much another may be worse and still be played in its place.
fn slack_for_missing(before: &Position, played: &Move) -> Option<f32> {
    if played.finishes || played.captures().next().is_some() {
        return Some(0.0);
    }
    moves::escapes(before, played).then_some(OBVIOUS_ESCAPE)
}
