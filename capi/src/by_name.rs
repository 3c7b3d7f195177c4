//! A rule option or a part of a position's state, by the name that files give it.

use crate::status::{Failure, c_text, guarded, guarded_action, present};
use crate::{LudoPosition, LudoRules, LudoStatus};
use ludo_env::board::MAX_SEATS;
use ludo_env::{RuleOption, StateField, names};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// The setting of the option `name`, such as "teams": 0 or 1 for a switch, a count, or the number of a named setting.
///
/// # Safety
/// `name` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_rules_get(
    rules: Option<&LudoRules>,
    name: *const c_char,
    setting: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    // SAFETY: the caller vouches for the string.
    guarded(setting, || Ok(RuleOption::named(unsafe { c_text(name, "the name") }?)?.of(LudoRules::read(rules)?).into()))
}

/// What a position remembers under `name`: a number of the mover's, such as "tries" or "bonus", or one of `seat`, such as
/// "has_captured", which is 0 or 1. A piece or a seat that is null in JSON is -1.
///
/// # Safety
/// `name` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_position_get(
    position: Option<&LudoPosition>,
    name: *const c_char,
    seat: i32,
    value: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(value, || {
        // SAFETY: the caller vouches for the string.
        let field = field_named(unsafe { c_text(name, "the name") }?)?;
        Ok(present(position, "the position")?.get(field, checked_seat(seat)?))
    })
}

/// Changes it. The next call that takes the position checks that it can arise.
///
/// # Safety
/// `name` is null or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludo_position_set(
    position: Option<&mut LudoPosition>,
    name: *const c_char,
    seat: i32,
    value: i32,
) -> LudoStatus {
    guarded_action(|| {
        // SAFETY: the caller vouches for the string.
        let field = field_named(unsafe { c_text(name, "the name") }?)?;
        let value = within(field.first_number(), field.highest_number(), value, field.name)?;
        present(position, "the position")?.set(field, checked_seat(seat)?, value);
        Ok(())
    })
}

fn field_named(name: &str) -> Result<&'static StateField, Failure> {
    let fields = Vec::from_iter(StateField::ALL.iter().map(|field| (field.name, field)));
    Ok(names::lookup("part of a position", name, &fields)?)
}

fn checked_seat(seat: i32) -> Result<usize, Failure> {
    Ok(within(0, MAX_SEATS as i8 - 1, seat, "a seat")? as usize)
}

fn within(lowest: i8, highest: i8, number: i32, what: &str) -> Result<i8, Failure> {
    let checked = i8::try_from(number).ok().filter(|number| (lowest..=highest).contains(number));
    checked.ok_or_else(|| Failure::bad_argument(format!("{what} is {lowest} to {highest}, not {number}")))
}
