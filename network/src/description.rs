//! What a network is made of. Training, inference and every export read this one description.

use crate::error::require;
use crate::facts::Extent;
use crate::groups::FROM_TABLES;
use crate::{Activation, Group, Reads, WeightsError};
use ludo_env::board::{FEWEST_ARMS, HOME};
use ludo_env::names::{self, UnknownName};
use ludo_env::{Players, Rules, Vocabulary, named_enum};
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

named_enum! {
    /// From which seats the first layer looks at the board.
    #[non_exhaustive]
    pub enum Views: "views setting" {
        /// From each seat, with the same weights. The second layer gets the results joined, from the mover's on.
        Seats = "seats",
        /// From the mover's alone.
        Mover = "mover",
    }
}

/// A hidden layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// Its units; for the first layer, in each view.
    pub width: usize,
    /// What they do with their sums.
    pub activation: Activation,
    /// Whether the output of the layer before is added to its own.
    pub residual: bool,
}

impl Layer {
    /// A layer that is not residual.
    pub const fn new(width: usize, activation: Activation) -> Self {
        Self { width, activation, residual: false }
    }

    /// This layer with [`residual`](Self::residual) set.
    #[must_use]
    pub const fn with_residual(self, residual: bool) -> Self {
        Self { residual, ..self }
    }
}

/// A weight matrix, stored row by row, and its bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matrix {
    /// What its tensors' names start with.
    pub name: &'static str,
    /// One for each number that goes in.
    pub rows: usize,
    /// One for each number that comes out, and the length of the bias.
    pub columns: usize,
}

/// A network's groups of inputs, its views and its hidden layers. A softmax over the seats follows them.
///
/// ```
/// use ludo_network::{Activation, Description, Group, Layer, Views};
/// use ludo_env::Players;
///
/// let groups = [Group::named("places")?, Group::named("turn")?];
/// let layers = [Layer::new(64, Activation::SquaredRelu), Layer::new(32, Activation::Relu)];
/// let description = Description::of(Players::FOUR, &groups, Views::Seats, &layers)?;
/// let rows: Vec<usize> = description.matrices().map(|matrix| matrix.rows).collect();
/// assert_eq!(rows, [4 * (64 + 3), 4 * 64, 32]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    extent: Extent,
    // Arrays, so that a description is `Copy`.
    groups: [Option<&'static Group>; Self::MAX_GROUPS],
    views: Views,
    hidden: [Layer; Self::MAX_LAYERS],
    depth: usize,
    /// Every search asks for it.
    knows_its_seat: bool,
}

/// The groups that this program has added.
static REGISTERED: RwLock<Vec<&'static Group>> = RwLock::new(Vec::new());

impl Group {
    /// The group called `name`, among [`ALL`](Self::ALL) and those that are [registered](Self::register).
    #[inline]
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        let registered = REGISTERED.read().unwrap_or_else(PoisonError::into_inner);
        let known = Self::ALL.iter().chain(&*FROM_TABLES).chain(registered.iter().copied());
        names::lookup("group of inputs", name, &Vec::from_iter(known.map(|group| (group.name, group))))
    }

    /// Lets this program's settings and files name a group of its own. Doing so twice does no harm.
    pub fn register(&'static self) -> Result<(), WeightsError> {
        let is_plain = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '_');
        require(self.name.starts_with(char::is_alphabetic) && self.name.chars().all(is_plain), || {
            format!("a group's name is a word of lower-case letters, digits and underscores, not {:?}", self.name)
        })?;
        let mut registered = REGISTERED.write().unwrap_or_else(PoisonError::into_inner);
        let known =
            Self::ALL.iter().chain(&*FROM_TABLES).chain(registered.iter().copied()).find(|&group| group == self);
        if known.is_none() {
            registered.push(self);
        }
        require(known.is_none_or(|known| std::ptr::eq(known, self)), || {
            format!("there is a group of inputs called {} already; choose another name", self.name)
        })
    }
}

