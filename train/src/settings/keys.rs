//! Each setting once. The struct, the command's flags, the checks and the reading of files follow from this list.

use Trait::{Agent, Free, List, Playing, Text, Time};
use ludo_env::{Players, Rules, Seed};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

pub(crate) const MAX_TARGET_DEPTH: usize = 3;
/// Keeps a checkpoint of the largest network within its limit.
const MAX_REPLAY_SIZE: f64 = 3e6;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

/// A key of the settings.
#[derive(Debug)]
pub struct Key {
    /// As files spell it.
    pub name: &'static str,
    /// A line for a command's help.
    pub help: &'static str,
    /// What its flag calls the value, if it has a flag. It is empty for a switch.
    pub flag: Option<&'static str>,
    /// That of each of its numbers.
    pub(super) range: Option<RangeInclusive<f64>>,
    traits: &'static [Trait],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trait {
    /// It is about games being played, which a run on stored data has no use for.
    Playing,
    /// It does not change what is learnt, and so may change on resuming.
    Free,
    Agent,
    /// Its value is text, even where that looks like a number.
    Text,
    List,
    Time,
}

impl Key {
    /// They change the first two of `widths`, and are not stored.
    pub const WIDTHS: &[Self] = &[
        Self { name: "width", help: "The first hidden layer's width", flag: Some("N"), range: None, traits: &[] },
        Self { name: "second_width", help: "The second one's", flag: Some("N"), range: None, traits: &[] },
    ];

    /// It stands for `seconds` and for the settings that suit so long a run, which are stored in its place.
    pub const TIME: Self = Self {
        name: "time",
        help: "Train for this long, such as 90s, 30m or 8h, with the design and the rates that suit that time and these cores",
        flag: Some("TIME"),
        range: None,
        traits: &[Time],
    };

    /// Every key that settings may be given by.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [&Self::TIME].into_iter().chain(Self::STORED).chain(Self::WIDTHS)
    }

    /// The names of those that have a trait.
    pub(super) fn with(wanted: Trait) -> impl Iterator<Item = &'static str> {
        Self::all().filter(move |key| key.traits.contains(&wanted)).map(|key| key.name)
    }

    pub(super) fn has(name: &str, wanted: Trait) -> bool {
        Self::with(wanted).any(|key| key == name)
    }
}

macro_rules! settings {
    (@any) => { None };
    (@any $value:expr) => { Some($value) };
    ($(
        #[doc = $help:literal] $(#[serde $serde:tt])?
        $visibility:vis $name:ident: $type:ty $(, flag $flag:literal)? $(, in $range:expr)? $(, is $traits:tt)?;
    )*) => {
        /// Everything that a run depends on, checked. [`DEFAULT_FILE`](Self::DEFAULT_FILE) says more of each field.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Settings { $(#[doc = $help] $(#[serde $serde])? $visibility $name: $type,)* }

        impl Key {
            /// Those that a run stores.
            pub const STORED: &[Self] = &[$(Self {
                name: stringify!($name),
                help: $help.trim_ascii(),
                flag: settings!(@any $($flag)?),
                range: settings!(@any $($range)?),
                traits: [$($traits.as_slice(),)? &[]][0],
            }),*];
        }
    };
}

