//! Episodes as plain data.

use super::{Episode, Episodes, View, wrong};
use crate::Result;
use ludo_env::{Position, Roll, Seed, Setup, Slot};
use serde::{Deserialize, Serialize};

/// One episode, for a pickle or any other store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    slot: Slot,
    seed: Seed,
    /// The seed that drew its opponents, if it has been reseeded since.
    #[serde(skip_serializing_if = "Option::is_none")]
    lineup: Option<Seed>,
    steps: u64,
    end: Option<(Setup, Roll)>,
    /// The seat that sees the end. A pickle of version 1 has none.
    end_seat: Option<usize>,
    /// The learner's seat against opponents. Without it, the seed draws one.
    seat: Option<u8>,
}

impl Episodes {
    /// Every episode as it stands.
    pub fn store(&self) -> Vec<Stored> {
        let one = |(game, &Episode { seed, lineup, steps, seat, end }): (usize, &Episode)| Stored {
            slot: self.games.slot(game),
            seat,
            seed,
            lineup: (lineup != seed).then_some(lineup),
            steps,
            end: end.map(|view| ((&view.position).into(), view.roll)),
            end_seat: end.map(|view| view.seat),
        };
        self.all.iter().enumerate().map(one).collect()
    }

    /// Goes back to what [`store`](Self::store) gave.
    pub fn restore(&mut self, stored: Vec<Stored>) -> Result<()> {
        let all: Option<Vec<Episode>> = stored.iter().map(|stored| self.checked_episode(stored)).collect();
        let all = all.filter(|all| all.len() == self.all.len());
        self.all = all.ok_or_else(|| wrong("the stored games do not fit this environment"))?;
        self.games.set(stored.iter().enumerate().map(|(game, stored)| (game, stored.slot, stored.slot.movable())));
        Ok(())
    }

    fn checked_episode(
        &self,
        &Stored { slot, seed, lineup, steps, ref end, end_seat, seat }: &Stored,
    ) -> Option<Episode> {
        let fits = |position: &Position| (position.rules(), position.players()) == (self.rules, self.players);
        let seat = seat.or(self.drawn_seat(seed));
        let end = match end {
            None => None,
            Some((setup, roll)) => {
                let position = setup.validate(self.rules).ok().filter(fits)?;
                let seat = end_seat.or(seat.map(usize::from)).unwrap_or(position.turn());
                Some(Some(View { position, roll: *roll, seat }).filter(|_| seat < self.players.count())?)
            }
        };
        (fits(slot.position()) && !slot.position().is_over()).then_some(Episode {
            seed,
            lineup: lineup.unwrap_or(seed),
            steps,
            seat,
            end,
        })
    }
}
