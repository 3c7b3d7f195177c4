//! Where a run's samples come from, if not from its own self-play.

use crate::Sample;
use ludo_agents::Network;
use ludo_jobs::{Monitor, Result};
use std::ops::Range;

/// A source of samples for [`Training`](crate::Training). `train/examples/2_new_source.rs` shows one.
///
/// If its answers depend only on the arguments, a run repeats and resumes to the bit.
pub trait SampleSource: Sync {
    /// Changes whenever its samples do. A checkpoint holds it, and resumes with no other source.
    fn version(&self) -> String;

    /// The games' worth of samples that the learner takes before `network` is brought up to date.
    fn round_games(&self) -> u64 {
        64
    }

    /// The samples of the run's numbered `games`. `network` is the one being trained, as it was a round ago.
    /// Return [`Error::Interrupted`](ludo_eval::Error::Interrupted) if `monitor` says to stop.
    fn samples(&self, network: &Network, games: Range<u64>, monitor: &dyn Monitor) -> Result<Vec<Sample>>;
}
