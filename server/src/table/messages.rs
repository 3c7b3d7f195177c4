//! What clients send.

use crate::refusal::Refusal;
use ludo_env::Rules;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewTable {
    /// Whoever joins with it is the host.
    pub key: String,
    pub rules: Option<Rules>,
    pub seats: Vec<String>,
    pub password: Option<String>,
    pub counted: Option<bool>,
    pub pace_ms: Option<u32>,
    pub move_seconds: Option<u32>,
}

/// A connection's first message.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Joining {
    Join {
        key: String,
        name: Option<String>,
        password: Option<String>,
        #[serde(default)]
        role: Role,
        take_back: Option<bool>,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Person,
    Bot,
    Watcher,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// `id` is the roll's number, so that an answer cannot be taken for a later question's.
    Move {
        id: usize,
        piece: usize,
    },
    Sit {
        seat: Option<usize>,
    },
    Start {},
    HandOver {
        seat: usize,
        agent: String,
    },
    TakeBack {},
    Resign {},
    Claim {},
    Again {},
    Ping {},
}

/// A message with no type is the engine protocol's answer to `choose`.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    let wrong = |cause| Refusal::BadRequest(format!("cannot read that message: {cause}"));
    let mut message: Map<String, Value> = serde_json::from_str(text).map_err(wrong)?;
    message.entry("type").or_insert("move".into());
    serde_json::from_value(message.into()).map_err(wrong)
}
