//! The move generator.

use crate::board::{HOME, MAX_PIECES, MAX_SEATS, RING, YARD, on_track};
use crate::{Blocks, Position, Roll};

const ALL_FACES: u8 = 0b11_1111;

/// A set of piece indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PieceSet(pub(crate) u8);

impl PieceSet {
    /// Whether `piece` is in the set.
    #[inline]
    pub const fn contains(self, piece: usize) -> bool {
        piece < MAX_PIECES && self.0 >> piece & 1 != 0
    }

    /// A bit for each piece, piece 0 lowest.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The number of pieces.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there is no piece.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest index.
    #[inline]
    pub const fn first(self) -> Option<usize> {
        if self.0 == 0 { None } else { Some(self.0.trailing_zeros() as usize) }
    }

    /// The indices, lowest first.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let piece = self.first()?;
            self.0 &= self.0 - 1;
            Some(piece)
        })
    }

    /// The pieces that pass `test`.
    #[inline]
    #[must_use]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |set, piece| set | u8::from(test(piece)) << piece))
    }
}

/// A legal move and what comes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The piece that moves.
    pub piece: usize,
    /// Its step before.
    pub from: i8,
    /// Its step after: the yard, if it rebounded off a block.
    pub to: i8,
    /// The pieces sent to their yard, by seat.
    pub captured: [PieceSet; MAX_SEATS],
    /// Whether it brings the mover's last piece home.
    pub finishes: bool,
    /// The position after.
    pub position: Position,
}

impl Move {
    /// The seat and index of each captured piece.
    pub fn captures(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.captured.into_iter().enumerate().flat_map(|(seat, pieces)| pieces.iter().map(move |piece| (seat, piece)))
    }
}

/// An action that the rules do not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum IllegalMove {
    #[error("the game is over")]
    GameOver,
    #[error("piece {piece} cannot move with a {roll}; the pieces that can are {:?}", Vec::from_iter(movable.iter()))]
    CannotMove { piece: usize, roll: Roll, movable: PieceSet },
    #[error("a {roll} can be played, so it cannot be passed; the pieces that can move are {:?}", Vec::from_iter(movable.iter()))]
    MustMove { roll: Roll, movable: PieceSet },
}

/// What the side to move can do, worked out once for all six rolls.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    position: &'a Position,
    /// The mover's steps at which another side stands on an unsafe square.
    enemies: u64,
    /// Those of them that are blocks.
    blocks: u64,
    faces: [u8; MAX_PIECES],
    next_seat: u8,
}

impl<'a> Turn<'a> {
    #[inline(always)]
    pub(crate) fn new(position: &'a Position) -> Self {
        let (rules, players, mover) = (position.rules, position.players, position.turn());
        let (mut enemies, mut blocks) = (0, 0);
        for ahead in 1..players.corners() {
            let seat = (mover + ahead) & (players.corners() - 1);
            let (held, stacked) = position.occupancy(seat % MAX_SEATS);
            enemies |= players.steps_seen_by(mover, seat, held);
            blocks |= players.steps_seen_by(mover, seat, stacked);
        }
        enemies &= !rules.safe_squares().steps();
        blocks &= if rules.blocks() == Blocks::None { 0 } else { enemies };

        let own = position.steps[mover];
        let entering = if blocks & 1 != 0 {
            0
        } else if rules.free_entry() && own.iter().all(|&step| step == YARD || step == HOME) {
            ALL_FACES
        } else {
            Roll::SIX.bit() | u8::from(rules.enter_on_one())
        };
        let playable = if position.sixes == 2 { ALL_FACES & !Roll::SIX.bit() } else { ALL_FACES };
        let mut faces = [0; MAX_PIECES];
        for (faces, step) in faces.iter_mut().zip(own) {
            let within_home = ((1u64 << (HOME - step)) - 1) as u8;
            let blocks_ahead = (blocks >> (step + 1)) as u8;
            let unblocked = match rules.blocks() {
                Blocks::Wall => blocks_ahead.wrapping_sub(1) & !blocks_ahead,
                Blocks::Passable => !blocks_ahead,
                Blocks::Rebound | Blocks::None => ALL_FACES,
            };
            *faces = playable & if step == YARD { entering } else { within_home & unblocked };
        }
        Self { position, enemies, blocks, faces, next_seat: position.next_seat() }
    }

