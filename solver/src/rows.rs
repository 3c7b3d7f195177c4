//! The fast sweep, for rules under which the other side changes a move only by being captured or by blocking it.
//!
//! The table is cut into *tiles*, a level of one side against a level of the other. For one placement of the mover, a
//! move's values against all the other side's placements of a level are a row of a tile at most six levels on. Those
//! tiles are kept at hand, dense and padded, so the sweep is SIMD passes over rows.
//! [`iteration::sweep`](crate::iteration::sweep) is the plain twin.

use crate::encounters::{Mover, Obstacles, Outcome};
use crate::states::States;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use ludo_env::bits::set_bits;
use ludo_env::{Blocks, InstructionSet, Roll};
use ludo_jobs::{Error, Monitor, Result};
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::Range;

/// Below every edge.
const ILLEGAL: f32 = -1.0;
/// Rows are padded to whole vectors of this many states. What the spare lanes hold is never stored.
const LANES: usize = 16;
/// The most levels that a move gains.
const REACH: usize = 6;
/// How many rows before it is stored a row is asked for.
const ROWS_AHEAD: usize = 3;

type Lanes = [f32; LANES];

pub(crate) struct Rows<'a> {
    states: &'a States,
    /// By placement.
    movers: Vec<Mover>,
    /// By level.
    obstacles: Vec<Obstacles>,
}

/// For a level of movers against a level of others, row by row: each state's edge is `constant + slope × x`, where x is
/// the mover's edge once the turn has passed with the pieces unmoved.
struct Lines {
    constants: Vec<Lanes>,
    slopes: Vec<Lanes>,
}

/// The edges of the side whose placements are the rows.
#[derive(Clone, Default)]
struct Tile {
    waiting: Vec<Lanes>,
    rolling: Vec<Lanes>,
}

/// The tiles whose two levels have the same total, by the level of their rows. Those off the table are empty.
type Diagonal = Vec<Tile>;

/// A tile that is to be worked out.
struct Target<'a> {
    /// Those of its rows and of its columns.
    levels: [usize; 2],
    tile: &'a mut Tile,
    /// The table's rows at its level, which no other tile of the diagonal has.
    band: &'a mut [f32],
}

impl<'a> Rows<'a> {
    /// `None` under rules that it cannot sweep.
    pub(crate) fn new(states: &'a States) -> Option<Self> {
        let States { rules, placements } = states;
        (rules.is_standard() && !rules.third_six_lost() && rules.blocks() != Blocks::Rebound).then(|| Self {
            states,
            movers: (0..placements.len() - 1).map(|placement| Mover::new(states, placement)).collect(),
            obstacles: placements.levels().iter().map(|level| Obstacles::new(states, level.clone())).collect(),
        })
    }

    /// Returns the largest change.
    pub(crate) fn sweep(&self, cells: &mut [f32], monitor: &dyn Monitor) -> Result<f64> {
        self.mark_finished(cells);
        let mut change = 0.0f32;
        // The nearest is first.
        let mut ahead = VecDeque::new();
        for total in (0..2 * self.obstacles.len() - 1).rev() {
            let mut diagonal = vec![Tile::default(); self.obstacles.len()];
            // In the pool, which then wakes once and not for each stage.
            rayon::scope(|_| {
                change = change.max(self.relax_diagonal(&ahead, total, &mut diagonal, cells));
                self.mark_landings(&mut diagonal, total, cells);
            });
            ahead.truncate(REACH - 1);
            ahead.push_front(diagonal);
            if monitor.should_stop() {
                return Err(Error::Interrupted);
            }
        }
        Ok(change.into())
    }

    /// The last placement has finished.
    fn mark_finished(&self, cells: &mut [f32]) {
        let width = self.states.placements.len();
        // In parallel, since the first sweep's writes here are what makes the system find all the table's pages.
        cells.par_chunks_exact_mut(width).for_each(|row| row[width - 1] = 0.5);
        cells[(width - 1) * width..].fill(-0.5);
    }

