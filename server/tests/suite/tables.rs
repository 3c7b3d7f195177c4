//! Playing at a table, through everything that can go wrong on the way.

use crate::common;
use crate::common::{Server, key_of};
use ludo_env::Record;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::time::Duration;

fn start() -> Value {
    json!({"type": "start"})
}

#[tokio::test]
async fn a_game_keeps_its_dice_secret_until_it_ends_and_then_counts() {
    let server = Server::start("");
    let table = server.table(json!({"rules": "german", "seats": ["person", "bot", "Net:Skill=3"]})).await;
    let mut ann = server.join(&table, "Ann").await;
    assert_eq!(ann.refusal(start()).await, "not_now");
    let (mut bot, _) = server.knock(&table, "expert", json!({"role": "bot"})).await;
    let mut watcher = server.join(&table, "Wat").await;
    assert_eq!(bot.refusal(start()).await, "not_host");
    ann.send(start()).await;
    let (ending, _, _) = tokio::join!(ann.play_on(), bot.play_on(), watcher.play_on());
    let ending = ending.unwrap();

    let Record { game, agents, .. } = Record::from_line(ending["record"].as_str().unwrap()).unwrap();
    assert_eq!(agents, ["person:Ann", "bot:expert", "net:skill=3"]);
    let secret = ending["secret"].as_str().unwrap();
    assert!(hex::decode(secret).unwrap().len() == 32 && !game.has_seed());
    assert!(ann.heard[0]["game"].is_null() && ann.heard[0]["secret_hash"] == hex::encode(Sha256::digest(secret)));
    assert!(game.plies().enumerate().all(|(number, ply)| ply.roll.get() == common::secret_roll(&ending, number)));
    for client in [&ann, &bot, &watcher] {
        let seen = client.moves().map(|event| json!([event["number"], event["roll"], event["piece"]]));
        assert!(seen.eq(game.plies().enumerate().map(|(number, ply)| json!([number, ply.roll, ply.piece]))));
        let secrets = [secret.to_owned(), key_of("Ann"), hex::encode(Sha256::digest(key_of("Ann")))];
        let tells = |event: &&Value| secrets.iter().any(|secret| event.to_string().contains(secret));
        assert_eq!(Vec::from_iter(client.heard.iter().filter(tells)), [&ending]);
    }
    assert!(!watcher.heard.iter().any(|event| event["op"] == "choose"));

    let results = server.results();
    let wins = Vec::from_iter(results["rows"].as_array().unwrap().iter().map(|row| &row["win_rate"]["value"]));
    let won = |seat| f64::from(game.finishing_order() == [seat]);
    assert_eq!(json!(wins), json!([won(0), won(0), won(1), won(2)]));
    assert_eq!(String::from_utf8(server.command(&["export"]).stdout).unwrap().trim(), ending["record"]);
}

#[tokio::test]
async fn nobody_moves_for_another_seat_out_of_turn_or_twice() {
    let server = Server::start("");
    let table = server.table(json!({"seats": ["person", "beginner"]})).await;
    let mut ann = server.join(&table, "Ann").await;
    let mut watcher = server.join(&table, "Wat").await;
    assert_eq!(ann.refusal(json!({"id": 0, "piece": 0})).await, "not_now");
    ann.send(start()).await;
    let question = ann.until("choose").await;
    let number = question["id"].as_u64().unwrap();
    let answer = json!({"id": number, "piece": question["movable"][0]});
    assert_eq!(watcher.refusal(answer.clone()).await, "not_now");
    assert_eq!(watcher.refusal(json!({"type": "sit", "seat": 1})).await, "not_now");
    assert_eq!(watcher.refusal(json!({"type": "hand_over", "seat": 0, "agent": "easy"})).await, "not_host");
    assert_eq!(ann.refusal(json!({"id": number + 1, "piece": 0})).await, "not_now");
    assert_eq!(ann.refusal(json!({"id": number, "piece": 300})).await, "illegal_move");
    assert_eq!(ann.refusal(json!({"id": number, "piece": 0, "roll": 6})).await, "bad_request");
    assert_eq!(ann.moves().count() as u64, number);

    let mut other_tab = server.join(&table, "Ann").await;
    assert_eq!(other_tab.until("choose").await["id"], number);
    ann.send(answer.clone()).await;
    assert_eq!(other_tab.until("move").await["number"], number);
    assert_eq!(other_tab.refusal(answer).await, "already_played");
}

