//! A roll told to a player: what each move would do, and what holds the other pieces back.
//!
//! The words follow the [events](Event) and the [obstacles](Obstacle) that the rules' definition gives. They have no
//! steps and no piece numbers, which each front end shows in its own way.

use super::words::{describe_obstacle, describe_stops};
use crate::board::YARD;
use crate::{Board, Event, Move, Obstacle, Position, Roll, Turn};
use serde::Serialize;

/// The tries that a side with no piece out has under `three_tries`.
const TRIES: u8 = 3;

/// All that can be said of one roll.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Telling {
    /// The seat whose pieces the roll moves.
    pub side: usize,
    /// A sentence that says so, if they are the mover's partner's.
    pub for_partner: Option<String>,
    /// A sentence on why there is no other move, if the rules hold other pieces back.
    pub forced: Option<String>,
    /// Each legal move by piece, or else the pass. A game that is over has neither.
    pub accounts: Vec<Account>,
    /// For each piece, what keeps it from playing the roll, such as "a block is in the way".
    pub obstacles: Vec<Option<&'static str>>,
}

/// One move, or a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// The piece that moves. A pass has none.
    pub piece: Option<usize>,
    /// The steps on which the piece sets foot, in order.
    pub way: Vec<i8>,
    /// What the piece does, such as "moves 3 squares and captures a green piece". For a pass, why no piece can move.
    pub action: String,
    /// Sentences on what follows for the game, such as another roll.
    pub outcomes: Vec<String>,
    /// Whether something happens that the others would not expect from the roll, such as a capture or a jump.
    pub is_news: bool,
}

/// Tells `roll` in `position`.
///
/// ```
/// use ludo_env::{Position, Roll, Rules, render};
///
/// let position = Position::from_steps(Rules::DANISH, &[[3, -1, -1, -1], [-1; 4]], 0, 0)?;
/// let told = render::tell(&position, Roll::ALL[0]);
/// assert_eq!(told.accounts[0].action, "moves 1 square and jumps from the star to the next one");
/// assert_eq!(told.accounts[0].way, [4, 11]);
/// # Ok::<(), ludo_env::SetupError>(())
/// ```
pub fn tell(position: &Position, roll: Roll) -> Telling {
    let options = position.options();
    let side = position.moving_side();
    let mut accounts = Vec::from_iter(options.moves(roll).map(|played| move_account(&options, &played, roll)));
    accounts.extend(options.pass(roll).map(|after| pass_account(&options, &after, roll)));
    let obstacle = |(&step, obstacle): (&i8, Option<_>)| match step == position.squares().home {
        true => Some("it is home already"),
        false => Some(describe_obstacle(obstacle?, step, position.rules())),
    };
    let obstacles = position.pieces(side).iter().zip(options.obstacles(roll)).map(obstacle).collect();
    let for_partner = (side != position.turn()).then(|| plays_for_partner(position, position.turn()));
    Telling { side, for_partner, forced: why_forced(&options, roll), accounts, obstacles }
}

fn why_forced(options: &Turn, roll: Roll) -> Option<String> {
    let stops = describe_stops(options.position(), roll);
    let has_a_duty = options.obstacles(roll).into_iter().flatten().any(Obstacle::is_a_duty);
    let is_forced = has_a_duty || options.choices(roll).len() == 1 && !stops.is_empty();
    is_forced.then(|| format!("No other piece can move: {stops}."))
}

fn move_account(options: &Turn, played: &Move, roll: Roll) -> Account {
    let position = options.position();
    let squares = position.squares();
    let events = options.events(Some(played.piece), roll).unwrap_or_default();
    let walk = options.walk(played.piece, roll).unwrap_or_default();
    let mut deeds = Vec::from_iter((played.from != YARD).then(|| format!("moves {}", count(walk.len(), "square"))));
    let mut outcomes = Vec::new();
    if played.from != YARD && walk.len() != usize::from(roll.get()) {
        outcomes.push(format!("With an empty yard, a {roll} counts {}.", walk.len()));
    }
    for &event in &events {
        match words_for(event, position, &played.position) {
            Words::Deed(deed) if !deeds.contains(&deed) => deeds.push(deed),
            Words::Deed(_) => {}
            Words::Outcome(outcome) => outcomes.push(outcome),
        }
    }
    if squares.on_track(played.from) && played.to > squares.last_track_step && played.to < squares.goal {
        deeds.push("turns into its home column".to_owned());
    } else if played.from != YARD && played.to != YARD && (squares.is_safe(played.to) || squares.is_shelter(played.to))
    {
        deeds.push("stops on a safe square".to_owned());
    }
    let last_leap = (walk.last() != Some(&played.to)).then_some(played.to);
    Account {
        piece: Some(played.piece),
        way: walk.into_iter().chain(last_leap).collect(),
        action: listed(&deeds),
        outcomes,
        is_news: events.into_iter().any(is_news),
    }
}

