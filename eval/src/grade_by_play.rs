//! An agent's chance against perfect play, from what it gives up in real games.

use crate::statistics::Sample;
use crate::{Error, Match, Monitor, Result, Solution};
use ludo_agents::{AgentSpec, Lookahead};
use ludo_env::{Players, Record, Seed};
use serde::Serialize;
use std::sync::Arc;

/// With fewer games the rare large mistakes are too few for a normal interval.
const LEAST_GAMES: u64 = 100;

/// An estimate of [`Solution::grade`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GradeByPlay {
    /// The games played.
    pub games: u64,
    /// The mean of `starting` and `second`.
    pub win_rate: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The agent's chance when it starts.
    pub starting: f64,
    /// Its chance when it does not.
    pub second: f64,
}

/// Grades any agent by `games` against perfect play.
///
/// Its chance is a perfect player's less what its moves give up, on average. The table gives that for each move
/// exactly, so the die's luck stays out, and only which choices came up is left to chance.
pub fn grade_by_play(
    solution: &Arc<Solution>,
    agent: &AgentSpec,
    games: u64,
    seed: Seed,
    monitor: &dyn Monitor,
) -> Result<GradeByPlay> {
    if games < LEAST_GAMES {
        return Err(Error::WrongCall(format!("a grade by play takes at least {LEAST_GAMES} games, not {games}")));
    }
    let exact = AgentSpec::searching("exact", solution.clone(), Lookahead::GREEDY);
    let plan = Match::new(agent.clone(), exact, solution.rules(), Players::TWO).games(games)?.seed(seed);
    // Each series of rolls is played from both seats, one after the other, so the agent starts once in each pair.
    let mut pair = [0.0; 2];
    let mut by_order = [0.0; 2];
    let mut sum_of_squares = 0.0;
    let mut played = 0u64;
    let mut add_game = |line: &str| {
        let game = Record::from_line(line).expect("a match writes whole records").game;
        let seat = (played % 2) as usize;
        let order = usize::from(game.after_rolls(0).position().turn() != seat);
        pair[order] = game.plies().filter(|ply| ply.position.turn() == seat).map(|ply| solution.given_up(&ply)).sum();
        by_order[order] += pair[order];
        sum_of_squares += if seat == 1 { pair[0].midpoint(pair[1]).powi(2) } else { 0.0 };
        played += 1;
        Ok(())
    };
    if plan.attempt(monitor, Some(&mut add_game)).whole()?.interrupted {
        return Err(Error::Interrupted);
    }
    let pairs = (played / 2) as f64;
    let lost = Sample::from_sums(pairs, by_order[0].midpoint(by_order[1]), sum_of_squares);
    let [least, most] = lost.narrow_interval();
    Ok(GradeByPlay {
        games: played,
        win_rate: 0.5 - lost.mean(),
        interval: [0.5 - most, 0.5 - least],
        starting: solution.starter_wins() - by_order[0] / pairs,
        second: 1.0 - solution.starter_wins() - by_order[1] / pairs,
    })
}
