//! The plain structs that cross the boundary. Every field is a byte, so any bits are safe to read and check.

use crate::status::{Failure, LudoStatus, present};
use ludo_env::{Blocks, Players, Position, Rules, SafeSquares};

/// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoRules {
    /// 1 to 4 a side.
    pub pieces: u8,
    /// 0 none, 1 starts, 2 stars.
    pub safe_squares: u8,
    /// 0 wall, 1 passable, 2 rebound, 3 none.
    pub blocks: u8,
    /// A one also enters a piece.
    pub enter_on_one: u8,
    /// A side with no piece out enters on any roll.
    pub free_entry: u8,
    /// The third six in a row is not played.
    pub third_six_lost: u8,
    /// A capture gives another roll.
    pub capture_bonus: u8,
    /// Reaching home gives another roll.
    pub home_bonus: u8,
    /// The others play on for places.
    pub play_on: u8,
    /// Zero: room for later options.
    pub reserved: [u8; 7],
}

/// A position, before the side to move rolls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoPosition {
    /// The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
    pub pieces: [[i8; 4]; 4],
    /// 2 to 4.
    pub players: u8,
    /// The seat to roll; once the game is over, the seat that ended it.
    pub turn: u8,
    /// The mover's sixes in a row; 0 without third_six_lost.
    pub sixes: u8,
    /// 1 once the game has ended. Written by the library, never read.
    pub over: u8,
}

/// A legal move.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoMove {
    /// The position after.
    pub position: LudoPosition,
    /// The piece that moves.
    pub piece: u8,
    /// For each seat, a bit for each of its pieces that is captured.
    pub captured: [u8; 4],
}

/// What a roll allows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoMoves {
    /// How many of `moves` are in use.
    pub count: u8,
    /// By piece index.
    pub moves: [LudoMove; 4],
    /// If count is 0, the position after the roll passes.
    pub pass: LudoPosition,
}

/// What an agent was trained for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoAgentInfo {
    /// An evaluator's rules. It plays under others too, less well.
    pub rules: LudoRules,
    /// The only player count that an evaluator plays; 0 for a baseline, which plays any.
    pub players: u8,
    /// An evaluator's checksum or a baseline's version, ending in a zero byte.
    pub version: [std::ffi::c_char; 31],
}

impl LudoRules {
    /// The rules behind a caller's pointer.
    pub fn read(rules: Option<&Self>) -> Result<Rules, Failure> {
        let given = present(rules, "the rules")?;
        let wrong =
            || Failure(LudoStatus::BadArgument, "safe_squares is 0 to 2, blocks 0 to 3, and reserved all 0".to_owned());
        let (_, safe_squares) = SafeSquares::NAMES
            .get(usize::from(given.safe_squares))
            .filter(|_| given.reserved == [0; 7])
            .ok_or_else(wrong)?;
        let (_, blocks) = Blocks::NAMES.get(usize::from(given.blocks)).ok_or_else(wrong)?;
        Ok(Rules::CLASSIC
            .with_pieces(given.pieces.into())?
            .with_safe_squares(*safe_squares)
            .with_blocks(*blocks)
            .with_enter_on_one(given.enter_on_one != 0)
            .with_free_entry(given.free_entry != 0)
            .with_third_six_lost(given.third_six_lost != 0)
            .with_capture_bonus(given.capture_bonus != 0)
            .with_home_bonus(given.home_bonus != 0)
            .with_play_on(given.play_on != 0))
    }
}

impl From<Rules> for LudoRules {
    fn from(rules: Rules) -> Self {
        Self {
            pieces: rules.pieces() as u8,
            safe_squares: rules.safe_squares() as u8,
            blocks: rules.blocks() as u8,
            enter_on_one: rules.enter_on_one().into(),
            free_entry: rules.free_entry().into(),
            third_six_lost: rules.third_six_lost().into(),
            capture_bonus: rules.capture_bonus().into(),
            home_bonus: rules.home_bonus().into(),
            play_on: rules.play_on().into(),
            reserved: [0; 7],
        }
    }
}

impl LudoPosition {
    /// The position behind a caller's pointers, if it can arise.
    pub fn read(rules: Option<&LudoRules>, position: Option<&Self>) -> Result<Position, Failure> {
        let (rules, given) = (LudoRules::read(rules)?, present(position, "the position")?);
        let steps = given.pieces.map(|side| side.map(i64::from));
        let sides = steps.each_ref().map(|side| &side[..rules.pieces()]);
        let seats = Players::try_from(i64::from(given.players))?.count();
        Ok(Position::from_steps(rules, &sides[..seats], given.turn.into(), given.sixes.into())?)
    }
}

impl From<Position> for LudoPosition {
    fn from(position: Position) -> Self {
        let (players, turn) = (position.players().into(), position.turn() as u8);
        Self { pieces: *position.steps(), players, turn, sixes: position.sixes(), over: position.is_over().into() }
    }
}
