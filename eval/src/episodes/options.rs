//! How episodes go.

use serde::Deserialize;

/// When an episode that has ended starts again: Gymnasium's three modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Autoreset {
    /// In the next step, which ignores its action.
    #[default]
    NextStep,
    /// In the step that ends it.
    SameStep,
    /// When the caller resets it.
    Disabled,
}

/// What comes of naming a piece that cannot move. An index that no piece has is always an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IllegalAction {
    /// The step is refused.
    #[default]
    Error,
    /// The legal piece of lowest index moves.
    First,
    /// A legal piece moves, drawn by the game's seed.
    Random,
    /// The episode ends, with a reward of −1 for that side and 0 for the others.
    Lose,
}

/// The settings of [`Episodes`](super::Episodes).
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// Plays the learner's rolls that leave no choice. On by default.
    pub skip_forced: bool,
    /// Truncates an episode after this many steps.
    pub max_steps: Option<u64>,
    /// When an episode starts again.
    pub autoreset: Autoreset,
    /// What an illegal action does.
    pub illegal_action: IllegalAction,
    /// Shares the games among the threads of the current rayon pool. On by default.
    pub parallel: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            skip_forced: true,
            max_steps: None,
            autoreset: Autoreset::default(),
            illegal_action: IllegalAction::default(),
            parallel: true,
        }
    }
}
