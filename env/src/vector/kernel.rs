//! Running the rules' definition on one vector of a block's games.
//!
//! Sides are stored from the mover's on, so every game in a vector runs the same instructions.

use super::block::{Block, Bytes, LANES, Side};
use crate::bits::spread_low_bits;
use crate::board::MAX_PIECES;
use crate::definition::{Games, Lanes, Vector};
use crate::rules::known::KnownRules;
use crate::{Players, Rules, StateField};
use fearless_simd::prelude::*;

/// The games `first..first + WIDTH` of a block.
#[derive(Clone, Copy)]
pub(super) struct Kernel<S: Simd, R = Rules> {
    pub simd: S,
    pub first: usize,
    pub rules: R,
    pub players: Players,
}

impl<S: Simd, R: KnownRules> Kernel<S, R> {
    pub(super) const WIDTH: usize = S::u8s::LEN;

    #[inline(always)]
    pub(super) fn load(self, bytes: &[u8; LANES]) -> Vector<S> {
        Vector::load(self.simd, &bytes[self.first..])
    }

    #[inline(always)]
    pub(super) fn store(self, vector: S::u8s, bytes: &mut Bytes) {
        vector.store_slice(&mut bytes.0[self.first..][..Self::WIDTH]);
    }

    #[inline(always)]
    fn games<const CORNERS: usize>(self, block: &Block, sides: &[Side; CORNERS]) -> Games<Vector<S>, CORNERS, R> {
        let mut games = Games::new(self.rules, self.load(&block.roll.0).splat(0));
        for ahead in 0..CORNERS {
            for piece in 0..MAX_PIECES {
                games.sides[ahead][piece] = self.load(&sides[ahead][piece].0);
            }
            for field in StateField::ALL {
                if ahead < field.width(CORNERS) && field.is_kept(self.rules.get()) {
                    games.state[field.cell + ahead] = self.load(&block.state[field.cell + ahead].0);
                }
            }
        }
        games
    }

    /// Finds the pieces that can play the roll on the board, a bit for each.
    #[inline(always)]
    pub(super) fn find_legal<const CORNERS: usize>(self, block: &Block, sides: &[Side; CORNERS], legal: &mut Bytes) {
        let movable = self.games(block, sides).movable(self.load(&block.roll.0), |_, _, _| {});
        let mut bits = S::u8s::splat(self.simd, 0);
        for piece in 0..MAX_PIECES {
            bits |= movable[piece].to_vector().cast_unsigned() & (1u8 << piece);
        }
        self.store(bits, legal);
    }

    /// Plays each game's action and hands on the turn.
    /// Returns a bit for each game whose mover has won; those keep their turn.
    #[inline(always)]
    pub(super) fn play<const CORNERS: usize>(
        self,
        block: &mut Block,
        sides: &mut [Side; CORNERS],
        legal: &Bytes,
        actions: &[u8; LANES],
    ) -> u64 {
        let mut games = self.games(block, sides);
        let effects = games.play(self.load(&block.roll.0), self.load(actions), self.load(&legal.0).is(0));
        self.clear_empty_corners(&mut games, block);
        self.hand_on(&mut games, effects.keeps_turn(), block);
        for ahead in 0..CORNERS {
            for piece in 0..MAX_PIECES {
                self.store(games.sides[ahead][piece].bytes, &mut sides[ahead][piece]);
            }
            for field in StateField::ALL {
                if ahead < field.width(CORNERS) && field.is_kept(self.rules.get()) {
                    self.store(games.state[field.cell + ahead].bytes, &mut block.state[field.cell + ahead]);
                }
            }
        }
        effects.has_won.to_bitmask() << self.first
    }

    /// The definition takes an empty corner for a side that has finished, but it has no state.
    #[inline(always)]
    fn clear_empty_corners<const CORNERS: usize>(self, games: &mut Games<Vector<S>, CORNERS, R>, block: &Block) {
        let field = StateField::CAME_SECOND;
        if CORNERS == 4 && field.is_kept(self.rules.get()) && self.players != Players::FOUR {
            let turn = self.load(&block.turn.0);
            for ahead in 1..CORNERS {
                let cell = &mut games.state[field.cell + ahead];
                let seat = turn.plus(ahead as u8);
                let is_empty = seat.at_least(self.players.into()) & !seat.at_least(CORNERS as u8);
                *cell = cell.replaced(is_empty, turn.splat(0));
            }
        }
    }

    /// Turns the sides so that the next one that still rolls comes first, except where the turn `stays`.
    #[inline(always)]
    fn hand_on<const CORNERS: usize>(
        self,
        games: &mut Games<Vector<S>, CORNERS, R>,
        stays: S::mask8s,
        block: &mut Block,
    ) {
        let mut turn = self.load(&block.turn.0);
        let mut by_one = !stays;
        // A turn by three corners is one by two and one by one.
        if CORNERS == 4 && (self.rules.get().play_on() || self.players != Players::FOUR) {
            let skips_next = games.has_finished(1) & !stays;
            by_one &= !skips_next | games.has_finished(2);
            games.turn_by(2, skips_next);
            turn = turn.replaced(skips_next, turn.plus(2));
        }
        games.turn_by(1, by_one);
        turn = turn.counting(by_one);
        if CORNERS > 4 && self.rules.get().play_on() {
            for _ in 2..CORNERS {
                let has_finished = games.has_finished(0) & !stays;
                games.turn_by(1, has_finished);
                turn = turn.counting(has_finished);
            }
        }
        self.store(turn.least(turn - turn.splat(CORNERS as u8)).bytes, &mut block.turn);
    }
}

/// A bit for each game whose action is not among its `legal` pieces, though it has some.
#[inline(always)]
pub(super) fn illegal<S: Simd>(simd: S, legal: &Bytes, actions: &[u8; LANES]) -> u64 {
    let bits = S::u8s::block_splat([1, 2, 4, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0].simd_into(simd));
    let mut illegal = 0;
    for first in (0..LANES).step_by(S::u8s::LEN) {
        let lanes = first..first + S::u8s::LEN;
        let legal = S::u8s::from_slice(simd, &legal.0[lanes.clone()]);
        let chosen = bits.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &actions[lanes]).min(4));
        illegal |= ((legal & chosen).simd_eq(0) & !legal.simd_eq(0)).to_bitmask() << first;
    }
    illegal
}

/// Spreads each game's legal bits into four booleans.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn write_masks(legal: &Bytes, masks: &mut [[bool; 4]; LANES]) {
    for (mask, bits) in masks.iter_mut().zip(legal.0) {
        // SAFETY: each byte is 0 or 1, the two valid patterns of a bool.
        *mask = unsafe { std::mem::transmute::<[u8; 4], [bool; 4]>(spread_low_bits(bits).to_le_bytes()) };
    }
}
