//! The score in games that are not [standard](Position::is_standard), from a [`Survey`]. `docs/agents.md` defines
//! it. Its weights were chosen by play against Medium under the presets.

use super::weights::{IN_BLOCK, STEP};
use crate::Values;
use ludo_env::board::{FEWEST_ARMS, HOME, MAX_PIECES, MAX_SEATS, YARD};
use ludo_env::{Players, Position, Roll, Survey};

/// What a piece is worth beyond its step, in steps.
struct Bonuses {
    entering: i32,
    /// Once nobody can reach it any more.
    off_track: i32,
    /// Later steps count for more, since less of the ring is left on which to lose them. This many halves of the step's
    /// square, divided by the ring's length, are added.
    lead: i32,
}

impl Bonuses {
    fn worth_of(&self, step: i8, ring: i8) -> i32 {
        let step = i32::from(step);
        step + self.lead * step * step / (2 * i32::from(ring)) + self.entering
    }
}

const USUAL: Bonuses = Bonuses { entering: 30, off_track: 6, lead: 3 };
/// Where a side need not bring all its pieces home.
const WITH_SPARES: Bonuses = Bonuses { entering: 8, off_track: 15, lead: 5 };
/// Where two players race to bring one piece home.
const IN_DUEL: Bonuses = Bonuses { entering: 16, off_track: 19, lead: 3 };
/// The best piece beyond those that are needed to win counts for so many fifths, as a spare and a threat.
const SPARE_FIFTHS: i32 = 2;
/// About the chance that a runner is hit as it passes an enemy's spare piece.
const AMBUSH_PERCENT: i32 = 18;
/// What such a hit costs beyond the runner's worth, in steps.
const AMBUSH_SETBACK: i32 = 16;
/// A runner that is this few steps past such a piece has not yet got away.
const AMBUSH_REACH: i8 = 3;
/// What each step of a bonus is worth before it is played. Later steps count for more than one.
const BONUS_STEP: i32 = 2;
/// A long board, or many sides, would take the score beyond that of a won game. This factor keeps every value exact.
const SHRINK: f32 = 1.0 / 8.0;

pub(crate) fn score(position: &Position) -> Values {
    let survey = Survey::of(position);
    let seats = position.players().count();
    let contenders = position.rules().contenders(position.players()).count();
    let mut worth = [0; MAX_SEATS];
    for seat in 0..seats {
        worth[seat % contenders] += side_worth(position, &survey, seat);
    }
    if let Some(bonus) = position.bonus() {
        worth[position.turn()] += STEP * BONUS_STEP * i32::from(bonus.get());
    }
    let total: i32 = worth.iter().sum();
    let scale = if position.squares().home > HOME || seats > FEWEST_ARMS { SHRINK } else { 1.0 };
    let score_of = |seat: usize| scale * (worth[seat % contenders] * contenders as i32 - total) as f32;
    std::array::from_fn(|seat| if seat < seats { score_of(seat) } else { 0.0 })
}

fn side_worth(position: &Position, survey: &Survey, seat: usize) -> i32 {
    let rules = position.rules();
    // Counted from the yard, so that a share of a piece's worth is less than all of it.
    let mut pieces = [0; MAX_PIECES];
    for piece in 0..rules.pieces() {
        pieces[piece] = piece_worth(position, survey, seat, piece);
    }
    if rules.pieces_to_win() > 0 {
        pieces.sort_unstable_by_key(|&worth| -worth);
        let (needed, spares) = pieces.split_at(rules.pieces_to_win());
        let needed: i32 = needed.iter().sum();
        if is_duel(position) {
            return needed - ambush(position, seat).unwrap_or(0);
        }
        return needed + spares.first().map_or(0, |best| best * SPARE_FIFTHS / 5);
    }
    pieces.iter().sum()
}

/// In a race of one piece against one, the others are worth only the ambush that they lay. With more players the board
/// is crowded anyway, and a piece that waits gains its side little.
fn is_duel(position: &Position) -> bool {
    position.players() == Players::TWO && position.rules().pieces_to_win() == 1
}

