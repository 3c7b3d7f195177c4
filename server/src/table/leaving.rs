//! Running out of time, coming back and resigning, and the end of a game.

use super::state::{Absence, Seat, Table};
use crate::outcome::{Outcome, STAND_IN};
use crate::refusal::Refusal;
use crate::store::{KeptGame, Standing};
use ludo_env::{Game, Record};

impl Table {
    pub(super) fn absence_of(&self, seat: usize) -> Option<Absence> {
        self.absences.iter().copied().find(|absence| absence.seat == seat)
    }

    pub(super) fn has_resigned(&self, seat: usize) -> bool {
        self.absence_of(seat).is_some_and(|absence| absence.has_resigned)
    }

    /// Whether the game has been played out, or all sides but one have finished or resigned.
    pub(super) fn is_over(&self, game: &Game) -> bool {
        let first = self.contending(game).next();
        game.is_over()
            || self.contending(game).all(|seat| first.is_some_and(|first| self.rules.are_allies(seat, first)))
    }

    /// The seats whose place is still to be decided.
    fn contending<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = usize> + 'a {
        (0..self.seats.len()).filter(|&seat| !self.has_resigned(seat) && !game.position().has_won(seat))
    }

    fn is_contending(&self, seat: usize, game: &Game) -> bool {
        self.has_started() && !self.is_over(game) && self.contending(game).any(|other| other == seat)
    }

    /// The seat of a member who still has something to win or lose.
    fn seat_in_play(&self, name: &str, game: &Game) -> Result<usize, Refusal> {
        let seat = self.seat_of(name).filter(|&seat| self.is_contending(seat, game));
        seat.ok_or(Refusal::NotNow("you have no seat that is still in play"))
    }

    /// The table once the player in `seat` has run out of time.
    pub(super) fn out_of_time(&self, seat: usize) -> Self {
        let mut table = self.clone();
        table.absences.push(Absence { seat, has_resigned: false });
        table
    }

    pub(super) fn can_take_back(&self, seat: usize, game: &Game) -> bool {
        self.absence_of(seat).is_some() && self.is_contending(seat, game)
    }

    pub(super) fn take_back(&mut self, name: &str, game: &Game) -> Result<(), Refusal> {
        let seat = self.seat_in_play(name, game)?;
        self.absences.retain(|absence| absence.seat != seat);
        Ok(())
    }

    pub(super) fn resign(&mut self, name: &str, game: &Game) -> Result<(), Refusal> {
        self.give_up(self.seat_in_play(name, game)?);
        Ok(())
    }

    fn give_up(&mut self, seat: usize) {
        match self.absences.iter_mut().find(|absence| absence.seat == seat) {
            Some(absence) => absence.has_resigned = true,
            None => self.absences.push(Absence { seat, has_resigned: true }),
        }
    }

    /// Whether `seat` is left to play against the stand-in alone.
    pub(super) fn can_claim(&self, seat: usize, game: &Game) -> bool {
        let is_here = self.is_contending(seat, game) && self.absence_of(seat).is_none();
        is_here && self.rivals_of(seat, game).iter().all(|&rival| self.absence_of(rival).is_some())
    }

    pub(super) fn claim(&mut self, name: &str, game: &Game) -> Result<(), Refusal> {
        let seat = self.seat_in_play(name, game)?;
        if !self.can_claim(seat, game) {
            return Err(Refusal::NotNow("a win can be claimed only while every opponent is out of time"));
        }
        self.rivals_of(seat, game).into_iter().for_each(|rival| self.give_up(rival));
        Ok(())
    }

    fn rivals_of(&self, seat: usize, game: &Game) -> Vec<usize> {
        self.contending(game).filter(|&other| !self.rules.are_allies(seat, other)).collect()
    }

    /// Whether it had people or bots, and all of them have resigned.
    pub(super) fn is_deserted(&self) -> bool {
        let is_empty = |(number, seat): (usize, &Seat)| seat.member().is_none() || self.has_resigned(number);
        !self.absences.is_empty() && self.seats.iter().enumerate().all(is_empty)
    }

    pub(super) fn outcome(&self, game: &Game, stand_in_rolls: &[usize]) -> Outcome {
        let absent = Vec::from_iter(self.absences.iter().map(|absence| absence.seat));
        Outcome::of(game, &absent, stand_in_rolls)
    }

    /// What is kept of its game, once that is over.
    pub(super) fn kept(&self, game: &Game, stand_in_rolls: &[usize]) -> KeptGame {
        let standing = match self.counted {
            false => Standing::Casual,
            true if self.has_its_first_agents() => Standing::Counted,
            true => Standing::BrokenOff,
        };
        KeptGame {
            record: self.record(game, stand_in_rolls).to_line(),
            players: self.starters.clone(),
            standing,
            outcome: self.outcome(game, stand_in_rolls),
            is_private: self.password_hash.is_some(),
        }
    }

    /// A seat at which the stand-in chose is named for both, so that no analysis takes its moves for the player's.
    pub(super) fn record(&self, game: &Game, stand_in_rolls: &[usize]) -> Record {
        let turns = Vec::from_iter(game.plies().map(|ply| ply.position.turn()));
        let labels = self.starters.iter().enumerate().map(|(seat, starter)| {
            let was_helped = stand_in_rolls.iter().any(|&number| turns[number] == seat);
            let own = starter.named();
            if was_helped { format!("{own}, then {STAND_IN}") } else { own.to_string() }
        });
        Record::new(labels.collect(), game.clone())
    }
}
