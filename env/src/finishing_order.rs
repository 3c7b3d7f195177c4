//! Who has finished, and the rewards for that.

use crate::board::MAX_SEATS;
use crate::{IllegalMove, Move, Position, Roll, Rules};

/// The seats that have finished, first to last. In a team game, the two winners in seat order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FinishingOrder {
    seats: [u8; MAX_SEATS],
    len: u8,
}

impl FinishingOrder {
    /// `seats` as an order, if they are those that have finished in `position`.
    pub(crate) fn of(position: &Position, seats: &[usize]) -> Option<Self> {
        let placed = Self::by_seat(position);
        let mut order = Self::default();
        (placed.seats().count() == seats.len() && placed.seats().all(|seat| seats.contains(&seat))).then(|| {
            seats.iter().for_each(|&seat| order.push(seat));
            order
        })
    }

    /// The sides that have finished in `position`, lowest seat first.
    pub(crate) fn by_seat(position: &Position) -> Self {
        let mut order = Self::default();
        (0..position.players().count()).filter(|&seat| position.has_won(seat)).for_each(|seat| order.push(seat));
        order.add_last(position);
        order
    }

    /// Plays or passes `roll` in `position`, and notes a side that finishes.
    #[inline]
    pub(crate) fn play(
        &mut self,
        position: &mut Position,
        piece: Option<usize>,
        roll: Roll,
    ) -> Result<Option<Move>, IllegalMove> {
        let mover = position.turn();
        let options = position.options();
        let played = piece.map(|piece| options.play(piece, roll)).transpose()?;
        *position = match &played {
            Some(played) => played.position,
            None => options.pass(roll)?,
        };
        if played.is_some_and(|played| played.finishes) {
            self.record(mover, position);
        }
        Ok(played)
    }

    /// Notes that `seat` has just finished, which led to `after`.
    #[inline(always)]
    pub(crate) fn record(&mut self, seat: usize, after: &Position) {
        if after.rules().teams() {
            *self = Self::by_seat(after);
            return;
        }
        self.push(seat);
        self.add_last(after);
    }

    /// In a game that has been played on to its end, the side that is left has a place too.
    #[inline(always)]
    fn add_last(&mut self, position: &Position) {
        if position.rules().play_on() && position.is_over() {
            (0..position.players().count())
                .filter(|&last| !position.has_finished(last))
                .for_each(|last| self.push(last));
        }
    }

    fn push(&mut self, seat: usize) {
        self.seats[usize::from(self.len)] = seat as u8;
        self.len += 1;
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = usize> {
        self.seats[..self.len.into()].iter().map(|&seat| seat.into())
    }

    pub(crate) fn rewards(&self, position: &Position) -> Vec<f32> {
        let mut rewards = vec![0.0; position.players().count()];
        if position.is_over() {
            self.write_rewards(position.rules(), &mut rewards);
        }
        rewards
    }

    /// Fills in a reward for each seat of a game that has ended.
    #[inline(always)]
    pub(crate) fn write_rewards(&self, rules: Rules, rewards: &mut [f32]) {
        if rules.teams() {
            rewards.fill(-1.0);
            return self.seats().for_each(|seat| rewards[seat] = 1.0);
        }
        let others = (rewards.len() - 1) as f32;
        rewards.fill(-1.0 / others);
        for (place, seat) in self.seats().enumerate() {
            rewards[seat] = (others - 2.0 * place as f32) / others;
        }
    }
}

/// For a program that keeps positions and rolls its own die. A [`Game`](crate::Game) does all this by itself.
impl Position {
    /// The seats that have a place, by seat: the winners so far, and at the end of a game that was played on, the last.
    pub fn placed_seats(&self) -> Vec<usize> {
        FinishingOrder::by_seat(self).seats().collect()
    }

    /// As [`Game::rewards`](crate::Game::rewards), where the [placed seats](Self::placed_seats) finished in this `order`.
    /// `None` if it lists other seats.
    pub fn rewards(&self, order: &[usize]) -> Option<Vec<f32>> {
        Some(FinishingOrder::of(self, order)?.rewards(self))
    }
}
