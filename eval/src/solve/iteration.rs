//! Value iteration, shared by solving and grading.
//!
//! A sweep goes from the furthest placements back, so that every move but a capture, a rebound or a bounce finds a value
//! from the same sweep. Passes leave the pieces where they are, and are solved for directly. Placements with equal
//! progress never read each other, so they run in parallel and any number of threads gives the same table.

use super::phases;
use super::placements::Placements;
use crate::{Error, Monitor, Result};
use ludo_env::{Position, Roll, Rules};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Changes shrink by a good third a sweep or more, so the error left is below 1e-6.
const SETTLED: f64 = 2.5e-7;
/// Rounding to `f32` could keep a value flickering for ever; real games settle in a few dozen sweeps.
const MOST_SWEEPS: usize = 500;

/// Numbers that threads can write side by side.
pub(super) struct Cells(Vec<AtomicU32>);

impl Cells {
    pub(super) fn new(numbers: impl Iterator<Item = f32>) -> Self {
        Self(numbers.map(|number| AtomicU32::new(number.to_bits())).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> f64 {
        f32::from_bits(self.0[index].load(Relaxed)).into()
    }

    /// Returns the size of the change.
    #[inline]
    pub(super) fn set(&self, index: usize, number: f64) -> f64 {
        let change = (self.get(index) - number).abs();
        self.0[index].store((number as f32).to_bits(), Relaxed);
        change
    }
}

/// Seat 0's win chance in every state of a two-player game, and how the sides choose.
pub(super) trait Table: Sync {
    /// Whether swapping the seats gives the same game, so that half the placements do.
    fn is_symmetric(&self) -> bool;
    fn rules(&self) -> Rules;
    fn placements(&self) -> [&Placements; 2];
    fn first_seat_wins(&self, position: &Position) -> f64;
    /// Returns the size of the change.
    fn set(&self, position: &Position, first_seat_wins: f64) -> f64;
    /// The value of a roll that both pieces can play, given the value `after` each.
    fn choose(&self, position: &Position, roll: Roll, after: impl Fn(usize) -> f64) -> f64;
}

pub(super) fn iterate<T: Table>(table: &T, label: &str, monitor: &dyn Monitor) -> Result<()> {
    let [firsts, seconds] = table.placements().map(Placements::by_progress);
    monitor.begin(label, 100, "%");
    for sweep in 1..=MOST_SWEEPS {
        let mut change = 0.0f64;
        for total in (0..firsts.len() + seconds.len()).rev() {
            let relax_row = |(progress, row): (usize, &Vec<usize>)| {
                let column =
                    total.checked_sub(progress).and_then(|rest| seconds.get(rest)).map_or(&[][..], Vec::as_slice);
                let pairs = row.iter().flat_map(|&first| column.iter().map(move |&second| [first, second]));
                pairs
                    .filter(|[first, second]| !table.is_symmetric() || first <= second)
                    .filter_map(|pair| relax(table, pair))
                    .fold(0.0, f64::max)
            };
            change = change.max(firsts.par_iter().enumerate().map(relax_row).reduce(|| 0.0, f64::max));
            if monitor.should_stop() {
                return Err(Error::Interrupted);
            }
        }
        monitor.note(&format!("sweep {sweep}, largest change {change:.1e}"));
        monitor.advance((100.0 * change.ln() / SETTLED.ln()).min(100.0) as u64);
        if change < SETTLED {
            return Ok(());
        }
    }
    Err(Error::Stopped(format!("{label} did not settle in {MOST_SWEEPS} sweeps")))
}

/// `constant + slope × x`, where x is the value once the turn has passed with the pieces unmoved.
#[derive(Clone, Copy, Default)]
struct Line {
    constant: f64,
    slope: f64,
}

/// Updates every state with this pair of placements. Returns the largest change, or `None` if they cannot arise.
fn relax<T: Table>(table: &T, pair: [usize; 2]) -> Option<f64> {
    let (rules, sides) = (table.rules(), [0, 1].map(|seat| table.placements()[seat].steps(pair[seat])));
    let base = Position::from_steps(rules, &sides, 0, 0).ok()?;
    let mut states = [[None; phases::MOST]; 2];
    for (turn, states) in states.iter_mut().enumerate() {
        // A pass that keeps the turn leads to a later phase, whose line is then known.
        for phase in (0..phases::count(rules)).rev() {
            let position = phases::position(&base, turn, phase).filter(|position| !position.is_over());
            states[phase] = position.map(|position| (position, line(table, &position, states)));
        }
    }
    let (first, second) = (states[0][0]?.1, states[1][0]?.1);
    let first_to_roll = (first.constant + first.slope * second.constant) / (1.0 - first.slope * second.slope);
    let once_passed = [second.constant + second.slope * first_to_roll, first_to_roll];
    let mut change = 0.0f64;
    for (states, once_passed) in states.iter().zip(once_passed) {
        for (position, line) in states.iter().flatten() {
            change = change.max(table.set(position, line.constant + line.slope * once_passed));
        }
    }
    Some(change)
}

/// The mean over the faces. `later` has the lines of the mover's later phases.
#[inline]
fn line<T: Table>(table: &T, position: &Position, later: &[Option<(Position, Line)>]) -> Line {
    let (options, mover) = (position.options(), position.turn());
    let (mut sum, mut faces) = (Line::default(), 6.0);
    for roll in Roll::ALL {
        let after = |piece| {
            let mut after = *position;
            options.play_into(piece, roll, &mut after).expect("the piece can move");
            if after.is_over() { f64::from(u8::from(mover == 0)) } else { table.first_seat_wins(&after) }
        };
        let movable = options.movable(roll);
        if let Some(piece) = movable.first() {
            sum.constant += if movable.len() > 1 { table.choose(position, roll, after) } else { after(piece) };
            continue;
        }
        let passed = options.pass(roll).expect("no piece can move");
        match later[phases::of(&passed)] {
            _ if passed.turn() != mover => sum.slope += 1.0,
            // An unplayable six that is not counted is simply rolled again.
            _ if passed == *position => faces = 5.0,
            Some((_, next)) => sum = Line { constant: sum.constant + next.constant, slope: sum.slope + next.slope },
            // One that ends the tries goes back to an earlier phase.
            None => sum.constant += table.first_seat_wins(&passed),
        }
    }
    Line { constant: sum.constant / faces, slope: sum.slope / faces }
}
