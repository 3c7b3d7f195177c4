//! The addresses that the server answers.

use crate::address::Addresses;
use crate::limits::MAX_MESSAGE_BYTES;
use crate::lobby::Lobby;
use crate::refusal::Refusal;
use crate::results::{self, Page};
use crate::{origin, secrets, socket};
use axum::body::Body;
use axum::extract::{ConnectInfo, Path, Query, Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

/// Up to this, a message that is too large gets a refusal. Beyond it the connection is just closed.
const MAX_READ_BYTES: usize = 16 * MAX_MESSAGE_BYTES;
const BODY_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Client(IpAddr);

pub fn site(lobby: Arc<Lobby>, board: Router, addresses: Addresses) -> Router {
    Router::new()
        .route("/results.json", get(results))
        .route("/games.json", get(recent_games))
        .route("/player.json", get(player))
        .route("/site.json", get(site_for_others))
        .route("/tables", post(create_table))
        .route("/tables/{id}/socket", get(connect))
        .merge(board.with_state(()))
        .layer(middleware::from_fn_with_state(lobby.clone(), admit))
        .layer(Extension(Arc::new(addresses)))
        .with_state(lobby)
}

/// Runs around every request.
async fn admit(
    State(lobby): State<Arc<Lobby>>,
    Extension(addresses): Extension<Arc<Addresses>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let client = addresses.of_client(peer, request.headers());
    lobby.usage.request(client)?;
    origin::check(request.headers(), &addresses.origins)?;
    request.extensions_mut().insert(Client(client));
    let mut response = next.run(request).await;
    for (name, value) in [
        // A table's link is its secret.
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

async fn create_table(
    State(lobby): State<Arc<Lobby>>,
    Extension(Client(address)): Extension<Client>,
    body: Body,
) -> Result<impl IntoResponse, Refusal> {
    let read = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, MAX_MESSAGE_BYTES)).await;
    let bytes =
        read.map_err(|_| Refusal::bad_request("the request's body did not come"))?.map_err(|_| Refusal::TooLarge)?;
    let wanted = serde_json::from_slice(&bytes)
        .map_err(|cause| Refusal::BadRequest(format!("cannot read that table: {cause}")))?;
    lobby.usage.spend(address)?;
    // In a task of its own, so that a client who hangs up cannot leave a table saved and not running.
    let id = tokio::spawn(lobby.create(wanted)).await.map_err(|_| Refusal::NotSaved)??;
    Ok((StatusCode::CREATED, Json(json!({"table": id, "link": format!("/tables/{id}")}))))
}

async fn connect(
    State(lobby): State<Arc<Lobby>>,
    Extension(Client(address)): Extension<Client>,
    Path(id): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    // The usual buffers take 128 KB for each connection.
    let upgrade = upgrade.read_buffer_size(1024).write_buffer_size(0);
    let upgrade = upgrade.max_message_size(MAX_READ_BYTES).max_frame_size(MAX_READ_BYTES);
    upgrade.on_upgrade(async move |socket| socket::serve(socket, &lobby, &id, address).await)
}

async fn results(State(lobby): State<Arc<Lobby>>) -> Result<impl IntoResponse, Refusal> {
    Ok(([(header::CONTENT_TYPE, "application/json")], lobby.services.scorer.latest().await?))
}

async fn recent_games(State(lobby): State<Arc<Lobby>>, uri: Uri, headers: HeaderMap) -> Result<Json<Value>, Refusal> {
    let Query(page) = Query::<Page>::try_from_uri(&uri).map_err(Refusal::bad_request)?;
    let key_hash = key_hash_in(&headers)?;
    let read = move || results::recent(&lobby.reader, &lobby.services.tags, key_hash.as_deref(), &page);
    let recent = tokio::task::spawn_blocking(read).await.ok().and_then(Result::ok);
    Ok(Json(json!(recent.ok_or(Refusal::NotRead)?)))
}

async fn player(State(lobby): State<Arc<Lobby>>, headers: HeaderMap) -> Result<Json<Value>, Refusal> {
    let key_hash = key_hash_in(&headers)?;
    let key_hash =
        key_hash.ok_or_else(|| Refusal::bad_request("send your key in the header Authorization: Bearer KEY"))?;
    let tables = lobby.tables_of(&key_hash).into_iter().map(|(id, listing)| {
        let mut table = json!(listing);
        table["link"] = format!("/tables/{id}").into();
        table
    });
    Ok(Json(json!({"tag": lobby.services.tags.of(&key_hash), "tables": Vec::from_iter(tables)})))
}

/// Only a browser on this machine needs to ask, and nobody else is told an address on its network.
async fn site_for_others(
    Extension(addresses): Extension<Arc<Addresses>>,
    Extension(Client(client)): Extension<Client>,
) -> Json<Value> {
    Json(json!({"site": client.to_canonical().is_loopback().then(|| addresses.for_others()).flatten()}))
}

fn key_hash_in(headers: &HeaderMap) -> Result<Option<String>, Refusal> {
    let text = headers.get(header::AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    text.as_deref().and_then(|text| text.strip_prefix("Bearer ")).map(secrets::key_hash).transpose()
}
