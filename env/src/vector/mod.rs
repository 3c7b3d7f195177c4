//! Thousands of games stepped at once.

mod batch;
mod block;
mod kernel;
mod relay;

use crate::board::MAX_PIECES;
use crate::{IllegalMove, InstructionSet, PieceSet, Players, Position, Roll, Rules, RulesError, Seed, Slot};
use batch::Storage;
use block::{LANES, Ledger};
use ndarray::{ArrayView1, ArrayView2, Axis};

/// A call that a [`VectorEnv`] refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum VectorError {
    #[error("a vector environment holds 1 to {} games, not {}", VectorEnv::MAX_GAMES, .0)]
    Size(usize),
    #[error("expected one action for each of {games} games, got {actions}")]
    ActionCount { games: usize, actions: usize },
    #[error("illegal action in game {game}: {cause}")]
    IllegalAction { game: usize, cause: IllegalMove },
    #[error("there is not enough memory for {0} games; ask for fewer")]
    Memory(usize),
    #[error(transparent)]
    Rules(#[from] RulesError),
}

/// Many games under the same rules. Each [`step`](Self::step) plays one roll in all of them.
///
/// Slot `i` starts with the game `seed.plus(i)`. When a game ends, its [`Seed::successor`] starts in the
/// same step. Each game goes exactly as [`Game`](crate::Game) would with the same seed and actions.
///
/// ```
/// use ludo_env::{Players, Rules, Seed, VectorEnv};
///
/// let mut env = VectorEnv::new(1024, Rules::CLASSIC, Players::TWO, Seed::from(1))?;
/// let mut actions = vec![0; env.games()];
/// let mut finished = 0;
/// for _ in 0..500 {
///     for (action, mask) in actions.iter_mut().zip(env.action_masks().rows()) {
///         *action = mask.iter().position(|&legal| legal).unwrap_or(0) as u8;
///     }
///     env.step(&actions)?;
///     finished += env.terminals().iter().filter(|&&ended| ended).count();
/// }
/// assert!(finished > 1024);
/// # Ok::<(), ludo_env::VectorError>(())
/// ```
#[derive(Clone, Debug)]
pub struct VectorEnv {
    games: usize,
    rules: Rules,
    players: Players,
    instruction_set: InstructionSet,
    storage: Storage,
}

impl VectorEnv {
    /// The most games in one environment.
    pub const MAX_GAMES: usize = 1 << 24;

    /// An environment of `games` new games.
    pub fn new(games: usize, rules: Rules, players: Players, seed: Seed) -> Result<Self, VectorError> {
        let mut env = Self::without_observations(games, rules, players, seed)?;
        let cells = env.storage.ledgers.len() * rules.observation_len(players);
        let zeros = || batch::filled(0, cells).ok_or(VectorError::Memory(games));
        env.storage.observations = zeros()?;
        env.storage.final_observations = zeros()?;
        env.refresh(0..env.storage.blocks.len());
        Ok(env)
    }

    /// A smaller and faster environment whose observations have no columns.
    pub fn without_observations(games: usize, rules: Rules, players: Players, seed: Seed) -> Result<Self, VectorError> {
        if !(1..=Self::MAX_GAMES).contains(&games) {
            return Err(VectorError::Size(games));
        }
        rules.check(players)?;
        let storage = Storage::new(games, rules, players).ok_or(VectorError::Memory(games))?;
        let mut env = Self { games, rules, players, instruction_set: InstructionSet::best(), storage };
        env.reset(seed);
        Ok(env)
    }

    /// Uses another instruction set than the best, for tests and benchmarks.
    #[must_use]
    pub fn with_instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// Starts a new game in every slot.
    pub fn reset(&mut self, seed: Seed) {
        for game in 0..self.storage.ledgers.len() {
            self.put(game, Slot::new(self.rules, self.players, seed.plus(game as u64)));
        }
        self.refresh(0..self.storage.blocks.len());
    }

    /// A copy of the game in one slot.
    ///
    /// # Panics
    /// If there is no such slot; so do the other methods that take one.
    pub fn slot(&self, game: usize) -> Slot {
        let (index, lane) = self.locate(game);
        let Ledger { seed, order, .. } = self.storage.ledgers[game];
        let die = self.storage.blocks[index].dice[lane];
        Slot { seed, position: self.position(game), roll: self.roll(game), die, order }
    }

    /// Puts games into slots, and clears those slots' rewards and terminal flags. Fastest in the slots' order.
    ///
    /// # Panics
    /// On a game that is over, or has other rules or players than the environment.
    pub fn set_slots(&mut self, slots: impl IntoIterator<Item = (usize, Slot)>) {
        let mut slots = slots.into_iter().peekable();
        while let Some((game, slot)) = slots.next() {
            let ((index, _), position) = (self.locate(game), slot.position);
            let fits = (position.rules(), position.players()) == (self.rules, self.players);
            assert!(fits && !position.is_over(), "slot {game} takes an unfinished game of the same kind");
            self.put(game, slot);
            if slots.peek().is_none_or(|(next, _)| next / LANES != index) {
                self.refresh(index..index + 1);
            }
        }
    }

