//! The graph's part that works out the codes of a position's facts, as `crate::network::codes` lays them out.
//!
//! Values are int32, and a condition is 0 or 1. Most have the shape `[batch, corner, piece]`.

use super::builder::{Builder, Value};
use crate::network::codes::{ATTACKER_IS_BLOCK, IS_BLOCK, IS_CUT_OFF, Kind, LOWS};
use crate::network::facts::REACH;
use ludo_env::board::{HOME, LAST_TRACK_STEP, MAX_PIECES, RING, YARD, on_track};
use ludo_env::{Blocks, Players, Rules};

/// A distance that is beyond every reach.
const FAR: i32 = 100;
const FACES: usize = 6;

/// The pieces, corner by corner from the mover's on. Each value is `[batch, corner, piece]`.
pub(super) struct Pieces<'a> {
    graph: &'a Builder,
    rules: Rules,
    players: Players,
    pub steps: Value<'a>,
    /// The lower pieces of its side in the same place.
    pub earlier_here: Value<'a>,
    /// All pieces of its side in the same place, itself included.
    pub count_here: Value<'a>,
    /// A stack speaks through its lowest piece.
    pub is_lowest: Value<'a>,
    pub is_unsafe: Value<'a>,
    pub is_block: Value<'a>,
}

/// What the enemies' pieces mean to each piece. Each value is `[batch, corner, piece, enemy piece]`, where the enemy
/// pieces are those of the next corner, then of the one after, and so on.
pub(super) struct Meetings<'a> {
    /// How far the enemy is ahead of the piece on the piece's path, or [`FAR`].
    to_enemy: Value<'a>,
    /// How far the enemy is behind the piece on the enemy's path, or [`FAR`].
    pub from_enemy: Value<'a>,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(graph: &'a Builder, rules: Rules, players: Players) -> Self {
        let corners = players.corners();
        let missing = [0, 0, 0, 0, corners - players.count(), MAX_PIECES - rules.pieces()];
        let padding = graph.longs(missing.map(|count| count as i64));
        let by_seat = graph.op("Pad", &[graph.input("pieces"), padding, graph.int(HOME.into())]);
        let slots = corners * MAX_PIECES;
        let rotations = graph.ints([corners, slots], |[turn, slot]| (turn * MAX_PIECES + slot) % slots);
        let steps = by_seat.reshape(&[slots]).pick_in_rows(rotations.at(graph.input("turn")));
        let steps = steps.reshape(&[corners, MAX_PIECES]);

        let together = steps.reshape(&[corners, MAX_PIECES, 1]).equals(steps.reshape(&[corners, 1, MAX_PIECES]));
        let is_lower = graph.ints([MAX_PIECES, MAX_PIECES], |[piece, other]| other < piece);
        let earlier_here = (together * is_lower).sum();
        let count_here = together.sum();
        let is_lowest = earlier_here.equals(graph.int(0));
        let is_unsafe = by_step(steps, |step| on_track(step) && !rules.is_safe_step(step));
        let has_blocks = i32::from(rules.blocks() != Blocks::None);
        let is_block = is_unsafe * count_here.exceeds(graph.int(1)) * has_blocks;
        Self { graph, rules, players, steps, earlier_here, count_here, is_lowest, is_unsafe, is_block }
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

    pub(super) fn meetings(&self) -> Meetings<'a> {
        let graph = self.graph;
        let offset = |viewer: usize, corner: usize| self.players.offset(viewer, corner);
        let enemy_starts = graph.ints([self.enemy_pieces()], |[enemy]| offset(0, 1 + enemy / MAX_PIECES));
        let own_starts = graph.ints([self.enemy_pieces()], |[enemy]| offset(1 + enemy / MAX_PIECES, 0));
        let distance = |victim: Value<'a>, is_victim: Value<'a>, start: Value<'a>, attacker: Value<'a>| {
            let met_at = graph.op("Mod", &[victim + start, graph.int(RING.into())]);
            let is_met =
                is_victim * graph.int(i32::from(LAST_TRACK_STEP) + 1).exceeds(met_at) * met_at.exceeds(attacker);
            is_met * (met_at - attacker - FAR) + FAR
        };
        let (own, enemys) = (self.own(self.steps), self.enemys(self.steps));
        Meetings {
            to_enemy: distance(enemys, self.enemys(self.is_unsafe), enemy_starts, own),
            from_enemy: distance(own, self.own(self.is_unsafe), own_starts, enemys),
        }
    }

    /// The codes of each kind of fact: `[batch, corner, slot]`.
    pub(super) fn codes(&self) -> Vec<(Kind, Value<'a>)> {
        let graph = self.graph;
        let meetings = self.meetings();
        let to_block = self.enemys(self.is_block) * (meetings.to_enemy - FAR) + FAR;
        let faces = self.faces(to_block);
        let in_front = self.own(self.steps + 1 + self.is_block * i32::from(IS_BLOCK));

        let hitting_faces = self.hitting_faces(&meetings, faces);
        let stacks = code(self.steps + 2, self.count_here - 1 + hitting_faces * 4) * self.is_lowest;
        let mut codes =
            vec![(Kind::Stack, stacks), (Kind::Side, self.sides(faces)), (Kind::Pair, self.pairs(in_front))];

        let distance = meetings.from_enemy;
        let has_walls = i32::from(self.rules.blocks() == Blocks::Wall);
        let is_cut_off = distance.exceeds(self.enemys(to_block.least())) * has_walls;
        let flags = is_cut_off * i32::from(IS_CUT_OFF) + self.enemys(self.is_block) * i32::from(ATTACKER_IS_BLOCK);
        let is_threat = is_near(distance) * self.own(self.is_lowest) * self.enemys(self.is_lowest);
        let threats = code(in_front, distance - 1 + flags) * is_threat;
        for enemy in 0..self.corners() - 1 {
            let its_pieces = graph.ints([MAX_PIECES], |[piece]| enemy * MAX_PIECES + piece);
            let threats = threats.along(3, its_pieces).reshape(&[self.corners(), MAX_PIECES * MAX_PIECES]);
            codes.push((Kind::Threat(self.corners() - 1 - enemy), threats));
        }
        codes
    }

    /// `[batch, corner, piece, face]`: whether the stack can play the face.
    fn faces(&self, to_block: Value<'a>) -> Value<'a> {
        let (graph, corners) = (self.graph, self.corners());
        let pips = graph.ints([FACES], |[face]| face + 1);
        let nearest_block = self.own(to_block.least());
        let unblocked = match self.rules.blocks() {
            Blocks::Wall => nearest_block.exceeds(pips),
            Blocks::Passable => {
                let to_block = to_block.reshape(&[corners, MAX_PIECES, 1, self.enemy_pieces()]);
                to_block.equals(graph.ints([FACES, 1], |[face, _]| face + 1)).any().not()
            }
            _ => graph.int(1),
        };
        let moving = graph.int(i32::from(HOME) + 1).exceeds(self.own(self.steps) + pips) * unblocked;

        let mut entering = graph.ints([FACES], |[face]| face == 5 || face == 0 && self.rules.enter_on_one());
        if self.rules.free_entry() {
            let is_idle = by_step(self.steps, |step| step != YARD && step != HOME).any().not();
            entering = (entering + is_idle.reshape(&[corners, 1, 1])).exceeds(graph.int(0));
        }
        let entering = entering * nearest_block.exceeds(graph.int(1));

        let in_yard = self.own(self.steps.equals(graph.int(YARD.into())));
        let movers_six = graph.ints([corners, 1, FACES], |[corner, _, face]| corner == 0 && face == 5);
        let is_lost = movers_six * graph.input("sixes").reshape(&[1, 1, 1]).equals(graph.int(2));
        (in_yard * entering + in_yard.not() * moving) * is_lost.not() * self.own(self.is_lowest)
    }

    fn hitting_faces(&self, meetings: &Meetings<'a>, faces: Value<'a>) -> Value<'a> {
        let graph = self.graph;
        let enemy_in_yard = self.enemys(self.steps).equals(graph.int(YARD.into()));
        let mut count = graph.int(0);
        for face in 0..FACES {
            let can_play = self.enemys(faces.along(3, graph.ints([1], |_| face)));
            // From the yard, every face that enters goes one step.
            let stride = enemy_in_yard.not() * face as i32 + 1;
            count = count + (meetings.from_enemy.equals(stride) * can_play).any();
        }
        count * self.is_block.not()
    }

    fn sides(&self, faces: Value<'a>) -> Value<'a> {
        let (graph, corners) = (self.graph, self.corners());
        let stacks_by_face = |faces: Value<'a>| faces.transpose(&[0, 1, 3, 2]).sum();
        let playable = stacks_by_face(faces).exceeds(graph.int(0)).sum();
        let forced = stacks_by_face(faces).equals(graph.int(1)).sum();
        let without_opening = stacks_by_face(faces * self.own(self.is_block.not())).exceeds(graph.int(0)).sum();
        let to_roll = graph.ints([corners], |[corner]| corner == 0) * (graph.input("sixes").reshape(&[1]) + 1);
        code(playable + forced * 8 + 1, playable - without_opening + to_roll * 8).reshape(&[corners, 1])
    }

    fn pairs(&self, in_front: Value<'a>) -> Value<'a> {
        let corners = self.corners();
        let on_board = by_step(self.steps, |step| step != YARD && step != HOME) * self.is_lowest;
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
    let table = steps.graph().ints([(HOME - YARD + 1) as usize], |[place]| entry(place as i8 + YARD));
    table.at(steps - i32::from(YARD))
}
