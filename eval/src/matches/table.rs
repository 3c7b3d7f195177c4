//! One thread's agents, and the games that they play.

use super::tally::Wins;
use super::{Match, Tally};
use crate::{Error, Result};
use ludo_agents::{Agent, AgentError, AgentSpec, Chance, Reply, Search};
use ludo_env::board::MAX_SEATS;
use ludo_env::{Game, Position, Record, Seed};
use std::ops::Range;

/// The games of one series of rolls: one with the measured agent in each seat.
#[derive(Default)]
pub(super) struct Group {
    pub tally: Tally,
    pub records: Vec<String>,
    /// These two are by the seats after the measured agent's, which is the first.
    wins: [u64; MAX_SEATS],
    luck: [f64; MAX_SEATS],
    /// How each game ended, and after how many rolls.
    endings: [Option<(Position, usize)>; MAX_SEATS],
}

impl Group {
    fn close(&mut self, plan: &Match) {
        let wins_of = |ahead: usize| Wins::of_group(self.wins[ahead], self.luck[ahead], plan.contenders());
        let others = (1..plan.players.count()).filter(|&ahead| plan.is_mixed() && !plan.rules.are_allies(ahead, 0));
        self.tally.close_group(wins_of(0), others.map(wins_of).collect());
    }

    /// Whether it is one game several times over, as when the agents play alike.
    pub(super) fn is_one_game(&self) -> bool {
        self.endings.iter().flatten().all(|ending| Some(*ending) == self.endings[0])
    }
}

struct Playing {
    game: Game,
    chances: [Chance; MAX_SEATS],
    starter: usize,
}

pub(super) struct Table<'a> {
    plan: &'a Match,
    /// For each seat of the measured agent, an agent for each seat: none meets a series of rolls twice.
    agents: Vec<Vec<Box<dyn Agent>>>,
    search: Search,
    keeps_records: bool,
}

impl<'a> Table<'a> {
    pub(super) fn new(plan: &'a Match, keeps_records: bool) -> Self {
        let seat_all = |own| (0..plan.players.count()).map(|seat| plan.seated(own, seat).instantiate()).collect();
        let agents = (0..plan.contenders().count()).map(seat_all).collect();
        Self { plan, agents, search: Search::new(), keeps_records }
    }

    pub(super) fn batch_size(&self) -> usize {
        self.agents[0].iter().map(|agent| agent.batch_size()).max().unwrap_or(1)
    }

    pub(super) fn play(&mut self, series: Range<u64>, should_stop: &dyn Fn() -> bool) -> Result<Vec<Group>> {
        let plan = self.plan;
        let mut groups: Vec<Group> = series.clone().map(|_| Group::default()).collect();
        for own in 0..plan.contenders().count() {
            let mut games: Vec<Playing> =
                series.clone().map(|series| Playing::new(plan, plan.seed_of(series, own))).collect();
            loop {
                for (playing, group) in games.iter_mut().zip(&mut groups) {
                    self.play_until_batched(own, playing, group, should_stop)?;
                }
                let Some(waiting) = games.iter().find(|playing| !playing.game.is_over()) else { break };
                self.answer_batch(own, waiting.game.position().turn(), &mut games, &mut groups)?;
            }
            for (playing, group) in games.into_iter().zip(&mut groups) {
                self.count(own, playing, group);
            }
        }
        groups.iter_mut().for_each(|group| group.close(plan));
        Ok(groups)
    }

    /// Tells every agent that the match is over.
    pub(super) fn finish(mut self) -> Result<()> {
        Ok(self.agents.iter_mut().flatten().try_for_each(|agent| agent.finish())?)
    }

    /// Plays to the end, or to a choice by an agent that wants its choices in batches.
    fn play_until_batched(
        &mut self,
        own: usize,
        playing: &mut Playing,
        group: &mut Group,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        while !playing.game.is_over() {
            let (position, roll, movable) = (playing.game.position(), playing.game.roll(), playing.game.movable());
            let agent = &mut self.agents[own][position.turn()];
            let piece = match movable.len() {
                0 | 1 => movable.first(),
                _ if should_stop() => return Err(Error::Interrupted),
                _ if agent.batch_size() > 1 => break,
                _ => Some(agent.choose(position, roll, &mut playing.chances[position.turn()])?),
            };
            self.step(own, &mut playing.game, piece, group)?;
        }
        Ok(())
    }