settings! {
    /// The version of the format.
    pub(crate) format_version: i64;
    /// A checksum of all that a run began with, which its checkpoint and its metrics repeat. The run sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) run_id: Option<String>, is [Text];
    /// 2 to 6 [default: as the data set or an evaluator that is named; else 2, or 4 for teams]
    pub players: Players, flag "N";
    /// Feeds the first weights, the dice and the shuffling
    pub seed: Seed, flag "N";
    /// Train for this many games; the same seed then gives the same weights
    pub games: Option<u64>, flag "G", in 1.0..=1e12;
    /// Train for this long, like --time but with the usual design and rates
    pub seconds: Option<f64>, flag "S", in 0.001..=1e9, is [Time];
    /// The game counts at which the run had finished, and was extended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extended_from: Vec<u64>;
    /// Where a timed run stood: each pair is a game count, and the percent of the time that had passed. The run sets it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pace: Vec<[u64; 2]>, is [Free];
    /// Keep the evaluator after each so many games, as the agent RUN#GAMES
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_every: Option<u64>, flag "G";
    /// The groups of inputs, such as places,stacks,threats,turn
    pub inputs: Vec<String>, flag "GROUP,GROUP", is [List];
    /// The first layer looks from all seats, or only from the mover's: seats or mover
    pub views: String, flag "NAME", is [Text];
    /// The hidden layers' widths, such as 128,32,32; the first is that of each view
    pub widths: Vec<usize>, flag "N,N", is [List];
    /// relu, squared_relu, clipped_relu, silu or tanh: the first layer's, or a list from the first on
    pub activation: Vec<String>, flag "NAME", is [List];
    /// Whether a third or later layer that is as wide as the one before is added to it
    pub residual: bool, flag "true|false";
    /// The λ of TD(λ), from 0 to 1
    pub lambda: f64, flag "X", in SHARE, is [Playing];
    /// The λ that the run starts with, on its way to --lambda
    pub first_lambda: f64, flag "X", in SHARE;
    /// The share of choices made at random
    pub explore: f64, flag "P", in SHARE, is [Playing];
    /// How much more the differences between four positions in a row count than their mean
    pub difference_weight: f64, flag "X", in 1.0..=100.0, is [Playing];
    /// How often a position is learnt from; above 1, the rest are drawn from the replay buffer
    pub reuse: f64, flag "X", in 1.0..=16.0;
    /// The positions that the replay buffer keeps
    pub replay_size: usize, flag "N", in 0.0..=MAX_REPLAY_SIZE;
    /// Adam's step at the start
    pub learning_rate: f64, flag "X", in 0.0..=1e30;
    /// Adam's step at the end
    pub final_learning_rate: f64, flag "X", in 0.0..=1e30;
    /// Each layer's share of the learning rate; the last number is the output's
    pub layer_rates: Vec<f64>, flag "X,X", in 0.0..=1000.0, is [List];
    /// The optimiser's first steps, over which its step grows from zero
    pub warm_up_steps: usize, flag "N";
    /// The share of the learning rate by which each step shrinks the weights
    pub weight_decay: f64, flag "X", in SHARE;
    /// Adam's decay of its mean squared gradient
    pub beta_2: f64, flag "X", in 0.5..=0.99999;
    /// Positions in a step of the optimiser
    pub batch_size: usize, flag "N", in 1.0..=65_536.0;
    /// Games that go on between updates of the players' weights
    pub round_games: u64, flag "G", in 1.0..=4096.0, is [Playing];
    /// The rolls that each goes on by; 0 plays them whole
    pub round_rolls: u64, flag "N", in 0.0..=1024.0, is [Playing];
    /// Rolls searched for each move and target, 1 to 3
    pub target_depth: usize, flag "N", in 1.0..=MAX_TARGET_DEPTH as f64, is [Playing];
    /// Start from this network: net, a file or a run's folder
    pub init: Option<String>, flag "AGENT", is [Agent];
    /// Learn from this evaluator's play and values; @2 or @3 after its name sets --target-depth
    pub teacher: Option<String>, flag "AGENT", is [Agent];
    /// Learn a best response to this agent. Several make a pool, and `kept` is the run's own kept evaluators
    pub opponent: Option<String>, flag "AGENT", is [Agent];
    /// In place of `opponent`, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opponents: Vec<String>, is [Agent];
    /// The share of the run in which an opponent that searches does so only one roll deep
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shallow_share: Option<f64>, flag "SHARE", in SHARE;
    /// Learn from a file that `ludo self-play` wrote, and play no games
    pub data: Option<String>, flag "FILE", is [Text];
    /// The opponent for the win rate logged as training goes
    pub monitor_opponent: String, flag "AGENT", is [Free, Agent];
    /// The luck-adjusted games for each such win rate; 0 for none
    pub monitor_games: u64, flag "G", in 0.0..=1e6, is [Free];
    /// The time between checkpoints
    pub checkpoint_seconds: f64, flag "S", in 0.0..=1e9, is [Free, Time];
    /// cpu, flex, or wgpu in a build with that cargo feature
    pub device: String, flag "NAME", is [Free, Text];
    /// Give each game rules of its own, on the board of --rules, so that one network learns them all
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub random_rules: bool, flag "";
    /// With --random-rules, the share of games that draw every option; the others stay near a preset
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_share: Option<f64>, flag "SHARE", in SHARE, is [Playing];
    /// A preset or a TOML file of options [default: as the data set or an evaluator that is named, or else classic]
    pub rules: Rules, flag "PRESET|FILE";
}
