//! A table's die: each roll is a keyed hash of its number, so rolls that were seen say nothing of those to come.

use crate::secrets;
use ludo_env::{Die, Game, IllegalMove, Players, Roll, Rules, Seed};
use serde::{Deserialize, Serialize};

/// A game is given its rolls in blocks of so many.
const ROLLS_A_BLOCK: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct Dice {
    /// 256 random bits, in hexadecimal.
    pub secret: String,
    /// Only in a game that was under way in a version 1 database.
    pub seeded: Option<Seeded>,
}

/// The die that picked a game's starter and made its first `rolls`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seeded {
    seed: Seed,
    salt: String,
    rolls: usize,
}

impl Dice {
    pub fn new() -> Self {
        Self { secret: secrets::secret(), seeded: None }
    }

    /// What clients are given before the first roll.
    pub fn secret_hash(&self) -> String {
        secrets::sha256(&self.secret)
    }

    /// The number of the first roll that comes from the secret.
    pub fn first_roll(&self) -> usize {
        self.seeded.as_ref().map_or(0, |seeded| seeded.rolls)
    }

    /// The game after `moves`. A bonus takes the place of the roll that has its number.
    pub fn game(&self, rules: Rules, players: Players, moves: &[Option<usize>]) -> Result<Game, IllegalMove> {
        let blocks = moves.len() / ROLLS_A_BLOCK + 1;
        let rolls = (0..blocks * ROLLS_A_BLOCK).map(|number| self.roll(number)).collect();
        let mut game = Game::with_rolls(rules, players, self.starter(players), rolls);
        moves.iter().try_for_each(|&piece| game.play(piece).map(drop))?;
        Ok(game)
    }

    /// `game` once `piece` has played the roll on the board.
    pub fn after(&self, game: &Game, piece: Option<usize>) -> Result<Game, IllegalMove> {
        let mut after = game.clone();
        after.play(piece)?;
        if !after.rolls().is_multiple_of(ROLLS_A_BLOCK) {
            return Ok(after);
        }
        self.game(game.position().rules(), game.position().players(), &Vec::from_iter(after.history()))
    }

    fn starter(&self, players: Players) -> usize {
        match &self.seeded {
            Some(seeded) => Die::starter(seeded.seed, players),
            None => self.draw("starter", players.count()),
        }
    }

    fn roll(&self, number: usize) -> Roll {
        match &self.seeded {
            Some(seeded) if number < seeded.rolls => Die::at(seeded.seed, number as u64).roll(),
            _ => Roll::ALL[self.draw(&format!("roll {number}"), Roll::ALL.len())],
        }
    }

    /// The keyed hash of `label` as a big-endian number, modulo `count`.
    fn draw(&self, label: &str, count: usize) -> usize {
        let digest = secrets::keyed_hash(&self.secret, label);
        digest.iter().fold(0, |rest, &byte| (rest * 256 + usize::from(byte)) % count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known() -> Dice {
        Dice { secret: "0123456789abcdef".repeat(4), seeded: None }
    }

    #[test]
    fn the_rolls_are_those_that_pythons_hmac_gives() {
        assert_eq!(
            Vec::from_iter((0..12).map(|number| known().roll(number).get())),
            [4, 5, 5, 2, 5, 6, 3, 4, 2, 1, 1, 5]
        );
        assert_eq!(Players::UP_TO_FOUR.map(|players| known().starter(players)), [1, 2, 3]);
    }

    #[test]
    fn every_roll_of_a_long_game_comes_from_the_secret() {
        let dice = known();
        let mut game = dice.game(Rules::CLASSIC, Players::FOUR, &[]).unwrap();
        while !game.is_over() {
            assert_eq!(game.roll(), dice.roll(game.rolls()));
            game = dice.after(&game, game.movable().first()).unwrap();
        }
        assert!(game.rolls() > ROLLS_A_BLOCK && !game.has_seed());
    }
}
