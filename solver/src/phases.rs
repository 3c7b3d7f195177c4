//! Numbering what a turn remembers: no count, and then each value of each count. A turn has at most one at a time.

use ludo_env::{Position, Rules, StateField};

/// No rules have more.
pub(crate) const MOST: usize = {
    let mut most = 1;
    let mut index = 0;
    while index < StateField::ALL.len() {
        most += if StateField::ALL[index].is_per_seat { 0 } else { StateField::ALL[index].most as usize };
        index += 1;
    }
    most
};

#[inline(always)]
fn counts(rules: Rules) -> impl Iterator<Item = &'static StateField> {
    StateField::ALL.iter().filter(move |field| !field.is_per_seat && field.is_kept(rules))
}

/// The phases that `rules` have.
#[inline]
pub(crate) fn count(rules: Rules) -> usize {
    1 + counts(rules).map(|count| usize::from(count.most)).sum::<usize>()
}

/// A plain loop with no way out, which the compiler unrolls and so resolves the table.
#[inline(always)]
pub(crate) fn of(position: &Position) -> usize {
    let mut phase = 0;
    let mut earlier = 0;
    for field in StateField::ALL {
        if !field.is_per_seat && field.is_kept(position.rules()) {
            let value = field.of(position, 0);
            phase += if value == 0 { 0 } else { earlier + value };
            earlier += field.most;
        }
    }
    phase.into()
}

/// The pieces of `base` with `turn` to roll in `phase`, if that can arise.
#[inline]
pub(crate) fn position(base: &Position, turn: usize, mut phase: usize) -> Option<Position> {
    let position = base.with_turn(turn, 0).ok()?;
    for count in counts(base.rules()) {
        if (1..=count.most.into()).contains(&phase) {
            return position.with_state(count, turn, phase as i64).ok();
        }
        phase = phase.saturating_sub(count.most.into());
    }
    Some(position)
}
