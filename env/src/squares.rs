//! The boards as data.

use crate::board::{FEWEST_ARMS, HOME, RING, YARD, is_behind_start};
use crate::{Blocks, Board, Players, Rules, Vocabulary};

/// All that the rules need to know of a board. It is the same for every seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Squares {
    /// The arms, each with a start square and a column.
    pub arms: usize,
    /// The squares of the ring from one arm's start to the next one's.
    pub arm: i8,
    /// The squares in the ring.
    pub ring: i8,
    /// The lowest step: the yard's, unless pieces can stand [behind their start](is_behind_start).
    pub first_step: i8,
    /// A side's last step on the ring before its column.
    pub last_track_step: i8,
    /// A side has finished when all its pieces are on this step or beyond.
    pub goal: i8,
    /// The furthest step.
    pub last_step: i8,
    /// The step of a piece that has left the game, and of one that the game lacks. No move on the German board reaches it.
    pub home: i8,
    /// A bit for each step of the first arm on which nobody is captured. The other arms are alike.
    pub safe: u32,
    /// A bit for each step on which a lone piece is as safe as a pair.
    pub shelters: u64,
    /// A bit for each step from which a move goes on to the next of them, and from the last one home.
    pub stars: u64,
    /// Whether landing on a piece of one's own or a partner's is illegal.
    pub one_piece_a_square: bool,
}

/// A square of the ring that a side never reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a side that enters on square {start_square} turns into its column before square {square}; \
     check the start square, and the direction of the numbers"
)]
pub struct NotOnPath {
    square: i32,
    start_square: i32,
}

/// `steps` of the standard board's first arm, and the same in the other three.
#[inline(always)]
pub(crate) const fn in_each_arm(steps: u64) -> u64 {
    const ARM: i8 = RING / 4;
    steps | steps << ARM | steps << (2 * ARM) | steps << (3 * ARM)
}

const DANISH: Squares = Squares {
    // The globes, and a side's own start square.
    shelters: in_each_arm(1 << 8) | 1,
    stars: in_each_arm(1 << 4 | 1 << 11),
    ..Squares::from_numbers(Rules::CLASSIC, FEWEST_ARMS)
};

const GERMAN: Squares = Squares {
    arm: 10,
    ring: 40,
    last_track_step: 39,
    goal: 40,
    last_step: 43,
    home: HOME,
    one_piece_a_square: true,
    ..Squares::from_numbers(Rules::CLASSIC, FEWEST_ARMS)
};

impl Rules {
    /// The description of the board on which `players` play them.
    #[inline(always)]
    pub const fn squares(self, players: Players) -> Squares {
        Squares::of(self, players.arms())
    }

    /// Whether two pieces that stand together on `step` of their board are a block.
    #[inline]
    pub const fn has_blocks_on(self, squares: &Squares, step: i8) -> bool {
        match self.pairs() {
            Blocks::None => false,
            _ if self.is_parchis() => step >= 0 && step < squares.home,
            _ => squares.on_track(step) && !squares.is_safe(step),
        }
    }

    /// A bit for each safe step of the standard board, for its accelerators.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn standard_safe_steps(self) -> u64 {
        in_each_arm(self.within(Vocabulary::STANDARD).safe_steps() as u64)
    }
}

impl Board {
    /// Its description, at its usual size and for up to four players.
    #[inline(always)]
    pub const fn squares(self) -> Squares {
        Squares::of(Rules::CLASSIC.with_board(self), FEWEST_ARMS)
    }
}

impl Squares {
    /// The board of `rules` with so many `arms`.
    #[inline(always)]
    pub(crate) const fn of(rules: Rules, arms: usize) -> Self {
        match rules.board() {
            Board::Danish => DANISH,
            Board::German => GERMAN,
            Board::Ludo | Board::Parchis => Self::from_numbers(rules, arms),
        }
    }

    #[inline(always)]
    const fn from_numbers(rules: Rules, arms: usize) -> Self {
        let arm = rules.arm_squares() as i8;
        let ring = arms as i8 * arm;
        let skipped = rules.skipped() as i8;
        let last_track_step = ring - 1 - skipped;
        let home = last_track_step + rules.arm_length() as i8;
        Self {
            arms,
            arm,
            ring,
            first_step: if rules.must_capture() { YARD - skipped } else { YARD },
            last_track_step,
            goal: home,
            last_step: home,
            home,
            safe: rules.safe_steps(),
            shelters: 0,
            stars: 0,
            one_piece_a_square: false,
        }
    }

    /// Whether a piece at `step` stands on the ring.
    #[inline(always)]
    pub const fn on_track(&self, step: i8) -> bool {
        step as u8 <= self.last_track_step as u8 || self.has_steps_behind_start() && is_behind_start(step)
    }

    /// Whether the squares behind a side's start are steps of its own.
    #[inline(always)]
    pub const fn has_steps_behind_start(&self) -> bool {
        self.first_step < YARD
    }

    /// How many squares after its side's start a piece on the track `step` stands.
    #[inline(always)]
    pub const fn after_start(&self, step: i8) -> i8 {
        if self.has_steps_behind_start() && is_behind_start(step) { step - YARD + self.ring } else { step }
    }

    /// The reverse. It is off the track for a square that the side never reaches.
    #[inline(always)]
    pub(crate) const fn step_after_start(&self, squares: i8) -> i8 {
        let is_behind = self.has_steps_behind_start() && squares > self.last_track_step;
        if is_behind { squares + YARD - self.ring } else { squares }
    }

    /// The step of a piece on `square` of another program's ring, where its side enters on `start_square`.
    /// The numbers may begin anywhere. They rise in the direction of play, or fall if `are_reversed`.
    ///
    /// ```
    /// let squares = ludo_env::Board::Ludo.squares();
    /// assert_eq!(squares.step_at(3, 40, false), Ok(15));
    /// assert!(squares.step_at(39, 40, false).is_err());
    /// ```
    pub const fn step_at(&self, square: i32, start_square: i32, are_reversed: bool) -> Result<i8, NotOnPath> {
        let ahead = square as i64 - start_square as i64;
        let after_start = if are_reversed { -ahead } else { ahead }.rem_euclid(self.ring as i64);
        let step = self.step_after_start(after_start as i8);
        if self.on_track(step) { Ok(step) } else { Err(NotOnPath { square, start_square }) }
    }

    /// Whether a piece at `step` stands on a safe square of the ring.
    #[inline(always)]
    pub const fn is_safe(&self, step: i8) -> bool {
        self.safe != 0 && self.on_track(step) && self.is_safe_square(self.after_start(step))
    }

    /// Whether a `square` of the ring is safe.
    #[inline(always)]
    pub const fn is_safe_square(&self, square: i8) -> bool {
        self.safe >> (square as u8 % self.arm as u8) & 1 != 0
    }

    /// Whether a piece at `step` is safe there on its own.
    #[inline(always)]
    pub const fn is_shelter(&self, step: i8) -> bool {
        self.shelters >> (step & 63) & 1 != 0
    }

    /// Whether `step` is a star.
    #[inline(always)]
    pub const fn is_star(&self, step: i8) -> bool {
        self.stars >> (step & 63) & 1 != 0
    }

    /// Where a move that lands on `step` ends.
    #[inline(always)]
    pub const fn after_jump(&self, step: i8) -> i8 {
        if !self.is_star(step) {
            return step;
        }
        ((self.stars | 1 << self.last_step) >> (step + 1)).trailing_zeros() as i8 + step + 1
    }
}
