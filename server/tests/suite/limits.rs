//! What the server refuses, and that it goes on serving the others.

use crate::common;
use crate::common::Server;
use futures_util::SinkExt;
use serde_json::{Value, json};
use std::io::ErrorKind::WouldBlock;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::connect_async;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

fn two_people() -> Value {
    json!({"seats": ["person", "person"]})
}

#[tokio::test]
async fn a_wrong_table_is_refused_with_its_cause() {
    let server = Server::start("");
    let against = |agent: &str| json!({"seats": ["person", agent]});
    for (settings, cause) in [
        (against("cmd:true"), "cannot sit here"),
        (against("runs/run-001"), "cannot sit here"),
        (against("exact"), "cannot sit here"),
        (against("net@6"), "at most @4"),
        (against("net:skill=11"), "1 to 10"),
        (json!({"seats": ["person"]}), "2 to 6 players"),
        (json!({"seats": ["person", "person"], "rules": {"teams": true}}), "teams"),
        (json!({"seats": ["person", "person"], "rules": "rules.toml"}), "unknown"),
        (json!({"seats": ["person", "person"], "seed": 1}), "unknown field `seed`"),
        (json!({"seats": ["person", "person"], "pace_ms": 99_999}), "at most 10000"),
        (json!({"seats": ["person", "person"], "move_seconds": 0}), "1 to 600"),
        (json!({"seats": ["person", "person"], "password": "a".repeat(5000)}), "at most 4096 bytes"),
    ] {
        let answer = server.try_table(settings).await;
        assert!(answer["message"].as_str().is_some_and(|message| message.contains(cause)), "{answer} for {cause}");
    }
}

#[tokio::test]
async fn only_its_own_pages_reach_it_and_only_on_this_machine() {
    let server = Server::start("");
    assert!(server.address.starts_with("127.0.0.1:"));
    let table = server.table(two_people()).await;
    for (page, is_let_in) in [(format!("http://{}", server.address), true), ("https://other.example".to_owned(), false)]
    {
        let mut request = server.socket_address(&table).into_client_request().unwrap();
        request.headers_mut().insert("origin", page.parse().unwrap());
        assert_eq!(connect_async(request).await.is_ok(), is_let_in);
        let (status, _) = server.request(&format!("POST /tables HTTP/1.1\r\nOrigin: {page}"), "").await;
        assert_eq!(status == 403, !is_let_in);
    }
    let second = server.command(&["--port", "0", "--web", "."]);
    assert!(String::from_utf8_lossy(&second.stderr).contains("another server is using"));
}

#[tokio::test]
async fn large_wrong_and_too_many_messages_are_refused() {
    let server = Server::start("");
    let table = server.table(two_people()).await;
    let mut ann = server.join(&table, "Ann").await;
    assert_eq!(ann.refusal(json!("a".repeat(5000))).await, "too_large");
    for text in ["", "[]", "{", r#"{"type": 3}"#, r#"{"id": -1, "piece": 0}"#, &"[".repeat(4000)] {
        ann.socket.send(text.into()).await.unwrap();
        assert_eq!(ann.until("error").await["code"], "bad_request");
    }
    for _ in 0..200 {
        ann.send(json!({"type": "sit", "seat": 9})).await;
    }
    while ann.next().await.is_some() {}
    assert_eq!(ann.heard.last().unwrap()["code"], "too_fast");

    let mut ann = server.join(&table, "Ann").await;
    assert_eq!(ann.heard[0]["company"]["seats"][0]["name"], "Ann");
    ann.send(json!("a".repeat(100_000))).await;
    while ann.next().await.is_some() {}
    server.join(&table, "Bo").await;
}