    /// The position that these are the options of.
    #[inline]
    pub fn position(&self) -> &'a Position {
        self.position
    }

    /// The mover's steps on which landing would capture, a bit for each.
    #[inline]
    pub fn targets(&self) -> u64 {
        self.enemies & !self.blocks
    }

    /// The rolls that `piece` can play, as a set of [`Roll::bit`].
    #[inline]
    pub fn faces(&self, piece: usize) -> u8 {
        self.faces.get(piece).copied().unwrap_or(0)
    }

    /// The pieces that can play `roll`.
    #[inline]
    pub fn movable(&self, roll: Roll) -> PieceSet {
        let bit_a_byte = u32::from_le_bytes(self.faces) >> roll.index() & 0x0101_0101;
        PieceSet((bit_a_byte.wrapping_mul(0x0102_0408) >> 24) as u8)
    }

    /// The mover's pieces that share their place with none of a lower index.
    /// Moving one of the others gives the same position but for the pieces' order.
    #[inline]
    pub fn distinct(&self) -> PieceSet {
        let [a, b, c, d] = self.position.steps[self.position.turn()];
        PieceSet(
            1 | u8::from(b != a) << 1
                | u8::from((c != a) & (c != b)) << 2
                | u8::from((d != a) & (d != b) & (d != c)) << 3,
        )
    }

    /// The movable pieces, stacked ones counted once. Two or more make a real choice.
    #[inline]
    pub fn choices(&self, roll: Roll) -> PieceSet {
        PieceSet(self.movable(roll).0 & self.distinct().0)
    }

    /// Every legal move, by piece index.
    pub fn moves(&self, roll: Roll) -> impl Iterator<Item = Move> + Clone + use<'a> {
        let turn = *self;
        self.movable(roll).iter().map(move |piece| turn.describe(piece, roll))
    }

    /// Moves `piece`.
    #[inline]
    pub fn play(&self, piece: usize, roll: Roll) -> Result<Move, IllegalMove> {
        self.check(piece, roll)?;
        Ok(self.describe(piece, roll))
    }

    /// Moves `piece` and writes only the position after: the form for a search's inner loop.
    #[inline(always)]
    pub fn play_into(&self, piece: usize, roll: Roll, after: &mut Position) -> Result<(), IllegalMove> {
        self.check(piece, roll)?;
        self.apply(piece, roll, after);
        Ok(())
    }

    /// The position after a roll that no piece can play.
    #[inline(always)]
    pub fn pass(&self, roll: Roll) -> Result<Position, IllegalMove> {
        let movable = self.movable(roll);
        if !movable.is_empty() {
            return Err(IllegalMove::MustMove { roll, movable });
        }
        if self.position.is_over() {
            return Err(IllegalMove::GameOver);
        }
        let mut after = *self.position;
        self.hand_on(roll == Roll::SIX && after.sixes < 2, &mut after);
        Ok(after)
    }

    #[inline(always)]
    fn check(&self, piece: usize, roll: Roll) -> Result<(), IllegalMove> {
        if self.faces(piece) & roll.bit() != 0 {
            Ok(())
        } else if self.position.is_over() {
            Err(IllegalMove::GameOver)
        } else {
            Err(IllegalMove::CannotMove { piece, roll, movable: self.movable(roll) })
        }
    }

    #[inline]
    fn describe(&self, piece: usize, roll: Roll) -> Move {
        let (before, mover) = (self.position, self.position.turn());
        let mut position = *before;
        let captured = self.apply(piece, roll, &mut position);
        let (from, to) = (before.steps[mover][piece], position.steps[mover][piece]);
        Move { piece, from, to, captured, finishes: to == HOME && position.has_finished(mover), position }
    }

    #[inline(always)]
    fn hand_on(&self, rolls_again_for_six: bool, after: &mut Position) {
        let before = self.position;
        after.turn = if rolls_again_for_six { before.turn } else { self.next_seat };
        after.sixes = if rolls_again_for_six { before.sixes + u8::from(before.rules.third_six_lost()) } else { 0 };
    }

    #[inline(always)]
    fn apply(&self, piece: usize, roll: Roll, after: &mut Position) -> [PieceSet; MAX_SEATS] {
        let (mover, piece) = (self.position.turn(), piece % MAX_PIECES);
        let from = self.position.steps[mover][piece];
        let to = if from == YARD { 0 } else { from + roll.get() as i8 };
        *after = *self.position;
        after.steps[mover][piece] = to;
        self.hand_on(roll == Roll::SIX, after);
        if (self.enemies | 1 << HOME) >> to & 1 == 0 { [PieceSet(0); MAX_SEATS] } else { self.arrive(piece, to, after) }
    }

    /// The rare part of a move: the piece has reached home or met another side.
    fn arrive(&self, piece: usize, to: i8, after: &mut Position) -> [PieceSet; MAX_SEATS] {
        let (rules, players, mover) = (after.rules, after.players, self.position.turn());
        let mut captured = [PieceSet(0); MAX_SEATS];
        if to == HOME {
            if after.has_finished(mover) {
                after.turn = mover as u8;
                after.settle_finish();
            } else if rules.home_bonus() {
                after.turn = mover as u8;
            }
        } else if self.blocks >> to & 1 != 0 {
            after.steps[mover][piece] = YARD;
        } else {
            for seat in (0..players.count()).filter(|&seat| seat != mover) {
                let their_step = (to + players.offset(seat, mover)) % RING;
                for (victim, step) in after.steps[seat].iter_mut().enumerate() {
                    let hit = (*step == their_step) & on_track(their_step);
                    *step = if hit { YARD } else { *step };
                    captured[seat].0 |= u8::from(hit) << victim;
                }
            }
            if rules.capture_bonus() {
                after.turn = mover as u8;
            }
        }
        captured
    }
}
