//! The `ludo-server` command. `docs/online.md` describes what it serves.

mod limits;
mod lobby;
mod names;
mod origin;
mod refusal;
mod results;
mod routes;
mod secrets;
mod socket;
mod store;
mod table;

use anyhow::{Context, ensure};
use axum::serve::ListenerExt;
use clap::Parser;
use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;

/// Online Ludo tables for people and bots, with counted results.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  ludo-server --port 8080 --data runs/server
  ludo-server results
  ludo-server export > games.jsonl"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The folder with the database
    #[arg(long, value_name = "DIR", global = true, default_value = "runs/server")]
    data: PathBuf,
    #[command(flatten)]
    serving: Serving,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print each person's and each agent's results
    Results {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the counted games as records, one a line
    Export {
        /// Also those that do not count, and those that were left unfinished
        #[arg(long)]
        all: bool,
    },
}

#[derive(clap::Args)]
struct Serving {
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The built board, which scripts/board --build makes
    #[arg(long, value_name = "DIR", env = "LUDO_WEB", default_value = "web/dist")]
    web: PathBuf,
    /// An address under which browsers reach it, such as https://ludo.example.org; it may be given several times
    #[arg(long, value_name = "URL")]
    origin: Vec<origin::Origin>,
    /// Take each client's address from the X-Forwarded-For that your proxy sets
    #[arg(long)]
    behind_proxy: bool,
    #[command(flatten, next_help_heading = "Limits")]
    limits: limits::Limits,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text.eq_ignore_ascii_case("localhost") { "127.0.0.1" } else { text };
    text.parse().map_err(|_| "give an IP address, such as 127.0.0.1 or 0.0.0.0")
}

fn main() -> ExitCode {
    let Cli { command, data, serving } = Cli::parse();
    let result = match command {
        None => serve(data, serving),
        Some(command) => report(data, command),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// It works beside a running server too.
fn report(data: PathBuf, command: Command) -> anyhow::Result<()> {
    let database = store::open_existing(&data)?;
    let mut stdout = std::io::stdout().lock();
    match command {
        Command::Results { json: true } => {
            writeln!(stdout, "{}", serde_json::to_string(&results::update(&database)?)?)?
        }
        Command::Results { json: false } => write!(stdout, "{}", results::update(&database)?)?,
        Command::Export { all } => store::each_record(&database, all, |line| Ok(writeln!(stdout, "{line}")?))?,
    }
    Ok(())
}

#[tokio::main]
async fn serve(data: PathBuf, serving: Serving) -> anyhow::Result<()> {
    let Serving { host, port, web, origin, behind_proxy, limits } = serving;
    ensure!(
        web.is_dir(),
        "there is no built board in {}; run scripts/serve, or name its folder with --web",
        web.display()
    );
    let files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
    if files < u64::from(limits.max_connections) {
        eprintln!("warning: the system allows {files} open files, which is below --max-connections");
    }
    let listener = tokio::net::TcpListener::bind((host, port))
        .await
        .with_context(|| format!("cannot listen on port {port} of {host}; choose another --port or --host"))?;
    let lobby = lobby::Lobby::open(&data, limits)?;
    let site = routes::site(lobby, &web, origin, behind_proxy);
    println!("Ludo tables are at http://{}/ (Ctrl-C stops the server)", listener.local_addr()?);
    // Moves are small, and must not wait for more to fill a packet.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, site.into_make_service_with_connect_info::<SocketAddr>()).await?)
}
