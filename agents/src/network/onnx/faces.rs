//! The graph's part that works out which moves are legal. Its values are `[batch, corner, piece, face]`.

use super::builder::Value;
use super::facts::{FACES, Pieces, by_step};
use ludo_env::Blocks;
use ludo_env::board::{HOME, MAX_PIECES, YARD};

impl<'a> Pieces<'a> {
    /// Whether each stack can play each face, given how far ahead of it each enemy block is.
    pub(super) fn faces(&self, to_block: Value<'a>) -> Value<'a> {
        let (graph, corners) = (self.graph, self.corners());
        let in_yard = self.is_at(YARD);
        let mut faces = in_yard * self.entering(to_block) + in_yard.not() * self.moving(to_block);
        if self.layout.squares().one_piece_a_square {
            let has_finished = by_step(self.steps, |step| step < self.layout.squares().goal).any().not();
            faces = faces * self.lands_on_ally().not() * has_finished.not().reshape(&[corners, 1, 1]);
        }
        if self.rules.must_enter() {
            faces = self.entering_first(faces);
        }
        let movers_six = graph.ints([corners, 1, FACES], |[corner, _, face]| corner == 0 && face == 5);
        let is_lost = movers_six * graph.input("sixes").reshape(&[1, 1, 1]).equals(graph.int(2));
        faces * is_lost.not() * self.own(self.is_lowest)
    }

    fn pips(&self) -> Value<'a> {
        self.graph.ints([FACES], |[face]| face + 1)
    }

    fn is_at(&self, step: i8) -> Value<'a> {
        self.own(self.steps.equals(self.graph.int(step.into())))
    }

    fn moving(&self, to_block: Value<'a>) -> Value<'a> {
        let graph = self.graph;
        let room =
            |step: i8| if self.rules.bounce() && step != HOME { 6 } else { self.layout.squares().last_step - step };
        let has_room = (self.own(by_step(self.steps, room)) + 1).exceeds(self.pips());
        match self.rules.pairs() {
            Blocks::Wall => has_room * self.own(to_block.least()).exceeds(self.pips()),
            Blocks::Passable => {
                let to_block = to_block.reshape(&[self.corners(), MAX_PIECES, 1, self.enemy_pieces()]);
                has_room * to_block.equals(graph.ints([FACES, 1], |[face, _]| face + 1)).any().not()
            }
            _ => has_room,
        }
    }

    fn entering(&self, to_block: Value<'a>) -> Value<'a> {
        let graph = self.graph;
        let mut entering = graph.ints([FACES], |[face]| face == 5 || face == 0 && self.rules.enter_on_one());
        if self.rules.free_entry() {
            entering = (entering + self.is_idle().reshape(&[self.corners(), 1, 1])).exceeds(graph.int(0));
        }
        if self.rules.pairs() == Blocks::Shared {
            entering
        } else {
            entering * self.own(to_block.least()).exceeds(graph.int(1))
        }
    }

    /// `[batch, corner]`
    fn is_idle(&self) -> Value<'a> {
        let squares = self.layout.squares();
        let is_out = by_step(self.steps, |step| step != YARD && step != HOME);
        if !squares.one_piece_a_square {
            return is_out.any().not();
        }
        // The pieces that are out must fill the last squares.
        let packed_from = self.graph.int(i32::from(squares.last_step) + 1) - is_out.sum();
        (is_out * packed_from.reshape(&[self.corners(), 1]).exceeds(self.steps)).any().not()
    }

    fn lands_on_ally(&self) -> Value<'a> {
        let corners = self.corners();
        let landings = self.is_at(YARD).not() * (self.own(self.steps) + self.pips());
        let landings = landings.reshape(&[corners, MAX_PIECES, FACES, 1]);
        let on_own = landings.equals(self.steps.reshape(&[corners, 1, 1, MAX_PIECES])).any();
        let on_partner = landings.equals(self.partners_steps().reshape(&[corners, 1, 1, self.enemy_pieces()])).any();
        (on_own + on_partner).exceeds(self.graph.int(0))
    }

    /// While the yard has a piece, one on the start square moves if it can, and otherwise one enters if it can.
    fn entering_first(&self, faces: Value<'a>) -> Value<'a> {
        let corners = self.corners();
        let has_waiting = self.steps.equals(self.graph.int(YARD.into())).any().reshape(&[corners, 1]);
        let urgency = by_step(self.steps, |step| 2 * i8::from(step == 0) + i8::from(step == YARD)) * has_waiting;
        let ranks = faces * self.own(urgency + 1);
        faces * ranks.equals(ranks.greatest_keeping(2))
    }
}
