//! What every side could do, were it to roll.

use crate::board::{MAX_PIECES, MAX_SEATS, YARD};
use crate::turn::reach::{Reach, Standing};
use crate::{Layout, Position};

/// Each side's legal faces and exposed pieces in one position, under any rules: what an evaluator asks about.
///
/// Sets of steps have a bit for each, and sets of faces a [`Roll::bit`](crate::Roll::bit) for each.
///
/// ```
/// use ludo_env::{Position, Rules, Survey};
///
/// // Red lands on the star at step 11 with a two, by way of the one before.
/// let position = Position::from_steps(Rules::DANISH, &[[2, -1, -1, -1], [37, -1, -1, -1]], 1, 0)?;
/// assert_eq!(Survey::of(&position).hitting_faces(1, 37), 0b10);
/// # Ok::<(), ludo_env::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Survey<'a> {
    position: &'a Position,
    layout: Layout,
    standings: [Standing; MAX_SEATS],
    faces: [[u8; MAX_PIECES]; MAX_SEATS],
    /// For each side, the steps that one roll can take a piece to, jumps included.
    landings: [u64; MAX_SEATS],
}

impl<'a> Survey<'a> {
    /// The survey of `position`.
    pub fn of(position: &'a Position) -> Self {
        let rules = position.rules;
        let layout = position.layout();
        let seats = 0..position.players().count();
        let mut standings = [Standing::default(); MAX_SEATS];
        for seat in seats.clone() {
            standings[seat] = Standing::of(position, rules, seat);
        }
        let mut faces = [[0; MAX_PIECES]; MAX_SEATS];
        let mut landings = [0; MAX_SEATS];
        for seat in seats {
            let sixes = if seat == position.turn() { position.sixes } else { 0 };
            faces[seat] = Reach::of(position, rules, seat, sixes, |other| standings[other]).faces;
            for (step, faces) in position.steps[seat].into_iter().zip(faces[seat]) {
                landings[seat] |= if step == YARD { u64::from(faces != 0) } else { u64::from(faces) << (step + 1) };
            }
            // Stars lie six or seven apart.
            let stars = layout.squares().stars;
            landings[seat] |= ((landings[seat] & stars) << 6 | (landings[seat] & stars) << 7) & stars;
        }
        Self { position, layout, standings, faces, landings }
    }

    /// The faces that each of `seat`'s own pieces could play.
    #[inline]
    pub fn faces(&self, seat: usize) -> [u8; MAX_PIECES] {
        self.faces[seat]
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

    /// The faces with which some enemy could capture `seat`'s piece at `step`.
    #[inline]
    pub fn hitting_faces(&self, seat: usize, step: i8) -> u8 {
        self.enemies(seat).fold(0, |faces, enemy| faces | self.hitting_faces_of(enemy, seat, step))
    }

    /// The faces with which the pieces of `enemy` could.
    #[inline]
    pub fn hitting_faces_of(&self, enemy: usize, seat: usize, step: i8) -> u8 {
        if self.exposed(seat) >> (step & 63) & 1 == 0 {
            return 0;
        }
        let squares = self.layout.squares();
        let met_at = self.layout.step_seen_by(enemy, seat, step);
        if !squares.on_track(met_at) || self.landings[enemy] >> met_at & 1 == 0 {
            return 0;
        }
        let by_jumping = squares.star_before(met_at).map_or(0, |star| self.faces_to(enemy, star));
        self.faces_to(enemy, met_at) | by_jumping
    }

    /// The faces that take a piece of `seat` straight to its track step `target`.
    #[inline]
    fn faces_to(&self, seat: usize, target: i8) -> u8 {
        let pieces = self.position.steps[seat].into_iter().zip(self.faces[seat]);
        pieces.fold(0, |all, (step, faces)| match (step, target - step) {
            (YARD, 1) => all | faces,
            (0.., distance @ 1..=6) => all | faces & 1 << (distance - 1),
            _ => all,
        })
    }
}