    /// The placements of a level, and the vectors that a row of them takes.
    #[inline(always)]
    fn level(&self, level: usize) -> (Range<usize>, usize) {
        let placements = self.states.placements.levels()[level].clone();
        (placements.clone(), placements.len().div_ceil(LANES))
    }

    /// Works out the tiles of `diagonal`, and stores them in `cells`. Returns the largest change.
    fn relax_diagonal(
        &self,
        ahead: &VecDeque<Diagonal>,
        total: usize,
        diagonal: &mut Diagonal,
        mut cells: &mut [f32],
    ) -> f32 {
        let width = self.states.placements.len();
        let mut targets = VecDeque::new();
        for (level, tile) in diagonal.iter_mut().enumerate() {
            let band = cells.split_off_mut(..self.level(level).0.len() * width).expect("the levels are among the rows");
            if let Some(others_level) = total.checked_sub(level).filter(|&rest| rest < self.obstacles.len()) {
                targets.push_back(Target { levels: [level, others_level], tile, band });
            }
        }
        // A tile and its mirror image come from the same lines. That of two equal levels is its own.
        let mut pairs = Vec::from_iter(std::iter::from_fn(|| Some((targets.pop_front()?, targets.pop_back()))));
        // The largest are in the middle. They go first, so that no thread is left alone with one.
        pairs.reverse();
        let simd_level = InstructionSet::best().level();
        let relax = |(target, mirror)| dispatch!(simd_level, simd => self.relax(simd, ahead, target, mirror));
        pairs.into_par_iter().with_max_len(1).map(relax).reduce(|| 0.0, f32::max)
    }

    /// Returns the largest change. Each tile is stored while it is still in the processor's cache.
    #[inline(always)]
    fn relax<S: Simd>(&self, simd: S, ahead: &VecDeque<Diagonal>, mut target: Target, mirror: Option<Target>) -> f32 {
        let [one, other] = target.levels;
        let first = self.lines(simd, ahead, one, other);
        let second = self.lines(simd, ahead, other, one);
        self.solve(simd, &mut target, &first, &second);
        let change = self.store(target);
        let Some(mut mirror) = mirror else { return change };
        self.solve(simd, &mut mirror, &second, &first);
        change.max(self.store(mirror))
    }

