//! The graph's part that works out legal moves and whom they reach: the rules' own definition, with tensors as its lanes.

use super::builder::{Builder, Value, operators};
use super::proto;
use ludo_env::board::MAX_PIECES;
use ludo_env::definition::{Games, Lanes};
use ludo_env::{Holds, Players, Rules, StateField, with_corners};
use std::ops::Not;

pub(super) const FACES: usize = 6;
const BYTE_VALUES: i32 = 256;

/// An int32 tensor of numbers under 256, which broadcasts to `[batch, corner, face]`.
#[derive(Clone, Copy)]
struct Bytes<'a>(Value<'a>);

/// A tensor of booleans, which broadcasts to the same.
#[derive(Clone, Copy)]
struct Mask<'a>(Value<'a>);

/// What each side could do, were it to roll. Corners count from the mover's on.
pub(super) struct Prospects<'a> {
    /// `[batch, corner, piece, face]`
    pub can_move: Value<'a>,
    pub can_be_reached: Value<'a>,
    /// `[batch, corner, piece]`, as in [`Standing`](ludo_env::definition::Standing).
    pub is_unsafe: Value<'a>,
    pub is_block: Value<'a>,
    pub gap_to_wall: Value<'a>,
}

/// `[batch, width]`: the values of `field`, from the numbers that the graph is given.
pub(super) fn state_values<'a>(graph: &'a Builder, field: &StateField, players: Players) -> Value<'a> {
    /// From −1 to the largest bonus.
    const NUMBERS: usize = 22;
    let width = field.width(players.count());
    let numbers = graph.input(field.name).reshape(&[width]);
    if matches!(field.holds, Holds::Count | Holds::Mark) {
        return numbers;
    }
    let table = graph.ints([width * NUMBERS], |[index]| {
        field.value((index % NUMBERS) as i64 - 1, index / NUMBERS, players.corners()).unwrap_or(0)
    });
    table.at(numbers + graph.ints([width], |[seat]| seat * NUMBERS + 1))
}

impl<'a> Prospects<'a> {
    /// `steps` are by seat, as the graph is given them.
    pub(super) fn new(steps: Value<'a>, rules: Rules, players: Players) -> Self {
        with_corners!(rules.layout(players).corners(), CORNERS => Self::among::<CORNERS>(steps, rules, players))
    }

    /// Two adjacent players sit on four `CORNERS`, but only their own two are viewers.
    fn among<const CORNERS: usize>(steps: Value<'a>, rules: Rules, players: Players) -> Self {
        let graph = steps.graph();
        let viewers = players.corners();
        let turn = graph.input("turn");
        let seat_of = |turn: usize, viewer: usize| (turn + viewer) % viewers;
        // From `[batch, corner]` by seat, the entry of the side so far ahead of each viewer.
        let ahead_of_viewers = |by_seat: Value<'a>, ahead: usize| {
            let seats = graph.ints([viewers, viewers], |[turn, viewer]| (seat_of(turn, viewer) + ahead) % CORNERS);
            Bytes(by_seat.pick_in_rows(seats.at(turn)).reshape(&[viewers, 1]))
        };
        let missing = [0, 0, 0, 0, CORNERS - players.count(), MAX_PIECES - rules.pieces()];
        let steps = Bytes::of(steps.padded(&missing, rules.squares(players).home.into())).0;
        let steps_of = |piece: usize| steps.along(2, graph.int(piece as i32));
        let mut games = Games::<Bytes, CORNERS>::new(rules, Bytes(graph.int(0)));
        games.sides =
            std::array::from_fn(|ahead| std::array::from_fn(|piece| ahead_of_viewers(steps_of(piece), ahead)));
        let is_mover = graph.ints([viewers, 1], |[viewer, _]| viewer == 0);
        for field in StateField::listed(rules) {
            let given = state_values(graph, field, players);
            for ahead in 0..field.width(CORNERS) {
                games.state[field.cell + ahead] = match field.is_per_seat {
                    true => ahead_of_viewers(given.padded(&[0, 0, 0, CORNERS - players.count()], 0), ahead),
                    false => Bytes(is_mover * given.reshape(&[1, 1])),
                };
            }
        }

