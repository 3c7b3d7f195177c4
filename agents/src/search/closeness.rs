//! Which moves are close enough to the best to be worth a deeper look. `docs/agents.md` says what that costs.

/// For the replies to later rolls, whose errors mostly cancel in the mean.
pub(super) const LATER_MARGIN: f32 = 0.002;

/// For the moves with the roll on the board, when so many further rolls have been `seen` of those that will be in all.
/// What is seen grows surer with each roll, and a deeper search can overturn more.
#[inline]
pub(super) fn own_margin(seen: usize, in_all: usize) -> f32 {
    const FOR_EACH_ROLL: [f32; 3] = [0.02, 0.0075, 0.0035];
    FOR_EACH_ROLL[seen.min(FOR_EACH_ROLL.len() - 1)] * in_all.min(FOR_EACH_ROLL.len()) as f32
}

/// Whether a win `chance` is within `margin` of the `best`. An evaluator errs less where a game is nearly decided, so
/// the margin shrinks there.
#[inline]
pub(super) fn is_close(chance: f32, best: f32, margin: f32) -> bool {
    let openness = (4.0 * best * (1.0 - best)).max(0.0).sqrt();
    best - chance <= margin * openness
}
