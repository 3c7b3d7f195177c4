//! The rules read literally, one square at a time, with none of the library's tables.

use ludo_env::{Blocks, Board, Position, Rules, SafeSquares};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const STARS: [i64; 8] = [4, 11, 17, 24, 30, 37, 43, 50];

/// A position as files write it.
#[derive(Clone, Serialize, Deserialize)]
struct Written {
    pieces: Vec<Vec<i64>>,
    turn: i64,
    sixes: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tries: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_captured: Option<Vec<bool>>,
}

#[derive(Clone)]
struct Table {
    rules: Rules,
    now: Written,
}

impl Table {
    fn is_german(&self) -> bool {
        self.rules.board() == Board::German
    }

    fn seats(&self) -> usize {
        self.now.pieces.len()
    }

    fn square(&self, seat: usize, step: i64) -> Option<i64> {
        let (ring, last) = if self.is_german() { (40, 39) } else { (52, 50) };
        let quarter = if self.seats() == 2 && !self.rules.adjacent() { 2 * seat } else { seat };
        let (step, last) = if step == -2 { (51, 51) } else { (step, last) };
        (0..=last).contains(&step).then_some((quarter as i64 * ring / 4 + step) % ring)
    }

    fn are_friends(&self, seat: usize, other: usize) -> bool {
        seat == other || self.rules.teams() && seat % 2 == other % 2
    }

    /// The seat and index of each piece on the square of `side`'s `step`.
    fn standing_on(&self, side: usize, step: i64) -> Vec<(usize, usize)> {
        let square = self.square(side, step);
        let all = (0..self.seats()).flat_map(|seat| (0..self.rules.pieces()).map(move |piece| (seat, piece)));
        let is_here = |&(seat, piece): &(usize, usize)| match square {
            Some(_) => self.square(seat, self.now.pieces[seat][piece]) == square,
            None => seat == side && self.now.pieces[seat][piece] == step,
        };
        all.filter(is_here).collect()
    }

    /// The enemies that a piece meets on `step`, each with whether it is protected.
    fn enemies_on(&self, side: usize, step: i64) -> Vec<(usize, usize, bool)> {
        let safe: &[i64] = match self.rules.safe_squares() {
            SafeSquares::Starts => &[0, 13, 26, 39],
            SafeSquares::Stars => &[0, 13, 26, 39, 8, 21, 34, 47],
            _ => &[],
        };
        let here = self.standing_on(side, step);
        let enemies = here.iter().filter(|(seat, _)| !self.are_friends(side, *seat) && !safe.contains(&step));
        let with_protection = |&(seat, piece): &(usize, usize)| {
            let is_paired = here.iter().filter(|(other, _)| self.are_friends(seat, *other)).count() > 1;
            let is_sheltered =
                self.rules.board() == Board::Danish && [0, 8, 21, 34, 47].contains(&self.now.pieces[seat][piece]);
            (seat, piece, is_paired && self.rules.blocks() != Blocks::None || is_sheltered)
        };
        enemies.map(with_protection).collect()
    }

    fn has_finished(&self, seat: usize) -> bool {
        self.now.pieces[seat].iter().all(|&step| step >= if self.is_german() { 40 } else { 56 })
    }

    fn is_idle(&self, seat: usize) -> bool {
        let own = &self.now.pieces[seat];
        let is_packed = |step: i64| self.is_german() && step >= 40 && (step + 1..44).all(|ahead| own.contains(&ahead));
        own.iter().all(|&step| step == -1 || step == 56 || is_packed(step))
    }

    fn side(&self) -> usize {
        let turn = self.now.turn as usize;
        if self.has_finished(turn) { (turn + 2) % 4 } else { turn }
    }

    fn rebounds(&self) -> bool {
        self.rules.board() == Board::Danish || self.rules.blocks() == Blocks::Rebound
    }

    /// The steps that the piece at `from` walks, its last one included.
    fn way(&self, from: i64, roll: i64) -> Vec<i64> {
        let is_closed = self.now.has_captured.as_ref().is_some_and(|marks| !marks[self.side()]);
        let next = |&step: &i64| match step {
            -2 => Some(0),
            50 if is_closed => Some(-2),
            _ => Some(step + 1),
        };
        std::iter::successors(Some(from), next).skip(1).take(if from == -1 { 1 } else { roll as usize }).collect()
    }

