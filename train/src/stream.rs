//! Labels that part the run's seed into unrelated streams, far from the numbers of a match's series.

pub(crate) const WEIGHTS: u64 = u64::MAX;
pub(crate) const DICE: u64 = u64::MAX - 1;
pub(crate) const SHUFFLE: u64 = u64::MAX - 2;
pub(crate) const MONITOR: u64 = u64::MAX - 3;
pub(crate) const REPLAY: u64 = u64::MAX - 4;
pub(crate) const DATA: u64 = u64::MAX - 5;
pub(crate) const RULES: u64 = u64::MAX - 6;
pub(crate) const SKILLS: u64 = u64::MAX - 7;
