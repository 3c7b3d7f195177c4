//! An agent's exact chance against perfect play.

use super::iteration::{self, Cells, Table};
use super::placements::Placements;
use super::{Solution, phases};
use crate::{Error, Monitor, Result};
use ludo_agents::{Agent, AgentSpec};
use ludo_env::{Players, Position, Roll, Rules};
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
    chances: Cells,
}

impl Solution {
    /// The exact win chance of `agent` against perfect play when it starts, and when it does not.
    ///
    /// The agent must give its [move probabilities](Agent::policy), and not choose by its seat's colour
    /// or by the order of the other side's pieces. No built-in agent does.
    pub fn grade(&self, agent: &AgentSpec, monitor: &dyn Monitor) -> Result<[f64; 2]> {
        let in_first_seat = self.grade_in(0, agent, monitor)?;
        // Adjacent seats are not alike, so the agent takes each in half of its games.
        let in_second_seat = if self.rules.adjacent() { self.grade_in(1, agent, monitor)? } else { in_first_seat };
        Ok([0, 1].map(|order| in_first_seat[order].midpoint(in_second_seat[order])))
    }

    fn grade_in(&self, seat: usize, agent: &AgentSpec, monitor: &dyn Monitor) -> Result<[f64; 2]> {
        let own = Placements::ordered(self.rules.pieces());
        let row_len = self.placements.len() * 2 * phases::count(self.rules);
        let states = own.len() * row_len;
        let mut graded = Graded {
            solution: self,
            seat,
            own,
            policies: Vec::new(),
            chances: Cells::new(std::iter::repeat_n(0.5, states)),
        };
        let (mut policies, rows_done) = (vec![[0; 6]; states], AtomicU64::new(0));
        monitor.begin(&format!("asking {}", agent.name()), graded.own.len() as u64, "placements");
        policies.par_chunks_mut(row_len).enumerate().try_for_each_init(
            || agent.instantiate(),
            |asked, (own, row)| {
                if monitor.should_stop() {
                    return Err(Error::Interrupted);
                }
                graded.fill_row(own, &mut **asked, row).ok_or_else(|| {
                    Error::WrongCall(format!(
                        "{} cannot say how likely each move is, which grading needs; play a match against exact",
                        agent.name()
                    ))
                })?;
                monitor.advance(rows_done.fetch_add(1, Relaxed) + 1);
                Ok(())
            },
        )?;
        graded.policies = policies;
        iteration::iterate(&graded, &format!("grading {}", agent.name()), monitor)?;
        let first_seat_wins =
            [seat, 1 - seat].map(|starter| graded.first_seat_wins(&Position::start(self.rules, Players::TWO, starter)));
        Ok(first_seat_wins.map(|chance| if seat == 0 { chance } else { 1.0 - chance }))
    }
}

impl Graded<'_> {
    #[inline]
    fn index(&self, position: &Position) -> usize {
        let others = &self.solution.placements;
        let pair = self.own.index(position, self.seat) * others.len() + others.index(position, 1 - self.seat);
        (pair * 2 + position.turn()) * phases::count(self.rules()) + phases::of(position)
    }

    /// Asks both sides for their moves in every state with one placement of the agent's, and starts each
    /// state's value at the perfect one.
    fn fill_row(&self, own: usize, agent: &mut dyn Agent, row: &mut [[u16; 6]]) -> Option<()> {
        let counts = phases::count(self.rules());
        let parts = |chance: f64| (chance * f64::from(CERTAIN)).round() as u16;
        let mut decisions = Vec::new();
        let mut indices = Vec::new();
        for (index, policy) in row.iter_mut().enumerate() {
            let mut sides = [self.own.steps(own), self.solution.placements.steps(index / counts / 2)];
            sides.rotate_left(self.seat);
            let base = Position::from_steps(self.rules(), &sides, 0, 0).ok();
            let position = base.and_then(|base| phases::position(&base, index / counts % 2, index % counts));
            let Some(position) = position.filter(|position| !position.is_over()) else { continue };
            self.set(&position, self.solution.first_seat_wins(&position));
            let options = position.options();
            for roll in Roll::each_in(options.faces(0) & options.faces(1)) {
                let agent_wins = |piece| {
                    let played = options.play(piece, roll).ok()?;
                    let first_seat_wins = self.solution.first_seat_wins(&played.position);
                    let chance = if self.seat == 0 { first_seat_wins } else { 1.0 - first_seat_wins };
                    Some(if played.finishes { 0.0 } else { chance })
                };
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
        self.solution.rules
    }

    fn placements(&self) -> [&Placements; 2] {
        let mut by_seat = [&self.own, &self.solution.placements];
        by_seat.rotate_left(self.seat);
        by_seat
    }

    #[inline]
    fn first_seat_wins(&self, position: &Position) -> f64 {
        self.chances.get(self.index(position))
    }

    fn set(&self, position: &Position, first_seat_wins: f64) -> f64 {
        self.chances.set(self.index(position), first_seat_wins)
    }

    #[inline]
    fn choose(&self, position: &Position, roll: Roll, after: impl Fn(usize) -> f64) -> f64 {
        match self.policies[self.index(position)][roll.index()] {
            certain @ (0 | CERTAIN) => after(usize::from(certain == 0)),
            parts => after(1) + (after(0) - after(1)) * f64::from(parts) / f64::from(CERTAIN),
        }
    }
}
