//! Stepping a run of blocks: the kernel, the ends of games, the dice and the outputs.

use super::block::{Block, Bytes, LANES, Ledger, Side};
use super::kernel::{self, Kernel};
use crate::bits::set_bits;
use crate::board::MAX_PIECES;
use crate::definition::Vector;
use crate::rules::known::{KnownRules, specialised};
use crate::{InstructionSet, Players, Roll, Rules, StateField, with_corners};
use fearless_simd::{dispatch, prelude::*};

/// Fewer blocks than this are stepped sooner than another thread wakes.
#[cfg(feature = "threads")]
const FEWEST_BLOCKS_TO_SPLIT: usize = 256;

/// The arrays of a vector environment, all padded to whole blocks.
#[derive(Clone, Debug)]
pub(super) struct Storage {
    pub blocks: Vec<Block>,
    pub sides: Vec<Side>,
    pub legal: Vec<Bytes>,
    /// For each block, a bit for each game that ended in the last step.
    pub ended: Vec<u64>,
    pub ledgers: Vec<Ledger>,
    pub masks: Vec<[bool; MAX_PIECES]>,
    pub terminals: Vec<bool>,
    pub rewards: Vec<f32>,
    pub observations: Vec<i8>,
    pub final_observations: Vec<i8>,
}

/// Whole blocks of a [`Storage`].
pub(super) struct Batch<'a> {
    rules: Rules,
    players: Players,
    blocks: &'a mut [Block],
    sides: &'a mut [Side],
    legal: &'a mut [Bytes],
    ended: &'a mut [u64],
    ledgers: &'a mut [Ledger],
    masks: &'a mut [[bool; MAX_PIECES]],
    terminals: &'a mut [bool],
    rewards: &'a mut [f32],
    observations: &'a mut [i8],
    final_observations: &'a mut [i8],
}

/// `vec![value; count]`, or `None` where that would abort the process for want of memory.
pub(super) fn filled<T: Clone>(value: T, count: usize) -> Option<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).ok()?;
    values.resize(count, value);
    Some(values)
}

