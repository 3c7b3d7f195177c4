//! The graph's part that works out the codes of a position's facts, as `crate::codes` lays them out.
//!
//! Values are int32, and a condition is 0 or 1. Most have the shape `[batch, corner, piece]`.

use super::builder::{Builder, Value};
use super::rules::Prospects;
use crate::codes::{ATTACKER_IS_BLOCK, IS_BLOCK, IS_CUT_OFF, IS_SECOND_ADJACENT, Kind, LOWS};
use crate::facts::REACH;
use ludo_env::board::{HIGHEST_STEP, LOWEST_STEP, MAX_PIECES, YARD, progress};
use ludo_env::{Layout, Players, Rules};
use std::collections::BTreeSet;

/// A distance that is beyond every reach.
const FAR: i32 = 200;
const PLACES: usize = (HIGHEST_STEP - LOWEST_STEP + 1) as usize;

/// The pieces, corner by corner from the mover's on. Each value is `[batch, corner, piece]`.
pub(super) struct Pieces<'a> {
    graph: &'a Builder,
    rules: Rules,
    players: Players,
    layout: Layout,
    pub steps: Value<'a>,
    /// The lower pieces of its side in the same place.
    pub earlier_here: Value<'a>,
    /// All pieces of its side in the same place, itself included.
    pub count_here: Value<'a>,
    /// A stack speaks through its lowest piece.
    pub is_lowest: Value<'a>,
    pub is_unsafe: Value<'a>,
    pub is_block: Value<'a>,
    prospects: Prospects<'a>,
}

impl<'a> Pieces<'a> {
    /// `steps` are by seat, as the graph is given them.
    pub(super) fn new(steps: Value<'a>, rules: Rules, players: Players) -> Self {
        let graph = steps.graph();
        let corners = players.corners();
        let missing = [0, 0, 0, 0, corners - players.count(), MAX_PIECES - rules.pieces()];
        let layout = rules.layout(players);
        let prospects = Prospects::new(steps, rules, players);
        let by_seat = steps.padded(&missing, layout.squares().home.into());
        let slots = corners * MAX_PIECES;
        let rotations = graph.ints([corners, slots], |[turn, slot]| (turn * MAX_PIECES + slot) % slots);
        let steps = by_seat.reshape(&[slots]).pick_in_rows(rotations.at(graph.input("turn")));
        let steps = steps.reshape(&[corners, MAX_PIECES]);

        let together = steps.reshape(&[corners, MAX_PIECES, 1]).equals(steps.reshape(&[corners, 1, MAX_PIECES]));
        let is_lower = graph.ints([MAX_PIECES, MAX_PIECES], |[piece, other]| other < piece);
        let earlier_here = (together * is_lower).sum();
        let count_here = together.sum();
        let is_lowest = earlier_here.equals(graph.int(0));
        let Prospects { is_unsafe, is_block, .. } = prospects;
        Self {
            graph,
            rules,
            players,
            layout,
            steps,
            earlier_here,
            count_here,
            is_lowest,
            is_unsafe,
            is_block,
            prospects,
        }
    }

    pub(super) fn corners(&self) -> usize {
        self.players.corners()
    }

    pub(super) fn enemy_pieces(&self) -> usize {
        (self.corners() - 1) * MAX_PIECES
    }

    /// `value` of each piece, along the axis of the enemy pieces.
    pub(super) fn own(&self, value: Value<'a>) -> Value<'a> {
        value.reshape(&[self.corners(), MAX_PIECES, 1])
    }

    /// `value` of each enemy piece.
    pub(super) fn enemys(&self, value: Value<'a>) -> Value<'a> {
        let slots = self.corners() * MAX_PIECES;
        let sizes = [self.corners(), 1, self.enemy_pieces()];
        let enemies = self.graph.ints(sizes, |[corner, _, enemy]| ((corner + 1) * MAX_PIECES + enemy) % slots);
        value.reshape(&[slots]).along(1, enemies)
    }

    /// `entry` of each piece's seat and each enemy piece's.
    fn by_seats<T: TryInto<i32>>(&self, entry: impl Fn(usize, usize) -> T) -> Value<'a> {
        let corners = self.corners();
        let table = self.graph.ints([corners, corners, 1, self.enemy_pieces()], |[turn, corner, _, enemy]| {
            entry((turn + corner) % corners, (turn + corner + 1 + enemy / MAX_PIECES) % corners)
        });
        table.at(self.graph.input("turn"))
    }

    /// The step at which a side meets the piece on `step` of one that sits so many `corners` after it. It is [`FAR`] for a
    /// piece off the ring, and for one on a square that the side does not reach.
    fn met_at(&self, step: Value<'a>, corners: Value<'a>) -> Value<'a> {
        let table = self.graph.ints([self.layout.corners() * PLACES], |[index]| {
            let step = (index % PLACES) as i8 + LOWEST_STEP;
            let met_at = self.layout.step_seen_by(0, index / PLACES, step);
            if [step, met_at].iter().all(|&step| self.layout.squares().on_track(step)) { met_at.into() } else { FAR }
        });
        table.at(corners * PLACES as i32 + step - i32::from(LOWEST_STEP))
    }

