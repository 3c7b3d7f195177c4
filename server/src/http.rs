//! Accepting connections, and keeping those that speak plain HTTP within time-outs and limits.

use crate::limits::Limits;
use crate::usage::household;
use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_io_timeout::TimeoutStream;

/// For a request's head to come, on a new connection or after the last answer.
const HEAD_TIME: Duration = Duration::from_secs(10);
/// For a client to take any more of an answer.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// Other programs on the same host may add many cookies.
const MAX_HEAD_BYTES: usize = 32 << 10;

/// Once it becomes a WebSocket its task ends, and the limits of those apply.
struct Connection {
    household: IpAddr,
    last_request: Arc<Mutex<Instant>>,
    task: JoinHandle<()>,
}

/// Never returns.
pub async fn serve(mut listener: TcpListener, site: Router, limits: Limits, behind_proxy: bool) {
    // A proxy speaks for everyone.
    let max_per_address = if behind_proxy { u32::MAX } else { limits.max_per_address };
    let mut open = Vec::<Connection>::new();
    loop {
        // Unlike tokio's, axum's `accept` waits and tries again after an error.
        let (stream, peer) = Listener::accept(&mut listener).await;
        let household = household(peer.ip());
        open.retain(|connection| !connection.task.is_finished());
        make_space(&mut open, max_per_address, |connection| connection.household == household);
        make_space(&mut open, limits.max_connections, |_| true);
        let last_request = Arc::new(Mutex::new(Instant::now()));
        let task = tokio::spawn(answer(stream, peer, site.clone(), last_request.clone()));
        open.push(Connection { household, last_request, task });
    }
}

/// If the connections that `count` are at their limit, closes the one that has asked nothing for longest.
/// Turning the newcomer away instead would let silent connections lock everyone out.
fn make_space(open: &mut Vec<Connection>, limit: u32, counts: impl Fn(&Connection) -> bool) {
    let counted = || (0..open.len()).filter(|&index| counts(&open[index]));
    if counted().count() < limit as usize {
        return;
    }
    let last_request = |&index: &usize| *open[index].last_request.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(stalest) = counted().min_by_key(last_request) {
        open.swap_remove(stalest).task.abort();
    }
}

async fn answer(stream: TcpStream, peer: SocketAddr, site: Router, last_request: Arc<Mutex<Instant>>) {
    // Moves are small, and must not wait for more to fill a packet.
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(WRITE_TIME));
    let site = TowerToHyperService::new(site);
    let service = service_fn(|mut request| {
        *last_request.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        request.extensions_mut().insert(ConnectInfo(peer));
        site.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(MAX_HEAD_BYTES);
    // A failure concerns that client alone.
    let _ = builder.serve_connection(TokioIo::new(Box::pin(stream)), service).with_upgrades().await;
}
