//! An accelerator for searches: the legal moves with all six faces at once, from sets of steps held as bits.
//! It is tested against the rules' [definition](crate::definition).

use crate::board::{FEWEST_ARMS, HOME, MAX_PIECES, YARD};
use crate::squares::in_each_arm;
use crate::{Blocks, Layout, Position, Roll, Rules, Squares, Vocabulary};

/// Whether it knows all that the game of `position` has.
#[inline(always)]
pub(super) fn serves(position: &Position) -> bool {
    Vocabulary::COMMON.covers(position.rules) & (position.players().count() <= FEWEST_ARMS)
}

/// How one side stands on the ring, in its own steps. Safe squares are left out.
#[derive(Clone, Copy, Debug, Default)]
struct Standing {
    held: u64,
    /// Where it cannot be captured: in a pair, a partner's piece included, or on a shelter.
    protected: u64,
}

impl Standing {
    #[inline(always)]
    fn of(position: &Position, rules: Rules, layout: &Layout, seat: usize) -> Self {
        let (held, mut paired) = position.occupancy(seat, layout.squares().last_track_step);
        if rules.teams() {
            paired |= partners_steps(position, layout, seat);
        }
        if rules.pairs() == Blocks::None {
            paired = 0;
        }
        let held = held & !in_each_arm(rules.safe_steps().into());
        Self { held, protected: held & (paired | layout.squares().shelters) }
    }
}

/// The steps of `seat` on which its partner stands.
#[inline(always)]
fn partners_steps(position: &Position, layout: &Layout, seat: usize) -> u64 {
    layout.steps_seen_by(seat, seat ^ 2, position.occupancy(seat ^ 2, layout.squares().last_track_step).0)
}

/// What one side's pieces can do with the next roll, in its own steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// Where more happens to a piece than that it stands there.
    pub eventful: u64,
    /// The faces that each piece can play.
    pub faces: [u8; MAX_PIECES],
}

impl Reach {
    /// That of `side`, which is to move.
    #[inline(always)]
    pub(super) fn of(position: &Position, rules: Rules, side: usize) -> Self {
        let layout = &rules.layout_on_four_arms(position.players());
        let squares = &layout.squares();
        let mut enemies = 0;
        let mut protected = 0;
        for ahead in 1..layout.corners() {
            let seat = (side + ahead) & (layout.corners() - 1);
            if !(rules.teams() && ahead == 2) {
                let theirs = Standing::of(position, rules, layout, seat % FEWEST_ARMS);
                enemies |= layout.steps_seen_by(side, seat, theirs.held);
                protected |= layout.steps_seen_by(side, seat, theirs.protected);
            }
        }

        let own = position.steps[side];
        let taken = if squares.one_piece_a_square { steps_of_allies(position, rules, layout, side) } else { 0 };
        let start_is_closed = taken & 1 != 0 || protected & 1 != 0 && rules.pairs() != Blocks::Shared;
        let entering = if start_is_closed { 0 } else { entering_faces(position, rules, squares, side) };
        let playable = if position.sixes() == 2 { Roll::FACES & !Roll::SIX.bit() } else { Roll::FACES };
        let mut faces = [0; MAX_PIECES];
        for (faces, step) in faces.iter_mut().zip(own) {
            let blocks_ahead = (protected >> (step + 1)) as u8;
            let unblocked = match rules.pairs() {
                Blocks::Wall => blocks_ahead.wrapping_sub(1) & !blocks_ahead,
                Blocks::Passable => !blocks_ahead,
                _ => Roll::FACES,
            };
            let free = !(taken >> (step + 1)) as u8;
            *faces =
                playable & if step == YARD { entering } else { within_board(rules, squares, step) & unblocked & free };
        }
        if rules.must_enter() && own.contains(&YARD) {
            faces = entering_first(own, faces);
        }
        // With few pieces, a side may finish with goal squares still ahead of it.
        if squares.goal < squares.last_step && position.has_finished_on(squares, side) {
            faces = [0; MAX_PIECES];
        }
        Self { eventful: enemies | squares.stars | !0 << squares.goal, faces }
    }
}

/// The steps of `side` that it or its partner holds, its goal included.
#[inline(always)]
fn steps_of_allies(position: &Position, rules: Rules, layout: &Layout, side: usize) -> u64 {
    let own = position.steps[side].iter().filter(|&&step| step != YARD).fold(0, |held, step| held | 1 << step);
    if rules.teams() { own | partners_steps(position, layout, side) } else { own }
}

#[inline(always)]
fn entering_faces(position: &Position, rules: Rules, squares: &Squares, side: usize) -> u8 {
    if rules.free_entry() && position.is_idle_on(squares, side) {
        Roll::FACES
    } else {
        Roll::SIX.bit() | u8::from(rules.enter_on_one())
    }
}

/// The faces that do not take a piece at `step` past the end of its path.
#[inline(always)]
fn within_board(rules: Rules, squares: &Squares, step: i8) -> u8 {
    let last_step = squares.last_step;
    if rules.bounce() && step != HOME { Roll::FACES } else { (((2u64 << last_step) - 1) >> (step + 1)) as u8 }
}

/// With each face, a piece on the start square moves if it can, and otherwise one enters if it can.
#[inline(always)]
fn entering_first(steps: [i8; MAX_PIECES], faces: [u8; MAX_PIECES]) -> [u8; MAX_PIECES] {
    let faces_from = |place: i8| steps.iter().position(|&step| step == place).map_or(0, |piece| faces[piece]);
    let (clearing, entering) = (faces_from(0), faces_from(YARD));
    std::array::from_fn(|piece| match steps[piece] {
        0 => faces[piece],
        YARD => faces[piece] & !clearing,
        _ => faces[piece] & !clearing & !entering,
    })
}
