//! Every fact as a small number, so that a table can stand for a group's function.
//!
//! A code has a low byte under [`LOWS`] and a high byte under [`HIGHS`]. Code 0 is no fact. The encoders and the
//! ONNX graph work out these codes; the functions here read them back.

use crate::facts::{Extent, Pair, REACH, Side, Stack, Threat};
use crate::{Group, Reads};
use ludo_env::board::{FEWEST_ARMS, MAX_PIECES, MAX_SEATS, YARD};
use ludo_env::{Players, Position};

/// The values of the low byte.
pub const LOWS: usize = 256;
/// The values of the high byte.
pub const HIGHS: usize = 64;
/// The codes of one [`Kind`], each at `high × LOWS + low`.
pub const CODES: usize = LOWS * HIGHS;

/// In the low byte of a pair or a threat: the stack in front is a block.
pub const IS_BLOCK: u8 = 128;
/// In the low byte of a side.
pub const IS_SECOND_ADJACENT: u8 = 64;
/// In the high byte of a threat.
pub const IS_CUT_OFF: u8 = 16;
/// In the high byte of a threat.
pub const ATTACKER_IS_BLOCK: u8 = 32;

/// The two bytes of 64 codes.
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

/// A slot for each fact that a position may have. [`first_slot`] says which is where.
pub(crate) type Codes = [Slots; WORDS];

/// The most [`Slots`] that a game needs.
pub(crate) const WORDS: usize = words(MAX_SEATS);

pub(crate) const NO_FACTS: Codes = [Slots { low: [0; 64], high: [0; 64] }; WORDS];

/// The [`Slots`] that a game of so many `corners` needs.
pub(crate) const fn words(corners: usize) -> usize {
    first_slot(corners, corners, 0, 0).div_ceil(64)
}

/// Where the four slots of `corner`'s pieces begin in one block. A block has four for each corner, and blocks come in fours.
///
/// With `ahead` 0 they are the stacks, the sides and two blocks of pairs. Otherwise they are the threats to the side so many
/// corners on, with a block for each of the victim's pieces. With up to four corners, each `ahead` is one word.
#[inline(always)]
pub(crate) const fn first_slot(corners: usize, ahead: usize, block: usize, corner: usize) -> usize {
    let room = if corners > FEWEST_ARMS { MAX_SEATS } else { FEWEST_ARMS };
    ((ahead * MAX_PIECES + block) * room + corner) * MAX_PIECES
}

/// What four slots in a row hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// The place of their kind in [`Kind::ALL`].
    pub kind: u8,
    /// The side that they are facts about.
    pub corner: u8,
}

/// By the word of [`Codes`], and then by each four of its slots.
pub(crate) type Sections = [[Section; 16]; WORDS];

/// The sides sit so many `arms_apart`.
const fn sections(corners: usize, arms_apart: usize) -> Sections {
    let arms = if corners > FEWEST_ARMS { corners } else { FEWEST_ARMS };
    let mut sections = [[Section { kind: 0, corner: 0 }; 16]; WORDS];
    let mut index = 0;
    while index < corners * MAX_PIECES * corners {
        let (ahead, block, corner) = (index / corners / MAX_PIECES, index / corners % MAX_PIECES, index % corners);
        let victim = (corner + ahead) % corners;
        let kind = if ahead == 0 { [0, 1, 2, 2][block] } else { 2 + (arms + victim - corner) * arms_apart % arms };
        let slot = first_slot(corners, ahead, block, corner);
        sections[slot / 64][slot % 64 / 4] = Section { kind: kind as u8, corner: victim as u8 };
        index += 1;
    }
    sections
}

#[inline(always)]
pub(crate) fn sections_of(position: &Position) -> &'static Sections {
    match (position.players(), position.rules().adjacent()) {
        (Players::TWO, false) => &const { sections(2, 2) },
        (Players::TWO, true) => &const { sections(2, 1) },
        (Players::FIVE, _) => &const { sections(5, 1) },
        (Players::SIX, _) => &const { sections(6, 1) },
        _ => &const { sections(4, 1) },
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
    /// As for a pair, with two more flags in the high byte. The victim starts this many arms after the attacker.
    Threat(usize),
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 8] = {
        use Kind::{Pair, Side, Stack, Threat};
        [Stack, Side, Pair, Threat(1), Threat(2), Threat(3), Threat(4), Threat(5)]
    };

    /// The first of those, which the board of `players` has.
    pub fn all_for(players: Players) -> &'static [Self] {
        &Self::ALL[..2 + players.arms()]
    }

    /// Its codes are all below this.
    pub fn codes(self) -> usize {
        match self {
            Self::Stack => LOWS * 4 * 7,
            Self::Pair => LOWS * REACH,
            Self::Side | Self::Threat(_) => CODES,
        }
    }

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

    /// The input of `group` that `code` turns on, if the code is a fact that can arise where an `arm` has so many
    /// squares of the ring.
    pub fn input(self, group: &Group, extent: Extent, arm: i8, code: usize) -> Option<usize> {
        let (low, high) = bytes(code);
        match (self, &group.reads) {
            (Self::Stack, Reads::Stack(input)) => input(stack_of(extent, code)?),
            (Self::Side, Reads::Side(input)) => input(side(low, high)?),
            (Self::Pair, Reads::Pair(input)) => input(pair(extent, low, high)?),
            (Self::Threat(arms), Reads::Threat(input)) => input(threat(extent, low, high, arm, arms)?),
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
pub fn stack_of(extent: Extent, code: usize) -> Option<Stack> {
    let (low, high) = bytes(code);
    let step = i8::try_from(low).ok()? - 2;
    let stack = Stack { extent, step, pieces: usize::from(high % 4) + 1, hitting_faces: usize::from(high / 4) };
    let most_faces = if (0..=extent.last_track_step()).contains(&step) { 6 } else { 0 };
    ((YARD..=extent.home).contains(&step) && stack.hitting_faces <= most_faces).then_some(stack)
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
    (faces_fit && tries <= 2 && low < 2 * IS_SECOND_ADJACENT).then_some(side)
}

fn pair(extent: Extent, low: u8, high: u8) -> Option<Pair> {
    let step = (low % IS_BLOCK) as i8 - 1;
    let pair = Pair { extent, step, is_block: low >= IS_BLOCK, distance: usize::from(high) + 1 };
    (pair.distance <= REACH && (pair.distance as i8..extent.home).contains(&step)).then_some(pair)
}

/// The victim starts so many `arms` after the attacker.
fn threat(extent: Extent, low: u8, high: u8, arm: i8, arms: usize) -> Option<Threat> {
    let players = extent.players;
    let ring = players.arms() * arm as usize;
    let on_track = |step: &usize| *step < ring && *step <= extent.last_track_step() as usize;
    let step = usize::from(low % IS_BLOCK).checked_sub(1).filter(on_track)?;
    let met_at = Some((step + arms * arm as usize) % ring).filter(on_track)?;
    let distance = usize::from(high % IS_CUT_OFF) + 1;
    let threat = Threat {
        extent,
        step: step as i8,
        is_block: low >= IS_BLOCK,
        distance,
        enemy: if players == Players::TWO { 0 } else { players.arms() - 1 - arms },
        attacker_step: met_at as i8 - distance as i8,
        attacker_is_block: high & ATTACKER_IS_BLOCK != 0,
        is_cut_off: high & IS_CUT_OFF != 0,
    };
    (threat.attacker_step >= YARD && distance <= REACH).then_some(threat)
}