impl Storage {
    pub(super) fn new(games: usize, rules: Rules, players: Players) -> Option<Self> {
        let blocks = games.div_ceil(LANES);
        let padded = blocks * LANES;
        Some(Self {
            blocks: filled(Block::EMPTY, blocks)?,
            sides: filled([Bytes::ZERO; MAX_PIECES], blocks * rules.layout(players).corners())?,
            legal: filled(Bytes::ZERO, blocks)?,
            ended: filled(0, blocks)?,
            ledgers: filled(Ledger::default(), padded)?,
            masks: filled([false; MAX_PIECES], padded)?,
            terminals: filled(false, padded)?,
            rewards: filled(0.0, padded * players.count())?,
            observations: Vec::new(),
            final_observations: Vec::new(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        let games = size_of_val(&self.blocks[..]) + size_of_val(&self.sides[..]) + size_of_val(&self.ledgers[..]);
        let moves = size_of_val(&self.legal[..]) + size_of_val(&self.masks[..]);
        let ends = size_of_val(&self.ended[..]) + self.terminals.len() + size_of_val(&self.rewards[..]);
        games + moves + ends + self.observations.len() + self.final_observations.len()
    }

    pub(super) fn batch(&mut self, rules: Rules, players: Players) -> Batch<'_> {
        Batch {
            rules,
            players,
            blocks: &mut self.blocks,
            sides: &mut self.sides,
            legal: &mut self.legal,
            ended: &mut self.ended,
            ledgers: &mut self.ledgers,
            masks: &mut self.masks,
            terminals: &mut self.terminals,
            rewards: &mut self.rewards,
            observations: &mut self.observations,
            final_observations: &mut self.final_observations,
        }
    }
}

/// The actions of block `index`. Lanes past the last game play their first legal piece, unseen.
#[inline(always)]
fn block_actions<'a>(actions: &'a [u8], index: usize, legal: &Bytes, spare: &'a mut [u8; LANES]) -> &'a [u8; LANES] {
    let rest = &actions[index * LANES..];
    rest.first_chunk().unwrap_or_else(|| {
        *spare = legal.0.map(|bits| bits.trailing_zeros() as u8);
        spare[..rest.len()].copy_from_slice(rest);
        spare
    })
}

/// The first game whose action is not among its `legal` pieces. Threads share the blocks as they do in a step,
/// so that each reads what is in its own cache.
pub(super) fn first_illegal(set: InstructionSet, legal: &[Bytes], actions: &[u8]) -> Option<usize> {
    #[cfg(feature = "threads")]
    if is_worth_splitting(legal.len()) {
        let (front_legal, legal) = legal.split_at(legal.len() / 2);
        let (front_actions, actions) = actions.split_at(front_legal.len() * LANES);
        let (front, back) =
            rayon::join(|| first_illegal(set, front_legal, front_actions), || first_illegal(set, legal, actions));
        return front.or(back.map(|game| front_actions.len() + game));
    }
    dispatch!(set.level(), simd => {
        let mut spare = [0; LANES];
        for (index, legal) in legal.iter().enumerate() {
            let illegal = kernel::illegal(simd, legal, block_actions(actions, index, legal, &mut spare));
            if illegal != 0 {
                return Some(index * LANES + illegal.trailing_zeros() as usize);
            }
        }
        None
    })
}

#[cfg(feature = "threads")]
fn is_worth_splitting(blocks: usize) -> bool {
    blocks >= FEWEST_BLOCKS_TO_SPLIT && rayon::current_num_threads() > 1
}

impl Batch<'_> {
    /// Plays `actions`, which must be legal.
    pub(super) fn step(self, set: InstructionSet, actions: &[u8]) {
        #[cfg(feature = "threads")]
        if is_worth_splitting(self.blocks.len()) {
            return self.step_halves(set, actions);
        }
        with_corners!(self.rules.layout(self.players).corners(), CORNERS => {
            dispatch!(set.level(), simd => self.step_corners::<_, CORNERS>(simd, actions))
        })
    }

    #[cfg(feature = "threads")]
    fn step_halves(mut self, set: InstructionSet, actions: &[u8]) {
        let front = self.split_off_front();
        let (front_actions, actions) = actions.split_at(front.blocks.len() * LANES);
        rayon::join(|| front.step(set, front_actions), || self.step(set, actions));
    }

    fn step_corners<S: Simd, const CORNERS: usize>(mut self, simd: S, actions: &[u8]) {
        specialised!(self.rules, CORNERS, if Vector::<S>::IS_CURRENT, rules => {
            self.step_under::<S, CORNERS>(simd, rules, actions)
        })
    }

    #[inline(never)]
    fn step_under<S: Simd, const CORNERS: usize>(&mut self, simd: S, rules: impl KnownRules, actions: &[u8]) {
        simd.vectorize(
            #[inline(always)]
            || self.step_blocks::<S, CORNERS>(simd, rules, actions),
        );
    }

    /// Brings the masks and observations of `blocks` up to date with their games.
    pub(super) fn refresh(mut self, set: InstructionSet, blocks: std::ops::Range<usize>) {
        for index in blocks {
            with_corners!(self.rules.layout(self.players).corners(), CORNERS => {
                dispatch!(set.level(), simd => self.publish::<_, CORNERS>(simd, self.rules, index))
            })
        }
    }

    #[cfg(feature = "threads")]
    fn split_off_front(&mut self) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], blocks: usize) -> &'a mut [T] {
            let whole = std::mem::take(slice);
            let (front, back) = whole.split_at_mut(whole.len() / blocks * (blocks / 2));
            *slice = back;
            front
        }
        let blocks = self.blocks.len();
        Self {
            rules: self.rules,
            players: self.players,
            blocks: front(&mut self.blocks, blocks),
            sides: front(&mut self.sides, blocks),
            legal: front(&mut self.legal, blocks),
            ended: front(&mut self.ended, blocks),
            ledgers: front(&mut self.ledgers, blocks),
            masks: front(&mut self.masks, blocks),
            terminals: front(&mut self.terminals, blocks),
            rewards: front(&mut self.rewards, blocks),
            observations: front(&mut self.observations, blocks),
            final_observations: front(&mut self.final_observations, blocks),
        }
    }

    #[inline(always)]
    fn step_blocks<S: Simd, const CORNERS: usize>(&mut self, simd: S, rules: impl KnownRules, actions: &[u8]) {
        for index in 0..=self.blocks.len() {
            if index < self.blocks.len() {
                self.play::<S, CORNERS>(simd, rules, index, actions);
            }
            // A block behind, since reading rolls that were only just stored stalls the processor.
            if index > 0 {
                self.publish::<S, CORNERS>(simd, rules, index - 1);
            }
        }
    }

    #[inline(always)]
    fn play<S: Simd, const CORNERS: usize>(&mut self, simd: S, rules: impl KnownRules, index: usize, actions: &[u8]) {
        let mut spare = [0; LANES];
        let seats = self.players.count();
        for game in set_bits(std::mem::take(&mut self.ended[index])).map(|lane| index * LANES + lane) {
            self.terminals[game] = false;
            self.rewards[game * seats..][..seats].fill(0.0);
        }
        let (block, legal) = (&mut self.blocks[index], &self.legal[index]);
        let sides = &mut self.sides.as_chunks_mut::<CORNERS>().0[index];
        let actions = block_actions(actions, index, legal, &mut spare);
        let mut finished = 0;
        for first in (0..LANES).step_by(Kernel::<S>::WIDTH) {
            finished |= Kernel { simd, first, rules, players: self.players }.play(block, sides, legal, actions);
        }
        for lane in set_bits(finished) {
            self.finish::<CORNERS>(rules, index, lane);
        }
        self.blocks[index].roll_dice(rules.get());
    }

    #[inline(always)]
    fn publish<S: Simd, const CORNERS: usize>(&mut self, simd: S, rules: impl KnownRules, index: usize) {
        let (block, legal) = (&self.blocks[index], &mut self.legal[index]);
        let sides = &self.sides.as_chunks::<CORNERS>().0[index];
        for first in (0..LANES).step_by(Kernel::<S>::WIDTH) {
            Kernel { simd, first, rules, players: self.players }.find_legal(block, sides, legal);
        }
        kernel::write_masks(legal, &mut self.masks.as_chunks_mut().0[index]);
        if !self.observations.is_empty() {
            let len = rules.get().observation_len(self.players) * LANES;
            let rows = bytemuck::cast_slice_mut(&mut self.observations[index * len..][..len]);
            let cells =
                StateField::listed(rules.get()).flat_map(|field| &block.state[field.cell..][..field.width(CORNERS)]);
            let columns = std::iter::once(&block.roll).chain(cells);
            // With a length that it knows, the compiler copies a row in a few moves.
            match len / LANES - CORNERS * MAX_PIECES {
                2 => observe::<CORNERS, 2>(sides, columns, rows),
                3 => observe::<CORNERS, 3>(sides, columns, rows),
                _ => observe::<CORNERS, 0>(sides, columns, rows),
            }
        }
    }

    /// A side has just finished: the others play on, or the game pays out and the next one starts.
    #[inline(never)]
    fn finish<const CORNERS: usize>(&mut self, rules: impl KnownRules, index: usize, lane: usize) {
        let rules = rules.get();
        let players = self.players;
        let game = index * LANES + lane;
        let (block, ledger) = (&mut self.blocks[index], &mut self.ledgers[game]);
        let sides = &mut self.sides.as_chunks_mut::<CORNERS>().0[index];
        let mut position = block.read(sides, lane, rules, players);
        let finisher = position.turn();
        position.settle_finish();
        ledger.order.record(finisher, &position);
        if rules.play_on() && !position.is_over() {
            return block.write(sides, lane, &position);
        }
        self.ended[index] |= 1 << lane;
        self.terminals[game] = true;
        ledger.order.write_rewards(rules, &mut self.rewards[game * players.count()..][..players.count()]);
        if let Some(row) = self.final_observations.chunks_exact_mut(rules.observation_len(players)).nth(game) {
            position.write_observation(finisher, Roll::SIX, row);
        }
        let seed = ledger.seed.successor();
        *ledger = Ledger { seed, last_ender: finisher as u8, last_marks: position.marks, ..Ledger::default() };
        block.start(sides, lane, rules, players, ledger.seed);
    }
}

