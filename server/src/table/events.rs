//! What clients are told. Only [`ending`] holds the seed, and nothing holds a roll beyond the one on the board.

use super::{Seat, Table};
use crate::secrets;
use ludo_env::Game;
use serde_json::{Value, json};

const PROTOCOL_VERSION: u32 = 1;

/// Who is connected, and whose turn has lasted too long.
pub struct Presence<'a> {
    pub connected: Vec<&'a str>,
    pub idle: Option<&'a str>,
}

impl Presence<'_> {
    pub fn is_away(&self, name: &str) -> bool {
        !self.connected.contains(&name) || self.idle == Some(name)
    }
}

/// All that `name` needs to go on from here.
pub fn snapshot(table: &Table, game: &Game, presence: &Presence, name: &str) -> Value {
    let so_far = || {
        json!({
            "starter": game.after_rolls(0).position().turn(),
            "rolls": game.all_rolls(),
            "moves": Vec::from_iter(game.history()),
            "position": game.position(),
            "next": next_roll(game),
        })
    };
    json!({
        "type": "snapshot",
        "protocol": PROTOCOL_VERSION,
        "you": name,
        "rules": table.rules,
        "counted": table.counted,
        "seed_hash": secrets::sha256(&format!("{}:{}", table.seed, table.salt)),
        "company": company(table, presence),
        "game": table.has_started().then(so_far),
        "ending": game.is_over().then(|| ending(table, game)),
    })
}

pub fn company(table: &Table, presence: &Presence) -> Value {
    let describe = |seat: &Seat| {
        let (kind, name) = match seat {
            Seat::Person(name) => ("person", name.as_deref()),
            Seat::Bot(name) => ("bot", name.as_deref()),
            Seat::Agent(name) => return json!({"kind": "agent", "name": name, "connected": true, "away": false}),
        };
        let connected = name.is_some_and(|name| presence.connected.contains(&name));
        json!({"kind": kind, "name": name, "connected": connected, "away": name.is_none_or(|name| presence.is_away(name))})
    };
    let names = table.members.iter().map(|member| member.name.as_str());
    let watchers = names.filter(|name| table.seat_of(name).is_none() && presence.connected.contains(name));
    json!({
        "type": "company",
        "host": table.host(),
        "seats": Vec::from_iter(table.seats.iter().map(describe)),
        "watchers": Vec::from_iter(watchers),
    })
}

/// `piece` has played the roll that was on the board in `before`.
pub fn moved(before: &Game, piece: Option<usize>, after: &Game) -> Value {
    json!({
        "type": "move",
        "number": before.rolls(),
        "seat": before.position().turn(),
        "roll": before.roll(),
        "piece": piece,
        "next": next_roll(after),
    })
}

/// The engine protocol's request.
pub fn choose(game: &Game) -> Value {
    json!({
        "op": "choose",
        "id": game.rolls(),
        "rules": game.position().rules(),
        "position": game.position(),
        "roll": game.roll(),
        "movable": Vec::from_iter(game.movable().iter()),
        // For the bot's own randomness.
        "seed": secrets::seed(),
    })
}

pub fn ending(table: &Table, game: &Game) -> Value {
    json!({
        "type": "ending",
        "finishing_order": game.finishing_order(),
        "counted": table.counted && table.is_as_it_began(),
        "seed": table.seed,
        "salt": table.salt,
        "record": table.record(game).to_line(),
    })
}

fn next_roll(game: &Game) -> Option<Value> {
    (!game.is_over()).then(|| json!({"seat": game.position().turn(), "roll": game.roll()}))
}
