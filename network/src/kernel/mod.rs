//! The fast forward pass of any description. It is tested against [`Weights::win_chances`].

mod accumulator;
pub mod dense;
pub mod encoder;
mod output;
mod standard;

use super::{Description, Weights, floats};
use crate::Values;
use accumulator::{Accumulator, Table};
use dense::{Dense, FLOATS, Line, UNITS};
use encoder::{Encoder, Lists};
use fearless_simd::{Level, dispatch, prelude::*};
use ludo_env::Position;
use output::Output;
use std::cell::Cell;
use std::slice::ChunksExact;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The positions that go through each stage together. See [`Lists`] for why.
const CHUNK: usize = 16;
/// The lines of the widest upper layer.
const UPPER_LINES: usize = Description::MAX_SECOND / FLOATS;

/// A network's weights as the kernels read them.
#[derive(Clone, Debug)]
pub(super) struct Kernel {
    /// Tells whose sums a thread's [`Workspace`] holds.
    id: u64,
    pub encoder: Arc<Encoder>,
    /// The first layer in integers, if they hold it exactly.
    table: Option<Table>,
    /// The lines that a view takes as floats, and that all views take.
    view_lines: usize,
    first_lines: usize,
    /// The other hidden layers.
    upper: Vec<Dense>,
    output: Output,
}

/// A thread's working memory. It outlives a call, because the next call's positions are usually much like the last.
#[derive(Default)]
struct Workspace {
    /// The kernel whose last position `lists` and `accumulator` remember.
    owner: Option<u64>,
    lists: Lists,
    accumulator: Accumulator,
    /// The lists of a position that is summed in floats.
    spare_lists: Lists,
    /// For each position of a chunk, the outputs of the layer in hand, and the sums of the next.
    units: [Vec<Line>; 2],
    /// For each position of a chunk, the first layer's units that are on.
    on: Vec<u16>,
}

