//! The one trait that the search knows.

use ludo_env::{Position, Rules};
use ludo_network::{Network, Scope, SkillTolerances, Values};

pub(crate) const UNVERSIONED: &str = "unversioned";

/// A judge of positions, asked about many at a time. `agents/examples/custom_evaluator.rs` shows one.
pub trait Evaluator: Send + Sync {
    /// Writes the values of each position, before its side to move rolls.
    /// The slices are equally long, and no game among them is over.
    fn evaluate(&self, positions: &[Position], values: &mut [Values]);

    /// Whether values are each seat's chance to win (under `play_on`, to finish next; under `teams`, its team's).
    fn gives_win_chances(&self) -> bool {
        false
    }

    /// The values once `winner` has finished. They must outrank all others for it. A partner gets the same.
    /// Unless it gives win chances, an evaluator that keeps this default must stay within ±2^18.
    fn won(&self, winner: usize) -> Values {
        const BEYOND_ANY_SCORE: f32 = (1 << 18) as f32;
        let (win, loss) = if self.gives_win_chances() { (1.0, 0.0) } else { (BEYOND_ANY_SCORE, -BEYOND_ANY_SCORE) };
        std::array::from_fn(|seat| if seat == winner { win } else { loss })
    }

    /// Whether each call costs far more than a position, as one into another language or to a GPU does.
    /// Searches of many games then share a call: see [`Prefetched`](crate::Prefetched).
    fn prefers_batches(&self) -> bool {
        false
    }

    /// Whether a position costs far more than looking one up, as a network's does. A search then evaluates each only once.
    /// If the values are win chances, it also chooses a move by following only those that are close.
    fn is_costly(&self) -> bool {
        false
    }

    /// The [skill levels](crate::Skill) that were fitted to it, if any.
    fn skill_tolerances(&self) -> Option<SkillTolerances> {
        None
    }

    /// Whether it judges by who is asking. A [`Searcher`](crate::Searcher) then marks each position with
    /// [its own seat](Position::with_own_seat).
    fn knows_its_seat(&self) -> bool {
        false
    }

    /// The games that it was made for. `None` is for one that judges any game, as a hand-written score does.
    fn scope(&self) -> Option<Scope> {
        None
    }

    /// What results cite to identify it, such as a checksum. It must change whenever the values do.
    fn version(&self) -> String {
        UNVERSIONED.to_owned()
    }
}

impl Evaluator for Network {
    fn evaluate(&self, positions: &[Position], values: &mut [Values]) {
        self.win_chances(positions, values);
    }

    fn gives_win_chances(&self) -> bool {
        true
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn skill_tolerances(&self) -> Option<SkillTolerances> {
        self.fitted_skills()
    }

    fn knows_its_seat(&self) -> bool {
        self.description().knows_its_seat()
    }

    #[inline]
    fn scope(&self) -> Option<Scope> {
        Some(self.games())
    }

    #[inline]
    fn version(&self) -> String {
        self.checksum()
    }
}

/// [`Evaluator::won`], with the win shared by a partner.
#[inline]
pub(crate) fn won_under(rules: Rules, evaluator: &(impl Evaluator + ?Sized), winner: usize) -> Values {
    let mut values = evaluator.won(winner);
    if rules.teams() {
        values[winner ^ 2] = values[winner];
    }
    values
}
