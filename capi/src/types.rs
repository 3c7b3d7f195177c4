//! The plain structs that cross the boundary. Every field is a byte, so any bits are safe to read and check.

use crate::status::{Failure, present};
use ludo_env::{OptionValues, Players, Position, RuleOption, Rules, StateField};

/// What each try adds to a position's `sixes`.
pub const LUDO_TRY: u8 = 16;

/// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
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
    /// The setting of each further option, a byte for each; all zero is classic. ludo_rules_get finds one by its name.
    pub further: [u8; 23],
}

/// A position, before the side to move rolls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LudoPosition {
    /// The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
    /// On the German board the track is 0 to 39 and the goal 40 to 43. Steps below -1 lie behind the start.
    pub pieces: [[i8; 4]; 4],
    /// 2 to 4.
    pub players: u8,
    /// The seat to roll; once the game is over, the seat that ended it.
    pub turn: u8,
    /// The mover's sixes in a row; 0 without third_six_lost. Under three_tries, plus LUDO_TRY for each try used.
    pub sixes: u8,
    /// 1 once the game has ended. Written by the library, never read.
    pub over: u8,
    /// What else the rules have a position remember. Use ludo_position_get and ludo_position_set.
    pub state: [u8; 4],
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
        let mut rules = Rules::CLASSIC;
        for (option, &number) in RuleOption::ALL.iter().zip(settings) {
            let number = if option.values == OptionValues::Switch { number.min(1) } else { number };
            rules = option.set(rules, number.into())?;
        }
        if settings[RuleOption::ALL.len()..].iter().any(|&spare| spare != 0) {
            return Err(Failure::bad_argument("the bytes of further that hold no option are 0"));
        }
        rules.check_options()?;
        Ok(rules)
    }
}

impl From<Rules> for LudoRules {
    fn from(rules: Rules) -> Self {
        let settings: [u8; size_of::<Self>()] =
            std::array::from_fn(|index| RuleOption::ALL.get(index).map_or(0, |option| option.of(rules)));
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
        let value =
            |field: &StateField, seat| (field.shift < 8 || field.is_kept(rules)).then(|| given.get(field, seat).into());
        Ok(Position::from_parts(rules, &sides[..seats], given.turn.into(), value)?)
    }

    /// `sixes` is the lowest byte of the [packed state](Position::packed_state), and `state` has the others.
    fn packed_state(&self) -> u64 {
        u64::from(u32::from_le_bytes(self.state)) << 8 | u64::from(self.sixes)
    }

    fn with_packed_state(self, packed: u64) -> Self {
        Self { sixes: packed as u8, state: ((packed >> 8) as u32).to_le_bytes(), ..self }
    }

    pub(crate) fn get(&self, field: &StateField, seat: usize) -> u8 {
        (self.packed_state() >> field.shift_for(seat)) as u8 & field.mask()
    }

    #[cfg(feature = "game")]
    pub(crate) fn set(&mut self, field: &StateField, seat: usize, value: u8) {
        let change = u64::from(self.get(field, seat) ^ value) << field.shift_for(seat);
        *self = self.with_packed_state(self.packed_state() ^ change);
    }
}

impl From<Position> for LudoPosition {
    fn from(position: Position) -> Self {
        let written = Self {
            pieces: *position.steps(),
            players: position.players().into(),
            turn: position.turn() as u8,
            over: position.is_over().into(),
            ..Self::default()
        };
        written.with_packed_state(position.packed_state().into())
    }
}
