//! Every fact as a small number, so that a table can stand for a group's function.
//!
//! A code has a low byte under [`LOWS`] and a high byte under [`HIGHS`]. Code 0 is no fact. The encoders and the
//! ONNX graph work out these codes; the functions here read them back.

use crate::facts::{Pair, REACH, Side, Stack, Threat};
use crate::{Group, Reads};
use ludo_env::board::{HOME, YARD, on_track};
use ludo_env::{Players, Position, Squares};

/// The values of the low byte.
pub const LOWS: usize = 128;
/// The values of the high byte.
pub const HIGHS: usize = 64;
/// The codes of one [`Kind`], each at `high × LOWS + low`.
pub const CODES: usize = LOWS * HIGHS;

/// In the low byte of a pair or a threat: the stack in front is a block.
pub const IS_BLOCK: u8 = 64;
/// In the low byte of a side.
pub const IS_SECOND_ADJACENT: u8 = 64;
/// In the high byte of a threat.
pub const IS_CUT_OFF: u8 = 16;
/// In the high byte of a threat.
pub const ATTACKER_IS_BLOCK: u8 = 32;

/// The two bytes of 64 codes: four blocks of 16 slots, where slot `4 × corner + piece` of a block is that piece's.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Slots {
    pub low: [u8; 64],
    pub high: [u8; 64],
}

impl Slots {
    #[inline(always)]
    pub(crate) fn code(&self, slot: usize) -> usize {
        usize::from(self.high[slot]) * LOWS + usize::from(self.low[slot])
    }
}

/// A slot for each fact that a position may have.
///
/// The first 64 are the stacks, the sides and two blocks of pairs. The 64 at index `n` are the threats to the side `n`
/// corners on from each slot's piece, with a block for each of the victim's pieces.
pub(crate) type Codes = [Slots; 4];

pub(crate) const NO_FACTS: Codes = [Slots { low: [0; 64], high: [0; 64] }; 4];

/// For each word of [`Codes`] and each four of its slots, the place of their kind in [`Kind::ALL`].
pub(crate) type Sections = [[u8; 16]; 4];

/// `quarters` is from attacker to victim, for each word and for an attacker of even or odd corner.
const fn sections(quarters: [[u8; 2]; 3]) -> Sections {
    let mut sections = [[0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2]; 4];
    let mut index = 16;
    while index < 64 {
        sections[index / 16][index % 16] = 2 + quarters[index / 16 - 1][index % 2];
        index += 1;
    }
    sections
}

#[inline(always)]
pub(crate) fn sections_of(position: &Position) -> &'static Sections {
    match (position.players(), position.rules().adjacent()) {
        (Players::TWO, false) => &const { sections([[2, 2]; 3]) },
        (Players::TWO, true) => &const { sections([[1, 3]; 3]) },
        _ => &const { sections([[1, 1], [2, 2], [3, 3]]) },
    }
}

/// What a code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Low: `step + 2`. High: `pieces − 1 + 4 × hitting_faces`.
    Stack,
    /// Low: `1 + playable_faces + 8 × forced_faces`, and [`IS_SECOND_ADJACENT`].
    /// High: `opening_faces + 8 ×` [`roller`] if it is to roll.
    Side,
    /// Low: `step + 1`, and [`IS_BLOCK`]. High: `distance − 1`.
    Pair,
    /// As for a pair, with two more flags in the high byte. The victim starts this many quarters after the attacker.
    Threat(usize),
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] = [Self::Stack, Self::Side, Self::Pair, Self::Threat(1), Self::Threat(2), Self::Threat(3)];

    /// Whether `group` reads facts of this kind.
    pub fn is_read_by(self, group: &Group) -> bool {
        matches!(
            (self, &group.reads),
            (Self::Stack, Reads::Stack(_))
                | (Self::Side, Reads::Side(_))
                | (Self::Pair, Reads::Pair(_))
                | (Self::Threat(_), Reads::Threat(_))
        )
    }

    /// The input of `group` that `code` turns on, if the code is a fact that can arise.
    pub fn input(self, group: &Group, players: Players, squares: &Squares, code: usize) -> Option<usize> {
        let (low, high) = bytes(code);
        match (self, &group.reads) {
            (Self::Stack, Reads::Stack(input)) => input(stack_of(code)?),
            (Self::Side, Reads::Side(input)) => input(side(low, high)?),
            (Self::Pair, Reads::Pair(input)) => input(pair(low, high)?),
            (Self::Threat(quarters), Reads::Threat(input)) => input(threat(low, high, players, squares, quarters)?),
            _ => None,
        }
    }
}

/// 1 to 3 for the side to roll after 0 to 2 sixes, and 4 or 5 after 1 or 2 tries.
#[inline(always)]
pub const fn roller(sixes: u8, tries: u8) -> u8 {
    if tries == 0 { 1 + sixes } else { 3 + tries }
}

fn bytes(code: usize) -> (u8, u8) {
    ((code % LOWS) as u8, (code / LOWS) as u8)
}

/// The stack that `code` stands for.
pub fn stack_of(code: usize) -> Option<Stack> {
    let (low, high) = bytes(code);
    let stack = Stack { step: low as i8 - 2, pieces: usize::from(high % 4) + 1, hitting_faces: usize::from(high / 4) };
    let most_faces = if on_track(stack.step) { 6 } else { 0 };
    ((YARD..=HOME).contains(&stack.step) && stack.hitting_faces <= most_faces).then_some(stack)
}

fn side(low: u8, high: u8) -> Option<Side> {
    let faces = usize::from((low % IS_SECOND_ADJACENT).checked_sub(1)?);
    let tries = (high / 8).saturating_sub(3);
    let side = Side {
        to_roll: if tries > 0 { Some(0) } else { (high / 8).checked_sub(1) },
        tries,
        is_second_adjacent: low >= IS_SECOND_ADJACENT,
        playable_faces: faces % 8,
        forced_faces: faces / 8,
        opening_faces: usize::from(high % 8),
    };
    let faces_fit = (side.forced_faces.max(side.opening_faces)..=6).contains(&side.playable_faces);
    (faces_fit && tries <= 2).then_some(side)
}

fn pair(low: u8, high: u8) -> Option<Pair> {
    let pair = Pair { step: (low % IS_BLOCK) as i8 - 1, is_block: low >= IS_BLOCK, distance: usize::from(high) + 1 };
    (pair.distance <= REACH && (pair.distance as i8..HOME).contains(&pair.step)).then_some(pair)
}

fn threat(low: u8, high: u8, players: Players, squares: &Squares, quarters: usize) -> Option<Threat> {
    let step = (low % IS_BLOCK) as i8 - 1;
    let distance = usize::from(high % IS_CUT_OFF) + 1;
    let met_at = (step + quarters as i8 * (squares.ring / 4)) % squares.ring;
    let threat = Threat {
        step,
        is_block: low >= IS_BLOCK,
        distance,
        enemy: if players == Players::TWO { 0 } else { 3 - quarters },
        attacker_step: met_at - distance as i8,
        attacker_is_block: high & ATTACKER_IS_BLOCK != 0,
        is_cut_off: high & IS_CUT_OFF != 0,
    };
    let are_placed = squares.on_track(step) && squares.on_track(met_at) && threat.attacker_step >= YARD;
    (are_placed && distance <= REACH).then_some(threat)
}
