//! Bringing a database of any earlier version up to date.

use crate::secrets;
use anyhow::{Result, ensure};
use rusqlite::{Connection, TransactionBehavior, params};
use serde_json::{Value, json};

/// "Ludo" in ASCII.
const APPLICATION_ID: i32 = 0x4c75_646f;

type Migration = fn(&Connection) -> Result<()>;

/// Each takes the database from the version before to its own. A released one never changes.
pub const MIGRATIONS: &[Migration] = &[to_version_1, to_version_2];

/// 0 for an empty one.
pub fn version_of(database: &Connection) -> Result<usize> {
    let number = |query: &str| database.query_row(query, [], |row| row.get::<_, i32>(0));
    let is_ours = number("PRAGMA application_id")? == APPLICATION_ID;
    ensure!(is_ours || number("SELECT count(*) FROM sqlite_schema")? == 0, "it is another program's database");
    Ok(number("PRAGMA user_version")? as usize)
}

pub fn migrate(database: &mut Connection, migrations: &[Migration]) -> Result<()> {
    let all = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = version_of(&all)?;
    let latest = migrations.len();
    ensure!(version <= latest, "it has version {version} and this release reads up to {latest}; upgrade ludo-server");
    if version < latest {
        migrations[version..].iter().try_for_each(|migration| migration(&all))?;
        all.execute_batch(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {latest}"))?;
    }
    Ok(all.commit()?)
}

fn to_version_1(database: &Connection) -> Result<()> {
    Ok(database.execute_batch(include_str!("../../migrations/1.sql"))?)
}

fn to_version_2(database: &Connection) -> Result<()> {
    database.execute_batch(include_str!("../../migrations/2.sql"))?;
    database.execute("INSERT INTO server VALUES (?)", [secrets::secret()])?;
    let mut query =
        database.prepare("SELECT id, state, (SELECT count(*) FROM moves WHERE table_id = id) FROM tables")?;
    let rows = query.query_map([], |row| row.try_into())?;
    for (id, state, moves) in rows.collect::<rusqlite::Result<Vec<(String, String, u32)>>>()? {
        // A damaged table is left as it is.
        if let Some(state) = table_in_version_2(&state, moves) {
            database.execute("UPDATE tables SET state = ? WHERE id = ?", params![state.to_string(), id])?;
        }
    }
    Ok(())
}

/// The table gets a secret for all rolls that nobody has seen, and its players get their keys.
fn table_in_version_2(state: &str, moves: u32) -> Option<Value> {
    let mut table: Value = serde_json::from_str(state).ok()?;
    let seed = table.as_object_mut()?.remove("seed")?;
    let salt = table.as_object_mut()?.remove("salt")?;
    let members = table["members"].as_array()?.clone();
    let starters = table["starters"].as_array()?.clone();

    // The roll on the board has been shown, and stays.
    let seeded = (!starters.is_empty()).then(|| json!({"seed": seed, "salt": salt, "rolls": moves + 1}));
    table["dice"] = json!({"secret": secrets::secret(), "seeded": seeded});
    table["awaited"] = json!([]);

    let mut absences = Vec::new();
    for (seat, starter) in starters.iter().enumerate().filter(|(_, starter)| starter["kind"] != "agent") {
        let member = members.iter().find(|member| member["name"] == starter["name"]);
        let key_hash = json!(member.map(|member| &member["key_hash"]));
        table["starters"][seat].as_object_mut()?.insert("key_hash".to_owned(), key_hash);
        let held = table["seats"].get_mut(seat)?;
        // A seat that was handed to an agent is its player's to take back. The game still does not count.
        if held.get("agent").is_some() {
            *held = json!({starter["kind"].as_str()?: starter["name"]});
            absences.push(json!({"seat": seat, "has_resigned": false}));
            table["counted"] = false.into();
        }
    }
    table["absences"] = absences.into();
    Some(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_run_once_and_all_or_nothing() {
        let mut database = Connection::open_in_memory().unwrap();
        migrate(&mut database, &MIGRATIONS[..1]).unwrap();
        database.execute_batch("INSERT INTO tables VALUES ('a', '{}'), ('b', '[')").unwrap();
        let failing: Migration = |_| anyhow::bail!("it fails");
        assert!(migrate(&mut database, &[MIGRATIONS, &[failing]].concat()).is_err());
        for _ in 0..2 {
            migrate(&mut database, MIGRATIONS).unwrap();
        }
        let states = database.query_row("SELECT group_concat(state) FROM tables", [], |row| row.get(0));
        assert_eq!(states, Ok("{},[".to_owned()));
        assert!(migrate(&mut database, &MIGRATIONS[..1]).unwrap_err().to_string().contains("upgrade ludo-server"));

        let mut foreign = Connection::open_in_memory().unwrap();
        foreign.execute_batch("CREATE TABLE notes (text)").unwrap();
        assert!(migrate(&mut foreign, MIGRATIONS).unwrap_err().to_string().contains("another program's"));
    }
}
