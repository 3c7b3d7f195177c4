//! Exact win chances for two players with up to three pieces a side.

mod cache;
mod check;
mod encounters;
mod endings;
mod file;
mod grade;
mod iteration;
mod phases;
mod placements;
mod room;
mod rows;
mod states;

pub use check::Check;
pub use endings::Endings;

use file::Cells;
use iteration::Table;
use ludo_agents::{Breadth, Evaluator, Scope, Values};
use ludo_env::{Players, Ply, Position, Rules};
use ludo_jobs::{Monitor, Refusal, Result, files};
use rows::Rows;
use states::States;

/// A solved game. As an evaluator it is exact, and plays perfectly at any depth.
pub struct Solution {
    states: States,
    cells: Cells,
}

impl Solution {
    /// The most pieces a side that can be solved.
    pub const MAX_PIECES: usize = placements::MOST_PIECES;

    /// The solution from the cache folder; if it is missing or damaged, solved anew and kept there.
    /// Three pieces take minutes and gigabytes, and go on from where an earlier call was stopped.
    pub fn cached(rules: Rules, players: Players, monitor: &dyn Monitor) -> Result<Self> {
        let rules = Self::solvable(rules, players)?;
        let folder = files::cache_folder();
        cache::load(&folder, rules, monitor).map_or_else(|| cache::solve_and_keep(&folder, rules, monitor), Ok)
    }

    /// As [`cached`](Self::cached), but it refuses to begin on three pieces, or on another game as large.
    pub fn at_hand(rules: Rules, players: Players, monitor: &dyn Monitor) -> Result<Self> {
        let rules = Self::solvable(rules, players)?;
        if !room::is_large(rules) {
            return Self::cached(rules, players, monitor);
        }
        let missing = || Refusal::NotSolvedYet { size: room::needed(rules) }.into();
        cache::load(&files::cache_folder(), rules, monitor).ok_or_else(missing)
    }

    /// Solves the game by value iteration to 1e-6, on the current rayon pool.
    pub fn solve(rules: Rules, players: Players, monitor: &dyn Monitor) -> Result<Self> {
        Self::solve_states(States::new(Self::solvable(rules, players)?), monitor)
    }

    fn solve_states(states: States, monitor: &dyn Monitor) -> Result<Self> {
        let mut memory = room::allocate(states.rules, states.len())?;
        iterate(&states, bytemuck::cast_slice_mut(&mut memory), monitor, &mut |_| Ok(()))?;
        Ok(Self { states, cells: Cells::JustSolved(memory) })
    }

    /// The states in the table: placements of sorted pieces for both sides, times the counts of sixes and tries.
    /// Adjacent sides are not alike, and have twice as many.
    pub fn states(&self) -> usize {
        self.cells.len()
    }

    /// The chance of the side that starts. Between adjacent sides, it is the mean over the two.
    pub fn starter_wins(&self) -> f64 {
        let [first, second] =
            [0, 1].map(|starter| self.edge(&Position::start(self.states.rules, Players::TWO, starter)));
        0.5 + first.midpoint(-second)
    }

    /// The rules that it solves.
    pub fn rules(&self) -> Rules {
        self.states.rules
    }

    /// The win chance that a move gives up.
    pub fn given_up(&self, Ply { position, roll, piece }: &Ply) -> f64 {
        let edge_after = |piece| {
            Some(iteration::for_seat(position.turn(), self.edge(&position.options().play(piece, *roll).ok()?.position)))
        };
        let best = position.options().movable(*roll).iter().filter_map(edge_after).fold(f64::MIN, f64::max);
        piece.and_then(edge_after).map_or(0.0, |played| best - played)
    }

    /// Refuses a game that is too large to solve, with the memory that it would need.
    pub fn check_size(rules: Rules, players: Players) -> Result<()> {
        Self::solvable(rules, players).map(drop)
    }

    fn solvable(rules: Rules, players: Players) -> Result<Rules> {
        rules.check(players)?;
        room::check_kind(rules, players)?;
        // With two players, playing on changes nothing.
        Ok(rules.with_play_on(false))
    }

    /// Seat 0's win chance less a half, in a game that may be over.
    #[inline]
    fn edge(&self, position: &Position) -> f64 {
        if position.is_over() {
            iteration::for_seat(position.turn(), 0.5)
        } else {
            self.states.edge(&self.cells, position)
        }
    }
}

/// Sweeps `cells` until they settle, and shows them to `after_sweep` each time.
fn iterate(
    states: &States,
    cells: &mut [f32],
    monitor: &dyn Monitor,
    after_sweep: &mut dyn FnMut(&[f32]) -> Result<()>,
) -> Result<()> {
    let rows = Rows::new(states);
    iteration::settle("solving", monitor, || {
        let change = match &rows {
            Some(rows) => rows.sweep(cells, monitor)?,
            None => iteration::sweep(states, cells, monitor)?,
        };
        after_sweep(cells)?;
        Ok(change)
    })
}

impl Evaluator for Solution {
    /// # Panics
    /// On a position outside its [scope](Self::scope).
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        for (position, values) in positions.iter().zip(values) {
            assert!(
                (position.rules().with_play_on(false), position.players()) == (self.states.rules, Players::TWO),
                "another game was solved"
            );
            let edge = self.edge(position);
            *values = Values::default();
            values[..2].copy_from_slice(&[(0.5 + edge) as f32, (0.5 - edge) as f32]);
        }
    }

    fn gives_win_chances(&self) -> bool {
        true
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope { rules: self.states.rules, players: Players::TWO, breadth: Breadth::Solved })
    }

    fn version(&self) -> String {
        "1".to_owned()
    }
}
