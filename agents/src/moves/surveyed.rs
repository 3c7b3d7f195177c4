//! Who is near one side's pieces, under any rules.

use super::Surroundings;
use ludo_env::{Position, Survey};

pub(super) struct Surveyed<'a> {
    position: &'a Position,
    survey: Survey<'a>,
    seat: usize,
}

impl<'a> Surveyed<'a> {
    pub(super) fn new(position: &'a Position, seat: usize) -> Self {
        Self { position, survey: Survey::of(position), seat }
    }
}

impl Surroundings for Surveyed<'_> {
    fn hitting_faces(&self, step: i8) -> u32 {
        self.survey.hitting_faces(self.seat, step).count_ones()
    }

    fn chasers(&self, step: i8) -> u32 {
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

    fn targets(&self, step: i8) -> u32 {
        let layout = self.position.layout();
        let seen = |enemy| layout.steps_seen_by(self.seat, enemy, self.survey.exposed(enemy));
        let targets = self.survey.enemies(self.seat).map(seen).fold(0, |all, steps| all | steps);
        if layout.squares().on_track(step) { (targets >> (step + 1) & 0b11_1111).count_ones() } else { 0 }
    }
}
