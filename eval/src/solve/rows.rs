//! The fast sweep, for rules under which the other side changes a move only by being captured or by blocking it.
//!
//! For one placement of the mover, a move's values against all the other side's placements of a level are a stretch of
//! one row of the table, but for the few that have a piece in its way. [`iteration::sweep`](super::iteration::sweep) is
//! the plain twin.

use super::placements;
use super::states::States;
use crate::{Error, Monitor, Result};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use ludo_env::board::{LAST_TRACK_STEP, TRACK_STEPS, YARD};
use ludo_env::{Blocks, InstructionSet, Players, Roll, Rules};
use rayon::prelude::*;
use std::ops::Range;

/// Below every edge.
const ILLEGAL: f32 = -1.0;
/// Rows are padded to whole vectors of this many states. What the spare lanes hold is never stored.
const LANES: usize = 16;

/// How many rows before it is stored a row is asked for.
const ROWS_AHEAD: usize = 3;

type Lanes = [f32; LANES];

/// A move on a board with no enemy on it.
struct FreeMove {
    face: usize,
    /// The mover's placement after it.
    after: usize,
    keeps_turn: bool,
    /// The other side's step on the square where it ends, if a piece can be captured there.
    hits: Option<usize>,
    /// The other side's steps on which a block forbids it, a bit for each.
    stopped_by: u64,
}

/// What the placements of one level have on each step of the track. A column counts from the level's first placement.
#[derive(Default)]
struct Obstacles {
    /// By step: the column, and the placement that a capture there leaves.
    victims: Vec<Vec<(u16, u16)>>,
    /// The column of each block, and its step as a bit.
    blocks: Vec<(u16, u64)>,
    block_steps: u64,
}

pub(super) struct Rows<'a> {
    states: &'a States,
    /// By placement, in order of the face.
    moves: Vec<Vec<FreeMove>>,
    /// By level.
    obstacles: Vec<Obstacles>,
}

/// For a level of movers against a level of others, row by row: each state's edge is `constant + slope × x`, where x is
/// the mover's edge once the turn has passed with the pieces unmoved.
struct Lines {
    constants: Vec<Lanes>,
    slopes: Vec<Lanes>,
}

/// New cells for a level of rows and a level of columns.
struct Tile {
    levels: [usize; 2],
    edges: Vec<Lanes>,
}

impl<'a> Rows<'a> {
    /// `None` under rules that it cannot sweep.
    pub(super) fn new(states: &'a States) -> Option<Self> {
        let States { rules, placements } = states;
        (rules.is_basic() && !rules.third_six_lost() && rules.blocks() != Blocks::Rebound).then(|| Self {
            states,
            moves: (0..placements.len() - 1).map(|placement| free_moves(states, placement)).collect(),
            obstacles: placements.levels().iter().map(|level| obstacles(states, level.clone())).collect(),
        })
    }

    /// Returns the largest change.
    pub(super) fn sweep(&self, cells: &mut [f32], monitor: &dyn Monitor) -> Result<f64> {
        self.mark_finished(cells);
        let levels = self.obstacles.len();
        let simd_level = InstructionSet::best().level();
        let mut change = 0.0f32;
        for total in (0..2 * levels - 1).rev() {
            let lower_levels = total.saturating_sub(levels - 1)..total / 2 + 1;
            let relax = |lower| dispatch!(simd_level, simd => self.relax(simd, cells, [lower, total - lower]));
            let tiles: Vec<Tile> = lower_levels.into_par_iter().with_max_len(1).flat_map_iter(relax).collect();
            change = change.max(self.store(&tiles, cells));
            if monitor.should_stop() {
                return Err(Error::Interrupted);
            }
        }
        Ok(change.into())
    }

    /// The last placement has finished. With its cells filled in, a move that wins is like any other.
    fn mark_finished(&self, cells: &mut [f32]) {
        let width = self.states.placements.len();
        cells.chunks_exact_mut(width).for_each(|row| row[width - 1] = 0.5);
        cells[(width - 1) * width..].fill(-0.5);
    }

