//! The plain structs that cross the boundary. Every field is a byte, so any bits are safe to read and check.

use crate::status::{Failure, present};
use ludo_env::{Players, Position, Rules, StateField};

/// What each try adds to a position's `sixes`.
pub const LUDO_TRY: u8 = 16;

/// The first cells of the state, the sixes and the tries, share the byte `sixes`.
const IN_SIXES: usize = 2;

/// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct LudoRules {
    /// 1 to 4 a side.
    pub pieces: u8,
    /// 0 none, 1 starts, 2 stars, 3 a list.
    pub safe_squares: u8,
    /// 0 wall, 1 passable, 2 rebound, 3 none, 4 shared, 5 barrier, 6 forbidden.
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
    /// The further options; all zero is classic. ludo_rules_get finds one by its name.
    pub further: [u8; 23],
}

/// A position, before the side to move rolls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoPosition {
    /// The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
    /// Other boards have other lengths. Steps below -1 lie behind the start.
    pub pieces: [[i8; 4]; 6],
    /// 2 to 6.
    pub players: u8,
    /// The seat to roll; once the game is over, the seat that ended it.
    pub turn: u8,
    /// The mover's sixes in a row, under rules that count them. Under three_tries, plus LUDO_TRY for each try used.
    pub sixes: u8,
    /// 1 once the game has ended. Written by the library, never read.
    pub over: u8,
    /// What else the rules have a position remember; all zero is as a game begins. Use ludo_position_get and
    /// ludo_position_set.
    pub state: [u8; 20],
}

/// A legal move.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoMove {
    /// The position after.
    pub position: LudoPosition,
    /// The piece that moves. In a team game it is the partner's, once the mover has finished.
    pub piece: u8,
    /// For each seat, a bit for each of its pieces that is captured.
    pub captured: [u8; 6],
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
    /// An evaluator's rules.
    pub rules: LudoRules,
    /// The only player count that an evaluator plays; 0 for a baseline, which plays any.
    pub players: u8,
    /// An evaluator's checksum or a baseline's version, ending in a zero byte.
    pub version: [std::ffi::c_char; 31],
}

impl LudoRules {
    /// The rules behind a caller's pointer.
    pub fn read(rules: Option<&Self>) -> Result<Rules, Failure> {
        let settings = bytemuck::bytes_of(present(rules, "the rules")?);
        let rules = Rules::CLASSIC.with_bytes(settings)?;
        if settings[Rules::BYTES..].iter().any(|&spare| spare != 0) {
            return Err(Failure::bad_argument("the bytes of further that hold no option are 0"));
        }
        rules.check_options()?;
        Ok(rules)
    }
}

impl From<Rules> for LudoRules {
    fn from(rules: Rules) -> Self {
        let mut settings = [0; size_of::<Self>()];
        settings[..Rules::BYTES].copy_from_slice(&rules.to_bytes());
        bytemuck::cast(settings)
    }
}

impl LudoPosition {
    /// The position behind a caller's pointers, if it can arise.
    pub fn read(rules: Option<&LudoRules>, position: Option<&Self>) -> Result<Position, Failure> {
        let rules = LudoRules::read(rules)?;
        let given = present(position, "the position")?;
        let steps = given.pieces.map(|side| side.map(i64::from));
        let sides = steps.each_ref().map(|side| &side[..rules.pieces()]);
        let seats = Players::try_from(i64::from(given.players))?.count();
        // A caller whose rules need no `state` may have left it as it was.
        let value = |field: &StateField, seat| {
            (field.cell < IN_SIXES || field.is_kept(rules)).then(|| given.get(field, seat).into())
        };
        Ok(Position::from_parts(rules, &sides[..seats], given.turn.into(), value)?)
    }

    /// The [number](ludo_env::Holds) of a field. A byte holds how far that is above the one with which a game begins.
    pub(crate) fn get(&self, field: &StateField, seat: usize) -> i32 {
        let byte = match cell_of(field, seat) {
            0 => self.sixes % LUDO_TRY,
            1 => self.sixes / LUDO_TRY,
            cell => self.state[cell - IN_SIXES],
        };
        i32::from(byte) + i32::from(field.first_number())
    }

    /// `number` must be one that the field can have.
    pub(crate) fn set(&mut self, field: &StateField, seat: usize, number: i8) {
        let byte = (number - field.first_number()) as u8;
        match cell_of(field, seat) {
            0 => self.sixes = self.sixes / LUDO_TRY * LUDO_TRY + byte,
            1 => self.sixes = self.sixes % LUDO_TRY + byte * LUDO_TRY,
            cell => self.state[cell - IN_SIXES] = byte,
        }
    }
}

fn cell_of(field: &StateField, seat: usize) -> usize {
    field.cell + if field.is_per_seat { seat } else { 0 }
}

impl From<Position> for LudoPosition {
    fn from(position: Position) -> Self {
        let mut written = Self {
            pieces: *position.steps(),
            players: position.players().into(),
            turn: position.turn() as u8,
            over: position.is_over().into(),
            ..Self::default()
        };
        for field in StateField::listed(position.rules()) {
            for seat in 0..field.width(position.players().count()) {
                written.set(field, seat, field.number_in(&position, seat));
            }
        }
        written
    }
}
