//! Checks of a table that share no code with the sweeps.

use crate::placements::{self, Placement};
use crate::{Solution, phases};
use ludo_agents::{Chance, Search};
use ludo_env::{Players, Position, Seed};
use ludo_jobs::{Monitor, Result};
use serde::Serialize;

/// The largest errors found in a table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The states drawn for each figure.
    pub states: u64,
    /// Between a state's value and the mean of its best replies under the plain rules.
    pub bellman_error: f64,
    /// Between a state where each side has a piece home and that state in the game with a piece fewer.
    /// `None` where there is no such game.
    pub smaller_game_error: Option<f64>,
}

impl Solution {
    /// Checks so many `states`, drawn at random by `seed`.
    pub fn check(&self, states: u64, seed: Seed, monitor: &dyn Monitor) -> Result<Check> {
        let mut chance = Chance::new(seed);
        let mut search = Search::new();
        let mut bellman_error = 0.0f64;
        for _ in 0..states {
            let position = self.draw_state(&mut chance);
            let [now, a_roll_on] = [0, 1].map(|rolls| search.evaluate(self, &position, rolls)[0]);
            bellman_error = bellman_error.max((now - a_roll_on).abs().into());
        }
        let rules = self.states.rules;
        let fewer = rules.ending(rules.pieces() - 1);
        let smaller = fewer.map(|fewer| Self::cached(fewer, Players::TWO, monitor)).transpose()?;
        let smaller_game_error = smaller.map(|smaller| {
            let error_in =
                |position: Position| (self.edge(&self.with_a_piece_home(&position)) - smaller.edge(&position)).abs();
            (0..states).map(|_| error_in(smaller.draw_state(&mut chance))).fold(0.0, f64::max)
        });
        Ok(Check { states, bellman_error, smaller_game_error })
    }

    fn draw_state(&self, chance: &mut Chance) -> Position {
        let rules = self.states.rules;
        let placements = &self.states.placements;
        loop {
            let sides = [(); 2].map(|()| placements.get(chance.below(placements.len() as u32) as usize));
            let [turn, phase] = [2, phases::count(rules)].map(|count| chance.below(count as u32) as usize);
            let drawn = placements::position(rules, sides, 0).and_then(|base| phases::position(&base, turn, phase));
            if let Some(position) = drawn.filter(|position| !position.is_over()) {
                return position;
            }
        }
    }

    fn with_a_piece_home(&self, smaller: &Position) -> Position {
        // Pieces that a game lacks count as home.
        let base = placements::position(self.states.rules, [0, 1].map(|seat| Placement::of(smaller, seat)), 0);
        base.and_then(|base| phases::position(&base, smaller.turn(), phases::of(smaller)))
            .expect("it could arise before")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cells;
    use ludo_env::Rules;
    use ludo_jobs::Silent;

    #[test]
    fn one_wrong_cell_is_found() {
        let mut solution = Solution::solve(Rules::CLASSIC.with_pieces(1).unwrap(), Players::TWO, &Silent).unwrap();
        let error = |solution: &Solution| solution.check(30_000, 0.into(), &Silent).unwrap().bellman_error;
        assert!(error(&solution) < 1e-6);
        let mut cells = solution.cells.to_vec();
        cells[1000] += 1e-5;
        solution.cells = Cells::InMemory(cells);
        assert!(error(&solution) > 5e-6);
    }
}