    /// The placements of a level, and the vectors that a row of them takes.
    #[inline(always)]
    fn level(&self, level: usize) -> (Range<usize>, usize) {
        let placements = self.states.placements.levels()[level].clone();
        (placements.clone(), placements.len().div_ceil(LANES))
    }

    /// The new cells of the states between two levels, with either side to roll.
    #[inline(always)]
    fn relax<S: Simd>(&self, simd: S, cells: &[f32], [one, other]: [usize; 2]) -> Vec<Tile> {
        let first = self.lines(simd, cells, one, other);
        if one == other {
            return vec![self.solve(simd, [one, other], &first, &first)];
        }
        let second = self.lines(simd, cells, other, one);
        vec![self.solve(simd, [one, other], &first, &second), self.solve(simd, [other, one], &second, &first)]
    }

    /// The cells where the side at the first of `levels` waits, given its own lines and those of the side to roll.
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, levels: [usize; 2], waiting: &Lines, rolling: &Lines) -> Tile {
        let [(rows, rolling_vectors), (columns, vectors)] = levels.map(|level| self.level(level));
        let mut edges = vec![Lanes::default(); rows.len() * vectors];
        let mut slopes = edges.clone();
        for (from, to) in [(&rolling.constants, &mut edges), (&rolling.slopes, &mut slopes)] {
            for (column, own_row) in from.chunks_exact(rolling_vectors).enumerate().take(columns.len()) {
                for (row, &number) in to.chunks_exact_mut(vectors).zip(own_row.as_flattened()) {
                    row[column / LANES][column % LANES] = number;
                }
            }
        }
        for (index, edges) in edges.iter_mut().enumerate() {
            let slope = load(simd, &slopes[index]);
            // Only sides that share a square, which cannot arise, are both stuck for good.
            let some_move = (splat(simd, 1.0) - slope * load(simd, &waiting.slopes[index])).max(splat(simd, 1e-9));
            *edges = ((load(simd, edges) - slope * load(simd, &waiting.constants[index])) / some_move).into();
        }
        Tile { levels, edges }
    }

    #[inline(always)]
    fn lines<S: Simd>(&self, simd: S, cells: &[f32], movers_level: usize, others_level: usize) -> Lines {
        let (movers, _) = self.level(movers_level);
        let (_, vectors) = self.level(others_level);
        let room = || Vec::with_capacity(movers.len() * vectors);
        let mut lines = Lines { constants: room(), slopes: room() };
        let mut best = vec![[Lanes::default(); 6]; vectors];
        let mut edges = vec![Lanes::default(); vectors];
        let [zero, one] = [splat(simd, 0.0), splat(simd, 1.0)];
        for mover in movers.clone() {
            if mover + 1 < movers.end {
                self.prefetch_moves(cells, mover + 1, others_level);
            }
            best.fill([[ILLEGAL; LANES]; 6]);
            for free in &self.moves[mover] {
                self.edges_after(simd, cells, free, others_level, &mut edges);
                for (best, edges) in best.iter_mut().zip(&edges) {
                    best[free.face] = load(simd, &best[free.face]).max(load(simd, edges)).into();
                }
            }
            for by_face in &best {
                let (mut sum, mut passes, mut faces) = (zero, zero, splat(simd, 6.0));
                for (face, edges) in by_face.iter().enumerate() {
                    let is_illegal = load(simd, edges).simd_eq(splat(simd, ILLEGAL));
                    sum += is_illegal.select(zero, load(simd, edges));
                    // A six that cannot be played is simply rolled again.
                    if face == Roll::SIX.index() {
                        faces -= is_illegal.select(one, zero);
                    } else {
                        passes += is_illegal.select(one, zero);
                    }
                }
                lines.constants.push((sum / faces).into());
                lines.slopes.push((passes / faces).into());
            }
        }
        lines
    }

    /// Asks for the cells that a placement's moves will read. They lie far apart, and waiting for them one by one would
    /// take most of a sweep.
    #[inline(always)]
    fn prefetch_moves(&self, cells: &[f32], mover: usize, level: usize) {
        let width = self.states.placements.len();
        let (others, vectors) = self.level(level);
        for free in self.moves[mover].iter().filter(|free| !free.keeps_turn) {
            let row = free.after * width;
            (0..=vectors).for_each(|vector| prefetch(cells, row + others.start + LANES * vector));
            // What captures on one square leave are neighbours in the row.
            let victims = free.hits.map_or(&[][..], |step| &self.obstacles[level].victims[step]);
            for &(_, left) in victims.first().into_iter().chain(victims.last()) {
                prefetch(cells, row + usize::from(left));
            }
        }
    }

    /// The mover's edge after a move, against each placement of a level.
    #[inline(always)]
    fn edges_after<S: Simd>(&self, simd: S, cells: &[f32], free: &FreeMove, level: usize, edges: &mut [Lanes]) {
        let width = self.states.placements.len();
        let (others, _) = self.level(level);
        let row = &cells[free.after * width..];
        let rolling_again = |other: usize| cells[other * width + free.after];
        if free.keeps_turn {
            edges.as_flattened_mut().iter_mut().zip(others).for_each(|(edge, other)| *edge = rolling_again(other));
        } else if free.after == width - 1 {
            // The last row has no cells after it for the spare lanes.
            edges.fill([0.5; LANES]);
        } else {
            for (edges, theirs) in edges.iter_mut().zip(row[others.start..].as_chunks().0) {
                *edges = (-load(simd, theirs)).into();
            }
        }
        let edges = edges.as_flattened_mut();
        let obstacles = &self.obstacles[level];
        let keeps_turn = free.keeps_turn || self.states.rules.capture_bonus();
        for &(column, left) in free.hits.map_or(&[][..], |step| &obstacles.victims[step]) {
            edges[usize::from(column)] = if keeps_turn { rolling_again(left.into()) } else { -row[usize::from(left)] };
        }
        if free.stopped_by & obstacles.block_steps != 0 {
            for (column, _) in obstacles.blocks.iter().filter(|(_, step)| free.stopped_by & step != 0) {
                edges[usize::from(*column)] = ILLEGAL;
            }
        }
    }

    /// Returns the largest change. Each tile has a level of rows to itself, so they are stored in parallel.
    fn store(&self, tiles: &[Tile], cells: &mut [f32]) -> f32 {
        let levels = self.states.placements.levels();
        let width = self.states.placements.len();
        let mut rest = cells;
        let mut jobs = Vec::new();
        for (level, rows) in levels.iter().enumerate() {
            let band = rest.split_off_mut(..rows.len() * width).expect("the levels are among the rows");
            jobs.extend(tiles.iter().find(|tile| tile.levels[0] == level).map(|tile| (tile, band)));
        }
        let store_tile = |(tile, band): (&Tile, &mut [f32])| {
            let columns = &levels[tile.levels[1]];
            // As integers, so that the maximum is a vector operation. Positive floats sort as their bits do.
            let mut change = 0u32;
            let vectors = columns.len().div_ceil(LANES);
            for (number, edges) in tile.edges.chunks_exact(vectors).enumerate() {
                let ahead = (number + ROWS_AHEAD) * width + columns.start;
                (0..=vectors).for_each(|vector| prefetch(band, ahead + LANES * vector));
                let row = &mut band[number * width..];
                for (cell, &edge) in row[columns.clone()].iter_mut().zip(edges.as_flattened()) {
                    change = change.max((std::mem::replace(cell, edge) - edge).abs().to_bits());
                }
            }
            change
        };
        f32::from_bits(jobs.into_par_iter().map(store_tile).max().unwrap_or(0))
    }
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

