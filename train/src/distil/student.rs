//! The design that a download has room for, and the weights that it starts from.

use crate::{InputRows, Settings, first_weights, stream};
use ludo_agents::Network;
use ludo_agents::network::{Description, Layer, LayerWeights, Weights};
use ludo_env::Position;
use ludo_jobs::{Error, Result};

/// The first layer's widths that are tried. Inference pads a width to a multiple of 32.
const WIDTHS: [usize; 11] = [4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 160];
/// With fewer bits for each weight of the first matrix, rounding loses more than the width gains.
const BITS_A_WEIGHT: f64 = 3.6;
/// The header, the biases and the steps.
const OTHER_BYTES: f64 = 4000.0;

/// The weights to begin with.
pub(super) enum Start {
    /// The teacher's own, which fit.
    Whole(Weights),
    /// Its most useful units.
    Narrowed(Weights),
    Random(Weights),
}

/// The teacher itself if it fits in `max_bytes`, or else its most useful units. Where it is no network that can be cut down,
/// they are random weights of the design in `settings`. `positions` are typical of the game.
pub(super) fn start(
    teacher: Option<&Network>,
    settings: &Settings,
    max_bytes: usize,
    positions: &[Position],
) -> Result<Start> {
    let fits = |description: &Description| bytes_needed(description) <= max_bytes as f64;
    let widest = |design: &Description, limit: usize| {
        let narrower = WIDTHS.into_iter().rev().filter(|&width| width <= limit);
        narrower.filter_map(|width| with_width(design, width)).find(fits)
    };
    // One that knows its seat judges by the mean over the seats, which its weights do not give.
    if let Some(teacher) = teacher.filter(|teacher| !teacher.description().knows_its_seat()) {
        let design = teacher.description();
        if fits(design) {
            return Ok(Start::Whole(teacher.weights().clone()));
        } else if let Some(narrow) = widest(design, design.hidden()[0].width) {
            return Ok(Start::Narrowed(narrowed(teacher.weights(), narrow, positions)?));
        }
    }
    let design = settings.description()?;
    let too_small = || {
        let least = with_width(&design, WIDTHS[0]).map_or(0.0, |design| bytes_needed(&design)) / 1000.0;
        Error::WrongCall(format!("no evaluator for this game is so small; allow {} KB or more", least.ceil()))
    };
    let description = widest(&design, usize::MAX).ok_or_else(too_small)?;
    Ok(Start::Random(first_weights::draw(description, settings.seed.derive(stream::WEIGHTS))))
}

fn bytes_needed(description: &Description) -> f64 {
    let bytes_a_weight = std::iter::once(BITS_A_WEIGHT / 8.0).chain(std::iter::repeat(1.0));
    let matrices = description.matrices().zip(bytes_a_weight);
    OTHER_BYTES + matrices.map(|(matrix, bytes)| (matrix.rows * matrix.columns) as f64 * bytes).sum::<f64>()
}

fn with_width(design: &Description, width: usize) -> Option<Description> {
    let groups = Vec::from_iter(design.groups().map(|(group, _)| group));
    let mut hidden = design.hidden().to_vec();
    hidden[0] = Layer::new(width, hidden[0].activation);
    Description::within(design.extent(), &groups, design.views(), &hidden).ok()
}

/// `weights` with only the first-layer units that sway the next layer most. The others' mean goes into its bias.
fn narrowed(weights: &Weights, description: Description, positions: &[Position]) -> Result<Weights> {
    let layers: Vec<LayerWeights> = weights.layers().collect();
    let [first, second] = [layers[0], layers[1]];
    let width = first.matrix.columns;
    let outgoing = |view: usize, unit: usize| {
        &second.weight[(view * width + unit) * second.matrix.columns..][..second.matrix.columns]
    };
    let views = 0..description.view_count();
    let (means, deviations) = unit_moments(weights, positions)?;
    let sway = |&unit: &usize| {
        let squares: f32 = views.clone().flat_map(|view| outgoing(view, unit)).map(|weight| weight * weight).sum();
        deviations[unit] * squares.sqrt()
    };
    let mut units = Vec::from_iter(0..width);
    units.sort_by(|a, b| sway(b).total_cmp(&sway(a)));
    let (kept, dropped) = units.split_at(description.hidden()[0].width);

    let columns = |numbers: &[f32]| numbers.chunks(width).flat_map(|row| kept.iter().map(|&unit| row[unit])).collect();
    let rows =
        views.clone().flat_map(|view| kept.iter().flat_map(move |&unit| outgoing(view, unit))).copied().collect();
    let mut bias = second.bias.to_vec();
    for (view, &unit) in views.flat_map(|view| dropped.iter().map(move |unit| (view, unit))) {
        bias.iter_mut().zip(outgoing(view, unit)).for_each(|(bias, weight)| *bias += weight * means[unit]);
    }
    let mut narrow = vec![(columns(first.weight), columns(first.bias)), (rows, bias)];
    narrow.extend(layers[2..].iter().map(|layer| (layer.weight.to_vec(), layer.bias.to_vec())));
    Ok(Weights::from_layers(description, narrow).expect("the layers were made to size"))
}

/// The mean and the standard deviation of each first-layer unit's output, over the views of `positions`.
fn unit_moments(weights: &Weights, positions: &[Position]) -> Result<(Vec<f32>, Vec<f32>)> {
    let first = weights.layers().next().expect("there is a hidden layer");
    let width = first.matrix.columns;
    let activation = weights.description().hidden()[0].activation;
    let rows = InputRows::new(*weights.description())?.of(positions);
    let share = 1.0 / rows.ends.len().max(1) as f32;
    let mut means = vec![0.0; width];
    let mut mean_squares = vec![0.0; width];
    for view in rows.views() {
        let mut sums = first.bias.to_vec();
        for &row in view {
            sums.iter_mut().zip(&first.weight[usize::from(row) * width..]).for_each(|(sum, weight)| *sum += weight);
        }
        for (unit, sum) in sums.into_iter().enumerate() {
            let output = activation.of(sum.into()) as f32;
            means[unit] += share * output;
            mean_squares[unit] += share * output * output;
        }
    }
    let deviations =
        means.iter().zip(mean_squares).map(|(mean, square)| (square - mean * mean).max(0.0).sqrt()).collect();
    Ok((means, deviations))
}
