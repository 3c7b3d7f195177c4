//! A set of rules in plain words.

use crate::bits::set_bits;
use crate::{Blocks, Board, OptionValues, Players, RuleOption, Rules};
use serde::Serialize;

/// What some rules say on one topic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RuleTopic {
    /// A word or two, such as "entering".
    pub topic: &'static str,
    /// Whole sentences.
    pub words: String,
}

/// A topic's name, the sentences that it begins with, and the switches that add their own meaning to them.
type Topic = (&'static str, fn(Rules, Players) -> String, &'static [RuleOption]);

const TOPICS: &[Topic] = &[
    ("board", board, &[]),
    ("sides", sides, &[RuleOption::ADJACENT, RuleOption::TEAMS]),
    ("turn", turn, &[RuleOption::THIRD_SIX_LOST]),
    (
        "entering",
        entering,
        &[RuleOption::ENTER_ON_ONE, RuleOption::FREE_ENTRY, RuleOption::THREE_TRIES, RuleOption::MUST_ENTER],
    ),
    ("capture", capture, &[RuleOption::CAPTURE_BONUS]),
    ("safe squares", safe_squares, &[]),
    ("pairs", pairs, &[]),
    ("home", home, &[RuleOption::MUST_CAPTURE, RuleOption::BOUNCE, RuleOption::HOME_BONUS]),
    ("end", end, &[RuleOption::PLAY_ON]),
];

/// All that `players` need to know of `rules`. A switch that no topic lists is told by its own meaning, at the end.
///
/// ```
/// use ludo_env::{Players, Rules, render};
///
/// let topics = render::describe_rules(Rules::STARS, Players::TWO);
/// assert!(topics.iter().any(|told| told.words.contains("A capture gives another roll.")));
/// ```
pub fn describe_rules(rules: Rules, players: Players) -> Vec<RuleTopic> {
    let rules = rules.simplified(players);
    let is_on = |option: &&RuleOption| option.values == OptionValues::Switch && option.is_changed(rules);
    let mut topics = Vec::new();
    for &(topic, first_words, switches) in TOPICS {
        let add = |words: String, switch: &RuleOption| words + " " + switch.meaning;
        topics.push(RuleTopic { topic, words: switches.iter().filter(is_on).fold(first_words(rules, players), add) });
    }
    let has_no_topic = |option: &&RuleOption| TOPICS.iter().all(|(.., switches)| !switches.contains(option));
    for option in RuleOption::ALL.iter().filter(is_on).filter(has_no_topic) {
        topics.push(RuleTopic { topic: option.name, words: option.meaning.to_owned() });
    }
    topics
}

fn pieces(count: usize) -> &'static str {
    ["no piece", "one piece", "two pieces", "three pieces", "four pieces"][count]
}

fn board(rules: Rules, players: Players) -> String {
    let squares = rules.squares(players);
    let column = squares.last_step - squares.last_track_step;
    let end =
        if squares.one_piece_a_square { "goal squares" } else { "squares up its own column, the last being home" };
    let stars =
        if squares.stars == 0 { "" } else { " A move that ends on a star jumps to the next, or home from the last." };
    format!(
        "The ring has {} squares. A piece goes {} steps round it from its start square, and then has {column} {end}.{stars}",
        squares.ring, squares.last_track_step
    )
}

fn sides(rules: Rules, players: Players) -> String {
    let places = match rules.pieces_out() {
        0 => "and begins with none on the board".to_owned(),
        out => format!("and begins with {} on its start square", pieces(out)),
    };
    format!("Each of {players} sides has {}, {places}.", pieces(rules.pieces()))
}

fn turn(rules: Rules, _: Players) -> String {
    let usual = "A side rolls the die and moves one piece that far, if any can move. A six gives another roll.";
    let parchis = " A six counts seven once the yard is empty. A third six in a row is not played, and sends the piece that \
                   moved last back to its yard, unless it is in its column.";
    format!("{usual}{}", if rules.is_parchis() { parchis } else { "" })
}