    /// Fills the tile, given the lines of the side of its rows and the other's.
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, target: &mut Target, own: &Lines, theirs: &Lines) {
        let [(rows, their_vectors), (columns, vectors)] = target.levels.map(|level| self.level(level));
        let Tile { waiting, rolling } = target.tile;
        // These start as the other side's lines, turned to our rows.
        for (from, to) in [(&theirs.constants, &mut *waiting), (&theirs.slopes, &mut *rolling)] {
            *to = vec![Lanes::default(); rows.len() * vectors];
            for (column, their_row) in from.chunks_exact(their_vectors).enumerate().take(columns.len()) {
                for (row, &number) in to.chunks_exact_mut(vectors).zip(their_row.as_flattened()) {
                    row[column / LANES][column % LANES] = number;
                }
            }
        }
        let own = own.constants.iter().zip(&own.slopes);
        for ((waiting, rolling), (constant, slope)) in waiting.iter_mut().zip(rolling).zip(own) {
            let (their_constant, their_slope) = (load(simd, waiting), load(simd, rolling));
            let (constant, slope) = (load(simd, constant), load(simd, slope));
            // Only sides that share a square, which cannot arise, are both stuck for good.
            let some_move = (splat(simd, 1.0) - their_slope * slope).max(splat(simd, 1e-9));
            let edge = (their_slope * constant - their_constant) / some_move;
            *waiting = edge.into();
            *rolling = (constant + slope * edge).into();
        }
    }

    #[inline(always)]
    fn lines<S: Simd>(&self, simd: S, ahead: &VecDeque<Diagonal>, movers_level: usize, others_level: usize) -> Lines {
        match self.states.rules.pieces() {
            1 | 2 => self.lines_of::<S, 2>(simd, ahead, movers_level, others_level),
            _ => self.lines_of::<S, 3>(simd, ahead, movers_level, others_level),
        }
    }

    #[inline(always)]
    fn lines_of<S: Simd, const PIECES: usize>(
        &self,
        simd: S,
        ahead: &VecDeque<Diagonal>,
        movers_level: usize,
        others_level: usize,
    ) -> Lines {
        let (movers, _) = self.level(movers_level);
        let (_, vectors) = self.level(others_level);
        let obstacles = &self.obstacles[others_level];
        let (no_move, won) = (vec![[ILLEGAL; LANES]; vectors], vec![[0.5; LANES]; vectors]);
        // By the levels gained less one, and whether the turn is kept.
        let reached: [[&[Lanes]; 2]; REACH] = std::array::from_fn(|index| {
            let tile = ahead.get(index).and_then(|diagonal| diagonal.get(movers_level + index + 1));
            tile.map_or([&[][..]; 2], |tile| [&tile.waiting, &tile.rolling])
        });
        let room = || Vec::with_capacity(movers.len() * vectors);
        let mut lines = Lines { constants: room(), slopes: room() };
        for mover in &self.movers[movers.clone()] {
            let mut edges = [[&no_move[..]; PIECES]; 6];
            for (edges, outcomes) in edges.iter_mut().zip(&mover.outcomes) {
                for (edges, outcome) in edges.iter_mut().zip(outcomes) {
                    *edges = &match *outcome {
                        Outcome::NoMove => &no_move[..],
                        Outcome::Wins => &won[..],
                        Outcome::Reaches { levels, row, keeps_turn } => {
                            &reached[usize::from(levels) - 1][usize::from(keeps_turn)][usize::from(row) * vectors..]
                        }
                    }[..vectors];
                }
            }
            for vector in 0..vectors {
                let mut best = [splat(simd, ILLEGAL); 6];
                for (best, edges) in best.iter_mut().zip(&edges) {
                    for edges in edges {
                        *best = best.max(load(simd, &edges[vector]));
                    }
                }
                let (constant, slope) = line(simd, best);
                lines.constants.push(constant.into());
                lines.slopes.push(slope.into());
            }
            // Against a placement with a block in the way, it is all done again without the moves that would pass it.
            for step in set_bits(mover.ways & obstacles.block_steps) {
                let column = usize::from(obstacles.blocks[step]);
                let (vector, lane) = (column / LANES, column % LANES);
                let mut best = [splat(simd, ILLEGAL); 6];
                for ((best, edges), stopped_by) in best.iter_mut().zip(&edges).zip(&mover.stopped_by) {
                    for (edges, stopped_by) in edges.iter().zip(stopped_by) {
                        let edges = if stopped_by >> step & 1 == 0 { edges } else { &no_move[..] };
                        *best = best.max(load(simd, &edges[vector]));
                    }
                }
                let (constant, slope) = line(simd, best);
                let index = lines.constants.len() - vectors + vector;
                lines.constants[index][lane] = constant[lane];
                lines.slopes[index][lane] = slope[lane];
            }
        }
        lines
    }

    /// Two sides never share an unsafe square, so those states of a tile are free. They get the value of landing there:
    /// that of the capture, or none on a block. A row then holds all that a move to its placement can lead to.
    fn mark_landings(&self, diagonal: &mut Diagonal, total: usize, cells: &[f32]) {
        let width = self.states.placements.len();
        let capture_bonus = self.states.rules.capture_bonus();
        let tiles = diagonal.par_iter_mut().with_max_len(1).enumerate().filter(|(_, tile)| !tile.waiting.is_empty());
        tiles.for_each(|(level, tile)| {
            let ((placements, _), (_, vectors)) = (self.level(level), self.level(total - level));
            let obstacles = &self.obstacles[total - level];
            let rows = tile.waiting.chunks_exact_mut(vectors).zip(tile.rolling.chunks_exact_mut(vectors));
            for (placement, (waiting, rolling)) in placements.zip(rows) {
                let (waiting, rolling) = (waiting.as_flattened_mut(), rolling.as_flattened_mut());
                let holds = self.movers[placement].holds;
                for step in set_bits(holds) {
                    for &(column, left) in &obstacles.victims[step] {
                        let (column, left) = (usize::from(column), usize::from(left));
                        rolling[column] = cells[left * width + placement];
                        waiting[column] =
                            if capture_bonus { rolling[column] } else { -cells[placement * width + left] };
                    }
                }
                for step in set_bits(holds & obstacles.block_steps) {
                    let column = usize::from(obstacles.blocks[step]);
                    (waiting[column], rolling[column]) = (ILLEGAL, ILLEGAL);
                }
            }
        });
    }

    /// Returns the largest change.
    #[inline(always)]
    fn store(&self, Target { levels, tile, band }: Target) -> f32 {
        let width = self.states.placements.len();
        let (columns, vectors) = self.level(levels[1]);
        // As integers, so that the maximum is a vector operation. Positive floats sort as their bits do.
        let mut change = 0u32;
        for (number, edges) in tile.waiting.chunks_exact(vectors).enumerate() {
            let ahead = (number + ROWS_AHEAD) * width + columns.start;
            (0..=vectors).for_each(|vector| prefetch(band, ahead + LANES * vector));
            let row = &mut band[number * width..];
            // A cell has the edge of the side to roll.
            for (cell, &edge) in row[columns.clone()].iter_mut().zip(edges.as_flattened()) {
                change = change.max((std::mem::replace(cell, -edge) + edge).abs().to_bits());
            }
        }
        f32::from_bits(change)
    }
}

