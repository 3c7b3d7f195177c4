//! Exact win chances for two players with one or two pieces a side.

mod cache;
mod grade;
mod iteration;
mod phases;
mod placements;

use crate::{Monitor, Refusal, Result};
use iteration::{Cells, Table};
use ludo_agents::{Evaluator, Values};
use ludo_env::{Players, Position, Rules};
use placements::Placements;

/// A solved game. As an evaluator it is exact, and plays perfectly at any depth.
pub struct Solution {
    rules: Rules,
    placements: Placements,
    /// The mover's chance, by its layer, its placement, and the other side's.
    chances: Cells,
}

impl Solution {
    /// The most pieces a side that can be solved.
    pub const MAX_PIECES: usize = 2;

    /// The solution from the cache folder; if it is missing or damaged, solved anew and kept there.
    pub fn cached(rules: Rules, players: Players, monitor: &dyn Monitor) -> Result<Self> {
        cache::load_or_solve(Self::solvable(rules, players)?, monitor)
    }

    /// Solves the game by value iteration to 1e-6, on the current rayon pool.
    pub fn solve(rules: Rules, players: Players, monitor: &dyn Monitor) -> Result<Self> {
        let rules = Self::solvable(rules, players)?;
        let solution = Self::filled(rules, std::iter::repeat(0.5));
        iteration::iterate(&solution, "solving", monitor)?;
        Ok(solution)
    }

    /// The states in the table: placements of sorted pieces for both sides, times the counts of sixes and tries.
    /// Adjacent sides are not alike, and have twice as many.
    pub fn states(&self) -> usize {
        self.chances.len()
    }

    /// The chance of the side that starts. Between adjacent sides, it is the mean over the two.
    pub fn starter_wins(&self) -> f64 {
        let [first, second] =
            [0, 1].map(|starter| self.first_seat_wins(&Position::start(self.rules, Players::TWO, starter)));
        if self.rules.adjacent() { first.midpoint(1.0 - second) } else { first }
    }

    /// Refuses a game that is too large to solve, with the memory that it would need.
    pub fn check_size(rules: Rules, players: Players) -> Result<()> {
        Self::solvable(rules, players).map(drop)
    }

    fn solvable(rules: Rules, players: Players) -> Result<Rules> {
        rules.check(players)?;
        if players == Players::TWO && rules.pieces() <= Self::MAX_PIECES {
            // With two players, playing on changes nothing.
            return Ok(rules.with_play_on(false));
        }
        let placements = (1..=rules.pieces())
            .map(|piece| (rules.board().squares().last_step as usize + 1 + piece) as f64 / piece as f64)
            .product::<f64>();
        let states = placements.powi(players.count() as i32) * layers(rules) as f64;
        let bytes = 4.0 * states * (players.count() - 1) as f64;
        let memory = if bytes < 1e9 {
            format!("{:.0} MB", bytes / 1e6)
        } else if bytes < 1e15 {
            format!("{:.1} GB", bytes / 1e9)
        } else {
            format!("{:.1e} GB", bytes / 1e9)
        };
        let pieces = rules.pieces();
        let size = format!(
            "{players} players with {pieces} pieces a side make {states:.2e} states, which would need {memory} of memory"
        );
        Err(Refusal::TooLargeToSolve { size }.into())
    }

    fn filled(rules: Rules, chances: impl Iterator<Item = f32>) -> Self {
        let placements = Placements::sorted(rules.pieces());
        Self { rules, chances: Cells::new(chances.take(layers(rules) * placements.len().pow(2))), placements }
    }

    #[inline]
    fn index(&self, position: &Position) -> usize {
        let [mover, other] = [position.turn(), 1 - position.turn()].map(|seat| self.placements.index(position, seat));
        let seats_layers = if self.rules.adjacent() { position.turn() * phases::count(self.rules) } else { 0 };
        ((seats_layers + phases::of(position)) * self.placements.len() + mover) * self.placements.len() + other
    }
}

/// A layer holds the states of one phase, and between adjacent sides of one seat.
fn layers(rules: Rules) -> usize {
    phases::count(rules) * if rules.adjacent() { 2 } else { 1 }
}

impl Table for Solution {
    fn is_symmetric(&self) -> bool {
        !self.rules.adjacent()
    }

    fn rules(&self) -> Rules {
        self.rules
    }

    fn placements(&self) -> [&Placements; 2] {
        [&self.placements; 2]
    }

    #[inline]
    fn first_seat_wins(&self, position: &Position) -> f64 {
        let mover_wins = self.chances.get(self.index(position));
        if position.turn() == 0 { mover_wins } else { 1.0 - mover_wins }
    }

    fn set(&self, position: &Position, first_seat_wins: f64) -> f64 {
        self.chances
            .set(self.index(position), if position.turn() == 0 { first_seat_wins } else { 1.0 - first_seat_wins })
    }

    #[inline]
    fn choose(&self, position: &Position, _: ludo_env::Roll, after: impl Fn(usize) -> f64) -> f64 {
        if position.turn() == 0 { after(0).max(after(1)) } else { after(0).min(after(1)) }
    }
}

impl Evaluator for Solution {
    /// # Panics
    /// On a position of another game than the one solved.
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            assert!(
                (position.rules().with_play_on(false), position.players()) == (self.rules, Players::TWO),
                "another game was solved"
            );
            let first = self.first_seat_wins(position);
            *values = [first as f32, (1.0 - first) as f32, 0.0, 0.0];
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }

    fn version(&self) -> String {
        "1".to_owned()
    }
}