    /// `[batch, corner, piece, enemy piece]`: how far the enemy is behind the piece on the enemy's path, or [`FAR`]. The
    /// enemy pieces are those of the next corner, then of the one after, and so on. A partner's are always far.
    pub(super) fn distances_from_enemies(&self) -> Value<'a> {
        let is_enemy = self.by_seats(|own, other| !self.rules.are_allies(own, other));
        let is_victim = self.own(self.is_unsafe * by_step(self.steps, |step| step >= 0));
        let attacker = self.enemys(self.steps);
        let is_attacker = by_step(attacker, |step| step >= YARD);
        let corners = self.by_seats(|own, enemy| self.layout.corners_between(enemy, own));
        let met_at = self.met_at(self.own(self.steps), corners);
        let is_met =
            is_enemy * is_victim * is_attacker * met_at.exceeds(attacker) * self.graph.int(FAR).exceeds(met_at);
        is_met * (met_at - attacker - FAR) + FAR
    }

    /// The codes of each kind of fact: `[batch, corner, slot]`. They show home as the step `shown_home`.
    pub(super) fn codes(&self, shown_home: i8) -> Vec<(Kind, Value<'a>)> {
        let prospects = &self.prospects;
        let faces = prospects.can_move * self.own(self.is_lowest);
        let in_front = self.own(self.steps + 1 + self.is_block * i32::from(IS_BLOCK));

        let hitting_faces = prospects.can_be_reached.sum() * self.is_unsafe * self.is_block.not();
        let shown =
            by_step(self.steps, |step| if step == self.layout.squares().home { shown_home } else { progress(step) });
        let stacks = code(shown + 2, self.count_here - 1 + hitting_faces * 4) * self.is_lowest;
        let mut codes =
            vec![(Kind::Stack, stacks), (Kind::Side, self.sides(faces)), (Kind::Pair, self.pairs(in_front))];

        let distance = self.distances_from_enemies();
        let is_cut_off = distance.exceeds(self.enemys(prospects.gap_to_wall) + 1);
        let flags = is_cut_off * i32::from(IS_CUT_OFF) + self.enemys(self.is_block) * i32::from(ATTACKER_IS_BLOCK);
        let is_threat = is_near(distance) * self.own(self.is_lowest) * self.enemys(self.is_lowest);
        let threats = code(in_front, distance - 1 + flags) * is_threat;
        let arms = self.players.arms();
        let arms_after = |own: usize, enemy: usize| (arms + self.layout.arm(own) - self.layout.arm(enemy)) % arms;
        for enemy in 0..self.corners() - 1 {
            let its_pieces = self.graph.ints([MAX_PIECES], |[piece]| enemy * MAX_PIECES + piece);
            // Between adjacent sides it is one arm or three, by who attacks.
            let seats = (0..self.corners()).map(|own| arms_after(own, (own + 1 + enemy) % self.corners()));
            for between in BTreeSet::from_iter(seats) {
                let of_kind = threats * self.by_seats(|own, enemy| arms_after(own, enemy) == between);
                let of_kind = of_kind.along(3, its_pieces).reshape(&[self.corners(), MAX_PIECES * MAX_PIECES]);
                codes.push((Kind::Threat(between), of_kind));
            }
        }
        codes
    }

    fn sides(&self, faces: Value<'a>) -> Value<'a> {
        let graph = self.graph;
        let corners = self.corners();
        let stacks_by_face = |faces: Value<'a>| faces.transpose(&[0, 1, 3, 2]).sum();
        let playable = stacks_by_face(faces).exceeds(graph.int(0)).sum();
        let forced = stacks_by_face(faces).equals(graph.int(1)).sum();
        let without_opening = stacks_by_face(faces * self.own(self.is_block.not())).exceeds(graph.int(0)).sum();
        let mut roller = graph.input("sixes") + 1;
        if self.rules.three_tries() {
            roller = roller + graph.input("tries") + graph.input("tries").exceeds(graph.int(0)) * 2;
        }
        let roller = graph.ints([corners], |[corner]| corner == 0) * roller.reshape(&[1]);
        let are_adjacent = self.layout.corners() > corners;
        let is_second = graph.ints([corners, corners], |[turn, corner]| are_adjacent && (turn + corner) % corners == 1);
        let low = playable + forced * 8 + 1 + is_second.at(graph.input("turn")) * i32::from(IS_SECOND_ADJACENT);
        code(low, playable - without_opening + roller * 8).reshape(&[corners, 1])
    }

    fn pairs(&self, in_front: Value<'a>) -> Value<'a> {
        let corners = self.corners();
        let on_board = by_step(self.steps, |step| (0..self.layout.squares().home).contains(&step)) * self.is_lowest;
        let others = |value: Value<'a>| value.reshape(&[corners, 1, MAX_PIECES]);
        let distance = self.own(self.steps) - others(self.steps);
        let is_pair = is_near(distance) * self.own(on_board) * others(on_board);
        (code(in_front, distance - 1) * is_pair).reshape(&[corners, MAX_PIECES * MAX_PIECES])
    }
}

fn code<'a>(low: Value<'a>, high: Value<'a>) -> Value<'a> {
    low + high * LOWS as i32
}

/// Whether a distance is 1 to [`REACH`].
pub(super) fn is_near(distance: Value) -> Value {
    let graph = distance.graph();
    distance.exceeds(graph.int(0)) * graph.int(REACH as i32 + 1).exceeds(distance)
}

/// `entry` of each of `steps`.
pub(super) fn by_step<T: TryInto<i32>>(steps: Value, entry: impl Fn(i8) -> T) -> Value {
    let table = steps.graph().ints([PLACES], |[place]| entry(place as i8 + LOWEST_STEP));
    table.at(steps - i32::from(LOWEST_STEP))
}
