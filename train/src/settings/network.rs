//! Between the settings that describe a network and its [`Description`].

use super::{Overrides, Settings, wrong};
use ludo_agents::network::facts::Extent;
use ludo_agents::network::{Activation, Description, Group, Layer, inputs};
use ludo_env::StateField;
use ludo_jobs::{Error, Result};

impl Settings {
    /// The network that these settings train.
    pub fn description(&self) -> Result<Description> {
        if self.activation.is_empty() || self.activation.len() > self.widths.len().max(1) {
            let (names, layers) = (self.activation.len(), self.widths.len());
            return Err(wrong(format!(
                "activation names {names} for {layers} layers; name the first layer's, or each one's"
            )));
        }
        let mut layers = Vec::new();
        for (index, &width) in self.widths.iter().enumerate() {
            let activation =
                self.activation.get(index).map_or(Ok(Activation::Relu), |name| name.parse()).map_err(wrong)?;
            let can_add = index >= 2 && width == self.widths[index - 1];
            layers.push(Layer::new(width, activation).with_residual(self.residual && can_add));
        }
        let groups = self.inputs.iter().map(|name| Group::named(name).map_err(wrong)).collect::<Result<Vec<_>>>()?;
        let extent = Extent::of(self.rules, self.players);
        Description::within(extent, &groups, self.views.parse().map_err(wrong)?, &layers).map_err(wrong)
    }

    /// Whether the network is told which seat is its own.
    pub(crate) fn knows_its_seat(&self) -> bool {
        self.inputs.iter().any(|name| name == Group::OWN_SEAT.name)
    }

    /// The groups of inputs that this run cannot do without.
    pub(super) fn needed_inputs(&self) -> Vec<&'static str> {
        let has_opponent = self.opponent_names().next().is_some();
        let for_rules = Group::needed_for(self.rules, self.random_rules);
        for_rules.chain(has_opponent.then_some(Group::OWN_SEAT.name)).collect()
    }

    /// Adds those of `groups` that the inputs lack.
    pub(super) fn add_inputs(&mut self, groups: impl IntoIterator<Item = &'static str>) {
        for group in groups {
            if !self.inputs.iter().any(|own| own == group) {
                self.inputs.push(group.to_owned());
            }
        }
    }

    /// These settings of a new run, with the [needed inputs](Self::needed_inputs).
    pub(crate) fn with_needed_inputs(mut self) -> Result<Self> {
        let stands_alone = self.description()?.has_v1_inputs();
        let refuse = |need: &str| {
            wrong(format!("the inputs v1 stand alone, and cannot tell the network {need}; use other inputs"))
        };
        if !stands_alone {
            self.add_inputs(self.needed_inputs());
        } else if self.random_rules {
            return Err(refuse("each game's rules"));
        } else if let Some(mark) = StateField::listed(self.rules).find(|field| field.is_per_seat) {
            return Err(refuse(mark.name));
        } else if !inputs::fit(self.rules, self.players) {
            return Err(refuse("a board of another size"));
        } else if self.opponent_names().next().is_some() {
            return Err(refuse("its own seat from its opponent's"));
        }
        Ok(self)
    }

    /// The share of the learning rate that each layer gets, the output included.
    pub(crate) fn rate_shares(&self) -> impl Iterator<Item = f64> {
        let (output, hidden) = self.layer_rates.split_last().unwrap_or((&1.0, &[]));
        let hidden = hidden.iter().chain(std::iter::repeat(hidden.last().unwrap_or(output)));
        hidden.take(self.widths.len()).chain([output]).copied()
    }

    /// These settings with `description` as their network, as far as they can express it.
    pub(crate) fn describing(&self, description: &Description) -> Self {
        let hidden = description.hidden();
        let mut activation = Vec::from_iter(hidden.iter().map(|layer| layer.activation.name().to_owned()));
        while activation.len() > 1 && activation[activation.len() - 1] == Activation::Relu.name() {
            activation.pop();
        }
        let could_add = hidden.windows(2).skip(1).any(|pair| pair[0].width == pair[1].width);
        Self {
            widths: hidden.iter().map(|layer| layer.width).collect(),
            activation,
            residual: if could_add { hidden.iter().any(|layer| layer.residual) } else { self.residual },
            inputs: description.groups().map(|(group, _)| group.name.to_owned()).collect(),
            views: description.views().name().to_owned(),
            ..self.clone()
        }
    }

    /// These settings with the design of `name`, the network that the run starts from, unless `overrides` ask for another.
    /// They may add inputs, and the run adds those that it needs.
    pub(crate) fn inheriting(&self, name: &str, description: &Description, overrides: &Overrides) -> Result<Self> {
        let inherited = self.describing(description);
        if inherited.description().ok().as_ref() != Some(description) {
            return Err(Error::WrongCall(format!("these settings cannot describe {name}; make it the teacher")));
        }
        let asked = Self::layered(inherited.table(), overrides).and_then(|asked| asked.description());
        if let Some(asked) = asked.ok().filter(|asked| asked.extends(description)) {
            return self.describing(&asked).with_needed_inputs();
        }
        Err(Error::WrongCall(format!(
            "{name} has widths {:?}, activation {} and inputs {}, and init can only add inputs after those; to change the design, make it the teacher",
            inherited.widths,
            inherited.activation.join(","),
            inherited.inputs.join(",")
        )))
    }
}
