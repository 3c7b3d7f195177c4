//! A game at one moment: its position and its die.

use crate::die::lane;
use crate::finishing_order::FinishingOrder;
use crate::{Die, IllegalMove, Move, PieceSet, Players, Position, Roll, Rules, Seed, Setup, Turn};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// The game in one slot of a [`VectorEnv`](crate::VectorEnv), to play on alone or to store, and then to put back.
///
/// It is a [`Game`](crate::Game) without the history, and like one must be kept from agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Slot {
    pub(crate) seed: Seed,
    pub(crate) position: Position,
    pub(crate) roll: Roll,
    pub(crate) die: u64,
    pub(crate) order: FinishingOrder,
}

impl Slot {
    /// The game `seed` at its start.
    ///
    /// # Panics
    /// If `players` [cannot play](Rules::check) these rules.
    #[inline]
    pub fn new(rules: Rules, players: Players, seed: Seed) -> Self {
        Self::starting(Position::start(rules, players, Die::starter(seed, players)), seed, FinishingOrder::default())
    }

    #[inline]
    fn starting(position: Position, seed: Seed, order: FinishingOrder) -> Self {
        let mut slot = Self { seed, position, roll: Roll::SIX, die: lane::first_state(seed), order };
        slot.roll_on();
        slot
    }

    /// Puts the next roll on the board. A bonus takes none from the die.
    #[inline(always)]
    fn roll_on(&mut self) {
        if let Some(bonus) = self.position.bonus() {
            self.roll = bonus;
        } else {
            self.roll = Roll(lane::pips(self.die));
            self.die = lane::next_state(self.die);
        }
    }

    /// A game that goes on from `position` with the rolls of `seed`. Sides that have finished did so in seat order.
    pub fn at(position: Position, seed: Seed) -> Self {
        Self::starting(position, seed, FinishingOrder::by_seat(&position))
    }

    /// The same game with the roll on the board, and after it the rolls of `seed`.
    #[must_use]
    pub fn reseeded(self, seed: Seed) -> Self {
        Self { seed, die: lane::first_state(seed), ..self }
    }

    /// The seed of its die.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// The position now.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The roll on the board.
    #[inline]
    pub fn roll(&self) -> Roll {
        self.roll
    }

    /// The pieces that can play it.
    #[inline]
    pub fn movable(&self) -> PieceSet {
        self.position.options().movable(self.roll)
    }

    /// As [`Game::play`](crate::Game::play).
    #[inline]
    pub fn play(&mut self, piece: Option<usize>) -> Result<(), IllegalMove> {
        self.play_and_tell(piece).map(drop)
    }

    #[inline]
    pub(crate) fn play_and_tell(&mut self, piece: Option<usize>) -> Result<Option<Move>, IllegalMove> {
        let played = self.order.play(&mut self.position, piece, self.roll)?;
        self.roll_on();
        Ok(played)
    }

    /// Plays roll after roll as `choose` says, and works out each one's options only once.
    /// Returns what `choose` breaks with, or `None` at the end of the game.
    #[inline(always)]
    pub fn play_on<B>(
        &mut self,
        mut choose: impl FnMut(&Turn, Roll) -> ControlFlow<B, Option<usize>>,
    ) -> Result<Option<B>, IllegalMove> {
        while !self.position.is_over() {
            let before = self.position;
            let options = before.options();
            match choose(&options, self.roll) {
                ControlFlow::Break(reason) => return Ok(Some(reason)),
                ControlFlow::Continue(None) => self.position = options.pass(self.roll)?,
                ControlFlow::Continue(Some(piece)) => options.play_into(piece, self.roll, &mut self.position)?,
            }
            if self.position.has_won(before.turn()) {
                self.order.record(before.turn(), &self.position);
            }
            self.roll_on();
        }
        Ok(None)
    }

    /// As [`Game::rewards`](crate::Game::rewards).
    pub fn rewards(&self) -> Vec<f32> {
        self.order.rewards(&self.position)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    seed: Seed,
    rules: Rules,
    position: Setup,
    roll: Roll,
    die: u64,
    finishing_order: Vec<usize>,
}

impl From<Slot> for Stored {
    fn from(Slot { seed, position, roll, die, order }: Slot) -> Self {
        let finishing_order = order.seats().collect();
        Self { seed, rules: position.rules(), position: (&position).into(), roll, die, finishing_order }
    }
}

impl TryFrom<Stored> for Slot {
    type Error = String;

    fn try_from(Stored { seed, rules, position, roll, die, finishing_order }: Stored) -> Result<Self, String> {
        let position = position.validate(rules).map_err(|cause| cause.to_string())?;
        position.roll(roll.get().into()).map_err(|cause| cause.to_string())?;
        let order = FinishingOrder::of(&position, &finishing_order).ok_or("the finishing order does not fit")?;
        Ok(Self { seed, position, roll, die, order })
    }
}