/// The constant and the slope, from the best edge for each face.
#[inline(always)]
fn line<S: Simd>(simd: S, best: [f32x16<S>; 6]) -> (f32x16<S>, f32x16<S>) {
    let [zero, one] = [splat(simd, 0.0), splat(simd, 1.0)];
    let (mut sum, mut passes, mut faces) = (zero, zero, splat(simd, 6.0));
    for (face, edge) in best.into_iter().enumerate() {
        let is_illegal = edge.simd_eq(splat(simd, ILLEGAL));
        sum += is_illegal.select(zero, edge);
        // A six that cannot be played is simply rolled again.
        if face == Roll::SIX.index() {
            faces -= is_illegal.select(one, zero);
        } else {
            passes += is_illegal.select(one, zero);
        }
    }
    (sum / faces, passes / faces)
}

#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "a prefetch has no safe form, and is left out on other processors")]
fn prefetch(cells: &[f32], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it reads nothing, so any address will do.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(cells.as_ptr().wrapping_add(index).cast());
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::from_slice(simd, lanes)
}

#[inline(always)]
fn splat<S: Simd>(simd: S, number: f32) -> f32x16<S> {
    f32x16::splat(simd, number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::iteration;
    use ludo_env::{Rules, SafeSquares};
    use ludo_jobs::Silent;

    /// The most that a plain sweep under `plain_rules` changes in the table that rows have solved.
    fn disagreement(rules: Rules, plain_rules: Rules) -> f64 {
        let states = States::new(rules);
        let rows = Rows::new(&states).unwrap();
        let mut cells = vec![0.0; states.len()];
        iteration::settle("", &Silent, || rows.sweep(&mut cells, &Silent)).unwrap();
        iteration::sweep(&States::new(plain_rules), &mut cells, &Silent).unwrap()
    }

    #[test]
    fn rows_find_the_plain_sweeps_solution() {
        let two = Rules::CLASSIC.with_pieces(2).unwrap();
        let with_bonuses = two.with_capture_bonus(true).with_home_bonus(true).with_safe_squares(SafeSquares::Stars);
        let easy_entry = two.with_enter_on_one(true).with_free_entry(true).with_safe_squares(SafeSquares::Starts);
        let one = with_bonuses.with_pieces(1).unwrap();
        for rules in [one, two, with_bonuses.with_blocks(Blocks::Passable), easy_entry, two.with_blocks(Blocks::None)] {
            assert!(disagreement(rules, rules) < 3e-7, "{rules}");
        }
        assert!(disagreement(two, two.with_blocks(Blocks::Passable)) > 1e-3);
    }
}
