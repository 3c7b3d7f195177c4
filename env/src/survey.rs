//! What every side could do, were it to roll.

use crate::board::{MAX_PIECES, MAX_SEATS, wrap};
use crate::turn::{Prospects, Wanted};
use crate::{Position, Roll};

/// Each side's legal faces and exposed pieces in one position, under any rules: what an evaluator asks about.
///
/// A set of faces has a [`Roll::bit`] for each.
///
/// ```
/// use ludo_env::{Position, Rules, Survey};
///
/// // Red lands on the star at step 11 with a two, by way of the one before.
/// let position = Position::from_steps(Rules::DANISH, &[[2, -1, -1, -1], [37, -1, -1, -1]], 1, 0)?;
/// assert_eq!(Survey::of(&position).hitting_faces(1, 0), 0b10);
/// # Ok::<(), ludo_env::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Survey<'a> {
    position: &'a Position,
    prospects: Prospects,
    corners: usize,
}

impl<'a> Survey<'a> {
    /// The survey of `position`.
    #[inline]
    pub fn of(position: &'a Position) -> Self {
        Self { position, prospects: Prospects::of(position, Wanted::All), corners: position.layout().corners() }
    }

    /// The faces that each of `seat`'s own pieces could play.
    #[inline]
    pub fn faces(&self, seat: usize) -> [u8; MAX_PIECES] {
        self.prospects.playable(seat, Roll::FACES)
    }

    /// Whether `seat`'s `piece` stands on a square of the ring that is not safe.
    #[inline]
    pub fn is_unsafe(&self, seat: usize, piece: usize) -> bool {
        self.prospects.is_unsafe[piece].of(seat) != 0
    }

    /// Whether it is in a pair that counts as one where it stands, or on a shelter. Either protects it.
    #[inline]
    pub fn is_block(&self, seat: usize, piece: usize) -> bool {
        self.prospects.is_block[piece].of(seat) != 0
    }

    /// Whether an enemy that lands on its square captures it.
    #[inline]
    pub fn is_exposed(&self, seat: usize, piece: usize) -> bool {
        self.is_unsafe(seat, piece) & !self.is_block(seat, piece)
    }

    /// The free squares between it and the first block that it cannot pass. With none, that is more than any roll.
    #[inline]
    pub fn gap_to_wall(&self, seat: usize, piece: usize) -> u8 {
        self.prospects.gaps_to_walls[piece][seat]
    }

    /// The seats that play against `seat`.
    #[inline]
    pub fn enemies(&self, seat: usize) -> impl Iterator<Item = usize> + use<> {
        let rules = self.position.rules;
        (0..self.position.players().count()).filter(move |&other| !rules.are_allies(seat, other))
    }

    /// The faces with which some enemy could capture it, where it [is exposed](Self::is_exposed).
    #[inline]
    pub fn hitting_faces(&self, seat: usize, piece: usize) -> u8 {
        if !self.is_exposed(seat, piece) {
            return 0;
        }
        (1..self.corners).fold(0, |faces, corners_back| faces | self.reaching_faces(corners_back, seat, piece))
    }

    /// The faces with which the pieces of `enemy` could.
    #[inline]
    pub fn hitting_faces_of(&self, enemy: usize, seat: usize, piece: usize) -> u8 {
        let faces = self.reaching_faces(wrap(self.corners + seat - enemy, self.corners), seat, piece);
        if self.is_exposed(seat, piece) { faces } else { 0 }
    }

    #[inline(always)]
    fn reaching_faces(&self, corners_back: usize, seat: usize, piece: usize) -> u8 {
        let enemy = if seat >= corners_back { seat - corners_back } else { seat + self.corners - corners_back };
        self.prospects.reaching[corners_back.min(MAX_SEATS - 1)][piece % MAX_PIECES].of(enemy) & Roll::FACES
    }
}
