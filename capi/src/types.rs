//! The plain structs that cross the boundary. Every field is a byte, so any bits are safe to read and check.

use crate::status::{Failure, LudoStatus, present};
use ludo_env::{OptionValues, Players, Position, RuleOption, Rules};

/// What each try adds to a position's `sixes`.
pub const LUDO_TRY: u8 = 16;

/// The options that have a field of their own.
const NAMED_OPTIONS: usize = 9;

/// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoRules {
    /// 1 to 4 a side.
    pub pieces: u8,
    /// 0 none, 1 starts, 2 stars.
    pub safe_squares: u8,
    /// 0 wall, 1 passable, 2 rebound, 3 none, 4 shared.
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
    /// The later options; all zero is classic. Byte 0 is the board (0 ludo, 1 danish, 2 german), 1 is pieces_out and
    /// 2 is pieces_to_win. Byte 3 adds up bounce (1), three_tries (2), must_enter (4), adjacent (8) and teams (16).
    pub reserved: [u8; 7],
}

/// A position, before the side to move rolls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoPosition {
    /// The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
    /// On the German board the track is 0 to 39 and the goal 40 to 43.
    pub pieces: [[i8; 4]; 4],
    /// 2 to 4.
    pub players: u8,
    /// The seat to roll; once the game is over, the seat that ended it.
    pub turn: u8,
    /// The mover's sixes in a row; 0 without third_six_lost. Under three_tries, plus LUDO_TRY for each try used.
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
    /// The piece that moves. In a team game it is the partner's, once the mover has finished.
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

/// For each of the later options, its byte of `reserved`, and its bit there if it is a switch.
fn places() -> impl Iterator<Item = (&'static RuleOption, usize, Option<usize>)> {
    let later = RuleOption::ALL[NAMED_OPTIONS..].iter();
    let switches = later.clone().filter(|option| option.values == OptionValues::Switch);
    let others = later.filter(|option| option.values != OptionValues::Switch);
    others
        .enumerate()
        .map(|(byte, option)| (option, byte, None))
        .chain(switches.enumerate().map(|(bit, option)| (option, 3, Some(bit))))
}

impl LudoRules {
    /// The rules behind a caller's pointer.
    pub fn read(rules: Option<&Self>) -> Result<Rules, Failure> {
        let mut given = *present(rules, "the rules")?;
        let mut rules = Rules::CLASSIC;
        for (option, &mut number) in RuleOption::ALL.iter().zip(given.named()) {
            rules =
                option.set(rules, if option.values == OptionValues::Switch { number.min(1) } else { number }.into())?;
        }
        if given.reserved == [0; 7] {
            return Ok(rules);
        }
        for (option, byte, bit) in places() {
            rules =
                option.set(rules, bit.map_or(given.reserved[byte], |bit| given.reserved[byte] >> bit & 1).into())?;
        }
        if Self::from(rules).reserved != given.reserved {
            return Err(Failure(LudoStatus::BadArgument, "the bits of reserved that hold no option are 0".to_owned()));
        }
        rules.check_options()?;
        Ok(rules)
    }

    /// In the order of [`RuleOption::ALL`].
    fn named(&mut self) -> [&mut u8; NAMED_OPTIONS] {
        [
            &mut self.pieces,
            &mut self.safe_squares,
            &mut self.blocks,
            &mut self.enter_on_one,
            &mut self.free_entry,
            &mut self.third_six_lost,
            &mut self.capture_bonus,
            &mut self.home_bonus,
            &mut self.play_on,
        ]
    }
}

impl From<Rules> for LudoRules {
    fn from(rules: Rules) -> Self {
        let mut written = Self::default();
        RuleOption::ALL.iter().zip(written.named()).for_each(|(option, field)| *field = option.of(rules));
        places().for_each(|(option, byte, bit)| written.reserved[byte] |= option.of(rules) << bit.unwrap_or(0));
        written
    }
}

impl LudoPosition {
    /// The position behind a caller's pointers, if it can arise.
    pub fn read(rules: Option<&LudoRules>, position: Option<&Self>) -> Result<Position, Failure> {
        let (rules, given) = (LudoRules::read(rules)?, present(position, "the position")?);
        let steps = given.pieces.map(|side| side.map(i64::from));
        let sides = steps.each_ref().map(|side| &side[..rules.pieces()]);
        let seats = Players::try_from(i64::from(given.players))?.count();
        let tries = if rules.three_tries() { given.sixes / LUDO_TRY } else { 0 };
        let sixes = given.sixes - tries * LUDO_TRY;
        Ok(Position::from_steps(rules, &sides[..seats], given.turn.into(), sixes.into())?.with_tries(tries.into())?)
    }
}

impl From<Position> for LudoPosition {
    fn from(position: Position) -> Self {
        let (players, turn) = (position.players().into(), position.turn() as u8);
        let sixes = position.sixes() + LUDO_TRY * position.tries();
        Self { pieces: *position.steps(), players, turn, sixes, over: position.is_over().into() }
    }
}
