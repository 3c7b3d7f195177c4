//! The graph's part that works out which moves are legal: the rules' own definition, with tensors as its lanes.

use super::builder::Value;
use super::facts::{FACES, Pieces};
use super::proto;
use ludo_env::board::{HOME, MAX_PIECES};
use ludo_env::definition::{Games, Lanes};
use std::ops::{Add, BitAnd, BitOr, Not, Sub};

const BYTE_VALUES: i32 = 256;

/// An int32 tensor of numbers under 256, which broadcasts to `[batch, corner, face]`.
#[derive(Clone, Copy)]
struct Bytes<'a>(Value<'a>);

/// A tensor of booleans, which broadcasts to the same.
#[derive(Clone, Copy)]
struct Mask<'a>(Value<'a>);

impl<'a> Pieces<'a> {
    /// `[batch, corner, piece, face]`: whether each stack could play each face, were its side to roll.
    pub(super) fn faces(&self) -> Value<'a> {
        let faces = match self.layout.corners() {
            2 => self.faces_among::<2>(),
            _ => self.faces_among::<4>(),
        };
        let by_piece = faces.map(|faces| faces.0.cast(proto::INT32).reshape(&[self.corners(), 1, FACES]));
        self.graph.concat(2, &by_piece) * self.own(self.is_lowest)
    }

    fn faces_among<const CORNERS: usize>(&self) -> [Mask<'a>; MAX_PIECES] {
        let graph = self.graph;
        let viewers = self.corners();
        // The last slot stands for the pieces of an empty corner.
        let slots = viewers * MAX_PIECES;
        let padding = graph.longs([0, 0, 0, 1]);
        let steps = Bytes::of(graph.op("Pad", &[self.steps.reshape(&[slots]), padding, graph.int(HOME.into())]));
        let steps_of = |ahead: usize, piece: usize| {
            let slot = graph.ints([viewers, viewers], |[turn, viewer]| {
                let seat = ((turn + viewer) % viewers + ahead) % CORNERS;
                if seat < viewers { (seat + viewers - turn) % viewers * MAX_PIECES + piece } else { slots }
            });
            Bytes(steps.0.pick_in_rows(slot.at(graph.input("turn"))).reshape(&[viewers, 1]))
        };
        let is_mover = graph.ints([viewers, 1], |[viewer, _]| viewer == 0);
        let games = Games::<Bytes, CORNERS> {
            rules: self.rules,
            sides: std::array::from_fn(|ahead| std::array::from_fn(|piece| steps_of(ahead, piece))),
            sixes: Bytes(is_mover * graph.input("sixes").reshape(&[1, 1])),
            // No move's legality depends on them.
            tries: Bytes(graph.int(0)),
        };
        let is_playing = !games.has_finished(0);
        let rolls = Bytes(graph.ints([FACES], |[face]| face + 1));
        games.own_movable(rolls, |_, _, _| {}).map(|can_move| can_move & is_playing)
    }
}

impl<'a> Bytes<'a> {
    /// Engines differ on the remainder of a negative number, so none is asked for.
    fn of(numbers: Value<'a>) -> Self {
        let graph = numbers.graph();
        Self(graph.op("Mod", &[numbers + BYTE_VALUES, graph.int(BYTE_VALUES)]))
    }

    fn compared(self, comparison: &str, other: Self) -> Mask<'a> {
        Mask(self.0.graph().op(comparison, &[self.0, other.0]))
    }
}

impl Add for Bytes<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::of(self.0 + other.0)
    }
}

impl Sub for Bytes<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::of(self.0 - other.0)
    }
}

impl<'a> Lanes for Bytes<'a> {
    type Mask = Mask<'a>;

    fn splat(self, byte: u8) -> Self {
        Self(self.0.graph().int(byte.into()))
    }

    fn everywhere(self, holds: bool) -> Mask<'a> {
        self.splat(holds.into()).is(1)
    }

    fn equals(self, other: Self) -> Mask<'a> {
        self.compared("Equal", other)
    }

    fn at_most(self, other: Self) -> Mask<'a> {
        self.compared("LessOrEqual", other)
    }

    fn least(self, other: Self) -> Self {
        Self(self.0.graph().op("Min", &[self.0, other.0]))
    }

    fn replaced(self, mask: Mask<'a>, other: Self) -> Self {
        Self(self.0.graph().op("Where", &[mask.0, other.0, self.0]))
    }

    fn look_up(self, table: [u8; 16]) -> Self {
        Self(self.0.graph().ints([table.len()], |[entry]| table[entry]).at(self.0))
    }
}

impl BitAnd for Mask<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0.graph().op("And", &[self.0, other.0]))
    }
}

impl BitOr for Mask<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0.graph().op("Or", &[self.0, other.0]))
    }
}

impl Not for Mask<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.graph().op("Not", &[self.0]))
    }
}
