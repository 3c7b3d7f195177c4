//! Places, moves and passes in words.

use crate::board::YARD;
use crate::{Board, Event, Move, Obstacle, Position, Roll, Rules, Squares};

pub(super) fn place(squares: &Squares, step: i8) -> String {
    match step {
        YARD => "yard".to_owned(),
        _ if step == squares.home => "home".to_owned(),
        _ => format!("step {step}"),
    }
}

/// A move in words, such as "piece 1 from step 4 to step 9, capturing white 0".
pub fn describe_move(played: &Move) -> String {
    let layout = played.position.layout();
    let place = |step| place(&layout.squares(), step);
    let obstacle = if played.position.rules().board() == Board::Ludo { "a block" } else { "a protected piece" };
    let mut words = match (played.from, played.to) {
        (YARD, _) => format!("piece {} enters", played.piece),
        (from, YARD) => format!("piece {} from {} rebounds off {obstacle} to its yard", played.piece, place(from)),
        (from, to) if to < from && layout.squares().on_track(to) && played.position.rules().must_capture() => {
            format!("piece {} from {} past its closed column to {}", played.piece, place(from), place(to))
        }
        (from, to) => format!("piece {} from {} to {}", played.piece, place(from), place(to)),
    };
    if played.position.rules().teams() {
        words = format!("{} {words}", layout.colour(played.seat));
    }
    let victims: Vec<String> =
        played.captures().map(|(seat, piece)| format!("{} {piece}", layout.colour(seat))).collect();
    if !victims.is_empty() {
        words += &format!(", capturing {}", victims.join(" and "));
    }
    if let Some(bonus) = played.position.bonus() {
        words += &format!(", which earns {bonus} steps");
    }
    words
}

/// What stops a piece at `step`, such as "a block is in the way".
pub fn describe_obstacle(obstacle: Obstacle, step: i8, rules: Rules) -> &'static str {
    match obstacle {
        Obstacle::ThirdSix => "the third six in a row is lost",
        Obstacle::NoEntry if rules.is_parchis() => "entering takes a five",
        Obstacle::NoEntry if rules.enter_on_one() => "entering takes a one or a six",
        Obstacle::NoEntry => "entering takes a six",
        Obstacle::PastEnd if rules.board() != Board::German => "home takes the exact roll",
        Obstacle::PastEnd => "a move cannot end beyond the goal",
        Obstacle::Taken if step == YARD => "the start square is taken",
        Obstacle::Taken => "the square is taken",
        Obstacle::Blocked if step == YARD => "a block stands on the start square",
        Obstacle::Blocked => "a block is in the way",
        Obstacle::Full => "the square holds two pieces already",
        Obstacle::BarrierMustOpen => "a six must open a barrier if it can",
        Obstacle::StartMustBeCleared => "the start square must be cleared first",
        Obstacle::AnotherMustEnter => "a piece must enter if it can",
    }
}

/// What holds back the pieces that cannot play `roll`. It is empty if none is held back.
///
/// Only what matters is told. A duty to move another piece overrules all else, and a piece that has reached the goal counts only
/// if no piece on its way is held back.
pub(super) fn describe_stops(position: &Position, roll: Roll) -> String {
    let squares = position.squares();
    let steps = position.pieces(position.moving_side()).iter().copied();
    let stopped = steps.zip(position.options().obstacles(roll)).filter(|&(step, _)| step != squares.home);
    let stopped = stopped.filter_map(|(step, obstacle)| Some((step, obstacle?)));
    let rank = |&(step, obstacle): &(i8, Obstacle)| (obstacle.is_a_duty(), step < squares.goal);
    let highest = stopped.clone().map(|stop| rank(&stop)).max();
    let mut reasons: Vec<&str> = Vec::new();
    for (step, obstacle) in stopped.filter(|stop| Some(rank(stop)) == highest) {
        let reason = describe_obstacle(obstacle, step, position.rules());
        if let Err(place) = reasons.binary_search(&reason) {
            reasons.insert(place, reason);
        }
    }
    reasons.join(", and ")
}

/// Why no piece can play `roll`.
pub fn describe_pass(position: &Position, roll: Roll) -> String {
    let mut words = describe_stops(position, roll);
    for event in position.options().events(None, roll).unwrap_or_default() {
        if let Event::SendsBack { piece } = event {
            words += &format!(", and piece {piece} goes back to its yard");
        }
    }
    words
}
