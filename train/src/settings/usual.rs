//! The defaults that depend on the kind of run. All others are in `default.toml`.

use super::Overrides;
use ludo_env::Players;
use ludo_jobs::Result;

type Defaults = &'static [(&'static str, f64)];

/// The games of a run whose settings give no length, for two to six players.
pub(super) const GAMES: [u64; 5] = [96_000, 37_000, 20_000, 10_000, 6_000];
/// A higher rate undoes more of what a well-trained network knows than a default run can teach it.
const FROM_INIT: Defaults = &[("learning_rate", 0.0002)];
/// Against a fixed opponent every value is far from those of self-play. Only long traces and larger steps take a trained
/// network there in time.
const AGAINST_OPPONENT_FROM_INIT: Defaults = &[("first_lambda", 0.95), ("lambda", 0.8), ("learning_rate", 0.0005)];
/// A new network has the whole game to learn, and needs many cheap games more than the opponent's finer points.
const AGAINST_OPPONENT_FROM_NOTHING: Defaults = &[("shallow_share", 0.9)];
/// With more players it gains nothing, and a short run loses by it.
const TWO_PLAYERS: Defaults = &[("difference_weight", 4.0)];
/// With more than two players a run of the usual length has few games, and is short of steps and of variety.
pub(super) const BRISK_START: Defaults = &[
    ("first_lambda", 0.9),
    ("lambda", 0.6),
    ("explore", 0.03),
    ("learning_rate", 0.0025),
    ("warm_up_steps", 300.0),
    ("weight_decay", 0.03),
    ("batch_size", 256.0),
    ("round_games", 256.0),
    ("round_rolls", 128.0),
];

impl Overrides {
    /// These changes, with the defaults for their kind of run. Where two kinds set one key, the first wins.
    pub(super) fn with_usual(self) -> Result<Self> {
        let has_init = self.gives("init");
        let has_opponent = (self.gives("opponent") || self.gives("opponents")) && !self.gives("teacher");
        let has_two_players = self.game()?.decide()?.1 == Players::TWO;
        let kinds = [
            (self.starts_briskly()?, BRISK_START),
            (has_opponent && has_init, AGAINST_OPPONENT_FROM_INIT),
            (has_opponent && !has_init, AGAINST_OPPONENT_FROM_NOTHING),
            (has_init, FROM_INIT),
            (has_two_players && !has_init && !self.gives("data"), TWO_PLAYERS),
        ];
        let fitting = kinds.into_iter().filter_map(|(fits, defaults)| fits.then_some(defaults));
        Ok(fitting.fold(self, Self::or_each))
    }

    /// Whether they are for a network that starts from random weights and learns from its own games.
    pub(super) fn start_from_nothing(&self) -> bool {
        !["init", "teacher", "data"].into_iter().any(|key| self.gives(key))
    }

    pub(super) fn starts_briskly(&self) -> Result<bool> {
        Ok(self.start_from_nothing() && self.game()?.decide()?.1 != Players::TWO)
    }
}
