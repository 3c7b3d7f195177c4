//! Who has won a game that some may have left. docs/online.md says the same in words.

use ludo_env::{Game, Position};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// The agent that moves for a player who is out of time or has resigned.
pub const STAND_IN: &str = "medium";

/// The database holds it as JSON, so a change here needs a migration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The winners, or under `play_on` every seat.
    pub finishing_order: Vec<usize>,
    /// Empty if everyone has left.
    pub winners: Vec<usize>,
    /// The seats that have lost by leaving.
    pub left: Vec<usize>,
    /// The numbers of the rolls at which the stand-in chose.
    pub stand_in_rolls: Vec<usize>,
}

impl Outcome {
    /// `absent` has the seats that the stand-in held at the end, in the order in which their players went.
    pub fn of(game: &Game, absent: &[usize], stand_in_rolls: &[usize]) -> Self {
        let position = game.position();
        let rules = position.rules();
        let seats = 0..position.players().count();

        let mut left = absent.to_vec();
        let finishers = seats.clone().filter(|&seat| position.has_won(seat) && !absent.contains(&seat));
        left.extend(finishers.filter(|&seat| missed_most(game, seat, stand_in_rolls)));

        let finished = game.finishing_order();
        let place = |seat: usize| finished.iter().position(|&other| other == seat).unwrap_or(usize::MAX);
        let mut stayed = Vec::from_iter(seats.filter(|seat| !left.contains(seat)));
        stayed.sort_by_key(|&seat| (place(seat), Reverse(progress(position, seat))));

        let has_won = |&seat: &usize| rules.are_allies(seat, stayed[0]);
        let winners = Vec::from_iter(stayed.iter().copied().filter(has_won));
        let all_places = || stayed.iter().chain(left.iter().rev()).copied().collect();
        let finishing_order = if rules.play_on() { all_places() } else { winners.clone() };
        Self { finishing_order, winners, left, stand_in_rolls: stand_in_rolls.to_vec() }
    }
}

/// Whether the stand-in made more than half of the seat's choices. Coming back for the last move must not earn a win.
fn missed_most(game: &Game, seat: usize, stand_in_rolls: &[usize]) -> bool {
    let own = game.plies().enumerate().filter(|(_, ply)| ply.position.turn() == seat);
    let choices = own.filter(|(_, ply)| ply.position.options().choices(ply.roll).len() > 1);
    let (missed, made): (Vec<_>, Vec<_>) = choices.partition(|(number, _)| stand_in_rolls.contains(number));
    missed.len() > made.len()
}

/// The steps that a seat and its partner have made with the pieces that they need to win.
fn progress(position: &Position, seat: usize) -> i32 {
    let rules = position.rules();
    let needed = if rules.pieces_to_win() == 0 { rules.pieces() } else { rules.pieces_to_win() };
    let of_side = |side: usize| {
        let mut steps = position.pieces(side).to_vec();
        steps.sort();
        steps.into_iter().rev().take(needed).map(i32::from).sum::<i32>()
    };
    (0..position.players().count()).filter(|&side| rules.are_allies(side, seat)).map(of_side).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_env::{Players, Rules};

    fn played(rules: Rules, seed: u32) -> Game {
        let mut game = Game::new(rules, Players::FOUR, seed.into());
        while !game.is_over() {
            game.play(game.movable().first()).unwrap();
        }
        game
    }

    #[test]
    fn leaving_loses_and_never_costs_another_seat_a_place() {
        let short = Rules::CLASSIC.with_pieces(2).unwrap();
        for rules in [short, short.with_play_on(true), short.with_teams(true), Rules::SPRINT] {
            for seed in 0..20 {
                let game = played(rules, seed);
                let as_played = Outcome::of(&game, &[], &[]);
                assert_eq!(as_played.finishing_order, game.finishing_order());
                for absent in (1..16).map(|set| Vec::from_iter((0..4).filter(|seat| set >> seat & 1 == 1))) {
                    let Outcome { finishing_order, winners, left, .. } = Outcome::of(&game, &absent, &[]);
                    assert!(left == absent && winners.iter().all(|seat| !absent.contains(seat)));
                    assert_eq!(winners.is_empty(), absent.len() == 4);
                    for (place, seat) in as_played.finishing_order.iter().enumerate() {
                        assert!(absent.contains(seat) || finishing_order.iter().take(place + 1).any(|one| one == seat));
                    }
                }
            }
        }
    }

    #[test]
    fn a_stand_ins_win_goes_to_the_side_that_has_come_furthest() {
        for seed in 0..20 {
            let game = played(Rules::CLASSIC, seed);
            let first = game.finishing_order()[0];
            let steps = |seat: usize| game.position().pieces(seat).iter().map(|&step| i32::from(step)).sum::<i32>();
            let best_other = (0..4).filter(|&seat| seat != first).map(steps).max();
            assert_eq!(Some(steps(Outcome::of(&game, &[first], &[]).winners[0])), best_other);
        }
    }

    #[test]
    fn a_player_who_made_less_than_half_of_the_choices_has_left() {
        let game = played(Rules::CLASSIC, 1);
        let first = game.finishing_order()[0];
        let own = game.plies().enumerate().filter(|(_, ply)| ply.position.turn() == first);
        let choices = own.filter(|(_, ply)| ply.position.options().choices(ply.roll).len() > 1);
        let numbers = Vec::from_iter(choices.map(|(number, _)| number));
        assert_eq!(Outcome::of(&game, &[], &numbers[..numbers.len() / 2]).winners, [first]);
        assert_eq!(Outcome::of(&game, &[], &numbers[..=numbers.len() / 2]).left, [first]);
        // Whoever is left when the others give up has not been carried there.
        let others = Vec::from_iter((0..4).filter(|&seat| seat != first));
        assert_eq!(Outcome::of(&game.after_rolls(numbers[0] + 1), &others, &numbers[..1]).winners, [first]);
    }
}