thread_local! {
    /// Taken out while in use, so that a group's function may itself ask a network.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Kernel {
    /// With `in_integers`, the first layer's weights must be on the grid.
    #[inline]
    pub(super) fn new(weights: &Weights, encoder: Arc<Encoder>, in_integers: bool) -> Self {
        static KERNELS_MADE: AtomicU64 = AtomicU64::new(0);
        let description = weights.description();
        let depth = description.hidden().len();
        let first = weights.layers().next().expect("there is a hidden layer");
        let view_lines = first.matrix.columns.next_multiple_of(UNITS) / FLOATS;
        Self {
            id: KERNELS_MADE.fetch_add(1, Ordering::Relaxed),
            encoder,
            table: in_integers.then(|| Table::new(description, &first)),
            view_lines,
            first_lines: description.view_count() * view_lines,
            upper: (1..depth).map(|index| Dense::new(weights, index)).collect(),
            output: Output::new(&Dense::new(weights, depth), description.players().count()),
        }
    }

    pub(super) fn evaluate(&self, level: Level, weights: &Weights, positions: &[Position], values: &mut [Values]) {
        let mut workspace = WORKSPACE.take().unwrap_or_default();
        if workspace.owner.replace(self.id) != Some(self.id) {
            workspace.lists.forget();
            let lines = CHUNK * self.first_lines.max(UPPER_LINES);
            workspace.units.iter_mut().for_each(|units| units.resize(lines.max(units.len()), Line::ZERO));
            let room = CHUNK * dense::list_room(self.first_lines);
            workspace.on.resize(room.max(workspace.on.len()), 0);
        }
        dispatch!(level, simd => for (positions, values) in positions.chunks(CHUNK).zip(values.chunks_mut(CHUNK)) {
            self.evaluate_chunk(simd, weights, &mut workspace, positions, values);
        });
        WORKSPACE.set(Some(workspace));
    }

    #[inline(always)]
    fn evaluate_chunk<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        workspace: &mut Workspace,
        positions: &[Position],
        values: &mut [Values],
    ) {
        let count = positions.len();
        let hidden = weights.description().hidden();
        let mut overflowed = self.first_sums(simd, weights, workspace, positions);
        let [units, sums] = &mut workspace.units;
        let (mut units, mut sums) = (&mut units[..], &mut sums[..]);
        let mut lines = self.first_lines;
        dense::activate(simd, hidden[0].activation, &mut units[..count * lines]);

        for (index, (layer, dense)) in hidden[1..].iter().zip(&self.upper).enumerate() {
            let inputs = units[..count * lines].chunks_exact(lines);
            let outputs = &mut sums[..count * dense.lines];
            if index == 0 {
                forward_sparsely(simd, dense, inputs, &mut workspace.on, outputs);
            } else {
                for (inputs, outputs) in inputs.zip(outputs.chunks_exact_mut(dense.lines)) {
                    dense.forward_all(simd, inputs, outputs);
                }
            }
            // An activation might hide that a sum is infinite or NaN.
            if !dense::are_finite(simd, outputs) {
                overflowed |= not_finite(outputs, dense.lines);
            }
            dense::activate(simd, layer.activation, outputs);
            if layer.residual {
                dense::add(simd, outputs, units);
            }
            std::mem::swap(&mut units, &mut sums);
            lines = dense.lines;
        }

        for (units, logits) in units.chunks_exact(lines).zip(values.iter_mut()) {
            *logits = self.output.logits(simd, units);
        }
        for (index, (position, values)) in positions.iter().zip(values).enumerate() {
            let logits = if overflowed >> index & 1 == 0 { *values } else { [f32::NAN; _] };
            *values = output::chances(simd, weights, position, logits);
        }
    }

    /// Writes each position's first sums: those of each view, from the mover's on. Returns a bit for each position
    /// with a sum that not even a float holds.
    #[inline(always)]
    fn first_sums<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        workspace: &mut Workspace,
        positions: &[Position],
    ) -> u32 {
        let Workspace { lists, accumulator, spare_lists, units: [units, _], .. } = workspace;
        let mut in_floats = (1u32 << positions.len()) - 1;
        if let Some(table) = &self.table {
            self.encoder.list_differences(simd, positions, lists);
            let mut is_exact = true;
            let views = weights.description().view_count();
            for (index, (listed, position)) in lists.iter().zip(positions).enumerate() {
                if !listed.is_difference {
                    table.clear(accumulator);
                    is_exact = true;
                }
                is_exact = is_exact && table.apply(simd, listed.entries, accumulator);
                if is_exact {
                    in_floats ^= 1 << index;
                    for (view, seat) in (index * views..).zip(seats_from_mover(position).take(views)) {
                        table.read(simd, accumulator, seat, &mut units[view * self.view_lines..]);
                    }
                }
            }
            if !is_exact {
                lists.forget();
            }
        }
        if in_floats == 0 {
            return 0;
        }
        let outputs = positions.iter().zip(units.chunks_exact_mut(self.first_lines));
        for (_, (position, sums)) in outputs.enumerate().filter(|(index, _)| in_floats >> index & 1 != 0) {
            self.first_sums_in_floats(simd, weights, position, spare_lists, sums);
        }
        let sums = &units[..positions.len() * self.first_lines];
        if dense::are_finite(simd, sums) { 0 } else { not_finite(sums, self.first_lines) }
    }

    /// Floats add weights that are on the grid exactly, so they give the same bits as integers where both can.
    #[inline(never)]
    fn first_sums_in_floats<S: Simd>(
        &self,
        simd: S,
        weights: &Weights,
        position: &Position,
        lists: &mut Lists,
        sums: &mut [Line],
    ) {
        let first = weights.layers().next().expect("there is a hidden layer");
        let corners = weights.description().corners();
        sums.fill(Line::ZERO);
        simd.vectorize(
            #[inline(always)]
            || {
                self.encoder.list(simd, std::slice::from_ref(position), lists);
                let entries = lists.iter().next().expect("one position was listed").entries;
                for (seat, view) in seats_from_mover(position).zip(sums.chunks_exact_mut(self.view_lines)) {
                    let rows = entries.iter().map(|&entry| (encoder::row(entry, seat, corners) as u32, 1.0));
                    let view = &mut dense::floats_mut(view)[..first.matrix.columns];
                    floats::sum_rows(simd, first.weight, first.bias, rows, view);
                }
            },
        );
    }
}

/// Most of the first layer's units are off, so the second layer visits only the others.
#[inline(always)]
fn forward_sparsely<S: Simd>(simd: S, dense: &Dense, inputs: ChunksExact<Line>, on: &mut [u16], outputs: &mut [Line]) {
    let room = dense::list_room(dense.weight.len() / dense.lines / FLOATS);
    let mut counts = [0; CHUNK];
    for ((inputs, on), count) in inputs.clone().zip(on.chunks_exact_mut(room)).zip(&mut counts) {
        *count = dense::list_on(simd, inputs, on);
    }
    let lists = on.chunks_exact(room).zip(counts);
    for ((inputs, (on, count)), outputs) in inputs.zip(lists).zip(outputs.chunks_exact_mut(dense.lines)) {
        dense.forward(simd, inputs, &on[..count], outputs);
    }
}

/// A bit for each position whose `lines` of sums hold one that is infinite or NaN.
#[cold]
fn not_finite(sums: &[Line], lines: usize) -> u32 {
    let is_finite = |sums: &[Line]| dense::floats(sums).iter().all(|sum| sum.is_finite());
    sums.chunks_exact(lines).enumerate().map(|(index, sums)| u32::from(!is_finite(sums)) << index).sum()
}

/// The seats in the order of a network's views and outputs.
#[inline(always)]
pub fn seats_from_mover(position: &Position) -> impl Iterator<Item = usize> + Clone + use<> {
    let (turn, seats) = (position.turn(), position.players().count());
    (turn..turn + seats).map(move |seat| if seat < seats { seat } else { seat - seats })
}
