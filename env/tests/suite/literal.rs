//! The rules read literally, one square at a time, with none of the library's tables.

use ludo_env::{Blocks, Board, Position, Rules};
use serde_json::{Value, json};

const STARS: [i64; 8] = [4, 11, 17, 24, 30, 37, 43, 50];

/// A position as files write it. What the rules do not keep is as a game begins.
#[derive(Clone)]
struct Now {
    pieces: Vec<Vec<i64>>,
    turn: usize,
    sixes: i64,
    tries: i64,
    has_captured: Vec<bool>,
    bonus: i64,
    last_moved: Option<usize>,
    came_second: Vec<Option<usize>>,
}

#[derive(Clone)]
struct Table {
    rules: Rules,
    /// The ring's squares in one arm, and the safe ones among them.
    arm: i64,
    safe: Vec<i64>,
    ring: i64,
    last_track_step: i64,
    home: i64,
    now: Now,
}

impl Table {
    fn of(position: &Position) -> Self {
        let rules = position.rules();
        let options = json!(rules);
        let written = json!(position);
        let seats = position.players().count();
        let number = |key: &str, classic: i64| options[key].as_i64().unwrap_or(classic);
        let (arm_length, skipped, safe) = match (rules.board(), &options["safe_squares"]) {
            (Board::Parchis, _) => (8, 4, vec![0, 7, 12]),
            (_, safe) => {
                let steps = match safe.as_str() {
                    Some("none") => vec![],
                    Some("starts") => vec![0],
                    Some("stars") => vec![0, 8],
                    _ => serde_json::from_value(safe.clone()).unwrap(),
                };
                (number("arm_length", 6), number("skipped", 1), steps)
            }
        };
        let (arm, skipped) = if rules.board() == Board::German { (10, 0) } else { (2 * arm_length + 1, skipped) };
        let ring = arm * seats.max(4) as i64;
        let now = Now {
            pieces: serde_json::from_value(written["pieces"].clone()).unwrap(),
            turn: position.turn(),
            sixes: written["sixes"].as_i64().unwrap(),
            tries: written["tries"].as_i64().unwrap_or(0),
            has_captured: serde_json::from_value(written["has_captured"].clone()).unwrap_or(vec![false; seats]),
            bonus: written["bonus"].as_i64().unwrap_or(0),
            last_moved: written["last_moved"].as_u64().map(|piece| piece as usize),
            came_second: serde_json::from_value(written["came_second"].clone()).unwrap_or(vec![None; seats]),
        };
        let last_track_step = ring - 1 - skipped;
        Self { rules, arm, safe, ring, last_track_step, home: last_track_step + arm_length, now }
    }

    fn written(&self) -> Value {
        let now = &self.now;
        let mut written = json!({"pieces": now.pieces, "turn": now.turn, "sixes": now.sixes});
        if self.rules.three_tries() {
            written["tries"] = json!(now.tries);
        }
        if self.rules.must_capture() {
            written["has_captured"] = json!(now.has_captured);
        }
        if self.is_parchis() {
            written["bonus"] = json!(now.bonus);
            written["last_moved"] = json!(now.last_moved);
            written["came_second"] = json!(now.came_second);
        }
        written
    }

    fn is_german(&self) -> bool {
        self.rules.board() == Board::German
    }

    fn is_parchis(&self) -> bool {
        self.rules.board() == Board::Parchis
    }

    fn seats(&self) -> usize {
        self.now.pieces.len()
    }

    fn square(&self, seat: usize, step: i64) -> Option<i64> {
        let arm = if self.seats() == 2 && !self.rules.adjacent() { 2 * seat } else { seat };
        let after_start = match step {
            ..-1 => self.ring + step + 1,
            _ if (0..=self.last_track_step).contains(&step) => step,
            _ => return None,
        };
        Some((arm as i64 * self.arm + after_start) % self.ring)
    }

