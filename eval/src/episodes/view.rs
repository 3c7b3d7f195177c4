//! What a learner sees of one game.

use ludo_agents::moves::{self, Features};
use ludo_agents::network::inputs;
use ludo_env::board::MAX_PIECES;
use ludo_env::{Position, Roll};

/// A position with the roll on the board, as one seat sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// The position.
    pub position: Position,
    /// The roll of the side to move. It means nothing once the game is over.
    pub roll: Roll,
    /// The seat that looks.
    pub seat: usize,
}

impl View {
    /// As the side to move sees it.
    pub fn of_mover(position: Position, roll: Roll) -> Self {
        Self { position, roll, seat: position.turn() }
    }

    /// Whether the roll is this seat's to play.
    pub fn is_to_move(&self) -> bool {
        self.seat == self.position.turn() && !self.position.is_over()
    }

    /// The pieces that this seat can move now.
    pub fn mask(&self) -> [bool; MAX_PIECES] {
        let movable = self.position.options().movable(self.roll);
        std::array::from_fn(|piece| self.is_to_move() && movable.contains(piece))
    }

    /// Writes [this seat's observation](Position::write_observation) into a `row` of its length.
    #[inline]
    pub fn write_observation(&self, row: &mut [i8]) {
        self.position.write_observation(self.seat, self.roll, row);
    }

    /// [`moves::features`] of each piece, or zeros unless this seat is to move.
    #[inline]
    pub fn move_features(&self) -> [Features; MAX_PIECES] {
        if self.is_to_move() { moves::features(&self.position, self.roll) } else { Default::default() }
    }

    /// Adds each of the network's [`inputs`] that is on to its cell of `row`, and marks the roll in the six after.
    pub fn count_inputs(&self, row: &mut [i8]) {
        inputs::seen_by(&self.position, self.seat, |input| row[input] += 1);
        row[inputs::count(self.position.players()) + self.roll.index()] = i8::from(self.is_to_move());
    }
}
