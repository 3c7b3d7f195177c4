//! Numbering the ways that one side's one or two pieces can stand.

use ludo_env::Position;
use ludo_env::board::{HOME, YARD};

const PLACES: usize = (HOME - YARD + 1) as usize;

pub(super) struct Placements {
    pieces: usize,
    steps: Vec<[i64; 2]>,
    /// By the places of the first piece and the second. A missing second piece counts as home.
    indices: Vec<[u16; PLACES]>,
}

impl Placements {
    /// Forgets which piece is which.
    pub(super) fn sorted(pieces: usize) -> Self {
        Self::new(pieces, true)
    }

    /// Tells the pieces apart, as an agent that chooses by index does.
    pub(super) fn ordered(pieces: usize) -> Self {
        Self::new(pieces, false)
    }

    fn new(pieces: usize, sorted: bool) -> Self {
        let (mut steps, mut indices) = (Vec::new(), vec![[0; PLACES]; PLACES]);
        for first in 0..PLACES {
            for second in if pieces == 1 { PLACES - 1 } else { 0 }..PLACES {
                if sorted && second < first {
                    indices[first][second] = indices[second][first];
                } else {
                    indices[first][second] = steps.len() as u16;
                    steps.push([first, second].map(|place| place as i64 + i64::from(YARD)));
                }
            }
        }
        Self { pieces, steps, indices }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub(super) fn index(&self, position: &Position, seat: usize) -> usize {
        let [first, second, ..] = position.steps()[seat];
        self.indices[(first - YARD) as usize][(second - YARD) as usize].into()
    }

    pub(super) fn steps(&self, index: usize) -> &[i64] {
        &self.steps[index][..self.pieces]
    }

    /// The placements that have not finished, grouped by how far their pieces have come in all.
    pub(super) fn by_progress(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.pieces * PLACES];
        for index in (0..self.len()).filter(|&index| self.steps[index] != [i64::from(HOME); 2]) {
            groups[self.steps(index).iter().map(|step| (step - i64::from(YARD)) as usize).sum::<usize>()].push(index);
        }
        groups
    }
}
