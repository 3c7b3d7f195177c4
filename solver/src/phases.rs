//! Numbering what a turn remembers. The lowest digit is no count, and then each value of each count, since a turn has at
//! most one at a time. A bonus and the piece moved last are further digits.

use ludo_env::{Holds, Position, Rules, StateField};

#[inline(always)]
fn of_turn(rules: Rules) -> impl Iterator<Item = &'static StateField> {
    StateField::ALL.iter().filter(move |field| !field.is_per_seat && field.is_kept(rules))
}

/// The values of the lowest digit.
#[inline(always)]
fn counts(rules: Rules) -> usize {
    1 + of_turn(rules).filter(|field| field.holds == Holds::Count).map(|count| usize::from(count.most)).sum::<usize>()
}

/// Those of a further one.
#[inline(always)]
fn values(field: &StateField, rules: Rules) -> usize {
    1 + if field.holds == Holds::Piece { rules.pieces() } else { field.most.into() }
}

/// The phases that `rules` have.
#[inline]
pub(crate) fn count(rules: Rules) -> usize {
    let further = of_turn(rules).filter(|field| field.holds != Holds::Count);
    counts(rules) * further.map(|field| values(field, rules)).product::<usize>()
}

/// A plain loop with no way out, which the compiler unrolls and so resolves the table. The counts come first in it.
#[inline(always)]
pub(crate) fn of(position: &Position) -> usize {
    let mut phase = 0;
    let mut so_far = 1;
    for field in StateField::ALL {
        if !field.is_per_seat && field.is_kept(position.rules()) {
            let value = usize::from(field.of(position, 0));
            if field.holds == Holds::Count {
                phase += if value == 0 { 0 } else { so_far - 1 + value };
                so_far += usize::from(field.most);
            } else {
                phase += so_far * if field.holds == Holds::Piece { in_sorted_order(position, value) } else { value };
                so_far *= values(field, position.rules());
            }
        }
    }
    phase
}

/// The `value` of a field that holds a piece, once the mover's are sorted as placements are. Nothing can happen to a piece
/// that has left the ring, so that is as good as none.
fn in_sorted_order(position: &Position, value: usize) -> usize {
    let steps = position.pieces(position.turn());
    let step = value.checked_sub(1).map(|piece| steps[piece]).filter(|&step| position.squares().on_track(step));
    step.map_or(0, |step| 1 + steps.iter().filter(|&&other| other < step).count())
}

/// The pieces of `base` with `turn` to roll in `phase`, if that can arise.
#[inline]
pub(crate) fn position(base: &Position, turn: usize, phase: usize) -> Option<Position> {
    let rules = base.rules();
    let mut position = base.with_turn(turn, 0).ok()?;
    let mut count = phase % counts(rules);
    let mut further = phase / counts(rules);
    for field in of_turn(rules) {
        let mut value = 0;
        if field.holds != Holds::Count {
            value = further % values(field, rules);
            further /= values(field, rules);
        } else {
            if count <= field.most.into() {
                value = count;
            }
            count = count.saturating_sub(field.most.into());
        }
        if value > 0 {
            position = position.with_state(field, turn, field.number(value as u8, turn, 2).into()).ok()?;
        }
    }
    Some(position)
}