fn pass_account(options: &Turn, after: &Position, roll: Roll) -> Account {
    let position = options.position();
    let events = options.events(None, roll).unwrap_or_default();
    let outcome = |&event| match words_for(event, position, after) {
        Words::Outcome(outcome) => Some(outcome),
        Words::Deed(_) => None,
    };
    Account {
        piece: None,
        way: Vec::new(),
        action: describe_stops(position, roll),
        outcomes: events.iter().filter_map(outcome).collect(),
        is_news: events.into_iter().any(is_news),
    }
}

fn is_news(event: Event) -> bool {
    !matches!(event, Event::Enters | Event::RollsAgainForSix | Event::TriesAgain)
}

enum Words {
    /// Goes on from "The piece".
    Deed(String),
    /// A sentence.
    Outcome(String),
}

/// It has no case for other events, so that a new one does not compile until it has its words.
fn words_for(event: Event, before: &Position, after: &Position) -> Words {
    let deed = |words: &str| Words::Deed(words.to_owned());
    let outcome = |words: &str| Words::Outcome(words.to_owned());
    let rules = before.rules();
    let home = before.squares().home;
    let mover = name(before, before.turn());
    match event {
        Event::Enters => deed("comes out of the yard"),
        Event::GoesRound => deed("goes past its home column, which is closed until its side has captured"),
        Event::BouncesTo(step) => Words::Deed(format!("bounces back from home by {}", home - step)),
        Event::JumpsTo(step) if step == home => deed("jumps from the last star"),
        Event::JumpsTo(_) => deed("jumps from the star to the next one"),
        Event::Captures { seat, .. } => {
            let in_yard = |position: &Position| position.pieces(seat).iter().filter(|&&step| step == YARD).count();
            let colour = before.layout().colour(seat);
            match in_yard(after) - in_yard(before) {
                1 => Words::Deed(format!("captures a {colour} piece")),
                several => Words::Deed(format!("captures {several} {colour} pieces")),
            }
        }
        Event::Rebounds => deed("is sent back to its yard by the protected enemy there"),
        Event::ReachesGoal if rules.board() == Board::German => deed("reaches the goal"),
        Event::ReachesGoal => deed("reaches home"),
        Event::OpensColumn => Words::Outcome(format!(
            "{} has now captured, which opens its way home.",
            name(before, before.moving_side())
        )),
        Event::TakesRestHome => {
            let needed = count(rules.pieces_to_win(), "piece");
            Words::Outcome(format!("These rules ask for only {needed} home, so the others follow."))
        }
        Event::JoinsPartner => Words::Outcome(plays_for_partner(before, before.moving_side())),
        Event::Finishes if rules.teams() => Words::Outcome(format!("{mover} and its partner have both finished.")),
        Event::Finishes => Words::Outcome(format!("{mover} has finished.")),
        Event::SendsBack { .. } => outcome("The piece that moved last goes back to its yard."),
        Event::EarnsBonus(bonus) => Words::Outcome(format!("That earns {bonus} more squares for one piece.")),
        Event::RollsAgainForSix => outcome("A six gives another roll."),
        Event::RollsAgainForCapture => outcome("A capture gives another roll."),
        Event::RollsAgainForHome => outcome("Reaching home gives another roll."),
        Event::TriesAgain => {
            let left = if TRIES - after.tries() == 1 { "one is" } else { "two are" };
            Words::Outcome(format!("{mover} has no piece on the way, so it gets three tries, and {left} left."))
        }
    }
}

fn plays_for_partner(position: &Position, seat: usize) -> String {
    let partner = position.layout().colour(seat ^ 2);
    format!("{} has finished, and now moves the pieces of its partner, {partner}.", name(position, seat))
}

/// A seat's colour, at the start of a sentence.
fn name(position: &Position, seat: usize) -> String {
    let mut name = position.layout().colour(seat).to_owned();
    name[..1].make_ascii_uppercase();
    name
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

fn listed(parts: &[String]) -> String {
    match parts {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => parts.concat(),
    }
}
