//! Where a run starts. The generator is our own, because burn's is shared by the whole process.
//!
//! Each first-layer unit starts as a random mix of the sides' progress with next to no noise on top: noise between
//! neighbouring steps would decide moves until it was unlearnt.

use ludo_agents::Chance;
use ludo_agents::network::codes::{self, CODES, Kind};
use ludo_agents::network::{Description, Weights, inputs};
use ludo_env::board::{MAX_PIECES, YARD};
use ludo_env::{Board, Seed};

const NOISE: f64 = 0.005;
/// Without the inputs that tell progress, only noise can set the units apart.
const NOISE_ALONE: f64 = 0.1;
const STEEPEST_SLOPE: f64 = 0.12;

/// Random weights for `description`.
pub fn draw(description: Description, seed: Seed) -> Weights {
    let mut chance = Chance::new(seed);
    let mut within = |limit: f64| ((2.0 * chance.fraction() - 1.0) * limit) as f32;
    let progress = progress_by_corner(&description);
    let mut layers = Vec::new();
    for (index, matrix) in description.matrices().enumerate() {
        let limit = match index {
            0 if progress.is_empty() => NOISE_ALONE,
            0 => NOISE,
            _ if index < description.hidden().len() => (6.0 / matrix.rows as f64).sqrt(),
            _ => (0.1 / matrix.rows as f64).sqrt(),
        };
        let weight = Vec::from_iter((0..matrix.rows * matrix.columns).map(|_| within(limit)));
        // Biases are zero. Each spends a draw all the same, since a stored run's seed must give the weights that it began from.
        layers.push((weight, Vec::from_iter((0..matrix.columns).map(|_| within(0.0)))));
    }
    let width = description.hidden()[0].width;
    for rows in progress {
        let slopes = Vec::from_iter((0..width).map(|_| within(STEEPEST_SLOPE)));
        for (row, progress) in rows {
            layers[0].0[row * width..].iter_mut().zip(&slopes).for_each(|(weight, slope)| *weight += slope * progress);
        }
    }
    Weights::from_layers(description, layers).expect("the layers were made to size")
}

fn progress_at(step: i8, home: i8) -> f32 {
    if step == YARD { -1.2 } else { 2.0 * f32::from(step) / f32::from(home) - 1.0 }
}

/// For each corner, the first-layer rows that tell where its pieces are, each with the progress that it stands for.
fn progress_by_corner(description: &Description) -> Vec<Vec<(usize, f32)>> {
    let corners = description.players().corners();
    let extent = description.extent();
    if description.has_v1_inputs() {
        let mut places = [0.0; inputs::PLACES];
        for (step, earlier_here) in
            (YARD..=extent.home).flat_map(|step| (0..MAX_PIECES).map(move |earlier| (step, earlier)))
        {
            places[inputs::place_input(step, earlier_here)] = progress_at(step, extent.home);
        }
        return (0..corners).map(|corner| (corner * inputs::PLACES..).zip(places).collect()).collect();
    }
    // Codes run from lone pieces up, so a stack's own input takes just what its further pieces add.
    let mut progress = vec![None; description.inputs()];
    for code in 0..CODES {
        let Some(stack) = codes::stack_of(extent, code) else { continue };
        let mut left = progress_at(stack.step, extent.home) * stack.pieces as f32;
        for (group, inputs) in description.groups().filter(|(group, _)| ["places", "stacks"].contains(&group.name)) {
            if let Some(input) = Kind::Stack.input(group, extent, Board::Ludo.squares().arm, code) {
                left -= *progress[inputs.start + input].get_or_insert(left);
            }
        }
    }
    let known = || progress.iter().enumerate().filter_map(|(input, progress)| Some((input, (*progress)?)));
    let rows = |corner: usize| known().map(|(input, progress)| (input * corners + corner, progress)).collect();
    (0..corners).map(rows).filter(|rows: &Vec<_>| !rows.is_empty()).collect()
}