#[tokio::test]
async fn connections_tables_and_password_tries_are_limited() {
    let server = Server::start("--max-per-address 3");
    let table = server.table(json!({"seats": ["person", "person"], "password": "a"})).await;
    for code in ["wrong_password", "wrong_password", "too_fast"] {
        let (mut stranger, first) = server.knock(&table, "Bo", json!({"password": "b"})).await;
        assert_eq!((&first["code"], stranger.next().await), (&json!(code), None));
    }
    assert_eq!(server.try_table(two_people()).await["code"], "too_fast");
    // Without --behind-proxy, a client cannot say that it is someone else.
    let claiming = "POST /tables HTTP/1.1\r\nX-Forwarded-For: 192.0.2.1";
    let body = json!({"key": common::key_of("Ann"), "seats": ["bot", "bot"]}).to_string();
    assert_eq!(server.request(claiming, &body).await.0, 429);
    let proxied = Server::start("--max-per-address 1 --behind-proxy");
    proxied.table(two_people()).await;
    assert_eq!([proxied.request(claiming, &body).await.0, proxied.request(claiming, &body).await.0], [201, 429]);

    for flag in ["--max-per-address 2", "--max-connections 2"] {
        let server = Server::start(flag);
        let table = server.table(two_people()).await;
        let _held = [server.join(&table, "Ann").await, server.join(&table, "Bo").await];
        assert_eq!(server.knock(&table, "Cy", json!({})).await.1["code"], "server_full");
    }
}

#[tokio::test]
async fn watchers_cannot_crowd_a_player_out() {
    let server = Server::start("");
    let table = server.table(json!({"seats": ["person", "easy"]})).await;
    drop(server.join(&table, "Ann").await);
    let mut watchers = Vec::new();
    for number in 0..40 {
        watchers.push(server.knock(&table, &format!("watcher {number}"), json!({})).await);
    }
    assert_eq!(watchers.iter().filter(|(_, first)| first["code"] == "table_full").count(), 9);
    assert_eq!(server.join(&table, "Ann").await.heard[0]["company"]["seats"][0]["connected"], true);
}

#[tokio::test]
async fn a_client_that_never_reads_and_agents_that_think_hold_up_nobody() {
    let server = Server::start("");
    let mut deaf = Vec::new();
    for _ in 0..2 {
        let thinking = server.table(json!({"seats": ["net@4", "net@4", "net@4", "net@4"]})).await;
        deaf.push(server.join(&thinking, "Ann").await);
    }
    let table = server.table(json!({"rules": {"pieces": 2}, "seats": ["person", "easy"]})).await;
    let mut ann = server.join(&table, "Ann").await;
    deaf.push(server.join(&table, "Wat").await);
    for host in deaf.iter_mut().take(2).chain([&mut ann]) {
        host.send(json!({"type": "start"})).await;
    }
    ann.play_on().await.unwrap();
    // Their games take some fifty times the work, so they cannot have gone first.
    assert_eq!(server.results()["games"], 1);
}

#[tokio::test]
async fn silent_connections_are_limited_and_timed_out_and_lock_nobody_out() {
    for flag in ["--max-per-address 20", "--max-connections 20 --behind-proxy"] {
        let server = Server::start(flag);
        let table = server.table(two_people()).await;
        let mut ann = server.join(&table, "Ann").await;
        let mut silent = Vec::new();
        for _ in 0..60 {
            silent.push(TcpStream::connect(&server.address).await.unwrap());
        }
        silent[59].write_all(b"GET / HTTP/1.1\r\nHo").await.unwrap();
        server.join(&table, "Bo").await;
        let is_open = |stream: &TcpStream| stream.try_read(&mut [0]).is_err_and(|error| error.kind() == WouldBlock);
        for oldest in &mut silent[..40] {
            // Long before they would time out.
            assert!(timeout(Duration::from_secs(5), oldest.read_to_end(&mut Vec::new())).await.is_ok());
        }
        assert!(is_open(&silent[58]) && is_open(&silent[59]));
        if flag.contains("address") {
            for newest in &mut silent[58..] {
                assert!(timeout(Duration::from_secs(40), newest.read_to_end(&mut Vec::new())).await.is_ok());
            }
        }
        ann.say("ping").await;
        ann.until("heartbeat").await;
    }
}

#[tokio::test]
async fn plain_requests_are_limited_for_each_address() {
    let server = Server::start("--max-per-address 1 --behind-proxy");
    let status = async |client: &str| {
        server.request(&format!("GET /results.json HTTP/1.1\r\nX-Forwarded-For: {client}"), "").await.0
    };
    let mut refused = 0;
    for port in 1..=100 {
        refused += u32::from(status(&format!("192.0.2.1:{port}")).await == 429);
    }
    assert!((1..=70).contains(&refused), "{refused}");
    assert_eq!(status("192.0.2.2:1").await, 200);
}
