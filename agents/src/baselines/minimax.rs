//! The `minimax` baseline: three rolls ahead with Star1 pruning, everyone else playing against it.

use crate::agent::certain;
use crate::{Agent, AgentError, Chance, Policy};
use ludo_env::board::YARD;
use ludo_env::{Move, Position, Roll, Squares};

/// A point of worth, in the integer units that make 50 points over 56 steps exact.
pub(crate) const POINT: i32 = 28;
const ROLLS_AFTER_OWN: u32 = 2;

/// The worth of a win: above the widest gap between two sides, for each other side and for at least three.
fn win_in(position: &Position) -> i32 {
    (position.players().arms() as i32 - 1) * 4 * 105 * POINT + 1
}

pub(crate) fn piece_worth(squares: &Squares, step: i8) -> i32 {
    let is_safe = squares.is_safe(step) || squares.is_shelter(step);
    match step {
        YARD => -5 * POINT,
        _ if step >= squares.goal => 100 * POINT,
        _ => 50 * POINT * i32::from(step) / i32::from(squares.goal) + if is_safe { 30 * POINT } else { 0 },
    }
}

/// Own worth less the others' mean, times the number of others. A team counts as one.
fn score(position: &Position, seat: usize) -> i32 {
    let rules = position.rules();
    let others = rules.contenders(position.players()).count() as i32 - 1;
    let squares = &position.squares();
    let worth = |side| position.pieces(side).iter().map(|&step| piece_worth(squares, step)).sum::<i32>();
    (0..position.players().count())
        .map(|side| worth(side) * if rules.are_allies(side, seat) { others } else { -1 })
        .sum()
}

/// The search for one seat. Values are sums over all roll sequences, so they stay integers.
#[derive(Clone, Copy)]
struct Star1 {
    seat: usize,
    win: i32,
}

impl Star1 {
    fn after_move(self, mover: usize, played: &Move, rolls: u32, alpha: i32, beta: i32) -> i32 {
        match played.finishes {
            true if played.position.rules().are_allies(mover, self.seat) => 6i32.pow(rolls) * self.win,
            true => 6i32.pow(rolls) * -self.win,
            false => self.before_roll(&played.position, rolls, alpha, beta),
        }
    }

    /// Exact if strictly between `alpha` and `beta`; otherwise a bound on that side.
    fn before_roll(self, position: &Position, rolls: u32, alpha: i32, beta: i32) -> i32 {
        let Some(deeper) = rolls.checked_sub(1) else { return score(position, self.seat) };
        let mut sum = 0;
        for (rolls_left, roll) in (0..6).rev().zip(position.rolls()) {
            let unseen = rolls_left * self.win * 6i32.pow(deeper);
            let (low, high) = (alpha - sum - unseen, beta - sum + unseen);
            let value = self.with_roll(position, roll, deeper, low, high);
            if value <= low {
                return alpha;
            } else if value >= high {
                return beta;
            }
            sum += value;
        }
        sum
    }

    fn with_roll(self, position: &Position, roll: Roll, rolls: u32, mut alpha: i32, mut beta: i32) -> i32 {
        let (options, mover) = (position.options(), position.turn());
        if let Ok(passed) = options.pass(roll) {
            return self.before_roll(&passed, rolls, alpha, beta);
        }
        // By whose move it is and not by depth: a side can move twice running.
        let maximises = position.rules().are_allies(mover, self.seat);
        for played in options.moves(roll).filter(|played| options.distinct().contains(played.piece)) {
            let value = self.after_move(mover, &played, rolls, alpha, beta);
            (alpha, beta) = if maximises { (alpha.max(value), beta) } else { (alpha, beta.min(value)) };
            if alpha >= beta {
                break;
            }
        }
        if maximises { alpha } else { beta }
    }
}

fn furthest_first(position: &Position, roll: Roll) -> impl Iterator<Item = Move> {
    let (options, steps) = (position.options(), position.steps()[position.moving_side()]);
    let mut left = options.choices(roll);
    std::iter::from_fn(move || {
        let furthest = left.iter().max_by_key(|&piece| steps[piece])?;
        left = left.filter(|piece| piece != furthest);
        options.play(furthest, roll).ok()
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Minimax;

impl Minimax {
    fn best_piece(position: &Position, roll: Roll) -> usize {
        let search = Star1 { seat: position.turn(), win: win_in(position) };
        let beyond = search.win * 6i32.pow(ROLLS_AFTER_OWN) + 1;
        let (mut best, mut alpha) = (0, -beyond);
        for played in furthest_first(position, roll) {
            let value = search.after_move(search.seat, &played, ROLLS_AFTER_OWN, alpha, beyond);
            if value > alpha {
                (best, alpha) = (played.piece, value);
            }
        }
        best
    }
}

impl Agent for Minimax {
    fn choose(&mut self, position: &Position, roll: Roll, _: &mut Chance) -> Result<usize, AgentError> {
        Ok(Self::best_piece(position, roll))
    }

    fn policy(&mut self, position: &Position, roll: Roll) -> Option<Policy> {
        Some(certain(Self::best_piece(position, roll)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludo_env::{Game, Players, Rules, Vocabulary};

    fn unpruned_move(seat: usize, mover: usize, played: &Move, rolls: u32) -> i32 {
        let win = win_in(&played.position);
        let won = 6i32.pow(rolls) * if played.position.rules().are_allies(mover, seat) { win } else { -win };
        if played.finishes { won } else { unpruned(seat, &played.position, rolls) }
    }

    fn unpruned(seat: usize, position: &Position, rolls: u32) -> i32 {
        if rolls == 0 {
            return score(position, seat);
        }
        let (options, mover) = (position.options(), position.turn());
        let value = |roll| {
            let values = options.moves(roll).map(|played| unpruned_move(seat, mover, &played, rolls - 1));
            let best = if position.rules().are_allies(mover, seat) { values.max() } else { values.min() };
            best.unwrap_or_else(|| unpruned(seat, &options.pass(roll).unwrap(), rolls - 1))
        };
        position.rolls().into_iter().map(value).sum()
    }

    #[test]
    fn pruning_changes_no_move_even_when_a_side_moves_twice() {
        let mut moves_twice = 0;
        let drawn = (0..50).map(|seed| Vocabulary::STANDARD.draw(Rules::CLASSIC, Players::TWO, seed.into()));
        let named = Rules::PRESETS.iter().map(|&(_, rules)| rules).chain([Rules::MOBILE.with_teams(true)]);
        for (index, rules) in drawn.chain(named).enumerate() {
            let players = if rules.teams() { Players::FOUR } else { Players::ALL[index % 3] };
            let mut game = Game::new(rules, players, (index as u32).into());
            while !game.is_over() {
                let (position, roll) = (*game.position(), game.roll());
                let seat = position.turn();
                let moves: Vec<Move> = furthest_first(&position, roll).collect();
                let best = moves.iter().min_by_key(|played| -unpruned_move(seat, seat, played, ROLLS_AFTER_OWN));
                if let Some(best) = best {
                    assert_eq!(Minimax::best_piece(&position, roll), best.piece, "{position:?} {roll}");
                    moves_twice += usize::from(moves.len() > 1 && best.position.turn() == seat);
                }
                game.play(best.map(|best| best.piece)).unwrap();
            }
        }
        assert!(moves_twice > 500);
    }
}
