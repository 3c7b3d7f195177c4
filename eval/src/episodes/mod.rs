//! A learner's episodes: opponents, skipped rolls, step limits and resets.
//!
//! ```
//! use ludo_agents::Baseline;
//! use ludo_env::{Players, Rules, Seed};
//! use ludo_eval::Silent;
//! use ludo_eval::episodes::{Episodes, Options};
//!
//! let opponent = Some(Baseline::Medium.spec().into());
//! let mut episodes = Episodes::new(64, (Rules::CLASSIC, Players::TWO), opponent, Options::default())?;
//! episodes.reset((0..64).map(|game| (game, Some(Seed::from(game as u32)))), &Silent)?;
//! let mut ended = 0;
//! while ended < 100 {
//!     let first_legal = |game| episodes.view(game).mask().iter().position(|&legal| legal).unwrap_or(0) as i64;
//!     let actions: Vec<i64> = (0..64).map(first_legal).collect();
//!     ended += episodes.step(&actions, &Silent)?.terminated.iter().filter(|&&over| over).count();
//! }
//! # Ok::<(), ludo_eval::Error>(())
//! ```

mod games;
mod options;
mod others;
mod stored;
mod view;

pub use options::{Autoreset, IllegalAction, Options};
pub use stored::Stored;
pub use view::View;

use crate::{Error, Monitor, Refusal, Result};
use games::Games;
use ludo_agents::{Chance, Pool};
use ludo_env::board::MAX_PIECES;
use ludo_env::{IllegalMove, Players, Position, Roll, Rules, Seed, Slot, VectorEnv, VectorError};
use others::{Others, Playing};

/// The labels of the streams that seat the learner and mend its illegal actions, far from any count of steps.
const SEAT_STREAM: u64 = u64::MAX;
const ILLEGAL_STREAM: u64 = u64::MAX - 1;
/// More than a game needs, a step's working copies included.
const BYTES_A_GAME: usize = 500;

#[derive(Clone, Copy, Default)]
struct Episode {
    seed: Seed,
    /// The seed that drew its opponents from the pool. They stay when it is reseeded.
    lineup: Seed,
    steps: u64,
    /// The learner's seat, and with it its partner's. In self-play it has them all.
    seat: Option<u8>,
    /// How it ended, until it is reset.
    end: Option<View>,
}

/// What a step gives beside the new views.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// `[games, players]`.
    pub rewards: Vec<f32>,
    /// The reward of the side that acted.
    pub own_rewards: Vec<f64>,
    /// Whether each game ended.
    pub terminated: Vec<bool>,
    /// Whether each episode reached its step limit.
    pub truncated: Vec<bool>,
    /// The last view of the games that ended and were reset in this same step.
    pub finals: Vec<(usize, View)>,
}

/// Many episodes, against opponents in every other seat or in self-play.
///
/// A step or a reset that fails or is stopped changes nothing.
pub struct Episodes {
    games: Games,
    all: Vec<Episode>,
    players: Players,
    rules: Rules,
    options: Options,
    others: Others,
}

fn wrong(cause: impl ToString) -> Error {
    Error::WrongCall(cause.to_string())
}

impl Episodes {
    /// Games that one thread plays on at a time.
    pub const CHUNK: usize = 128;

    /// Every game must be [reset](Self::reset) before the first step.
    pub fn new(
        games: usize,
        (rules, players): (Rules, Players),
        opponents: Option<Pool>,
        options: Options,
    ) -> Result<Self> {
        rules.check(players)?;
        if options.skip_forced && rules.pieces() == 1 {
            return Err(wrong("with one piece a side there is never a choice to wait for; turn skip_forced off"));
        } else if !(1..=VectorEnv::MAX_GAMES).contains(&games) {
            return Err(wrong(VectorError::Size(games)));
        }
        // Running out in the middle of a step would abort the process.
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(games * BYTES_A_GAME).map_err(|_| Refusal::Memory(games))?;
        drop(std::hint::black_box(trial));
        let is_each_roll_a_step = opponents.is_none() && !options.skip_forced;
        Ok(Self {
            games: Games::new(games, rules, players, is_each_roll_a_step).map_err(|_| Refusal::Memory(games))?,
            all: vec![Episode::default(); games],
            players,
            rules,
            options,
            others: Others::new(opponents, options),
        })
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.all.len()
    }

    /// Whether a step is long enough for [`Options::parallel`] to pay, which takes thousands of games against a simple bot.
    pub fn is_worth_threads(&self) -> bool {
        self.games() > if self.others.may_be_slow() { Self::CHUNK } else { 64 * Self::CHUNK }
    }

