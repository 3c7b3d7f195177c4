//! The WebAssembly module: the C library's functions, and the few more that JavaScript needs.
#![allow(unsafe_code, reason = "a foreign interface needs unmangled names and reads foreign buffers")]

use ludo_agents::shipped;
use ludo_c::{Failure, LudoPosition, LudoRules, LudoStatus, guarded};
use ludo_env::board::{MAX_PIECES, MAX_SEATS, YARD};
use ludo_env::render::{self, Grid, Mark};
use ludo_env::{Game, Players, Record, Roll, RuleOption, Rules};
use serde_json::{Value, from_value, json};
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

/// Replaces the buffer's text with what `job` makes of it, as JSON that ends in a zero byte.
fn answer(out: Answer, job: impl FnOnce(&str) -> Result<Value, Failure>) -> LudoStatus {
    guarded(out, || {
        let text = job(String::from_utf8_lossy(&BUFFER.take()).trim_end_matches('\0'))?;
        BUFFER.set(format!("{text}\0").into_bytes());
        Ok(BUFFER.with_borrow(|buffer| buffer.as_ptr()))
    })
}

/// Every option of `rules`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_rules_json(rules: Option<&LudoRules>, out: Answer) -> LudoStatus {
    answer(out, |_| Ok(json!(LudoRules::read(rules)?)))
}

/// The name of the shipped network that plays a game.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_nearest_network(rules: Option<&LudoRules>, players: i32, out: Answer) -> LudoStatus {
    answer(out, |_| Ok(shipped::for_game(LudoRules::read(rules)?, Players::try_from(i64::from(players))?).into()))
}

/// The list of rule options, and the presets' names.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_rule_choices(out: Answer) -> LudoStatus {
    let presets = Vec::from_iter(Rules::ALL_PRESETS.iter().map(|(name, _)| *name));
    answer(out, |_| Ok(json!({"options": RuleOption::ALL, "presets": presets})))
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
        let (position, roll) = (LudoPosition::read(rules, position)?, Roll::try_from(i64::from(roll))?);
        position.options().pass(roll)?;
        Ok(render::describe_pass(&position, roll).into())
    })
}

/// For each corner its yard's cells and its path's, and what is special about the steps.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_layout(rules: Option<&LudoRules>, out: Answer) -> LudoStatus {
    answer(out, |_| {
        let rules = LudoRules::read(rules)?;
        let squares = rules.board().squares();
        let grid = Grid::of(rules.board());
        let yard = |corner| Vec::from_iter((0..MAX_PIECES).map(|piece| grid.cell(corner, piece, YARD)));
        let path = |corner| Vec::from_iter((0..=squares.last_step).map(|step| grid.cell(corner, 0, step)));
        let marked = |mark| Vec::from_iter((0..squares.ring).filter(|&step| Mark::on(rules, step) == Some(mark)));
        Ok(json!({
            "yards": Vec::from_iter((0..MAX_SEATS).map(yard)),
            "paths": Vec::from_iter((0..MAX_SEATS).map(path)),
            "safeSteps": marked(Mark::Safe),
            "globeSteps": marked(Mark::Globe),
            "starSteps": marked(Mark::Star),
            "size": grid.size,
            "ring": squares.ring,
            "lastTrackStep": squares.last_track_step,
            "goal": squares.goal,
        }))
    })
}

/// From `{rules, agents, seed, moves}` in the buffer to a record's line.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_write_record(out: Answer) -> LudoStatus {
    answer(out, |text| {
        let mut given: serde_json::Map<String, Value> = serde_json::from_str(text)?;
        let mut take = |key| given.remove(key).unwrap_or_default();
        let agents: Vec<String> = from_value(take("agents"))?;
        let rules: Rules = from_value(take("rules"))?;
        let players = Players::try_from(agents.len() as i64)?;
        rules.check(players)?;
        let mut game = Game::new(rules, players, from_value(take("seed"))?);
        from_value::<Vec<Option<usize>>>(take("moves"))?
            .into_iter()
            .try_for_each(|piece| game.play(piece).map(drop))?;
        Ok(Record::new(agents, game).to_line().into())
    })
}

/// From a record's line in the buffer, checked, to `{rules, agents, seed, moves}`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_read_record(out: Answer) -> LudoStatus {
    answer(out, |line| {
        let Record { agents, game, .. } = Record::from_line(line)?;
        Ok(
            json!({"rules": game.position().rules(), "agents": agents, "seed": game.seed(), "moves": Vec::from_iter(game.history())}),
        )
    })
}
