//! Exact values for the end of a game that is too large to solve whole.

use crate::placements::{self, Placement};
use crate::{Solution, cache, phases};
use ludo_agents::{Search, Values};
use ludo_env::board::MAX_PIECES;
use ludo_env::{Players, Position, Roll, Rules};
use ludo_jobs::{Monitor, files};

/// A solved game, as the end of those with more pieces. Pieces at home play no part, so once each side has enough
/// of them there, the larger game is the smaller one.
///
/// ```
/// use ludo_env::{Players, Position, Roll, Rules};
/// use ludo_jobs::Silent;
/// use ludo_solver::{Endings, Solution};
///
/// let endings = Endings::new(Solution::solve(Rules::CLASSIC.with_pieces(1)?, Players::TWO, &Silent)?);
/// let late = Position::from_steps(Rules::CLASSIC, &[&[56, 50, 56, 56], &[56, 56, 56, 3]], 0, 0)?;
/// assert_eq!(endings.move_values(&late, Roll::SIX).unwrap()[1].unwrap()[0], 1.0);
/// assert!(endings.move_values(&Position::start(Rules::CLASSIC, Players::TWO, 0), Roll::SIX).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Endings(Solution);

impl Endings {
    /// Those that `solution` covers.
    pub fn new(solution: Solution) -> Self {
        Self(solution)
    }

    /// By the largest table in the cache folder that serves this game. It solves nothing.
    pub fn stored(rules: Rules, players: Players, monitor: &dyn Monitor) -> Option<Self> {
        let load = |pieces| {
            let smaller = Solution::solvable(rules.ending(pieces)?, players).ok()?;
            cache::load(&files::cache_folder(), smaller, monitor)
        };
        (1..=rules.pieces()).rev().find_map(load).map(Self)
    }

    /// The pieces a side in the solved game.
    pub fn pieces(&self) -> usize {
        self.0.states.rules.pieces()
    }

    /// The exact values of `position`, or `None` if the table does not cover it.
    pub fn values(&self, position: &Position) -> Option<Values> {
        Some(Search::new().evaluate(&self.0, &self.smaller(position)?, 0))
    }

    /// The exact values after each piece that can play `roll`, or `None` if the table does not cover `position`.
    pub fn move_values(&self, position: &Position, roll: Roll) -> Option<[Option<Values>; MAX_PIECES]> {
        self.smaller(position)?;
        let mut values = [None; MAX_PIECES];
        for played in position.options().moves(roll) {
            values[played.piece] = Some(self.values(&played.position)?);
        }
        Some(values)
    }

    /// The same position in the solved game.
    fn smaller(&self, position: &Position) -> Option<Position> {
        let solved = self.0.states.rules;
        let rules = position.rules().with_play_on(false).ending(self.pieces());
        if position.players() != Players::TWO || rules != Some(solved) {
            return None;
        }
        let side = |seat: usize| {
            let mut sorted = position.steps()[seat];
            sorted.sort_unstable();
            let [steps @ .., _] = sorted;
            (sorted[self.pieces()] == position.squares().home)
                .then_some(Placement { steps, ..Placement::of(position, seat) })
        };
        let base = placements::position(solved, [side(0)?, side(1)?], position.turn())?;
        phases::position(&base, position.turn(), phases::of(position))
    }
}
