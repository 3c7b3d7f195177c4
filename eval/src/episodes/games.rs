//! Where the episodes' games are kept.

use super::others::{Others, Playing};
use super::{Episode, View, wrong};
use crate::{Monitor, Result};
use ludo_env::board::MAX_PIECES;
use ludo_env::{PieceSet, Players, Position, Rules, Seed, Slot, VectorEnv, VectorError};

/// A game that has just ended: its index, its last position and each seat's reward.
type Ending = (usize, Position, Vec<f32>);

/// Each slot holds an unfinished game, which means nothing once its episode has ended.
#[derive(Clone)]
pub(super) enum Games {
    /// Every roll is a step, so the games go through the SIMD kernel together.
    Lockstep(Box<VectorEnv>),
    /// Each game takes its own number of rolls to the learner's next step. Beside it are the pieces that can move then.
    Apart(Vec<(Slot, PieceSet)>),
}

impl Games {
    pub(super) fn new(
        count: usize,
        rules: Rules,
        players: Players,
        lockstep: bool,
    ) -> std::result::Result<Self, VectorError> {
        if lockstep {
            return Ok(Self::Lockstep(VectorEnv::new(count, rules, players, Seed::default())?.into()));
        }
        let slot = Slot::new(rules, players, Seed::default());
        Ok(Self::Apart(vec![(slot, slot.movable()); count]))
    }

    pub(super) fn slot(&self, game: usize) -> Slot {
        match self {
            Self::Lockstep(env) => env.slot(game),
            Self::Apart(slots) => slots[game].0,
        }
    }

    #[inline]
    pub(super) fn view(&self, game: usize) -> View {
        match self {
            Self::Lockstep(env) => View::of_mover(env.position(game), env.roll(game)),
            Self::Apart(slots) => View::of_mover(*slots[game].0.position(), slots[game].0.roll()),
        }
    }

    #[inline]
    pub(super) fn turn(&self, game: usize) -> usize {
        match self {
            Self::Lockstep(env) => env.turn(game),
            Self::Apart(slots) => slots[game].0.position().turn(),
        }
    }

    #[inline]
    pub(super) fn movable(&self, game: usize) -> PieceSet {
        match self {
            Self::Lockstep(env) => env.movable(game),
            Self::Apart(slots) => slots[game].1,
        }
    }

    pub(super) fn masks(&self) -> Vec<[bool; MAX_PIECES]> {
        match self {
            Self::Lockstep(env) => {
                env.action_masks().to_slice().expect("the rows are contiguous").as_chunks().0.to_vec()
            }
            Self::Apart(slots) => {
                slots.iter().map(|(_, movable)| std::array::from_fn(|piece| movable.contains(piece))).collect()
            }
        }
    }

    pub(super) fn write_observations(&self, rows: &mut [i8]) {
        match self {
            Self::Lockstep(env) => {
                rows.copy_from_slice(env.observations().to_slice().expect("the rows are contiguous"))
            }
            Self::Apart(slots) => {
                let length = rows.len() / slots.len();
                for (row, (slot, _)) in rows.chunks_exact_mut(length).zip(slots) {
                    View::of_mover(*slot.position(), slot.roll()).write_observation(row);
                }
            }
        }
    }

    /// Puts in each game, with its movable pieces.
    pub(super) fn set(&mut self, games: impl Iterator<Item = (usize, Slot, PieceSet)>) {
        match self {
            Self::Lockstep(env) => env.set_slots(games.map(|(game, slot, _)| (game, slot))),
            Self::Apart(slots) => games.for_each(|(game, slot, movable)| slots[game] = (slot, movable)),
        }
    }

    /// Plays the learner's legal `pieces`, and whatever follows before its next step.
    pub(super) fn play(
        &mut self,
        pieces: &[u8],
        episodes: &[Episode],
        others: &Others,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Ending>> {
        let mut endings = Vec::new();
        match self {
            Self::Lockstep(env) => {
                env.step(pieces).map_err(wrong)?;
                for (game, _) in env.terminals().iter().enumerate().filter(|(_, ended)| **ended) {
                    let position = env.final_position(game).filter(|_| episodes[game].end.is_none());
                    endings.extend(position.map(|position| (game, position, env.rewards().row(game).to_vec())));
                }
            }
            Self::Apart(slots) => {
                let mut playing = Vec::with_capacity(slots.len());
                for (game, (&(slot, movable), episode)) in slots.iter().zip(episodes).enumerate() {
                    if episode.end.is_none() {
                        let mut one = Playing::new(game, slot, episode.seat, episode.steps);
                        one.lineup = episode.lineup;
                        one.answer = Some((!movable.is_empty()).then_some(pieces[game]));
                        playing.push(one);
                    }
                }
                others.play_until_asked(&mut playing, monitor)?;
                for &Playing { game, slot, movable, .. } in &playing {
                    if slot.position().is_over() {
                        endings.push((game, *slot.position(), slot.rewards()));
                    } else {
                        slots[game] = (slot, movable);
                    }
                }
            }
        }
        Ok(endings)
    }
}
