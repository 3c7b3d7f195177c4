//! Value iteration, shared by solving and grading.
//!
//! A sweep goes from the furthest placements back, so that every move but a capture, a rebound or a bounce finds a value
//! from the same sweep. Passes leave the pieces where they are, and are solved for directly. All states with the same total
//! progress are worked out in parallel and only then stored, so any number of threads gives the same table.
//!
//! A cell holds an *edge*, a win chance less a half. Around zero an `f32` is more exact, and the other side's edge is
//! just the negative.

use crate::phases;
use crate::placements::{self, Placements};
use ludo_env::{Position, Roll, Rules, Turn};
use ludo_jobs::{Error, Monitor, Result};
use rayon::prelude::*;

/// Changes shrink by a fifth a sweep or more, so the error left is below 1e-6.
const SETTLED: f64 = 2e-7;
/// Rounding to `f32` could keep a value flickering for ever; real games settle in a few dozen sweeps.
const MOST_SWEEPS: usize = 500;

/// Repeats `sweep`, which returns its largest change, until nothing changes any more.
pub(crate) fn settle(label: &str, monitor: &dyn Monitor, mut sweep: impl FnMut() -> Result<f64>) -> Result<()> {
    monitor.begin(label, 100, "%");
    for number in 1..=MOST_SWEEPS {
        let change = sweep()?;
        monitor.note(&format!("sweep {number}, largest change {change:.1e}"));
        monitor.advance((100.0 * change.ln() / SETTLED.ln()).min(100.0) as u64);
        if change < SETTLED {
            return Ok(());
        }
    }
    Err(Error::Stopped(format!("{label} did not settle in {MOST_SWEEPS} sweeps")))
}

/// Where a two-player game's states are among its cells, and how the sides choose.
pub(crate) trait Table: Sync {
    /// Whether swapping the seats gives the same game, so that half the placements do.
    fn is_symmetric(&self) -> bool;
    fn rules(&self) -> Rules;
    fn placements(&self) -> [&Placements; 2];
    /// The cell with the edge of the side that is to roll.
    fn cell(&self, position: &Position) -> usize;
    /// Seat 0's edge with a roll that several pieces can play, given that `after` each.
    fn choose(&self, options: &Turn, roll: Roll, after: impl Fn(usize) -> f64) -> f64;

    /// Seat 0's edge.
    #[inline]
    fn edge(&self, cells: &[f32], position: &Position) -> f64 {
        for_seat(position.turn(), cells[self.cell(position)].into())
    }
}

/// Turns seat 0's edge into that of `seat`, or back.
#[inline]
pub(crate) fn for_seat(seat: usize, edge: f64) -> f64 {
    if seat == 0 { edge } else { -edge }
}

/// One sweep by the plain rules, state by state. Returns the largest change.
pub(crate) fn sweep<T: Table>(table: &T, cells: &mut [f32], monitor: &dyn Monitor) -> Result<f64> {
    let [firsts, seconds] = table.placements().map(Placements::levels);
    let mut change = 0.0f32;
    for total in (0..firsts.len() + seconds.len()).rev() {
        let relax_level = |(level, row): (usize, &std::ops::Range<usize>)| {
            let column = total.checked_sub(level).and_then(|rest| seconds.get(rest)).cloned().unwrap_or_default();
            let pairs = row.clone().flat_map(|first| column.clone().map(move |second| [first, second]));
            let mut updates = Vec::new();
            let mut states = vec![None; 2 * phases::count(table.rules())];
            for pair in pairs.filter(|[first, second]| !table.is_symmetric() || first <= second) {
                relax(table, cells, pair, &mut states, &mut updates);
            }
            updates
        };
        let updates: Vec<_> = firsts.par_iter().enumerate().map(relax_level).collect();
        for (cell, edge) in updates.into_iter().flatten() {
            change = change.max((std::mem::replace(&mut cells[cell], edge) - edge).abs());
        }
        if monitor.should_stop() {
            return Err(Error::Interrupted);
        }
    }
    Ok(change.into())
}

/// `constant + slope × x`, where x is the value once the turn has passed with the pieces unmoved.
#[derive(Clone, Copy, Default)]
struct Line {
    constant: f64,
    slope: f64,
}

/// Lists the new edge of every state with this pair of placements. `None` if they cannot arise.
/// `states` is room for each seat's phases.
fn relax<T: Table>(
    table: &T,
    cells: &[f32],
    pair: [usize; 2],
    states: &mut [Option<(Position, Line)>],
    updates: &mut Vec<(usize, f32)>,
) -> Option<()> {
    let rules = table.rules();
    let base = placements::position(rules, [0, 1].map(|seat| table.placements()[seat].get(pair[seat])), 0)?;
    states.fill(None);
    let mut states: [_; 2] = states.split_at_mut(states.len() / 2).into();
    for (turn, states) in states.iter_mut().enumerate() {
        // A pass that keeps the turn leads to a later phase, whose line is then known.
        for phase in (0..states.len()).rev() {
            let position = phases::position(&base, turn, phase).filter(|position| !position.is_over());
            states[phase] = position.map(|position| (position, line(table, cells, &position, states)));
        }
    }
    let (first, second) = (states[0][0]?.1, states[1][0]?.1);
    let first_to_roll = (first.constant + first.slope * second.constant) / (1.0 - first.slope * second.slope);
    let once_passed = [second.constant + second.slope * first_to_roll, first_to_roll];
    for (states, once_passed) in states.iter().zip(once_passed) {
        for (position, line) in states.iter().flatten() {
            let edge = for_seat(position.turn(), line.constant + line.slope * once_passed);
            updates.push((table.cell(position), edge as f32));
        }
    }
    Some(())
}

/// The mean over the faces. `later` has the lines of the mover's later phases.
#[inline]
fn line<T: Table>(table: &T, cells: &[f32], position: &Position, later: &[Option<(Position, Line)>]) -> Line {
    let (options, mover) = (position.options(), position.turn());
    let (mut sum, mut faces) = (Line::default(), 6.0);
    for roll in position.rolls() {
        let after = |piece| {
            let mut after = *position;
            options.play_into(piece, roll, &mut after).expect("the piece can move");
            if after.is_over() { for_seat(mover, 0.5) } else { table.edge(cells, &after) }
        };
        let movable = options.movable(roll);
        if let Some(piece) = movable.first() {
            sum.constant += if movable.len() > 1 { table.choose(&options, roll, after) } else { after(piece) };
            continue;
        }
        let passed = options.pass(roll).expect("no piece can move");
        match later[phases::of(&passed)] {
            // A third six may send a piece back.
            _ if passed.steps() != position.steps() => sum.constant += table.edge(cells, &passed),
            _ if passed.turn() != mover => sum.slope += 1.0,
            // An unplayable six that is not counted is simply rolled again.
            _ if passed == *position => faces = 5.0,
            Some((_, next)) => sum = Line { constant: sum.constant + next.constant, slope: sum.slope + next.slope },
            // One that ends the tries goes back to an earlier phase.
            None => sum.constant += table.edge(cells, &passed),
        }
    }
    Line { constant: sum.constant / faces, slope: sum.slope / faces }
}
