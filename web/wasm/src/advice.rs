//! An agent's answers under a `LudoSearch`. JavaScript has checked that no pointer is null.

use crate::{Answer, answer, record_of};
use ludo_c::{LudoAgent, LudoChances, LudoPosition, LudoRules, LudoSearch, LudoStatus, guarded};
use serde_json::{json, to_string};
use std::mem::MaybeUninit;

/// Lets time limits read JavaScript's clock.
#[cfg(target_family = "wasm")]
#[unsafe(no_mangle)]
pub extern "C" fn ludo_use_clock() {
    #[link(wasm_import_module = "clock")]
    // SAFETY: the package supplies `performance.now`, which takes nothing and cannot fail.
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
    }
    ludo_agents::set_clock(|| std::time::Duration::from_micros((1000.0 * milliseconds()) as u64));
}

/// As `ludo_game_choose`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_search_choose(
    agent: &mut LudoAgent,
    rules: &LudoRules,
    position: &LudoPosition,
    search: &LudoSearch,
    roll: i32,
    piece: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(piece, || {
        let position = LudoPosition::read(Some(rules), Some(position))?;
        agent.choose(&position, position.roll(roll.into())?, search)
    })
}

/// As `ludo_game_evaluate`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_search_evaluate(
    agent: &mut LudoAgent,
    rules: &LudoRules,
    position: &LudoPosition,
    search: &LudoSearch,
    by_seat: Option<&mut MaybeUninit<LudoChances>>,
) -> LudoStatus {
    guarded(by_seat, || agent.evaluate(&LudoPosition::read(Some(rules), Some(position))?, search))
}

/// The `moves` of the protocol's `explain`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_search_explain(
    agent: &mut LudoAgent,
    rules: &LudoRules,
    position: &LudoPosition,
    search: &LudoSearch,
    roll: i32,
    out: Answer,
) -> LudoStatus {
    answer(out, |_| {
        let position = LudoPosition::read(Some(rules), Some(position))?;
        let moves = agent.judge(&position, search)?.explain(&position, position.roll(roll.into())?);
        Ok(to_string(&json!(moves))?)
    })
}

/// The protocol's `review` of the record in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_search_review(agent: &mut LudoAgent, search: &LudoSearch, out: Answer) -> LudoStatus {
    answer(out, |text| {
        let game = record_of(text)?.game;
        Ok(to_string(&json!(agent.judge(game.position(), search)?.review(&game)))?)
    })
}

/// 1 if the agent was made for `rules`.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_agent_suits(
    agent: &LudoAgent,
    rules: &LudoRules,
    suits: Option<&mut MaybeUninit<i32>>,
) -> LudoStatus {
    guarded(suits, || Ok(agent.suits(LudoRules::read(Some(rules))?).into()))
}
