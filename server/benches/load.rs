//! Many tables at once, on loopback: `cargo bench --package ludo-server [-- TABLES SECONDS]`.
//!
//! Each table has two remote bots, which take a second over every choice. Rolls that leave no choice follow at once, so a
//! table makes more than a move a second. The server is killed at the end, and must still have every move that it told.

#[allow(dead_code, reason = "it uses a part of what the tests share")]
#[path = "../tests/suite/common.rs"]
mod common;

use common::{Client, Server};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout_at};

const THINKING: Duration = Duration::from_secs(1);

/// The roll's number and the time of a table's latest choice.
type Chosen = Arc<Mutex<Option<(u64, Instant)>>>;

/// What one bot saw.
#[derive(Default)]
struct Seen {
    /// From the sending of a choice to the event that tells of it.
    delays: Vec<Duration>,
    /// The piece that each roll moved.
    moves: Vec<Value>,
}

/// `beat` is a moment at which this table may choose. Tables are spread evenly over the second.
async fn play(mut bot: Client, chosen: Chosen, beat: Instant, end: Instant) -> Seen {
    let mut seen = Seen::default();
    while let Ok(event) = timeout_at(end, bot.next()).await {
        let event = event.expect("the server keeps the connection");
        bot.heard.clear();
        assert_ne!(event["type"], "error", "{event}");
        if event["op"] == "choose" {
            sleep_until(beat + THINKING * (beat.elapsed().as_secs() as u32 + 1)).await;
            *chosen.lock().unwrap() = Some((event["id"].as_u64().unwrap(), Instant::now()));
            bot.answer(&event).await;
        } else if event["type"] == "move" {
            assert_eq!(event["number"], seen.moves.len(), "a move was skipped or told twice");
            let latest = chosen.lock().unwrap().filter(|&(number, _)| event["number"] == number);
            seen.delays.extend(latest.map(|(_, sent)| sent.elapsed()));
            seen.moves.push(event["piece"].clone());
        }
    }
    seen
}

fn peak_megabytes(server: &Server) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).ok()?;
    let kibibytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<u32>().ok());
    let tables = numbers.next().unwrap_or(1000).clamp(1, 4000);
    // Any longer, and games would end and leave their tables idle.
    let seconds = numbers.next().unwrap_or(60).clamp(1, 60);
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut server = Server::start("--max-per-address 10000");
    let mut seated = Vec::new();
    for _ in 0..tables {
        // With every piece out from the start, most rolls are choices.
        let table = server.table(json!({"seats": ["bot", "bot"], "rules": {"pieces_out": 4}})).await;
        let (host, _) = server.knock(&table, "Ann", json!({"role": "bot"})).await;
        let (guest, _) = server.knock(&table, "Bo", json!({"role": "bot"})).await;
        seated.push((table, host, guest));
    }
    let began = Instant::now();
    let end = began + THINKING * seconds;
    let mut games = Vec::new();
    for (number, (table, mut host, guest)) in (0..).zip(seated) {
        let beat = began + THINKING * number / tables;
        sleep_until(beat).await;
        host.send(json!({"type": "start"})).await;
        let chosen = Chosen::default();
        games.push((table, [host, guest].map(|bot| tokio::spawn(play(bot, chosen.clone(), beat, end)))));
    }
    let mut delays = Vec::new();
    let mut told = Vec::new();
    for (table, bots) in games {
        for bot in bots {
            let seen = bot.await.unwrap();
            delays.extend(seen.delays);
            told.push((table.clone(), seen.moves));
        }
    }
    let memory = peak_megabytes(&server).map_or("unknown".to_owned(), |peak| format!("{peak:.0} MB"));

    server.restart();
    let mut lost = 0;
    for (table, moves) in &told {
        let (_, snapshot) = server.knock(table, "Ann", json!({})).await;
        let stored = snapshot["game"]["moves"].as_array().unwrap();
        lost += moves.iter().enumerate().filter(|&(number, piece)| stored.get(number) != Some(piece)).count();
    }
    delays.sort();
    let within = |share: f64| delays[((delays.len() - 1) as f64 * share) as usize];
    let each_second = |by_both_bots: usize| by_both_bots as f64 / 2.0 / f64::from(seconds);
    let moves = each_second(told.iter().map(|(_, moves)| moves.len()).sum());
    println!("{tables} tables for {seconds} s: {:.0} choices and {moves:.0} moves a second", each_second(delays.len()));
    println!("delivered within {:.1?} (half), {:.1?} (99%), {:.1?} (all)", within(0.5), within(0.99), within(1.0));
    println!("the server's peak memory: {memory}; moves lost over a kill: {lost}");
    assert_eq!(lost, 0);
}
