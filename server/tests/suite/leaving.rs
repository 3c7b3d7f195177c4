//! Every game finishes, whoever leaves it, and leaving is a loss.

use crate::common::{Client, Server, row_of};
use ludo_env::Record;
use serde_json::{Value, json};

/// Most rolls are choices, and games are short.
fn quick(seats: &[&str]) -> Value {
    json!({"rules": {"pieces": 2, "pieces_out": 2}, "seats": seats})
}

fn with(mut settings: Value, key: &str, value: impl Into<Value>) -> Value {
    settings[key] = value.into();
    settings
}

/// The first of `names` is the host, and has started the game.
async fn started<const N: usize>(server: &Server, settings: Value, names: [&str; N]) -> (String, [Client; N]) {
    let table = server.table(settings).await;
    let mut clients = Vec::new();
    for name in names {
        clients.push(server.join(&table, name).await);
    }
    clients[0].say("start").await;
    for client in &mut clients {
        client.until("snapshot").await;
    }
    (table, clients.try_into().ok().unwrap())
}

fn fate(server: &Server, name: &str) -> Value {
    let row = row_of(&server.results(), name);
    json!({"games": row["games"], "won": row["win_rate"]["value"], "left": row["left"]})
}

fn won() -> Value {
    json!({"games": 1, "won": 1.0, "left": 0})
}

fn left() -> Value {
    json!({"games": 1, "won": 0.0, "left": 1})
}

#[tokio::test]
async fn a_host_who_closes_the_tab_loses_and_the_one_who_stayed_wins() {
    let server = Server::start("--idle-seconds 2");
    let (_, [ann, mut bo]) = started(&server, quick(&["person", "person"]), ["Ann", "Bo"]).await;
    drop(ann);
    let ending = bo.play_on().await.unwrap();
    assert_eq!([&ending["winners"], &ending["left"], &ending["counted"]], [&json!([1]), &json!([0]), &json!(true)]);
    assert!(bo.heard.iter().any(|event| event["host"] == "Bo"));
    let Record { game, agents, .. } = Record::from_line(ending["record"].as_str().unwrap()).unwrap();
    assert!(game.is_over() && agents == ["person:Ann, then medium", "person:Bo"]);
    assert_eq!([fate(&server, "Ann"), fate(&server, "Bo")], [left(), won()]);
    assert_eq!(row_of(&server.results(), "Ann")["choices"], 0);
}

#[tokio::test]
async fn a_game_that_all_have_left_finishes_too_also_over_a_restart() {
    let mut server = Server::start("--idle-seconds 1 --empty-seconds 1");
    let (table, players) = started(&server, quick(&["person", "person"]), ["Ann", "Bo"]).await;
    drop(players);
    server.restart();
    server.wait_for("/results.json", |results| results["games"] == 1).await;
    assert_eq!([fate(&server, "Ann"), fate(&server, "Bo")], [left(), left()]);
    // Its time as an empty table was up before the game ended.
    while server.knock(&table, "Ann", json!({"name": null, "key": "a key of a stranger"})).await.1["code"]
        != "no_such_table"
    {}
}

#[tokio::test]
async fn a_player_who_is_out_of_time_takes_the_seat_back_in_any_of_three_ways() {
    let server = Server::start("--idle-seconds 600");
    let settings = json!({"rules": {"pieces_out": 4}, "seats": ["person", "easy"], "move_seconds": 1, "pace_ms": 30});
    let (table, [mut ann]) = started(&server, settings, ["Ann"]).await;
    for way in ["take_back", "late answer", "join"] {
        let question = ann.until("choose").await;
        ann.until_company(|company| company["seats"][0]["away"] == true).await;
        assert!(ann.moves().any(|event| event["number"] == question["id"]));
        let (_, reconnected) = server.knock(&table, "Ann", json!({"take_back": false})).await;
        assert_eq!(reconnected["company"]["seats"][0]["away"], true);
        match way {
            "take_back" => ann.say(way).await,
            "late answer" => ann.answer(&question).await,
            _ => drop(server.join(&table, "Ann").await),
        }
        ann.until_company(|company| company["seats"][0]["away"] == false).await;
    }
    let ending = ann.play_on().await.unwrap();
    assert!(ending["left"] == json!([]) && ending["counted"] == true, "{ending}");
    assert!(ann.heard.iter().all(|event| event["type"] != "error"));
}