    /// Leaving out `must_enter`.
    fn could_move(&self, piece: usize, roll: i64) -> bool {
        let (rules, side) = (self.rules, self.side());
        let from = self.now.pieces[side][piece];
        let way = self.way(from, roll);
        let to = way[way.len() - 1];
        let enters = roll == 6 || roll == 1 && rules.enter_on_one() || rules.free_entry() && self.is_idle(side);
        let stops = |step| match rules.blocks() {
            _ if self.rebounds() => from == -1,
            Blocks::Wall => true,
            Blocks::Passable => step == to,
            _ => false,
        };
        let is_blocked =
            way.into_iter().any(|step| stops(step) && self.enemies_on(side, step).iter().any(|enemy| enemy.2));
        let is_taken =
            self.is_german() && self.standing_on(side, to).iter().any(|(seat, _)| self.are_friends(side, *seat));
        let is_too_far = if self.is_german() { to > 43 } else { from == 56 || to > 56 && !rules.bounce() };
        !(roll == 6 && self.now.sixes == 2 || from == -1 && !enters || is_blocked || is_taken || is_too_far)
    }

    fn movable(&self, roll: i64) -> Vec<usize> {
        let own = &self.now.pieces[self.side()];
        let movable = Vec::from_iter((0..own.len()).filter(|&piece| self.could_move(piece, roll)));
        let from = |step: i64| Vec::from_iter(movable.iter().copied().filter(|&piece| own[piece] == step));
        let first = if self.rules.must_enter() && own.contains(&-1) { vec![from(0), from(-1)] } else { Vec::new() };
        first.into_iter().find(|pieces| !pieces.is_empty()).unwrap_or(movable)
    }

    /// Returns whether the move earns a roll.
    fn move_piece(&mut self, piece: usize, roll: i64) -> bool {
        let (rules, side) = (self.rules, self.side());
        let from = self.now.pieces[side][piece];
        let straight_on = self.way(from, roll).pop().unwrap();
        let mut landings = vec![straight_on.min(112 - straight_on)];
        if let Some(star) = STARS.iter().position(|&star| star == landings[0] && rules.board() == Board::Danish) {
            landings.push(STARS.get(star + 1).copied().unwrap_or(56));
        }
        let met = Vec::from_iter(landings.iter().flat_map(|&step| self.enemies_on(side, step)));
        let victims = Vec::from_iter(met.iter().filter(|enemy| !enemy.2));
        victims.iter().for_each(|&&(seat, victim, _)| self.now.pieces[seat][victim] = -1);
        if let Some(marks) = &mut self.now.has_captured {
            marks[side] |= !victims.is_empty();
        }
        let to = if self.rebounds() && victims.len() < met.len() { -1 } else { *landings.last().unwrap() };
        let own = &mut self.now.pieces[side];
        own[piece] = to;
        if rules.pieces_to_win() > 0 && own.iter().filter(|&&step| step == 56).count() == rules.pieces_to_win() {
            own.fill(56);
        }
        rules.capture_bonus() && !victims.is_empty() || rules.home_bonus() && to == 56
    }

    fn after(mut self, piece: Option<usize>, roll: i64) -> Value {
        let (rules, turn, side) = (self.rules, self.now.turn as usize, self.side());
        let mut again = roll == 6 && self.now.sixes < 2;
        self.now.sixes = if again && rules.third_six_lost() { self.now.sixes + 1 } else { 0 };
        let tries_again =
            piece.is_none() && roll != 6 && self.is_idle(side) && self.now.tries.is_some_and(|tries| tries < 2);
        self.now.tries = self.now.tries.map(|tries| if tries_again { tries + 1 } else { 0 });
        again |= piece.map_or(tries_again, |piece| self.move_piece(piece, roll));

        let after_turn = (1..=self.seats()).map(|ahead| (turn + ahead) % self.seats());
        let playing = Vec::from_iter(after_turn.filter(|&seat| rules.teams() || !self.has_finished(seat)));
        if (0..self.seats()).all(|seat| !self.are_friends(turn, seat) || self.has_finished(seat)) {
            self.now.sixes = 0;
            again = !rules.play_on() || playing.len() == 1;
        }
        self.now.turn = if again { turn } else { playing[0] } as i64;
        json!(self.now)
    }
}

/// Each legal action, a piece or a pass, with the position after it.
pub fn outcomes(position: &Position, roll: u8) -> Vec<(Option<usize>, Value)> {
    let table = Table { rules: position.rules(), now: serde_json::from_value(json!(position)).unwrap() };
    let mut actions = Vec::from_iter(table.movable(roll.into()).into_iter().map(Some));
    if actions.is_empty() {
        actions.push(None);
    }
    actions.into_iter().map(|action| (action, table.clone().after(action, roll.into()))).collect()
}