fn free_moves(States { rules, placements }: &States, placement: usize) -> Vec<FreeMove> {
    let sides = [placements.steps(placement), placements.steps(0)];
    let alone = placements::position(*rules, sides).expect("the other side is in its yard");
    let options = alone.options();
    let mut moves = Vec::new();
    for roll in Roll::ALL {
        for played in options.choices(roll).iter().filter_map(|piece| options.play(piece, roll).ok()) {
            let landing = as_others_steps(*rules, played.to..played.to + 1);
            moves.push(FreeMove {
                face: roll.index(),
                after: placements.index(&played.position, 0),
                keeps_turn: played.position.turn() == 0 && !played.finishes,
                hits: (landing != 0).then(|| landing.ilog2() as usize),
                stopped_by: match rules.blocks() {
                    Blocks::Wall => as_others_steps(*rules, played.from + 1..played.to + 1),
                    Blocks::Passable => landing,
                    _ => 0,
                },
            });
        }
    }
    moves
}

/// The unsafe squares of the track among the mover's `steps`, as a bit for each of the other side's steps.
fn as_others_steps(rules: Rules, steps: Range<i8>) -> u64 {
    let own = steps.fold(0, |all, step| all | 1 << step) & TRACK_STEPS & !rules.safe_squares().steps();
    Players::TWO.steps_seen_by(1, 0, own)
}