    /// Plays the roll on the board in every game: `actions[i]` is the piece to move in game `i`.
    /// A game in which no piece can move ignores its action. Allocates nothing.
    pub fn step(&mut self, actions: &[u8]) -> Result<(), VectorError> {
        if actions.len() != self.games {
            return Err(VectorError::ActionCount { games: self.games, actions: actions.len() });
        }
        if let Some(game) = batch::first_illegal(self.instruction_set, &self.storage.legal, actions) {
            let cause = IllegalMove::CannotMove {
                piece: actions[game].into(),
                roll: self.roll(game),
                movable: self.movable(game),
            };
            return Err(VectorError::IllegalAction { game, cause });
        }
        self.storage.batch(self.rules, self.players).step(self.instruction_set, actions);
        Ok(())
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.games
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.storage.bytes()
    }

    /// A row for each game, seen from the side to move: the steps of four pieces for each
    /// [corner](crate::Layout::corners) from the mover's on, then the roll, then each
    /// [listed](crate::StateField::listed) field of the state as its [value](crate::Holds): the sixes in a row, and what else the rules keep.
    /// Pieces and corners that the game lacks show as home.
    pub fn observations(&self) -> ArrayView2<'_, i8> {
        self.rows(&self.storage.observations)
    }

    /// Like [`observations`](Self::observations), for the last game that ended in each slot:
    /// seen from the side that ended it, with a roll of 0.
    pub fn final_observations(&self) -> ArrayView2<'_, i8> {
        self.rows(&self.storage.final_observations)
    }

    /// `[games, 4]`: the pieces that can play the roll on the board.
    pub fn action_masks(&self) -> ArrayView2<'_, bool> {
        self.rows::<bool>(self.storage.masks.as_flattened())
    }

    /// `[games, players]`, by seat: zero except in games that ended in the last step.
    pub fn rewards(&self) -> ArrayView2<'_, f32> {
        self.rows(&self.storage.rewards)
    }

    /// `[games]`: whether the last step ended the slot's game.
    pub fn terminals(&self) -> ArrayView1<'_, bool> {
        ArrayView1::from(&self.storage.terminals[..self.games])
    }

    /// The position in one slot.
    pub fn position(&self, game: usize) -> Position {
        let (index, lane) = self.locate(game);
        let sides = &self.storage.sides[index * self.corners()..][..self.corners()];
        self.storage.blocks[index].read(sides, lane, self.rules, self.players)
    }

    /// The last position of the game that the last step ended in one slot. Needs observations.
    pub fn final_position(&self, game: usize) -> Option<Position> {
        let row = self.final_observations().index_axis_move(Axis(0), game).to_slice()?;
        let ledger = self.storage.ledgers[game];
        let mut position = Position::start(self.rules, self.players, ledger.last_ender.into());
        position.marks = ledger.last_marks;
        for (ahead, side) in row.as_chunks().0.iter().take(self.corners()).enumerate() {
            position.steps[(position.turn() + ahead) % self.corners()] = *side;
        }
        (self.storage.terminals[game] && !row.is_empty()).then_some(position)
    }

    /// The seat to move in one slot.
    #[inline]
    pub fn turn(&self, game: usize) -> usize {
        let (index, lane) = self.locate(game);
        self.storage.blocks[index].turn.0[lane].into()
    }

    /// The roll on the board in one slot.
    #[inline]
    pub fn roll(&self, game: usize) -> Roll {
        let (index, lane) = self.locate(game);
        self.storage.blocks[index].roll(lane)
    }

    /// The pieces that can play it.
    #[inline]
    pub fn movable(&self, game: usize) -> PieceSet {
        let (index, lane) = self.locate(game);
        PieceSet(self.storage.legal[index].0[lane])
    }

    /// The seed of the game now in one slot.
    pub fn seed(&self, game: usize) -> Seed {
        self.storage.ledgers[..self.games][game].seed
    }

    #[inline]
    fn corners(&self) -> usize {
        self.rules.layout(self.players).corners()
    }

    #[inline]
    fn locate(&self, game: usize) -> (usize, usize) {
        assert!(game < self.games, "game {game} is not among {} games", self.games);
        (game / LANES, game % LANES)
    }

    fn rows<'a, T>(&self, padded: &'a [T]) -> ArrayView2<'a, T> {
        let columns = padded.len() / self.storage.ledgers.len();
        ArrayView2::from_shape((self.games, columns), &padded[..self.games * columns])
            .expect("the shape fits the slice")
    }

    fn put(&mut self, game: usize, Slot { seed, position, roll, die, order }: Slot) {
        let (index, lane, corners, seats) = (game / LANES, game % LANES, self.corners(), self.players.count());
        let storage = &mut self.storage;
        let block = &mut storage.blocks[index];
        block.write(&mut storage.sides[index * corners..][..corners], lane, &position);
        (block.roll.0[lane], block.dice[lane]) = (roll.get(), die);
        storage.ledgers[game] = Ledger { seed, order, ..Ledger::default() };
        storage.terminals[game] = false;
        storage.rewards[game * seats..][..seats].fill(0.0);
    }

    fn refresh(&mut self, blocks: std::ops::Range<usize>) {
        self.storage.batch(self.rules, self.players).refresh(self.instruction_set, blocks);
    }
}

const _: () = assert!(MAX_PIECES == 4, "the kernel is unrolled for four pieces");
