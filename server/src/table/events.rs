//! What clients are told. Only the ending holds the die's secret, and nothing holds a roll beyond the one on the board.

use super::room::Room;
use super::state::{Seat, Table};
use crate::player::{Shown, Tags};
use crate::secrets;
use ludo_env::Game;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

const PROTOCOL_VERSION: u32 = 2;

/// A table at one moment.
pub struct Scene<'a> {
    pub table: &'a Table,
    pub game: &'a Game,
    pub stand_in_rolls: &'a [usize],
    pub room: &'a Room,
    /// When the time for the choice on the board runs out.
    pub deadline: Option<Instant>,
    pub tags: &'a Tags,
}

/// A table in its players' lists of their own tables.
#[derive(Clone, Default, Serialize)]
pub struct Listing {
    /// Those who sit at it, and before the game whoever opened it. Nobody, once the game is over.
    #[serde(skip)]
    pub key_hashes: Vec<String>,
    rules: String,
    seats: Vec<Option<Shown>>,
    started: bool,
}

impl Scene<'_> {
    /// All that `name` needs to go on from here.
    pub fn snapshot(&self, name: &str) -> Value {
        let Self { table, game, .. } = self;
        let so_far = || {
            json!({
                "starter": game.start().turn(),
                "rolls": game.all_rolls(),
                "moves": Vec::from_iter(game.history()),
                "position": game.position(),
                "next": self.next_roll(),
            })
        };
        json!({
            "type": "snapshot",
            "protocol": PROTOCOL_VERSION,
            "you": name,
            "rules": table.rules,
            "rules_name": table.rules.to_string(),
            "counted": table.counts(),
            "password": table.password_hash.is_some(),
            "move_seconds": self.room.move_time.as_secs(),
            "secret_hash": table.dice.secret_hash(),
            "first_secret_roll": table.dice.first_roll(),
            "company": self.company(),
            "game": table.has_started().then(so_far),
            "ending": table.is_over(game).then(|| self.ending()),
        })
    }

    pub fn company(&self) -> Value {
        let Self { table, room, .. } = self;
        let names = table.members.iter().map(|member| member.name.as_str());
        let watchers = names.filter(|name| table.seat_of(name).is_none() && room.is_connected(name));
        json!({
            "type": "company",
            "host": self.host(),
            "seats": Vec::from_iter((0..table.seats.len()).map(|seat| self.seat(seat))),
            "watchers": Vec::from_iter(watchers),
            "next_table": table.next_table.as_ref().map(|id| format!("/tables/{id}")),
        })
    }

    /// Whoever opened the table is given a moment to join it before another takes their part.
    pub fn host(&self) -> Option<&str> {
        let Self { table, room, .. } = self;
        let awaits_opener = table.member_with(&table.host_key_hash).is_none() && room.has_just_opened();
        table.host(|name| room.is_present(name)).filter(|_| !awaits_opener)
    }

    fn seat(&self, number: usize) -> Value {
        let Self { table, game, room, .. } = self;
        let seat = &table.seats[number];
        let member = seat.member();
        let (name, connected, away) = match seat {
            Seat::Agent(name) => (Some(name.as_str()), true, false),
            _ if table.has_started() => (member, self.is_connected(member), table.absence_of(number).is_some()),
            _ => (member, self.is_connected(member), member.is_none_or(|name| room.is_out_of_time(name))),
        };
        let deadline = match table.has_started() {
            true => self.deadline.filter(|_| game.position().turn() == number),
            false => member.and_then(|name| room.deadline_of(name)).filter(|_| !away),
        };
        json!({
            "kind": seat.kind(),
            "name": name,
            "tag": member.and_then(|name| table.member(name)).map(|member| self.tags.of(&member.key_hash)),
            "connected": connected,
            "awaited": member.is_some_and(|name| table.is_awaited(name)),
            "away": away,
            "resigned": table.has_resigned(number),
            "can_claim": member.is_some() && table.can_claim(number, game),
            "time_left_ms": deadline.map(milliseconds_until),
        })
    }

    fn is_connected(&self, member: Option<&str>) -> bool {
        member.is_some_and(|name| self.room.is_connected(name))
    }

    /// `piece` has played the roll that was on the board in `before`.
    pub fn moved(&self, before: &Game, piece: Option<usize>) -> Value {
        json!({
            "type": "move",
            "number": before.rolls(),
            "seat": before.position().turn(),
            "roll": before.roll(),
            "piece": piece,
            "next": self.next_roll(),
        })
    }

    /// The engine protocol's request.
    pub fn choose(&self) -> Value {
        let game = self.game;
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

    pub fn ending(&self) -> Value {
        let Self { table, game, .. } = self;
        let outcome = table.outcome(game, self.stand_in_rolls);
        json!({
            "type": "ending",
            "finishing_order": outcome.finishing_order,
            "winners": outcome.winners,
            "left": outcome.left,
            "counted": table.counts(),
            "secret": table.dice.secret,
            "seeded": table.dice.seeded,
            "record": table.record(game, self.stand_in_rolls).to_line(),
        })
    }

    pub fn listing(&self) -> Listing {
        let Self { table, game, .. } = self;
        if table.is_over(game) {
            return Listing::default();
        }
        let players = Vec::from_iter(table.seats.iter().map(|seat| table.player_in(seat)));
        let seated = players.iter().flatten().filter_map(|player| player.key_hash.clone());
        let opener = (!table.has_started()).then(|| table.host_key_hash.clone());
        Listing {
            key_hashes: seated.chain(opener).collect(),
            rules: table.rules.to_string(),
            seats: players.iter().map(|player| player.as_ref().map(|player| self.tags.tagged(player))).collect(),
            started: table.has_started(),
        }
    }

    fn next_roll(&self) -> Option<Value> {
        let Self { table, game, deadline, .. } = self;
        let time_left_ms = deadline.map(milliseconds_until);
        let next = || json!({"seat": game.position().turn(), "roll": game.roll(), "time_left_ms": time_left_ms});
        (!table.is_over(game)).then(next)
    }
}

fn milliseconds_until(moment: Instant) -> u64 {
    moment.saturating_duration_since(Instant::now()).as_millis() as u64
}
