//! Rounding a network's weights just coarsely enough for its download to fit.

use crate::InputRows;
use ludo_agents::Network;
use ludo_env::Position;
use ludo_jobs::{Error, Result, files};

/// Other programs that write gzip come within this share of ours, and the skill levels take a few bytes more.
const MARGIN: f64 = 0.015;
/// The step of a row that is always on lies between these.
const FINEST_STEP: f32 = 1e-5;
const COARSEST_STEP: f32 = 1.0;
const HALVINGS: usize = 10;

/// `network` in integers, as finely as `max_bytes` allow. `positions` are typical of its game.
///
/// A row's error counts as often as the row is on, and its bits cost the same whether it is or not. So the least error for a
/// size comes from steps in inverse proportion to the square root of how often.
pub(super) fn to_fit(network: &Network, max_bytes: usize, positions: &[Position]) -> Result<Network> {
    let rows = InputRows::new(*network.description())?.of(positions);
    let corners = network.description().corners();
    // An input's rows are on about equally often, and with one step they compress better.
    let mut times_on = vec![0.5; network.description().inputs()];
    rows.all.iter().for_each(|&row| times_on[usize::from(row) / corners] += 1.0 / corners as f32);
    let views = rows.ends.len() as f32;
    let rounded = |step: f32| network.in_integers(&|row| step * (views / times_on[row / corners]).sqrt());
    let fits =
        |network: &Network| files::download_size(&network.to_bytes()) as f64 <= max_bytes as f64 * (1.0 - MARGIN);

    let mut too_fine = FINEST_STEP;
    let mut coarse_enough = COARSEST_STEP;
    let mut best = None;
    for _ in 0..HALVINGS {
        let step = (too_fine * coarse_enough).sqrt();
        match Some(rounded(step)?).filter(fits) {
            Some(fitting) => {
                coarse_enough = step;
                best = Some(fitting);
            }
            None => too_fine = step,
        }
    }
    best.ok_or_else(|| Error::WrongCall("the evaluator does not compress to that size; allow more".to_owned()))
}