/// What the enemy's spare pieces cost `seat` in a duel by lying in wait.
fn ambush(position: &Position, seat: usize) -> Option<i32> {
    let layout = position.layout();
    let squares = layout.squares();
    let runner = position.pieces(seat).iter().copied().max().filter(|&step| squares.on_track(step))?;
    let mut enemies = position.steps()[1 - seat];
    let enemies = &mut enemies[..position.rules().pieces()];
    enemies.sort_unstable();
    let (_their_runner, waiting) = enemies.split_last()?;
    // A piece on the last two steps of the track is passed straight into the column.
    let in_the_way = runner - AMBUSH_REACH..squares.last_track_step - 1;
    let met_at =
        waiting.iter().filter(|&&step| squares.on_track(step)).map(|&step| layout.step_seen_by(seat, 1 - seat, step));
    let furthest = met_at.filter(|step| in_the_way.contains(step)).max()?;
    let at_stake = IN_DUEL.worth_of(furthest.max(runner), squares.ring) + AMBUSH_SETBACK;
    Some(STEP * at_stake * AMBUSH_PERCENT / 100)
}

fn piece_worth(position: &Position, survey: &Survey, seat: usize, piece: usize) -> i32 {
    let step = position.steps()[seat][piece];
    let rules = position.rules();
    let squares = position.squares();
    let has_spares = (1..rules.pieces()).contains(&rules.pieces_to_win());
    let bonuses = match (has_spares, is_duel(position)) {
        (false, _) => USUAL,
        (true, false) => WITH_SPARES,
        (true, true) => IN_DUEL,
    };
    let steps_worth = |step: i8| bonuses.worth_of(step, squares.ring);
    if step == YARD {
        0
    } else if !squares.on_track(step) {
        // Where moving on in the column gains nothing, all its squares are worth the first.
        let waits_for_one_roll = (rules.bounce() || has_spares) && step != squares.home;
        STEP * (steps_worth(if waits_for_one_roll { squares.last_track_step + 1 } else { step }) + bonuses.off_track)
    } else if survey.is_block(seat, piece) {
        STEP * steps_worth(step) + IN_BLOCK * (position.players().count() as i32 - 2)
    } else {
        (STEP - chance_of_hit(position, survey, seat, piece)) * steps_worth(step)
    }
}

/// In parts of [`STEP`]. Enemies count as independent.
fn chance_of_hit(position: &Position, survey: &Survey, seat: usize, piece: usize) -> i32 {
    if !survey.is_exposed(seat, piece) {
        return 0;
    }
    let wait = |side: usize| (MAX_SEATS + side - position.turn()) % MAX_SEATS;
    let others = position.players().count() as i32 - 1;
    survey.enemies(seat).fold(0, |hit, enemy| {
        let ways = ways_to_hit(position, survey, enemy, (seat, piece));
        // With several enemies no square is out of danger for long, and so each threat counts for three quarters.
        let chance = match (wait(enemy) < wait(seat), others) {
            (true, 1) => 4 * ways,
            (true, _) => 3 * ways,
            (false, _) => 3 * ways * (others - 1).min(2) / 2,
        };
        hit + chance - hit * chance / STEP
    })
}

/// The ways in 36: six for each face that hits, and unless the six does, one for each face that hits after it.
fn ways_to_hit(position: &Position, survey: &Survey, enemy: usize, (seat, piece): (usize, usize)) -> i32 {
    let at_once = survey.hitting_faces_of(enemy, seat, piece);
    let layout = position.layout();
    let met_at = layout.step_seen_by(enemy, seat, position.steps()[seat][piece]);
    let mut after_six = 0;
    if at_once & Roll::SIX.bit() == 0 && layout.squares().on_track(met_at) {
        after_six = at_once;
        for (from, faces) in position.steps()[enemy].into_iter().zip(survey.faces(enemy)) {
            let distance = met_at - if from == YARD { 0 } else { layout.squares().after_jump(from + 6) };
            if faces & Roll::SIX.bit() != 0 && (1..=6).contains(&distance) {
                after_six |= 1 << (distance - 1);
            }
        }
    }
    (6 * at_once.count_ones() + after_six.count_ones()) as i32
}
