//! Fitting the ten skill levels to an evaluator and its game.
//!
//! The worth of a move differs widely between games, and so does the strength that a tolerance gives. So the evaluator plays
//! Medium at some tolerances, and the levels are read off that curve: level 1 as strong as Easy, and the others in even steps
//! of Elo up to its best play.

use ludo_agents::network::SkillTolerances;
use ludo_agents::{AgentSpec, Baseline, Lookahead, Network, Skill};
use ludo_env::Seed;
use ludo_eval::{Match, Silent};
use ludo_jobs::Result;
use std::sync::Arc;

/// At the first, a level hardly looks at the values. At the last it makes only mistakes that nobody could notice.
const TRIED: [f64; 8] = [0.4, 0.16, 0.064, 0.026, 0.01, 0.004, 0.0016, 0.0006];
/// In log odds. It keeps the curve rising where a game leaves so little to skill that the dice hide it.
const LEAST_RISE: f64 = 1e-3;

/// Each match has so many `games`, on the same dice.
pub(super) fn fit(network: &Network, games: u64, seed: Seed) -> Result<SkillTolerances> {
    let log_odds = |agent: AgentSpec| -> Result<f64> {
        let pairing = Match::new(agent, Baseline::Medium.spec(), network.rules(), network.players());
        let report = pairing.games(games)?.seed(seed).play(&Silent)?;
        Ok(((report.wins + 1) as f64 / (report.games - report.wins + 1) as f64).ln())
    };
    let mut curve = [0.0; TRIED.len()];
    let mut before = f64::NEG_INFINITY;
    for (strength, tolerance) in curve.iter_mut().zip(TRIED) {
        *strength = log_odds(careless(network, tolerance as f32)?)?.max(before + LEAST_RISE);
        before = *strength;
    }
    Ok(levels(curve, log_odds(Baseline::Easy.spec())?))
}

fn careless(network: &Network, tolerance: f32) -> Result<AgentSpec> {
    let network = network.clone().with_fitted_skills(SkillTolerances::default().map(|_| tolerance))?;
    Ok(AgentSpec::searching("level", Arc::new(network), Lookahead::GREEDY.with_skill(Skill::new(1)?)))
}

/// From the rising strength at each tolerance that was tried, and from Easy's.
fn levels(curve: [f64; TRIED.len()], easys: f64) -> SkillTolerances {
    let [weakest, .., best] = curve;
    // No level misses a capture, so none may be as weak as Easy. And a poor evaluator still needs room below its best.
    let lowest = easys.clamp(weakest, best - (best - weakest) / 8.0);
    let steps = SkillTolerances::default().len() as f64;
    std::array::from_fn(|level| {
        let strength = lowest + (best - lowest) * level as f64 / steps;
        let above = curve.partition_point(|&reached| reached <= strength);
        let share = (strength - curve[above - 1]) / (curve[above] - curve[above - 1]);
        (TRIED[above - 1] * (TRIED[above] / TRIED[above - 1]).powf(share)) as f32
    })
}