    /// Their rules.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The seats in each.
    pub fn players(&self) -> Players {
        self.players
    }

    /// What the learner is shown of one game. Once that is over, it is the view of the side that acted last.
    #[inline]
    pub fn view(&self, game: usize) -> View {
        self.all[game].end.unwrap_or_else(|| self.games.view(game))
    }

    /// Each game's [observation](View::write_observation), one after another.
    ///
    /// # Panics
    /// Unless `rows` has just the room for them.
    pub fn write_observations(&self, rows: &mut [i8]) {
        let length = rows.len() / self.games();
        self.games.write_observations(rows);
        self.ended().for_each(|(game, end)| end.write_observation(&mut rows[game * length..][..length]));
    }

    /// Each game's [`View::mask`].
    pub fn masks(&self) -> Vec<[bool; MAX_PIECES]> {
        let mut masks = self.games.masks();
        self.ended().for_each(|(game, end)| masks[game] = end.mask());
        masks
    }

    /// The seat to move in each game, or the one that ended it.
    pub fn turns(&self) -> impl Iterator<Item = usize> {
        let turn = |(game, episode): (usize, &Episode)| {
            episode.end.map_or_else(|| self.games.turn(game), |end| end.position.turn())
        };
        self.all.iter().enumerate().map(turn)
    }

    /// The games that wait to be reset, with their last views.
    pub fn ended(&self) -> impl Iterator<Item = (usize, View)> {
        self.all.iter().enumerate().filter_map(|(game, episode)| Some((game, episode.end?)))
    }

    /// Starts the game of each seed in its slot, or without one the slot's next game.
    pub fn reset(&mut self, games: impl Iterator<Item = (usize, Option<Seed>)>, monitor: &dyn Monitor) -> Result<()> {
        let start =
            |game, seed| Playing::new(game, Slot::new(self.rules, self.players, seed), self.drawn_seat(seed), 0);
        let mut playing = Vec::from_iter(games.map(|(game, seed)| start(game, self.seed_or_next(game, seed))));
        let mut ready = Vec::with_capacity(playing.len());
        while !playing.is_empty() {
            self.others.play_until_asked(&mut playing, monitor)?;
            // A game that ends without one question to the learner is no episode.
            ready.extend(playing.extract_if(.., |playing| !playing.slot.position().is_over()));
            playing.iter_mut().for_each(|playing| *playing = start(playing.game, playing.slot.seed().successor()));
        }
        self.begin(&ready);
        Ok(())
    }

    /// Starts each game from its position, with the learner to roll. That roll is a step even if it leaves no choice.
    /// The episodes after it start as usual.
    pub fn reset_at(&mut self, games: impl Iterator<Item = (usize, Option<Seed>, Position)>) -> Result<()> {
        let mut ready = Vec::new();
        for (game, seed, position) in games {
            if (position.rules(), position.players()) != (self.rules, self.players) {
                return Err(wrong(format!(
                    "the position has {} players and the rules \"{}\", and the environment {} and \"{}\"",
                    position.players(),
                    position.rules(),
                    self.players,
                    self.rules
                )));
            } else if position.is_over() {
                return Err(wrong("the position's game is over; start from an earlier one"));
            }
            let seat = self.others.has_opponents().then_some(position.turn() as u8);
            let slot = Slot::at(position, self.seed_or_next(game, seed));
            let mut playing = Playing::new(game, slot, seat, 0);
            playing.movable = slot.movable();
            ready.push(playing);
        }
        self.begin(&ready);
        Ok(())
    }

    /// Gives each game the rolls of its seed from the next roll on. The roll on the board, the seats and the opponents
    /// stay. The opponents' own randomness and the games that follow come from the new seed too.
    pub fn reseed(&mut self, games: impl Iterator<Item = (usize, Seed)>) {
        let mut slots = Vec::new();
        for (game, seed) in games {
            self.all[game].seed = seed;
            slots.push((game, self.games.slot(game).reseeded(seed), self.games.movable(game)));
        }
        self.games.set(slots.into_iter());
    }

    fn seed_or_next(&self, game: usize, seed: Option<Seed>) -> Seed {
        seed.unwrap_or(self.all[game].seed.successor())
    }

    /// The learner's seat in the game `seed`.
    fn drawn_seat(&self, seed: Seed) -> Option<u8> {
        self.others.has_opponents().then(|| (seed.derive(SEAT_STREAM).get() % self.players.count() as u64) as u8)
    }

