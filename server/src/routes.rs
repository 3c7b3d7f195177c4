//! The addresses that the server answers.

use crate::limits::MAX_MESSAGE_BYTES;
use crate::lobby::Lobby;
use crate::origin::{self, Origin};
use crate::refusal::Refusal;
use crate::socket;
use axum::body::Body;
use axum::extract::{ConnectInfo, Path, Request, State, WebSocketUpgrade};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::json;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tower_http::services::{ServeDir, ServeFile};

/// Up to this, a message that is too large gets a refusal. Beyond it the connection is just closed.
const MAX_READ_BYTES: usize = 16 * MAX_MESSAGE_BYTES;
const BODY_TIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Gate {
    origins: Arc<[Origin]>,
    behind_proxy: bool,
}

#[derive(Clone, Copy)]
struct Client(IpAddr);

pub fn site(lobby: Arc<Lobby>, web: &std::path::Path, origins: Vec<Origin>, behind_proxy: bool) -> Router {
    let page = |name: &str| ServeFile::new(web.join("online").join(name));
    Router::new()
        .route_service("/", page("lobby.html"))
        .route_service("/results", page("results.html"))
        .route_service("/tables/{id}", page("table.html"))
        // Chat programs and people add a slash to a link.
        .route_service("/tables/{id}/", page("table.html"))
        .route("/results.json", get(results))
        .route("/tables", post(create_table))
        .route("/tables/{id}/socket", get(connect))
        .nest_service("/static", ServeDir::new(web))
        .layer(middleware::from_fn_with_state(Gate { origins: origins.into(), behind_proxy }, admit))
        .with_state(lobby)
}

/// Runs around every request.
async fn admit(
    State(gate): State<Gate>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    origin::check(request.headers(), &gate.origins)?;
    // Only the last entry is the proxy's own word.
    let forwarded = request.headers().get_all("x-forwarded-for").iter().next_back().filter(|_| gate.behind_proxy);
    let forwarded = forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    request.extensions_mut().insert(Client(forwarded.unwrap_or(peer.ip())));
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

async fn results(State(lobby): State<Arc<Lobby>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], lobby.services.scorer.latest().await)
}
