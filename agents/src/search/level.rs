//! One level of a search: all that can follow some positions with one roll, and the choice among it.

use super::closeness::{self, LATER_MARGIN};
use crate::Values;
use ludo_env::board::{MAX_PIECES, MAX_SEATS};
use ludo_env::{Position, Roll};

/// Six faces for each piece, or fewer and two kinds of pass.
const MOST_CHILDREN: usize = 6 * MAX_PIECES + 2;
/// A level's values start with those of each seat having won.
pub(super) const WON_SLOTS: usize = MAX_SEATS;

/// Which of the replies to a roll are followed further.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Following {
    #[default]
    All,
    /// So many, that look best at a glance.
    Top(usize),
    /// Those that look nearly as good as the best.
    Close,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    nodes: Vec<Node>,
    /// Only `..len` is in use; the rest spares the inner loop from growing it.
    children: Vec<Position>,
    len: usize,
    /// The piece and the face's index that led to each child.
    moves: Vec<(u8, u8)>,
    values: Vec<Values>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    mover: usize,
    /// Whether a bonus comes in place of a roll. Its choice is that of the first face, and holds for all six.
    has_bonus: bool,
    /// The children among which the mover chooses.
    choices: (usize, usize),
    /// For each face, the slot in `values` of its outcome; for a choice, set once that is made.
    outcomes: [u16; 6],
}

impl Level {
    /// Lists what can follow each position. Returns whether any roll finishes a side.
    pub(super) fn expand(&mut self, positions: &[Position]) -> bool {
        let room = positions.len() * MOST_CHILDREN;
        if self.children.len() < room {
            self.children.resize(room, positions[0]);
            self.moves.resize(room, (0, 0));
            self.values.resize(WON_SLOTS + room, [0.0; MAX_SEATS]);
        }
        self.nodes.clear();
        let (children, moves) = (&mut self.children[..room], &mut self.moves[..room]);
        let (mut len, mut someone_can_win) = (0, false);
        for position in positions {
            let (options, mover, first) = (position.options(), position.turn(), len);
            let finishing_faces = options.finishing_faces();
            let mut playable = 0;
            for piece in options.distinct().iter() {
                playable |= options.faces(piece);
                for roll in Roll::each_in(options.faces(piece) & !finishing_faces) {
                    options.play_into(piece, roll, &mut children[len]).expect("the face is one of the piece's");
                    moves[len] = (piece as u8, roll.index() as u8);
                    len += 1;
                }
            }
            someone_can_win |= finishing_faces != 0;
            let has_bonus = position.bonus().is_some();
            let mut node = Node { mover, has_bonus, choices: (first, len), outcomes: [mover as u16; 6] };
            // All the faces below six that cannot be played lead to one position.
            let unplayable = position.roll_set() & !playable;
            for unplayable in [unplayable & !Roll::SIX.bit(), unplayable & Roll::SIX.bit()] {
                let Some(roll) = Roll::each_in(unplayable).next() else { continue };
                children[len] = options.pass(roll).expect("no piece has this face");
                let faces = if has_bonus { Roll::FACES } else { unplayable };
                for (face, outcome) in node.outcomes.iter_mut().enumerate() {
                    *outcome = if faces >> face & 1 != 0 { (WON_SLOTS + len) as u16 } else { *outcome };
                }
                len += 1;
            }
            self.nodes.push(node);
        }
        self.len = len;
        someone_can_win
    }

    /// The children, and the room for their values.
    pub(super) fn children(&mut self) -> (&[Position], &mut [Values]) {
        (&self.children[..self.len], &mut self.values[WON_SLOTS..][..self.len])
    }

    /// The room for the values of each seat having won.
    pub(super) fn wins(&mut self) -> &mut [Values] {
        &mut self.values[..WON_SLOTS]
    }

    /// The first position's reply to `roll`, once the level is backed up: its piece, and its values.
    pub(super) fn reply(&self, position: &Position, roll: Roll) -> (Option<usize>, Values) {
        let node = &self.nodes[0];
        let slot = usize::from(node.outcomes[roll.index()]);
        let piece = match slot.checked_sub(WON_SLOTS) {
            None => position.options().moves(roll).find(|played| played.finishes).map(|played| played.piece),
            Some(child) => (child < node.choices.1).then(|| self.moves[child].0.into()),
        };
        (piece, self.values[slot])
    }

    /// Drops the choices that are not to be followed. The children must have the evaluator's own word as their values.
    pub(super) fn prune(&mut self, following: Following) {
        let values = &self.values[WON_SLOTS..][..self.len];
        let mut kept = 0;
        for node in &mut self.nodes {
            let (first, end) = node.choices;
            let worth = |child: usize| values[child][node.mover];
            let is_followed = |child: usize| {
                let mut rivals = (first..end).filter(|&rival| self.moves[rival].1 == self.moves[child].1);
                let outranks =
                    |&rival: &usize| worth(rival) > worth(child) || worth(rival) == worth(child) && rival < child;
                match following {
                    Following::All => true,
                    Following::Top(top) => rivals.filter(outranks).count() < top,
                    Following::Close => {
                        rivals.all(|rival| closeness::is_close(worth(child), worth(rival), LATER_MARGIN))
                    }
                }
            };
            let survivors =
                (first..end).filter(|&child| is_followed(child)).fold(0u32, |set, child| set | 1 << (child - first));
            node.choices.0 = kept;
            for child in (first..end).filter(|child| survivors >> (child - first) & 1 != 0) {
                (self.children[kept], self.moves[kept]) = (self.children[child], self.moves[child]);
                kept += 1;
            }
            node.choices.1 = kept;
            let passes =
                node.outcomes.iter().map(|&slot| (usize::from(slot) + 1).saturating_sub(WON_SLOTS + end)).max();
            let passes = passes.unwrap_or(0);
            self.children.copy_within(end..end + passes, kept);
            for slot in node.outcomes.iter_mut().filter(|slot| usize::from(**slot) >= WON_SLOTS) {
                *slot -= (end - kept) as u16;
            }
            kept += passes;
        }
        self.len = kept;
    }

    /// Lets each mover pick the child that is best for itself, the lowest piece among equals.
    pub(super) fn back_up(&mut self, sums: &mut [Values]) {
        for (node, sum) in self.nodes.iter_mut().zip(sums) {
            let (first, end) = node.choices;
            // Value above slot in one integer, so that choosing is a `max` and not a branch.
            let mut best = [0u64; 8];
            let values = &self.values[WON_SLOTS + first..WON_SLOTS + end];
            for (slot, (values, (_, face))) in (WON_SLOTS + first..).zip(values.iter().zip(&self.moves[first..end])) {
                let key = u64::from(ordered_bits(values[node.mover])) << 16 | u64::from(!(slot as u16));
                let best = &mut best[usize::from(face & 7)];
                *best = key.max(*best);
            }
            if node.has_bonus {
                best = [best[0]; 8];
            }
            *sum = [0.0; MAX_SEATS];
            for (outcome, best) in node.outcomes.iter_mut().zip(best) {
                *outcome = std::hint::select_unpredictable(best == 0, *outcome, !(best as u16));
                for (sum, value) in sum.iter_mut().zip(self.values[usize::from(*outcome)]) {
                    *sum += value;
                }
            }
        }
    }
}

/// An integer that sorts as `value` does.
#[inline]
fn ordered_bits(value: f32) -> u32 {
    // Adding zero turns −0 into +0.
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}
