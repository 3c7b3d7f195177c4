//! What tells a better move from a worse one.
//!
//! A reason is a fact on the board, and not the evaluator's own thought, which nobody can read. So it is always true, and it
//! always speaks for the move that the evaluator prefers, but it need not be why the evaluator does.

use super::facts::{Fact, ReasonKind, facts, is_chased};
use ludo_env::board::YARD;
use ludo_env::{Move, Position};
use serde::Serialize;

/// The most reasons that a move gets.
pub const MOST_REASONS: usize = 3;
/// Chances that are nearer than this are no reason.
const LEAST_GAP_IN_CHANCE: f32 = 0.02;

/// One way in which a move differs from the one that it is [compared with](crate::Explanation::compared_with).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// What is counted.
    pub kind: ReasonKind,
    /// The piece of the moving side that it is about, if it is about one.
    pub piece: Option<usize>,
    /// The count after this move.
    pub value: f32,
    /// The count after the other move.
    pub other_value: f32,
    /// The same in English, going on from "This move", such as "misses a capture that sets the enemy back 31 squares".
    pub words: String,
}

/// A move, and all that its reasons are made from.
pub(super) struct Judged {
    pub played: Move,
    pub lost: f32,
    facts: Vec<Fact>,
    /// Whether the piece that moves [was being chased](is_chased).
    was_chased: bool,
}

impl Judged {
    #[inline]
    pub(super) fn new(position: &Position, played: Move, lost: f32) -> Self {
        let was_chased = is_chased(position, played.seat, played.piece);
        Self { played, lost, facts: facts(position, &played), was_chased }
    }
}

/// The weightiest differences between two moves that speak for the better one.
#[inline]
pub(super) fn reasons(own: &Judged, rival: &Judged) -> Vec<Reason> {
    let is_best = own.lost == 0.0;
    let sign = if is_best { 1.0 } else { -1.0 };
    let pairs = || own.facts.iter().zip(&rival.facts);
    let weight = |(fact, other): (&Fact, &Fact)| sign * fact.worth * (fact.value - other.value);
    // One piece's safety is no reason if the others pay more for it.
    let is_sound = |kind: ReasonKind| pairs().filter(|(fact, _)| fact.kind == kind).map(weight).sum::<f32>() > 0.0;
    let mut reasons = Vec::new();
    while reasons.len() < MOST_REASONS {
        let is_new = |fact: &Fact| !reasons.iter().any(|given| says_the_same(given, fact));
        let candidates = pairs().filter(|&(fact, other)| {
            weight((fact, other)) > 0.0
                && is_worth_telling(fact, other, own, rival)
                && is_new(fact)
                && is_sound(fact.kind)
        });
        let Some((fact, other)) = candidates.max_by(|&one, &other| weight(one).total_cmp(&weight(other))) else {
            break;
        };
        let words = if is_best { words_for(fact, other, &own.played) } else { words_against(fact, other, &own.played) };
        reasons.push(Reason { kind: fact.kind, piece: fact.piece, value: fact.value, other_value: other.value, words });
    }
    reasons
}

#[inline]
fn is_worth_telling(fact: &Fact, other: &Fact, own: &Judged, rival: &Judged) -> bool {
    let walks = |played: &Move| played.from != YARD && played.to != YARD && !played.position.has_finished(played.seat);
    let both_walk = walks(&own.played) && walks(&rival.played);
    let either_finishes = [own, rival].iter().any(|judged| judged.played.position.has_finished(judged.played.seat));
    let further = if fact.value > other.value { own } else { rival };
    match fact.kind {
        ReasonKind::Finish => true,
        _ if either_finishes => false,
        ReasonKind::Danger | ReasonKind::Threat => (fact.value - other.value).abs() >= LEAST_GAP_IN_CHANCE,
        ReasonKind::Ground => both_walk && fact.value.max(other.value) > 0.0,
        // A piece in its yard is safe, but that is no merit.
        ReasonKind::Shelter => [own, rival].iter().all(|judged| step_of(fact, &judged.played) != Some(YARD)),
        ReasonKind::Entry => own.played.to != YARD && rival.played.to != YARD,
        ReasonKind::Lead => both_walk && further.was_chased,
        ReasonKind::Rear => both_walk && !further.was_chased,
        _ => true,
    }
}

#[inline]
fn step_of(fact: &Fact, played: &Move) -> Option<i8> {
    Some(played.position.pieces(played.seat)[fact.piece?])
}

#[inline]
fn says_the_same(given: &Reason, fact: &Fact) -> bool {
    use ReasonKind::*;
    let theme = |kind| match kind {
        Home => Column,
        Targets => Threat,
        Rear => SpareRoll,
        other => other,
    };
    theme(given.kind) == theme(fact.kind) || given.piece.is_some() && given.piece == fact.piece
}

