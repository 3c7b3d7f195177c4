//! What the side to move can do in one position.
//!
//! The rules' [definition](crate::definition) decides. Under the rules that it serves, [`reach`] finds the legal moves sooner,
//! and a move or a pass in which nothing else happens is made here. Its functions take the position's rules as an
//! argument, and get the [standard part](Rules::standard_part) where that is all of them, so that the common games pay
//! nothing for the other options.

mod defined;
mod events;
mod piece_set;
mod prospects;
mod reach;

pub use events::Event;
pub use piece_set::PieceSet;
pub(crate) use prospects::{Prospects, Wanted};

use crate::bits::gather_low_bits;
use crate::board::{FEWEST_ARMS, HOME, MAX_PIECES, MAX_SEATS, YARD};
use crate::rules::known::specialised;
use crate::{Obstacle, Position, Roll, RollError, Rules, Squares, Vocabulary};
use reach::Reach;

/// A legal move and what comes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The piece that moves.
    pub piece: usize,
    /// Whose piece it is: see [`Position::moving_side`].
    pub seat: usize,
    /// Its step before.
    pub from: i8,
    /// Its step after: the yard, if it rebounded off a protected enemy.
    pub to: i8,
    /// The pieces sent to their yard, by seat.
    pub captured: [PieceSet; MAX_SEATS],
    /// Whether it brings the mover's last piece home; in a team game, the team's last.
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
    #[error(transparent)]
    Roll(#[from] RollError),
}

/// What the side to move can do, worked out once for all its [rolls](Position::rolls).
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    position: &'a Position,
    reach: Reach,
    side: u8,
    next_seat: u8,
}

impl Position {
    /// What the side to move can do with each roll.
    // Inlined into each caller, it would be a twentieth of the WebAssembly module.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn options(&self) -> Turn<'_> {
        if self.is_standard() { Turn::under(self.rules.standard_part(), self) } else { Turn::under_any(self) }
    }
}

impl<'a> Turn<'a> {
    #[inline(never)]
    fn under_any(position: &'a Position) -> Self {
        if reach::serves(position) {
            return specialised!(position.rules, FEWEST_ARMS, if true, rules => {
                Self::under(rules.get().within(Vocabulary::COMMON), position)
            });
        }
        let side = position.moving_side();
        let faces = Prospects::of(position, Wanted::MovesOf(side)).playable(side, position.roll_set());
        Self { position, reach: Reach { eventful: u64::MAX, faces }, side: side as u8, next_seat: position.turn }
    }

    #[inline(always)]
    fn under(rules: Rules, position: &'a Position) -> Self {
        let squares = &Squares::of(rules, FEWEST_ARMS);
        let side = position.moving_side_under(rules, squares) % FEWEST_ARMS;
        let reach = Reach::of(position, rules, side);
        Self { position, reach, side: side as u8, next_seat: position.next_seat_under(rules, squares) }
    }

    #[inline(always)]
    fn side(&self) -> usize {
        usize::from(self.side).min(MAX_SEATS - 1)
    }

