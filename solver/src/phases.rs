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

#[inline]
pub(crate) fn of(position: &Position) -> usize {
    let mut earlier = 0;
    for count in counts(position.rules()) {
        match count.of(position, 0) {
            0 => earlier += count.most,
            value => return usize::from(earlier + value),
        }
    }
    0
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
