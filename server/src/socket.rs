//! One WebSocket connection, from its first message to its end.

use crate::limits::{Allowance, MAX_BACKLOG, MAX_MESSAGE_BYTES, MAX_MESSAGES, MESSAGE_PERIOD};
use crate::lobby::{Door, Lobby};
use crate::refusal::Refusal;
use crate::secrets;
use crate::table::{self, Action, Arrival, Command, Joining, Outbox};
use axum::extract::ws::{Message, Utf8Bytes, WebSocket};
use futures_util::SinkExt;
use std::net::IpAddr;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, interval_at, timeout};

/// For the first message to come, and for a client to take one of ours.
const PATIENCE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(15);
/// A client that has not even answered a ping for this long is gone.
const LONGEST_SILENCE: Duration = Duration::from_secs(40);

/// Why a connection ends: with something to tell the client, or not.
type LastWord = Option<Refusal>;

pub async fn serve(mut socket: WebSocket, lobby: &Lobby, id: &str, address: IpAddr) {
    // The slot is held to the last, so that lingering connections count too.
    let slot = lobby.usage.connect(address);
    let last_word = match &slot {
        Ok(_) => attend(&mut socket, lobby, id, address).await,
        Err(refusal) => Some(refusal.clone()),
    };
    if let Some(refusal) = last_word {
        let _ = send(&mut socket, refusal.to_json().to_string()).await;
    }
    // Closing with messages unread would reset the connection, and could lose the refusal on its way.
    let close = async {
        let _ = socket.close().await;
        while let Some(Ok(_)) = socket.recv().await {}
    };
    let _ = timeout(Duration::from_secs(1), close).await;
}

async fn attend(socket: &mut WebSocket, lobby: &Lobby, id: &str, address: IpAddr) -> LastWord {
    let Ok(first) = timeout(PATIENCE, socket.recv()).await else {
        return Some(Refusal::bad_request("send a join message first"));
    };
    let (outbox, mut events) = mpsc::channel(MAX_BACKLOG);
    let first = first?.ok()?;
    let joined = async { join(table::read(&text_of(first)?)?, outbox, lobby, id, address).await };
    let (door, name) = match joined.await {
        Ok(joined) => joined,
        Err(refusal) => return Some(refusal),
    };
    let last_word = relay(socket, &door, &name, &mut events).await.err().flatten();
    drop(events);
    let _ = door.commands.send(Command::Left).await;
    last_word
}

async fn join(
    Joining::Join { key, name, password, role }: Joining,
    outbox: Outbox,
    lobby: &Lobby,
    id: &str,
    address: IpAddr,
) -> Result<(Door, String), Refusal> {
    let door = lobby.door(id)?;
    let arrival = Arrival { key_hash: secrets::key_hash(&key)?, name, role, knows_password: false };
    let mut verdict = ask(&door, |verdict| Command::Join(arrival.clone(), outbox.clone(), verdict)).await;
    if let (Err(Refusal::PasswordNeeded), Some(password), Some(hash)) = (&verdict, password, &door.password_hash) {
        lobby.usage.spend(address)?;
        secrets::check_password(password, hash.clone()).await?;
        verdict =
            ask(&door, |verdict| Command::Join(Arrival { knows_password: true, ..arrival }, outbox, verdict)).await;
    }
    Ok((door, verdict?))
}

/// Passes events out and actions in.
async fn relay(
    socket: &mut WebSocket,
    door: &Door,
    name: &str,
    events: &mut mpsc::Receiver<Utf8Bytes>,
) -> Result<(), LastWord> {
    let mut allowance = Allowance::new(MAX_MESSAGES, MESSAGE_PERIOD);
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    let mut heard_at = Instant::now();
    loop {
        tokio::select! {
            event = events.recv() => {
                let event = event.ok_or(Refusal::TooFast("events were waiting for you"))?;
                send(socket, Message::Text(event)).await?;
            }
            _ = heartbeat.tick() => {
                if heard_at.elapsed() > LONGEST_SILENCE {
                    return Ok(());
                }
                // A page cannot see pings, so it gets a message as well.
                send(socket, Message::Ping(Default::default())).await?;
                send(socket, r#"{"type":"heartbeat"}"#).await?;
            }
            message = socket.recv() => {
                heard_at = Instant::now();
                let is_move = match message.ok_or(None)?.map_err(|_| None)? {
                    Message::Close(_) => return Ok(()),
                    Message::Ping(_) | Message::Pong(_) => false,
                    message => act(socket, door, name, message).await?,
                };
                // The server asks for each move, and so sets their rate itself.
                if !is_move && !allowance.spend() {
                    return Err(Some(Refusal::TooFast("messages")));
                }
            }
        }
    }
}

/// Returns whether `message` was a move, and was played.
async fn act(socket: &mut WebSocket, door: &Door, name: &str, message: Message) -> Result<bool, LastWord> {
    let attempt = async {
        let action: Action = table::read(&text_of(message)?)?;
        let is_move = matches!(action, Action::Move { .. });
        ask(door, |verdict| Command::Act(name.to_owned(), action, verdict)).await.map(|()| is_move)
    };
    match attempt.await {
        Ok(is_move) => Ok(is_move),
        Err(refusal) => send(socket, refusal.to_json().to_string()).await.map(|()| false),
    }
}

fn text_of(message: Message) -> Result<Utf8Bytes, Refusal> {
    match message {
        Message::Text(text) if text.len() > MAX_MESSAGE_BYTES => Err(Refusal::TooLarge),
        Message::Text(text) => Ok(text),
        _ => Err(Refusal::bad_request("a message is one JSON object, as text")),
    }
}

async fn ask<T>(
    door: &Door,
    command: impl FnOnce(oneshot::Sender<Result<T, Refusal>>) -> Command,
) -> Result<T, Refusal> {
    let (verdict, answer) = oneshot::channel();
    door.commands.send(command(verdict)).await.map_err(|_| Refusal::NoSuchTable)?;
    answer.await.map_err(|_| Refusal::NoSuchTable)?
}

async fn send(socket: &mut WebSocket, message: impl Into<Message>) -> Result<(), LastWord> {
    let sent = timeout(PATIENCE, socket.send(message.into())).await;
    sent.ok().and_then(Result::ok).ok_or(None)
}
