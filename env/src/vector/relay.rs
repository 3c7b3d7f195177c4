//! Playing many games on to their next choices, each after its own number of rolls.
//!
//! The lanes of one block take games from a queue. A game that stops hands its lane to the next, so the vector kernels
//! stay full, and only real choices leave them.

use super::block::{Block, Bytes, LANES, Side};
use super::kernel::Kernel;
use crate::bits::set_bits;
use crate::board::MAX_PIECES;
use crate::definition::Lanes;
use crate::{IllegalMove, InstructionSet, PieceSet, Players, Position, Roll, Rules, Slot, with_corners};
use fearless_simd::{dispatch, prelude::*};

/// For each set of movable pieces, its lowest, with the top bit set if there are several.
const FIRST_PIECE: [u8; 16] = [0, 0, 1, 128, 2, 128, 129, 128, 3, 128, 129, 128, 130, 128, 129, 128];

impl Slot {
    /// [`play_on`](Self::play_on) for many unfinished games of one kind, several times faster.
    ///
    /// Each game first plays the piece that `first_piece` gives it, if any. `choose` is asked only where two or more
    /// pieces can move, and `None` leaves that game at that roll. Until then, the slot in a game is out of date.
    #[doc(hidden)]
    #[inline]
    pub fn play_on_together<G: AsMut<Self>>(
        games: &mut [G],
        first_piece: impl FnMut(&mut G) -> Option<usize>,
        choose: impl FnMut(&mut G, &Position, Roll, PieceSet) -> Option<usize>,
    ) -> Result<(), IllegalMove> {
        let Some(position) = games.first_mut().map(|game| game.as_mut().position) else { return Ok(()) };
        with_corners!(position.layout().corners(), CORNERS => {
            Relay::<CORNERS>::new(&position).run(games, first_piece, choose)
        })
    }
}

struct Relay<const CORNERS: usize> {
    rules: Rules,
    players: Players,
    block: Block,
    sides: [Side; CORNERS],
    legal: Bytes,
    actions: Bytes,
}

impl<const CORNERS: usize> Relay<CORNERS> {
    fn new(like: &Position) -> Self {
        let sides = [[Bytes::ZERO; MAX_PIECES]; CORNERS];
        Self {
            rules: like.rules,
            players: like.players(),
            block: Block::EMPTY,
            sides,
            legal: Bytes::ZERO,
            actions: Bytes::ZERO,
        }
    }

    /// A lane without a game plays on with whatever bytes it has, which no kernel minds.
    #[inline]
    fn run<G: AsMut<Slot>>(
        &mut self,
        games: &mut [G],
        mut first_piece: impl FnMut(&mut G) -> Option<usize>,
        mut choose: impl FnMut(&mut G, &Position, Roll, PieceSet) -> Option<usize>,
    ) -> Result<(), IllegalMove> {
        let mut queue = 0..games.len();
        let mut game_in = [0; LANES];
        let mut given = [0; LANES];
        let mut busy = 0u64;
        while busy != 0 || !queue.is_empty() {
            let mut decided = 0;
            for (lane, game) in set_bits(!busy).zip(&mut queue) {
                self.put(lane, games[game].as_mut());
                let piece = first_piece(&mut games[game]);
                game_in[lane] = game;
                given[lane] = piece.unwrap_or(0);
                decided |= u64::from(piece.is_some()) << lane;
                busy |= 1 << lane;
            }
            let has_choice = self.find_legal();
            for lane in set_bits(decided) {
                self.set_action(lane, given[lane])?;
            }
            for lane in set_bits(has_choice & busy & !decided) {
                let game = &mut games[game_in[lane]];
                let position = self.position(lane);
                if let Some(piece) = choose(game, &position, self.block.roll(lane), PieceSet(self.legal.0[lane])) {
                    self.set_action(lane, piece)?;
                } else {
                    self.take(lane, position, game.as_mut());
                    busy ^= 1 << lane;
                }
            }
            for lane in set_bits(self.play() & busy) {
                let has_ended = self.finish(lane, games[game_in[lane]].as_mut());
                busy ^= u64::from(has_ended) << lane;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn position(&self, lane: usize) -> Position {
        self.block.read(&self.sides, lane, self.rules, self.players)
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, slot: &Slot) {
        self.block.write(&mut self.sides, lane, &slot.position);
        self.block.roll.0[lane] = slot.roll.get();
        self.block.dice[lane] = slot.die;
    }

    #[inline(always)]
    fn take(&self, lane: usize, position: Position, slot: &mut Slot) {
        slot.position = position;
        slot.roll = self.block.roll(lane);
        slot.die = self.block.dice[lane];
    }

    #[inline(always)]
    fn set_action(&mut self, lane: usize, piece: usize) -> Result<(), IllegalMove> {
        let movable = PieceSet(self.legal.0[lane]);
        self.actions.0[lane] = piece as u8;
        let roll = self.block.roll(lane);
        if movable.contains(piece) { Ok(()) } else { Err(IllegalMove::CannotMove { piece, roll, movable }) }
    }

    /// A side has just finished. Returns whether that ends the game.
    fn finish(&mut self, lane: usize, slot: &mut Slot) -> bool {
        let mut position = self.position(lane);
        let finisher = position.turn();
        position.settle_finish();
        slot.order.record(finisher, &position);
        self.block.write(&mut self.sides, lane, &position);
        self.take(lane, position, slot);
        position.is_over()
    }

    /// Makes each lane's action its first legal piece. Returns a bit for each lane that has another.
    fn find_legal(&mut self) -> u64 {
        dispatch!(InstructionSet::best().level(), simd => self.find_legal_with(simd))
    }

    #[inline(always)]
    fn find_legal_with<S: Simd>(&mut self, simd: S) -> u64 {
        let mut has_choice = 0;
        for first in (0..LANES).step_by(Kernel::<S>::WIDTH) {
            let kernel = Kernel { simd, first, rules: self.rules, players: self.players };
            kernel.find_legal(&self.block, &self.sides, &mut self.legal);
            let pieces = kernel.load(&self.legal.0).look_up(FIRST_PIECE).bytes;
            kernel.store(pieces & 3, &mut self.actions);
            has_choice |= pieces.simd_gt(3).to_bitmask() << first;
        }
        has_choice
    }

    /// Plays every lane's action and rolls again. Returns a bit for each lane whose mover has won.
    fn play(&mut self) -> u64 {
        dispatch!(InstructionSet::best().level(), simd => self.play_with(simd))
    }

    #[inline(always)]
    fn play_with<S: Simd>(&mut self, simd: S) -> u64 {
        let mut has_won = 0;
        for first in (0..LANES).step_by(Kernel::<S>::WIDTH) {
            let kernel = Kernel { simd, first, rules: self.rules, players: self.players };
            has_won |= kernel.play(&mut self.block, &mut self.sides, &self.legal, &self.actions.0);
        }
        self.block.roll_dice(self.rules);
        has_won
    }
}