/// A fact's value as it is written.
#[inline]
fn figure(fact: &Fact) -> String {
    match fact.kind {
        ReasonKind::Danger | ReasonKind::Threat => format!("{}%", (100.0 * fact.value).round() as i32),
        _ => (fact.value as i32).to_string(),
    }
}

/// In a `pattern`, `#` stands for this move's figure, `~` for the other's, `@` for the piece, and `$` for "square" or "squares".
#[inline]
fn filled(pattern: &str, fact: &Fact, other: &Fact, played: &Move) -> String {
    let piece = if fact.piece == Some(played.piece) { "the piece" } else { "another piece" };
    let mut words = String::new();
    for letter in pattern.chars() {
        match letter {
            '#' => words += &figure(fact),
            '~' => words += &figure(other),
            '@' => words += piece,
            '$' if words.ends_with(" 1 ") => words += "square",
            '$' => words += "squares",
            _ => words.push(letter),
        }
    }
    words
}

#[inline]
fn words_for(fact: &Fact, other: &Fact, played: &Move) -> String {
    use ReasonKind::*;
    let is_about_mover = fact.piece == Some(played.piece);
    let pattern = match fact.kind {
        Finish => "finishes",
        Capture if other.value == 0.0 => "captures, and sets the enemy back # $",
        Capture => "sets the enemy back # $, where the other capture does ~",
        Rebound => "keeps off a protected enemy, which would send a piece back to its yard",
        Danger if is_about_mover => "cuts the piece's chance of being captured to #, from ~ after the other move",
        Danger => "keeps another piece's chance of being captured at #, where the other move makes it ~",
        ExtraRoll if played.position.bonus().is_some() => "earns a bonus move",
        ExtraRoll => "gives another roll",
        Entry => "brings another piece into play",
        Home => "brings a piece home",
        Column => "takes a piece off the ring, where it can never be captured",
        Shelter if is_about_mover => "puts the piece where it is protected",
        Shelter => "leaves another piece where it is protected",
        Chasers => "leaves @ with fewer enemies within two rolls behind it: #, against ~",
        Block => "leaves more pieces standing in blocks: #, against ~",
        Threat => "gives a chance of # to capture in the next turn, against ~",
        Targets => "keeps more enemy pieces within two rolls ahead: #, against ~",
        Ground if other.value <= 0.0 => "gains # $, where the other move gains none",
        Ground => "gains # $, against ~",
        Faces => "leaves # faces of the die playable, against ~",
        SpareRoll => "spends the roll on a piece that has yet to leave the ring",
        Lead => "runs with the piece that has more to lose, and is being chased",
        Rear => "brings up a piece from behind, while nobody is chasing the one ahead",
    };
    filled(pattern, fact, other, played)
}

#[inline]
fn words_against(fact: &Fact, other: &Fact, played: &Move) -> String {
    use ReasonKind::*;
    let is_about_mover = fact.piece == Some(played.piece);
    let pattern = match fact.kind {
        Finish => "misses the move that finishes",
        Capture if fact.value == 0.0 => "misses a capture that sets the enemy back ~ $",
        Capture => "sets the enemy back only # $, where the best move does ~",
        Rebound => "sends the piece back to its yard",
        Danger if is_about_mover => "raises the piece's chance of being captured to #, from ~ after the best move",
        Danger => "leaves another piece behind with a chance of # of being captured, against ~ after the best move",
        ExtraRoll if played.position.rules().is_parchis() => "misses a bonus move",
        ExtraRoll => "misses another roll",
        Entry => "misses the chance to bring another piece into play",
        Home => "misses the chance to bring a piece home",
        Column => "leaves a piece on the ring that could have left it for good",
        Shelter if is_about_mover => "takes the piece from where it is protected",
        Shelter => "leaves another piece in the open, which the best move protects",
        Chasers => "leaves @ with more enemies within two rolls behind it: #, against ~",
        Block => "leaves fewer pieces standing in blocks: #, against ~",
        Threat if fact.value == 0.0 => "threatens no capture, where the best move does with a chance of ~",
        Threat => "gives a chance of only # to capture in the next turn, against ~",
        Targets => "keeps fewer enemy pieces within two rolls ahead: #, against ~",
        Ground if fact.value <= 0.0 => "brings the piece no nearer home, where the best move gains ~ $",
        Ground => "gains # $, where the best move gains ~",
        Faces => "leaves only # faces of the die playable, against ~",
        SpareRoll => "spends the roll on a piece that has left the ring already",
        Lead => "holds back a piece that has more to lose, and is being chased",
        Rear => "hurries a piece that nobody is chasing, while one further back waits",
    };
    filled(pattern, fact, other, played)
}
