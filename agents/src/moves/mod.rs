//! What a move does, as facts and as a short vector for a policy.

mod surroundings;

use fearless_simd::dispatch;
use ludo_env::board::{self, MAX_PIECES, YARD};
use ludo_env::{InstructionSet, Move, Position, Roll, Survey};
use surroundings::Surroundings;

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
    write_features(position, roll, &mut all);
    all
}

/// [`features`], into `all`, which holds zeros.
#[doc(hidden)]
pub fn write_features(position: &Position, roll: Roll, all: &mut [Features; MAX_PIECES]) {
    // No vector is named here, but the later instruction sets shift and count bits faster.
    dispatch!(InstructionSet::best().level(), _simd => write_each(position, roll, all));
}

#[inline(always)]
fn write_each(position: &Position, roll: Roll, all: &mut [Features; MAX_PIECES]) {
    let options = position.options();
    let side = position.moving_side();
    let steps = position.steps()[side];
    let moves = options.choices(roll).iter().filter_map(|piece| options.play(piece, roll).ok());
    let before = Surroundings::new(position, side);
    for played in moves {
        all[played.piece] = of_move(position, &played, &before);
    }
    for piece in options.movable(roll).iter().filter(|&piece| !options.distinct().contains(piece)) {
        all[piece] = all[steps.iter().position(|&step| step == steps[piece]).unwrap_or(piece)];
    }
}

#[inline(always)]
fn of_move(position: &Position, played: &Move, before: &Surroundings) -> Features {
    let after = Surroundings::new(&played.position, played.seat);
    let squares = position.squares();
    let Move { piece, from, to, seat, .. } = *played;
    let progress = |step: i8| f32::from(board::progress(step) - YARD) / f32::from(squares.last_step - YARD);
    let captured_progress = || played.captures().map(|(seat, piece)| progress(position.steps()[seat][piece])).sum();
    let steps = played.position.steps()[seat].map(board::progress);
    let steps_at_risk: u32 = (0..MAX_PIECES).map(|own| (steps[own] - YARD) as u32 * after.hitting_faces(own)).sum();
    [
        1.0,
        progress(from),
        progress(to),
        f32::from(from == YARD),
        f32::from(squares.on_track(from) & (to > squares.last_track_step)),
        f32::from((from < squares.goal) & (to >= squares.goal)),
        f32::from(squares.is_safe(to) | squares.is_shelter(to)),
        f32::from(captures(played)),
        if captures(played) { f32::min(captured_progress(), 1.0) } else { 0.0 },
        sixths(before.hitting_faces(piece)),
        sixths(after.hitting_faces(piece)),
        sixths(before.chasers(from)),
        sixths(after.chasers(to)),
        sixths(before.targets(from)),
        sixths(after.targets(to)),
        f32::from(makes_block(position, played)),
        f32::from(breaks_block(position, played)),
        (sixths(steps_at_risk) / f32::from(squares.last_step - YARD)).min(1.0),
        side_progress(&played.position, seat),
        best_enemy_progress(&played.position, seat),
    ]
}

#[inline(always)]
fn captures(played: &Move) -> bool {
    played.captured.iter().any(|pieces| !pieces.is_empty())
}

/// With how many of the six faces some enemy could capture `seat`'s piece at `step`, were it that enemy's turn.
pub fn hitting_faces(position: &Position, seat: usize, step: i8) -> u32 {
    let piece = position.steps()[seat].iter().position(|&own| own == step);
    piece.map_or(0, |piece| Survey::of(position).hitting_faces(seat, piece).count_ones())
}

/// Whether fewer faces hit the piece after the move than before, and not because it is back in its yard.
pub fn escapes(before: &Position, played: &Move) -> bool {
    let danger = hitting_faces(before, played.seat, played.from);
    danger > 0 && played.to != YARD && hitting_faces(&played.position, played.seat, played.to) < danger
}

/// Whether more faces hit the piece after the move than before.
pub fn walks_into_danger(before: &Position, played: &Move) -> bool {
    hitting_faces(&played.position, played.seat, played.to) > hitting_faces(before, played.seat, played.from)
}

/// Whether the move joins a lone piece, where two make a block.
pub fn makes_block(before: &Position, played: &Move) -> bool {
    allies_that_could_pair(before, played.seat, played.to) == 1
}

/// Whether the move leaves a lone piece of what was a block.
pub fn breaks_block(before: &Position, played: &Move) -> bool {
    allies_that_could_pair(before, played.seat, played.from) == 2
}

/// The pieces of `seat` and its partner on its `step`, or 0 if a pair would be no block there.
#[inline(always)]
fn allies_that_could_pair(position: &Position, seat: usize, step: i8) -> usize {
    let rules = position.rules();
    let layout = rules.layout(position.players());
    let squares = layout.squares();
    let pieces_at = |seat: usize, step: i8| position.steps()[seat].iter().filter(|&&other| other == step).count();
    if !rules.has_blocks_on(&squares, step) {
        return 0;
    }
    let partners_step = rules.teams().then(|| layout.step_seen_by(seat ^ 2, seat, step));
    let partners = partners_step.filter(|&step| squares.on_track(step)).map_or(0, |step| pieces_at(seat ^ 2, step));
    pieces_at(seat, step) + partners
}

#[inline(always)]
fn sixths(count: u32) -> f32 {
    count as f32 / 6.0
}

/// The mean progress of the side's pieces: 0 in the yard, and 1 on the last step.
#[inline]
pub fn side_progress(position: &Position, seat: usize) -> f32 {
    let rules = position.rules();
    let last_step = position.squares().last_step;
    // The pieces that the game lacks count as home, and so have no steps left.
    let steps_left: i32 =
        position.steps()[seat].map(board::progress).iter().map(|&step| i32::from((last_step - step).max(0))).sum();
    1.0 - steps_left as f32 / (rules.pieces() as i32 * i32::from(last_step - YARD)) as f32
}

/// Among the enemies that are still playing.
#[inline(always)]
fn best_enemy_progress(position: &Position, seat: usize) -> f32 {
    let mut best = 0.0;
    for enemy in (0..position.players().count()).filter(|&enemy| !position.rules().are_allies(enemy, seat)) {
        let progress = if position.has_finished(enemy) { 0.0 } else { side_progress(position, enemy) };
        best = if progress > best { progress } else { best };
    }
    best
}
