//! What the browser board says: the rules and each roll in English, and the reading of a rules file.
//!
//! It is a module apart, so that the npm package does not carry these words and a TOML parser.
#![allow(unsafe_code, reason = "a foreign interface needs unmangled names")]

use ludo_env::render::{self, Mark};
use ludo_env::{Players, Rules, RulesError, Setup, typed_toml};
use serde_json::{Value, from_value, json};
use std::cell::RefCell;

thread_local! {
    /// A question on its way in, or the answer on its way out.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a question of `length` bytes of JSON, and returns where it is.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.set(vec![0; length]);
    BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
}

/// Replaces the question with a JSON object that has an `answer` or an `error`, and then a zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn ask() -> *const u8 {
    let reply = match answer(&BUFFER.take()) {
        Ok(answer) => json!({ "answer": answer }),
        Err(error) => json!({ "error": error.to_string() }),
    };
    BUFFER.set(format!("{reply}\0").into_bytes());
    BUFFER.with_borrow(|buffer| buffer.as_ptr())
}

fn answer(question: &[u8]) -> Result<Value, Box<dyn std::error::Error>> {
    let mut question: Value = serde_json::from_slice(question)?;
    if let Some(text) = question["file"].as_str() {
        return Ok(json!(typed_toml::rules(text)?));
    }
    let rules = Rules::deserialize_unchecked(question["rules"].take())?;
    let players = Players::try_from(from_value::<i64>(question["players"].take())?)?;
    if question["about"] == "clash" {
        return Ok(clash(rules, players));
    }
    rules.check(players)?;
    if question["about"] == "rules" {
        return Ok(describe(rules, players));
    }
    let position = from_value::<Setup>(question["position"].take())?.validate(rules)?;
    let roll = position.roll(from_value(question["roll"].take())?)?;
    Ok(json!(render::tell(&position, roll)))
}

/// Which two options cannot be played together, and why; or else null.
fn clash(rules: Rules, players: Players) -> Value {
    let Err(RulesError::Clash { first, second, reason }) = rules.check(players) else { return Value::Null };
    let options = [&first, &second].map(|setting| setting.split('=').next());
    json!({ "options": options, "reason": reason })
}

/// All that `rules` say, and the meaning of each mark that their board has.
fn describe(rules: Rules, players: Players) -> Value {
    let squares = rules.squares(players);
    let is_drawn = |mark: &Mark| (0..squares.ring).any(|square| Mark::on(&squares, square) == Some(*mark));
    let marks = Vec::from_iter(Mark::ALL.into_iter().filter(is_drawn).map(Mark::legend));
    json!({ "topics": render::describe_rules(rules, players), "marks": marks })
}
