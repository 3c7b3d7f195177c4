//! The `ludo-server` command. `docs/server.md` describes it.

/// Unlike `eprintln!`, it goes on if nobody reads any more.
macro_rules! warn {
    ($($words:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), "warning: {}", format_args!($($words)*));
    }};
}

mod address;
mod board;
mod http;
mod limits;
mod lobby;
mod names;
mod origin;
mod outcome;
mod player;
mod refusal;
mod results;
mod routes;
mod secrets;
mod socket;
mod store;
mod table;
mod usage;

use address::Addresses;
use anyhow::Context;
use clap::Parser;
use results::{Audience, Results};
use std::io::Write;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tokio::net::TcpListener;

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
  ludo-server export > games.jsonl
  ludo-server backup backups/ludo.sqlite"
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
    /// Print each person's and each agent's results, those from tables with a password too
    Results {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the counted games as records, one a line
    Export {
        /// Also those that do not count
        #[arg(long)]
        all: bool,
    },
    /// Copy the database to one file, also while the server is busy
    Backup {
        /// A new file, or an earlier backup to replace. To restore it, make it the ludo.sqlite of an empty --data folder
        file: PathBuf,
    },
}

#[derive(clap::Args)]
struct Serving {
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = ip_address)]
    host: IpAddr,
    /// 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The board that scripts/board --build makes [default: the one inside a released server, or else web/dist]
    #[arg(long, value_name = "DIR", env = "LUDO_WEB")]
    web: Option<PathBuf>,
    /// An address under which browsers reach it, such as https://ludo.example.org; it may be given several times
    #[arg(long, value_name = "URL")]
    origin: Vec<origin::Origin>,
    /// Take each client's address from the X-Forwarded-For that your proxy sets
    #[arg(long)]
    behind_proxy: bool,
    #[command(flatten, next_help_heading = "Limits")]
    limits: limits::Limits,
}

fn ip_address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text.eq_ignore_ascii_case("localhost") { "127.0.0.1" } else { text };
    text.parse().map_err(|_| "give an IP address, such as 127.0.0.1 or 0.0.0.0")
}

fn main() -> ExitCode {
    let Cli { command, data, serving } = Cli::parse();
    let result = match command {
        None => serve(&data, serving),
        Some(command) => report(&data, command),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// It works beside a running server too.
fn report(data: &Path, command: Command) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    match command {
        Command::Results { json } => {
            let database = store::open_to_report(data)?;
            let tags = database.with(store::tags)?;
            let results = Results::of(&results::scored_games(&database)?, &tags, Audience::Owner);
            let text = if json { serde_json::to_string(&results)? + "\n" } else { results.to_string() };
            stdout.write_all(text.as_bytes())?;
        }
        Command::Export { all } => {
            results::export(&store::open_to_report(data)?, all, |line| Ok(writeln!(stdout, "{line}")?))?;
        }
        Command::Backup { file } => {
            store::back_up(data, &file)?;
            writeln!(stdout, "Wrote {}.", file.display())?;
        }
    }
    Ok(())
}

/// Returns after Ctrl-C or SIGTERM, with the database closed.
fn serve(data: &Path, serving: Serving) -> anyhow::Result<()> {
    let Serving { host, port, web, origin, behind_proxy, limits } = serving;
    let board = board::routes(web.as_deref())?;
    let files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
    if files < u64::from(limits.max_connections) {
        warn!("the system allows {files} open files, which is below --max-connections");
    }
    let (stop, stopped) = std::sync::mpsc::channel();
    ludo_jobs::on_stop_signal(move || _ = stop.send(()))?;

    let runtime = tokio::runtime::Runtime::new()?;
    let listener = runtime
        .block_on(TcpListener::bind((host, port)))
        .with_context(|| format!("cannot listen on port {port} of {host}; choose another --port or --host"))?;
    let addresses = Addresses { listening: listener.local_addr()?, origins: origin, behind_proxy };
    let store = store::Store::open(data)?;
    let lobby = runtime.block_on(async { lobby::Lobby::open(&store, limits) })?;
    let _ = writeln!(std::io::stdout(), "Ludo tables are at http://{}/ (Ctrl-C stops the server)", addresses.to_open());
    runtime.spawn(http::serve(listener, routes::site(lobby, board, addresses), limits, behind_proxy));

    stopped.recv()?;
    // Every move that anyone was told of is saved, so the tables can simply be dropped.
    drop(runtime);
    store.close()
}
