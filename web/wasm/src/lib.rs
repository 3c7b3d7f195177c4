//! The WebAssembly module: the C library's functions, and the few more that JavaScript needs.
#![allow(unsafe_code, reason = "a foreign interface needs unmangled names and reads foreign buffers")]

mod advice;

use ludo_agents::{GameChoice, shipped};
use ludo_c::{Failure, LudoPosition, LudoRules, LudoStatus, guarded};
use ludo_env::board::{MAX_PIECES, YARD};
use ludo_env::render::{self, Grid, Mark, Point};
use ludo_env::{Players, Record, RuleOption, Rules, StateField};
use serde_json::{json, to_string};
use std::cell::RefCell;
use std::mem::MaybeUninit;

thread_local! {
    /// Bytes on their way in or out: a file, a name, or an answer's text.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Room for the structs that calls take and fill. It is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_scratch(length: usize) -> *mut u64 {
    vec![0; length.div_ceil(8)].leak().as_mut_ptr()
}

/// Makes the shared buffer `length` zero bytes long, and returns where it is.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; length];
        buffer.as_mut_ptr()
    })
}

type Answer<'a> = Option<&'a mut MaybeUninit<*const u8>>;

/// Replaces the buffer's text with the JSON that `job` makes of it, and a zero byte.
fn answer(out: Answer, job: impl FnOnce(&str) -> Result<String, Failure>) -> LudoStatus {
    guarded(out, || {
        let text = job(String::from_utf8_lossy(&BUFFER.take()).trim_end_matches('\0'))?;
        BUFFER.set(format!("{text}\0").into_bytes());
        Ok(BUFFER.with_borrow(|buffer| buffer.as_ptr()))
    })
}

/// Every option of `rules`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_rules_json(rules: Option<&LudoRules>, out: Answer) -> LudoStatus {
    answer(out, |_| Ok(to_string(&LudoRules::read(rules)?)?))
}

/// Every field of a position's state.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_state_fields(out: Answer) -> LudoStatus {
    answer(out, |_| Ok(to_string(StateField::ALL)?))
}

/// A bit for each of them that a position under `rules` is written with.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_listed_fields(rules: Option<&LudoRules>) -> u32 {
    let rules = LudoRules::read(rules).unwrap_or_default();
    StateField::ALL.iter().zip(0..).map(|(field, bit)| u32::from(field.is_listed(rules)) << bit).sum()
}

/// The name of the shipped network that plays a game, or null.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_nearest_network(rules: Option<&LudoRules>, players: i32, out: Answer) -> LudoStatus {
    answer(out, |_| Ok(to_string(&shipped::for_game(LudoRules::read(rules)?, Players::try_from(i64::from(players))?))?))
}

/// The player count of a game under `rules`, where nobody has asked for one.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_usual_players(rules: Option<&LudoRules>, players: Option<&mut MaybeUninit<i32>>) -> LudoStatus {
    guarded(players, || Ok(GameChoice::asked(Some(LudoRules::read(rules)?), None).decide()?.1.count() as i32))
}

/// The list of rule options, and the presets' names and meanings.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_rule_choices(out: Answer) -> LudoStatus {
    answer(out, |_| {
        let options = to_string(RuleOption::ALL)?;
        let presets = to_string(&Rules::preset_names())?;
        let meanings = to_string(&Rules::PRESET_MEANINGS.to_vec())?;
        Ok(format!(r#"{{"options":{options},"presets":{presets},"preset_meanings":{meanings}}}"#))
    })
}

/// Why no piece can play `roll`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_why_pass(
    rules: Option<&LudoRules>,
    position: Option<&LudoPosition>,
    roll: i32,
    out: Answer,
) -> LudoStatus {
    answer(out, |_| {
        let position = LudoPosition::read(rules, position)?;
        let roll = position.roll(roll.into())?;
        position.options().pass(roll)?;
        Ok(to_string(&render::describe_pass(&position, roll))?)
    })
}

/// For each arm its yard's cells and its path's, and what is special about the steps.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_layout(rules: Option<&LudoRules>, players: i32, out: Answer) -> LudoStatus {
    answer(out, |_| {
        let grid = Grid::of(LudoRules::read(rules)?, Players::try_from(i64::from(players))?);
        let squares = grid.squares;
        let cell = |(x, y): Point| [y - 0.5, x - 0.5];
        let by_arm = |list: &dyn Fn(usize) -> Vec<[f32; 2]>| Vec::from_iter((0..squares.arms).map(list));
        let cells =
            |arm, steps: &mut dyn Iterator<Item = i8>| steps.map(|step| cell(grid.point(arm, 0, step))).collect();
        let tilts = |arm| Vec::from_iter((0..=squares.last_step).map(|step| grid.tilt(arm, step).to_degrees().round()));
        let marked = |mark| Vec::from_iter((0..squares.ring).filter(|&step| Mark::on(&squares, step) == Some(mark)));
        Ok(to_string(&json!({
            "yards": by_arm(&|arm| (0..MAX_PIECES).map(|piece| cell(grid.point(arm, piece, YARD))).collect()),
            "paths": by_arm(&|arm| cells(arm, &mut (0..=squares.last_step))),
            "behindStarts": by_arm(&|arm| cells(arm, &mut (squares.first_step..YARD).rev())),
            "yardOutlines": by_arm(&|arm| grid.yard(arm).into_iter().map(cell).collect()),
            "yardRadius": grid.yard_circle(0).1,
            "tilts": Vec::from_iter((0..squares.arms).map(tilts)),
            "safeSteps": marked(Mark::Safe),
            "globeSteps": marked(Mark::Globe),
            "starSteps": marked(Mark::Star),
            "size": grid.size,
            "ring": squares.ring,
            "lastTrackStep": squares.last_track_step,
            "goal": squares.goal,
            "home": squares.home,
        }))?)
    })
}

/// The step of a piece on `square` of another program's ring.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_step_at(
    rules: Option<&LudoRules>,
    players: i32,
    square: i32,
    start_square: i32,
    are_reversed: i32,
    step: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(step, || {
        let squares = LudoRules::read(rules)?.squares(Players::try_from(i64::from(players))?);
        Ok(squares.step_at(square, start_square, are_reversed != 0)?.into())
    })
}

fn record_of(line: &str) -> Result<Record, Failure> {
    Record::from_line(line).map_err(|cause| Failure(LudoStatus::BadFile, cause.to_string()))
}

/// Checks the record's line in the buffer, and answers with it in full, as this release writes it.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_read_record(out: Answer) -> LudoStatus {
    answer(out, |line| Ok(record_of(line)?.to_line()))
}
