//! The forward pass as its formula reads. The kernels are tested against it, and hand it what they cannot hold.

use crate::Values;
use crate::codes::{Kind, NO_FACTS, sections_of};
use crate::facts::Extent;
use crate::{Description, Group, LayerWeights, On, Reads, Weights, outputs, surveyed};
use ludo_env::Position;
use ludo_env::bits::set_bits;
use ludo_env::board::MAX_SEATS;

impl Group {
    /// Calls `on` with each of this group's inputs that is on for the side at `corner`. One may come twice.
    pub fn each_input(&self, position: &Position, corner: usize, on: On) {
        self.each_input_within(Extent::of(position.rules(), position.players()), position, corner, on);
    }

    /// The same in a network of this `extent`.
    pub(crate) fn each_input_within(&self, extent: Extent, position: &Position, corner: usize, on: On) {
        match self.reads {
            Reads::Rules(inputs) => inputs(position.rules(), on),
            Reads::Option(option) if option.takes_a_list() => {
                set_bits(position.rules().safe_steps().into()).for_each(on)
            }
            Reads::Option(option) => on(option.of(position.rules()).into()),
            Reads::State(field) if field.is_kept(position.rules()) => on(field.of(position, corner).into()),
            Reads::State(_) => {}
            Reads::Position(inputs) => inputs(position, corner, on),
            _ => self.each_input_of_facts(extent, position, corner, on),
        }
    }

    fn each_input_of_facts(&self, extent: Extent, position: &Position, corner: usize, on: On) {
        let mut codes = NO_FACTS;
        surveyed::encode(position, extent.home, &mut codes);
        for (word, sections) in codes.iter().zip(sections_of(position)) {
            for slot in (0..64).filter(|slot| usize::from(sections[slot / 4].corner) == corner) {
                let kind = Kind::ALL[usize::from(sections[slot / 4].kind)];
                kind.input(self, extent, position.squares().arm, word.code(slot)).into_iter().for_each(&mut *on);
            }
        }
    }
}

impl Description {
    /// Calls `on` with each row of the first matrix that `seat`'s view adds up. A row may come twice.
    ///
    /// An input has a row for each corner, counted from the viewer's: `input × corners + corners ahead`.
    pub fn each_row(&self, position: &Position, seat: usize, on: &mut dyn FnMut(usize)) {
        let corners = self.corners();
        for (group, inputs) in self.groups() {
            for ahead in 0..corners {
                let corner = (seat + ahead) % corners;
                let mut on_row = |input| on((inputs.start + input) * corners + ahead);
                group.each_input_within(self.extent(), position, corner, &mut on_row);
            }
        }
    }
}

impl Weights {
    /// Each seat's win chance in a game in progress, worked out plainly in 64-bit floats.
    /// [`Network`](crate::Network) gives the same to 1e-4, far faster.
    pub fn win_chances(&self, position: &Position) -> Values {
        let description = self.description();
        let seats = description.players().count();
        let seat_at = |ahead: usize| (position.turn() + ahead) % seats;
        let layers: Vec<LayerWeights> = self.layers().collect();

        let mut units = Vec::new();
        for view in 0..description.view_count() {
            let mut terms = Vec::new();
            description.each_row(position, seat_at(view), &mut |row| terms.push((row, 1.0)));
            let activation = description.hidden()[0].activation;
            units.extend(sums(&layers[0], &terms).into_iter().map(|sum| activation.of(sum)));
        }
        for (layer, weights) in description.hidden().iter().zip(&layers).skip(1) {
            let before = units;
            units = dense_sums(weights, &before);
            for (index, unit) in units.iter_mut().enumerate() {
                *unit = layer.activation.of(*unit) + if layer.residual { before[index] } else { 0.0 };
            }
        }

        let mut logits = [f64::NEG_INFINITY; MAX_SEATS];
        for (ahead, logit) in dense_sums(&layers[layers.len() - 1], &units).into_iter().enumerate() {
            if outputs::is_in_use(position, seat_at(ahead)) {
                logits[seat_at(ahead)] = logit;
            }
        }
        let highest = logits.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let powers = logits.map(|logit| (logit - highest).exp());
        outputs::shared_with_partners(position, powers.map(|power| (power / powers.iter().sum::<f64>()) as f32))
    }
}

fn dense_sums(layer: &LayerWeights, units: &[f64]) -> Vec<f64> {
    sums(layer, &Vec::from_iter(units.iter().copied().enumerate()))
}

/// The bias, plus each term's row times its factor.
fn sums(layer: &LayerWeights, terms: &[(usize, f64)]) -> Vec<f64> {
    let weight = |row: usize, column: usize| f64::from(layer.weight[row * layer.matrix.columns + column]);
    let sum = |column: usize| terms.iter().map(|&(row, factor)| weight(row, column) * factor).sum::<f64>();
    (0..layer.matrix.columns).map(|column| f64::from(layer.bias[column]) + sum(column)).collect()
}