    /// The position that these are the options of.
    #[inline]
    pub fn position(&self) -> &'a Position {
        self.position
    }

    /// The mover's steps on which more may happen to a piece than that it lands there, with the bit `step & 63` for each.
    #[inline]
    pub fn eventful_steps(&self) -> u64 {
        self.reach.eventful
    }

    /// The rolls that `piece` can play, as a set of [`Roll::bit`].
    #[inline]
    pub fn faces(&self, piece: usize) -> u8 {
        self.reach.faces.get(piece).copied().unwrap_or(0)
    }

    /// The pieces that can play `roll`.
    #[inline]
    pub fn movable(&self, roll: Roll) -> PieceSet {
        PieceSet(gather_low_bits(u32::from_le_bytes(self.reach.faces) >> (roll.0 - 1)))
    }

    /// What stops each piece from playing `roll`: why the roll passes, or why a move is forced.
    pub fn obstacles(&self, roll: Roll) -> [Option<Obstacle>; MAX_PIECES] {
        if self.position.is_over() {
            [Some(Obstacle::PastEnd); MAX_PIECES]
        } else {
            defined::obstacles(self.position, roll)
        }
    }

    /// The mover's pieces that share their place with none of a lower index.
    /// Moving one of the others gives the same position but for the pieces' order.
    #[inline]
    pub fn distinct(&self) -> PieceSet {
        let [a, b, c, d] = self.position.steps[self.side()];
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

    /// The rolls that some piece can play so that the move [finishes](Move::finishes), as a set of [`Roll::bit`].
    #[inline(always)]
    pub fn finishing_faces(&self) -> u8 {
        if !self.position.is_standard() {
            return self.finishing_faces_under_any();
        }
        let own = self.position.steps[self.side()];
        let to_go: i32 = own.iter().map(|&step| i32::from(HOME - step)).sum();
        let is_last_piece = own.iter().filter(|&&step| step != HOME).count() == 1;
        let playable = self.reach.faces.iter().fold(0, |all, faces| all | faces);
        if to_go <= 6 && is_last_piece { playable & 1 << (to_go - 1) } else { 0 }
    }

    #[inline(never)]
    fn finishing_faces_under_any(&self) -> u8 {
        let rules = self.position.rules;
        let squares = self.position.squares();
        let own = self.position.pieces(self.side());
        let pieces_home = own.iter().filter(|&&step| step >= squares.goal).count();
        if pieces_home + 1 < if rules.pieces_to_win() == 0 { own.len() } else { rules.pieces_to_win() } {
            return 0;
        }
        let longest = self.position.bonus().unwrap_or(Roll::SIX).get() as i8;
        let near_end = (0..own.len()).filter(|&piece| own[piece] >= squares.last_track_step - longest);
        let moves = near_end.flat_map(|piece| Roll::each_in(self.faces(piece)).map(move |roll| (piece, roll)));
        moves
            .filter(|&(piece, roll)| self.describe(piece, roll).finishes)
            .fold(0, |faces, (_, roll)| faces | roll.bit())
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

    /// The position once `piece` has played `roll`, or without a piece, once the roll has [passed](Self::pass).
    #[inline]
    pub fn after(&self, piece: Option<usize>, roll: Roll) -> Result<Position, IllegalMove> {
        match piece {
            Some(piece) => Ok(self.play(piece, roll)?.position),
            None => self.pass(roll),
        }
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
        if roll.bit() & after.roll_set() == 0 {
            after.roll(roll.get().into())?;
        }
        if !reach::serves(&after) || after.rules.three_tries() && after.is_idle(self.side()) {
            defined::play(&mut after, None, roll);
        } else {
            self.hand_on(roll == Roll::SIX && after.sixes() < 2, &mut after);
        }
        Ok(after)
    }

    #[inline(always)]
    fn check(&self, piece: usize, roll: Roll) -> Result<(), IllegalMove> {
        if self.faces(piece) & roll.bit() != 0 { Ok(()) } else { Err(self.refusal(piece, roll)) }
    }

    #[inline]
    fn refusal(&self, piece: usize, roll: Roll) -> IllegalMove {
        match self.position.roll(roll.get().into()) {
            _ if self.position.is_over() => IllegalMove::GameOver,
            Err(cause) => cause.into(),
            Ok(_) => IllegalMove::CannotMove { piece, roll, movable: self.movable(roll) },
        }
    }

    #[inline(always)]
    fn describe(&self, piece: usize, roll: Roll) -> Move {
        let seat = self.side();
        let mut position = *self.position;
        let is_eventful = self.apply(piece, roll, &mut position);
        let captured = if is_eventful { self.captured_in(&position) } else { Default::default() };
        let from = self.position.steps[seat][piece];
        let to = position.steps[seat][piece];
        Move { piece, seat, from, to, captured, finishes: position.has_won(seat), position }
    }

    #[inline(always)]
    fn hand_on(&self, rolls_again_for_six: bool, after: &mut Position) {
        let before = self.position;
        after.turn = if rolls_again_for_six { before.turn } else { self.next_seat };
        // The sixes are the lowest bits, and here all that is left of the state.
        let sixes = before.sixes() + u8::from(before.rules.third_six_lost());
        after.counts = if rolls_again_for_six { sixes.into() } else { 0 };
    }

    /// Returns whether more may have happened than that the piece moved.
    #[inline(always)]
    fn apply(&self, piece: usize, roll: Roll, after: &mut Position) -> bool {
        let piece = piece % MAX_PIECES;
        let from = self.position.steps[self.side()][piece];
        // Under rules that have bonuses, every step is eventful.
        let to = if from == YARD { 0 } else { from + roll.0 as i8 };
        let is_eventful = self.reach.eventful >> (to & 63) & 1 != 0;
        *after = *self.position;
        if is_eventful {
            defined::play(after, Some(piece), roll);
        } else {
            after.steps[self.side()][piece] = to;
            self.hand_on(roll == Roll::SIX, after);
        }
        is_eventful
    }

    /// Only a capture moves another side's piece.
    fn captured_in(&self, after: &Position) -> [PieceSet; MAX_SEATS] {
        std::array::from_fn(|seat| {
            let has_moved = |piece: usize| after.steps[seat][piece] != self.position.steps[seat][piece];
            PieceSet::ALL.filter(|piece| seat != self.side() && has_moved(piece))
        })
    }
}