#[tokio::test]
async fn a_newcomer_needs_the_password_and_a_name_of_its_own() {
    let server = Server::start("");
    let table = server.table(json!({"seats": ["person", "person"], "password": "open sesame"})).await;
    let mut ann = server.join(&table, "Ann").await;
    for (name, more, code) in [
        ("Bo", json!({}), "password_needed"),
        ("Bo", json!({"role": "watcher"}), "password_needed"),
        ("Bo", json!({"password": "open"}), "wrong_password"),
        ("Bo", json!({"password": "open sesame", "role": "bot"}), "no_seat"),
        ("Bo", json!({"password": "open sesame", "name": null}), "name_needed"),
        (" ANN", json!({"password": "open sesame"}), "bad_name"),
        ("Ann \u{200b}", json!({"password": "open sesame"}), "bad_name"),
        ("Ann\u{3164}", json!({"password": "open sesame"}), "bad_name"),
        ("\u{3164}", json!({"password": "open sesame"}), "bad_name"),
        ("Bo", json!({"key": "short"}), "bad_request"),
    ] {
        let (mut stranger, first) = server.knock(&table, name, more).await;
        assert_eq!((&first["code"], stranger.next().await), (&json!(code), None));
    }
    assert_eq!(server.knock("0123", "Bo", json!({})).await.1["code"], "no_such_table");
    drop(server.knock(&table, "Bo", json!({"password": "open sesame"})).await);
    ann.until_company(|company| company["seats"][1]["name"] == "Bo" && company["seats"][1]["connected"] == false).await;
    assert_eq!(server.join(&table, "Bo").await.heard[0]["company"]["seats"][1]["connected"], true);

    let files = std::fs::read_dir(server.data()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_iter(files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
    assert!(stored.contains("$argon2id$") && !stored.contains("sesame") && !stored.contains(&key_of("Bo")));
}

#[tokio::test]
async fn every_move_that_was_told_survives_a_kill() {
    let mut server = Server::start("");
    let table = server.table(json!({"seats": ["person", "medium", "net@1", "easy"], "pace_ms": 2})).await;
    let mut ann = server.join(&table, "Ann").await;
    ann.send(start()).await;
    ann.until("snapshot").await;
    for round in 0..8 {
        // In the middle of play, with moves on their way.
        let kill = async {
            tokio::time::sleep(Duration::from_millis(20 + 7 * round)).await;
            server.kill();
        };
        assert_eq!(tokio::join!(ann.play_on(), kill).0, None);
        server.restart();
        let returned = server.join(&table, "Ann").await;
        let game = &returned.heard[0]["game"];
        for told in ann.moves() {
            let number = told["number"].as_u64().unwrap() as usize;
            assert_eq!([&game["rolls"][number], &game["moves"][number]], [&told["roll"], &told["piece"]]);
        }
        ann = returned;
    }
    assert!(ann.heard[0]["game"]["moves"].as_array().unwrap().len() > 8);
    let ending = ann.play_on().await.unwrap();
    server.restart();
    assert_eq!(server.join(&table, "Ann").await.heard[0]["ending"], ending);
    assert_eq!(server.results()["games"], 1);
}

#[tokio::test]
async fn a_table_that_stays_empty_is_removed_unless_its_game_is_under_way() {
    let mut server = Server::start("--empty-seconds 2 --max-tables 3");
    let two = json!({"seats": ["person", "easy"]});
    let under_way = server.table(two.clone()).await;
    let mut ann = server.join(&under_way, "Ann").await;
    ann.send(start()).await;
    ann.until("choose").await;
    drop(ann);
    let attended = server.table(two.clone()).await;
    let _staying = server.join(&attended, "Ann").await;
    let empty = server.table(two.clone()).await;
    assert_eq!(server.try_table(two.clone()).await["code"], "server_full");
    while server.get_as("/player.json", "Ann").await["tables"].as_array().unwrap().len() > 2 {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(server.knock(&empty, "Ann", json!({})).await.1["code"], "no_such_table");
    server.table(two).await;
    server.restart();
    server.join(&attended, "Ann").await;
    server.join(&under_way, "Ann").await;
    assert_eq!(server.knock(&empty, "Ann", json!({})).await.1["code"], "no_such_table");
}

#[tokio::test]
async fn a_move_that_cannot_be_saved_is_not_played() {
    let server = Server::start("");
    let table = server.table(json!({"seats": ["person", "easy"]})).await;
    let mut ann = server.join(&table, "Ann").await;
    ann.send(start()).await;
    let question = ann.until("choose").await;
    let database = server.database();
    database
        .execute_batch("CREATE TRIGGER full BEFORE INSERT ON moves BEGIN SELECT raise(FAIL, 'disk full'); END")
        .unwrap();
    ann.answer(&question).await;
    assert_eq!(ann.next().await.unwrap()["code"], "not_saved");
    database.execute_batch("DROP TRIGGER full").unwrap();
    ann.answer(&question).await;
    assert_eq!(ann.next().await.unwrap()["number"], question["id"]);
}
