//! The real server on a free port of this machine, and clients of it.

use futures_util::{SinkExt, StreamExt};
use hmac::{Hmac, Mac};
use ludo_env::{Game, Players};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

pub const SERVER: &str = env!("CARGO_BIN_EXE_ludo-server");
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    pub process: Child,
    /// Such as `127.0.0.1:4321`.
    pub address: String,
    flags: Vec<String>,
    folder: tempfile::TempDir,
}

fn launch(folder: &Path, flags: &[String]) -> (Child, String) {
    let mut command = Command::new(SERVER);
    command.args(["--port", "0", "--web"]).arg(folder).arg("--data").arg(folder.join("data")).args(flags);
    let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (process, greeting.split('/').nth(2).unwrap().to_owned())
}

impl Server {
    pub fn start(flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let flags = Vec::from_iter(flags.split_whitespace().map(str::to_owned));
        let (process, address) = launch(folder.path(), &flags);
        Self { process, address, flags, folder }
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.address) = launch(self.folder.path(), &self.flags);
    }

    /// Runs the command on the same data.
    pub fn command(&self, words: &[&str]) -> Output {
        Command::new(SERVER).args(words).arg("--data").arg(self.data()).output().unwrap()
    }

    pub fn results(&self) -> Value {
        serde_json::from_slice(&self.command(&["results", "--json"]).stdout).unwrap()
    }

    /// The status and the body. `head` is the request's line, and any headers.
    pub async fn request(&self, head: &str, body: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        let (address, length) = (&self.address, body.len());
        let request =
            format!("{head}\r\nHost: {address}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data().join("ludo.sqlite")).unwrap()
    }

    pub async fn get(&self, path: &str) -> Value {
        self.request(&format!("GET {path} HTTP/1.1"), "").await.1
    }

    /// With the usual key of `name`.
    pub async fn get_as(&self, path: &str, name: &str) -> Value {
        self.request(&format!("GET {path} HTTP/1.1\r\nAuthorization: Bearer {}", key_of(name)), "").await.1
    }

    /// Asks until the answer `is_wanted`.
    pub async fn wait_for(&self, path: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let answer = self.get(path).await;
            if is_wanted(&answer) {
                return answer;
            }
            assert!(began.elapsed() < PATIENCE, "{path} is still {answer}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Asks for a table whose host is Ann unless it has a key, and that plays without pauses.
    pub async fn try_table(&self, mut settings: Value) -> Value {
        settings.as_object_mut().unwrap().entry("key").or_insert(key_of("Ann").into());
        settings.as_object_mut().unwrap().entry("pace_ms").or_insert(0.into());
        self.request("POST /tables HTTP/1.1", &settings.to_string()).await.1
    }

    pub async fn table(&self, settings: Value) -> String {
        let answer = self.try_table(settings).await;
        answer["table"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    pub fn socket_address(&self, table: &str) -> String {
        format!("ws://{}/tables/{table}/socket", self.address)
    }

    /// Joins as `name` with its usual key and `more` in the message. Returns the first answer too.
    pub async fn knock(&self, table: &str, name: &str, more: Value) -> (Client, Value) {
        let small = WebSocketConfig::default().read_buffer_size(4096);
        let (socket, _) = connect_async_with_config(self.socket_address(table), Some(small), true).await.unwrap();
        let mut client = Client { socket, heard: Vec::new() };
        let mut join = json!({"type": "join", "name": name, "key": key_of(name)});
        join.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        client.send(join).await;
        let first = client.next().await.unwrap();
        (client, first)
    }

    pub async fn join(&self, table: &str, name: &str) -> Client {
        let (client, first) = self.knock(table, name, json!({})).await;
        assert_eq!(first["type"], "snapshot", "{first}");
        client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn key_of(name: &str) -> String {
    format!("the secret key of {name}")
}

/// The only row of the player called `name`.
pub fn row_of(results: &Value, name: &str) -> Value {
    let rows = Vec::from_iter(results["rows"].as_array().unwrap().iter().filter(|row| row["player"]["name"] == name));
    assert_eq!(rows.len(), 1, "{name} in {results}");
    rows[0].clone()
}

/// As the protocol's page describes it.
pub fn secret_roll(ending: &Value, number: usize) -> u8 {
    let keyed = Hmac::<sha2::Sha256>::new_from_slice(ending["secret"].as_str().unwrap().as_bytes()).unwrap();
    let digest = keyed.chain_update(format!("roll {number}")).finalize().into_bytes();
    // 256 is 4 modulo 6, and so is each higher power.
    let high: u32 = digest[..31].iter().map(|&byte| 4 * u32::from(byte)).sum();
    1 + ((high + u32::from(digest[31])) % 6) as u8
}

pub struct Client {
    pub socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// Every event so far.
    pub heard: Vec<Value>,
}

impl Client {
    pub async fn send(&mut self, message: Value) {
        // A connection that has been closed shows at the next read.
        let _ = self.socket.send(message.to_string().into()).await;
    }

    /// Sends a message that has only its type.
    pub async fn say(&mut self, kind: &str) {
        self.send(json!({"type": kind})).await;
    }

    /// `None` once the connection has ended.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            let message = tokio::time::timeout(PATIENCE, self.socket.next()).await.expect("nothing came")?.ok()?;
            if message.is_text() {
                self.heard.push(serde_json::from_str(message.to_text().unwrap()).unwrap());
                return self.heard.last().cloned();
            }
        }
    }

    /// The next event of this type, or the next `choose`.
    pub async fn until(&mut self, kind: &str) -> Value {
        loop {
            let event = self.next().await.unwrap_or_else(|| panic!("no {kind} after {:?}", self.heard.last()));
            if event["type"] == kind || event["op"] == kind {
                return event;
            }
        }
    }

    pub async fn until_company(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let company = self.until("company").await;
            if is_wanted(&company) {
                return company;
            }
        }
    }

    /// The code with which `message` is refused.
    pub async fn refusal(&mut self, message: Value) -> Value {
        self.send(message).await;
        self.until("error").await["code"].take()
    }

    pub async fn answer(&mut self, choose: &Value) {
        self.send(json!({"id": choose["id"], "piece": choose["movable"][0]})).await;
    }

    /// Answers every question. Returns the ending, or `None` if the connection ends first.
    pub async fn play_on(&mut self) -> Option<Value> {
        self.play_until(|event| event["type"] == "ending").await
    }

    pub async fn play_until_a_side_is_home(&mut self) {
        while self.game().finishing_order().is_empty() {
            self.play_until(|event| event["type"] == "move").await.unwrap();
        }
    }

    /// The game as it was told since the latest snapshot, which must be that of the start.
    pub fn game(&self) -> Game {
        let snapshot = self.heard.iter().rfind(|event| event["type"] == "snapshot").unwrap();
        let rules = serde_json::from_value(snapshot["rules"].clone()).unwrap();
        let players = Players::try_from(snapshot["company"]["seats"].as_array().unwrap().len() as i64).unwrap();
        let rolls = self.moves().map(|event| serde_json::from_value(event["roll"].clone()).unwrap()).collect();
        let mut game = Game::with_rolls(rules, players, snapshot["game"]["starter"].as_u64().unwrap() as usize, rolls);
        for event in self.moves() {
            game.play(event["piece"].as_u64().map(|piece| piece as usize)).unwrap();
        }
        game
    }

    pub async fn play_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        loop {
            match self.next().await? {
                event if event["op"] == "choose" => self.answer(&event).await,
                event if is_wanted(&event) => return Some(event),
                _ => {}
            }
        }
    }

    pub fn moves(&self) -> impl Iterator<Item = &Value> {
        self.heard.iter().filter(|event| event["type"] == "move")
    }
}
