use crate::flags::{PlayFlags, ProgramFlags, is_program, with_agents};
use crate::output::{Console, printable};
use crate::terminal::{self, Prompt};
use ludo_agents::{Agent, AgentName, Chance, GameChoice, Searcher};
use ludo_env::{Game, Players, Record, Seed, names, render};
use ludo_eval::files::{self, Output};
use ludo_eval::{Error, Library};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// What else people and the board's records call a person. A run of such a name comes first, as in other commands.
const ALSO_PEOPLE: [&str; 3] = ["person", "you", "me"];
const GAMES_FOLDER: &str = "runs/games";

/// Play in the terminal, people and agents in any mix
#[derive(clap::Args)]
#[command(after_help = with_agents("\
At the prompt: a piece's number, h for a hint, u to undo, q to quit. The game is saved after every move.
Without --seed, each game has new dice.

Examples:
  ludo play
  ludo play human easy human expert --rules stars
  ludo play --position moment.json
  ludo play --resume"))]
pub struct Play {
    /// Who sits in each seat: human, or an agent [default: human, then net]
    #[arg(value_name = "SEAT", num_args = 0..=6)]
    seats: Vec<String>,
    /// Where to save the game [default: the next runs/games/game-NNN.jsonl]
    #[arg(long, value_name = "FILE", conflicts_with = "resume")]
    save: Option<PathBuf>,
    /// Begin at this position: JSON, or a file of it
    #[arg(long, value_name = "POSITION", conflicts_with = "resume")]
    position: Option<String>,
    /// Pick up a saved game [default: the latest]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["players", "rules", "seed"])]
    resume: Option<Option<PathBuf>>,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    flags: PlayFlags,
}

fn is_person(name: &str) -> bool {
    let plain = names::normalise(name);
    plain == AgentName::PERSON || ALSO_PEOPLE.contains(&plain.as_str()) && Library::load(name.as_ref()).is_err()
}

fn numbered_game(number: usize) -> PathBuf {
    Path::new(GAMES_FOLDER).join(format!("game-{number:03}.jsonl"))
}

impl Play {
    pub fn run(mut self, console: &Console) -> anyhow::Result<()> {
        if console.json {
            return Err(Error::WrongCall(
                "play is for people and has no --json; programs use `ludo engine`".to_owned(),
            )
            .into());
        }
        let saved = files::highest_number(GAMES_FOLDER.as_ref(), "game-", ".jsonl").unwrap_or(0) as usize;
        let (file, record) = match &self.resume {
            Some(None) if saved == 0 => {
                return Err(Error::WrongCall(format!("there is no game in {GAMES_FOLDER} to resume")).into());
            }
            Some(path) => self.saved_game(path.clone().unwrap_or_else(|| numbered_game(saved)), console)?,
            None => self.new_game(self.save.clone().unwrap_or_else(|| numbered_game(saved + 1)), console)?,
        };
        for name in self.seats.iter().filter(|name| is_person(name)) {
            console.library().warn_of_hidden(name, name, "a person");
        }
        let (library, position) = (self.programs.library(&record.agents, console), record.game.position());
        let (rules, players) = (position.rules(), position.players());
        let seat = |name: &String| (!is_person(name)).then(|| library.agent(name, rules, players)).transpose();
        let specs = record.agents.iter().map(seat).collect::<Result<Vec<_>, Error>>()?;
        let agents = specs.iter().map(|spec| Some(spec.as_ref()?.instantiate())).collect();
        let judge = library.judge_among(specs.iter().flatten(), rules, players).ok();
        console.name_networks(&record.agents, position.rules(), position.players());
        console.print(&format!("{}\nSaving to {}", terminal::seating(&record), file.path().display()))?;
        Sitting { record, file, agents, judge, prompt: Prompt::default(), console }.play()
    }

    fn new_game(&mut self, path: PathBuf, console: &Console) -> anyhow::Result<(Output, Record)> {
        let file = Output::claim_to_update(&path)?;
        if file.has_contents() {
            return Err(Error::WrongCall(format!(
                "{} already exists; pick it up with --resume, or save elsewhere",
                path.display()
            ))
            .into());
        }
        let named = self.seats.len();
        let start =
            self.position.as_ref().map(|given| self.flags.game.start(given, self.agents(), console)).transpose()?;
        if start.is_some_and(|start| start.is_over()) {
            return Err(Error::WrongCall("the game is over in this position; give an earlier one".to_owned()).into());
        }
        match start.map(|start| start.players()).or(self.flags.game.players) {
            Some(players) if named > players.count() => {
                let source = if start.is_some() { "the position has" } else { "--players is" };
                let cause = format!("{named} seats are named and {source} {players}; drop one or the other");
                return Err(Error::WrongCall(cause).into());
            }
            // The last name fills any further seats, so only more names than the game has seats say how many there are.
            None if named > self.flags.game.game(self.agents(), console)?.1.count() => {
                self.flags.game.players = Some(Players::try_from(named as i64)?);
            }
            _ => {}
        }
        let (rules, players) = match start {
            Some(start) => (start.rules(), start.players()),
            None => self.flags.game.game(self.agents(), console)?,
        };
        let computer = if ludo_eval::Library::shipped(rules, players).is_ok() { "net" } else { "expert" };
        let seats = match &self.seats[..] {
            [] => vec!["human".to_owned(), computer.to_owned()],
            [only] => vec![
                if is_person(only) { only.clone() } else { "human".to_owned() },
                if is_person(only) { computer.to_owned() } else { only.clone() },
            ],
            several => several.to_vec(),
        };
        let seats = (0..players.count()).map(|seat| seats[seat.min(seats.len() - 1)].clone()).collect();
        let clock = Seed::default().derive(SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos() as u64);
        let seed = self.flags.seed.unwrap_or(clock);
        let game = start.map_or_else(|| Game::new(rules, players, seed), |start| Game::at(start, seed));
        Ok((file, Record::new(seats, game)))
    }