        let rolls = Bytes(graph.ints([FACES], |[face]| face + 1));
        let is_playing = !games.has_finished(0);
        let can_move = games.own_movable(rolls, |_, _, _| {}).map(|can_move| can_move & is_playing);
        let joined = |masks: &[Mask<'a>]| {
            let each = masks.iter().map(|mask| mask.0.cast(proto::INT32).reshape(&[viewers, 1, FACES]));
            graph.concat(2, &Vec::from_iter(each))
        };
        // By attacker, corners ahead, piece and face. No side reaches its own, so `ahead` 0 only fills a place.
        let never = can_move[0] & !can_move[0];
        let reached = games.reachable(rolls, can_move).map(|side| side.map(|is_reached| is_reached | never));
        let reached = joined(reached.as_flattened()).reshape(&[viewers * CORNERS * MAX_PIECES * FACES]);
        let places = graph.ints([viewers, viewers, MAX_PIECES * FACES, viewers], |[turn, victim, place, attacker]| {
            let ahead = (CORNERS + seat_of(turn, victim) - seat_of(turn, attacker)) % CORNERS;
            (attacker * CORNERS + ahead) * MAX_PIECES * FACES + place
        });
        let by_victim = reached.pick_in_rows(places.at(turn).reshape(&[viewers * MAX_PIECES * FACES * viewers]));
        // What the rules never vary is a constant, which has no batch until this is added.
        #[allow(clippy::erasing_op, reason = "the product has the shape of the batch")]
        let zero = games.sides[0][0].0 * 0;
        let by_piece = |values: [Value<'a>; MAX_PIECES]| graph.concat(2, &values.map(|value| value + zero));
        let standings = games.standings();
        Self {
            is_unsafe: by_piece(standings.map(|standing| standing.is_unsafe.0.cast(proto::INT32))),
            is_block: by_piece(standings.map(|standing| standing.is_block.0.cast(proto::INT32))),
            gap_to_wall: by_piece(standings.map(|standing| standing.gap_to_wall.0)),
            can_move: joined(&can_move),
            can_be_reached: by_victim.reshape(&[viewers, MAX_PIECES, FACES, viewers]).any(),
        }
    }
}

impl<'a> Bytes<'a> {
    /// Engines differ on the remainder of a negative number, so none is asked for.
    fn of(numbers: Value<'a>) -> Self {
        let graph = numbers.graph();
        Self(graph.op("Mod", &[numbers + BYTE_VALUES, graph.int(BYTE_VALUES)]))
    }

    fn wrapping(self, operator: &str, other: Self) -> Self {
        Self::of(self.0.with(operator, other.0))
    }
}

impl Mask<'_> {
    fn with(self, operator: &str, other: Self) -> Self {
        Self(self.0.with(operator, other.0))
    }
}

operators!(Bytes, Bytes::wrapping, Add add "Add", Sub sub "Sub");
operators!(Mask, Mask::with, BitAnd bitand "And", BitOr bitor "Or");

impl<'a> Lanes for Bytes<'a> {
    type Mask = Mask<'a>;

    fn splat(self, byte: u8) -> Self {
        Self(self.0.graph().int(byte.into()))
    }

    fn everywhere(self, holds: bool) -> Mask<'a> {
        self.splat(holds.into()).is(1)
    }

    fn equals(self, other: Self) -> Mask<'a> {
        Mask(self.0.with("Equal", other.0))
    }

    fn at_most(self, other: Self) -> Mask<'a> {
        Mask(self.0.with("LessOrEqual", other.0))
    }

    fn least(self, other: Self) -> Self {
        Self(self.0.with("Min", other.0))
    }

    fn replaced(self, mask: Mask<'a>, other: Self) -> Self {
        Self(self.0.graph().op("Where", &[mask.0, other.0, self.0]))
    }

    fn look_up(self, table: [u8; 16]) -> Self {
        Self(self.0.graph().ints([table.len()], |[entry]| table[entry]).at(self.0))
    }
}

impl Not for Mask<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.graph().op("Not", &[self.0]))
    }
}
