//! What makes one move better than another.

use ludo_agents::{MOST_REASONS, Reason, ReasonKind};
use std::ffi::c_char;

/// The most reasons that a move has.
pub const LUDO_MOST_REASONS: usize = 3;
const _: () = assert!(LUDO_MOST_REASONS == MOST_REASONS);

/// What a reason counts, in the position after a move. "Own" pieces are those of the side that moves.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum LudoReasonKind {
    /// The reason is not in use, or is of a kind that this list lacks.
    Other = 0,
    /// 1 if the side has finished.
    Finish = 1,
    /// The squares that captured pieces had come, their start squares included.
    Capture = 2,
    /// 1 if the piece has rebounded to its yard.
    Rebound = 3,
    /// The chance that one own piece is hit.
    Danger = 4,
    /// 1 if the mover rolls again, or has a bonus to play.
    ExtraRoll = 5,
    /// The own pieces that are out of the yard.
    Entry = 6,
    /// The own pieces that are home.
    Home = 7,
    /// The own pieces that have left the ring for their column or home.
    Column = 8,
    /// 1 if one own piece stands where a lone enemy cannot capture it.
    Shelter = 9,
    /// The enemies that are at most twelve squares behind one own piece, if it can be captured where it stands.
    Chasers = 10,
    /// The own pieces that stand in blocks on the ring.
    Block = 11,
    /// The chance that the mover can capture in its next turn.
    Threat = 12,
    /// The enemy pieces on the ring that are at most twelve squares ahead of an own piece, and on its way.
    Targets = 13,
    /// The squares that the piece gains, which differ by jumps and bounces.
    Ground = 14,
    /// The faces of the die that some own piece could play.
    Faces = 15,
    /// 1 if the move spends the roll on a piece that had already left the ring.
    SpareRoll = 16,
    /// The step from which the piece moves, where the further of the two pieces is being chased.
    Lead = 17,
    /// The same, where it is not. The lower step is then the better.
    Rear = 18,
}

/// One way in which a move differs from the one that it is compared with.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LudoReason {
    /// What is counted.
    pub kind: LudoReasonKind,
    /// The piece of the moving side that it is about, or -1.
    pub piece: i32,
    /// The count after this move.
    pub value: f32,
    /// The count after the other move.
    pub other_value: f32,
    /// The same in English, going on from "This move". It is ASCII, and ends in a zero byte.
    pub words: [c_char; 128],
}

impl Default for LudoReason {
    fn default() -> Self {
        Self { kind: LudoReasonKind::Other, piece: -1, value: 0.0, other_value: 0.0, words: [0; _] }
    }
}

impl From<&Reason> for LudoReason {
    fn from(reason: &Reason) -> Self {
        let mut words = Self::default().words;
        let room = words.len() - 1;
        for (slot, byte) in words[..room].iter_mut().zip(reason.words.bytes()) {
            *slot = byte as c_char;
        }
        Self {
            kind: reason.kind.into(),
            piece: reason.piece.map_or(-1, |piece| piece as i32),
            value: reason.value,
            other_value: reason.other_value,
            words,
        }
    }
}

impl From<ReasonKind> for LudoReasonKind {
    fn from(kind: ReasonKind) -> Self {
        match kind {
            ReasonKind::Finish => Self::Finish,
            ReasonKind::Capture => Self::Capture,
            ReasonKind::Rebound => Self::Rebound,
            ReasonKind::Danger => Self::Danger,
            ReasonKind::ExtraRoll => Self::ExtraRoll,
            ReasonKind::Entry => Self::Entry,
            ReasonKind::Home => Self::Home,
            ReasonKind::Column => Self::Column,
            ReasonKind::Shelter => Self::Shelter,
            ReasonKind::Chasers => Self::Chasers,
            ReasonKind::Block => Self::Block,
            ReasonKind::Threat => Self::Threat,
            ReasonKind::Targets => Self::Targets,
            ReasonKind::Ground => Self::Ground,
            ReasonKind::Faces => Self::Faces,
            ReasonKind::SpareRoll => Self::SpareRoll,
            ReasonKind::Lead => Self::Lead,
            ReasonKind::Rear => Self::Rear,
            _ => Self::Other,
        }
    }
}
