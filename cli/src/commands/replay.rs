use crate::output::{Console, printable};
use crate::terminal::{self, Prompt};
use ludo_env::{Game, Record, render};
use ludo_eval::{Error, files};
use serde_json::json;
use std::io::IsTerminal;
use std::path::PathBuf;

/// Step through a recorded game
#[derive(clap::Args)]
#[command(after_help = "\
Keys, each followed by Enter: nothing for the next roll, b for back, a roll's number, e for the end, q to quit.
Without a terminal, and with nothing more on standard input, the rest of the game is printed.

Examples:
  ludo replay games.jsonl --game 2
  ludo replay games.jsonl --roll 120 --svg moment.svg")]
pub struct Replay {
    /// A file of records
    file: PathBuf,
    /// Which game of the file, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    game: u64,
    /// Show only the position after this many rolls
    #[arg(long, value_name = "N")]
    roll: Option<usize>,
    /// Write that position, or else the last, as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Replay {
    pub fn run(self, console: &Console) -> anyhow::Result<()> {
        let (record, games) = ludo_eval::read_record(&self.file, self.game, console.progress)?;
        let rolls = record.game.rolls();
        if self.roll.is_none() && self.svg.is_none() && !console.json {
            console.print(&format!("Game {} of {games}: {}", self.game, terminal::seating(&record)))?;
            return step_through(&record, console);
        }
        let number = self.roll.unwrap_or(rolls);
        if number > rolls {
            return Err(Error::WrongCall(format!(
                "the game has {rolls} rolls, so there is no position after {number}"
            ))
            .into());
        }
        let moment = record.game.after_rolls(number);
        if let Some(path) = &self.svg {
            if path.canonicalize().is_ok_and(|path| self.file.canonicalize().is_ok_and(|file| file == path)) {
                return Err(Error::WrongCall("--svg names the record itself; draw to another file".to_owned()).into());
            }
            files::write(path, files::Kind::Svg, render::svg(moment.position()).as_bytes())?;
        }
        let (position, next_roll) = (moment.position(), (number < rolls).then(|| moment.roll()));
        let summary = json!({
            "game": self.game, "games_in_file": games, "agents": record.agents, "rules": position.rules(), "rolls": rolls,
            "number": number, "position": position, "roll": next_roll, "finishing_order": moment.finishing_order(),
        });
        console.show(&summary, || terminal::board(position))
    }
}

fn step_through(record: &Record, console: &Console) -> anyhow::Result<()> {
    let (history, mut prompt): (Vec<_>, _) = (record.game.history().collect(), Prompt::default());
    let mut game = record.game.after_rolls(0);
    let advance = |game: &mut Game| match history.get(game.rolls()) {
        Some(&piece) => console.print(&terminal::play_aloud(game, piece)?),
        None => Ok(()),
    };
    let show = |game: &Game| {
        console.print(&format!("\n{}{}", terminal::board(game.position()), terminal::outcome(game, &record.agents)))
    };
    loop {
        show(&game)?;
        match prompt.ask(&format!("[{} of {} rolls] Enter, b, NUMBER, e, q", game.rolls(), history.len()))?.as_deref() {
            None if !std::io::stdin().is_terminal() => break,
            None | Some("q" | "quit") => return Ok(()),
            Some("" | "n") => advance(&mut game)?,
            Some("b") => drop(game.undo()),
            Some("e") => game = record.game.clone(),
            Some(other) => match other.parse() {
                Ok(number) => game = record.game.after_rolls(number),
                Err(_) => console.print(&format!("\"{}\" is none of the keys.", printable(other)))?,
            },
        }
    }
    (game.rolls()..history.len()).try_for_each(|_| advance(&mut game))?;
    show(&game)
}