fn obstacles(States { rules, placements }: &States, level: Range<usize>) -> Obstacles {
    let mut found = Obstacles { victims: vec![Vec::new(); LAST_TRACK_STEP as usize + 1], ..Obstacles::default() };
    for (column, placement) in (0..).zip(level) {
        let steps = placements.steps(placement);
        for stack in steps.chunk_by(PartialEq::eq).filter(|stack| (0..=LAST_TRACK_STEP).contains(&stack[0])) {
            if stack.len() > 1 && rules.blocks() != Blocks::None {
                found.blocks.push((column, 1 << stack[0]));
                found.block_steps |= 1 << stack[0];
            } else {
                let left = Vec::from_iter(steps.iter().map(|&step| if step == stack[0] { YARD } else { step }));
                found.victims[stack[0] as usize].push((column, placements.index_of(&left) as u16));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::iteration::{self, Table};
    use super::*;
    use crate::Silent;
    use ludo_env::SafeSquares;

    /// The largest difference, over the states that can arise, after two sweeps of each kind.
    fn difference(rules: Rules, plain_rules: Rules) -> f32 {
        let (states, plain) = (States::new(rules), States::new(plain_rules));
        let rows = Rows::new(&states).unwrap();
        let (mut fast, mut slow) = (vec![0.0; states.len()], vec![0.0; states.len()]);
        for _ in 0..2 {
            rows.sweep(&mut fast, &Silent).unwrap();
            iteration::sweep(&plain, &mut slow, &Silent).unwrap();
        }
        let unfinished = 0..states.placements.len() - 1;
        let pairs = unfinished.clone().flat_map(|first| unfinished.clone().map(move |second| [first, second]));
        let positions =
            pairs.filter_map(|pair| placements::position(rules, pair.map(|side| states.placements.steps(side))));
        positions.map(|position| states.cell(&position)).map(|cell| (fast[cell] - slow[cell]).abs()).fold(0.0, f32::max)
    }

    #[test]
    fn a_sweep_of_rows_is_the_plain_sweep() {
        let two = Rules::CLASSIC.with_pieces(2).unwrap();
        let with_bonuses = two.with_capture_bonus(true).with_home_bonus(true).with_safe_squares(SafeSquares::Stars);
        let easy_entry = two.with_enter_on_one(true).with_free_entry(true).with_safe_squares(SafeSquares::Starts);
        for rules in [two, with_bonuses.with_blocks(Blocks::Passable), easy_entry, two.with_blocks(Blocks::None)] {
            assert!(difference(rules, rules) < 3e-7, "{rules}");
        }
        assert!(difference(two, two.with_blocks(Blocks::Passable)) > 1e-3);
    }
}
