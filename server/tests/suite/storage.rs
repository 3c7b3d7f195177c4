//! The database as whoever runs the server meets it: stopping, backing up and upgrading.

use crate::common;
use crate::common::{Server, row_of};
use ludo_env::{Die, Record, Seed};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const VERSION_1: &str = include_str!("../fixtures/database-v1.sql");

fn count(file: &Path, table: &str) -> u32 {
    let database = rusqlite::Connection::open(file).unwrap();
    assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

#[cfg(unix)]
fn files_in(folder: &Path) -> Vec<(String, u32)> {
    use std::os::unix::fs::PermissionsExt;
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files
        .map(|file| (file.file_name().into_string().unwrap(), file.metadata().unwrap().permissions().mode() & 0o777))
        .collect()
}

/// Replaces the stopped server's database with a dump. Returns the id of its first table.
fn restore(server: &mut Server, dump: &str) -> String {
    server.kill();
    fs::remove_dir_all(server.data()).unwrap();
    fs::create_dir(server.data()).unwrap();
    let database = server.database();
    database.execute_batch(dump).unwrap();
    database.query_row("SELECT id FROM tables ORDER BY rowid", [], |row| row.get(0)).unwrap()
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_leaves_one_whole_file_that_only_its_owner_can_read() {
    let mut server = Server::start("");
    restore(&mut server, VERSION_1);
    let everyones = std::os::unix::fs::PermissionsExt::from_mode(0o644);
    fs::set_permissions(server.data().join("ludo.sqlite"), everyones).unwrap();
    server.restart();
    let table = server.table(json!({"seats": ["person", "easy", "easy", "easy"], "pace_ms": 5})).await;
    let mut ann = server.join(&table, "Ann").await;
    ann.say("start").await;
    ann.play_until(|event| event["number"] == 30).await;
    assert!(files_in(&server.data()).iter().all(|&(_, mode)| mode == 0o600));

    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", server.process.id())]).status().unwrap();
    assert_eq!(ann.play_on().await, None);
    assert!(server.process.wait().unwrap().success());
    assert_eq!(files_in(&server.data()), [("ludo.sqlite".to_owned(), 0o600)]);
    assert!(count(&server.data().join("ludo.sqlite"), "moves") as usize >= 9 + ann.moves().count());
}

#[tokio::test]
async fn a_busy_server_is_backed_up_and_the_backup_plays_on() {
    let server = Server::start("");
    let mut watchers = Vec::new();
    let mut table = String::new();
    for _ in 0..20 {
        table = server.table(json!({"seats": ["easy", "easy", "easy", "easy"], "pace_ms": 10})).await;
        let mut ann = server.join(&table, "Ann").await;
        ann.say("start").await;
        ann.until("move").await;
        watchers.push(ann);
    }
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("new/copy.sqlite");
    for _ in 0..2 {
        assert!(server.command(&["backup", backup.to_str().unwrap()]).status.success());
        assert!(count(&backup, "tables") == 20 && count(&backup, "moves") >= 20);
    }
    #[cfg(unix)]
    assert_eq!(files_in(backup.parent().unwrap()), [("copy.sqlite".to_owned(), 0o600)]);

    let notes = folder.path().join("notes.txt");
    fs::write(&notes, "my notes").unwrap();
    for taken in
        [notes.clone(), server.data().join("ludo.sqlite"), server.data().join("ludo.sqlite-wal"), server.data()]
    {
        let refusal = server.command(&["backup", taken.to_str().unwrap()]);
        assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("name a"), "{taken:?}");
    }
    assert_eq!(fs::read_to_string(notes).unwrap(), "my notes");

    let mut other = Server::start("");
    restore(&mut other, VERSION_1);
    fs::copy(backup, other.data().join("ludo.sqlite")).unwrap();
    other.restart();
    assert_eq!(other.join(&table, "Ann").await.heard[0]["secret_hash"], watchers[19].heard[0]["secret_hash"]);
}

#[tokio::test]
async fn a_game_in_a_database_of_version_1_goes_on_with_the_secret_die() {
    let mut server = Server::start("");
    let table = restore(&mut server, VERSION_1);
    // These may run beside the earlier release's server, so they must leave its database as it is.
    let before = fs::read(server.data().join("ludo.sqlite")).unwrap();
    let results = server.results();
    let exported = String::from_utf8(server.command(&["export"]).stdout).unwrap();
    assert!(VERSION_1.contains(exported.trim()) && row_of(&results, "Ann")["games"] == 1);
    assert_eq!(fs::read(server.data().join("ludo.sqlite")).unwrap(), before);

    server.restart();
    assert_eq!(server.results(), results);
    let public = server.get("/results.json").await;
    assert!(public["games"] == 1 && !public.to_string().contains("Ann"));
    assert_eq!(server.get("/games.json").await["games"][0]["players"][1]["name"], "easy");
    let (_, watching) = server.knock(&table, "Wat", json!({"password": "open sesame"})).await;
    assert_eq!([&watching["first_secret_roll"], &json!(watching["game"]["moves"].as_array().unwrap().len())], [10, 9]);

    let ending = server.join(&table, "Ann").await.play_on().await.unwrap();
    let game = Record::from_line(ending["record"].as_str().unwrap()).unwrap().game;
    let seed: Seed = serde_json::from_value(ending["seeded"]["seed"].clone()).unwrap();
    assert!(ending["counted"] == true && seed.get() == 1313818670374435 && !game.has_seed());
    for (number, roll) in game.all_rolls().into_iter().enumerate() {
        let seeded = Die::at(seed, number as u64).roll().get();
        assert_eq!(roll.get(), if number < 10 { seeded } else { common::secret_roll(&ending, number) });
    }
    let public = server.wait_for("/results.json", |results| results["games"] == 2).await;
    assert!(!public.to_string().contains("Ann"));
}

#[tokio::test]
async fn version_1_tables_open_before_their_game_and_after_a_hand_over() {
    let unstarted = "UPDATE tables SET state = json_set(state, '$.starters', json('[]')); DELETE FROM moves";
    let handed_over =
        r#"UPDATE tables SET state = json_set(state, '$.seats[0]', json('{"agent": "beginner"}'), '$.pace_ms', 9)"#;
    for (change, first_secret_roll, counted) in [(unstarted, 0, true), (handed_over, 10, false)] {
        let mut server = Server::start("");
        let table = restore(&mut server, &format!("{VERSION_1}{change}"));
        server.restart();
        let mut ann = server.join(&table, "Ann").await;
        let snapshot: Value = ann.heard[0].clone();
        assert!(snapshot["first_secret_roll"] == first_secret_roll && snapshot["counted"] == counted, "{snapshot}");
        assert!(snapshot["company"]["seats"][0]["name"] == "Ann" && snapshot["company"]["seats"][0]["away"] == false);
        ann.say("start").await;
        assert_eq!(ann.play_on().await.unwrap()["counted"], counted);
    }
}

#[tokio::test]
async fn a_database_of_version_2_opens() {
    let mut server = Server::start("");
    let table = restore(&mut server, include_str!("../fixtures/database-v2.sql"));
    server.restart();
    let results = server.get("/results.json").await;
    assert!(row_of(&results, "Bo")["left"] == 1 && row_of(&results, "Ann")["win_rate"]["value"] == 1.0, "{results}");
    let (_, watching) = server.knock(&table, "Wat", json!({})).await;
    assert_eq!(watching["company"]["seats"][1]["away"], true);
    let ending = server.join(&table, "Ann").await.play_on().await.unwrap();
    assert_eq!([&ending["winners"], &ending["left"]], [&json!([0]), &json!([1])]);
}
