//! The inputs that are on in a batch. They do not depend on the weights, so several batches are worked out at once.

use crate::samples::Sample;
use fearless_simd::dispatch;
use ludo_agents::network::Description;
use ludo_agents::network::kernel::encoder::{Encoder, Entry, Lists, without_corner};
use ludo_env::board::wrap;
use ludo_env::{InstructionSet, Position};

/// So few that the encoder's working memory stays in the nearest cache.
const POSITIONS_AT_ONCE: usize = 32;

#[derive(Default)]
pub(super) struct Inputs {
    /// Sample after sample.
    entries: Vec<Entry>,
    /// Where each sample's begin, and lastly where they all end.
    sample_starts: Vec<usize>,
    /// `sample × corners + corner`, input after input.
    uses: Vec<u32>,
    /// Where each input's begin, and lastly where they all end.
    input_starts: Vec<usize>,
    lists: Lists,
}

impl Inputs {
    pub(super) fn find(&mut self, description: &Description, encoder: &Encoder, batch: &[Sample]) {
        self.entries.clear();
        self.sample_starts.clear();
        self.sample_starts.push(0);
        for samples in batch.chunks(POSITIONS_AT_ONCE) {
            let positions: Vec<Position> = samples.iter().map(|sample| sample.position).collect();
            dispatch!(InstructionSet::best().level(), simd => encoder.list(simd, &positions, &mut self.lists));
            for listed in self.lists.iter() {
                self.entries.extend_from_slice(listed.entries);
                self.sample_starts.push(self.entries.len());
            }
        }
        self.gather_uses(description);
    }

    /// A counting sort.
    fn gather_uses(&mut self, description: &Description) {
        let Self { entries, sample_starts, uses, input_starts, .. } = self;
        let corners = description.corners();
        let input_of = |entry: Entry| without_corner(entry.into(), corners);
        input_starts.clear();
        input_starts.resize(description.inputs() + 2, 0);
        for &entry in &*entries {
            input_starts[input_of(entry) + 2] += 1;
        }
        for input in 2..input_starts.len() {
            input_starts[input] += input_starts[input - 1];
        }
        uses.resize(entries.len(), 0);
        for (sample, &[start, end]) in sample_starts.array_windows().enumerate() {
            for &entry in &entries[start..end] {
                let next = &mut input_starts[input_of(entry) + 1];
                uses[*next] = (sample * corners + wrap(entry.into(), corners)) as u32;
                *next += 1;
            }
        }
    }

    /// The entries that are on in a sample.
    #[inline(always)]
    pub(super) fn of_sample(&self, sample: usize) -> &[Entry] {
        &self.entries[self.sample_starts[sample]..self.sample_starts[sample + 1]]
    }

    /// Where in the batch an input is on.
    #[inline(always)]
    pub(super) fn uses_of(&self, input: usize) -> &[u32] {
        &self.uses[self.input_starts[input]..self.input_starts[input + 1]]
    }
}
