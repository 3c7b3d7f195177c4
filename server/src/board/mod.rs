//! The pages and files that browsers load, from a folder or from inside the program.

mod inside;

use anyhow::ensure;
use axum::Router;
use axum::extract::Request;
use axum::http::Uri;
use axum::middleware::map_request;
use axum::routing::get_service;
use inside::Inside;
use std::path::Path;
use tower_http::services::fs::{Backend, ServeDir, TokioBackend};

/// Where `scripts/board` builds the board.
const USUAL_FOLDER: &str = "web/dist";

/// Serves the board in `folder`. Without one, a server that has a board inside serves that.
pub fn routes(folder: Option<&Path>) -> anyhow::Result<Router> {
    if let (None, Some(inside)) = (folder, Inside::of_this_build()) {
        return Ok(routes_from(Path::new(""), inside));
    }
    let folder = folder.unwrap_or(Path::new(USUAL_FOLDER));
    ensure!(
        folder.is_dir(),
        "there is no built board in {}; run scripts/serve, or name its folder with --web",
        folder.display()
    );
    Ok(routes_from(folder, TokioBackend))
}

fn routes_from(folder: &Path, backend: impl Backend) -> Router {
    let files = ServeDir::with_backend(folder, backend);
    let page = |file: &'static str| {
        let ask_for_the_file = move |mut request: Request| async move {
            *request.uri_mut() = Uri::from_static(file);
            request
        };
        get_service(files.clone()).layer(map_request(ask_for_the_file))
    };
    Router::new()
        .route("/", page("/online/lobby.html"))
        .route("/results", page("/online/results.html"))
        .route("/tables/{id}", page("/online/table.html"))
        // Chat programs and people add a slash to a link.
        .route("/tables/{id}/", page("/online/table.html"))
        .nest_service("/static", files.clone().redirect_path_prefix("/static"))
}
