//! A game with its history.

use crate::{IllegalMove, Move, PieceSet, Players, Position, Roll, Rules, Seed, Slot};

/// One game from its seed, with the roll on the board.
///
/// Never hand a `Game` to an agent: it knows every later roll. Agents get [`position`](Self::position)
/// and [`roll`](Self::roll).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    now: Slot,
    history: Vec<Option<u8>>,
}

impl Game {
    /// A new game, with the winner of the roll-off to move and roll 0 on the board.
    ///
    /// # Panics
    /// If `players` [cannot play](Rules::check) these rules.
    pub fn new(rules: Rules, players: Players, seed: Seed) -> Self {
        Self { now: Slot::new(rules, players, seed), history: Vec::new() }
    }

    /// The seed of its die.
    pub fn seed(&self) -> Seed {
        self.now.seed()
    }

    /// The position now.
    #[inline]
    pub fn position(&self) -> &Position {
        self.now.position()
    }

    /// The roll on the board.
    #[inline]
    pub fn roll(&self) -> Roll {
        self.now.roll()
    }

    /// The pieces that can play the roll on the board.
    #[inline]
    pub fn movable(&self) -> PieceSet {
        self.now.movable()
    }

    /// The number of rolls played or passed, without those for who starts.
    pub fn rolls(&self) -> usize {
        self.history.len()
    }

    /// The piece that each roll moved, or `None` where it passed.
    pub fn history(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.history.iter().map(|piece| piece.map(usize::from))
    }

    /// Whether the game has ended.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.position().is_over()
    }

    /// The seats that have finished, winner first. A game played on to its end lists every seat.
    /// A team game lists just the two winners, once it is over.
    pub fn finishing_order(&self) -> Vec<usize> {
        self.now.order.seats().collect()
    }

    /// A reward for each seat: zero until the game ends, then summing to zero with +1 for the winner.
    pub fn rewards(&self) -> Vec<f32> {
        self.now.rewards()
    }

    /// Plays the roll on the board with `piece`, or passes it with `None`, and rolls again.
    /// An illegal action changes nothing.
    #[inline]
    pub fn play(&mut self, piece: Option<usize>) -> Result<Option<Move>, IllegalMove> {
        let played = self.now.play_and_tell(piece)?;
        self.history.push(piece.map(|piece| piece as u8));
        Ok(played)
    }

    /// Takes back the last roll, which then stands on the board again. False if there was none.
    pub fn undo(&mut self) -> bool {
        let Some(kept) = self.rolls().checked_sub(1) else { return false };
        *self = self.after_rolls(kept);
        true
    }

    /// The game as it stood after its first `rolls` rolls.
    #[must_use]
    pub fn after_rolls(&self, rolls: usize) -> Self {
        let mut game = Self::new(self.position().rules(), self.position().players(), self.seed());
        for piece in self.history().take(rolls) {
            game.play(piece).expect("the same seed gives the same rolls");
        }
        game
    }
}
