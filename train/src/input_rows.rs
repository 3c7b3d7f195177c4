//! From positions to the rows of the first matrix, for any framework that adds them up.

use fearless_simd::dispatch;
use ludo_agents::network::kernel::encoder::{self, Encoder, Lists};
use ludo_agents::network::kernel::seats_from_mover;
use ludo_agents::network::{Description, WeightsError};
use ludo_env::{InstructionSet, Position};
use std::sync::Arc;

/// The fast form of [`Description::each_row`].
#[derive(Clone, Debug)]
pub struct InputRows {
    pub(crate) description: Description,
    pub(crate) encoder: Arc<Encoder>,
}

impl InputRows {
    /// Tabulates the description's groups, which takes a few milliseconds.
    pub fn new(description: Description) -> Result<Self, WeightsError> {
        Ok(Self { description, encoder: Encoder::new(&description)?.into() })
    }

    /// The rows of games in progress that have the description's player count.
    pub fn of(&self, positions: &[Position]) -> Rows {
        let corners = self.description.corners();
        let mut rows = Rows { all: Vec::new(), ends: Vec::new() };
        let mut lists = Lists::default();
        dispatch!(InstructionSet::best().level(), simd => self.encoder.list(simd, positions, &mut lists));
        for (position, listed) in positions.iter().zip(lists.iter()) {
            for seat in seats_from_mover(position).take(self.description.view_count()) {
                rows.all.extend(listed.entries.iter().map(|&entry| encoder::row(entry, seat, corners) as u16));
                rows.ends.push(rows.all.len());
            }
        }
        rows
    }
}

/// The rows of the first matrix that some positions add up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rows {
    /// View after view, position after position.
    pub all: Vec<u16>,
    /// Where each view's rows end.
    pub ends: Vec<usize>,
}

impl Rows {
    pub(crate) fn views(&self) -> impl Iterator<Item = &[u16]> {
        std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.all[start..end])
    }
}
