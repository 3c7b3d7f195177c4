//! The headings under which a side's loss is added up.

use ludo_agents::moves;
use ludo_env::board::YARD;
use ludo_env::{Move, Position};
use serde::Serialize;

/// How far on the leading side is: under a third of the way, under two thirds, or beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Phase {
    Opening,
    Middle,
    Ending,
}

impl Phase {
    /// That of `position`.
    pub fn of(position: &Position) -> Self {
        let seats = 0..position.players().count();
        match seats.map(|seat| moves::side_progress(position, seat)).fold(0.0, f32::max) {
            lead if lead < 1.0 / 3.0 => Self::Opening,
            lead if lead < 2.0 / 3.0 => Self::Middle,
            _ => Self::Ending,
        }
    }
}

/// The first of these that a move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MoveKind {
    /// It sends an enemy to its yard.
    Capture,
    /// It leaves the yard.
    Enter,
    /// It ends in the column or at home.
    Homeward,
    /// It joins a lone piece.
    MakeBlock,
    /// It leaves a lone piece of what was a block.
    BreakBlock,
    /// Fewer faces hit the piece than before.
    Escape,
    /// More do.
    IntoDanger,
    /// None of the above.
    Quiet,
}

impl MoveKind {
    /// That of `played`, a move in `before`.
    pub fn of(before: &Position, played: &Move) -> Self {
        let kinds = [
            (Self::Capture, played.captures().next().is_some()),
            (Self::Enter, played.from == YARD),
            (Self::Homeward, played.to > before.layout().squares().last_track_step),
            (Self::MakeBlock, moves::makes_block(before, played)),
            (Self::BreakBlock, moves::breaks_block(before, played)),
            (Self::Escape, moves::escapes(before, played)),
            (Self::IntoDanger, moves::walks_into_danger(before, played)),
        ];
        kinds.into_iter().find(|(_, holds)| *holds).map_or(Self::Quiet, |(kind, _)| kind)
    }
}

/// Totals over some choices, in win chance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the manual describes the JSON keys")]
pub struct Loss {
    pub choices: u64,
    pub mistakes: u64,
    pub lost: f64,
    pub error_rate: f64,
}

impl Loss {
    pub(super) fn of_one_choice(lost: f32) -> Self {
        Self { choices: 1, mistakes: u64::from(lost > 0.0), lost: lost.into(), error_rate: lost.into() }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.choices += other.choices;
        self.mistakes += other.mistakes;
        self.lost += other.lost;
        self.error_rate = self.lost / self.choices.max(1) as f64;
    }
}
