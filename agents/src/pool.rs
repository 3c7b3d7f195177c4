//! Opponents that are drawn afresh for each game.

use crate::{AgentError, AgentSpec};
use ludo_env::Seed;

/// The label of the streams that draw a seat's opponent, far from any count of steps or rolls.
const FIRST_STREAM: u64 = u64::MAX - 8;

/// Agents with weights. Each seat of each game draws its own, by the game's seed alone.
///
/// ```
/// use ludo_agents::{Baseline, Pool};
///
/// let pool = Pool::new(vec![(Baseline::Medium.spec(), 3.0), (Baseline::Hard.spec(), 1.0)])?;
/// let mediums = (0..1000).filter(|&game| pool.draw(game.into(), 1) == 0).count();
/// assert!((700..800).contains(&mediums));
/// # Ok::<(), ludo_agents::AgentError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pool {
    members: Vec<AgentSpec>,
    /// The weights so far, up to each member's own.
    running_totals: Vec<f64>,
}

impl Pool {
    /// The most agents in a pool.
    pub const MAX_MEMBERS: usize = 1000;

    /// Each agent is drawn in proportion to its weight.
    pub fn new(weighted: Vec<(AgentSpec, f64)>) -> Result<Self, AgentError> {
        let refuse = |cause: String| Err(AgentError::Unavailable(cause));
        if !(1..=Self::MAX_MEMBERS).contains(&weighted.len()) {
            return refuse(format!("a pool has 1 to {} agents, not {}", Self::MAX_MEMBERS, weighted.len()));
        }
        let mut pool = Self { members: Vec::new(), running_totals: Vec::new() };
        for (agent, weight) in weighted {
            if !(weight > 0.0 && weight <= 1e12) {
                return refuse(format!("a weight is above 0 and at most 1e12, and {}'s is {weight}", agent.name()));
            }
            pool.members.push(agent);
            pool.running_totals.push(pool.running_totals.last().unwrap_or(&0.0) + weight);
        }
        Ok(pool)
    }

    /// Its agents, in the order given.
    pub fn members(&self) -> &[AgentSpec] {
        &self.members
    }

    /// The index of the member that takes `seat` in the game `seed`.
    #[inline]
    pub fn draw(&self, seed: Seed, seat: usize) -> usize {
        let [before @ .., total] = &self.running_totals[..] else { unreachable!("a pool is never empty") };
        if before.is_empty() {
            return 0;
        }
        let fraction = f64::from(seed.derive(FIRST_STREAM + seat as u64).get() as u32) / (1u64 << 32) as f64;
        before.partition_point(|&so_far| so_far <= fraction * total)
    }
}

impl From<AgentSpec> for Pool {
    fn from(agent: AgentSpec) -> Self {
        Self { members: vec![agent], running_totals: vec![1.0] }
    }
}