fn entering(rules: Rules, _: Players) -> String {
    match rules.is_parchis() {
        true => "A five brings a piece from the yard to its start square, and must do so if it can.",
        false => "A six brings a piece from the yard to its start square.",
    }
    .to_owned()
}

fn capture(rules: Rules, _: Players) -> String {
    let bonus = if rules.is_parchis() { " That earns twenty steps for one piece." } else { "" };
    let victim = if rules.board() == Board::German { "an enemy piece" } else { "a lone enemy piece" };
    let partners = if rules.teams() { " Partners never capture each other." } else { "" };
    format!("Landing on {victim} sends it back to its yard.{bonus}{partners}")
}

fn safe_squares(rules: Rules, _: Players) -> String {
    let later = Vec::from_iter(set_bits((rules.safe_steps() & !1).into()).map(|step| step.to_string())).join(" or ");
    let places = match (rules.safe_steps() & 1 != 0, later.is_empty()) {
        _ if rules.board() == Board::Danish => {
            return "A piece on a globe or on its own start square is as safe as a pair.".to_owned();
        }
        (false, true) => return "No square of the ring is safe.".to_owned(),
        (true, true) => "on a start square".to_owned(),
        (true, false) => format!("on a start square, or on a square that lies {later} steps after one"),
        (false, false) => format!("on a square that lies {later} steps after a start square"),
    };
    let exception = if rules.is_parchis() { ", unless a piece enters onto two others" } else { "" };
    format!("Nobody is captured {places}{exception}.")
}

fn pairs(rules: Rules, _: Players) -> String {
    let owner = if rules.teams() { "team" } else { "side" };
    let square = if rules.safe_steps() == 0 { "a square" } else { "an unsafe square" };
    match rules.board() {
        Board::German => format!("A square holds one piece, so no move may end on a piece of the mover's {owner}."),
        Board::Parchis => {
            "A square holds at most two pieces. Two of one side are a barrier that stops everybody, their owner too. \
                           A six must open a barrier if it can."
                .to_owned()
        }
        _ if rules.pairs() == Blocks::Forbidden => {
            format!("No piece may join another of its {owner} on {square} of the ring.")
        }
        _ => format!(
            "Two pieces of one {owner} on {square} of the ring are a pair. {}",
            Blocks::MEANINGS[rules.pairs() as usize].1
        ),
    }
}

fn home(rules: Rules, _: Players) -> String {
    match rules.board() {
        Board::German => "No move may go beyond the last goal square.",
        Board::Parchis => "A piece gets home only with the exact number, and then earns ten steps for another.",
        _ => "A piece gets home only with the exact number.",
    }
    .to_owned()
}

fn end(rules: Rules, _: Players) -> String {
    let place = if rules.board() == Board::German { "in its goal" } else { "home" };
    let needed = if rules.pieces_to_win() == 0 { "every piece" } else { pieces(rules.pieces_to_win()) };
    match rules.teams() {
        true => format!(
            "A side with {needed} {place} has finished, and then moves its partner's pieces. The first team to finish wins."
        ),
        false => format!("The first side with {needed} {place} wins."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn every_setting_that_changes_the_game_changes_the_words() {
        let mut compared = 0;
        for number in 0..200u32 {
            let board = Board::NAMES[number as usize % Board::NAMES.len()].1;
            let players = [Players::TWO, Players::THREE, Players::FOUR][number as usize % 3];
            let rules = Rules::drawn(board, players, Seed::from(number));
            for option in RuleOption::ALL {
                let settings = option.range().0..=option.range().1;
                let others = settings.map(|setting| option.set(rules, setting.into()).unwrap());
                for other in others.filter(|other| other.check(players).is_ok()) {
                    let is_one_game = other.simplified(players) == rules.simplified(players);
                    let is_told_alike = describe_rules(other, players) == describe_rules(rules, players);
                    assert_eq!(is_told_alike, is_one_game, "{rules} and {other}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 5000);
    }
}
