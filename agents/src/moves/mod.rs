//! What a move does, as facts and as a short vector for a policy.

mod danger;

use danger::Danger;
use ludo_env::board::{HOME, LAST_TRACK_STEP, MAX_PIECES, YARD, on_track};
use ludo_env::{Blocks, Move, Position, Roll};

/// The name of each of a move's [`features`], in order. `docs/python.md` explains them.
pub const FEATURE_NAMES: [&str; 20] = [
    "legal",
    "from",
    "to",
    "enters",
    "leaves_track",
    "reaches_home",
    "ends_safe",
    "captures",
    "captured_progress",
    "danger_before",
    "danger_after",
    "chasers_before",
    "chasers_after",
    "targets_before",
    "targets_after",
    "makes_block",
    "breaks_block",
    "progress_at_risk",
    "own_progress",
    "enemy_progress",
];

/// One move's numbers, each from 0 to 1.
pub type Features = [f32; FEATURE_NAMES.len()];

/// The features of each piece's move with `roll`; all zeros where it cannot move.
///
/// ```
/// use ludo_agents::moves::{FEATURE_NAMES, features};
/// use ludo_env::{Position, Roll, Rules};
///
/// let position = Position::from_steps(Rules::CLASSIC, &[[-1, 8, 30, 47], [40, 2, -1, -1]], 0, 0)?;
/// let captures = FEATURE_NAMES.iter().position(|&name| name == "captures").unwrap();
/// assert_eq!(features(&position, Roll::SIX).map(|piece| piece[captures]), [0.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), ludo_env::SetupError>(())
/// ```
pub fn features(position: &Position, roll: Roll) -> [Features; MAX_PIECES] {
    let mut all = [Features::default(); MAX_PIECES];
    let options = position.options();
    let mover = position.turn();
    let before = Danger::new(position, mover);
    let enemy_progress = best_enemy_progress(position, mover);
    for played in options.moves(roll) {
        let Move { from, to, position: after, .. } = &played;
        let (from, to) = (*from, *to);
        let captures = played.captured.iter().any(|pieces| !pieces.is_empty());
        // Most moves leave every enemy where it was.
        let danger = if captures { Danger::new(after, mover) } else { before.with_own(after) };
        let captured_progress = || played.captures().map(|(seat, piece)| progress(position.steps()[seat][piece])).sum();
        let at_risk = after.steps()[mover].map(|step| progress(step) * sixths(danger.hitting_faces(step)));
        all[played.piece] = [
            1.0,
            progress(from),
            progress(to),
            f32::from(from == YARD),
            f32::from(on_track(from) && to > LAST_TRACK_STEP),
            f32::from(to == HOME),
            f32::from(on_track(to) && position.rules().is_safe_step(to)),
            f32::from(captures),
            if captures { f32::min(captured_progress(), 1.0) } else { 0.0 },
            sixths(before.hitting_faces(from)),
            sixths(danger.hitting_faces(to)),
            sixths(before.chasers(from)),
            sixths(danger.chasers(to)),
            sixths(before.targets(from)),
            sixths(danger.targets(to)),
            f32::from(makes_block(position, &played)),
            f32::from(breaks_block(position, &played)),
            at_risk.iter().sum::<f32>().min(1.0),
            side_progress(after, mover),
            if captures { best_enemy_progress(after, mover) } else { enemy_progress },
        ];
    }
    all
}

/// With how many of the six faces some enemy could capture `seat`'s piece at `step`, were it that enemy's turn.
pub fn hitting_faces(position: &Position, seat: usize, step: i8) -> u32 {
    Danger::new(position, seat).hitting_faces(step)
}

/// Whether the move joins a lone piece, where two make a block.
#[inline]
pub fn makes_block(before: &Position, played: &Move) -> bool {
    can_block_at(before, played.to) && own_pieces_at(before, played.to) == 1
}

/// Whether the move leaves a lone piece of what was a block.
#[inline]
pub fn breaks_block(before: &Position, played: &Move) -> bool {
    can_block_at(before, played.from) && own_pieces_at(before, played.from) == 2
}

#[inline]
fn can_block_at(position: &Position, step: i8) -> bool {
    position.rules().blocks() != Blocks::None && on_track(step) && !position.rules().is_safe_step(step)
}

#[inline]
fn own_pieces_at(position: &Position, step: i8) -> usize {
    position.steps()[position.turn()].iter().filter(|&&other| other == step).count()
}

/// 0 in the yard, and 1 at home.
#[inline]
fn progress(step: i8) -> f32 {
    f32::from(step - YARD) / f32::from(HOME - YARD)
}

#[inline]
fn sixths(count: u32) -> f32 {
    count as f32 / 6.0
}

/// The mean over the side's pieces.
#[inline]
pub fn side_progress(position: &Position, seat: usize) -> f32 {
    let pieces = position.rules().pieces() as i32;
    // The pieces that the game lacks count as home, and so have no steps left.
    let steps_left: i32 = position.steps()[seat].iter().map(|&step| i32::from(HOME - step)).sum();
    1.0 - steps_left as f32 / (pieces * i32::from(HOME - YARD)) as f32
}

/// Among the enemies that are still playing.
#[inline]
fn best_enemy_progress(position: &Position, seat: usize) -> f32 {
    let playing = (0..position.players().count()).filter(|&enemy| enemy != seat && !position.has_finished(enemy));
    playing.map(|enemy| side_progress(position, enemy)).fold(0.0, f32::max)
}
