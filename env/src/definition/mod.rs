//! The definition of the rules: which moves are legal and why the others are not, and what comes of a move.
//!
//! It is written over [`Lanes`], and branches only on the rules, never on a game. So the same code plays one game, a vector
//! of games, and the games of an exported graph. Where the rules are known as a type, the compiler drops what they do not use.
//!
//! Loops stand where iterators and closures would read better, because those would not inherit a caller's instruction set.
//! For the same reason all of it is inlined. WebAssembly has one instruction set, and shares the larger functions to stay small.

mod blocks;
mod effects;
mod lanes;
mod legal;
mod parchis;
mod path;
mod squares;
mod vector;

pub use blocks::Standing;
pub use effects::Effects;
pub use lanes::Lanes;
pub(crate) use lanes::OneLane;
pub use legal::Obstacle;
pub(crate) use vector::Vector;

use crate::board::{self, FEWEST_ARMS, MAX_PIECES};
use crate::rules::known::KnownRules;
use crate::{Rules, Squares, StateField};

/// As a byte, the yard is the highest step.
const YARD: u8 = board::YARD as u8;
const SIXES: usize = StateField::SIXES.cell;
const TRIES: usize = StateField::TRIES.cell;
const HAS_CAPTURED: usize = StateField::HAS_CAPTURED.cell;
/// Equal to no step, and further than a roll or a bonus ahead of every step.
const NOWHERE: u8 = 140;
/// So many corners on sits a side's partner.
const PARTNER: usize = 2;

/// The steps of one side's pieces.
pub type Side<L> = [L; MAX_PIECES];

/// Some games under the same rules, each seen from the side to roll.
#[derive(Clone, Copy)]
pub struct Games<L, const CORNERS: usize, R = Rules> {
    /// Their rules.
    rules: R,
    squares: Squares,
    /// Corner by corner, from the mover's on. Pieces and sides that the game lacks are home.
    pub sides: [Side<L>; CORNERS],
    /// Each [`StateField`] at its cell. One that each seat has takes a cell for each corner, from the mover's on.
    pub state: [L; StateField::CELLS],
}

impl<L: Lanes, const CORNERS: usize, R: KnownRules> Games<L, CORNERS, R> {
    /// Games whose steps and state are all `filler`, for the caller to set.
    #[inline(always)]
    pub fn new(rules: R, filler: L) -> Self {
        let squares = Squares::of(rules.get(), CORNERS.max(FEWEST_ARMS));
        Self { rules, squares, sides: [[filler; MAX_PIECES]; CORNERS], state: [filler; StateField::CELLS] }
    }

    /// A known board is worked out afresh, since the compiler does not always see a constant through the field.
    #[inline(always)]
    fn squares(&self) -> Squares {
        if R::KNOWS_THE_BOARD { Squares::of(self.rules.get(), CORNERS.max(FEWEST_ARMS)) } else { self.squares }
    }

    #[inline(always)]
    fn home(&self) -> u8 {
        self.squares().home as u8
    }

    #[inline(always)]
    fn splat(&self, byte: u8) -> L {
        self.sides[0][0].splat(byte)
    }

    #[inline(always)]
    fn nowhere(&self) -> L::Mask {
        self.sides[0][0].everywhere(false)
    }

    #[inline(always)]
    fn has_teams(&self) -> bool {
        CORNERS == 2 * PARTNER && self.rules.get().teams()
    }

    #[inline(always)]
    fn is_enemy(&self, ahead: usize) -> bool {
        ahead != 0 && !(self.has_teams() && ahead == PARTNER)
    }

    /// Where the side so many corners `ahead` has every piece in its goal.
    #[inline(always)]
    pub fn has_finished(&self, ahead: usize) -> L::Mask {
        let [a, b, c, d] = self.sides[ahead % CORNERS];
        a.lowest(b).lowest(c.lowest(d)).exceeds(self.squares().goal - 1)
    }

    /// Where the first side has no piece out: each is in its yard, or can never move again.
    #[inline(always)]
    fn is_idle(&self) -> L::Mask {
        let squares = self.squares();
        let [a, b, c, d] = self.sides[0];
        let hindmost = a.least(b).least(c.least(d));
        if squares.has_steps_behind_start() {
            return !(self.on_track(a) | self.on_track(b) | self.on_track(c) | self.on_track(d))
                & hindmost.at_least(self.home());
        } else if !squares.one_piece_a_square {
            return hindmost.at_least(self.home());
        }
        // The pieces that are out must fill the last squares.
        let last_step = self.splat(squares.last_step as u8);
        let mut pieces_out = self.splat(0);
        for step in self.sides[0] {
            pieces_out = pieces_out.counting(step.at_most(last_step));
        }
        (last_step.plus(1) - pieces_out).at_most(hindmost)
    }

    /// Where a side that has finished moves its partner's pieces.
    #[inline(always)]
    fn moves_for_partner(&self) -> L::Mask {
        if self.has_teams() { self.has_finished(0) } else { self.nowhere() }
    }

    /// Shows the board as the partner sees it, in the `chosen` games. Doing it twice turns it back.
    #[inline(always)]
    fn turn_to_partner(&mut self, chosen: L::Mask) {
        if self.has_teams() {
            self.turn_by(PARTNER, chosen);
        }
    }

    /// Puts the side so many `corners` on first, in the `chosen` games.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn turn_by(&mut self, corners: usize, chosen: L::Mask) {
        let before = self.sides;
        for piece in 0..MAX_PIECES {
            for ahead in 0..CORNERS {
                self.sides[ahead][piece] =
                    before[ahead][piece].replaced(chosen, before[(ahead + corners) % CORNERS][piece]);
            }
        }
        for field in StateField::ALL {
            if field.is_per_seat && field.is_kept(self.rules.get()) {
                let before = self.state;
                let marks = &before[field.cell..];
                for ahead in 0..CORNERS {
                    self.state[field.cell + ahead] = marks[ahead].replaced(chosen, marks[(ahead + corners) % CORNERS]);
                }
            }
        }
    }
}

#[inline(always)]
fn pieces_at<L: Lanes>(side: Side<L>, step: L) -> L {
    let mut count = step.splat(0);
    for piece in side {
        count = count.counting(piece.equals(step));
    }
    count
}
