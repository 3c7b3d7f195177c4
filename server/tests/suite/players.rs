//! What the results and the recent games say of whom, and to whom.

use crate::common::{Server, key_of};
use ludo_env::Record;
use serde_json::{Value, json};

/// The player with the key of `who` plays a quick game against Easy. `joining` has the name.
async fn play(server: &Server, who: &str, joining: Value, mut settings: Value) {
    settings["key"] = key_of(who).into();
    settings["rules"] = json!({"pieces": 1});
    settings["seats"] = json!([joining.get("role").unwrap_or(&json!("person")), "easy"]);
    let table = server.table(settings).await;
    let (mut player, _) = server.knock(&table, who, joining).await;
    player.say("start").await;
    player.play_on().await.unwrap();
}

fn named_rows(results: &Value) -> Vec<Value> {
    let rows = results["rows"].as_array().unwrap().iter().filter(|row| row["player"]["tag"].is_string());
    rows.map(|row| json!([row["player"]["name"], row["player"]["tag"], row["games"]])).collect()
}

#[tokio::test]
async fn two_players_of_one_name_are_told_apart_and_one_of_two_names_is_not() {
    let mut server = Server::start("");
    for (who, name) in [("first", "Annie"), ("first", "Ann"), ("second", "Ann")] {
        play(&server, who, json!({"name": name}), json!({})).await;
    }
    server.restart();
    let first = server.get_as("/player.json", "first").await["tag"].take();
    let second = server.get_as("/player.json", "second").await["tag"].take();
    let results = server.get("/results.json").await;
    let rows = named_rows(&results);
    assert!(rows.len() == 2 && rows.contains(&json!(["Ann", first, 2])) && rows.contains(&json!(["Ann", second, 1])));
    assert_eq!(results, server.results());
    assert_ne!(Server::start("").get_as("/player.json", "first").await["tag"], first);

    let exported = String::from_utf8(server.command(&["export"]).stdout).unwrap();
    let labels = Vec::from_iter(exported.lines().map(|line| Record::from_line(line).unwrap().agents.remove(0)));
    let tagged = |tag: &Value| format!("person:Ann #{}", tag.as_str().unwrap());
    assert_eq!(labels, ["person:Annie".to_owned(), tagged(&first), tagged(&second)]);
}

#[tokio::test]
async fn nothing_public_names_anyone_from_a_table_with_a_password() {
    let server = Server::start("");
    play(&server, "Ann", json!({"name": "Hidden Ann"}), json!({"password": "sesame"})).await;
    play(&server, "Bot", json!({"name": "Hidden Bot", "role": "bot"}), json!({"password": "sesame"})).await;
    play(&server, "Ann", json!({"name": "Hidden Casual"}), json!({"counted": false})).await;
    let results = server.wait_for("/results.json", |results| results["games"] == 2).await;
    let tag = server.get_as("/player.json", "Ann").await["tag"].take();
    for public in [results, server.get("/games.json").await, server.get_as("/games.json", "a stranger").await] {
        let text = public.to_string();
        assert!(text.contains("easy") && !text.contains("Hidden") && !text.contains(tag.as_str().unwrap()), "{text}");
    }
    assert_eq!(named_rows(&server.results()).len(), 2);

    let first_seats = |page: Value| {
        Vec::from_iter(
            page["games"]
                .as_array()
                .unwrap()
                .iter()
                .map(|game| Record::from_line(game["record"].as_str().unwrap()).unwrap().agents.remove(0)),
        )
    };
    assert_eq!(first_seats(server.get("/games.json").await), ["bot", "person"]);
    let own = ["person:Hidden Casual", "person:Hidden Ann"];
    assert_eq!(first_seats(server.get_as("/games.json?own=true", "Ann").await), own);
    assert_eq!(first_seats(server.get_as("/games.json", "Ann").await), [own[0], "bot", own[1]]);
}

#[tokio::test]
async fn recent_games_come_in_pages() {
    let server = Server::start("");
    for _ in 0..21 {
        play(&server, "Ann", json!({}), json!({})).await;
    }
    let first = server.get("/games.json").await;
    assert_eq!([&first["games"][0]["number"], &first["games"][19]["number"], &first["more"]], [21, 2, 2]);
    let second = server.get("/games.json?before=2").await;
    assert!(second["games"][0]["number"] == 1 && second["more"].is_null());
    assert_eq!(server.get("/games.json?before=soon").await["code"], "bad_request");
}

#[tokio::test]
async fn the_results_outlast_a_failed_write_a_failed_read_and_a_damaged_game() {
    let mut server = Server::start("");
    let database = server.database();
    database.execute_batch("CREATE TRIGGER full BEFORE UPDATE ON games BEGIN SELECT raise(FAIL, 'full'); END").unwrap();
    for _ in 0..2 {
        play(&server, "Ann", json!({}), json!({})).await;
    }
    server.wait_for("/results.json", |results| results["games"] == 2 && results["damaged"] == json!([])).await;

    database.execute_batch("DROP TRIGGER full; UPDATE games SET record = '{' WHERE number = 1").unwrap();
    database.execute_batch("ALTER TABLE games RENAME TO aside").unwrap();
    server.restart();
    assert_eq!(server.request("GET /results.json HTTP/1.1", "").await.0, 503);
    database.execute_batch("ALTER TABLE aside RENAME TO games").unwrap();
    server.wait_for("/results.json", |results| results["games"] == 1 && results["damaged"] == json!([1])).await;
    assert_eq!(server.get("/games.json").await["games"][0]["number"], 2);
    let exported = server.command(&["export"]);
    assert_eq!(String::from_utf8(exported.stdout).unwrap().lines().count(), 1);
    assert!(String::from_utf8(exported.stderr).unwrap().contains("game 1 is damaged"));
}