    fn answer_batch(&mut self, own: usize, seat: usize, games: &mut [Playing], groups: &mut [Group]) -> Result<()> {
        let is_waiting = |playing: &Playing| !playing.game.is_over() && playing.game.position().turn() == seat;
        let mut waiting: Vec<_> = games.iter_mut().zip(groups).filter(|(playing, _)| is_waiting(playing)).collect();
        let decisions: Vec<_> =
            waiting.iter().map(|(playing, _)| (*playing.game.position(), playing.game.roll())).collect();
        let pieces = self.agents[own][seat].choose_many(&decisions, &mut waiting[0].0.chances[seat])?;
        if pieces.len() != decisions.len() {
            let name = self.plan.seated(own, seat).name();
            return Err(AgentError::Failed(format!(
                "{name} gave {} answers for {} positions",
                pieces.len(),
                decisions.len()
            ))
            .into());
        }
        waiting
            .into_iter()
            .zip(pieces)
            .try_for_each(|((playing, group), piece)| self.step(own, &mut playing.game, Some(piece), group))
    }

    #[inline]
    fn step(&mut self, own: usize, game: &mut Game, piece: Option<usize>, group: &mut Group) -> Result<()> {
        let (before, roll) = (*game.position(), game.roll());
        if let Some(judge) = &self.plan.luck_judge
            && !(0..before.players().count()).any(|seat| before.has_won(seat))
        {
            let luck = Reply::luck(&self.search.replies(&*judge.evaluator, &before, judge.depth - 1), roll);
            let seats = before.players().count();
            (0..seats).for_each(|ahead| group.luck[ahead] += f64::from(luck[(own + ahead) % seats]));
        }
        let played = game.play(piece).map_err(|cause| {
            let (name, position) = (self.plan.seated(own, before.turn()).name(), serde_json::json!(before));
            AgentError::Failed(format!("{name} made an illegal move: {cause}. The position was {position}"))
        })?;
        if let Some(played) = played {
            group.tally.moves += 1;
            let is_own = |seat| self.plan.rules.are_allies(seat, own);
            group.tally.captures_suffered += played.captures().filter(|&(seat, _)| is_own(seat)).count() as u64;
            if is_own(before.turn()) {
                group.tally.captures_made += played.captured.iter().map(|pieces| pieces.len() as u64).sum::<u64>();
            }
        }
        Ok(())
    }

    fn count(&self, own: usize, Playing { game, starter, .. }: Playing, group: &mut Group) {
        let seats = self.plan.players.count();
        let tally = &mut group.tally;
        let order = game.finishing_order();
        let place = order.iter().position(|&seat| seat == own);
        tally.rolls += game.rolls() as u64;
        tally.places += place.map_or(0, |place| place as u64 + 1);
        for ahead in 0..seats {
            group.wins[ahead] += u64::from(self.plan.rules.are_allies((own + ahead) % seats, order[0]));
        }
        let place_at_start = (own + seats - starter) % self.plan.contenders().count();
        tally.games_by_order[place_at_start] += u64::from(self.plan.unmirrored);
        if place == Some(0) {
            tally.wins_by_seat[own] += 1;
            tally.wins_by_order[place_at_start] += 1;
        }
        group.endings[own] = Some((*game.position(), game.rolls()));
        if self.keeps_records {
            let names = (0..seats).map(|seat| self.plan.seated(own, seat).name().to_owned()).collect();
            group.records.push(Record::new(names, game).to_line());
        }
    }
}

impl Playing {
    fn new(plan: &Match, seed: Seed) -> Self {
        let game = plan.start.map_or_else(|| Game::new(plan.rules, plan.players, seed), |start| Game::at(start, seed));
        Self {
            starter: game.position().turn(),
            game,
            chances: std::array::from_fn(|seat| Chance::new(seed.derive(seat as u64))),
        }
    }
}

impl Match {
    /// The seed of the game in a series that has the measured agent in seat `own`.
    fn seed_of(&self, series: u64, own: usize) -> Seed {
        let seed = self.seed.derive(series);
        // The lower labels feed the seats' own randomness.
        if self.unmirrored { seed.derive((self.players.arms() + own) as u64) } else { seed }
    }

    fn seated(&self, own: usize, seat: usize) -> &AgentSpec {
        let seats = self.players.count();
        match (seat + seats - own) % seats {
            _ if self.rules.are_allies(seat, own) => &self.agent,
            ahead if self.rules.teams() => &self.opponents[ahead / 2 % self.opponents.len()],
            ahead => &self.opponents[(ahead - 1) % self.opponents.len()],
        }
    }
}