    fn is_unsafe(&self, side: usize, step: i64) -> bool {
        self.square(side, step).is_some_and(|square| !self.safe.contains(&(square % self.arm)))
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

    fn friends_on(&self, side: usize, step: i64) -> usize {
        self.standing_on(side, step).iter().filter(|(seat, _)| self.are_friends(side, *seat)).count()
    }

    /// The enemies that a piece meets on `step`, each with whether it is protected.
    fn enemies_on(&self, side: usize, step: i64) -> Vec<(usize, usize, bool)> {
        let here = self.standing_on(side, step);
        let enemies = here.iter().filter(|(seat, _)| !self.are_friends(side, *seat) && self.is_unsafe(side, step));
        let with_protection = |&(seat, piece): &(usize, usize)| {
            let is_paired = here.iter().filter(|(other, _)| self.are_friends(seat, *other)).count() > 1;
            let is_sheltered =
                self.rules.board() == Board::Danish && [0, 8, 21, 34, 47].contains(&self.now.pieces[seat][piece]);
            (seat, piece, is_paired && self.rules.blocks() != Blocks::None || is_sheltered)
        };
        enemies.map(with_protection).collect()
    }

    /// Under Parchís: two of one colour, anywhere between the yard and home.
    fn is_barrier(&self, side: usize, step: i64) -> bool {
        let is_pair = matches!(self.standing_on(side, step)[..], [(one, _), (other, _)] if one == other);
        is_pair && step != -1 && step != self.home
    }

    fn has_finished(&self, seat: usize) -> bool {
        self.now.pieces[seat].iter().all(|&step| step >= if self.is_german() { 40 } else { self.home })
    }

    fn is_idle(&self, seat: usize) -> bool {
        let own = &self.now.pieces[seat];
        let is_settled = |step: i64| match self.is_german() {
            true => step >= 40 && (step + 1..44).all(|ahead| own.contains(&ahead)),
            false => step == self.home,
        };
        own.iter().all(|&step| step == -1 || is_settled(step))
    }

    fn side(&self) -> usize {
        if self.has_finished(self.now.turn) { (self.now.turn + 2) % 4 } else { self.now.turn }
    }

    fn rebounds(&self) -> bool {
        self.rules.board() == Board::Danish || self.rules.blocks() == Blocks::Rebound
    }

    /// The steps that the piece at `from` walks, its last one included.
    fn way(&self, from: i64, roll: i64) -> Vec<i64> {
        let side = self.side();
        let is_closed = self.rules.must_capture() && !self.now.has_captured[side];
        let skipped = self.ring - 1 - self.last_track_step;
        let next = |&step: &i64| match step {
            -2 => Some(0),
            _ if step == self.last_track_step && is_closed => Some(if skipped == 0 { 0 } else { -1 - skipped }),
            _ => Some(step + 1),
        };
        let steps = match roll {
            _ if from == -1 => 1,
            6 if self.is_parchis() && !self.now.pieces[side].contains(&-1) => 7,
            _ => roll as usize,
        };
        std::iter::successors(Some(from), next).skip(1).take(steps).collect()
    }

    /// Leaving out the duties to move one piece before another.
    fn could_move(&self, piece: usize, roll: i64) -> bool {
        let (rules, side) = (self.rules, self.side());
        let from = self.now.pieces[side][piece];
        let way = self.way(from, roll);
        let to = way[way.len() - 1];
        let is_too_far =
            if self.is_german() { to > 43 } else { from == self.home || to > self.home && !rules.bounce() };
        if roll == 6 && self.now.sixes == 2 || is_too_far {
            return false;
        } else if self.is_parchis() {
            let is_full = from != -1 && to != self.home && self.standing_on(side, to).len() == 2;
            return (from != -1 || roll == 5) && !is_full && !way.iter().any(|&step| self.is_barrier(side, step));
        }
        let enters = roll == 6 || roll == 1 && rules.enter_on_one() || rules.free_entry() && self.is_idle(side);
        let has_enemy_block = |step| self.enemies_on(side, step).iter().any(|enemy| enemy.2);
        let stops = |step| match rules.blocks() {
            _ if self.rebounds() => from == -1 && has_enemy_block(step),
            Blocks::Wall => has_enemy_block(step),
            Blocks::Passable => step == to && has_enemy_block(step),
            Blocks::Barrier => has_enemy_block(step) || self.is_unsafe(side, step) && self.friends_on(side, step) > 1,
            _ => false,
        };
        let takes_one = self.is_german() || rules.blocks() == Blocks::Forbidden && self.is_unsafe(side, to);
        let is_taken = takes_one && self.friends_on(side, to) > 0;
        !(from == -1 && !enters || way.iter().any(|&step| stops(step)) || is_taken)
    }

    fn movable(&self, roll: i64) -> Vec<usize> {
        let side = self.side();
        let own = &self.now.pieces[side];
        let movable = Vec::from_iter((0..own.len()).filter(|&piece| self.could_move(piece, roll)));
        let those =
            |test: &dyn Fn(i64) -> bool| Vec::from_iter(movable.iter().copied().filter(|&piece| test(own[piece])));
        let first = match roll {
            5 if self.is_parchis() => vec![those(&|step| step == -1)],
            6 if self.is_parchis() => vec![those(&|step| self.is_barrier(side, step))],
            _ if self.rules.must_enter() && own.contains(&-1) => {
                vec![those(&|step| step == 0), those(&|step| step == -1)]
            }
            _ => Vec::new(),
        };
        first.into_iter().find(|pieces| !pieces.is_empty()).unwrap_or(movable)
    }

    /// Returns whether it captures, and whether it gets home.
    fn move_piece(&mut self, piece: usize, roll: i64) -> (bool, bool) {
        let (rules, side) = (self.rules, self.side());
        let from = self.now.pieces[side][piece];
        let straight_on = self.way(from, roll).pop().unwrap();
        let mut landings =
            vec![if self.is_german() { straight_on } else { straight_on.min(2 * self.home - straight_on) }];
        if let Some(star) = STARS.iter().position(|&star| star == landings[0] && rules.board() == Board::Danish) {
            landings.push(STARS.get(star + 1).copied().unwrap_or(56));
        }
        let mut met = Vec::from_iter(landings.iter().flat_map(|&step| self.enemies_on(side, step)));
        if self.is_parchis() && from == -1 && self.standing_on(side, 0).len() == 2 {
            let is_victim =
                |seat: usize| seat != side && self.now.came_second[side].is_none_or(|second| second == seat);
            let victim = self.standing_on(side, 0).into_iter().find(|&(seat, _)| is_victim(seat));
            met.extend(victim.map(|(seat, piece)| (seat, piece, false)));
        }
        let victims = Vec::from_iter(met.iter().filter(|enemy| !enemy.2));
        victims.iter().for_each(|&&(seat, victim, _)| self.now.pieces[seat][victim] = -1);
        self.now.has_captured[side] |= !victims.is_empty();
        let to = if self.rebounds() && victims.len() < met.len() { -1 } else { *landings.last().unwrap() };
        let home = self.home;
        let own = &mut self.now.pieces[side];
        own[piece] = to;
        if rules.pieces_to_win() > 0 && own.iter().filter(|&&step| step == home).count() == rules.pieces_to_win() {
            own.fill(home);
        }
        (!victims.is_empty(), to == home)
    }

    /// Returns whether the turn stays.
    fn play(&mut self, piece: Option<usize>, roll: i64) -> bool {
        let rules = self.rules;
        let for_six = roll == 6 && self.now.sixes < 2;
        let tries_again = piece.is_none() && roll != 6 && self.is_idle(self.side()) && self.now.tries < 2;
        let tries_again = tries_again && rules.three_tries();
        let (captures, gets_home) = piece.map_or((false, false), |piece| self.move_piece(piece, roll));
        self.now.sixes = if for_six && rules.third_six_lost() { self.now.sixes + 1 } else { 0 };
        self.now.tries = if tries_again { self.now.tries + 1 } else { 0 };
        for_six || tries_again || rules.capture_bonus() && captures || rules.home_bonus() && gets_home
    }

    fn play_parchis(&mut self, piece: Option<usize>, roll: i64) -> bool {
        let turn = self.now.turn;
        let (captures, gets_home) = piece.map_or((false, false), |piece| self.move_piece(piece, roll));
        self.now.bonus = 20 * i64::from(captures) + 10 * i64::from(gets_home);
        if let (6, 2, Some(last)) = (roll, self.now.sixes, self.now.last_moved)
            && self.now.pieces[turn][last] <= self.last_track_step
        {
            self.now.pieces[turn][last] = -1;
        }
        self.now.sixes = match roll {
            6 => (self.now.sixes + 1) % 3,
            10 | 20 => self.now.sixes,
            _ => 0,
        };
        self.now.last_moved = piece.or(self.now.last_moved).filter(|_| self.now.sixes > 0);
        for owner in 0..self.seats() {
            let here = self.standing_on(owner, 0);
            let are_guests =
                matches!(here[..], [(one, _), (other, _)] if one != other && one != owner && other != owner);
            self.now.came_second[owner] = self.now.came_second[owner].or(Some(turn)).filter(|_| are_guests);
        }
        self.now.sixes > 0 || self.now.bonus > 0
    }

    fn after(mut self, piece: Option<usize>, roll: i64) -> Value {
        let (rules, turn) = (self.rules, self.now.turn);
        let mut again = if self.is_parchis() { self.play_parchis(piece, roll) } else { self.play(piece, roll) };
        let after_turn = (1..=self.seats()).map(|ahead| (turn + ahead) % self.seats());
        let playing = Vec::from_iter(after_turn.filter(|&seat| rules.teams() || !self.has_finished(seat)));
        if (0..self.seats()).all(|seat| !self.are_friends(turn, seat) || self.has_finished(seat)) {
            (self.now.sixes, self.now.bonus, self.now.last_moved) = (0, 0, None);
            again = !rules.play_on() || playing.len() == 1;
        }
        self.now.turn = if again { turn } else { playing[0] };
        self.written()
    }
}

/// Each legal action, a piece or a pass, with the position after it.
pub fn outcomes(position: &Position, roll: u8) -> Vec<(Option<usize>, Value)> {
    let table = Table::of(position);
    let mut actions = Vec::from_iter(table.movable(roll.into()).into_iter().map(Some));
    if actions.is_empty() {
        actions.push(None);
    }
    actions.into_iter().map(|action| (action, table.clone().after(action, roll.into()))).collect()
}
