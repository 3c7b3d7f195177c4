//! The rules and the die.

use crate::status::{Failure, c_text, guarded};
use crate::{LudoMove, LudoMoves, LudoPosition, LudoRules, LudoStatus};
use ludo_env::{Die, PieceSet, Players, Position, Roll, Rules};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Reads a preset's name, such as "classic" or "german", a JSON object of options, or the text of a TOML file of
/// rules or of training settings.
///
/// # Safety
/// `text` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_rules_parse(
    text: *const c_char,
    rules: Option<&mut MaybeUninit<LudoRules>>,
) -> LudoStatus {
    guarded(rules, || {
        // SAFETY: the caller vouches for the string.
        let text = unsafe { c_text(text, "the text") }?.trim_start_matches('\u{feff}').trim();
        let rules: Rules = match text {
            _ if text.starts_with(['{', '"']) => serde_json::from_str(text)?,
            _ if text.contains('=') => from_toml(text)?,
            _ => text.parse()?,
        };
        Ok(rules.into())
    })
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn from_toml(text: &str) -> Result<Rules, Failure> {
    ludo_env::typed_toml::rules(text).map_err(Failure::bad_argument)
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
fn from_toml(_: &str) -> Result<Rules, Failure> {
    Err(Failure::bad_argument("TOML is not read here; give the options as an object, or take an evaluator's rules"))
}

/// Roll `number` of the game `seed`, counted from 0. A bonus is no roll of the die, and has no number. A seed is below 2^53.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_roll(seed: u64, number: u64, roll: Option<&mut MaybeUninit<i32>>) -> LudoStatus {
    guarded(roll, || Ok(Die::at(seed.try_into()?, number).roll().get().into()))
}

/// The first position of the game `seed`, with the turn on the side that won the roll-off.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_start(
    rules: Option<&LudoRules>,
    players: i32,
    seed: u64,
    position: Option<&mut MaybeUninit<LudoPosition>>,
) -> LudoStatus {
    guarded(position, || {
        let players = Players::try_from(i64::from(players))?;
        let rules = LudoRules::read(rules)?;
        rules.check(players)?;
        Ok(Position::start(rules, players, Die::starter(seed.try_into()?, players)).into())
    })
}

/// Every legal move with `roll`. A game that is over has none, and passes to itself.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_moves(
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    moves: Option<&mut MaybeUninit<LudoMoves>>,
) -> LudoStatus {
    guarded(moves, || {
        let position = LudoPosition::read(rules, position)?;
        let roll = position.roll(roll.into())?;
        Ok(LudoMoves::of(&position, roll))
    })
}

impl LudoMoves {
    pub(crate) fn of(position: &Position, roll: Roll) -> Self {
        let options = position.options();
        let mut found = LudoMoves {
            count: options.movable(roll).len() as u8,
            pass: options.pass(roll).unwrap_or(*position).into(),
            ..LudoMoves::default()
        };
        for (slot, played) in found.moves.iter_mut().zip(options.moves(roll)) {
            *slot = LudoMove {
                position: played.position.into(),
                piece: played.piece as u8,
                captured: played.captured.map(PieceSet::bits),
            };
        }
        found
    }
}
