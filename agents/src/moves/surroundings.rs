//! Who is near one side's pieces.

use ludo_env::board::YARD;
use ludo_env::{Position, Survey};

/// What one side's pieces have behind them and ahead.
pub(super) struct Surroundings<'a> {
    position: &'a Position,
    survey: Survey<'a>,
    seat: usize,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(position: &'a Position, seat: usize) -> Self {
        Self { position, survey: Survey::of(position), seat }
    }

    /// The faces with which some enemy could capture a `piece`.
    pub(super) fn hitting_faces(&self, piece: usize) -> u32 {
        self.survey.hitting_faces(self.seat, piece).count_ones()
    }

    /// The distances from 7 to 12 at which an enemy follows a piece on `step`.
    pub(super) fn chasers(&self, step: i8) -> u32 {
        let layout = self.position.layout();
        let on_track = |step| layout.squares().on_track(step);
        let mut distances = 0u16;
        for enemy in self.survey.enemies(self.seat).filter(|_| on_track(step)) {
            let met_at = layout.step_seen_by(enemy, self.seat, step);
            for &behind in self.position.pieces(enemy).iter().filter(|&&behind| on_track(behind) && on_track(met_at)) {
                distances |= if (7..=12).contains(&(met_at - behind)) { 1 << (met_at - behind) } else { 0 };
            }
        }
        distances.count_ones()
    }

    /// The distances from 1 to 6 at which it has something to capture ahead.
    pub(super) fn targets(&self, step: i8) -> u32 {
        let layout = self.position.layout();
        let squares = layout.squares();
        let mut distances = 0u8;
        for enemy in self.survey.enemies(self.seat).filter(|_| squares.on_track(step)) {
            for (piece, &theirs) in self.position.pieces(enemy).iter().enumerate() {
                let met_at = layout.step_seen_by(self.seat, enemy, theirs);
                let distance = met_at - step.max(YARD);
                let is_target = self.survey.is_exposed(enemy, piece) & squares.on_track(met_at);
                distances |= if is_target & (1..=6).contains(&distance) { 1 << distance } else { 0 };
            }
        }
        distances.count_ones()
    }
}