    /// The seats on the command line that are not people's.
    fn agents(&self) -> impl Iterator<Item = &String> {
        self.seats.iter().filter(|name| !is_person(name))
    }

    fn saved_game(&self, path: PathBuf, console: &Console) -> anyhow::Result<(Output, Record)> {
        path.metadata().map_err(Error::io("read", &path))?;
        let file = Output::claim_to_update(&path)?;
        let (mut record, games) = ludo_eval::read_record(&path, 1, console.progress)?;
        let layout = record.game.position().layout();
        let refusal = match (self.seats.len(), record.agents.iter().find(|name| is_program(name))) {
            _ if games > 1 => {
                format!("it holds {games} games, and saving would drop the others; copy one line to a file of its own")
            }
            (0, Some(name)) => {
                format!("it names the program {name:?}, which a file may not start; name the seats on the command line")
            }
            (0, None) if record.agents.iter().zip(0..).all(|(name, seat)| name == layout.colour(seat)) => {
                "it does not say who plays; name the seats after it, such as: human net".to_owned()
            }
            (0, None) => return Ok((file, record)),
            (given, _) if given != record.agents.len() => format!("it has {} seats, not {given}", record.agents.len()),
            _ => {
                // One that the record names has been asked to play these rules already.
                let newcomers = self.agents().filter(|name| !record.agents.contains(name));
                let start = record.game.start();
                console
                    .library()
                    .game(GameChoice::default().holding("the record", start.rules(), start.players()), newcomers)?;
                record.agents.clone_from(&self.seats);
                return Ok((file, record));
            }
        };
        Err(Error::WrongCall(format!("cannot resume {}: {refusal}", path.display())).into())
    }
}

struct Sitting<'a> {
    record: Record,
    file: Output,
    /// `None` for a person.
    agents: Vec<Option<Box<dyn Agent>>>,
    /// `None` on a board that no network at hand knows.
    judge: Option<Searcher>,
    prompt: Prompt,
    console: &'a Console<'a>,
}

enum Wish {
    Move(Option<usize>),
    Undo,
    Quit,
}

impl Sitting<'_> {
    fn play(mut self) -> anyhow::Result<()> {
        loop {
            self.file.replace((self.record.to_line() + "\n").as_bytes())?;
            let game = &self.record.game;
            if game.is_over() {
                let (board, outcome) = (terminal::board(game.position()), terminal::outcome(game, &self.record.agents));
                return self.console.print(&format!(
                    "\n{board}{outcome}\nSee what was luck: ludo analyse {}",
                    self.file.path().display()
                ));
            }
            match self.next_wish()? {
                Wish::Move(piece) => self.console.print(&terminal::play_aloud(&mut self.record.game, piece)?)?,
                Wish::Undo => self.undo()?,
                Wish::Quit => {
                    return self
                        .console
                        .print(&format!("Saved. Go on with: ludo play --resume {}", self.file.path().display()));
                }
            }
        }
    }

    fn next_wish(&mut self) -> anyhow::Result<Wish> {
        let game = &self.record.game;
        let (position, roll) = (*game.position(), game.roll());
        if let Some(agent) = &mut self.agents[position.turn()] {
            // Seeded by the roll's number, so that undoing or resuming meets the same replies.
            let mut chance = Chance::new(game.seed().derive(game.rolls() as u64));
            return Ok(Wish::Move(agent.act(&position, roll, &mut chance)?));
        } else if position.options().choices(roll).len() < 2 {
            return Ok(Wish::Move(game.movable().first()));
        }
        let moves: String =
            position.options().moves(roll).map(|played| format!("  {}\n", render::describe_move(&played))).collect();
        self.console.print(&format!(
            "\n{}\n{} {} {roll}:\n{moves}",
            terminal::board(&position),
            position.layout().colour(position.turn()),
            terminal::gets(roll)
        ))?;
        loop {
            let reply = match self.prompt.ask("piece, h(int), u(ndo) or q(uit)")?.as_deref() {
                None | Some("q" | "quit" | "exit") => return Ok(Wish::Quit),
                Some("u" | "undo") => return Ok(Wish::Undo),
                Some("h" | "hint") => match &mut self.judge {
                    Some(judge) => terminal::hint(judge.explain(&position, roll)),
                    None => "No network here knows this board. Train one, and give it a seat.".to_owned(),
                },
                Some(typed) => match typed.parse().map(|piece| position.options().play(piece, roll)) {
                    Ok(Ok(played)) => return Ok(Wish::Move(Some(played.piece))),
                    Ok(Err(cause)) => cause.to_string(),
                    Err(_) => format!("\"{}\" is not a piece's number, h, u or q.", printable(typed)),
                },
            };
            self.console.print(&reply)?;
        }
    }

    /// Goes back to a person's last real choice.
    fn undo(&mut self) -> anyhow::Result<()> {
        let mut earlier = self.record.game.clone();
        while earlier.undo() {
            if self.agents[earlier.position().turn()].is_none()
                && earlier.position().options().choices(earlier.roll()).len() > 1
            {
                self.record.game = earlier;
                return self.console.print("Taken back. The same rolls will come again.");
            }
        }
        self.console.print("There is no earlier choice to take back.")
    }
}
