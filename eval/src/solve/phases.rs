//! Numbering what a turn remembers: no six and no try, then one and two sixes, then one and two tries.

use ludo_env::{Position, Rules};

pub(super) const MOST: usize = 5;

#[inline]
fn with_sixes(rules: Rules) -> usize {
    if rules.third_six_lost() { 3 } else { 1 }
}

/// The phases that `rules` have.
#[inline]
pub(super) fn count(rules: Rules) -> usize {
    with_sixes(rules) + if rules.three_tries() { 2 } else { 0 }
}

#[inline]
pub(super) fn of(position: &Position) -> usize {
    match position.tries() {
        0 => position.sixes().into(),
        tries => with_sixes(position.rules()) - 1 + usize::from(tries),
    }
}

/// The pieces of `base` with `turn` to roll in `phase`, if that can arise.
#[inline]
pub(super) fn position(base: &Position, turn: usize, phase: usize) -> Option<Position> {
    let (sixes, tries) = match phase.checked_sub(with_sixes(base.rules())) {
        None => (phase, 0),
        Some(beyond) => (0, beyond + 1),
    };
    base.with_turn(turn, sixes as u8).and_then(|position| position.with_tries(tries as i64)).ok()
}
