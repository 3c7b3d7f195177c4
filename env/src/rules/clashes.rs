//! The combinations of options that cannot be played.

use super::{RuleOption, Rules, RulesError};
use crate::board::FEWEST_ARMS;
use crate::{Blocks, Board, Players};

/// Two options, whether they clash, and why.
type Clash = (RuleOption, RuleOption, fn(Rules) -> bool, &'static str);

const NO_HOME: &str = "that board has four goal squares and no home";
const OWN_SIZE: &str = "that board has its own size";
const TWO_A_SQUARE: &str = "a barrier is two pieces, and no third can join it";
/// All that Parchís takes.
const WITH_PARCHIS: [RuleOption; 5] =
    [RuleOption::BOARD, RuleOption::PIECES, RuleOption::PIECES_OUT, RuleOption::PLAY_ON, RuleOption::ADJACENT];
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
            "that board has its own safe squares, and takes no others",
        ),
        (
            Is::BOARD,
            Is::BLOCKS,
            |rules| Is::BOARD.is_changed(rules) && Is::BLOCKS.is_changed(rules),
            "that board has its own rule for pairs, and takes no other",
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
        (Is::BOARD, Is::ARM_LENGTH, |rules| Is::BOARD.is_changed(rules) && Is::ARM_LENGTH.is_changed(rules), OWN_SIZE),
        (Is::BOARD, Is::SKIPPED, |rules| Is::BOARD.is_changed(rules) && Is::SKIPPED.is_changed(rules), OWN_SIZE),
        (Is::BOARD, Is::PIECES_OUT, |rules| rules.is_parchis() && rules.pieces_out() > 2, TWO_A_SQUARE),
        (Is::BLOCKS, Is::PIECES_OUT, |rules| rules.blocks() == Blocks::Barrier && rules.pieces_out() > 2, TWO_A_SQUARE),
        (
            Is::BLOCKS,
            Is::PIECES_OUT,
            |rules| rules.blocks() == Blocks::Forbidden && rules.pieces_out() > 1,
            "no two pieces of a side begin on one square",
        ),
        (
            Is::SKIPPED,
            Is::ARM_LENGTH,
            |rules| rules.skipped() >= rules.arm_length(),
            "the start square lies on the side's own arm, so fewer squares are skipped than the arm is long",
        ),
        (
            Is::BOUNCE,
            Is::ARM_LENGTH,
            |rules| rules.bounce() && rules.arm_length() < 6,
            "a piece would bounce out of so short a column",
        ),
        (
            Is::SAFE_SQUARES,
            Is::ARM_LENGTH,
            |rules| rules.safe_steps() >> rules.arm_squares() != 0,
            "a safe step lies beyond so short an arm",
        ),
        (
            Is::MUST_CAPTURE,
            Is::SAFE_SQUARES,
            |rules| rules.must_capture() && rules.safe_steps().count_ones() as usize == rules.arm_squares(),
            "where every square is safe, nobody can capture",
        ),
    ]
};

impl Rules {
    /// Refuses options that clash with each other, whatever the player count. Rules read from a file have passed this.
    pub fn check_options(self) -> Result<(), RulesError> {
        let is_foreign = |option: &&RuleOption| option.is_changed(self) && !WITH_PARCHIS.contains(option);
        if self.is_parchis()
            && let Some(option) = RuleOption::ALL.iter().find(is_foreign)
        {
            let reason = "Parchís has fixed rules, where only the pieces, the seats and playing on can be chosen";
            return Err(self.clash(&RuleOption::BOARD, option.describe(self), reason));
        }
        match CLASHES.iter().find(|(_, _, clash, _)| clash(self)) {
            Some((first, second, _, reason)) => Err(self.clash(first, second.describe(self), reason)),
            None => Ok(()),
        }
    }

    /// Refuses rules that `players` cannot play.
    #[inline]
    pub fn check(self, players: Players) -> Result<(), RulesError> {
        let with_players = |option, reason| Err(self.clash(option, format!("players={players}"), reason));
        if self.is_standard() && self.pieces_out() == 0 {
            Ok(())
        } else if self.teams() && players != Players::FOUR {
            with_players(&RuleOption::TEAMS, "teams need four players")
        } else if players.count() > FEWEST_ARMS && matches!(self.board(), Board::Danish | Board::German) {
            with_players(&RuleOption::BOARD, "that board has four seats")
        } else {
            self.check_options()
        }
    }

    fn clash(self, first: &RuleOption, second: String, reason: &'static str) -> RulesError {
        RulesError::Clash { first: first.describe(self), second, reason }
    }
}
