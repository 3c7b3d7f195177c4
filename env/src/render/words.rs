//! Places, moves and passes in words.

use crate::board::{HOME, YARD};
use crate::{Board, Move, Position, Roll};

pub(super) fn place(step: i8) -> String {
    match step {
        YARD => "yard".to_owned(),
        HOME => "home".to_owned(),
        _ => format!("step {step}"),
    }
}

/// A move in words, such as "piece 1 from step 4 to step 9, capturing white 0".
pub fn describe_move(played: &Move) -> String {
    let layout = played.position.layout();
    let obstacle = if played.position.rules().board() == Board::Ludo { "a block" } else { "a protected piece" };
    let mut words = match (played.from, played.to) {
        (YARD, _) => format!("piece {} enters", played.piece),
        (from, YARD) => format!("piece {} from {} rebounds off {obstacle} to its yard", played.piece, place(from)),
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
    words
}

/// Why no piece can play `roll`.
pub fn describe_pass(position: &Position, roll: Roll) -> String {
    if position.sixes() == 2 && roll == Roll::SIX {
        return "the third six in a row is lost".to_owned();
    }
    let rules = position.rules();
    let squares = rules.board().squares();
    let side = position.moving_side();
    let enters_freely = rules.free_entry() && position.is_idle(side);
    let could_enter = roll == Roll::SIX || rules.enter_on_one() && roll.get() == 1 || enters_freely;
    let reason = |&step: &i8| match step {
        YARD if !could_enter && rules.enter_on_one() => "entering takes a one or a six",
        YARD if !could_enter => "entering takes a six",
        YARD if squares.one_piece_a_square => "the start square is taken",
        YARD => "a block stands on the start square",
        _ if step + roll.get() as i8 > HOME => "home takes the exact roll",
        _ if step + roll.get() as i8 > squares.last_step => "a move cannot end beyond the goal",
        _ if squares.one_piece_a_square => "the square is taken",
        _ => "a block is in the way",
    };
    let mut reasons: Vec<&str> = position.pieces(side).iter().filter(|&&step| step != HOME).map(reason).collect();
    reasons.sort_unstable();
    reasons.dedup();
    reasons.join(", and ")
}