impl Description {
    /// The widest first hidden layer.
    pub const MAX_FIRST: usize = 1024;
    /// The widest of the other hidden layers.
    pub const MAX_SECOND: usize = 256;
    /// The most hidden layers.
    pub const MAX_LAYERS: usize = 6;
    /// The most groups of inputs.
    pub const MAX_GROUPS: usize = 24;
    /// The most inputs for a side, over all groups.
    pub const MAX_INPUTS: usize = 8000;
    /// The most inputs over all corners, which the kernels number in fifteen bits.
    const MAX_ROWS: usize = 1 << 15;
    /// The most weights, so that the evaluator and a checkpoint stay within their files' limits.
    pub const MAX_WEIGHTS: usize = 8_000_000;

    /// The network for `players` on the standard board, with these parts.
    #[inline]
    pub fn of(
        players: Players,
        groups: &[&'static Group],
        views: Views,
        hidden: &[Layer],
    ) -> Result<Self, WeightsError> {
        Self::within(Extent::of(Rules::CLASSIC, players), groups, views, hidden)
    }

    /// The same for any board.
    #[inline]
    pub fn within(
        extent: Extent,
        groups: &[&'static Group],
        views: Views,
        hidden: &[Layer],
    ) -> Result<Self, WeightsError> {
        let is_standard = extent.home == HOME && extent.players.arms() == FEWEST_ARMS;
        require(is_standard || !groups.contains(&&Group::V1), || {
            "the inputs v1 are for the standard board and up to four players; use other inputs".to_owned()
        })?;
        check_groups(groups, views)?;
        check_layers(hidden)?;
        let description = Self {
            extent,
            groups: std::array::from_fn(|index| groups.get(index).copied()),
            views,
            hidden: std::array::from_fn(|index| hidden.get(index).copied().unwrap_or(hidden[0])),
            depth: hidden.len(),
            knows_its_seat: groups.contains(&&Group::OWN_SEAT),
        };
        let inputs = description.inputs();
        let weights: usize = description.matrices().map(|matrix| matrix.rows.saturating_mul(matrix.columns)).sum();
        let most = Self::MAX_INPUTS.min((Self::MAX_ROWS - 1) / description.corners());
        require(inputs <= most, || format!("{inputs} inputs are over the limit of {most}"))?;
        require(weights <= Self::MAX_WEIGHTS, || {
            format!("{weights} weights are over the limit of {}; narrow the first layer", Self::MAX_WEIGHTS)
        })?;
        Ok(description)
    }

    /// The only design that files of format 1 hold: [`Group::V1`], and two layers of these widths.
    pub fn with_v1_inputs(players: Players, first: usize, second: usize) -> Result<Self, WeightsError> {
        let hidden = [first, second].map(|width| Layer::new(width, Activation::Relu));
        Self::of(players, &[&Group::V1], Views::Mover, &hidden)
    }

    /// Whether its only group is [`Group::V1`].
    pub fn has_v1_inputs(&self) -> bool {
        self.groups[0] == Some(&Group::V1)
    }

    /// Whether [`Group::OWN_SEAT`] is among its groups.
    pub fn knows_its_seat(&self) -> bool {
        self.knows_its_seat
    }

    /// Whether any of its inputs stand for rule options.
    pub(crate) fn reads_rules(&self) -> bool {
        self.groups.iter().flatten().any(|group| matches!(group.reads, Reads::Rules(_)))
    }

    /// The settings that it can tell apart, if it reads the rules at all. They leave out the board, of which it knows one.
    pub fn known_settings(&self) -> Vocabulary {
        let with_group = |known: Vocabulary, group: &&Group| match group.reads {
            Reads::Option(option) => known.with(Vocabulary::of(option)),
            _ => known,
        };
        self.groups.iter().flatten().fold(Vocabulary::COMMON, with_group).without(Vocabulary::BOARDS)
    }

    /// Whether this is `smaller`, perhaps with further groups of inputs after its own.
    pub fn extends(&self, smaller: &Self) -> bool {
        let has_its_groups = self.groups.iter().zip(smaller.groups).all(|(&own, its)| its.is_none() || own == its);
        has_its_groups && (self.extent, self.views, self.hidden()) == (smaller.extent, smaller.views, smaller.hidden())
    }

    /// The player count.
    pub fn players(self) -> Players {
        self.extent.players
    }

    /// The sides and the steps that it has inputs for.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Each group, with the numbers of its inputs among a side's.
    pub fn groups(&self) -> impl Iterator<Item = (&'static Group, Range<usize>)> {
        self.groups.iter().flatten().scan(0, |end, &group| {
            let start = *end;
            *end += (group.size)(self.extent);
            Some((group, start..*end))
        })
    }

    /// The number of inputs for each side.
    pub fn inputs(&self) -> usize {
        self.groups().last().map_or(0, |(_, inputs)| inputs.end)
    }

    /// The sides that have inputs of their own: one at each corner of the board, or just one for [`Group::V1`].
    pub fn corners(&self) -> usize {
        if self.has_v1_inputs() { 1 } else { self.extent.players.corners() }
    }

    /// From which seats it looks.
    pub fn views(&self) -> Views {
        self.views
    }

    /// The number of views.
    pub fn view_count(&self) -> usize {
        match self.views {
            Views::Seats => self.extent.players.count(),
            Views::Mover => 1,
        }
    }

    /// The hidden layers.
    pub fn hidden(&self) -> &[Layer] {
        &self.hidden[..self.depth]
    }

    /// The matrix of each hidden layer, and then the output's.
    pub fn matrices(&self) -> impl Iterator<Item = Matrix> + use<> {
        const NAMES: [&str; Description::MAX_LAYERS] = ["input", "hidden", "hidden2", "hidden3", "hidden4", "hidden5"];
        let own = *self;
        (0..=own.depth).map(move |index| {
            let rows = match index {
                0 => own.corners() * own.inputs(),
                1 => own.view_count() * own.hidden[0].width,
                _ => own.hidden[index - 1].width,
            };
            match own.hidden().get(index) {
                Some(layer) => Matrix { name: NAMES[index], rows, columns: layer.width },
                None => Matrix { name: "output", rows, columns: own.extent.players.count() },
            }
        })
    }
}

#[inline]
fn check_groups(groups: &[&Group], views: Views) -> Result<(), WeightsError> {
    require((1..=Description::MAX_GROUPS).contains(&groups.len()), || {
        format!("a network has 1 to {} groups of inputs, not {}", Description::MAX_GROUPS, groups.len())
    })?;
    for (index, group) in groups.iter().enumerate() {
        require(!groups[..index].contains(group), || format!("the inputs name {} twice", group.name))?;
    }
    require(!groups.contains(&&Group::V1) || groups.len() == 1 && views == Views::Mover, || {
        "the inputs v1 show the whole board from the mover's side; name them alone, and set views to mover".to_owned()
    })
}

#[inline]
fn check_layers(hidden: &[Layer]) -> Result<(), WeightsError> {
    require((1..=Description::MAX_LAYERS).contains(&hidden.len()), || {
        format!("a network has 1 to {} hidden layers, not {}", Description::MAX_LAYERS, hidden.len())
    })?;
    for (index, layer) in hidden.iter().enumerate() {
        let [first, others] = [Description::MAX_FIRST, Description::MAX_SECOND];
        require((1..=if index == 0 { first } else { others }).contains(&layer.width), || {
            format!("the first hidden layer is 1 to {first} wide and the others 1 to {others}, not {}", layer.width)
        })?;
    }
    let can_add = |index: usize| index >= 2 && hidden[index].width == hidden[index - 1].width;
    require((0..hidden.len()).all(|index| !hidden[index].residual || can_add(index)), || {
        "a residual layer is the third or a later one, and as wide as the one before".to_owned()
    })
}
