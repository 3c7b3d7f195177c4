//! The combinations of options that cannot be played, and drawing one that can.

use super::{RuleOption, Rules, RulesError};
use crate::{Board, Players, Seed};

/// Two options, whether they clash, and why.
type Clash = (RuleOption, RuleOption, fn(Rules) -> bool, &'static str);

const NO_HOME: &str = "that board has four goal squares and no home";
const TOO_FEW: &str = "a side does not have that many";

const CLASHES: &[Clash] = {
    use RuleOption as Is;
    const fn is_german(rules: Rules) -> bool {
        matches!(rules.board(), Board::German)
    }
    &[
        (Is::PIECES_OUT, Is::PIECES, |rules| rules.pieces_out() > rules.pieces(), TOO_FEW),
        (Is::PIECES_TO_WIN, Is::PIECES, |rules| rules.pieces_to_win() > rules.pieces(), TOO_FEW),
        (Is::TEAMS, Is::PLAY_ON, |rules| rules.teams() && rules.play_on(), "two teams have no places to play for"),
        (
            Is::BOARD,
            Is::SAFE_SQUARES,
            |rules| Is::BOARD.is_changed(rules) && Is::SAFE_SQUARES.is_changed(rules),
            "that board has its own safe squares, and takes only safe_squares=none",
        ),
        (
            Is::BOARD,
            Is::BLOCKS,
            |rules| Is::BOARD.is_changed(rules) && Is::BLOCKS.is_changed(rules),
            "that board has its own rule for pairs, and takes only blocks=wall",
        ),
        (Is::BOARD, Is::BOUNCE, |rules| is_german(rules) && rules.bounce(), NO_HOME),
        (Is::BOARD, Is::HOME_BONUS, |rules| is_german(rules) && rules.home_bonus(), NO_HOME),
        (Is::BOARD, Is::PIECES_TO_WIN, |rules| is_german(rules) && rules.pieces_to_win() > 0, NO_HOME),
        (
            Is::BOARD,
            Is::PIECES_OUT,
            |rules| is_german(rules) && rules.pieces_out() > 1,
            "that board has one piece a square",
        ),
        (
            Is::BOARD,
            Is::MUST_CAPTURE,
            |rules| Is::BOARD.is_changed(rules) && rules.must_capture(),
            "on that board no piece goes round twice",
        ),
    ]
};

impl Rules {
    /// Refuses options that clash with each other, whatever the player count. Rules read from a file have passed this.
    pub fn check_options(self) -> Result<(), RulesError> {
        match CLASHES.iter().find(|(_, _, clash, _)| clash(self)) {
            Some((first, second, _, reason)) => {
                Err(RulesError::Clash { first: first.describe(self), second: second.describe(self), reason })
            }
            None => Ok(()),
        }
    }

    /// Refuses rules that `players` cannot play.
    #[inline]
    pub fn check(self, players: Players) -> Result<(), RulesError> {
        if self.is_standard() && self.pieces_out() == 0 {
            return Ok(());
        } else if self.teams() && players != Players::FOUR {
            let (first, second) = (RuleOption::TEAMS.describe(self), format!("players={players}"));
            return Err(RulesError::Clash { first, second, reason: "teams need four players" });
        }
        self.check_options()
    }

    /// Playable rules on `board`, drawn by `seed`. Each option's settings are equally likely, but one that would
    /// clash with those before it stays as in classic.
    pub fn drawn(board: Board, players: Players, seed: Seed) -> Self {
        let others = (0..).zip(RuleOption::ALL).filter(|(_, option)| option.name != RuleOption::BOARD.name);
        others.fold(Self::CLASSIC.with_board(board), |rules, (index, option)| {
            rules.with_drawn(option, players, seed.derive(index))
        })
    }

    /// These rules with a setting of `option` drawn by `seed`, unless `players` could not play that.
    #[must_use]
    pub fn with_drawn(self, option: &RuleOption, players: Players, seed: Seed) -> Self {
        let (least, most) = option.range();
        let changed = option.put(self, least + (seed.get() % u64::from(most - least + 1)) as u8);
        if changed.check(players).is_ok() { changed } else { self }
    }
}