/// Writes a block's observations, one row a game: its steps, and then the `columns`. `COLUMNS` is their number, or 0.
#[inline(always)]
fn observe<'a, const CORNERS: usize, const COLUMNS: usize>(
    sides: &[Side; CORNERS],
    columns: impl Iterator<Item = &'a Bytes>,
    rows: &mut [u8],
) {
    let mut listed = [&Bytes::ZERO; 1 + StateField::CELLS];
    let found = listed.iter_mut().zip(columns).map(|(slot, column)| *slot = column).count();
    let count = if COLUMNS == 0 { found } else { COLUMNS };
    // Interleaving first lets the compiler move four bytes at a time in the strided part.
    let mut by_game = [[[0; MAX_PIECES]; LANES]; CORNERS];
    for (by_game, [a, b, c, d]) in by_game.iter_mut().zip(sides) {
        for (lane, steps) in by_game.iter_mut().enumerate() {
            *steps = [a.0[lane], b.0[lane], c.0[lane], d.0[lane]];
        }
    }
    for (lane, row) in (0..LANES).zip(rows.chunks_exact_mut(CORNERS * MAX_PIECES + count)) {
        let (steps, rest) = row.split_at_mut(CORNERS * MAX_PIECES);
        for (steps, side) in steps.as_chunks_mut().0.iter_mut().zip(&by_game) {
            *steps = side[lane];
        }
        for (cell, column) in rest.iter_mut().zip(listed) {
            *cell = column.0[lane];
        }
    }
}
