//! An agent's exact chance against perfect play.

use crate::iteration::{self, Table, for_seat};
use crate::placements::{self, Placements};
use crate::{Solution, phases};
use ludo_agents::{Agent, AgentSpec};
use ludo_env::{Players, Position, Roll, Rules, Turn};
use ludo_jobs::{Error, Monitor, Refusal, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Chances are kept in these parts of one, which hold halves and twentieths exactly.
const CERTAIN: u16 = 60_000;

/// The agent sits in `seat`, with its pieces told apart.
struct Graded<'a> {
    solution: &'a Solution,
    seat: usize,
    own: Placements,
    /// For each state and face, the chance that piece 0 moves when both can.
    policies: Vec<[u16; 6]>,
}

impl Solution {
    /// The exact win chance of `agent` against perfect play when it starts, and when it does not.
    ///
    /// The agent must give its [move probabilities](Agent::policy), and not choose by its seat's colour
    /// or by the order of the other side's pieces. No built-in agent does.
    pub fn grade(&self, agent: &AgentSpec, monitor: &dyn Monitor) -> Result<[f64; 2]> {
        Self::check_gradable(self.states.rules)?;
        if agent.searcher().is_some_and(|search| search.lookahead().time_limit().is_some()) {
            // Its moves depend on the clock.
            return Err(Refusal::NoMoveChances(agent.name().to_owned()).into());
        }
        let in_first_seat = self.grade_in(0, agent, monitor)?;
        // Adjacent seats are not alike, so the agent takes each in half of its games.
        let in_second_seat =
            if self.states.rules.adjacent() { self.grade_in(1, agent, monitor)? } else { in_first_seat };
        Ok([0, 1].map(|order| in_first_seat[order].midpoint(in_second_seat[order])))
    }

    /// Refuses rules with too many states to ask an agent about each: a grade by play serves those.
    pub fn check_gradable(rules: Rules) -> Result<()> {
        if crate::room::is_large(rules) { Err(Refusal::TooLargeToGrade.into()) } else { Ok(()) }
    }

    fn grade_in(&self, seat: usize, agent: &AgentSpec, monitor: &dyn Monitor) -> Result<[f64; 2]> {
        let rules = self.states.rules;
        let own = Placements::ordered(rules);
        let row_len = self.states.placements.len() * 2 * phases::count(rules);
        let mut policies = vec![[0; 6]; own.len() * row_len];
        let mut cells = vec![0.0; policies.len()];
        let mut graded = Graded { solution: self, seat, own, policies: Vec::new() };
        let rows_done = AtomicU64::new(0);
        monitor.begin(&format!("asking {}", agent.name()), graded.own.len() as u64, "placements");
        policies.par_chunks_mut(row_len).zip(cells.par_chunks_mut(row_len)).enumerate().try_for_each_init(
            || agent.instantiate(),
            |asked, (own, (row, edges))| {
                if monitor.should_stop() {
                    return Err(Error::Interrupted);
                }
                let has_answered = graded.fill_row(own, &mut **asked, row, edges);
                has_answered.ok_or_else(|| Refusal::NoMoveChances(agent.name().to_owned()))?;
                monitor.advance(rows_done.fetch_add(1, Relaxed) + 1);
                Ok(())
            },
        )?;
        graded.policies = policies;
        iteration::settle(&format!("grading {}", agent.name()), monitor, || {
            iteration::sweep(&graded, &mut cells, monitor)
        })?;
        let chance =
            |starter| 0.5 + for_seat(seat, graded.edge(&cells, &Position::start(rules, Players::TWO, starter)));
        Ok([chance(seat), chance(1 - seat)])
    }
}

impl Graded<'_> {
    /// Asks both sides for their moves in every state with one placement of the agent's, and starts each
    /// state's value at the perfect one.
    fn fill_row(&self, own: usize, agent: &mut dyn Agent, row: &mut [[u16; 6]], edges: &mut [f32]) -> Option<()> {
        let counts = phases::count(self.rules());
        let parts = |chance: f64| (chance * f64::from(CERTAIN)).round() as u16;
        let mut decisions = Vec::new();
        let mut indices = Vec::new();
        for (index, policy) in row.iter_mut().enumerate() {
            let mut sides = [self.own.get(own), self.solution.states.placements.get(index / counts / 2)];
            sides.rotate_left(self.seat);
            let base = placements::position(self.rules(), sides, 0);
            let position = base.and_then(|base| phases::position(&base, index / counts % 2, index % counts));
            let Some(position) = position.filter(|position| !position.is_over()) else { continue };
            edges[index] = for_seat(position.turn(), self.solution.edge(&position)) as f32;
            let options = position.options();
            for roll in Roll::each_in(options.faces(0) & options.faces(1)) {
                let agent_wins =
                    |piece| Some(for_seat(self.seat, self.solution.edge(&options.play(piece, roll).ok()?.position)));
                if position.turn() == self.seat {
                    decisions.push((position, roll));
                    indices.push(index);
                } else {
                    policy[roll.index()] = parts(f64::from(agent_wins(0) <= agent_wins(1)));
                }
            }
        }
        for ((index, (_, roll)), policy) in indices.into_iter().zip(&decisions).zip(agent.policies(&decisions)?) {
            row[index][roll.index()] = parts(policy[0]);
        }
        Some(())
    }
}

impl Table for Graded<'_> {
    fn is_symmetric(&self) -> bool {
        false
    }

    fn rules(&self) -> Rules {
        self.solution.states.rules
    }

    fn placements(&self) -> [&Placements; 2] {
        let mut by_seat = [&self.own, &self.solution.states.placements];
        by_seat.rotate_left(self.seat);
        by_seat
    }

    #[inline]
    fn cell(&self, position: &Position) -> usize {
        let others = &self.solution.states.placements;
        let pair = self.own.index(position, self.seat) * others.len() + others.index(position, 1 - self.seat);
        (pair * 2 + position.turn()) * phases::count(self.rules()) + phases::of(position)
    }

    #[inline]
    fn choose(&self, options: &Turn, roll: Roll, after: impl Fn(usize) -> f64) -> f64 {
        match self.policies[self.cell(options.position())][roll.index()] {
            certain @ (0 | CERTAIN) => after(usize::from(certain == 0)),
            parts => after(1) + (after(0) - after(1)) * f64::from(parts) / f64::from(CERTAIN),
        }
    }
}