    fn begin(&mut self, ready: &[Playing]) {
        for playing in ready {
            let seed = playing.slot.seed();
            self.all[playing.game] = Episode { seed, lineup: seed, seat: playing.seat, steps: 0, end: None };
        }
        self.games.set(ready.iter().map(|playing| (playing.game, playing.slot, playing.movable)));
    }

    /// Moves piece `actions[i]` in game `i`, and plays on until the learner is to act again.
    pub fn step(&mut self, actions: &[i64], monitor: &dyn Monitor) -> Result<Outcome> {
        let (pieces, forfeits) = self.checked(actions)?;
        // Only an opponent can fail, or take long enough to be stopped.
        let before = self.others.may_be_slow().then(|| (self.all.clone(), self.games.clone()));
        self.advance(&pieces, &forfeits, monitor).inspect_err(|_| {
            if let Some((all, games)) = before {
                self.all = all;
                self.games = games;
            }
        })
    }

    fn advance(&mut self, pieces: &[u8], forfeits: &[usize], monitor: &dyn Monitor) -> Result<Outcome> {
        let games = self.games();
        let seats = self.players.count();
        let actors = Vec::from_iter((0..games).map(|game| self.games.turn(game)));
        let waiting = Vec::from_iter(self.ended().map(|(game, _)| game));
        let mut rewards = vec![0.0; games * seats];
        let mut terminated = vec![false; games];
        let mut own_rewards = vec![0.0; games];
        for &game in forfeits {
            self.all[game].end = Some(self.view(game));
            terminated[game] = true;
            rewards[game * seats + actors[game]] = -1.0;
            own_rewards[game] = -1.0;
        }
        self.all.iter_mut().for_each(|episode| episode.steps += 1);
        for (game, position, paid) in self.games.play(pieces, &self.all, &self.others, monitor)? {
            self.all[game].end = Some(View { position, roll: Roll::SIX, seat: actors[game] });
            terminated[game] = true;
            rewards[game * seats..][..seats].copy_from_slice(&paid);
            own_rewards[game] = paid[actors[game]].into();
        }
        let truncated = self.truncate();

        let finals = if self.options.autoreset == Autoreset::SameStep { self.ended().collect() } else { Vec::new() };
        self.reset(waiting.into_iter().chain(finals.iter().map(|&(game, _)| game)).map(|game| (game, None)), monitor)?;
        Ok(Outcome { rewards, own_rewards, terminated, truncated, finals })
    }

    /// Ends the episodes that have reached their step limit, and says which.
    fn truncate(&mut self) -> Vec<bool> {
        let mut truncated = vec![false; self.games()];
        let Some(limit) = self.options.max_steps else { return truncated };
        for game in 0..self.games() {
            if self.all[game].end.is_none() && self.all[game].steps >= limit {
                truncated[game] = true;
                self.all[game].end = Some(self.view(game));
            }
        }
        truncated
    }

    /// A legal piece for each game that has one, and the games that an illegal action loses.
    fn checked(&self, actions: &[i64]) -> Result<(Vec<u8>, Vec<usize>)> {
        if actions.len() != self.all.len() {
            return Err(wrong(VectorError::ActionCount { games: self.all.len(), actions: actions.len() }));
        }
        let mut pieces = vec![0; actions.len()];
        let mut forfeits = Vec::new();
        for (game, (piece, &action)) in pieces.iter_mut().zip(actions).enumerate() {
            let movable = self.games.movable(game);
            let episode = &self.all[game];
            if episode.end.is_none() && (movable.is_empty() | movable.contains(action as usize)) {
                *piece = action as u8;
                continue;
            }
            *piece = movable.first().unwrap_or(0) as u8;
            let is_a_piece = (0..MAX_PIECES as i64).contains(&action);
            match self.options.illegal_action {
                _ if episode.end.is_some() && self.options.autoreset == Autoreset::Disabled => {
                    return Err(wrong(format!("game {game} has ended; reset it before the next step")));
                }
                _ if episode.end.is_some() => {}
                IllegalAction::First if is_a_piece => {}
                IllegalAction::Lose if is_a_piece => forfeits.push(game),
                IllegalAction::Random if is_a_piece => {
                    let mut chance = Chance::new(episode.seed.derive(ILLEGAL_STREAM).derive(episode.steps));
                    *piece = movable.iter().nth(chance.below(movable.len() as u32) as usize).unwrap_or(0) as u8;
                }
                _ => {
                    let cause = IllegalMove::CannotMove { piece: action as usize, roll: self.view(game).roll, movable };
                    let cause = if action < 0 { format!("{action} is no piece's index") } else { cause.to_string() };
                    return Err(wrong(format!("illegal action in game {game}: {cause}")));
                }
            }
        }
        Ok((pieces, forfeits))
    }
}
