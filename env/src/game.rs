//! A game with its history.

use crate::{Die, IllegalMove, Move, PieceSet, Players, Position, Roll, Rules, Seed, Slot};
use std::sync::Arc;

/// One game from its seed, with the roll on the board.
///
/// Never hand a `Game` to an agent: it knows every later roll. Agents get [`position`](Self::position)
/// and [`roll`](Self::roll).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    now: Slot,
    history: Vec<Option<u8>>,
    start: Position,
    /// What another die than ours rolled.
    given: Option<Arc<[Roll]>>,
}

/// One roll of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    /// The position before it.
    pub position: Position,
    /// What was rolled.
    pub roll: Roll,
    /// The piece that moved, or `None` if the roll passed.
    pub piece: Option<usize>,
}

impl Game {
    /// A new game, with the winner of the roll-off to move and roll 0 on the board.
    ///
    /// # Panics
    /// If `players` [cannot play](Rules::check) these rules.
    pub fn new(rules: Rules, players: Players, seed: Seed) -> Self {
        Self::starting(Slot::new(rules, players, seed), None)
    }

    /// A game that begins at `start`, with roll 0 of `seed` on the board.
    pub fn at(start: Position, seed: Seed) -> Self {
        Self::starting(Slot::at(start, seed), None)
    }

    /// A game at its start that was played with another die: `starter` begins, and `rolls` come in order,
    /// with any bonuses among them.
    /// If it is played on beyond them, our die takes over.
    ///
    /// # Panics
    /// If `players` [cannot play](Rules::check) these rules, or `starter` is no seat.
    pub fn with_rolls(rules: Rules, players: Players, starter: usize, rolls: Vec<Roll>) -> Self {
        Self::at_with_rolls(Position::start(rules, players, starter), rolls)
    }

    /// The same from any position.
    pub fn at_with_rolls(start: Position, rolls: Vec<Roll>) -> Self {
        let seed = rolls.iter().fold(Seed::default(), |seed, roll| seed.derive(roll.get().into()));
        Self::starting(Slot::at(start, seed), Some(rolls.into()))
    }

    fn starting(now: Slot, given: Option<Arc<[Roll]>>) -> Self {
        let mut game = Self { now, history: Vec::new(), start: now.position, given };
        game.take_given_roll();
        game
    }

    /// A bonus comes whatever was given in its place.
    #[inline]
    fn take_given_roll(&mut self) {
        if let Some(&roll) = self.given.as_ref().and_then(|rolls| rolls.get(self.history.len())) {
            self.now.roll = self.position().bonus().unwrap_or(roll);
        }
    }

    /// The position before its first roll.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// Whether it began as games do: with every piece where the rules put it, and with a seed's own starter.
    pub fn began_at_the_opening(&self) -> bool {
        let players = self.start.players();
        let starter = if self.has_seed() { Die::starter(self.seed(), players) } else { self.start.turn() };
        self.start == Position::start(self.start.rules(), players, starter)
    }

    /// The seed of its die. Unless it [has one](Self::has_seed), that only gives the rolls after those that were given.
    pub fn seed(&self) -> Seed {
        self.now.seed()
    }

    /// Whether its seed gives every roll.
    pub fn has_seed(&self) -> bool {
        self.given.is_none()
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

    /// The number of rolls and bonuses played or passed, without those for who starts.
    pub fn rolls(&self) -> usize {
        self.history.len()
    }

    /// The piece that each roll moved, or `None` where it passed.
    pub fn history(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.history.iter().map(|piece| piece.map(usize::from))
    }

    /// What was rolled so far, with any bonuses.
    pub fn all_rolls(&self) -> Vec<Roll> {
        self.plies().map(|ply| ply.roll).collect()
    }

    /// Each roll so far, with the position that it was rolled in.
    pub fn plies(&self) -> impl ExactSizeIterator<Item = Ply> {
        let mut replay = self.after_rolls(0);
        self.history().map(move |piece| {
            let ply = Ply { position: *replay.position(), roll: replay.roll(), piece };
            replay.play(piece).expect("the same die gives the same rolls");
            ply
        })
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
        self.take_given_roll();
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
        let mut game = Self::starting(Slot::at(self.start, self.seed()), self.given.clone());
        for piece in self.history().take(rolls) {
            game.play(piece).expect("the same die gives the same rolls");
        }
        game
    }
}