#[tokio::test]
async fn nobody_takes_a_seat_whose_time_has_not_run_out_and_all_see_its_clock() {
    let server = Server::start("");
    let hand_over = json!({"type": "hand_over", "seat": 1, "agent": "beginner"});
    let table = server.table(quick(&["person", "person"])).await;
    let mut ann = server.join(&table, "Ann").await;
    drop(server.join(&table, "Bo").await);
    let company = ann.until_company(|company| company["seats"][1]["time_left_ms"].is_u64()).await;
    assert_eq!(company["seats"][1]["away"], false);
    assert_eq!(ann.refusal(hand_over.clone()).await, "not_now");

    ann.say("start").await;
    let mut watcher = server.join(&table, "Wat").await;
    let waits_for_bo = |next: &Value| next["seat"] == 1 && next["time_left_ms"].is_u64();
    ann.play_until(|event| waits_for_bo(&event["next"]) || waits_for_bo(&event["game"]["next"])).await;
    for action in [hand_over, json!({"type": "claim"})] {
        assert_eq!(ann.refusal(action).await, "not_now");
    }
    assert_eq!(watcher.refusal(json!({"type": "resign"})).await, "not_now");

    // Coming back does not wind the clock up again.
    let time_left = |client: &Client| client.heard[0]["game"]["next"]["time_left_ms"].as_u64().unwrap();
    let seen_first = time_left(&server.join(&table, "Wat").await);
    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    assert!(time_left(&server.join(&table, "Bo").await) < seen_first && (60_000..=120_000).contains(&seen_first));
}

