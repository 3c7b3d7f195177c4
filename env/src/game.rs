//! A game: a position with its die, its history and its finishing order.

use crate::board::MAX_SEATS;
use crate::{Die, IllegalMove, Move, PieceSet, Players, Position, Roll, Rules, Seed};

/// The seats that have finished, first to last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FinishingOrder {
    seats: [u8; MAX_SEATS],
    len: u8,
}

impl FinishingOrder {
    /// `seats` as an order, if they are those that have finished in `position`.
    pub(crate) fn of(position: &Position, seats: &[usize]) -> Option<Self> {
        let all_placed = position.is_over() && position.rules().play_on();
        let placed = (0..position.players().count()).filter(|&seat| all_placed || position.has_finished(seat));
        let mut order = Self::default();
        (placed.clone().count() == seats.len() && placed.clone().all(|seat| seats.contains(&seat))).then(|| {
            seats.iter().for_each(|&seat| order.push(seat));
            order
        })
    }

    /// Plays or passes `roll` in `position`, and notes a side that finishes.
    #[inline]
    pub(crate) fn play(
        &mut self,
        position: &mut Position,
        piece: Option<usize>,
        roll: Roll,
    ) -> Result<Option<Move>, IllegalMove> {
        let (mover, options) = (position.turn(), position.options());
        let played = piece.map(|piece| options.play(piece, roll)).transpose()?;
        *position = match &played {
            Some(played) => played.position,
            None => options.pass(roll)?,
        };
        if played.is_some_and(|played| played.finishes) {
            self.record(mover, position);
        }
        Ok(played)
    }

    /// Notes that `seat` has just finished, which led to `after`.
    pub(crate) fn record(&mut self, seat: usize, after: &Position) {
        self.push(seat);
        if after.is_over() && after.rules().play_on() {
            (0..MAX_SEATS).filter(|&last| !after.has_finished(last)).for_each(|last| self.push(last));
        }
    }

    fn push(&mut self, seat: usize) {
        self.seats[usize::from(self.len)] = seat as u8;
        self.len += 1;
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = usize> {
        self.seats[..self.len.into()].iter().map(|&seat| seat.into())
    }

    pub(crate) fn rewards(&self, position: &Position) -> Vec<f32> {
        let mut rewards = vec![0.0; position.players().count()];
        if position.is_over() {
            self.write_rewards(&mut rewards);
        }
        rewards
    }

    /// Fills in a reward for each seat of a game that has ended.
    pub(crate) fn write_rewards(&self, rewards: &mut [f32]) {
        let others = (rewards.len() - 1) as f32;
        rewards.fill(-1.0 / others);
        for (place, seat) in self.seats().enumerate() {
            rewards[seat] = (others - 2.0 * place as f32) / others;
        }
    }
}

/// One game from its seed, with the roll on the board.
///
/// Never hand a `Game` to an agent: it knows every later roll. Agents get [`position`](Self::position)
/// and [`roll`](Self::roll).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    seed: Seed,
    die: Die,
    position: Position,
    roll: Roll,
    order: FinishingOrder,
    history: Vec<Option<u8>>,
}

impl Game {
    /// A new game, with the winner of the roll-off to move and roll 0 on the board.
    pub fn new(rules: Rules, players: Players, seed: Seed) -> Self {
        let mut die = Die::new(seed);
        let roll = die.roll();
        let position = Position::start(rules, players, Die::starter(seed, players));
        Self { seed, die, position, roll, order: FinishingOrder::default(), history: Vec::new() }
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

    /// The pieces that can play the roll on the board.
    #[inline]
    pub fn movable(&self) -> PieceSet {
        self.position.options().movable(self.roll)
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
        self.position.is_over()
    }

    /// The seats that have finished, winner first. A game played on to its end lists every seat.
    pub fn finishing_order(&self) -> Vec<usize> {
        self.order.seats().collect()
    }

    /// A reward for each seat: zero until the game ends, then summing to zero with +1 for the winner.
    pub fn rewards(&self) -> Vec<f32> {
        self.order.rewards(&self.position)
    }

    /// Plays the roll on the board with `piece`, or passes it with `None`, and rolls again.
    /// An illegal action changes nothing.
    #[inline]
    pub fn play(&mut self, piece: Option<usize>) -> Result<Option<Move>, IllegalMove> {
        let played = self.order.play(&mut self.position, piece, self.roll)?;
        self.history.push(piece.map(|piece| piece as u8));
        self.roll = self.die.roll();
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
        let mut game = Self::new(self.position.rules(), self.position.players(), self.seed);
        for piece in self.history().take(rolls) {
            game.play(piece).expect("the same seed gives the same rolls");
        }
        game
    }
}
