//! One WebSocket connection, from its first message to its end.

use crate::limits::{MAX_BACKLOG, MAX_MESSAGE_BYTES, MAX_MESSAGES, MESSAGE_PERIOD};
use crate::lobby::{Door, Lobby};
use crate::refusal::Refusal;
use crate::secrets;
use crate::table::{self, Action, Arrival, Command, Joining, Outbox, Role};
use crate::usage::Allowance;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket};
use futures_util::SinkExt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::{Instant, interval_at, timeout};

/// For the first message to come, and for a client to take one of ours.
const PATIENCE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(15);
const HEARTBEAT_EVENT: &str = r#"{"type":"heartbeat"}"#;
/// A client that has not even answered a ping for this long is gone.
const LONGEST_SILENCE: Duration = Duration::from_secs(40);

/// Why a connection ends: with something to tell the client, or not.
type LastWord = Option<Refusal>;

/// A client that has joined a table.
struct Guest<'a> {
    lobby: &'a Arc<Lobby>,
    door: Door,
    name: String,
    address: IpAddr,
    longest_silence: Duration,
}

pub async fn serve(mut socket: WebSocket, lobby: &Arc<Lobby>, id: &str, address: IpAddr) {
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

async fn attend(socket: &mut WebSocket, lobby: &Arc<Lobby>, id: &str, address: IpAddr) -> LastWord {
    let Ok(first) = timeout(PATIENCE, socket.recv()).await else {
        return Some(Refusal::bad_request("send a join message first"));
    };
    let (outbox, mut events) = mpsc::channel(MAX_BACKLOG);
    let first = first?.ok()?;
    let joined = async { join(table::read(&text_of(first)?)?, outbox, lobby, id, address).await };
    let guest = match joined.await {
        Ok(guest) => guest,
        Err(refusal) => return Some(refusal),
    };
    let last_word = relay(socket, &guest, &mut events).await.err().flatten();
    drop(events);
    let _ = guest.door.commands.send(Command::Left).await;
    last_word
}

async fn join<'a>(
    Joining::Join { key, name, password, role, take_back }: Joining,
    outbox: Outbox,
    lobby: &'a Arc<Lobby>,
    id: &str,
    address: IpAddr,
) -> Result<Guest<'a>, Refusal> {
    let door = lobby.door(id)?;
    let takes_back = take_back.unwrap_or(true);
    let arrival = Arrival { key_hash: secrets::key_hash(&key)?, name, role, knows_password: false, takes_back };
    let mut verdict = door.ask(|verdict| Command::Join(arrival.clone(), outbox.clone(), verdict)).await;
    if let (Err(Refusal::PasswordNeeded), Some(password), Some(hash)) = (&verdict, password, &door.password_hash) {
        lobby.usage.spend(address)?;
        secrets::check_password(password, hash.clone()).await?;
        verdict = door.ask(|verdict| Command::Join(Arrival { knows_password: true, ..arrival }, outbox, verdict)).await;
    }
    // A simple program answers no ping while it thinks.
    let thinking = if role == Role::Bot { door.move_time } else { Duration::ZERO };
    Ok(Guest { lobby, door, name: verdict?, address, longest_silence: LONGEST_SILENCE + thinking })
}

/// Passes events out and actions in.
async fn relay(
    socket: &mut WebSocket,
    guest: &Guest<'_>,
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
                if heard_at.elapsed() > guest.longest_silence {
                    return Ok(());
                }
                // A page cannot see pings, so it gets a message as well.
                send(socket, Message::Ping(Default::default())).await?;
                send(socket, HEARTBEAT_EVENT).await?;
            }
            message = socket.recv() => {
                heard_at = Instant::now();
                let is_move = match message.ok_or(None)?.map_err(|_| None)? {
                    Message::Close(_) => return Ok(()),
                    Message::Ping(_) | Message::Pong(_) => false,
                    message => act(socket, guest, message).await?,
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
async fn act(socket: &mut WebSocket, guest: &Guest<'_>, message: Message) -> Result<bool, LastWord> {
    let Guest { lobby, door, name, address, .. } = guest;
    let action = text_of(message).and_then(|text| table::read(&text));
    let is_move = matches!(action, Ok(Action::Move { .. }));
    let verdict = match action {
        Ok(Action::Ping {}) => return send(socket, HEARTBEAT_EVENT).await.map(|()| false),
        Ok(Action::Again {}) => lobby.play_again(door, name, *address).await,
        Ok(action) => door.ask(|verdict| Command::Act(name.clone(), action, verdict)).await,
        Err(refusal) => Err(refusal),
    };
    match verdict {
        Ok(()) => Ok(is_move),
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

async fn send(socket: &mut WebSocket, message: impl Into<Message>) -> Result<(), LastWord> {
    let sent = timeout(PATIENCE, socket.send(message.into())).await;
    sent.ok().and_then(Result::ok).ok_or(None)
}