#[tokio::test]
async fn before_the_game_the_hosts_part_passes_on_and_a_seat_that_was_left_can_be_filled() {
    let server = Server::start("--idle-seconds 1");
    let table = server.table(quick(&["person", "person"])).await;
    let ann = server.join(&table, "Ann").await;
    let mut bo = server.join(&table, "Bo").await;
    assert_eq!(bo.refusal(json!({"type": "start"})).await, "not_host");
    drop(ann);
    bo.until_company(|company| company["host"] == "Bo" && company["seats"][0]["away"] == true).await;
    assert_eq!(bo.refusal(json!({"type": "start"})).await, "not_now");
    bo.send(json!({"type": "hand_over", "seat": 0, "agent": "person"})).await;
    bo.until_company(|company| company["seats"][0]["name"].is_null()).await;
    bo.send(json!({"type": "hand_over", "seat": 0, "agent": "easy"})).await;
    bo.say("start").await;
    assert!(bo.play_on().await.unwrap()["record"].as_str().unwrap().contains(r#"["easy","person:Bo"]"#));
}

#[tokio::test]
async fn resigning_ends_a_game_of_two_at_once_and_for_good() {
    let mut server = Server::start("");
    let (table, [mut ann, mut bo]) = started(&server, quick(&["person", "person"]), ["Ann", "Bo"]).await;
    bo.say("resign").await;
    let ending = ann.until("ending").await;
    assert_eq!([&ending["finishing_order"], &ending["left"]], [&json!([0]), &json!([1])]);
    for action in ["resign", "take_back", "claim"] {
        assert_eq!(ann.refusal(json!({"type": action})).await, "not_now");
    }
    server.restart();
    assert_eq!(server.join(&table, "Bo").await.heard[0]["ending"], ending);
    assert_eq!([fate(&server, "Ann"), fate(&server, "Bo")], [won(), left()]);
}

#[tokio::test]
async fn a_win_can_be_claimed_once_every_opponent_is_out_of_time() {
    let server = Server::start("--idle-seconds 1");
    let settings = json!({"rules": {"pieces_out": 4}, "seats": ["person", "person", "person"], "pace_ms": 20});
    let (_, [mut ann, mut bo, _silent]) = started(&server, settings, ["Ann", "Bo", "Cy"]).await;
    bo.say("resign").await;
    let company = ann.play_until(|event| event["seats"][0]["can_claim"] == true).await.unwrap();
    assert!(company["seats"][2]["away"] == true && company["seats"][2]["resigned"] == false);
    ann.say("claim").await;
    assert_eq!(ann.until("ending").await["left"], json!([1, 2]));
    assert_eq!(["Ann", "Bo", "Cy"].map(|name| fate(&server, name)), [won(), left(), left()]);
}

#[tokio::test]
async fn a_first_place_stands_whoever_leaves_afterwards() {
    let server = Server::start("");
    let names = ["Ann", "Bo", "Cy"];
    let settings =
        json!({"rules": {"pieces": 2, "pieces_out": 2, "play_on": true}, "seats": ["person", "person", "person"]});
    // A table that plays at no pace could end before anyone has resigned.
    let (_, mut players) = started(&server, with(settings, "pace_ms", 15), names).await;
    let [ann, bo, cy] = &mut players;
    tokio::join!(ann.play_until_a_side_is_home(), bo.play_until_a_side_is_home(), cy.play_until_a_side_is_home());
    let first = players[0].game().finishing_order()[0];
    let [leaver, stayer] = [1, 2].map(|step| (first + step) % 3);
    players[leaver].say("resign").await;
    assert_eq!(players[first].refusal(json!({"type": "resign"})).await, "not_now");
    let ending = players[stayer].until("ending").await;
    assert!(ending["winners"] == json!([first]) && ending["counted"] == true, "{ending}");
    assert_eq!(fate(&server, names[first]), won());
}

#[tokio::test]
async fn a_partner_who_stays_plays_on_and_can_win() {
    let server = Server::start("");
    let settings =
        json!({"rules": {"pieces_out": 4, "teams": true}, "seats": ["person", "person", "person", "person"]});
    let (_, [mut ann, mut bo, mut cy, mut di]) = started(&server, settings, ["Ann", "Bo", "Cy", "Di"]).await;
    for (seat, leaver) in [(2, &mut cy), (1, &mut bo), (3, &mut di)] {
        assert!(ann.heard.iter().all(|event| event["type"] != "ending"));
        leaver.say("resign").await;
        ann.until_company(|company| company["seats"][seat]["resigned"] == true).await;
    }
    assert_eq!(ann.until("ending").await["winners"], json!([0]));
    assert_eq!([fate(&server, "Ann"), fate(&server, "Cy")], [won(), left()]);
}

#[tokio::test]
async fn playing_again_keeps_the_seats_and_the_password_and_waits_for_everyone() {
    let mut server = Server::start("");
    let table = server.table(with(quick(&["person", "easy", "person"]), "password", "sesame")).await;
    let mut ann = server.join(&table, "Ann").await;
    let (mut bo, _) = server.knock(&table, "Bo", json!({"password": "sesame"})).await;
    assert_eq!(bo.refusal(json!({"type": "again"})).await, "not_now");
    ann.say("start").await;
    tokio::join!(ann.play_on(), bo.play_on());
    let (mut watcher, _) = server.knock(&table, "Wat", json!({"password": "sesame"})).await;
    assert_eq!(watcher.refusal(json!({"type": "again"})).await, "no_seat");

    tokio::join!(ann.say("again"), bo.say("again"));
    let link = ann.until_company(|company| company["next_table"].is_string()).await["next_table"].take();
    server.restart();
    assert_eq!(server.join(&table, "Bo").await.heard[0]["company"]["next_table"], link);
    assert_eq!(server.get_as("/player.json", "Bo").await["tables"].as_array().unwrap().len(), 1);

    let next = link.as_str().unwrap().trim_start_matches("/tables/");
    assert_eq!(server.knock(next, "Cy", json!({})).await.1["code"], "password_needed");
    let mut again = server.join(next, "Ann").await;
    assert_ne!(again.heard[0]["secret_hash"], ann.heard[0]["secret_hash"]);
    assert!(again.heard[0]["game"].is_null() && again.heard[0]["company"]["seats"][2]["awaited"] == true);
    again.say("start").await;
    again.until("error").await;
    let mut bo = server.join(next, "Bo").await;
    // So the last to come gets the die's hash before the first roll too.
    assert!(bo.heard[0]["game"].is_null());
    let (ending, _) = tokio::join!(again.play_on(), bo.play_on());
    assert!(ending.unwrap()["record"].as_str().unwrap().contains(r#"["person:Ann","easy","person:Bo"]"#));
}
