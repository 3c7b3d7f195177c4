//! What every side could do, were it to roll.

use crate::Position;
use crate::board::{MAX_PIECES, MAX_SEATS};
use crate::rules::known::specialised;
use crate::turn::{Prospects, Standing};

/// Each side's legal faces and exposed pieces in one position, under any rules: what an evaluator asks about.
///
/// Sets of steps have the bit `step & 63` for each, and sets of faces a [`Roll::bit`](crate::Roll::bit) for each.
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
    standings: [Standing; MAX_SEATS],
    prospects: Prospects,
    /// There are two or four corners, so this mask wraps round them.
    last_corner: usize,
}

impl<'a> Survey<'a> {
    /// The survey of `position`.
    pub fn of(position: &'a Position) -> Self {
        let mut standings = [Standing::default(); MAX_SEATS];
        specialised!(position.rules, if true, rules => {
            for seat in 0..position.players().count() {
                standings[seat] = Standing::of(position, rules.get(), seat);
            }
        });
        let prospects = Prospects::of(position, position.turn());
        Self { position, standings, prospects, last_corner: position.layout().corners() - 1 }
    }

    /// The faces that each of `seat`'s own pieces could play.
    #[inline]
    pub fn faces(&self, seat: usize) -> [u8; MAX_PIECES] {
        self.prospects.faces(seat)
    }

    /// The steps on which `seat` stands on an unsafe square of the ring.
    #[inline]
    pub fn unsafe_steps(&self, seat: usize) -> u64 {
        self.standings[seat].held
    }

    /// Those of them on which it cannot be captured, as a pair or on a shelter.
    #[inline]
    pub fn protected(&self, seat: usize) -> u64 {
        self.standings[seat].protected
    }

    /// Those on which it can.
    #[inline]
    pub fn exposed(&self, seat: usize) -> u64 {
        self.standings[seat].held & !self.standings[seat].protected
    }

    /// The seats that play against `seat`.
    #[inline]
    pub fn enemies(&self, seat: usize) -> impl Iterator<Item = usize> + use<> {
        let rules = self.position.rules;
        (0..self.position.players().count()).filter(move |&other| !rules.are_allies(seat, other))
    }

    /// The faces with which some enemy could capture `seat`'s `piece`.
    #[inline]
    pub fn hitting_faces(&self, seat: usize, piece: usize) -> u8 {
        (1..MAX_SEATS).fold(0, |faces, corners_back| faces | self.hitting_faces_from(corners_back, seat, piece))
    }

    /// The faces with which the pieces of `enemy` could.
    #[inline]
    pub fn hitting_faces_of(&self, enemy: usize, seat: usize, piece: usize) -> u8 {
        self.hitting_faces_from(seat.wrapping_sub(enemy) & self.last_corner, seat, piece)
    }

    #[inline(always)]
    fn hitting_faces_from(&self, corners_back: usize, seat: usize, piece: usize) -> u8 {
        let enemy = seat.wrapping_sub(corners_back) & self.last_corner;
        let faces = (self.prospects.reaching[corners_back % MAX_SEATS][piece % MAX_PIECES] >> (8 * enemy)) as u8;
        let is_exposed = self.exposed(seat) >> (self.position.steps[seat][piece % MAX_PIECES] & 63) & 1 != 0;
        if is_exposed { faces } else { 0 }
    }
}
