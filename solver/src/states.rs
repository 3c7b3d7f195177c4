//! Where each state of a game is in its table.

use crate::iteration::Table;
use crate::phases;
use crate::placements::Placements;
use ludo_env::{Position, Roll, Rules, Turn};

/// The cells are in order of the layer, the placement of the side that waits, and then that of the side to roll.
/// A layer holds the states of one phase, and between adjacent sides of one seat.
pub(crate) struct States {
    pub rules: Rules,
    pub placements: Placements,
}

impl States {
    pub(crate) fn new(rules: Rules) -> Self {
        Self { rules, placements: Placements::sorted(rules) }
    }

    pub(crate) fn len(&self) -> usize {
        layers(self.rules) * self.placements.len().pow(2)
    }
}

pub(crate) fn layers(rules: Rules) -> usize {
    phases::count(rules) * if rules.adjacent() { 2 } else { 1 }
}

impl Table for States {
    fn is_symmetric(&self) -> bool {
        !self.rules.adjacent()
    }

    fn rules(&self) -> Rules {
        self.rules
    }

    fn placements(&self) -> [&Placements; 2] {
        [&self.placements; 2]
    }

    #[inline(always)]
    fn cell(&self, position: &Position) -> usize {
        let mover = self.placements.index(position, position.turn());
        let other = self.placements.index(position, position.turn() ^ 1);
        let seats_layers = if self.rules.adjacent() { position.turn() * phases::count(self.rules) } else { 0 };
        ((seats_layers + phases::of(position)) * self.placements.len() + other) * self.placements.len() + mover
    }

    #[inline]
    fn choose(&self, options: &Turn, roll: Roll, after: impl Fn(usize) -> f64) -> f64 {
        let edges = options.choices(roll).iter().map(after);
        edges.reduce(if options.position().turn() == 0 { f64::max } else { f64::min }).expect("a piece can move")
    }
}
